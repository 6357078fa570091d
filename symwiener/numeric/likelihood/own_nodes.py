"""The density and its scores under any laws, on nodes that each sample has to itself.

p(y | m) = ∫ p_e(y - f(z)) p_v(z - m) dz is a sum of terms: panels of the integral, or points
where a noise is absent or discrete. Limits that move with a parameter add terms with no mass.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre

from symwiener.numeric.arrays import EPSILON, Array, Indices, joined
from symwiener.numeric.batches import slices
from symwiener.numeric.likelihood.channel import LOG_STD_E, LOG_STD_V, SENSOR, Channel, M, Y
from symwiener.numeric.likelihood.curve import rounding
from symwiener.numeric.likelihood.cuts import as_panels, at_cusps, at_edges, spans, without_slivers
from symwiener.numeric.likelihood.edges import Listed, both_sides, nudge
from symwiener.numeric.likelihood.panels import (
    AFTER_QUICK,
    QUICK,
    PanelRule,
    Panels,
    Values,
    averages,
    integrate,
)
from symwiener.numeric.likelihood.windows import SAME_LEVEL, Windows, find_windows

_CHUNK = 2048  # samples at a time, which bounds the memory
_STEPS = 128  # of a fine quantiser, that stand for all those in a panel
_SECANT_NODES, _SECANT_WEIGHTS = legendre.leggauss(4)


class IntegralTerms(NamedTuple):
    """`exp(log_unit) * totals`: each term's mass, then its derivative in each wanted coordinate."""

    owner: Indices
    log_unit: Array
    totals: Array


def evaluate(channel: Channel, m: Array, y: Array, rule: PanelRule) -> tuple[Array, Array]:
    """log p(y | m), and its derivative in each wanted coordinate."""
    order = np.argsort(y)  # tables are searched much faster in order
    terms = []
    for part in (order[chunk] for chunk in slices(m.size, _CHUNK)):
        found = _all_terms(channel, m[part], y[part], rule)
        terms += [one._replace(owner=part[one.owner]) for one in found]
    owner, log_unit, totals = joined(terms)
    return averages(owner, log_unit, totals, m.size)


def _all_terms(channel: Channel, m: Array, y: Array, rule: PanelRule) -> Iterator[IntegralTerms]:
    if channel.atoms:
        yield from (_atom(channel, m, y, atom) for atom in channel.atoms)
        return
    windows = find_windows(channel.curve, channel.v, channel.e, m, y, rule.depth)
    if (is_lost := np.isnan(windows.radius)).any():
        yield _terms(channel, windows.owner[is_lost], windows.radius[is_lost], 1.0, {})
        windows = windows.take(~is_lost)
    if channel.e.std == 0:
        yield from _without_e(channel, windows, m, y)
        return
    panels = as_panels(windows, m)
    if channel.e.unit.is_bounded:
        panels, limits = _limits_of_e(channel, panels, m, y)
        yield limits
    panels = at_cusps(panels, np.arange(panels.lo.size), _cusps(channel, windows, m))
    if channel.curve.edges is not None:
        panels = at_edges(panels, _edges(channel, panels, m, y))
        panels = without_slivers(panels, m.size, channel.v.std)
    yield _integral(channel, panels, m, y, rule)
    if channel.v.unit.is_bounded:
        yield from (_limit_of_v(channel, m, y, side) for side in (-1, 1))
    if channel.curve.edges is not None and channel.wants_sensor:
        yield from _jumps(channel, windows, m, y)


def _terms(
    channel: Channel,
    owner: Indices,
    log_unit: Array,
    mass: Any,
    derivatives: dict[int, Any],
    sensor: Iterable[Any] = (),
) -> IntegralTerms:
    derivatives = derivatives | dict(enumerate(sensor, SENSOR))
    totals = np.empty((1 + len(channel.wanted), owner.size))
    totals[0] = mass
    for row, coordinate in enumerate(channel.wanted, 1):
        totals[row] = derivatives.get(coordinate, 0.0)
    return IntegralTerms(owner, log_unit, totals)


def _atom(channel: Channel, m: Array, y: Array, atom: float) -> IntegralTerms:
    """One value of a discrete v: the term is p_e(y - f(m + v))."""
    z = m + atom * channel.v.std
    residual = y - channel.curve.value(z)
    pull = channel.e.unit.pull(residual / channel.e.std) / channel.e.std
    d_m = pull * channel.curve.slope(z)
    return _terms(
        channel,
        np.arange(m.size),
        channel.e.log(residual) - np.log(len(channel.atoms)),
        1.0,
        {M: d_m, Y: -pull, LOG_STD_V: d_m * atom * channel.v.std, LOG_STD_E: pull * residual - 1},
        (pull * row for row in channel.curve.gradient(z)),
    )


def _cusps(channel: Channel, windows: Windows, m: Array) -> list[Array]:
    """Where in each window the density of v, and that of e, has a cusp."""
    places = (channel.v, m[windows.owner]), (channel.e, windows.root)
    return [z for noise, z in places if noise.unit.has_cusp]


def _edges(channel: Channel, panels: Panels, m: Array, y: Array) -> Listed:
    """The edges in each panel, less any steps of a quantiser that hold no mass."""
    assert channel.curve.edges is not None
    v, e = channel.v, channel.e

    def cost(rows: Indices, z: Array) -> Array:
        sides, owner = np.array(both_sides(z, v.std)), panels.owner[rows]
        miss = np.abs(y[owner] - channel.curve.value(sides)).min(axis=0)
        return v.unit.cost((z - m[owner]) / v.std) + e.unit.cost(miss / e.std)

    lo, hi = panels.anchor + panels.lo, panels.anchor + panels.hi
    return channel.curve.edges.within(lo, hi, _STEPS, cost if e.std else None)


def _integral(
    channel: Channel, panels: Panels, m: Array, y: Array, rule: PanelRule
) -> IntegralTerms:
    finer = AFTER_QUICK if rule is QUICK else rule
    sums = integrate(panels, partial(_integrand, channel, m, y), rule, finer)
    totals, std_v, std_e = sums.totals, channel.v.std, channel.e.std
    for row, coordinate in enumerate(channel.wanted, 1):
        if coordinate in (LOG_STD_V, LOG_STD_E):
            totals[row] -= totals[0]
        else:
            totals[row] /= {M: std_v, Y: -std_e}.get(coordinate, std_e)
    log_peak = np.log(channel.v.unit.peak / std_v) + np.log(channel.e.unit.peak / std_e)
    return IntegralTerms(sums.panels.owner, sums.log_unit + log_peak, totals)


def _integrand(channel: Channel, m: Array, y: Array, panels: Panels, rule: PanelRule) -> Values:
    """The cost in a = v/σv and r = e/σe, and the scores up to constant factors."""
    z, level = panels.nodes(rule, panels.anchor), y[panels.owner]
    a = panels.nodes(rule, panels.anchor - m[panels.owner], channel.v.std, rule.precision)
    r = level - channel.curve.value(z)
    if rule is not QUICK:
        _sharpen(channel, r, level, panels.anchor, panels.nodes(rule))
    r *= 1 / channel.e.std
    r = r.astype(rule.precision, copy=False)
    cost = channel.v.unit.cost(a)
    cost += channel.e.unit.cost(r)

    def weighted(weight: Array) -> Iterator[Array]:
        by_v = weight * channel.v.unit.pull(a) if channel.wanted else weight
        by_e = weight * channel.e.unit.pull(r) if set(channel.wanted) - {M, LOG_STD_V} else weight
        gradient = channel.curve.gradient(z) if channel.wants_sensor else ()
        factors = [(by_v,), (by_e,), (by_v, a), (by_e, r), *((by_e, row) for row in gradient)]
        for first, *others in (factors[coordinate] for coordinate in channel.wanted):
            yield first * others[0] if others else first

    # Only a sensor that is no polynomial can take a whole step between two nodes.
    probe = None if channel.curve.stationary else r
    size = np.abs(level) + np.abs(y).mean()  # a level of zero may be a difference of larger terms
    return Values(cost, probe, weighted, 4 * EPSILON * size / channel.e.std)


def _sharpen(
    channel: Channel, residual: Array, level: Array, anchor: Array, offsets: Array
) -> None:
    """Where the rounding of y - f(z) shows against σe, integrate f′ from the anchor instead.

    The one rounding left, at the anchor, acts as a change of y in its last digits.
    """
    noise = rounding(anchor, level, channel.curve.slope(anchor))
    (noisy,) = np.nonzero(noise > 1e-12 * channel.e.std)
    if noisy.size:
        anchor, half, direct = anchor[noisy], 0.5 * offsets[:, noisy], residual[:, noisy]
        rise = half * sum(
            weight * channel.curve.slope(anchor + (1 + node) * half)
            for node, weight in zip(_SECANT_NODES, _SECANT_WEIGHTS, strict=True)
        )
        start, noise = level[noisy] - channel.curve.value(anchor), noise[noisy]
        sharp = np.where(np.abs(start) > noise, start, 0) - rise
        residual[:, noisy] = np.where(np.abs(sharp - direct) <= 2 * noise, sharp, direct)


def _limits_of_e(
    channel: Channel, panels: Panels, m: Array, y: Array
) -> tuple[Panels, IntegralTerms]:
    """Place the ends at which a bounded e runs out exactly, and differentiate them."""
    level, limit = y[panels.owner], channel.e.unit.support * channel.e.std
    offsets = np.array([panels.lo, panels.hi])
    z = panels.anchor + offsets
    residual, slope = level - channel.curve.value(z), channel.curve.slope(z)
    _sharpen(channel, residual, level, panels.anchor, offsets)
    side = np.sign(slope) * [[1], [-1]]
    excess = residual - side * limit
    is_limit = (slope != 0) & (np.abs(excess) <= 2 * rounding(z, abs(level) + limit, slope))
    offsets += np.where(is_limit, excess / slope, 0)
    owner, z, side = panels.owner[np.nonzero(is_limit)[1]], z[is_limit], side[is_limit]
    log_unit = channel.v.log(z - m[owner]) - np.log(2 * limit * np.abs(slope[is_limit]))
    sensor = (side * row for row in channel.curve.gradient(z))
    terms = _terms(channel, owner, log_unit, 0.0, {Y: -side, LOG_STD_E: limit}, sensor)
    return panels._replace(lo=offsets[0], hi=offsets[1]), terms


def _limit_of_v(channel: Channel, m: Array, y: Array, side: int) -> IntegralTerms:
    limit = channel.v.unit.support * channel.v.std
    log_unit = channel.e.log(y - channel.curve.value(m + side * limit)) - np.log(2 * limit)
    return _terms(channel, np.arange(m.size), log_unit, 0.0, {M: side, LOG_STD_V: limit})


def _jumps(channel: Channel, windows: Windows, m: Array, y: Array) -> Iterator[IntegralTerms]:
    """Leibniz's rule: a moving edge trades the integrand on its right for that on its left."""
    cusps = [z + 8 * nudge(z, channel.v.std) for z in _cusps(channel, windows, m)]  # clear of edges
    panels = at_cusps(spans(windows, m.size, channel.v.std), windows.owner, cusps)
    rows, z, gradient, _, copies = _edges(channel, panels, m, y)
    owner = panels.owner[rows]
    log_v = channel.v.log(z - m[owner]) + np.log(copies)
    for side, beside in zip((-1, 1), both_sides(z, channel.v.std), strict=True):
        residual, slope = y[owner] - channel.curve.value(beside), channel.curve.slope(beside)
        if channel.e.std:
            log_e = channel.e.log(residual + slope * (beside - z))
        else:
            is_on_flat = (slope == 0) & (np.abs(residual) <= SAME_LEVEL * np.abs(y[owner]))
            log_e = np.where(is_on_flat, 0, -np.inf)
        yield _terms(channel, owner, log_v + log_e, 0.0, {}, -side * gradient)


def _without_e(channel: Channel, windows: Windows, m: Array, y: Array) -> Iterator[IntegralTerms]:
    """A flat stretch at the level y is a point mass, which outweighs any density."""
    z = 0.5 * (windows.lo + windows.hi)
    is_flat = (channel.curve.slope(z) == 0) & (windows.hi > windows.lo)
    is_root = ~np.isin(windows.owner, windows.owner[is_flat])
    yield _roots(channel, windows.owner[is_root], z[is_root], m)
    flats = windows.take(is_flat)
    yield _flats(channel, flats, m)
    if channel.curve.edges is not None:
        yield from _jumps(channel, flats, m, y)


def _roots(channel: Channel, owner: Indices, z: Array, m: Array) -> IntegralTerms:
    """The density p_v(z - m) / |f′(z)| at z = f⁻¹(y), as in the 2018 paper."""
    v, slope = z - m[owner], channel.curve.slope(z)
    pull = channel.v.unit.pull(v / channel.v.std) / channel.v.std
    curvature, *slope_gradient = channel.curve.slope_gradient(z)
    d_y = -(pull + curvature / slope) / slope
    pairs = zip(channel.curve.gradient(z), slope_gradient, strict=True)
    return _terms(
        channel,
        owner,
        channel.v.log(v) - np.log(np.abs(slope)),
        1.0,
        {M: pull, Y: d_y, LOG_STD_V: pull * v - 1},
        (-d_y * of_value - of_slope / slope for of_value, of_slope in pairs),
    )


def _flats(channel: Channel, flats: Windows, m: Array) -> IntegralTerms:
    centre, std = m[flats.owner], channel.v.std
    ends = np.array([flats.lo, flats.hi])
    v = ends - centre
    log_mass = channel.v.unit.log_mass(v[0] / std, v[1] / std)
    # An end that was set by the reach of v lies where v has no more mass to gain or lose.
    is_edge = ends != [centre - flats.radius, centre + flats.radius]
    flow = np.where(is_edge, np.exp(channel.v.log(v) - log_mass), 0) * [[1], [-1]]
    derivatives = {M: flow.sum(axis=0), LOG_STD_V: (flow * v).sum(axis=0)}
    return _terms(channel, flats.owner, log_mass, 1.0, derivatives)
