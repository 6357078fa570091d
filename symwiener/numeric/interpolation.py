"""A costly smooth function at many points, from its values at a few."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebder, chebpts2, chebvander

from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.batches import BLOCK, blocks, is_array

Function = Callable[[Array], Sequence[Any]]

ORDER = 24
CROWD = 36  # a panel with fewer points is not worth its nodes
TOLERANCE = 1e-11
ROUNDING = 1e-15  # relative to the values on a panel

NODES = (1 + chebpts2(ORDER)) / 2  # with both ends, so that no kink hides outside them
_TO_SERIES = np.linalg.inv(chebvander(2 * NODES - 1, ORDER - 1)).T
_ERROR = ROUNDING + (np.arange(ORDER) >= ORDER - 2)  # of a series, from the sizes of its terms


def interpolate(
    f: Function, points: Array, widest: float, resolved: float = 0.0, *, pointwise: bool = True
) -> list[Any]:
    """f(points), from Chebyshev series on equal panels. A scalar among its results stays one.

    On a panel of width `widest`, no feature of f may fit between two nodes. One of width
    `resolved` is known to resolve f. On any other the error is held to TOLERANCE of the value,
    at each point if `pointwise` and otherwise on the panel. A point in doubt, as NaN and infinity
    leave it, goes on to a narrower panel, and in the end to f itself.
    """
    low = float(points.min())
    span = float(points.max()) - low
    width = min(widest, max(resolved, 1.5 * span / len(points) ** (1 / 3)))
    if len(points) < 2 * CROWD or not 0 < span < width * len(points):
        return list(f(points))
    count = math.ceil(span / width)
    width = span / count * (1 + 1e-12)
    place = (points - low) / width
    panels, lonely = _worthwhile(place, count)
    if not len(panels):
        return list(f(points))
    nodes = (low + width * (panels[:, None] + NODES)).ravel()
    results = list(f(np.concatenate([nodes, points[lonely]])))
    if not (varying := [i for i, result in enumerate(results) if is_array(result)]):
        return results
    known = np.array([results[i] for i in varying])
    tolerance = TOLERANCE if width > 1.01 * resolved else math.inf
    values, sure = between(known[:, : len(nodes)], place, tolerance, pointwise)
    values[:, lonely], sure[lonely] = known[:, len(nodes) :], True
    if len(doubtful := (~sure).nonzero()[0]):
        again = interpolate(f, points[doubtful], width / 4, resolved, pointwise=pointwise)
        values[:, doubtful] = [again[i] for i in varying]
    for i, row in zip(varying, values, strict=True):
        results[i] = row
    return results


def _worthwhile(place: Array, count: int) -> tuple[Indices, Indices]:
    """The panels that get nodes, and the points outside them. `place` closes over the gaps."""
    if count * CROWD * 2 <= len(place):
        return np.arange(count), np.arange(0)
    panel = place.astype(np.intp)
    crowded = np.bincount(panel) >= CROWD
    place -= np.cumsum(~crowded).take(panel)
    return crowded.nonzero()[0], (~crowded).take(panel).nonzero()[0]


def between(known: Array, place: Array, tolerance: float, pointwise: bool) -> tuple[Array, Any]:
    """Values at places counted in panels, from rows of those at each panel's NODES; and if sure.

    A panel is cut into cells, on each of which a few terms of its Taylor series are enough.
    """
    series = known.reshape(-1, ORDER) @ _TO_SERIES
    rows, panels = len(known), len(series) // len(known)
    cells = 2 ** min(max((len(place) // panels).bit_length() - 3, 2), 7)
    taylor, remainders = _taylor(cells)
    sizes = np.abs(series)
    error = sizes @ _ERROR
    terms = int(np.count_nonzero((sizes @ remainders > error[:, None]).any(axis=0))) or 1
    powers = (series @ taylor[:terms]).reshape(terms, rows, -1)
    least = 2 * error / tolerance  # that a value must reach
    if not pointwise:
        least[least <= sizes.sum(axis=1)] = 0
    values, sure = np.empty((rows, len(place))), np.ones(len(place), bool)
    floor = least.repeat(cells).reshape(rows, -1) if least.any() else None
    for block in blocks(len(place), BLOCK // min(rows + 1, 4)):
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
            sure[block] = (np.abs(total) >= floor.take(cell, axis=1)).all(axis=0)
    return values, sure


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
