"""Predict the output of a saved fit, with intervals.

The columns are the inputs, the measured output if the file has one, the
conditional mean, the ends of the interval, and the time if the file has it.
--smooth adds z, the sensor's input given all of y, and its deviation z_std.

examples:
  symwiener predict fit.json new.csv --u volts --output predicted.csv
  symwiener predict fit.json log.csv --u volts --y speed --y0 10 --level 0.9
  symwiener predict fit.json log.csv --u volts --y speed --horizon 1 --smooth
"""

from argparse import ArgumentParser, Namespace
from typing import Any

import symwiener as sw
from symwiener.cli import options
from symwiener.cli.columns import COLUMN_FORMATS, show_columns, with_inputs
from symwiener.cli.output import add_output, say
from symwiener.cli.records import add_clock, read_signals, sample_count, step_for
from symwiener.errors import SymwienerError


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FIT FILE [options]"
    add = parser.add_argument
    add("fit", metavar="FIT", help="a file from fit --output")
    add("file", metavar="FILE", help="text, xlsx, MAT, npy or npz; - is standard input")
    add("--u", metavar="NAME", help="the input's column, or several with commas between them")
    add("--y", metavar="NAME", help="the measured output's column, to compare with")
    add_clock(parser)
    add("--y-file", metavar="FILE", help="take y from this file")
    add(
        "--y0",
        type=options.whole,
        default=0,
        metavar="N",
        help="start from the state that best explains the first N outputs, and not from rest",
    )
    add(
        "--horizon",
        type=options.whole,
        metavar="K",
        help="forecast each output from those at least K samples before it",
    )
    add("--smooth", action="store_true", help="add the hidden signal z, given all the outputs")
    add("--level", default="0.95", help="of the intervals (default: 0.95)")
    add_output(parser, COLUMN_FORMATS)


def run(args: Namespace) -> int:
    import numpy as np

    from symwiener.files.table import read

    fit, level = sw.load(args.fit), options.number(args.level, "--level")
    need_y = args.y0 != 0 or args.horizon is not None or args.smooth
    table, model = read(args.file), fit.model
    signals = read_signals(table, args, model, (args.u, args.y), args.y_file, need_y=need_y)
    dt = step_for({table.source: signals}, args, model, fit.dt)
    lengths = [sample_count(one) for one in signals.experiments]
    if not 0 <= args.y0 <= (longest := max(lengths)):
        raise SymwienerError(f"--y0 counts outputs, so it must lie between 0 and {longest}")
    if not need_y and model.dynamics != 0:
        each = " each experiment" * (len(signals.experiments) > 1)
        say(
            f"Starting{each} from rest, at u = 0. For a plant that was already running, give "
            "--y0 10."
        )
    parts = [_predicted(fit, one, dt, args, level) for one in signals.experiments]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    show_columns("Prediction", columns, args)
    is_new = np.concatenate([np.arange(n) >= args.y0 for n in lengths])
    if "y" in columns and len(at := np.flatnonzero(is_new & ~np.isnan(columns["y"]))):
        y, mean, lower, upper = (columns[name][at] for name in ("y", "mean", "lower", "upper"))
        error, inside = np.sqrt(np.mean((y - mean) ** 2)), np.mean((lower <= y) & (y <= upper))
        say(f"RMSE {error:.4g} over {len(at)} outputs; {inside:.1%} lie in their intervals.")
    return 0


def _predicted(
    fit: Any, experiment: Any, dt: float | None, args: Namespace, level: float
) -> dict[str, Any]:
    """The columns of one experiment, whose first outputs may set the state."""
    import numpy as np

    given, y, t = experiment
    u = np.zeros(len(y)) if given is None else given
    # One short experiment could not show that the steps of its file are even.
    time = {"t": t} if t is not None and fit.model.is_continuous else {"dt": dt}
    y0 = y[: args.y0] if y is not None and args.y0 else None
    past = {} if args.horizon is None else {"y": y, "horizon": args.horizon}
    mean = fit.predict(u, y0, **past, **time)
    lower, upper = fit.predict_interval(u, level, y0, **past, **time)
    z, z_std = fit.smooth(u, y, y0, **time) if args.smooth else (None, None)
    columns = {"y": y, "mean": mean, "lower": lower, "upper": upper, "z": z, "z_std": z_std, "t": t}
    return with_inputs(given, fit.model.inputs, columns)
