"""A moment-matching rule, averaged exactly over the noise of a system that it gets wrong."""

from collections.abc import Sequence

import numpy as np

from symwiener.criteria.criterion import Rule, Terms
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread
from symwiener.system.block import Block
from symwiener.system.moments import moments_of


class Expected(Rule):
    """The blocks hold μ for y, and `signals` the true m of each, at the parameters `truth`.

    The scores are quadratic in y, so the two outputs μ ± √C give their mean.
    """

    def __init__(self, rule: Rule, truth: Array, signals: Sequence[Array]) -> None:
        self.rule, self.system, self.has_cost = rule, rule.system, rule.has_cost
        self.truth, self.signals = truth.tolist(), signals
        variance = moments_of(self.system).variance
        self.deviations = [np.sqrt(np.abs(variance(m, *self.truth)[0])) for m in signals]

    def __call__(self, theta: Array, block: Block) -> Terms:
        above, below = self._sides(theta, block)
        cost = None if above.cost is None or below.cost is None else (above.cost + below.cost) / 2
        scores = (above.scores + below.scores) / 2
        return Terms(cost, scores, above.pairs, (above.unit + below.unit) / 2)

    def expected(self, theta: Array, block: Block) -> Spread:
        """The information, and the covariance of the scores given the input."""
        (above, below), centre = self._sides(theta, block), self.rule(theta, block)
        # With ε in units of √C, a score is its mean plus a·ε + b·(ε² − 1).
        a, b = (above.scores - below.scores) / 2, (above.scores + below.scores) / 2 - centre.scores
        third, fourth = moments_of(self.system).shape(self.signals[block.number], *self.truth)
        variance = self.deviations[block.number] ** 2
        variance = variance + 1e-12 * np.mean(variance) + 1e-150  # or rounding in b would count
        skew, spread = third / (variance * np.sqrt(variance)), fourth / variance**2 - 1
        pairs = [(a, a + skew * b), (b, skew * a + spread * b)]
        return Spread(
            *(
                block.gram(self.system.static, [(block.weight * p, r) for p, r in these])
                for these in (centre.pairs, pairs)
            )
        )

    def _sides(self, theta: Array, block: Block) -> tuple[Terms, Terms]:
        deviation = self.deviations[block.number]
        above, below = (block._replace(y=y) for y in (block.y + deviation, block.y - deviation))
        return self.rule(theta, above), self.rule(theta, below)
