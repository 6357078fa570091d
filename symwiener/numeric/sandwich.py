"""Covariances of estimates that set a sum of scores to zero."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import damped_solve

_UNSEEN = 1e-10  # relative information below which rounding, not data, would set the error


class Spread(NamedTuple):
    bread: Array  # minus the derivative of the summed score
    meat: Array  # the covariance of the summed score


class Inverse(NamedTuple):
    matrix: Array  # a generalised inverse of the bread
    unseen: Array  # (directions, parameters): the moves that change no score, on a common scale


def invert(bread: Array) -> Inverse:
    scale = np.array(
        [abs(d) ** -0.5 if abs(d) > 1e-280 else 0.0 for d in bread.diagonal().tolist()]
    )
    scales = scale[:, None] * scale
    left, values, right, _ = scipy.linalg.lapack.dgesdd(scales * bread)
    rank = sum(value > _UNSEEN for value in values.tolist())
    return Inverse(scales * (right[:rank].T / values[:rank]).dot(left.T[:rank]), right[rank:])


def unit_scale(matrix: Array) -> Array:
    """The factor on each row and column that leaves ones on the diagonal."""
    return np.maximum(matrix.diagonal(), 1e-280) ** -0.5


def is_regular(information: Array) -> bool:
    return bool(np.isfinite(information).all()) and not len(invert(information).unseen)


def sharpened(information: Array, rough: Array) -> Array:
    """Make exact the blind directions that quadrature error has blurred.

    They are among those of `rough`, a lesser information that is known exactly.
    """
    scale, rough_scale = unit_scale(information), unit_scale(rough)
    if not np.isfinite(rough).all() or not len(blind := invert(rough).unseen):
        return information
    basis = np.linalg.qr((blind * rough_scale / scale).T)[0]
    scaled = scale[:, None] * information * scale
    values, axes = np.linalg.eigh(basis.T @ scaled @ basis)
    blurred = basis @ axes[:, values < 1e-6]
    keep = np.eye(len(scale)) - blurred @ blurred.T
    return keep @ scaled @ keep / scale[:, None] / scale


def sandwich(inverse: Array, meat: Array) -> Array:
    """A⁻¹ B A⁻ᵀ: equation (18) of the 2018 paper, and (12) of the 2015 one."""
    return inverse.dot(meat).dot(inverse.T)


def with_unseen(cov: Array, unseen: np.ndarray) -> Array:
    """Give these parameters an infinite variance, and no covariance."""
    cov[unseen], cov[:, unseen] = np.nan, np.nan
    cov[unseen, unseen] = np.inf
    return cov


def mapped(jacobian: Array, cov: Array) -> Array:
    """The delta method. What depends on an infinite variance has one too."""
    unseen = np.isinf(cov.diagonal())
    finite = sandwich(jacobian, np.where(unseen | unseen[:, None], 0, cov))
    return with_unseen(finite, np.flatnonzero(jacobian[:, unseen].any(1)))


def long_run_covariance(scores: Array) -> Array:
    """The covariance of the sum of serially correlated scores, (parameters, samples).

    Each row is prewhitened by its own AR(1) fit, which takes out the slow correlation that
    Bartlett's window alone would cut short, and the result is coloured again.
    """
    n = scores.shape[1]
    if n < 4:
        return scores @ scores.T
    centred = scores - np.add.reduce(scores, 1, keepdims=True) / n
    power = np.vecdot(centred, centred) + 1e-300
    pole = (np.vecdot(centred[:, 1:], centred[:, :-1]) / power).clip(0, 0.97)[:, None]
    width = round(1.5 * n ** (1 / 3))
    running = np.zeros((len(scores), n + 2 * width - 1))
    running[:, width : width + n] = centred
    running[:, width + 1 : width + n] -= pole * centred[:, :-1]
    np.cumsum(running, 1, out=running)
    # Centring takes one window's worth of power out of the sum.
    return bartlett(running, width) * (n / (n - width)) / ((1 - pole) * (1 - pole.T))


def bartlett(running: Array, width: int) -> Array:
    """The products of scores under Bartlett's window, from their padded running sums."""
    windows = running[:, width:] - running[:, :-width]
    return windows.dot(windows.T) / width


def profiled(bread: Array, size: int) -> Array:
    """As columns, a move of each of the first parameters in which the rest keep their scores."""
    return np.vstack((np.eye(size), -damped_solve(bread[size:, size:], bread[size:, :size])))


def measured_bread(
    score: Callable[[Array], Array | None], point: Array, centre: Array, expected: Array, size: int
) -> Array:
    """The bread by differences of the score, for when its expected value cannot be trusted.

    `centre` is the score at the point, and only the first `size` parameters are of interest. The
    differences follow their principal axes, so that correlated parameters lose no digits. They span
    half a standard error, to average over the kinks of a sensor. An axis along which there is no
    score keeps its expected value.
    """
    moves = profiled(expected, size)
    own = expected[:size].dot(moves)
    scale = unit_scale(own)
    _, values, axes, _ = scipy.linalg.lapack.dgesdd(scale[:, None] * own * scale)
    steps = (axes * scale).dot(moves.T)
    surprises = np.zeros_like(steps)
    for index, value in enumerate(values[values >= _UNSEEN].tolist()):
        for share in (0.5, -0.5, 1e-2, -1e-2):
            moved = score(point + (length := share / math.sqrt(value)) * steps[index])
            if moved is not None and math.isfinite(sum(moved.tolist())):
                surprises[index] = (centre - moved) / length - expected.dot(steps[index])
                break
    bread = expected.copy()
    bread[:, :size] += surprises.T.dot(axes / scale)
    return bread
