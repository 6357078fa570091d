"""A stretch of samples, and the chain rule from functions of m to functions of the parameters.

A *jet* has a row for the derivative in m, and then one for each `static` parameter.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, Indices

Pairs = Sequence[tuple[Array, Array]]  # jets whose products add up to an information


def jet(rows: Sequence[Any], samples: int) -> Array:
    """From rows of which some may be constants."""
    if len(rows) == 1 and type(rows[0]) is np.ndarray:
        return rows[0][None]
    stacked = np.empty((len(rows), samples))
    for index, row in enumerate(rows):
        stacked[index] = row
    return stacked


class Head(NamedTuple):
    """The samples of a block that the unknown states of its experiments still reach."""

    experiments: slice
    modes: Array  # ∂m/∂state at each time, which is the same for every experiment
    samples: slice | Indices  # in the block
    places: Indices | None  # of those in (experiments, times), unless they fill it

    def by_experiment(self, rows: Array) -> Array:
        """Rows over these samples as (experiments, rows, times), with zeros in the gaps."""
        if self.places is None:
            return rows[None]
        count, times = self.experiments.stop - self.experiments.start, self.modes.shape[1]
        padded = np.zeros((len(rows), count * times))
        padded[:, self.places] = rows
        return padded.reshape(len(rows), count, times).swapaxes(0, 1)

    def by_sample(self, padded: Array) -> Array:
        """The inverse of `by_experiment`."""
        rows = padded.swapaxes(0, 1).reshape(padded.shape[1], -1)
        return rows if self.places is None else rows[:, self.places]

    def products(self, rows: Array) -> Array:
        """For each experiment, Φ diag(w) Φᵀ beside Φ Rᵀ: w is the first row and R the others."""
        rows = self.by_experiment(rows)
        return self.modes @ np.concatenate((self.modes * rows[:, :1], rows[:, 1:]), 1).mT


class Leverage(NamedTuple):
    """The share of each sample's own error that its estimated state takes up."""

    samples: slice | Indices
    values: Array


class Block(NamedTuple):
    number: int
    m: Array
    dm: Array  # (parameters, samples)
    y: Array
    weight: Array | float = 1.0  # how many samples each column stands for
    head: Head | None = None
    leverage: Leverage | None = None

    def part(self, samples: slice | Indices) -> "Block":
        return Block(self.number, self.m[samples], self.dm[:, samples], self.y[samples])

    def chain(self, static: Sequence[int], d_m: Any, d_static: Iterable[Any]) -> Array:
        """The gradient of a function of m and of the static parameters."""
        gradient = self.dm * d_m
        if static:
            for row, direct in zip(static, d_static, strict=True):
                gradient[row] += direct
        return gradient

    def total(self, static: Sequence[int], jet: Array) -> Array:
        """The gradient of a jet, summed over the samples."""
        total = self.dm.dot(jet[0])
        if static:
            total += _selection(len(total), tuple(static)).dot(jet[1:].sum(1))
        return total

    def gram(self, static: Sequence[int], pairs: Pairs) -> Array:
        """Σ a bᵀ over the samples and over pairs of jets, where a and b are their gradients."""
        on_m = pairs[0][0][0] * pairs[0][1][0]
        for left, right in pairs[1:]:
            on_m += left[0] * right[0]
        total = (self.dm * on_m).dot(self.dm.T)
        if static:
            direct = _selection(len(total), tuple(static))
            for left, right in pairs:
                rows = (left[1:] * right[0]).dot(self.dm.T)
                columns = rows.T if left is right else self.dm.dot((right[1:] * left[0]).T)
                columns = columns + direct.dot(left[1:].dot(right[1:].T))
                total += direct.dot(rows) + columns.dot(direct.T)
        return total


@lru_cache(maxsize=256)
def _selection(size: int, static: tuple[int, ...]) -> Array:
    """The derivative of θ in each static parameter."""
    return np.eye(size)[:, static]
