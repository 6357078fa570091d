"""Unknown initial states, integrated out of a criterion by Laplace's method.

That leaves the criterion at the likeliest states, plus ½ log det of their information. Each state
touches one experiment, so both are found an experiment at a time, in time linear in their number.
"""

from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import Evaluation, Nuisance, damped_solve
from symwiener.system.block import Block, Leverage, Pairs
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem
from symwiener.system.residuals import Errors


class StateSums:
    """For each experiment, the information on its state beside that between it and θ."""

    def __init__(self, problem: Problem) -> None:
        self._static, self._order, size = problem.system.static, problem.order, problem.system.size
        shape = len(problem.record.experiments), problem.order, problem.order + 2 * size + 1
        self._table = np.zeros(shape)
        # The states' rows of the information, their score, and their columns, which an estimating
        # function need not have equal to their rows.
        self._rows, self._columns = self._table[..., self._order : -size], self._table[..., -size:]

    def add(self, block: Block, pairs: Pairs, scores: Array | float = 0.0) -> None:
        """`pairs` and the `scores` in m are those of the samples in the block's head."""
        assert block.head is not None
        row = reduce(add, (left[0] * right for left, right in pairs))
        column = reduce(add, (left[1:] * right[0] for left, right in pairs))
        chain = partial(block.part(block.head.samples).chain, self._static, row[0])
        rows = np.vstack((row[0], chain(row[1:]), scores + 0 * row[0], chain(column)))
        self._table[block.head.experiments] += block.head.products(rows)

    def nuisance(self, states: Array, precision: float) -> Nuisance:
        """Newton's step for the states under a prior of this precision, and how they follow θ."""
        right = self._rows.copy()
        right[..., -1] -= precision * states.reshape(-1, self._order)
        solved = damped_solve(self._own(precision), right).reshape(len(states), -1)
        return Nuisance(right[..., -1].ravel(), solved[:, -1], -solved[:, :-1])

    def reduced(self, information: Array, follow: Array, precision: float) -> Array:
        """The information on θ when the states follow it: Schur's complement, if they do best."""
        own = self._own(precision) @ follow.reshape(len(self._table), self._order, -1)
        left = (self._rows[..., :-1] + own).reshape(follow.shape)
        return information + self._columns.reshape(follow.shape).T.dot(follow) + follow.T.dot(left)

    def _own(self, precision: float) -> Array:
        return self._table[..., : self._order] + precision * np.eye(self._order)


def on_head(block: Block, pairs: Pairs) -> Pairs:
    assert block.head is not None
    return [(left[:, block.head.samples], right[:, block.head.samples]) for left, right in pairs]


def following(block: Block, evaluation: Evaluation) -> Block:
    """The block with the total ∂m/∂θ, as the states follow θ."""
    if not (head := block.head) or not evaluation.nuisance:
        return block
    follow = evaluation.nuisance.follow.reshape(-1, len(head.modes), len(block.dm))
    dm = block.dm.copy()
    dm[:, head.samples] += head.by_sample(follow[head.experiments].mT @ head.modes)
    return block._replace(dm=dm)


class StateVolume(NamedTuple):
    """½ log det(I + the states' information × their prior covariance), about one point.

    Near there it varies as −½ Σ leverage·log C (Severini's modified profile likelihood), so each
    state gives back the degree of freedom that it takes.
    """

    log_volume: float
    leverages: dict[int, Leverage]  # by block
    constant: float  # the part of the volume that −½ Σ leverage·log C leaves

    @classmethod
    def of(cls, problem: Problem, point: Array, deviation: float) -> "StateVolume":
        theta, identity = point[: problem.system.size], np.eye(problem.order)
        information = np.tile(identity / deviation**2, (len(problem.record.experiments), 1, 1))
        parts = []
        for block in problem.blocks(point):
            if head := block.head:
                block = block.part(head.samples)
                errors = Errors.of(problem, theta, block)
                variances = errors.variances + errors.floor
                weights = moments_of(problem.system).mean_jet(block.m, *theta)[1] ** 2 / variances
                information[head.experiments] += head.products(weights[None])
                parts.append((block.number, head, weights, variances))
        covariance = damped_solve(information, identity + 0 * information)
        constant = log_volume = -float(np.linalg.slogdet(covariance / deviation**2)[1].sum()) / 2
        leverages = {}
        for number, head, weights, variances in parts:
            doubt = (covariance[head.experiments] @ head.modes * head.modes).sum(1, keepdims=True)
            leverages[number] = Leverage(head.samples, weights * head.by_sample(doubt)[0])
            constant += float(leverages[number].values.dot(np.log(variances))) / 2
        return cls(log_volume, leverages, constant)
