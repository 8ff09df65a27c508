import contextlib
import csv
import io
import json
import math
import re
import sys
import threading
from pathlib import Path

import sapeo
from support import ROOT, InFolder, answer, command, needs, python

VARIABLES = {
    "width": {"min": 0.1, "max": 10, "scale": "log"},
    'größe "a"': (0, 1),
    "plies": range(2, 9, 2),
    "material": ["steel", "007", True],
    "coat": {"min": 0, "max": 1, "step": 0.05, "when": "material == 'steel'"},
}
MASS = "lambda p: (p['width'] - 2) ** 2 + p['größe \"a\"'] + p['plies'] / 10 + p.get('coat', 0.3)"
mass = eval(MASS)
SQUARE = {"x": (0, 1), "y": (0, 1)}


def points(study):
    return [{name: record[name] for name in VARIABLES} for record in study.history()]


class Studies(InFolder):
    def open(self, *path, **keys):
        study = sapeo.Study(*path, **keys)
        self.addCleanup(study.close)
        return study

    def test_every_way_to_drive_a_study_asks_the_points_of_the_command(self):
        program = f"import json, sys\nfor line in sys.stdin: print(({MASS})(json.loads(line)), flush=True)"
        keys = {"variables": VARIABLES, "seed": 5, "budget": 50, "rules": "width * plies <= 40"}
        self.open("cli.toml", command=[sys.executable, "-X", "utf8", "-c", program], persistent=True, **keys)
        self.assertEqual(answer("run", "cli.toml")["evaluations"], 50)
        wanted = points(self.open("cli.toml"))
        self.assertIn("007", [point["material"] for point in wanted])

        in_memory = self.open(**keys)
        in_memory.optimize(mass, 20)
        in_memory.optimize(mass, 50)
        self.assertEqual(points(in_memory), wanted)

        by_hand = self.open(**keys)
        while point := by_hand.ask():
            by_hand.tell(point, mass(point))
        self.assertEqual(points(by_hand), wanted)

        self.open("resumed.toml", **keys).optimize(mass, 23)
        resumed = self.open("resumed.toml", **keys)
        resumed.optimize(mass)
        self.assertEqual(points(resumed), wanted)

        with_command = self.open("cli.toml", fresh=True)
        self.assertEqual(with_command.history(), [])
        with_command.optimize()
        self.assertEqual(points(with_command), wanted)

    def test_the_command_line_shares_an_open_study(self):
        study = self.open("deep/s.toml", variables=SQUARE, objectives={"f": "max"}, algorithm="random", budget=30)
        study.optimize(lambda p: 3 * p["x"] + p["y"])
        self.assertEqual(answer("status", "deep/s.toml")["stop"], "budget")
        answer("tell", "deep/s.toml", '{"variables": {"x": 1, "y": 1}, "outputs": [4]}')
        self.assertEqual((study.best.id, study.best.outputs), (31, {"f": 4}))
        self.assertEqual(study.status(), answer("status", "deep/s.toml"))
        explanation = study.explain("x<=0.5", {"f": 0.1})
        self.assertEqual(explanation, answer("explain", "deep/s.toml", "--require", "x<=0.5", "--margin", "f=0.1"))
        point = {"x": 0.5, "y": 0.25}
        self.assertEqual(study.predict([point]), answer("predict", "deep/s.toml", json.dumps(point))["predictions"])
        self.assertAlmostEqual(study.predict(point)["outputs"]["f"]["mean"], 1.75, 2)
        self.assertIn("<html", study.report("out").read_text("utf-8"))

    def test_errors_have_the_words_of_the_command(self):
        study = self.open("s.toml", variables=SQUARE)
        study.tell({"x": 0, "y": 0}, 1)
        for point in [{"x": 0, "y": 0}, {"x": 7, "y": 0}, {"z": 0}]:
            with self.assertRaises(sapeo.InputError) as caught:
                study.tell(point, 2)
            told = command("tell", "s.toml", json.dumps({"variables": point, "outputs": 2}))
            self.assertEqual(told.stderr, f"sapeo: {caught.exception}\n")
        with self.assertRaises(sapeo.InputError) as caught:
            self.open("none.toml")
        self.assertEqual(command("status", "none.toml").stderr, f"sapeo: {caught.exception}\n")
        with self.assertRaisesRegex(sapeo.InputError, "no budget"):
            study.optimize(len)
        study.close()
        with self.assertRaisesRegex(sapeo.Error, "closed"):
            study.ask()

    def test_a_definition_replaces_only_its_own_file(self):
        self.open("s.toml", variables=SQUARE).tell({"x": 0, "y": 0}, 1)
        text = Path("s.toml").read_text()
        with self.assertRaisesRegex(sapeo.InputError, '"y" is gone'):
            self.open("s.toml", variables={"x": (0, 1)})
        self.assertEqual(Path("s.toml").read_text(), text)
        self.assertEqual(len(self.open("s.toml", variables={**SQUARE, "x": (0, 2)}).history()), 1)
        self.assertEqual(self.open("s.toml", variables={"x": (0, 1)}, fresh=True).history(), [])
        with open("s.toml", "a") as file:
            file.write("# mine\n")
        with self.assertRaisesRegex(sapeo.InputError, "edited by hand"):
            self.open("s.toml", variables=SQUARE, fresh=True)
        with self.assertRaisesRegex(sapeo.InputError, "set seed there"):
            self.open("s.toml", seed=2)

    def test_ask_and_tell_in_all_forms(self):
        study = self.open(variables=SQUARE, objectives=["a", "b"], constraints={"c": {"max": 1}})
        whole, parted, rounded, failed, withdrawn = (study.ask() for _ in range(5))
        study.tell(whole.id, (1, 5, 0))
        study.tell(parted, {"a": 2})
        rounded["x"] = round(rounded["x"], 2)
        study.tell(rounded, [0, 0, 2])
        study.tell(failed, error=OSError("it cracked"))
        self.assertEqual(study.retract(withdrawn), 1)
        self.assertEqual(study.pending, [parted])
        study.tell(parted, {"b": 3, "c": 1})
        study.tell({"x": 0, "y": 0}, [math.inf, 0, 0])
        self.assertEqual([e.id for e in study.front], [whole.id, parted.id])
        history = study.history()
        self.assertEqual([r["status"] for r in history], ["ok", "infeasible", "failed", "ok", "failed"])
        self.assertEqual(history[1]["x"], rounded["x"])
        self.assertTrue(history[2]["error"].startswith("OSError: it cracked"))
        with self.assertRaisesRegex(ValueError, "use front"):
            _ = study.best

    def test_the_study_answers_during_a_run(self):
        study, counts = self.open(variables=SQUARE, workers=3), []

        def fun(point):
            counts.append(len(study.history()))
            return point["x"]

        def callback(evaluation):
            with self.assertRaisesRegex(sapeo.Error, "going on"):
                study.optimize(len)
            return study.status()["evaluations"] >= 20

        status = study.optimize(fun, 100, callback=callback)
        self.assertEqual((status["stop"], status["failed"]), ("interrupted", 0))
        self.assertGreaterEqual(max(counts), 15)
        self.assertEqual(len(study.history()), len(counts))

    def test_a_timeout_is_a_failure(self):
        release = threading.Event()
        self.addCleanup(release.set)
        study = self.open(variables=SQUARE, timeout=0.01)
        with self.assertRaisesRegex(sapeo.Error, "timeout: no result after 10ms"):
            study.optimize(lambda point: release.wait(), 2)

    def test_failed_points_can_be_tried_again(self):
        study = self.open(variables=SQUARE)
        with self.assertRaises(sapeo.Error):
            study.optimize(lambda point: point["z"], 3)
        study.optimize(lambda point: point["x"], 6, retry_failed=True)
        xs = [record["x"] for record in study.history()]
        self.assertEqual(xs[:3], xs[3:])

    def test_progress_is_rewritten_on_a_terminal_and_appended_to_a_log(self):
        for terminal, form in [(True, r"^(\r\[\d+s\] [^\r\n]+)+\n$"), (False, r"^(\[\d+s\] [^\r\n]+\n)+$")]:
            stream = io.StringIO()
            stream.isatty = lambda terminal=terminal: terminal
            with contextlib.redirect_stderr(stream):
                self.open(variables=SQUARE).optimize(lambda point: 7, 5, progress=True)
            self.assertRegex(stream.getvalue(), form)
            self.assertRegex(stream.getvalue(), r"5/5 evaluations  best value 7 *\n$")

    @needs("pandas")
    def test_the_history_goes_through_pandas(self):
        import pandas as pd

        study = self.open(variables=VARIABLES, objectives="time")
        study.optimize(lambda point: mass(point) if point.id != 3 else 1 / 0, 25)
        frame = pd.DataFrame(study.history())
        self.assertEqual(list(frame), ["id", *VARIABLES, "time", "status", "error", "seconds", "time_"])
        self.assertEqual(frame["time"].min(), study.best.outputs["time"])
        self.assertEqual(list(frame["coat"].isna()), list(frame["material"] != "steel"))
        other = self.open(variables=VARIABLES, objectives="time")
        self.assertEqual(other.tell_table(frame), 25)
        self.assertEqual((points(other), other.status()["failed"]), (points(study), 1))
        self.assertEqual(len(study.predict(frame.head(4))), 4)


class Tables(InFolder):
    GOALS = ("--minimize", "mass_g", "--maximize", "safety")

    def setUp(self):
        super().setUp()
        self.path = ROOT / "examples/springs/springs.csv"
        with open(self.path, newline="") as file:
            self.springs = list(csv.DictReader(file))

    def test_records_get_the_rows_of_the_command(self):
        rows = [{**row, "mass_g": None, "safety": math.nan} for row in self.springs]
        measured = []
        while (found := sapeo.pal(rows, "mass_g", ["safety"], batch=5, seed=3, budget=15)).next:
            measured += found.next
            for i in found.next:
                rows[i] = self.springs[i]
        replay = answer("pal", str(self.path), *self.GOALS, "--replay", "--batch=5", "--seed=3", "--budget=15")
        self.assertEqual(sorted(i + 1 for i in measured), sorted(replay["measured"]))
        self.assertEqual(([i + 1 for i in found.pareto], found.stop), (replay["pareto"], "budget"))

    def test_limits_and_errors(self):
        found = sapeo.pal([{}, *self.springs], minimize="mass_g", require="safety>=1.5", epsilon={"mass_g": 0.001})
        safe = [row for row in self.springs if float(row["safety"]) >= 1.5]
        self.assertIs(self.springs[found.pareto[0] - 1], min(safe, key=lambda row: float(row["mass_g"])))
        with self.assertRaisesRegex(sapeo.InputError, "mass_g"):
            sapeo.pal(self.path, minimize="mass_kg")

    def test_a_function_measures_the_rows_of_a_study(self):
        designs = {"a": [i // 8 for i in range(64)], "b": [i % 8 for i in range(64)]}
        with sapeo.Study("t.toml", table=designs, budget=30) as study:
            study.optimize(lambda p: (p["a"] - 2) ** 2 + (p["b"] - 5) ** 2)
            self.assertEqual(study.best.variables, {"row": 22, "a": 2, "b": 5})
        self.assertEqual(answer("status", "t.toml")["best"][0]["outputs"], {"value": 0})

    @needs("pandas")
    def test_a_data_frame(self):
        import pandas as pd

        frame = pd.read_csv(self.path).convert_dtypes().set_axis(range(1000, 1000 + len(self.springs)))
        frame.iloc[30:, -2:] = pd.NA
        frame.to_csv("part.csv", index=False)
        wanted = answer("pal", "part.csv", *self.GOALS)
        self.assertEqual(sapeo.pal(frame, "mass_g", "safety").summary, wanted)
        self.assertEqual(len(wanted["measured"]), 30)


class Manual(InFolder):
    def examples(self, page):
        return "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL))

    def test_the_readme_needs_only_the_standard_library(self):
        self.assertRegex(python("-S", "-c", self.examples("README.md")).stdout, r"^\[(1\.0|0\.9999)")

    @needs("optuna", "pandas")
    def test_the_page(self):
        Path("todo.csv").write_text(command("pal", "--example=blank").stdout)
        names = {}
        with contextlib.redirect_stdout(io.StringIO()):
            exec(self.examples("docs/python.md"), names)
        self.assertLess(names["study"].best_value, 1e-3)
        self.assertEqual(len(names["found"].next), 5)
        self.assertEqual(answer("status", "beam.toml")["failed"], 0)

    @needs("sklearn")
    def test_the_example(self):
        self.assertIn("Tuned: accuracy 0.9", python(str(ROOT / "examples/sklearn/tune.py"), "3").stdout)
