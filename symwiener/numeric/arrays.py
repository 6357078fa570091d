"""The array types that all numerics share, and helpers that NumPy lacks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)

# A search tries points at which a model overflows. They give a cost that is not finite, and lose.
at_trial_points = np.errstate(over="ignore", invalid="ignore", divide="ignore")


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
