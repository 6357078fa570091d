"""Tests of prediction errors against the variances that a model gives them.

The errors are far from Gaussian, so each statistic is scaled by its own observed spread.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy  # which loads `special` on first use

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import autocovariance

REJECTION = 1e-3  # several tests are run, and a true model should rarely fail any
LAGS = 10
_ONES = np.ones(LAGS)


class ChiSquare(NamedTuple):
    statistic: float
    freedom: int

    @property
    def p_value(self) -> float:
        return float(scipy.special.chdtrc(self.freedom, self.statistic)) if self.freedom else 1.0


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
            float(variances.sum()),
            float(excess.sum()),
            float(excess.dot(excess)),
            lag_sums(errors, errors, LAGS),
            lag_sums(sums, sums, LAGS // 2),
        )

    def level(self, fitted: int) -> tuple[float, float]:
        """How many times larger the squared errors are than expected, and that as a deviate.

        Each `fitted` state takes up to one sample's variance out of the residuals.
        """
        total = self.expected + 1e-9
        # The cap keeps one wild error from hiding behind the spread that it causes.
        spread = min(math.sqrt(self.scatter), 5 * total / math.sqrt(self.samples))
        deviate = _beyond(self.surplus, fitted) / (spread + 0.002 * total)
        return 1 + self.surplus / total, deviate

    def whiteness(self, fitted: int) -> ChiSquare:
        """Box and Pierce's statistic, near and far."""
        products = np.concatenate((self.near[:, 1:], self.far[:, 1:]), 1)
        return chi_square(products, fitted)


def lag_sums(later: Array, earlier: Array, lags: int) -> Array:
    """Σ later(t) earlier(t − k) for k = 0 … lags, and below them their variances."""
    if len(later) <= lags:
        return np.zeros((2, lags + 1))
    squares = later * later
    before = squares if earlier is later else earlier * earlier
    return np.array((np.correlate(later, earlier[:-lags]), np.correlate(squares, before[:-lags])))


def chi_square(products: Array, shortfall: float = 0.0) -> ChiSquare:
    """Of `lag_sums`, whose means may lie anywhere from −shortfall to zero."""
    sums, variances = products.tolist()
    sums = [_beyond(one, shortfall) for one in sums] if shortfall else sums
    terms = [s * s / (v + 1e-300) for s, v in zip(sums, variances, strict=True)]
    return ChiSquare(sum(terms), len(terms))


def _beyond(value: float, shortfall: float) -> float:
    return value if value > 0 else min(value + shortfall, 0.0)


def whitened(rows: Array) -> Array:
    """Each row through the filter that leaves of the first only what its past cannot predict."""
    rows = rows - rows.mean(1, keepdims=True)
    products = autocovariance(rows[0], LAGS)
    lags = np.abs(np.arange(LAGS)[:, None] - np.arange(LAGS))
    taps = np.append(1, -np.linalg.lstsq(products[lags], products[1:])[0])
    return np.array([np.convolve(row, taps)[: len(row)] for row in rows])
