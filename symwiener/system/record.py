"""Measured data, checked once and held as float64."""

from typing import Any, NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array, variance

MAX_MAGNITUDE = 1e60  # fourth moments must stay within float64


class Experiment(NamedTuple):
    u: Array
    y: Array  # NaN marks a missing sample


class Record:
    def __init__(self, experiments: tuple[Experiment, ...]) -> None:
        self.experiments = experiments
        self.length = sum([len(u) for u, _ in experiments])
        self.missing = self.length - sum([_measured(y) for _, y in experiments])

    @classmethod
    def of(cls, u: Any, y: Any) -> "Record":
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
        return cls(tuple(map(Experiment, inputs, outputs)))

    def joined(self) -> Experiment:
        """The experiments end to end."""
        if len(self.experiments) == 1:
            return self.experiments[0]
        return Experiment(*map(np.concatenate, zip(*self.experiments, strict=True)))

    def without_gaps(self) -> "Record":
        return Record(tuple(Experiment(u, np.nan_to_num(y)) for u, y in self.experiments))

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
        liveliness = np.array([(variance(u) + 1e-300) * _measured(y) for u, y in stretches])
        count = min(len(stretches), max(parts, round(length / lengths.mean())))
        groups = np.array_split(np.arange(len(stretches)), count)
        return Record(tuple(stretches[group[liveliness[group].argmax()]] for group in groups))


def _measured(y: Array) -> int:
    return len(y) - int(np.count_nonzero(np.isnan(y)))


def check_validation(validation: Any) -> None:
    """Before the work that it is to judge."""
    if validation is None:
        return
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise SymwienerError("validation must be a pair (u, y) of held-out signals.")
    Record.of(*validation)


def is_experiment_list(data: Any) -> bool:
    """Whether this is a list of signals, as opposed to one signal or one column of them."""
    return isinstance(data, (list, tuple)) and len(data) > 0 and np.size(data[0]) > 1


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
