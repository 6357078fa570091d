"""The exact likelihood as a criterion: Method 1 of the 2015 paper."""

from functools import partial

import numpy as np

from symwiener.estimators.block import Block
from symwiener.estimators.criterion import Rule, Terms
from symwiener.estimators.density import density
from symwiener.estimators.moments import moments_of
from symwiener.estimators.system import System
from symwiener.numeric.arrays import Array
from symwiener.numeric.sampling import interpolated
from symwiener.numeric.sandwich import Spread, is_regular, sharpened

_OUTLIER = 20.0  # nats below the likeliest sample


class Likelihood(Rule):
    def __init__(self, system: System) -> None:
        self.system, self.density, self.static = system, density(system.model), system.static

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
        rough = self._in_two_moments(theta, block)
        return rough if is_regular(rough) else sharpened(super().visible(theta, block), rough)

    def _in_two_moments(self, theta: Array, block: Block) -> Array:
        _, variance, d_mean, d_variance = moments_of(self.system).gradients(theta, block)
        deviation = np.sqrt(variance + 1e-6 * variance.mean())
        first, second = d_mean / deviation, d_variance / deviation**2
        return (first * block.weight) @ first.T + (second * block.weight) @ second.T

    def expected(self, theta: Array, block: Block) -> Spread:
        """The true Fisher information, whose inverse is the Cramér-Rao bound.

        The part of ∂m/∂θ that is linear in m has a score of its own. A gain that the sensor shares
        is then a constant sum of scores, which interpolation in m leaves exactly unidentifiable.
        """
        weight = block.weight + np.zeros_like(block.m)
        centre = np.average(block.m, weights=weight)
        swing = block.m - centre
        trend = (block.dm - block.dm @ weight[:, None] / weight.sum()) @ (weight * swing)
        trend /= (weight * swing) @ swing or 1.0
        levels, where = np.unique(block.m, return_inverse=True)
        exact = partial(self._information, theta, centre)
        mass = np.bincount(where, weight)
        local = interpolated(exact, levels, mass, *self.density.outline(theta))
        on_m = local[0].take(where, 1) * weight
        dm = block.dm - np.outer(trend, swing)
        direct = np.column_stack((np.eye(len(dm))[:, list(self.static)], trend))
        cross = dm @ on_m[1:].T @ direct.T
        information = (dm * on_m[0]) @ dm.T + cross + cross.T
        information += direct @ (local[1:, 1:] @ mass) @ direct.T
        if _may_be_blind(information):
            information = sharpened(information, self._in_two_moments(theta, block))
        return Spread(information, information)

    def _information(self, theta: Array, centre: float, m: Array) -> Array:
        """In m, the static parameters, and a gain about the centre."""
        table = self.density.information(theta, m)
        table = np.concatenate((table, table[:1] * (m - centre)), 0)
        return np.concatenate((table, table[:, :1] * (m - centre)), 1)


def _may_be_blind(information: Array) -> bool:
    """Whether some direction has so little information that quadrature error could be all of it."""
    scale = np.maximum(information.diagonal(), 1e-280) ** -0.5
    scaled = scale[:, None] * information * scale
    return not np.isfinite(scaled).all() or np.linalg.eigvalsh(scaled)[0] < 1e-5
