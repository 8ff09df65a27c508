"""A sampler for Optuna: `optuna.create_study(sampler=SapeoSampler(seed=1))`."""

from __future__ import annotations

import math
import numbers
import os
import secrets
import threading
from collections.abc import Callable, Container, Sequence
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from ._server import Server
from ._values import flatten

__all__ = ["SapeoSampler"]

# Where Optuna's own samplers, its plots and its dashboard keep a trial's constraints.
CONSTRAINTS = "constraints"
SEED_BITS = 64


class SapeoSampler(BaseSampler):
    """Chooses all parameters of a trial together, from every trial in the study's storage.

    It infers the space from the trials that have finished, also which parameters exist only
    for some choices. Until one is complete, and for a parameter that is new, it draws at random.

    Args:
        seed: With one job, the same seed gives the same trials. None takes a random one.
        constraints_func: As for Optuna's samplers: a trial is feasible if no value is above 0.
        noisy: Whether the same parameters can give other values, and may be worth repeating.
        algorithm: Any SPEC of `sapeo algorithms`.
    """

    def __init__(
        self,
        seed: int | None = None,
        *,
        constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None,
        noisy: bool = False,
        algorithm: str = "sapeo",
    ) -> None:
        self._seed = secrets.randbits(SEED_BITS) if seed is None else int(seed) % 2**SEED_BITS
        self._constraints_func = constraints_func
        self._settings = {"noisy": noisy, "algorithm": algorithm}
        # By process, as a copy that is pickled or forked must start its own.
        self._sessions: dict[int, _Session] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_sessions": {}}

    def reseed_rng(self) -> None:
        # Optuna calls this for each trial of several jobs, which must not end their shared search.
        self._seed = secrets.randbits(SEED_BITS)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        # A trial's point is fixed at its first parameter, and each is fitted to its range as it comes.
        return {}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return {name: self.sample_independent(study, trial, name, each) for name, each in search_space.items()}

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        session = self._sessions.get(os.getpid()) or self._sessions.setdefault(os.getpid(), _Session())
        config = {"seed": self._seed, "objectives": len(study.directions), **self._settings}
        value = session.suggest(study, trial.number, param_name, param_distribution, config)
        return param_distribution.to_external_repr(value)

    def after_trial(self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        if self._constraints_func is None or state not in (TrialState.COMPLETE, TrialState.PRUNED):
            return
        constraints = None
        try:
            found = flatten(self._constraints_func(trial))
            if any(map(math.isnan, found)):
                raise ValueError("Constraint values cannot be NaN.")
            constraints = tuple(found)
        finally:
            study._storage.set_trial_system_attr(trial._trial_id, CONSTRAINTS, constraints)


class _Session:
    """The program's sampler, and what it has heard of a study."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._server: Server | None = None
        self._study: tuple[Any, ...] = ()
        self._forget()

    def _forget(self) -> None:
        # By the number of a trial that has begun, the values that were fetched for it and not taken yet.
        self._ahead: dict[int, dict[str, tuple[BaseDistribution, float]]] = {}
        # What the latest trial has asked for, as the next one probably will.
        self._asked: dict[str, BaseDistribution] = {}
        # The numbers of the trials that were unfinished, among so many.
        self._unfinished: list[int] = []
        self._count = 0

    def suggest(
        self, study: Study, number: int, name: str, distribution: BaseDistribution, config: dict[str, Any]
    ) -> float:
        with self._lock:
            if self._server is None or not self._server.usable:
                self._server, self._study = Server(), ()
            if self._study[:3] != (study._storage, study._study_id, study.study_name) or number not in self._ahead:
                return self._begin(self._server, study, number, name, distribution, config)
            fetched_for, value = self._ahead[number].pop(name, (None, 0.0))
            if fetched_for != distribution:
                value = self._server.call("suggest", number=number, parameter=_parameter(name, distribution))["value"]
            self._asked[name] = distribution
            return float(value)

    def _begin(
        self,
        server: Server,
        study: Study,
        number: int,
        name: str,
        distribution: BaseDistribution,
        config: dict[str, Any],
    ) -> float:
        """Pass on the news, and return a trial's first value."""
        # A study's storage has all trials; under Hyperband, the study itself shows only some.
        trials = study._storage.get_all_trials(study._study_id, deepcopy=False)
        identity = (study._storage, study._study_id, study.study_name, trials[0].datetime_start if trials else None)
        if identity != self._study:
            self._study = ()
            self._forget()
            server.call("sampler", sampler=config)
            self._study = identity
        unheard = [trials[n] for n in self._unfinished] + trials[self._count :]
        unfinished = [trial.number for trial in unheard if not trial.state.is_finished()]
        likely = {other: each for other, each in self._asked.items() if other != name}
        answer = server.call(
            "suggest",
            number=number,
            parameter=_parameter(name, distribution),
            likely=[_parameter(other, each) for other, each in likely.items()],
            trials=[
                _trial(trial, study, self._ahead.get(trial.number, ()))
                for trial in unheard
                if trial.state.is_finished() or trial.params
            ],
        )
        self._unfinished, self._count, self._asked = unfinished, len(trials), {name: distribution}
        self._ahead = {n: self._ahead[n] for n in unfinished if n in self._ahead}
        self._ahead[number] = dict(zip(likely, zip(likely.values(), answer["likely"])))
        return float(answer["value"])


def _parameter(name: str, distribution: BaseDistribution) -> dict[str, Any]:
    if isinstance(distribution, CategoricalDistribution):
        # Only a number's size matters. Any other choice is known by its place.
        choices = [
            repr(float(choice)) if isinstance(choice, numbers.Real) and not isinstance(choice, bool) else ""
            for choice in distribution.choices
        ]
        return {"name": str(name), "choices": choices}
    if not isinstance(distribution, (FloatDistribution, IntDistribution)):
        raise TypeError(f"parameter {name!r} has a distribution of the unknown kind {type(distribution).__name__}")
    # Optuna stores values as floats, so a huge whole bound is rounded inwards.
    low, high = float(distribution.low), float(distribution.high)
    low = low if low >= distribution.low else math.nextafter(low, high)
    high = high if high <= distribution.high else math.nextafter(high, low)
    return {
        "name": str(name),
        "integer": isinstance(distribution, IntDistribution),
        "min": low,
        "max": high,
        "step": distribution.step,
        "log": distribution.log,
    }


def _trial(trial: FrozenTrial, study: Study, imposed: Container[str]) -> dict[str, Any]:
    signs = [-1 if direction == StudyDirection.MAXIMIZE else 1 for direction in study.directions]
    objectives = [sign * value for sign, value in zip(signs, trial.values or ())]
    # From Optuna 5 on, a trial can set constraints by name.
    named = getattr(trial, "constraints", None) or dict(enumerate(trial.system_attrs.get(CONSTRAINTS) or ()))
    constraints = [float(named[key]) for key in sorted(named)]
    states = {TrialState.COMPLETE: "complete", TrialState.PRUNED: "pruned", TrialState.FAIL: "failed"}
    state = states.get(trial.state, "running")
    if not all(map(math.isfinite, objectives + constraints)):
        state, objectives, constraints = "failed", [], []
    values = {name: trial.distributions[name].to_internal_repr(value) for name, value in trial.params.items()}
    return {
        "number": trial.number,
        "state": state,
        "parameters": [
            {**_parameter(name, trial.distributions[name]), "value": value, "imposed": name in imposed}
            for name, value in values.items()
            if math.isfinite(value)
        ],
        "objectives": objectives,
        "constraints": constraints,
        "curve": {int(step): signs[0] * v for step, v in trial.intermediate_values.items() if math.isfinite(v)},
    }
