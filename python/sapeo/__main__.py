"""The command `sapeo`, for those who have installed only this package."""

import os
import signal
import subprocess
import sys

from ._server import BUNDLED, find_program


def main() -> None:
    # With a program of its own, this script is what SAPEO or the PATH may lead to.
    command = [str(BUNDLED) if BUNDLED.exists() else find_program(), *sys.argv[1:]]
    if os.name == "posix":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # The program gets Ctrl-C too, and stops cleanly.
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
