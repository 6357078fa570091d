"""Choose a sensor and an input, or compare several.

examples:
  symwiener design --sensor 'x + a*x**3' --over a=0:2 --at theta=0.5 \\
      --var-u 1/3 --var-v 0.2 --var-e 0.1 --method pem
  symwiener design --sensor 'sat(x, 1)' --over sigma_u=0.1:3 level=-2:2 \\
      --mean-u level --at theta=0.5 --var-v 0.2 --var-e 0.1 --method qef
  symwiener design --sensor 'x**3' --versus 'tanh(x)' --versus uniform \\
      --at theta=0.5 --var-u 1/3 --var-v 0.2 --var-e 0.1
"""

from argparse import ArgumentParser, Namespace
from typing import Any

import symwiener as sw
from symwiener.cli import options
from symwiener.cli.inputs import experiment_of, file_of, laws_of
from symwiener.cli.output import add_output, show_report
from symwiener.errors import SymwienerError


def add_options(parser: ArgumentParser) -> None:
    options.add_experiment(parser)
    group = parser.add_argument_group("design (without --over, a comparison with the sensor x)")
    group.add_argument(
        "--over",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME=LOW:HIGH",
        help="the symbols to choose, which count as known in the fit",
    )
    group.add_argument(
        "--versus",
        action="append",
        default=[],
        metavar="F|LAW",
        help="another sensor or input law to compare; repeat it for more",
    )
    group.add_argument(
        "--criterion",
        default="D",
        metavar="NAME",
        help="D, the determinant of the error matrix (the default), or A, its trace",
    )
    options.add_method(parser)
    add_output(parser)


def run(args: Namespace) -> int:
    if args.over and args.versus:
        raise SymwienerError("--over optimises one sensor and --versus compares several; give one")
    model, at = options.model_of(args), options.numbers(args.at)
    settings = {name: getattr(args, name) for name in ("criterion", "lags", "simulations")}
    settings |= experiment_of(args, model) | {"method": args.method or "ml"}
    report: Any
    if args.over:
        texts = options.assignments(args.over)
        over: Any = {name: options.interval(text, name) for name, text in texts.items()}
        report = sw.design(model, at, over=over, **settings)
    else:
        report = sw.compare(model, at, **settings | _rivals(args, model, settings["input"]))
    show_report(report, args)
    return 0


def _rivals(args: Namespace, model: Any, input: Any) -> dict[str, Any]:
    from symwiener.model.laws import LAWS

    laws = [laws_of(args, model, [text]) for text in args.versus if text.lower() in LAWS]
    if laws and file_of(args, model):
        raise SymwienerError("--versus names a law, so --input must be a law too, and not a file")
    sensors = [args.sensor, *(text for text in args.versus if text.lower() not in LAWS)]
    return {"sensors": sensors, "input": [input, *laws] if laws else input}
