import contextlib
import copy
import importlib.util
import io
import math
import os
import pickle
import warnings
from pathlib import Path
from unittest import mock

from support import InFolder, needs

if importlib.util.find_spec("optuna"):
    import optuna

    from sapeo.optuna import SapeoSampler

    optuna.logging.set_verbosity(optuna.logging.ERROR)


def bowl(trial):
    return (trial.suggest_float("x", -5, 5) - 1) ** 2 + (trial.suggest_float("y", -5, 5) + 2) ** 2


def mixed(trial):
    return (
        abs(math.log10(trial.suggest_float("{rate} 1", 1e-6, 1, log=True)) + 3)
        + abs(trial.suggest_float("dir", 0.1, 0.9, step=0.2) - 0.7)
        + abs(trial.suggest_int("", 1, 1000, log=True) - 30) / 100
        + abs(trial.suggest_int("value", -9, 9, step=3) - 3)
        + (trial.suggest_categorical("odd", [None, True, 2.5, "a", math.nan]) is not None)
        + abs(trial.suggest_categorical("size", [64, 8, 32, 16]) - 16) / 16
        + 0 * trial.suggest_int("huge", 0, 2**63 - 1) * trial.suggest_float("one", 2, 2)
    )


def create(seed=1, **keys):
    sampler_keys = {key: keys.pop(key) for key in ["constraints_func"] if key in keys}
    return optuna.create_study(sampler=SapeoSampler(seed, **sampler_keys), **keys)


def optimized(objective, trials, seed=1, **keys):
    study = create(seed, **keys)
    study.optimize(objective, trials, catch=ArithmeticError)
    return study


def params(study):
    return [repr(trial.params) for trial in study.trials]


@needs("optuna")
class Sampler(InFolder):
    @needs("pytest")
    def test_optunas_own_cases(self):
        import pytest

        cases, output = Path(__file__).with_name("optuna_cases.py"), io.StringIO()
        with contextlib.redirect_stdout(output):
            status = pytest.main(["-q", "-p", "no:cacheprovider", "--assert=plain", str(cases)])
        self.assertEqual(status, 0, output.getvalue())

    def test_all_distributions(self):
        study = optimized(mixed, 150)
        for trial in study.trials:
            optuna.trial.create_trial(params=trial.params, distributions=trial.distributions, value=0)  # It validates.
        self.assertLess(study.best_value, 0.5)

    def test_a_seed_repeats_a_study(self):
        self.assertEqual(params(optimized(mixed, 15)), params(optimized(mixed, 15)))
        self.assertNotEqual(params(optimized(mixed, 15)), params(optimized(mixed, 15, seed=2)))
        reseeded = create()
        reseeded.sampler.reseed_rng()
        reseeded.optimize(mixed, 15)
        self.assertNotEqual(params(optimized(mixed, 15)), params(reseeded))

    def test_directions_and_constraints(self):
        def objective(trial):
            x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
            return x, x - y

        directions = ["minimize", "maximize"]
        study = optimized(objective, 60, directions=directions, constraints_func=lambda t: [0.5 - t.params["y"]])
        self.assertGreater(sum(0.5 <= trial.params["y"] < 0.51 for trial in study.best_trials), 15)
        self.assertEqual(list(study.trials[3].system_attrs["constraints"]), [0.5 - study.trials[3].params["y"]])
        with self.assertRaisesRegex(ValueError, "NaN"):
            optimized(bowl, 1, constraints_func=lambda trial: [math.nan])

    def test_failed_pruned_and_infinite_trials(self):
        def objective(trial):
            value = bowl(trial)
            if trial.number % 7 == 0:
                raise ArithmeticError
            if trial.number % 11 == 0:
                raise optuna.TrialPruned
            for step in range(3):
                trial.report(value + 3 - step if step < 2 or trial.number % 13 else math.nan, step)
                if trial.should_prune():
                    raise optuna.TrialPruned
            return math.inf if trial.params["x"] < -3 else value

        for pruner in [optuna.pruners.MedianPruner(), optuna.pruners.HyperbandPruner(1, 3)]:
            self.assertLess(optimized(objective, 80, pruner=pruner).best_value, 1e-2)

    def test_parallel_jobs(self):
        study = create()
        study.optimize(bowl, 60, n_jobs=4)
        self.assertLess(study.best_value, 1e-3)
        self.assertEqual(len(set(params(study))), 60)

    def test_samplers_of_one_seed_share_a_storage(self):
        storage = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend("journal"))
        studies = [create(storage=storage, study_name="s", load_if_exists=True) for _ in range(3)]
        for _ in range(15):
            trials = [study.ask() for study in studies]
            for study, trial, value in zip(studies, trials, list(map(bowl, trials))):
                study.tell(trial, value)
        self.assertLess(studies[0].best_value, 1e-3)
        self.assertEqual(len(set(params(studies[0]))), 45)

    def test_a_study_goes_on_from_another_sampler_or_a_copy(self):
        study = optuna.create_study(sampler=optuna.samplers.RandomSampler(1))
        study.optimize(bowl, 20)
        study.sampler = SapeoSampler(1)
        study.optimize(bowl, 3)
        study = copy.deepcopy(pickle.loads(pickle.dumps(study)))
        study.optimize(bowl, 10)
        self.assertLess(study.best_value, 1e-3)

    def test_one_sampler_serves_two_studies(self):
        sampler = SapeoSampler(1)
        for direction, best in [("minimize", 0), ("maximize", 85)]:
            study = optuna.create_study(sampler=sampler, direction=direction, study_name="same")
            study.optimize(bowl, 60)
            self.assertAlmostEqual(study.best_value, best, 2)

    def test_enqueued_and_fixed_parameters(self):
        study = create()
        for fixed in [{"x": 0, "y": 0}, {"x": 0, "y": 0}, {"x": 99}, {"y": 1}]:
            study.enqueue_trial(fixed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            study.optimize(bowl, 8)
            study.sampler = optuna.samplers.PartialFixedSampler({"y": 4}, study.sampler)
        study.optimize(bowl, 25)
        self.assertAlmostEqual(min(trial.value for trial in study.trials[8:]), 36, 4)

    def test_a_fixed_parameter_is_not_searched(self):
        # Values are fetched ahead, so the sampler must hear which of them a trial did not take.
        study = create()
        study.optimize(lambda trial: trial.suggest_int("x", 0, 11) + trial.suggest_int("y", 0, 99), 2)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            study.sampler = optuna.samplers.PartialFixedSampler({"y": 4}, study.sampler)
        session = study.sampler._base_sampler._sessions[os.getpid()]
        with mock.patch.object(session._server, "call", wraps=session._server.call) as call:
            study.optimize(lambda trial: trial.suggest_int("x", 0, 11) + trial.suggest_int("y", 0, 99), 2)
        (trial,) = call.call_args.kwargs["trials"]
        self.assertEqual([each["imposed"] for each in trial["parameters"]], [False, True])
        self.assertEqual(call.call_count, 2)

    def test_conditional_and_dependent_spaces(self):
        def objective(trial):
            if trial.suggest_categorical("model", ["tree", "net", "line"]) != "net":
                return 1 + trial.suggest_float("depth", 0, 1)
            layers = trial.suggest_int("layers", 1, 3)
            units = [trial.suggest_float(f"units{i}", 0, 1) for i in range(layers)]
            return (
                abs(layers - 2) / 3 + sum((u - 0.3) ** 2 for u in units) + trial.suggest_float("part", 0, units[0] + 1)
            )

        self.assertLess(optimized(objective, 100).best_value, 1e-2)

    def test_a_small_space_is_searched_before_anything_repeats(self):
        study = optimized(lambda t: t.suggest_int("a", 0, 3) + t.suggest_categorical("b", [True, False]), 12)
        self.assertEqual(len(set(params(study)[:8])), 8)
