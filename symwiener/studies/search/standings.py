"""The best trial so far of each structure, and how far a new descent is followed."""

import math
import time
from collections.abc import Sequence

import numpy as np

from symwiener.studies.search.families import Family
from symwiener.studies.search.ranking import Judge
from symwiener.studies.search.structure import Structure
from symwiener.studies.search.trial import Descent, Trial
from symwiener.system.record import Record

_GLANCE, _PATIENCE = 3, (5, 10, 30)  # evaluations, and more for as long as it could win
CLEAR = 10.0  # a gap in score
_CLOSEST, _NEAR = 9, 0.2  # fits, and how far their deviance per sample may be from the least


class OutOfTime(Exception):
    """The budget is spent, and there is a trial to show for it."""


class Standings:
    def __init__(self, record: Record, families: Sequence[Family], deadline: float) -> None:
        self.families, self.deadline, self.trials = families, deadline, dict[Structure, Trial]()
        self._judges: dict[bool | None, Judge] = {}  # until the next trial
        self._measured = ~np.isnan(record.joined.y)

    def judge(self, has_v: bool | None = None) -> Judge:
        """By the errors of the few closest fits, which are nearest to the noise."""
        if has_v not in self._judges:
            trials = self._of_kind(has_v) or list(self.trials.values())
            trials = [one for one in trials if one.structure.has_v] or trials
            closest = sorted(trials, key=lambda one: one.merit.deviance())[:_CLOSEST]
            limit = closest[0].merit.deviance() + _NEAR
            closest = [one for one in closest if one.merit.deviance() <= limit]
            # A structure that leans on a few samples is optimistic whatever the errors are.
            inflations = sorted(max(one.colour, one.merit.optimism) for one in closest)
            inflation = inflations[len(inflations) // 4]
            judge = Judge.of(self._measured.sum(), inflation)
            # The likelihood allows for uneven errors, so it can only hold more evidence.
            if trials[0].structure.has_v and self._of_kind(False):
                judge = max(judge, self.judge(has_v=False))
            self._judges[has_v] = judge
        return self._judges[has_v]

    def ranked(self, has_v: bool | None = None) -> list[Trial]:
        judge = self.judge(has_v)
        return sorted(self._of_kind(has_v), key=lambda one: judge.score(one.merit))

    def _of_kind(self, has_v: bool | None) -> list[Trial]:
        return [one for one in self.trials.values() if has_v in (None, one.structure.has_v)]

    def best(self, has_v: bool) -> Trial:
        """Of those whose sensor is wanted, once any has been tried."""
        ranked = self.ranked(has_v)
        return next((one for one in ranked if one.structure.family in self.families), ranked[0])

    def without_v(self, trial: Trial) -> Trial:
        """The same structure by least squares, which measures its simulation best, if tried."""
        return self.trials.get(trial.structure._replace(has_v=False), trial)

    def _try(self, descents: Sequence[Descent]) -> None:
        """A glance from each start, and then the best for as long as it could win."""
        if self.trials and time.monotonic() > self.deadline:
            raise OutOfTime
        descents = [one for one in descents if one.problem.n >= 3 * one.problem.size]
        descents = descents[: 1 if descents and descents[0].structure.has_v else None]
        found = [(step, one) for one in descents if (step := one.run(one.start, _GLANCE))]
        if not found:
            return
        solution, descent = min(found, key=lambda pair: pair[0].cost)
        structure, problem = descent.structure, descent.problem
        rivals = self._of_kind(structure.has_v)
        least = math.inf
        if rivals and self.best(structure.has_v).structure.family in (
            *self.families,
            structure.family,
        ):
            judge = self.judge(structure.has_v)
            size = problem.system.size - len(descent.guess.held) + problem.order
            least = judge.score(self.best(structure.has_v).merit) + CLEAR - judge.price * size
            least /= judge.n
        for limit in _PATIENCE:
            if solution.converged or descent.best_case(solution) > least:
                break
            solution = descent.run(solution.point, limit) or solution
        trial, known = descent.trial(solution), self.trials.get(structure)
        if descent.best_case(solution) > least and known:
            return
        is_sound = trial.m.std() > 0 and trial.are_corners_seen and not trial.follows_a_trend
        is_sound = is_sound and math.isfinite(trial.merit.deviance())
        if is_sound and (known is None or self._is_better(trial, known)):
            self.trials[structure], self._judges = trial, {}

    def _is_better(self, trial: Trial, other: Trial) -> bool:
        judge = self.judge(trial.structure.has_v)
        return judge.score(trial.merit) < judge.score(other.merit)
