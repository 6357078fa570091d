"""Results to standard output or a file, and remarks to standard error."""

import json
import os
import sys
import textwrap
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from symwiener.display.ascii import to_ascii
from symwiener.display.table import WIDTH
from symwiener.errors import SymwienerError
from symwiener.files.atomic import write_chunks

REPORT_FORMATS = ("text", "latex", "markdown", "json")
_SUFFIXES = {".tex": "latex", ".md": "markdown", ".py": "python", ".m": "matlab"}


def add_output(
    parser: ArgumentParser,
    formats: Sequence[str] = REPORT_FORMATS,
    meaning: str = "write to this file; its ending sets the default format",
) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format",
        type=str.lower,
        choices=formats,
        metavar="NAME",
        help=f"{formats[0]} (the default), {', '.join(formats[1:])}",
    )
    group.add_argument("--output", type=destination, metavar="FILE", help=meaning)
    parser.set_defaults(formats=formats)


def destination(path: str) -> str | None:
    """Checked before the work, so that a long job is not lost to a slip. "-" is no file."""
    if not path or os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        # Not a ValueError, whose message argparse would replace.
        raise ArgumentTypeError(f"cannot write {path!r}; name a file in a folder that exists")
    return None if path == "-" else path


def format_of(args: Namespace) -> str:
    suffix = os.path.splitext(args.output or "")[1].lower()
    implied = _SUFFIXES.get(suffix, suffix[1:])
    return args.format or (implied if implied in args.formats else args.formats[0])


def show_report(report: Any, args: Namespace) -> None:
    """Write anything that has `tables()` and `to_dict()`, as the output options ask."""
    write([rendered(report, format_of(args))], args.output)


def rendered(report: Any, format: str) -> str:
    if format == "json":
        return as_json(report.to_dict())
    return "\n\n".join(getattr(table, format)() for table in report.tables()) + "\n"


def as_json(content: Any) -> str:
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def write(chunks: Iterable[str], path: str | None = None) -> None:
    """To a file, or to standard output as each chunk is ready."""
    if path is not None:
        write_chunks(path, map(str.encode, chunks))
        return
    for chunk in chunks:
        try:
            print(chunk if can_show(chunk, sys.stdout) else to_ascii(chunk), end="", flush=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise SymwienerError(f"Cannot write the output: {error.strerror}.") from None


def say(message: str, *, wrap: bool = True) -> None:
    """A remark on standard error. It is wrapped for a terminal, and left whole for a log."""
    text = message if can_show(message, sys.stderr) else to_ascii(message)
    if wrap and sys.stderr.isatty():
        text = "\n".join(filled(line) for line in text.splitlines())
    print(text, file=sys.stderr)


def filled(text: str, indent: str = "", hanging: str = "  ") -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )


def can_show(text: str, stream: TextIO) -> bool:
    try:
        text.encode(getattr(stream, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        return False
    return True
