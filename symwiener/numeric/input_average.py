"""A weighted point set that stands in for a random input."""

from collections.abc import Callable

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtered_noise import FilteredNoise

BIN_WIDTH = 0.025  # in standard deviations of m, at the centre; the bins widen in the tails
_MOST_SPLITS = 4096  # of one bin
_MOST_VALUES = 32768  # of m, in all split bins
_MOST_NUMBERS = 2**20  # in their covariances, which bounds the memory that many signals take

Curve = Callable[[Array], tuple[Array, Array]]  # a function of m, and its slope


def input_points(
    responses: Array, law_name: str, curve: Curve | None = None
) -> tuple[Array, Array]:
    """Values (k, n) and positive weights (n,) for k signals filtered from one unit white noise.

    `responses` holds their impulse responses, that of m first. The points reproduce the law of m,
    and the mean and covariance of the other signals given m: all that E[h(m) sᵢ sⱼ] depends on.
    Each narrow bin of m contributes two distinct values of m, however many signals there are. A bin
    in which two would miss a turn of the `curve` contributes many.
    """
    scales = np.linalg.norm(responses, axis=1)
    signals = responses / np.where(scales, scales, 1)[:, None]
    basis = _basis(signals)
    mass, mean, covariance, width = _bins(basis, law_name)
    if curve and law_name != "binary":  # whose bins may hold single values
        mass, mean, covariance = _split(mass, mean, covariance, width, scales[0], curve)
    points = _sigma_points(covariance)
    points += mean[:, None]
    mixing = responses.dot(basis.T)
    mixing[0, 1:] = 0  # not even round-off may add to the distinct values of m
    weights = np.repeat(mass, points.shape[1])
    return mixing.dot(points.reshape(-1, len(basis)).T), weights / weights.sum()


def _basis(signals: Array) -> Array:
    """The first signal, and orthonormal ones for what the others add to it."""
    rest = signals - np.outer(signals.dot(signals[0]), signals[0])
    _, sizes, axes = np.linalg.svd(rest, full_matrices=False)
    return np.vstack((signals[0], axes[sizes > 1e-9]))


def _bins(signals: Array, law_name: str) -> tuple[Array, Array, Array, Array]:
    """Each bin's probability, the signals' mean and covariance in it, and its width."""
    size = 8192 if law_name == "laplace" else 4096  # its tails reach much further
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
    return mass, mean, covariance, binned(np.gradient(noise.nodes))[kept]


def _split(
    mass: Array, mean: Array, covariance: Array, width: Array, scale: float, curve: Curve
) -> tuple[Array, Array, Array]:
    """Cut up each bin across which the slopes at its two points do not add up to the rise."""
    variance = np.maximum(covariance[:, 0, 0], 0)
    m = scale * (mean[:, 0] + np.outer([-1 / 2, 1 / 2, -(12**-0.5), 12**-0.5], width))
    values, slopes = (np.broadcast_to(one, m.size).reshape(m.shape) for one in curve(m.ravel()))
    rise = values[1] - values[0]
    missed = np.abs(rise - slopes[2:].mean(0) * scale * width)
    is_rough = (mass * missed > 1e-4 * mass @ np.abs(rise)) & (variance > 1e-12)
    if not is_rough.any():
        return mass, mean, covariance
    # The neighbours too, so that no feature is cut in two by a change of rule.
    is_rough = (np.convolve(is_rough, [1, 1, 1])[1:-1] > 0) & (variance > 1e-12)
    parts_in_all = min(_MOST_VALUES // 2, _MOST_NUMBERS // covariance[0].size)
    count = np.clip(parts_in_all // is_rough.sum(), 2, _MOST_SPLITS)
    trend = covariance[is_rough, 0] / variance[is_rough, None]
    across = covariance[is_rough] - trend[:, :, None] * covariance[is_rough, :1]
    along = trend * width[is_rough, None]
    centres = (
        mean[is_rough, None] + ((np.arange(count) + 0.5) / count - 0.5)[:, None] * along[:, None]
    )
    parts = (
        np.repeat(mass[is_rough] / count, count),
        centres.reshape(-1, mean.shape[1]),
        np.repeat(across, count, 0),
    )
    whole = (mass[~is_rough], mean[~is_rough], covariance[~is_rough])
    mass, mean, covariance = map(np.concatenate, zip(whole, parts, strict=True))
    return mass, mean, covariance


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
