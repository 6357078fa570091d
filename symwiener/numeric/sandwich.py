"""Covariances of estimates that set a sum of scores to zero."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array

_NULL = 1e-10  # relative information below which rounding, not data, would set the error
_QUADRATURE_ERROR = 1e-6  # the same for an information that is an integral

Groups = tuple[tuple[int, ...], ...]


class Spread(NamedTuple):
    bread: Array  # minus the derivative of the summed score
    meat: Array  # the covariance of the summed score


class Inverse(NamedTuple):
    matrix: Array  # a generalised inverse
    null_space: Array  # (directions, parameters), with every parameter on a common scale


def invert(bread: Array) -> Inverse:
    """A matrix that is not finite has NaN for its inverse."""
    if not np.isfinite(bread).all():
        return Inverse(np.full_like(bread, np.nan), bread[:0])
    scale = unit_scale(bread) * (np.abs(bread.diagonal()) > 1e-280)
    scales = scale[:, None] * scale
    left, values, right = np.linalg.svd(scales * bread)
    rank = np.count_nonzero(values > _NULL)
    return Inverse(scales * (right[:rank].T / values[:rank]).dot(left.T[:rank]), right[rank:])


def unit_scale(matrix: Array) -> Array:
    """The factor on each row and column that leaves ones on the diagonal."""
    return (np.abs(matrix.diagonal()) + 1e-280) ** -0.5


def is_regular(information: Array) -> bool:
    return bool(np.isfinite(information).all()) and not len(invert(information).null_space)


def with_exact_null_space(information: Array, lesser: Array) -> Array:
    """Zero the directions that hold only quadrature error.

    They lie in the null space of a `lesser` information, which is known exactly.
    """
    if not len(null_space := invert(lesser).null_space):
        return information
    scale = unit_scale(information)
    basis = np.linalg.qr((null_space * unit_scale(lesser) / scale).T)[0]
    scaled = scale[:, None] * information * scale
    values, axes = np.linalg.eigh(basis.T @ scaled @ basis)
    null = basis @ axes[:, values < _QUADRATURE_ERROR]
    keep = np.eye(len(scale)) - null @ null.T
    return keep @ scaled @ keep / scale[:, None] / scale


def confounded_groups(null_space: Array) -> Groups:
    """The parameters that a null space touches, in groups that cannot be told apart."""
    if not len(null_space):
        return ()
    projector = np.abs(null_space.T @ null_space)
    # A direction that is only nearly null leaks into the other parameters by its own size.
    is_touched = projector.diagonal() > 100 * _NULL
    linked = (projector > _NULL) & is_touched & is_touched[:, None]
    for _ in range(len(linked).bit_length()):
        linked = linked @ linked
    return tuple(sorted({tuple(np.flatnonzero(row).tolist()) for row in linked if row.any()}))


def sandwich(inverse: Array, meat: Array) -> Array:
    """A⁻¹ B A⁻ᵀ: equation (18) of the 2018 paper, and (12) of the 2015 one."""
    return inverse.dot(meat).dot(inverse.T)


def with_infinite(cov: Array, rows: Sequence[int]) -> Array:
    """A copy in which these parameters have an infinite variance, and no covariance."""
    if not len(rows):
        return cov
    cov, rows = cov.copy(), list(rows)
    cov[rows], cov[:, rows] = np.nan, np.nan
    cov[rows, rows] = np.inf
    return cov


def stretched(cov: Array, variances: Array) -> Array:
    """The same correlations with these variances."""
    scale = unit_scale(cov) * np.sqrt(variances)
    result = scale[:, None] * cov * scale
    np.fill_diagonal(result, variances)
    return result


def positive_part(matrix: Array, scale: Array) -> Array:
    """Without its negative eigenvalues, which are taken after scaling by `scale`."""
    scales = scale[:, None] * scale
    values, axes = np.linalg.eigh(scales * matrix)
    return (axes * np.maximum(values, 0)).dot(axes.T) / scales


def measured_bread(score: Callable[[Array], Array | None], centre: Array, expected: Array) -> Array:
    """The bread by differences, for when its expected value cannot be trusted.

    `score` takes a step from the point where the score is `centre`. The steps follow the principal
    axes, so that correlated parameters lose no digits. They span half a standard error, to average
    over the kinks of a sensor. An axis along which there is no score keeps its expected value.
    """
    scale = unit_scale(expected)
    _, values, axes = np.linalg.svd(scale[:, None] * expected * scale)
    steps = axes * scale
    surprises = np.zeros_like(steps)
    for index, value in enumerate(values[values >= _NULL].tolist()):
        for share in (0.5, -0.5, 1e-2, -1e-2):
            moved = score((length := share / math.sqrt(value)) * steps[index])
            if moved is not None and np.isfinite(moved).all():
                surprises[index] = (centre - moved) / length - expected.dot(steps[index])
                break
    return expected + surprises.T.dot(axes / scale)
