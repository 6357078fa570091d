"""Accuracy where no formula gives it: for a biased method, and under coloured noise."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import cast

import numpy as np

from symwiener.criteria.criterion import Criterion, Options, Plan
from symwiener.criteria.methods import method_named
from symwiener.criteria.summed import Summed, total_spread
from symwiener.errors import FitError
from symwiener.fitting.covariance import Uncertainty, measured_curvature, uncertainty
from symwiener.fitting.estimate import has_settled
from symwiener.fitting.space import Coordinates, Space
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread, invert, long_run_covariance, measured_bread
from symwiener.numeric.solver import Evaluation, Solution
from symwiener.studies.accuracy.expected import Expected
from symwiener.studies.accuracy.serial import reach_of, serial_meat
from symwiener.symbolic.pieces import split
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem
from symwiener.system.record import Experiment, Record
from symwiener.system.simulation import Simulator

LENGTH = 2**15
_SEED = (2015, 2018)  # with a user's own, the noise would repeat a given input
_SLOW = 500  # samples to settle, past which a record is longer
_LONGEST = 128  # times the length
_MANY_REPEATS, _MOST_REPEATS = 500, 3000
_SECANT_SAMPLES = 1000

Control = tuple[Spread, Spread]  # of a like figure: exactly, and as the record has it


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
        self.reach = max(map(reach_of, (truth.v, truth.e)))
        is_slow = truth.warm_up + getattr(truth.input, "warm_up", 0) > _SLOW
        times = 8 if is_slow or self.method.is_indirect else 1  # which has no control
        if self.system.has_coloured_noise:  # enough windows, however wide, and more for heavy tails
            is_unweighted = name in ("oe", "pem-unweighted")
            times = max(2 * times, max(self.reach // 2, 4) * (4 if is_unweighted else 1))
        samples = min(times, _LONGEST) * length
        self.u, self.m = truth.drive(self.rng, samples)
        self.repeats = 1 if truth.law else min(-(-samples // truth.n), _MOST_REPEATS)
        if self.method.is_indirect and self.repeats >= _MANY_REPEATS:  # each is a single draw
            self.repeats = _MOST_REPEATS
        if truth.law and self.system.order:  # from the state that the criteria will assume
            problem = Problem(self.system, Record((Experiment(self.u, self.m),)))
            self.m[problem.skipped :] = np.concatenate([b.m for b in problem.blocks(self.theta)])

    def limit(self, plan: Plan) -> tuple[Array, Uncertainty]:
        """Where the estimates converge, and their covariance at the length of the plan."""
        size = self.system.size
        find = self._biased if self.method.is_biased else self._consistent
        point, spread, controls = find(plan)
        cov, confounded = uncertainty(spread, size)
        for control in controls:
            cov = _scaled(cov, *(uncertainty(one, size).cov for one in control))
        return point[:size], Uncertainty(cov * len(self.u) / plan.n, confounded)

    def _consistent(self, plan: Plan) -> tuple[Array, Spread, list[Control]]:
        """The control is the covariance that the method would have under white noise."""
        runs, seen = self._noisy(), list[Evaluation]()
        criterion = next(runs)
        at = np.pad(self.space.clip(self.theta), (0, criterion.size - self.system.size))

        def evaluated() -> Iterator[Criterion]:
            for one in chain([criterion], runs):
                if (here := one(at)) is None:
                    raise FitError(f"The criterion of {self.method.title} is not finite here.")
                seen.append(here)
                yield one

        if not isinstance(criterion, Summed):
            meats = [one.measured_meat(at, seen[-1], is_wrong=False) for one in evaluated()]
            bread, meat = np.mean([here.information for here in seen], 0), np.mean(meats, 0)
            if self.repeats >= _MANY_REPEATS:  # their own spread, which no window cuts short
                errors = [invert(here.information).matrix @ here.score for here in seen]
                meat = np.atleast_2d(np.cov(bread @ np.transpose(errors)))
            return self.theta, Spread(bread, meat), []
        meat, squares = serial_meat((_scores(one, at) for one in evaluated()), self.reach)
        bread = np.mean([here.information for here in seen], 0)
        if plan.law:
            exact = self.method.asymptotics(self.system, self.theta, plan, self.options)
            exact = self._for_record(exact, plan)
        else:
            exact = criterion.spread(at, Evaluation(None, 0 * at, bread))
        return self.theta, Spread(bread, meat), [(exact, Spread(bread, squares))]

    def _biased(self, plan: Plan) -> tuple[Array, Spread, list[Control]]:
        """The control is the covariance that the noise alone would give at the truth."""
        system, mean = self.system, moments_of(self.system).mean
        own, start = self._criterion(mean(self.m, *self.theta)[0] + np.zeros_like(self.m))
        assert isinstance(own, Summed)
        problem, theta = own.problem, start[: system.size]
        rule = Expected(own.rule, self.theta, [self.m[s.start : s.stop] for s in problem.spans])
        limit = self.space.solve(criterion := Summed(problem, rule, start), start, tolerance=0.01)
        if limit is None or not has_settled(limit, self.method):
            raise FitError(f"The estimates of {self.method.title} do not settle at any value here.")
        point, bread, controls = limit.point, self._bread(criterion, limit), []
        # What a random input puts in the scores varies from one record to the next.
        drift = long_run_covariance(criterion.scores(limit.last_tried)) if plan.law else 0
        meat = total_spread(rule, point[: system.size], problem.blocks(point)).meat + drift
        if system.has_coloured_noise:
            runs = (
                map(np.subtract, _scores(one, point), _scores(criterion, point))
                for one in self._noisy()
            )
            serial, squares = serial_meat(runs, self.reach)
            controls.append((Spread(bread, meat), Spread(bread, squares + drift)))
            meat = serial + drift
        if plan.law:
            (points,) = plan.blocks()
            points = points._replace(y=mean(points.m, *self.theta)[0])
            exact = Expected(own.rule, self.theta, [points.m]).expected(theta, points)
            sampled = total_spread(rule, theta, problem.blocks(theta))
            controls.append((self._for_record(exact, plan), sampled))
        return point, Spread(bread, meat), controls

    def _for_record(self, spread: Spread, plan: Plan) -> Spread:
        return Spread(spread.bread, spread.meat * plan.n / len(self.u))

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

    def _noisy(self) -> Iterator[Criterion]:
        for _ in range(self.repeats):
            yield self._criterion(self.truth.measure(self.rng, self.m))[0]

    def _criterion(self, y: Array) -> tuple[Criterion, Array]:
        """With its weights fixed at the truth, so that all criteria have the same scale."""
        record = Record((Experiment(self.u, y),))
        problem = Problem(self.system, record, from_rest=not self.truth.law)
        first = problem.point(self.space.clip(self.theta))
        return self.method.criterion(problem, first, self.options), first


def _scores(criterion: Criterion, point: Array) -> Iterator[Array]:
    """Those of each sample, a block at a time."""
    rule, problem = cast(Summed, criterion).rule, cast(Summed, criterion).problem
    for block in problem.blocks(point):
        yield block.sums(problem.system.static, rule(point[: problem.system.size], block).scores, 1)


def _scaled(matrix: Array, exact: Array, sampled: Array) -> Array:
    """Stretched along each parameter as `sampled` must be to match `exact`."""
    ratios = np.sqrt(exact.diagonal() / sampled.diagonal())
    ratios = np.where(np.isfinite(ratios) & (ratios > 0), ratios, 1)
    return ratios[:, None] * matrix * ratios
