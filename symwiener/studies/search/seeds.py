"""Where a search sets out, knowing nothing of the dynamics or the sensor."""

import numpy as np

from symwiener.errors import FitError
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.start.search import search
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.numeric.filtering import ONE, apply_filter
from symwiener.numeric.linear_fit import curved_signal, linear_fit, regress
from symwiener.studies.search.launch import Lead
from symwiener.studies.search.structure import MAX_DELAY, Orders
from symwiener.system.compiled import system_of
from symwiener.system.problem import Problem
from symwiener.system.record import Record

SIZES = ((3, 0), (3, 2), (4, 3), (5, 4))  # taps and poles
_WINDOW = 6  # lags that are looked at behind each delay


class Hints:
    """What the slope and the curvature of y in the lags of u say about m."""

    def __init__(self, record: Record) -> None:
        (u,), y = record.joined
        self.u, self.measured = u - u.mean(), ~np.isnan(y)
        self.ranks = np.zeros(len(y))  # which no heavy tail can sway
        self.ranks[self.measured] = y[self.measured].argsort().argsort()
        self.ranks[self.measured] -= (self.measured.sum() - 1) / 2
        shortest = min(len(one.u) for one in record.experiments)
        self.longest_delay = min(MAX_DELAY, max(shortest // 4, len(u) // 40))

    def delays(self) -> list[int]:
        """Zero, and those behind which a few lags of u best explain the slope or the curvature."""
        delays = range(self.longest_delay + 1)
        found = {
            max(delays, key=lambda delay: self._explained(self._by_slope(Orders(delay, 2, 2)))),
            max(delays, key=lambda delay: self._explained(self._by_curvature(delay, _WINDOW))),
        }
        return sorted({0, *(max(delay - 1, 0) for delay in found)})

    def lead(self, orders: Orders) -> Lead:
        curved = (self._by_curvature(orders.delay, size * _WINDOW) for size in (1, 2, 4))
        signal = max([self._by_slope(orders), *curved], key=self._explained)
        return Lead(orders._replace(poles=0), ONE, signal, signal.std())

    def _by_slope(self, orders: Orders) -> Array:
        shape = linear_fit(
            self.u, self.ranks, np.array(orders.lags), np.eye(orders.poles + 1)[0], 4
        )
        return apply_filter(np.pad(shape.taps, (orders.delay, 0)), shape.denominator, self.u)

    def _by_curvature(self, delay: int, window: int) -> Array:
        return curved_signal(self.u, self.ranks, np.arange(delay, delay + window))

    def _explained(self, signal: Array) -> float:
        powers = np.vander(signal[self.measured] / (signal.std() or 1.0), 5).T
        return regress(powers, self.ranks[self.measured])[1]


@at_trial_points
def cold_lead(record: Record, orders: Orders) -> Lead | None:
    """By the whole search for a start that a fit makes."""
    system = system_of(Wiener(orders.dynamics(), "poly(x, 4)", var_v=0, var_e=1))
    problem = Problem(system, record)
    if problem.n < 2 * problem.size:
        return None
    try:
        return Lead.of(orders, problem, search(problem, Space(system, None, None), {}).first, 0.0)
    except FitError:
        return None
