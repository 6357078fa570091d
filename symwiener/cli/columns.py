"""Signals as output, a sample to a row."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from symwiener.cli.output import as_json, format_of, write
from symwiener.display import Table
from symwiener.errors import SymwienerError

COLUMN_FORMATS = ("csv", "text", "latex", "markdown", "json")
CHUNK = 10_000  # rows


def show_columns(title: str, columns: Mapping[str, Any], args: Namespace) -> None:
    """CSV and JSON keep every digit. A missing sample is NaN, or null in JSON."""
    if str(args.output).lower().endswith((".xlsx", ".xls", ".mat", ".npy", ".npz")):
        raise SymwienerError(f"{args.output} would hold text; give it the ending .csv or .json")
    format = format_of(args)
    if format in ("csv", "text"):
        write(_csv(columns), args.output)
    elif format == "json":
        from symwiener.estimators.storage import json_ready

        write([as_json(json_ready(dict(columns)))], args.output)
    else:
        table = Table(title, list(columns), list(zip(*columns.values(), strict=True)))
        write([getattr(table, format)() + "\n"], args.output)


def _csv(columns: Mapping[str, Any]) -> Iterator[str]:
    yield ",".join(columns) + "\n"
    for start in range(0, max(map(len, columns.values())), CHUNK):
        cells = (map(repr, column[start : start + CHUNK].tolist()) for column in columns.values())
        yield "\n".join(map(",".join, zip(*cells, strict=True))) + "\n"
