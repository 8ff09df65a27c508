"""An epidemic model, and how far it is from the counts of a real outbreak.

Boys pass from susceptible through latent and infectious to bed, and then recover.
Each state is a chain of stages; more stages make the time spent in it more regular.

The counts are those of "Influenza in a boarding school", British Medical Journal,
4 March 1978, as tabulated in the R package outbreaks.

Try it alone:  python3 model.py --contacts 3 --latent 1 --infectious 1.5 --in-bed 2.5 --stages 3
"""

import argparse
import json
import math

BOYS = 763
IN_BED = [3, 8, 26, 76, 225, 298, 258, 233, 189, 128, 68, 29, 14, 4]
STEPS_A_DAY = 50


def simulate(p):
    """Yields the number of boys in bed at the end of each day, from one first case."""
    n, dt = p.stages, 1 / STEPS_A_DAY
    rates = [n / days for days in (p.latent, p.infectious, p.in_bed) for _ in range(n)]
    leaving = [1 - math.exp(-rate * dt) for rate in rates]
    susceptible, stages = BOYS - 1, [0.0] * (3 * n)
    stages[n] = 1
    while True:
        for _ in range(STEPS_A_DAY):
            flow = susceptible * (1 - math.exp(-p.contacts * sum(stages[n:2 * n]) / BOYS * dt))
            susceptible -= flow
            for i, share in enumerate(leaving):
                stages[i], flow = stages[i] * (1 - share) + flow, stages[i] * share
        yield sum(stages[2 * n:])


def main():
    parser = argparse.ArgumentParser()
    for name in "contacts", "latent", "infectious", "in-bed":
        parser.add_argument("--" + name, type=float, required=True)
    parser.add_argument("--stages", type=int, required=True)
    days = simulate(parser.parse_args())
    print(json.dumps({"misfit": [model - count for count, model in zip(IN_BED, days)]}))


if __name__ == "__main__":
    main()
