"""`identify` against a fit of the true structure, on seeded random systems.

python -m benchmarks.identify [--first 0] [--count 50]
"""

import argparse
import time
import warnings
from typing import NamedTuple

import numpy as np

import symwiener as sw
from benchmarks.systems import random_system
from symwiener.system.compiled import system_of
from symwiener.system.inputs import Input
from symwiener.system.prediction import conditional_mean

SAMPLES, FRESH, SETTLING = 1000, 5000, 300


class Plant(NamedTuple):
    model: sw.Wiener
    truth: dict[str, float]
    level: float  # of the input
    spread: float

    def input(self, n, rng):
        return self.level + self.spread * rng.standard_normal(SETTLING + n)

    def record(self, n, rng):
        u, y = sw.simulate(self.model, self.truth, input=self.input(n, rng), rng=rng)
        return u[SETTLING:], y[SETTLING:]

    def mean(self, u):
        system = system_of(self.model)
        theta = system.theta(self.truth)
        return conditional_mean(system, theta, system.driven(theta, Input.of(u)))


def random_plant(seed: int) -> Plant:
    """A random system. Half get a longer delay, a third an offset, and a third raw units too."""
    base, rng = random_system(seed), np.random.default_rng([2017, seed])
    model, truth = base.model, dict(base.truth)
    delay = int(rng.integers(1, 12)) * int(rng.integers(2))
    kind, level, spread, sensor = seed % 3, 0.0, 1.0, model.sensor
    if kind:
        truth["d"] = rng.uniform(-0.7, 0.7)
    if kind == 2:
        spread = 10 ** rng.uniform(-2, 2)
        level = spread * rng.uniform(3, 30)
        truth |= {name: value / spread for name, value in truth.items() if name[0] == "b"}
        truth["d"] -= level * float(model.dynamics.subs(truth | {"q": 1}))
        scale = round(10 ** rng.uniform(-1, 3), 1)
        truth["sigma_e"] *= scale
        sensor = f"{scale}*({sensor})"
        if "c0" not in truth:
            sensor, truth["y0"] = f"y0 + {sensor}", scale * rng.uniform(3, 30)
    dynamics = f"q**-{delay}*({model.dynamics})"
    model = sw.Wiener(dynamics, sensor, v=model.v, offset="d" if kind else 0)
    return Plant(model, truth, level, spread)


def compare(seed: int) -> tuple[sw.Fit, float, float]:
    """The chosen fit, its RMS error over that of the true structure, and the seconds it took."""
    plant, rng = random_plant(seed), np.random.default_rng(seed)
    (u, y), fresh = plant.record(SAMPLES, rng), plant.input(FRESH, rng)
    start = time.process_time()
    chosen = sw.identify(u, y, workers=1)
    seconds = time.process_time() - start
    informed = sw.fit(plant.model, u, y, start=plant.truth)
    errors = [(fit.predict(fresh) - plant.mean(fresh))[SETTLING:] for fit in (chosen, informed)]
    return chosen, float(np.linalg.norm(errors[0]) / np.linalg.norm(errors[1])), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=50)
    options = parser.parse_args()
    warnings.simplefilter("ignore", sw.errors.FitWarning)
    print(
        "| Seed | True sensor | Chosen sensor | Error ratio | Seconds |\n|---:|---|---|---:|---:|"
    )
    results = []
    for seed in range(options.first, options.first + options.count):
        fit, ratio, seconds = compare(seed)
        results.append((ratio, seconds))
        sensors = f"{random_system(seed).model.sensor} | {str(fit.model.sensor)[:40]}"
        print(f"| {seed} | {sensors} | {ratio:.2f} | {seconds:.1f} |", flush=True)
    ratios, times = np.transpose(results)
    print(
        f"\n{(ratios <= 2).sum()} of {len(ratios)} within twice the error of the true structure. "
        f"Median ratio {np.median(ratios):.2f}; median {np.median(times):.1f} s, "
        f"longest {times.max():.1f} s."
    )


if __name__ == "__main__":
    main()
