"""The array types that all numerics share, and small helpers without NumPy's cost per call."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

EPSILON = float(np.finfo(float).eps)


def average(values: Array) -> float:
    return float(np.add.reduce(values)) / len(values)


def variance(values: Array) -> float:
    centred = values - average(values)
    return float(centred.dot(centred)) / len(values)


def median(values: Array) -> float:
    """The upper one, if there are two."""
    return np.partition(values, len(values) // 2).item(len(values) // 2)


def total(parts: Iterable[Array]) -> Array:
    """Unlike `sum`, it takes a lone part as it is."""
    return reduce(np.add, parts)


def cancelled(sums: Array, terms: Array) -> Array:
    """Exactly zero where symmetry has left only the round-off of terms of that size."""
    return sums * (np.abs(sums) > 1e-11 * terms)


def counted(counts: Indices) -> tuple[Indices, Indices]:
    """Each pair (i, k) with k < counts[i]."""
    rows = np.arange(counts.size).repeat(counts)
    return rows, np.arange(rows.size) - (counts.cumsum() - counts)[rows]


def joined(parts: Sequence[Any]) -> Any:
    """Arrays, or named tuples of them, joined along the last axis."""
    if len(parts) == 1:
        return parts[0]
    if isinstance(parts[0], tuple):
        return type(parts[0])(*map(joined, zip(*parts, strict=True)))
    return np.concatenate(parts, axis=-1)
