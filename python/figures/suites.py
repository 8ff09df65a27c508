"""The tables of COCO's suites."""

from __future__ import annotations

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from .lab import ROOT, Lab, Record, Table, read_csv
from .scores import BUDGETS, Curve, Speedup, curve, grouped, highest, mean, published, speedups

LQ_CMA_ES, RECORD = "lq-CMA-ES (Hansen 2019)", "highest published"
WITHOUT_ADDITIVE = "sapeo:proposer=global+newton+explore+curvature"
# A peer leads on a function if it reaches this much more of the targets.
LEAD = 0.1


@dataclass(frozen=True)
class Bench:
    suite: str
    dimensions: str
    instances: str
    budget: int
    targets: int = 51
    algorithms: tuple[str, ...] = ("sapeo",)

    def folder(self, lab: Lab) -> Path:
        algorithms = " ".join(f"--algorithm {spec}" for spec in self.algorithms)
        problems = f"--suite {self.suite} --dimensions {self.dimensions} --instances {self.instances}"
        return lab.sapeo(f"bench {algorithms} {problems} --budget {self.budget}").folder / "out"

    def runs(self, lab: Lab, algorithm: str = "") -> list[Record]:
        return grouped(read_csv(self.folder(lab) / "runs.csv"), "algorithm")[algorithm or self.algorithms[0]]

    def peers(self, lab: Lab) -> dict[str, list[Record]]:
        return grouped(read_csv(lab.outside(f"peers/{self.suite}.csv.gz")), "algorithm")

    def over(self, lab: Lab, rival: Curve) -> dict[tuple[int, int], Speedup]:
        return speedups(self.runs(lab), self.targets, rival)

    def mean_over(self, lab: Lab, rival: Curve) -> str:
        return str(mean(self.over(lab, rival).values()))

    def by_budget(self, lab: Lab, rival: Curve) -> Table:
        ours, gains = curve(self.runs(lab), self.targets), self.over(lab, rival)
        budgets = [budget for budget in BUDGETS if budget <= self.budget]
        table = [["D", "Instances", *(f"{budget} \N{MULTIPLICATION SIGN} D" for budget in budgets), "ms"]]
        for dimension, runs in grouped(self.runs(lab), "dimension").items():
            cells = [(int(dimension), budget) for budget in budgets]
            texts = [f"{ours[cell].fraction:.3f} ({gains[cell]})" for cell in cells]
            table.append([dimension, self.instances, *texts, milliseconds(runs)])
        return table


def milliseconds(runs: list[Record]) -> str:
    """The optimiser's CPU time per evaluation."""
    seconds, evaluations = (sum(float(run[column]) for run in runs) for column in ("cpu_seconds", "evaluations"))
    return f"{1000 * seconds / evaluations:.2g}"


BBOB = Bench("bbob", "2,5,10", "61-70", 250, algorithms=("sapeo", "cmaes"))
# COCO has reference hypervolumes for ten instances only, of which the first five served for tuning.
BIOBJECTIVE = Bench("bbob-biobj", "2,5,10", "8-10", 100, targets=58)
VARIANTS = (
    Bench("bbob-constrained", "2,5,10", "61-63", 100, targets=41),
    Bench("bbob-noisy", "2,5,10", "61-63", 250),
    Bench("bbob-mixint", "5,10", "61-65", 100),
    Bench("bbob-boxed", "2,5,10", "61-70", 100),
)


def bbob(lab: Lab) -> Table:
    shutil.copy(BBOB.folder(lab) / "figures/bbob-ecdf.svg", ROOT / "docs/figures")
    return BBOB.by_budget(lab, published("bbob", LQ_CMA_ES))


def bbob_means(lab: Lab) -> Table:
    rivals = [published("bbob", LQ_CMA_ES), published("bbob", RECORD), curve(BBOB.runs(lab, "cmaes"), BBOB.targets)]
    table = [["Mean speed-up of", "Over lq-CMA-ES", "Over the record", "Over `cmaes`"]]
    for label, bench in ("The default", BBOB), ("Without `additive`", replace(BBOB, algorithms=(WITHOUT_ADDITIVE,))):
        table.append([label, *(bench.mean_over(lab, rival) for rival in rivals)])
    return table


def parts(lab: Lab) -> Table:
    rival = published("bbob", LQ_CMA_ES)
    table = [["Change", "`--algorithm`", "Speed-up in 5-D"]]
    for change, bench in {
        "None": BBOB,
        "No `additive`": replace(BBOB, algorithms=(WITHOUT_ADDITIVE,)),
        "No proposer": replace(BBOB, dimensions="5", algorithms=("sapeo:proposer=none",)),
        "No quadratic trend": replace(BBOB, dimensions="5", algorithms=("sapeo:trend=constant",)),
        "Evaluate one offspring a generation": replace(BBOB, dimensions="5", algorithms=("sapeo:risk=0.5",)),
        "Evaluate every offspring": replace(BBOB, dimensions="5", algorithms=("sapeo:chain=f",)),
    }.items():
        gain = mean(gain for (dimension, _), gain in bench.over(lab, rival).items() if dimension == 5)
        table.append([change, f"`{bench.algorithms[0]}`", str(gain)])
    return table


def summary(lab: Lab, rivals: dict[Bench, Curve]) -> Table:
    table = [["Suite", "D", "Instances", "Budget / D", "Mean speed-up", "Least", "Most", "ms"]]
    for bench, rival in rivals.items():
        gains = bench.over(lab, rival).values()
        settings = [f"`{bench.suite}`", bench.dimensions, bench.instances, str(bench.budget)]
        table.append([*settings, f"**{mean(gains)}**", str(min(gains)), str(max(gains)), milliseconds(bench.runs(lab))])
    return table


def large(lab: Lab) -> Table:
    benches = Bench("bbob", "20", "61-62", 100), Bench("bbob-largescale", "80", "61", 50)
    return summary(lab, {bench: published(bench.suite, RECORD) for bench in benches})


def variants(lab: Lab) -> Table:
    def best(bench: Bench) -> Curve:
        peers = [curve(runs, bench.targets) for runs in bench.peers(lab).values()]
        return highest([published(bench.suite, RECORD), *peers])

    return summary(lab, {bench: best(bench) for bench in VARIANTS})


def biobjective(lab: Lab) -> Table:
    return BIOBJECTIVE.by_budget(lab, published(BIOBJECTIVE.suite, RECORD))


def biobjective_mean(lab: Lab) -> Table:
    return summary(lab, {BIOBJECTIVE: published(BIOBJECTIVE.suite, RECORD)})


def by_function(runs: list[Record], targets: int) -> dict[tuple[int, int, int], float]:
    """The fraction for each function, dimension and budget."""
    return {
        (int(function), *cell): level.fraction
        for function, some in grouped(runs, "function").items()
        for cell, level in curve(some, targets).items()
    }


def losses(lab: Lab, *benches: Bench) -> Table:
    table = [["Suite", "Peer", "Cases that it leads", "Most often on", "Its largest lead"]]
    for bench, peers in [(bench, bench.peers(lab)) for bench in benches]:
        ours = by_function(bench.runs(lab), bench.targets)
        for peer, runs in sorted(peers.items()):
            theirs = by_function(runs, bench.targets)
            leads = {case: theirs[case] - ours[case] for case in sorted(ours.keys() & theirs.keys())}
            if functions := [function for (function, _, _), lead in leads.items() if lead > LEAD]:
                often = sorted(dict.fromkeys(functions), key=functions.count, reverse=True)[:4]
                worst = function, dimension, budget = max(leads, key=leads.__getitem__)
                where = f"f{function}, {dimension}-D, {budget * dimension} evaluations"
                counts = [f"{len(functions)} of {len(leads)}", ", ".join(f"f{number}" for number in often)]
                table.append([f"`{bench.suite}`", peer, *counts, f"{theirs[worst]:.2f} to {ours[worst]:.2f}: {where}"])
    return table if table[1:] else [*table, ["", "None", "", "", ""]]
