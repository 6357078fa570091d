"""The best gain a of the sensor sin(a x) behind θ + q⁻¹, under a Gaussian input."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.optimize import brute
from scipy.special import roots_hermitenorm

import symwiener as sw
from benchmarks.timing import Row, best_of, report

THETA, VAR_U, VAR_V, VAR_E, BOUNDS = 0.5, 1 / 3, 0.05, 0.1, (0.5, 8.0)
MODEL = sw.Wiener("theta + q**-1", "sin(a*x)", var_v=VAR_V, var_e=VAR_E)
LAW, TRUTH = sw.Gaussian(var=VAR_U), {"theta": THETA}

# Gauss-Hermite nodes, with u given m integrated out by hand.
(M, M_WEIGHTS), (V, V_WEIGHTS) = (roots_hermitenorm(n) for n in (200, 32))
V_WEIGHTS /= V_WEIGHTS.sum()
U_SQUARED = M_WEIGHTS * (1 + (THETA * M) ** 2)
Z = np.sqrt(VAR_U * (1 + THETA**2)) * M[:, None] + np.sqrt(VAR_V) * V
Y = np.linspace(-1 - 6 * VAR_E**0.5, 1 + 6 * VAR_E**0.5, 40)


def by_brute(cost: Callable[[float], float]) -> float:
    """As fine a grid as `design` starts with, and the same kind of descent."""
    return brute(lambda point: cost(float(point[0])), [BOUNDS], Ns=33)[0]


def ml_by_hand(a: float) -> float:
    kernel = np.exp((Y[:, None, None] - np.sin(a * Z)) ** 2 / (-2 * VAR_E))
    return -np.log(U_SQUARED @ ((kernel @ (V_WEIGHTS * V)) ** 2 / (kernel @ V_WEIGHTS)).sum(0))


def by_design() -> float:
    return sw.design(MODEL, TRUTH, input=LAW, over={"a": BOUNDS}).values["a"]


def rows() -> Iterator[Row]:
    theirs = partial(by_brute, ml_by_hand)
    assert abs(by_design() / theirs() - 1) < 0.01
    alternative = "`brute` on quadrature written for this model"
    yield Row("`design` of one gain, `ml`", best_of(by_design), alternative, best_of(theirs))


if __name__ == "__main__":
    report(rows())
