"""Estimate a model from data, or search for one.

Without --dynamics and --sensor, the structure is searched for, on the workers.
Each file, and each pair of --u and --y in it, is one experiment, or several
where its time starts again or has gaps.

examples:
  symwiener fit log.csv --u volts --y speed --output fit.json --plot fit.png
  symwiener fit channel1.csv --y-file channel2.csv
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
from symwiener.cli.columns import add_time, check_for_q
from symwiener.cli.workers import add_workers, workers_of
from symwiener.errors import SymwienerError
from symwiener.extras import require
from symwiener.files.atomic import write_chunks

Experiments = tuple[list[Any], list[Any]]  # the inputs, and the outputs
Record = list[tuple[Any, Any]]  # u and y of each experiment in one pair of columns

STEP_TOLERANCE = 0.05  # between files, whose mean steps differ a little by jitter

_NEED_A_MODEL = (
    r"sensor|dynamics|offset|[ve]|\w+_[uve]|fix|start|bounds|initial|input|lags|simulations|weight"
    r"|auxiliary"
)


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE ...] [options]"
    add = parser.add_argument_group("data").add_argument
    add("files", nargs="+", metavar="FILE", help="text, xlsx, MAT, npy or npz; - is standard input")
    for signal, role in (("u", "input"), ("y", "output")):
        meaning = f"the {role}'s column, by name or by position from 1"
        add(f"--{signal}", action="append", default=[], metavar="NAME", help=meaning)
    add_time(add)
    meaning = "take y from this file; give one for each FILE, then for each --validation"
    add("--y-file", action="append", default=[], metavar="FILE", help=meaning)
    add("--validation", action="append", metavar="FILE", help="score the fit on this file too")
    add("--hold-out", metavar="SHARE", help="or on this last share of each record, as in 0.2")
    options.add_model(parser, required=False)
    group = parser.add_argument_group("parameters (repeat an option, or use commas)")
    options.add_values(group, "--fix", meaning="known values")
    options.add_values(group, "--start", meaning="starting values; none is needed")
    options.add_values(group, "--bounds", meaning="as in a=0:1, a=0: or a=:1")
    group.add_argument(
        "--initial", metavar="STATE", help="auto (the default), steady, rest or unknown"
    )
    options.add_method(parser)
    add = parser.add_argument_group("indirect inference").add_argument
    add("--weight", metavar="NAME", help="model (the default) or empirical")
    add("--auxiliary", metavar="G", help="a rational auxiliary model, such as 'b/(q - a)'")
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
    if args.output:
        from symwiener.fitting.storage import check_replaceable

        check_replaceable(args.output)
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
            initial=args.initial or "auto",
            input=options.law_of(args, "u", args.input or "gaussian") if has_law else None,
            start=options.numbers(args.start) or None,
            bounds={name: options.interval(text, name) for name, text in bounds.items()} or None,
            lags=args.lags,
            simulations=args.simulations,
            rng=args.seed,
            weight=args.weight,
            auxiliary=args.auxiliary,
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
        fitted, held_out = _read(args)
        return _experiments(fitted), _experiments(held_out) if held_out else None
    if args.validation:
        raise SymwienerError("give --validation or --hold-out, not both")
    if not 0 < (share := options.number(args.hold_out, "--hold-out")) < 1:
        raise SymwienerError("--hold-out must lie between 0 and 1, as 0.2 does")
    first, last = [], []
    for record in _read(args)[0]:
        n = sum(len(u) for u, _ in record)
        if (cut := round(n * (1 - share))) in (0, n):
            raise SymwienerError(
                f"--hold-out {args.hold_out} leaves no samples on one side of the cut"
            )
        for u, y in record:
            first.append((u[:cut], y[:cut]))
            last.append((u[cut:], y[cut:]))
            cut = max(cut - len(u), 0)
    return _experiments([first]), _experiments([last])


def _experiments(records: Sequence[Record]) -> Experiments:
    pairs = [(u, y) for record in records for u, y in record if len(u)]
    return [u for u, _ in pairs], [y for _, y in pairs]


def _read(args: Namespace) -> tuple[list[Record], list[Record]]:
    """The records to fit, and those in the files of --validation."""
    from symwiener.files.table import read

    if len(args.u) != len(args.y) and max(len(args.u), len(args.y)) > 1:
        raise SymwienerError("give one --u for each --y; each pair is an experiment")
    paths = [*args.files, *(args.validation or ())]
    if len(args.y_file) not in (0, len(paths)):
        raise SymwienerError("give one --y-file for each FILE, and then for each --validation")
    pairs = list(zip_longest(args.u, args.y)) or [(None, None)]
    records, steps = [], dict[float, str]()
    for table, y_file in zip_longest(map(read, paths), args.y_file):
        for pair in pairs:
            signals = table.signals(*pair, t=args.t, y_file=y_file)
            output.say(signals.report)
            check_for_q(signals, table.source)
            records.append([(one.u, one.y) for one in signals.experiments])
            steps |= {signals.dt: table.source} if signals.dt else {}
    if steps and max(steps) > (1 + STEP_TOLERANCE) * min(steps):
        both = " and ".join(f"{dt:.4g} s in {steps[dt]}" for dt in (min(steps), max(steps)))
        raise SymwienerError(
            f"the time step is {both}, but a model in q has one. Fit them apart, or resample one."
        )
    return records[: len(args.files) * len(pairs)], records[len(args.files) * len(pairs) :]


def _picture_format(path: str) -> str:
    known = require("matplotlib.backend_bases", extra="plot").FigureCanvasBase.filetypes
    if (suffix := Path(path).suffix[1:].lower()) not in known:
        raise SymwienerError(f"--plot needs a file that ends in .png, .pdf or .svg, not {path!r}")
    return suffix
