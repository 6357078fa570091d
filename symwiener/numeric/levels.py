"""Evenly spaced levels in noisy values."""

import numpy as np

from symwiener.numeric.arrays import Array

_FINEST = 0.15  # standard deviations


def level_spacing(values: Array) -> float | None:
    """The step, if there is one. It shows as a peak in the characteristic function."""
    rates, centred = np.arange(0.3, 1 / _FINEST, 0.01) / values.std(), values - values.mean()
    sizes = np.abs([np.exp(2j * np.pi * rate * centred).mean() for rate in rates])
    heights = sizes - np.minimum.accumulate(sizes)
    if not heights.max() > 3.5 / np.sqrt(len(values)):
        return None
    first = int(np.argmax(heights > 0.8 * heights.max()))  # of a peak and its harmonics
    return float(1 / rates[first + heights[first : first + 20].argmax()])
