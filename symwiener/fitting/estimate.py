"""From a first estimate to a method's own, and its covariance."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symwiener.criteria.criterion import Criterion, Options, Test
from symwiener.criteria.methods import METHODS, Method
from symwiener.criteria.moment_matching import LeastSquares
from symwiener.errors import FitError
from symwiener.fitting.covariance import Uncertainty, measured_spread, no_narrower, uncertainty
from symwiener.fitting.residuals import Verdict, verdict_on
from symwiener.fitting.restricted import restricted_optimum
from symwiener.fitting.start import Start
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread
from symwiener.numeric.solver import Solution, damped_solve, distinct
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem


class Estimate(NamedTuple):
    point: Array
    uncertainty: Uncertainty
    converged: bool
    verdict: Verdict
    is_robust: bool = False  # whether the covariance rests on the residuals, and not on the model
    has_strayed: bool = False  # far from the first estimate, which fits where this does not
    tests: tuple[Test, ...] = ()


def estimate(problem: Problem, start: Start, method: Method, options: Options) -> Estimate:
    if start.is_exact:
        return _exact(problem, start.first)
    system, size = problem.system, problem.system.size
    criterion, solution = optimum(problem, start, method, options)
    correction = None
    if criterion.size > size + system.order and system.variances and solution.converged:
        plain, solution = solution, restricted_optimum(criterion, problem, start.space, solution)
        correction = (solution.point - plain.point)[:size]
    point = np.concatenate((solution.point, start.first[criterion.size :]))
    verdict, fits_worse = _verdict(problem, start, point, method)
    is_trusted = verdict.has_right_size and verdict.is_white and not system.has_coloured_noise
    is_robust = method.is_biased or not is_trusted
    found = _uncertainty(problem, start, criterion, solution, method, verdict, is_robust)
    if correction is not None:  # being of first order, it may be off by half
        found = found._replace(cov=found.cov + np.outer(correction, correction) / 4)
    has_strayed = False
    if fits_worse:
        gaps = np.abs(point - start.first)[:size]
        has_strayed = bool((gaps > 5 * np.sqrt(found.cov.diagonal())).any())
    tests = tuple(criterion.tests(solution.last_tried, solution.evaluation))
    converged = has_settled(solution, method)
    return Estimate(point, found, converged, verdict, is_robust, has_strayed, tests)


def _verdict(problem: Problem, start: Start, point: Array, method: Method) -> tuple[Verdict, bool]:
    """On the model, and whether a consistent estimate fits worse than the first one.

    The model is not to blame if it is only this method's estimate that fits badly.
    """
    if start.verdict:
        return start.verdict, False
    likelier, other = (start.first, point) if method.is_biased else (point, start.first)
    verdict = verdict_on(problem, likelier)
    if not verdict.has_right_size:
        second = verdict_on(problem, other)
        if second.has_right_size:
            return second, not method.is_biased
        # A first estimate from an excerpt may itself be too rough for a long record.
        return verdict, not (method.is_biased or method.via) and second.beats(verdict)
    return verdict, False


def _uncertainty(
    problem: Problem,
    start: Start,
    criterion: Criterion,
    at: Solution,
    method: Method,
    verdict: Verdict,
    is_robust: bool,
) -> Uncertainty:
    size = problem.system.size
    visible = criterion.visible(at.last_tried)
    if not verdict.has_right_size:
        return uncertainty(
            measured_spread(criterion, at, start.space, is_wrong=True), size, visible
        )
    modelled = uncertainty(criterion.spread(at.last_tried, at.evaluation), size, visible)
    if not is_robust:
        return modelled
    robust = measured_spread(criterion, at, start.space, is_wrong=method.is_biased)
    measured = uncertainty(robust, size, visible)
    # An indirect method's measured meat has a floor of its own, which may be below the model's.
    return measured if method.is_indirect else no_narrower(measured, modelled)


def _exact(problem: Problem, point: Array) -> Estimate:
    """With no noise there is no error, but a parameter may still be out of sight."""
    system = problem.system
    rule = LeastSquares(moments_of(system), problem.output_scale)
    bread = problem.assemble(rule.visible(point[: system.size], b) for b in problem.blocks(point))
    bread = bread + np.diag(np.isin(np.arange(problem.size), system.noise) * 1.0)
    found = uncertainty(Spread(bread, np.zeros_like(bread)), system.size)
    return Estimate(point, found, True, verdict_on(problem, point))


def has_settled(solution: Solution, method: Method) -> bool:
    """An approximation that takes f′ at a kink has a cost with jumps, and stops at one of them."""
    if solution.converged or not method.is_biased:
        return solution.converged
    _, score, information, unit = solution.evaluation
    distance = float(score @ damped_solve(information, score)) / unit
    return solution.is_stuck and distance < 25


def optimum(
    problem: Problem, start: Start, method: Method, options: Options
) -> tuple[Criterion, Solution]:
    point, solution, size = start.first, None, problem.system.size
    if start.space.bounds is not None:
        options = replace(options, is_bounded=True)
    if method.via and (start.rivals or start.spare):
        if solution := _best_rival(start, method, options):
            point = solution.point
        if solution and start.excerpt is not problem:
            point, solution = np.concatenate((point[:size], start.first[size:])), None
    elif method.via:
        nearer = METHODS[method.via].criterion(problem, point, options)
        point = found.point if (found := start.space.solve(nearer, point, tolerance=1)) else point
    criterion = method.criterion(problem, point, options)
    solution = solution or start.space.solve(criterion, point)
    if solution is None:
        raise FitError(
            f"The criterion of {method.title} is not finite at the first estimate: the model makes "
            "some sample impossible, or overflows. Leave the noise variances unknown"
            + (", or use method 'pem'." if method.via else ".")
        )
    return criterion, solution


def _best_rival(start: Start, method: Method, options: Options) -> Solution | None:
    """Follow each rival for as long as its pace could take it past the best optimum so far."""
    found: list[Solution] = []

    def follow(point: Array) -> list[Solution]:
        criterion = method.criterion(start.excerpt, point, options)
        solution = start.space.solve(criterion, point, beat=found[0] if found else None)
        return distinct([*found, solution] if solution else found)

    for point in start.rivals:
        found = follow(point)
    if start.spare and not (found and _has_firm_noise(start, found[0])):
        found = follow(start.spare())
    return found[0] if found else None


def _has_firm_noise(start: Start, solution: Solution) -> bool:
    """Whether each variance is clear of zero. Across the steps of a sensor they have rivals."""
    system = start.space.system
    if not solution.converged or system.may_jump:
        return False
    errors = np.sqrt(solution.cov.diagonal()[system.variances])
    return bool((errors < 0.7 * solution.point[system.variances]).all())
