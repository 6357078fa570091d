"""Estimate a model from data, or search for one.

Without --dynamics and --sensor, the structure is searched for, on the workers.
Each file, and each pair of --u and --y in it, is one experiment.

examples:
  symwiener fit log.csv --u volts --y speed --output fit.json --plot fit.png
  symwiener fit data.csv --dynamics 'theta + q**-1' --sensor 'x**3'
  symwiener fit data.csv --dynamics 'b/(1 - a*q**-1)' --sensor 'x**3' \\
      --fix sigma_e=0.3 --bounds a=0:0.99 --start b=1 --hold-out 0.2
"""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from io import BytesIO
from itertools import zip_longest
from pathlib import Path
from typing import Any

import symwiener as sw
from symwiener.cli import options, output
from symwiener.cli.workers import add_workers, workers_of
from symwiener.errors import SymwienerError
from symwiener.extras import require
from symwiener.files.atomic import write_chunks

Experiments = tuple[list[Any], list[Any]]  # the inputs, and the outputs

_NEED_A_MODEL = r"sensor|dynamics|offset|[ve]|\w+_[uve]|fix|start|bounds|input|lags|simulations"


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE ...] [options]"
    add = parser.add_argument_group("data").add_argument
    add("files", nargs="+", metavar="FILE", help="text, xlsx, MAT, npy or npz; - is standard input")
    for signal, role in (("u", "input"), ("y", "output")):
        meaning = f"the {role}'s column, by name or by position from 1"
        add(f"--{signal}", action="append", default=[], metavar="NAME", help=meaning)
    add("--validation", action="append", metavar="FILE", help="score the fit on this file too")
    add("--hold-out", metavar="SHARE", help="or on this last share of each experiment, as in 0.2")
    options.add_model(parser, required=False)
    group = parser.add_argument_group("parameters (repeat an option, or use commas)")
    options.add_values(group, "--fix", meaning="known values")
    options.add_values(group, "--start", meaning="starting values; none is needed")
    options.add_values(group, "--bounds", meaning="as in a=0:1, a=0: or a=:1")
    options.add_method(parser)
    options.add_input(parser, f"for the methods that need it: {options.LAW_NAMES}")
    options.add_seed(parser, default=0)
    add_workers(parser)
    output.add_output(parser, meaning="save the fit as JSON, for predict")
    parser.add_argument(
        "--plot", type=output.destination, metavar="FILE", help="save a figure: png, pdf or svg"
    )


def run(args: Namespace) -> int:
    picture = args.plot and _picture_format(args.plot)
    if picture and args.output and Path(args.output).resolve() == Path(args.plot).resolve():
        raise SymwienerError("--output and --plot name the same file; give each its own")
    model = _model(args)
    (u, y), validation = _data(args)
    if model is None:
        with workers_of(args) as workers:
            fit = sw.identify(u, y, validation=validation, workers=workers)
    else:
        bounds = options.assignments(args.bounds)
        has_law = args.input or options.settings_of(args, "u")
        fit = sw.fit(
            model,
            u,
            y,
            method=args.method or "ml",
            input=options.law_of(args, "u", args.input or "gaussian") if has_law else None,
            start=options.numbers(args.start) or None,
            bounds={name: options.interval(text, name) for name, text in bounds.items()} or None,
            lags=args.lags,
            simulations=args.simulations,
            rng=args.seed,
            validation=validation,
        )
    if args.output:
        fit.save(args.output)
    if picture:
        image = BytesIO()
        fit.plot()[0].figure.savefig(image, format=picture)
        write_chunks(args.plot, [image.getvalue()])
    output.write([output.rendered(fit, args.format or "text")])
    return 0 if fit.converged else 1


def _model(args: Namespace) -> Any:
    """None if the structure is to be searched for."""
    if args.dynamics is not None and args.sensor is not None:
        return options.model_of(args).subs(**options.assignments(args.fix))
    given = [key for key, value in vars(args).items() if value and re.fullmatch(_NEED_A_MODEL, key)]
    if given := given + ["method"] * (args.method not in (None, "ml")):
        raise SymwienerError(
            f"--{given[0].replace('_', '-')} needs a whole model. Give both --dynamics and "
            "--sensor, or leave it out to search for a model."
        )
    return None


def _data(args: Namespace) -> tuple[Experiments, Experiments | None]:
    """The experiments to fit, and those held out."""
    if args.hold_out is None:
        return _read(args.files, args), args.validation and _read(args.validation, args)
    if args.validation:
        raise SymwienerError("give --validation or --hold-out, not both")
    if not 0 < (share := options.number(args.hold_out, "--hold-out")) < 1:
        raise SymwienerError("--hold-out must lie between 0 and 1, as 0.2 does")
    u, y = _read(args.files, args)
    cuts = [round(len(signal) * (1 - share)) for signal in u]
    if any(cut in (0, len(signal)) for cut, signal in zip(cuts, u, strict=True)):
        raise SymwienerError(f"--hold-out {args.hold_out} leaves no samples on one side of the cut")
    first_u, first_y = ([s[:cut] for s, cut in zip(one, cuts, strict=True)] for one in (u, y))
    last_u, last_y = ([s[cut:] for s, cut in zip(one, cuts, strict=True)] for one in (u, y))
    return (first_u, first_y), (last_u, last_y)


def _read(paths: Sequence[str], args: Namespace) -> Experiments:
    from symwiener.files.table import read_table

    if len(args.u) != len(args.y) and max(len(args.u), len(args.y)) > 1:
        raise SymwienerError("give one --u for each --y; each pair is an experiment")
    pairs = list(zip_longest(args.u, args.y)) or [(None, None)]
    found = [table.signals(*pair) for table in map(read_table, paths) for pair in pairs]
    output.say("\n".join(signals.report for signals in found))
    return [signals.u for signals in found], [signals.y for signals in found]


def _picture_format(path: str) -> str:
    known = require("matplotlib.backend_bases", extra="plot").FigureCanvasBase.filetypes
    if (suffix := Path(path).suffix[1:].lower()) not in known:
        raise SymwienerError(f"--plot needs a file that ends in .png, .pdf or .svg, not {path!r}")
    return suffix
