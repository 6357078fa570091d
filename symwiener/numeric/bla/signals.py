"""The signals of a regression on past inputs, as impulse responses from unit white noise."""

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
    """The input at each of `count` lags, and the `dual` signals whose covariance with y is β."""

    def __init__(self, response: Array, count: int) -> None:
        self.responses = delays(np.concatenate((response, np.zeros(count - 1))), count)
        self.dual = np.linalg.solve(self.responses.dot(self.responses.T), self.responses)
        self.span = self.dual.shape[1]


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
    if length > MAX_MEMORY or len(table) - count > MAX_LAGS:
        raise SymwienerError(
            f"The covariance of the BLA has {len(table) - count} lags and spans {length:,} "
            f"samples, past the limit of {MAX_LAGS} and {MAX_MEMORY:,}. Sample more slowly, or fit "
            "with method='ii-conditional'."
        )
    return table[:count, :length], table[count:, :length]
