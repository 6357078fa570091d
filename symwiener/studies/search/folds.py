"""Cross-validation in blocks, for errors that are too coloured to trust a criterion with."""

import math
from dataclasses import dataclass

import numpy as np

from symwiener.fitting.checks.held_out import WARM_UP
from symwiener.numeric.filtering import pole_radius
from symwiener.studies.search.launch import signal_at
from symwiener.studies.search.ranking import Merit
from symwiener.studies.search.screening import Screen, Trial
from symwiener.studies.search.structure import working_system
from symwiener.system.problem import Problem
from symwiener.system.record import Experiment, Record

FOLDS = 5


def memory(trial: Trial, record: Record) -> float:
    """The share of an initial state that is left at the end of the longest experiment."""
    radius = pole_radius(trial.lead.denominator)
    return min(radius, 1.0) ** max(len(u) for u, _ in record.experiments)


@dataclass(frozen=True)
class CrossValidation:
    record: Record

    def __call__(self, trial: Trial) -> float:
        """The deviance per sample on blocks that were left out, each of which counts alike.

        A state that outlasts its experiment helps in every block, but not on new data: it is fined.
        """
        deviances = [self._deviance(trial, fold) for fold in range(FOLDS)]
        return float(np.mean(deviances)) + memory(trial, self.record)

    def _deviance(self, trial: Trial, fold: int) -> float:
        kept, left_out = self._split(fold)
        refitted = Screen(kept, is_noisy=False)((trial.structure, trial.lead))
        if refitted is None:
            return math.inf
        system = working_system(trial.structure.orders, refitted.sensor.text, 0)
        if not (problem := Problem(system, left_out)).n:
            return 0.0
        m, y = signal_at(problem, refitted.point), problem.outputs()
        errors = y - system.sensor(m, *refitted.point[: system.size])[0]
        return Merit.of_squares(problem, float(np.mean(errors**2))).deviance

    def _split(self, fold: int) -> tuple[Record, Record]:
        """The same part of every experiment goes, for their inputs may be alike."""
        kept, left_out = [], []
        for u, y in self.record.experiments:
            place = np.arange(len(y)) - WARM_UP
            goes = place * FOLDS // max(len(y) - WARM_UP, 1) == fold
            kept.append(Experiment(u, np.where(goes, np.nan, y)))
            left_out.append(Experiment(u, np.where(goes, y, np.nan)))
        return Record(tuple(kept)), Record(tuple(left_out))
