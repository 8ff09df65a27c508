"""Each step measures one table. Those that the README quotes come first."""

from collections.abc import Callable

from . import checks, relations, speed, suites, tasks
from .lab import Lab, Table

Step = Callable[[Lab], Table]

STEPS: dict[str, Step] = {
    "bbob": suites.bbob,
    "bbob-means": suites.bbob_means,
    "biobj": suites.biobjective,
    "biobj-mean": suites.biobjective_mean,
    "variants": suites.variants,
    "large": suites.large,
    "arena": tasks.arena,
    "designs": checks.designs,
    "pal": tasks.pal,
    "pal-unseen": tasks.unseen,
    "theory": checks.theory,
    "bbob-losses": lambda lab: suites.losses(lab, suites.BBOB),
    "variants-losses": lambda lab: suites.losses(lab, *suites.VARIANTS),
    "biobj-losses": lambda lab: suites.losses(lab, suites.BIOBJECTIVE),
    "parts": suites.parts,
    "three-objectives": checks.three_objectives,
    "workers": checks.workers,
    "pal-limits": tasks.limits,
    "epal": tasks.epsilon_pal,
    "promises": relations.promises,
    "selections": relations.selections,
    "decay": relations.decay,
    "explain": checks.explanations,
    "outlook": checks.outlook,
    "optimisers": speed.optimisers,
    "commands": speed.commands,
    "others": speed.others,
    "cluster": speed.cluster,
}
