"""The process `sapeo serve`, whose `--help` gives the protocol."""

from __future__ import annotations

import collections
import contextlib
import io
import itertools
import json
import logging
import os
import queue
import shutil
import subprocess
import sys
import threading
import weakref
from pathlib import Path
from typing import Any

from ._values import encode

BUNDLED = Path(__file__).with_name("bin") / ("sapeo.exe" if sys.platform == "win32" else "sapeo")

# Windows delivers Ctrl-C only between waits.
LONGEST_WAIT = 0.25
# How long a program may take to end before it is killed, in seconds.
PATIENCE = 3.0

logger = logging.getLogger("sapeo")


class Error(RuntimeError):
    """The work failed. The message is that of the command line."""


class InputError(Error, ValueError):
    """A study, or what was given to it, is at fault. Nothing was recorded."""


def find_program() -> str:
    """Return the program that SAPEO names, or else this package's own, or that on the PATH."""
    named = os.environ.get("SAPEO")
    found = shutil.which(named or (str(BUNDLED) if BUNDLED.exists() else "sapeo"))
    if found is None:
        cause = f"SAPEO is {named!r}, which is no program" if named else "the program sapeo is missing"
        raise Error(f"{cause}; install this package with pip, or name the program in SAPEO")
    return found


class Exchange:
    """A request under way. Its events end with the reply."""

    def __init__(self) -> None:
        self.events: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        # This stays, even if Ctrl-C strikes just as its event is taken.
        self.reply: dict[str, Any] | None = None

    def next_event(self) -> dict[str, Any]:
        """Return the next event, or an empty one after a while."""
        try:
            return self.events.get(timeout=LONGEST_WAIT)
        except queue.Empty:
            return {}

    def answer(self) -> Any:
        """Wait for the reply, and return its answer or raise its error."""
        while self.reply is None:
            self.next_event()
        if "error" in self.reply:
            raise (InputError if self.reply.get("input") else Error)(self.reply["error"])
        return self.reply["answer"]

    def end(self, reply: dict[str, Any]) -> None:
        self.reply = reply
        self.events.put({"reply": reply})


class Server:
    """A process that ends when this is closed or collected, or Python ends. Threads may share it."""

    def __init__(self) -> None:
        self._link = _Link()
        self._tags = itertools.count(1)
        self.close = weakref.finalize(self, self._link.close)

    @property
    def usable(self) -> bool:
        return not self._link.ending

    def call(self, op: str, **keys: Any) -> Any:
        try:
            return self.begin(op, Exchange(), **keys).answer()
        finally:
            for note in self.notes():
                logger.warning("%s", note)

    def begin(self, op: str, exchange: Exchange, **keys: Any) -> Exchange:
        link, tag = self._link, next(self._tags)
        line = encode({"op": op, "tag": tag, **keys})
        link.waiting[tag] = exchange
        if op == "run" and (link.run is None or link.run.reply is not None):
            link.run = exchange
        link.write(line)
        return exchange

    def send(self, op: str, **keys: Any) -> None:
        """Send a request that gets no reply."""
        self._link.write(encode({"op": op, **keys}))

    def notes(self) -> list[str]:
        """Return the new notes. The caller shows them, as a notebook has an output for each thread."""
        notes = []
        with contextlib.suppress(IndexError):
            while self._link.notes:
                notes.append(self._link.notes.popleft())
        return notes


class _Link:
    """The pipes and their reader, which must not keep a Server alive."""

    def __init__(self) -> None:
        self.waiting: dict[int, Exchange] = {}
        self.run: Exchange | None = None
        self.notes: collections.deque[str] = collections.deque()
        # Why no request can be answered any more.
        self.ending = ""
        self._writing = threading.RLock()
        # Ctrl-C is for Python to handle. The program ends with its input, also if Python is killed.
        self._process = subprocess.Popen(
            [find_program(), "serve", "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert isinstance(self._process.stdin, io.FileIO) and isinstance(self._process.stdout, io.FileIO)
        self._input, self._output = self._process.stdin, self._process.stdout
        _links.add(self)
        threading.Thread(target=self._read, name="sapeo", daemon=True).start()

    def write(self, line: str) -> None:
        if self.ending:
            raise Error(self.ending)
        # The first line end closes any line that Ctrl-C has torn.
        rest = memoryview(f"\n{line}\n".encode())
        try:
            with self._writing:
                while rest:
                    rest = rest[self._input.write(rest) :]
        except (OSError, ValueError):
            raise Error(self.ending or "the program sapeo has ended") from None

    def _read(self) -> None:
        try:
            with io.BufferedReader(self._output) as lines:
                for line in lines:
                    self._route(json.loads(line))
        except ValueError as error:
            self.ending = f"the output of the program sapeo cannot be read: {error}"
        else:
            status = self._process.wait()
            self.ending = self.ending or f"the program sapeo has ended with status {status}; see standard error"
        finally:
            while self.waiting:
                self.waiting.popitem()[1].end({"error": self.ending})

    def _route(self, message: dict[str, Any]) -> None:
        if "tag" in message:
            self.waiting.pop(message["tag"]).end(message)
        elif "note" in message:
            self.notes.append(message["note"])
        elif self.run is not None:
            self.run.events.put(message)

    def close(self) -> None:
        self.ending = self.ending or "the study is closed"
        self._input.close()
        try:
            self._process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def disown(self) -> None:
        """Leave the program to the parent, which must be the only one to hold its input open."""
        self.ending = "the study belongs to the parent process; open it by its path in this one"
        self._input.close()
        self._process.returncode = 0


_links: weakref.WeakSet[_Link] = weakref.WeakSet()


def _disown_all() -> None:
    for link in _links:
        link.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
