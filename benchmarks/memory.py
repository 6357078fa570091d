"""`ml` under coloured noise, beside a bootstrap particle filter and statsmodels' SARIMAX."""

import resource
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from statsmodels.tsa.statespace.sarimax import SARIMAX

import symwiener as sw
from benchmarks.timing import Row, best_of, duration, report

MODEL = sw.Wiener("theta + q**-1", "x**3", v=sw.Gaussian(filter="1/(1 - c/q)"))
AT = {"theta": 0.5, "c": 0.8, "sigma_v": 0.072**0.5, "sigma_e": 0.1**0.5}
INPUT = sw.Gaussian(var=1 / 3)
PARTICLES = 10_000


def whole_fit(model: sw.Wiener, u: np.ndarray, y: np.ndarray) -> sw.Fit:
    fit = sw.fit(model, u, y)
    fit.conf_int()
    return fit


def bootstrap_pass(u: np.ndarray, y: np.ndarray) -> float:
    rng, total = np.random.default_rng(0), 0.0
    v = rng.normal(0, AT["sigma_v"] / np.sqrt(1 - AT["c"] ** 2), PARTICLES)
    for m, output in zip(np.convolve(u, [AT["theta"], 1]), y, strict=False):
        z = m + v
        log = -0.5 * ((output - z * z * z) / AT["sigma_e"]) ** 2
        shares = np.exp(log - log.max()).cumsum()
        total += log.max() + np.log(shares[-1] / PARTICLES)
        chosen = shares.searchsorted((np.arange(PARTICLES) + rng.random()) * shares[-1] / PARTICLES)
        v = AT["c"] * v[chosen] + rng.normal(0, AT["sigma_v"], PARTICLES)
    return total


def sarimax(u: np.ndarray, y: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        found = SARIMAX(y, exog=u, order=(2, 0, 1)).fit(disp=False)
        found.conf_int()
    return found.params


def rows() -> Iterator[Row]:
    u, y = sw.simulate(MODEL, AT, input=INPUT, n=1000, rng=0)
    ours, theirs = best_of(partial(whole_fit, MODEL, u, y)), best_of(partial(bootstrap_pass, u, y))
    yield Row("x³ with a pole in v, N = 1,000", ours, "one pass of 10,000 particles", theirs, 5)

    e = sw.Gaussian("s", filter="(1 + d/q)/(1 - c1/q - c2/q^2)")
    model, at = sw.Wiener("b", "x", var_v=0, e=e), {"b": 1, "c1": 1.2, "c2": -0.5, "d": 0.4, "s": 1}
    u, y = sw.simulate(model, at, input=INPUT, n=2000, rng=0)
    fit = whole_fit(model, u, y)
    pairs = zip(at, sarimax(u, y), strict=True)
    gap = max(abs(fit.params[name] - value) / fit.stderr[name] for name, value in pairs)
    ours, theirs = best_of(partial(whole_fit, model, u, y)), best_of(partial(sarimax, u, y))
    alternative = f"SARIMAX, whose estimates are within {gap:.1g} standard errors"
    yield Row("ARMA(2, 1) errors, N = 2,000", ours, alternative, theirs, 5)


def long_records() -> None:
    print("\n| N | Fit | Largest error, in standard errors | Peak memory |\n|---:|---:|---:|---:|")
    for n in (10**4, 10**5, 10**6):
        u, y = sw.simulate(MODEL, AT, input=INPUT, n=n, rng=1)
        start = resource.getrusage(resource.RUSAGE_SELF).ru_utime
        fit = sw.fit(MODEL, u, y)
        usage = resource.getrusage(resource.RUSAGE_SELF)
        errors = (fit.theta - [AT[name] for name in fit.params]) / fit.spread.cov.diagonal() ** 0.5
        cells = duration(usage.ru_utime - start), f"{abs(errors).max():.1f}"
        print(f"| {n:,} | {' | '.join(cells)} | {usage.ru_maxrss / 1024:.0f} MB |", flush=True)


if __name__ == "__main__":
    report(rows())
    long_records()
