"""The static slopes about a steady state, which turn each G into the data's units."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.forms.compile import Compiled, compile_function
from symwiener.model.symbols import x
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.symbolic.calculus import derivative
from symwiener.system.arguments import is_named
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit


@dataclass(frozen=True)
class LocalModel:
    """δy = Σ μ′(m₀) G h′(u₀) δu, where μ is the mean of y given m."""

    system: System
    theta: Array
    inputs: Array
    level: float | None  # m₀ behind an integrator, where no input sets it

    @classmethod
    def of(cls, fit: "Fit", u0: Any = None, level: Any = None) -> "LocalModel":
        system, operating = fit.system, fit.evidence.operating
        inputs = np.array(operating.input_means)
        for index, (label, value) in _given(u0, fit.model.inputs).items():
            inputs[index] = _number(value, label)
        if not system.dynamics.integrators:
            if level is not None:
                raise SymwienerError("level= is for a plant with an integrator. Here u0 sets m.")
            return cls(system, fit.theta, inputs, None)
        level = operating.signal_mean if level is None else _number(level, "level")
        level = system.dynamics.offset(fit.theta) if math.isnan(level) else level
        return cls(system, fit.theta, inputs, level)

    @property
    def output(self) -> float:
        """The mean of y there."""
        return self._mean(self._signal(self.theta), self.theta)[0]

    @at_trial_points
    def slopes(self, theta: Array) -> Array:
        """μ′h′ for each input."""
        return self._mean(self._signal(theta), theta)[1] * self._actuator_slopes(theta)

    @cached_property
    def is_flat(self) -> np.ndarray:
        """Whether each actuator passes no small move, as within a dead zone."""
        return self._actuator_slopes(self.theta) == 0

    @at_trial_points
    def shown_slopes(self, theta: Array) -> Array:
        """Without h′ where that is zero, which would hide all that is known of G."""
        actuators = np.where(self.is_flat, 1.0, self._actuator_slopes(theta))
        return self._mean(self._signal(theta), theta)[1] * actuators

    @at_trial_points
    def _actuator_slopes(self, theta: Array) -> Array:
        jets = zip(self._actuators, self.inputs, strict=True)
        return np.array([jet(u, *theta)[1] for jet, u in jets], float)

    @at_trial_points
    def _signal(self, theta: Array) -> float:
        """m₀. At another θ an integrator keeps its y, since the scale of m is a convention."""
        dynamics = self.system.dynamics
        if self.level is None:
            held = [jet(u, *theta)[0] for jet, u in zip(self._actuators, self.inputs, strict=True)]
            return dynamics.offset(theta) + float(dynamics.gains(theta)[0].dot(held))
        (mean, slope), (moved, _) = (self._mean(self.level, one) for one in (self.theta, theta))
        return self.level - ((moved - mean) / slope if slope else 0.0)

    @at_trial_points
    def _mean(self, m: float, theta: Array) -> tuple[float, float]:
        """μ and μ′. A drift moves the operating point, and does not smooth the sensor about it."""
        moments = moments_of(self.system, "noise-free" if self.system.model.v.drifts else "exact")
        mean, slope, *_ = moments.mean_jet(np.array([m]), *theta)
        return float(np.ravel(mean)[0]), float(np.ravel(slope)[0])

    @cached_property
    def _actuators(self) -> list[Compiled]:
        arguments = (x, *self.system.symbols)
        curves = (path.actuator for path in self.system.dynamics.paths)
        return [compile_function(arguments, (one, derivative(one, x))) for one in curves]


def _given(u0: Any, names: tuple[str, ...]) -> dict[int, tuple[str, Any]]:
    """A label and a value by position, for the inputs that `u0` sets."""
    if u0 is None:
        return {}
    if not (is_named(u0) or hasattr(u0, "to_dict")):  # which a row of a DataFrame has
        if len(names) > 1:
            raise SymwienerError(
                f"The model has {len(names)} inputs, so give u0 by name, as in {{{names[0]!r}: 1}}."
            )
        return {0: ("u0", u0)}
    given = {str(name): value for name, value in u0.items()}
    if unknown := [name for name in given if name not in names]:
        known = f"are {', '.join(map(repr, names))}" if names else "have no names: give a number"
        raise SymwienerError(f"u0 names {unknown[0]!r}, but the model's inputs {known}.")
    return {names.index(name): (f"u0[{name!r}]", value) for name, value in given.items()}


def _number(value: Any, label: str) -> float:
    try:
        number = float(np.asarray(value).item())
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise SymwienerError(f"{label} must be one finite real number, not {value!r:.40}.")
    return number
