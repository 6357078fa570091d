"""The one path from θ to m and ∂m/∂θ.

G = B/(A₁ A₂ …) keeps its denominator in the sections that it was written in, because the
coefficients of their product cannot hold several slow poles.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import accumulate, pairwise

import numpy as np
import scipy  # which loads `signal` on first use
import sympy as sp

from symwiener.forms.compile import compile_function
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import (
    ONE,
    checked_decay_time,
    decay_time,
    delayed,
    is_stable,
    pole_radius,
)
from symwiener.symbolic.calculus import derivative

BLOCK = 8192  # samples at a time, so that the work stays in cache and memory stays flat
_FADED = 1e-12  # of a free response, which float64 can then no longer tell from nothing


class Coefficients:
    """Expressions as a function of θ: a row of their values, and below it ∂/∂θ."""

    def __init__(self, symbols: Sequence[sp.Symbol], expressions: Sequence[sp.Expr]) -> None:
        self.expressions, row = tuple(expressions), {s: k for k, s in enumerate(symbols, 1)}
        self._constants = np.zeros((1 + len(symbols), len(expressions)))
        varying = {}
        for column, value in enumerate(expressions):
            slopes = {row[symbol]: derivative(value, symbol) for symbol in value.free_symbols}
            for place, entry in {0: value, **slopes}.items():
                if entry.is_number:
                    self._constants[place, column] = entry
                else:
                    varying[place * len(expressions) + column] = entry
        self._places = np.array(sorted(varying), dtype=int)
        self._evaluate = compile_function(tuple(symbols), tuple(varying[k] for k in self._places))
        self.is_affine = bool((self._places < len(expressions)).all())

    def __call__(self, theta: Array) -> Array:
        table = self._constants.copy()
        table.put(self._places, self._evaluate(*theta))
        return table


class Dynamics:
    """m = G u + offset.

    An input is constant at some level before its experiment. If it was not, m is arbitrary while
    that past is `in_transit` through the numerator, and then differs by a free response. The
    *state* sets that response: it is added to the input of each section, one sample for each pole.
    """

    def __init__(self, model: Wiener, symbols: Sequence[sp.Symbol]) -> None:
        self._model, self._symbols, transfer = model, symbols, model.transfer
        self.lags = np.array([lag for lag, tap in enumerate(transfer.numerator) if tap != 0] or [0])
        self.memory, self.order = int(self.lags[-1]), len(transfer.denominator) - 1
        self.in_transit = max(self.memory - self.order, 0)
        self.taps = tuple(transfer.numerator[lag] for lag in self.lags)
        self.feedback = tuple(a for section in transfer.sections for a in section[1:])
        ends = accumulate((len(section) - 1 for section in transfer.sections), initial=0)
        self._sections = [slice(*pair) for pair in pairwise(ends)]
        in_g = [k for k, symbol in enumerate(symbols, 1) if model.dynamics.has(symbol)]
        self._moving = slice(1, 1 + max(in_g, default=0))  # the rows that pass through G
        self._has_offset = model.offset != 0

    @cached_property
    def coefficients(self) -> Coefficients:
        """The taps at `lags`, each section after its leading 1, and the offset."""
        return Coefficients(self._symbols, (*self.taps, *self.feedback, self._model.offset))

    @cached_property
    def expanded(self) -> Coefficients:
        """The same with the sections multiplied out, as a linear fit would give them."""
        feedback = self._model.transfer.denominator[1:]
        return Coefficients(self._symbols, (*self.taps, *feedback, self._model.offset))

    def numerator(self, theta: Array) -> Array:
        numerator = np.zeros(self.memory + 1)
        numerator[self.lags] = self.coefficients(theta)[0, : len(self.lags)]
        return numerator

    def sections(self, theta: Array) -> list[Array]:
        feedback = self.coefficients(theta)[0, len(self.lags) :]
        return [np.concatenate((ONE, feedback[section])) for section in self._sections]

    def denominator(self, theta: Array) -> Array:
        return reduce(np.convolve, self.sections(theta), ONE)

    def offset(self, theta: Array) -> float:
        return self.coefficients(theta).item(0, -1)

    def is_stable(self, theta: Array) -> bool:
        return all(map(is_stable, self.sections(theta)))

    def pole_radius(self, theta: Array) -> float:
        return max(map(pole_radius, self.sections(theta)), default=0.0)

    def settling_time(self, theta: Array, level: float = 1e-9) -> int:
        return self.memory + checked_decay_time(self.pole_radius(theta), self.order, level)

    def gain(self, theta: Array) -> Array:
        """G(1), and below it ∂G(1)/∂θ."""
        return self._at(theta, np.ones((max(self.memory, self.order) + 1, 1)))[:, 0]

    def frequency_response(self, theta: Array, omega: Array) -> np.ndarray:
        """G(exp(iω)), and below it its gradient."""
        return self._at(
            theta, np.exp(-1j * np.outer(range(max(self.memory, self.order) + 1), omega))
        )

    def response(self, theta: Array, u: Array, level: float = 0.0) -> Array:
        """m, from the steady state at an input of `level`."""
        return self._whole(theta, u, level, rows=1)[0]

    def jet(self, theta: Array, u: Array) -> Array:
        """G u from rest, and below it its gradient."""
        return self._whole(theta, u, 0.0, rows=None) - self.coefficients(theta)[:, -1:]

    def padded(self, inputs: Sequence[Array], levels: Array) -> Array:
        """What `blocks` takes: a row for each input, less its level, after the past that G sees."""
        rows = np.zeros((len(inputs), self.memory + max(map(len, inputs))))
        for row, u, level in zip(rows, inputs, levels, strict=True):
            np.subtract(u, level, row[self.memory : self.memory + len(u)])
        return rows

    def blocks(
        self,
        theta: Array,
        inputs: Array,
        levels: Array | None = None,
        states: Array | None = None,
        rows: int | None = None,
    ) -> Iterator[Array]:
        """m and its gradient as (experiments, rows, samples), BLOCK samples at a time."""
        table, taps = self.coefficients(theta)[:rows], len(self.lags)
        constant = table[:, -1:] if self._has_offset else None
        if levels is not None:
            constant = table[:, -1:] + levels[:, None, None] * self.gain(theta)[:rows, None]
        filters = [_Section(table[:, taps:][:, one], self._moving) for one in self._sections]
        for start in range(0, inputs.shape[1] - self.memory, BLOCK):
            lagged = delayed(inputs[:, start : start + self.memory + BLOCK], self.memory)
            block = table[:, :taps] @ lagged.take(self.lags, 1)
            for section, run in zip(self._sections, filters, strict=True):
                if states is not None and not start:
                    entry = block[:, 0, self.in_transit :][:, : section.stop - section.start]
                    entry += states[:, section][:, : entry.shape[1]]
                run(block)
            yield block if constant is None else np.add(block, constant, block)

    def free_responses(self, theta: Array, length: int) -> Array:
        """∂m/∂state, for `length` samples or until it has faded."""
        sections = self.sections(theta)
        fading = decay_time(max(map(pole_radius, sections)), self.order, _FADED)
        length = int(min(length, self.in_transit + fading))
        modes = np.zeros((self.order, max(length, self.in_transit + self.order)))
        for section, denominator in zip(self._sections, sections, strict=True):
            np.fill_diagonal(modes[section, self.in_transit :], 1)
            modes[: section.stop] = scipy.signal.lfilter(ONE, denominator, modes[: section.stop])
        return modes[:, :length]

    def _at(self, theta: Array, delays: np.ndarray) -> np.ndarray:
        """G and its gradient where q⁻ᵏ has the values in row k."""
        table, taps = self.coefficients(theta), len(self.lags)
        rows = table[:, :taps].dot(delays[self.lags])
        for section in self._sections:
            feedback = table[:, taps:][:, section]
            a = feedback.dot(delays[1 : 1 + feedback.shape[1]])
            rows /= 1 + a[0]
            rows[1:] -= rows[0] * a[1:] / (1 + a[0])
        return rows

    def _whole(self, theta: Array, u: Array, level: float, rows: int | None) -> Array:
        levels = np.array([level])
        parts = self.blocks(theta, self.padded([u], levels), levels if level else None, rows=rows)
        return np.concatenate([block[0] for block in parts], 1)


class _Section:
    """x = w/A in place, block after block, with ∂x = (∂w − ∂A x)/A."""

    def __init__(self, table: Array, moving: slice) -> None:
        self._denominator, self._slopes = np.concatenate((ONE, table[0])), table[moving]
        self._moving, self._order = moving, table.shape[1]
        self._carried: list[Array] = []

    def __call__(self, block: Array) -> None:
        order, gradient = self._order, block[:, self._moving]
        past, of_signal, of_gradient = self._carried or (
            np.zeros((len(block), order)),
            np.zeros((len(block), order)),
            np.zeros((*gradient.shape[:2], order)),
        )
        block[:, 0], of_signal = self._filtered(block[:, 0], of_signal)
        if gradient.size:
            past = np.concatenate((past[:, -order:], block[:, 0]), 1)
            gradient -= self._slopes @ delayed(past, order)[:, 1:].copy()
            gradient[:], of_gradient = self._filtered(gradient, of_gradient)
        self._carried = [past, of_signal, of_gradient]

    def _filtered(self, signals: Array, carried: Array) -> tuple[Array, Array]:
        return scipy.signal.lfilter(ONE, self._denominator, signals, zi=carried)
