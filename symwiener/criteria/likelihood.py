"""The exact likelihood as a criterion: Method 1 of the 2015 paper."""

import numpy as np

from symwiener.criteria.cramer_rao import fisher_information, in_two_moments
from symwiener.criteria.criterion import Rule, Terms
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread, is_regular, sharpened
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.density import density

_OUTLIER = 20.0  # nats below the likeliest sample


class Likelihood(Rule):
    def __init__(self, system: System) -> None:
        self.system, self.density = system, density(system.model)

    def __call__(self, theta: Array, block: Block) -> Terms:
        """The outer product of the scores serves as the information."""
        log, scores = self.density.scores(theta, block.m, block.y)
        # An outlier's squared score grows with its cost, but its curvature does not.
        tamed = scores * np.sqrt(_OUTLIER / np.maximum(log.max() - log, _OUTLIER))
        shortfall = None
        if len(block.dm) > len(theta):
            # An initial state rests on so few samples that it fits their scores away.
            squares = tamed[0] * tamed[0]
            shortfall = np.maximum(squares.mean() - squares, 0)
        return Terms(-log.sum(), scores, [(tamed, tamed)], on_states=shortfall)

    def visible(self, theta: Array, block: Block) -> Array:
        rough = in_two_moments(self.system, theta, block)
        return rough if is_regular(rough) else sharpened(super().visible(theta, block), rough)

    def expected(self, theta: Array, block: Block) -> Spread:
        information = fisher_information(self.system, theta, [block])
        return Spread(information, information)
