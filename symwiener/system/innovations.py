"""Under noise with memory, the errors that should be white are those of the one-step forecast."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, joined
from symwiener.numeric.likelihood.channel import QUICK
from symwiener.system.predictor import FreeResponse, along, depth_for_fitting
from symwiener.system.problem import Problem
from symwiener.system.residuals import (
    Errors,
    ErrorTests,
    Linearised,
    errors_by_block,
    tests_of,
)


class Innovations(NamedTuple):
    errors: Errors
    d_mean: Array
    d_variance: Array


def innovations(
    problem: Problem, point: Array, *, gradients: bool = False, depth: float = QUICK
) -> Iterator[Innovations]:
    """By block. They are zero where an unknown state takes up the whole error."""
    free = FreeResponse.of(problem, point)
    forecasts = along(problem, point, free, scores=gradients, horizon=1, depth=depth)
    marginals = errors_by_block(problem, point)
    for window, ahead, marginal in zip(problem.windows, forecasts, marginals, strict=True):
        mean, variance = ahead.mean, ahead.variance
        counts = ~(variance[0] > 2 * marginal.variances.max()) if free else 1.0
        errors = Errors((window.y - mean[0]) * counts, variance[0] * counts, marginal.floor)
        yield Innovations(errors, mean[1:] * counts, variance[1:] * counts)


def innovation_tests(problem: Problem, point: Array) -> ErrorTests:
    parts = innovations(problem, point, depth=depth_for_fitting(problem.n))
    return tests_of((part.errors for part in parts), problem.n, 0)


def linearised_innovations(problem: Problem, point: Array) -> Linearised:
    """Its m leaves out the estimated states, since those know of the errors to come."""
    whole = Linearised.of(problem, problem.point(point[: problem.system.size]))
    parts, samples = [], 0
    for errors, d_mean, d_variance in innovations(problem, point, gradients=True):
        deviation = np.sqrt(tempered := errors.tempered)
        own = deviation, errors.variances / tempered, errors.scaled
        parts.append(np.vstack((*own, d_mean / deviation, d_variance / tempered)))
        if (samples := samples + len(deviation)) == len(whole.times):
            break
    rows = joined(parts)
    forecasts = problem.record.joined.y[whole.times] - rows[0] * rows[2]
    return Linearised(*whole._replace(mean=forecasts)[:4], *rows[:3], *np.split(rows[3:], 2))
