"""Cells of `benchmarks.calibration` for plants in seconds, whose outputs are stepped by hand.

python -m benchmarks.calibration_wider [RUNS]
"""

import sys
import warnings
import zlib
from functools import partial
from itertools import product

import numpy as np

import symwiener as sw
from benchmarks.calibration import SIGMA_E, SIGMA_V, Result, drive, report

SAMPLES, SENSOR = 400, "x + x**3/5"
LAG = "K/(T*s + 1)"
MODELS = {
    "dead-time": (sw.Wiener(f"exp(-L*s)*{LAG}", SENSOR), {"K": 1.2, "T": 12, "L": 3.4}),
    "actuator": (sw.Wiener(LAG, SENSOR, actuator="u + h*u**2"), {"K": 1.2, "T": 12, "h": 0.3}),
    "integrator": (sw.Wiener("K/s", SENSOR), {"K": 0.01}),
    "two-inputs": (
        sw.Wiener({"a": LAG, "b": "Kb/(Tb*s + 1)"}, SENSOR),
        {"K": 1.2, "T": 12, "Kb": -0.5, "Tb": 4},
    ),
}
CELLS = list(product(MODELS, ("even", "uneven"), ("steady", "motion")))


def held_response(u: np.ndarray, t: np.ndarray, lag: float, delay: float = 0) -> np.ndarray:
    """The sum of the responses to each step of u, from a steady state. No lag is an integrator."""
    ages = np.maximum(t[:, None] - t - delay, 0)
    steps = -np.expm1(-ages / lag) if lag else ages
    return steps.dot(np.diff(u, prepend=0))


def run(cell: tuple[str, str, str], seed: int) -> np.ndarray:
    (model, truth), (_, stamps, start) = MODELS[cell[0]], cell
    rng = np.random.default_rng(key := zlib.crc32(str(cell).encode()))
    t = np.cumsum(rng.uniform(0.3, 1.7, SAMPLES) if stamps == "uneven" else np.ones(SAMPLES))
    a, b = (drive("binary", SAMPLES, rng) * rng.uniform(0.3, 1, 40).repeat(10) for _ in "ab")
    a[:10] = b[:10] = 0
    lag, rng = truth.get("T", 0), np.random.default_rng([key, seed])
    m = truth["K"] * held_response(a + truth.get("h", 0) * a**2, t, lag, truth.get("L", 0))
    m += truth.get("Kb", 0) * held_response(b, t, truth.get("Tb", 1))
    if start == "motion":
        m += rng.uniform(-1, 1) * (np.exp(-(t - t[0]) / lag) if lag else 1)
    z = m + rng.normal(0, SIGMA_V, SAMPLES)
    y = z + z**3 / 5 + rng.normal(0, SIGMA_E, SAMPLES)
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        fit = sw.fit(model, {"a": a, "b": b} if model.inputs else a, y, t=t)
    return np.array([fit.theta, *zip(*fit.conf_int().values(), strict=True)])


def calibrate(cell: tuple[str, str, str], runs: int = 200) -> Result:
    model, truth = MODELS[cell[0]]
    truth = truth | {"sigma_v": SIGMA_V, "sigma_e": SIGMA_E}
    found = [run(cell, seed) for seed in range(runs)]
    return Result.of(np.array([truth[name] for name in model.parameters]), found)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    report(CELLS, partial(calibrate, runs=runs), runs)
