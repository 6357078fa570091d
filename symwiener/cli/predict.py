"""Predict the output of a saved fit, with intervals.

The columns are the input, the measured output if the file has one, the
conditional mean, and the ends of the interval.

examples:
  symwiener predict fit.json new.csv --u volts --output predicted.csv
  symwiener predict fit.json log.csv --u volts --y speed --y0 10 --level 0.9
"""

from argparse import ArgumentParser, Namespace

import symwiener as sw
from symwiener.cli import options
from symwiener.cli.columns import COLUMN_FORMATS, show_columns
from symwiener.cli.output import add_output, say
from symwiener.errors import SymwienerError


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FIT FILE [options]"
    add = parser.add_argument
    add("fit", metavar="FIT", help="a file from fit --output")
    add("file", metavar="FILE", help="text, xlsx, MAT, npy or npz; - is standard input")
    add("--u", metavar="NAME", help="the input's column, by name or by position from 1")
    add("--y", metavar="NAME", help="the measured output's column, to compare with")
    add(
        "--y0",
        type=options.whole,
        default=0,
        metavar="N",
        help="start from the state that best explains the first N outputs, and not from rest",
    )
    add("--level", default="0.95", help="of the intervals (default: 0.95)")
    add_output(parser, COLUMN_FORMATS)


def run(args: Namespace) -> int:
    import numpy as np

    from symwiener.files.table import read_table

    fit, level = sw.load(args.fit), options.number(args.level, "--level")
    signals = read_table(args.file).signals(args.u, args.y, need_y=args.y0 != 0)
    say(signals.report)
    u, y = signals.u, signals.y
    if not 0 <= args.y0 <= len(u):
        raise SymwienerError(f"--y0 counts outputs, so it must lie between 0 and {len(u)}")
    if not args.y0:
        say("Starting from rest, at u = 0. For a plant that was already running, give --y0 10.")
    y0 = None if y is None else y[: args.y0]
    mean = fit.predict(u, y0)
    lower, upper = fit.predict_interval(u, level, y0)
    measured = {} if y is None else {"y": y}
    show_columns(
        "Prediction", {"u": u, **measured, "mean": mean, "lower": lower, "upper": upper}, args
    )
    if y is not None and len(at := args.y0 + np.flatnonzero(~np.isnan(y[args.y0 :]))):
        error = np.sqrt(np.mean((y[at] - mean[at]) ** 2))
        inside = np.mean((lower[at] <= y[at]) & (y[at] <= upper[at]))
        say(f"RMSE {error:.4g} over {len(at)} outputs; {inside:.1%} lie in their intervals.")
    return 0
