"""Prints the speed-up of a setting over the defaults:  score.py RISK STEP [--confirm]"""
import json
import random
import subprocess
import sys
import tempfile

VARIANT = "cmaes:selection=tolerant"
TUNE, CONFIRM = "2,8,12,17,21", "1,3-7,9-11,13-16,18-20,22-24"

risk, step, *confirm = sys.argv[1:]
seed = 1 if confirm else random.randrange(2**32)
with tempfile.TemporaryDirectory() as folder:
    output = subprocess.check_output([
        "sapeo", "bench", "--algorithm", f"{VARIANT},risk={risk},step={step}", "--algorithm", VARIANT,
        "--functions", CONFIRM if confirm else TUNE, "--dimensions", "3", "--seed", str(seed), "--out", folder, "--json",
    ])
speedup = json.loads(output)["suites"][0]["speedups"][0]["mean"]
print("{value:.2f}, with the 95 % interval {low:.2f} to {high:.2f}".format(**speedup) if confirm else speedup["value"])
