"""A system driven by a record's input: m and ∂m/∂θ, a block of samples at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from symwiener.estimators.block import Block
from symwiener.estimators.record import Record
from symwiener.estimators.system import System
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import all_pole, decay, delayed

BLOCK = 8192  # samples at a time, so that the work stays in cache and memory stays flat
_MAX_KEPT = 2**22  # entries of a gradient that is the same at every point


class Span(NamedTuple):
    """The measured samples among `start:stop` of an experiment."""

    experiment: int
    start: int
    stop: int
    keep: slice | np.ndarray
    y: Array


class Problem:
    """A *point* is θ followed by the initial state of each experiment.

    The input before an experiment is unknown. What it leaves in the numerator is skipped with the
    first samples; what it leaves in the denominator is the state, measured from the steady
    state at the mean input, or from rest.
    """

    def __init__(self, system: System, record: Record, *, from_rest: bool = False) -> None:
        self.system, self.record, self.from_rest = system, record, from_rest
        self.skipped = max(system.memory - system.order, 0)
        self.size = system.size + system.order * len(record.experiments)
        self.spans = list(self._spans())
        self.n = sum([len(span.y) for span in self.spans])
        self.output_centre, self.output_scale = self._locate_output() if self.n else (0.0, 0.0)
        self._latest: tuple[bytes | None, Any] = None, None
        self._origins = None
        if system.order:
            self._levels = [0.0 if from_rest else float(u.mean()) for u, _ in record.experiments]
        elif system.is_affine and self.n * self.size <= _MAX_KEPT:
            self._origins = list(self._fir_blocks(system.coefficients_at_zero))

    def point(self, theta: Array) -> Array:
        point = np.zeros(self.size)
        point[: len(theta)] = theta
        return point

    def states(self, experiment: int) -> slice:
        first = self.system.size + experiment * self.system.order
        return slice(first, first + self.system.order)

    def blocks(self, point: Array) -> Iterator[Block]:
        """m and its gradient. A point that stops after θ has its states at zero."""
        if len(self.spans) > 1:
            return self._blocks(point)
        # A short record keeps its last block: one stage of a fit starts where the last stopped.
        latest, block = self._latest
        key = point.tobytes()
        if self.system.static:
            key = point[self.system.dynamic].tobytes() + key[point.itemsize * self.system.size :]
        if key != latest:
            self._latest = key, (block := next(self._blocks(point)))
        return iter((block,))

    def outputs(self) -> Array:
        """The samples of y that are in use, end to end."""
        return np.concatenate([span.y for span in self.spans])

    def times(self) -> np.ndarray:
        """Where each sample in use stands in the experiments laid end to end."""
        starts = np.cumsum([0, *(len(u) for u, _ in self.record.experiments)])
        return np.concatenate(
            [starts[s.experiment] + np.arange(s.start, s.stop)[s.keep] for s in self.spans]
        )

    def _blocks(self, point: Array) -> Iterator[Block]:
        if self._origins is not None:
            return (Block(k, point.dot(dm) + m, dm, y) for k, m, dm, y, _ in self._origins)
        table = self.system.coefficients(point[: self.system.size])
        return self._iir_blocks(table, point) if self.system.order else self._fir_blocks(table)

    def _fir_blocks(self, table: Array) -> Iterator[Block]:
        memory, lags = self.system.memory, self.system.lags
        for number, span in enumerate(self.spans):
            u = self.record.experiments[span.experiment].u[span.start - memory : span.stop]
            yield self._block(number, table[:, :-1].dot(delayed(u, memory)[lags]), table)

    def _iir_blocks(self, table: Array, point: Array) -> Iterator[Block]:
        """∂m/∂bₖ = q⁻ᵏ u/A and ∂m/∂aₖ = −q⁻ᵏ m/A, and the transient is linear in the state."""
        system, experiment = self.system, None
        taps, order = len(system.lags), system.order
        sources = [0] * taps + [1] * order + [2] * order
        lags = [*system.lags.tolist(), *range(1, order + 1), *range(order)]
        for number, span in enumerate(self.spans):
            if span.experiment != experiment:
                experiment = span.experiment
                mixing = np.zeros((1 + len(point), taps + 2 * order))
                mixing[: len(table), :taps] = table[:, :taps]
                mixing[1 : len(table), taps:-order] = -table[1:, taps:-1]
                if len(state := point[self.states(experiment)]):
                    mixing[0, -order:] = state
                    mixing[1:][self.states(experiment), -order:] = np.eye(order)
                signals = self._filtered(table, mixing[0, -order:], experiment)
            regressors = signals[sources, lags, span.start : span.stop]
            yield self._block(number, mixing.dot(regressors), table)

    def _filtered(self, table: Array, state: Array, experiment: int) -> Array:
        """Delayed copies of u/A, of m/A, and of the impulse response of 1/A."""
        system, u = self.system, self.record.experiments[experiment].u
        numerator, denominator = system.polynomials(table)
        history = max(system.memory, system.order)
        signals = np.zeros((3, history + len(u)))
        inputs, feedback, transient = signals[:, history:]
        all_pole(denominator, np.subtract(u, self._levels[experiment], inputs))
        feedback[:] = np.convolve(inputs, numerator)[: len(u)]
        impulse = decay(denominator, len(u) - self.skipped)
        early = slice(self.skipped, self.skipped + len(impulse))
        transient[early] = impulse
        feedback[early] += np.convolve(impulse, state)[: len(impulse)]
        all_pole(denominator, feedback)
        gain = 1 / np.float64(sum(denominator.tolist()))
        signals[0] += (steady := self._levels[experiment] * gain)
        signals[1] += steady * sum(numerator.tolist()) * gain
        return delayed(signals, history)

    def _block(self, number: int, values: Array, table: Array) -> Block:
        span = self.spans[number]
        if self.system.has_offset:
            values[: len(table)] += table[:, -1:]
        values = values[:, span.keep]
        return Block(number, values[0], values[1:], span.y)

    def _locate_output(self) -> tuple[float, float]:
        """The median of y and its typical distance from there, which no outlier can move."""
        stride = 1 + self.n // 400
        y = np.concatenate([span.y[::stride] for span in self.spans])
        y.sort()
        tail = len(y) // 10
        centre, scale = y.item(len(y) // 2), (y.item(~tail) - y.item(tail)) / 2
        return centre, scale or max(float(np.abs(span.y - centre).max()) for span in self.spans)

    def _spans(self) -> Iterator[Span]:
        for experiment, (_, y) in enumerate(self.record.experiments):
            for start in range(self.skipped, len(y), BLOCK):
                part = y[start : start + BLOCK]
                keep = np.flatnonzero(~np.isnan(part)) if self.record.missing else slice(None)
                if len(kept := part[keep]):
                    yield Span(experiment, start, start + len(part), keep, kept)
