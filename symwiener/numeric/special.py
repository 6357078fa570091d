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
    """tanh(a) - tanh(b) = sinh(a - b)/(cosh a cosh b), scaled so that nothing overflows."""
    gap, left, right = np.abs(a - b), np.abs(a), np.abs(b)
    scale = np.where(a * b > 0, np.exp(-2 * np.minimum(left, right)), 1.0)
    sinh = np.copysign(np.expm1(-2 * gap), a - b)
    return 2 * scale * sinh / ((1 + np.exp(-2 * left)) * (1 + np.exp(-2 * right)))
