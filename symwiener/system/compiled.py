"""A model compiled to functions of its parameter vector θ."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy as sp

from symwiener.errors import SymwienerError
from symwiener.forms.compile import Compiled, compile_function
from symwiener.model.names import spell
from symwiener.model.sampling import with_sampled_noise
from symwiener.model.sensors import Nonlinearity, quantize
from symwiener.model.symbols import m, x
from symwiener.model.text import to_text
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.numeric.filtering import is_stable
from symwiener.symbolic.calculus import pointwise
from symwiener.system.dynamics import Coefficients, Dynamics
from symwiener.system.inputs import Input


class System:
    """Everything splits at m: `dynamics` gives it, and `compile` functions of m."""

    def __init__(self, stated: Wiener, dt: float | None = None) -> None:
        stated.require_specified()
        self.stated, self.dt = stated, dt  # which is None unless a noise filter is in s
        self.model = model = with_sampled_noise(stated, dt)
        self.names: tuple[str, ...] = model.parameters
        self.symbols = tuple(map(sp.Symbol, self.names))
        self.size = len(self.names)
        self.dynamics = Dynamics(model, self.symbols)
        linear_part = [
            *(part for path in self.dynamics.paths for part in (path.delay, path.actuator)),
            *(*self.dynamics.taps, *self.dynamics.feedback, model.offset),
        ]
        laws = model.v, model.e
        noises = [part for law in laws for part in (law.var, law.mean, law.filter)]
        self.dynamic = list(self.indices_in(linear_part))
        self.static = self.indices_in([model.sensor, *noises])
        signal = self.indices_in([*linear_part, model.sensor, model.v.mean, model.e.mean])
        self.noise = tuple(index for index in self.static if index not in signal)
        self.noise_rows = [1 + self.static.index(index) for index in self.noise]  # in a jet
        self.in_v = self.indices_in([model.v.var])
        self.may_jump = model.sensor.has(quantize, sp.sign, sp.Piecewise)
        self.has_sharp_noise = model.e.var == 0 or model.e.name == "uniform"
        self.has_coloured_noise = any(not law.is_white and law.var != 0 for law in laws)
        self.drifts = any(law.drifts for law in laws)

    def __reduce__(self) -> tuple[Any, ...]:
        return system_of, (self.stated, self.dt)

    def subs(self, values: Mapping[Any, Any]) -> "System":
        """That of the model with other expressions for some parameters."""
        return system_of(self.stated.subs(values), self.dt)

    def indices_in(self, expressions: Iterable[sp.Expr]) -> tuple[int, ...]:
        found = set().union(*(expression.free_symbols for expression in expressions))
        return tuple(index for index, symbol in enumerate(self.symbols) if symbol in found)

    def theta(self, at: Mapping[str, Any] | None, also: Sequence[str] = ()) -> Array:
        """The checked values of the parameters. `at` must give the names in `also` as well."""
        values = parameter_values([*self.names, *also], at)
        theta = np.array([values[name] for name in self.names])
        if fault := at_trial_points(self.fault)(theta):
            point = ", ".join(f"{name}={values[name]:g}" for name in self.names)
            raise SymwienerError(f"At {point}, {fault}. Choose other values.")
        return theta

    def fault(self, theta: Array) -> str | None:
        """Why the model does not exist at θ, if it does not."""
        conditions, evaluate = self._conditions
        for condition, value in zip(conditions, evaluate(*theta), strict=True):
            if not value >= 0:
                return f"{condition} is {value:g}, but it cannot be negative"
        if not np.isfinite(self.dynamics.coefficients(theta)[0]).all():
            return "the dynamics are not finite"
        if not self.dynamics.is_stable(theta):
            edge = "to the right of the imaginary axis"
            edge = edge if self.model.is_continuous else "outside the unit circle"
            return f"the dynamics are unstable: a pole lies on or {edge}"
        for name, denominator in self._noise_denominators.items():
            if not is_stable(denominator(theta)[0]):
                return (
                    f"the filter of {name} is unstable: a pole lies on or outside the unit circle"
                )
        return None

    @at_trial_points
    def driven(self, theta: Array, u: Input, level: Array | float = 0.0) -> Array:
        """m from the steady state at a `level`, for inputs that the user has given."""
        m = self.dynamics.response(theta, u, level)
        if not np.isfinite(m).all():
            self.check_actuators(theta, np.column_stack((u.values, level + 0 * u.first)))
        return m

    def check_actuators(self, theta: Array, u: Array) -> None:
        for path, compiled, row in zip(self.model.paths, self.dynamics.paths, u, strict=True):
            if len(bad := row[~np.isfinite(compiled.actuated(theta, row[None])[0, 0])]):
                raise SymwienerError(
                    f"The actuator {to_text(path.actuator)} is not defined at u = {bad[0]:g}, "
                    "where the input goes or rests. Guard it, as in sqrt(relu(u))."
                )

    def compile(self, *forms: sp.Expr) -> Compiled:
        """Forms in m as one function of (m, *θ)."""
        return compile_function((m, *self.symbols), forms)

    @cached_property
    def sensor(self) -> Compiled:
        return self.compile(pointwise(self.model.sensor).xreplace({x: m}))

    @cached_property
    def is_constrained(self) -> bool:
        dynamics = self.dynamics
        limited = dynamics.feedback or self._conditions[0] or self._noise_denominators
        return bool(limited or not dynamics.coefficients.is_affine)

    @cached_property
    def colours(self) -> list[int]:
        """The parameters that only shape the spectrum of a noise."""
        filters = (law.filter for law in (self.model.v, self.model.e) if not law.is_white)
        return [index for index in self.indices_in(filters) if index in self.noise]

    @cached_property
    def deviations(self) -> list[int]:
        """The parameters that are a noise's standard deviation, and so are seen only squared."""
        return self._noise_factors(2)

    @cached_property
    def variances(self) -> list[int]:
        return self._noise_factors(1)

    @cached_property
    def nonnegative(self) -> list[int]:
        terms = (condition.as_coeff_Mul() for condition in self._conditions[0])
        found = {term for factor, term in terms if factor > 0}
        found.update(self.symbols[index] for index in self.variances)
        return [index for index, symbol in enumerate(self.symbols) if symbol in found]

    def _noise_factors(self, power: int) -> list[int]:
        laws = (self.model.v, self.model.e)
        return [
            index
            for index in self.noise
            if not any(
                law.filter.has(symbol := self.symbols[index])
                or (law.var.has(symbol) and (law.var / symbol**power).has(symbol))
                for law in laws
            )
        ]

    @cached_property
    def _noise_denominators(self) -> dict[str, Coefficients]:
        """Those that have parameters."""
        laws = {"v": self.model.v, "e": self.model.e}
        found = {name: law.increments().transfer.denominator for name, law in laws.items()}
        return {
            k: Coefficients(self.symbols, one) for k, one in found.items() if self.indices_in(one)
        }

    @cached_property
    def _conditions(self) -> tuple[tuple[sp.Expr, ...], Compiled]:
        model = self.model
        curves = (model.sensor, *(path.actuator for path in model.paths))
        parts = [part for curve in curves for part in curve.atoms(Nonlinearity)]
        found = {model.v.var, model.e.var, *(c for part in parts for c in part.conditions())}
        found.update(c for path in self.dynamics.paths for c in path.conditions)
        found.update(self.symbols[index] for index in self.deviations)
        conditions = tuple(sorted((c for c in found if c.free_symbols), key=str))
        return conditions, compile_function(self.symbols, conditions)


@lru_cache(maxsize=256)
def _compiled(model: Wiener, dt: float | None) -> System:
    return System(model, dt)


def system_of(model: Wiener, dt: float | None = None) -> System:
    """A noise filter in s is sampled at the step `dt`."""
    is_sampled = checked_model(model).v.is_continuous or model.e.is_continuous
    return _compiled(model, dt if is_sampled else None)


def checked_model(model: Any) -> Wiener:
    if not isinstance(model, Wiener):
        raise SymwienerError(
            f"The model must be a Wiener, such as Wiener('theta + q**-1', 'x**3'), "
            f"not a {type(model).__name__}."
        )
    return model


def probe(size: int) -> Array:
    """Parameter values with no special relation between them."""
    return np.random.default_rng(0).uniform(0.3, 0.9, size)


def parameter_values(
    names: Sequence[str], at: Mapping[str, Any] | None, *, complete: bool = True
) -> dict[str, float]:
    """Finite numbers by name, for `names` and no others."""
    given = named(names, at)
    if complete and (absent := [name for name in dict.fromkeys(names) if name not in given]):
        raise SymwienerError(
            f"No value is given for {', '.join(absent)}. Give every parameter one, "
            f"as in {absent[0]}=0.5."
        )
    values = {}
    for name, value in given.items():
        try:
            values[name] = float(value)
        except (TypeError, ValueError, OverflowError):
            values[name] = math.nan
        if not math.isfinite(values[name]):
            raise SymwienerError(f"{name} must be a finite real number, not {value!r}.")
    return values


def named(names: Sequence[str], items: Mapping[Any, Any] | None) -> dict[str, Any]:
    """A dict keyed by names or symbols, checked against the names that exist."""
    if items is not None and not isinstance(items, Mapping):
        raise SymwienerError(f"Give values as a dict by name, like {{'theta': …}}, not {items!r}.")
    given = {spell(str(name)): value for name, value in (items or {}).items()}
    if len(given) < len(items or {}):
        raise SymwienerError("One parameter is given twice, under two spellings. Keep one.")
    if unknown := [name for name in given if name not in names]:
        known = (
            f"Its parameters are {', '.join(dict.fromkeys(names))}." if names else "It has none."
        )
        raise SymwienerError(f"The model has no parameter {unknown[0]!r}. {known}")
    return given
