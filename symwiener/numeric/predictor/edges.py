"""A sensor's kinks and jumps, and sums over the steps of a quantiser that has too many to visit."""

from dataclasses import dataclass

import numpy as np

from symwiener.numeric.arrays import EPSILON, Array, Indices, counted

VISITS = 16  # steps that stand for a run
_PLACES = (1 - np.cos(np.linspace(0, np.pi, VISITS))) / 2


def nudge(z: Array, scale: float) -> Array:
    """The least distance that is sure to lead from an edge at z to one side of it."""
    return 16 * EPSILON * (np.abs(z) + scale)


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

    def span(self, lo: Array, hi: Array) -> tuple[Array, Array]:
        """The first k in each interval, and how many there are, as (intervals, families)."""
        first = np.ceil((np.maximum(lo[:, None], self.lower) - self.origin) / self.step)
        last = np.floor((np.minimum(hi[:, None], self.upper) - self.origin) / self.step)
        return first, np.where(np.isfinite(last - first), np.maximum(last - first + 1, 0), 0)

    def within(self, lo: Array, hi: Array, most: Indices | int) -> tuple[Indices, Array]:
        """Intervals and their edges: at `most` of each family, from its first to its last."""
        first, count = self.span(lo, hi)
        taken = np.minimum(count.T, most).T.astype(int).ravel()
        row, place = counted(taken)
        stride = (count.ravel()[row] - 1) / np.maximum(taken[row] - 1, 1)
        interval, family = np.divmod(row, self.origin.size)
        k = first.ravel()[row] + np.round(place * stride)
        return interval, self.origin[family] + k * self.step[family]

    def velocities(self, z: Array, scale: float) -> Array:
        """The gradient of the edge at each z, or zero if there is none, as (parameters, z)."""
        gap = nudge(z, scale)
        first, count = self.span(z - gap, z + gap)
        family = count.argmax(1)
        k = first[np.arange(len(z)), family]
        gradient = self.origin_gradient[:, family] + k * self.step_gradient[:, family]
        return np.where(count.any(1), gradient, 0)


def visits(steps: Array) -> tuple[Array, Array]:
    """For runs of so many steps, which ones to visit, and weights that sum a smooth function.

    The weights are exact for polynomials: they sum Gram's, which are orthogonal on the run's
    integers, to zero. They are all positive if there are twice as many steps as visits.
    """
    lengths, kind = np.unique(steps, return_inverse=True)
    length = lengths[:, None]
    offsets = np.round((length - VISITS) * _PLACES) + np.arange(VISITS)
    x = (2 * offsets + 1) / length - 1
    gram = [np.ones(x.shape), x]
    for j in range(1, VISITS - 1):
        gram.append(x * gram[j] - (1 - (j / length) ** 2) / (4 - j**-2) * gram[j - 1])
    weights = np.linalg.solve(np.stack(gram, axis=1), np.eye(VISITS)[0]) * length
    return offsets[kind], weights[kind]
