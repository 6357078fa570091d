"""A search by hand: linear output error on `least_squares` over a grid, ranked by BIC."""

from itertools import product

import numpy as np
from scipy.optimize import least_squares
from scipy.signal import lfilter

ORDERS, DELAYS, SKIPPED = range(1, 7), range(8), 20


def output(u, order, delay, p):
    """`p` holds the taps, the denominator and the level of y."""
    return p[-1] + lfilter(np.r_[np.zeros(delay), p[:order]], np.r_[1, p[order:-1]], u)


def arx(u, y, order, delay):
    lagged = [np.roll(u, delay + k) for k in range(order)]
    lagged += [-np.roll(y, 1 + k) for k in range(order)]
    return np.linalg.lstsq(np.transpose(lagged)[SKIPPED:], y[SKIPPED:])[0]


def fitted(u, y, order, delay, **options):
    def errors(p):
        return np.nan_to_num(output(u, order, delay, p) - y)[SKIPPED:].clip(-1e3, 1e3)

    start, n = np.r_[arx(u, y, order, delay), 0], len(y) - SKIPPED
    found = least_squares(errors, start, **options)
    return n * np.log(found.cost) + len(start) * np.log(n), order, delay, found.x


def search(u, y, *, is_tuned=True):
    """The winner's predictor. A tuned search stops each fit once it gains under 0.05 nats."""
    level, spread, y_level, y_spread = u.mean(), u.std(), y.mean(), y.std()
    u, y = (u - level) / spread, (y - y_level) / y_spread
    options = {"method": "lm", "ftol": 0.1 / len(y)} if is_tuned else {}
    with np.errstate(all="ignore"):
        _, *winner = min(fitted(u, y, *sizes, **options) for sizes in product(ORDERS, DELAYS))
    return lambda new: y_level + y_spread * output((new - level) / spread, *winner)
