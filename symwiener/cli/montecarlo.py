"""Simulate and fit many records, beside the predicted accuracy.

examples:
  symwiener montecarlo --sensor 'x**3' --at theta=0.5 --var-u 1/3 \\
      --var-v 0.2 --var-e 0.1 --method ml,pem,ii --runs 100 --seed 0
"""

from argparse import ArgumentParser, Namespace

import symwiener as sw
from symwiener.cli import options
from symwiener.cli.output import add_output, show_report


def add_options(parser: ArgumentParser) -> None:
    options.add_experiment(parser)
    parser.add_argument("--runs", type=options.whole, default=1000, help="records (default: 1000)")
    options.add_seed(parser)
    options.add_method(parser, several=True)
    add_output(parser)


def run(args: Namespace) -> int:
    study = sw.monte_carlo(
        options.model_of(args),
        options.numbers(args.at),
        input=options.input_of(args),
        n=args.n,
        runs=args.runs,
        methods=options.listed(args.method or ["ml"]),
        rng=args.seed,
        lags=args.lags,
        simulations=args.simulations,
    )
    show_report(study, args)
    return 0
