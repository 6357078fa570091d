"""Accuracy where no formula gives it: for a biased method, and under coloured noise."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from symwiener.criteria.criterion import Criterion, Options, Plan
from symwiener.criteria.methods import method_named
from symwiener.criteria.summed import Summed, total_spread
from symwiener.errors import FitError
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.coordinates.variances import Variances
from symwiener.fitting.solve import has_settled
from symwiener.numeric.arrays import Array
from symwiener.numeric.long_run import long_run_covariance
from symwiener.numeric.sandwich import Spread, invert, measured_bread, sandwich, stretched
from symwiener.numeric.solver import Evaluation, Solution
from symwiener.studies.accuracy.expected import Expected
from symwiener.symbolic.pieces import split
from symwiener.system.moments import moments_of
from symwiener.system.noise import Noise
from symwiener.system.predictor import Filter
from symwiener.system.problem import Problem
from symwiener.system.simulation import Simulator

LENGTH = 2**15
_SEED = (2015, 2018)  # with a user's own, the noise would repeat a given input
_SLOW = 500  # samples to settle, past which a record is longer
_LONGEST = 128  # times the length
_MOST_REPEATS = 3000
_TAIL = 0.03  # of an impulse response, which lies beyond its reach
_SECANT_SAMPLES = 1000

Control = tuple[Spread, Spread]  # of a like figure: exactly, and as the record has it


class LongRecord:
    """A multiple of `length` samples from a law, or a given input applied again and again.

    A record misses the tails of its law, and that is most of its sampling error. So each figure is
    scaled by the error that the record makes in a like figure for which there is a formula.
    """

    def __init__(
        self, variances: Variances, truth: Simulator, name: str, options: Options, length: int
    ) -> None:
        self.system, self.truth, self.options = variances.system, truth, options
        self.method = method_named(name)
        self.method.require_stationary(self.system)
        self.theta, self.rng = variances.inverse(truth.theta), np.random.default_rng(_SEED)
        self.space = Space.of(variances, None).above(np.maximum(self.theta, 1e-8), 1e-8)
        self.reach = max(map(_reach, (truth.v, truth.e)))
        is_slow = truth.warm_up + max(getattr(one, "warm_up", 0) for one in truth.sources) > _SLOW
        times = 8 if is_slow or self.method.is_indirect else 1  # which has no control
        if self.system.has_coloured_noise:  # many correlation times, and more for heavy tails
            is_unweighted = name in ("oe", "pem-unweighted")
            times = max(2 * times, max(self.reach // 2, 4) * (4 if is_unweighted else 1))
        if self.method.filters(self.system):  # whose scores are uncorrelated
            times = 8 if is_slow else 4
        samples = min(times, _LONGEST) * length
        # Given inputs start from rest, and their first `lead` samples have no output.
        self.u = truth.drive(self.rng, samples)[0] if truth.law else truth.inputs(self.rng, truth.n)
        self.lead = 0 if truth.law else truth.warm_up
        self.repeats = 1 if truth.law else min(-(-samples // truth.n), _MOST_REPEATS)
        m = self.system.dynamics.response(self.theta, self.u, self.u.first if truth.law else 0)
        self.m = m[self.lead :]

    def limit(self, plan: Plan) -> tuple[Array, Spread]:
        """Where the estimates converge, and their bread and meat at the length of the plan."""
        if self.method.filters(self.system):
            information = self._information(plan.n)
            return self.theta, Spread(information, information)
        find = self._biased if self.method.is_biased else self._consistent
        point, spread, controls = find(plan)
        cov = _covariance(spread)
        for control in controls:
            exact, sampled = (_covariance(one).diagonal() for one in control)
            ratios = exact / sampled
            cov = stretched(
                cov, cov.diagonal() * np.where(np.isfinite(ratios) & (ratios > 0), ratios, 1)
            )
        return point, Spread(spread.bread, sandwich(spread.bread, cov) * len(self.m) / plan.n)

    def _information(self, n: int) -> Array:
        """Fisher's in n samples, as the mean square of the filter's scores.

        The filter starts afresh every n samples, since under slow noise the first says the most.
        """
        at = self.space.clip(self.theta)
        run, total = Filter(self.system, at, scores=True), np.zeros((len(at), len(at)))
        problem = self._problem(np.zeros(len(self.m)))
        for _ in range(self.repeats):
            starts = range(n, len(self.m), n) if self.system.drifts else []  # each from zero
            y = np.hstack([self.truth.measure(self.rng, m) for m in np.split(self.m, starts)])
            for block in problem.blocks(at):
                times = problem.times_of(block.number) - self.lead
                found = run(times % n, times % n == 0, np.vstack((block.m, block.dm)), y[times])
                total += found.log_density[1:].dot(found.log_density[1:].T)
        return total * n / (self.repeats * len(self.m))

    def _consistent(self, plan: Plan) -> tuple[Array, Spread, list[Control]]:
        """The control is the covariance that the method would have under white noise."""
        at, breads = self.space.clip(self.theta), []

        def scores(criterion: Criterion) -> Iterator[Array]:
            if (here := criterion(at)) is None:
                raise FitError(f"The criterion of {self.method.title} is not finite here.")
            breads.append(here.information)
            # An indirect method weighs each run afresh, so each is put on the scale of the first.
            rescale = breads[0].dot(invert(here.information).matrix)
            found = criterion.scores(at, here)
            return map(rescale.dot, found) if self.method.is_indirect else found

        runs = self._noisy()
        first = scores(criterion := next(runs))
        parts = chain(first, chain.from_iterable(map(scores, runs)))
        meat, squares = self._meat(parts, breads[0], self.repeats)
        if self.method.is_indirect:
            return self.theta, Spread(breads[0], meat), []
        spread = Spread(bread := np.mean(breads, 0), meat)
        if plan.law:
            exact = self.method.asymptotics(self.system, self.theta, plan, self.options)
            exact = self._for_record(exact, plan)
        else:
            exact = criterion.spread(at, Evaluation(None, 0 * at, bread))
        return self.theta, spread, [(exact, Spread(bread, squares))]

    def _biased(self, plan: Plan) -> tuple[Array, Spread, list[Control]]:
        """The control is the covariance that the noise alone would give at the truth."""
        system, mean, theta = self.system, moments_of(self.system).mean, self.space.clip(self.theta)
        own = self._criterion(mean(self.m, *self.theta)[0] + np.zeros_like(self.m))
        assert isinstance(own, Summed)
        problem = own.problem
        signals = [self.m[problem.times_of(one.number) - self.lead] for one in problem.windows]
        rule = Expected(own.rule, self.theta, signals)
        limit = self.space.solve(criterion := Summed(problem, rule, theta), theta, tolerance=0.01)
        if limit is None or not has_settled(limit):
            raise FitError(f"The estimates of {self.method.title} do not settle at any value here.")
        point, here, bread, controls = (
            limit.point,
            limit.evaluation,
            self._bread(criterion, limit),
            [],
        )
        # What a random input puts in the scores varies from one record to the next.
        drift = self._meat(criterion.scores(limit.last_tried, here), bread, 1)[0] if plan.law else 0
        meat = total_spread(rule, point, problem.blocks(point)).meat + drift
        if system.has_coloured_noise:
            runs = (
                map(np.subtract, one.scores(point, here), criterion.scores(point, here))
                for one in self._noisy()
            )
            serial, squares = self._meat(chain.from_iterable(runs), bread, self.repeats)
            controls.append((Spread(bread, meat), Spread(bread, squares + drift)))
            meat = serial + drift
        if plan.law:
            (points,) = plan.blocks()
            points = points._replace(y=mean(points.m, *self.theta)[0])
            exact = Expected(own.rule, self.theta, [points.m]).expected(theta, points)
            sampled = total_spread(rule, theta, problem.blocks(theta))
            controls.append((self._for_record(exact, plan), sampled))
        return point, Spread(bread, meat), controls

    def _meat(self, scores: Iterable[Array], bread: Array, runs: int) -> tuple[Array, Array]:
        """For one run: the covariance of the summed scores, and the part from each sample alone."""
        influence, squares = invert(bread).matrix, np.zeros_like(bread)

        def errors() -> Iterator[Array]:
            for part in scores:
                np.add(squares, part.dot(part.T), squares)
                yield influence.dot(part)

        reach = None if self.truth.law else self.reach + 1  # or else the input has a memory too
        cov = long_run_covariance(errors(), runs * len(self.m), reach)
        return sandwich(bread, cov) / runs, squares / runs

    def _for_record(self, spread: Spread, plan: Plan) -> Spread:
        return Spread(spread.bread, spread.meat * plan.n / len(self.m))

    def _bread(self, criterion: Summed, at: Solution) -> Array:
        """Steps are two-sided where they are long: on a short input, or to cross a kink often."""
        pieces, here = split(self.system.model.sensor), at.evaluation
        is_smooth = self.truth.law and not (pieces.edges or pieces.lattice)
        scale = here.unit * (1 if is_smooth else max(len(self.m) / _SECANT_SAMPLES, 4))

        def score(side: int, step: Array) -> Array | None:
            point = at.last_tried + side * step
            there = criterion(point) if self.space.holds(point) else None
            return None if there is None else side * there.score / scale

        breads = [
            measured_bread(
                partial(score, side), side * here.score / scale, here.information / scale
            )
            for side in ((1,) if is_smooth else (1, -1))
        ]
        return scale * np.mean(breads, 0)

    def _noisy(self) -> Iterator[Criterion]:
        for _ in range(self.repeats):
            yield self._criterion(self.truth.measure(self.rng, self.m))

    def _criterion(self, y: Array) -> Criterion:
        """With its weights fixed at the truth, so that all criteria have the same scale."""
        return self.method.criterion(self._problem(y), self.space.clip(self.theta), self.options)

    def _problem(self, y: Array) -> Problem:
        record = self.truth.record(self.u, y)
        return Problem(self.system, record, "steady" if self.truth.law else "rest")


def _covariance(spread: Spread) -> Array:
    return sandwich(invert(spread.bread).matrix, spread.meat)


def _reach(noise: Noise) -> int:
    """The lag within which the noise has most of its correlation."""
    total = np.abs(noise.impulse_response()).cumsum()
    return int(total.searchsorted((1 - _TAIL) * total[-1]))
