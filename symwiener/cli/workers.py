"""The options that say where a long job runs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from symwiener.cli.options import whole
from symwiener.errors import SymwienerError
from symwiener.extras import require

CONNECT_TIMEOUT = 5  # seconds


def add_workers(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("workers").add_mutually_exclusive_group().add_argument
    add(
        "--workers", type=whole, metavar="N", help="the most processes to use (default: every core)"
    )
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster of this scheduler")


@contextmanager
def workers_of(args: Namespace) -> Iterator[Any]:
    """The value for `workers=`. A connection to a cluster lasts as long as the block."""
    if args.scheduler is None:
        yield args.workers
        return
    distributed = require("distributed", extra="dask")
    try:
        client = distributed.Client(args.scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, OverflowError) as error:
        raise SymwienerError(
            f"cannot reach a Dask scheduler at {args.scheduler!r}: {error}. "
            "Give the address that it printed, as tcp://HOST:PORT"
        ) from None
    with client:
        yield client
