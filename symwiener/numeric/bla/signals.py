"""The signals of a regression on past inputs, as impulse responses from unit white noise.

The white noises of several inputs take turns in one, so a sample of y is then a `stride` of taps.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import delayed

MAX_LAGS = 256
MAX_MEMORY = 3000  # samples over which the scores may be correlated


class Filtered(NamedTuple):
    """Filtered white noise. `cumulants[r]` is that of order r of the noise, at unit variance."""

    taps: Array
    cumulants: Array


class Noises(NamedTuple):
    v: Filtered
    e: Filtered


class Regressors:
    """Each input at each of the `lags`, and the `dual` signals whose covariance with y is β."""

    def __init__(self, inputs: Sequence[Array], lags: range) -> None:
        self.stride, self.responses = len(inputs), at_lags(inputs, lags)
        self.dual = np.linalg.solve(self.responses.dot(self.responses.T), self.responses)
        self.span = self.dual.shape[1]


def interleaved(responses: Sequence[Array], stride: int | None = None) -> Array:
    """Responses to several white noises, along the last axis, as one to their samples in turn."""
    if (stride := stride or len(responses)) == 1:
        return responses[0]
    length = max(one.shape[-1] for one in responses)
    whole = np.zeros((*responses[0].shape[:-1], stride * length))
    for phase, one in enumerate(responses):
        whole[..., phase::stride][..., : one.shape[-1]] = one
    return whole


def at_lags(inputs: Sequence[Array], lags: range) -> Array:
    """The interleaved responses of the first input at these lags, then of the second, and so on."""
    stride, length = len(inputs), max(map(len, inputs)) + max(lags.stop - 1, 0)
    rows = np.zeros((stride, len(lags), stride * length))
    for phase, one in enumerate(inputs if lags else ()):
        padded = np.concatenate((one, np.zeros(length - len(one))))
        rows[phase, :, phase::stride] = delays(padded, lags.stop)[lags.start :]
    return rows.reshape(-1, stride * length)


def delays(response: Array, count: int) -> Array:
    return delayed(np.concatenate((np.zeros(count - 1), response)), count - 1).copy()


def normalised(taps: Array) -> tuple[float, Array]:
    size = float(np.linalg.norm(taps)) or 1.0
    return size, taps / size


def stacked(signals: list[Array], regressors: Regressors) -> tuple[Array, Array]:
    """Signals and duals, for as long as holds all but a billionth of the energy of each."""
    count = len(signals)
    table = np.zeros((count + len(regressors.dual), max(regressors.span, *map(len, signals))))
    table[count:, : regressors.span] = regressors.dual
    for row, signal in zip(table, signals, strict=False):
        row[: len(signal)] = signal
    remaining = np.square(table[:, ::-1]).cumsum(axis=1)
    length = np.count_nonzero((remaining > 1e-9 * remaining[:, -1:]).any(axis=0))
    if (samples := length // regressors.stride) > MAX_MEMORY or len(table) - count > MAX_LAGS:
        raise SymwienerError(
            f"The covariance of the BLA has {len(table) - count} lags and spans {samples:,} "
            f"samples, past the limit of {MAX_LAGS} and {MAX_MEMORY:,}. Sample more slowly, or fit "
            "with method='ii-conditional'."
        )
    return table[:count, :length], table[count:, :length]
