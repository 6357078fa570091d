"""A costly smooth function at many points, from its values at a few."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebder, chebpts2, chebvander

from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import BLOCK, is_array, slices

ORDER = 24
TOLERANCE = 1e-11
ROUNDING = 1e-15  # relative to the values on a panel


def chebyshev_points(count: int) -> tuple[Array, Array]:
    """Points on [-1, 1], and the matrix that turns values there into a Chebyshev series.

    They include both ends, so that no kink hides outside them.
    """
    points = chebpts2(count)
    return points, np.linalg.inv(chebvander(points, count - 1)).astype(float)


_NODES, _TO_SERIES = chebyshev_points(ORDER)
_ERROR = ROUNDING + (np.arange(ORDER) >= ORDER - 2)  # of a series, from the sizes of its terms


class Smooth(NamedTuple):
    """A function with several results, each an array or a constant, and what is known of it."""

    at_points: Callable[[Array], Sequence[Any]]
    on_panels: Callable[[Array, Array], Sequence[Any]]  # at a column of middles, plus offsets
    crowd: int  # a panel with fewer points is not worth its nodes
    unit: float  # of offsets and widths
    resolved: float  # a panel this narrow needs no test
    pointwise: bool  # whether the error is relative to each value, or to those on its panel


@np.errstate(all="ignore")
def interpolate(f: Smooth, widest: float, points: Array) -> list[Any]:
    """f at the points, to TOLERANCE, from Chebyshev series on equal panels.

    On a panel of width `widest`, no feature of f may fit between two nodes. A point in doubt goes
    on to a narrower panel, and in the end, or where a node is not finite, to f itself.
    """
    if len(points) < 4 * f.crowd:
        return list(f.at_points(points))
    low, high = float(points[points.argmin()]), float(points[points.argmax()])
    if not math.isfinite(high - low) and not (finite := np.isfinite(points)).all():
        parts = interpolate(f, widest, points[finite]), f.at_points(points[~finite])
        values = np.empty((len(parts[0]), len(points)))
        for row, inside, outside in zip(values, *parts, strict=True):
            row[finite], row[~finite] = inside, outside
        return list(values)
    span = (high - low) / f.unit
    wanted = min(widest, max(f.resolved, span * math.cbrt(f.crowd / (10 * len(points)))))
    if not 1e-9 < span < wanted * len(points):
        return list(f.at_points(points))
    width = widest / 2 ** (round(2 * math.log2(widest / wanted)) / 2)  # so that offsets recur
    count, length = int(span / width + 1e-6) + 1, width * f.unit
    place = (points - low) / length
    panels, sure = np.arange(count), np.full(len(points), True)
    if count * f.crowd > len(points):
        panel = place.astype(np.intp)
        crowded = np.bincount(panel) >= f.crowd
        panels, sure = crowded.nonzero()[0], crowded.take(panel)
        if 2 * np.count_nonzero(sure) < len(points):
            return list(f.at_points(points))
        place -= np.cumsum(~crowded).take(panel)
    results = list(f.on_panels(low + length * (panels[:, None] + 0.5), width / 2 * _NODES))
    if varying := [i for i, result in enumerate(results) if is_array(result)]:
        tolerance = TOLERANCE if width > f.resolved else math.inf
        known = np.array([results[i] for i in varying])
        values = _between(known, place, sure, tolerance, f.pointwise)
        if len(doubtful := (~sure).nonzero()[0]):
            narrower = max(width / 4, f.resolved)
            is_hopeless = width <= f.resolved or not np.isfinite(known).all()
            rest = points[doubtful]
            again = f.at_points(rest) if is_hopeless else interpolate(f, narrower, rest)
            values[:, doubtful] = [again[i] for i in varying]
        for i, row in zip(varying, values, strict=True):
            results[i] = row
    return results


def _between(known: Array, place: Array, sure: Any, tolerance: float, pointwise: bool) -> Array:
    """Values at places counted in panels, from those at the nodes. Doubt is marked in `sure`.

    A panel is cut into cells, on each of which a few terms of its Taylor series are enough.
    """
    series = known.reshape(-1, ORDER) @ _TO_SERIES.T
    rows, panels = len(known), len(series) // len(known)
    cells = 2 ** min(max((len(place) // panels).bit_length() - 3, 2), 7)
    taylor, remainders = _taylor(cells)
    sizes = np.abs(series)
    error = sizes @ _ERROR
    terms = int(np.count_nonzero((sizes @ remainders > error[:, None]).any(axis=0))) or 1
    powers = (series @ taylor[:terms]).reshape(terms, rows, -1)
    least = 2 * error / tolerance  # that a value must reach
    most = sizes.sum(axis=1)
    least[least <= (2 * sizes[:, 0] - most if pointwise else most)] = 0  # the whole panel passes
    values = np.empty((rows, len(place)))
    floor = least.repeat(cells).reshape(rows, -1) if least.any() else None
    for block in slices(len(place), BLOCK // min(rows + 1, 4)):
        t = place[block] * cells
        cell = t.astype(np.intp)
        t -= cell
        t -= 0.5
        total = powers[-1].take(cell, axis=1)
        for power in powers[-2::-1]:
            total *= t
            total += power.take(cell, axis=1)
        values[:, block] = total
        if floor is not None:
            sure[block] &= (np.abs(total) >= floor.take(cell, axis=1)).all(axis=0)
    return values


@cache
def _taylor(cells: int) -> tuple[Array, Array]:
    """Term n of Tₖ about the middle of each cell, as [n, k, cell]; and all from n on, as [k, n]."""
    middles = chebvander((2 * np.arange(cells) + 1) / cells - 1, ORDER - 1).T
    slope = np.pad(chebder(np.eye(ORDER), scl=2 / cells), ((0, 1), (0, 0))).T
    terms = [middles]
    for n in range(1, ORDER):
        terms.append(slope @ terms[-1] / n)
    sizes = np.abs(terms).max(axis=-1).T * 0.5 ** np.arange(ORDER)
    return np.array(terms), sizes[:, ::-1].cumsum(axis=1)[:, ::-1].copy()
