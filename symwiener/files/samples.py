"""The rows of some signals, with their time in seconds, as they stand in one file or two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.clocks import (
    SECONDS_IN,
    could_be_days,
    implied_unit,
    is_named_as_time,
    stated_step,
    unit_of,
)
from symwiener.files.sampling import JITTER
from symwiener.files.sheet import NUMBERS, TEXT, DataSheet, Lines, label, listed
from symwiener.numeric.arrays import Array

LATEST = 1e30  # instruments write 9.9e37 for no value

_EVENLY = "Took the rows as evenly spaced"


@dataclass(frozen=True)
class Samples:
    source: str
    unit: str  # what `lines` counts
    values: Array  # a row for each signal, NaN where it is missing
    lines: Lines
    runs: Lines  # the number of the run that each sample belongs to
    notes: tuple[str, ...]
    t: Array | None = None
    clock: str = ""  # where `t` comes from
    is_in_seconds: bool = False  # a counter shows order and gaps, but not time
    origin: float = 0  # the date at which `t` is 0

    def rows(self, kept: np.ndarray | slice) -> "Samples":
        t = None if self.t is None else self.t[kept]
        values, lines, runs = self.values[:, kept], self.lines[kept], self.runs[kept]
        return replace(self, values=values, lines=lines, runs=runs, t=t)

    def noted(self, note: str) -> "Samples":
        return replace(self, notes=(*self.notes, note))

    def without(self, skipped: np.ndarray, reason: str) -> "Samples":
        if not skipped.any():
            return self
        return self.rows(~skipped).noted(f"Skipped {self.at(skipped)}: {reason}.")

    def without_empty_rows(self, has_y: bool) -> "Samples":
        # An experiment may be shorter than those in the columns beside it.
        is_empty = np.logical_and.reduce(np.isnan(self.values))
        samples = self.without(np.minimum.accumulate(is_empty[::-1])[::-1], "empty, at the end")
        if self.t is None or not has_y:  # only time shows whether such a row stands for a sample
            return samples
        return samples.without(is_empty[: len(samples.lines)], "neither u nor y")

    def at(self, where: np.ndarray) -> str:
        return listed(self.unit, np.sort(self.lines[where]))


def read_samples(
    sheet: DataSheet, signals: Sequence[int], clock: Sequence[int] | None, source: str
) -> Samples:
    """`clock` is None if time is to be ignored, and empty if no column holds it."""
    reading = sheet.read(signals, clock or ())
    values = np.array(reading.values)
    values[np.isinf(values)] = np.nan
    runs = np.zeros(len(reading.lines), np.int32)
    for first in reading.run_starts:
        runs[first:] += 1
    samples = Samples(source, sheet.unit, values, reading.lines, runs, (*reading.notes,))
    if clock is None or not len(runs):
        return samples
    if reading.stamps is not None:
        samples = replace(samples, t=reading.stamps, origin=reading.origin)
        samples = _timed(samples, sheet, clock)
    for at, column in enumerate(sheet.columns):
        if not clock and column.holds == TEXT and is_named_as_time(column):
            samples = samples.noted(
                f"{_EVENLY}: {label(sheet.columns, at)} cannot be read as time."
            )
    if not samples.is_in_seconds and (stated := stated_step(sheet.settings)):
        start, dt = stated
        count = np.arange(len(samples.runs)) - np.searchsorted(samples.runs, samples.runs)
        t = start + dt * (count if samples.t is None else samples.t - samples.t.min())
        samples = replace(samples, t=t, clock="the file's settings", is_in_seconds=True)
        return samples.noted(f"Took the time step, {dt:.6g} s, from the file's settings.")
    return samples


def joined(u: Samples, y: Samples) -> Samples:
    """The signals of both, which must have been sampled at the same times."""
    advice = "Save u and y on the same time stamps, or give --t none to pair them row by row."
    if len(u.lines) != len(y.lines):
        raise SymwienerError(
            f"{u.source} has {len(u.lines)} samples of u, but {y.source} has {len(y.lines)} of y. "
            "Save them on the same time stamps."
        )
    if u.t is not None and y.t is not None and len(u.t) > 1:
        apart = abs(u.t - y.t + (u.origin - y.origin)) > JITTER * np.median(abs(np.diff(u.t)))
        if apart.any():
            raise SymwienerError(
                f"{u.source}, {u.at(apart)}: the time of u, in {u.clock}, is not that of y, in "
                f"{y.clock} of {y.source}. {advice}"
            )
    own = y.notes if y.source == u.source else (f"{y.source}: {note}" for note in y.notes)
    notes = tuple(dict.fromkeys([*u.notes, *own]))
    timed = y if u.t is None and y.t is not None else u
    values = np.vstack([u.values, y.values])
    return replace(timed, source=u.source, unit=u.unit, values=values, lines=u.lines, notes=notes)


def _timed(samples: Samples, sheet: DataSheet, clock: Sequence[int]) -> Samples:
    """With `t` in seconds where its unit is known, or without it if it tells nothing."""
    assert samples.t is not None
    name = " and ".join(label(sheet.columns, at) for at in clock)
    is_empty, lacks_time = np.isnan(samples.values).all(axis=0), ~(abs(samples.t) < LATEST)
    if (lacks_time & ~is_empty).any():
        raise SymwienerError(
            f"{samples.source}, {samples.at(lacks_time & ~is_empty)}: {name} has no time that can "
            "be read. Fill it in, or give --t none to take the rows as evenly spaced."
        )
    t = samples.t[~lacks_time]
    samples = replace(samples.without(lacks_time, "empty"), clock=name)
    moves = np.count_nonzero(np.diff(t))
    if moves < min(3, len(t) / 2):  # such as the date of a short log
        note = f"{_EVENLY}: {name} hardly changes."
        return replace(samples, t=None).noted(note)
    column = sheet.columns[clock[0]]
    if column.holds != NUMBERS:
        return replace(samples, is_in_seconds=True)
    if unit := unit_of(column):
        return replace(samples, t=t * unit, is_in_seconds=True)
    if (unit := implied_unit(column, t)) is None:
        return samples
    if unit != 1 or not is_named_as_time(column) or could_be_days(t[0]):
        word = max((word for word in SECONDS_IN if SECONDS_IN[word] == unit), key=len)
        samples = samples.noted(f"Took {name} as time, in {word}.")
    first = 0 if unit == 1 else t.min()  # any other implied unit is that of a date
    return replace(samples, t=(t - first) * unit, origin=first * unit, is_in_seconds=True)
