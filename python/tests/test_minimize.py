import concurrent.futures
import math
import os
import pickle
import random
import threading
from pathlib import Path

import sapeo
from support import BOX, InFolder, needs, rosenbrock


def counting(fun):
    def counted(x, *args, **kwargs):
        counted.points.append(list(x))
        return fun(x, *args, **kwargs)

    counted.points = []
    return counted


def valley(x):
    return [10 * (x[1] - x[0] ** 2), 1 - x[0]]


class Minimize(InFolder):
    def assert_near(self, found, wanted, tolerance=1e-3):
        self.assertLess(math.dist(found, wanted), tolerance, found)

    def test_spends_the_budget_and_leaves_no_file(self):
        fun = counting(rosenbrock)
        result = sapeo.minimize(fun, bounds=BOX, budget=150)
        self.assert_near(result.x, [1, 1])
        self.assertEqual((result.nfev, len(fun.points), result.success, result.stop), (150, 150, True, "budget"))
        self.assertEqual(result["fun"], min(map(rosenbrock, fun.points)))
        self.assertEqual([[r["x0"], r["x1"]] for r in pickle.loads(pickle.dumps(result)).history], fun.points)
        self.assertEqual(os.listdir(), [])

    def test_start_arguments_integers_and_target(self):
        fun = counting(lambda x, shift: (x[0] - shift) ** 2 + (x[1] - 2.2) ** 2)
        result = sapeo.minimize(fun, [0.25, 0], (0.5,), bounds=BOX, budget=200, integrality=[0, 1], target=0.041)
        self.assertEqual(fun.points[0], [0.25, 0])
        self.assertEqual((result.x[1], result.stop), (2, "target"))

    def test_an_exception_is_a_failure_with_its_traceback(self):
        def brittle(x):
            if x[0] < -0.5:
                raise KeyError("left of the wall")
            return math.nan if x[1] > 2.5 else rosenbrock(x)

        with self.assertLogs("sapeo") as logs:
            result = sapeo.minimize(brittle, [-1, 0], bounds=BOX, budget=60)
        error = result.history[0]["error"]
        self.assertRegex(error, r"(?s)^KeyError: 'left of the wall'\nTraceback.*in brittle\n")
        self.assertNotIn("_run.py", error)
        self.assertIn(error, logs.output[0])
        self.assertEqual(result.failed, sum(r["x0"] < -0.5 or r["x1"] > 2.5 for r in result.history))
        self.assertTrue(result.success)

    def test_a_function_that_never_works_is_an_error(self):
        with self.assertRaisesRegex(sapeo.Error, "keep failing: 10 in a row") as caught:
            sapeo.minimize(lambda x: 1 / 0, BOX, budget=100)
        self.assertIsInstance(caught.exception.__cause__, ZeroDivisionError)
        for value, message in [(None, "returned None"), (object(), "no number"), ([1, 2], "not a number")]:
            with self.assertRaisesRegex(sapeo.Error, message):
                sapeo.minimize(lambda x, value: value, args=(value,), bounds=BOX, budget=2)

    def test_bad_input(self):
        for keys, message in [
            ({"bounds": None}, "give bounds"),
            ({"bounds": [(0, None)]}, "finite"),
            ({"bounds": [(0, math.inf)]}, "finite"),
            ({"bounds": [(1, 0)]}, "swap min and max"),
            ({"bounds": []}, "no variable"),
            ({"budget": 0}, "budget cannot be 0"),
            ({"x0": [0, 0, 0]}, "x0 has 3 values"),
            ({"x0": [9, 0]}, "cannot start at 9"),
            ({"sead": 2}, "seed"),
        ]:
            with self.subTest(keys), self.assertRaisesRegex(ValueError, message):
                sapeo.minimize(rosenbrock, **{"bounds": BOX, "budget": 5, **keys})

    def test_callbacks(self):
        seen = []

        def watch(intermediate_result):
            seen.append(intermediate_result.fun)
            if intermediate_result.nfev == 12:
                raise StopIteration

        fun = counting(rosenbrock)
        result = sapeo.minimize(fun, BOX, budget=100, callback=watch)
        self.assertEqual((result.nfev, len(fun.points), result.success), (12, 12, False))
        self.assertEqual(seen, [min(map(rosenbrock, fun.points[:n])) for n in range(1, 13)])
        self.assertEqual(sapeo.minimize(rosenbrock, BOX, budget=100, callback=lambda x: len(x) == 2).nfev, 1)

    def test_workers_run_at_once(self):
        barrier = threading.Barrier(3)
        result = sapeo.minimize(lambda x: barrier.wait(60) * 0 + rosenbrock(x), BOX, budget=3, workers=3)
        self.assertEqual((result.nfev, result.failed), (3, 0))

    def test_an_executor_runs_the_function(self):
        with concurrent.futures.ProcessPoolExecutor(2) as pool:
            result = sapeo.least_squares(valley, bounds=BOX, budget=50, workers=2, executor=pool)
        self.assertEqual((result.nfev, result.failed), (50, 0))

    def test_constraints(self):
        circle = {"type": "ineq", "fun": lambda x, radius: [radius**2 - x[0] ** 2 - x[1] ** 2, 1], "args": (1,)}
        fun = counting(lambda x: x[0] + x[1])
        result = sapeo.minimize(fun, BOX, budget=60, constraints=circle)
        self.assert_near(result.x, [-math.sqrt(0.5)] * 2, 1e-2)
        self.assertEqual(len(fun.points), 60)
        result = sapeo.minimize(sum, BOX, budget=30, constraints=[{"type": "ineq", "fun": lambda x: x[0] - 5}])
        self.assertFalse(result.success)
        self.assertIn("No result is feasible", result.message)
        self.assertGreater(result.x[0], 1.9)

    def test_noise_gives_a_marked_prediction(self):
        noise = random.Random(1)
        result = sapeo.minimize(lambda x: x[0] ** 2 + noise.gauss(0, 0.1), [(-2, 3)], budget=60, noisy=True)
        self.assertTrue(result.predicted)
        self.assertGreater(result.fun, min(r["fun"] for r in result.history))
        self.assert_near(result.x, [0], 0.2)

    def test_least_squares_resumes_without_a_further_evaluation(self):
        fun = counting(valley)
        sapeo.least_squares(fun, bounds=BOX, budget=10, path="fit.toml")
        result = sapeo.least_squares(fun, bounds=([-2, -1], [2, 3]), budget=40, path="fit.toml")
        self.assert_near(result.x, [1, 1], 1e-6)
        self.assertEqual((list(result.fun), len(fun.points)), (valley(result.x), 40))
        self.assertAlmostEqual(result.cost, rosenbrock(result.x) / 2)
        self.assertIn("residuals = 2", Path("fit.toml").read_text())

    def test_least_squares_counts_failures_before_the_first_residuals(self):
        fun = counting(lambda x, at: valley(x) if len(fun.points) >= at else 1 / 0)
        result = sapeo.least_squares(fun, bounds=BOX, budget=20, kwargs={"at": 3})
        self.assertEqual((result.nfev, result.failed, len(fun.points)), (20, 2, 20))

    def test_least_squares_refuses_bounds_with_two_readings(self):
        with self.assertRaisesRegex(ValueError, "two readings"):
            sapeo.least_squares(valley, bounds=[[0, 1], [2, 3]], budget=5)
        self.assertEqual(sapeo.least_squares(valley, [1, 1], bounds=(0, 5), budget=1).cost, 0)

    @needs("scipy")
    def test_numpy_and_scipy(self):
        import numpy as np
        from scipy import optimize

        def fun(x):
            x -= 1  # A function may change its argument.
            return np.array([x @ x], np.float32)

        limits = [optimize.LinearConstraint([[1, 1, 1]], ub=1.5), optimize.NonlinearConstraint(np.cumsum, -9, np.inf)]
        options = {"budget": np.int64(80), "seed": np.uint8(2)}
        box = optimize.Bounds(-2, 2)
        result = optimize.minimize(
            fun, np.zeros(3), method=sapeo.minimize, bounds=box, constraints=limits, options=options
        )
        np.testing.assert_allclose(result.x, 0.5, atol=0.02)

        times = np.linspace(0, 1, 1500)
        data = 2 * np.exp(-3 * times) + np.sin(99 * times) / 50

        def misfit(x):
            return x[0] * np.exp(-x[1] * times) - data

        ours = sapeo.least_squares(misfit, bounds=np.array([[0, 5], [0, 9]]), budget=30)
        theirs = optimize.least_squares(misfit, [1, 1])
        np.testing.assert_allclose([*ours.x, ours.cost], [*theirs.x, theirs.cost], rtol=1e-4)
        np.testing.assert_array_equal(ours.fun, misfit(ours.x))
