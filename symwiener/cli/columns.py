"""Signals as output, a sample to a row."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from symwiener.cli.output import format_of, write
from symwiener.display import Table
from symwiener.errors import SymwienerError

COLUMN_FORMATS = ("csv", "text", "latex", "markdown", "json")
CHUNK = 2000  # rows


def show_columns(title: str, columns: Mapping[str, Any], args: Namespace) -> None:
    """CSV and JSON keep every digit. A missing sample is nan, or null in JSON."""
    if str(args.output).lower().endswith((".xlsx", ".xls", ".mat", ".npy", ".npz")):
        raise SymwienerError(f"{args.output} would hold text; give it the ending .csv or .json")
    format = format_of(args)
    if format in ("csv", "text"):
        write(_csv(columns), args.output)
    elif format == "json":
        write([_json({name: c.ravel() for name, c in columns.items()}), "\n"], args.output)
    else:
        table = Table(title, list(columns), list(zip(*columns.values(), strict=True)))
        write([getattr(table, format)() + "\n"], args.output)


def _csv(columns: Mapping[str, Any]) -> Iterator[str]:
    import numpy as np

    yield ",".join(columns) + "\n"
    for start in range(0, max(map(len, columns.values())), CHUNK):
        rows = np.column_stack([column[start : start + CHUNK] for column in columns.values()])
        text = "\n".join(_json(rows)[2:-2].split("],[")) + "\n"
        yield text.replace("null", "%r") % tuple(rows[~np.isfinite(rows)].tolist())


def _json(arrays: Any) -> str:
    """orjson writes the digits that `repr` would, many times faster."""
    import orjson

    return orjson.dumps(arrays, option=orjson.OPT_SERIALIZE_NUMPY).decode()
