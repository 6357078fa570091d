"""Guesses at m that owe nothing to the linear response, which an even sensor does not have."""

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.linear_fit import curved_signal, regress
from symwiener.system.record import Record

_WINDOW = 6  # lags that are looked at behind each delay


def curved_signals(record: Record, row: int, max_delay: int) -> list[Array]:
    """Filters of one input along which the ranks of y curve most: short, and long."""
    u, y = record.joined.u[row], record.joined.y
    u, measured, ranks = u - u.mean(), ~np.isnan(y), np.zeros(len(y))
    ranks[measured] = y[measured].argsort().argsort() - (measured.sum() - 1) / 2

    def explained(signal: Array) -> float:
        powers = np.vander(signal[measured] / (signal.std() or 1.0), 5).T
        return regress(powers, ranks[measured])[1]

    def behind(delay: int, window: int, pole: float = 0.0) -> Array:
        return curved_signal(u, ranks, np.arange(delay, delay + window), pole)

    delays = range(0, min(max_delay, record.longest // 4) + 1, 2)
    delay = max(max(delays, key=lambda delay: explained(behind(delay, _WINDOW))) - 2, 0)
    found = [
        behind(first, size * _WINDOW, pole)
        for first in {0, delay}
        for size, pole in ((1, 0.0), (2, 0.0), (4, 0.0), (1, 0.8), (2, 0.8))
    ]
    return [one for one in sorted(found, key=explained)[-2:] if one.std() > 0]
