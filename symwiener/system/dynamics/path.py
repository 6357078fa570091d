"""What a path does whether it is in q or in s: the actuator, and the input before the record."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import sympy as sp

from symwiener.forms.compile import Compiled, compile_function
from symwiener.model.paths import Path, U
from symwiener.model.symbols import x
from symwiener.numeric.arrays import Array
from symwiener.symbolic.calculus import derivative, pointwise
from symwiener.system.dynamics.coefficients import Coefficients
from symwiener.system.inputs import Clock

BLOCK = 8192  # samples at a time, so that the work stays in cache and memory stays flat
FADED = 1e-12  # of a free response, which float64 can then no longer tell from nothing


class CompiledPath(ABC):
    """G h(u), where G is a stable filter followed by some `integrators`.

    A *dual* is a value with a row below it for each entry of θ. Along a record, only the path's
    own `rows` of it are worked out. The *state* is the free response of the stable poles.
    """

    taps: tuple[sp.Expr, ...]  # of the numerator, less those that are zero
    feedback: tuple[sp.Expr, ...]  # of the denominator, less the 1 of each factor
    lags: np.ndarray  # the power of q⁻¹ or of s at each tap
    integrators: int
    delay: sp.Expr = sp.S.Zero  # in seconds
    conditions: tuple[sp.Expr, ...] = ()  # what cannot be negative
    in_transit = 0  # samples for which the taps hold more of the past input than a state can

    def __init__(self, path: Path, symbols: Sequence[sp.Symbol]) -> None:
        self.symbols, self.order = tuple(symbols), len(self.feedback)
        self.actuator = pointwise(path.actuator.xreplace({U: x}))
        self.has_actuator = path.actuator != U
        self.settings = [k for k, one in enumerate(symbols) if self.actuator.has(one)]
        in_g = {one for part in self._expressions for one in part.free_symbols}
        self.own = [k for k, one in enumerate(symbols) if one in in_g or k in self.settings]
        self._through_actuator = [1 + self.own.index(k) for k in self.settings]
        is_leading = self.own == list(range(len(self.own)))
        self.rows = slice(1 + len(self.own)) if is_leading else [0, *(1 + k for k in self.own)]

    @cached_property
    def coefficients(self) -> Coefficients:
        """The taps, the feedback and the delay."""
        return Coefficients(self.symbols, self._expressions)

    @abstractmethod
    def gain(self, theta: Array) -> Array:
        """The dual static gain of the stable filter."""

    @abstractmethod
    def is_stable(self, theta: Array) -> bool: ...

    @abstractmethod
    def rates(self, theta: Array, step: float) -> np.ndarray:
        """The stable poles as values of s."""

    @abstractmethod
    def with_poles(self, rates: np.ndarray, step: float) -> Array:
        """The denominator that would have these."""

    @abstractmethod
    def regressors(self, denominator: Array, u: Array, clock: Clock, delay: float) -> Array:
        """The response from rest for each tap, with this denominator and dead time."""

    @abstractmethod
    def pole_radius(self, theta: Array, step: float = 1.0) -> float:
        """The share of the slowest stable mode that is left after one sample."""

    @abstractmethod
    def reach(self, theta: Array, step: float = 1.0) -> tuple[int, int]:
        """The first and the last lag of the numerator, in samples."""

    @abstractmethod
    def sampled_poles(self, theta: Array, step: float) -> Array:
        """The dual stable denominator in q⁻¹."""

    @abstractmethod
    def frequency_response(self, theta: Array, omega: Array) -> np.ndarray:
        """The dual G, at radians a sample for q and radians a second for s."""

    @abstractmethod
    def modes(self, theta: Array, clock: Clock, start: int) -> Array:
        """∂m/∂state for a state at the sample `start`, until it has faded."""

    @abstractmethod
    def _filtered(
        self, table: Array, signals: Array, clock: Clock, states: Array | None, start: int
    ) -> Iterator[Array]:
        """G's response to signals[:, 0], and the rows of the table. The others are ∂h/∂θ."""

    def blocks(
        self,
        theta: Array,
        u: Array,
        levels: Array,
        clock: Clock,
        states: Array | None,
        start: int,
        gradient: bool,
    ) -> Iterator[Array]:
        """(experiments, rows, samples), for inputs that had always been at these `levels`.

        Through k integrators such a level adds tᵏ/k!, besides lower powers that are a state.
        """
        rows = self.rows if gradient else slice(1)
        signals, before = (self.actuated(theta, one, gradient) for one in (u, levels[:, None]))
        steady = None
        if before.any():
            gain = self.gain(theta)[rows]
            signals, steady = signals - before, before[:, :1] * gain[:, None]
            if gradient:
                steady[:, self._through_actuator] += gain[0] * before[:, 1:]
        parts = self._filtered(self.coefficients(theta)[rows], signals, clock, states, start)
        for number, block in enumerate(parts):
            if steady is not None and (k := self.integrators):
                block += steady * self.elapsed(clock, number) ** k / math.factorial(k)
            elif steady is not None:
                block += steady
            yield block

    def actuated(self, theta: Array, u: Array, gradient: bool = False) -> Array:
        """h(u) as (experiments, 1, samples), or with a row more for each of its `settings`."""
        if not self.has_actuator:
            return u[:, None]
        rows = self._actuator_jet(u, *theta)[: None if gradient else 1]
        return np.stack(np.broadcast_arrays(u, *rows)[1:], 1)

    def jet(self, theta: Array, u: Array, clock: Clock | None = None) -> Array:
        """The dual G u from rest, with no actuator."""
        signals = np.zeros((1, 1 + len(self.settings), len(u)))
        signals[0, 0], dual = u, np.zeros((1 + len(theta), len(u)))
        table, clock = self.coefficients(theta)[self.rows], clock or Clock(len(u))
        dual[self.rows] = np.concatenate(list(self._filtered(table, signals, clock, None, 0)), 2)[0]
        return dual

    def impulse_response(self, theta: Array, length: int, step: float = 1.0) -> Array:
        """To an input of one that is held for one sample."""
        return self.jet(theta, np.eye(1, length)[0], Clock(length, step))[0]

    def elapsed(self, clock: Clock, block: int) -> Array:
        """The time that an integrator counts, over this block."""
        return np.arange(block * BLOCK, min((block + 1) * BLOCK, clock.length), dtype=float)

    @property
    def _expressions(self) -> tuple[sp.Expr, ...]:
        return (*self.taps, *self.feedback, self.delay)

    @cached_property
    def _actuator_jet(self) -> Compiled:
        slopes = (derivative(self.actuator, self.symbols[k]) for k in self.settings)
        return compile_function((x, *self.symbols), (self.actuator, *slopes))
