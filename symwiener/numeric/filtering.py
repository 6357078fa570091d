"""Linear filters whose coefficients are those of q⁰, q⁻¹, … and whose denominator is monic."""

import math

import numpy as np
import scipy  # which loads `linalg` on first use

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array

MAX_SETTLING = 10**7
ONE = np.ones(1)
_STRETCH = 8192  # samples in one solve, whose band then stays in cache


def apply_filter(numerator: Array, denominator: Array, signal: Array) -> Array:
    """The response from rest."""
    response = np.convolve(signal, numerator)[: len(signal)]
    return response if len(denominator) == 1 else all_pole(denominator, response)


def all_pole(denominator: Array, signals: Array) -> Array:
    """Overwrite a signal, or each row of several, with the response of 1/A to it from rest.

    The recursion is a banded triangular solve. `lfilter` is a fifth faster, but importing
    `scipy.signal` takes longer than most fits and studies.
    """
    order, length = len(denominator) - 1, signals.shape[-1]
    columns = denominator[::-1].tobytes() * min(length, _STRETCH)  # far faster than `tile`
    band = np.frombuffer(columns).reshape(-1, order + 1).T
    for start in range(0, length, _STRETCH):
        part = signals[..., start : start + _STRETCH]
        for k, a in enumerate(denominator[1:] if start else (), 1):  # what the last stretch leaves
            part[..., :k] -= a * signals[..., start - k : start][..., : part.shape[-1]]
        found, _ = scipy.linalg.lapack.dtbtrs(band[:, : part.shape[-1]], part.T, "U", "T", "U")
        part[...] = found.T
    return signals


def decay(denominator: Array, limit: int) -> Array:
    """The impulse response of 1/A, until it has died away or reached that length."""
    length = 256
    while True:
        response = np.zeros(min(length, limit))
        response[:1] = 1
        tail = all_pole(denominator, response)[-len(denominator) :]
        if length >= limit or tail.dot(tail) < 1e-30:
            return response
        length *= 4


def impulse_response(numerator: Array, denominator: Array, length: int) -> Array:
    impulse = np.zeros(length)
    impulse[0] = 1
    return apply_filter(numerator, denominator, impulse)


def delayed(signal: Array, history: int) -> Array:
    """A view whose row k is the signal delayed by k. Its first `history` values are the past."""
    signal = np.ascontiguousarray(signal)
    *others, length = signal.shape
    shape, size = (*others, history + 1, length - history), signal.itemsize
    strides = (*signal.strides[:-1], -size, size)
    return np.ndarray(shape, np.float64, signal, history * size, strides)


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
    if len(denominator) > 3:
        return float(np.abs(np.roots(denominator)).max(initial=0))
    a, b = (*denominator.tolist(), 0.0, 0.0)[1:3]  # `roots` would take longer than most filters
    discriminant = a * a / 4 - b
    return math.sqrt(b) if discriminant < 0 else abs(a) / 2 + math.sqrt(discriminant)


def settling_time(denominator: Array, level: float = 1e-9) -> int:
    """The number of samples in which a transient falls to `level` of its size."""
    order = len(denominator) - 1
    radius = pole_radius(denominator)
    if radius == 0:
        return order
    if radius > level ** (1 / MAX_SETTLING):
        raise SymwienerError(
            f"A pole of size {radius:.9g} takes more than the limit of {MAX_SETTLING:,} samples to "
            "settle. Give the input as an array, which starts from rest, or sample more slowly."
        )
    return order + math.ceil(math.log(level) / math.log(radius) * (1 + (order - 1) / 8))


def stabilised(denominator: Array) -> Array:
    """The denominator with any unstable pole mirrored into the unit circle."""
    if is_stable(denominator):
        return denominator
    poles = np.roots(denominator)
    radii = np.maximum(np.abs(poles), 1e-12)
    mirrored = poles / radii * np.minimum(np.minimum(radii, 1 / radii), 0.995)
    return np.poly(mirrored).real.astype(float)
