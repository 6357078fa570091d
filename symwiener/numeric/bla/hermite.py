"""Functions of a unit Gaussian as series in the orthonormal Hermite polynomials."""

import math
from functools import lru_cache

import numpy as np

from symwiener.numeric.arrays import Array

REACH = 10.0  # of the grid
HERMITE_TERMS = 200
_FEWEST_NODES = 128
_ROOT_FACTORIALS = np.sqrt([1, 1, 2, 6])


def hermite_nodes(smooth: float, most: int) -> Array:
    """Enough nodes for a function of a unit Gaussian that is `smooth` on that scale."""
    size = _FEWEST_NODES
    while size < most and size * smooth < 4 * REACH:
        size *= 2
    return _hermite_rule(size, 4)[0]


def significant_series(h: Array) -> tuple[Array, Array]:
    """The series, and what each term leaves of the variance of h, by Parseval's identity.

    It stops where only round-off is left, which a coloured v would magnify.
    """
    level = hermite_series(h, 4)[0]
    series, power = hermite_series(h - level, HERMITE_TERMS), hermite_series((h - level) ** 2, 4)[0]
    left, round_off = power - np.cumsum(series * series), (1e-13 * level) ** 2
    series = series[: 2 + np.count_nonzero(left[1:] > 1e-11 * power + round_off)]
    series *= series * series > 1e-18 * power + round_off
    series[0] = level
    return series, left


def hermite_series(h: Array, terms: int) -> Array:
    return h.dot(_hermite_rule(h.shape[-1], min(terms, h.shape[-1]))[1])


def derivative_means(h: Array, std: float) -> Array:
    """E h(std x) and the same for three derivatives, with round-off made exactly zero."""
    table = _hermite_rule(h.shape[-1], 4)[1]
    series = h.dot(table)
    series *= np.abs(series) > np.abs(h).dot(1e-12 * table[:, :1])
    return series * (_ROOT_FACTORIALS / std ** np.arange(4.0))


@lru_cache(maxsize=16)
def _hermite_rule(size: int, terms: int) -> tuple[Array, Array]:
    """Equally spaced nodes, and a column of weights for each coefficient."""
    x = np.linspace(-REACH, REACH, size)
    table = np.zeros((terms, size))
    table[0] = np.exp(-x * x / 2) * (x[1] - x[0]) / math.sqrt(2 * math.pi)
    for k in range(1, terms):
        table[k] = (x * table[k - 1] - (k - 1) ** 0.5 * table[k - 2]) / k**0.5
    return x, table.T
