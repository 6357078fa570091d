"""The four laws at zero mean and unit variance, as numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symwiener.numeric.arrays import Array

Spectrum = NDArray[np.complex128]
Generating = tuple[Spectrum, Spectrum, Spectrum]

UNIFORM_EDGE = math.sqrt(3)
LAPLACE_SCALE = math.sqrt(0.5)


@dataclass(frozen=True)
class UnitDensity:
    """The symmetric density `peak * exp(-cost(a))` on |a| <= `support`."""

    peak: float
    cost: Callable[[Array], Array]
    pull: Callable[[Array], Array]  # the derivative of the cost
    reach: Callable[[Any], Any]  # the largest |a| whose cost is at most the argument
    support: float = math.inf
    has_cusp: bool = False

    @property
    def is_bounded(self) -> bool:
        return self.support < math.inf

    def log(self, a: Array) -> Array:
        return np.where(np.abs(a) > self.support, -np.inf, math.log(self.peak) - self.cost(a))


@dataclass(frozen=True)
class UnitLaw:
    draw: Callable[[np.random.Generator, int | tuple[int, ...]], Array]
    generating: Callable[[Spectrum], Generating]  # M(s) = E exp(s w), (log M)′ and (log M)″
    envelope: Callable[[Spectrum], Array]  # at least |M(s)|, and never rising with the frequency
    absolute_moments: tuple[float, float]  # E|w| and E|w|³
    density: UnitDensity | None = None
    atoms: tuple[float, ...] = ()  # the equally likely values of a law with no density
    tail_scale: float = 0.0  # of an exponential tail

    @property
    def edge(self) -> float:
        return self.density.support if self.density else max(self.atoms)


def _gaussian(s: Spectrum) -> Generating:
    return np.exp(s * s / 2), s, np.ones_like(s)


def _binary(s: Spectrum) -> Generating:
    slope = np.tanh(s)
    return np.cosh(s), slope, 1 - slope * slope


def _laplace(s: Spectrum) -> Generating:
    value = 1 / (1 - s * s / 2)
    return value, s * value, value * (2 * value - 1)


def _uniform(s: Spectrum) -> Generating:
    t = UNIFORM_EDGE * s
    small = np.abs(t) < 0.05  # where the closed expressions cancel
    square = t[small] ** 2
    t[small] = 1
    rising, inverse = np.exp(t), 1 / t
    falling = 1 / rising
    difference = rising - falling
    value = difference * inverse / 2
    ratio = ((rising + falling) / difference - inverse) * (3 * inverse)
    value[small] = 1 + square * (1 / 6 + square * (1 / 120 + square * (1 / 5040)))
    ratio[small] = 1 - square * (1 / 15 - square * (2 / 315 - square * (1 / 1575)))
    slope = s * ratio
    return value, slope, 3 - slope * slope - 2 * ratio


def _uniform_envelope(s: Spectrum) -> Array:
    """|sinh(x + iy)|² = sinh² x + sin² y, and sin² y ≤ y²/(1 + y²/3)."""
    x, square = UNIFORM_EDGE * s.real, (UNIFORM_EDGE * s.imag) ** 2 + 1e-300
    return np.sqrt((np.sinh(x) ** 2 + np.minimum(square / (1 + square / 3), 1)) / (x * x + square))


def _half_square(a: Array) -> Array:
    square = a * a
    square *= 0.5
    return square


GAUSSIAN = UnitDensity(
    peak=1 / math.sqrt(2 * math.pi),
    cost=_half_square,
    pull=lambda a: a,
    reach=lambda cost: np.sqrt(2 * cost),
)

UNIT_LAWS = {
    "gaussian": UnitLaw(
        lambda rng, size: rng.standard_normal(size),
        _gaussian,
        lambda s: np.exp((s * s).real / 2),
        (math.sqrt(2 / math.pi), math.sqrt(8 / math.pi)),
        GAUSSIAN,
    ),
    "uniform": UnitLaw(
        lambda rng, size: rng.uniform(-UNIFORM_EDGE, UNIFORM_EDGE, size),
        _uniform,
        _uniform_envelope,
        (UNIFORM_EDGE / 2, 3 * UNIFORM_EDGE / 4),
        UnitDensity(
            peak=0.5 / UNIFORM_EDGE,
            cost=np.zeros_like,
            pull=np.zeros_like,
            reach=lambda cost: np.full_like(cost, UNIFORM_EDGE),
            support=UNIFORM_EDGE,
        ),
    ),
    "binary": UnitLaw(
        lambda rng, size: 2.0 * rng.integers(2, size=size) - 1,
        _binary,
        lambda s: np.cosh(s.real),
        (1.0, 1.0),
        atoms=(-1.0, 1.0),
    ),
    "laplace": UnitLaw(
        lambda rng, size: rng.laplace(0, LAPLACE_SCALE, size),
        _laplace,
        lambda s: 1 / np.abs(1 - s * s / 2),
        (LAPLACE_SCALE, 3 * LAPLACE_SCALE),
        UnitDensity(
            peak=0.5 / LAPLACE_SCALE,
            cost=lambda a: np.abs(a) / LAPLACE_SCALE,
            pull=lambda a: np.sign(a) / LAPLACE_SCALE,
            reach=lambda cost: cost * LAPLACE_SCALE,
            has_cusp=True,
        ),
        tail_scale=LAPLACE_SCALE,
    ),
}
