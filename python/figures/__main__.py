"""Measures the manual's tables and writes them into its pages. What has finished for the same code is not run again."""

import argparse
import subprocess
import sys
from pathlib import Path

from . import pages
from .lab import ROOT, Lab, MissingData
from .steps import STEPS, Step


def measure(steps: dict[str, Step], lab: Lab, manual: Path) -> bool:
    """Goes on after a step that fails, and returns whether none did."""
    skipped, failed = [], []
    for name, step in steps.items():
        page = pages.page_of(name, manual)
        print(f"{name}, for {page.name}", flush=True)
        try:
            table = step(lab)
        except MissingData as reason:
            print(f"  skipped: {reason}\n", flush=True)
            skipped.append(name)
        except subprocess.CalledProcessError as error:
            print(error, error.stdout or "", error.stderr or "", sep="\n", file=sys.stderr)
            failed.append(name)
        else:
            pages.write(name, table, page)
            print("\n" + pages.markdown(table), flush=True)
    for outcome, names in ("Skipped", skipped), ("Failed", failed):
        if names:
            print(f"{outcome}, so their tables are unchanged:", *names)
    return not failed


def main() -> int:
    parser = argparse.ArgumentParser("figures", description=__doc__)
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"any of {', '.join(STEPS)} (default all)")
    parser.add_argument("--data", type=Path, help="the folder of outside data that docs/results.md describes")
    given = parser.parse_args()
    if unknown := [name for name in given.steps if name not in STEPS]:
        parser.error(f"there is no step {unknown[0]}; choose from {', '.join(STEPS)}")
    if given.data and not given.data.is_dir():
        parser.error(f"{given.data} is not a folder")
    lab = Lab(ROOT / ".figures", given.data and given.data.resolve())
    try:
        return 0 if measure({name: STEPS[name] for name in given.steps or STEPS}, lab, ROOT / "docs") else 1
    except KeyboardInterrupt:
        print("Stopped. The same command continues.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
