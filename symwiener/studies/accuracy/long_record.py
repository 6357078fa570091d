"""Accuracy where no formula gives it: for a biased method, and under coloured noise."""

from collections.abc import Iterator
from functools import partial
from typing import cast

import numpy as np

from symwiener.errors import FitError
from symwiener.estimators.covariance import Uncertainty, measured_curvature, uncertainty
from symwiener.estimators.criterion import Criterion, Options, Plan
from symwiener.estimators.estimate import has_settled
from symwiener.estimators.methods import method_named
from symwiener.estimators.moments import moments_of
from symwiener.estimators.problem import Problem
from symwiener.estimators.record import Experiment, Record
from symwiener.estimators.simulation import Simulator
from symwiener.estimators.space import Coordinates, Space
from symwiener.estimators.summed import MAX_SCORES, Summed, total_spread
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread, long_run_covariance, measured_bread
from symwiener.numeric.solver import Evaluation, Solution
from symwiener.studies.accuracy.expected import Expected
from symwiener.symbolic.pieces import split

LENGTH = 2**15
_SEED = (2015, 2018)  # with a user's own, the noise would repeat a given input
_SLOW = 500  # samples to settle, past which a record is longer
_MOST_REPEATS = 500
_SECANT_SAMPLES = 1000


class LongRecord:
    """A multiple of `length` samples from a law, or a given input applied again and again.

    A record misses the tails of its law, and that is most of its sampling error. So each figure is
    scaled by the error that the record makes in a like figure for which there is a formula.
    """

    def __init__(
        self, view: Coordinates, truth: Simulator, name: str, options: Options, length: int
    ) -> None:
        self.system, self.truth, self.options = view.working, truth, options
        self.method = method_named(name)
        self.theta, self.rng = view.to_working(truth.theta), np.random.default_rng(_SEED)
        self.space = Space.of(view, None).above(1e-8 * np.maximum(self.theta, 1e-8))
        length *= 1 + self.system.has_coloured_noise
        sources = (truth, truth.input, truth.v, truth.e)
        is_slow = sum(getattr(one, "warm_up", 0) for one in sources) > _SLOW
        if is_slow or name.startswith("ii"):  # indirect inference has no control
            length *= 8
        self.u, self.m = truth.drive(self.rng, length)
        length *= 2 if truth.n <= MAX_SCORES else 16  # past which scores are pooled
        self.repeats = 1 if truth.law else np.clip(length // truth.n, 2, _MOST_REPEATS)

    def limit(self, plan: Plan) -> tuple[Array, Uncertainty]:
        """Where the estimates converge, and their covariance at the length of the plan."""
        size = self.system.size
        point, spread, control = (self._biased if self.method.is_biased else self._consistent)(plan)
        cov, confounded = uncertainty(spread, size)
        if control:
            exact, sampled = (uncertainty(one, size).cov for one in control)
            cov = _scaled(cov, exact * plan.n / len(self.u), sampled)
        return point[:size], Uncertainty(cov * len(self.u) / plan.n, confounded)

    def _consistent(self, plan: Plan) -> tuple[Array, Spread, list[Spread]]:
        """The control is the covariance that the method would have under white noise."""
        breads, parts = [], []
        for criterion, first in self._noisy():
            if (here := criterion(at := first[: criterion.size])) is None:
                raise FitError(f"The criterion of {self.method.title} is not finite here.")
            breads.append(here.information)
            if isinstance(criterion, Summed):
                parts.append(criterion.scores(at))
            else:
                parts.append(criterion.measured_meat(at, here, is_wrong=False))
        bread = np.mean(breads, 0)
        if not isinstance(criterion, Summed):
            return self.theta, Spread(bread, np.mean(parts, 0)), []
        white = criterion.spread(at, Evaluation(None, 0 * at, bread))
        spread = Spread(bread, _serial_meat(parts, white.meat, criterion.problem.n))
        if not plan.law:
            return self.theta, spread, []
        exact = self.method.asymptotics(self.system, self.theta, plan, self.options)
        return self.theta, spread, [exact, white]

    def _biased(self, plan: Plan) -> tuple[Array, Spread, list[Spread]]:
        """The control is the covariance that the noise alone would give at the truth."""
        system, mean = self.system, moments_of(self.system).mean
        own, start = self._criterion(mean(self.m, *self.theta)[0] + np.zeros_like(self.m))
        assert isinstance(own, Summed)
        problem, theta = own.problem, start[: system.size]
        rule = Expected(own.rule, self.theta, [self.m[s.start : s.stop] for s in problem.spans])
        limit = self.space.solve(criterion := Summed(problem, rule, start), start, tolerance=0.01)
        if limit is None or not has_settled(limit, self.method):
            raise FitError(f"The estimates of {self.method.title} do not settle at any value here.")
        point, drift = limit.point, criterion.scores(limit.last_tried)
        meat = total_spread(rule, point[: system.size], problem.blocks(point)).meat
        if system.has_coloured_noise:
            runs = [cast(Summed, one).scores(point) for one, _ in self._noisy()]
            meat = _serial_meat(runs, meat + drift.dot(drift.T), problem.n)
        elif plan.law:  # what the input puts in the scores varies from one record to the next
            meat = meat + long_run_covariance(drift)
        spread = Spread(self._bread(criterion, limit), meat)
        if not plan.law:
            return point, spread, []
        (points,) = plan.blocks()
        points = points._replace(y=mean(points.m, *self.theta)[0])
        exact = Expected(own.rule, self.theta, [points.m]).expected(theta, points)
        return point, spread, [exact, total_spread(rule, theta, problem.blocks(theta))]

    def _bread(self, criterion: Summed, at: Solution) -> Array:
        """Steps are two-sided where they are long: on a short input, or to cross a kink often."""
        pieces = split(self.system.model.sensor)
        if self.truth.law and not (pieces.edges or pieces.lattice):
            return measured_curvature(criterion, at, self.space)
        unit, scale = at.evaluation.unit, max(len(self.u) / _SECANT_SAMPLES, 4)

        def score(side: int, step: Array) -> Array | None:
            if not self.space.holds(point := at.last_tried + side * step):
                return None
            return side * criterion.score(point, unit) / (unit * scale)

        origin, expected = 0 * at.point, at.evaluation.information / (unit * scale)
        centre = at.evaluation.score / (unit * scale)
        breads = [
            measured_bread(partial(score, s), origin, s * centre, expected, self.system.size)
            for s in (1, -1)
        ]
        return unit * scale * np.mean(breads, 0)

    def _noisy(self) -> Iterator[tuple[Criterion, Array]]:
        return (self._criterion(self.truth.measure(self.rng, self.m)) for _ in range(self.repeats))

    def _criterion(self, y: Array) -> tuple[Criterion, Array]:
        """With its weights fixed at the truth, so that all criteria have the same scale."""
        record = Record((Experiment(self.u, y),))
        problem = Problem(self.system, record, from_rest=not self.truth.law)
        first = problem.point(self.space.clip(self.theta))
        return self.method.criterion(problem, first, self.options), first


def _serial_meat(runs: list[Array], squares: Array, n: int) -> Array:
    """From the scores of runs of n samples, whose sum of `squares` has a known mean."""
    scores = np.hstack(runs)
    if len(runs) == 1:
        meat = long_run_covariance(scores)
    else:  # End to end they need no short windows, and what the input puts in each does not vary.
        meat = long_run_covariance(scores - np.tile(np.mean(runs, 0), len(runs))) / (len(runs) - 1)
    is_pooled = runs[0].shape[1] < n
    return meat if is_pooled else _scaled(meat, squares, scores.dot(scores.T) / len(runs))


def _scaled(matrix: Array, exact: Array, sampled: Array) -> Array:
    """Stretched along each parameter as `sampled` must be to match `exact`."""
    ratios = np.sqrt(exact.diagonal() / sampled.diagonal())
    ratios = np.where(np.isfinite(ratios) & (ratios > 0), ratios, 1)
    return ratios[:, None] * matrix * ratios
