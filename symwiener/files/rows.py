"""Text as rows of cells, with the line on which each starts."""

import csv
import re
from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.cells import SPREADSHEET_ERROR
from symwiener.files.sheet import Lines

SPACES = " "
BLOCK_ROWS = 2000
COMMENT = re.compile(rf"\s*(?!{SPREADSHEET_ERROR})(?:[#%]+|//|```)")

Cells = Sequence[str]


class Row(NamedTuple):
    line: int
    cells: Cells


class RowBlock(NamedTuple):
    lines: Lines  # where each row starts, and then where the next block does
    rows: Sequence[Cells]


def is_blank(cells: Cells) -> bool:
    return not "".join(cells).strip()


def is_comment(cells: Cells) -> bool:
    return bool(cells and COMMENT.match(cells[0] + ","))


def width_of(cells: Cells) -> int:
    """The number of cells, without the empty ones at the end."""
    return max((at + 1 for at, cell in enumerate(cells) if cell.strip()), default=0)


def split(text: str, delimiter: str, where: str, size: int = BLOCK_ROWS) -> Iterator[RowBlock]:
    """The rows, `size` at a time. The text ends in a line break."""
    lines: Iterator[str] = chain.from_iterable(map(StringIO, _pieces(text)))
    if delimiter == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        # Tuples, because the garbage collector would go through lists again and again.
        while rows := list(map(tuple, islice(reader, size))):
            starts = np.arange(line, line + len(rows) + 1, dtype=np.int32)
            if starts[-1] <= reader.line_num or "\n" in "".join(rows[-1]):
                starts[1:] += np.cumsum(["".join(row).count("\n") for row in rows], dtype=np.int32)
            if starts[-1] > reader.line_num + 1:  # the last line break went into a cell
                raise SymwienerError(f"{where} {starts[-2]} opens a quote that is never closed.")
            yield RowBlock(starts, rows)
            line = reader.line_num + 1
    except csv.Error:
        raise SymwienerError(
            f"{where} {reader.line_num}: a cell is longer than {csv.field_size_limit()} "
            "characters. Look for a quote above that is never closed."
        ) from None


def _pieces(text: str, size: int = 1 << 16) -> Iterator[str]:
    """Runs of whole lines, because `StringIO` takes four bytes a character."""
    start = 0
    while start < len(text):
        end = text.index("\n", min(start + size, len(text) - 1)) + 1
        yield text[start:end]
        start = end
