"""The tables of time and memory."""

import sys
from pathlib import Path

from .lab import ROOT, Lab, Table, read_csv
from .suites import milliseconds


def optimisers(lab: Lab) -> Table:
    table = [["Algorithm", "Objectives", "D", "Evaluations", "ms per evaluation"]]
    for spec, suite, dimension, lengths in (
        ("sapeo", "bbob", 5, (500, 5000, 50000)),
        ("sapeo", "bbob", 20, (500, 5000)),
        ("sapeo", "bbob-largescale", 640, (2560,)),
        ("sapeo-uf-ho", "bbob", 5, (500, 5000)),
        ("cmaes", "bbob", 5, (500, 5000)),
        ("sapeo", "bbob-biobj", 5, (500, 5000)),
        ("smsemoa", "bbob-biobj", 5, (500, 5000)),
    ):
        bench = f"bench --algorithm {spec} --suite {suite} --functions 24 --instances 9 --dimensions {dimension}"
        folders = [lab.sapeo(f"{bench} --jobs 1 --budget {length // dimension}").folder for length in lengths]
        times = " / ".join(milliseconds(read_csv(folder / "out/runs.csv")) for folder in folders)
        objectives = "2" if suite == "bbob-biobj" else "1"
        table.append([f"`{spec}`", objectives, str(dimension), " / ".join(f"{n:,}" for n in lengths), times])
    return table


def commands(lab: Lab) -> Table:
    found = lab.benchmark("cmd/sapeo/cli", "Command(Start|Pal|Run|Journal)")
    found |= lab.benchmark("cmd/sapeo/cli", "CommandBench/default")
    table = [["Command", "CPU seconds", "Peak MB"]]
    for label, name in {
        "`--version`": "Start/version",
        "`bench` with its defaults": "Bench/default",
        "`run` of 10,000 evaluations in 5-D, with a persistent program": "Run/bbob/budget=10000",
        "The same with two objectives": "Run/bbob-biobj/budget=10000",
        "`tell` of 100,000 results": "Journal/results=100000/tell",
        "`ask` after that": "Journal/results=100000/ask",
        "`status` after that": "Journal/results=100000/status",
        "`pal` on 10,000 rows, 50 of them measured": "Pal/rows=10000/measured=50",
        "`pal` on 10,000 rows, 5,000 measured": "Pal/rows=10000/measured=5000",
        "`pal` on 1,000,000 rows, 50 measured": "Pal/rows=1000000/measured=50",
    }.items():
        metrics = found[f"Command{name}"]
        table.append([label, f"{metrics['cpu-s']:.2f}", f"{metrics['peak-MB']:.0f}"])
    return table


def others(lab: Lab) -> Table:
    def duration(package: str, name: str) -> str:
        (metrics,) = lab.benchmark(package, name.replace("/", "$/") + "$", "5x").values()
        return f"{metrics['ns/op'] / 1e6:.0f} ms"

    evaluations = 10_000
    call = f"import sapeo; sapeo.minimize(sum, [(0, 1)] * 5, budget={evaluations}, algorithm='random', progress=False)"
    package = sorted(ROOT.glob("python/sapeo/*.py"))
    python = lab.run(Path(sys.executable), "-Bc", call, reads=[lab.program, *package]).cpu_seconds
    return [
        ["Work", "Result"],
        ["An evaluation from Python, beside the optimiser's own time", f"{1000 * python / evaluations:.2f} ms"],
        ["A step of PAL on 100,000 smooth rows", duration("algorithm/pal", "Step/smooth/100000")],
        ["A step of PAL on 10,000 rugged rows", duration("algorithm/pal", "Step/rugged/10000")],
        ["`explain` on 10,000 results", duration("algorithm/explain", "Explain")],
    ]


def cluster(lab: Lab) -> Table:
    (busy,) = lab.benchmark("cmd/sapeo/cli", "ClusterBusy").values()
    (ceiling,) = lab.benchmark("cmd/sapeo/internal/cluster", "Ceiling/^32_", "10000x").values()
    return [
        ["Cluster", "Result"],
        ["256 slots, with jobs of a second", f"{busy['%busy']:.0f} % busy"],
        ["32 workers, with empty jobs", f"{ceiling['jobs/s']:,.0f} jobs a second"],
    ]
