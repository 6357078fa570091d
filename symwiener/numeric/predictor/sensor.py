"""A sensor's pieces as the kernels read them, and finer ones wherever they ask."""

from functools import cache, lru_cache
from math import comb

import numpy as np
from numpy.polynomial import chebyshev

from symwiener.numeric.arrays import Array
from symwiener.numeric.predictor.arguments import PIECE, WIDTH, Piecewise, rules
from symwiener.numeric.predictor.curve import Curve
from symwiener.numeric.predictor.pieces import (
    TERMS,
    PieceTable,
    Scale,
    first_pieces,
    gradient_series,
    refined,
)

_IN_ADVANCE = 8192  # pieces of the core that are fitted before any sample asks
_MOST_PIECES = 2**17
_MOST_OUTLYING = 4096  # that one round may split for outliers


class Sensor:
    """A curve at one scale."""

    def __init__(self, curve: Curve, scale: Scale, pieces: PieceTable) -> None:
        self._curve, self._scale, self._pieces = curve, scale, pieces
        count, is_exact = len(pieces.lo), pieces.parts == 1
        series = np.zeros((1 + curve.size, TERMS, count))
        series[0] = np.where(is_exact, pieces.series, 0)
        if curve.size:
            series[1:, :, is_exact] = gradient_series(curve, scale, pieces.take(is_exact))
        degree, highest = (int(one.nonzero()[1].max(initial=1)) for one in (series[:1], series))
        self._powers = (_to_powers(highest + 1) @ series[:, : highest + 1]).T
        controls = _to_controls(degree).dot(series[0, : degree + 1])
        controls[::degree], is_joined = self._ends()

        self._velocities = np.zeros((count, 2, 1 + curve.size))
        if curve.size and curve.edges is not None:
            found = curve.edges.velocities(np.append(pieces.lo, pieces.hi), scale.std_v)
            self._velocities[..., 1:] = (found.reshape(-1, 2, count) * ~is_joined).T

        self._table = table = np.zeros(count, PIECE)
        table["lo"], table["hi"], table["copies"] = pieces[:3]
        table["controls"][:, : degree + 1] = controls.T
        table["is_coarse"], table["is_core"] = ~is_exact, pieces.in_core(scale)
        table["jumps"] = self._velocities.any(2)
        self._rules, self._tree = rules(degree), np.empty((2 * count, 4))
        extremes = np.where(is_exact, (controls.min(0), controls.max(0)), pieces.extremes)
        self._tree[count:].T[:] = pieces.lo, pieces.hi, *extremes
        if (is_undefined := np.isnan(extremes[0])).any():
            self._tree[count:][is_undefined, 2:] = np.inf, -np.inf

    def with_lanes(self, chain: Array) -> Piecewise:
        """`chain` takes f and its gradient to the lanes of a dual."""
        powers, velocities = self._powers @ chain, self._velocities @ chain
        is_wanted = np.zeros(len(self._table), bool)
        return Piecewise(self._table, self._tree, powers, velocities, self._rules, is_wanted)

    def finer(self, is_wanted: np.ndarray) -> "Sensor | None":
        """With the wanted pieces split. None if they are too many."""
        pieces = self._pieces
        if (is_wanted & ~self._table["is_core"]).sum() > _MOST_OUTLYING:
            is_wanted = is_wanted & self._table["is_core"]
        if not is_wanted.any() or pieces.count_after(is_wanted) > _MOST_PIECES:
            return None
        return Sensor(
            self._curve, self._scale, refined(self._curve, self._scale, pieces, is_wanted)
        )

    def _ends(self) -> tuple[Array, np.ndarray]:
        """f at the ends, and whether it goes on unbroken there.

        Then both sides get the value of the flatter, or a spike could be met twice or not at all.
        """
        lo, hi, copies, _, ends, rounding, *_ = self._pieces
        left, right, is_joined = ends[1, :-1], ends[0, 1:], np.zeros(ends.shape, bool)
        meets = (np.abs(left - right) <= rounding[1, :-1] + rounding[0, 1:]) & (hi[:-1] == lo[1:])
        shared, ends = np.where(rounding[1, :-1] < rounding[0, 1:], left, right), ends.copy()
        ends[1, :-1][meets] = ends[0, 1:][meets] = shared[meets]
        is_joined[1, :-1] = is_joined[0, 1:] = meets & (copies[:-1] == copies[1:])
        return ends, is_joined


@lru_cache(maxsize=16)
def sensor_at(curve: Curve, scale: Scale | None) -> Sensor | None:
    """None if f is undefined within the usual reach of v."""
    if scale is None:
        return None
    pieces = first_pieces(curve, scale)
    while (chosen := (pieces.parts != 1) & pieces.in_core(scale)).any():
        if np.isnan(pieces.series[0, chosen]).any():
            return None
        if pieces.count_after(chosen) > _IN_ADVANCE:
            break
        pieces = refined(curve, scale, pieces, chosen)
    return Sensor(curve, scale, pieces)


@cache
def no_sensor() -> Piecewise:
    arrays = np.zeros((0, 4)), np.zeros((0, 0, WIDTH)), np.zeros((0, 2, WIDTH))
    return Piecewise(np.zeros(0, PIECE), *arrays, rules(1), np.zeros(0, bool))


@cache
def _to_powers(terms: int) -> Array:
    """From Chebyshev's coefficients."""
    rows = map(chebyshev.cheb2poly, np.eye(terms))
    return np.array([np.pad(row, (0, terms - len(row))) for row in rows]).T


@cache
def _to_controls(degree: int) -> Array:
    """From Chebyshev's coefficients, through Tₖ(2t − 1) = Σ (−1)ᵏ⁻ʲ C(2k, 2j) tʲ (1 − t)ᵏ⁻ʲ."""
    table = np.zeros((degree + 1, degree + 1))
    for i, k in np.ndindex(table.shape):
        terms = (
            (-1) ** (k - j) * comb(2 * k, 2 * j) * comb(degree - k, i - j)
            for j in range(min(i, k) + 1)
        )
        table[i, k] = sum(terms) / comb(degree, i)
    return table
