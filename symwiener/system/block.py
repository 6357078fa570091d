"""A stretch of samples, and the chain rule from functions of m to functions of the parameters.

A *jet* has a row for the derivative in m, and then one for each `static` parameter.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array


def jet(rows: Sequence[Any], samples: int) -> Array:
    """From rows of which some may be constants."""
    if len(rows) == 1 and type(rows[0]) is np.ndarray:
        return rows[0][None]
    stacked = np.empty((len(rows), samples))
    for index, row in enumerate(rows):
        stacked[index] = row
    return stacked


class Block(NamedTuple):
    number: int
    m: Array
    dm: Array  # (point, samples)
    y: Array
    weight: Array | float = 1.0  # how many samples each column stands for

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
            total += _selection(len(total), tuple(static)).dot(np.add.reduce(jet[1:], 1))
        return total

    def sums(self, static: Sequence[int], jet: Array, group: int) -> Array:
        """The gradient of a jet, summed over each `group` of neighbouring samples."""
        gradient = self.chain(static, jet[0], jet[1:])
        if group == 1:
            return gradient
        return np.add.reduceat(gradient, np.arange(0, len(self.m), group), 1)

    def gram(self, static: Sequence[int], pairs: Sequence[tuple[Array, Array]]) -> Array:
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
    """The derivative of the point in each static parameter."""
    return np.eye(size)[:, static]
