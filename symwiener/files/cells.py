"""What a cell holds: a number as people write it, a missing sample, or a word."""

import re
from collections.abc import Sequence
from math import nan

import numpy as np
from fastnumbers import try_array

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
    values = try_array(texts, on_fail=nan)
    if not "".join(texts).isascii():  # fastnumbers takes a lone ², ½ or ① for a number
        values[[not text.isascii() for text in texts]] = nan
    for at in np.flatnonzero(np.isnan(values)):
        values[at] = _unusual(texts[at].strip(), cells[at].strip(), f"{where} {lines[at]}")
    return values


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
