"""Damped Fisher scoring within bounds: the one loop behind every estimator."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy  # which loads `optimize` on first use

from symwiener.numeric.arrays import Array

_RIDGE = 1e-12  # keeps the step finite along directions that the data cannot see
_NOTHING = 1e-280
_SHORT = 0.9  # of the way to a bound, where a variance of zero would make the cost explode
_LAST_STEP, _SHRINK = 0.3, 0.02  # in standard errors, and as a share of the step before
_ASTRAY = 100.0  # times as far from a better solution as the start was
_GROWTH = 4.0
_MEMORY = 6  # secants
_LOCAL = 25.0  # a step of under five standard errors measures the curvature at the optimum


class Nuisance(NamedTuple):
    """The unknowns that follow θ in a point, eliminated from its score and information."""

    score: Array
    step: Array  # Newton's, with θ held
    follow: Array  # ∂(their optimum)/∂θ


class Evaluation(NamedTuple):
    """A criterion at one point."""

    cost: float | None  # None for an estimating function that is the gradient of no cost
    score: Array  # minus the gradient of the cost in θ
    information: Array  # the expected Hessian of the cost in θ
    unit: float = 1.0  # twice the rise in cost one standard error from the optimum
    nuisance: Nuisance | None = None

    def move(self, step: Array, share: float = 0.0) -> Array:
        """A step in θ as a move of the whole point, with this share of the nuisance's own step."""
        if self.nuisance is None:
            return step
        return np.concatenate((step, self.nuisance.follow @ step + share * self.nuisance.step))

    def fall(self, move: Array) -> float:
        """The fall of the cost along a move of the whole point, to first order."""
        if self.nuisance is None:
            return float(move.dot(self.score))
        step, others = move[: len(self.score)], move[len(self.score) :]
        own = others - self.nuisance.follow @ step
        return float(step.dot(self.score) + own.dot(self.nuisance.score))

    @property
    def unsettled(self) -> float:
        """Twice the fall in cost that the nuisance's own step promises."""
        return 0.0 if self.nuisance is None else float(self.nuisance.step.dot(self.nuisance.score))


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
        here = self.evaluation
        return damped_solve(here.information, here.unit * np.eye(len(here.score)))


Objective = Callable[[Array], Evaluation | None]
Bounds = tuple[Array, Array]  # on θ
Secant = tuple[Array, float, Array]  # a step, the curvature met along it, and the score's fall


def minimise(
    objective: Objective,
    start: Array,
    bounds: Bounds | None = None,
    *,
    sizes: Array | None = None,
    tolerance: float = 0.04,
    max_evaluations: int = 300,
    beat: Solution | None = None,
) -> Solution | None:
    """Step until the next step is under `tolerance` standard errors, and take that one too.

    The objective returns None outside its domain, and so does this function if `start` is there.
    It gives up early if it is heading for the solution to `beat`, or cannot catch up with it.
    A positive parameter with a finite entry in `sizes` grows by at most a few times that, or
    itself: where its effect fades, Newton's step has no limit.
    """
    point, here = start, objective(start)
    if here is None or not _is_finite(here):
        return None
    size, secants = len(here.score), list[Secant]()
    damping, stride, share, before = 0.0, 1.0, 1.0, 0.0
    for evaluations in range(max_evaluations):
        _, score, information, unit, nuisance = here
        curvature = _corrected(information, secants) if secants else information
        room = bounds and (bounds[0] - point[:size], bounds[1] - point[:size])
        step = _step(curvature, score, room, 0.0)
        distance = abs(slope := float(step.dot(score))) / unit
        if nuisance:  # an error in it moves θ only to second order, so its mean square serves
            distance += here.unsettled / unit / len(nuisance.step)
        if room and sizes is not None:
            growth = _GROWTH * np.maximum(point[:size], sizes)
            room = room[0], np.minimum(room[1], np.where(growth > 0, growth, np.inf))
            step = _step(curvature, score, room, 0.0) if (step > room[1]).any() else step
        # On a long record the steps shrink so fast that a longer one can be the last.
        if distance < tolerance**2 or distance < min(_LAST_STEP**2, before * _SHRINK**2):
            # This step is never tried, so it must not stray along a flat direction.
            if size > 1 and slope < 1e-3 * curvature.diagonal().dot(step * step):
                step = _step(curvature, score, room, 1e-3)
            if sizes is not None and (np.abs(step) > np.maximum(point[:size] / 2, sizes)).any():
                return Solution(point, point, here, True)
            return Solution(_land(point, here.move(step), bounds), point, here, True)
        if beat and _is_beaten(point, here, beat, distance, evaluations):
            break
        room = room and (_SHORT * room[0], _SHORT * room[1])
        if damping or stride > 1 or (room and ((step < room[0]) | (step > room[1])).any()):
            step = _step(curvature, stride * score, room, damping)
        slope = float(step.dot(score))
        trial = point + (move := here.move(step, share))
        # On a plateau the step has no limit, and a cost so far out can take long to evaluate.
        is_astray = beat and _apart(trial, beat) > _ASTRAY**2 * (_apart(start, beat) + size)
        there = None if is_astray else objective(trial)
        if there is None or not _is_finite(there) or not _is_better(here, there, move):
            if share**2 * here.unsettled > information.diagonal().dot(step * step):
                share /= 4  # the longer part of the move is the likelier to have overshot
            elif stride == 1:  # enough damping to cut this step to a quarter
                damping = 4 * damping + 3 * max(_stiffness(information, step), _RIDGE)
            secants, stride, before = [], 1.0, 0.0
            if not (damping < 1e6 and share > 1e-6):
                # No step helps: a kink or rounding, harmless if the optimum is this close.
                return Solution(point, point, here, bool(distance < 0.25), is_stuck=True)
            continue
        new_slope = float(step.dot(there.score))
        if tolerance < 1 and abs(slope) < _LOCAL * unit and new_slope < 0.8 * slope:
            secants.append((step, slope - new_slope, score - there.score))
            secants, stride = secants[-min(size, _MEMORY) :], 1.0
        else:
            # Far off, a cost that still falls steeply shows that the steps are too short.
            is_short = new_slope > 0.5 * slope > 0 and not damping
            secants, stride = [], 2.5 * stride if is_short else 1.0
        point, here, before, share = trial, there, abs(slope) / unit, min(2 * share, 1.0)
        damping = damping / 4 if damping and damping > _stiffness(curvature, step) / 8 else 0.0
    return Solution(point, point, here, False)


def distinct(solutions: Iterable[Solution]) -> list[Solution]:
    """The solutions from best to worst, less any within a standard error of a better one."""
    kept: list[Solution] = []
    for solution in sorted(solutions, key=lambda solution: solution.cost):
        if not any(_is_near(solution.point, better) for better in kept):
            kept.append(solution)
    return kept


def damped_solve(matrix: Array, vector: Array, damping: float = 0.0) -> Array:
    """Solve with the diagonal raised by the share `damping`, and by enough to keep it regular."""
    identity, ridge, nothing = _diagonals(matrix.shape[-1])
    matrix = matrix * (ridge + damping * identity if damping else ridge) + nothing
    try:
        return np.asarray(np.linalg.solve(matrix, vector), float)
    except np.linalg.LinAlgError:
        return np.full_like(vector, np.nan)


@lru_cache(maxsize=16)
def _diagonals(size: int) -> tuple[Array, Array, Array]:
    identity = np.eye(size)
    return identity, 1 + _RIDGE * identity, _NOTHING * identity


def _apart(point: Array, solution: Solution) -> float:
    """The squared distance, in the solution's standard errors."""
    there = solution.evaluation
    gap = (point - solution.point)[: len(there.score)]
    return float(gap.dot(there.information).dot(gap)) / (there.unit + _NOTHING)


def _is_near(point: Array, solution: Solution) -> bool:
    return _apart(point, solution) < len(solution.evaluation.score)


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


def _is_better(here: Evaluation, there: Evaluation, move: Array) -> bool:
    if here.cost is not None and there.cost is not None:
        return there.cost < here.cost
    # Without a cost, integrate the score along the move, or see that it has shrunk.
    if here.fall(move) + there.fall(move) > 0:
        return True
    weight = 1 / (np.abs(here.information.diagonal()) + _NOTHING)
    before, after = (weight.dot(one.score**2) + one.unsettled for one in (here, there))
    return bool(after < 0.25 * before)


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
    """Marquardt's step, which no choice of units changes, or the nearest one within the room."""
    step = damped_solve(curvature, score, damping)
    if room is None or not np.count_nonzero((step < room[0]) | (step > room[1])):
        return step
    if not len(seen := np.flatnonzero(np.abs(curvature.diagonal()) > _NOTHING)):
        return step.clip(*room)
    scale, curvature = np.sqrt(np.abs(curvature.diagonal()[seen])), curvature[np.ix_(seen, seen)]
    values, axes = np.linalg.eigh((curvature + curvature.T) / (2 * scale[:, None] * scale))
    root = (axes * np.sqrt(np.abs(values) + damping + _RIDGE)).T
    lower, upper = room[0][seen], room[1][seen]
    box = lower * scale, np.nextafter(upper * scale, np.inf)
    found = scipy.optimize.lsq_linear(root, root.dot(step[seen] * scale), box, "bvls")
    step[seen] = np.choose(found.active_mask.astype(int) + 1, (lower, found.x / scale, upper))
    # That only picks the bounds: an estimating function's own matrix is not symmetric.
    if (free := found.active_mask == 0).any():
        left = score[seen] - curvature[:, ~free].dot(step[seen][~free])
        step[seen[free]] = damped_solve(curvature[np.ix_(free, free)], left[free], damping)
    return step.clip(*room)


def _land(point: Array, move: Array, bounds: Bounds | None) -> Array:
    """The sum, exactly on any bound that the move runs to."""
    landed = point + move
    if bounds is not None:
        theta = slice(len(bounds[0]))
        np.copyto(landed[theta], bounds[0], where=move[theta] <= bounds[0] - point[theta])
        np.copyto(landed[theta], bounds[1], where=move[theta] >= bounds[1] - point[theta])
    return landed
