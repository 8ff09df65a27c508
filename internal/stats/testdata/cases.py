"""Writes SciPy's results for scipy_test.go:  python3 cases.py > cases.json"""
import json

import numpy as np
import scipy
from scipy import stats

random = np.random.default_rng(1)
friedman, signed = [], []
for blocks, treatments, decimals in [(2, 3, 3), (6, 3, 0), (24, 4, 3), (24, 5, 0), (10, 12, 1), (3, 40, 1)]:
    values = np.round(random.normal(size=(blocks, treatments)) + np.linspace(0, 1, treatments), decimals)
    result = stats.friedmanchisquare(*values.T)
    q = stats.studentized_range.ppf(0.95, treatments, np.inf) / np.sqrt(2)
    friedman.append(dict(blocks=values.tolist(), ranks=stats.rankdata(values, axis=1).mean(axis=0).tolist(), statistic=result.statistic,
                         p=result.pvalue, difference=q * np.sqrt(treatments * (treatments + 1) / (6 * blocks))))
# SciPy's exact method needs distinct sizes; with ties, its permutation test counts every case.
for count, decimals, method in [(5, 6, "exact"), (17, 6, "exact"), (40, 6, "exact"), (12, 1, "permutation"), (13, 0, "permutation"),
                                (41, 6, "approx"), (120, 1, "approx")]:
    values = np.round(random.normal(0.4, 1, count), decimals)
    method = stats.PermutationMethod(n_resamples=np.inf) if method == "permutation" else method
    signed.append(dict(differences=values.tolist(), p=stats.wilcoxon(values, method=method, correction=True).pvalue))
print(json.dumps(dict(scipy=scipy.__version__, friedman=friedman, signed=signed)))
