"""The time that `identify` takes on one core, from empty caches, beside a search by hand."""

import time
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np

import symwiener as sw
from benchmarks import order_grid
from benchmarks.caches import clear_caches
from benchmarks.identify import SETTLING, random_plant
from benchmarks.timing import Row, report

SEEDS = range(2000, 2003)
STAGED = "52 orders and delays, then 10 sensors on the best three"
FULL = "every sensor on every order and delay"


def measure(search, n: int) -> tuple[float, str]:
    """The mean time, and each plant's RMS error as a share of the spread of its true mean."""
    times, errors = [], []
    for seed in SEEDS:
        plant, rng = random_plant(seed), np.random.default_rng(seed)
        u, y = plant.record(n, rng)
        clear_caches()
        start = time.process_time()
        predict = search(u, y)
        times.append(time.process_time() - start)
        mean = plant.mean(fresh := plant.input(5000, rng))[SETTLING:]
        errors.append(np.sqrt(np.mean((predict(fresh)[SETTLING:] - mean) ** 2) / mean.var()))
    return np.mean(times), f"errors {', '.join(f'{100 * error:.2g}' for error in errors)}%"


def rows() -> Iterator[Row]:
    warnings.simplefilter("ignore", sw.FitWarning)
    for n, beams in (500, {STAGED: 3, FULL: None}), (20_000, {STAGED: 3}):
        ours, errors = measure(lambda u, y: sw.identify(u, y, workers=1).predict, n)
        for name, beam in beams.items():
            theirs, others = measure(partial(order_grid.search, beam=beam), n)
            yield Row(f"`identify`, N = {n:,}: {errors}", ours, f"{name}: {others}", theirs)


if __name__ == "__main__":
    report(rows())
