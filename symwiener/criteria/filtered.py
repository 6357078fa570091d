"""The exact likelihood when the noise has memory, so that each sample depends on its past."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from symwiener.criteria.criterion import Test
from symwiener.criteria.likelihood import tamed
from symwiener.display.progress import track
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread
from symwiener.numeric.solver import Evaluation
from symwiener.system.innovations import innovations
from symwiener.system.predictor import FreeResponse, along, depth_for_fitting
from symwiener.system.problem import Problem

# A fit's last descent sets out from the last point of the one before it, and a pass is dear.
_LAST = WeakKeyDictionary[Problem, tuple[object, Evaluation]]()


class FilteredLikelihood:
    """The filter integrates any unknown initial states out, about those of the point `first`."""

    def __init__(self, problem: Problem, first: Array) -> None:
        self.problem, self.size = problem, problem.system.size
        self._states, self._free = first[self.size :], FreeResponse.of(problem, first)

    def __call__(self, point: Array) -> Evaluation:
        """The outer product of the scores serves as the information."""
        key, last = (self._whole(point).tobytes(), self._free), _LAST.get(self.problem)
        if not last or last[0] != key:
            last = _LAST[self.problem] = key, self._evaluate(point)
        return last[1]

    def _evaluate(self, point: Array) -> Evaluation:
        total, information = np.zeros(1 + self.size), np.zeros((self.size, self.size))
        for rows in self._log_densities(point, scores=True):
            scores = tamed(rows[0], rows[1:])
            total, information = total + rows.sum(1), information + scores.dot(scores.T)
        return Evaluation(-total.item(0), total[1:], information)

    def cost(self, point: Array) -> float:
        """Without the scores, and infinite where it is not defined."""
        cost = -sum(rows.sum() for rows in self._log_densities(point, scores=False))
        return float(np.fmin(cost, np.inf))

    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        return Spread(evaluation.information, evaluation.information)

    def scores(self, point: Array, evaluation: Evaluation) -> Iterator[Array]:
        return (rows[1:] for rows in self._log_densities(point, scores=True))

    def loadings(self, point: Array, evaluation: Evaluation) -> Iterator[tuple[Array, Array]]:
        for errors, d_mean, _ in innovations(self.problem, self._whole(point), gradients=True):
            yield d_mean / np.sqrt(errors.tempered), errors.scaled

    def visible(self, point: Array) -> Array | None:
        return None

    def tests(self, point: Array) -> Sequence[Test]:
        return ()

    def _log_densities(self, point: Array, *, scores: bool) -> Iterator[Array]:
        whole, depth = self._whole(point), depth_for_fitting(self.problem.n)
        parts = along(self.problem, whole, self._free, scores=scores, depth=depth)
        if (count := len(self.problem.windows)) > 1:
            parts = track(parts, count, "Fitting")
        return (part.log_density for part in parts)

    def _whole(self, point: Array) -> Array:
        return np.concatenate((point[: self.size], self._states))
