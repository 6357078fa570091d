"""The law of m = Σ aᵢ wᵢ for white w, with the moments of other filtered signals given m.

Generating functions multiply over the taps, so one FFT gives the weights of a rule in m,
whatever the number of taps. Transforming the density times exp(λm) in place of the density keeps
the far tail above round-off, and the symmetry of the four laws gives the other tail.
"""

import math
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, cancelled
from symwiener.numeric.laws import UNIT_LAWS, Spectrum, UnitLaw

TAIL = 50.0  # the grid reaches to where the density has fallen by exp(-TAIL)
MARGIN = 64  # nodes beyond that, over which the taper spreads a sharp edge
ROUND_OFF = 36.0  # -log of the precision of a float
EXTINCT = 1e-19  # a frequency this weak is left out
_PROBES = 0.7 ** np.arange(20)  # the shares of the highest frequency at which to look for that


class FilteredNoise:
    """A rule on equally spaced `nodes` for E h(m), E[h(m) x] and E[h(m) x y].

    `taps` and the rows that describe x and y are impulse responses from white noise of unit
    variance. `order` is that of the taper on the spectrum: 2 gives positive weights, which bin m
    softly, and 8 gives signed weights that are exact to round-off for a smooth h. There are fewer
    than `size` nodes if a step of `enough` is known to resolve h.
    """

    def __init__(
        self, taps: Array, law_name: str, size: int, order: int = 8, enough: float = 0.0
    ) -> None:
        law = UNIT_LAWS[law_name]
        if not taps.any():
            law = UNIT_LAWS["gaussian"]  # m is constant, so only the variance of w matters
        std = math.sqrt(taps @ taps) or 1.0
        tail_scale = law.tail_scale * np.abs(taps).max()
        reach = math.hypot(math.sqrt(2 * TAIL) * std, TAIL * tail_scale)
        reach = min(reach, law.edge * (np.abs(taps).sum() or std))
        # A step past a sixteenth of std would let the tilt undo the taper.
        if enough and (needed := 2 * (reach / min(enough, std / 16) + MARGIN)) < size - 64:
            size = 64 * math.ceil(needed / 64)
        self._half = size // 2
        step = reach / (self._half - MARGIN)
        tilt = 1 / max(std / 3, 2 * tail_scale)
        spacing = -2j * np.pi / (size * step)
        self._live = _live_frequencies(law, taps, tilt, spacing, self._half + 1)
        self.s = tilt + spacing * self._live
        taper = np.exp(-ROUND_OFF * (1j * self.s * step / np.pi) ** order)
        value, self.slopes, self.curvatures = law.generating(taps[:, None] * self.s)
        self._spectrum = value.prod(axis=0) * taper
        self.nodes: Array = step * np.arange(1.0 - self._half, self._half, dtype=float)
        self.untilt: Array = np.exp(-tilt * np.abs(self.nodes))

    def weights(self) -> Array:
        """Those that turn h at the nodes into E h(m)."""
        return self._invert(np.ones(1, complex), 0)

    def first(self, rows: Array) -> Array:
        """Likewise for E[h(m) x], with one row of weights for each signal x."""
        return self._invert(rows @ self.slopes, 1)

    def second(self, row: Array, columns: Array) -> Array:
        """The weights for E[h(m) x y], for one signal x and each signal y."""
        means = (row @ self.slopes) * (columns @ self.slopes)
        return self._invert(means + (row * columns) @ self.curvatures, 0)

    def _invert(self, factor: Spectrum, parity: int) -> Array:
        spectrum = np.zeros((*factor.shape[:-1], self._half + 1), complex)
        spectrum[..., self._live] = factor * self._spectrum
        right = np.fft.irfft(spectrum)[..., : self._half]
        left = (-1) ** parity * right[..., :0:-1]
        return np.concatenate([left, right], axis=-1) * self.untilt

    def averages(self, h: Array) -> "Averages":
        """Those of a function given at the nodes, or of one in each row."""
        right, left = h[..., self._half - 1 :], h[..., self._half - 1 :: -1]
        folded = cancelled(np.array((right + left, right - left)), np.abs(right))
        folded *= self.untilt[self._half - 1 :] / self._half
        folded[..., 0] /= 2
        transform = np.fft.rfft(folded, 2 * self._half)
        transform[..., 0] /= 2
        return Averages(self, transform[..., self._live].conj() * self._spectrum)


class Averages(NamedTuple):
    """The means of h(m), or of a derivative of it, alone and times other signals."""

    noise: FilteredNoise
    kernels: Spectrum  # of the even and the odd part of h, over the frequencies

    def mean(self, derivative: int = 0) -> Array:
        return np.add.reduce(self._kernel(derivative, 0).real, -1)

    def first(self, rows: Array, derivative: int = 0) -> Array:
        """E[h(m) x], with a last axis for the signals x."""
        return self._kernel(derivative, 1).dot(self.noise.slopes.T).real.dot(rows.T)

    def second(self, rows: Array, columns: Array, derivative: int = 0) -> Array:
        """E[h(m) x y], with two last axes for the signals x and y."""
        noise, kernel = self.noise, self._kernel(derivative, 0)
        left = rows.dot(noise.slopes) * kernel[..., None, :]
        right = columns.dot(noise.slopes).conj()
        # Seen as pairs of floats, complex numbers give the real part of a product at half the cost.
        means = left.view(float) @ right.view(float).T
        return means + (rows * kernel.dot(noise.curvatures.T).real[..., None, :]) @ columns.T

    def _kernel(self, derivative: int, parity: int) -> Spectrum:
        return np.multiply(
            self.kernels[(derivative + parity) % 2], self.noise.s**derivative, order="C"
        )


def _live_frequencies(
    law: UnitLaw, taps: Array, tilt: float, spacing: complex, count: int
) -> np.ndarray:
    """Those that the largest taps do not extinguish, which are few when there are many taps."""
    sizes = np.sort(np.abs(taps))[::-1, None]
    probes = (count * _PROBES).astype(int)
    extinct = law.envelope(sizes * (tilt + spacing * probes)).prod(axis=0) < EXTINCT
    live, level = np.arange(probes[extinct].min(initial=count)), 1.0
    for start, stop in ((0, 32), (32, 256)):
        if len(taps) > 2 * stop and len(live) > 128:  # the envelope misses what the zeros do
            values = law.generating(sizes[start:stop] * (tilt + spacing * live))[0]
            level = level * np.abs(values.prod(axis=0))
            live, level = live[level > EXTINCT], level[level > EXTINCT]
    return live
