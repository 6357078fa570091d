"""Damped Fisher scoring within bounds: the one loop behind every estimator."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack  # a fifth of the time that NumPy takes on small matrices

from symwiener.numeric.arrays import Array

_RIDGE = 1e-12  # keeps the step finite along directions that the data cannot see
_NOTHING = 1e-280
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


Objective = Callable[[Array], Evaluation | None]
Bounds = tuple[Array, Array]


def minimise(
    objective: Objective,
    start: Array,
    bounds: Bounds | None = None,
    *,
    tolerance: float = 0.04,
    max_evaluations: int = 300,
) -> Solution | None:
    """Step until the next step is under `tolerance` standard errors, and take that one too.

    The objective returns None outside its domain, and so does this function if `start` is there.
    """
    point, here = start, objective(start)
    if here is None or (score := _total_score(here)) is None:
        return None
    secants: deque[tuple[Array, Array]] = deque(maxlen=min(len(start), 6))
    damping, stride = 0.0, 1.0
    for _ in range(max_evaluations):
        curvature = _corrected(here.information, secants)
        step = _step(curvature, score, point, bounds, 0.0)
        distance = abs(step.dot(score)) / here.unit
        if distance < tolerance**2:
            return Solution(_inside(point + step, bounds), point, here, True)
        if damping:
            step = _step(curvature, score, point, bounds, damping)
        trial = _inside(point + stride * step, bounds)
        step = trial - point
        there = objective(trial)
        new_score = None if there is None else _total_score(there)
        if there is None or new_score is None or not _better(here, there, score, new_score, step):
            secants.clear()
            if stride == 1:
                damping = max(8 * damping, 1e-3 if distance > 1 else 0.1)
            stride = 1.0
            if damping > 1e6:
                # No step helps: a kink or rounding, harmless if the optimum is this close.
                return Solution(point, point, here, distance < 0.25)
            continue
        slope = step.dot(score)
        # If the cost falls as steeply as before, the information overstates the curvature.
        stride = 3 * stride if step.dot(new_score) > 0.8 * slope > 0 and not damping else 1.0
        if abs(slope) < _LOCAL * here.unit and stride == 1:
            secants.append((step, score - new_score))
        else:
            secants.clear()
        point, here, score = trial, there, new_score
        damping = damping / 8 if damping > 1e-9 else 0.0
    return Solution(point, point, here, False)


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


def _corrected(information: Array, secants: deque[tuple[Array, Array]]) -> Array:
    """BFGS updates of the information, which differs from the Hessian in any finite sample."""
    for step, change in secants:
        expected = information.dot(step)
        measured, predicted = step.dot(change), step.dot(expected)
        if measured > 0.02 * predicted > 0:
            information = (
                information
                + change[:, None] * (change / measured)
                - expected[:, None] * (step.dot(information) / predicted)
            )
    return information


def _step(
    curvature: Array, score: Array, point: Array, bounds: Bounds | None, damping: float
) -> Array:
    """Marquardt's step, which no choice of units changes. A bound that blocks it is held."""
    if bounds is None:
        return damped_solve(curvature, score, damping)
    at_lower, at_upper = point <= bounds[0], point >= bounds[1]
    free = ~(at_lower & (score <= 0) | at_upper & (score >= 0))
    while True:
        step = np.zeros_like(score)
        step[free] = damped_solve(curvature[free][:, free], score[free], damping)
        blocked = at_lower & (step < 0) | at_upper & (step > 0)
        if not blocked.any():
            return step
        free &= ~blocked


def damped_solve(matrix: Array, vector: Array, damping: float = 0.0) -> Array:
    """Solve with the diagonal raised by the share `damping`, and by enough to keep it regular."""
    if not len(vector):
        return vector
    matrix = matrix.copy()
    matrix.flat[:: len(vector) + 1] = matrix.diagonal() * (1 + _RIDGE + damping) + _NOTHING
    _, _, solution, singular = lapack.dgesv(matrix, vector)
    return vector / matrix.diagonal() if singular else solution


def _inside(point: Array, bounds: Bounds | None) -> Array:
    return point if bounds is None else np.minimum(np.maximum(point, bounds[0]), bounds[1])
