"""A weighted point set that stands in for a random input."""

from collections.abc import Callable
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtered_noise import FilteredNoise
from symwiener.numeric.laws import GAUSSIAN, UNIT_LAWS

BIN_WIDTH = 0.025  # in standard deviations of m, at the centre; the bins widen in the tails
_MOST_SPLITS = 4096  # of one bin
_MOST_VALUES = 32768  # of m, in all split bins
_MOST_NUMBERS = 2**20  # in their covariances, which bounds the memory that many signals take
_LISTED_TAPS = 12  # of a binary law, whose signs are listed if the other taps hardly move m
_PROBES = np.array([-1 / 2, 1 / 2, -(12**-0.5), 12**-0.5])  # a bin's ends, and its two points

Curve = Callable[[Array], tuple[Array, Array]]  # a function of m, and its slope


class _Bins(NamedTuple):
    """Each bin's probability and width, and the mean and covariance of a basis in it."""

    mass: Array
    width: Array
    mean: Array
    covariance: Array


class InputAverage:
    """Points that stand for k signals filtered from one unit white noise.

    `responses` holds their impulse responses, that of m first. The points reproduce the law of m,
    and the mean and covariance of the other signals given m: all that E[h(m) sᵢ sⱼ] depends on.
    Each narrow bin of m contributes two distinct values of m, however many signals there are.
    """

    def __init__(self, responses: Array, law_name: str) -> None:
        scales = np.linalg.norm(responses, axis=1)
        self._basis = _basis(responses / np.where(scales, scales, 1)[:, None])
        self._mixing = responses.dot(self._basis.T)
        self._mixing[0, 1:] = 0  # not even round-off may add to the distinct values of m
        self._bins = bins = _bins(self._basis, law_name)
        self._law, self._widths = UNIT_LAWS[law_name], scales[0] * bins.width
        self._probes = scales[0] * bins.mean[:, 0] + np.outer(_PROBES, self._widths)

    def points(self, curve: Curve | None = None) -> tuple[Array, Array]:
        """Values (k, n) and positive weights (n,), with more where two would miss a turn."""
        if curve is None or not (is_rough := self._rough(curve)).any():
            return self._whole
        if self._law.atoms and (listed := _sign_patterns(self._basis)):
            return self._points(listed)
        return self._points(_split(self._bins, is_rough))

    @cached_property
    def _whole(self) -> tuple[Array, Array]:
        return self._points(self._bins)

    def _points(self, bins: _Bins) -> tuple[Array, Array]:
        points = _sigma_points(bins.covariance)
        points += bins.mean[:, None]
        weights = np.repeat(bins.mass, points.shape[1])
        return self._mixing.dot(points.reshape(len(weights), -1).T), weights / weights.sum()

    def _rough(self, curve: Curve) -> np.ndarray:
        """The bins across which the slopes at their two points do not add up to the rise."""
        m, mass = self._probes, self._bins.mass
        values, slopes = np.empty((2, *m.shape))
        values.ravel()[:], slopes.ravel()[:] = curve(m.ravel())
        rise = values[1] - values[0]
        missed = np.abs(rise - (slopes[2] + slopes[3]) * self._widths / 2)
        return (mass * missed > 1e-4 * mass.dot(np.abs(rise))) & _has_spread(self._bins)


def _basis(signals: Array) -> Array:
    """The first signal, and orthonormal ones for what the others add to it."""
    rest = signals - np.outer(signals.dot(signals[0]), signals[0])
    _, sizes, axes = np.linalg.svd(rest, full_matrices=False)
    return np.vstack((signals[0], axes[sizes > 1e-9]))


def _bins(signals: Array, law_name: str) -> _Bins:
    if UNIT_LAWS[law_name].density is not GAUSSIAN:
        return _measured_bins(signals, law_name)
    # Orthogonal Gaussian signals are independent, so the bins of one serve every system.
    mass, width, centre, variance = _measured_bins(np.ones((1, 1)), law_name)
    mean, covariance = np.zeros((len(mass), len(signals))), np.eye(len(signals)) + 0 * variance
    mean[:, :1], covariance[:, :1, :1] = centre, variance
    return _Bins(mass, width, mean, covariance)


def _measured_bins(signals: Array, law_name: str) -> _Bins:
    size = 8192 if UNIT_LAWS[law_name].tail_scale else 4096  # such a tail reaches much further
    noise = FilteredNoise(signals[0], law_name, size, order=2)
    labels = np.round(2 * np.arcsinh(noise.nodes / 2) / BIN_WIDTH)
    starts = np.unique(labels, return_index=True)[1]

    def binned(weights: Array) -> Array:
        return np.add.reduceat(weights, starts, axis=-1).T

    mass, first = binned(noise.weights()), binned(noise.first(signals))
    second = np.empty((len(mass), len(signals), len(signals)))
    for k, row in enumerate(signals):
        second[:, k, k:] = second[:, k:, k] = binned(noise.second(row, signals[k:]))
    kept = mass > binned(1e-12 * noise.untilt)  # the rest is round-off
    mass = mass[kept]
    mean = first[kept] / mass[:, None]
    covariance = second[kept] / mass[:, None, None] - mean[:, :, None] * mean[:, None, :]
    return _Bins(mass, binned(np.gradient(noise.nodes))[kept], mean, covariance)


def _sign_patterns(signals: Array) -> _Bins | None:
    """A bin for each pattern of signs on the largest taps, unless m takes too many values."""
    taps = np.argsort(-np.abs(signals[0]))
    count = min(int((np.abs(signals[0]) > 1e-9).sum()), _LISTED_TAPS)
    large, rest = signals[:, taps[:count]], signals[:, taps[count:]]
    if np.linalg.norm(rest[0]) > 1e-3 or 2**count * len(signals) ** 2 > _MOST_NUMBERS:
        return None
    mean = np.array(list(product((-1.0, 1.0), repeat=count))).dot(large.T)
    ones = np.ones(len(mean))
    return _Bins(ones, 0 * ones, mean, ones[:, None, None] * rest.dot(rest.T))


def _has_spread(bins: _Bins) -> np.ndarray:
    """Under a binary law a bin may hold a single value."""
    return bins.covariance[:, 0, 0] > 1e-12


def _split(bins: _Bins, is_rough: np.ndarray) -> _Bins:
    """Cut up these bins and their neighbours, so that no feature meets a change of rule."""
    is_rough = (np.convolve(is_rough, [1, 1, 1])[1:-1] > 0) & _has_spread(bins)
    mass, width, mean, covariance = (column[is_rough] for column in bins)
    parts_in_all = min(_MOST_VALUES // 2, _MOST_NUMBERS // covariance[0].size)
    count = np.clip(parts_in_all // len(mass), 2, _MOST_SPLITS)
    trend = covariance[:, 0] / covariance[:, 0, :1]
    across = covariance - trend[:, :, None] * covariance[:, :1]
    steps = np.outer(width, (np.arange(count) + 0.5) / count - 0.5)
    parts = (
        np.repeat(mass / count, count),
        np.repeat(width / count, count),
        (mean[:, None] + steps[..., None] * trend[:, None]).reshape(-1, mean.shape[1]),
        np.repeat(across, count, 0),
    )
    pairs = zip(bins, parts, strict=True)
    return _Bins(*(np.concatenate((whole[~is_rough], part)) for whole, part in pairs))


def _sigma_points(covariance: Array) -> Array:
    """Equally likely offsets (bins, points, k) with that covariance, and two values of m."""
    root = _cholesky(covariance)
    along, across = root[:, :1], root[:, 1:] * np.sqrt(root.shape[1] - 1)
    if not across.size:
        return np.hstack((-along, along))
    offsets = np.empty((len(root), 2, 2, *across.shape[1:]))
    np.add(along, across, offsets[:, 0, 0])
    np.subtract(along, across, offsets[:, 0, 1])
    np.negative(offsets[:, 0], offsets[:, 1])
    return offsets.reshape(len(root), -1, root.shape[1])


def _cholesky(covariance: Array) -> Array:
    """Upper triangular roots of matrices that may be singular, or by round-off not even that."""
    root, left = np.zeros_like(covariance), covariance.diagonal(0, 1, 2).copy()
    for k in range(root.shape[1]):
        row = covariance[:, k, k:] - (root[:, None, :k, k] @ root[:, :k, k:])[:, 0]
        row /= np.sqrt(np.where(row[:, :1] > 1e-12, row[:, :1], np.inf))
        limit = np.sqrt(np.maximum(left[:, k:], 0))
        root[:, k, k:] = row.clip(-limit, limit)
        left[:, k:] -= root[:, k, k:] ** 2
    return root
