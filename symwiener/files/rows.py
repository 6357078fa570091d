"""Cutting text into cells, a block of lines at a time.

A block becomes one flat list in which END follows each row. Python then makes no list per row,
and a column is a slice.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symwiener.files.cells import SPREADSHEET_ERROR

END = "\x01"
QUOTED = "\0"  # stands in for a quoted cell while its line is cut
SPACES = " "
BLOCK_CHARACTERS = 1 << 16
COMMENT = re.compile(rf"\s*(?!{SPREADSHEET_ERROR})(?:[#%]+|//|```)")

_INSIDE = r'(?:[^"]++|"")*+'


class Row(NamedTuple):
    line: int
    cells: list[str]
    extra_lines: int  # line breaks inside quoted cells

    @property
    def is_blank(self) -> bool:
        return not "".join(self.cells).strip()

    @property
    def is_comment(self) -> bool:
        return bool(self.cells and COMMENT.match(self.cells[0] + ","))

    @property
    def width(self) -> int:
        """The number of cells, without the empty ones at the end."""
        return max((at + 1 for at, cell in enumerate(self.cells) if cell.strip()), default=0)


def blocks(
    text: str, delimiter: str, start: int, stop: int, size: int = BLOCK_CHARACTERS
) -> Iterator[str]:
    """Runs of whole lines from `text[start:stop]`, each going on to the end of a quoted cell."""
    opening, closing = _quotes(delimiter)
    left_open, closed = re.compile(rf"{opening}{_INSIDE}\Z"), re.compile(_INSIDE + closing)
    while start < stop:
        since, end = start, text.find("\n", min(start + size, stop - 1)) + 1
        while (
            text.find('"', since, end) >= 0
            and (rest := closed.match(text, end, end + BLOCK_CHARACTERS))
            and left_open.search(text, since, end)
        ):
            since, end = end, text.find("\n", rest.end()) + 1
        yield text[start:end]
        start = end


def _quotes(delimiter: str) -> tuple[str, str]:
    """Patterns for the marks that open and close a cell. Any other, as in `3" pipe`, is text."""
    edge = r" \t\n" if delimiter == SPACES else rf"\n{re.escape(delimiter)}"
    return rf'"(?<![^ {edge}]")', rf'"(?= *[{edge}])'


def split_cells(block: str, delimiter: str) -> list[str]:
    """Every cell of the block, without its quotes, and END after each row."""
    opening, closing = _quotes(delimiter)
    parts = re.split(f"{opening}({_INSIDE}){closing}", block) if '"' in block else [block]
    bare = QUOTED.join(parts[::2]).replace("\n", delimiter + END + delimiter)
    cells = bare.split() if delimiter == SPACES else bare[:-1].split(delimiter)
    if len(parts) == 1:
        return cells
    contents = (part.replace('""', '"') for part in parts[1::2])
    return [cell.replace(QUOTED, next(contents)) if QUOTED in cell else cell for cell in cells]


def split_rows(cells: list[str], line: int = 1) -> Iterator[Row]:
    """The rows of `split_cells`, numbered from `line`."""
    start = 0
    while start < len(cells):
        end = cells.index(END, start)
        row = cells[start:end]
        extra_lines = "".join(row).count("\n")
        yield Row(line, row, extra_lines)
        start, line = end + 1, line + 1 + extra_lines
