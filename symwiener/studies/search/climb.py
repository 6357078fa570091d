"""A greedy search that changes the dynamics and the sensor in turn."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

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
from symwiener.studies.parallel import Workers, parallel_map
from symwiener.studies.search.families import Family, Spline, has_many_pieces
from symwiener.studies.search.folds import CrossValidation, memory
from symwiener.studies.search.launch import Lead
from symwiener.studies.search.ranking import Inflation, Judge
from symwiener.studies.search.screening import Screen, Trial
from symwiener.studies.search.structure import MAX_DELAY, MAX_POLES, Orders, Structure

_BEAM = 2
_ROUNDS = 40
_FORGOTTEN = 0.05  # share of an initial state
_SEEDS = ((3, 0), (3, 2), (4, 3), (5, 4))  # taps and poles
_WINDOW = 6  # lags that are looked at behind each delay


class Search:
    """The best trial so far of each structure, under one screen."""

    def __init__(self, screen: Screen, families: Sequence[Family], workers: Workers) -> None:
        self.screen, self.families, self.workers = screen, families, workers
        self.trials: dict[Structure, Trial] = {}
        self._expanded: set[Structure] = set()
        self._swept: set[Orders] = set()
        self._criterion = Judge.schwarz
        self._most_poles, self._most_memory = MAX_POLES, 1.0

    @property
    def inflation(self) -> Inflation:
        """The closest fit leaves the errors that are nearest to the noise."""
        return min(self.trials.values(), key=lambda trial: trial.merit).inflation

    @property
    def judge(self) -> Judge:
        """The likelihood allows for uneven errors by itself, and least squares does not."""
        record, (colour, unevenness) = self.screen.record, self.inflation
        n = (record.length - record.missing) / colour
        return self._criterion(n if self.screen.is_noisy else n / unevenness)

    def ranked(self) -> list[Trial]:
        if not self.trials:
            return []
        judge = self.judge
        return sorted(self.trials.values(), key=lambda trial: judge.score(trial.merit))

    def seed(self) -> None:
        """Fit a few orders from nothing, behind a sensor that can take most shapes."""
        record = self.screen.record
        seeds = [Orders(delay, *sizes) for delay in likely_delays(record) for sizes in _SEEDS]
        leads = parallel_map(partial(_cold_lead, record), seeds, self.workers, "Finding starts")
        pairs = zip(seeds, leads, strict=True)
        self._run([(Structure(one, Spline(5)), lead) for one, lead in pairs if lead], "starts")
        if ranked := self.ranked():
            self.sweep(ranked[0])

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

    def allow_for_colour(self) -> None:
        """Coloured errors say that no structure is true, and spare poles tune themselves to them.

        So cross-validation caps the poles, and Akaike's criterion chooses the rest.
        """
        by_poles = defaultdict(list)
        for trial in self.ranked():
            by_poles[trial.structure.orders.poles].append(trial)
        rivals = [trial for trials in by_poles.values() for trial in trials[:_BEAM]]
        check = CrossValidation(self.screen.record)
        best = rivals[np.argmin(parallel_map(check, rivals, self.workers, "Cross-validating"))]
        self._criterion, self._most_poles = Judge.akaike, best.structure.orders.poles
        self._most_memory = 2 * memory(best, self.screen.record) + _FORGOTTEN
        self.trials = {key: trial for key, trial in self.trials.items() if self._admits(trial)}

    def _admits(self, trial: Trial) -> bool:
        has_few = trial.structure.orders.poles <= self._most_poles
        return has_few and memory(trial, self.screen.record) <= self._most_memory

    def _expand(self, origin: Trial) -> None:
        self._expanded.add(origin.structure)
        orders, family = origin.structure
        if self.screen.is_noisy and has_many_pieces(family):
            return
        near = (one for one in orders.neighbours() if one.poles <= self._most_poles)
        self._run([(Structure(one, family), origin.lead) for one in near], "orders")

    def _run(self, tasks: list[tuple[Structure, Lead]], what: str) -> None:
        for trial in filter(None, parallel_map(self.screen, tasks, self.workers, f"Trying {what}")):
            known = self.trials.get(trial.structure)
            if self._admits(trial) and (known is None or trial.merit < known.merit):
                self.trials[trial.structure] = trial


def likely_delays(record: Record) -> list[int]:
    """Zero, and those behind which a few lags of u best explain the slope or curvature of y."""
    u, y = record.joined()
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
    return sorted({0, *(max(delay - 1, 0) for delay in found)})


def _cold_lead(record: Record, orders: Orders) -> Lead | None:
    system = system_of(Wiener(orders.dynamics(), "poly(x, 4)", var_v=0, var_e=1))
    problem = Problem(system, record)
    if problem.n < 2 * problem.size:
        return None
    with np.errstate(all="ignore"):
        try:
            point = find_start(problem, Space(system, None), {}).first
        except FitError:
            return None
        return Lead.of(orders, problem, point, 0.0)
