"""Adaptive quadrature of exp(-cost) on many intervals at once, without overflow.

Unlike `numeric.quadrature`, it works in logarithms and is told where to look: the density of y may
have narrow peaks anywhere, and may underflow everywhere else.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre

from symwiener.numeric.arrays import Array, Indices, joined
from symwiener.numeric.batches import slices

_ORDER, _STRETCH = 16, 0.6
_DEPTH = 25  # mass below exp(-depth) of the whole is neglected
_TOLERANCE = 2e-2  # on the top Legendre coefficients; the integral's error is nearer its square
_BLOCK = 2048  # panels evaluated together
_PROBE_WEIGHT = 8  # a probe's features converge more slowly than a smooth bump
_END = 1 - 1e-6  # a node with no weight, which sees a step beyond the last one that has
_END_WEIGHT = 0.1
_ROUNDS = 64
_GROWTH = 16  # of the unfinished panels; beyond it the integrand is rounding noise


def _stretched_gauss(order: int, stretch: float) -> tuple[Array, Array]:
    """Gauss-Legendre under an arcsine map, which moves nodes from the ends to the middle.

    The rows of weights give the integral, two top coefficients, and the surprise at each end.
    """
    inner, weights = legendre.leggauss(order)
    polynomials = legendre.legvander(inner, order - 1).T
    series = polynomials * weights * np.arange(0.5, order)[:, None]
    t, rows = np.r_[-_END, inner, _END], np.zeros((5, order + 2))
    weights = weights * stretch / np.sqrt(1 - (stretch * inner) ** 2) / np.arcsin(stretch)
    rows[0, 1:-1] = weights
    rows[1:3, 1:-1] = polynomials[-2:] * np.sqrt(2 * order) * weights
    rows[3:, 1:-1] = _END_WEIGHT * legendre.legvander(t[[0, -1]], order - 1) @ series
    rows[3, 0] = rows[4, -1] = -_END_WEIGHT
    return (1 + np.arcsin(stretch * t[:, None]) / np.arcsin(stretch)) / 2, rows


_PLACES, _WEIGHTS = _stretched_gauss(_ORDER, _STRETCH)


class Panels(NamedTuple):
    owner: Indices  # the integral that each panel is part of
    lo: Array
    hi: Array

    @property
    def log_unit(self) -> Array:
        return np.log(0.5 * (self.hi - self.lo))

    @property
    def nodes(self) -> Array:
        """As (nodes, panels)."""
        return self.lo + (self.hi - self.lo) * _PLACES

    def take(self, rows: Any) -> "Panels":
        return Panels(*(np.asarray(column)[rows] for column in self))

    @classmethod
    def between(cls, owner: Indices, cuts: Array) -> "Panels":
        """From each cut to the next of the same owner."""
        order = np.lexsort((cuts, owner))
        owner, cuts = owner[order], cuts[order]
        is_panel = (owner[1:] == owner[:-1]) & (cuts[1:] > cuts[:-1]) & np.isfinite(np.diff(cuts))
        return cls(owner[1:], cuts[:-1], cuts[1:]).take(is_panel)


class Values(NamedTuple):
    """An integrand at the nodes of some panels."""

    cost: Array
    probe: Array | None  # shows changes that the cost hides, so it too must be resolved
    weighted: Callable[[Array], Iterable[Array]]  # weight -> weight * each function to average


class Sums(NamedTuple):
    """`exp(log_unit) * totals`: each panel's integral, then its integral of each function."""

    panels: Panels
    log_unit: Array
    totals: Array

    def take(self, rows: Any) -> "Sums":
        return Sums(self.panels.take(rows), self.log_unit[rows], self.totals[:, rows])


Integrand = Callable[[Panels], Values]


def integrate(panels: Panels, integrand: Integrand) -> Sums:
    """Zoom in until every panel is resolved."""
    most, finished = _GROWTH * (panels.lo.size + 64), list[Sums]()
    sums, is_rough, cost = _apply(panels, integrand)
    for _ in range(_ROUNDS):
        if not 0 < cost.shape[1] <= most:
            break
        seen = joined([*finished, sums])
        best = np.full(seen.panels.owner.max() + 1, -np.inf)
        np.maximum.at(best, seen.panels.owner, seen.log_unit)
        finished.append(sums.take(~is_rough))
        panels = sums.panels.take(is_rough)
        panels = _zoom(panels, cost, _DEPTH - best[panels.owner])
        if not panels.lo.size:
            return joined(finished)
        sums, is_rough, cost = _apply(panels, integrand)
    return joined([*finished, sums])


def _apply(panels: Panels, integrand: Integrand) -> tuple[Sums, np.ndarray, Array]:
    """The sums, the panels whose error is too large, and the costs on those."""
    blocks = []
    for block in slices(panels.lo.size, _BLOCK):
        cost, probe, weighted = integrand(panels.take(block))
        least = cost[1:-1].min(axis=0)
        weight = np.exp(np.fmin(least - cost, 10))  # the ends must not overflow
        mass = _WEIGHTS @ weight
        error = np.abs(mass[1 : 3 if probe is None else None]).max(axis=0) / mass[0]
        if probe is not None:
            probed = np.abs(_WEIGHTS[:3] @ (weight * probe))
            error = np.maximum(error, _PROBE_WEIGHT * probed[1:].sum(0) / (mass[0] + probed[0]))
        totals = np.array([mass[0], *(_WEIGHTS[0] @ array for array in weighted(weight))])
        is_rough = error > _TOLERANCE
        blocks.append((least, totals, is_rough, cost[1:-1, is_rough]))
    least, totals, is_rough, cost = map(joined, zip(*blocks, strict=True))
    return Sums(panels, panels.log_unit - least, totals), is_rough, cost


def _zoom(panels: Panels, cost: Array, ceiling: Array) -> Panels:
    """Shrink each panel to the nodes that matter, and halve it."""
    padded = np.pad(cost, ((1, 1), (0, 0)), mode="reflect")
    below, above = padded[:-2], padded[2:]
    # Beside a local minimum the cost may fall by as much as it is seen to rise.
    hope = np.where(cost <= np.minimum(below, above), 2 * cost - np.maximum(below, above), cost)
    ceiling = ceiling + 1e-13 * np.abs(ceiling) + panels.log_unit
    matters = hope < ceiling
    fence = np.vstack([panels.lo, panels.nodes[1:-1], panels.hi])
    columns = np.arange(panels.lo.size)
    lo = fence[np.argmax(matters, axis=0), columns]
    hi = fence[-1 - np.argmax(matters[::-1], axis=0), columns]
    panels = panels._replace(lo=lo, hi=hi).take(matters.any(axis=0))
    middle = 0.5 * (panels.lo + panels.hi)
    return joined([panels._replace(hi=middle), panels._replace(lo=middle)])


def averages(owner: Indices, log_unit: Array, totals: Array, count: int) -> tuple[Array, Array]:
    """For each owner, the log of its first total and the ratio of the others to it."""
    largest = np.full(count, -np.finfo(float).max)
    np.maximum.at(largest, owner, np.where(totals[0] == 0, -np.inf, log_unit))
    unit = np.exp(log_unit - largest[owner])
    sums = np.array([np.bincount(owner, unit * row, count) for row in totals])
    return largest + np.log(sums[0]), sums[1:] / sums[0]
