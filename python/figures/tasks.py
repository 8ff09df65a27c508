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


# The ε of the default rule.
PERCENT = 5


class Designs(NamedTuple):
    file: str
    columns: str
    seeds: int = 20

    def replay(self, lab: Lab, flags: str, path: Path | None = None) -> Path:
        arguments = f"pal {self.columns} --replay --seed 101 --seeds {self.seeds} {flags}"
        return lab.sapeo(arguments, path or lab.outside(self.file)).folder / "out"

    def runs(self, lab: Lab, path: Path | None = None) -> list[Record]:
        return read_csv(self.replay(lab, f"--epsilon {PERCENT}% --budget 700", path) / "runs.csv")

    def lines(self, lab: Lab) -> tuple[list[str], list[str]]:
        """Returns the header, if there is one, and the rows."""
        lines = lab.outside(self.file).read_text().splitlines()
        return ([], lines) if "--no-header" in self.columns else (lines[:1], lines[1:])


TABLES = {
    "snw": Designs("designs/sort_256.csv", "--no-header --minimize 4 --maximize 5"),
    "noc": Designs("designs/noc_CM_log.csv", "--no-header --minimize 5 --maximize 6"),
    "P3HT": Designs("designs/P3HT_dataset.csv", "--maximize 6"),
    "arylation": Designs("designs/experiments_yield_and_cost.csv", "--ignore 1 --maximize 7 --minimize 8"),
    "screening": Designs("faults/screening.csv", "--minimize cost --maximize yield"),
    "llvm": Designs("designs/llvm_input.csv", "--no-header --minimize 12 --minimize 13"),
    "barrel": Designs("designs/crossed_barrel.csv", "--maximize toughness"),
    "ssq": Designs("designs/SS-Q.csv", "--minimize Performance- --minimize Energy- --minimize Cpu-"),
    "health": Designs("designs/Health-ClosedIssues0003.csv", "--minimize MRE- --maximize ACC+ --maximize PRED40+", 5),
}

# The data sets of Olympus with numeric objectives and at most 2,500 rows: the first of each family, and of those the
# ten largest. They test the default rule only for as long as nobody tunes it on them, so suzuki_edbo, which also has
# text features, stands in for mmli_opv.
UNSEEN = {
    "colors_bob": "--minimize 6",
    "fullerenes": "--maximize 4",
    "suzuki": "--maximize 5",
    "lnp3": "--maximize 6 --maximize 7 --minimize 8",
    "buchwald_a": "--maximize 5",
    "photo_pce10": "--minimize 5",
    "hplc": "--maximize 7",
    "redoxmers": "--minimize 5 --minimize 6 --minimize 7",
    "oer_plate_3496": "--minimize 7",
    "suzuki_edbo": "--maximize 6",
}
TUNED_ON = {"mmli_opv": "--maximize 3"}
STOPPING = ["Table", "Rows", "Converged", "Wrong", "Measured"]


def median_count(counts: Iterable[str]) -> str:
    """An empty count, or 0, stands for never."""
    middle = median(int(count or 0) or math.inf for count in counts)
    return f"{middle:g}" if middle < math.inf else "never"


def converged(runs: list[Record]) -> list[Record]:
    return [run for run in runs if run["stop"] == "converged"]


def measured(runs: list[Record]) -> str:
    return median_count(run["measurements"] if run["stop"] == "converged" else "" for run in runs)


def promises(runs: list[Record]) -> list[str]:
    wrong = sum(run["within_epsilon"] != "true" for run in converged(runs))
    return [f"{len(converged(runs))}/{len(runs)}", str(wrong)]


def stopping(lab: Lab, designs: Designs, runs: list[Record]) -> list[str]:
    return [f"{len(designs.lines(lab)[1]):,}", *promises(runs), measured(runs)]


def pyepal(runs: list[Record]) -> str:
    done = [run for run in runs if run["stop"] == "done"]
    if not done:
        return "never" if runs else ""
    wrong = sum(run["promise_kept"] != "1" for run in done)
    return f"{median_count(run['evaluations'] for run in done)} ({wrong}/{len(done)})"


def pal(lab: Lab) -> Table:
    peer = grouped(read_csv(lab.outside("designs/pyepal.csv")), "table")
    table = [[*STOPPING, "To 1 % HV", "PyePAL"]]
    for name, designs in TABLES.items():
        runs = designs.runs(lab)
        rival = [run for run in peer.get(name, []) if float(run["epsilon"]) == PERCENT / 100]
        near = median_count(run["to_1_percent_hypervolume"] for run in runs)
        table.append([name, *stopping(lab, designs, runs), near, pyepal(rival)])
    return table


def unseen(lab: Lab) -> Table:
    rows, pooled = {}, []
    for name, goals in {**UNSEEN, **TUNED_ON}.items():
        designs = Designs(f"olympus/dataset_{name}/data.csv", f"--no-header {goals}")
        runs = designs.runs(lab)
        rows[name] = [name, *stopping(lab, designs, runs)]
        pooled += runs if name in UNSEEN else []
    total = ["**All ten**", "", *promises(pooled), ""]
    return [STOPPING, *(rows[name] for name in UNSEEN), total, *(rows[name] for name in TUNED_ON)]


def with_limit(lab: Lab, designs: Designs, goal: str, alone: bool) -> tuple[list[Record], list[Record]]:
    """Replays a limit that the worst third of the rows miss in one goal, and then the table without those rows.

    If alone, that column is only a limit, and no longer an objective.
    """
    verb, column = goal.split()
    sign, relation = (1, "<=") if verb == "--minimize" else (-1, ">=")
    header, rows = designs.lines(lab)
    costs = [sign * float(re.split("[,;]", row)[int(column) - 1]) for row in rows]
    edge = sorted(costs)[2 * len(costs) // 3 - 1]
    feasible = lab.folder / "feasible.csv"
    feasible.parent.mkdir(parents=True, exist_ok=True)
    feasible.write_text("\n".join(header + [row for row, cost in zip(rows, costs) if cost <= edge]) + "\n")
    columns = designs.columns.replace(goal, "") if alone else designs.columns
    limited = designs._replace(columns=f"{columns} --require {column}{relation}{sign * edge}")
    spared = designs._replace(columns=f"{columns} --ignore {column}" if alone else columns)
    return limited.runs(lab), spared.runs(lab, path=feasible)


def limits(lab: Lab) -> Table:
    table = [["Table", "First", "Second", "First¹", "Second¹", "Wrong"]]
    for name in "snw", "noc", "arylation":
        goals = re.findall(r"--m\w+ \d+", TABLES[name].columns)
        pairs = [with_limit(lab, TABLES[name], goal, alone) for alone in (False, True) for goal in goals]
        done = converged([run for limited, _ in pairs for run in limited])
        cells = [f"{measured(limited)} ({measured(spared)})" for limited, spared in pairs]
        table.append([name, *cells, f"{promises(done)[1]}/{len(done)}"])
    return table


# The medians of the logs that come with the program of Zuluaga, Krause and Püschel, at each ε in %.
LOGGED = {
    "snw": {1: "47/0.96", 4: "37/1.55", 16: "21/4.70"},
    "noc": {1: "40/0.08", 4: "31/0.53", 16: "20/2.90"},
    "llvm": {1: "51/0.00", 4: "40.5/1.61", 16: "32/4.26"},
}


def epsilon_pal(lab: Lab) -> Table:
    table = [["Table", *(f"ε = {percent} %" for percent in LOGGED["snw"])]]
    for name, logs in LOGGED.items():
        designs, initial = TABLES[name], 15
        if name == "llvm":  # as in the authors' program
            designs, initial = Designs(designs.file, "--no-header --minimize 12 --maximize 13"), 30

        def replay(rule: str, flags: str, designs: Designs = designs, initial: int = initial) -> list[list[Record]]:
            folder = designs.replay(lab, f"--rule {rule}:initial={initial} {flags}")
            return list(grouped(read_csv(folder / "steps.csv"), "seed").values())

        error, baseline = "union_mean_epsilon_error", replay("parego", "--budget 120")
        table.append([name])
        for percent, logged in logs.items():
            ends = [steps[-1] for steps in replay("epal", f"--delta 0.1 --epsilon {percent}%")]
            level = median(float(end[error]) for end in ends)
            costs = (next((step["cost"] for step in steps if float(step[error]) <= level), "") for steps in baseline)
            ours = f"{median_count(end['cost'] for end in ends)}/{100 * level:.2f}"
            table[-1].append(f"**{ours}**; {logged}; {median_count(costs)}")
    return table
