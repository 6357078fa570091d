"""Arguments that are each a scalar or an array, taken a part at a time."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from symwiener.numeric.arrays import Array

BLOCK = 2**14  # points in one call, which then works inside the processor's cache


def is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0


def common_shape(values: Iterable[Any]) -> tuple[int, ...]:
    """As `np.broadcast_shapes`, which is slow to start, for floats and arrays."""
    shapes = {value.shape for value in values if isinstance(value, np.ndarray)} or {()}
    return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)


def flattened(values: Iterable[Any], shape: tuple[int, ...]) -> list[Any]:
    """Arrays with one entry for each of the shape's, and scalars as they are."""
    return [
        (v if v.shape == shape else np.broadcast_to(v, shape)).ravel() if is_array(v) else v
        for v in values
    ]


def slices(size: int, length: int = BLOCK) -> Iterator[slice]:
    """Slices that cover this many items. There is always one."""
    return (slice(start, start + length) for start in range(0, max(size, 1), length))


def take(values: Iterable[Any], rows: Any) -> list[Any]:
    return [value[rows] if is_array(value) else value for value in values]


def by_chunks(work: Callable[..., Array], length: int, *arguments: Array) -> tuple[Array, ...]:
    """Call work(size, *flat arguments), and give its last axis the arguments' common shape."""
    shape = common_shape(arguments)
    size, flat = math.prod(shape), flattened(arguments, shape)
    if size <= length:
        totals = work(size, *flat)
    else:
        parts = [work(min(length, size - b.start), *take(flat, b)) for b in slices(size, length)]
        totals = np.concatenate(parts, axis=-1)
    return tuple(totals.reshape(totals.shape[:-1] + shape))
