"""Excel workbooks. Each worksheet's rows go through the same rules as lines of text."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any
from zipfile import ZipFile

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.layout import HEAD_ROWS, find_layout
from symwiener.files.rows import BLOCK_ROWS, Cells, Row, RowBlock
from symwiener.files.sheet import DataSheet, Reading, listed
from symwiener.files.text import table_sheet

Places = dict[tuple[int, int], str]  # the names of cells, by their row from 1 and column from 0


def workbook_sheets(stream: IO[bytes], source: str) -> list[DataSheet]:
    from openpyxl import load_workbook

    # From the file itself, because openpyxl reports this flag as set where it is absent.
    is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', ZipFile(stream).read("xl/workbook.xml"))
    sheets = []
    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        for page in load_workbook(stream, read_only=True).worksheets:
            page.reset_dimensions()  # some programs record too few rows, and the rest would be lost
            rows, uncomputed = [list(map(_text, row)) for row in page.values], {}
            if formulas := _formulas(rows):
                stored = load_workbook(stream, read_only=True, data_only=True)[page.title]
                stored.reset_dimensions()
                cells = list(stored.iter_rows())
                rows = [[_text(cell.value) for cell in row] for row in cells]
                uncomputed = _uncomputed(formulas, cells, bool(is_stale))
            for line, at in uncomputed:
                rows[line - 1][at] = "0"  # so that the table is found, and its cells can be named
            sheets += _sheets(rows, uncomputed, source, page.title)
    return sheets


def _formulas(rows: Sequence[Cells]) -> list[tuple[int, int]]:
    numbered = enumerate(rows, start=1)
    return [(line, at) for line, row in numbered for at, text in enumerate(row) if text[:1] == "="]


def _uncomputed(formulas: list[tuple[int, int]], stored: list[Any], is_stale: bool) -> Places:
    """A program that cannot calculate stores no results, or zeros and a request to recalculate."""
    results = {(line, at): stored[line - 1][at] for line, at in formulas}
    has_only_zeros = is_stale and not any(cell.value for cell in results.values())
    return {
        place: cell.coordinate
        for place, cell in results.items()
        if cell.data_type == "n" and (has_only_zeros or cell.value is None)
    }


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.16e}"  # exact, and never like 1.234, whose point could mark thousands
    if isinstance(value, int):
        return f"{value:d}"
    if hasattr(value, "ref"):  # a formula for a range of cells
        return "="
    return "" if value is None else " ".join(str(value).split())


def _sheets(rows: Sequence[Cells], uncomputed: Places, source: str, title: str) -> list[DataSheet]:
    place = f"{source}, sheet {title!r}"
    head = [Row(line, cells) for line, cells in enumerate(rows[:HEAD_ROWS], start=1)]
    if (layout := find_layout(head, "\t", f"{place}, row")) is None:
        return []

    def blocks() -> Iterator[RowBlock]:
        for start in range(0, len(rows), BLOCK_ROWS):
            block = rows[start : start + BLOCK_ROWS]
            yield RowBlock(start + 1 + np.arange(len(block) + 1), block)

    sheet = table_sheet(layout, blocks, source, title)

    def read(signals: Sequence[int], clock: Sequence[int]) -> Reading:
        reading = sheet.read(signals, clock)
        # A formula for a date has become 0, which is no date, so its row is not among the samples.
        samples = set(reading.lines.tolist())
        cells = [
            name
            for (line, at), name in uncomputed.items()
            if (at in signals and line in samples) or (at in clock and line >= layout.first_line)
        ]
        if cells:
            raise SymwienerError(
                f"{place}, {listed('cell', cells)}: the formulas have no stored value. Open the "
                "workbook in a spreadsheet program, recalculate it and save it."
            )
        return reading

    return [replace(sheet, read=read)]
