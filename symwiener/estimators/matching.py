"""Moment matching: every score here is a·ε + b·(ε² − C), and a method is a choice of a and b."""

from collections.abc import Iterable, Sequence

import numpy as np

from symwiener.estimators.criterion import Rule
from symwiener.estimators.moments import Moments, moments_of
from symwiener.estimators.problem import Block
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread
from symwiener.numeric.solver import Evaluation

ROUNDING = 1e-20  # a variance this small, relative to y², is rounding error


class LeastSquares(Rule):
    """Equation (4) of the 2015 paper: a = wμ′ and b = 0, with the noise parameters held.

    `weights` has an entry for each block. Without them the errors set their own scale.
    """

    def __init__(self, moments: Moments, scale: float, weights: Sequence[Array] | None = None):
        self.moments, self.weights, self.floor = moments, weights, ROUNDING * scale**2

    def __call__(self, theta: Array, block: Block) -> Evaluation:
        mean, d_mean, a = self._terms(theta, block)
        error = block.y - mean
        if self.weights is None:
            total = error.dot(error)
            unit = total / len(error) + self.floor
        else:
            total, unit = error.dot(error * self.weights[block.number]), 1.0
        return Evaluation(total / 2, a * error, a.dot(d_mean.T), unit)

    def expected(self, theta: Array, block: Block) -> Spread:
        _, d_mean, a = self._terms(theta, block)
        _, variance = moments_of(self.moments.system).values(block.m, *theta)
        counted = a * block.weight
        return Spread(counted.dot(d_mean.T), (counted * variance).dot(a.T))

    def _terms(self, theta: Array, block: Block) -> tuple[Array, Array, Array]:
        system = self.moments.system
        mean, d_m, *direct = self.moments.mean_jet(block.m, *theta)
        d_mean = block.chain(system.static, d_m, direct)
        for row in system.noise:
            d_mean[row] = 0
        return mean, d_mean, d_mean if self.weights is None else d_mean * self.weights[block.number]


class GaussianCost(Rule):
    """Equation (11) of the 2018 paper, (ε²/C + log C)/2: a = μ′/C and b = C′/(2C²).

    `slack` is added to both C and ε², which keeps the weights finite and the score unbiased.
    """

    def __init__(self, moments: Moments, slack: float) -> None:
        self.moments, self.slack = moments, slack

    def __call__(self, theta: Array, block: Block) -> Evaluation:
        mean, variance, d_mean, d_variance = self.moments.gradients(theta, block)
        a, b = self.instruments(theta, block, variance, d_mean, d_variance)
        error = block.y - mean
        square = error * error
        return Evaluation(
            self.cost(square + self.slack, variance + self.slack),
            a * error + b * (square - variance),
            a.dot(d_mean.T) + b.dot(d_variance.T),
        )

    def expected(self, theta: Array, block: Block) -> Spread:
        """The FIM and J of the 2018 paper's (12) and (13), with the skew term that it omits."""
        _, variance, d_mean, d_variance = self.moments.gradients(theta, block)
        a, b = self.instruments(theta, block, variance, d_mean, d_variance)
        third, fourth = self.moments.shape(block.m, *theta)
        counted_a, counted_b = a * block.weight, b * block.weight
        return Spread(
            counted_a.dot(d_mean.T) + counted_b.dot(d_variance.T),
            counted_a.dot((variance * a + third * b).T)
            + counted_b.dot((third * a + (fourth - variance**2) * b).T),
        )

    def instruments(
        self, theta: Array, block: Block, variance: Array, d_mean: Array, d_variance: Array
    ) -> tuple[Array, Array]:
        precision = 1 / (variance + self.slack)
        return d_mean * precision, d_variance * (precision * precision / 2)

    def cost(self, square: Array, variance: Array) -> float | None:
        return float((square / variance + np.log(variance)).sum()) / 2


class OptimalQuadratic(GaussianCost):
    """[a, b] = [μ′, C′] V⁻¹, where V = [[C, M₃], [M₃, D]] is the covariance of ε and ε² − C."""

    def instruments(
        self, theta: Array, block: Block, variance: Array, d_mean: Array, d_variance: Array
    ) -> tuple[Array, Array]:
        third, fourth = self.moments.shape(block.m, *theta)
        skew = third / (variance + self.slack)
        # What ε leaves of the variance of ε²: none at all when y has only two values.
        left = np.maximum(fourth - variance**2 - skew * third, 1e-6 * (variance + self.slack) ** 2)
        b = (d_variance - skew * d_mean) / left
        return d_mean / (variance + self.slack) - skew * b, b

    def cost(self, square: Array, variance: Array) -> None:
        return None


class StackedLeastSquares(GaussianCost):
    """Least squares for the signal's parameters, and the Gaussian cost's score for the noise's."""

    def __init__(self, moments: Moments, slack: float, weights: Sequence[Array]) -> None:
        super().__init__(moments, slack)
        self.weights, self._noise = weights, list(moments.system.noise)

    def instruments(
        self, theta: Array, block: Block, variance: Array, d_mean: Array, d_variance: Array
    ) -> tuple[Array, Array]:
        a, b = d_mean * self.weights[block.number], np.zeros_like(d_mean)
        a[self._noise], b[self._noise] = super().instruments(
            theta, block, variance, d_mean[self._noise], d_variance[self._noise]
        )
        return a, b

    def cost(self, square: Array, variance: Array) -> None:
        return None


def variances(moments: Moments, theta: Array, blocks: Iterable[Block]) -> list[Array]:
    """C for each block: a number if it does not depend on m."""
    return [moments.values(block.m, *theta)[1] for block in blocks]
