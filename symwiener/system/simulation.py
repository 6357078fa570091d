"""Drawing data from a model."""

import operator
from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.input_laws import InputLaw, sampled_input, together
from symwiener.model.laws import Law
from symwiener.model.sampling import sampled_law
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.system.arguments import by_name, clocks_of, is_named, signal
from symwiener.system.compiled import checked_model, parameter_values, system_of
from symwiener.system.inputs import Clock, Input
from symwiener.system.noise import Noise
from symwiener.system.record import Experiment, Record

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
        self.v, self.e = self._noise(model.v, "v"), self._noise(model.e, "e")
        self.warm_up = 0  # an integrator never forgets, so it starts from rest
        if any(isinstance(one, Law) for one in given) and not system.dynamics.integrators:
            self.warm_up = system.dynamics.settling_time(self.theta, self.clock.step)
        self.sources: list[Noise | Array] = [
            Noise(sampled_input(input_at(one, self.values), self.clock.dt))
            if isinstance(one, Law)
            else np.pad(one, (self.warm_up, 0))
            for one in given
        ]

    @cached_property
    def law(self) -> InputLaw | None:
        """That of the inputs, with numbers for its symbols, unless any is an array."""
        laws = [one.law for one in self.sources if isinstance(one, Noise)]
        return together(self.model, laws) if len(laws) == len(self.sources) else None

    @property
    def is_random(self) -> bool:
        """Whether any input is drawn."""
        return any(isinstance(one, Noise) for one in self.sources)

    def inputs(self, rng: np.random.Generator, n: int) -> Input:
        """With the warm-up before them. Arrays and time stamps keep their own length."""
        clock = self._clock(n).after(self.warm_up)
        rows = [
            one.draw(rng, clock.length) if isinstance(one, Noise) else one for one in self.sources
        ]
        return Input(np.array(rows), clock)

    def with_drawn_inputs(self, rng: np.random.Generator) -> "Simulator":
        """The same experiment, with one draw of its inputs given as arrays."""
        drawn = copy(self)
        vars(drawn).update(sources=list(self.inputs(rng, self.n).values), law=None)
        return drawn

    def drive(self, rng: np.random.Generator, n: int) -> tuple[Input, Array]:
        """u and m."""
        u, kept = self.inputs(rng, n), slice(self.warm_up, None)
        return Input(u.values[:, kept], self._clock(n)), self.system.driven(self.theta, u)[kept]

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

    def record(self, u: Input, y: Array) -> Record:
        """In which any earlier inputs, such as those of the warm-up, have no output."""
        return Record(
            (Experiment(u, np.pad(y, (len(u) - len(y), 0), constant_values=np.nan)),),
            self.model.inputs,
        )

    def _clock(self, n: int) -> Clock:
        # Even stamps are those of the record, and past its end only their step is known.
        is_free = self.law is not None and (self.clock.stamps is None or self.clock.dt)
        return Clock(n, self.clock.dt) if is_free and n != self.n else self.clock

    def _noise(self, law: Law, signal: str) -> Noise:
        return Noise(sampled_law(input_at(law, self.values), self.clock.dt, signal))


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


def step_of(model: Wiener, dt: Any, t: Any) -> float | None:
    """The step of a planned experiment, if it is known and even."""
    return clocks_of([np.size(t)], checked_model(model), dt, t)[0].dt


def input_parameters(input: Any) -> tuple[str, ...]:
    """The symbols of the laws in an `input` as `simulate` takes it."""
    given = input.values() if isinstance(input, Mapping) else [input]
    laws = (one.as_input() for one in given if isinstance(one, Law))
    return tuple(dict.fromkeys(name for law in laws for name in law.parameters))


def input_at(input: Any, values: Mapping[str, float]) -> Any:
    """The same with numbers for those symbols."""
    if isinstance(input, Mapping):
        return {name: input_at(one, values) for name, one in input.items()}
    if not isinstance(input, Law):
        return input
    law = input.with_default_std("sigma_u")
    return law.subs(**{name: values[name] for name in law.parameters})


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
