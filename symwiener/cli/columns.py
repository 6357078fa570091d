"""Signals as columns: the options that choose them in a file, and output with a sample to a row."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from symwiener.cli.output import format_of, write
from symwiener.display import Table
from symwiener.errors import SymwienerError

COLUMN_FORMATS = ("csv", "text", "latex", "markdown", "json")
CHUNK = 2000  # rows


def add_time(add: Callable[..., object]) -> None:
    add("--t", metavar="NAME", help="the column of time, if it is not found; none ignores time")


def check_for_q(signals: Any, source: str) -> None:
    """Refuse what a model in q, which has one input and a fixed step, cannot take."""
    if isinstance(inputs := signals.experiments[0].u, dict):
        raise SymwienerError(
            f"--u names {len(inputs)} inputs, {', '.join(map(repr, inputs))}, but a model has one. "
            "Choose one of them."
        )
    if signals.unevenness:
        raise SymwienerError(
            f"{source}: {signals.unevenness} A model in q needs even steps. Save or resample the "
            "data at a fixed step, or give --t none to take the rows as evenly spaced."
        )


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
