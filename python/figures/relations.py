"""The tables of `sapeo compare`: what relations promise, risk and save."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from .lab import ROOT, Lab, Record, Table, read_csv
from .scores import grouped

# The first is the reference, on whose pools every relation is replayed.
PROMISING = {
    "u": "chain=uf",
    "τ = 0.025": "chain=tau+f",
    "τ = 0.1": "chain=tau+f,tau=0.1",
    "τ = 0.2": "chain=tau+f,tau=0.2",
}


@dataclass(frozen=True)
class Comparison:
    suite: str
    instances: str
    host: str = "cmaes"

    def folder(self, lab: Lab, specs: list[str]) -> Path:
        algorithms = " ".join(f"--algorithm {spec}" for spec in specs)
        problems = f"--suite {self.suite} --dimensions 2,5,10 --instances {self.instances}"
        return lab.sapeo(f"compare {problems} {algorithms}").folder / "out"

    def rows(self, lab: Lab, specs: list[str]) -> list[dict[str, Record]]:
        """Returns for each setting its rows over all dimensions, by function group."""
        found = grouped(read_csv(self.folder(lab, specs) / "relations.csv"), "setting")
        return [{row["group"]: row for row in found[spec] if row["dimension"] == "all"} for spec in specs]

    @property
    def promising(self) -> list[str]:
        return [f"{self.host}:{options}" for options in PROMISING.values()]


BBOB = Comparison("bbob", "71-80")
BIOBJECTIVE = Comparison("bbob-biobj", "10", "smsemoa")
SUITES = BBOB, BIOBJECTIVE, Comparison("bbob-noisy", "61"), Comparison("bbob-constrained", "61")


def percent(row: Record, column: str) -> str:
    return f"{100 * float(row[column]):.1f}" if row[column] else ""


def exceeds(row: Record) -> bool:
    """Whether the whole 95 % interval of the wrong pairs lies above the promise."""
    return float(row["wrong_low"] or 0) > float(row["promised_wrong"] or 1)


def promises(lab: Lab) -> Table:
    table = [["Suite", "Instances", *PROMISING, "Groups above the promise"]]
    for comparison in SUITES:
        settings = comparison.rows(lab, comparison.promising)
        cells = [f"{percent(rows['all'], 'wrong')} ({float(rows['all']['speedup']):.2f})" for rows in settings]
        above = sorted({group for rows in settings for group, row in rows.items() if exceeds(row)})
        table.append([f"`{comparison.suite}`", comparison.instances, *cells, ", ".join(above) or "None"])
    shutil.copy(BBOB.folder(lab, BBOB.promising) / "figures/pools.svg", ROOT / "docs/figures/relations-pools.svg")
    return table


def selections(lab: Lab) -> Table:
    table = [["Objectives", "Setting", "Ordered", "Wrong", "Errors", "By ε", "Saved", "Speed-up (95 % interval)"]]
    for objectives, comparison, specs in (
        (1, BBOB, ["cmaes:selection=tolerant", "cmaes:chain=uf,selection=certified"]),
        (1, BBOB, ["cmaes:chain=uf,calibrate=false", "cmaes:chain=tau+f,calibrate=false", "sapeo-uf-ho"]),
        (2, BIOBJECTIVE, ["smsemoa:selection=tolerant", "sapeo-uf-ho"]),
    ):
        for spec, rows in zip(specs, comparison.rows(lab, specs)):
            row = rows["all"]
            gain = "{:.2f} ({:.2f} to {:.2f})".format(*(float(row[f"speedup{end}"]) for end in ("", "_low", "_high")))
            risks = percent(row, "ordered"), percent(row, "wrong"), f"{float(row['selection_errors']):.3f}"
            table.append(
                [str(objectives), f"`{spec}`", *risks, percent(row, "by_threshold"), percent(row, "saved"), gain]
            )
    return table


def decay(lab: Lab) -> Table:
    spec = "oneplusone:chain=uf,epsilon=quantile,calibrate=false"
    table = [["Function group", "q", "Accepted", "Its bounds", "Undecided", "Its bound", "By ε"]]
    for row in read_csv(BBOB.folder(lab, [spec]) / "decay.csv"):
        bounds = f"{percent(row, 'accepted_low')} to {percent(row, 'accepted_high')}"
        rest = (percent(row, column) for column in ("undecided", "undecided_high", "by_threshold"))
        table.append([row["group"], f"{float(row['rate']):.2f}", percent(row, "accepted"), bounds, *rest])
    return table
