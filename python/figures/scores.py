"""Sets our runs against those of peers, and against published curves."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import geometric_mean
from typing import NamedTuple

from .lab import ROOT, Record, read_csv

# Evaluations per dimension.
BUDGETS = (10, 25, 50, 100, 250)


class Level(NamedTuple):
    """A fraction of the targets, and the evaluations that it took."""

    fraction: float
    evaluations: float


# By dimension and budget.
Curve = dict[tuple[int, int], Level]


def grouped(records: Iterable[Record], column: str) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[record[column]].append(record)
    return dict(groups)


def runtimes(runs: list[Record], targets: int) -> list[float]:
    """The evaluations until each run reached each of its first targets, in rising order."""
    return sorted(int(hit) or math.inf for run in runs for hit in run["hits"].split()[:targets])


def curve(runs: list[Record], targets: int) -> Curve:
    levels = {}
    for dimension, some in grouped(runs, "dimension").items():
        times = runtimes(some, targets)
        for budget in BUDGETS:
            evaluations = budget * int(dimension)
            if all(evaluations <= int(run["budget"]) for run in some):
                reached = [time for time in times if time <= evaluations]
                levels[int(dimension), budget] = Level(len(reached) / len(times), max(reached, default=0))
    return levels


def published(suite: str, algorithm: str) -> Curve:
    return {
        (int(row["dimension"]), budget): Level(float(row[str(budget)]), budget * int(row["dimension"]))
        for row in read_csv(ROOT / "bbob/report/published/fractions.csv")
        for budget in BUDGETS
        if (row["suite"], row["algorithm"]) == (suite, algorithm) and row[str(budget)]
    }


def highest(curves: list[Curve]) -> Curve:
    cells = {cell for one in curves for cell in one}
    return {cell: max(one[cell] for one in curves if cell in one) for cell in cells}


class Speedup(NamedTuple):
    value: float
    # Our runs ended before they had the rival's fraction, so the true value is lower.
    bound: bool = False

    def __str__(self) -> str:
        return f"{'under ' * self.bound}{self.value:.2f}"


def speedups(runs: list[Record], targets: int, rival: Curve) -> dict[tuple[int, int], Speedup]:
    """The rival's evaluations for its fraction at each budget, over ours for the same fraction."""
    ours = {int(d): (runtimes(some, targets), int(some[0]["budget"])) for d, some in grouped(runs, "dimension").items()}
    found = {}
    for (dimension, budget), level in rival.items():
        times, limit = ours.get(dimension, ([], 0))
        if level.fraction > 0 and budget * dimension <= limit:
            needed = times[math.ceil(round(level.fraction * len(times), 6)) - 1]
            found[dimension, budget] = Speedup(level.evaluations / min(needed, limit), needed > limit)
    return found


def mean(some: Iterable[Speedup]) -> Speedup:
    values, bounds = zip(*some)
    return Speedup(geometric_mean(values), any(bounds))
