"""Tunes a support vector machine on scikit-learn's digits.

    python examples/sklearn/tune.py [BUDGET]

The study is saved as svm.toml in the current folder. After Ctrl-C, or with a larger
budget, the same command goes on. `sapeo status svm.toml --out report` draws it.
"""

from __future__ import annotations

import sys
from typing import Any

from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import sapeo

# A variable with `when` exists only for some kernels, so a point holds just what SVC would use.
VARIABLES = {
    "kernel": ["linear", "rbf", "poly"],
    "C": {"min": 1e-3, "max": 1e3, "scale": "log"},
    "gamma": {"min": 1e-5, "max": 1, "scale": "log", "when": "kernel != 'linear'"},
    "degree": {"type": "int", "min": 2, "max": 5, "when": "kernel == 'poly'"},
    "coef0": {"min": 0, "max": 2, "when": "kernel == 'poly'"},
}

IMAGES, DIGITS = load_digits(return_X_y=True)


def accuracy(point: dict[str, Any]) -> float:
    model = make_pipeline(StandardScaler(), SVC(**point))
    return float(cross_val_score(model, IMAGES, DIGITS, cv=3).mean())


def main(budget: int = 40) -> None:
    with sapeo.Study("svm.toml", variables=VARIABLES, objectives={"accuracy": "max"}, budget=budget) as study:
        study.optimize(accuracy)
        print(f"SVC's defaults: accuracy {accuracy({}):.4f}")
        print(f"Tuned: accuracy {study.best.outputs['accuracy']:.4f} with {study.best.variables}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
