"""Damped Fisher scoring within bounds: the one loop behind every estimator."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from symwiener.numeric.arrays import Array

_RIDGE = 1e-12  # keeps the step finite along directions that the data cannot see
_NOTHING = 1e-280
_SHORT = 0.9
_LAST_STEP, _SHRINK = 0.3, 0.02  # in standard errors, and as a share of the step before
_LOCAL = 25.0  # a step of under five standard errors measures the curvature at the optimum


class Evaluation(NamedTuple):
    """A criterion at one point."""

    cost: float | None  # None for an estimating function that is the gradient of no cost
    scores: Array  # (parameters, samples); their sum is minus the gradient of the cost
    information: Array  # the expected Hessian of the cost
    unit: float = 1.0  # twice the rise in cost one standard error from the optimum


class Solution(NamedTuple):
    point: Array
    last_tried: Array  # within the tolerance of `point`
    evaluation: Evaluation  # there
    converged: bool
    is_stuck: bool = False  # no step from here, however short, lowers the cost

    @property
    def cost(self) -> float:
        return self.evaluation.cost or 0.0

    def errors(self, slopes: Array) -> Array:
        """The standard errors of quantities whose gradients are the columns of `slopes`."""
        spread = (slopes * damped_solve(self.evaluation.information, slopes)).sum(0)
        return np.sqrt(np.abs(spread) * self.evaluation.unit)


Objective = Callable[[Array], Evaluation | None]
Bounds = tuple[Array, Array]
Secant = tuple[Array, float, Array]  # a step, the curvature met along it, and that as a matrix


def minimise(
    objective: Objective,
    start: Array,
    bounds: Bounds | None = None,
    *,
    tolerance: float = 0.04,
    max_evaluations: int = 300,
    beat: Solution | None = None,
) -> Solution | None:
    """Step until the next step is under `tolerance` standard errors, and take that one too.

    The objective returns None outside its domain, and so does this function if `start` is there.
    It gives up early if it is heading for the solution to `beat`, or cannot catch up with it.
    """
    point, here = start, objective(start)
    if here is None or (score := _total_score(here)) is None:
        return None
    secants: deque[Secant] = deque(maxlen=min(len(start), 6))
    damping, stride, before = 0.0, 1.0, 0.0
    for evaluations in range(max_evaluations):
        curvature = _corrected(here.information, secants) if secants else here.information
        room = bounds and (bounds[0] - point, bounds[1] - point)
        step = _step(curvature, score, room, 0.0)
        distance = abs(step.dot(score)) / here.unit
        # On a long record the steps shrink so fast that a longer one can be the last.
        if distance < max(tolerance**2, min(_LAST_STEP**2, before * _SHRINK**2)):
            if len(step) > 1 and _stiffness(curvature, step) < 1e-3:
                # This step is never tried, so it must not stray along a flat direction.
                step = _step(curvature, score, room, 1e-3)
            return Solution(_land(point, step, bounds), point, here, True)
        if beat and _is_beaten(point, here, beat, distance, evaluations):
            break
        if room or damping or stride > 1:
            # Stop short of the bounds, where a variance of zero would make the cost explode.
            room = room and (_SHORT * room[0], _SHORT * room[1])
            step = _step(curvature, stride * score, room, damping)
        there = objective(trial := point + step)
        new_score = None if there is None else _total_score(there)
        if there is None or new_score is None or not _better(here, there, score, new_score, step):
            secants.clear()
            if stride == 1:  # enough damping to cut this step to a quarter
                damping = 4 * damping + 3 * max(_stiffness(here.information, step), _RIDGE)
            stride, before = 1.0, 0.0
            if not damping < 1e6:
                # No step helps: a kink or rounding, harmless if the optimum is this close.
                return Solution(point, point, here, bool(distance < 0.25), is_stuck=True)
            continue
        slope, new_slope = step.dot(score), step.dot(new_score)
        if tolerance < 1 and abs(slope) < _LOCAL * here.unit and new_slope < 0.8 * slope:
            change = score - new_score
            secants.append(
                (step, slope - new_slope, change[:, None] * (change / (slope - new_slope)))
            )
            stride = 1.0
        else:
            # Far off, a cost that still falls steeply shows that the steps are too short.
            secants.clear()
            stride = 2.5 * stride if new_slope > 0.5 * slope > 0 and not damping else 1.0
        point, here, score, before = trial, there, new_score, abs(slope) / here.unit
        damping = damping / 4 if damping and damping > _stiffness(curvature, step) / 8 else 0.0
    return Solution(point, point, here, False)


def distinct(solutions: Iterable[Solution]) -> list[Solution]:
    """The solutions from best to worst, less any within a standard error of a better one."""
    kept: list[Solution] = []
    for solution in sorted(solutions, key=lambda solution: solution.cost):
        if not any(_is_near(solution.point, better) for better in kept):
            kept.append(solution)
    return kept


def _is_near(point: Array, solution: Solution) -> bool:
    gap, there = point - solution.point, solution.evaluation
    return bool(gap.dot(there.information).dot(gap) < len(gap) * there.unit)


def _is_beaten(
    point: Array, here: Evaluation, leader: Solution, distance: float, evaluations: int
) -> bool:
    behind = ((here.cost or 0.0) - leader.cost) / here.unit
    hopeless = evaluations > 40 or (evaluations > 5 and behind > 10 + 5 * distance)
    return behind > 0 and (hopeless or _is_near(point, leader))


def _total_score(evaluation: Evaluation) -> Array | None:
    score = np.add.reduce(evaluation.scores, 1)
    total = (evaluation.cost or 0.0) + score.dot(evaluation.information.diagonal())
    return score if math.isfinite(total) else None


def _better(here: Evaluation, there: Evaluation, score: Array, new: Array, step: Array) -> bool:
    if here.cost is not None and there.cost is not None:
        return there.cost < here.cost
    # Without a cost, integrate the score along the step, or see that it has shrunk.
    if (score + new).dot(step) > 0:
        return True
    weight = 1 / (here.information.diagonal() + _NOTHING)
    return bool(weight.dot(new**2) < 0.25 * weight.dot(score**2))


def _stiffness(curvature: Array, step: Array) -> float:
    """The curvature along a step, as a share of what it would be with no correlations."""
    return float(step.dot(curvature).dot(step) / (curvature.diagonal().dot(step * step) + _NOTHING))


def _corrected(information: Array, secants: deque[Secant]) -> Array:
    """BFGS updates of the information, which differs from the Hessian in any finite sample."""
    for step, measured, update in secants:
        expected = information.dot(step)
        predicted = step.dot(expected)
        if measured > 0.02 * predicted > 0:
            information = (
                information + update - expected[:, None] * (step.dot(information) / predicted)
            )
    return information


def _step(curvature: Array, score: Array, room: Bounds | None, damping: float) -> Array:
    """Marquardt's step, which no choice of units changes, and the best one within the room."""
    step = damped_solve(curvature, score, damping)
    if room is None or not np.count_nonzero((step < room[0]) | (step > room[1])):
        return step
    matrix = curvature + np.diag(damping * curvature.diagonal())
    step, free = np.zeros(len(score)), np.ones(len(score), bool)
    for _ in range(3 * len(score)):
        move = np.zeros(len(score))
        move[free] = damped_solve(matrix[free][:, free], (score - matrix.dot(step))[free])
        limit = (step + move).clip(*room)
        if (blocked := limit != step + move).any():
            # Go as far as the first bound, and hold that one.
            shares = np.divide(limit - step, move, out=np.full(len(score), np.inf), where=blocked)
            first = shares.argmin()
            step = (step + shares[first] * move).clip(*room)
            step[first], free[first] = limit[first], False
            continue
        step = limit
        pull = score - matrix.dot(step)
        inward = ~free & np.where(step <= room[0], pull > 0, pull < 0)
        if not inward.any():
            break
        free[inward.argmax()] = True
    return step


def damped_solve(matrix: Array, vector: Array, damping: float = 0.0) -> Array:
    """Solve with the diagonal raised by the share `damping`, and by enough to keep it regular."""
    if not len(vector):
        return vector
    ridge, nothing = _diagonals(len(vector))
    matrix = matrix * (ridge + damping * np.eye(len(vector)) if damping else ridge) + nothing
    _, _, solution, singular = scipy.linalg.lapack.dgesv(matrix, vector)  # NumPy takes 4× as long
    return (vector.T / matrix.diagonal()).T if singular else solution


@lru_cache(maxsize=64)
def _diagonals(size: int) -> tuple[Array, Array]:
    return 1 + _RIDGE * np.eye(size), _NOTHING * np.eye(size)


def _land(point: Array, step: Array, bounds: Bounds | None) -> Array:
    """The sum, exactly on any bound that the step runs to."""
    if bounds is None:
        return point + step
    lower, upper = bounds
    return np.where(
        step <= lower - point, lower, np.where(step >= upper - point, upper, point + step)
    )
