"""Write a saved fit as a stand-alone simulator in C, Python or MATLAB.

It keeps its own state, and returns the mean of y for each sample's inputs.

examples:
  symwiener export fit.json --output plant.c
  symwiener export fit.json --format matlab --dt 0.01
"""

from argparse import ArgumentParser, Namespace

import symwiener as sw
from symwiener.cli import options
from symwiener.cli.output import add_output, format_of, write


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FIT [options]"
    add = parser.add_argument
    add("fit", metavar="FIT", help="a file from fit --output")
    add("--dt", metavar="SECONDS", help="the step, for dynamics in s (default: that of the fit)")
    add_output(parser, ("c", "python", "matlab"))


def run(args: Namespace) -> int:
    dt = None if args.dt is None else options.number(args.dt, "--dt")
    write([sw.export(sw.load(args.fit), format_of(args), dt=dt)], args.output)
    return 0
