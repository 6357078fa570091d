"""`identify` on one core from empty caches, beside linear output error on 48 structures."""

import time
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np

import symwiener as sw
from benchmarks import order_grid
from benchmarks.caches import clear_caches
from benchmarks.identify import SAMPLES, SETTLING, random_plant
from benchmarks.timing import Row, duration, report

SEEDS = range(3000, 3006)


def identify(u, y):
    return sw.identify(u, y, workers=1).predict


def measure(search) -> tuple[float, str]:
    """The mean time, and in words its range and the RMS error over the spread of the true mean."""
    times, errors = [], []
    for seed in SEEDS:
        plant, rng = random_plant(seed), np.random.default_rng(seed)
        u, y = plant.record(SAMPLES, rng)
        clear_caches()
        start = time.process_time()
        predict = search(u, y)
        times.append(time.process_time() - start)
        mean = plant.mean(fresh := plant.input(5000, rng))[SETTLING:]
        errors.append(np.sqrt(np.mean((predict(fresh)[SETTLING:] - mean) ** 2) / mean.var()))
    span = f"{duration(min(times))} to {duration(max(times))}"
    return np.mean(times), f"{span}, median error {np.median(errors):.1%}"


def rows() -> Iterator[Row]:
    identify(*random_plant(0).record(100, np.random.default_rng(0)))  # for its imports
    ours, found = measure(identify)
    for name, is_tuned in ("SciPy's defaults", False), ("`lm`, stopped early", True):
        theirs, other = measure(partial(order_grid.search, is_tuned=is_tuned))
        yield Row(f"`identify`, N = {SAMPLES:,}: {found}", ours, f"{name}: {other}", theirs, 1 / 3)


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        report(rows())
