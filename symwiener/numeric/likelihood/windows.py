"""Where, on each branch of the sensor, a sample's likelihood integrand is not negligible."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from symwiener.numeric.arrays import EPSILON, Array, Indices, joined
from symwiener.numeric.laws import UnitDensity
from symwiener.numeric.likelihood.curve import Branches, Curve, rounding, tabulate

_USUAL_COST = 30  # the first table serves every sample whose best point costs less
_WIDENINGS = 20  # each bolder than the last, to 1e63 times the first table
_SPLITS = 7
_SLACK = 0.1  # of σe: how exactly a soft window is placed
SAME_LEVEL = 1e-12  # with no e, outputs that agree this well are equal


@dataclass(frozen=True)
class ScaledDensity:
    """A law with a density, at zero mean."""

    unit: UnitDensity
    std: float

    def log(self, value: Array) -> Array:
        return self.unit.log(value / self.std) - np.log(self.std)


class Windows(NamedTuple):
    """Intervals of z, each on one branch. A sample may own any number of them."""

    owner: Indices
    lo: Array
    hi: Array
    root: Array  # for an e with a cusp, where f(z) = y; otherwise any point
    radius: Array  # no z further than this from m matters; NaN where the search gave up

    def take(self, rows: Any) -> "Windows":
        return Windows(*(np.asarray(column)[rows] for column in self))


def find_windows(
    curve: Curve, v: ScaledDensity, e: ScaledDensity, m: Array, y: Array, depth: float
) -> Windows:
    """The windows outside which the integrand holds under exp(-depth) of the whole."""
    radius = 1.01 * v.std * float(v.unit.reach(np.float64(depth + _USUAL_COST)))
    return joined(list(_search(curve, v, e, np.arange(m.size), m, y, depth, radius)))


def _search(
    curve: Curve,
    v: ScaledDensity,
    e: ScaledDensity,
    owner: Indices,
    m: Array,
    y: Array,
    depth: float,
    radius: float,
    splits: int = _SPLITS,
) -> Iterator[Windows]:
    """Tabulate f around the samples, and ever more widely around those that need it."""
    table = tabulate(curve, m.min() - radius, m.max() + radius, v.std)
    if table is None:
        is_low = m < 0.5 * m.min() + 0.5 * m.max()
        if splits and is_low.any() and np.ptp(m) > radius:  # each half may see few enough branches
            for half in (is_low, ~is_low):
                samples = owner[half], m[half], y[half]
                yield from _search(curve, v, e, *samples, depth, radius, splits - 1)
        else:
            yield Windows(owner, m, m, m, np.full(m.size, np.nan))
        return
    for attempt in range(_WIDENINGS + 1):
        windows, needed = _windows(table, v, e, m, y, depth)
        is_short = needed > np.minimum(m - table.z[0], table.z[-1] - m)
        wider = None
        if is_short.any() and attempt < _WIDENINGS:
            m, y, radius = m[is_short], y[is_short], 2 ** (attempt + 1) * radius
            wider = table.widened(m.min() - radius, m.max() + radius)
        if wider is None:
            yield windows._replace(owner=owner[windows.owner])
            return
        windows = windows.take(~is_short[windows.owner])
        yield windows._replace(owner=owner[windows.owner])
        owner, table = owner[is_short], wider


def _windows(
    table: Branches, v: ScaledDensity, e: ScaledDensity, m: Array, y: Array, depth: float
) -> tuple[Windows, Array]:
    """The windows within one table, and how far from m each sample needs that table to go.

    Any one point bounds the least cost from above. Where either noise alone costs `depth` more
    than that bound, the integrand is negligible, and on a monotone branch the rest is an interval.
    """
    lo, hi = table.domain
    if v.unit.is_bounded:
        lo = np.maximum(lo, m - v.unit.support * v.std)
        hi = np.minimum(hi, m + v.unit.support * v.std)
    if e.std == 0 or e.unit.is_bounded:
        lo, hi = _possible(table, e, y, lo, hi)
        cost = v.unit.cost((np.minimum(np.maximum(m, lo), hi) - m) / v.std)
        # The margin is for a distant but flat branch, which can outweigh a near and steep one.
        budget = np.where(lo <= hi, cost, np.inf).min(axis=0) + depth + (e.std == 0) * depth
    else:
        budget = _cost_bound(table, v, e, m, y, lo, hi) + depth
        reach = e.std * (e.unit.reach(budget) + _SLACK) + 32 * EPSILON * np.abs(y)
        first, last = _preimage(table, y, reach, _SLACK * e.std)
        pad = 32 * EPSILON * np.minimum(np.abs(first), np.abs(last))
        is_met = np.abs(table.attainable(y) - y) <= reach
        lo, hi = np.maximum(lo, first - pad), np.where(is_met, np.minimum(hi, last + pad), -np.inf)
    radius = v.std * v.unit.reach(budget)
    lo, hi = np.maximum(lo, m - radius), np.minimum(hi, m + radius)
    root = table.invert(y, 0.0) if e.std > 0 and e.unit.has_cusp else lo
    is_open = ~(lo > hi)
    owner = np.nonzero(is_open)[1]
    return Windows(owner, lo[is_open], hi[is_open], root[is_open], radius[owner]), radius


def _preimage(table: Branches, y: Array, reach: Array, tolerance: float) -> tuple[Array, Array]:
    """The interval of each branch on which f is within `reach` of y, if there is one."""
    ends = table.invert(np.concatenate([y - reach, y + reach]), tolerance)
    below, above = ends[:, : y.size], ends[:, y.size :]
    return np.minimum(below, above), np.maximum(below, above)


def _possible(
    table: Branches, e: ScaledDensity, y: Array, lo: Array, hi: Array
) -> tuple[Array, Array]:
    """Narrow [lo, hi] to the z from which a bounded or absent e can reach y."""
    reach = e.unit.support * e.std if e.std else SAME_LEVEL * np.abs(y) + 1e-300
    first, last = _preimage(table, y, reach + 0 * y, 0.0)
    middle = 0.5 * (first + last)
    miss = np.abs(table.curve.value(middle) - y) - rounding(middle, y, table.curve.slope(middle))
    return np.maximum(lo, first), np.where(miss <= reach, np.minimum(hi, last), -np.inf)


def _cost_bound(
    table: Branches, v: ScaledDensity, e: ScaledDensity, m: Array, y: Array, lo: Array, hi: Array
) -> Array:
    """The cost of the better of two points: straight above m, and level with y."""
    curve = table.curve
    # Stopping half a σe short of y finds the near end of a flat stretch.
    level = table.attainable(y)
    level += np.minimum(np.maximum(curve.value(m) - level, -0.5 * e.std), 0.5 * e.std)
    z = np.minimum(np.maximum(table.invert(level, _SLACK * e.std), lo), hi)
    z = np.concatenate([np.where(lo <= hi, z, m), m[None]])
    slope = curve.slope(z)
    miss = np.maximum(np.abs(y - curve.value(z)) - rounding(z, y, slope), 0)
    cost = v.unit.cost((z - m) / v.std) + e.unit.cost(miss / e.std)
    # A narrow spike holds little mass, so that dearer points can rival it.
    cost += np.log(np.fmax(np.abs(slope) * (v.std / e.std), 1))
    return np.fmin.reduce(cost) * (1 + 1e-13)
