"""The law of m = Σ aᵢ wᵢ for white w, with the moments of other filtered signals given m.

Generating functions multiply over the taps, so one inverse FFT gives the weights of a rule in m,
whatever the number of taps. Transforming the density times exp(λm) in place of the density keeps
the far tail above round-off, and the symmetry of the four laws gives the other tail.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symwiener.numeric.arrays import Array
from symwiener.numeric.laws import LAPLACE_SCALE, UNIFORM_EDGE

Spectrum = NDArray[np.complex128]
Generating = tuple[Spectrum, Spectrum, Spectrum]

TAIL = 50.0  # the grid reaches to where the density has fallen by exp(-TAIL)
MARGIN = 64  # nodes beyond that, over which the taper spreads a sharp edge
ROUND_OFF = 36.0  # -log of the precision of a float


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
    square = t * t
    small = np.abs(t) < 0.05  # where the closed expressions cancel
    t = np.where(small, 1, t)
    rising = np.exp(t)
    falling = 1 / rising
    value = np.where(
        small, 1 + square / 6 * (1 + square / 20 * (1 + square / 42)), (rising - falling) / (2 * t)
    )
    ratio = np.where(
        small,
        1 - square / 15 * (1 - square * (2 / 21 - square / 105)),
        3 * ((rising + falling) / (rising - falling) - 1 / t) / t,
    )
    return value, s * ratio, 3 - (s * ratio) ** 2 - 2 * ratio


@dataclass(frozen=True)
class _Law:
    generating: Callable[[Spectrum], Generating]  # M(s) = E exp(s w), (log M)′ and (log M)″
    edge: float = math.inf  # of the support
    tail_scale: float = 0.0  # of an exponential tail


_LAWS = {
    "gaussian": _Law(_gaussian),
    "uniform": _Law(_uniform, edge=UNIFORM_EDGE),
    "binary": _Law(_binary, edge=1.0),
    "laplace": _Law(_laplace, tail_scale=LAPLACE_SCALE),
}


class FilteredNoise:
    """A rule on equally spaced `nodes` for E h(m), E[h(m) x] and E[h(m) x y].

    `taps` and the rows that describe x and y are impulse responses from white noise of unit
    variance. `order` is that of the taper on the spectrum: 2 gives positive weights, which bin m
    softly, and 8 gives signed weights that are exact to round-off for a smooth h.
    """

    def __init__(self, taps: Array, law_name: str, size: int, order: int = 8) -> None:
        law = _LAWS[law_name]
        if not taps.any():
            law = _LAWS["gaussian"]  # m is constant, so only the variance of w matters
        std = math.sqrt(taps @ taps) or 1.0
        tail_scale = law.tail_scale * np.abs(taps).max()
        reach = math.hypot(math.sqrt(2 * TAIL) * std, TAIL * tail_scale)
        reach = min(reach, law.edge * (np.abs(taps).sum() or std))
        self._half = size // 2
        step = reach / (self._half - MARGIN)
        tilt = 1 / max(std / 3, 2 * tail_scale)
        s = np.asarray(tilt - 2j * np.pi * np.fft.rfftfreq(size, step), complex)
        taper = np.exp(-ROUND_OFF * (1j * s * step / np.pi) ** order)

        self._live = _live_frequencies(law, taps, s, taper)
        self._s = s[self._live]
        value, self._slopes, self._curvatures = law.generating(taps[:, None] * self._s)
        self._spectrum = value.prod(axis=0) * taper[self._live]
        self.nodes: Array = step * np.arange(1.0 - self._half, self._half, dtype=float)
        self.untilt: Array = np.exp(-tilt * np.abs(self.nodes))

    def weights(self, derivative: int = 0) -> Array:
        """The weights that turn h at the nodes into the mean of that derivative of h."""
        return self._invert(self._s**derivative, derivative)

    def first(self, rows: Array, derivative: int = 0) -> Array:
        """Likewise for E[h(m) x], with one row of weights for each signal x."""
        return self._invert(rows @ self._slopes * self._s**derivative, derivative + 1)

    def second(self, row: Array, columns: Array) -> Array:
        """The weights for E[h(m) x y], for one signal x and each signal y."""
        means = (row @ self._slopes) * (columns @ self._slopes)
        return self._invert(means + (row * columns) @ self._curvatures, 0)

    def second_mean(self, h: Array, rows: Array, columns: Array, derivative: int = 0) -> Array:
        """E[h(m) x y] for every pair, by transforming h once in place of every pair's weights."""
        right, left = h[self._half - 1 :], (-1) ** derivative * h[self._half - 1 :: -1]
        folded = cancelled(right + left, np.abs(right)) * self.untilt[self._half - 1 :]
        folded[0] /= 2
        transform = np.fft.rfft(folded, 2 * self._half).conj() / self._half
        transform[0] /= 2
        kernel = transform[self._live] * self._spectrum * self._s**derivative
        means = (rows @ self._slopes * kernel) @ (columns @ self._slopes).T
        return means.real + (rows * (self._curvatures @ kernel).real) @ columns.T

    def _invert(self, factor: Spectrum, parity: int) -> Array:
        spectrum = np.zeros((*factor.shape[:-1], self._half + 1), complex)
        spectrum[..., self._live] = factor * self._spectrum
        right = np.fft.irfft(spectrum)[..., : self._half]
        left = (-1) ** parity * right[..., :0:-1]
        return np.concatenate([left, right], axis=-1) * self.untilt


def cancelled(total: Array, terms: Array) -> Array:
    """Exactly zero where symmetry has left only the round-off of terms of that size."""
    return total * (np.abs(total) > 1e-11 * terms)


def _live_frequencies(law: _Law, taps: Array, s: Spectrum, taper: Spectrum) -> np.ndarray:
    """Those that the largest taps do not extinguish, which are few when there are many taps."""
    sizes, live, envelope = np.sort(np.abs(taps))[::-1, None], np.arange(len(s)), np.abs(taper)
    for start, stop in ((0, 8), (8, 32), (32, 256)):
        if len(taps) > stop:
            envelope *= np.abs(law.generating(sizes[start:stop] * s[live])[0].prod(axis=0))
            live, envelope = live[envelope > 1e-19], envelope[envelope > 1e-19]
    return live
