"""Runs the tests on the checkout's package and program: python3 python/tests [--no-skip] [PATTERN]"""

import logging
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
patterns = [f"*{word}*" for word in sys.argv[1:] if word != "--no-skip"]

with tempfile.TemporaryDirectory() as folder:
    build = ["go", "build", "-ldflags", "-s -w", "-o", folder + os.sep, "./cmd/sapeo"]
    subprocess.run(build, cwd=HERE.parents[1], check=True)
    os.environ.update(
        SAPEO=str(next(Path(folder).iterdir())),
        PYTHONPATH=str(HERE.parent),
        PYTHONDONTWRITEBYTECODE="1",
        OMP_NUM_THREADS="1",
    )
    sys.path.insert(0, str(HERE.parent))
    logging.getLogger("sapeo").addHandler(logging.NullHandler())
    loader = unittest.TestLoader()
    loader.testNamePatterns = patterns or None
    result = unittest.TextTestRunner(sys.stdout, verbosity=0).run(loader.discover(str(HERE)))

for test, reason in result.skipped:
    print(f"SKIP {test.id()}: {reason}")
sys.exit(not result.wasSuccessful() or not result.testsRun or ("--no-skip" in sys.argv and bool(result.skipped)))
