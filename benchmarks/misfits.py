"""How often the checks catch a wrong model, and how often they accuse a true one."""

import sys
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.signal import lfilter

import symwiener as sw
from symwiener.studies.parallel import parallel_map

Case = Callable[[np.random.Generator], sw.Fit]

UNIT, G = sw.Gaussian(var=1), "b/(q - a)"
CUBIC, TRUTH = "x + c*x**3", {"a": 0.7, "b": 0.7, "c": 0.3, "sigma_v": 0.2, "sigma_e": 0.1}
FAULTS = {"follows the errors": "feedback fault", "u[": "glitch", "held-out": "held-out fault"}


def draw(sensor: str, rng: np.random.Generator, input=UNIT, n=None, dynamics=G):
    model = sw.Wiener(dynamics, sensor)
    return sw.simulate(model, {k: TRUTH[k] for k in model.parameters}, input=input, n=n, rng=rng)


def fitted_as(true: str, sensor: str, rng: np.random.Generator, **settings) -> sw.Fit:
    model = sw.Wiener(G, sensor, var_v=0 if sensor == "x" else None)
    return sw.fit(model, *draw(true, rng, **settings))


def clipped(share: float, is_logged: bool, rng: np.random.Generator) -> sw.Fit:
    u, y = draw(CUBIC, rng)
    rail = np.quantile(np.abs(y), 1 - share)
    y = y.clip(-rail, rail) if is_logged else np.where(np.abs(y) > rail, np.nan, y)
    return sw.fit(sw.Wiener(G, CUBIC), u, y)


def in_closed_loop(pole: float, rng: np.random.Generator) -> sw.Fit:
    v = lfilter([0.3], [1, -pole], rng.standard_normal(1200))
    u, y = rng.standard_normal(1200), 0.05 * rng.standard_normal(1200)
    for t in range(1, 1200):
        y[t] += min(max(u[t - 1] + v[t], -1), 1)
        u[t] -= 0.5 * y[t]
    return sw.fit(sw.Wiener("b/q", "sat(x, 1)"), u[200:], y[200:])


def with_spike(size: float, is_real: bool, rng: np.random.Generator) -> sw.Fit:
    plain = rng.standard_normal(1000)
    logged = np.where(np.arange(1000) == 500, size, plain)
    return sw.fit(sw.Wiener(G, CUBIC), logged, draw(CUBIC, rng, logged if is_real else plain)[1])


def held_out(true: str, variance: float, rng: np.random.Generator) -> sw.Fit:
    other = draw(true, rng, sw.Gaussian(var=variance), 500)
    return sw.fit(sw.Wiener(G, CUBIC), *draw(true, rng, sw.Gaussian(var=0.5)), validation=other)


def damaged(damage: str, rng: np.random.Generator) -> sw.Fit:
    u, y = draw(CUBIC, rng)
    if damage == "cuts":
        return sw.fit(sw.Wiener(G, CUBIC), np.split(u, 50), np.split(y, 50))
    y = np.round(8 * y) / 8 if damage == "rounding" else np.where(rng.random(1000) < 0.1, np.nan, y)
    return sw.fit(sw.Wiener(G, CUBIC), u, y)


MISFITS: dict[str, tuple[Case, str]] = {
    "7% of y clipped": (partial(clipped, 0.07, True), "rail"),
    "3% of y clipped": (partial(clipped, 0.03, True), "rail"),
    "3% of y logged as OVER": (partial(clipped, 0.03, False), "missing at extremes"),
    "tanh fitted as sat": (partial(fitted_as, "tanh(x)", "sat(x, c)"), "sensor shape"),
    "a cubic fitted as linear": (partial(fitted_as, CUBIC, "x"), "sensor shape"),
    "no direct term": (partial(fitted_as, "x", "x", dynamics=f"{G} - 0.1"), "input correlation"),
    "feedback and coloured v": (partial(in_closed_loop, 0.9), "feedback fault"),
    "a 20σ glitch in u": (partial(with_spike, 20, False), "glitch"),
    "a cubic far past its data": (partial(held_out, "sin(x)", 16), "held-out fault"),
}
TRUE: dict[str, Case] = {
    "a cubic": partial(fitted_as, CUBIC, CUBIC),
    "100 samples": partial(fitted_as, CUBIC, CUBIC, n=100),
    "saturation": partial(fitted_as, "sat(x, 1)", "sat(x, c)"),
    "a square": partial(fitted_as, "x**2", "x**2"),
    "a quantiser": partial(fitted_as, "quantize(x, 1)", "quantize(x, 1)"),
    "a step test": partial(fitted_as, "x", "x", input=np.repeat([0.0, 1.0], [20, 180])),
    "a sine": partial(fitted_as, CUBIC, CUBIC, input=np.sin(np.arange(500) / 9)),
    "feedback and white v": partial(in_closed_loop, 0),
    "a real 8σ pulse": partial(with_spike, 8, True),
    "held-out data": partial(held_out, CUBIC, 0.5),
    "a coarse converter": partial(damaged, "rounding"),
    "a tenth missing": partial(damaged, "gaps"),
    "50 experiments": partial(damaged, "cuts"),
}


def alarms(case: Case, seed: int) -> set[str]:
    """The checks that reject the fit, and its faults."""
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        fit = case(np.random.default_rng(seed))
    found = {check.name for check in fit.diagnosis.checks if check.rejects}
    return found | {next((FAULTS[k] for k in FAULTS if k in text), text) for text in fit.faults}


def main(runs: int = 200) -> None:
    for name, (case, cause) in MISFITS.items():
        found = parallel_map(partial(alarms, case), range(runs), None, name)
        print(f"{name}: named in {np.mean([cause in one for one in found]):.1%}", flush=True)
    for name, case in TRUE.items():
        found = parallel_map(partial(alarms, case), range(runs), None, name)
        print(f"{name}: {np.mean(list(map(bool, found))):.1%} false alarms", *set().union(*found))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
