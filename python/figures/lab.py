"""Runs commands, and remembers what each printed for as long as its code stays the same."""

from __future__ import annotations

import csv
import gzip
import hashlib
import json
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Record = dict[str, str]
# The first row is the header.
Table = list[list[str]]


class MissingData(Exception):
    """A step needs outside data that is not at hand."""


@dataclass
class Result:
    folder: Path
    output: str
    cpu_seconds: float


def read_csv(path: Path) -> list[Record]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return list(csv.DictReader(data.decode().splitlines()))


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


class Lab:
    def __init__(self, folder: Path, data: Path | None = None) -> None:
        self.folder, self.data = folder, data
        self.built: dict[str, Path] = {}

    def outside(self, name: str) -> Path:
        if self.data is None or not (self.data / name).exists():
            raise MissingData(f"it needs {name} in the folder that DATA names")
        return self.data / name

    def build(self, verb: str, package: str, name: str) -> Path:
        if name not in self.built:
            path = self.folder / "bin" / name
            # Without these flags a commit to the manual, or another checkout, would count as new code.
            subprocess.run(
                ["go", *verb.split(), "-trimpath", "-buildvcs=false", "-o", path, package], cwd=ROOT, check=True
            )
            self.built[name] = path
        return self.built[name]

    @property
    def program(self) -> Path:
        return self.build("build", "./cmd/sapeo", "sapeo")

    def run(self, *command: str | Path, reads: Sequence[Path] = (), cwd: Path | None = None) -> Result:
        """Runs a command, unless it has finished before with the same words and the same files.

        The files are those in reads and the paths in the command. A command that was
        cut off finds its folder as it left it, so a benchmark goes on from its last run.
        """
        key = hashlib.sha256()
        for part in (*command, *reads):
            key.update(hashlib.sha256(part.read_bytes() if isinstance(part, Path) else part.encode()).digest())
        folder = self.folder / key.hexdigest()[:16]
        finished, draft = folder / "finished.json", folder / "draft.json"
        if not finished.exists():
            folder.mkdir(parents=True, exist_ok=True)
            print(" ", *(part.name if isinstance(part, Path) else part for part in command), flush=True)
            environment = {
                **os.environ,
                "SAPEO": str(self.folder / "bin" / "sapeo"),
                "PYTHONPATH": str(ROOT / "python"),
            }
            before = children_cpu_seconds()
            done = subprocess.run(
                command, cwd=cwd or folder, env=environment, capture_output=True, text=True, check=True
            )
            draft.write_text(json.dumps({"output": done.stdout, "cpu_seconds": children_cpu_seconds() - before}))
            draft.replace(finished)
        return Result(folder, **json.loads(finished.read_text()))

    def sapeo(self, arguments: str, *files: Path) -> Result:
        return self.run(self.program, *arguments.split(), *files, "--out", "out")

    def test(self, package: str, flags: str) -> str:
        program = self.build("test -c", f"./{package}", package.replace("/", "-") + ".test")
        return self.run(program, *flags.split(), cwd=ROOT / package).output

    def benchmark(self, package: str, pattern: str, time: str = "1x") -> dict[str, dict[str, float]]:
        """Returns each benchmark's metrics by their units."""
        output = self.test(package, f"-test.run ^$ -test.bench {pattern} -test.benchtime {time}")
        lines = re.findall(r"^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)", output, re.MULTILINE)
        return {name: {unit: float(value) for value, unit in re.findall(r"(\S+) (\S+)", rest)} for name, rest in lines}
