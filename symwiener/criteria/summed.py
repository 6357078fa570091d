"""A criterion that works sample by sample, summed over a record."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import add

import numpy as np

from symwiener.criteria.criterion import Rule, Test
from symwiener.criteria.states import StateSums, StateVolume, following, on_head
from symwiener.display.progress import track
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import (
    Spread,
    confounded_groups,
    invert,
    is_regular,
    with_exact_null_space,
)
from symwiener.numeric.solver import Evaluation
from symwiener.system.block import Block, Leverage, Pairs
from symwiener.system.problem import Problem
from symwiener.system.residuals import Errors


class Summed:
    """A rule summed over the blocks of a problem, at the likeliest initial states, or `integrated`.

    Their prior lies about the point `first`, so that it steadies a hidden state and pulls on no
    other. With no such point it is flat. The parameters that are `held` never move.
    """

    def __init__(
        self,
        problem: Problem,
        rule: Rule,
        first: Array | None,
        *,
        integrated: bool = False,
        held: Sequence[int] = (),
    ) -> None:
        self.problem, self.rule, self.size = problem, rule, problem.size
        self._precision, self._centre = 0.0, np.zeros(problem.states)
        self._constant, self._leverages = 0.0, dict[int, Leverage]()
        if problem.states and first is not None:
            deviation = problem.state_deviation(first)
            self._precision, self._centre = deviation**-2, problem.visible_states(first)
            if integrated:
                _, self._leverages, self._constant = StateVolume.of(problem, first, deviation)
        # Confounded parameters leave an estimating function with more equations than unknowns,
        # and no cost to keep it from wandering, so one of each group is held.
        self._held = list(held)
        if not rule.has_cost and first is not None and (visible := self.visible(first)) is not None:
            groups = confounded_groups(invert(visible).null_space)
            self._held += [group[-1] for group in groups if len(group) > 1]

    def __call__(self, point: Array) -> Evaluation | None:
        problem, rule, system = self.problem, self.rule, self.problem.system
        theta, total = point[: system.size], None
        sums = (StateSums(problem), StateSums(problem)) if problem.states else None
        for block in self._blocks(point):
            cost, scores, pairs, unit = rule(theta, block)
            score, information = (
                block.total(system.static, scores),
                block.gram(system.static, pairs),
            )
            part = Evaluation(cost, score, information, unit * len(block.y) / problem.n)
            total = _added(total, part) if total else part
            if sums and block.head:
                pairs, samples = on_head(block, pairs), block.head.samples
                sums[0].add(block, pairs)
                curvature = rule.curvature(theta, block.part(samples), pairs)
                sums[1].add(block, curvature, scores[0, samples])
        total = self._without_states(total, point, *sums) if total and sums else total
        if total and self._held:
            total.score[self._held] = 0
            self._without_held(total.information)
        return total

    def _without_states(
        self, total: Evaluation, point: Array, own: StateSums, expected: StateSums
    ) -> Evaluation:
        cost, score, information, unit, _ = total
        states, precision = point[len(score) :] - self._centre, self._precision * unit
        nuisance = expected.nuisance(states, precision)
        return Evaluation(
            None if cost is None else cost + precision * states.dot(states) / 2 + self._constant,
            score + nuisance.score.dot(nuisance.follow),
            own.reduced(information, nuisance.follow, precision),
            unit,
            nuisance,
        )

    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        if self.rule.is_efficient:
            return Spread(evaluation.information, evaluation.information)
        theta = point[: self.problem.system.size]
        bread, meat = total_spread(self.rule, theta, self._following(point, evaluation))
        prior = np.zeros_like(bread)
        if nuisance := evaluation.nuisance:  # it counts as one more measurement of each state
            prior = self._precision * evaluation.unit * nuisance.follow.T.dot(nuisance.follow)
        return Spread(self._without_held(bread + prior), meat + prior * evaluation.unit)

    def scores(self, point: Array, evaluation: Evaluation) -> Iterator[Array]:
        system = self.problem.system
        for block in self._following(point, evaluation):
            jet = self.rule(point[: system.size], block).scores
            yield block.chain(system.static, jet[0], jet[1:])

    def loadings(self, point: Array, evaluation: Evaluation) -> Iterator[tuple[Array, Array]]:
        system, theta = self.problem.system, point[: self.problem.system.size]
        for block in self._following(point, evaluation):
            errors, jet = Errors.of(self.problem, theta, block), self.rule.loading(theta, block)
            jet = jet * np.sqrt(errors.variances)
            yield block.chain(system.static, jet[0], jet[1:]), errors.scaled

    def visible(self, point: Array) -> Array | None:
        rule, system = self.rule, self.problem.system
        if not self.problem.states and not system.static:
            return None
        theta = point[: system.size]
        lesser = self._without_prior(point, lambda block: rule.exact_information(theta, block))
        if is_regular(lesser):
            return None
        own = self._without_prior(point, lambda block: rule(theta, block).pairs)
        return with_exact_null_space(own, lesser)

    def tests(self, point: Array) -> Sequence[Test]:
        return ()

    def _without_prior(self, point: Array, pairs_of: Callable[[Block], Pairs]) -> Array:
        problem, sums = self.problem, StateSums(self.problem)
        information = np.zeros((problem.system.size,) * 2)
        for block in self._blocks(point):
            information += block.gram(problem.system.static, pairs := pairs_of(block))
            if block.head:
                sums.add(block, on_head(block, pairs))
        if not problem.states:
            return information
        follow = sums.nuisance(point[problem.system.size :], 0.0).follow
        reduced = sums.reduced(information, follow, 0.0)
        is_left = reduced.diagonal() > 1e-12 * information.diagonal()  # or it is only rounding
        return reduced * is_left * is_left[:, None]

    def _without_held(self, information: Array) -> Array:
        information[self._held] = information[:, self._held] = 0
        return information

    def _following(self, point: Array, evaluation: Evaluation) -> Iterator[Block]:
        return (following(block, evaluation) for block in self._blocks(point))

    def _blocks(self, point: Array) -> Iterator[Block]:
        blocks, count = self.problem.blocks(point), len(self.problem.windows)
        if self._leverages:
            blocks = (
                block._replace(leverage=self._leverages.get(block.number)) for block in blocks
            )
        return track(blocks, count, "Fitting") if count > 1 else blocks


def _added(one: Evaluation, other: Evaluation) -> Evaluation:
    cost = None if one.cost is None or other.cost is None else one.cost + other.cost
    return Evaluation(cost, *map(add, one[1:4], other[1:4]))


def total_spread(rule: Rule, theta: Array, blocks: Iterable[Block]) -> Spread:
    parts = zip(*(rule.expected(theta, block) for block in blocks), strict=True)
    return Spread(*(reduce(add, part) for part in parts))
