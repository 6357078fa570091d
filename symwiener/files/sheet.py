"""What every format is read into: columns with names, and a way to get their numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array

MAX_BYTES = 2 * 10**9

Lines = NDArray[np.integer]


@dataclass(frozen=True)
class Column:
    labels: tuple[str, ...]  # its name, then whatever else stands above it, such as a unit
    is_numeric: bool


@dataclass(frozen=True)
class Reading:
    values: list[Array]  # one array per column asked for, NaN where a cell is missing
    lines: Lines  # where in the file each sample stands
    notes: list[str]  # everything that was left out


@dataclass(frozen=True)
class Sheet:
    """One table. Only a workbook has several."""

    title: str
    description: str
    unit: str  # what `Reading.lines` counts: "line", "row" or "sample"
    columns: tuple[Column, ...]
    read: Callable[[Sequence[int]], Reading]


def check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise SymwienerError(
            f"{source} holds more than the limit of {MAX_BYTES / 1e9:g} GB. "
            "Save fewer rows, or only the columns that you need."
        )


def listed(unit: str, numbers: Sequence[int] | Lines) -> str:
    """Such as `line 4`, or `lines 4, 7, 9, 10, 12 and 30 more`."""
    more = f" and {len(numbers) - 5} more" if len(numbers) > 5 else ""
    return f"{unit}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"
