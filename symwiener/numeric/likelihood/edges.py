"""A sensor's kinks and jumps, and sums over the steps of a quantiser that has too many to visit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import EPSILON, Array, Indices, counted, joined

_BLOCK = (1 - np.cos(np.linspace(0, np.pi, 16))) / 2  # where to visit a block of steps
_PROBES = np.linspace(0, 1, 65)[:, None]
_SAVING = 2  # a run has at least this many steps for each one visited, or a weight turns negative
_NEGLIGIBLE = 50.0  # nats

Cost = Callable[[Indices, Array], Array]  # of z, for the owners of these intervals


def nudge(z: Array, scale: float) -> Array:
    """The least distance that is sure to lead from an edge at z to one side of it."""
    return 16 * EPSILON * (np.abs(z) + scale)


def both_sides(z: Array, scale: float) -> tuple[Array, Array]:
    """Points just to the left of edges, and just to the right."""
    gap = nudge(z, scale)
    return z - gap, z + gap


class Listed(NamedTuple):
    """Edges that lie in some intervals. In a *run*, a few stand for all, with their steps."""

    interval: Indices
    z: Array
    gradient: Array  # of z, as (parameters, edges)
    step: Array  # in a run, the width of the step that starts here; otherwise zero
    copies: Array  # the weight of each in a sum over all the edges


@dataclass(frozen=True)
class Edges:
    """Family j lies at `origin[j] + k * step[j]` for integers k, within its limits.

    A stretch of a quantiser is one family. So is a single edge, whose limits leave only k = 0.
    """

    origin: Array
    step: Array
    lower: Array
    upper: Array
    origin_gradient: Array  # (parameters, families)
    step_gradient: Array

    def within(self, lo: Array, hi: Array, most: int, cost: Cost | None = None) -> Listed:
        """The edges in each interval. A family with many more than `most` there becomes a run.

        A `cost` confines each run to where exp(-cost) is not negligible.
        """
        first = np.ceil((np.maximum(lo[:, None], self.lower) - self.origin) / self.step).ravel()
        last = np.floor((np.minimum(hi[:, None], self.upper) - self.origin) / self.step).ravel()
        last = np.where(np.isfinite(last - first), last, -np.inf)
        while cost and self._narrow(first, last, most, cost):
            pass
        (runs,) = (last - first > _SAVING * most).nonzero()
        chosen = _chosen(runs, first[runs], last[runs] - first[runs], most) if runs.size else ()
        first[runs] = last[runs]  # the edge that ends a run stands for itself
        row, k = counted(np.fmax(last - first + 1, 0).astype(int))
        alone = row, first[row] + k, np.ones(row.size), np.zeros(row.size)
        row, k, copies, is_run = map(joined, zip(alone, chosen, strict=True)) if chosen else alone
        interval, family = np.divmod(row, self.origin.size)
        gradient = self.origin_gradient[:, family] + k * self.step_gradient[:, family]
        step = self.step[family]
        return Listed(interval, self.origin[family] + k * step, gradient, is_run * step, copies)

    def _narrow(self, first: Array, last: Array, most: int, cost: Cost) -> bool:
        """Shrink, in place, each run of which less than half matters. True if there was one."""
        (runs,) = (last - first > _SAVING * most).nonzero()
        if not runs.size:
            return False
        interval, family = np.divmod(runs, self.origin.size)
        k = np.round(first[runs] + (last - first)[runs] * _PROBES)
        costs = cost(interval, self.origin[family] + k * self.step[family])
        matters = ~(costs > costs.min(axis=0) * (1 + 1e-13) + _NEGLIGIBLE)
        ends = matters.argmax(axis=0) - 1, len(k) - matters[::-1].argmax(axis=0)
        lo, hi = np.take_along_axis(k, np.clip(ends, 0, len(k) - 1), 0)
        is_shorter = hi - lo < 0.5 * (k[-1] - k[0])
        first[runs[is_shorter]], last[runs[is_shorter]] = lo[is_shorter], hi[is_shorter]
        return bool(is_shorter.any())


def _chosen(runs: Indices, first: Array, count: Array, most: int) -> tuple[np.ndarray, ...]:
    """The run, number and weight of `most` steps in each, which sum a smooth function over all.

    On each block of a run the weights are exact for polynomials: they sum Gram's, which are
    orthogonal on the block's integers, to zero.
    """
    size, blocks = _BLOCK.size, most // _BLOCK.size
    bounds = np.round(count[:, None] * np.linspace(0, 1, blocks + 1))
    lengths, kind = np.unique(np.diff(bounds), return_inverse=True)
    length = lengths[:, None]
    offsets = np.round((length - size) * _BLOCK) + np.arange(size)
    x = (2 * offsets + 1) / length - 1
    gram = [np.ones(x.shape), x]
    for j in range(1, size - 1):
        gram.append(x * gram[j] - (1 - (j / length) ** 2) / (4 - j**-2) * gram[j - 1])
    weights = np.linalg.solve(np.stack(gram, axis=1), np.eye(size)[0]) * length
    kind = kind.reshape(-1, blocks)
    k = ((first[:, None] + bounds[:, :-1])[..., None] + offsets[kind]).ravel()
    return runs.repeat(blocks * size), k, weights[kind].ravel(), np.ones(k.size)
