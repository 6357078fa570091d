"""A criterion that works sample by sample, summed over a record."""

from collections.abc import Callable, Iterable, Sequence
from itertools import starmap

import numpy as np

from symwiener.criteria.criterion import Rule, Terms, Test
from symwiener.display.progress import track
from symwiener.numeric.arrays import Array, total
from symwiener.numeric.sandwich import Spread, is_regular, long_run_covariance, profiled
from symwiener.numeric.solver import Evaluation
from symwiener.system.block import Block
from symwiener.system.problem import Problem

MAX_SCORES = 65536  # longer records keep sums of neighbours, which have the same long-run variance
_LEAST_GROUP = 32  # shorter sums are slow


class Summed:
    """A rule summed over the blocks of a problem."""

    def __init__(self, problem: Problem, rule: Rule, first: Array, *, efficient: bool = False):
        self.problem, self.rule, self.efficient = problem, rule, efficient
        self.size = problem.size
        self._prior = state_prior(problem, first) if problem.system.order else None
        self._latest: tuple[bytes | None, list[tuple[Block, Terms]]] = None, []

    def __call__(self, point: Array) -> Evaluation | None:
        parts = starmap(self._evaluate, self._terms(point))
        whole = next(parts) if self.problem.is_one_block else self._joined(list(parts))
        if self._prior is None:
            return whole
        cost, score, information, unit = whole
        pull = (prior := self._prior * unit) * point
        information.flat[:: self.size + 1] += prior
        cost = None if cost is None else cost + pull.dot(point) / 2
        return Evaluation(cost, score - pull, information, unit)

    def score(self, point: Array, unit: float) -> Array:
        """Without the work of the information."""
        static = self.problem.system.static
        score = self.problem.assemble(b.total(static, t.scores) for b, t in self._terms(point))
        return score - (0.0 if self._prior is None else self._prior * unit) * point

    def scores(self, point: Array, onto: Array | None = None) -> Array:
        """That of each sample, or of each few on a long record, or its image under a matrix."""
        problem, parts = self.problem, []
        group = max(-(-problem.n // MAX_SCORES), _LEAST_GROUP) if problem.n > MAX_SCORES else 1
        onto = np.eye(self.size) if onto is None else onto
        for block, terms in self._terms(point):
            sums = block.sums(problem.system.static, terms.scores, group)
            parts.append(onto[:, problem.rows(block.number)].dot(sums))
        return np.concatenate(parts, 1)

    def _terms(self, point: Array) -> Iterable[tuple[Block, Terms]]:
        """A short record keeps those at the last point, where its covariance is then found."""
        problem = self.problem
        theta = point[: problem.system.size]
        if len(problem.batches) > 1:
            blocks = track(problem.blocks(point), len(problem.batches), "Fitting")
            return ((block, self.rule(theta, block)) for block in blocks)
        if (key := point.tobytes()) != self._latest[0]:
            self._latest = key, [(block := next(problem.blocks(point)), self.rule(theta, block))]
        return self._latest[1]

    def _evaluate(self, block: Block, terms: Terms) -> Evaluation:
        system = self.problem.system
        information = block.gram(system.static, terms.pairs)
        if terms.on_states is not None:
            states = block.dm[system.size :]
            information[system.size :, system.size :] += (states * terms.on_states).dot(states.T)
        return Evaluation(
            terms.cost, block.total(system.static, terms.scores), information, terms.unit
        )

    def _joined(self, parts: Sequence[Evaluation]) -> Evaluation:
        costs, scores, informations, units = zip(*parts, strict=True)
        problem, cost = self.problem, None if costs[0] is None else sum(costs)
        unit = float(np.dot(units, [len(batch.y) for batch in problem.batches])) / problem.n
        return Evaluation(cost, problem.assemble(scores), problem.assemble(informations), unit)

    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        if self.efficient:
            return Spread(evaluation.information, evaluation.information)
        theta = point[: self.problem.system.size]
        spread = total_spread(self.rule, theta, self.problem.blocks(point), self.problem.assemble)
        return spread if self._prior is None else with_prior(spread, self._prior, evaluation.unit)

    def measured_meat(self, point: Array, evaluation: Evaluation, *, is_wrong: bool) -> Array:
        size = self.problem.system.size
        if size == self.size:
            return long_run_covariance(self.scores(point))
        # What the states leave of the scores of θ is all that the covariance of θ needs.
        meat = long_run_covariance(self.scores(point, profiled(evaluation.information.T, size).T))
        return np.pad(meat, (0, self.size - size))

    def visible(self, point: Array) -> Array | None:
        system = self.problem.system
        if not system.order and not system.static:
            return None
        parts = (self.rule.visible(point[: system.size], b) for b in self.problem.blocks(point))
        first = next(parts)
        return None if is_regular(first) else self.problem.assemble((first, *parts))

    def tests(self, point: Array, evaluation: Evaluation) -> Sequence[Test]:
        return ()


def total_spread(
    rule: Rule,
    theta: Array,
    blocks: Iterable[Block],
    add_up: Callable[[Iterable[Array]], Array] = total,
) -> Spread:
    return Spread(*map(add_up, zip(*(rule.expected(theta, b) for b in blocks), strict=True)))


def state_prior(problem: Problem, first: Array) -> Array:
    """A wide prior on the initial states, which a saturated sensor may hide from the data."""
    swing = next(problem.blocks(first)).m
    if problem.system.has_offset:
        swing = swing - problem.system.transfer(first[: problem.system.size])[2]
    precision = np.full(problem.size, 0.1 * len(swing) / (swing.dot(swing) or 1.0))
    precision[: problem.system.size] = 0
    return precision


def with_prior(spread: Spread, precision: Array, unit: float) -> Spread:
    """The prior counts as one more measurement of each state, in the criterion's own units."""
    prior = np.diag(precision * unit)
    return Spread(spread.bread + prior, spread.meat + prior * unit)
