"""Each method with 1, 5 and 20 parameters, on short and long records."""

import sys
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np

import symwiener as sw
from benchmarks import by_hand
from benchmarks.timing import Row, best_of, report
from symwiener.criteria.methods import METHODS

LAW = sw.Gaussian(var=by_hand.VAR_U)
SIZES = [(1, 100), (5, 1000), (20, 1000), (20, 10**5), (1, 10**7)]
ALTERNATIVES = {
    "ml": "Gauss-Hermite of order 100",
    "ii-conditional": "statsmodels' GMM",
    "ii-simulated": "statsmodels' GMM",
    "ii-oe": "statsmodels' GMM",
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
            yield Row(
                f"`{method}`, {taps} tap{'s' * (taps > 1)}, N = {n:,}", mine, alternative, other
            )


def rows(sizes=SIZES) -> Iterator[Row]:
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        yield from method_rows(sizes)


if __name__ == "__main__":
    report(rows(SIZES[:-1] if "--short" in sys.argv else SIZES))
