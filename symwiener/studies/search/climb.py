"""A greedy search that changes the dynamics and the sensor in turn."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from symwiener.errors import FitError
from symwiener.estimators.problem import Problem
from symwiener.estimators.record import Record
from symwiener.estimators.space import Space
from symwiener.estimators.start import find_start
from symwiener.estimators.system import system_of
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import apply_filter
from symwiener.numeric.linear_fit import curved_signal, linear_fit, regress
from symwiener.studies.search.families import Family, Spline
from symwiener.studies.search.ranking import Judge
from symwiener.studies.search.screening import Lead, Screen, Trial, lead_of
from symwiener.studies.search.structure import MAX_DELAY, Orders, Structure

Mapper = Callable[[Callable[[Any], Any], Sequence[Any], str], list[Any]]

_BEAM = 2
_ROUNDS = 40
_SEEDS = ((1, 0), (4, 0), (2, 1), (3, 2), (4, 3), (5, 4))  # taps and poles
_WINDOW = 6  # lags that are looked at behind each delay


class Search:
    """The best trial so far of each structure, under one screen."""

    def __init__(self, screen: Screen, families: Sequence[Family], mapper: Mapper) -> None:
        self.screen, self.families, self.mapper = screen, families, mapper
        self.trials: dict[Structure, Trial] = {}
        self._expanded: set[Structure] = set()
        self._swept: set[Orders] = set()

    @property
    def judge(self) -> Judge:
        record = self.screen.record
        return Judge.of(record.length - record.missing, [t.merit for t in self.trials.values()])

    def ranked(self) -> list[Trial]:
        if not self.trials:
            return []
        judge = self.judge
        return sorted(self.trials.values(), key=lambda trial: judge.score(trial.merit))

    def seed(self) -> None:
        """Fit a few orders from nothing, behind a sensor that can take most shapes."""
        record = self.screen.record
        seeds = [Orders(delay, *sizes) for delay in likely_delays(record) for sizes in _SEEDS]
        leads = self.mapper(partial(_cold_lead, record), seeds, "Finding starts")
        pairs = zip(seeds, leads, strict=True)
        self._run([(Structure(one, Spline(5)), lead) for one, lead in pairs if lead], "starts")

    def sweep(self, origin: Trial) -> None:
        """Every sensor, behind the dynamics of `origin`."""
        self._swept.add(orders := origin.structure.orders)
        self._run([(Structure(orders, one), origin.lead) for one in self.families], "sensors")

    def climb(self) -> None:
        """Until no neighbour of the leaders, and no other sensor, does better."""
        for _ in range(_ROUNDS):
            leaders = self.ranked()[:_BEAM]
            if fresh := [one for one in leaders if one.structure not in self._expanded]:
                self._expand(fresh[0])
            elif leaders and leaders[0].structure.orders not in self._swept:
                self.sweep(leaders[0])
            else:
                return

    def _expand(self, origin: Trial) -> None:
        self._expanded.add(origin.structure)
        orders, family = origin.structure
        self._run([(Structure(one, family), origin.lead) for one in orders.neighbours()], "orders")

    def _run(self, tasks: list[tuple[Structure, Lead]], what: str) -> None:
        trials: Iterable[Trial] = filter(None, self.mapper(self.screen, tasks, f"Trying {what}"))
        for trial in trials:
            known = self.trials.get(trial.structure)
            if known is None or trial.merit.deviance < known.merit.deviance:
                self.trials[trial.structure] = trial


def likely_delays(record: Record) -> list[int]:
    """None, and those behind which a few lags of u best explain y, by its slope or its curvature."""
    u, y = map(np.concatenate, zip(*record.experiments, strict=True))
    measured = ~np.isnan(y)
    ranks = np.zeros(len(y))  # which no heavy tail can sway
    ranks[measured] = y[measured].argsort().argsort() - (measured.sum() - 1) / 2
    u = u - u.mean()

    def explained(signal: Array) -> float:
        powers = np.vander(signal[measured] / (signal.std() or 1.0), 5).T
        return regress(powers, ranks[measured])[1]

    def by_slope(delay: int) -> float:
        shape = linear_fit(u, ranks, np.arange(delay, delay + 2), np.array([1.0, 0, 0]), 4)
        return explained(apply_filter(np.pad(shape.taps, (delay, 0)), shape.denominator, u))

    def by_curvature(delay: int) -> float:
        return explained(curved_signal(u, ranks, np.arange(delay, delay + _WINDOW)))

    shortest = min(len(one.u) for one in record.experiments)
    delays = range(min(MAX_DELAY, max(shortest // 4, len(u) // 40)) + 1)
    found = {max(delays, key=measure) for measure in (by_slope, by_curvature)}
    return sorted({0, *found, *(max(delay - 2, 0) for delay in found)})


def _cold_lead(record: Record, orders: Orders) -> Lead | None:
    system = system_of(Wiener(orders.dynamics(), "poly(x, 4)", var_v=0, var_e=1))
    problem = Problem(system, record)
    if problem.n < 2 * problem.size:
        return None
    with np.errstate(all="ignore"):
        try:
            return lead_of(problem, find_start(problem, Space(system, None), {}).first)
        except FitError:
            return None
