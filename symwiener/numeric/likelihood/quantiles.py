"""The quantiles of y given m."""

import numpy as np

from symwiener.numeric.arrays import Array, joined
from symwiener.numeric.likelihood.channel import QUICK, Channel
from symwiener.numeric.likelihood.marginal import evaluate
from symwiener.numeric.likelihood.outputs import BATCH, over_outputs, with_density

_MIDPOINTS = 64
_TOLERANCE = 1e-3  # of the mean deviation of y


def quantile(channel: Channel, m: Array, probability: float) -> Array:
    """Exact on a few values of m, and on more wherever interpolation between them fails."""
    has_atoms, channel = channel.e.std == 0, with_density(channel.without_scores(), m)
    grid, rows = np.unique(m, return_inverse=True)
    exact = np.full(grid.size, np.nan)
    new = np.unique(np.searchsorted(grid, np.linspace(grid[0], grid[-1], 33)))
    guess = np.full(grid.size, np.inf)
    while new.size:
        batches = np.array_split(grid[new], 1 + new.size // BATCH)
        exact[new], spread = joined([_quantile(channel, part, probability) for part in batches])
        (known,) = np.nonzero(~np.isnan(exact))
        missed = new[np.abs(exact[new] - guess[new]) > _TOLERANCE * spread]
        guess = np.interp(grid, grid[known], exact[known])
        is_near = np.isin(known, missed)
        is_open = (is_near[:-1] | is_near[1:]) & (np.diff(known) > 1)
        lo, hi = known[:-1][is_open], known[1:][is_open]
        new = np.searchsorted(grid, 0.5 * (grid[lo] + grid[hi])).clip(lo + 1, hi - 1)
    # An interval that ends on a point mass must hold all of it.
    return guess[rows] + has_atoms * np.sign(probability - 0.5) * 10 * channel.e.std


def _quantile(channel: Channel, m: Array, probability: float) -> Array:
    """The quantile, and a rough mean deviation of y."""
    sums = over_outputs(channel, m)
    panels, log_unit, totals = sums.take(np.lexsort((sums.panels.lo, sums.panels.owner)))
    mass = np.exp(log_unit) * totals[0]
    mass /= np.bincount(panels.owner, mass)[panels.owner]
    middle = 0.5 * (panels.lo + panels.hi)
    mean = np.bincount(panels.owner, mass * middle)[panels.owner]
    spread = np.bincount(
        panels.owner, mass * (np.abs(middle - mean) + 0.25 * (panels.hi - panels.lo))
    )
    below = np.cumsum(mass) - mass  # each m adds exactly one
    wanted = np.arange(m.size) + probability
    rows = np.searchsorted(below, wanted, "right") - 1
    panels, share = panels.take(rows), np.clip((wanted - below[rows]) / mass[rows], 0, 1)

    width = (panels.hi - panels.lo) / _MIDPOINTS
    y = panels.lo + width * (np.arange(_MIDPOINTS)[:, None] + 0.5)
    log_p = evaluate(channel, np.tile(m, _MIDPOINTS), y.ravel(), QUICK)[0].reshape(y.shape)
    parts = np.exp(log_p) / np.exp(log_p).sum(axis=0) + 1e-300
    filled = np.clip((share - np.cumsum(parts, axis=0) + parts) / parts, 0, 1).sum(axis=0)
    return np.array([panels.lo + width * filled, spread])
