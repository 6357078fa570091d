"""`loglik` and the Fisher information on a long record, beside fixed rules by hand."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import roots_hermitenorm

import symwiener as sw
from benchmarks.timing import Row, best_of, report

STD_V, STD_E, AT = 0.3, 0.2, {"theta": 0.8}
SAMPLES = 10**6
Sensor = Callable[[np.ndarray], np.ndarray]
SENSORS: dict[str, Sensor] = {
    "x + x**3/5": lambda z: z + z * z * z / 5,
    "tanh(2*x)": lambda z: np.tanh(2 * z),
}

NODES, WEIGHTS = roots_hermitenorm(100)
NODES, WEIGHTS = NODES[WEIGHTS > 1e-14], WEIGHTS[WEIGHTS > 1e-14] / (2 * np.pi * STD_E)


def kernel(f: Sensor, m: np.ndarray, y: np.ndarray) -> np.ndarray:
    error = y[..., None] - f(m[..., None] + STD_V * NODES)
    return np.exp(error * error / (-2 * STD_E**2))


def loglik_by_hand(f: Sensor, u: np.ndarray, y: np.ndarray) -> np.ndarray:
    m, blocks = AT["theta"] * u, (slice(at, at + 512) for at in range(0, len(u), 512))
    return np.log(np.concatenate([kernel(f, m[block], y[block]) @ WEIGHTS for block in blocks]))


def bound_by_hand(f: Sensor, u: np.ndarray) -> float:
    """The information at 64 values of m, each summed over 64 of y, and a spline between them."""
    m = AT["theta"] * np.linspace(u.min(), u.max(), 64)
    y, step = np.linspace(
        f(m - 5 * STD_V) - 5 * STD_E, f(m + 5 * STD_V) + 5 * STD_E, 64, retstep=True
    )
    likely = kernel(f, m, y)
    local = step * ((likely @ (WEIGHTS * NODES / STD_V)) ** 2 / (likely @ WEIGHTS + 1e-300)).sum(0)
    return (CubicSpline(m, local)(AT["theta"] * u) @ (u * u)) ** -0.5


def bound(model: sw.Wiener, u: np.ndarray) -> float:
    return sw.accuracy(model, AT, input=u).stderr["theta"]


def timed(case: str, ours: Callable, alternative: str, theirs: Callable) -> Row:
    return Row(case, best_of(ours, seconds=0.1), alternative, best_of(theirs, seconds=0.1))


def rows() -> Iterator[Row]:
    for sensor, f in SENSORS.items():
        model = sw.Wiener("theta", sensor, var_v=STD_V**2, var_e=STD_E**2)
        u, y = sw.simulate(model, AT, input=sw.Gaussian(var=1), n=SAMPLES, rng=2)
        ours, theirs = partial(sw.loglik, model, AT, u, y), partial(loglik_by_hand, f, u, y)
        errors = np.abs(ours() - theirs())
        assert errors.mean() < 0.1
        alternative = f"Gauss-Hermite of order 100, off by up to {errors.max():.0e} nats"
        yield timed(f"`loglik`, `{sensor}`, N = {SAMPLES:,}", ours, alternative, theirs)

        ours, theirs = partial(bound, model, u), partial(bound_by_hand, f, u)
        error = abs(theirs() / ours() - 1)
        assert error < 0.1
        alternative = f"a product rule and a spline, off by {error:.0e}"
        yield timed(f"Cramér-Rao bound, `{sensor}`, N = {SAMPLES:,}", ours, alternative, theirs)


if __name__ == "__main__":
    report(rows())
