"""Print the median best feasible value of Optuna's TPE and pymoo's GA on each design.

Usage: python problems/engineering/testdata/peers.py [DESIGN...]
"""
import json
import math
import pathlib
import statistics
import subprocess
import sys
import warnings

import optuna
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Choice, Integer, Real
from pymoo.optimize import minimize

BUDGET, SEEDS = 500, range(1, 22)
REAL, INTEGER, CATEGORICAL = range(3)


def tpe(task, evaluate, seed):
    def suggest(trial, name, v):
        if v["Kind"] == CATEGORICAL:
            return trial.suggest_categorical(name, range(len(v["Values"])))
        return (trial.suggest_float, trial.suggest_int)[v["Kind"]](name, v["Min"], v["Max"])

    def objective(trial):
        values = evaluate([suggest(trial, str(i), v) for i, v in enumerate(task["Space"])])
        trial.set_user_attr("constraints", values[1:])
        return values[0]

    constraints = (lambda trial: trial.user_attrs["constraints"]) if task["Constraints"] else None
    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, constraints_func=constraints)
    optuna.create_study(sampler=sampler).optimize(objective, n_trials=BUDGET)


def ga(population):
    def variable(v):
        if v["Kind"] == CATEGORICAL:
            return Choice(options=list(range(len(v["Values"]))))
        return (Real, Integer)[v["Kind"]](bounds=(v["Min"], v["Max"]))

    def run(task, evaluate, seed):
        space = task["Space"]
        real = all(v["Kind"] == REAL for v in space)

        class Problem(ElementwiseProblem):
            def _evaluate(self, x, out):
                values = evaluate(x if real else [x[str(i)] for i in range(len(space))])
                out["F"] = values[0]
                if values[1:]:
                    out["G"] = values[1:]

        if real:
            shape = dict(n_var=len(space), xl=[v["Min"] for v in space], xu=[v["Max"] for v in space])
        else:
            shape = dict(vars={str(i): variable(v) for i, v in enumerate(space)})
        algorithm = (GA if real else MixedVariableGA)(pop_size=population)
        minimize(Problem(n_ieq_constr=task["Constraints"], **shape), algorithm, ("n_eval", BUDGET), seed=seed)

    return run


def best(server, name, task, peer, seed):
    history = []

    def evaluate(x):
        print(json.dumps({"Name": name, "X": [float(v) for v in x]}), file=server.stdin, flush=True)
        values = json.loads(server.stdout.readline())
        history.append(values[0] if all(excess <= 0 for excess in values[1:]) else math.inf)
        return values

    peer(task, evaluate, seed)
    return min(history[:BUDGET])


def main():
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    peers = {"tpe": tpe, "ga10": ga(10), "ga20": ga(20), "ga50": ga(50)}
    here, pipe = pathlib.Path(__file__).parent, subprocess.PIPE
    with subprocess.Popen(["go", "run", "./serve"], cwd=here, stdin=pipe, stdout=pipe, text=True) as server:
        tasks = json.loads(server.stdout.readline())
        print("design", *peers, sep=",")
        for name in sys.argv[1:] or tasks:
            runs = ([best(server, name, tasks[name], peer, seed) for seed in SEEDS] for peer in peers.values())
            print(name, *(f"{statistics.median(values):.8g}" for values in runs), sep=",", flush=True)


if __name__ == "__main__":
    main()
