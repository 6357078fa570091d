"""Four methods with 20 parameters on a long record, beside code written for that model."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np

import symwiener as sw
from benchmarks import by_hand
from benchmarks.timing import Row, best_of, report

LAW = sw.Gaussian(var=by_hand.VAR_U)
TAPS, SAMPLES = 20, 10**5
ALTERNATIVES = {
    "ml": "Gauss-Hermite of order 100",
    "pem": "`least_squares`",
    "ii": "a regression and Bussgang's gain",
    "oe": "`least_squares`",
}


def free_taps(count: int) -> tuple[sw.Wiener, dict[str, float]]:
    taps = (-0.8) ** np.arange(count)
    truth = {f"b{k}": 0.8 * tap / np.linalg.norm(taps) for k, tap in enumerate(taps)}
    dynamics = " + ".join(f"{name}*q**-{k}" for k, name in enumerate(truth))
    return sw.Wiener(dynamics, by_hand.SENSOR, var_v=by_hand.VAR_V, var_e=by_hand.VAR_E), truth


def fit_taps(taps: int, method: str, u: np.ndarray, y: np.ndarray) -> np.ndarray:
    return getattr(by_hand.Taps(u, y, taps), method)()[0]


def rows() -> Iterator[Row]:
    model, truth = free_taps(TAPS)
    u, y = sw.simulate(model, truth, input=LAW, n=SAMPLES, rng=1)
    for method, alternative in ALTERNATIVES.items():
        ours = partial(sw.fit, model, u, y, method=method, input=LAW)
        theirs = partial(fit_taps, TAPS, method, u, y)
        if method != "ml":  # on a long record the error of Gauss-Hermite shows
            fit = ours()
            assert (np.abs(fit.theta - theirs()) < 2 * fit.cov.diagonal() ** 0.5).all(), method
        case = f"`{method}`, {TAPS} taps, N = {SAMPLES:,}"
        yield Row(case, best_of(ours), alternative, best_of(theirs))


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        report(rows())
