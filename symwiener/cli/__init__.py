"""The command line. A verb is a module with `add_options(parser)` and `run(args) -> exit status`.

Its docstring is its help: a summary line, and after a blank line the examples. A verb imports the
mathematics inside `run`, so that `--help` is instant and `derive` never loads NumPy.
"""

import argparse
import atexit
import gc
import os
import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

from symwiener import __version__
from symwiener.cli.output import say
from symwiener.errors import FitError, FitWarning, SymwienerError

VERBS = (
    "derive",
    "simulate",
    "inspect",
    "fit",
    "predict",
    "export",
    "accuracy",
    "montecarlo",
    "design",
    "reproduce",
)

FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
OBJECTS_BETWEEN_COLLECTIONS = 300_000

_DESCRIPTION = """\
Exact closed forms and estimators for stochastic Wiener systems:

  z(t) = G(q) u(t) + v(t)        y(t) = f(z(t)) + e(t)"""
_EXAMPLES = """\
examples:
  symwiener derive --sensor 'x**3'
  symwiener fit log.csv --u volts --y speed
  symwiener fit --help"""


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. By default it is that of this process."""
    if argv is None:
        argv = sys.argv[1:]
        # Imports make many objects and no garbage. Looking for some, then and at exit, is slow.
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    try:
        args = _parser().parse_args(_attach_values(argv))
        _spare_inputs(args)
        is_source = getattr(args, "format", None) not in (None, "text")
        if is_source and isinstance(sys.stdout, TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # as a file would be, whatever the code page
        with warnings.catch_warnings(action="always", category=FitWarning):
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}", wrap=False)
            return args.run(args)
    except SymwienerError as error:
        say(f"error: {error}")
        return FAILED if isinstance(error, FitError) else BAD_INPUT
    except MemoryError:
        say("error: out of memory; try fewer samples or a smaller model")
        return FAILED
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED


def _spare_inputs(args: argparse.Namespace) -> None:
    """Refuse to write a result over a file that the command reads."""

    def existing(*options: str) -> list[str]:
        values = [getattr(args, option, None) for option in options]
        flat = [one for value in values for one in (value if isinstance(value, list) else [value])]
        return [str(path) for path in flat if path and os.path.isfile(str(path))]

    sources = [
        os.stat(path) for path in existing("files", "file", "y_file", "fit", "validation", "input")
    ]
    with suppress(OSError):  # standard input may be a file too, or closed
        sources.append(os.fstat(0))
    for target in existing("output", "plot"):
        if any(os.path.samestat(os.stat(target), source) for source in sources):
            raise SymwienerError(f"{target} is also an input and would be lost; name another")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SymwienerError(f"{message}. See '{self.prog} --help'.")


def _parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = _Parser(
        "symwiener", description=_DESCRIPTION, epilog=_EXAMPLES, formatter_class=layout
    )
    parser.add_argument("--version", action="version", version=f"symwiener {__version__}")
    parser.set_defaults(run=lambda _: parser.error(f"give a verb: {', '.join(VERBS)}"))
    verbs = parser.add_subparsers(title="verbs", metavar="VERB")
    for name in VERBS:
        module = import_module(f"{__name__}.{name}")
        summary, _, examples = (module.__doc__ or "").partition("\n\n")
        verb = verbs.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=examples,
            usage="%(prog)s [options]",
            formatter_class=layout,
            allow_abbrev=False,
        )
        module.add_options(verb)
        verb.set_defaults(run=module.run)
    return parser


def _attach_values(words: Sequence[str]) -> list[str]:
    """`--sensor -x**3` as `--sensor=-x**3`, since argparse would take the value for an option."""
    attached: list[str] = []
    for word in words:
        if attached and re.fullmatch(r"--[\w-]+", attached[-1]) and re.match(r"-(?!-|h$|$)", word):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached
