"""Minimisation in the manner of SciPy, as a study whose variables are x0, x1 and so on."""

from __future__ import annotations

import contextlib
import functools
import inspect
import math
import os
import sys
import types
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from ._server import Error, InputError
from ._study import Evaluation, Study, through
from ._values import Point, flatten, simplify


@dataclass
class Result:
    """The outcome of `minimize` or `least_squares`.

    Attributes:
        x: The best feasible point, or else the one nearest to feasible.
        fun: The value there; for `least_squares`, the residuals, if x is a feasible measured point.
        nfev: Evaluations, failed ones and those before a resumption included.
        success: Whether x is feasible, and neither a callback nor Ctrl-C ended the search.
        stop: Why it ended, as in `sapeo status --json`.
        cost: For `least_squares`, half the sum of squares.
        predicted: Under noise, x is a model's recommendation and the value its prediction.
        history: As `Study.history` gives it.
    """

    x: Any
    fun: Any
    nfev: int
    success: bool = False
    message: str = ""
    stop: str = ""
    failed: int = 0
    cost: float | None = None
    predicted: bool = False
    history: list[dict[str, Any]] = field(default_factory=list, repr=False)

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def minimize(
    fun: Callable[..., Any],
    x0: Any = None,
    args: Any = (),
    *,
    bounds: Any = None,
    budget: int,
    constraints: Any = (),
    integrality: Any = None,
    callback: Callable[..., object] | None = None,
    target: float | None = None,
    workers: int = 1,
    executor: Executor | None = None,
    progress: bool | None = None,
    path: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Result:
    """Minimise `fun(x, *args)` within the bounds, in at most `budget` evaluations.

    x is a NumPy array, or a list where NumPy is not installed. An exception or a value that is
    not finite is a failed evaluation. The KeyboardInterrupt of Ctrl-C has the `result` so far.

    Args:
        x0: A point to begin with. Without `bounds`, it is taken for them.
        bounds: `(min, max)` for each variable, or SciPy's `Bounds`.
        constraints: SciPy's dictionaries, `NonlinearConstraint` or `LinearConstraint`. They are
            measured with each value of `fun`. Give `rules` for what is known without measuring.
        integrality: Whether each variable is a whole number.
        callback: Gets the best x after each evaluation, or a Result if its parameter is named
            `intermediate_result`. Returning True or raising StopIteration ends the search.
        target: A value at which to stop.
        workers, executor, progress: As in `Study.optimize`.
        path: A study file to write. With it the same call resumes, and a crash loses nothing.
        settings: As in `Study`, such as `seed`, `noisy`, `rules`, `stall` or `max_time`.
    """
    if not callable(fun):
        raise TypeError(f"fun must be a function, not {fun!r:.40}")
    if bounds is None:
        x0, bounds = None, x0
    variables = _variables(*_limits(bounds), x0, integrality)
    problem = _Problem(fun, args if isinstance(args, tuple) else (args,), list(variables), _constraints(constraints))
    evaluate = _Remembering(through(executor, problem))
    definition = {"variables": variables, "budget": budget, **settings}
    residuals, limits = _outputs(problem, evaluate, path, definition)
    objective = {"fun": {"target": target, "residuals": residuals}}
    with Study(path, objectives=objective, constraints=limits, workers=workers, **definition) as study:
        evaluate.hand_over(study)
        try:
            observe = None if callback is None else _observer(study, problem, callback)
            status = study.optimize(evaluate, callback=observe, progress=progress)
        except KeyboardInterrupt as interrupt:
            with contextlib.suppress(Error):
                _attach(interrupt, _result(study, problem, {**study.status(), "stop": "interrupted"}))
            raise
        return _result(study, problem, status)


def least_squares(
    fun: Callable[..., Any],
    x0: Any = None,
    args: Any = (),
    *,
    kwargs: Mapping[str, Any] | None = None,
    bounds: Any = None,
    **options: Any,
) -> Result:
    """Minimise the sum of the squares of `fun(x, *args, **kwargs)`, with a model of each residual.

    It takes the `budget` and all other options of `minimize`, and `bounds` also as SciPy's
    `(lower, upper)`. `target` and the history hold the sum of squares, and the result's `cost`
    half of it, as in SciPy.
    """
    if bounds is None:
        x0, bounds = None, x0
    if _are_sides(bounds):
        bounds = types.SimpleNamespace(lb=bounds[0], ub=bounds[1])
    residuals = _Residuals(fun, **(kwargs or {}))
    return minimize(residuals, x0, tuple(args) if isinstance(args, list) else args, bounds=bounds, **options)


class _Residuals(functools.partial[Any]):
    """Marks a function whose values are to be squared and summed."""


def _limits(bounds: Any) -> tuple[list[float], list[float]]:
    if hasattr(bounds, "lb"):
        return flatten(bounds.lb), flatten(bounds.ub)
    try:
        pairs = [(float(low), float(high)) for low, high in bounds]
    except (TypeError, ValueError):
        raise InputError("give bounds, with a finite (min, max) for each variable, as in [(-2, 2), (0, 1)]") from None
    return [low for low, _ in pairs], [high for _, high in pairs]


def _are_sides(bounds: Any) -> bool:
    """Tell (lower, upper) from a (min, max) for each variable. With two variables they look alike."""
    if not hasattr(bounds, "__len__") or len(bounds) != 2:
        return False
    first, second = simplify(bounds)
    if not all(isinstance(item, list) and len(item) == 2 for item in (first, second)):
        return True
    if isinstance(bounds, tuple) != isinstance(bounds[0], tuple):
        return isinstance(bounds, tuple)
    as_sides, as_pairs = first[0] < second[0] and first[1] < second[1], first[0] < first[1] and second[0] < second[1]
    if as_sides and as_pairs:
        raise InputError("these bounds have two readings; write [(min, max), (min, max)] or ([min, min], [max, max])")
    return bool(as_sides)


def _broadcast(values: Sequence[Any], size: int, what: str) -> Sequence[Any]:
    if len(values) not in (1, size):
        raise InputError(f"{what} has {len(values)} values, but needs {size}")
    return values if len(values) == size else list(values) * size


def _variables(lower: list[float], upper: list[float], x0: Any, integrality: Any) -> dict[str, dict[str, Any]]:
    start: Sequence[float | None] = [None] if x0 is None else flatten(x0)
    size = max(len(lower), len(upper))
    if size == 1:
        size = len(start)
    whole = flatten(False if integrality is None else integrality)
    columns = {"the lower bound": lower, "the upper bound": upper, "x0": start, "integrality": whole}
    variables = {}
    for i, (low, high, first, is_whole) in enumerate(zip(*(_broadcast(v, size, what) for what, v in columns.items()))):
        if not (math.isfinite(low) and math.isfinite(high)):
            raise InputError(f"variable {i} has the bounds {low} and {high}; give finite ones")
        keys = (
            {"type": "int", "min": math.ceil(low), "max": math.floor(high)} if is_whole else {"min": low, "max": high}
        )
        variables[f"x{i}"] = {**keys, "start": first}
    return variables


@dataclass
class _Constraint:
    """lower <= fun(x, *args) <= upper, or with a matrix, lower <= matrix @ x <= upper."""

    fun: Any
    args: Sequence[Any]
    lower: list[float]
    upper: list[float]

    def __call__(self, x: Any) -> list[float]:
        return flatten(self.fun(x, *self.args) if callable(self.fun) else self.fun @ x)

    def limits(self, size: int) -> list[dict[str, float | None]]:
        sides = zip(
            _broadcast(self.lower, size, "a constraint's lb"), _broadcast(self.upper, size, "a constraint's ub")
        )
        return [
            {"min": low, "max": None if high == math.inf else high}
            if low > -math.inf
            else {"max": min(high, sys.float_info.max)}
            for low, high in sides
        ]


def _constraints(given: Any) -> list[_Constraint]:
    constraints = []
    for item in given if isinstance(given, (list, tuple)) else [] if given is None else [given]:
        if isinstance(item, Mapping) and item.get("type") in ("eq", "ineq") and "fun" in item:
            upper = 0.0 if item["type"] == "eq" else math.inf
            constraints.append(_Constraint(item["fun"], item.get("args", ()), [0.0], [upper]))
        elif hasattr(item, "fun") or hasattr(item, "A"):
            fun = item.fun if hasattr(item, "fun") else item.A
            constraints.append(_Constraint(fun, (), flatten(item.lb), flatten(item.ub)))
        else:
            raise InputError(f"a constraint cannot be {item!r:.60}; write it as in {{'type': 'ineq', 'fun': g}}")
    return constraints


def _vector_type() -> Callable[[list[float]], Any]:
    try:
        import numpy
    except ImportError:
        return list
    return numpy.array


@dataclass
class _Problem:
    """The user's functions as one of a study's points. It can be pickled if they can."""

    fun: Callable[..., Any]
    args: tuple[Any, ...]
    names: list[str]
    constraints: list[_Constraint]
    vector: Callable[[list[float]], Any] = field(default_factory=_vector_type)

    @property
    def squares(self) -> bool:
        return isinstance(self.fun, _Residuals)

    def x(self, point: Mapping[str, Any]) -> Any:
        return self.vector([float(point[name]) for name in self.names])

    def __call__(self, point: Point) -> dict[str, Any]:
        value = self.fun(self.x(point), *self.args)
        if value is None:
            raise TypeError("the function returned None")
        outputs = {"fun": flatten(value) if self.squares else value}
        for i, constraint in enumerate(self.constraints):
            outputs.update({f"c{i}_{j}": number for j, number in enumerate(constraint(self.x(point)))})
        return outputs


class _Remembering:
    """Evaluates points, and keeps for the study the outcomes that were met before it was defined."""

    def __init__(self, evaluate: Callable[[Point], Any]) -> None:
        self._evaluate = evaluate
        self._failures: list[tuple[Point, Exception]] = []
        self._point: Point | None = None
        self.outputs: dict[str, Any] = {}

    def learn(self, point: Point) -> float:
        try:
            self.outputs, self._point = self._evaluate(point), point
        except Exception as error:
            self._failures.append((point, error))
            raise
        return 0

    def hand_over(self, study: Study) -> None:
        """The study asks for the same first point, but after a failure perhaps for others."""
        if self._failures and self._point is not None:
            for point, error in self._failures:
                study.tell(dict(point), error=error, replicates=True)
            study.tell(dict(self._point), self.outputs, replicates=True)
            self._point = None

    def __call__(self, point: Point) -> Any:
        if point != self._point:
            return self._evaluate(point)
        self._point = None
        return self.outputs


def _sizes(evaluate: _Remembering, path: Any, definition: dict[str, Any]) -> tuple[int, list[str]]:
    """Return the number of residuals and the outputs' names, which only an evaluation can show."""
    if path is not None and os.path.exists(os.path.expanduser(path)) and not definition.get("fresh"):
        with Study(path) as earlier:
            outline = earlier._outline
        return outline["objectives"][0].get("residuals", 0), [c["name"] for c in outline["constraints"]]
    # The target stops this study at its first value.
    with Study(objectives={"fun": {"target": 0}}, **definition) as trial:
        trial.optimize(evaluate.learn, progress=False)
    if not evaluate.outputs:
        raise Error("no evaluation has succeeded")
    value = evaluate.outputs["fun"]
    return len(value) if isinstance(value, list) else 0, list(evaluate.outputs)


def _outputs(
    problem: _Problem, evaluate: _Remembering, path: Any, definition: dict[str, Any]
) -> tuple[int | None, dict[str, Any] | None]:
    """Return the study's number of residuals, and its constraints."""
    if not (problem.squares or problem.constraints):
        return None, None
    residuals, names = _sizes(evaluate, path, definition)
    limits = {}
    for i, constraint in enumerate(problem.constraints):
        size = max(sum(name.startswith(f"c{i}_") for name in names), 1)
        limits.update({f"c{i}_{j}": limit for j, limit in enumerate(constraint.limits(size))})
    return max(residuals, 1) if problem.squares else None, limits or None


def _attach(interrupt: KeyboardInterrupt, result: Result) -> None:
    vars(interrupt)["result"] = result
    if sys.version_info >= (3, 11):
        interrupt.add_note(
            f"After {result.nfev} evaluations the best is {result.fun} at {result.x}. "
            "This exception's `result` has them all; at a prompt that is `sys.last_value.result`."
        )


def _observer(study: Study, problem: _Problem, callback: Callable[..., object]) -> Callable[[Evaluation], object]:
    try:
        wants_result = list(inspect.signature(callback).parameters) == ["intermediate_result"]
    except ValueError:  # Some built-in functions have no signature.
        wants_result = False
    count = study.status()["evaluations"]

    def observe(_: Evaluation) -> object:
        nonlocal count
        count += 1
        best = study.best
        if best is None:
            return None
        result = _measured(problem, best, count)
        return callback(intermediate_result=result) if wants_result else callback(result.x)

    return observe


def _measured(problem: _Problem, point: Evaluation, nfev: int) -> Result:
    result = Result(problem.x(point.variables), float(point.outputs["fun"]), nfev)
    if problem.squares:
        result.cost = result.fun / 2
        result.fun = problem.vector(flatten(point.residuals["fun"])) if point.residuals else None
    return result


def _result(study: Study, problem: _Problem, status: dict[str, Any]) -> Result:
    history, best = study.history(), study.best
    if "recommended" in status:
        recommended = status["recommended"]
        result = _measured(problem, Evaluation(0, recommended["variables"], {"fun": recommended["predicted"]}), 0)
        result.predicted = True
    elif best is not None:
        result = _measured(problem, best, 0)
    elif "nearest" in status:
        result = _measured(problem, Evaluation(0, status["nearest"]["variables"], status["nearest"]["outputs"]), 0)
    else:
        result = Result(None, None, 0)
    result.nfev, result.history, result.failed, result.stop = len(history), history, status["failed"], status["stop"]
    result.success = best is not None and result.stop != "interrupted"
    result.message = status.get("headline", "Interrupted.") + ("" if best else " No result is feasible.")
    return result
