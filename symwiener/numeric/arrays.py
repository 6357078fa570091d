"""The array types that all numerics share, and statistics without NumPy's cost per call."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


def average(values: Array) -> float:
    return float(np.add.reduce(values)) / len(values)


def variance(values: Array) -> float:
    centred = values - average(values)
    return float(centred.dot(centred)) / len(values)


def median(values: Array) -> float:
    """The upper one, if there are two."""
    return np.partition(values, len(values) // 2).item(len(values) // 2)
