"""The command `sapeo pal`, on a table that Python holds."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._server import Error, InputError, find_program, logger
from ._values import is_blank, listed, records, simplify, to_csv

BAD_INPUT = 2  # the program's exit status


@dataclass(frozen=True)
class TableResult:
    """Where the search of a table stands. Rows count from 0, as for a list or a data frame's `iloc`.

    Attributes:
        next: The rows to measure now.
        pareto: The best trade-offs among the rows that meet the limits.
        stop: "converged" once the tolerance is claimed, "" to go on, or another reason.
        summary: All that `sapeo pal --json` prints. Its rows count from 1.
    """

    next: list[int]
    pareto: list[int]
    stop: str
    measured: list[int] = field(repr=False)
    failed: list[int] = field(repr=False)
    infeasible: list[int] = field(repr=False)
    summary: dict[str, Any] = field(repr=False)


def pal(
    table: Any,
    minimize: str | Iterable[str] = (),
    maximize: str | Iterable[str] = (),
    *,
    require: str | Iterable[str] = (),
    epsilon: str | Mapping[str, float | str] | None = None,
    batch: int = 1,
    **flags: Any,
) -> TableResult:
    """Name the rows of a table of designs to measure next, and its Pareto set so far.

    Fill in the rows' outputs, or write "failed", and call this again. To let a function
    measure them, use `Study(table=...)`.

    Args:
        table: Records, a data frame, or a CSV or xlsx file. None and NaN are not measured yet.
        minimize, maximize: The objectives' columns.
        require: Limits on measured columns, such as "purity>=95".
        epsilon: The tolerance: a share of each range such as "5%", or one for each objective by name.
        batch: Rows to name at once.
        flags: Any other flag of `sapeo pal`, such as `seed=2`, `ignore=["notes"]` or `replay=True`.
    """
    tolerances = [f"{name}={amount}" for name, amount in epsilon.items()] if isinstance(epsilon, Mapping) else epsilon
    flags.update(minimize=listed(minimize), maximize=listed(maximize), require=listed(require))
    flags.update(epsilon=tolerances, batch=batch)
    places: Sequence[int]
    if isinstance(table, (str, os.PathLike)):
        summary = _command(os.path.abspath(table), flags)
        places = range(summary["rows"])
    else:
        rows = records(table)
        places = [i for i, row in enumerate(rows) if not all(map(is_blank, row.values()))]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table")
            path.write_bytes(to_csv(rows).encode())
            summary = _command(str(path), flags)
        if summary["rows"] != len(places):
            raise InputError("some rows of the table hold units, remarks or sums; leave them out")
    lists = ("next", "pareto", "measured", "failed", "infeasible")
    found = {key: [places[row - 1] for row in summary.get(key) or ()] for key in lists}
    return TableResult(stop=summary["stop"], summary=summary, **found)


def _command(path: str, flags: Mapping[str, Any]) -> Any:
    command = [find_program(), "pal", path, "--json"]
    for name, given in simplify(flags).items():
        for value in given if isinstance(given, list) else [] if given is None else [given]:
            command.append(f"--{name.replace('_', '-')}={value}")
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    notes, _, message = f"\n{done.stderr}".partition("\nsapeo: ")
    for line in notes.splitlines():
        if line.startswith("Note: "):
            logger.warning("%s", line.removeprefix("Note: "))
    if done.returncode != 0:
        raise (InputError if done.returncode == BAD_INPUT else Error)((message or notes).strip())
    return json.loads(done.stdout)
