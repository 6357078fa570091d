"""A costly smooth function at many points, from its values at a few."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.polynomial.chebyshev import cheb2poly, chebpts2, chebvander
from numpy.typing import NDArray

from symwiener.numeric.arrays import Array
from symwiener.numeric.quadrature import BLOCK, blocks

Function = Callable[[Array], Sequence[Array]]

ORDER = 24
CROWD = 36  # a panel with fewer points is not worth its nodes
TOLERANCE = 1e-11  # relative to the value at each point
ROUNDING = 1e-15  # relative to the values on a panel

_NODES = chebpts2(ORDER)  # with both ends, so that no kink hides outside them
_TO_SERIES = np.linalg.inv(chebvander(_NODES, ORDER - 1))
_TO_POWERS = np.array(
    [np.pad(cheb2poly(row), (0, ORDER - 1 - k)) for k, row in enumerate(np.eye(ORDER))]
).T


@np.errstate(all="ignore")  # NaN and infinity leave a point in doubt, and no more
def interpolate(f: Function, points: Array, widest: float, resolved: float = 0.0) -> Array:
    """f(points), with a row for each of its results, from Chebyshev series on equal panels.

    On a panel of width `widest`, no feature of f may fit between two nodes. One of width
    `resolved` is known to resolve f. On any other, a point whose value the series leaves in doubt
    goes on to a narrower panel, and in the end to f itself.
    """
    low = float(points.min())
    span = float(points.max()) - low
    # More points pay for more panels, which leave fewer terms to sum at each point.
    width = min(widest, max(resolved, 5 * span / math.sqrt(len(points))))
    if len(points) < 2 * CROWD or not 0 < span < width * len(points):
        return _rows(f, points)
    width = span / math.ceil(span / width) * (1 + 1e-12)
    place = (points - low) / width
    cell = place.astype(np.intp)
    crowded = np.bincount(cell) >= CROWD
    if not crowded.any():
        return _rows(f, points)
    nodes = low + width * (np.flatnonzero(crowded)[:, None] + (1 + _NODES) / 2)
    lonely = np.flatnonzero(~crowded.take(cell))
    known = _rows(f, np.append(nodes, points[lonely]))
    series = known[:, : nodes.size].reshape(len(known), -1, ORDER) @ _TO_SERIES.T
    tolerance = TOLERANCE if width > 1.01 * resolved else math.inf
    values, sure = _sum(series, np.cumsum(crowded) - 1, place, tolerance)
    values[:, lonely], sure[lonely] = known[:, nodes.size :], True
    if len(doubtful := np.flatnonzero(~sure)):
        values[:, doubtful] = interpolate(f, points[doubtful], width / 4, resolved)
    return values


def _rows(f: Function, points: Array) -> Array:
    results = f(points)
    rows = np.empty((len(results), len(points)))
    for row, result in zip(rows, results, strict=True):
        row[:] = result
    return rows


def _sum(
    series: Array, panels: NDArray[np.intp], place: Array, tolerance: float
) -> tuple[Array, NDArray[np.bool_]]:
    """Horner's rule on the panel at each place, and whether the sums can be trusted."""
    sizes = np.abs(series)
    rounding = ROUNDING * sizes.sum(axis=-1)
    terms = 1 + np.flatnonzero((sizes > 4 * rounding[..., None]).any(axis=(0, 1))).max(initial=0)
    least = (sizes[..., min(terms, ORDER - 2) :].sum(axis=-1) + rounding) / tolerance
    powers = (series[..., :terms] @ _TO_POWERS[:terms, :terms].T).transpose(2, 0, 1).copy()
    values, sure = np.empty((len(series), len(place))), np.empty(len(place), bool)
    for block in blocks(len(place), BLOCK // len(series)):
        cell = place[block].astype(np.intp)
        panel, t = panels.take(cell), 2 * (place[block] - cell) - 1
        total = powers[-1].take(panel, axis=1)
        for power in powers[-2::-1]:
            total *= t
            total += power.take(panel, axis=1)
        values[:, block] = total
        sure[block] = (np.abs(total) >= least.take(panel, axis=1)).all(axis=0)
    return values, sure
