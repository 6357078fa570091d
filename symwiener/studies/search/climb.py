"""A greedy search that changes the dynamics and the sensor in turn."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from symwiener.studies.parallel import Workers, parallel_map
from symwiener.studies.search.families import Family, Spline, has_many_pieces
from symwiener.studies.search.folds import CrossValidation, memory
from symwiener.studies.search.launch import Lead
from symwiener.studies.search.ranking import Inflation, Judge
from symwiener.studies.search.screening import Screen, Trial
from symwiener.studies.search.structure import MAX_POLES, Orders, Structure

_REACH = 0.7  # of the best deviance per sample, within which a sensor stays in the running
_CLEAR = 10  # a gap in score
_BEAM = 2
_ROUNDS = 40
_FORGOTTEN = 0.05  # share of an initial state


class Search:
    """The best trial so far of each structure, under one screen."""

    def __init__(self, screen: Screen, families: Sequence[Family], workers: Workers) -> None:
        self.screen, self.families, self.workers = screen, families, workers
        self.trials: dict[Structure, Trial] = {}
        self._expanded: set[Structure] = set()
        self._swept: set[Orders] = set()
        self._outclassed: set[Family] = set()
        self._led: dict[Structure, float] = {}  # the deviance of the lead that each set out from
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

    def seed(self, leads: Iterable[tuple[Orders, Lead | None]]) -> None:
        """Fit these orders behind a sensor that can take most shapes, and climb from the best."""
        self._outclassed.clear()
        self._run([(Structure(one, Spline(5)), lead) for one, lead in leads if lead], "starts")
        if (ranked := self.ranked()) and ranked[0].structure.orders not in self._swept:
            self.sweep(ranked[0])
        self.climb()

    def sweep(self, origin: Trial) -> None:
        """Every sensor, behind the dynamics of `origin`."""
        self._swept.add(orders := origin.structure.orders)
        families = [one for one in self.families if one not in self._outclassed]
        self._run([(Structure(orders, one), origin.lead) for one in families], "sensors")
        # Better dynamics only widen the gap, so a sensor that is far behind is not tried again.
        swept = [one for one in self.trials.values() if one.structure.orders == orders]
        self._outclassed |= {one.structure.family for one in swept} - set(within_reach(swept))

    def climb(self) -> None:
        """Until no neighbour of the leaders, and no other sensor, does better."""
        for _ in range(_ROUNDS):
            leaders = self.ranked()[:_BEAM]
            if fresh := [one for one in leaders if one.structure not in self._expanded]:
                self._expand(fresh[0], Orders.neighbours)
            elif leaders and leaders[0].structure.orders not in self._swept:
                self.sweep(leaders[0])
            else:
                return

    def grow(self, trials: Iterable[Trial]) -> None:
        """From the best trials on a shorter record. More data can only call for more terms."""
        record = self.screen.record
        tasks = [(one.structure, one.with_sensor(one.lead_on(record))) for one in trials]
        self._run(tasks, "a longer record")
        while (ranked := self.ranked()) and ranked[0].structure not in self._expanded:
            self._expand(ranked[0], Orders.larger)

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

    def _expand(self, origin: Trial, moves: Callable[[Orders], Iterable[Orders]]) -> None:
        self._expanded.add(origin.structure)
        orders, family = origin.structure
        if self.screen.is_noisy and has_many_pieces(family):
            return
        # A second try at a structure needs a lead that is clearly better than the first was.
        bar = origin.merit.deviance + _CLEAR * (not self.inflation.is_coloured) / self.judge.n
        near = [Structure(one, family) for one in moves(orders) if one.poles <= self._most_poles]
        near = [one for one in near if self._led.get(one, math.inf) > bar]
        self._led |= dict.fromkeys(near, origin.merit.deviance)
        lead = origin.with_sensor(origin.lead)
        self._run([(one, lead) for one in near], "orders")

    def _run(self, tasks: list[tuple[Structure, Lead]], what: str) -> None:
        screen = self.screen
        # Coloured errors leave many optima and many near ties, so nothing is cut short there.
        if (ranked := self.ranked()) and not self.inflation.is_coloured:
            to_beat = self.judge.score(ranked[0].merit) + _CLEAR * (not screen.is_noisy)
            screen = replace(screen, judge=self.judge, to_beat=to_beat)
        for trial in filter(None, parallel_map(screen, tasks, self.workers, f"Trying {what}")):
            known = self.trials.get(trial.structure)
            if self._admits(trial) and (known is None or trial.merit < known.merit):
                self.trials[trial.structure] = trial


def within_reach(trials: Sequence[Trial]) -> list[Family]:
    """The families of those trials that come near the closest fit, in their order."""
    limit = min((one.merit.deviance for one in trials), default=0) + _REACH
    return list(dict.fromkeys(one.structure.family for one in trials if one.merit.deviance < limit))
