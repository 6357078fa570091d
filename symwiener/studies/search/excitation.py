"""What an input can show of a plant, whatever the output does."""

import math
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import delayed
from symwiener.system.record import Record

_BINS = 20  # across the range: inputs that are nearer than that count as one level
_VISITS = 3  # samples that a level needs
_LINES = 4  # sines, beyond which an input counts as rich
_FAINT = 1e-3  # of the strongest direction among the lags, in amplitude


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
        bins = np.rint((u - low) / (high - low or 1.0) * _BINS).astype(int)
        is_visited = np.bincount(bins) >= _VISITS
        is_visited[[0, -1]] = True
        # The noise on a measured input may spread a level over neighbouring bins.
        edges = np.flatnonzero(np.diff(is_visited, prepend=False, append=False))
        levels = int(np.ceil((edges[1::2] - edges[::2]) / 3).sum())
        cuts = np.cumsum([len(y) for _, y in record.experiments])[:-1]
        moves = [np.abs(np.diff(one[is_visited[one]])) for one in np.split(bins, cuts)]
        steps = sum(one[one > 2].sum() for one in moves) / _BINS
        return cls(low, high, levels, steps, _frequencies(max(record.split(u), key=len)))

    @property
    def is_one_step(self) -> bool:
        return self.levels <= 2 and self.steps < 1.5


def short(value: float, scale: float) -> float:
    """With no digits that are under about a hundredth of the scale."""
    rounded = round(float(value), 1 - math.floor(math.log10(scale)))
    return int(rounded) if rounded.is_integer() else rounded


def _frequencies(u: Array) -> int | None:
    """The lags of k sines and a level span 2k + 1 dimensions. They are spread over a period."""
    stride = max(int(np.ptp(u) / (np.abs(np.diff(u)).mean() + 1e-300) / 4), 1) if len(u) > 1 else 1
    if len(u) < 4 * (span := stride * (2 * _LINES + 2)):
        return None
    sizes = np.linalg.svd(delayed(u[:5000] - u.mean(), span)[::stride], compute_uv=False)
    rank = np.count_nonzero(sizes > _FAINT * sizes[0])
    return int(rank // 2) if rank <= 2 * _LINES + 1 else None
