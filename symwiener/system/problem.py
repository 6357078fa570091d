"""A system driven by a record's input: m and ∂m/∂θ, a block of samples at a time."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.solver import damped_solve
from symwiener.system.block import Block, Head
from symwiener.system.compiled import System
from symwiener.system.dynamics import BLOCK
from symwiener.system.inputs import Input, Stack
from symwiener.system.record import Record

Initial = Literal["steady", "rest", "unknown"]
_CANCELS = 1e-3  # share of their own power that modes leave in m, below which they cancel


class Window(NamedTuple):
    """Where a block's samples lie, among the times `start:stop` of some experiments."""

    number: int
    experiments: slice
    start: int
    stop: int
    keep: slice | Indices  # from those times, with the experiments end to end
    y: Array

    def places(self) -> tuple[Indices, Indices]:
        """The experiment of each sample, counted from the window's first, and its time."""
        length, count = self.stop - self.start, self.experiments.stop - self.experiments.start
        rows, columns = np.divmod(np.arange(count * length)[self.keep], length)
        return rows, columns + self.start


class Batch(NamedTuple):
    """Short experiments that are driven together, or one long one."""

    experiments: slice
    stack: Stack
    windows: list[Window | None]  # None where no output was measured


class Problem:
    """A *point* is θ, followed by the state of each experiment if the `initial` one is unknown.

    Each output then also has an unknown m of its own while the past input is in transit, through
    the taps or a `dead_time`. Integrated over that, it says nothing of θ, so the blocks hold only
    the outputs that come later. The level of an integrator is unknown unless the plant is at rest.
    """

    def __init__(
        self, system: System, record: Record, initial: Initial = "unknown", dead_time: float = 0.0
    ) -> None:
        self.system, self.record, self.initial, self.dead_time = system, record, initial, dead_time
        dynamics, self.step, self.in_transit = system.dynamics, record.clock.step, 0
        if initial == "unknown":
            clocks = (u.clock for u, _ in record.experiments) if dead_time else ()
            delayed = (int(clock.times.searchsorted(dead_time)) for clock in clocks)
            self.in_transit = max((dynamics.in_transit, *delayed))
        self.order = {"unknown": dynamics.order, "steady": dynamics.integrators, "rest": 0}[initial]
        self.states = self.order * len(record.experiments)
        self.size = system.size + self.states
        self.windows: list[Window] = []
        self._batches = [self._batch(experiments) for experiments in _neighbours(record)]
        self.n = sum([len(window.y) for window in self.windows])

    def like(self, *, system: System | None = None, record: Record | None = None) -> "Problem":
        return Problem(system or self.system, record or self.record, self.initial, self.dead_time)

    def blocks(self, point: Array) -> Iterator[Block]:
        dynamics, theta = self.system.dynamics, point[: self.system.size]
        states = modes = None
        for experiments, stack, windows in self._batches:
            if self.states:
                states = point[len(theta) :].reshape(-1, self.order)[experiments]
                modes = dynamics.modes(theta, stack.clock, self.in_transit, self.order)
            parts = dynamics.blocks(theta, stack, states, self.in_transit)
            for window, rows in zip(windows, parts, strict=True):
                if window:
                    rows = rows.swapaxes(0, 1).reshape(1 + len(theta), -1)[:, window.keep]
                    head = None if modes is None else _head(window, modes)
                    yield Block(window.number, rows[0], rows[1:], window.y, head=head)

    def signals(self, point: Array) -> Array:
        """m at every time of the record. In transit, an unknown past counts as the mean input."""
        dynamics, theta = self.system.dynamics, point[: self.system.size]
        states, signals = point[len(theta) :].reshape(-1, self.order or 1), []
        for experiments, stack, _ in self._batches:
            own = states[experiments] if self.states else None
            parts = dynamics.blocks(theta, stack, own, self.in_transit, gradient=False)
            rows = np.concatenate(list(parts), 2)
            for m, (u, _) in zip(rows[:, 0], self.record.experiments[experiments], strict=True):
                if self.in_transit and not dynamics.integrators:
                    m[: min(self.in_transit, len(u))] = dynamics.response(
                        theta, u[: self.in_transit], u.mean
                    )
                signals.append(m[: len(u)])
        return np.concatenate(signals)

    def pole_radius(self, point: Array) -> float:
        return self.system.dynamics.pole_radius(point[: self.system.size], self.step)

    def point(self, theta: Array, signal: Array | None = None) -> Array:
        """θ with the states that bring m nearest to a signal, given at every time of the record.

        By default that is m from the steady state at the mean input.
        """
        point = np.concatenate((theta, np.zeros(self.states)))
        if not self.states:
            return point
        if signal is None:
            respond, inputs = self.system.dynamics.response, [u for u, _ in self.record.experiments]
            signal = np.concatenate([respond(theta, u, u.mean) for u in inputs])
        sums = np.zeros((len(self.record.experiments), self.order, self.order + 1))
        for block in self.blocks(point):
            if head := block.head:
                gap = (signal[self.times_of(block.number)] - block.m)[head.samples]
                sums[head.experiments] += head.products(np.array([np.ones_like(gap), gap]))
        point[len(theta) :] = damped_solve(sums[..., :-1], sums[..., -1:]).ravel()
        return point

    def visible_states(self, point: Array) -> Array:
        """Less what cancels in m. Paths with nearly the same pole can hold any amount of that."""
        dynamics, theta = self.system.dynamics, point[: self.system.size]
        states = point[len(theta) :].reshape(-1, self.order).copy()
        for experiments, stack, _ in self._batches if len(dynamics.paths) > 1 else ():
            modes = dynamics.modes(theta, stack.clock, self.in_transit, self.order)
            gram = modes.dot(modes.T)
            states[experiments] = damped_solve(gram, gram.dot(states[experiments].T), _CANCELS).T
        return states.ravel()

    def state_deviation(self, point: Array) -> float:
        """That of the states' prior: wide beside the range of m, since a sensor may hide them."""
        offset = self.system.dynamics.offset(point[: self.system.size])
        return 2 * float(np.abs(next(self.blocks(point)).m - offset).max()) or 1.0

    def level_before(self, u: Input) -> Array:
        """The inputs before an experiment, from which an unknown state is measured too."""
        if self.initial == "unknown" and not self.system.model.extensions:
            return np.zeros(1)
        return self.record.rest if self.initial == "rest" else u.first

    def outputs(self) -> Array:
        """The samples of y that are in use, end to end."""
        return np.concatenate([window.y for window in self.windows])

    def times(self) -> Indices:
        """Where each of those stands in the experiments laid end to end."""
        return np.concatenate([self.times_of(window.number) for window in self.windows])

    def times_of(self, number: int) -> Indices:
        rows, times = self.windows[number].places()
        return self._starts[self.windows[number].experiments][rows] + times

    @cached_property
    def _starts(self) -> Indices:
        return np.cumsum([0, *(len(u) for u, _ in self.record.experiments)])

    def _batch(self, experiments: slice) -> Batch:
        inputs, outputs = zip(*self.record.experiments[experiments], strict=True)
        y = outputs[0][None]
        if len(outputs) > 1:
            y = np.full((len(outputs), max(map(len, outputs))), np.nan)
            for row, one in zip(y, outputs, strict=True):
                row[: len(one)] = one
        windows = [self._window(experiments, y, start) for start in range(0, y.shape[1], BLOCK)]
        return Batch(experiments, Stack.of(inputs, list(map(self.level_before, inputs))), windows)

    def _window(self, experiments: slice, outputs: Array, start: int) -> Window | None:
        y, first = outputs[:, start : start + BLOCK], max(self.in_transit - start, 0)
        keep: slice | Indices = slice(first, None)
        if len(y) > 1 or self.record.missing:
            keep = np.flatnonzero(~np.isnan(y) & (np.arange(y.shape[1]) >= first))
        if not len(kept := y.ravel()[keep]):
            return None
        window = Window(len(self.windows), experiments, start, start + y.shape[1], keep, kept)
        self.windows.append(window)
        return window


def _neighbours(record: Record) -> Iterator[slice]:
    """Runs of experiments that fit in a block once they are padded to the longest.

    One that has time stamps of its own stands alone.
    """
    first = longest = 0
    for number, (u, _) in enumerate(record.experiments):
        is_full = max(longest, len(u)) * (number + 1 - first) > BLOCK
        if number > first and (is_full or u.clock.stamps is not None):
            yield slice(first, number)
            first, longest = number, 0
        longest = max(longest, len(u))
    yield slice(first, len(record.experiments))


def _head(window: Window, modes: Array) -> Head | None:
    modes = modes[:, window.start : window.stop]
    if isinstance(window.keep, slice):
        modes = modes[:, window.keep]
        return Head(window.experiments, modes, slice(modes.shape[1]), None) if modes.size else None
    rows, columns = np.divmod(window.keep, window.stop - window.start)
    samples = np.flatnonzero(columns < modes.shape[1])
    places = rows[samples] * modes.shape[1] + columns[samples]
    return Head(window.experiments, modes, samples, places) if len(samples) else None
