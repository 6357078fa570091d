"""MAT, npy and npz files, whose variables become columns. Nothing is ever unpickled."""

import math
import warnings
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.sheet import Column, Reading, Sheet, check_size


def mat_sheets(stream: IO[bytes], source: str) -> list[Sheet]:
    from scipy.io import matlab

    if matlab.matfile_version(stream)[0] == 2:
        raise SymwienerError(f"{source} is a version 7.3 MAT file. Save it again with -v7.")
    with warnings.catch_warnings(action="ignore"):
        check_size(sum(8 * math.prod(shape) for _, shape, _ in matlab.whosmat(stream)), source)
        variables = matlab.loadmat(stream, simplify_cells=True)
    variables = {name: value for name, value in variables.items() if not name.startswith("__")}
    return _sheets(variables, source, "MATLAB variables")


def numpy_sheets(stream: IO[bytes], source: str) -> list[Sheet]:
    content = np.load(stream, allow_pickle=False)
    return _sheets(content if isinstance(content, np.ndarray) else dict(content), source, "arrays")


def _sheets(content: Any, source: str, description: str) -> list[Sheet]:
    found = list(_vectors("", content))
    vectors = [(name, vector) for name, vector in found if vector is not None]
    others = ", ".join(name for name, vector in found if vector is None)
    if not vectors:
        return []

    def read(wanted: Sequence[int]) -> Reading:
        values = [vectors[at][1].astype(float) for at in wanted]
        if len(values[0]) != len(values[-1]):
            sizes = " and ".join(f"{vectors[at][0]} has {len(vectors[at][1])}" for at in wanted)
            raise SymwienerError(f"{source}: {sizes} samples. Choose two of the same length.")
        notes = [f"Not vectors or matrices of real numbers: {others}."] if others else []
        return Reading(values, np.arange(1, len(values[0]) + 1), notes)

    # A field answers to `log.u` and to `u`.
    labels = [dict.fromkeys(filter(None, (name, name.rpartition(".")[2]))) for name, _ in vectors]
    columns = tuple(Column(tuple(names), is_numeric=True) for names in labels)
    return [Sheet("", description, "sample", columns, read)]


def _vectors(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each signal in a variable, with its name. What is no signal comes as None."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    if isinstance(value, dict):
        for field, member in value.items():
            yield from _vectors(f"{name}.{field}" if name else field, member)
        return
    is_real = isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 1
    array = value.squeeze() if is_real else None
    if array is None or array.ndim > 2:
        yield name, None
    elif array.ndim == 1:
        yield name, array
    else:  # time runs along the longer side
        for at, vector in enumerate(array.T if len(array) >= array.shape[1] else array, start=1):
            yield name and f"{name}:{at}", vector
