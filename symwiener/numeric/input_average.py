"""A weighted point set that stands in for a random input."""

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtered_noise import FilteredNoise

BIN_WIDTH = 0.025  # in standard deviations of m, at the centre; the bins widen in the tails


def input_points(responses: Array, law_name: str) -> tuple[Array, Array]:
    """Values (k, n) and positive weights (n,) for k signals filtered from one unit white noise.

    `responses` holds their impulse responses, that of m first. The points reproduce the law of m,
    and the mean and covariance of the other signals given m: all that E[h(m) sᵢ sⱼ] depends on.
    Each narrow bin of m contributes two distinct values of m, however many signals there are.
    """
    scales = np.linalg.norm(responses, axis=1)
    mass, mean, covariance = _bins(responses / np.where(scales, scales, 1)[:, None], law_name)
    offsets = _sigma_points(covariance)
    values = (mean[:, :, None] + offsets).transpose(1, 0, 2).reshape(len(responses), -1)
    weights = np.repeat(mass, offsets.shape[2])
    return scales[:, None] * values, weights / weights.sum()


def _bins(signals: Array, law_name: str) -> tuple[Array, Array, Array]:
    """The probability of each bin of m, and the mean and covariance of the signals within it."""
    size = 8192 if law_name == "laplace" else 4096  # its tails reach much further
    noise = FilteredNoise(signals[0], law_name, size, order=2)
    labels = np.round(2 * np.arcsinh(noise.nodes / 2) / BIN_WIDTH)
    starts = np.unique(labels, return_index=True)[1]

    def binned(weights: Array) -> Array:
        return np.add.reduceat(weights, starts, axis=-1).T

    mass, first = binned(noise.weights()), binned(noise.first(signals))
    second = np.dstack([binned(noise.second(row, signals)) for row in signals])
    kept = mass > binned(1e-12 * noise.untilt)  # the rest is round-off
    mass = mass[kept]
    mean = first[kept] / mass[:, None]
    return mass, mean, second[kept] / mass[:, None, None] - mean[:, :, None] * mean[:, None, :]


def _sigma_points(covariance: Array) -> Array:
    """Equally likely offsets (bins, k, points) with that covariance, and two values in row 0."""
    variance = covariance[:, :1, :1]
    along = covariance[:, :, :1] / np.sqrt(np.where(variance > 1e-12, variance, np.inf))
    if covariance.shape[1] == 1:
        return along * [-1, 1]
    variances, axes = np.linalg.eigh((covariance - along * along.mT)[:, 1:, 1:])
    across = axes * np.sqrt(variances.shape[1] * np.maximum(variances, 0))[:, None, :]
    across = np.pad(across, [(0, 0), (1, 0), (0, 0)])
    return np.concatenate([a * along + b * across for a in (-1, 1) for b in (-1, 1)], axis=2)
