"""Damped Fisher scoring within bounds: the one loop behind every estimator."""

import math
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
_MEMORY = 6  # secants
_LOCAL = 25.0  # a step of under five standard errors measures the curvature at the optimum


class Evaluation(NamedTuple):
    """A criterion at one point."""

    cost: float | None  # None for an estimating function that is the gradient of no cost
    score: Array  # minus the gradient of the cost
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

    @property
    def cov(self) -> Array:
        """The inverse of the information, which is huge along what the data cannot see."""
        _, score, information, unit = self.evaluation
        return damped_solve(information, unit * np.eye(len(score)))


Objective = Callable[[Array], Evaluation | None]
Bounds = tuple[Array, Array]
Secant = tuple[Array, float, Array]  # a step, the curvature met along it, and the score's fall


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
    if here is None or not _is_finite(here):
        return None
    secants: list[Secant] = []
    damping, stride, before = 0.0, 1.0, 0.0
    for evaluations in range(max_evaluations):
        _, score, information, unit = here
        curvature = _corrected(information, secants) if secants else information
        room = bounds and (bounds[0] - point, bounds[1] - point)
        step = _step(curvature, score, room, 0.0)
        distance = abs(slope := float(step.dot(score))) / unit
        # On a long record the steps shrink so fast that a longer one can be the last.
        if distance < tolerance**2 or distance < min(_LAST_STEP**2, before * _SHRINK**2):
            if len(step) > 1 and slope < 1e-3 * curvature.diagonal().dot(step * step):
                # This step is never tried, so it must not stray along a flat direction.
                step = _step(curvature, score, room, 1e-3)
            return Solution(_land(point, step, bounds), point, here, True)
        if beat and _is_beaten(point, here, beat, distance, evaluations):
            break
        if room or damping or stride > 1:
            # Stop short of the bounds, where a variance of zero would make the cost explode.
            room = room and (_SHORT * room[0], _SHORT * room[1])
            step = _step(curvature, stride * score, room, damping)
            slope = float(step.dot(score))
        there = objective(trial := point + step)
        if there is None or not _is_finite(there) or not _better(here, there, step):
            if stride == 1:  # enough damping to cut this step to a quarter
                damping = 4 * damping + 3 * max(_stiffness(information, step), _RIDGE)
            secants, stride, before = [], 1.0, 0.0
            if not damping < 1e6:
                # No step helps: a kink or rounding, harmless if the optimum is this close.
                return Solution(point, point, here, bool(distance < 0.25), is_stuck=True)
            continue
        new_slope = float(step.dot(there.score))
        if tolerance < 1 and abs(slope) < _LOCAL * unit and new_slope < 0.8 * slope:
            secants.append((step, slope - new_slope, score - there.score))
            secants, stride = secants[-min(len(step), _MEMORY) :], 1.0
        else:
            # Far off, a cost that still falls steeply shows that the steps are too short.
            is_short = new_slope > 0.5 * slope > 0 and not damping
            secants, stride = [], 2.5 * stride if is_short else 1.0
        point, here, before = trial, there, abs(slope) / unit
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


def _is_finite(here: Evaluation) -> bool:
    return math.isfinite(
        sum(here.score.tolist() + here.information.diagonal().tolist(), here.cost or 0)
    )


def _better(here: Evaluation, there: Evaluation, step: Array) -> bool:
    if here.cost is not None and there.cost is not None:
        return there.cost < here.cost
    # Without a cost, integrate the score along the step, or see that it has shrunk.
    if (here.score + there.score).dot(step) > 0:
        return True
    weight = 1 / (here.information.diagonal() + _NOTHING)
    return bool(weight.dot(there.score**2) < 0.25 * weight.dot(here.score**2))


def _stiffness(curvature: Array, step: Array) -> float:
    """The curvature along a step, as a share of what it would be with no correlations."""
    return float(step.dot(curvature).dot(step) / (curvature.diagonal().dot(step * step) + _NOTHING))


def _corrected(information: Array, secants: list[Secant]) -> Array:
    """BFGS updates of the information, which differs from the Hessian in any finite sample."""
    for step, measured, change in secants:
        expected = information.dot(step)
        predicted = float(step.dot(expected))
        if measured > 0.02 * predicted > 0:
            rows = np.array((change / measured, step.dot(information) / -predicted))
            information = information + np.array((change, expected)).T.dot(rows)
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
    ridge, nothing = _diagonals(len(matrix))
    matrix = matrix * (ridge + damping * np.eye(len(matrix)) if damping else ridge)
    matrix += nothing
    _, _, solution, singular = scipy.linalg.lapack.dgesv(matrix, vector)  # NumPy takes 4× as long
    return (vector.T / matrix.diagonal()).T if singular else solution


@lru_cache(maxsize=8)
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
