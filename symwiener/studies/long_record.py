"""Accuracy where no formula gives it: for a biased method, and under coloured noise."""

import numpy as np

from symwiener.errors import FitError
from symwiener.estimators.covariance import Uncertainty, measured_curvature, uncertainty
from symwiener.estimators.criterion import Criterion, Options
from symwiener.estimators.estimate import has_settled
from symwiener.estimators.methods import Method
from symwiener.estimators.moments import moments_of
from symwiener.estimators.problem import Problem
from symwiener.estimators.record import Experiment, Record
from symwiener.estimators.simulation import Simulator
from symwiener.estimators.space import Coordinates, Space
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread, long_run_covariance
from symwiener.numeric.solver import Evaluation

LENGTH = 2**19
_MOST_REPEATS = 500


def long_record_limit(
    view: Coordinates, truth: Simulator, method: Method, options: Options, length: int
) -> tuple[Array, Uncertainty]:
    """Where the estimates converge, and their covariance at the truth's own length.

    A law gives one record of this `length`. A given input is applied again and again from rest.
    """
    system, rng = view.working, np.random.default_rng(0)
    theta = view.to_working(truth.theta)
    space = Space.of(view, None).above(1e-8 * np.maximum(theta, 1e-8))
    u, m = truth.drive(rng, length)

    def criterion(y: Array, theta: Array) -> tuple[Criterion, Array]:
        problem = Problem(system, Record((Experiment(u, y),)), from_rest=truth.law is None)
        point = problem.point(space.clip(theta))
        return (made := method.criterion(problem, point, options)), point[: made.size]

    limit = bread = None
    if method.is_biased:
        # These scores are quadratic in y, so the two outputs μ ± √C average the noise exactly.
        mean, variance = moments_of(system).values(m, *theta)
        (above, start), (below, _) = (
            criterion(mean + s * np.sqrt(variance), theta) for s in (1, -1)
        )
        limit = space.solve(expected := _Mean(above, below), start, tolerance=0.01)
        if limit is None or not has_settled(limit, method):
            raise FitError(f"The estimates of {method.title} do not settle at any value here.")
        theta = limit.point[: system.size]
        bread = measured_curvature(expected, limit, space)

    def noisy() -> tuple[Evaluation, Array]:
        made, point = criterion(truth.measure(rng, m), theta)
        point = limit.point if limit else point
        if (here := made(point)) is None:
            raise FitError(f"The criterion of {method.title} cannot be evaluated at these values.")
        return here, made.measured_meat(point, here, is_wrong=method.is_biased)

    repeats = 1 if truth.law else min(max(length // len(u), 2), _MOST_REPEATS)
    runs, meats = zip(*(noisy() for _ in range(repeats)), strict=True)
    meat, scores = np.mean(meats, 0), np.array([run.scores for run in runs])
    if repeats > 1 and scores.shape[2] > 1:
        # End to end they need no short windows, and what the input puts in each does not vary.
        meat = long_run_covariance(np.hstack(list(scores - scores.mean(0)))) / (repeats - 1)
    bread = np.mean([run.information for run in runs], 0) if bread is None else bread
    cov, confounded = uncertainty(Spread(bread, meat), system.size)
    return theta, Uncertainty(cov * len(u) / truth.n, confounded)


class _Mean:
    """The mean of two criteria on the same input."""

    def __init__(self, first: Criterion, second: Criterion) -> None:
        self.first, self.second, self.size = first, second, first.size

    def __call__(self, point: Array) -> Evaluation | None:
        one, other = self.first(point), self.second(point)
        if one is None or other is None:
            return None
        return Evaluation(
            None if one.cost is None or other.cost is None else (one.cost + other.cost) / 2,
            (one.scores + other.scores) / 2,
            (one.information + other.information) / 2,
            (one.unit + other.unit) / 2,
        )
