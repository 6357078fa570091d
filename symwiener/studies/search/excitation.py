"""What an input can show of a plant, whatever the output does."""

import math
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.filtering import delayed
from symwiener.system.record import Record

_BINS = 20  # across the range: inputs that are nearer than that count as one level
_VISITS = 3  # samples that a level needs
_LINES = 4  # sines, beyond which an input counts as rich
_FALL = 0.01  # from the weakest direction among the lags of sines to the next, in amplitude


class Excitation(NamedTuple):
    low: float
    high: float
    levels: int
    steps: float  # the distance between levels that it travels, in ranges
    frequencies: int | None  # if it is a sum of a few sines

    @classmethod
    def of(cls, record: Record, row: int) -> "Excitation":
        u = record.joined.u[row]
        low, high = float(u.min()), float(u.max())
        bins, is_visited = _binned(u)
        cuts = np.cumsum([len(y) for _, y in record.experiments])[:-1]
        moves = [np.abs(np.diff(one[is_visited[one]])) for one in np.split(bins, cuts)]
        steps = sum(one[one > 2].sum() for one in moves) / _BINS
        return cls(low, high, count_levels(u), steps, _frequencies(max(record.split(u), key=len)))

    @property
    def is_one_step(self) -> bool:
        return self.levels <= 2 and self.steps < 1.5


def count_levels(signal: Array) -> int:
    """The noise on a measured signal may spread one level over neighbouring bins."""
    edges = np.flatnonzero(np.diff(_binned(signal)[1], prepend=False, append=False))
    return int(np.ceil((edges[1::2] - edges[::2]) / 3).sum())


def is_one_way(u: Array) -> bool:
    """Whether it never comes back by more than the noise on a level."""
    returns = (np.maximum.accumulate(one) - one for one in (u, -u))
    return min(one.max() for one in returns) < 3 * np.ptp(u) / _BINS


def short(value: float, scale: float) -> float:
    """With no digits that are under about a hundredth of the scale."""
    rounded = round(float(value), 1 - math.floor(math.log10(scale)))
    return int(rounded) if rounded.is_integer() else rounded


def _binned(signal: Array) -> tuple[Indices, np.ndarray]:
    """The bin of each sample, and whether each bin counts as visited."""
    bins = np.rint((signal - signal.min()) / (np.ptp(signal) or 1.0) * _BINS).astype(np.intp)
    is_visited = np.bincount(bins) >= _VISITS
    is_visited[[0, -1]] = True
    return bins, is_visited


def _frequencies(u: Array) -> int | None:
    """The lags of k sines and a level span 2k + 1 dimensions. They are spread over a period."""
    stride = max(int(np.ptp(u) / (np.abs(np.diff(u)).mean() + 1e-300) / 4), 1) if len(u) > 1 else 1
    if len(u) < 2 * (span := stride * (2 * _LINES + 2)):
        return None
    sizes = np.linalg.svd(delayed(u[:5000] - u.mean(), span)[::stride], compute_uv=False)
    falls = np.flatnonzero(sizes[1:] < _FALL * sizes[:-1])  # a smooth input only fades
    return int(falls[0] + 1) // 2 if len(falls) and falls[0] <= 2 * _LINES else None
