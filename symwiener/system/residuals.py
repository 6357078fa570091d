"""Prediction errors, and whether they have the size and the whiteness that the model says."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice
from operator import add
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, Indices, joined
from symwiener.numeric.residual_tests import ChiSquare, Tally
from symwiener.numeric.sandwich import invert
from symwiener.system.block import Block, jet
from symwiener.system.moments import ROUNDING, moments_of
from symwiener.system.problem import Problem

LEVEL_DEVIATE = 4.0  # squares are skewed, so this is passed more often than a normal law suggests
WHITENESS_LEVEL = 0.01
_CHECKED_BLOCKS = 16  # 130,000 samples show any pattern that matters
_TEMPER = 0.02  # of the mean variance


class Errors(NamedTuple):
    """ε and C at some samples."""

    values: Array
    variances: Array
    floor: float  # a variance that is only rounding

    @classmethod
    def of(cls, problem: Problem, theta: Array, block: Block) -> "Errors":
        mean, variance = moments_of(problem.system).values(block.m, *theta.tolist())
        floor = 1e4 * ROUNDING * problem.record.output_scale**2
        return cls(block.y - mean, jet([variance], len(block.y))[0], floor)

    @property
    def tempered(self) -> Array:
        """C, raised where so small a value would let one error swamp all."""
        variances = self.variances
        return variances + (_TEMPER * variances.sum() / len(variances) + self.floor)

    @property
    def scaled(self) -> Array:
        return self.values / np.sqrt(self.tempered)


class ErrorTests(NamedTuple):
    ratio: float  # of the squared errors to the model's variance
    level_deviate: float
    whiteness: ChiSquare
    power: float  # Σ ε²
    are_rounding: bool = False  # as from data with no noise, which are neither large nor coloured

    @property
    def have_right_size(self) -> bool:
        return abs(self.level_deviate) < LEVEL_DEVIATE

    @property
    def are_white(self) -> bool:
        return self.whiteness.p_value > WHITENESS_LEVEL

    def beat(self, other: "ErrorTests") -> bool:
        return self.power < 0.99 * other.power


def errors_by_block(problem: Problem, point: Array) -> Iterator[Errors]:
    theta = point[: problem.system.size]
    return (Errors.of(problem, theta, block) for block in problem.blocks(point))


def prediction_errors(problem: Problem, point: Array) -> Errors:
    values, variances, floors = zip(*errors_by_block(problem, point), strict=True)
    return Errors(np.concatenate(values), np.concatenate(variances), floors[0])


class Linearised(NamedTuple):
    """The first samples of a fit, as a regression of ε/√C on the gradient of the mean."""

    times: Indices
    m: Array
    mean: Array
    slope: Array
    deviation: Array  # √C, tempered
    share: Array  # the variance of `scaled`, which is under one where C was tempered
    scaled: Array
    gradient: Array
    d_variance: Array  # the gradient of C, over the square of `deviation`

    @classmethod
    def of(cls, problem: Problem, point: Array) -> "Linearised":
        system, theta, parts = problem.system, point[: problem.system.size], []
        for block in islice(problem.blocks(point), _CHECKED_BLOCKS):
            errors = Errors.of(problem, theta, block)
            mean, _, d_mean, d_variance = moments_of(system).jets(theta, block.m)
            deviation = np.sqrt(tempered := errors.tempered)
            jets = d_mean / deviation, d_variance / tempered
            gradients = (block.chain(system.static, one[0], one[1:]) for one in jets)
            own = block.m, mean, d_mean[0], deviation, errors.variances / tempered, errors.scaled
            parts.append(cls(problem.times_of(block.number), *own, *gradients))
        return joined(parts)


def unexplained(rows: Array, gradient: Array) -> Array:
    """What no change of θ can account for."""
    return rows - rows.dot(gradient.T).dot(invert(gradient.dot(gradient.T)).matrix).dot(gradient)


def error_tests(problem: Problem, point: Array) -> ErrorTests:
    return tests_of(errors_by_block(problem, point), problem.n, problem.states)


def tests_of(blocks: Iterable[Errors], samples: int, states: int) -> ErrorTests:
    """Of errors to which this many states were fitted."""
    tallies, power = [], 0.0
    for errors in blocks:
        tempered = errors.tempered
        tallies.append(Tally.of(errors.values / np.sqrt(tempered), errors.variances / tempered))
        power += float(errors.values.dot(errors.values))
    if power < errors.floor * samples:
        return ErrorTests(1.0, 0.0, ChiSquare(0.0, 0), power, are_rounding=True)
    total = reduce(lambda one, other: Tally(*map(add, one, other)), tallies)
    return ErrorTests(*total.level(states), total.whiteness(states), power)


def explains_output(problem: Problem, point: Array) -> bool:
    """Whether the prediction follows y better than a search could make it by chance."""
    mean, theta = moments_of(problem.system).mean, point[: problem.system.size].tolist()
    needed, (centre, scale) = min(16 + 3 * problem.size, problem.n / 2), problem.record.output_range
    sums = np.zeros((3, 3))
    for block in problem.blocks(point):
        rows = jet((block.y, mean(block.m, *theta)[0], centre), len(block.y)) - centre
        # Clipped, so that an outlier does not decide. Three samples of a transient are none.
        reach = max(2 * scale, np.sort(np.abs(rows[1]))[-3:][0])
        rows = rows.clip(-reach, reach)
        rows[2] = 1
        sums += rows.dot(rows.T)
        (yy, product), (_, power) = sums[:2, :2] - sums[:2, 2:] * sums[2, :2] / sums[2, 2]
        if power > 1e-12 * sums[1, 1] and sums[2, 2] * product**2 > needed * yy * power:
            return True
    return not problem.record.is_driven  # there is nothing to follow but a level
