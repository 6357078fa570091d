"""What every format is read into: columns with names, and a way to get their numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array

MAX_BYTES = 2 * 10**9
HEAD_VALUES = 200

# What a column holds. A variable that is no signal has other words, which go into messages.
NUMBERS, TEXT, NOTHING = "numbers", "text", "nothing"
DATES, CLOCK_TIMES, STAMPS = "dates", "clock times", "dates and times"
COMPLEX, OBJECT = "complex numbers", "a MATLAB object"

Lines = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Column:
    labels: tuple[str, ...]  # its name, then whatever else stands right above it, such as a unit
    holds: str
    head: Array = field(default_factory=lambda: np.empty(0))  # its first numbers
    aliases: tuple[str, ...] = ()  # further names, by which it can only be asked for
    lengths: tuple[int, ...] = ()  # of a variable's runs; the columns of a table are all as long
    structs: tuple[str, ...] = ()  # those that a variable lies in, from the outermost
    is_part: bool = False  # one run of another column

    @property
    def name(self) -> str:
        return self.labels[0] if self.labels else ""


@dataclass(frozen=True)
class Reading:
    values: list[Array]  # one array per signal asked for, NaN where a cell is missing
    stamps: Array | None  # the clock's numbers, or for dates the seconds since `origin`
    lines: Lines  # where in the file each sample stands
    notes: list[str]  # everything that was left out
    origin: float = 0
    run_starts: tuple[int, ...] = ()  # where the second and later runs of a variable begin


@dataclass(frozen=True)
class DataSheet:
    """One table. Only a workbook has several."""

    title: str
    description: str
    unit: str  # what `Reading.lines` counts: "line", "row" or "sample"
    columns: tuple[Column, ...]
    settings: tuple[str, ...]  # what else the file states, such as "Sample rate 100 Hz"
    # Takes the columns of the signals, and of the clock: none, one, or a date and a clock time.
    read: Callable[[Sequence[int], Sequence[int]], Reading]


def check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise SymwienerError(
            f"{source} holds more than the limit of {MAX_BYTES / 1e9:g} GB. "
            "Save fewer rows, or only the columns that you need."
        )


def label(columns: Sequence[Column], at: int) -> str:
    name = columns[at].name
    return f"column {at + 1} ({name!r})" if name else f"column {at + 1}"


def listed(unit: str, places: Sequence[int] | Sequence[str] | Lines) -> str:
    """Such as `line 4`, or `lines 4, 7, 9, 10, 12 and 30 more`."""
    more = f" and {len(places) - 5} more" if len(places) > 5 else ""
    return f"{unit}{'s' * (len(places) > 1)} {', '.join(map(str, places[:5]))}{more}"
