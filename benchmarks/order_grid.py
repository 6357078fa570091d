"""A structure search by hand: output error on `least_squares` over a grid, ranked by BIC."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy.optimize import least_squares
from scipy.signal import lfilter

ORDERS, DELAYS, SKIPPED = range(1, 5), range(13), 20
# Each is a function of m and its own parameters, with a start for signals of unit variance.
SENSORS = {
    "cubic": (lambda m, c: polyval(m, [0, 1, *c[1:]]), [0, 0, 0]),
    "quintic": (lambda m, c: polyval(m, [0, 1, *c[1:]]), [0, 0, 0, 0, 0]),
    "linear": (lambda m, c: m, [0]),
    "saturation": (lambda m, c: m.clip(c[1], c[2]), [0, -1, 1]),
    "dead zone": (lambda m, c: m - m.clip(c[1], c[2]), [0, -0.3, 0.3]),
    "two lines": (lambda m, c: m + c[2] * np.abs(m - c[1]), [0, 0, 0.3]),
    "abs": (lambda m, c: c[2] * np.abs(m - c[1]), [-1, 0, 1]),
    "exp": (lambda m, c: np.expm1(c[1] * m) / c[1], [0, 0.3]),
    "tanh": (lambda m, c: c[2] * np.tanh(m - c[1]), [0, 0, 1.3]),
    "sin": (lambda m, c: c[2] * np.sin(m - c[1]), [0, 0, 1.3]),
}


class Candidate(NamedTuple):
    score: float
    order: int
    delay: int
    sensor: str
    p: np.ndarray  # taps, poles, the level of y, and the sensor's own


def output(u, order, delay, sensor, p):
    m = lfilter(np.r_[np.zeros(delay), p[:order]], np.r_[1, p[order : 2 * order]], u)
    return p[2 * order] + SENSORS[sensor][0](m, p[2 * order :])


def arx(u, y, order, delay):
    lagged = [np.roll(u, delay + k) for k in range(order)]
    lagged += [-np.roll(y, 1 + k) for k in range(order)]
    return np.linalg.lstsq(np.transpose(lagged)[SKIPPED:], y[SKIPPED:])[0]


def fitted(u, y, order, delay, sensor, dynamics):
    def errors(p):
        return np.nan_to_num(output(u, order, delay, sensor, p) - y)[SKIPPED:].clip(-1e3, 1e3)

    start, n = np.r_[dynamics[: 2 * order], SENSORS[sensor][1]], len(y) - SKIPPED
    found = least_squares(errors, start, method="lm", ftol=0.1 / n, max_nfev=30 * len(start))
    return Candidate(n * np.log(found.cost) + len(start) * np.log(n), order, delay, sensor, found.x)


def search(u, y, *, beam=None):
    """The winner's predictor. With a `beam`, only so many of the dynamics try every sensor."""
    level, spread, y_level, y_spread = u.mean(), u.std(), y.mean(), y.std()
    u, y = (u - level) / spread, (y - y_level) / y_spread
    with np.errstate(all="ignore"):
        found = sorted(
            fitted(u, y, *sizes, "cubic", arx(u, y, *sizes)) for sizes in product(ORDERS, DELAYS)
        )
        for (_, order, delay, _, p), sensor in product(found[:beam], list(SENSORS)[1:]):
            found.append(fitted(u, y, order, delay, sensor, p))
    _, *winner = min(found)
    return lambda new: y_level + y_spread * output((new - level) / spread, *winner)
