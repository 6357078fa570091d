"""Special functions, with full relative accuracy in both tails."""

import math

import numpy as np
from scipy.special import erfcx

from symwiener.numeric.arrays import Array


def density(z: Array) -> Array:
    return np.exp(-0.5 * z * z) * (2 * math.pi) ** -0.5


def mills(z: Array) -> Array:
    """The mass of the tail beyond z over the density at z, with the sign of z."""
    return np.copysign(erfcx(abs(z) * math.sqrt(0.5)) * math.sqrt(math.pi / 2), z)


def tanh_difference(a: Array, b: Array) -> Array:
    """tanh(a) - tanh(b), mirrored so that b >= 0, where tanh(b) = (1 - e)/(1 + e)."""
    side = np.copysign(1.0, b)
    a, b = np.clip(side * a, -20, 300), np.minimum(side * b, 300)  # so that nothing overflows
    e = np.exp(-2 * b)
    gap = e * np.expm1(2 * (b - a))
    return -2 * side / (1 + e) * gap / (1 + e + gap)
