"""Excel workbooks. Each worksheet goes through the text reader, a row to a line."""

import warnings
from typing import IO, Any

from symwiener.files.sheet import Sheet
from symwiener.files.text import text_sheet


def workbook_sheets(stream: IO[bytes], source: str) -> list[Sheet]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        book = load_workbook(stream, read_only=True, data_only=True)
        sheets = [text_sheet(_as_text(page), source, page.title) for page in book.worksheets]
    return [sheet for sheet in sheets if sheet]


def _as_text(page: Any) -> str:
    page.reset_dimensions()  # some programs record too few rows, and the rest would be lost
    return "".join("\t".join(map(_cell, row)) + "\n" for row in page.iter_rows(values_only=True))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.16e}"  # exact, and never like 1.234, whose point could mark thousands
    if isinstance(value, int):
        return f"{value:d}"
    return "" if value is None else " ".join(str(value).replace('"', "").split())
