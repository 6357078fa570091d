"""The forms of one sample in NumPy, each written for one sensor with its numbers built in."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, roots_hermitenorm

SIGMA_V, SIGMA_E = 0.35, 0.2


def polynomial(m, a=0.4):
    s = SIGMA_V**2
    p = m * m
    return (
        s * (1 + 30 * a * s**2 + 945 * a * a * s**4) + SIGMA_E**2
        + p * (60 * a * s**2 + 4500 * a * a * s**4
        + p * (10 * a * s + 2850 * a * a * s**3 + p * a * a * (500 * s**2 + 25 * s * p)))
    )  # fmt: skip


def dead_zone(m, a=0.6):
    first = second = 0
    for z in ((m - a) / SIGMA_V, (-m - a) / SIGMA_V):
        mass, density = ndtr(z), np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)
        ramp = z * mass + density
        first, second = ramp - first, second + z * ramp + mass
    return SIGMA_V**2 * (second - first * first) + SIGMA_E**2


def ripple(m, a=0.3):
    s, cosine = SIGMA_V**2, np.cos(3 * m)
    damping = math.exp(-9 * s)
    own = a * a * (1 - damping) / 2 * (1 + damping * (2 * cosine * cosine - 1))
    return s + SIGMA_E**2 + 6 * a * s * math.sqrt(damping) * cosine + own


def quantiser(m, a=0.4):
    """By parts, over the edges within seven standard deviations."""
    reach = math.ceil(7 * SIGMA_V / a)
    k = np.arange(1 - reach, reach + 1)
    offset = np.asarray(m - a * np.round(m / a))[..., None]
    above = ndtr((offset - a * (k - 0.5)) / SIGMA_V) - (k <= 0)
    return a * a * (above @ (2.0 * k - 1) - above.sum(axis=-1) ** 2) + SIGMA_E**2


def gauss_hermite(sensor: Callable, count: int, name: str = "variance") -> Callable:
    nodes, weights = roots_hermitenorm(count)
    weights /= weights.sum()
    nodes, rates = SIGMA_V * nodes, weights * nodes / SIGMA_V
    average, slope = (lambda g: g @ weights), (lambda g: g @ rates)
    return lambda m: from_averages(name, sensor(np.add.outer(m, nodes)), average, slope)


def over_cells(name: str, a: float = 0.4) -> Callable:
    """Any form of a quantiser, from the cells within seven standard deviations."""
    k = np.arange(-math.ceil(7 * SIGMA_V / a), math.ceil(7 * SIGMA_V / a) + 1)
    edges = a * np.append(k - 0.5, k[-1] + 0.5)

    def form(m):
        nearest = a * np.round(m / a)
        z = (edges - (m - nearest)[:, None]) / SIGMA_V
        masses = np.diff(ndtr(z))
        if name in ("fim", "gamma", "gamma_no_skew"):
            rates = np.diff(np.exp(-0.5 * z * z)) / (-SIGMA_V * math.sqrt(2 * math.pi))
        found = from_averages(name, a * k, masses.dot, lambda g: rates @ g)
        return found + nearest if name == "mean" else found

    return form


def from_averages(name: str, f: np.ndarray, average: Callable, slope: Callable):
    """By raw moments, which is quickest. `slope` gives the derivative of an average in m."""
    mean = average(f)
    if name == "mean":
        return mean
    square, shift = f * f, mean * mean
    second = average(square)
    C = second - shift + SIGMA_E**2
    if name == "variance":
        return C
    if name != "fim":
        third = average(square * f)
        M3 = third - mean * (3 * second - 2 * shift)
        if name == "third_moment":
            return M3
        own = average(square * square) - 4 * mean * third + shift * (6 * second - 3 * shift)
        M4 = own + SIGMA_E**2 * (6 * C - 3 * SIGMA_E**2)
        kappa = M4 / (2 * C * C) - 0.5
        if name in ("fourth_moment", "kappa"):
            return kappa if name == "kappa" else M4
    d_mean = slope(f)
    d_log = (slope(square) - 2 * mean * d_mean) / C
    level, spread = d_mean * d_mean / C, d_log * d_log / 2
    if name == "fim":
        return level + spread
    skew = d_mean * d_log * M3 / (C * C) if name == "gamma" else 0
    return (level + kappa * spread + skew) / (level + spread)
