"""Special functions, with full relative accuracy in both tails."""

import math

import numpy as np
from scipy.special import erfcx

from symwiener.numeric.arrays import Array


def density(z: Array) -> Array:
    return np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)


def cdf(z: Array) -> Array:
    """Φ(z). The tail shares the rounding of `density`, which forms subtract from it."""
    tail = erfcx(np.abs(z) * math.sqrt(0.5)) * math.sqrt(math.pi / 2) * density(z)
    return np.where(z < 0, tail, 1 - tail)


def mass(a: Array, b: Array) -> Array:
    """Φ(b) - Φ(a), mirrored into the lower tail."""
    return cdf(np.minimum(b, -a)) - cdf(np.minimum(a, -b))


def erf_difference(a: Array, b: Array) -> Array:
    """erf(a) - erf(b)."""
    return 2 * mass(b * math.sqrt(2), a * math.sqrt(2))


def tanh_difference(a: Array, b: Array) -> Array:
    """tanh(a) - tanh(b), mirrored so that b >= 0, where tanh(b) = (1 - e)/(1 + e)."""
    side = np.copysign(1.0, b)
    a, b = np.clip(side * a, -20, 300), np.minimum(side * b, 300)  # so that nothing overflows
    e = np.exp(-2 * b)
    gap = e * np.expm1(2 * (b - a))
    return -2 * side / (1 + e) * gap / (1 + e + gap)
