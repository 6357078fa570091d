"""Linear filters whose coefficients are those of q⁰, q⁻¹, … and whose denominator is monic."""

import math

import numpy as np
import scipy  # which loads `signal` on first use

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array

MAX_SETTLING = 10**7
ONE = np.ones(1)


def apply_filter(numerator: Array, denominator: Array, signal: Array) -> Array:
    """The response from rest."""
    if len(denominator) == 1:  # as `lfilter` would, without the half second of its import
        return np.convolve(signal, numerator)[: len(signal)]
    return scipy.signal.lfilter(numerator, denominator, signal)


def impulse_response(numerator: Array, denominator: Array, length: int) -> Array:
    impulse = np.zeros(length)
    impulse[0] = 1
    return apply_filter(numerator, denominator, impulse)


def delayed(signal: Array, history: int) -> Array:
    """A view whose row k is the signal delayed by k. Its first `history` values are the past."""
    signal = np.ascontiguousarray(signal)
    shape, size = (*signal.shape[:-1], history + 1, signal.shape[-1] - history), signal.itemsize
    return np.ndarray(
        shape, np.float64, signal, history * size, (*signal.strides[:-1], -size, size)
    )


def polynomial_product(rows: Array, polynomial: Array) -> Array:
    """Each row times the polynomial."""
    product = np.zeros((len(rows), rows.shape[1] + len(polynomial) - 1))
    for power, coefficient in enumerate(polynomial.tolist()):
        product[:, power : power + rows.shape[1]] += coefficient * rows
    return product


def dual_product(left: Array, right: Array) -> Array:
    """Of two polynomials that each have their derivatives in the rows below."""
    product = polynomial_product(left, right[0])
    product[1:] += polynomial_product(right[1:], left[0])
    return product


def autocovariance(signal: Array, lags: int) -> Array:
    """Σ s(t) s(t + k) for k = 0 … lags. Zeros past the end keep it positive definite."""
    return np.correlate(np.concatenate((signal, np.zeros(lags))), signal)


def is_stable(denominator: Array) -> bool:
    """Schur and Cohn's test that every pole lies inside the unit circle."""
    a = denominator.tolist()
    while len(a) > 1:
        reflection = a[-1] / a[0]
        if not abs(reflection) < 1:
            return False
        a = [p - reflection * r for p, r in zip(a[:-1], a[:0:-1], strict=True)]
    return True


def pole_radius(denominator: Array) -> float:
    """The size of the slowest pole, or zero if there is none."""
    if not np.isfinite(denominator).all():
        return math.inf
    if len(denominator) <= 2:
        return abs(sum(denominator[1:].tolist()))
    return float(np.abs(np.roots(denominator)).max())


def decay_time(radius: float, order: int, level: float) -> float:
    """The number of samples in which a transient falls to `level` of its size."""
    if radius == 0 or radius >= 1:
        return math.inf if radius else order
    return order + math.ceil(math.log(level) / math.log(radius) * (1 + (order - 1) / 8))


def checked_decay_time(radius: float, order: int, level: float) -> int:
    if radius > level ** (1 / MAX_SETTLING):
        raise SymwienerError(
            f"A pole of size {radius:.9g} takes more than the limit of {MAX_SETTLING:,} samples to "
            "settle. Give the input as an array, which starts from rest, or sample more slowly."
        )
    return int(decay_time(radius, order, level))


def settling_time(denominator: Array, level: float = 1e-9) -> int:
    return checked_decay_time(pole_radius(denominator), len(denominator) - 1, level)


def stabilised(denominator: Array) -> Array:
    """The denominator with any unstable pole mirrored into the unit circle."""
    if is_stable(denominator):
        return denominator
    poles = np.roots(denominator)
    radii = np.maximum(np.abs(poles), 1e-12)
    mirrored = poles / radii * np.minimum(np.minimum(radii, 1 / radii), 0.995)
    return np.poly(mirrored).real.astype(float)
