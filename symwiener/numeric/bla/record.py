"""One long periodic record with a fixed seed, for the averages that no quadrature reaches."""

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.laws import UnitLaw

RECORD = 2**21  # samples: a covariance is then good to about a thousandth of the variance
DIRECT_TAPS = 256  # past which an FFT filters faster


def white_noise(law: UnitLaw, size: int, seed: int = 0) -> Array:
    return law.draw(np.random.default_rng(seed), size)


def filtered(taps: Array, w: Array) -> Array:
    if len(taps) > DIRECT_TAPS:
        return np.fft.irfft(np.fft.rfft(taps, len(w)) * np.fft.rfft(w))
    return np.convolve(np.append(w[len(w) + 1 - len(taps) :], w), taps, "valid").astype(float)


def autocovariance(signal: Array, lags: int) -> Array:
    """Σₜ signal(t) signal(t − τ), for the first lags."""
    size = 2 ** (len(signal) + lags).bit_length()
    return np.fft.irfft(np.abs(np.fft.rfft(signal, size)) ** 2)[:lags]
