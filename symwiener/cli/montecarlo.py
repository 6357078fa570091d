"""Simulate and fit many records, beside the predicted accuracy.

examples:
  symwiener montecarlo --sensor 'x**3' --at theta=0.5 --var-u 1/3 \\
      --var-v 0.2 --var-e 0.1 --method ml,pem,ii --runs 100 --seed 0
  symwiener montecarlo --sensor 'x**3' --at theta=0.5 --var-u 1/3 \\
      --var-v 0.2 --var-e 0.1 --runs 1e5 --output study.json
"""

from argparse import ArgumentParser, Namespace

import symwiener as sw
from symwiener.cli import options
from symwiener.cli.inputs import experiment_of
from symwiener.cli.output import add_output, rendered, write
from symwiener.cli.workers import add_workers, workers_of


def add_options(parser: ArgumentParser) -> None:
    options.add_experiment(parser)
    options.add_runs(parser)
    options.add_seed(parser)
    options.add_method(parser, several=True)
    add_workers(parser)
    add_output(parser, meaning="save the study here as JSON, and resume from it")


def run(args: Namespace) -> int:
    model = options.model_of(args)
    with workers_of(args) as workers:
        study = sw.monte_carlo(
            model,
            options.numbers(args.at),
            **experiment_of(args, model),
            runs=args.runs,
            methods=options.listed(args.method or ["ml"]),
            rng=args.seed,
            lags=args.lags,
            simulations=args.simulations,
            workers=workers,
            output=args.output,
        )
    write([rendered(study, args.format or "text")])
    return 0
