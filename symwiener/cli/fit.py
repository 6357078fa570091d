"""Estimate a model from data, or search for one.

Without --dynamics or --sensor, whatever is left out is searched for.
Each file, and each pair of --u and --y in it, is one experiment, or several
where its time starts again or has gaps.

examples:
  symwiener fit log.csv --u volts --y speed --output fit.json --plot fit.png
  symwiener fit log.csv --sensors 'x,sat(x, c)' --max-order 2 --seconds 10
  symwiener fit room.csv --y inside --sensor x --var-v 0 \\
      --dynamics 'heater=K1/(tau*s + 1)' --dynamics 'outside=K2/(tau*s + 1)'
  symwiener fit channel1.csv --y-file channel2.csv
  symwiener fit data.csv --dynamics 'theta + q**-1' --sensor 'x**3'
  symwiener fit data.csv --dynamics 'b/(1 - a*q**-1)' --sensor 'x**3' \\
      --fix sigma_e=0.3 --bounds a=0:0.99 --start b=1 --hold-out 0.2
"""

import re
from argparse import ArgumentParser, Namespace
from io import BytesIO
from pathlib import Path
from typing import Any

import symwiener as sw
from symwiener.cli import options, output
from symwiener.cli.inputs import laws_of
from symwiener.cli.records import add_clock, fitted_and_held_out
from symwiener.cli.words import by_input, items
from symwiener.cli.workers import add_workers, workers_of
from symwiener.errors import SymwienerError
from symwiener.extras import require
from symwiener.files.atomic import write_chunks

_NEED_A_MODEL = (
    r"actuator|offset|[ve]|\w+_[uve]|fix|start|bounds|initial|input|lags|simulations|weight"
    r"|auxiliary"
)
_NEED_A_SEARCH = r"sensors|max_order|max_delay|seconds"


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [FILE ...] [options]"
    add = (data := parser.add_argument_group("data")).add_argument
    add("files", nargs="+", metavar="FILE", help="text, xlsx, MAT, npy or npz; - is standard input")
    meaning = "the input's column, by name or by position from 1; several with commas between them"
    add("--u", action="append", default=[], metavar="NAME", help=meaning)
    add("--y", action="append", default=[], metavar="NAME", help="the output's column")
    add_clock(data)
    meaning = "take y from this file; give one for each FILE, then for each --validation"
    add("--y-file", action="append", default=[], metavar="FILE", help=meaning)
    add("--validation", action="append", metavar="FILE", help="score the fit on this file too")
    add("--hold-out", metavar="SHARE", help="or on this last share of each record, as in 0.2")
    options.add_model(parser, required=False)
    add = parser.add_argument_group("search").add_argument
    meaning = "the sensors or families to try, with commas between them"
    add("--sensors", action="append", metavar="LIST", help=meaning)
    add("--max-order", type=options.whole, metavar="N", help="of the dynamics")
    add("--max-delay", type=options.whole, metavar="N", help="in samples")
    add("--seconds", metavar="S", help="after this long, or at Ctrl-C, take the best model so far")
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
    is_search = args.dynamics is None or args.sensor is None
    fit = _searched(args) if is_search else _fitted(args)
    if args.output:
        fit.save(args.output)
    if picture:
        image = BytesIO()
        fit.plot()[0].figure.savefig(image, format=picture)
        write_chunks(args.plot, [image.getvalue()])
    output.write([output.rendered(fit, args.format or "text")])
    return 0 if fit.converged else 1


def _fitted(args: Namespace) -> Any:
    if unused := _given(args, _NEED_A_SEARCH):
        raise SymwienerError(
            f"{unused[0]} belongs to the search, but --dynamics and --sensor leave nothing to "
            "search for. Leave out one of the three."
        )
    model = options.model_of(args).subs(**options.assignments(args.fix))
    bounds = options.assignments(args.bounds)
    has_law = args.input or options.settings_of(args, "u")
    u, y, data = fitted_and_held_out(args, model)
    return sw.fit(
        model,
        u,
        y,
        method=args.method or "ml",
        initial=args.initial or "auto",
        input=laws_of(args, model, args.input) if has_law else None,
        start=options.numbers(args.start) or None,
        bounds={name: options.interval(text, name) for name, text in bounds.items()} or None,
        lags=args.lags,
        simulations=args.simulations,
        rng=args.seed,
        weight=args.weight,
        auxiliary=args.auxiliary,
        **data,
    )


def _searched(args: Namespace) -> Any:
    if unused := _given(args, _NEED_A_MODEL) + ["--method"] * (args.method not in (None, "ml")):
        raise SymwienerError(
            f"{unused[0]} needs a whole model. Give both --dynamics and --sensor, or leave it out "
            "to search for a model."
        )
    if args.sensor is not None and args.sensors:
        raise SymwienerError("give --sensor or --sensors, not both")
    sensors = args.sensors and [item.strip() for text in args.sensors for item in items(text)]
    controls = options.given(
        sensors=sensors if args.sensor is None else [args.sensor],
        dynamics=(dynamics := by_input(args.dynamics, "--dynamics")),
        max_order=args.max_order,
        max_delay=args.max_delay,
        seconds=None if args.seconds is None else options.number(args.seconds, "--seconds"),
    )
    # The dynamics say which inputs to read, and whether their steps must be even.
    u, y, data = fitted_and_held_out(args, None if dynamics is None else sw.Wiener(dynamics, "x"))
    with workers_of(args) as workers:
        return sw.identify(u, y, **data, **controls, **options.given(workers=workers))


def _given(args: Namespace, pattern: str) -> list[str]:
    keys = (key for key, value in vars(args).items() if value not in (None, []))
    return [f"--{key.replace('_', '-')}" for key in keys if re.fullmatch(pattern, key)]


def _picture_format(path: str) -> str:
    known = require("matplotlib.backend_bases", extra="plot").FigureCanvasBase.filetypes
    if (suffix := Path(path).suffix[1:].lower()) not in known:
        raise SymwienerError(f"--plot needs a file that ends in .png, .pdf or .svg, not {path!r}")
    return suffix
