"""Tests of prediction errors against the variances that a model gives them.

The errors are far from Gaussian, so each statistic is scaled by its own observed spread.
"""

import math

import numpy as np

from symwiener.numeric.arrays import Array

LAGS = 10
_ONES = np.ones(LAGS)


def level(squares: Array, expected: Array) -> tuple[float, float]:
    """How many times larger the squared errors are than expected, and that as a normal deviate."""
    excess, total = squares - expected, float(np.add.reduce(expected)) + 1e-9
    surplus = float(np.add.reduce(excess))
    # The cap keeps one wild error from hiding behind the spread that it causes.
    spread = min(math.sqrt(excess.dot(excess)), 5 * total / math.sqrt(len(excess)))
    return 1 + surplus / total, surplus / (spread + 0.002 * total)


def correlations(later: Array, earlier: Array, lags: int) -> Array:
    """Σ later(t) earlier(t − k) for k = 0 … lags, each as a normal deviate."""
    if len(later) <= lags:
        return np.zeros(lags + 1)
    earlier = earlier[:-lags]
    products = np.correlate(later, earlier)
    return products / np.sqrt(np.correlate(later * later, earlier * earlier) + 1e-300)


def whiteness(errors: Array) -> tuple[float, int]:
    """A chi-square statistic and its degrees of freedom.

    It adds Box and Pierce's sum over the first lags to the same for sums of as many samples,
    which sees a drift too faint to show at any one lag.
    """
    sums = errors[len(errors) % LAGS :].reshape(-1, LAGS).dot(_ONES)
    near, far = correlations(errors, errors, LAGS)[1:], correlations(sums, sums, LAGS // 2)[1:]
    return float(near.dot(near) + far.dot(far)), len(near) + len(far)


def innovations(signal: Array) -> Array:
    """What an autoregression on the signal's own past cannot predict."""
    signal = signal - signal.mean()
    autocovariance = np.correlate(np.concatenate((signal, np.zeros(LAGS))), signal)
    lags = np.abs(np.arange(LAGS)[:, None] - np.arange(LAGS))
    weights = np.linalg.lstsq(autocovariance[lags], autocovariance[1:])[0]
    return np.convolve(signal, [1, *-weights])[: len(signal)]


def chi_square_deviate(statistic: float, freedom: int) -> float:
    """The normal deviate with the same tail, by Wilson and Hilferty's cube root."""
    variance = 2 / (9 * freedom)
    return ((statistic / freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)
