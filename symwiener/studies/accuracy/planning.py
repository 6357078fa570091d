"""Where m will fall in an experiment that has not been run."""

from functools import cache, partial

import numpy as np

from symwiener.criteria.cramer_rao import in_two_moments
from symwiener.criteria.criterion import Plan
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.input_average import InputAverage
from symwiener.numeric.sandwich import invert
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem
from symwiener.system.record import Experiment, Record
from symwiener.system.response import responses
from symwiener.system.simulation import Simulator

_FAINT = 1e-5  # v beside m


class Planner:
    """Plans for one input, at any θ. A change of the sensor alone reuses the average over a law."""

    def __init__(self, system: System, truth: Simulator) -> None:
        self.system, self.n, self.law, self.problem = system, truth.n, truth.law, None
        self._latest: tuple[list[float], InputAverage, Array] | None = None
        if isinstance(truth.input, np.ndarray):
            record = Record((Experiment(truth.input, np.zeros(truth.n)),))
            self.problem = Problem(system, record, from_rest=True)
            if not self.problem.n:
                raise SymwienerError(
                    f"The input has {truth.n} samples, which is within the memory of the dynamics. "
                    "Give a longer one."
                )

    def __call__(self, theta: Array) -> Plan:
        return Plan(self.n, self.law, self.problem, cache(partial(self._checked, theta)))

    def _checked(self, theta: Array) -> list[Block]:
        """A gain that is blind takes the size of v with it, which rounding hides if v is faint."""
        system, blocks = self.system, self._blocks(theta)
        if system.in_v and system.dynamic:
            reach = max(np.abs(block.m).max() for block in blocks)
            if 0 < system.compile(system.model.v.var)(0.0, *theta)[0] < (_FAINT * reach) ** 2:
                size = system.size
                rough = sum(in_two_moments(system, theta, block)[:size, :size] for block in blocks)
                if (np.abs(invert(np.nan_to_num(rough)).unseen[:, system.dynamic]) > 0.01).any():
                    raise SymwienerError(
                        f"m reaches {reach:.3g}, and v is under {_FAINT:g} of that: too little to "
                        "tell which parameters are lost with the gain, which cannot be identified "
                        "here. Fix the gain or the size of v, or use a smaller input."
                    )
        return blocks

    def _blocks(self, theta: Array) -> list[Block]:
        if self.problem is not None:
            return list(self.problem.blocks(self.problem.point(theta)))
        assert self.law is not None
        dynamic = theta[self.system.dynamic].tolist()
        if self._latest is None or self._latest[0] != dynamic:
            impulse, mean = responses(self.system, theta, self.law)
            self._latest = dynamic, InputAverage(impulse, self.law.name), mean
        _, average, mean = self._latest
        mean_jet = moments_of(self.system).mean_jet
        values, weights = average.points(lambda m: mean_jet(m + mean[0], *theta.tolist())[:2])
        values = values + mean[:, None]
        return [Block(0, values[0], values[1:], np.zeros(len(weights)), self.n * weights)]
