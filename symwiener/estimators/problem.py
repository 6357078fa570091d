"""A system driven by a record's input: m and ∂m/∂θ, a block of samples at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from symwiener.estimators.record import Record
from symwiener.estimators.system import System
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import ONE, all_pole, apply_filter, delayed

BLOCK = 8192  # samples at a time, so that the work stays in cache and memory stays flat
_TRANSIENT = 16 * BLOCK  # the longest that an initial state is followed


class Block(NamedTuple):
    number: int
    m: Array
    dm: Array  # (point, samples)
    y: Array
    weight: Array | float = 1.0  # how many samples each column stands for

    def chain(self, static: Sequence[int], d_m: Any, d_static: Iterable[Any]) -> Array:
        """The gradient of a function of m and of the static parameters."""
        gradient = self.dm * d_m
        if static:
            for row, direct in zip(static, d_static, strict=True):
                gradient[row] += direct
        return gradient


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
        self.history = max(system.memory, system.order) + 1
        self.inputs = [self._with_history(u) for u, _ in record.experiments]
        self.spans = list(self._spans())
        self.n = sum([len(span.y) for span in self.spans])
        self.output_centre, self.output_scale = self._locate_output() if self.n else (0.0, 0.0)
        self._latest: tuple[bytes | None, Any] = None, None
        is_linear = len(self.spans) == 1 and not system.order and system.is_affine
        self._origin = next(self._blocks(np.zeros(self.size))) if is_linear else None

    def point(self, theta: Array) -> Array:
        point = np.zeros(self.size)
        point[: len(theta)] = theta
        return point

    def blocks(self, point: Array) -> Iterator[Block]:
        """m and its gradient. A point that stops after θ has its states at zero."""
        if len(self.spans) > 1:
            return self._blocks(point)
        # A short record keeps its last block: one stage of a fit starts where the last stopped.
        latest, block = self._latest
        if (key := point.tobytes()) != latest:
            if self._origin is None:
                block = next(self._blocks(point))
            else:
                _, m, dm, y, _ = self._origin
                block = Block(0, point.dot(dm) + m, dm, y)
            self._latest = key, block
        return iter((block,))

    def _blocks(self, point: Array) -> Iterator[Block]:
        system = self.system
        table = system.coefficients(point[: system.size])
        taps, experiment = len(system.lags), None
        for number, span in enumerate(self.spans):
            if span.experiment != experiment:
                experiment = span.experiment
                inputs, feedback, transient = self._filtered(table, point, experiment)
            values = table[:, :taps].dot(inputs[system.lags, span.start : span.stop])
            if system.order:
                values = self._with_poles(values, table, point, span, feedback, transient)
            if system.has_offset:
                values[: 1 + system.size] += table[:, -1:]
            values = values[:, span.keep]
            yield Block(number, values[0], values[1:], span.y)

    def outputs(self) -> Array:
        """The samples of y that are in use, end to end."""
        return np.concatenate([span.y for span in self.spans])

    def times(self) -> np.ndarray:
        """Where each sample in use stands in the experiments laid end to end."""
        starts = np.cumsum([0, *(len(u) for u, _ in self.record.experiments)])
        return np.concatenate(
            [starts[s.experiment] + np.arange(s.start, s.stop)[s.keep] for s in self.spans]
        )

    def _locate_output(self) -> tuple[float, float]:
        """The median of y and its typical distance from there, which no outlier can move."""
        stride = 1 + self.n // 400
        y = np.concatenate([span.y[::stride] for span in self.spans])
        y.sort()
        tail = len(y) // 10
        centre, scale = y.item(len(y) // 2), (y.item(~tail) - y.item(tail)) / 2
        return centre, scale or max(float(np.abs(span.y - centre).max()) for span in self.spans)

    def _with_history(self, u: Array) -> Array:
        padded = np.empty(self.history + len(u))
        padded[: self.history] = u.mean() if self.system.order and not self.from_rest else 0.0
        padded[self.history :] = u
        return padded

    def _spans(self) -> Iterator[Span]:
        for experiment, (_, y) in enumerate(self.record.experiments):
            for start in range(self.skipped, len(y), BLOCK):
                part = y[start : start + BLOCK]
                keep = np.flatnonzero(~np.isnan(part)) if self.record.missing else slice(None)
                if len(kept := part[keep]):
                    yield Span(experiment, start, start + len(part), keep, kept)

    def states(self, experiment: int) -> slice:
        first = self.system.size + experiment * self.system.order
        return slice(first, first + self.system.order)

    def _filtered(self, table: Array, point: Array, experiment: int) -> tuple[Array, Any, Any]:
        """Delayed copies of u/A, of m/A, and of the impulse response of 1/A."""
        system, padded = self.system, self.inputs[experiment]
        if not system.order:
            return delayed(padded, self.history), None, None
        numerator, denominator, _ = system.transfer(point[: system.size])
        inputs = all_pole(denominator, padded)
        response = np.convolve(inputs, numerator)[: len(inputs)]
        response[: self.history] = inputs[0] * sum(numerator.tolist())
        impulse = np.zeros(min(len(padded), self.history + self.skipped + _TRANSIENT))
        kick = impulse[self.history + self.skipped :]
        kick[:1], kick[1:] = 1, 1e-100  # keeps the tail clear of subnormal numbers, which are slow
        impulse = apply_filter(ONE, denominator, impulse)
        if len(point) > system.size:
            state = point[self.states(experiment)]
            response[: len(impulse)] += np.convolve(impulse, state)[: len(impulse)]
        signals = (inputs, all_pole(denominator, response), impulse)
        delayed_inputs, feedback, transient = (delayed(one, self.history) for one in signals)
        return delayed_inputs, feedback, transient

    def _with_poles(
        self,
        values: Array,
        table: Array,
        point: Array,
        span: Span,
        feedback: Array,
        transient: Array,
    ) -> Array:
        """Add ∂m/∂aₖ = −q⁻ᵏ m/A, and the transient, which is linear in the state."""
        order, window = self.system.order, slice(span.start, span.stop)
        values[1:] -= table[1:, -1 - order : -1].dot(feedback[1 : 1 + order, window].copy())
        if len(point) == self.system.size:
            return values
        values = np.vstack((values, np.zeros((self.size - self.system.size, values.shape[1]))))
        if (modes := transient[:order, window]).size:
            states = self.states(span.experiment)
            values[1:][states] = modes
            values[0] += point[states] @ modes
        return values
