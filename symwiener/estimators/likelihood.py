"""The exact likelihood as a criterion: Method 1 of the 2015 paper."""

import numpy as np

from symwiener.estimators.density import density
from symwiener.estimators.problem import Block
from symwiener.estimators.system import System
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread
from symwiener.numeric.solver import Evaluation

_OUTLIER = 20.0  # nats below the likeliest sample
_LEVELS = 1500  # of m, beyond which the Fisher information is interpolated


class Likelihood:
    def __init__(self, system: System) -> None:
        self.density, self.static = density(system.model), system.static

    def __call__(self, theta: Array, block: Block) -> Evaluation:
        """The information is the outer product of the scores, which needs no second integral."""
        log, d_m, d_static = self.density.scores(theta, block.m, block.y)
        scores = block.chain(self.static, d_m, d_static)
        # An outlier's squared score grows with its cost, but its curvature does not.
        weight = _OUTLIER / np.maximum(log.max() - log, _OUTLIER)
        information = (scores * weight).dot(scores.T)
        if len(states := block.dm[len(theta) :]):
            # An initial state rests on so few samples that it fits their scores away.
            squares = d_m * d_m * weight
            shortfall = np.maximum(squares.mean() - squares, 0)
            information[len(theta) :, len(theta) :] += (states * shortfall).dot(states.T)
        return Evaluation(-log.sum(), scores, information)

    def expected(self, theta: Array, block: Block) -> Spread:
        """The true Fisher information, whose inverse is the Cramér-Rao bound."""
        local = self._information(theta, block.m) * block.weight
        direct = np.eye(len(block.dm))[:, list(self.static)]
        cross = block.dm @ local[0, 1:].T @ direct.T
        information = (block.dm * local[0, 0]) @ block.dm.T + cross + cross.T
        information += direct @ local[1:, 1:].sum(2) @ direct.T
        return Spread(information, information)

    def _information(self, theta: Array, m: Array) -> Array:
        levels, where = np.unique(m, return_inverse=True)
        if len(levels) <= _LEVELS:
            return self.density.information(theta, levels)[..., where]
        # Evenly spaced in rank for the bulk, and in value for the tails.
        ranked = levels[:: 2 * len(levels) // _LEVELS]
        grid = np.union1d(ranked, np.linspace(levels[0], levels[-1], _LEVELS // 2))
        table = self.density.information(theta, grid)
        return np.array([[np.interp(m, grid, entry) for entry in row] for row in table])
