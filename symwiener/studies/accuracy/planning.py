"""Where m will fall in an experiment that has not been run."""

from functools import cache, lru_cache, partial

import numpy as np

from symwiener.criteria.cramer_rao import in_two_moments
from symwiener.criteria.criterion import Plan
from symwiener.errors import SymwienerError
from symwiener.model.input_laws import InputLaw
from symwiener.numeric.arrays import Array
from symwiener.numeric.input_average import InputAverage
from symwiener.numeric.sandwich import invert
from symwiener.system.arguments import MAX_MAGNITUDE
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem
from symwiener.system.simulation import Simulator
from symwiener.system.stationary import responses

_FAINT = 1e-5  # v beside m


class Planner:
    """Plans for one input, at any θ."""

    def __init__(self, system: System, truth: Simulator) -> None:
        self.system, self.n, self.law, self.problem = system, truth.n, truth.law, None
        self.dt = truth.clock.dt
        if not truth.is_random:
            u = truth.inputs(np.random.default_rng(0), truth.n)
            self.problem = Problem(system, truth.record(u, np.zeros(truth.n)), "rest")
            if truth.n <= system.dynamics.in_transit:
                raise SymwienerError(
                    f"The input has {truth.n} samples, which is within the memory of the dynamics. "
                    "Give a longer one."
                )

    def __call__(self, theta: Array) -> Plan:
        blocks = cache(partial(self._checked, theta))
        return Plan(self.n, self.law, self.problem, blocks, dt=self.dt)

    def _checked(self, theta: Array) -> list[Block]:
        """σᵥ is confounded with any gain that is, which rounding hides if v is faint."""
        system, blocks = self.system, self._blocks(theta)
        for block in blocks:
            if not np.all(np.abs(moments_of(system).mean(block.m, *theta)[0]) <= MAX_MAGNITUDE):
                raise SymwienerError(
                    f"y passes the limit of ±{MAX_MAGNITUDE:g} where m reaches "
                    f"{np.abs(block.m).max():.3g}. Use a smaller input or gain."
                )
        if system.in_v and system.dynamic:
            reach = max(np.abs(block.m).max() for block in blocks)
            if 0 < system.compile(system.model.v.var)(0.0, *theta)[0] < (_FAINT * reach) ** 2:
                lesser = sum(in_two_moments(system, theta, block) for block in blocks)
                null_space = invert(np.nan_to_num(lesser)).null_space
                if (np.abs(null_space[:, system.dynamic]) > 0.01).any():
                    raise SymwienerError(
                        f"m reaches {reach:.3g}, and v is under {_FAINT:g} of that: too little to "
                        "tell which parameters are lost with the gain, which cannot be identified "
                        "here. Fix the gain or the size of v, or use a smaller input."
                    )
        return blocks

    def _blocks(self, theta: Array) -> list[Block]:
        if self.problem is not None:
            return list(self.problem.blocks(theta))
        assert self.law is not None
        dynamic = tuple(theta[self.system.dynamic].tolist())
        average, mean = _average(self.system, self.law, self.dt, dynamic)
        mean_jet = moments_of(self.system).mean_jet
        values, weights = average.points(lambda m: mean_jet(m + mean[0], *theta.tolist())[:2])
        values = values + mean[:, None]
        return [Block(0, values[0], values[1:], np.zeros(len(weights)), self.n * weights)]


@lru_cache(maxsize=1)
def _average(
    system: System, law: InputLaw, dt: float | None, dynamic: tuple[float, ...]
) -> tuple[InputAverage, Array]:
    """A design that changes only the sensor asks for the same one again and again."""
    theta = np.ones(system.size)
    theta[system.dynamic] = dynamic
    impulse, mean = responses(system, theta, law, dt)
    return InputAverage(impulse, law.name), mean
