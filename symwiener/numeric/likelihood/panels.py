"""Adaptive quadrature of exp(-cost) on many intervals at once, without overflow.

Unlike `numeric.quadrature`, it works in logarithms and is told where to look: the likelihood's
integrand is a spike that may lie anywhere, and may underflow everywhere.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre

from symwiener.numeric.arrays import Array, Indices, joined
from symwiener.numeric.batches import slices

_BLOCK = 2**15  # nodes evaluated together: the temporaries stay in the cache
_SINGLE_COST = 100  # the largest that single precision holds well enough
_PROBE_WEIGHT = 8  # a probe's features converge more slowly than a smooth bump
_END = 1 - 1e-6  # a node with no weight, which sees a step beyond the last one that has
_END_WEIGHT = 0.1
_MOST_NOISE = 2e-3  # a larger error is never put down to rounding
_ROUNDS = 64
_GROWTH = 16  # of the unfinished panels; beyond it the integrand is rounding noise


@dataclass(frozen=True)
class PanelRule:
    """Nodes on [-1, 1], and the accuracy that they can deliver."""

    basis: Array  # (nodes, 2): ones and the nodes
    weights: Array  # rows: the integral, two top Legendre coefficients, the surprise at each end
    depth: float  # mass below exp(-depth) of the whole is neglected
    tolerance: float  # on the top coefficients; the integral's error is nearer its square
    precision: type  # of the integrand: single precision is faster, and enough for a loose rule


def stretched_gauss(
    order: int, stretch: float, depth: float, tolerance: float, precision: type = np.float64
) -> PanelRule:
    """Gauss-Legendre under an arcsine map, which moves nodes from the ends to the middle.

    The map has its own singularity, so the more exact a rule must be, the less it may stretch.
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
    basis = np.column_stack([np.ones(t.size), np.arcsin(stretch * t) / np.arcsin(stretch)])
    return PanelRule(basis, rows.astype(precision), depth, tolerance, precision)


QUICK = stretched_gauss(32, stretch=0.95, depth=12, tolerance=3e-2, precision=np.float32)
EXACT = stretched_gauss(64, stretch=0.9, depth=38, tolerance=1e-8)
AFTER_QUICK = replace(EXACT, tolerance=2e-3)


class Panels(NamedTuple):
    """Intervals `anchor + [lo, hi]`. Offsets resolve features narrower than the anchor's ulp."""

    owner: Indices  # the integral that each panel is part of
    anchor: Array
    lo: Array
    hi: Array
    copies: Array  # the number of like panels that each stands for

    @property
    def log_unit(self) -> Array:
        return np.log(0.5 * (self.hi - self.lo) * self.copies)

    def take(self, rows: Any) -> "Panels":
        return Panels(*(np.asarray(column)[rows] for column in self))

    def nodes(
        self, rule: PanelRule, shift: Array | float = 0.0, scale: float = 1.0, dtype: type = float
    ) -> Array:
        """(shift + the offsets of the nodes) / scale, as (nodes, panels)."""
        half = 0.5 * (self.hi - self.lo)
        frame = np.array([self.lo + half + shift, half]) * (1 / scale)
        return np.matmul(rule.basis, frame, dtype=dtype)

    def cut(self, rows: Indices, offsets: Array) -> tuple["Panels", Indices]:
        """Divide panel `rows[i]` at `offsets[i]`. With the i at which each part starts, or -1."""
        whole, count = np.arange(self.lo.size), self.lo.size
        offsets = np.concatenate([self.lo, offsets.clip(self.lo[rows], self.hi[rows]), self.hi])
        rows = np.concatenate([whole, rows, whole])
        order = np.lexsort((offsets, rows))
        rows, offsets = rows[order], offsets[order]
        (left,) = np.nonzero((rows[1:] == rows[:-1]) & (offsets[1:] > offsets[:-1]))
        parts = self.take(rows[left])._replace(lo=offsets[left], hi=offsets[left + 1])
        return parts, np.maximum(order[left] - count, -1)


class Values(NamedTuple):
    """An integrand at the nodes of some panels."""

    cost: Array
    probe: Array | None  # shows changes that the cost hides, so it too must be resolved
    weighted: Callable[[Array], Iterable[Array]]  # weight -> weight * each function to average
    grain: Array | float = 0.0  # the cost's rounding on each panel, which no zoom can resolve


class Sums(NamedTuple):
    """`exp(log_unit) * totals`: each panel's integral, then its integral of each function."""

    panels: Panels
    log_unit: Array
    totals: Array

    def take(self, rows: Any) -> "Sums":
        return Sums(self.panels.take(rows), self.log_unit[rows], self.totals[:, rows])


Integrand = Callable[[Panels, PanelRule], Values]


def integrate(panels: Panels, integrand: Integrand, rule: PanelRule, finer: PanelRule) -> Sums:
    """Apply `rule`, then `finer` where it fails, zooming in until every panel is resolved."""
    depth, most = rule.depth, _GROWTH * (panels.lo.size + 64)
    sums, error, cost = _apply(panels, integrand, rule)
    finished: list[Sums] = []
    for _ in range(_ROUNDS):
        is_rough = error > rule.tolerance
        if not 0 < cost.shape[1] <= most:
            break
        finished.append(sums.take(~is_rough))
        panels = sums.panels.take(is_rough)
        if rule is finer:
            seen = joined([*finished, sums])
            best = np.full(seen.panels.owner.max() + 1, -np.inf)
            np.maximum.at(best, seen.panels.owner, seen.log_unit)
            panels = _zoom(panels, cost, rule, depth - best[panels.owner])
            if not panels.lo.size:
                return joined(finished)
        rule = finer
        sums, error, cost = _apply(panels, integrand, rule)
    return joined([*finished, sums])


def _apply(panels: Panels, integrand: Integrand, rule: PanelRule) -> tuple[Sums, Array, Array]:
    """The sums, their relative errors, and the costs on the panels whose error is too large."""
    blocks = []
    for block in slices(panels.lo.size, _BLOCK // len(rule.basis)):
        cost, probe, weighted, grain = integrand(panels.take(block), rule)
        least = cost[1:-1].min(axis=0)
        weight = np.subtract(least, cost)
        ends = weight[:: len(weight) - 1]
        np.fmin(ends, 10, out=ends)  # they must not overflow
        np.exp(weight, out=weight)
        mass = rule.weights @ weight
        error = np.maximum(np.abs(mass[1]), np.abs(mass[2])) / mass[0]
        if probe is not None:
            probed = np.abs(rule.weights[:3] @ (weight * probe))
            error = np.maximum(error, np.abs(mass[3:]).max(axis=0) / mass[0])
            error = np.maximum(
                error, _PROBE_WEIGHT * (probed[1] + probed[2]) / (mass[0] + probed[0])
            )
        if rule.precision is np.float32:
            error[~(least < _SINGLE_COST)] = np.inf
        else:
            error[error < np.minimum(grain, _MOST_NOISE)] = 0
        totals = np.array(
            [mass[0], *(rule.weights[0] @ array for array in weighted(weight))], float
        )
        (rough,) = np.nonzero(error > rule.tolerance)
        if rough.size and rule.precision is np.float64:
            is_noise = _is_noise(cost[:, rough], error[rough])
            error[rough[is_noise]] = 0
            rough = rough[~is_noise]
        blocks.append((least, totals, error, cost[1:-1, rough]))
    least, totals, error, cost = map(joined, zip(*blocks, strict=True))
    return Sums(panels, panels.log_unit - least, totals), error, cost


def _is_noise(cost: Array, error: Array) -> np.ndarray:
    """Whether an outlier's cost is so large that its own rounding explains the error."""
    least = cost.min(axis=0)
    noise = 1e-13 * np.abs(least)
    return (error < np.minimum(noise, _MOST_NOISE)) | (cost.max(axis=0) - least < 10 * noise)


def _zoom(panels: Panels, cost: Array, rule: PanelRule, ceiling: Array) -> Panels:
    """Shrink each panel to the nodes that matter, and halve it."""
    padded = np.pad(cost, ((1, 1), (0, 0)), mode="reflect")
    below, above = padded[:-2], padded[2:]
    # Beside a local minimum the cost may fall by as much as it is seen to rise.
    hope = np.where(cost <= np.minimum(below, above), 2 * cost - np.maximum(below, above), cost)
    ceiling = ceiling + 1e-13 * np.abs(ceiling) + panels.log_unit
    matters = hope < ceiling
    fence = np.vstack([panels.lo, panels.nodes(rule)[1:-1], panels.hi])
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
