"""Predict a method's standard errors, before any data.

examples:
  symwiener accuracy --sensor 'x**3' --at theta=0.5 --var-u 1/3 \\
      --var-v 0.2 --var-e 0.1
  symwiener accuracy --sensor 'x**3' --at theta=0.5 sigma_v=0.4 sigma_e=0.3 \\
      --input uniform --var-u 1/3 --n 5000 --method pem --format json
"""

from argparse import ArgumentParser, Namespace

import symwiener as sw
from symwiener.cli import options
from symwiener.cli.output import add_output, show_report


def add_options(parser: ArgumentParser) -> None:
    options.add_experiment(parser)
    options.add_method(parser)
    add_output(parser)


def run(args: Namespace) -> int:
    accuracy = sw.accuracy(
        options.model_of(args),
        options.numbers(args.at),
        input=options.input_of(args),
        n=args.n,
        method=args.method or "ml",
        lags=args.lags,
        simulations=args.simulations,
    )
    show_report(accuracy, args)
    return 0
