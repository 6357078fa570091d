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
from symwiener.cli.inputs import experiment_of
from symwiener.cli.output import add_output, show_report


def add_options(parser: ArgumentParser) -> None:
    options.add_experiment(parser)
    options.add_method(parser)
    add_output(parser)


def run(args: Namespace) -> int:
    model = options.model_of(args)
    accuracy = sw.accuracy(
        model,
        options.numbers(args.at),
        **experiment_of(args, model),
        method=args.method or "ml",
        lags=args.lags,
        simulations=args.simulations,
    )
    show_report(accuracy, args)
    return 0
