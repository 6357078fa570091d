"""Sums of products of delayed signals, by correlation, so that no matrix of delays is formed."""

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import delayed

STRETCH = 2**15  # samples at a time, which stay in cache for all the delays


def autocorrelation(signal: Array, lags: int) -> Array:
    """Σ s(t) s(t + k) for k = 0 … lags, over the times t that have all those later samples."""
    total = np.zeros(lags + 1)
    for start in range(0, len(signal) - lags, STRETCH):
        window = signal[start : start + STRETCH + lags]
        total += np.correlate(window, window[: len(window) - lags])
    return total


def autocovariance(signal: Array, lags: int) -> Array:
    """The same over all times, with zeros past the end, which keeps it positive definite."""
    return np.correlate(np.concatenate((signal, np.zeros(lags))), signal)


def regression_products(window: Array, y: Array, gaps: np.ndarray) -> Array:
    """XᵀX for the columns 1, the window at each delay, and y, less the samples at `gaps`.

    The window begins with the past of y's first sample. Over all times the products would depend
    only on the difference of two delays, so those of the few unused times are taken from that:
    the times past either end, and the gaps.
    """
    history = len(window) - len(y)
    lags = np.arange(history + 1)
    unused = delayed(
        np.concatenate((window[len(y) :], np.zeros(history), window[:history])), history
    )
    overall = np.correlate(window, window[history:])[::-1] + unused.dot(unused[0])
    if len(gaps):
        unused, y = np.hstack((unused, delayed(window, history)[:, gaps])), y.copy()
        y[gaps] = 0
    table = np.empty((history + 3,) * 2)
    table[0, 0], table[-1, -1] = len(y) - len(gaps), y.dot(y)
    table[0, -1] = table[-1, 0] = np.add.reduce(y)
    table[0, 1:-1] = table[1:-1, 0] = np.add.reduce(window) - np.add.reduce(unused, 1)
    table[-1, 1:-1] = table[1:-1, -1] = np.correlate(window, y)[::-1]
    table[1:-1, 1:-1] = overall[abs(lags[:, None] - lags)] - unused.dot(unused.T)
    return table
