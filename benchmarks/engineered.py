"""Random plants as engineers write them: in seconds, with dead time, actuators and several inputs.

    python -m benchmarks.engineered [FIRST SEED] [COUNT]

fits each with no start, and lists those that end behind a fit from the true values.
"""

import sys
import time
import warnings
from typing import Any, NamedTuple

import numpy as np

import symwiener as sw
from benchmarks.reliability import deviates
from symwiener.studies.parallel import parallel_map
from symwiener.system.arguments import inputs_of
from symwiener.system.compiled import system_of
from symwiener.system.prediction import conditional_mean

IN_S = (
    "K#*exp(-L#*s)/(T#*s + 1)",
    "K#*exp(-L#*s)/((T#*s + 1)*(U#*s + 1))",
    "K#*w#^2*exp(-L#*s)/(s^2 + 2*zeta#*w#*s + w#^2)",
    "K#*(Z#*s + 1)/((T#*s + 1)*(U#*s + 1))",
    "R# + K#/(T#*s + 1)",
    "K#*exp(-L#*s)/(s*(U#*s + 1))",
)
IN_Q = ("K#/(q - p#)/q", "(K#*q + R#)/(q^2 - a#*q + r#)", "K#/(q - 1)")
ACTUATORS = ("u", "u", "sat(u, c#)", "deadzone(u, b#)", "u + k#*u^2")
SENSORS = ("x", "x", "x + x^3/5", "sat(x, 1.5)", "tanh(x)", "x + g*x^2", "exp(x/2)")
SAMPLES, WARM_UP = 1000, 200


class Plant(NamedTuple):
    model: sw.Wiener
    truth: dict[str, float]
    u: dict[str, np.ndarray]
    y: np.ndarray
    time: dict[str, Any]  # dt= or t=
    mean: np.ndarray  # of y, given the inputs


def path_values(rng: np.random.Generator, step: float) -> dict[str, float]:
    lag, radius = step * 10 ** rng.uniform(0.5, 1.5), rng.uniform(0.6, 0.95)
    return {
        "K": rng.choice([-1, 1]),
        "R": rng.uniform(0.2, 0.6),
        "L": step * rng.uniform(0.3, 15),
        "T": lag,
        "U": lag * rng.uniform(0.15, 0.4),
        "Z": lag * rng.choice([-1, 3]) * rng.uniform(0.5, 1),
        "w": 3 / lag,
        "zeta": rng.uniform(0.1, 0.7),
        "p": rng.uniform(0.5, 0.97),
        "a": 2 * radius * np.cos(rng.uniform(0.15, 1.5)),
        "r": radius**2,
        "c": rng.uniform(0.6, 1.2),
        "b": rng.uniform(0.2, 0.6),
        "k": rng.uniform(-0.4, 0.4),
    }


def random_plant(seed: int, samples: int = SAMPLES) -> Plant:
    """Each path has about its share of a unit spread in m. Half the records start in motion."""
    rng = np.random.default_rng([14, seed])
    is_in_s, count, n = rng.random() < 0.75, rng.choice([1, 1, 2, 3]), samples + WARM_UP
    step = 10 ** rng.uniform(-3, 2)
    t = np.cumsum(step * rng.uniform(0.2, 1.8, n)) if is_in_s and rng.random() < 0.5 else None
    clock = {"dt": step} if t is None else {"t": t}
    dynamics, actuators, u, truth = (
        {},
        {},
        {},
        {"g": rng.uniform(0.05, 0.2), "d": rng.normal(0, 0.2)},
    )
    for number in range(1, count + 1):
        name, hold = f"u{number}", rng.choice([1, 5, 20])
        dynamics[name], actuators[name] = (
            str(rng.choice(texts)).replace("#", str(number))
            for texts in (IN_S if is_in_s else IN_Q, ACTUATORS)
        )
        u[name] = rng.normal(size=n // hold + 1).repeat(hold)[:n]
        values = {f"{key}{number}": float(one) for key, one in path_values(rng, step).items()}
        alone = sw.Wiener(dynamics[name], "x", actuator=actuators[name], var_v=0, var_e=0)
        _, m = sw.simulate(alone, {k: values[k] for k in alone.parameters}, input=u[name], **clock)
        for key in (f"K{number}", f"R{number}"):
            values[key] /= np.sqrt(count * np.mean(m**2))
        truth |= values
    sensor, integrates = (
        str(rng.choice(SENSORS)),
        any("(s*" in g or "- 1)" in g for g in dynamics.values()),
    )
    offset, var_v = (
        "d" if rng.random() < 0.5 and not integrates else 0,
        0 if sensor == "x" else None,
    )
    model = sw.Wiener(dynamics, sensor, actuator=actuators, offset=offset, var_v=var_v)
    truth |= {"sigma_v": rng.choice([0.05, 0.2]), "sigma_e": rng.choice([0.03, 0.1])}
    truth = {name: float(truth[name]) for name in model.parameters}
    _, y = sw.simulate(model, truth, input=u, rng=rng, **clock)
    system = system_of(model)
    m = system.driven(theta := system.theta(truth), inputs_of(u, model, **clock)[0])
    mean = conditional_mean(system, theta, m)
    kept = slice(WARM_UP, None) if rng.random() < 0.5 else slice(samples)
    clock = clock if t is None else {"t": t[kept]}
    return Plant(
        model, truth, {name: one[kept] for name, one in u.items()}, y[kept], clock, mean[kept]
    )


def unaided(seed: int) -> tuple[float, float, list[float]]:
    """Nats by which a fit with no start trails one from the truth, its seconds, and its errors."""
    model, truth, u, y, clock, _ = random_plant(seed)
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        helped = sw.fit(model, u, y, start=truth, **clock)
        began = time.process_time()
        try:
            default = sw.fit(model, u, y, **clock)
        except sw.FitError:
            return np.inf, 0.0, []
    seconds, found = time.process_time() - began, dict(default.params)
    for slow, fast in ((f"T{k}", f"U{k}") for k in "123"):  # which may change places
        if {slow, fast} <= truth.keys() and found[fast] > found[slow]:
            truth = truth | {slow: truth[fast], fast: truth[slow]}
    return helped.diagnosis.loglik - default.diagnosis.loglik, seconds, deviates(default, truth)


def main(first: int = 1000, count: int = 200) -> None:
    seeds = range(first, first + count)
    gaps, seconds, errors = zip(*parallel_map(unaided, seeds, None, "Plants"), strict=True)
    for seed, gap in zip(seeds, gaps, strict=True):
        if not gap < 0.5:
            print(f"Seed {seed} is {gap:.1f} nats behind: {random_plant(seed).model}")
    z = np.abs(np.concatenate(errors))
    print(
        f"{sum(gap < 0.5 for gap in gaps)} of {count} end within 0.5 nat, in a median of "
        f"{np.median(seconds):.2f} s and at most {max(seconds):.1f} s. Coverage is "
        f"{np.mean(z < 1.96):.1%} of {len(z)} parameters."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
