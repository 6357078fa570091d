"""The four laws at zero mean and unit variance, as numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from symwiener.numeric.arrays import Array

UNIFORM_EDGE = math.sqrt(3)
LAPLACE_SCALE = math.sqrt(0.5)


@dataclass(frozen=True)
class UnitDensity:
    """The symmetric density `peak * exp(-cost(a))` on |a| <= `support`."""

    peak: float
    cost: Callable[[Array], Array]
    pull: Callable[[Array], Array]  # the derivative of the cost
    reach: Callable[[Any], Any]  # the largest |a| whose cost is at most the argument
    log_cdf: Callable[[Array], Array]  # accurate in the left tail
    support: float = math.inf
    has_cusp: bool = False

    @property
    def is_bounded(self) -> bool:
        return self.support < math.inf

    def log(self, a: Array) -> Array:
        return np.where(np.abs(a) > self.support, -np.inf, math.log(self.peak) - self.cost(a))

    def log_mass(self, lo: Array, hi: Array) -> Array:
        """log P(lo < a < hi), mirrored into the left tail so that nothing cancels."""
        upper, lower = self.log_cdf(np.minimum(hi, -lo)), self.log_cdf(np.minimum(lo, -hi))
        return np.where(upper > lower, upper + np.log(-np.expm1(lower - upper)), -np.inf)


@dataclass(frozen=True)
class UnitLaw:
    draw: Callable[[np.random.Generator, int | tuple[int, ...]], Array]
    density: UnitDensity | None = None
    atoms: tuple[float, ...] = ()  # the equally likely values of a law with no density


def _half_square(a: Array) -> Array:
    square = a * a
    square *= 0.5
    return square


def _gaussian_log_cdf(a: Array) -> Array:
    from scipy.special import log_ndtr

    return log_ndtr(a)


def _laplace_log_cdf(a: Array) -> Array:
    log_tail = -np.abs(a) / LAPLACE_SCALE - math.log(2)
    return np.where(a < 0, log_tail, np.log1p(-np.exp(log_tail)))


GAUSSIAN = UnitDensity(
    peak=1 / math.sqrt(2 * math.pi),
    cost=_half_square,
    pull=lambda a: a,
    reach=lambda cost: np.sqrt(2 * cost),
    log_cdf=_gaussian_log_cdf,
)

UNIT_LAWS = {
    "gaussian": UnitLaw(lambda rng, size: rng.standard_normal(size), GAUSSIAN),
    "uniform": UnitLaw(
        lambda rng, size: rng.uniform(-UNIFORM_EDGE, UNIFORM_EDGE, size),
        UnitDensity(
            peak=0.5 / UNIFORM_EDGE,
            cost=np.zeros_like,
            pull=np.zeros_like,
            reach=lambda cost: np.full_like(cost, UNIFORM_EDGE),
            log_cdf=lambda a: np.log(np.clip(0.5 + 0.5 * a / UNIFORM_EDGE, 0, 1)),
            support=UNIFORM_EDGE,
        ),
    ),
    "binary": UnitLaw(lambda rng, size: 2.0 * rng.integers(2, size=size) - 1, atoms=(-1.0, 1.0)),
    "laplace": UnitLaw(
        lambda rng, size: rng.laplace(0, LAPLACE_SCALE, size),
        UnitDensity(
            peak=0.5 / LAPLACE_SCALE,
            cost=lambda a: np.abs(a) / LAPLACE_SCALE,
            pull=lambda a: np.sign(a) / LAPLACE_SCALE,
            reach=lambda cost: cost * LAPLACE_SCALE,
            log_cdf=_laplace_log_cdf,
            has_cusp=True,
        ),
    ),
}
