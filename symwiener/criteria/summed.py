"""A criterion that works sample by sample, summed over a record."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import add

import numpy as np

from symwiener.criteria.criterion import Rule, Test
from symwiener.criteria.states import StateSums, StateVolume, following, on_head
from symwiener.display.progress import track
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread, is_regular, with_exact_null_space
from symwiener.numeric.solver import Evaluation
from symwiener.system.block import Block, Pairs
from symwiener.system.problem import Problem
from symwiener.system.residuals import Errors


class Summed:
    """A rule summed over the blocks of a problem, at the likeliest initial states.

    Their prior lies about the point `first`, so that it steadies a hidden state and pulls on no
    other. With no such point it is flat.
    """

    def __init__(self, problem: Problem, rule: Rule, first: Array | None) -> None:
        self.problem, self.rule, self.size = problem, rule, problem.size
        self._precision, self._centre = 0.0, np.zeros(problem.states)
        if problem.states and first is not None:
            self._precision = problem.state_deviation(first) ** -2
            self._centre = first[problem.system.size :]

    def __call__(self, point: Array) -> Evaluation | None:
        problem, rule, static = self.problem, self.rule, self.problem.system.static
        theta, states = point[: problem.system.size], point[problem.system.size :] - self._centre
        own, expected = (StateSums(problem), StateSums(problem)) if problem.states else (None, None)
        parts, has_cost = [], True
        for block in self._blocks(point):
            terms = rule(theta, block)
            has_cost, weighted_unit = terms.cost is not None, terms.unit * len(block.y)
            score, information = block.total(static, terms.scores), block.gram(static, terms.pairs)
            parts.append((terms.cost or 0.0, score, information, weighted_unit))
            if block.head and own and expected:
                pairs, samples = on_head(block, terms.pairs), block.head.samples
                own.add(block, pairs)
                curvature = rule.curvature(theta, block.part(samples), pairs)
                expected.add(block, curvature, terms.scores[0, samples])
        cost, score, information, unit = (reduce(add, part) for part in zip(*parts, strict=True))
        unit, nuisance = unit / problem.n, None
        if own and expected:
            nuisance = expected.nuisance(states, precision := self._precision * unit)
            cost += precision * states.dot(states) / 2
            score += nuisance.score.dot(nuisance.follow)
            information = own.reduced(information, nuisance.follow, precision)
        return Evaluation(cost if has_cost else None, score, information, unit, nuisance)

    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        if self.rule.is_efficient:
            return Spread(evaluation.information, evaluation.information)
        theta = point[: self.problem.system.size]
        bread, meat = total_spread(self.rule, theta, self._following(point, evaluation))
        if not (nuisance := evaluation.nuisance):
            return Spread(bread, meat)
        # The prior counts as one more measurement of each state, in the criterion's own units.
        prior = self._precision * evaluation.unit * nuisance.follow.T.dot(nuisance.follow)
        return Spread(bread + prior, meat + prior * evaluation.unit)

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

    def _following(self, point: Array, evaluation: Evaluation) -> Iterator[Block]:
        return (following(block, evaluation) for block in self._blocks(point))

    def _blocks(self, point: Array) -> Iterator[Block]:
        blocks, count = self.problem.blocks(point), len(self.problem.windows)
        return track(blocks, count, "Fitting") if count > 1 else blocks


class Marginal(Summed):
    """The same with the states integrated out."""

    def __init__(self, problem: Problem, rule: Rule, first: Array) -> None:
        super().__init__(problem, rule, first)
        self._volume = StateVolume(0.0, {}, 0.0)
        if problem.states:
            self._volume = StateVolume.of(problem, first, self._precision**-0.5)

    def __call__(self, point: Array) -> Evaluation | None:
        here = super().__call__(point)
        if here is None or here.cost is None or not self._volume.constant:
            return here
        return here._replace(cost=here.cost + self._volume.constant)

    def _blocks(self, point: Array) -> Iterator[Block]:
        blocks, leverages = super()._blocks(point), self._volume.leverages
        return (
            (b._replace(leverage=leverages.get(b.number)) for b in blocks) if leverages else blocks
        )


def total_spread(rule: Rule, theta: Array, blocks: Iterable[Block]) -> Spread:
    parts = zip(*(rule.expected(theta, block) for block in blocks), strict=True)
    return Spread(*(reduce(add, part) for part in parts))
