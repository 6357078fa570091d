"""Many samples as a few weighted values of m, and functions of those back at the samples."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, Indices

_FINE = 1024  # bins across the narrowest peak, for straight lines to join


class Bins(NamedTuple):
    """Ascending values of m that stand for many samples, which come in blocks."""

    m: Array
    mass: Array
    rows: list[Indices]  # the bin of each sample, or the one below it
    shares: list[Any]  # of the way to the next bin

    @classmethod
    def of(cls, blocks: Sequence[Array], weights: Sequence[Array], blur: float) -> "Bins":
        """The distinct values, or their neighbours on a fine grid if that is much smaller."""
        lo, hi, step = min(m.min() for m in blocks), max(m.max() for m in blocks), blur / _FINE
        ends = list(accumulate(map(len, blocks)))
        if not 0 < 2 * (hi - lo) < step * ends[-1]:
            m, row = np.unique(np.concatenate(blocks), return_inverse=True)
            mass = np.bincount(row, np.concatenate(weights)).astype(float)
            return cls(m, mass, np.split(row, ends[:-1]), [0.0] * len(blocks))
        mass, rows, shares = np.zeros(int((hi - lo) / step) + 2), [], []
        for m, weight in zip(blocks, weights, strict=True):
            share = (m - lo) / step
            rows.append(row := share.astype(int))
            shares.append(np.subtract(share, row, share))
            np.add.at(mass, row, weight * (1 - share))
            np.add.at(mass[1:], row, weight * share)
        (used,), rank = mass.nonzero(), np.cumsum(mass > 0) - 1
        return cls(lo + step * used, mass[used], [rank.take(row) for row in rows], shares)

    def spread(self, table: Array) -> Iterator[Array]:
        """Functions of m at the samples of each block, from their values at the bins."""
        rises = np.diff(table, append=table[:, -1:])
        for rows, shares in zip(self.rows, self.shares, strict=True):
            yield table.take(rows, 1) + shares * rises.take(rows, 1)
