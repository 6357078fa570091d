"""Where the solver may go."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.fitting.coordinates.variances import Variances
from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import Bounds, Evaluation, Objective, Solution, minimise
from symwiener.system.compiled import System, named
from symwiener.system.dynamics.discrete import DiscretePath

_STABLE = 1 - 1e-9


@dataclass(frozen=True)
class Space:
    system: System
    limits: Bounds | None  # on θ: the user's, zero for what cannot be negative, and ±1 for a pole
    bounds: Bounds | None  # those of the solver, which may stop a little short
    sizes: Array | None = None  # typical of what cannot be negative, and infinite for the rest

    @classmethod
    def of(cls, variances: Variances, bounds: Mapping[str, tuple[float, float]] | None) -> "Space":
        system = variances.system
        if not (bounds or system.nonnegative or _poles(system)):
            return cls(system, None, None)
        lower, upper = np.full(system.size, -np.inf), np.full(system.size, np.inf)
        lower[_poles(system)], upper[_poles(system)] = -1, 1
        lower[system.nonnegative] = 0
        for name, (low, high) in (bounds or {}).items():
            index = system.names.index(name)
            if high <= lower[index] or low >= upper[index]:
                rule = "is a pole, within ±1" if index in _poles(system) else "cannot be negative"
                raise SymwienerError(f"{name} {rule}, so its bounds leave no room.")
            lower[index], upper[index] = max(lower[index], low), min(upper[index], high)
        limits = variances.inverse(lower), variances.inverse(upper)
        lower, upper = map(np.copy, limits)
        for side in (lower, upper):
            side[_poles(system)] = side[_poles(system)].clip(-_STABLE, _STABLE)
        sizes = np.full(system.size, np.inf)
        sizes[system.nonnegative] = 0
        return cls(system, limits, (lower, upper), sizes)

    def above(self, guess: Array, share: float) -> "Space":
        """With the variances above this share of a guess, since densities degenerate at zero."""
        if self.bounds is None or self.sizes is None or not (rows := self.system.variances):
            return self
        lower, upper, sizes = self.bounds[0].copy(), self.bounds[1], self.sizes.copy()
        lower[rows] = np.maximum(lower[rows], np.minimum(share * guess[rows], upper[rows] / 2))
        sizes[rows] = guess[rows]
        return replace(self, bounds=(lower, upper), sizes=sizes)

    def near(self, values: Mapping[int, float]) -> "Space":
        """The same space, with some positive parameters held within 1% of these values."""
        assert self.bounds is not None
        lower, upper = map(np.copy, self.bounds)
        for index, value in values.items():
            if lower[index] < value < upper[index]:
                lower[index], upper[index] = 0.99 * value, 1.01 * value
        return replace(self, bounds=(lower, upper))

    def released(self, original: "Space", held: Mapping[int, float]) -> "Space":
        """Undo `near`, except that none of those parameters may vanish."""
        assert self.bounds is not None and original.bounds is not None
        lower = self.bounds[0].copy()
        for index, value in held.items():
            lower[index] = max(original.bounds[0][index], min(value / 10, lower[index]))
        return replace(self, bounds=(lower, original.bounds[1]))

    def clip(self, theta: Array) -> Array:
        return theta if self.bounds is None else np.clip(theta, *self.bounds)

    def is_inside(self, point: Array) -> bool:
        """Whether it is off every lower bound."""
        return self.bounds is None or bool((point[: self.system.size] > self.bounds[0]).all())

    def holds(self, point: Array) -> bool:
        return not (self.system.is_constrained and self.system.fault(point[: self.system.size]))

    def solve(self, criterion: Objective, point: Array, **settings: Any) -> Solution | None:
        if self.bounds is not None:
            size = self.system.size
            point = np.concatenate((self.clip(point[:size]), point[size:]))

        def objective(point: Array) -> Evaluation | None:
            return criterion(point) if self.holds(point) else None

        solution = minimise(objective, point, self.bounds, sizes=self.sizes, **settings)
        if solution is None or self.holds(solution.point):
            return solution
        # The last step, which is never tried, has left the stable region.
        return solution._replace(point=solution.last_tried, converged=False)


@lru_cache(maxsize=256)
def _poles(system: System) -> list[int]:
    """The parameters that are a pole, or minus one."""
    paths = (path for path in system.dynamics.paths if isinstance(path, DiscretePath))
    own = {one[1] for path in paths for one in path.transfer.sections if len(one) == 2}
    return [index for index, symbol in enumerate(system.symbols) if own & {symbol, -symbol}]


def checked_bounds(system: System, bounds: Any) -> dict[str, tuple[float, float]]:
    if bounds is None:
        return {}
    return {name: _interval(name, pair) for name, pair in named(system.names, bounds).items()}


def _interval(name: str, pair: Any) -> tuple[float, float]:
    try:
        low, high = pair
        low = -math.inf if low is None else float(low)
        high = math.inf if high is None else float(high)
        if low < high:
            return low, high
    except (TypeError, ValueError):
        pass
    raise SymwienerError(
        f"The bounds of {name} must be a pair (low, high) with low < high and None for no bound, "
        f"not {pair!r}. To fix a parameter, use model.subs({name}=…)."
    )
