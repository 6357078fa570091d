"""Monte Carlo on one core and on two, by the clock, each in a new process. Use an idle machine."""

import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.timing import Row, best_of, report

STUDY = (
    "montecarlo --sensor x**3 --at theta=0.5 --var-u 1/3 --var-v 0.2 --var-e 0.1 "
    "--method ml,pem,ii --seed 0 --format json"
)


def study(runs: int, *options: str) -> tuple[float, bytes]:
    """The time of the whole command, starting the workers included, and what it prints."""
    command = [sys.executable, "-m", "symwiener", *STUDY.split(), f"--runs={runs}", *options]
    printed = []

    def call() -> None:
        printed.append(subprocess.run(command, capture_output=True, check=True).stdout)

    return best_of(call, seconds=8, clock=time.perf_counter), printed[0]


def rows(long: int = 10_000, short: int = 100) -> Iterator[Row]:
    for runs, target in ((short, 0.95), (long, 1.7)):
        (one, expected), (two, found) = (study(runs, f"--workers={count}") for count in (1, 2))
        assert found == expected, "workers must not change the result"
        yield Row(f"`montecarlo`, {runs:,} runs, two cores", two, "one core", one, target)


if __name__ == "__main__":
    report(rows())
