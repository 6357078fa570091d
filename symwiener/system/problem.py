"""A system driven by a record's input: m and ∂m/∂θ, a block of samples at a time."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array, Indices, average, total
from symwiener.numeric.filtering import all_pole, decay, delayed
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.record import Record
from symwiener.system.spans import Batch, batches_of, spans_of

MAX_STATES = 2000  # the solver's matrices grow with their square
_BATCH_STATES = 32
_MAX_KEPT = 2**22  # entries of a gradient that is the same at every point


class Problem:
    """A *point* is θ followed by the initial state of each experiment.

    The input before an experiment is unknown. What it leaves in the numerator is skipped with the
    first samples; what it leaves in the denominator is the state, measured from the steady
    state at the mean input, or from rest. A block's gradient has only the states that reach it.
    """

    def __init__(self, system: System, record: Record, *, from_rest: bool = False) -> None:
        self.system, self.record, order = system, record, system.order
        self.skipped = max(system.memory - order, 0)
        self.size = system.size + order * len(record.experiments)
        if self.size - system.size > MAX_STATES:
            raise SymwienerError(
                f"{len(record.experiments):,} experiments with {order} poles have more initial "
                f"states than the limit of {MAX_STATES:,}. Join those that follow one another."
            )
        self.spans = list(spans_of(record, self.skipped))
        most = max(_BATCH_STATES // order, 1) if order else len(self.spans)
        self.batches = list(batches_of(record, self.spans, most))
        self.n = sum([len(batch.y) for batch in self.batches])
        self.is_one_block = len(self.batches) == 1 and len(self.spans) == len(record.experiments)
        self.output_centre, self.output_scale = self._locate_output() if self.n else (0.0, 0.0)
        self._latest: tuple[bytes | None, Any] = None, None
        self._origins = None
        if order:
            self._levels = np.array(
                [0.0 if from_rest else average(u) for u, _ in record.experiments]
            )
        elif system.is_affine and self.n * self.size <= _MAX_KEPT:
            self._origins = list(self._fir_blocks(system.coefficients_at_zero))

    def point(self, theta: Array) -> Array:
        point = np.zeros(self.size)
        point[: len(theta)] = theta
        return point

    def states(self, experiment: int) -> slice:
        first = self.system.size + experiment * self.system.order
        return slice(first, first + self.system.order)

    def rows(self, number: int) -> Indices:
        """Where the rows of a block's gradient stand in a point."""
        size, order = self.system.size, self.system.order
        firsts = size + order * np.array(self.batches[number].experiments)
        return np.append(np.arange(size), firsts[:, None] + np.arange(order))

    def assemble(self, parts: Iterable[Array]) -> Array:
        """The sum of a vector, or a matrix, from each block in turn."""
        if self.size == self.system.size + self.system.order:
            return total(parts)
        parts = list(parts)
        whole = np.zeros((self.size,) * parts[0].ndim)
        for number, part in enumerate(parts):
            whole[np.ix_(*[self.rows(number)] * part.ndim)] += part
        return whole

    def blocks(self, point: Array) -> Iterator[Block]:
        """m and its gradient for each batch. A point that stops after θ has its states at zero."""
        if len(self.batches) > 1:
            return self._blocks(point)
        # A short record keeps its last block: one stage of a fit starts where the last stopped.
        latest, block = self._latest
        key = point.tobytes()
        if self.system.static:
            key = point[self.system.dynamic].tobytes() + key[point.itemsize * self.system.size :]
        if key != latest:
            self._latest = key, (block := next(self._blocks(point)))
        return iter((block,))

    def pieces(self, point: Array) -> Iterator[Block]:
        """The same for each span."""
        size, order, number = self.system.size, self.system.order, 0
        for batch, (_, m, dm, _, _) in zip(self.batches, self.blocks(point), strict=True):
            stop = 0
            for index, span in enumerate(batch.spans):
                own = slice(stop, stop := stop + len(span.y))
                gradient = dm[:, own]
                if len(dm) > size + order:
                    gradient = np.vstack(
                        (gradient[:size], gradient[size + index * order :][:order])
                    )
                yield Block(number, m[own], gradient, span.y)
                number += 1

    def outputs(self) -> Array:
        """The samples of y that are in use, end to end."""
        return np.concatenate([batch.y for batch in self.batches])

    def times(self) -> Indices:
        """Where each sample in use stands in the experiments laid end to end."""
        starts = np.cumsum([0, *(len(u) for u, _ in self.record.experiments)])
        return np.concatenate(
            [starts[s.experiment] + np.arange(s.start, s.stop)[s.keep] for s in self.spans]
        )

    def _blocks(self, point: Array) -> Iterator[Block]:
        if self._origins is not None:
            return map(partial(_moved, point), self._origins)
        table = self.system.coefficients(point[: self.system.size])
        if not self.system.order:
            return self._fir_blocks(table)
        return self._iir_blocks(table, point[self.system.size :].reshape(-1, self.system.order))

    def _fir_blocks(self, table: Array) -> Iterator[Block]:
        memory, lags = self.system.memory, self.system.lags
        for number, batch in enumerate(self.batches):
            u = self._inputs(batch, slice(batch.window.start - memory, batch.window.stop))
            regressors = delayed(u, memory).swapaxes(0, 1)[lags].reshape(len(lags), -1)
            yield self._block(number, table[:, :-1].dot(regressors), table)

    def _iir_blocks(self, table: Array, states: Array) -> Iterator[Block]:
        """∂m/∂bₖ = q⁻ᵏ u/A and ∂m/∂aₖ = −q⁻ᵏ m/A, and the transient is linear in the state."""
        system, experiments = self.system, None
        taps, order = len(system.lags), system.order
        sources, lags = [0] * taps + [1] * order, [*system.lags.tolist(), *range(1, order + 1)]
        mixing = table[:, :-1].copy()
        mixing[0, taps:] = 0
        mixing[1:, taps:] *= -1
        for number, batch in enumerate(self.batches):
            if batch.experiments != experiments:
                experiments, count = batch.experiments, len(batch.experiments)
                own = states[experiments] if len(states) else np.zeros((count, order))
                signals, modes, transients = self._filtered(table, own, batch)
            regressors = signals[sources, :, lags, batch.window]
            values = np.zeros((len(table) + own.size * bool(len(states)), *regressors.shape[1:]))
            flat = values.reshape(len(values), -1)
            mixing.dot(regressors.reshape(len(lags), -1), flat[: len(table)])
            if early := (reached := modes[:, batch.window]).shape[1]:
                values[0, :, :early] += transients[:, batch.window]
                for index, row in enumerate(range(len(table), len(values), order)):
                    values[row : row + order, index, :early] = reached
            yield self._block(number, flat, table)

    def _filtered(self, table: Array, states: Array, batch: Batch) -> tuple[Array, Array, Array]:
        """Delayed copies of u/A and m/A; the free responses of 1/A; and what the states leave."""
        system, u = self.system, self._inputs(batch, slice(None))
        numerator, denominator = system.polynomials(table)
        history, length = max(system.memory, system.order), u.shape[1]
        impulse = decay(denominator, length - self.skipped)
        impulse = np.concatenate((np.zeros(self.skipped + system.order - 1), impulse))
        modes = delayed(impulse, system.order - 1).copy()
        transients, levels = states.dot(modes), self._levels[batch.experiments, None]
        inputs, feedback = signals = np.zeros((2, len(u), history + length))
        all_pole(denominator, np.subtract(u, levels, inputs[:, history:]))
        response = np.convolve(inputs.ravel(), numerator)[: inputs.size].reshape(inputs.shape)
        feedback[:, history:] = response[:, history:]
        feedback[:, history : history + modes.shape[1]] += transients
        all_pole(denominator, feedback[:, history:])
        gain = 1 / np.float64(sum(denominator.tolist()))
        inputs += levels * gain
        feedback += levels * (gain * gain * sum(numerator.tolist()))
        return delayed(signals, history), modes, transients

    def _inputs(self, batch: Batch, window: slice) -> Array:
        """A row for each experiment. What pads the shorter ones comes too late to be seen."""
        rows = [self.record.experiments[number].u[window] for number in batch.experiments]
        if len(rows) == 1:
            return rows[0][None]
        padded = np.zeros((len(rows), len(range(batch.window.stop)[window])))
        for row, u in zip(padded, rows, strict=True):
            row[: len(u)] = u
        return padded

    def _block(self, number: int, values: Array, table: Array) -> Block:
        batch = self.batches[number]
        if self.system.has_offset:
            values[: len(table)] += table[:, -1:]
        values = values[:, batch.keep] if type(batch.keep) is slice else values.take(batch.keep, 1)
        return Block(number, values[0], values[1:], batch.y)

    def _locate_output(self) -> tuple[float, float]:
        """The median of y and its typical distance from there, which no outlier can move."""
        stride = 1 + self.n // 400
        y = np.concatenate([batch.y[::stride] for batch in self.batches])
        y.sort()
        tail = len(y) // 10
        centre, scale = y.item(len(y) // 2), (y.item(~tail) - y.item(tail)) / 2
        return centre, scale or max(float(np.abs(span.y - centre).max()) for span in self.spans)


def _moved(point: Array, origin: Block) -> Block:
    """The block at a point, from that at zero, where m is linear in θ."""
    m = point.dot(origin.dm)
    m += origin.m
    return Block(origin.number, m, origin.dm, origin.y)
