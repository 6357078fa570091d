"""Where the solver may go, and in which coordinates."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from symwiener.criteria.criterion import Objective
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import Bounds, Evaluation, Solution, minimise
from symwiener.system.compiled import System, named, system_of


@dataclass(frozen=True)
class Coordinates:
    """The solver's view of a model, in which each unknown σ stands for its variance.

    The information about σ vanishes at zero, where that about σ² does not, so only a variance
    can reach zero and leave it again.
    """

    working: System
    squared: list[int]

    def to_working(self, theta: Array) -> Array:
        if self.squared:
            theta = theta.copy()
            theta[self.squared] = np.maximum(theta[self.squared], 0) ** 2
        return theta

    def from_working(self, theta: Array, cov: Array) -> tuple[Array, Array]:
        """The delta method, except that near zero the error of σ is the root of that of σ²."""
        if not self.squared:
            return theta, cov
        theta, slope = theta.copy(), np.ones(len(theta))
        theta[self.squared] = deviations = np.sqrt(theta[self.squared])
        errors = np.nan_to_num(cov.diagonal()[self.squared], nan=1.0, posinf=1.0) ** 0.25
        slope[self.squared] = 1 / np.maximum(np.maximum(2 * deviations, errors), 1e-150)
        return theta, slope[:, None] * cov * slope


@lru_cache(maxsize=256)
def coordinates(system: System) -> Coordinates:
    roots = {system.names[index]: sp.sqrt(system.symbols[index]) for index in system.deviations}
    return Coordinates(
        system_of(system.model.subs(**roots)) if roots else system, system.deviations
    )


@dataclass(frozen=True)
class Space:
    system: System
    bounds: Bounds | None  # on θ

    @classmethod
    def of(cls, view: Coordinates, bounds: Mapping[str, tuple[float, float]] | None) -> "Space":
        system = view.working
        if not bounds and not system.nonnegative:
            return cls(system, None)
        lower, upper = np.full(system.size, -np.inf), np.full(system.size, np.inf)
        lower[system.nonnegative] = 0
        for name, pair in (bounds or {}).items():
            index = system.names.index(name)
            low, upper[index] = pair
            if upper[index] <= lower[index]:
                raise SymwienerError(f"{name} cannot be negative, so its bounds leave no room.")
            lower[index] = max(lower[index], low)
        return cls(system, (view.to_working(lower), view.to_working(upper)))

    def above(self, floors: Array) -> "Space":
        """The same space, with the variances kept off zero, where densities degenerate."""
        if self.bounds is None or not (rows := self.system.variances):
            return self
        lower, upper = self.bounds[0].copy(), self.bounds[1]
        lower[rows] = np.maximum(lower[rows], np.minimum(floors[rows], upper[rows] / 2))
        return replace(self, bounds=(lower, upper))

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
        def objective(point: Array) -> Evaluation | None:
            return criterion(point) if self.holds(point) else None

        start, bounds = point[: criterion.size], self.bounds
        if bounds is not None:
            free = np.full(criterion.size - self.system.size, np.inf)
            bounds = np.concatenate((bounds[0], -free)), np.concatenate((bounds[1], free))
            start = np.clip(start, *bounds)
        solution = minimise(
            objective if self.system.is_constrained else criterion, start, bounds, **settings
        )
        if solution is None or self.holds(solution.point):
            return solution
        # The last step, which is never tried, has left the stable region.
        return solution._replace(point=solution.last_tried, converged=False)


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
