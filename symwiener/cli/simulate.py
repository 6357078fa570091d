"""Draw an input and an output from a model.

examples:
  symwiener simulate --sensor 'x**3' --at theta=0.5 --var-u 1/3 \\
      --var-v 0.2 --var-e 0.1 --seed 0 --output data.csv
  symwiener simulate --dynamics 'b/(1 - a*q**-1)' --sensor 'sat(x, 1)' \\
      --at a=0.8 b=1 sigma_v=0.1 sigma_e=0.05 --input data.csv
  symwiener simulate --dt 0.5 --sensor x --var-v 0 --var-e 0.01 --var-u 1 \\
      --dynamics 'heater=2/(9*s + 1)' --dynamics 'fan=-1/(s + 1)' \\
      --input heater=binary
"""

from argparse import ArgumentParser, Namespace

import symwiener as sw
from symwiener.cli import options
from symwiener.cli.columns import COLUMN_FORMATS, show_columns, with_inputs
from symwiener.cli.inputs import input_of
from symwiener.cli.output import add_output


def add_options(parser: ArgumentParser) -> None:
    options.add_experiment(parser)
    options.add_seed(parser)
    add_output(parser, COLUMN_FORMATS)


def run(args: Namespace) -> int:
    import numpy as np

    model, at = options.model_of(args), options.numbers(args.at)
    input, dt, t = input_of(args, model)
    u, y = sw.simulate(
        model, at, input=input, n=args.n, dt=dt if t is None else None, t=t, rng=args.seed
    )
    if t is None and dt:
        t = np.arange(len(y)) / (1 / dt)  # 0.3, where 3 * 0.1 is 0.30000000000000004
    show_columns("Simulated record", with_inputs(u, model.inputs, {"y": y, "t": t}), args)
    return 0
