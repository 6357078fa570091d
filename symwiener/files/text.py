"""Delimited text: its encoding and its delimiter. Worksheets join it as rows of cells."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from charset_normalizer import from_bytes

from symwiener.errors import SymwienerError
from symwiener.files.body import TableBody
from symwiener.files.layout import DELIMITERS, HEAD_ROWS, Layout, evidence, find_layout
from symwiener.files.rows import Row, RowBlock, split
from symwiener.files.sheet import DataSheet, Reading

# A table has too few words to tell code pages apart: given them all, "°C" is taken for Chinese.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
HEAD_CHARACTERS = 1 << 18
LONGEST_LINE = 1_000_000

_REPLACED = {"\r\r\n": "\n", "\r\n": "\n", "\r": "\n", "\0": ""}


def decode(data: bytes) -> str:
    """By the first encoding that fits. With no sample to judge, `−1` cannot look like a mess."""
    return str(from_bytes(data, cp_isolation=ENCODINGS, steps=1, chunk_size=0).best() or "")


def text_sheets(text: str, source: str) -> list[DataSheet]:
    """The table in a text, if there is one."""
    for old, new in _REPLACED.items():
        if old[0] in text:  # far quicker than a replacement that finds nothing
            text = text.replace(old, new)
    text += "" if text.endswith("\n") else "\n"
    where = f"{source}, line"
    lines = text[: text.find("\n", HEAD_CHARACTERS) + 1 or None].split("\n")[:-1]
    if len(lines[-1]) > LONGEST_LINE:
        raise SymwienerError(
            f"{where} {len(lines)} is longer than the limit of {LONGEST_LINE:,} characters. "
            "Save a sample on each line."
        )
    heads = {delimiter: _head(lines[:HEAD_ROWS], delimiter) for delimiter in DELIMITERS}
    delimiter = max(heads, key=lambda delimiter: evidence(heads[delimiter], delimiter))
    if (layout := find_layout(heads[delimiter], delimiter, where, lines)) is None:
        for delimiter in DELIMITERS:  # names a quote that has swallowed the table
            next(split(text, delimiter, where))
        return []
    return [table_sheet(layout, lambda: split(text, delimiter, where), source)]


def table_sheet(
    layout: Layout, blocks: Callable[[], Iterable[RowBlock]], source: str, title: str = ""
) -> DataSheet:
    """Only a worksheet has a title."""
    unit = "row" if title else "line"
    form = f"sheet {title!r}" if title else f"text separated by {DELIMITERS[layout.delimiter]}"
    names = f"names in {unit} {layout.header_line}" if layout.header_line else "no names"
    place = f"{source}, {form}" if title else source

    def read(signals: Sequence[int], clock: Sequence[int]) -> Reading:
        return TableBody(layout, signals, clock, f"{place}, {unit}").read(blocks(), place, unit)

    return DataSheet(title, f"{form}, {names}", unit, layout.columns, layout.settings, read)


def _head(lines: list[str], delimiter: str) -> list[Row]:
    """The rows up to any quote that stays open, as one may with the wrong delimiter."""
    rows = []
    with suppress(SymwienerError):
        for starts, (cells,) in split("\n".join(lines) + "\n", delimiter, "", size=1):
            rows.append(Row(int(starts[0]), cells))
    return rows
