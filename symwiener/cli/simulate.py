"""Draw an input and an output from a model.

examples:
  symwiener simulate --sensor 'x**3' --at theta=0.5 --var-u 1/3 \\
      --var-v 0.2 --var-e 0.1 --seed 0 --output data.csv
  symwiener simulate --dynamics 'b/(1 - a*q**-1)' --sensor 'sat(x, 1)' \\
      --at a=0.8 b=1 sigma_v=0.1 sigma_e=0.05 --input data.csv
"""

from argparse import ArgumentParser, Namespace

import symwiener as sw
from symwiener.cli import options
from symwiener.cli.columns import COLUMN_FORMATS, show_columns
from symwiener.cli.output import add_output


def add_options(parser: ArgumentParser) -> None:
    options.add_experiment(parser)
    options.add_seed(parser)
    add_output(parser, COLUMN_FORMATS)


def run(args: Namespace) -> int:
    model, at = options.model_of(args), options.numbers(args.at)
    u, y = sw.simulate(model, at, input=options.input_of(args), n=args.n, rng=args.seed)
    show_columns("Simulated record", {"u": u, "y": y}, args)
    return 0
