"""Python's values, and those of NumPy and pandas, as JSON and CSV."""

from __future__ import annotations

import csv
import io
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any


class Point(dict[str, Any]):
    """The values of the variables by name, without those whose `when` does not hold."""

    def __init__(self, variables: Mapping[str, Any], id: int) -> None:
        super().__init__(variables)
        self.id = id
        self.as_asked = dict(variables)


def plain(value: Any) -> Any:
    """Return one of JSON's types for a value of another, whose items may need the same."""
    if hasattr(value, "keys") and all(isinstance(key, str) for key in value.keys()):  # noqa: SIM118 - a Series iterates over values
        return dict(value)
    if hasattr(value, "tolist"):
        listed = value.tolist()
        if type(listed) is not type(value):  # NumPy's long double has no equal in Python
            return listed
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__float__"):
        return float(value)
    if isinstance(value, Iterable) and not isinstance(value, (Mapping, set, frozenset, bytes)):
        return list(value)
    raise TypeError(f"{value!r:.100} is no number, text, list or mapping by name")


encode = json.JSONEncoder(default=plain).encode


def simplify(value: Any) -> Any:
    """Return a copy of the value that is made of JSON's types."""
    return json.loads(encode(value))


def listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, (str, int)) else list(value)


def flatten(value: Any) -> list[float]:
    """Return the numbers in a number, an array or nested lists."""
    if not isinstance(value, (float, int, str, list, tuple)):
        value = plain(value)
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, (list, tuple)):
        return [float(value)]
    return [number for item in value for number in ((item,) if type(item) is float else flatten(item))]


def records(table: Any) -> list[Mapping[Any, Any]]:
    """Return the rows of a data frame, a structured array, a mapping of columns, or records."""
    if hasattr(table, "to_dicts"):
        table = table.to_dicts()
    elif hasattr(table, "to_dict"):
        if len(set(table.columns)) < len(table.columns):
            raise ValueError("the table has two columns of one name")
        table = table.to_dict("records")
    elif getattr(getattr(table, "dtype", None), "names", None):
        table = [dict(zip(table.dtype.names, row)) for row in table.tolist()]
    elif isinstance(table, Mapping):
        if len({len(column) for column in table.values()}) > 1:
            raise ValueError("the table's columns differ in length")
        table = [dict(zip(table, row)) for row in zip(*table.values())]
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in table]
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError("give the table as a data frame, or as a mapping by column name for each row")
    return rows


def to_csv(table: Any) -> str:
    """Return a table as CSV, in which None and NaN are blank cells."""
    rows = records(table)
    names = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(names)
    writer.writerows([_cell(row.get(name)) for name in names] for row in rows)
    return text.getvalue()


def is_blank(value: Any) -> bool:
    return not _cell(value).strip()


def _cell(value: Any) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    # pandas' NA is neither equal nor unequal to itself.
    if value is None or (value == value) is not True:
        return ""
    return encode(value) if isinstance(value, (bool, list)) else str(value)
