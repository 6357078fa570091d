"""Signals and time as users give them, checked and turned into float64."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, timedelta
from typing import Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.sampling import common_step
from symwiener.model import limits
from symwiener.model.sampling import checked_step as checked_step
from symwiener.model.symbols import q
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.system.inputs import Clock, Input

MAX_MAGNITUDE = 1e60  # fourth moments must stay within float64


def inputs_of(u: Any, model: Wiener | None, dt: Any = None, t: Any = None) -> list[Input]:
    """One for each experiment. With no model, every column is an input and any steps will do."""
    parts = experiments_in(u)
    labels = [f"u[{number}]" for number in range(len(parts))] if parts is u else ["u"]
    names = model.inputs if model else input_names(u)
    rows = [_columns(part, names, label) for part, label in zip(parts, labels, strict=True)]
    clocks = clocks_of([one.shape[1] for one in rows], model, dt, t)
    return list(map(Input, rows, clocks))


def input_names(u: Any) -> tuple[str, ...]:
    """Those of a dict or a DataFrame, or of the first in a list of them."""
    first = experiments_in(u)[0]
    if not is_named(first):
        return ()
    limits.INPUTS.check(len(names := tuple(map(str, first))))
    return names


def clocks_of(lengths: Sequence[int], model: Wiener | None, dt: Any, t: Any) -> list[Clock]:
    if t is None:
        if dt is None and model and model.is_continuous:
            raise SymwienerError(
                "The dynamics are in s, so they need the time: give the step as dt=, or the time "
                "stamps as t=."
            )
        return [Clock(length, None if dt is None else checked_step(dt)) for length in lengths]
    if dt is not None:
        raise SymwienerError("Give the step dt= or the time stamps t=, not both.")
    if len(parts := experiments_in(t)) != len(lengths):
        raise SymwienerError(
            f"t holds {len(parts)} experiments and u holds {len(lengths)}. Give stamps for each."
        )
    labels = [f"t[{number}]" for number in range(len(parts))] if parts is t else ["t"]
    stamps = list(map(_stamps, parts, lengths, labels))
    step = common_step(stamps)
    clocks = [Clock(len(one), step, one) for one in stamps]
    if not model or model.is_continuous:
        return clocks
    if not step and any(path.dynamics.has(q) for path in model.paths):
        gaps = np.concatenate([np.diff(one) if len(one) > 1 else [0] for one in stamps])
        raise SymwienerError(
            f"The steps of t are uneven, from {gaps.min():.3g} to {gaps.max():.3g} s, but a model "
            "in q has one step. Write the dynamics in s, as in K/(tau*s + 1), or resample the data."
        )
    return [replace(clock, stamps=None) for clock in clocks]


def is_named(data: Any) -> bool:
    """Whether it is a dict or a DataFrame."""
    return isinstance(data, Mapping) or hasattr(data, "columns")


def is_experiment_list(data: Any) -> bool:
    """Whether this is a list of signals, as opposed to one signal or one column of them."""
    if not isinstance(data, list | tuple) or not data or not hasattr(data[0], "__len__"):
        return False
    return any(is_named(one) or (hasattr(one, "__len__") and np.size(one) > 1) for one in data)


def experiments_in(data: Any) -> Sequence[Any]:
    return data if is_experiment_list(data) else [data]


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


def check_indexes(signals: Mapping[str, Any]) -> None:
    """pandas pairs samples by their labels and we by position, so the two must agree."""
    found = {name: getattr(one, "index", None) for name, one in signals.items()}
    indexes: list[tuple[str, Any]] = [pair for pair in found.items() if hasattr(pair[1], "equals")]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            first = indexes[0][0]
            raise SymwienerError(
                f"{first} and {name} have different indexes, so it is not clear which samples "
                f"belong together. Align them, as in {name}.reindex({first}.index), or give "
                f"{first}.to_numpy() to pair them by position."
            )


def by_name(data: Any, names: Sequence[str], label: str) -> dict[str, Any]:
    """What `data` holds for each input, under a label for messages. Other names are ignored."""
    if not is_named(data):
        if len(names) > 1:
            example = ", ".join(f"{name!r}: …" for name in names)
            raise SymwienerError(
                f"The model has {len(names)} inputs, so give {label} by name, as a DataFrame or as "
                f"{{{example}}}."
            )
        return {label: data}
    keys = {str(key): key for key in data}
    if not names and len(keys) != 1:
        raise SymwienerError(
            f"{label} has {len(keys)} columns, but the model has one input. Give one column, or "
            "give the dynamics as a dict with an entry for each input."
        )
    if absent := [name for name in names if name not in keys]:
        raise SymwienerError(
            f"{label} has no input {absent[0]!r}. It has: {', '.join(map(repr, keys)) or 'none'}."
        )
    return {f"{label}[{name!r}]": data[keys[name]] for name in names or keys}


def _columns(data: Any, names: Sequence[str], label: str) -> Array:
    check_indexes(named := by_name(data, names, label))
    rows = {key: signal(one, key) for key, one in named.items()}
    if len({len(row) for row in rows.values()}) > 1:
        lengths = ", ".join(f"{key} has {len(row)}" for key, row in rows.items())
        raise SymwienerError(f"The inputs must have the same number of samples, but {lengths}.")
    first, *others = rows.values()
    return np.array([first, *others]) if others else first[None]


def _stamps(data: Any, length: int, label: str) -> Array:
    """Seconds from the first. Dates and durations are taken in their own units."""
    if np.ndim(data) == 1 and len(data):
        is_zoned = getattr(getattr(data, "dtype", None), "tz", None) is not None  # in pandas
        values = np.asarray(data, "datetime64[ns]" if is_zoned else None)
        if values.dtype.kind in "mM":
            data = (values - values[0]) / np.timedelta64(1, "s")
        elif isinstance(values[0], date | timedelta):
            data = _elapsed(values, label)
    if len(stamps := signal(data, label)) != length:
        raise SymwienerError(f"{label} has {len(stamps)} stamps for {length} samples.")
    if len(back := np.flatnonzero(np.diff(stamps) < 0)):
        k = back[0] + 1
        raise SymwienerError(
            f"Time runs backwards at {label}[{k}], from {stamps[k - 1]:.10g} to {stamps[k]:.10g}. "
            "Sort the samples, or if the clock started again, give a list of experiments."
        )
    if length > 1 and stamps[-1] == stamps[0]:
        raise SymwienerError(f"Time stands still: every stamp in {label} is {stamps[0]:.10g}.")
    return stamps - stamps[0]


def _elapsed(stamps: np.ndarray, label: str) -> list[float]:
    """In UTC where they have a zone: Python subtracts wall clocks, which jump twice a year."""
    try:
        times = [one.astimezone(UTC) if getattr(one, "tzinfo", None) else one for one in stamps]
        return [(one - times[0]) / timedelta(seconds=1) for one in times]
    except (TypeError, ValueError) as error:
        raise SymwienerError(f"{label} must hold stamps of one kind: {error}") from None
