"""The information at many values of m, from exact values at a few."""

from collections.abc import Callable

import numpy as np

from symwiener.numeric.arrays import Array

_STENCIL = 8
_TOLERANCE = 1e-6  # of the weighted sum, for each gap between exact values
_GUIDE_TOLERANCE = 1e-4


def interpolated(
    information: Callable[[Array], Array], m: Array, weights: np.ndarray, guide: Array
) -> Array:
    """information(m) as (k, k, len(m)) for ascending m, exact enough for its weighted sum.

    `guide` is a cheap likeness at every m. It shows the peaks that a few samples would miss.
    """
    total = np.cumsum(weights)
    by_weight = np.searchsorted(total, total[-1] * np.linspace(0.04, 0.92, 6))
    by_value = np.searchsorted(m, np.linspace(m[0], m[-1], 13)[:-1])
    new = known = np.unique([*by_weight, *by_value, len(m) - 1])
    while len(new):
        error = np.abs(_local(m, known, guide, _STENCIL) - guide) * weights
        new = _midpoints(m, known, error, _GUIDE_TOLERANCE * (guide @ weights))
        known = np.union1d(known, new)

    exact = information(m[known])
    values = np.empty((*exact.shape[:2], len(m)))
    values[..., known] = exact
    while True:
        table, rough = (_local(m, known, values, n) for n in (_STENCIL, _STENCIL - 2))
        sizes = np.minimum(np.abs(table.diagonal()), np.abs(rough.diagonal()))
        scale = np.sqrt(weights @ sizes) + 1e-150
        error = (np.abs(table - rough) / np.outer(scale, scale)[..., None]).max((0, 1)) * weights
        if not len(new := _midpoints(m, known, error, _TOLERANCE)):
            return table
        values[..., new], known = information(m[new]), np.union1d(known, new)


def _midpoints(m: Array, known: np.ndarray, error: Array, tolerance: float) -> np.ndarray:
    """The middle of each gap between known points whose errors add up to too much."""
    is_rough = np.add.reduceat(error, known)[:-1] > tolerance
    is_open = (is_rough | (len(known) < _STENCIL)) & (np.diff(known) > 1)
    lo, hi = known[:-1][is_open], known[1:][is_open]
    return np.searchsorted(m, (m[lo] + m[hi]) / 2).clip(lo + 1, hi - 1)


def _local(m: Array, known: np.ndarray, table: Array, size: int) -> Array:
    """Lagrange's polynomial through the `size` known points around each m."""
    size = min(size, len(known))
    stencils = np.lib.stride_tricks.sliding_window_view(known, size)
    which = (np.searchsorted(m[known], m) - size // 2).clip(0, len(stencils) - 1)
    nodes, result = m[stencils[which]].T, np.zeros(table.shape)
    for k, node in enumerate(nodes):
        others = np.delete(nodes, k, 0)
        result += table[..., stencils[which, k]] * ((m - others) / (node - others)).prod(0)
    return result
