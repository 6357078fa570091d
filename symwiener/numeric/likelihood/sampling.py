"""The information at many values of m, from exact values at a few.

`numeric.interpolation` makes every value right to eleven digits. Here each costs an integral over
y and only a weighted sum matters, so the points follow the weight and are far fewer.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.interpolation import chebyshev_points

_POINTS, _TO_SERIES = chebyshev_points(16)
_BARYCENTRIC = _TO_SERIES[-1, :, None]  # the weights are those of the top coefficient
_FIRST_CUTS = np.array([0.05, 0.5, 0.95])  # shares of the weight
_TOLERANCE = 1e-3  # of the weighted sum, on the top coefficients, which mostly cancel in it
_GUIDE_TOLERANCE = 1e-6


class _Stretch(NamedTuple):
    rows: slice
    points: Array
    spread: Array  # values at the points, times this, are values at m[rows]

    @property
    def is_exact(self) -> bool:
        return self.spread.shape[1] <= _POINTS.size


def interpolated(
    information: Callable[[Array], Array],
    m: Array,
    weights: np.ndarray,
    guide: Callable[[Array], Array],
    blur: float,
) -> Array:
    """information(m) as (k, k, len(m)) for ascending m, exact enough for its weighted sum.

    A few samples would miss a narrow peak. None is narrower than `blur`, and none lies where the
    cheap function `guide` looks like a polynomial.
    """
    if len(m) <= (1 + _FIRST_CUTS.size) * _POINTS.size:
        return information(m)
    shown = guide(m)
    tolerance = _GUIDE_TOLERANCE * np.ptp(shown) + 1e-13 * abs(shown[0])

    def divided(rows: slice, parts: int) -> Iterator[_Stretch]:
        for one in _stretches(m, rows, parts):
            if (
                one.is_exact
                or one.points[-1] - one.points[0] <= blur
                or np.abs(guide(one.points).dot(one.spread) - shown[one.rows]).max() <= tolerance
            ):
                yield one
            else:
                yield from divided(one.rows, 2)

    total, table = weights.cumsum(), None
    cuts = total.searchsorted(_FIRST_CUTS * total[-1]).tolist()
    first = (slice(*ends) for ends in pairwise([0, *cuts, len(m)]) if ends[0] < ends[1])
    stretches = [one for rows in first for one in divided(rows, 1)]
    while True:
        values = information(np.concatenate([one.points for one in stretches]))
        table = np.empty((*values.shape[:2], len(m))) if table is None else table
        errors = np.zeros((len(stretches), len(values)))
        for error, one in zip(errors, stretches, strict=True):
            own, values = values[..., : one.points.size], values[..., one.points.size :]
            table[..., one.rows] = own @ one.spread
            if not one.is_exact:
                top = np.abs(_TO_SERIES[-3:].dot(own.diagonal())).sum(0)
                error += top * weights[one.rows].sum()
        excess = (errors / (_TOLERANCE * np.abs(weights.dot(table.diagonal())) + 1e-300)).max(1)
        rough = [
            (one.rows, times) for one, times in zip(stretches, excess, strict=True) if times > 1
        ]
        stretches = [one for rows, times in rough for one in divided(rows, 2 if times < 60 else 4)]
        if not stretches:
            return table


def _stretches(m: Array, rows: slice, parts: int) -> Iterator[_Stretch]:
    """Parts of equal width. One that holds few values of m has those as its points."""
    first, last = m[rows.start], m[rows.stop - 1]
    inner = m.searchsorted(first + (last - first) / parts * np.arange(1, parts), "right")
    for start, stop in pairwise([rows.start, *inner.tolist(), rows.stop]):
        if stop - start > _POINTS.size:
            rows, half = slice(start, stop), (m[stop - 1] - m[start]) / 2
            terms = _BARYCENTRIC / ((m[rows] - m[start]) / half - 1 - _POINTS[:, None] + 1e-99)
            yield _Stretch(rows, m[start] + half * (1 + _POINTS), terms / terms.sum(0))
        elif stop > start:
            yield _Stretch(slice(start, stop), m[start:stop], np.eye(stop - start))
