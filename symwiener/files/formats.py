"""From a path to its sheets. The format is known by the content."""

import os
import sys
from contextlib import nullcontext
from io import BytesIO
from zipfile import ZipFile

from symwiener.errors import SymwienerError
from symwiener.files.sheet import DataSheet, check_size
from symwiener.files.text import decode, text_sheets
from symwiener.files.variables import mat_sheets, numpy_sheets
from symwiener.files.workbook import workbook_sheets


def sheets_in(path: str | os.PathLike[str], source: str) -> list[DataSheet]:
    data = _content(path, source)
    is_mat = data.startswith(b"MATLAB") or source.lower().endswith(".mat")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SymwienerError(f"{source} is an old or encrypted workbook. Save it as xlsx or CSV.")
    if not data.startswith((b"PK\x03\x04", b"\x93NUMPY")) and not (is_mat and b"\0" in data[:256]):
        text = decode(data)
        del data  # halves the memory held from here on
        return text_sheets(text, source)
    try:
        return _binary_sheets(data, source)
    except SymwienerError:
        raise
    except Exception as error:  # the libraries raise a dozen kinds on a damaged file
        raise SymwienerError(f"Cannot read {source}: {error}. Save it again, or as CSV.") from None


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


def _binary_sheets(data: bytes, source: str) -> list[DataSheet]:
    if data.startswith(b"\x93NUMPY"):
        return numpy_sheets(BytesIO(data), source)
    if not data.startswith(b"PK"):
        return mat_sheets(data, source)
    members = ZipFile(BytesIO(data)).infolist()
    check_size(sum(member.file_size for member in members), source)
    if all(member.filename.endswith(".npy") for member in members):
        return numpy_sheets(BytesIO(data), source)
    if not any(member.filename.startswith("xl/") for member in members):
        raise SymwienerError(f"{source} is an archive but no xlsx or npz file. Give one, or CSV.")
    return workbook_sheets(BytesIO(data), source)
