"""Measured data, checked once and held as float64."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array

MAX_MAGNITUDE = 1e60  # fourth moments must stay within float64


class Experiment(NamedTuple):
    u: Array
    y: Array  # NaN marks a missing sample


class Record:
    def __init__(self, experiments: tuple[Experiment, ...], rest: float = 0.0) -> None:
        self.experiments, self.rest = experiments, rest  # the value of u at rest
        lengths = [len(u) for u, _ in experiments]
        self.length, self.longest = sum(lengths), max(lengths)
        self.missing = self.length - sum([_measured(y) for _, y in experiments])

    @classmethod
    def of(cls, u: Any, y: Any, has_input: bool = True) -> "Record":
        """For a model with no input, u may be None."""
        if u is None and not has_input:
            outputs = signals(y, "y", missing=True)
            return cls(tuple(Experiment(np.zeros(len(one)), one) for one in outputs))
        if u is None:
            raise SymwienerError('u is None, but the model has an input. For none, use G = "0".')
        inputs, outputs = signals(u, "u"), signals(y, "y", missing=True)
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
        for pair in zip(
            *(one if is_experiment_list(one) else [one] for one in (u, y)), strict=True
        ):
            _check_indexes(*pair)
        return cls(tuple(map(Experiment, inputs, outputs)))

    @cached_property
    def joined(self) -> Experiment:
        """The experiments end to end."""
        if len(self.experiments) == 1:
            return self.experiments[0]
        return Experiment(*map(np.concatenate, zip(*self.experiments, strict=True)))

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

    def centred(self, level: float) -> "Record":
        """With u measured from this level."""
        shifted = tuple(Experiment(u - level, y) for u, y in self.experiments)
        return Record(shifted, self.rest - level)

    def replaced(self, u: Array | None = None, y: Array | None = None) -> "Record":
        """With other signals, given end to end."""
        u, y = self.joined.u if u is None else u, self.joined.y if y is None else y
        return Record(tuple(map(Experiment, self.split(u), self.split(y))), self.rest)

    def split(self, joined: Array) -> list[Array]:
        return np.split(joined, np.cumsum([len(u) for u, _ in self.experiments])[:-1])

    def sample_text(self, signal: str, index: int) -> str:
        """As in y[7] = 0.5, from a place in the experiments laid end to end."""
        number = 0
        while index >= len(values := getattr(self.experiments[number], signal)):
            index, number = index - len(values), number + 1
        where = f"[{number}]" if len(self.experiments) > 1 else ""
        return f"{signal}{where}[{index}] = {values[index]:g}"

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
        liveliness = np.array([(u.var() + 1e-300) * _measured(y) for u, y in stretches])
        count = min(len(stretches), max(parts, round(length / lengths.mean())))
        groups = np.array_split(np.arange(len(stretches)), count)
        return Record(tuple(stretches[group[liveliness[group].argmax()]] for group in groups))


def _measured(y: Array) -> int:
    return len(y) - int(np.count_nonzero(np.isnan(y)))


def _check_indexes(u: Any, y: Any) -> None:
    """pandas pairs samples by their labels and we by position, so the two must agree."""
    indexes = [getattr(one, "index", None) for one in (u, y)]
    if all(hasattr(one, "equals") for one in indexes) and not indexes[0].equals(indexes[1]):  # type: ignore[union-attr]
        raise SymwienerError(
            "u and y have different indexes, so it is not clear which samples belong together. "
            "Align them, as in y.reindex(u.index), or give u.to_numpy() to pair them by position."
        )


def check_validation(validation: Any) -> None:
    """Before the work that it is to judge."""
    if validation is None:
        return
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise SymwienerError("validation must be a pair (u, y) of held-out signals.")
    u, y = validation
    Record.of(u, y, has_input=u is not None)


def is_experiment_list(data: Any) -> bool:
    """Whether this is a list of signals, as opposed to one signal or one column of them."""
    if not isinstance(data, list | tuple) or not data or not hasattr(data[0], "__len__"):
        return False
    return any(hasattr(one, "__len__") and np.size(one) > 1 for one in data)


def signals(data: Any, name: str, *, missing: bool = False) -> list[Array]:
    if not is_experiment_list(data):
        return [signal(data, name, missing=missing)]
    return [signal(one, f"{name}[{index}]", missing=missing) for index, one in enumerate(data)]


def signal(data: Any, name: str, *, missing: bool = False) -> Array:
    """One signal from a list, an array, a column vector or a pandas series."""
    try:
        values = np.asanyarray(data)
        if values.dtype.kind in "cmM":
            raise TypeError(f"it has type {values.dtype}")
        values = values.astype(np.float64)
        if isinstance(values, np.ma.MaskedArray):
            values = values.filled(np.nan)
    except (TypeError, ValueError) as error:
        raise SymwienerError(f"{name} must be a sequence of real numbers: {error}") from None
    if values.ndim == 0 or values.size == 0:
        raise SymwienerError(f"{name} holds no samples. Give a sequence of numbers.")
    if values.size != max(values.shape):
        raise SymwienerError(
            f"{name} has shape {values.shape}, but a signal has one column. "
            "Give several experiments as a list of signals."
        )
    values = np.asarray(values).ravel()
    if not np.vdot(values, values) <= MAX_MAGNITUDE**2:
        _check_each(values, name, missing)
    return values


def _check_each(values: Array, name: str, missing: bool) -> None:
    bad = np.abs(values) > MAX_MAGNITUDE
    if not missing:
        bad |= np.isnan(values)
    if bad.any():
        index = int(bad.argmax())
        advice = "Mark a missing output with NaN." if missing else "Only y may have gaps."
        raise SymwienerError(
            f"{name}[{index}] is {values[index]:g}, but samples must be finite and within the "
            f"limit of ±{MAX_MAGNITUDE:g}. {advice}"
        )
