"""Integrals over y given m, on panels that each value of m has to itself."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.batches import slices
from symwiener.numeric.likelihood.channel import Channel, ScaledLaw
from symwiener.numeric.likelihood.marginal import evaluate
from symwiener.numeric.likelihood.panels import Panels, Sums, Values, averages, integrate
from symwiener.numeric.predictor.edges import nudge

_V_COSTS = np.array([2.0, 8.0, 22.0])  # panels in y start at the images of these values of v
_E_COST = 22.0
_FAINT_E = 1e-8  # of the spread of y: stands in for an absent e, and smooths its point masses
_POLE_SCALES = 8.0 ** np.arange(12)
_MOST_STEPS = 2048
BATCH = 64  # values of m


def score_products(channel: Channel, m: Array) -> Array:
    """E[score score′] in the channel's wanted coordinates, as (wanted, wanted, m)."""
    channel = with_density(channel, m)
    rows, columns = np.triu_indices(len(channel.wanted))
    result = np.empty((len(channel.wanted), len(channel.wanted), m.size))
    for batch in slices(m.size, BATCH):
        panels, log_unit, totals = over_outputs(channel, m[batch])
        means = averages(panels.owner, log_unit, totals, m[batch].size)[1]
        result[rows, columns, batch] = result[columns, rows, batch] = means
    return result


def over_outputs(channel: Channel, m: Array) -> Sums:
    """The integral of p(y | m), and of each product of two scores, on panels in y."""
    depth = channel.depth_for_scores(m)

    def integrand(panels: Panels) -> Values:
        y = panels.nodes
        log_p, scores = evaluate(channel, np.tile(m[panels.owner], len(y)), y.ravel(), depth)
        scores = np.where(log_p > -np.inf, scores, 0).reshape(len(scores), *y.shape)
        pairs = list(combinations_with_replacement(scores, 2))
        # The sum of the squared scores, each in its own units, shows wherever one of them turns.
        squares, mass = scores * scores, np.exp(log_p.reshape(y.shape) + panels.log_unit)
        unit = np.tensordot(squares, mass / mass.sum())
        return Values(
            np.minimum(-log_p, 1e300).reshape(y.shape),
            np.tensordot(np.where(unit > 0, 1 / unit, 0), squares, 1) if pairs else None,
            lambda weight: (weight * first * second for first, second in pairs),
        )

    return integrate(_first_panels(channel, m), integrand)


def _first_panels(channel: Channel, m: Array) -> Panels:
    """Cut y at the images of a few values of v, and around each level where p changes fast."""
    value, e = channel.curve.value, channel.e
    blur = e.std * e.unit.reach(np.float64(_E_COST))
    images = value(m + v_points(channel)[:, None])
    every, lowest, highest = np.arange(m.size), images.min(axis=0), images.max(axis=0)
    cuts = [(every, level) for level in images]
    for owner, level in ((every, lowest), (every, highest), *_steps(channel, m)):
        cuts += [(owner, level + side * blur) for side in (-1, 0, 1)]
    # Where f′ = 0 the density of f(z) has a pole, which decays over many multiples of the blur.
    owner, level = _poles(channel, m)
    for distance in (0, *blur * _POLE_SCALES, *-blur * _POLE_SCALES):
        is_inside = np.abs(distance) <= blur + 0.01 * (highest - lowest)[owner]
        cuts.append((owner[is_inside], level[is_inside] + distance))
    owner, y = map(np.concatenate, zip(*cuts, strict=True))
    if not (e.unit.is_bounded or e.unit.has_cusp):
        y = np.round(y / (2 * e.std)) * (2 * e.std)  # nothing is sharper than e: merge close cuts
    return Panels.between(owner, y)


def v_points(channel: Channel) -> Array:
    """A few values of v, in order, that span its range."""
    if channel.atoms:
        return channel.v.std * np.array(channel.atoms)
    reach = channel.v.std * np.unique(channel.v.unit.reach(_V_COSTS))
    return np.r_[-reach[::-1], 0, reach]


def _steps(channel: Channel, m: Array) -> Iterator[tuple[Indices, Array]]:
    """The levels at which the law of f(m + v) has an atom, a step or a cusp, and for which m."""
    span, v, curve = v_points(channel), channel.v, channel.curve
    if channel.atoms or v.unit.has_cusp:
        for offset in span if channel.atoms else [0.0]:
            yield np.arange(m.size), curve.value(m + offset)
    elif v.unit.is_bounded:
        yield from ((np.arange(m.size), curve.value(m + offset)) for offset in span[[0, -1]])
    if curve.edges is not None and not channel.atoms:
        owner, z = curve.edges.within(m + span[0], m + span[-1], _MOST_STEPS)
        yield from ((owner, curve.value(z + side * nudge(z, v.std))) for side in (-1, 1))


def _poles(channel: Channel, m: Array) -> tuple[Indices, Array]:
    """The levels of the stationary points within reach of each m, and for which m."""
    lo, hi = m + v_points(channel)[[0, -1], None]
    z = channel.curve.turns(lo.min(), hi.max())
    owner, column = np.nonzero((lo[:, None] < z) & (z < hi[:, None]))
    return owner, channel.curve.value(z[column])


def with_density(channel: Channel, m: Array) -> Channel:
    if channel.e.std > 0:
        return channel
    images = channel.curve.value(m + channel.v.std * np.array([[-3.0], [0.0], [3.0]]))
    spread = np.ptp(images, axis=0).mean() + 1e-4 * np.abs(images).max() or 1.0
    return replace(channel, e=ScaledLaw("gaussian", _FAINT_E * spread))
