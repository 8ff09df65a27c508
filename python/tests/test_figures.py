"""Tests the driver of `make figures`."""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from figures import pages, scores, suites
from figures.__main__ import measure
from figures.lab import ROOT, Lab, read_csv
from figures.steps import STEPS


class Driver(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.printed = stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(self.printed))
        self.lab = Lab(self.folder / "work")

    @unittest.skipUnless(os.name == "posix", "it needs sh")
    def test_a_killed_driver_repeats_only_the_unfinished_command(self):
        calls, code = self.folder / "calls", self.folder / "code"
        first = f"echo first >> '{calls}'; echo one"
        second = f"echo second >> '{calls}'; test -e began || {{ touch began; kill -9 $PPID; }}; echo two"
        driver = f"""
import pathlib, figures.lab
lab = figures.lab.Lab(pathlib.Path({str(self.lab.folder)!r}))
print(*(lab.run("sh", "-c", line, reads=[pathlib.Path({str(code)!r})]).output.strip() for line in {[first, second]!r}))
"""

        def drive(version):
            code.write_text(version)
            calls.write_text("")
            done = subprocess.run([sys.executable, "-c", driver], capture_output=True, text=True)
            return done.returncode, calls.read_text().split(), done.stdout.endswith("one two\n")

        self.assertEqual(drive("old"), (-signal.SIGKILL, ["first", "second"], False))
        self.assertEqual(drive("old"), (0, ["second"], True))
        self.assertEqual(drive("old"), (0, [], True))
        self.assertEqual(drive("new")[1], ["first", "second"])

    def test_only_measured_tables_change(self):
        page = self.folder / "page.md"
        old = "".join(f"<!-- figures:{name} -->\n\n| old |\n| --- |\n\nText.\n\n" for name in ("absent", "bad", "good"))
        page.write_text(old)
        steps = {
            "absent": lambda lab: lab.outside("tables"),
            "bad": lambda lab: lab.run(sys.executable, "-c", "raise SystemExit('the cause')"),
            "good": lambda lab: [["a", "b"], ["1", r"\2"]],
        }
        self.assertFalse(measure(steps, self.lab, self.folder))
        self.assertEqual(
            page.read_text(), "| a | b |\n| --- | --- |\n| 1 | \\2 |\n".join(old.rsplit("| old |\n| --- |\n", 1))
        )
        for message in "skipped: it needs tables", "the cause", "Failed, so their tables are unchanged: bad":
            self.assertIn(message, self.printed.getvalue())
        self.assertTrue(measure({"absent": steps["absent"]}, self.lab, self.folder))

    def test_each_step_has_one_place_in_the_manual(self):
        lines = [line for page in (ROOT / "docs").glob("*.md") for line in page.read_text("utf-8").splitlines()]
        marks = [line for line in lines if line.startswith("<!-- figures:")]
        self.assertCountEqual(marks, [f"<!-- figures:{name} -->" for name in STEPS])
        for name in STEPS:
            pages.page_of(name, ROOT / "docs")

    def test_speedups_over_a_published_curve_are_those_of_bench(self):
        command = [os.environ["SAPEO"], "bench", "--algorithm", "cmaes", "--instances", "1", "--dimensions", "2"]
        output = subprocess.run([*command, "--json", "--out", "out"], cwd=self.folder, capture_output=True, check=True)
        (expected,) = (s for s in json.loads(output.stdout)["suites"][0]["speedups"] if s["baseline"] == suites.RECORD)
        found = scores.speedups(read_csv(self.folder / "out/runs.csv"), 51, scores.published("bbob", suites.RECORD))
        self.assertEqual(found, {(c["dimension"], c["budget"]): (c["value"], c["below"]) for c in expected["cells"]})

    def test_speedup_over_a_peer_counts_the_evaluations_that_it_needed(self):
        peer = [{"dimension": "2", "budget": "50", "hits": "4 12 40 0"}]
        ours = [{"dimension": "2", "budget": "50", "hits": "1 3 0 0"}]
        self.assertEqual(scores.speedups(ours, 4, scores.curve(peer, 4)), {(2, 10): (4, False), (2, 25): (0.8, True)})
