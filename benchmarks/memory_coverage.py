"""The spread, bias and coverage of `ml` with the noise's pole and variances unknown.

`python -m benchmarks.memory_coverage [RUNS [CASE ...]]`
"""

import sys
from collections.abc import Callable

import numpy as np
from scipy import signal

import symwiener as sw

POLE, INPUT, N = sw.Gaussian(filter="1/(1 - c/q)"), sw.Gaussian(var=1 / 3), 1000
NOISE = {"c": 0.8, "sigma_v": 0.072**0.5}
Figures = tuple[dict[str, float], np.ndarray, np.ndarray, dict[str, float]]


def study(model: sw.Wiener, at: dict[str, float], runs: int) -> Figures:
    found = sw.monte_carlo(model, at, input=INPUT, n=N, runs=runs, rng=0, workers=1)["ml"]
    return found.truth, found.estimates, found.covered, found.predicted_std


def open_loop(sensor: str, var_e: float) -> Callable[[int], Figures]:
    at = NOISE | {"theta": 0.5, "sigma_e": var_e**0.5}
    return lambda runs: study(sw.Wiener("theta + q**-1", sensor, v=POLE), at, runs)


def level(runs: int) -> Figures:
    e = sw.Gaussian(filter="1/(1 - c/q)")
    model = sw.Wiener("b/q", "x + d", var_v=0, e=e)
    return study(model, {"b": 1, "d": 1, "c": 0.95, "sigma_e": 0.1}, runs)


def closed_loop(runs: int) -> Figures:
    """No `accuracy` covers feedback, so the mean standard error stands in for the bound."""
    model, rng = sw.Wiener("b/(q - a)", "tanh(x)", v=POLE), np.random.default_rng(0)
    at = {name: (NOISE | {"a": 0.6, "b": 0.5, "sigma_e": 0.1})[name] for name in model.parameters}
    shape, truth = (N + 100, runs), np.array(list(at.values()))
    v = signal.lfilter([1], [1, -at["c"]], rng.normal(0, at["sigma_v"], shape), axis=0)
    u, y, m = rng.normal(0, 0.5, shape), rng.normal(0, at["sigma_e"], shape), np.zeros(runs)
    for t in range(len(u)):
        y[t] += np.tanh(m + v[t])
        u[t] -= 0.8 * y[t]
        m = at["a"] * m + at["b"] * u[t]
    fits = [sw.fit(model, *pair) for pair in zip(u[100:].T, y[100:].T, strict=True)]
    ends = np.array([list(fit.conf_int().values()) for fit in fits])
    errors = {name: float(np.mean([fit.stderr[name] for fit in fits])) for name in at}
    covered = (ends[..., 0] <= truth) & (truth <= ends[..., 1])
    return at, np.array([fit.theta for fit in fits]), covered, errors


CASES = {
    "cube": open_loop("x**3", 0.1),
    "square": open_loop("x**2", 0.01),
    "sat": open_loop("sat(x, 0.7)", 0.01),
    "sign": open_loop("sign(x)", 0.05),
    "level": level,
    "closed-loop": closed_loop,
}

if __name__ == "__main__":
    print("| Case | Failed | Parameter | Spread / bound | Bias / bound | Coverage |")
    print("|---|---:|---|---:|---:|---:|")
    for case in sys.argv[2:] or CASES:
        at, estimates, covered, bound = CASES[case](int(sys.argv[1]) if sys.argv[1:] else 500)
        for name, column, hits in zip(at, estimates.T, covered.T, strict=True):
            spread, bias = np.nanstd(column, ddof=1), np.nanmean(column) - at[name]
            figures = f"{spread / bound[name]:.2f} | {bias / bound[name]:+.2f} | {hits.mean():.1%}"
            print(f"| {case} | {np.isnan(column).sum()} | {name} | {figures} |", flush=True)
