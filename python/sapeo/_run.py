"""The evaluations of a run. The program says which points to evaluate, and when to stop."""

from __future__ import annotations

import contextlib
import math
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

from ._server import Error, Exchange, Server, logger
from ._values import Point

# How long Ctrl-C waits for the evaluations in other threads, in seconds.
GRACE = 1.0


def describe_failure(error: BaseException) -> str:
    """Return the cause in one line, and then the traceback without this package's first frames."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    cause = f"{type(error).__name__}: {error}".splitlines()[0].rstrip(": ")
    return "".join([cause, "\n", *traceback.format_exception(type(error), error, frames)]).rstrip()


class Run:
    """Calls a function for the program, in this thread or else in as many others as are needed at once."""

    def __init__(
        self,
        server: Server,
        fun: Callable[[Point], Any] | None,
        observe: Callable[[dict[str, Any]], bool] | None,
        threaded: bool,
        timeout: float | None,
        progress: bool | None,
    ) -> None:
        self._server, self._fun, self._observe = server, fun, observe
        self._threaded, self._timeout = threaded, timeout
        self._progress = Progress(progress)
        self._exchange = Exchange()
        self._threads = 0
        self._for_threads: queue.SimpleQueue[Point | None] = queue.SimpleQueue()
        self._under_way: set[int] = set()
        # A result stays here until it is sent, so that Ctrl-C cannot lose it.
        self._unsent: dict[int, dict[str, Any]] = {}
        self._failure: Exception | None = None
        self._begun = self._stopping = self._over = False

    def perform(self, **keys: Any) -> dict[str, Any]:
        """Return the status at the end of the run."""
        try:
            self._server.begin("run", self._exchange, command=self._fun is None, observe=bool(self._observe), **keys)
            self._begun = True
            while self._step():
                pass
            if self._stopping:
                self._join(self._timeout or math.inf)
        except BaseException:
            self._abandon()
            raise
        finally:
            self._leave()
        try:
            status: dict[str, Any] = self._exchange.answer()
        except Error as error:
            raise error from self._failure
        return status

    def _step(self) -> bool:
        """Act on one event, and return whether more will come."""
        event = self._exchange.next_event()
        self._show(event)
        if "raised" in event:
            raise event["raised"]
        if "evaluate" in event and not self._stopping:
            self._start(Point(event["evaluate"]["variables"], event["evaluate"]["id"]))
        elif "recorded" in event and self._observe and not self._stopping and self._observe(event["recorded"]):
            self._stopping = True
            self._server.send("stop")
        self._send()
        return "reply" not in event

    def _show(self, event: dict[str, Any]) -> None:
        for note in self._server.notes():
            self._progress.end_line()
            logger.warning("%s", note)
        self._progress.update(event.get("progress"))

    def _start(self, point: Point) -> None:
        if not self._threaded:
            self._evaluate(point)
            return
        self._under_way.add(point.id)
        if len(self._under_way) > self._threads:
            self._threads += 1
            # A daemon, because an evaluation cannot be ended and must not keep Python waiting.
            threading.Thread(target=self._work, daemon=True).start()
        self._for_threads.put(point)

    def _evaluate(self, point: Point) -> None:
        assert self._fun is not None
        try:
            self._unsent[point.id] = {"outputs": self._fun(point)}
        except Exception as error:
            self._failure = error
            self._unsent[point.id] = {"error": describe_failure(error)}

    def _work(self) -> None:
        while (point := self._for_threads.get()) is not None:
            # Only the run's own thread knows if Ctrl-C has caused a failure, so it is woken to send results.
            event: dict[str, Any] = {}
            try:
                self._evaluate(point)
                if self._over:
                    self._send()
            except BaseException as error:
                event["raised"] = error
            self._under_way.discard(point.id)
            self._exchange.events.put(event)

    def _send(self) -> None:
        for id, result in list(self._unsent.items()):
            if result.get("outputs", ...) is None:
                result = {"error": "the function returned None"}
            try:
                self._server.send("result", id=id, **result)
            except Error:
                raise
            except Exception as error:  # of turning the outputs into JSON
                self._server.send("result", id=id, error=f"unreadable output: {error}")
            self._unsent.pop(id, None)

    def _join(self, patience: float) -> None:
        deadline = time.monotonic() + patience
        while self._under_way and time.monotonic() < deadline:
            self._exchange.next_event()
            self._send()

    def _abandon(self) -> None:
        """End the run for an exception. Points under way stay pending, unless their values come in."""
        with contextlib.suppress(Error):
            self._server.send("stop")
            while self._begun and self._exchange.reply is None:
                self._show(self._exchange.next_event())
            self._send()
            self._join(GRACE)

    def _leave(self) -> None:
        self._over = True
        for _ in range(self._threads):
            self._for_threads.put(None)
        with contextlib.suppress(Error):
            self._send()
        self._show({})
        self._progress.finish()


class Progress:
    """A line on standard error. A terminal or a notebook sees it change, and a log gets one now and then."""

    FIRST_PAUSE, LONGEST_PAUSE = 1.0, 30.0

    def __init__(self, wanted: bool | None) -> None:
        self._stream = sys.stderr
        self._silent = wanted is False or self._stream is None
        in_notebook = "ipykernel" in sys.modules or "marimo" in sys.modules
        self._in_place = in_notebook or getattr(self._stream, "isatty", bool)()
        self._began = time.monotonic()
        self._pause = self.FIRST_PAUSE
        self._due = self._began + (0 if wanted else self._pause)
        self._text = self._shown = ""
        self._width = 0  # of the line that has no end yet

    def update(self, text: str | None) -> None:
        self._text = text or self._text
        if self._text != self._shown and time.monotonic() >= self._due:
            self._write()

    def _write(self) -> None:
        self._shown, now = self._text, time.monotonic()
        if self._silent:
            return
        line = f"[{now - self._began:.0f}s] {self._text}".rstrip()
        if self._in_place:
            self._width = max(self._width, len(line))
            self._stream.write("\r" + line.ljust(self._width))
        else:
            self._stream.write(line + "\n")
            self._pause = min(2 * self._pause, self.LONGEST_PAUSE)
            self._due = now + self._pause
        self._stream.flush()

    def end_line(self) -> None:
        if self._width:
            self._stream.write("\n")
            self._width = 0

    def finish(self) -> None:
        if self._shown and self._shown != self._text:
            self._write()
        self.end_line()
