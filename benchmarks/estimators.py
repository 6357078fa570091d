"""Each method with 1, 5 and 20 parameters, on short and long records, and on other plants."""

import sys
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import least_squares
from scipy.signal import lfilter

import symwiener as sw
from benchmarks import by_hand
from benchmarks.timing import Row, best_of, report
from symwiener.estimators.methods import METHODS

LAW = sw.Gaussian(var=by_hand.VAR_U)
SIZES = [(1, 100), (5, 1000), (20, 1000), (20, 10**5), (1, 10**7)]
ALTERNATIVES = {
    "ml": "Gauss-Hermite of order 100",
    "ii-conditional": "statsmodels' GMM",
    "ii-simulated": "statsmodels' GMM",
    "ii-oe": "statsmodels' GMM",
}
PLANTS = {
    "sat(x, 1)": lambda m: m.clip(-1, 1),
    "tanh(x)": np.tanh,
    "x + x**3/5": lambda m: m + m * m * m / 5,
}


def free_taps(count: int) -> tuple[sw.Wiener, dict[str, float]]:
    taps = (-0.8) ** np.arange(count)
    truth = {f"b{k}": 0.8 * tap / np.linalg.norm(taps) for k, tap in enumerate(taps)}
    dynamics = " + ".join(f"{name}*q**-{k}" for k, name in enumerate(truth))
    return sw.Wiener(dynamics, by_hand.SENSOR, var_v=by_hand.VAR_V, var_e=by_hand.VAR_E), truth


def method_rows(sizes=SIZES) -> Iterator[Row]:
    for taps, n in sizes:
        model, truth = free_taps(taps)
        u, y = sw.simulate(model, truth, input=LAW, n=n, rng=1)
        for method in METHODS:
            ours = partial(sw.fit, model, method=method, input=LAW)
            ours(u[:1000], y[:1000])  # compiles
            results = []

            def theirs(u=u, y=y, taps=taps, method=method, results=results):
                results[1:] = [by_hand.Taps(u, y, taps).fit(method)[0]]

            mine = best_of(lambda: results.insert(0, ours(u, y)), results.clear, 0.1)  # noqa: B023
            other = best_of(theirs, seconds=0.1)
            fit, reference = results
            if method != "ml":  # on a long record the error of Gauss-Hermite shows
                assert (np.abs(fit.theta - reference) < 2 * fit.cov.diagonal() ** 0.5).all(), method
            alternative = ALTERNATIVES.get(method, "NumPy and SciPy by hand")
            yield Row(f"`{method}`, {taps} taps, N = {n:,}", mine, alternative, other)


def plant_rows() -> Iterator[Row]:
    """The default fit beside output error, which is biased and is given a start near the truth."""
    truth = {"a1": -1.2, "a2": 0.6, "b1": 0.4, "b2": 0.2, "sigma_v": 0.2, "sigma_e": 0.1}
    for sensor, function in PLANTS.items():
        model = sw.Wiener("(b1*q + b2)/(q**2 + a1*q + a2)", sensor)
        u, y = sw.simulate(model, truth, input=LAW, n=2000, rng=0)
        sw.fit(model, u, y)

        def errors(p, u=u, y=y, function=function):
            return function(lfilter([0, *p[2:]], [1, *p[:2]], u)) - y

        yield Row(
            f"`ml`, two poles, `{sensor}`, noise unknown, N = 2,000",
            best_of(partial(sw.fit, model, u, y)),
            "output error on `least_squares`, given a start",
            best_of(partial(least_squares, errors, [-1, 0.5, 0.3, 0.3])),
        )


def rows(sizes=SIZES) -> Iterator[Row]:
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        yield from method_rows(sizes)
        yield from plant_rows()


if __name__ == "__main__":
    report(rows(SIZES[:-1] if "--short" in sys.argv else SIZES))
