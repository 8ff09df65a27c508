import os
import select
import signal
import subprocess
import sys
import textwrap
import unittest

import sapeo
from support import InFolder, answer

# The twelfth evaluation says so, and never ends.
PREAMBLE = """
import itertools, os, sys, threading, time, sapeo
calls = itertools.count(1)
def fun(x):
    call = next(calls)
    if call == 12:
        print("stuck", flush=True)
    while call >= 12:
        time.sleep(0.01)
    return x[0] ** 2
"""


@unittest.skipUnless(os.name == "posix", "sends signals")
class Processes(InFolder):
    def start(self, script):
        process = subprocess.Popen(
            [sys.executable, "-S", "-c", PREAMBLE + textwrap.dedent(script)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), "stuck\n")
        return process

    def test_ctrl_c_keeps_the_results_of_a_call_without_a_path(self):
        process = self.start("""
            try:
                sapeo.minimize(fun, [(-1, 2)], budget=50)
            except KeyboardInterrupt as interrupt:
                print(interrupt.result.nfev, interrupt.result.stop)
        """)
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.communicate(timeout=60)[0], "11 interrupted\n")

    def test_ctrl_c_ends_workers_and_the_same_call_goes_on(self):
        process = self.start("sapeo.minimize(fun, [(-1, 2)] * 2, budget=50, workers=3, path='s.toml')")
        os.killpg(process.pid, signal.SIGINT)
        self.assertIn("KeyboardInterrupt", process.communicate(timeout=60)[1])
        status, points = answer("status", "s.toml"), []
        self.assertEqual((status["evaluations"], status["failed"]), (11, 0))
        sapeo.minimize(lambda x: points.append(list(x)) or 0, [(-1, 2)] * 2, budget=50, path="s.toml")
        self.assertEqual(len(points), 39)
        self.assertEqual(points[0], list(status["pending"][0]["variables"].values()))

    def test_the_program_ends_with_a_killed_python_although_a_fork_lives_on(self):
        process = self.start("""
            study = sapeo.Study("s.toml", variables={"x": (0, 1)})
            if os.fork() == 0:
                os.close(2)
                sys.stdin.read()
                os._exit(0)
            study.optimize(lambda point: fun([point["x"]]), 50)
        """)
        self.assertEqual(answer("status", "s.toml")["stop"], "running")
        process.kill()
        # The program shares Python's standard error, which closes only when both have ended.
        while select.select([process.stderr], [], [], 60)[0] or self.fail("the program lives on"):
            if not os.read(process.stderr.fileno(), 4096):
                break
        status = answer("status", "s.toml")
        self.assertEqual((status["evaluations"], status["stop"]), (11, "interrupted"))

    def test_a_study_ends_its_program_when_it_is_collected(self):
        process = sapeo.Study(variables={"x": (0, 1)})._server._link._process
        self.assertEqual(process.poll(), 0)

    def test_the_end_of_the_program_is_an_error(self):
        with sapeo.Study(variables={"x": (0, 1)}) as study, self.assertRaisesRegex(sapeo.Error, "has ended"):
            study.optimize(lambda point: study._server._link._process.kill(), 50)

    def test_a_study_goes_on_after_an_interrupt(self):
        def fun(point):
            if point.id == 5:
                raise KeyboardInterrupt
            return point["x"]

        for workers in (1, 2):
            with sapeo.Study(variables={"x": (0, 1)}, workers=workers, budget=30) as study:
                with self.assertRaises(KeyboardInterrupt):
                    study.optimize(fun)
                self.assertIn(5, [point.id for point in study.pending])
                self.assertEqual(study.optimize(lambda point: point["x"])["evaluations"], 30)
