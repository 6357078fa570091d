"""What a cell holds: a number as people write it, a missing sample, or a word."""

import re
from collections import Counter
from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.sheet import Lines
from symwiener.numeric.arrays import Array

SPREADSHEET_ERROR = r"#(?:[^\W\d][\w/]*[!?]|N/[AD]|NV|#+(?=[,;\t|]))|Err:\d+"

_MISSING = re.compile(
    rf"|[-–—.?#]+|n/?a|[-+]?(?:nan|inf|infinity)|null|none|-?1\.#\w+|{SPREADSHEET_ERROR}", re.I
)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,'’ \xa0\u202f\u2009])\d{3}(?:\1\d{3})*(?:\.\d*)?")
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# A mark is certainly decimal unless one to three digits precede it and exactly three follow.
_DECIMAL_MARK = re.compile(r"[.,](?:(?=\d)(?!\d{3}(?![\deE]))|(?<=\d{4}.)|(?<=(?<![\d.,])0.))")
_SWAP_MARKS = str.maketrans(",.", ".,")
_SPELLINGS = str.maketrans("−–－．Dd", "---.ee")  # typeset and wide signs; Fortran's exponent
_AFFIXED = re.compile(
    r"(?:([^\W\d][^:=]{0,40}?) *[:=] *)?[-+−]?[\d.,]*\d(?:[eE][-+]?\d+)? ?((?:[^\W\d]|[°%/]){0,7})"
)


class Affix(NamedTuple):
    """What a serial log writes around every number of a column, as in `level: 1.5 m`."""

    name: str
    unit: str

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Affix | None":
        """The one that most of the cells share."""
        found = (_AFFIXED.fullmatch(cell.strip()[:80]) for cell in cells)
        votes = Counter(cls(match[1] or "", match[2]) for match in found if match)
        return next((a for a, count in votes.items() if any(a) and 2 * count > len(cells)), None)

    def inside(self, cell: str) -> str | None:
        """The cell without the affix, or None if it has another."""
        name, _, text = cell.replace("=", ":").rpartition(":")
        if name.strip().casefold() != self.name.casefold():
            return None
        if (text := text.strip()).endswith(self.unit):
            return text.removesuffix(self.unit)
        return None if is_number(text) else text


def is_number(cell: str) -> bool:
    """Whether the cell is a number, with either decimal mark."""
    spellings = (cell.strip(), cell.strip().translate(_SWAP_MARKS))
    return not is_missing(cell) and any(_number(text) is not None for text in spellings)


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(cell.strip()) is not None


def is_word(cell: str) -> bool:
    """Whether the cell could be a column's name or unit."""
    return re.search(r"[^\W\d]|%|°", cell) is not None and not (is_missing(cell) or is_number(cell))


def decimal_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark that the cells prove. 1,234 and 1.234 prove nothing."""
    text = "\n".join(cells)
    found = _DECIMAL_MARK.search(text) if "," in text or "." in text else None
    return found[0] if found else None


def to_numbers(cells: list[str], lines: Lines, usual_mark: str, where: str) -> Array:
    """The cells as floats, NaN where missing. `where` goes before a line number in messages."""
    texts = cells
    if (decimal_mark(cells[:10]) or decimal_mark(cells) or usual_mark) == ",":
        texts = "\0".join(cells).translate(_SWAP_MARKS).split("\0")
    values = _floats(texts)
    for at in np.flatnonzero(np.isnan(values)):
        values[at] = _unusual(texts[at].strip(), cells[at].strip(), f"{where} {lines[at]}")
    return values


def _floats(texts: Sequence[str]) -> Array:
    """NaN for whatever `float` does not take."""
    values: list[float] = []
    remaining = map(float, texts)
    while len(values) < len(texts):
        try:
            values.extend(remaining)  # keeps what came before a failure, and can go on after it
        except ValueError:
            values.append(nan)
    return np.fromiter(values, float, len(values))


def loose_number(cell: str, mark: str) -> float:
    """The number in a cell that is only looked at, or NaN."""
    value = _number(cell.strip().translate(_SWAP_MARKS) if mark == "," else cell.strip())
    return nan if value is None else value


def _unusual(text: str, written: str, place: str) -> float:
    if is_missing(written) or not (re.search(r"\d", written) or written.isnumeric()):
        return nan
    if _EITHER_MARK.fullmatch(text.translate(_SPELLINGS)):
        raise SymwienerError(
            f"{place}: {written!r} could have a decimal mark or a thousands separator. "
            "Save the file with decimal points and no thousands separators."
        )
    if (value := _number(text)) is not None:
        return value
    if is_number(written):
        raise SymwienerError(
            f"{place}: {written!r} has another decimal mark than the rest of its column. "
            "Use either points or commas."
        )
    raise SymwienerError(
        f"{place}: {written[:40]!r} is not a number. "
        "Write a plain one such as -1.5, or leave the cell empty if the sample is missing."
    )


def _number(text: str) -> float | None:
    text = text.translate(_SPELLINGS)
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    try:
        return float(text)
    except ValueError:
        return None
