"""The regression of y on a constant and past inputs, averaged over the input's law."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtered_noise import Averages, FilteredNoise
from symwiener.numeric.lagged_scores import (
    Series,
    Source,
    gaussian_pairs,
    polynomial_pairs,
    summed_over_lags,
)

MAX_DEGREE = 11  # of the polynomial that stands in for the mean between different samples
CUMULANTS = 2 * MAX_DEGREE + 3
HERMITE_TERMS = 200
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
        self._length = 1 + np.flatnonzero(regressors.any(axis=0) | (signal.taps != 0))[-1]
        self._signal, self._regressors = signal, regressors
        # The signals whose covariance with y is β.
        regressors = regressors[:, : self._length]
        self._dual = np.linalg.solve(regressors.dot(regressors.T), regressors).astype(float)
        self._noise = FilteredNoise(signal.taps[: self._length], law_name, size)
        self.nodes = self._noise.nodes

    def coefficients(self, mean: Array) -> Array:
        return self._regressed(self._noise.averages(mean))

    def gain(self, mean: Array) -> float:
        """E μ′(m), integrated by parts so that a jump counts too."""
        return float(self._noise.averages(mean).mean(1))

    def jacobian(self, mean: Array, d_mean: Array, d_centre: Array, d_taps: Array) -> Array:
        """The chain rule through E m, through the taps, and through μ at fixed m."""
        mu, d_taps = self._noise.averages(mean), d_taps[:, : self._length]
        total = self._regressed(mu, 1)[:, None] * d_centre
        total[0] += mu.first(d_taps, 1)
        total[1:] += mu.second(self._dual, d_taps, 1)
        if (direct := d_mean.any(axis=1)).any():
            total[:, direct] += self._regressed(self._noise.averages(d_mean[direct])).T
        return total

    def covariance(self, mean: Array, variance: Array, noises: Noises) -> Array:
        """The long-run covariance of √N times the coefficients: (9) and (11) of the 2015 paper.

        The residual is μ − βᵀφ plus noise. Between different samples μ is replaced by a series:
        a long Hermite one if all is Gaussian, and otherwise the closest polynomial.
        """
        length = _memory(self._signal.taps, self._regressors, noises)
        weights, cumulants = self._noise.weights(), self._signal.cumulants
        rows = self._dual[:, :length]
        coefficients = self.coefficients(mean)
        std, taps = _normalised(self._signal.taps)
        taps = taps[:length]
        scale, linear = _normalised((coefficients[1:] @ self._regressors)[:length])
        x, centred = self.nodes / std, mean - coefficients[0]
        v = Source(noises.v.taps[:length] / std, noises.v.cumulants)
        e = Source(noises.e.taps[:length] / scale, noises.e.cumulants)
        if cumulants[4] or (v.cumulants[4] and np.count_nonzero(v.taps) > 1):
            fit = _closest_polynomial(x, centred, weights, Source(taps, cumulants))
            pairs, smooth = polynomial_pairs, polyval(x, fit)
        else:
            pairs, smooth, fit = gaussian_pairs, centred, _hermite_series(x, centred, weights)

        f, line = Series(fit, taps), Series(np.array([0, scale]), linear)
        between = pairs(f, f, cumulants, v)
        between[length - 1] = 0  # a sample with itself needs no series
        crossed = pairs(f, line, cumulants, Source(0 * taps, cumulants))
        crossed = summed_over_lags(rows, cumulants, taps, linear, crossed)
        total = summed_over_lags(rows, cumulants, taps, taps, between) - crossed - crossed.T
        total += summed_over_lags(rows, cumulants, linear, linear, pairs(line, line, cumulants, e))

        trend = x * scale * (linear @ taps)  # of βᵀφ in m
        own = variance - (scale * np.linalg.norm(e.taps)) ** 2  # e is counted with the line
        own += centred**2 - 2 * trend * (centred - smooth)
        squares = self._noise.averages(own)
        total[1:, 1:] += squares.second(self._dual, self._dual)
        total[0] += self._regressed(squares)
        total[1:, 0] = total[0, 1:]
        return total

    def _regressed(self, h: Averages, derivative: int = 0) -> Array:
        level = h.mean(derivative)[..., None]
        return np.concatenate((level, h.first(self._dual, derivative)), axis=-1)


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


def _hermite_series(x: Array, values: Array, weights: Array) -> Array:
    """The coefficients of the orthonormal Hermite polynomials, until only round-off is left."""
    weighted = weights * values
    left = power = weighted.dot(values)
    coefficients, before, now = [], 0 * x, np.ones_like(x)
    for k in range(HERMITE_TERMS):
        coefficients.append(weighted.dot(now))
        left -= coefficients[-1] ** 2  # by Parseval's identity
        if abs(left) <= 1e-11 * power:
            break
        before, now = now, (x * now - k**0.5 * before) / (k + 1) ** 0.5
    series = np.array(coefficients)
    return series * (series**2 > 1e-18 * power)


def _normalised(taps: Array) -> tuple[float, Array]:
    size = float(np.linalg.norm(taps)) or 1.0
    return size, taps / size


def _memory(taps: Array, regressors: Array, noises: Noises) -> int:
    """The length that holds all but a billionth of the energy of every response."""
    responses = np.vstack((taps, regressors, noises.v.taps, noises.e.taps))
    remaining = np.cumsum(responses[:, ::-1] ** 2, axis=1)[:, ::-1]
    length = int((remaining > 1e-9 * remaining[:, :1]).sum(axis=1).max())
    if length > MAX_MEMORY or len(regressors) > MAX_LAGS:
        raise SymwienerError(
            f"The covariance of the BLA has {len(regressors)} lags and spans {length:,} samples, "
            f"past the limit of {MAX_LAGS} and {MAX_MEMORY:,}. Sample more slowly, or fit with "
            "method='ii-conditional'."
        )
    return length
