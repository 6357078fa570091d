"""Studies on one core and on two, by the clock, each in a new process. Use an idle machine."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import symwiener as sw
from benchmarks.timing import Row, best_of, report

STUDY = (
    "montecarlo --sensor x**3 --at theta=0.5 --var-u 1/3 --var-v 0.2 --var-e 0.1 "
    "--method ml,pem,ii --seed 0"
)
# Coloured noise makes the search take its longest path.
PLANT = sw.Wiener(
    "(0.3*q + 0.2)/(q**2 - 1.2*q + 0.6)",
    "tanh(x)",
    v=sw.Gaussian(var=0.01, filter="1/(1 - 0.8/q)"),
    var_e=1e-3,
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
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.npy")
        for n, target in ((200, 0.95), (4000, 1.7)):
            np.save(path, np.transpose(sw.simulate(PLANT, input=sw.Gaussian(var=1), n=n, rng=0)))
            yield row(f"`fit` with no model, N = {n:,}", ["fit", str(path)], target)


if __name__ == "__main__":
    report(rows())
