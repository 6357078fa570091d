"""Signals as output, with a sample to a row."""

import csv
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from io import StringIO
from typing import Any

from symwiener.cli.output import format_of, write
from symwiener.display import Table
from symwiener.errors import SymwienerError

COLUMN_FORMATS = ("csv", "text", "latex", "markdown", "json")
CHUNK = 2000  # rows

_FORMULA = tuple("=+-@\t\r")  # what a spreadsheet would calculate starts so


def with_inputs(u: Any, names: Sequence[str], others: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs, and then the other columns that are there. No input takes another's name."""
    inputs = u if isinstance(u, dict) else {(*names, "u")[0]: u}
    columns = {}
    for name, values in inputs.items():
        heading = name
        while heading in others or heading in columns or (heading != name and heading in inputs):
            heading = f"u_{heading}"
        columns[heading] = values
    return {name: values for name, values in {**columns, **others}.items() if values is not None}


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

    names = ("'" * name.startswith(_FORMULA) + name for name in columns)
    csv.writer(header := StringIO()).writerow(names)
    yield header.getvalue().removesuffix("\r\n") + "\n"
    for start in range(0, max(map(len, columns.values())), CHUNK):
        rows = np.column_stack([column[start : start + CHUNK] for column in columns.values()])
        text = "\n".join(_json(rows)[2:-2].split("],[")) + "\n"
        yield text.replace("null", "%r") % tuple(rows[~np.isfinite(rows)].tolist())


def _json(arrays: Any) -> str:
    """orjson writes the digits that `repr` would, many times faster."""
    import orjson

    return orjson.dumps(arrays, option=orjson.OPT_SERIALIZE_NUMPY).decode()
