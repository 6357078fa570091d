"""A sensor at fixed parameters, and where it turns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from symwiener.numeric.arrays import EPSILON, Array
from symwiener.numeric.predictor.edges import Edges

# Unevenly spaced on [0, 1], so that a fast periodic sensor cannot alias into a slow one.
_GRID = (1 + np.sinh(np.linspace(-1, 1, 1025)) / np.sinh(1)) / 2


@dataclass(frozen=True, eq=False)
class Curve:
    """f(z) and its derivatives, valid between the edges. Each result has the shape of z."""

    value: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    gradient: Callable[[Array], Sequence[Array]]  # of f, in the sensor's parameters
    slope_gradient: Callable[[Array], Sequence[Array]]  # of f′, in z and then the parameters
    size: int  # the number of those parameters
    edges: Edges | None
    # Points that include every root of f′, most exactly near the argument. None: search for them.
    stationary: Callable[[float], Array] | None

    def turns(self, lo: float, hi: float) -> Array:
        """Points that include the stationary points in [lo, hi]."""
        if self.stationary:
            return self.stationary(0.5 * (lo + hi))
        f = self.value(z := lo + (hi - lo) * _GRID)
        change = np.diff(f)
        (moving,) = np.nonzero(np.abs(change) > 4 * EPSILON * np.abs(f[1:]))
        (turn,) = np.nonzero(np.diff(change[moving] > 0))
        return self._extremes(z[moving[turn]], z[moving[turn + 1] + 1], change[moving[turn]] > 0)

    def is_invertible(self, lo: float, hi: float) -> bool:
        """Whether f only rises or only falls in [lo, hi], and its slope keeps clear of zero."""
        z = np.union1d(lo + (hi - lo) * _GRID, self.turns(lo, hi).clip(lo, hi))
        f, slope = self.value(z), self.slope(z)
        direction = np.sign(f[-1] - f[0])
        floor = 1e-12 * np.median(np.abs(slope)) if self.stationary else 0
        is_steady = direction * np.diff(f) >= -4 * EPSILON * np.abs(f[1:])
        return bool(is_steady.all() and (direction * slope).min() > floor)

    def _extremes(self, lo: Array, hi: Array, is_peak: np.ndarray) -> Array:
        """The peak or trough of f in each interval, by ever finer grids."""
        sign, steps = np.where(is_peak, 1.0, -1.0), np.linspace(0, 1, 65)[:, None]
        for _ in range(5 if lo.size else 0):
            best = np.argmax(sign * self.value(lo + (hi - lo) * steps), axis=0).clip(1, 63)
            lo, hi = (lo + (hi - lo) * steps[best + side, 0] for side in (-1, 1))
        return 0.5 * (lo + hi)
