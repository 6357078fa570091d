"""Restricted maximum likelihood's correction for the initial states of further experiments.

Each state absorbs some noise, so many short experiments would bias the variances low.
"""

import numpy as np

from symwiener.criteria.criterion import Objective
from symwiener.criteria.moment_matching import ROUNDING, GaussianCost
from symwiener.criteria.summed import state_prior
from symwiener.fitting.space import Space
from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import Evaluation, Solution
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem


def restricted_optimum(
    criterion: Objective, problem: Problem, space: Space, plain: Solution
) -> Solution:
    """With the criterion's own evaluation, or `plain` if there is none to be found."""
    found = space.solve(_Restricted(criterion, problem, plain.point), plain.point)
    if found and found.converged and (here := criterion(found.last_tried)):
        return found._replace(evaluation=here)
    return plain


class _Restricted:
    """A criterion plus ½ log det of the states' information, as a power of each variance."""

    def __init__(self, criterion: Objective, problem: Problem, point: Array) -> None:
        system, later = problem.system, slice(problem.states(1).start, None)
        self.criterion, self.size, self.rows = criterion, criterion.size, system.variances
        rule = GaussianCost(moments_of(system), ROUNDING * problem.output_scale**2)
        blocks, prior = list(problem.blocks(point)), np.diag(state_prior(problem, point))

        def log_volume(row: int | None) -> float:
            theta = point[: system.size] * np.exp(0.01 * (np.arange(system.size) == row))
            information = problem.assemble(rule.visible(theta, block) for block in blocks) + prior
            return float(np.linalg.slogdet(information[later, later])[1])

        falls = log_volume(None) - np.array([log_volume(row) for row in self.rows])
        self.powers = np.nan_to_num(falls / 0.02)

    def __call__(self, point: Array) -> Evaluation | None:
        if (here := self.criterion(point)) is None:
            return None
        here.score[self.rows] += self.powers / point[self.rows]
        if here.cost is None:
            return here
        return here._replace(cost=here.cost - float(self.powers @ np.log(point[self.rows])))
