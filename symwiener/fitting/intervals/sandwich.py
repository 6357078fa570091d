"""The covariance A⁻¹BA⁻ᵀ of the estimates: from the model, or from errors that belie it."""

from typing import NamedTuple

import numpy as np

from symwiener.fitting.solve import Optimum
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
from symwiener.system.problem import Problem
from symwiener.system.residuals import ErrorTests


class Sandwich(NamedTuple):
    """For the parameters whose Jacobian in the solver's coordinates is J."""

    cov: Array  # which is finite, and means nothing for those that are confounded
    confounded: Groups
    inverse: Array  # A⁻¹, in the solver's coordinates
    tangents: Array  # rows: the solver's move along each one's profile, for a unit change of it
    units: Array  # twice the rise of the cost along it in one standard error
    is_robust: bool = False  # whether it rests on the residuals


def covariance(
    problem: Problem, optimum: Optimum, jacobian: Array, tests: ErrorTests, *, is_biased: bool
) -> Sandwich:
    criterion, (_, point, here, *_) = optimum.criterion, optimum.solution
    if tests.are_rounding and not here.information[list(problem.system.noise)].any():
        return _exact(problem, optimum, jacobian)
    bread, meat = criterion.spread(point, here)
    # Errors that are too small, as behind a staircase with no noise, are no reason for more trust.
    are_large = not tests.have_right_size and tests.ratio > 1
    is_wrong = is_biased or are_large
    inverse = invert(_measured_curvature(optimum) if is_wrong else bread)
    influence = jacobian.dot(inverse.matrix)
    cov = sandwich(influence, meat)
    if is_robust := is_wrong or not tests.are_white or problem.system.has_coloured_noise:
        parts = ((influence.dot(rows), errors) for rows, errors in criterion.loadings(point, here))
        cov = with_colour(cov, parts, tests.ratio if are_large else None)
        # That takes the errors for stationary. The scores' own spread does not, but it comes out
        # too small behind heavy tails and in a transient, so the larger of the two is kept.
        scores = long_run_covariance(map(influence.dot, criterion.scores(point, here)), problem.n)
        cov = stretched(cov, np.maximum(cov.diagonal(), scores.diagonal()))
    tangents = jacobian.dot(inverse.matrix.T)
    plain = np.abs(np.vecdot(tangents, jacobian)) + 1e-300
    confounded = _confounded(optimum, inverse.null_space, jacobian)
    return Sandwich(
        cov,
        confounded,
        inverse.matrix,
        tangents / plain[:, None],
        cov.diagonal() / plain,
        is_robust,
    )


def _exact(problem: Problem, optimum: Optimum, jacobian: Array) -> Sandwich:
    """With no noise there is no error, but a parameter may still have no effect."""
    is_noise = np.isin(np.arange(len(jacobian)), problem.system.noise)
    visible = optimum.criterion.visible(optimum.point)
    information = optimum.solution.evaluation.information if visible is None else visible
    groups = confounded_groups(invert(information + np.diag(is_noise)).null_space)
    zeros = np.zeros_like(jacobian)
    return Sandwich(zeros, _mapped(groups, jacobian), zeros, zeros, zeros[0])


def _confounded(optimum: Optimum, null_space: Array, jacobian: Array) -> Groups:
    """The prior on the states, or an error of quadrature, may hide a null space from the bread."""
    if (visible := optimum.criterion.visible(optimum.solution.last_tried)) is not None:
        null_space = max(invert(visible).null_space, null_space, key=len)
    return _mapped(confounded_groups(null_space), jacobian)


def _mapped(groups: Groups, jacobian: Array) -> Groups:
    """With the parameters that depend on each group."""
    return groups and confounded_groups(np.array([1.0 * jacobian[:, one].any(1) for one in groups]))


def _measured_curvature(optimum: Optimum) -> Array:
    _, point, here, *_ = optimum.solution

    def score(step: Array) -> Array | None:
        moved = point + here.move(step)
        there = optimum.criterion(moved) if optimum.space.holds(moved) else None
        return None if there is None else there.score / here.unit

    return here.unit * measured_bread(score, here.score / here.unit, here.information / here.unit)
