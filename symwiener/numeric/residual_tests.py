"""Tests of prediction errors against the variances that a model gives them.

The errors are far from Gaussian, so each statistic is scaled by its own observed spread.
"""

import math
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.lagged_products import autocovariance

LAGS = 10
_ONES = np.ones(LAGS)


class Tally(NamedTuple):
    """The sums that the tests need. Those of two stretches of errors add up."""

    samples: int
    expected: float  # Σ of the variances
    surplus: float  # Σ of what each squared error has over its variance
    scatter: float  # Σ of the squares of that
    near: Array  # `lag_sums` of the errors
    far: Array  # and of sums of LAGS errors, which see a drift too faint to show at any one lag

    @classmethod
    def of(cls, errors: Array, variances: Array) -> "Tally":
        excess = errors * errors - variances
        sums = errors[len(errors) % LAGS :].reshape(-1, LAGS).dot(_ONES)
        return cls(
            len(errors),
            float(np.add.reduce(variances)),
            float(np.add.reduce(excess)),
            float(excess.dot(excess)),
            lag_sums(errors, errors, LAGS),
            lag_sums(sums, sums, LAGS // 2),
        )

    def level(self, absorbed: float) -> tuple[float, float]:
        """How many times larger the squared errors are than expected, and that as a deviate.

        Fitted initial states may have `absorbed` that share of the noise, which is no misfit.
        """
        total = self.expected + 1e-9
        # The cap keeps one wild error from hiding behind the spread that it causes.
        spread = min(math.sqrt(self.scatter), 5 * total / math.sqrt(self.samples))
        return 1 + self.surplus / total, _excused(self.surplus, absorbed * total) / (
            spread + 0.002 * total
        )

    def whiteness(self, absorbed: float) -> tuple[float, int]:
        """Box and Pierce's chi-square statistic, near and far, and its degrees of freedom."""
        products = np.concatenate((self.near[:, 1:], self.far[:, 1:]), 1)
        return chi_square(products, absorbed * self.expected), products.shape[1]


def lag_sums(later: Array, earlier: Array, lags: int) -> Array:
    """Σ later(t) earlier(t − k) for k = 0 … lags, and below them their variances."""
    if len(later) <= lags:
        return np.zeros((2, lags + 1))
    squares = later * later
    before = squares if earlier is later else earlier * earlier
    return np.array((np.correlate(later, earlier[:-lags]), np.correlate(squares, before[:-lags])))


def chi_square(products: Array, excuse: float = 0.0) -> float:
    sums, variances = products.tolist()
    sums = [_excused(one, excuse) for one in sums] if excuse else sums
    return sum([s * s / (v + 1e-300) for s, v in zip(sums, variances, strict=True)])


def _excused(value: float, excuse: float) -> float:
    return value if value > 0 else min(value + excuse, 0.0)


def innovations(signal: Array) -> Array:
    """What an autoregression on the signal's own past cannot predict."""
    signal = signal - signal.mean()
    products = autocovariance(signal, LAGS)
    lags = np.abs(np.arange(LAGS)[:, None] - np.arange(LAGS))
    weights = np.linalg.lstsq(products[lags], products[1:])[0]
    return np.convolve(signal, [1, *-weights])[: len(signal)]


def chi_square_deviate(statistic: float, freedom: int) -> float:
    """The normal deviate with the same tail, by Wilson and Hilferty's cube root."""
    variance = 2 / (9 * freedom)
    return ((statistic / freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The chance of a larger value: a Poisson sum, which spares every summary SciPy's import."""
    half, odd = max(statistic / 2, 1e-300), freedom % 2
    powers = (k + odd / 2 for k in range(freedom // 2))
    terms = (math.exp(p * math.log(half) - half - math.lgamma(p + 1)) for p in powers)
    return min(odd * math.erfc(math.sqrt(half)) + sum(terms), 1.0)
