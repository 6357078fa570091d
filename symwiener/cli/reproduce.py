"""Both papers' examples: published, predicted and measured.

examples:
  symwiener reproduce
  symwiener reproduce --runs 100 --format markdown
"""

from argparse import ArgumentParser, Namespace

from symwiener.cli import options
from symwiener.cli.output import add_output, say, show_report
from symwiener.cli.workers import add_workers, workers_of


def add_options(parser: ArgumentParser) -> None:
    options.add_runs(parser)
    options.add_seed(parser, default=0)
    add_workers(parser)
    add_output(parser)


def run(args: Namespace) -> int:
    from symwiener.studies.reproduce import reproduce

    with workers_of(args) as workers:
        found = reproduce(runs=args.runs, rng=args.seed, workers=workers, announce=say)
    show_report(found, args)
    return 0
