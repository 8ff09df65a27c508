"""The tables of real tasks and of design tables, which need outside data."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import NamedTuple

from .lab import Lab, Record, Table, read_csv
from .scores import grouped

# The arena knows the optima of its noisy functions up to instance 15 only.
SEEDS = {"tuning": "101-120", "reactions": "101-160", "fits": "101-101", "noise": "13-15"}


def arena(lab: Lab) -> Table:
    script = lab.outside("arena/arena")
    table = [["Track", "Seeds", "Our fraction", "Best peer's", "Speed-up", "Mean", "Tasks where that peer leads"]]
    for track, seeds in SEEDS.items():
        # The arena finds its data beside its script, and the program through SAPEO.
        command = Path(sys.executable), script, track, "--seeds", seeds, "--by-task"
        *lines, last = lab.run(*command, reads=[lab.program]).output.splitlines()
        tasks = [re.findall(r"([\d.]+) \(([\d.]+)\)", line) for line in lines if line.startswith(" ")]
        _, ours, *peers, gains = (line[36:].split() for line in lines if not line.startswith(" "))
        best = [max(float(cell) for cell in cells if cell != "nan") for cells in zip(*peers)]
        lost = sum(any(float(theirs) > float(mine) for mine, theirs in task) for task in tasks)
        fractions = [", ".join(f"{float(cell):.2f}" for cell in cells) for cells in (ours, list(map(str, best)))]
        mean = last.split()[3].rstrip(",")
        table.append([track, seeds, *fractions, ", ".join(gains), f"**{mean}**", f"{lost} of {len(tasks)}"])
    return table


class Designs(NamedTuple):
    file: str
    columns: str
    seeds: int = 20

    def replay(self, lab: Lab, flags: str) -> Path:
        path = lab.outside(f"designs/{self.file}")
        return lab.sapeo(f"pal {self.columns} --replay --seed 101 --seeds {self.seeds} {flags}", path).folder / "out"


TABLES = {
    "snw": Designs("sort_256.csv", "--no-header --minimize 4 --maximize 5"),
    "noc": Designs("noc_CM_log.csv", "--no-header --minimize 5 --maximize 6"),
    "llvm": Designs("llvm_input.csv", "--no-header --minimize 12 --minimize 13", 10),
    "arylation": Designs("experiments_yield_and_cost.csv", "--ignore new_index --maximize yield --minimize cost", 10),
    "ssq": Designs("SS-Q.csv", "--minimize Performance- --minimize Energy- --minimize Cpu-", 10),
    "health": Designs("Health-ClosedIssues0003.csv", "--minimize MRE- --maximize ACC+ --maximize PRED40+", 3),
}


def median_count(counts: Iterable[str]) -> str:
    """An empty count, or 0, stands for never."""
    middle = median(int(count or 0) or math.inf for count in counts)
    return f"{middle:g}" if middle < math.inf else "never"


def stopping(runs: list[Record], stop: str, kept: str, spent: str, near: str) -> list[str]:
    """Takes the stop that makes a promise, and the names of the columns."""
    if not runs:
        return ["", "", ""]
    promised = [run for run in runs if run["stop"] == stop]
    rows = median_count(run[spent] if run in promised else "" for run in runs)
    right = sum(run[kept] in ("true", "1") for run in promised)
    return [rows, f"{right} of {len(promised)}", median_count(run[near] for run in runs)]


def pal(lab: Lab) -> Table:
    peer = grouped(read_csv(lab.outside("designs/pyepal.csv")), "table")
    columns = ["Stops after", "Promise kept", "To 1 % HV"]
    table = [["Table", "ε", "Runs", *columns, *(f"PyePAL: {columns[0].lower()}", "kept", "to 1 % HV")]]
    for name, percent in [(name, 5) for name in TABLES] + [("snw", 1), ("noc", 1)]:
        runs = read_csv(TABLES[name].replay(lab, f"--epsilon {percent}% --budget 700") / "runs.csv")
        rival = [run for run in peer[name] if float(run["epsilon"]) == percent / 100]
        ours = stopping(runs, "converged", "within_epsilon", "measurements", "to_1_percent_hypervolume")
        theirs = stopping(rival, "done", "promise_kept", "evaluations", "evals_to_1pct_hv")
        table.append([name, f"{percent} %", str(len(runs)), *ours, *theirs])
    return table


# The medians of the logs that come with the program of Zuluaga, Krause and Püschel, at each ε in %.
LOGGED = {
    "snw": {1: "47 / 0.96", 4: "37 / 1.55", 16: "21 / 4.70"},
    "noc": {1: "40 / 0.08", 4: "31 / 0.53", 16: "20 / 2.90"},
    "llvm": {1: "51 / 0.00", 4: "40.5 / 1.61", 16: "32 / 4.26"},
}


def epsilon_pal(lab: Lab) -> Table:
    table = [["Table", "ε", "`epal`: cost / error", "Its authors' logs", "`parego`: cost"]]
    for name, logs in LOGGED.items():
        designs, initial = TABLES[name], 15
        if name == "llvm":  # as in the authors' program
            designs, initial = Designs(designs.file, "--no-header --minimize 12 --maximize 13"), 30

        def replay(rule: str, flags: str, designs: Designs = designs, initial: int = initial) -> list[list[Record]]:
            folder = designs.replay(lab, f"--rule {rule}:initial={initial} {flags}")
            return list(grouped(read_csv(folder / "steps.csv"), "seed").values())

        error, baseline = "union_mean_epsilon_error", replay("parego", "--budget 120")
        for percent, logged in logs.items():
            ends = [steps[-1] for steps in replay("epal", f"--delta 0.1 --epsilon {percent}%")]
            level = median(float(end[error]) for end in ends)
            costs = (next((step["cost"] for step in steps if float(step[error]) <= level), "") for steps in baseline)
            ours = f"{median_count(end['cost'] for end in ends)} / {100 * level:.2f}"
            table.append([name, f"{percent} %", ours, logged, median_count(costs)])
    return table
