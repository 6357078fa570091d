"""The exact density of y = f(m + v) + e, and its scores.

p(y | m) = ∫ p_e(y - f(z)) p_v(z - m) dz is a sum of terms: panels of the integral, or points
where a noise is absent or discrete. Limits that move with a parameter add terms with no mass.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre

from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.laws import GAUSSIAN
from symwiener.numeric.likelihood.curve import Curve, rounding
from symwiener.numeric.likelihood.cuts import as_panels, at_cusps, at_edges, spans, without_slivers
from symwiener.numeric.likelihood.edges import Listed, nudge
from symwiener.numeric.likelihood.panels import (
    AFTER_QUICK,
    EXACT,
    QUICK,
    Panels,
    Rule,
    Values,
    averages,
    integrate,
    joined,
)
from symwiener.numeric.likelihood.windows import SAME_LEVEL, Noise, Windows, find_windows

# The coordinates of a score. The sensor's parameters follow, from SENSOR on.
M, Y, LOG_STD_V, LOG_STD_E, SENSOR = range(5)

_MAX_AMPLIFICATION = 100  # of the quick rule's error by a score
_CHUNK = 2048  # samples at a time, which bounds the memory
_STEPS = 128  # of a fine quantiser, that stand for all those in a panel
_SECANT_NODES, _SECANT_WEIGHTS = legendre.leggauss(4)


class Terms(NamedTuple):
    """`exp(log_unit) * totals`: each term's mass, then its derivative in each wanted coordinate."""

    owner: Indices
    log_unit: Array
    totals: Array


@dataclass(frozen=True)
class Channel:
    """The way from m to y at fixed parameters, with both noises at zero mean."""

    curve: Curve
    v: Noise
    e: Noise
    atoms: tuple[float, ...]  # the values of v / σv, where v is discrete or absent
    wanted: tuple[int, ...]  # the coordinates in which to differentiate, in rising order

    @property
    def exists(self) -> bool:
        """Whether y has a density: some noise must be continuous, and each of a finite size."""
        return self.v.std + self.e.std < np.inf and (self.e.std > 0 or not self.atoms)

    @property
    def is_gaussian(self) -> bool:
        return self.v.unit is self.e.unit is GAUSSIAN and not self.atoms and self.e.std > 0

    def without_scores(self) -> "Channel":
        return replace(self, wanted=())

    def evaluate(self, m: Array, y: Array, rule: Rule) -> tuple[Array, Array]:
        """log p(y | m), and its derivative in each wanted coordinate."""
        order = np.argsort(y)  # tables are searched much faster in order
        terms = []
        for start in range(0, m.size, _CHUNK):
            part = order[start : start + _CHUNK]
            found = self._all_terms(m[part], y[part], rule)
            terms += [one._replace(owner=part[one.owner]) for one in found]
        owner, log_unit, totals = joined(terms)
        return averages(owner, log_unit, totals, m.size)

    def amplification(self, m: Array) -> float:
        """How far the scores magnify an error: they cancel where one noise dwarfs the other."""
        m, wanted = m[:: max(m.size // 32, 1)], self.wanted
        above, below = self.curve.value(np.array([m + self.v.std, m - self.v.std]))
        ratio = 0.5 * np.abs(above - below).sum() / (m.size * self.e.std)
        v_power = 1 + (LOG_STD_V in wanted)
        e_power = 2 if LOG_STD_E in wanted else int(Y in wanted or wanted[-1] >= SENSOR)
        return max(ratio**e_power, ratio**-v_power)

    def rule_for_scores(self, m: Array) -> Rule:
        return QUICK if self.amplification(m) < _MAX_AMPLIFICATION else EXACT

    def _all_terms(self, m: Array, y: Array, rule: Rule) -> Iterator[Terms]:
        if self.atoms:
            yield from (self._atom(m, y, atom) for atom in self.atoms)
            return
        windows = find_windows(self.curve, self.v, self.e, m, y, rule.depth)
        if (is_lost := np.isnan(windows.radius)).any():
            yield self._terms(windows.owner[is_lost], windows.radius[is_lost], 1.0, {})
            windows = windows.take(~is_lost)
        if self.e.std == 0:
            yield from self._without_e(windows, m, y)
            return
        panels = as_panels(windows, m)
        if self.e.unit.is_bounded:
            panels, limits = self._limits_of_e(panels, m, y)
            yield limits
        panels = at_cusps(panels, np.arange(panels.lo.size), self._cusps(windows, m))
        if self.curve.edges is not None:
            panels = at_edges(panels, self._edges(panels, m, y))
            panels = without_slivers(panels, m.size, self.v.std)
        yield self._integral(panels, m, y, rule)
        if self.v.unit.is_bounded:
            yield from (self._limit_of_v(m, y, side) for side in (-1, 1))
        if self.curve.edges is not None and self.wanted and self.wanted[-1] >= SENSOR:
            yield from self._jumps(windows, m, y)

    def _terms(
        self,
        owner: Indices,
        log_unit: Array,
        mass: Any,
        derivatives: dict[int, Any],
        sensor: Iterable[Any] = (),
    ) -> Terms:
        derivatives = derivatives | dict(enumerate(sensor, SENSOR))
        totals = np.empty((1 + len(self.wanted), owner.size))
        totals[0] = mass
        for row, coordinate in enumerate(self.wanted, 1):
            totals[row] = derivatives.get(coordinate, 0.0)
        return Terms(owner, log_unit, totals)

    def _atom(self, m: Array, y: Array, atom: float) -> Terms:
        """One value of a discrete v: the term is p_e(y - f(m + v))."""
        z = m + atom * self.v.std
        residual = y - self.curve.value(z)
        pull = self.e.unit.pull(residual / self.e.std) / self.e.std
        d_m = pull * self.curve.slope(z)
        return self._terms(
            np.arange(m.size),
            self.e.log(residual) - np.log(len(self.atoms)),
            1.0,
            {M: d_m, Y: -pull, LOG_STD_V: d_m * atom * self.v.std, LOG_STD_E: pull * residual - 1},
            (pull * row for row in self.curve.gradient(z)),
        )

    def _cusps(self, windows: Windows, m: Array) -> list[Array]:
        """Where in each window the density of v, and that of e, has a cusp."""
        places = (self.v, m[windows.owner]), (self.e, windows.root)
        return [z for noise, z in places if noise.unit.has_cusp]

    def _edges(self, panels: Panels, m: Array, y: Array) -> Listed:
        """The edges in each panel, less any steps of a quantiser that hold no mass."""
        assert self.curve.edges is not None
        v, e = self.v, self.e

        def cost(rows: Indices, z: Array) -> Array:
            gap, owner = nudge(z, v.std), panels.owner[rows]
            miss = np.abs(y[owner] - self.curve.value(np.array([z - gap, z + gap]))).min(axis=0)
            return v.unit.cost((z - m[owner]) / v.std) + e.unit.cost(miss / e.std)

        lo, hi = panels.anchor + panels.lo, panels.anchor + panels.hi
        return self.curve.edges.within(lo, hi, _STEPS, cost if e.std else None)

    def _integral(self, panels: Panels, m: Array, y: Array, rule: Rule) -> Terms:
        finer = AFTER_QUICK if rule is QUICK else rule
        sums = integrate(panels, partial(self._integrand, m, y), rule, finer)
        totals, std_v, std_e = sums.totals, self.v.std, self.e.std
        for row, coordinate in enumerate(self.wanted, 1):
            if coordinate in (LOG_STD_V, LOG_STD_E):
                totals[row] -= totals[0]
            else:
                totals[row] /= {M: std_v, Y: -std_e}.get(coordinate, std_e)
        log_peak = np.log(self.v.unit.peak / std_v) + np.log(self.e.unit.peak / std_e)
        return Terms(sums.panels.owner, sums.log_unit + log_peak, totals)

    def _integrand(self, m: Array, y: Array, panels: Panels, rule: Rule) -> Values:
        """The cost in a = v/σv and r = e/σe, and the scores up to constant factors."""
        z, level = panels.nodes(rule, panels.anchor), y[panels.owner]
        a = panels.nodes(rule, panels.anchor - m[panels.owner], self.v.std, rule.precision)
        r = level - self.curve.value(z)
        if rule is not QUICK:
            self._sharpen(r, level, panels.anchor, panels.nodes(rule))
        r *= 1 / self.e.std
        r = r.astype(rule.precision, copy=False)
        cost = self.v.unit.cost(a)
        cost += self.e.unit.cost(r)

        def weighted(weight: Array) -> Iterator[Array]:
            by_v = weight * self.v.unit.pull(a) if self.wanted else weight
            by_e = weight * self.e.unit.pull(r) if set(self.wanted) - {M, LOG_STD_V} else weight
            gradient = self.curve.gradient(z) if self.wanted and self.wanted[-1] >= SENSOR else ()
            factors = [(by_v,), (by_e,), (by_v, a), (by_e, r), *((by_e, row) for row in gradient)]
            for first, *others in (factors[coordinate] for coordinate in self.wanted):
                yield first * others[0] if others else first

        # Only a sensor that is no polynomial can take a whole step between two nodes.
        return Values(cost, None if self.curve.stationary else r, weighted)

    def _sharpen(self, residual: Array, level: Array, anchor: Array, offsets: Array) -> None:
        """Where the rounding of y - f(z) shows against σe, integrate f′ from the anchor instead.

        The one rounding left, at the anchor, acts as a change of y in its last digits.
        """
        noise = rounding(anchor, level, self.curve.slope(anchor))
        (noisy,) = np.nonzero(noise > 1e-12 * self.e.std)
        if noisy.size:
            anchor, half, direct = anchor[noisy], 0.5 * offsets[:, noisy], residual[:, noisy]
            rise = half * sum(
                weight * self.curve.slope(anchor + (1 + node) * half)
                for node, weight in zip(_SECANT_NODES, _SECANT_WEIGHTS, strict=True)
            )
            start, noise = level[noisy] - self.curve.value(anchor), noise[noisy]
            sharp = np.where(np.abs(start) > noise, start, 0) - rise
            residual[:, noisy] = np.where(np.abs(sharp - direct) <= 2 * noise, sharp, direct)

    def _limits_of_e(self, panels: Panels, m: Array, y: Array) -> tuple[Panels, Terms]:
        """Place the ends at which a bounded e runs out exactly, and differentiate them."""
        level, limit = y[panels.owner], self.e.unit.support * self.e.std
        offsets = np.array([panels.lo, panels.hi])
        z = panels.anchor + offsets
        residual, slope = level - self.curve.value(z), self.curve.slope(z)
        self._sharpen(residual, level, panels.anchor, offsets)
        side = np.sign(slope) * [[1], [-1]]
        excess = residual - side * limit
        is_limit = (slope != 0) & (np.abs(excess) <= 2 * rounding(z, abs(level) + limit, slope))
        offsets += np.where(is_limit, excess / slope, 0)
        owner, z, side = panels.owner[np.nonzero(is_limit)[1]], z[is_limit], side[is_limit]
        log_unit = self.v.log(z - m[owner]) - np.log(2 * limit * np.abs(slope[is_limit]))
        sensor = (side * row for row in self.curve.gradient(z))
        terms = self._terms(owner, log_unit, 0.0, {Y: -side, LOG_STD_E: limit}, sensor)
        return panels._replace(lo=offsets[0], hi=offsets[1]), terms

    def _limit_of_v(self, m: Array, y: Array, side: int) -> Terms:
        limit = self.v.unit.support * self.v.std
        log_unit = self.e.log(y - self.curve.value(m + side * limit)) - np.log(2 * limit)
        return self._terms(np.arange(m.size), log_unit, 0.0, {M: side, LOG_STD_V: limit})

    def _jumps(self, windows: Windows, m: Array, y: Array) -> Iterator[Terms]:
        """Leibniz's rule: a moving edge trades the integrand on its right for that on its left."""
        cusps = [z + 8 * nudge(z, self.v.std) for z in self._cusps(windows, m)]  # clear of edges
        panels = at_cusps(spans(windows, m.size, self.v.std), windows.owner, cusps)
        rows, z, gradient, _, copies = self._edges(panels, m, y)
        owner = panels.owner[rows]
        log_v = self.v.log(z - m[owner]) + np.log(copies)
        for side in (-1, 1):
            beside = z + side * nudge(z, self.v.std)
            residual, slope = y[owner] - self.curve.value(beside), self.curve.slope(beside)
            if self.e.std:
                log_e = self.e.log(residual + slope * (beside - z))
            else:
                is_on_flat = (slope == 0) & (np.abs(residual) <= SAME_LEVEL * np.abs(y[owner]))
                log_e = np.where(is_on_flat, 0, -np.inf)
            yield self._terms(owner, log_v + log_e, 0.0, {}, -side * gradient)

    def _without_e(self, windows: Windows, m: Array, y: Array) -> Iterator[Terms]:
        """A flat stretch at the level y is a point mass, which outweighs any density."""
        z = 0.5 * (windows.lo + windows.hi)
        is_flat = (self.curve.slope(z) == 0) & (windows.hi > windows.lo)
        is_root = ~np.isin(windows.owner, windows.owner[is_flat])
        yield self._roots(windows.owner[is_root], z[is_root], m)
        flats = windows.take(is_flat)
        yield self._flats(flats, m)
        if self.curve.edges is not None:
            yield from self._jumps(flats, m, y)

    def _roots(self, owner: Indices, z: Array, m: Array) -> Terms:
        """The density p_v(z - m) / |f′(z)| at z = f⁻¹(y), as in the 2018 paper."""
        v, slope = z - m[owner], self.curve.slope(z)
        pull = self.v.unit.pull(v / self.v.std) / self.v.std
        curvature, *slope_gradient = self.curve.slope_gradient(z)
        d_y = -(pull + curvature / slope) / slope
        pairs = zip(self.curve.gradient(z), slope_gradient, strict=True)
        return self._terms(
            owner,
            self.v.log(v) - np.log(np.abs(slope)),
            1.0,
            {M: pull, Y: d_y, LOG_STD_V: pull * v - 1},
            (-d_y * of_value - of_slope / slope for of_value, of_slope in pairs),
        )

    def _flats(self, flats: Windows, m: Array) -> Terms:
        centre, std = m[flats.owner], self.v.std
        ends = np.array([flats.lo, flats.hi])
        v = ends - centre
        log_mass = self.v.unit.log_mass(v[0] / std, v[1] / std)
        # An end that was set by the reach of v lies where v has no more mass to gain or lose.
        is_edge = ends != [centre - flats.radius, centre + flats.radius]
        flow = np.where(is_edge, np.exp(self.v.log(v) - log_mass), 0) * [[1], [-1]]
        derivatives = {M: flow.sum(axis=0), LOG_STD_V: (flow * v).sum(axis=0)}
        return self._terms(flats.owner, log_mass, 1.0, derivatives)
