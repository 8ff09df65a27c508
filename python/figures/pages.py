"""Puts a table into the page that marks a place for it."""

import re
from pathlib import Path

from .lab import Table


def markdown(table: Table) -> str:
    header, *rows = table
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def place(step: str) -> re.Pattern[str]:
    """Matches the step's mark, and then the table below it."""
    return re.compile(rf"^(<!-- figures:{re.escape(step)} -->\n\n)(?:\|.*\n)*", re.MULTILINE)


def page_of(step: str, manual: Path) -> Path:
    for page in sorted(manual.glob("*.md")):
        if place(step).search(page.read_text("utf-8")):
            return page
    raise LookupError(f"no page in {manual} has the line <!-- figures:{step} --> with an empty line below it")


def write(step: str, table: Table, page: Path) -> None:
    draft = page.with_suffix(".draft")
    draft.write_text(place(step).sub(lambda found: found[1] + markdown(table), page.read_text("utf-8")), "utf-8")
    draft.replace(page)
