"""A path in the shift q.

G = B/(A₁ A₂ …) keeps its denominator in the sections that it was written in, because the
coefficients of their product cannot hold several slow poles.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import accumulate, pairwise

import numpy as np
import scipy  # which loads `signal` on first use
import sympy as sp

from symwiener.model.dynamics import split_integrators
from symwiener.model.paths import Path
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import (
    ONE,
    apply_filter,
    decay_time,
    delayed,
    dual_product,
    is_stable,
    pole_radius,
)
from symwiener.numeric.linear_fit import lagged
from symwiener.system.dynamics.coefficients import Coefficients
from symwiener.system.dynamics.path import BLOCK, FADED, CompiledPath
from symwiener.system.inputs import Clock


class DiscretePath(CompiledPath):
    """Its state is added to the input of each section, one sample for each pole."""

    def __init__(self, path: Path, symbols: Sequence[sp.Symbol]) -> None:
        transfer, self.integrators = split_integrators(path.dynamics)
        self.transfer = transfer
        self.lags = np.array([lag for lag, tap in enumerate(transfer.numerator) if tap != 0] or [0])
        self.taps = tuple(transfer.numerator[lag] for lag in self.lags)
        self.feedback = tuple(a for section in transfer.sections for a in section[1:])
        super().__init__(path, symbols)
        self.memory = int(self.lags[-1])
        self.in_transit = max(self.memory - self.order - self.integrators, 0)
        ends = accumulate((len(section) - 1 for section in transfer.sections), initial=0)
        self._sections = [slice(*pair) for pair in pairwise(ends)]

    @cached_property
    def expanded(self) -> Coefficients:
        """The taps, and the sections multiplied out as a linear fit would give them."""
        return Coefficients(self.symbols, (*self.taps, *self.transfer.denominator[1:]))

    def numerator(self, theta: Array) -> Array:
        numerator = np.zeros(self.memory + 1)
        numerator[self.lags] = self.coefficients(theta)[0, : len(self.lags)]
        return numerator

    def sections(self, theta: Array) -> list[Array]:
        feedback = self.coefficients(theta)[0, len(self.lags) :]
        return [np.concatenate((ONE, feedback[section])) for section in self._sections]

    def denominator(self, theta: Array) -> Array:
        return reduce(np.convolve, self.sections(theta), ONE)

    def gain(self, theta: Array) -> Array:
        return self._at(theta, np.ones((max(self.memory, self.order) + 1, 1)))[:, 0]

    def is_stable(self, theta: Array) -> bool:
        return all(map(is_stable, self.sections(theta)))

    def rates(self, theta: Array, step: float) -> np.ndarray:
        poles = np.concatenate([np.zeros(0, complex), *map(np.roots, self.sections(theta))])
        return np.log(poles + 1e-300) / step

    def with_poles(self, rates: np.ndarray, step: float) -> Array:
        return np.atleast_1d(np.poly(np.exp(rates * step)).real)

    def regressors(self, denominator: Array, u: Array, clock: Clock, delay: float) -> Array:
        for _ in range(self.integrators):
            u = u.cumsum()
        return lagged(apply_filter(ONE, denominator, u), self.lags)

    def pole_radius(self, theta: Array, step: float = 1.0) -> float:
        return max(map(pole_radius, self.sections(theta)), default=0.0)

    def reach(self, theta: Array, step: float = 1.0) -> tuple[int, int]:
        return int(self.lags[0]), self.memory

    def sampled_poles(self, theta: Array, step: float) -> Array:
        feedback, one = self.coefficients(theta)[:, len(self.lags) :], np.eye(1 + len(theta), 1)
        sections = (np.hstack((one, feedback[:, section])) for section in self._sections)
        return reduce(dual_product, sections, one)

    def frequency_response(self, theta: Array, omega: Array) -> np.ndarray:
        delays = np.exp(-1j * np.outer(range(max(self.memory, self.order, 1) + 1), omega))
        return self._at(theta, delays) / (1 - delays[1]) ** self.integrators

    def modes(self, theta: Array, clock: Clock, start: int) -> Array:
        sections = self.sections(theta)
        fading = decay_time(max(map(pole_radius, sections)), self.order, FADED)
        length = int(min(clock.length, start + fading))
        modes = np.zeros((self.order, max(length, start + self.order)))
        for section, denominator in zip(self._sections, sections, strict=True):
            np.fill_diagonal(modes[section, start:], 1)
            modes[: section.stop] = scipy.signal.lfilter(ONE, denominator, modes[: section.stop])
        return modes[:, :length]

    def _filtered(
        self, table: Array, signals: Array, clock: Clock, states: Array | None, start: int
    ) -> Iterator[Array]:
        taps, feedback = table[:, : len(self.lags)], table[:, len(self.lags) :]
        filters = [_Section(feedback[:, section]) for section in self._sections]
        sums = np.zeros((self.integrators, len(signals), len(table), 1))
        for first in range(0, signals.shape[-1], BLOCK):
            window = signals[..., max(first - self.memory, 0) : first + BLOCK]
            if not first:
                window = np.concatenate((np.zeros((*window.shape[:2], self.memory)), window), 2)
            past = delayed(window, self.memory).take(self.lags, 2)
            block = taps @ past[:, 0]
            if len(window[0]) > 1:
                block[:, self._through_actuator] += taps[0] @ past[:, 1:]
            for total in sums:  # before the sections, so that their state dies away
                total[:] = np.add(block.cumsum(2), total, block)[..., -1:]
            for section, run in zip(self._sections, filters, strict=True):
                if states is not None and not first:
                    entry = block[:, 0, start:][:, : section.stop - section.start]
                    entry += states[:, section][:, : entry.shape[1]]
                run(block)
            yield block

    def _at(self, theta: Array, delays: np.ndarray) -> np.ndarray:
        """The dual stable filter, where q⁻ᵏ has the values in row k."""
        table, taps = self.coefficients(theta), len(self.lags)
        rows = table[:, :taps].dot(delays[self.lags])
        for section in self._sections:
            feedback = table[:, taps:][:, section]
            a = feedback.dot(delays[1 : 1 + feedback.shape[1]])
            rows /= 1 + a[0]
            rows[1:] -= rows[0] * a[1:] / (1 + a[0])
        return rows


class _Section:
    """x = w/A in place, block after block, with ∂x = (∂w − ∂A x)/A."""

    def __init__(self, table: Array) -> None:
        self._denominator, self._slopes = np.concatenate((ONE, table[0])), table[1:]
        self._order = table.shape[1]
        self._carried: list[Array] = []

    def __call__(self, block: Array) -> None:
        order, gradient = self._order, block[:, 1:]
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
