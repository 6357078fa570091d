"""The regression of y on a constant and past inputs, averaged over the input's law."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtered_noise import FilteredNoise, cancelled
from symwiener.numeric.lagged_scores import Polynomial, Source, summed_over_lags

MAX_DEGREE = 11  # of the polynomial that stands in for the mean between different samples
CUMULANTS = 2 * MAX_DEGREE + 3
MAX_LAGS = 256
MAX_MEMORY = 3000  # samples over which the scores may be correlated


class Noises(NamedTuple):
    v: Source
    e: Source


class Regression:
    """Its coefficients are E y, then β. Functions of m are given by their values at `nodes`.

    `signal` is m − E m, and each row of `regressors` is the impulse response of one past input.
    """

    def __init__(self, signal: Source, regressors: Array, law_name: str, size: int) -> None:
        self._signal, self._regressors = signal, regressors
        self._dual = np.linalg.solve(regressors @ regressors.T, regressors)  # β = E[dual·w y]
        self._noise = FilteredNoise(signal.taps, law_name, size)
        self._rule = self._weights(0)
        self.nodes = self._noise.nodes

    def coefficients(self, mean: Array) -> Array:
        return _sum(self._rule, mean)

    def gain(self, mean: Array) -> float:
        """E μ′(m), integrated by parts so that a jump counts too."""
        return float(_sum(self._noise.weights(1), mean))

    def jacobian(self, mean: Array, d_mean: Array, d_centre: Array, d_taps: Array) -> Array:
        """The chain rule through μ at fixed m, through E m, and through the taps."""
        noise = self._noise
        level = _sum(noise.first(d_taps, 1), mean)
        by_taps = np.vstack((level, noise.second_mean(mean, self._dual, d_taps, 1)))
        by_centre = np.outer(_sum(self._weights(1), mean), d_centre)
        return _sum(self._rule, d_mean.T) + by_centre + by_taps

    def covariance(self, mean: Array, variance: Array, noises: Noises) -> Array:
        """The long-run covariance of √N times the coefficients: (9) and (11) of the 2015 paper.

        What one sample contributes is exact. What different samples share is exact for a
        polynomial mean up to MAX_DEGREE, and is otherwise that of the closest such polynomial.
        """
        if len(self._dual) > MAX_LAGS:
            raise SymwienerError(
                f"The covariance of the BLA over {len(self._dual)} lags is past the limit of "
                f"{MAX_LAGS}. Use fewer lags, or fit with method='ii-conditional'."
            )
        taps, coefficients = self._signal.taps, self.coefficients(mean)
        std = float(np.linalg.norm(taps)) or 1.0
        x, centred, linear = (
            self.nodes / std,
            mean - coefficients[0],
            coefficients[1:] @ self._regressors,
        )
        fit = _closest_polynomial(x, centred, self._rule[0], self._signal._replace(taps=taps / std))
        trend = x * (linear @ taps / std)
        missed = variance + (centred - trend) ** 2 - (polyval(x, fit) - trend) ** 2

        rows = np.pad(self._dual, [(1, 0), (0, 0)])
        constants = np.eye(len(rows))[0]
        crossed = np.outer(constants, self._noise.first(rows) @ missed)
        total = self._noise.second_mean(missed, rows, rows)
        total += crossed + crossed.T + np.diag(constants) * (self._rule[0] @ missed)

        length = _memory(np.vstack((taps, self._regressors, noises.v.taps, noises.e.taps)))
        v = Source(noises.v.taps[:length] / std, noises.v.cumulants)
        e = Source(noises.e.taps[:length], noises.e.cumulants)
        f, line = Polynomial(fit, taps[:length] / std), Polynomial(np.arange(2.0), linear[:length])

        def lagged(left: Polynomial, right: Polynomial, shared: Source | None = None) -> Array:
            cumulants = self._signal.cumulants
            return summed_over_lags(constants, rows[:, :length], left, right, cumulants, shared)

        crossed = lagged(f, line)
        return total + lagged(f, f, v) - crossed - crossed.T + lagged(line, line, e)

    def _weights(self, derivative: int) -> Array:
        return np.vstack(
            (self._noise.weights(derivative), self._noise.first(self._dual, derivative))
        )


def _sum(weights: Array, values: Array) -> Array:
    return cancelled(weights @ values, np.abs(weights) @ np.abs(values))


def _closest_polynomial(x: Array, values: Array, weights: Array, signal: Source) -> Array:
    """By least squares, of the lowest degree that fits, or the highest that floats can carry.

    The cumulants of a bounded law grow far faster than its moments, and so must cancel.
    """
    root = np.sqrt(np.abs(weights) * (1 + x * x))
    basis = root[:, None] * np.vander(x, MAX_DEGREE + 1, increasing=True)
    axes, triangle = np.linalg.qr(basis)
    parts, size = (root * values) @ axes, np.linalg.norm(root * values)
    orders = 2 * np.arange(MAX_DEGREE + 1) + 2
    cumulants = signal.cumulants[orders] * (signal.taps[:, None] ** orders).sum(axis=0)
    magnitudes = np.sqrt(np.abs(cumulants) + (basis**2).sum(axis=0))
    best = np.zeros(2)
    for count in range(2, MAX_DEGREE + 2):
        fit = np.linalg.solve(triangle[:count, :count], parts[:count])
        if np.abs(fit) @ magnitudes[:count] > 1e5 * size:
            break
        best = fit
        if np.linalg.norm(root * values - basis[:, :count] @ fit) <= 1e-6 * size:
            break
    return best


def _memory(responses: Array) -> int:
    """The length that holds all but a billionth of the energy of every response."""
    remaining = np.cumsum(responses[:, ::-1] ** 2, axis=1)[:, ::-1]
    length = int((remaining > 1e-9 * remaining[:, :1]).sum(axis=1).max())
    if length > MAX_MEMORY:
        raise SymwienerError(
            f"The covariance of the BLA spans {length:,} samples, past the limit of "
            f"{MAX_MEMORY:,}. Sample more slowly, or fit with method='ii-conditional'."
        )
    return length
