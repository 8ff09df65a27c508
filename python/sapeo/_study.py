"""A study, as a study file and the commands that take one define it."""

from __future__ import annotations

import datetime
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ._run import Run, describe_failure
from ._server import InputError, Server
from ._values import Point, listed, simplify, to_csv

Self = TypeVar("Self", bound="Study")


@dataclass(frozen=True)
class Evaluation:
    """A point with what was measured there, by name. A failure has an error instead."""

    id: int
    variables: dict[str, Any]
    outputs: dict[str, float] = field(default_factory=dict)
    error: str = ""
    residuals: dict[str, list[float]] = field(default_factory=dict, repr=False)
    worker: str = field(default="", repr=False)


class Study:
    """An open study. Threads may share it, and other processes may open the same path.

    With a path alone, this opens that study file and resumes from its journal. With
    `variables` or `table` it defines the study, and writes the file if there is a path.
    Without a path the study lives in memory.

    Args:
        variables: By name: `(min, max)`, a `range`, a list of choices, or a mapping with the
            keys of a `[[variable]]`.
        objectives: A name, several, or by name "min", "max" or the keys of an `[[objective]]`.
            The default is to minimise one named "value".
        constraints: By name, the keys of a `[[constraint]]`. Each of these three may also be
            a list of mappings with a "name".
        table: Designs to choose from instead of variables: records, a data frame or a file.
        budget, workers: As in a study file. They override those of one that is opened.
        fresh, keep: As the flags of `sapeo run`.
        settings: Any other key of a study file, such as `seed`, `rules` or `noisy`. A time
            may be a number of seconds.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        variables: Any = None,
        objectives: Any = None,
        constraints: Any = None,
        table: Any = None,
        budget: int | None = None,
        workers: int | None = None,
        fresh: bool = False,
        keep: bool = False,
        **settings: Any,
    ) -> None:
        self.path = None if path is None else Path(path).expanduser()
        workers = _workers(workers)
        request: dict[str, Any] = {"path": self.path, "fresh": fresh, "keep": keep}
        if variables is None and table is None and path is not None:
            given = {"objectives": objectives, "constraints": constraints, **settings}
            if extra := [key for key, value in given.items() if value is not None]:
                raise InputError(f"{path} defines the study; set {extra[0]} there, or give the variables too")
            request.update(budget=_whole(budget), workers=workers)
        else:
            if table is not None and not isinstance(table, (str, os.PathLike)):
                request["csv"], table = to_csv(table), f"{self.path.stem}.table.csv" if self.path else "table"
            request["study"] = {
                **{key: _setting(key, value) for key, value in settings.items()},
                "variable": _tables(variables, _variable),
                "objective": _tables("value" if objectives is None else objectives, lambda goal: {"goal": goal}),
                "constraint": _tables(constraints, _constraint),
                "table": table,
                "budget": budget,
                "workers": workers,
            }
        self._server = Server()
        try:
            self._outline: dict[str, Any] = self._server.call("open", **request)
        except BaseException:
            self.close()
            raise

    def optimize(
        self,
        fun: Callable[[Point], Any] | None = None,
        budget: int | None = None,
        *,
        workers: int | None = None,
        executor: Executor | None = None,
        callback: Callable[[Evaluation], object] | None = None,
        progress: bool | None = None,
        retry_failed: bool = False,
        out: str | os.PathLike[str] | None = None,
    ) -> dict[str, Any]:
        """Evaluate points as `sapeo run` does, pending ones first, and return the status.

        Args:
            fun: Takes a point, and returns the outputs: a number, a sequence with the
                objectives and then the constraints, or a mapping by name. An exception is a
                failed evaluation. Without it, the study's command runs.
            budget: Evaluations in all, earlier ones included, instead of the study's budget.
            workers: Evaluations at once, each in a thread; -1 is one for each processor. With
                one, and no timeout, `fun` runs in the calling thread.
            executor: Runs `fun` for the workers, such as a pool of processes.
            callback: Gets each result. Returning True or raising StopIteration ends the run.
            progress: Whether to show progress. By default it appears after a second.
            retry_failed, out: As the flags of `sapeo run`.
        """
        if fun is not None and not callable(fun):
            raise TypeError(f"fun must be a function, not {fun!r:.40}")

        def observe(point: dict[str, Any]) -> bool:
            assert callback is not None
            try:
                verdict = callback(Evaluation(**point))
            except StopIteration:
                return True
            return type(verdict).__name__.startswith("bool") and bool(verdict)  # NumPy's too

        workers = _workers(workers)
        timeout = self._outline["timeout"] or None
        threaded = (workers or self._outline["workers"]) != 1 or timeout is not None
        evaluate = None if fun is None else through(executor, fun)
        run = Run(self._server, evaluate, None if callback is None else observe, threaded, timeout, progress)
        return run.perform(
            budget=_whole(budget), workers=workers, retry_failed=retry_failed, out=out and os.path.abspath(out)
        )

    def ask(self) -> Point | None:
        """Return a new point, chosen with the pending ones in mind.

        It is None if the study has ended, or needs a pending result first.
        """
        answer = self._server.call("ask")
        return Point(answer["variables"], answer["id"]) if "id" in answer else None

    def tell(
        self,
        point: Mapping[str, Any] | int,
        outputs: Any = None,
        *,
        error: str | BaseException | None = None,
        keep_outside: bool = False,
        replicates: bool = False,
    ) -> None:
        """Record the outputs or the failure of an asked point, of its id, or of a point of your own."""
        result: dict[str, Any] = {"outputs": outputs}
        if error is not None:
            result = {"error": describe_failure(error) if isinstance(error, BaseException) else error or "failed"}
        elif outputs is None:
            raise InputError("give the point's outputs, or an error if it failed")
        if isinstance(point, Point):
            result.update(id=point.id, variables=None if point == point.as_asked else point)
        else:
            result["variables" if hasattr(point, "keys") else "id"] = point
        self._server.call("tell", results=result, keep_outside=keep_outside, replicates=replicates)

    def tell_table(self, table: Any, *, keep_outside: bool = False, replicates: bool = False) -> int:
        """Record rows with a column for each variable and output, and return how many were new."""
        receipt = self._server.call("tell", results=to_csv(table), keep_outside=keep_outside, replicates=replicates)
        return int(receipt["recorded"])

    def retract(self, *points: Point | Evaluation | int) -> int:
        """Withdraw results or pending points, and return how many were not withdrawn already."""
        return int(self._server.call("retract", ids=[getattr(point, "id", point) for point in points])["withdrawn"])

    @property
    def best(self) -> Evaluation | None:
        """The best feasible result of a study with one objective, if there is one."""
        if len(self._outline["objectives"]) > 1:
            raise InputError("a study with several objectives has no single best point; use front")
        return next(iter(self.front), None)

    @property
    def front(self) -> list[Evaluation]:
        """The feasible results that no other beats, ordered by the first objective."""
        return [Evaluation(**point) for point in self._server.call("best")]

    @property
    def pending(self) -> list[Point]:
        """The points that were asked for and have no result."""
        return [Point(point["variables"], point["id"]) for point in self.status()["pending"]]

    def status(self) -> dict[str, Any]:
        """Return what `sapeo status --json` prints. For a noisy study, use its "recommended"."""
        return dict(self._server.call("status"))

    def history(self) -> list[dict[str, Any]]:
        """Return a record of each result, for `pandas.DataFrame`. A failure's "error" has its traceback."""
        return list(self._server.call("history"))

    def explain(self, require: str | Iterable[str] = (), margin: Mapping[str, float] | None = None) -> dict[str, Any]:
        """Return what `sapeo explain --json` prints. `require` holds limits such as "mass<=900"."""
        margins = [f"{name}={float(amount)!r}" for name, amount in (margin or {}).items()]
        return dict(self._server.call("explain", require=listed(require), margin=margins))

    def predict(self, points: Any) -> Any:
        """Return the prediction of `sapeo predict --json` for a point, or a list of them for a table."""
        if hasattr(points, "keys") and not hasattr(points, "columns"):
            return self._server.call("predict", points={"variables": points})["predictions"][0]
        return self._server.call("predict", points=to_csv(points))["predictions"]

    def report(self, folder: str | os.PathLike[str]) -> Path:
        """Write report.html and history.csv, and return the path of the first."""
        return Path(self._server.call("report", out=os.path.abspath(folder)))

    def close(self) -> None:
        """End the study's process now, rather than when this object or Python goes."""
        self._server.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<sapeo.Study {self.path or 'in memory'}>"

    def __reduce__(self) -> Any:
        raise TypeError("a Study cannot be pickled or copied; give it a path, and open that again")


def through(executor: Executor | None, fun: Callable[[Point], Any]) -> Callable[[Point], Any]:
    return fun if executor is None else lambda point: executor.submit(fun, point).result()


def _whole(value: Any) -> Any:
    """Let 1e3 stand for 1000. Any other value is for the program to refuse."""
    value = simplify(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _workers(workers: Any) -> Any:
    return os.cpu_count() if workers == -1 else _whole(workers)


def _setting(key: str, value: Any) -> Any:
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if key in ("timeout", "max_time") and not isinstance(value, (str, type(None))):
        return f"{float(value):.9f}".rstrip("0").rstrip(".") + "s"
    return [value] if key == "rules" and isinstance(value, str) else value


def _tables(given: Any, expand: Callable[[Any], Mapping[str, Any]]) -> list[Any] | None:
    """Return the tables of a study file. `expand` gives the keys for a short form."""
    if given is None:
        return None
    if isinstance(given, Mapping):
        return [{"name": name, **(keys if isinstance(keys, Mapping) else expand(keys))} for name, keys in given.items()]
    return [{"name": item} if isinstance(item, str) else item for item in listed(given)]


def _variable(short: Any) -> Mapping[str, Any]:
    if isinstance(short, range) and short:
        low, high = sorted((short[0], short[-1]))
        return {"type": "int", "min": low, "max": high, "step": None if abs(short.step) == 1 else abs(short.step)}
    short_form = simplify(short)
    if isinstance(short, tuple) and len(short) == 2 and not any(isinstance(end, (str, bool)) for end in short_form):
        return {"min": short[0], "max": short[1]}
    return {"values": short_form}


def _constraint(short: Any) -> Mapping[str, Any]:
    raise InputError(f"a constraint cannot be {short!r:.40}; write it as in {{'max': 250}}")
