"""The tables that the command's own checks, and the tests and benchmarks of the packages, measure."""

import json
import re
from collections import Counter
from statistics import geometric_mean

from .lab import Lab, Table


def designs(lab: Lab) -> Table:
    found = lab.benchmark("algorithm/sapeo", "Designs$")
    table = [["Evaluations to the peers' value", "Geometric mean", "Slowest designs"]]
    for label, unit in ("No failures", "to-peer"), ("A tenth fail at random", "with-failures"):
        counts = {name.split("/")[1]: metrics[unit] for name, metrics in found.items()}
        slowest = sorted(counts, key=lambda name: counts[name] or float("inf"), reverse=True)[:3]
        texts = [f"`{name}` {int(counts[name]) or 'never'}" for name in slowest]
        table.append([label, f"{geometric_mean(filter(None, counts.values())):.1f}", ", ".join(texts)])
    return table


def three_objectives(lab: Lab) -> Table:
    output = lab.test("algorithm/sapeo", "-test.v -test.run ThreeObjectives")
    rows = re.findall(r"(DTLZ\d): (\S+) .* smsemoa (\S+)", output)
    return [["Problem", "`sapeo`, 150 evaluations", "`smsemoa`, 600"], *map(list, rows)]


def workers(lab: Lab) -> Table:
    table = [["Setting", "Times sooner", "Times the evaluations"]]
    for label, test in {
        "8 workers, on the 12 unimodal BBOB functions in 10-D": "EightWorkers",
        "A tenth of the evaluations fail at random, on all 24 in 5-D": "RandomFailures",
    }.items():
        output = lab.test("algorithm/study", f"-figures -test.v -test.run Figure{test}")
        table.append([label, *re.findall(r"all: (\S+) times sooner, (\S+) times", output)[0]])
    return table


def outlook(lab: Lab) -> Table:
    output = lab.test("algorithm/study", "-figures -test.v -test.run FigureOfTheOutlook")
    rows = re.findall(r"(\w+): paid in (\d+ %) of (\d+) cases", output)
    return [["More evaluations pay", "They did in", "Cases"], *map(list, rows)]


def explanations(lab: Lab) -> Table:
    output = lab.test("algorithm/explain", "-seeds 40 -test.v -test.run KnownIndices")
    rows = re.findall(r"RUN +\S+/(\S+)\n.* of (\d+) runs: {Right:(\d+) Wrong:(\d+) Withheld:(\d+) Held:(\d+)", output)
    named = sorted([name.removesuffix("_sapeo").replace("_", " "), *counts] for name, *counts in rows)
    return [["Function", "Runs", "Importances within 0.1", "Further off", "Withheld", "Intervals hold"], *named]


def theory(lab: Lab) -> Table:
    verdicts = Counter(claim["verdict"] for claim in json.loads(lab.sapeo("verify --json").output)["claims"])
    return [["Verdict of `sapeo verify`", "Claims"], *([verdict, str(count)] for verdict, count in verdicts.items())]
