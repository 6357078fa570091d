"""What a criterion is, and how one that works sample by sample is summed over a record."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from symwiener.display.progress import track
from symwiener.estimators.problem import Block, Problem
from symwiener.estimators.simulation import count
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread, long_run_covariance
from symwiener.numeric.solver import Evaluation

MAX_LAGS = 1000
MAX_SIMULATIONS = 10_000
MAX_SCORES = 65536  # longer records keep sums of neighbours, which have the same long-run variance


@dataclass(frozen=True)
class Options:
    """What the indirect methods need besides the data."""

    input: Law | None = None
    lags: int | None = None
    simulations: int | None = None
    rng: Any = 0

    @classmethod
    def of(cls, input: Any, lags: Any, simulations: Any, rng: Any) -> "Options":
        """Checked options. An input that is an array is no law, and the data hold it already."""
        return cls(
            input.as_input() if isinstance(input, Law) else None,
            None if lags is None else count(lags, "lags", MAX_LAGS),
            None if simulations is None else count(simulations, "simulations", MAX_SIMULATIONS),
            rng,
        )


class Test(NamedTuple):
    """A chi-square test of the model."""

    name: str
    statistic: float
    freedom: int


class Objective(Protocol):
    size: int  # it moves point[:size]: θ alone, or θ and the initial states

    def __call__(self, point: Array) -> Evaluation | None: ...


class Criterion(Objective, Protocol):
    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        """The bread and meat if the model is true."""

    def measured_meat(self, point: Array, evaluation: Evaluation, *, is_wrong: bool) -> Array:
        """The meat for coloured noise, or for a model that `is_wrong` in more than that."""

    def visible(self, point: Array) -> Array | None:
        """The information in the data alone, if the evaluation's may show more than is there."""

    def tests(self, point: Array, evaluation: Evaluation) -> Sequence[Test]: ...


class Rule(Protocol):
    """A criterion for one block of samples."""

    def __call__(self, theta: Array, block: Block) -> Evaluation: ...

    def expected(self, theta: Array, block: Block) -> Spread:
        """The bread and meat if y follows the model at θ."""

    def visible(self, theta: Array, block: Block) -> Array:
        """An information that is singular along exactly the moves that change no score."""
        return self(theta, block).information


class Plan(NamedTuple):
    """An experiment that has not been run: n samples from a law, or a given input."""

    n: int
    law: Law | None  # with numbers for all its symbols
    problem: Problem | None  # for a given input: from rest, with y = 0
    blocks: Callable[[], Sequence[Block]]  # where m falls at the truth; the weights add up to n


class Summed:
    """A rule summed over the blocks of a problem."""

    def __init__(self, problem: Problem, rule: Rule, first: Array, *, efficient: bool = False):
        self.problem, self.rule, self.efficient = problem, rule, efficient
        self.size = problem.size
        self._group = -(-problem.n // MAX_SCORES)
        self._prior = state_prior(problem, first) if problem.system.order else None

    def __call__(self, point: Array) -> Evaluation | None:
        theta = point[: self.problem.system.size]
        blocks = self.problem.blocks(point)
        if len(self.problem.spans) == 1:
            total = self.rule(theta, next(blocks))
        else:
            blocks = track(blocks, len(self.problem.spans), "Fitting")
            total = _joined([pooled(self.rule(theta, block), self._group) for block in blocks])
        if self._prior is None:
            return total
        prior = self._prior * total.unit
        total.scores[:, 0] -= prior * point
        cost = None if total.cost is None else total.cost + prior.dot(point**2) / 2
        return Evaluation(cost, total.scores, total.information + np.diag(prior), total.unit)

    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        if self.efficient:
            return Spread(evaluation.information, evaluation.information)
        theta = point[: self.problem.system.size]
        spread = total_spread(self.rule, theta, self.problem.blocks(point))
        return spread if self._prior is None else with_prior(spread, self._prior, evaluation.unit)

    def measured_meat(self, point: Array, evaluation: Evaluation, *, is_wrong: bool) -> Array:
        return long_run_covariance(evaluation.scores)

    def visible(self, point: Array) -> Array | None:
        system = self.problem.system
        if not system.order and not system.static:
            return None
        parts = [self.rule.visible(point[: system.size], b) for b in self.problem.blocks(point)]
        return sum(parts[1:], parts[0])

    def tests(self, point: Array, evaluation: Evaluation) -> Sequence[Test]:
        return ()


def total_spread(rule: Rule, theta: Array, blocks: Iterable[Block]) -> Spread:
    breads, meats = zip(*(rule.expected(theta, block) for block in blocks), strict=True)
    return Spread(sum(breads[1:], breads[0]), sum(meats[1:], meats[0]))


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


def pooled(part: Evaluation, group: int) -> Evaluation:
    if group == 1:
        return part
    group = max(group, 16)  # shorter sums are slow
    rows, whole = len(part.scores), part.scores.shape[1] // group * group
    sums = part.scores[:, :whole].reshape(rows, -1, group) @ np.ones(group)
    if whole < part.scores.shape[1]:
        sums = np.column_stack((sums, part.scores[:, whole:].sum(1)))
    return part._replace(scores=sums)


def _joined(parts: Sequence[Evaluation]) -> Evaluation:
    costs, scores, informations, units = zip(*parts, strict=True)
    return Evaluation(
        None if costs[0] is None else sum(costs),
        np.hstack(scores),
        sum(informations[1:], informations[0]),
        float(np.average(units, weights=[part.shape[1] for part in scores])),
    )
