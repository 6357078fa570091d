"""Prediction errors, and whether they bear the model out."""

from typing import NamedTuple

import numpy as np

from symwiener.estimators.matching import ROUNDING
from symwiener.estimators.moments import moments_of
from symwiener.estimators.problem import Problem
from symwiener.numeric.arrays import Array
from symwiener.numeric.residual_tests import chi_square_deviate, level, whiteness

LEVEL_DEVIATE = 4.0  # squares are skewed, so this is passed more often than a normal law suggests
WHITENESS_DEVIATE = 2.33  # one white record in a hundred


class Errors(NamedTuple):
    """ε and C at the samples that a fit uses."""

    values: Array
    variances: Array
    floor: float

    @property
    def are_rounding(self) -> bool:
        """As from data with no noise: such errors are neither large nor coloured."""
        return bool(self.values.dot(self.values) < self.floor * len(self.values))

    def scaled(self) -> tuple[Array, Array]:
        """ε/√C and its variance, tempered where so small a C would let one error swamp all."""
        slack = 0.02 * float(np.add.reduce(self.variances)) / len(self.values) + self.floor
        tempered = self.variances + slack
        return self.values / np.sqrt(tempered), self.variances / tempered


class Verdict(NamedTuple):
    ratio: float  # of the squared errors to the model's variance
    level_deviate: float
    whiteness: tuple[float, int]
    worst: int = 0  # the sample with the largest scaled error
    worst_share: float = 0.0  # its share of their sum of squares

    @property
    def has_right_size(self) -> bool:
        return abs(self.level_deviate) < LEVEL_DEVIATE

    @property
    def is_white(self) -> bool:
        return chi_square_deviate(*self.whiteness) < WHITENESS_DEVIATE


def prediction_errors(problem: Problem, point: Array) -> Errors:
    moments, theta = moments_of(problem.system), point[: problem.system.size]
    values, variances = np.empty((2, problem.n))
    start = 0
    for block in problem.blocks(point):
        here = slice(start, start := start + len(block.y))
        mean, variances[here] = moments.values(block.m, *theta)
        np.subtract(block.y, mean, values[here])
    return Errors(values, variances, 1e4 * ROUNDING * problem.output_scale**2)


def explains_output(problem: Problem, point: Array) -> bool:
    """Whether the prediction follows y better than a search could make it by chance."""
    y = problem.outputs()
    mean = y - prediction_errors(problem, point).values
    if np.ptp(problem.record.joined().u) == 0:
        return True  # there is nothing to follow but a level
    centre, reach = problem.output_centre, 2 * problem.output_scale
    clipped = np.clip([y, mean], centre - reach, centre + reach)
    share = np.asarray(np.corrcoef(clipped))[0, 1] ** 2
    return bool(problem.n * share > min(16 + 3 * problem.size, problem.n / 2))


def judge(errors: Errors) -> Verdict:
    if errors.are_rounding:
        return Verdict(1.0, 0.0, (0.0, 1))
    scaled, expected = errors.scaled()
    squares = scaled * scaled
    worst = int(squares.argmax())
    share = squares[worst] / scaled.dot(scaled)
    return Verdict(*level(squares, expected), whiteness(scaled), worst, share)
