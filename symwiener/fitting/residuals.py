"""Prediction errors, and whether they bear the model out."""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from symwiener.criteria.moment_matching import ROUNDING
from symwiener.numeric.arrays import Array, average
from symwiener.numeric.residual_tests import Tally, chi_square_deviate
from symwiener.system.block import jet
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem

LEVEL_DEVIATE = 4.0  # squares are skewed, so this is passed more often than a normal law suggests
WHITENESS_DEVIATE = 2.33  # one white record in a hundred
_STRETCH = 16_000  # errors at a time, which stay in cache


class Errors(NamedTuple):
    """ε and C at the samples that a fit uses."""

    values: Array
    variances: Array
    power: float  # Σ ε²
    mean_variance: float
    floor: float
    absorbed: float  # initial states for each sample

    @property
    def are_rounding(self) -> bool:
        """As from data with no noise: such errors are neither large nor coloured."""
        return self.power < self.floor * len(self.values)

    def scaled(self, part: slice = slice(None)) -> tuple[Array, Array]:
        """ε/√C and its variance, tempered where so small a C would let one error swamp all."""
        variances = self.variances[part]
        tempered = variances + (0.02 * self.mean_variance + self.floor)
        return self.values[part] / np.sqrt(tempered), variances / tempered


class Verdict(NamedTuple):
    ratio: float  # of the squared errors to the model's variance
    level_deviate: float
    whiteness: tuple[float, int]
    worst: int = 0  # the sample with the largest scaled error
    worst_share: float = 0.0  # its share of their sum of squares
    power: float = 0.0  # Σ ε²

    def beats(self, other: "Verdict") -> bool:
        return self.power < 0.99 * other.power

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
        mean, variances[here] = moments.values(block.m, *theta.tolist())
        np.subtract(block.y, mean, values[here])
    floor, states = 1e4 * ROUNDING * problem.output_scale**2, problem.size - problem.system.size
    power = float(values.dot(values))
    return Errors(values, variances, power, average(variances), floor, states / problem.n)


def explains_output(problem: Problem, point: Array) -> bool:
    """Whether the prediction follows y better than a search could make it by chance."""
    mean, theta = moments_of(problem.system).mean, point[: problem.system.size].tolist()
    needed, reach = min(16 + 3 * problem.size, problem.n / 2), 2 * problem.output_scale
    sums = np.zeros((3, 3))
    for block in problem.blocks(point):
        rows = jet((block.y, mean(block.m, *theta)[0], 0), len(block.y))
        rows = np.clip(rows - problem.output_centre, -reach, reach)
        rows[2] = 1
        sums += rows.dot(rows.T)
        (yy, product), (_, power) = sums[:2, :2] - sums[:2, 2:] * sums[2, :2] / sums[2, 2]
        if power > 1e-12 * sums[1, 1] and sums[2, 2] * product**2 > needed * yy * power:
            return True
    return bool(np.ptp(problem.record.joined().u) == 0)  # there is nothing to follow but a level


def judge(errors: Errors) -> Verdict:
    if errors.are_rounding:
        return Verdict(1.0, 0.0, (0.0, 1))
    tallies, largest, worst = [], 0.0, 0
    for start in range(0, len(errors.values), _STRETCH):
        scaled, variances = errors.scaled(slice(start, start + _STRETCH))
        tallies.append(Tally.of(scaled, variances))
        if abs(peak := scaled.item(index := np.abs(scaled).argmax())) > largest:
            largest, worst = abs(peak), start + int(index)
    total = reduce(lambda one, other: Tally(*map(add, one, other)), tallies)
    share = largest * largest / (total.expected + total.surplus + 1e-300)
    return Verdict(
        *total.level(errors.absorbed), total.whiteness(errors.absorbed), worst, share, errors.power
    )


def verdict_on(problem: Problem, point: Array) -> Verdict:
    return judge(prediction_errors(problem, point))
