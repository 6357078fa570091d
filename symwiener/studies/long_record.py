"""Accuracy where no formula gives it: for a biased method, and under coloured noise."""

import numpy as np

from symwiener.errors import FitError
from symwiener.estimators.criterion import Options
from symwiener.estimators.estimate import Uncertainty, measured_spread, uncertainty
from symwiener.estimators.methods import Method
from symwiener.estimators.moments import moments_of
from symwiener.estimators.problem import Problem
from symwiener.estimators.record import Experiment, Record
from symwiener.estimators.simulation import Simulator
from symwiener.estimators.space import Coordinates, Space
from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import Solution

LENGTH = 2**19


def long_record_limit(
    view: Coordinates, truth: Simulator, method: Method, options: Options, length: int
) -> tuple[Array, Uncertainty]:
    """Where the estimates converge, and their covariance at the truth's own length."""
    system, rng = view.working, np.random.default_rng(0)
    theta = view.to_working(truth.theta)
    space = Space.of(view, None).above(1e-8 * np.maximum(theta, 1e-8))
    u, m = truth.drive(rng, length)

    def problem(*outputs: Array) -> Problem:
        record = Record(tuple(Experiment(u, y) for y in outputs))
        return Problem(system, record, from_rest=truth.law is None)

    biased = method.approximation != "exact"
    if biased:
        # These scores are quadratic in y, so the two outputs μ ± √C average the noise exactly.
        mean, variance = moments_of(system).values(m, *theta)
        averaged = problem(mean + np.sqrt(variance), mean - np.sqrt(variance))
        start = averaged.point(space.clip(theta))
        limit = space.solve(method.criterion(averaged, start, options), start)
        if limit is None or not limit.converged:
            raise FitError(f"The estimates of {method.title} do not settle at any value here.")
        theta = limit.point[: system.size]
    noisy = problem(truth.measure(rng, m))
    point = noisy.point(space.clip(theta))
    criterion = method.criterion(noisy, point, options)
    point = point[: criterion.size]
    if (here := criterion(point)) is None:
        raise FitError(f"The criterion of {method.title} cannot be evaluated at these values.")
    spread = measured_spread(criterion, Solution(point, point, here, True), space, bread=biased)
    cov, confounded = uncertainty(spread, system.size)
    return theta, Uncertainty(cov * len(u) / truth.n, confounded)
