"""The exact likelihood as a criterion: Method 1 of the 2015 paper."""

import numpy as np

from symwiener.criteria.cramer_rao import fisher_information
from symwiener.criteria.criterion import Rule, Terms
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread
from symwiener.system.block import Block, Pairs
from symwiener.system.compiled import System
from symwiener.system.density import density
from symwiener.system.moments import ROUNDING, moments_of

_OUTLIER = 20.0  # nats below the likeliest sample
_SLACK = 0.02  # of the mean variance, where a flat sensor makes the moments overstate the curvature


def tamed(log: Array, scores: Array) -> Array:
    """An outlier's squared score grows with its cost, but its curvature does not."""
    return scores * np.sqrt(_OUTLIER / np.maximum(log.max() - log, _OUTLIER))


class Likelihood(Rule):
    is_efficient = True

    def __init__(self, system: System) -> None:
        self.system, self.density, self.moments = system, density(system.model), moments_of(system)

    def __call__(self, theta: Array, block: Block) -> Terms:
        """The outer product of the scores serves as the information."""
        log, scores = self.density.scores(theta, block.m, block.y)
        cost, tame = -log.sum(), tamed(log, scores)
        if block.leverage:
            samples, leverages = block.leverage
            _, variance, _, d_variance = self.moments.jets(theta, block.m[samples])
            variance = variance + 1e4 * ROUNDING * block.y.var() + 1e-300
            cost -= leverages.dot(np.log(variance)) / 2
            scores[:, samples] += d_variance * (leverages / variance / 2)
        return Terms(cost, scores, [(tame, tame)])

    def expected(self, theta: Array, block: Block) -> Spread:
        information = fisher_information(self.system, theta, [block])
        return Spread(information, information)

    def loading(self, theta: Array, block: Block) -> Array:
        """The covariance of a score with y is μ′."""
        _, variance, d_mean, _ = self.moments.jets(theta, block.m)
        return d_mean / (variance + 1e-150)

    def curvature(self, theta: Array, block: Block, pairs: Pairs) -> Pairs:
        """A state fits the scores of its few samples away, so the moments give its information.

        A law that is not Gaussian can hold more than they show, and then the scores set the scale.
        """
        moments = self.moments.information(theta, block.m, _SLACK)
        observed, expected = (sum(a[0].dot(b[0]) for a, b in one) for one in (pairs, moments))
        scale = max(observed / (expected + 1e-300), 1.0)
        return [(scale * left, right) for left, right in moments]

    def exact_information(self, theta: Array, block: Block) -> Pairs:
        return self.moments.information(theta, block.m)
