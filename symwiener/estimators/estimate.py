"""From a first estimate to a method's own, and its covariance."""

import math
from typing import NamedTuple

import numpy as np

from symwiener.errors import FitError
from symwiener.estimators.auxiliary import Matching
from symwiener.estimators.criterion import Criterion, Objective, Options, Test
from symwiener.estimators.methods import METHODS, Method
from symwiener.estimators.problem import Problem
from symwiener.estimators.residuals import Verdict, judge, prediction_errors
from symwiener.estimators.space import Space
from symwiener.estimators.start import Start
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import (
    Spread,
    invert,
    long_run_covariance,
    measured_bread,
    sandwich,
    with_unseen,
)
from symwiener.numeric.solver import Solution, damped_solve, distinct


class Uncertainty(NamedTuple):
    cov: Array  # infinite on the diagonal for what cannot be identified
    confounded: tuple[tuple[int, ...], ...]  # the groups that cannot be told apart


class Estimate(NamedTuple):
    point: Array
    uncertainty: Uncertainty
    converged: bool
    verdict: Verdict
    is_robust: bool  # whether the covariance rests on the residuals, and not on the model
    has_strayed: bool  # far from the first estimate, which fits the data where this does not
    tests: tuple[Test, ...]


def estimate(problem: Problem, start: Start, method: Method, options: Options) -> Estimate:
    criterion, solution = optimum(problem, start, method, options)
    point, size = (
        np.concatenate((solution.point, start.first[criterion.size :])),
        problem.system.size,
    )
    verdict = start.verdict or judge(prediction_errors(problem, point))
    fits_worse = False
    if not verdict.has_right_size:
        # The model is not to blame if it is only this method's estimate that fits badly.
        at_first = judge(prediction_errors(problem, start.first))
        if fits_worse := at_first.has_right_size:
            verdict = at_first
    is_robust = method.is_biased or problem.system.has_coloured_noise
    is_robust = is_robust or not (verdict.is_white and verdict.has_right_size)
    found = None
    if verdict.has_right_size:
        found = uncertainty(criterion.spread(solution.last_tried, solution.evaluation), size)
    if is_robust or found is None:
        bread = method.is_biased or not verdict.has_right_size
        robust = uncertainty(measured_spread(criterion, solution, start.space, bread=bread), size)
        found = _no_narrower(robust, found)
    has_strayed = fits_worse and not method.is_biased
    if has_strayed:
        gaps = np.abs(point - start.first)[:size]
        has_strayed = bool((gaps > 5 * np.sqrt(found.cov.diagonal())).any())
    return Estimate(
        point,
        found,
        has_settled(solution, method),
        verdict,
        is_robust,
        has_strayed,
        tuple(criterion.tests(solution.last_tried, solution.evaluation)),
    )


def has_settled(solution: Solution, method: Method) -> bool:
    """An approximation that takes f′ at a kink has a cost with jumps, and stops at one of them."""
    if solution.converged or not method.is_biased:
        return solution.converged
    here = solution.evaluation
    score = here.scores.sum(1)
    return solution.is_stuck and bool(
        score @ damped_solve(here.information, score) < 25 * here.unit
    )


def _no_narrower(robust: Uncertainty, modelled: Uncertainty | None) -> Uncertainty:
    """Heavy tails and short records make a measured variance too small more often than not."""
    if modelled is None or robust.confounded or modelled.confounded:
        return robust
    stretch = np.sqrt(np.fmax(modelled.cov.diagonal() / (robust.cov.diagonal() + 1e-300), 1))
    return Uncertainty(stretch[:, None] * robust.cov * stretch, ())


def optimum(
    problem: Problem, start: Start, method: Method, options: Options
) -> tuple[Criterion, Solution]:
    criterion, point, solution = method.criterion(problem, start.first, options), start.first, None
    if method.via and start.rivals:
        solution = _best_rival(start, method, options)
        if solution and start.excerpt is not problem:
            size = problem.system.size
            point, solution = np.concatenate((solution.point[:size], point[size:])), None
    elif method.via:
        nearer = METHODS[method.via].criterion(problem, point, options)
        point = found.point if (found := start.space.solve(nearer, point, tolerance=1)) else point
    solution = solution or start.space.solve(criterion, point)
    if solution is None:
        raise FitError(
            f"The criterion of {method.title} is not finite at the first estimate: the model makes "
            "some sample impossible. Leave the noise variances unknown, or use method 'pem'."
        )
    return criterion, solution


def _best_rival(start: Start, method: Method, options: Options) -> Solution | None:
    """Follow each rival for as long as its pace could take it past the best optimum so far."""
    criterion = method.criterion(start.excerpt, start.rivals[0], options)
    found: list[Solution] = []
    for point in start.rivals:
        solution = start.space.solve(criterion, point, beat=found[0] if found else None)
        found = distinct([*found, solution] if solution else found)
    return found[0] if found else None


def measured_spread(criterion: Objective, at: Solution, space: Space, *, bread: bool) -> Spread:
    """The sandwich of a model that may be wrong: the meat from the data, and the `bread` too."""
    here = at.evaluation

    def score(point: Array) -> Array | None:
        there = criterion(point) if space.holds(point) else None
        return None if there is None else there.scores.sum(1) / here.unit

    curvature = here.information
    if bread:
        curvature = here.unit * measured_bread(score, at.last_tried, curvature / here.unit)
    if isinstance(criterion, Matching):  # its scores are totals, and it knows more than they show
        return Spread(curvature, criterion.measured_meat(at.last_tried, is_wrong=bread))
    return Spread(curvature, long_run_covariance(here.scores))


def uncertainty(spread: Spread, size: int) -> Uncertainty:
    """The covariance of the first `size` parameters."""
    if not math.isfinite(np.add.reduce(spread.bread + spread.meat, None)):
        return Uncertainty(np.full((size, size), np.nan), ())
    inverse = invert(spread.bread)
    cov = sandwich(inverse.matrix[:size], spread.meat)
    if not len(inverse.unseen):
        return Uncertainty(cov, ())
    linked = np.abs(inverse.unseen.T @ inverse.unseen)[:size, :size] > 1e-7
    unseen = np.flatnonzero(linked.diagonal())
    groups: list[set[int]] = []
    for index in unseen:
        members = {int(other) for other in unseen if linked[index, other]}
        touching = [group for group in groups if group & members]
        groups = [group for group in groups if not group & members] + [members.union(*touching)]
    return Uncertainty(with_unseen(cov, unseen), tuple(tuple(sorted(group)) for group in groups))
