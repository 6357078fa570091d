"""The covariance A⁻¹BA⁻ᵀ of the estimates: from the model, or from errors that belie it."""

from typing import NamedTuple

import numpy as np

from symwiener.criteria.methods import Method
from symwiener.fitting.coordinates.transform import Chain
from symwiener.fitting.solve import Optimum
from symwiener.fitting.start.search import Start
from symwiener.numeric.arrays import Array
from symwiener.numeric.long_run import long_run_covariance, with_colour
from symwiener.numeric.sandwich import (
    Groups,
    confounded_groups,
    invert,
    measured_bread,
    sandwich,
    stretched,
)
from symwiener.system.innovations import innovation_tests
from symwiener.system.problem import Problem
from symwiener.system.residuals import ErrorTests, error_tests

_STRAYED = 5.0  # standard errors


class Sandwich(NamedTuple):
    """For the parameters whose Jacobian in the solver's coordinates is J."""

    cov: Array  # which is finite, and means nothing for those that are confounded
    confounded: Groups
    inverse: Array  # A⁻¹, in the solver's coordinates
    tangents: Array  # rows: the solver's move along each one's profile, for a unit change of it
    units: Array  # twice the rise of the cost along it in one standard error
    tests: ErrorTests  # of the model
    is_robust: bool = False  # whether it rests on the residuals
    has_strayed: bool = False  # far from the first estimate, which fits where this one does not


def covariance(start: Start, optimum: Optimum, chain: Chain, method: Method) -> Sandwich:
    problem, size = start.problem, start.problem.system.size
    criterion, (_, point, here, *_) = optimum.criterion, optimum.solution
    jacobian, (tests, fits_worse) = (
        chain.jacobian(point[:size]),
        _tests(start, optimum.point, method),
    )
    if tests.are_rounding and not here.information[list(problem.system.noise)].any():
        return _exact(problem, optimum, jacobian, tests)
    bread, meat = criterion.spread(point, here)
    # Errors that are too small, as behind a staircase with no noise, are no reason for more trust.
    are_large = not tests.have_right_size and tests.ratio > 1
    is_wrong = method.is_biased or are_large
    # The likelihood's bread is the outer product of its scores, which a smooth misfit distorts.
    is_measured = is_wrong or (method.via and not tests.are_white)
    inverse = invert(_measured_curvature(optimum) if is_measured else bread)
    influence = jacobian.dot(inverse.matrix)
    cov = sandwich(influence, meat)
    ignores_colour = problem.system.has_coloured_noise and not method.filters(problem.system)
    if is_robust := is_wrong or ignores_colour or not tests.are_white:
        parts = ((influence.dot(rows), errors) for rows, errors in criterion.loadings(point, here))
        cov = with_colour(cov, parts, tests.ratio if are_large else None)
        # That takes the errors for stationary. The scores' own spread does not, but it comes out
        # too small behind heavy tails and in a transient, so the larger of the two is kept.
        scores = long_run_covariance(map(influence.dot, criterion.scores(point, here)), problem.n)
        cov = stretched(cov, np.maximum(cov.diagonal(), scores.diagonal()))
    tangents = jacobian.dot(inverse.matrix.T)
    plain = np.abs(np.vecdot(tangents, jacobian)) + 1e-300
    gaps = chain.forward(point[:size]) - chain.forward(start.first[:size])
    return Sandwich(
        cov,
        _confounded(optimum, inverse.null_space, jacobian),
        inverse.matrix,
        tangents / plain[:, None],
        cov.diagonal() / plain,
        tests,
        is_robust,
        fits_worse and bool((gaps**2 > _STRAYED**2 * cov.diagonal()).any()),
    )


def _tests(start: Start, point: Array, method: Method) -> tuple[ErrorTests, bool]:
    """Of the model, and whether a consistent estimate fits worse than the first one.

    The model is not to blame if it is only this method's estimate that fits badly.
    """
    if method.filters(start.problem.system) and not start.is_exact:
        return innovation_tests(start.problem, point), False
    if start.tests:
        return start.tests, False
    likelier, other = (start.first, point) if method.is_biased else (point, start.first)
    if (tests := error_tests(start.problem, likelier)).have_right_size:
        return tests, False
    if (second := error_tests(start.problem, other)).have_right_size:
        return second, not method.is_biased
    # A first estimate from an excerpt may itself be too rough for a long record.
    return tests, not (method.is_biased or method.via) and second.beat(tests)


def _exact(problem: Problem, optimum: Optimum, jacobian: Array, tests: ErrorTests) -> Sandwich:
    """With no noise there is no error, but a parameter may still have no effect."""
    is_noise = np.isin(np.arange(len(jacobian)), problem.system.noise)
    visible = optimum.criterion.visible(optimum.point)
    information = optimum.solution.evaluation.information if visible is None else visible
    groups = confounded_groups(invert(information + np.diag(is_noise)).null_space)
    zeros = np.zeros_like(jacobian)
    return Sandwich(zeros, _mapped(groups, jacobian, optimum.point), zeros, zeros, zeros[0], tests)


def _confounded(optimum: Optimum, null_space: Array, jacobian: Array) -> Groups:
    """The prior on the states, or an error of quadrature, may hide a null space from the bread."""
    if (visible := optimum.criterion.visible(optimum.solution.last_tried)) is not None:
        null_space = max(invert(visible).null_space, null_space, key=len)
    return _mapped(confounded_groups(null_space), jacobian, optimum.point)


def _mapped(groups: Groups, jacobian: Array, point: Array) -> Groups:
    """With the parameters that depend on each group by more than rounding."""
    slopes, sizes = np.abs(jacobian), np.abs(point[: len(jacobian)])
    depends = slopes * (sizes + 1) > 1e-11 * slopes.dot(sizes)[:, None]
    return groups and confounded_groups(np.array([1.0 * depends[:, one].any(1) for one in groups]))


def _measured_curvature(optimum: Optimum) -> Array:
    _, point, here, *_ = optimum.solution

    def score(step: Array) -> Array | None:
        moved = point + here.move(step)
        there = optimum.criterion(moved) if optimum.space.holds(moved) else None
        return None if there is None else there.score / here.unit

    return here.unit * measured_bread(score, here.score / here.unit, here.information / here.unit)
