"""Drawing data from a model."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.laws import Law
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.system.arguments import by_name, clocks_of, is_named, signal
from symwiener.system.compiled import checked_model, parameter_values, system_of
from symwiener.system.inputs import Clock, Input
from symwiener.system.noise import Noise

DEFAULT_SAMPLES = 1000
MAX_SAMPLES = 10**8


def simulate(
    model: Wiener,
    at: Mapping[str, float] | None = None,
    *,
    input: Any,
    n: int | None = None,
    dt: Any = None,
    t: Any = None,
    rng: Any = None,
) -> tuple[Any, Array]:
    """Draw `u, y` from the model with its parameters `at` the given values.

    `input` is a law, which gives `n` stationary samples, or an array, which starts from rest. For
    several inputs it is a dict of those by name, and so is `u`. A model in s needs the step `dt` or
    the time stamps `t`. `rng` is a seed or a NumPy `Generator`.
    """
    u, y = Simulator(model, at, input, n, dt, t).draw(generator(rng))
    is_by_name = len(model.inputs) > 1 or (model.inputs and is_named(input))
    return dict(zip(model.inputs, u.values, strict=True)) if is_by_name else u.values[0], y


class Simulator:
    """A model, its true values and its inputs, checked once and ready to be drawn many times."""

    def __init__(
        self,
        model: Wiener,
        at: Mapping[str, float] | None,
        input: Any,
        n: int | None,
        dt: Any = None,
        t: Any = None,
    ) -> None:
        self.model, given = checked_model(model), _sources(model, input)
        lengths = {len(one) for one in given if not isinstance(one, Law)}
        if len(lengths) > 1:
            raise SymwienerError("The inputs must have the same number of samples.")
        if lengths and n is not None and n not in lengths:
            raise SymwienerError(
                f"n is {n}, but the input has {min(lengths)} samples. Leave n out."
            )
        default = DEFAULT_SAMPLES if t is None else np.size(t)
        self.n = min(lengths) if lengths else count(default if n is None else n, "n", MAX_SAMPLES)
        (self.clock,) = clocks_of([self.n], model, dt, t)
        self.system = system = system_of(model, self.clock.dt)
        input_names = [name for one in given if isinstance(one, Law) for name in one.parameters]
        self.theta = system.theta(at, also=input_names)
        self.values = parameter_values([*system.names, *input_names], at)
        self.v, self.e = self._noise(system.model.v), self._noise(system.model.e)
        self.sources = [self._noise(one) if isinstance(one, Law) else one for one in given]
        self.warm_up = 0  # an integrator never forgets, so it starts from rest
        if any(isinstance(one, Law) for one in given) and not system.dynamics.integrators:
            self.warm_up = system.dynamics.settling_time(self.theta, self.clock.step)

    @property
    def input(self) -> Noise | Array:
        """The only one."""
        self.model.require_plain("this")
        return self.sources[0]

    @property
    def law(self) -> Law | None:
        return self.input.law if isinstance(self.input, Noise) else None

    def drive(self, rng: np.random.Generator, n: int) -> tuple[Input, Array]:
        """u and m. Inputs that were given as arrays or with time stamps keep their own length."""
        has_array = any(isinstance(one, np.ndarray) for one in self.sources)
        is_fixed = has_array or self.clock.stamps is not None
        clock = self.clock if is_fixed else Clock(n, self.clock.dt)
        values = np.array(
            [
                one.draw(rng, self.warm_up + clock.length)
                if isinstance(one, Noise)
                else np.pad(one, (self.warm_up, 0))
                for one in self.sources
            ]
        )
        m = self.system.driven(self.theta, Input(values, clock.after(self.warm_up)))
        return Input(values[:, self.warm_up :], clock), m[self.warm_up :]

    def measure(self, rng: np.random.Generator, m: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            (sensed,) = self.system.sensor(m + self.v.draw(rng, len(m)), *self.theta)
            y = sensed + self.e.draw(rng, len(m))
        if not np.isfinite(y).all():
            raise SymwienerError(
                f"The sensor's output overflows where m reaches {np.abs(m).max():.3g}. "
                "Use a smaller input or gain."
            )
        return y

    def draw(self, rng: np.random.Generator) -> tuple[Input, Array]:
        u, m = self.drive(rng, self.n)
        return u, self.measure(rng, m)

    def _noise(self, law: Law) -> Noise:
        fixed = {name: self.values[name] for name in law.parameters}
        return Noise(law.subs(**fixed) if fixed else law)


def _sources(model: Wiener, input: Any) -> list[Law | Array]:
    """One law serves for all the inputs, each drawn on its own."""
    if isinstance(input, Law):
        input = dict.fromkeys(model.inputs or ["u"], input)
    sources: list[Law | Array] = []
    for label, one in by_name(input, model.inputs, "input").items():
        if isinstance(one, str | type | None):
            raise SymwienerError(
                f"{label} must be a law, such as sw.Gaussian(var=1), or an array, not {one!r}."
            )
        model.require_specified(one)
        sources.append(one.as_input() if isinstance(one, Law) else signal(one, label))
    return sources


def generator(rng: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise SymwienerError(
            f"The seed must be a whole number from 0 up, or a Generator, not {rng!r}."
        ) from None


def count(value: Any, name: str, limit: int, least: int = 1) -> int:
    """A whole number in range. 1e6 is one."""
    try:
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        if least <= operator.index(whole) <= limit:
            return int(whole)
    except TypeError:
        pass
    raise SymwienerError(
        f"{name} must be a whole number from {least} to the limit of {limit:,}, not {value!r}."
    )
