"""From a measurement file to an input, an output and a report of what was read."""

import os
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZipFile

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.choice import Choice, choose, label
from symwiener.files.sheet import Sheet, check_size, listed
from symwiener.files.text import decode, text_sheet
from symwiener.files.variables import mat_sheets, numpy_sheets
from symwiener.files.workbook import workbook_sheets
from symwiener.numeric.arrays import Array


@dataclass(frozen=True)
class Signals:
    u: Array
    y: Array | None  # NaN is a missing sample
    report: str


@dataclass(frozen=True)
class Table:
    source: str
    sheets: tuple[Sheet, ...]

    def signals(self, u: Choice = None, y: Choice = None, *, need_y: bool = True) -> Signals:
        """Read two columns, each given by its name in any case or by its position from 1.

        One that is left out is the column called u, input, y or output, or the only one left.
        With `need_y=False`, `y` is None unless it is given or has such a name.
        """
        sheet, chosen = self._choose(u, y, need_y)
        labels = {role: label(sheet.columns, at) for role, at in chosen.items()}
        reading = sheet.read(list(chosen.values()))
        present = np.array([np.isfinite(column) for column in reading.values])
        for role, has_number in zip(chosen, present, strict=True):
            if not has_number.any() and (role == "u" or need_y):
                raise SymwienerError(f"{self.source}: {labels[role]} holds no numbers.")
        # An experiment may be shorter than those in the columns beside it.
        n = present.shape[1] - int(np.flip(present.any(axis=0)).argmax())
        if not present[0, :n].all():
            raise SymwienerError(
                f"{self.source}, {listed(sheet.unit, reading.lines[:n][~present[0, :n]])}: the "
                f"input, {labels['u']}, has no number. Only the output may have missing samples: "
                "fill in the input, or cut the record into two experiments there."
            )
        roles = " and ".join(f"{role} from {text}" for role, text in labels.items())
        report = [
            f"{self.source} ({sheet.description}): read {n} samples, {roles}.",
            *reading.notes,
        ]
        if n < len(reading.lines):
            report.append(f"Skipped {listed(sheet.unit, reading.lines[n:])}: empty, at the end.")
        if len(gaps := reading.lines[:n][~present[-1, :n]]):
            report.append(
                f"y is missing in {len(gaps)} of {n} samples: {listed(sheet.unit, gaps)}."
            )
        output = np.where(present[-1], reading.values[-1], np.nan)[:n] if "y" in chosen else None
        return Signals(reading.values[0][:n], output, "\n".join(report))

    def _choose(self, u: Choice, y: Choice, need_y: bool) -> tuple[Sheet, dict[str, int]]:
        """The one sheet that has the columns. `Run2!volts` names a sheet."""
        named = [s for s in self.sheets if any(_within(s, choice) != choice for choice in (u, y))]
        if len(named) > 1:
            raise SymwienerError(f"{self.source}: take u and y from the same sheet.")
        found, failures = [], []
        for sheet in named or self.sheets:
            try:
                choices = _within(sheet, u), _within(sheet, y)
                found.append((sheet, choose(sheet.columns, *choices, need_y)))
            except SymwienerError as error:
                place = f"{self.source}, sheet {sheet.title!r}" if sheet.title else self.source
                failures.append(f"{place}: {error}")
        if not found:
            raise SymwienerError("\n".join(failures))
        if len(found) > 1:
            titles = [sheet.title for sheet, _ in found]
            raise SymwienerError(
                f"{self.source}: the sheets {', '.join(map(repr, titles))} all have such columns. "
                f"Name one, as in --u '{titles[0]}!{u or found[0][1]['u'] + 1}'."
            )
        return found[0]


def read_table(path: str | os.PathLike[str]) -> Table:
    """Open a text, xlsx, MAT, npy or npz file, known by its content. "-" is standard input."""
    source = "standard input" if path == "-" else os.fspath(path)
    sheets = _sheets(_content(path, source), source)
    if not sheets:
        raise SymwienerError(
            f"{source} holds no table of numbers. Give CSV or other text with a sample on each "
            "line, or an xlsx, MAT, npy or npz file with vectors of real numbers."
        )
    return Table(source, tuple(sheets))


def _within(sheet: Sheet, choice: Choice) -> Choice:
    title, mark, column = str(choice).rpartition("!")
    return column if mark and sheet.title and title.casefold() == sheet.title.casefold() else choice


def _content(path: str | os.PathLike[str], source: str) -> bytes:
    """In chunks, because a pipe has no size, and `read(limit)` would reserve the whole limit."""
    chunks: list[bytes] = []
    try:
        check_size(size := 0 if path == "-" else os.path.getsize(path), source)
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream:
            while chunk := stream.read(size or 1 << 20):
                chunks.append(chunk)
                check_size(sum(map(len, chunks)), source)
    except OSError as error:
        raise SymwienerError(f"Cannot read {source}: {error.strerror}.") from None
    if not chunks:
        raise SymwienerError(f"{source} is empty.")
    return b"".join(chunks)


def _sheets(data: bytes, source: str) -> list[Sheet]:
    is_mat = data.startswith(b"MATLAB") or source.lower().endswith(".mat")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SymwienerError(f"{source} is an old or encrypted workbook. Save it as xlsx or CSV.")
    if not data.startswith((b"PK\x03\x04", b"\x93NUMPY")) and not (is_mat and b"\0" in data[:256]):
        text = decode(data)
        del data  # halves the memory held from here on
        sheet = text_sheet(text, source)
        return [sheet] if sheet else []
    try:
        return _binary_sheets(data, source)
    except SymwienerError:
        raise
    except Exception as error:  # the libraries raise a dozen kinds on a damaged file
        raise SymwienerError(f"Cannot read {source}: {error}. Save it again, or as CSV.") from None


def _binary_sheets(data: bytes, source: str) -> list[Sheet]:
    if data.startswith(b"\x93NUMPY"):
        return numpy_sheets(BytesIO(data), source)
    if not data.startswith(b"PK"):
        return mat_sheets(BytesIO(data), source)
    members = ZipFile(BytesIO(data)).infolist()
    check_size(sum(member.file_size for member in members), source)
    if all(member.filename.endswith(".npy") for member in members):
        return numpy_sheets(BytesIO(data), source)
    if not any(member.filename.startswith("xl/") for member in members):
        raise SymwienerError(f"{source} is an archive but no xlsx or npz file. Give one, or CSV.")
    return workbook_sheets(BytesIO(data), source)
