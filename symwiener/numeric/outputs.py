"""Integrals over y given m: the Fisher information and the quantiles."""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.channel import LOG_STD_V, Channel, M
from symwiener.numeric.curve import nudge, tabulate
from symwiener.numeric.laws import GAUSSIAN
from symwiener.numeric.panels import (
    QUICK,
    Panels,
    Sums,
    Values,
    averages,
    integrate,
    joined,
    stretched_gauss,
)
from symwiener.numeric.windows import Noise

_RULE = stretched_gauss(14, depth=30, tolerance=1e-2)
_V_COSTS = np.array([2.0, 8.0, 22.0])  # panels in y start at the images of these values of v
_E_COST = 22.0
_FAINT_E = 1e-8  # of the spread of y: stands in for an absent e, and smooths its point masses
_BATCH = 64  # values of m
_MIDPOINTS = 64
_QUANTILE_TOLERANCE = 1e-3  # of the distance between neighbouring deciles or so


def information(channel: Channel, m: Array) -> Array:
    """E[score score′] in the channel's wanted coordinates, as (wanted, wanted, m)."""
    _require_regular(channel, m)
    channel = _with_density(channel, m)
    rows, columns = np.triu_indices(len(channel.wanted))
    result = np.empty((len(channel.wanted), len(channel.wanted), m.size))
    for start in range(0, m.size, _BATCH):
        batch = slice(start, start + _BATCH)
        panels, log_unit, totals = _over_outputs(channel, m[batch])
        means = averages(panels.owner, log_unit, totals, m[batch].size)[1]
        result[rows, columns, batch] = result[columns, rows, batch] = means
    return result


def quantile(channel: Channel, m: Array, probability: float) -> Array:
    """Exact on a few values of m, and on more wherever interpolation between them fails."""
    channel = _with_density(channel.without_scores(), m)
    grid, rows = np.unique(m, return_inverse=True)
    exact = np.full(grid.size, np.nan)
    new = np.unique(np.searchsorted(grid, np.linspace(grid[0], grid[-1], 33)))
    guess = np.full(grid.size, np.inf)
    while new.size:
        batches = np.array_split(grid[new], 1 + new.size // _BATCH)
        exact[new], spread = joined([_quantile(channel, part, probability) for part in batches])
        (known,) = np.nonzero(~np.isnan(exact))
        missed = new[np.abs(exact[new] - guess[new]) > _QUANTILE_TOLERANCE * spread]
        guess = np.interp(grid, grid[known], exact[known])
        is_near = np.isin(known, missed)
        is_open = (is_near[:-1] | is_near[1:]) & (np.diff(known) > 1)
        lo, hi = known[:-1][is_open], known[1:][is_open]
        new = np.searchsorted(grid, 0.5 * (grid[lo] + grid[hi])).clip(lo + 1, hi - 1)
    return guess[rows]


def _quantile(channel: Channel, m: Array, probability: float) -> Array:
    """The quantile, and the density's length scale about it: its smaller tail over the density."""
    sums = _over_outputs(channel, m)
    panels, log_unit, totals = sums.take(np.lexsort((sums.panels.lo, sums.panels.owner)))
    mass = np.exp(log_unit) * totals[0]
    mass /= np.bincount(panels.owner, mass)[panels.owner]
    below = np.cumsum(mass) - mass  # each m adds exactly one
    wanted = np.arange(m.size) + probability
    rows = np.searchsorted(below, wanted, "right") - 1
    panels, share = panels.take(rows), np.clip((wanted - below[rows]) / mass[rows], 0, 1)

    width = (panels.hi - panels.lo) / _MIDPOINTS
    y = panels.lo + width * (np.arange(_MIDPOINTS)[:, None] + 0.5)
    log_p = channel.evaluate(np.tile(m, _MIDPOINTS), y.ravel(), QUICK)[0].reshape(y.shape)
    parts = np.exp(log_p) / np.exp(log_p).sum(axis=0) + 1e-300
    filled = np.clip((share - np.cumsum(parts, axis=0) + parts) / parts, 0, 1).sum(axis=0)
    local = parts[np.minimum(filled.astype(int), _MIDPOINTS - 1), np.arange(m.size)] * mass[rows]
    return np.array([panels.lo + width * filled, min(probability, 1 - probability) * width / local])


def _over_outputs(channel: Channel, m: Array) -> Sums:
    """The integral of p(y | m), and of each product of two scores, on panels in y."""
    rule = channel.rule_for_scores(m) if channel.wanted else QUICK

    def integrand(panels: Panels, y: Array) -> Values:
        log_p, scores = channel.evaluate(np.tile(m[panels.owner], len(y)), y.ravel(), rule)
        scores = np.where(log_p > -np.inf, scores, 0).reshape(len(scores), *y.shape)
        pairs = list(combinations_with_replacement(scores, 2))
        return Values(
            np.minimum(-log_p, 1e300).reshape(y.shape),
            scores[0] * channel.v.std if pairs else np.zeros(y.shape),
            lambda weight: (weight * first * second for first, second in pairs),
        )

    return integrate(_first_panels(channel, m), integrand, _RULE, _RULE)


def _first_panels(channel: Channel, m: Array) -> Panels:
    """Cut y at the images of a few values of v, and around each level where p changes fast."""
    value, e = channel.curve.value, channel.e
    blur = e.std * e.unit.reach(np.float64(_E_COST))
    images = value(m + _offsets(channel)[:, None])
    every = np.arange(m.size)
    owner, z = _singular_points(channel, m)
    owner = np.r_[owner, every, every]
    sharp = np.r_[value(z), images.min(axis=0), images.max(axis=0)]
    owner = np.r_[np.tile(every, len(images)), np.tile(owner, 3)]
    y = np.r_[images.ravel(), sharp - blur, sharp, sharp + blur]
    if not (e.unit.is_bounded or e.unit.has_cusp):
        y = np.round(y / (2 * e.std)) * (2 * e.std)  # nothing is sharper than e: merge close cuts
    whole = Panels(every, 0.0 * every, np.full(m.size, -np.inf), np.full(m.size, np.inf))
    panels = whole.cut(owner, y)
    return panels.take(np.isfinite(panels.hi - panels.lo))


def _offsets(channel: Channel) -> Array:
    """A few values of v, in order, that span its range."""
    if channel.atoms:
        return channel.v.std * np.array(channel.atoms)
    reach = channel.v.std * np.unique(channel.v.unit.reach(_V_COSTS))
    return np.r_[-reach[::-1], 0, reach]


def _singular_points(channel: Channel, m: Array) -> tuple[Indices, Array]:
    """The z within reach of each m at which the law of f(z) has an atom, a peak or a step."""
    offsets, v = _offsets(channel), channel.v
    every = np.arange(m.size)
    if channel.atoms:
        return np.tile(every, offsets.size), (m + offsets[:, None]).ravel()
    own = offsets[[0, -1]] if v.unit.is_bounded else np.zeros(int(v.unit.has_cusp))
    points = [(every, m + offset) for offset in own]
    lo, hi = m + offsets[0], m + offsets[-1]
    turns = _turning_points(channel, lo.min(), hi.max())
    owner, column = np.nonzero((lo[:, None] < turns) & (turns < hi[:, None]))
    points.append((owner, turns[column]))
    if channel.curve.edges is not None:
        owner, z, _ = channel.curve.edges.within(lo, hi)
        points += [(owner, z + side * nudge(z, v.std)) for side in (-1, 1)]
    owner, z = map(np.concatenate, zip(*points, strict=True))
    return owner, z


def _turning_points(channel: Channel, lo: float, hi: float) -> Array:
    table = tabulate(channel.curve, lo, hi, channel.v.std)
    return np.empty(0) if table is None else table.z[table.bounds[1:-1]]


def _with_density(channel: Channel, m: Array) -> Channel:
    if channel.e.std > 0:
        return channel
    images = channel.curve.value(m + channel.v.std * np.array([[-3.0], [0.0], [3.0]]))
    spread = np.ptp(images, axis=0).mean() + 1e-4 * np.abs(images).max() or 1.0
    return replace(channel, e=Noise(GAUSSIAN, _FAINT_E * spread))


def _require_regular(channel: Channel, m: Array) -> None:
    """Refuse a model in which the parameters move the limits of the possible outputs."""
    if channel.e.std > 0 and not channel.e.unit.is_bounded:
        return
    if not (channel.atoms or channel.v.unit.is_bounded):
        if set(channel.wanted) <= {M, LOG_STD_V}:
            return
        offsets = _offsets(channel)
        table = tabulate(channel.curve, m.min() + offsets[0], m.max() + offsets[-1], channel.v.std)
        if table is not None and table.bounds.size == 2:
            is_apart = np.diff(table.z) > 8 * nudge(table.z[1:], channel.v.std)
            if np.diff(table.f)[is_apart].all():
                return
    raise SymwienerError(
        "The Fisher information is infinite: e is bounded or absent, so the parameters move the "
        "limits of the outputs that are possible, and the Cramér-Rao bound does not apply. "
        "Use method='qef' or 'pem', or give e a Gaussian or Laplace law."
    )
