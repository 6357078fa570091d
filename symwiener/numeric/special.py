"""A special function, with full relative accuracy in both tails."""

import numpy as np

from symwiener.numeric.arrays import Array


def tanh_difference(a: Array, b: Array) -> Array:
    """tanh(a) - tanh(b), mirrored so that b >= 0, where tanh(b) = (1 - e)/(1 + e)."""
    side = np.copysign(2.0, b)
    a, b = np.maximum(side * a, -40), np.minimum(side * b, 600)  # so that nothing overflows
    e = np.exp(-b)
    gap = e * np.expm1(b - a)
    return -side / (1 + e) * gap / (1 + e + gap)
