"""The exact likelihood as a criterion: Method 1 of the 2015 paper."""

from functools import partial

import numpy as np

from symwiener.estimators.density import density
from symwiener.estimators.problem import Block
from symwiener.estimators.system import System
from symwiener.numeric.arrays import Array
from symwiener.numeric.sampling import interpolated
from symwiener.numeric.sandwich import Spread
from symwiener.numeric.solver import Evaluation

_OUTLIER = 20.0  # nats below the likeliest sample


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
        local = self._information(theta, block) * block.weight
        direct = np.eye(len(block.dm))[:, list(self.static)]
        cross = block.dm @ local[0, 1:].T @ direct.T
        information = (block.dm * local[0, 0]) @ block.dm.T + cross + cross.T
        information += direct @ local[1:, 1:].sum(2) @ direct.T
        return Spread(information, information)

    def _information(self, theta: Array, block: Block) -> Array:
        levels, where = np.unique(block.m, return_inverse=True)
        weights = np.bincount(where, block.weight + np.zeros(len(where)))
        return interpolated(partial(self.density.information, theta), levels, weights)[..., where]
