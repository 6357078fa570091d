"""`identify` on seeded synthetic plants.

    python -m benchmarks.identify [plain | wide | steps] [--first 0] [--count 50]

The first two set it beside a fit of the true structure: on one input in q, and on the plants of
`benchmarks.engineered`. The last gives it single step tests.
"""

import argparse
import time
import warnings
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

import symwiener as sw
from benchmarks import engineered
from benchmarks.systems import random_system
from symwiener.fitting.wording import describe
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


def compare_wide(seed: int) -> tuple[sw.Fit, float, float]:
    """The same on the samples that follow those fitted, with both models told all before them.

    An integrator wanders, so only means within the range that the fit has seen are scored.
    """
    model, truth, u, y, clock, mean = engineered.random_plant(seed, 2 * SAMPLES)
    first = {name: one[:SAMPLES] for name, one in u.items()}, y[:SAMPLES]
    early = {key: one[:SAMPLES] if key == "t" else one for key, one in clock.items()}
    start = time.process_time()
    chosen = sw.identify(*first, **early, workers=1)
    seconds = time.process_time() - start
    informed = sw.fit(model, *first, **early, start=truth)
    is_scored = (mean[:SAMPLES].min() <= mean) & (mean <= mean[:SAMPLES].max())
    is_scored[: SAMPLES - 1] = False
    errors = [(fit.predict(u, first[1], **clock) - mean)[is_scored] for fit in (chosen, informed)]
    return chosen, float(np.linalg.norm(errors[0]) / np.linalg.norm(errors[1])), seconds


def single_step(seed: int) -> tuple[sw.Fit, float, float]:
    """The error of the gain over 5%, so that 2 is the limit here too, or infinity for a curve."""
    rng = np.random.default_rng([16, seed])
    before, after, delay = rng.integers(2, 150), rng.integers(150, 500), rng.integers(1, 15)
    poles = np.exp(
        -np.array([1, rng.uniform(3, 8)])[: rng.integers(1, 3)] * rng.uniform(4, 15) / after
    )
    gain, size = rng.choice([-1, 1]) * 10 ** rng.uniform(-1, 1), 10 ** rng.uniform(0, 2)
    step, a = size * (np.arange(before + after) >= before), np.poly(poles)
    y = lfilter(np.r_[np.zeros(delay), gain * a.sum()], a, step) + rng.uniform(0, 50)
    noise = lfilter([1], [1, -rng.choice([0, 0.7])], rng.normal(size=len(y)))
    y += abs(gain) * size * rng.uniform(0.003, 0.04) * noise / noise.std()
    start = time.process_time()
    fit = sw.identify(step + rng.choice([0, 20]), y, workers=1)
    seconds, found = time.process_time() - start, fit.system.dynamics.gains(fit.theta).item(0)
    is_linear = str(fit.model.sensor) == "x" and not fit.model.extensions
    return fit, abs(found / gain - 1) / 0.05 if is_linear else np.inf, seconds


def main() -> None:
    jobs = {"plain": compare, "wide": compare_wide, "steps": single_step}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", nargs="?", default="plain", choices=jobs)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=50)
    options, results = parser.parse_args(), []
    warnings.simplefilter("ignore", sw.errors.FitWarning)
    for seed in range(options.first, options.first + options.count):
        fit, ratio, seconds = jobs[options.kind](seed)
        results.append((ratio, seconds))
        print(f"{seed}: {ratio:.2f} in {seconds:.1f} s: {describe(fit.model)}", flush=True)
    ratios, times = np.transpose(results)
    print(
        f"\n{(ratios <= 2).sum()} of {len(ratios)} have a ratio within 2, and its median is "
        f"{np.median(ratios):.2f}. They take {np.median(times):.1f} s in the median and "
        f"{times.max():.1f} s at most."
    )


if __name__ == "__main__":
    main()
