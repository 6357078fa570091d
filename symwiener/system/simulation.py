"""Drawing data from a model."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.laws import Law
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import parameter_values, system_of
from symwiener.system.noise import Noise
from symwiener.system.record import signal

DEFAULT_SAMPLES = 1000
MAX_SAMPLES = 10**8


def simulate(
    model: Wiener,
    at: Mapping[str, float] | None = None,
    *,
    input: Any,
    n: int | None = None,
    rng: Any = None,
) -> tuple[Array, Array]:
    """Draw `u, y` from the model with its parameters `at` the given values.

    `input` is a law, which gives `n` stationary samples, or an array, which starts from rest.
    `rng` is a seed or a NumPy `Generator`.
    """
    return Simulator(model, at, input, n).draw(generator(rng))


class Simulator:
    """A model, its true values and an input, checked once and ready to be drawn many times."""

    def __init__(self, model: Wiener, at: Mapping[str, float] | None, input: Any, n: int | None):
        self.model, system = model, system_of(model)
        law = input.as_input() if isinstance(input, Law) else None
        model.require_specified(law)
        input_names = () if law is None else law.parameters
        self.theta = system.theta(at, also=input_names)
        self.values = parameter_values([*system.names, *input_names], at)
        self.v, self.e = self._noise(model.v), self._noise(model.e)
        self.input: Noise | Array
        if law is None:
            if isinstance(input, str | type | None):
                raise SymwienerError(
                    f"input must be a law, such as sw.Gaussian(var=1), or an array, not {input!r}."
                )
            self.input = signal(input, "input")
            self.n, self.warm_up = len(self.input), 0
            if n is not None and n != self.n:
                raise SymwienerError(f"n is {n}, but the input has {self.n} samples. Leave n out.")
        else:
            self.input = self._noise(law)
            self.n = count(DEFAULT_SAMPLES if n is None else n, "n", MAX_SAMPLES)
            self.warm_up = system.dynamics.settling_time(self.theta)

    @property
    def law(self) -> Law | None:
        return self.input.law if isinstance(self.input, Noise) else None

    def drive(self, rng: np.random.Generator, n: int) -> tuple[Array, Array]:
        """u and m. An input that was given as an array keeps its own length."""
        if isinstance(self.input, Noise):
            u = self.input.draw(rng, self.warm_up + n)
        else:
            u = self.input.copy()
        m = system_of(self.model).dynamics.response(self.theta, u)
        return u[self.warm_up :], m[self.warm_up :]

    def measure(self, rng: np.random.Generator, m: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            (sensed,) = system_of(self.model).sensor(m + self.v.draw(rng, len(m)), *self.theta)
            y = sensed + self.e.draw(rng, len(m))
        if not np.isfinite(y).all():
            raise SymwienerError(
                f"The sensor's output overflows where m reaches {np.abs(m).max():.3g}. "
                "Use a smaller input or gain."
            )
        return y

    def draw(self, rng: np.random.Generator) -> tuple[Array, Array]:
        u, m = self.drive(rng, self.n)
        return u, self.measure(rng, m)

    def _noise(self, law: Law) -> Noise:
        fixed = {name: self.values[name] for name in law.parameters}
        return Noise(law.subs(**fixed) if fixed else law)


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
