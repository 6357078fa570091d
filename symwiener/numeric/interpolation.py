"""A costly smooth function at many points, from its values at a few."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander

from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import slices

ORDER = 24
TOLERANCE = 1e-11
ROUNDING = 1e-15  # relative to the values on a panel
GUIDE_TOLERANCE = 1e-6  # relative to the range of the guide


def chebyshev_points(count: int) -> tuple[Array, Array]:
    """Points on [-1, 1], and the matrix that turns values there into a Chebyshev series.

    They include both ends, so that no kink hides outside them.
    """
    points = chebpts2(count)
    return points, np.linalg.inv(chebvander(points, count - 1)).astype(float)


_NODES, _TO_SERIES = chebyshev_points(ORDER)
_ERROR = ROUNDING + (np.arange(ORDER) >= ORDER - 2)  # of a series, from the sizes of its terms


def interpolate(
    f: Callable[[Array], Sequence[Any] | Array],
    points: Array,
    widest: float,
    *,
    tolerance: float = TOLERANCE,
    floor: Array | float = 0.0,
    pointwise: bool = False,
    guide: Callable[[Array], Array] | None = None,
) -> Array:
    """A row for each result of f, from Chebyshev series on panels that are halved until they fit.

    The error is relative to the largest value on a panel, or the smallest if `pointwise`, or else
    to a row's `floor`. A feature of f may hide between the nodes of a panel wider than `widest`,
    unless the cheap function `guide` is smooth there. A panel with few points goes to f itself.
    """
    x, places = np.unique(points, return_inverse=True)
    shown = guide(x) if guide else x

    def at(nodes: Array) -> Array:
        return np.array(np.broadcast_arrays(nodes, *f(nodes))[1:], float)

    def is_trusted(panel: slice) -> bool:
        if x[panel][-1] - x[panel][0] <= widest:
            return True
        if guide is None:
            return False
        missed = _between(guide(_nodes(x[panel]))[None], x[panel]) - shown[panel]
        return bool(np.abs(missed).max() <= GUIDE_TOLERANCE * np.ptp(shown) + 1e-13 * abs(shown[0]))

    def trusted(panel: slice) -> Iterator[slice]:
        if panel.stop - panel.start > 2 * ORDER:
            yield from [panel] if is_trusted(panel) else halves(panel)

    def halves(panel: slice) -> Iterator[slice]:
        middle = int(x.searchsorted((x[panel][0] + x[panel][-1]) / 2))
        yield from trusted(slice(panel.start, middle))
        yield from trusted(slice(middle, panel.stop))

    found, is_left = [], np.full(len(x), True)
    panels = [*trusted(slice(x.searchsorted(-np.inf, "right"), x.searchsorted(np.inf)))]
    while panels:
        known = at(np.concatenate([_nodes(x[panel]) for panel in panels]))
        rough: list[slice] = []
        for panel, values in zip(panels, np.hsplit(known, len(panels)), strict=True):
            if not np.isfinite(values).all():
                continue
            # A row that changes sign comes as near to zero as it likes.
            least = np.maximum(values.min(1), -values.max(1))
            size = np.maximum(least if pointwise else np.abs(values).max(1), floor)
            if (np.abs(values @ _TO_SERIES.T) @ _ERROR <= tolerance * size).all():
                found.append((panel, _between(values, x[panel])))
                is_left[panel] = False
            else:
                rough += halves(panel)
        panels = rough
    rest = at(x[is_left]) if is_left.any() or not found else found[0][1][:, :0]
    table = np.empty((len(rest), len(x)))
    table[:, is_left] = rest
    for panel, values in found:
        table[:, panel] = values
    return table.take(places, axis=1)


def _nodes(x: Array) -> Array:
    return x[0] + (x[-1] - x[0]) / 2 * (1 + _NODES)


def _between(values: Array, x: Array) -> Array:
    """Rows at the ascending points x, from their values at the nodes."""
    level, t = values[:, :1], (x - x[0]) * (2 / (x[-1] - x[0])) - 1
    series = (values - level) @ _TO_SERIES.T  # so that a constant row stays exactly constant
    parts = [series @ chebvander(t[part], ORDER - 1).T for part in slices(len(t), 4096)]
    return level + np.hstack(parts)
