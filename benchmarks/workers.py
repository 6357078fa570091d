"""A study on one core and on two, by the clock, each in a new process. Use an idle machine."""

import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.timing import Row, best_of, report

STUDY = (
    "montecarlo --sensor x**3 --at theta=0.5 --var-u 1/3 --var-v 0.2 --var-e 0.1 "
    "--method ml,pem,ii --seed 0"
)


def timed(words: list[str], workers: int) -> tuple[float, bytes]:
    """The time of the whole command, starting the workers included, and what it prints."""
    command = [sys.executable, "-m", "symwiener", *words, "--format=json", f"--workers={workers}"]
    printed = []

    def call() -> None:
        printed.append(subprocess.run(command, capture_output=True, check=True).stdout)

    return best_of(call, seconds=4, clock=time.perf_counter), printed[0]


def row(case: str, words: list[str], target: float) -> Row:
    (one, expected), (two, found) = (timed(words, workers) for workers in (1, 2))
    assert found == expected, "workers must not change the result"
    return Row(f"{case}, two cores", two, "one core", one, target)


def rows(long: int = 10_000, short: int = 100) -> Iterator[Row]:
    for runs, target in ((short, 0.95), (long, 1.7)):
        yield row(f"`montecarlo`, {runs:,} runs", [*STUDY.split(), f"--runs={runs}"], target)


if __name__ == "__main__":
    report(rows())
