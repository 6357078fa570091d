"""Measured data, checked once and held as float64."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array, joined
from symwiener.numeric.sandwich import confounded_groups, invert
from symwiener.system.arguments import (
    check_indexes,
    experiments_in,
    input_names,
    inputs_of,
    signals,
)
from symwiener.system.inputs import Input


class Experiment(NamedTuple):
    u: Input
    y: Array  # NaN marks a missing sample


class Joined(NamedTuple):
    """The experiments end to end."""

    u: Array  # a row for each input
    y: Array


class Record:
    def __init__(
        self,
        experiments: tuple[Experiment, ...],
        names: tuple[str, ...] = (),
        rest: Array | None = None,
    ) -> None:
        self.experiments, self.names = experiments, names
        self.rest = np.zeros(len(experiments[0].u.values)) if rest is None else rest  # u at rest
        lengths = [len(u) for u, _ in experiments]
        self.length, self.longest = sum(lengths), max(lengths)
        self.missing = self.length - sum([_measured(y) for _, y in experiments])
        self.clock = experiments[lengths.index(self.longest)].u.clock

    @classmethod
    def of(
        cls, u: Any, y: Any, model: Wiener | None = None, dt: Any = None, t: Any = None
    ) -> "Record":
        """For a model with no input, u may be None."""
        if u is None:
            if not model or model.dynamics != 0:
                raise SymwienerError(
                    'u is None, but the model has an input. For none, use G = "0".'
                )
            zeros = [np.zeros(len(one)) for one in signals(y, "y", missing=True)]
            u = zeros if len(zeros) > 1 else zeros[0]
        inputs, outputs = inputs_of(u, model, dt, t), signals(y, "y", missing=True)
        if len(inputs) != len(outputs):
            raise SymwienerError(
                f"u holds {len(inputs)} experiments and y holds {len(outputs)}. "
                "Give one output for each input."
            )
        for number, (one_u, one_y) in enumerate(zip(inputs, outputs, strict=True), 1):
            if len(one_u) != len(one_y):
                where = f" in experiment {number}" if len(inputs) > 1 else ""
                raise SymwienerError(
                    f"u has {len(one_u)} samples and y has {len(one_y)}{where}. "
                    "They must have the same length: mark a missing output with NaN."
                )
        for given, measured in zip(experiments_in(u), experiments_in(y), strict=True):
            named = given.items() if isinstance(given, Mapping) else [(None, given)]
            check_indexes({f"u[{k!r}]" if k else "u": one for k, one in named} | {"y": measured})
        names = model.inputs if model else input_names(u)
        return cls(tuple(map(Experiment, inputs, outputs)), names)

    @cached_property
    def joined(self) -> Joined:
        inputs, outputs = zip(*((u.values, y) for u, y in self.experiments), strict=True)
        return Joined(joined(inputs), joined(outputs))

    @property
    def is_driven(self) -> bool:
        """Whether any input ever moves."""
        return bool(np.ptp(self.joined.u, 1).any())

    def together(self) -> list[tuple[int, ...]]:
        """The inputs that move together, by position: groups that are dependent about their means.

        An input that never moves is in no group.
        """
        moves = self.joined.u - self.joined.u[:, :1]  # exactly zero for a constant
        moves -= moves.mean(1, keepdims=True)
        groups = confounded_groups(invert(moves.dot(moves.T)).null_space)
        return [group for group in groups if len(group) > 1]

    @cached_property
    def output_range(self) -> tuple[float, float]:
        """The median of y and its typical distance from there, which no outlier can move."""
        measured = self.joined.y[~np.isnan(self.joined.y)] if self.missing else self.joined.y
        if not len(y := np.sort(measured[:: 1 + len(measured) // 400])):
            return 0.0, 0.0
        centre, tail, third = y.item(len(y) // 2), len(y) // 10, min(2, len(y) // 2)
        # An output of a few pulses has no typical size between its deciles.
        scale = max(y.item(~tail) - y.item(tail), 1e-3 * (y.item(~third) - y.item(third))) / 2
        return centre, scale or float(np.abs(measured - centre).max())

    @property
    def output_scale(self) -> float:
        return self.output_range[1]

    def centred(self, levels: Array) -> "Record":
        """With the inputs measured from these levels."""
        shifted = self.replaced(u=self.joined.u - levels[:, None])
        return Record(shifted.experiments, self.names, self.rest - levels)

    def of_inputs(self, rows: Sequence[int]) -> "Record":
        rows = list(rows)
        kept = tuple(Experiment(Input(u.values[rows], u.clock), y) for u, y in self.experiments)
        return Record(kept, tuple(self.names[k] for k in rows if self.names), self.rest[rows])

    def without_stamps(self) -> "Record":
        """At its even step."""
        kept = tuple(Experiment(Input.of(u.values, u.clock.dt), y) for u, y in self.experiments)
        return Record(kept, self.names, self.rest)

    def replaced(self, u: Array | None = None, y: Array | None = None) -> "Record":
        """With other signals, given end to end."""
        u, y = self.joined.u if u is None else u, self.joined.y if y is None else y
        inputs = map(Input, self.split(u), [one.u.clock for one in self.experiments])
        return Record(tuple(map(Experiment, inputs, self.split(y))), self.names, self.rest)

    def split(self, joined: Array) -> list[Array]:
        return np.split(joined, np.cumsum([len(u) for u, _ in self.experiments])[:-1], -1)

    def sample_text(self, index: int, row: int | None = None) -> str:
        """As in y[7] = 0.5, for y or this row of u, from a place in the experiments end to end."""
        number, value = 0, (self.joined.y if row is None else self.joined.u[row])[index]
        while index >= (length := len(self.experiments[number].y)):
            index, number = index - length, number + 1
        where = f"[{number}]" if len(self.experiments) > 1 else ""
        name = f"[{self.names[row]!r}]" if row is not None and len(self.names) > 1 else ""
        return f"{'y' if row is None else 'u'}{where}{name}[{index}] = {value:g}"

    def excerpt(self, length: int, parts: int = 4) -> "Record":
        """About `length` samples: the liveliest stretch of each part of the record."""
        if self.length <= length:
            return self
        size = length // parts
        stretches = [
            Experiment(u[start : start + size], y[start : start + size])
            for u, y in self.experiments
            for start in range(0, max(len(u) - size // 2, 1), size)
        ]
        lengths = np.array([len(u) for u, _ in stretches])
        shares = np.array([u.values.var(1) for u, _ in stretches]) + 1e-300
        liveliness = (shares / shares.max(0)).sum(1) * [_measured(y) for _, y in stretches]
        count = min(len(stretches), max(parts, round(length / lengths.mean())))
        groups = np.array_split(np.arange(len(stretches)), count)
        chosen = tuple(stretches[group[liveliness[group].argmax()]] for group in groups)
        return Record(chosen, self.names, self.rest)


def _measured(y: Array) -> int:
    return len(y) - int(np.count_nonzero(np.isnan(y)))


def held_out_record(validation: Any, model: Wiener | None, record: Record) -> Record | None:
    """Checked before the work that it is to judge. With no stamps it has the record's step."""
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) not in (2, 3):
        raise SymwienerError(
            "validation must be a pair (u, y) of held-out signals, or (u, y, t) with their stamps."
        )
    u, y, t = (*validation, None)[:3]
    if t is None and record.clock.stamps is not None and record.clock.dt is None:
        raise SymwienerError("The steps are uneven, so give validation as (u, y, t).")
    return Record.of(u, y, model, record.clock.dt if t is None else None, t)
