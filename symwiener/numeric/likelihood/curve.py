"""A sensor at fixed parameters: its monotone branches and their inverses."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from symwiener.numeric.arrays import EPSILON, Array, Indices
from symwiener.numeric.likelihood.edges import Edges, both_sides, nudge

MAX_BRANCHES = 128
_TABLE_EDGES = 2**14
_HUGE = 1e300
_NEWTON_STEPS = 100
# Unevenly spaced on [-1, 1], so that a fast periodic sensor cannot alias into a slow one.
_GRID = np.sinh(np.linspace(-1, 1, 1025)) / np.sinh(1)


@dataclass(frozen=True, eq=False)
class Curve:
    """f(z) and its derivatives, valid between the edges. Each result has the shape of z."""

    value: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    gradient: Callable[[Array], Sequence[Array]]  # of f, in the sensor's parameters
    slope_gradient: Callable[[Array], Sequence[Array]]  # of f′, in z and then the parameters
    size: int  # the number of those parameters
    edges: Edges | None
    # Points that include every root of f′, most exactly near the argument. None: search for them.
    stationary: Callable[[float], Array] | None


def rounding(z: Array, level: Array, slope: Array) -> Array:
    """A bound on the rounding error of f(z), where f is near `level` and has this slope."""
    return 16 * EPSILON * (np.abs(level) + np.fmax(np.abs(z * slope), 0))  # a cusp has no slope


@dataclass(frozen=True)
class Branches:
    """A table of f, cut into stretches on which it only rises or only falls, jumps included."""

    curve: Curve
    scale: float
    z: Array
    f: Array
    bounds: Indices  # branch b runs from row bounds[b] to row bounds[b + 1]

    @cached_property
    def domain(self) -> tuple[Array, Array]:
        """The start and the end of each branch, as (branches, 1)."""
        return self.z[self.bounds[:-1], None], self.z[self.bounds[1:], None]

    @cached_property
    def _range(self) -> tuple[Array, Array]:
        first, last = self.f[self.bounds[:-1], None], self.f[self.bounds[1:], None]
        return np.minimum(first, last), np.maximum(first, last)

    @cached_property
    def _inverses(self) -> list[tuple[Array, Array]]:
        """For each branch, f in rising order and its z."""
        rows = [
            np.arange(first, last + 1)[:: 1 if self.f[last] >= self.f[first] else -1]
            for first, last in pairwise(self.bounds)
        ]
        return [(self.f[row], self.z[row]) for row in rows]

    def attainable(self, level: Array) -> Array:
        """The nearest level that each branch spans, as (branches, levels)."""
        return np.minimum(np.maximum(level, self._range[0]), self._range[1])

    def invert(self, level: Array, tolerance: float) -> Array:
        """Where on each branch f is nearest to `level`, or within `tolerance` of the nearest.

        `level` is one row for all the branches, or one for each.
        """
        rows = level if level.ndim == 2 else [level] * len(self._inverses)
        z = np.array([np.interp(row, *zf) for row, zf in zip(rows, self._inverses, strict=True)])
        level = self.attainable(level)
        missed = np.abs(self.curve.value(z) - level) > tolerance
        if missed.any():
            z[missed] = self._solve(np.nonzero(missed)[0], z[missed], level[missed], tolerance)
        return z

    def widened(self, lo: float, hi: float) -> "Branches | None":
        """A table of [lo, hi] that keeps the detail of this one."""
        return _branches(self.curve, lo, hi, self.scale, self.z)

    def _solve(self, branch: Indices, z: Array, level: Array, tolerance: float) -> Array:
        """Newton's method inside a cell of the table, bisecting when it leaves or stalls."""
        first, last = self.bounds[branch], self.bounds[branch + 1]
        is_rising = self.f[last] >= self.f[first]
        lo = self.z[np.maximum(np.searchsorted(self.z, z, "left") - 1, first)]
        hi = self.z[np.minimum(np.searchsorted(self.z, z, "right"), last)]
        rows: Indices = np.arange(z.size)
        roots, previous = z.copy(), hi - lo
        for _ in range(_NEWTON_STEPS):
            excess = self.curve.value(z) - level
            is_past = (excess > 0) == is_rising
            lo, hi = np.where(is_past, lo, z), np.where(is_past, z, hi)
            step = excess / self.curve.slope(z)
            is_open = (np.abs(excess) > tolerance) & ~(np.abs(step) <= 2 * EPSILON * np.abs(z))
            is_jump = is_open & (hi - lo <= 4 * nudge(z, self.scale)) & ~(np.abs(step) < hi - lo)
            roots[rows] = z
            if is_jump.any():
                roots[rows[is_jump]] = self._nearer(lo[is_jump], hi[is_jump], level[is_jump])
            is_open &= ~is_jump
            if not is_open.any():
                break
            is_sound = (z - step > lo) & (z - step < hi) & (np.abs(step) < 0.5 * previous)
            moved = np.where(is_sound, z - step, 0.5 * (lo + hi))
            rows, is_rising = rows[is_open], is_rising[is_open]
            state = np.array([moved, lo, hi, level, abs(moved - z)])
            z, lo, hi, level, previous = state[:, is_open]
        return roots

    def _nearer(self, lo: Array, hi: Array, level: Array) -> Array:
        value = self.curve.value
        return np.where(np.abs(value(lo) - level) < np.abs(value(hi) - level), lo, hi)


def tabulate(curve: Curve, lo: float, hi: float, scale: float) -> Branches | None:
    """The branches of f around [lo, hi], or None if they are too many or f is undefined there."""
    if not hi - lo < _HUGE:
        return None
    # Round limits find the table in the cache while a fit moves m.
    unit = 2.0 ** math.frexp(max(hi - lo, 1e-12 * abs(hi)))[1] / 8
    return _cached_branches(curve, unit * math.floor(lo / unit), unit * (hi // unit + 1), scale)


def turns(curve: Curve, lo: float, hi: float, scale: float) -> Array:
    """Points that include the stationary points in [lo, hi]."""
    if curve.stationary:
        return curve.stationary(0.5 * (lo + hi))
    table = tabulate(curve, lo, hi, scale)
    return np.empty(0) if table is None else table.z[table.bounds[1:-1]]


def _branches(curve: Curve, lo: float, hi: float, scale: float, *known: Array) -> Branches | None:
    z = 0.5 * (lo + hi) + 0.5 * (hi - lo) * _GRID
    marks = [*known, curve.stationary(0.5 * (lo + hi))] if curve.stationary else [*known]
    if curve.edges is not None:
        edges = curve.edges.within(z[:1], z[-1:], _TABLE_EDGES).z
        marks += both_sides(edges, scale)
    if marks:
        z = np.unique(np.clip(np.concatenate([z, *marks]), z[0], z[-1]))
    f = np.clip(curve.value(z), -_HUGE, _HUGE)
    before, after = _reversals(f)
    if before.size >= MAX_BRANCHES or np.isnan(f).any():
        return None
    if before.size and curve.stationary is None:
        z = np.union1d(z, _extremes(curve, z[before], z[after + 1], f[before + 1] > f[before]))
        f = np.clip(curve.value(z), -_HUGE, _HUGE)
        before, after = _reversals(f)
    return Branches(curve, scale, z, f, np.concatenate([[0], after, [z.size - 1]]))


_cached_branches = lru_cache(maxsize=8)(_branches)


def _reversals(f: Array) -> tuple[Indices, Indices]:
    """The cells before and after each change of direction. Flat cells lie between them."""
    change = f[1:] - f[:-1]
    (moving,) = np.nonzero(np.abs(change) > 4 * EPSILON * np.abs(f[1:]))
    is_rising = change[moving] > 0
    (turn,) = np.nonzero(is_rising[1:] != is_rising[:-1])
    return moving[turn], moving[turn + 1]


def _extremes(curve: Curve, lo: Array, hi: Array, is_peak: np.ndarray) -> Array:
    """The peak or trough of f in each interval, by ever finer grids."""
    sign, steps = np.where(is_peak, 1.0, -1.0), np.linspace(0, 1, 65)[:, None]
    for _ in range(5):
        best = np.argmax(sign * curve.value(lo + (hi - lo) * steps), axis=0).clip(1, 63)
        lo, hi = (lo + (hi - lo) * steps[best + side, 0] for side in (-1, 1))
    return 0.5 * (lo + hi)
