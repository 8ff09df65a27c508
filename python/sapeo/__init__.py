"""Optimise what is expensive to evaluate.

    result = sapeo.minimize(fun, bounds=[(-2, 2), (-1, 3)], budget=200)

`minimize` and `least_squares` follow SciPy, a `Study` has all that a study file offers,
`pal` chooses the rows of a table, and `sapeo.optuna` holds a sampler for Optuna. The
search itself runs in the program `sapeo`, which this package starts and talks to.
"""

from ._minimize import Result, least_squares, minimize
from ._pal import TableResult, pal
from ._server import Error, InputError
from ._study import Evaluation, Study
from ._values import Point

__version__ = "0.0.0"  # A wheel has its own here.

__all__ = [
    "Error",
    "Evaluation",
    "InputError",
    "Point",
    "Result",
    "Study",
    "TableResult",
    "least_squares",
    "minimize",
    "pal",
]
