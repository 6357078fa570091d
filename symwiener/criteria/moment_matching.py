"""Moment matching: every score here is a·ε + b·(ε² − C), and a method is a choice of a and b."""

from collections.abc import Iterable, Sequence

import numpy as np

from symwiener.criteria.criterion import Rule, Terms
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread
from symwiener.system.block import Block, jet
from symwiener.system.moments import ROUNDING, Moments, moments_of


class LeastSquares(Rule):
    """Equation (4) of the 2015 paper: a = wμ′ and b = 0, with the noise parameters held.

    `weights` has 1/C for each block. Without them the errors set their own scale.
    """

    def __init__(self, moments: Moments, scale: float, weights: Sequence[Array] | None = None):
        self.moments, self.system = moments, moments.system
        self.weights, self.floor = weights, ROUNDING * scale**2
        self.is_efficient = weights is not None

    def __call__(self, theta: Array, block: Block) -> Terms:
        mean, d_mean, a = self._instruments(theta, block)
        error = block.y - mean
        if self.weights is None:
            total = float(error.dot(error))
            unit = total / len(error) + self.floor
        else:
            total, unit = float(error.dot(error * self.weights[block.number])), 1.0
        return Terms(total / 2, a * error, [(a, d_mean)], unit)

    def expected(self, theta: Array, block: Block) -> Spread:
        system = self.system
        _, d_mean, a = self._instruments(theta, block)
        (variance,) = moments_of(system).variance(block.m, *theta.tolist())
        counted = a * block.weight
        bread = block.gram(system.static, [(counted, d_mean)])
        return Spread(bread, block.gram(system.static, [(counted * variance, a)]))

    def _instruments(self, theta: Array, block: Block) -> tuple[Array, Array, Array]:
        mean, *slopes = self.moments.mean_jet(block.m, *theta.tolist())
        for row in self.system.noise_rows:
            slopes[row] = 0
        d_mean = jet(slopes, len(block.m))
        return mean, d_mean, d_mean if self.weights is None else d_mean * self.weights[block.number]


class GaussianCost(Rule):
    """Equation (11) of the 2018 paper, (ε²/C + log C)/2: a = μ′/C and b = C′/(2C²).

    `slack` is added to both C and ε², which keeps the weights finite and the score unbiased.
    """

    def __init__(self, moments: Moments, slack: float) -> None:
        self.moments, self.system, self.slack = moments, moments.system, slack

    def __call__(self, theta: Array, block: Block) -> Terms:
        mean, variance, d_mean, d_variance = self.moments.jets(theta, block.m)
        a, b = self.instruments(theta, block, variance, d_mean, d_variance)
        error = block.y - mean
        square = error * error
        kept = np.ones(len(error))  # of the variance, in the errors about the likeliest state
        if block.leverage:
            kept[block.leverage.samples] -= block.leverage.values
        scores = a * error + b * (square - kept * variance)
        cost = None
        if self.has_cost:
            raised = variance + self.slack
            cost = float(((square + kept * self.slack) / raised + kept * np.log(raised)).sum()) / 2
        return Terms(cost, scores, [(a, d_mean), (b, d_variance)])

    def expected(self, theta: Array, block: Block) -> Spread:
        """The FIM and J of the 2018 paper's (12) and (13), with the skew term that it omits."""
        _, variance, d_mean, d_variance = self.moments.jets(theta, block.m)
        a, b = self.instruments(theta, block, variance, d_mean, d_variance)
        third, fourth = self.moments.shape(block.m, *theta)
        counted = a * block.weight, b * block.weight
        with_errors = variance * a + third * b, third * a + (fourth - variance**2) * b
        return Spread(
            *(
                block.gram(self.system.static, list(zip(counted, others, strict=True)))
                for others in ((d_mean, d_variance), with_errors)
            )
        )

    def instruments(
        self, theta: Array, block: Block, variance: Array, d_mean: Array, d_variance: Array
    ) -> tuple[Array, Array]:
        precision = 1 / (variance + self.slack)
        return d_mean * precision, d_variance * (precision * precision / 2)


class OptimalQuadratic(GaussianCost):
    """[a, b] = [μ′, C′] V⁻¹, where V = [[C, M₃], [M₃, D]] is the covariance of ε and ε² − C."""

    has_cost, is_efficient = False, True

    def instruments(
        self, theta: Array, block: Block, variance: Array, d_mean: Array, d_variance: Array
    ) -> tuple[Array, Array]:
        third, fourth = self.moments.shape(block.m, *theta.tolist())
        slackened = variance + self.slack
        skew = third / slackened
        # What ε leaves of the variance of ε²: none at all when y has only two values.
        left = np.maximum(fourth - variance * variance - skew * third, 1e-6 * slackened**2)
        b = (d_variance - skew * d_mean) / left
        return d_mean / slackened - skew * b, b


class StackedLeastSquares(GaussianCost):
    """Least squares for the signal's parameters, and the Gaussian cost's score for the noise's."""

    has_cost = False

    def __init__(self, moments: Moments, slack: float, weights: Sequence[Array]) -> None:
        super().__init__(moments, slack)
        self.weights = weights

    def instruments(
        self, theta: Array, block: Block, variance: Array, d_mean: Array, d_variance: Array
    ) -> tuple[Array, Array]:
        a, b = d_mean * self.weights[block.number], np.zeros_like(d_mean)
        noise = self.system.noise_rows
        a[noise], b[noise] = super().instruments(
            theta, block, variance, d_mean[noise], d_variance[noise]
        )
        return a, b


def variances(moments: Moments, theta: Array, blocks: Iterable[Block]) -> list[Array]:
    """C for each block: a number if it does not depend on m."""
    return [moments.variance(block.m, *theta.tolist())[0] for block in blocks]
