"""The regression of y on a constant and past inputs, averaged over any law of the input."""

import math

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import slices
from symwiener.numeric.bla.lagged_scores import PolynomialSignal, residual_scores
from symwiener.numeric.bla.record import RECORD, filtered, white_noise
from symwiener.numeric.bla.signals import Filtered, Noises, Regressors, normalised, stacked
from symwiener.numeric.filtered_noise import Averages, FilteredNoise
from symwiener.numeric.laws import UNIT_LAWS

MAX_DEGREE = 11  # of the polynomial that stands in for the mean between different samples
CUMULANTS = 2 * MAX_DEGREE + 3
NEGLIGIBLE = 1e-6  # share of the variance of μ that the polynomial may leave
LEAST = 2**14  # samples in a record
FORGOTTEN = 1e-3  # share of the energy of a response, past which two samples count as independent
_TAILS = 0.2  # the regressors weigh the tails of m, but too much weight there spoils the centre


class Regression:
    """Its coefficients are E y, then β. Functions of m are given by their values at `nodes`.

    `signal` is m − E m, and the functions are `smooth` on that scale.
    """

    def __init__(
        self, signal: Filtered, regressors: Regressors, law_name: str, size: int, smooth: float
    ) -> None:
        self._signal, self._regressors = signal, regressors
        self._dual = np.zeros((len(regressors.dual), len(signal.taps)))
        self._dual[:, : regressors.span] = regressors.dual
        self._noise = FilteredNoise(signal.taps, law_name, size, enough=8 * smooth / size**0.5)
        self.nodes = self._noise.nodes
        self._law, self._effort = UNIT_LAWS[law_name], size**1.5  # a finer grid asks for more

    def gain(self, mean: Array) -> Array:
        """E μ′(m), integrated by parts so that a jump counts too."""
        return self._noise.averages(mean).mean(1)

    def jet(self, means: Array, d_centre: Array, d_taps: Array) -> Array:
        """The coefficients, then their derivatives, from μ and each ∂μ/∂θ at fixed m."""
        jet = np.zeros((1 + len(self._dual), len(means)))
        rows = [0, *(1 + np.flatnonzero(means[1:].any(axis=1)))]
        averages = self._noise.averages(means[rows])
        jet[:, rows] = self._regressed(averages).T
        mu = averages._replace(kernels=averages.kernels[:, 0])
        jet[:, 1:] += self._regressed(mu, 1)[:, None] * d_centre
        jet[0, 1:] += mu.first(d_taps, 1)
        jet[1:, 1:] += mu.second(self._dual, d_taps, 1)
        return jet

    def covariance(self, mean: Array, variance: Array, noises: Noises) -> Array:
        """The long-run covariance of √N times the coefficients: (9) and (11) of the 2015 paper.

        The residual is μ − βᵀφ plus noise. Between different samples μ is replaced by the closest
        polynomial, and what that leaves out is measured on a long record.
        """
        weights, cumulants = self._noise.weights(), self._signal.cumulants
        coefficients = self._regressed(self._noise.averages(mean))
        std, taps = normalised(self._signal.taps)
        scale, linear = normalised(coefficients[1:].dot(self._regressors.responses))
        signals = [taps, linear, noises.v.taps / std, noises.e.taps / scale]
        (taps, linear, v, e), rows = stacked(signals, self._regressors)
        x, centred = self.nodes / std, mean - coefficients[0]
        powers = np.vander(x, MAX_DEGREE + 1, increasing=True)
        fit = _closest_polynomial(powers, centred, weights, Filtered(taps, cumulants))
        powers = powers[:, : len(fit)]
        left_over = centred - powers.dot(fit)

        f = PolynomialSignal.of(fit, weights.dot(powers), taps)
        line = PolynomialSignal(np.array([0, scale]), linear)
        noises = Noises(Filtered(v, noises.v.cumulants), Filtered(e, noises.e.cumulants))
        total = residual_scores(rows, f, line, cumulants, noises, stride := self._regressors.stride)

        trend = x * (scale * linear.dot(taps))  # of βᵀφ in m
        own = variance - scale**2 * e.dot(e)  # e is counted with the line
        squares = self._noise.averages(own + centred**2 - 2 * trend * left_over)
        total[1:, 1:] += squares.second(self._dual, self._dual)
        total[0] += self._regressed(squares)
        total[1:, 0] = total[0, 1:]
        if (missed := weights.dot(left_over**2)) > NEGLIGIBLE * (power := weights.dot(centred**2)):
            # The record's error goes as the root of the share that is left, times its memory.
            memory = _memory(np.vstack((taps, rows)))
            needed = self._effort * min(3 * (1 + memory) * missed / power, 8)
            count = math.ceil(needed / RECORD)
            for seed in range(count):
                w = white_noise(self._law, 2 * math.ceil(max(needed / count, LEAST) / 2), seed)
                parts = centred, left_over, taps, scale * linear
                total += _left_over_scores(w, x, *parts, rows, stride) / count
        return total

    def _regressed(self, h: Averages, derivative: int = 0) -> Array:
        level = h.mean(derivative)[..., None]
        return np.concatenate((level, h.first(self._dual, derivative)), axis=-1)


def _closest_polynomial(powers: Array, values: Array, weights: Array, signal: Filtered) -> Array:
    """By least squares, of the lowest degree that fits, or the highest that floats can carry.

    The cumulants of a bounded law grow far faster than its moments, and so must cancel.
    """
    root = np.sqrt(np.abs(weights) * (1 + _TAILS * powers[:, 2]))
    triangle = np.asarray(np.linalg.qr(root[:, None] * np.column_stack((powers, values)), "r"))
    parts, sizes = triangle[:, -1], np.square(triangle).sum(axis=0)
    fits = (np.linalg.inv(triangle[:-1, :-1]) * parts[:-1]).cumsum(axis=1)  # a column a degree
    orders = 2 * np.arange(len(fits)) + 2
    cumulants = signal.cumulants[orders] * (signal.taps[:, None] ** orders).sum(axis=0)
    is_carried = np.sqrt(np.abs(cumulants) + sizes[:-1]).dot(np.abs(fits)) <= 1e5 * sizes[-1] ** 0.5
    is_needed = np.cumsum(parts[::-1] ** 2)[:0:-1] > 1e-12 * sizes[-1]
    count = max(int(np.logical_and.accumulate(is_carried & is_needed).sum()), 2)
    return fits[:count, count - 1]


def _memory(responses: Array) -> int:
    energy = np.square(responses[:, ::-1]).cumsum(axis=1)
    return int(np.count_nonzero((energy > FORGOTTEN * energy[:, -1:]).any(axis=0))) - 1


def _left_over_scores(
    w: Array,
    x: Array,
    mean: Array,
    left_over: Array,
    taps: Array,
    line: Array,
    rows: Array,
    stride: int,
) -> Array:
    """What Σ owes to the part of μ that the polynomial leaves, on a record of the white noise w.

    Only this small part is simulated, so the record's error hardly shows in Σ.
    """
    m, linear = filtered(taps, w), filtered(line, w)
    place = ((m - x[0]) / (x[1] - x[0])).clip(0, len(x) - 1.5)
    node = place.astype(np.intp)
    mean, rest = (h[node] + (place - node) * np.diff(h)[node] for h in (mean, left_over))
    # With the polynomial's residual p, the products (p + rest)(p + rest)′ − p p′ are missing.
    middle = mean - linear - rest / 2
    reach = _memory(np.vstack((taps, rows))) // stride * stride
    total = np.zeros((1 + len(rows),) * 2)
    # At lag 0, only what βᵀφ does not share with m is still missing.
    cross = -rest * (linear - line.dot(taps) * m)
    sums = np.zeros((2, len(total)))
    for part in slices(len(w), 2**16):
        at = np.arange(part.start - reach, min(part.stop, len(w)) + reach)
        past = w.take(np.arange(at[0] + 1 - rows.shape[1], at[-1] + 1), mode="wrap")
        phi = np.array([np.ones(len(at)), *(np.convolve(past, row, "valid") for row in rows)])
        scores, inner = phi * middle.take(at, mode="wrap"), slice(reach, len(at) - reach)
        running, width = np.pad(scores, ((0, 0), (stride, 0))), 2 * reach + stride
        for phase in range(stride):
            running[:, phase::stride] = running[:, phase::stride].cumsum(axis=1)
        others = running[:, width:] - running[:, :-width] - scores[:, inner]
        own = phi[:, inner] * rest[part]
        total += own @ others.T + (phi[:, inner] * cross[part]) @ phi[:, inner].T
        sums += own.sum(axis=1), scores[:, inner].sum(axis=1)
    total = total / len(w) - (2 * reach // stride + 1) * np.outer(*(sums / len(w)))
    return total + total.T
