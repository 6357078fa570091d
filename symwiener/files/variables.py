"""MAT, npy and npz files, whose variables become columns. Nothing is ever unpickled."""

import re
import struct
import warnings
import zlib
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.sheet import (
    COMPLEX,
    HEAD_VALUES,
    NOTHING,
    NUMBERS,
    OBJECT,
    TEXT,
    Column,
    DataSheet,
    Reading,
    check_size,
    listed,
)

_ONE_NUMBER = "one number"
_OBJECT_MARK = 0xDD000000  # the first of the numbers by which a MAT file refers to an object
_INDEX = re.compile(r"\(\d+\)")


class _Variable(NamedTuple):
    path: str  # such as `log.signals(2).values`
    holds: str
    value: Any = None
    label: str | None = None  # that of a channel, which may be empty


def mat_sheets(data: bytes, source: str) -> list[DataSheet]:
    from pymatreader import read_mat

    is_hdf5 = data[512:516] == b"\x89HDF"
    check_size(_hdf5_size(data) if is_hdf5 else _unpacked_size(data), source)
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        (path := Path(folder, "copy.mat")).write_bytes(data)  # it opens no pipes
        content = read_mat(str(path))
    variables = {name: value for name, value in content.items() if name[:1] not in "_#"}
    found = list(_variables("", variables))
    if is_hdf5:  # its variables come in no order
        found.sort(key=lambda v: [p.zfill(9 * p.isdigit()) for p in re.split(r"(\d+)", v.path)])
    return _sheets(found, source, "MATLAB variables")


def numpy_sheets(stream: IO[bytes], source: str) -> list[DataSheet]:
    content = np.load(stream, allow_pickle=False)
    found = _variables("", content if isinstance(content, np.ndarray) else dict(content))
    return _sheets(list(found), source, "arrays")


def _unpacked_size(data: bytes) -> int:
    """From each variable's tag. `whosmat` fails on objects, and does not look into structs."""
    if (order := {b"IM": "<", b"MI": ">"}.get(data[126:128])) is None:
        return len(data)  # version 4, which packs nothing
    at, size, compressed = 128, 0, 15
    while at + 8 <= len(data):
        kind, stored = struct.unpack_from(f"{order}II", data, at)
        tag = data[at : at + 8]
        if kind == compressed:
            tag = zlib.decompressobj().decompress(data[at + 8 : at + 1024], 8)
        at, size = at + 8 + stored, size + struct.unpack(f"{order}II", tag)[1]
    if at != len(data):  # SciPy can crash on such a file
        raise ValueError("its variables do not add up to its size")
    return size


def _hdf5_size(data: bytes) -> int:
    import h5py

    sizes: list[int] = []
    with h5py.File(BytesIO(data)) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    return sum(sizes)


def _variables(path: str, value: Any) -> Iterator[_Variable]:
    """The leaves of a tree of structs, struct arrays and cells."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    if isinstance(value, dict):
        yield from _fields(path, value)
    elif isinstance(value, list) and all(np.isscalar(member) for member in value):
        yield from _variables(path, np.array(value))
    elif isinstance(value, list):
        for at, member in enumerate(value, start=1):
            yield from _variables(f"{path}({at})", member)
    elif (holds := _contents(value)) != NUMBERS:
        yield _Variable(path, holds, value)
    elif (array := value.squeeze()).ndim == 1:
        yield _Variable(path, NUMBERS, array)
    else:  # time runs along the longer side
        for at, vector in enumerate(array.T if len(array) >= array.shape[1] else array, start=1):
            yield _Variable(path and f"{path}:{at}", NUMBERS, vector)


def _fields(path: str, fields: dict[str, Any]) -> Iterator[_Variable]:
    if "_TypeSystem" in fields or set(fields) == {"s0", "s1", "s2", "arr"}:
        # Before SciPy 1.18 every object is called None, and has its name in s0.
        yield _Variable(fields["s0"][0].decode() if path == "None" else path, OBJECT)
        return
    lengths = {len(member) if isinstance(member, list) else 0 for member in fields.values()}
    is_array = path and len(lengths) == 1 and 0 not in lengths  # it comes as a list for each field
    if is_array and not all(np.isscalar(one) for member in fields.values() for one in member):
        elements = zip(*fields.values(), strict=True)
        yield from _variables(path, [dict(zip(fields, one, strict=True)) for one in elements])
        return
    named = {field.lower(): member for field, member in fields.items()}
    label = named.get("label", named.get("name"))
    for field, member in fields.items():
        for variable in _variables(f"{path}.{field}" if path else field, member):
            if path and label is not None and field.lower() in ("values", "data"):
                column = variable.path.removeprefix(f"{path}.{field}")
                text = label + column if isinstance(label, str) and label else ""
                variable = variable._replace(label=variable.label or text)
            yield variable


def _contents(value: Any) -> str:
    if hasattr(value, "nnz"):
        return "a sparse matrix"
    array = np.asarray(value)
    if array.dtype.kind in "US" or not array.size:
        return TEXT if array.size else NOTHING
    if array.dtype.kind not in "biufc" or (array.dtype == "u4" and array.flat[0] == _OBJECT_MARK):
        return OBJECT
    if array.size == 1:
        return _ONE_NUMBER
    if array.squeeze().ndim > 2:
        return "an array of three or more dimensions"
    return COMPLEX if array.dtype.kind == "c" else NUMBERS


def _sheets(found: list[_Variable], source: str, description: str) -> list[DataSheet]:
    # The elements of a struct array or a cell are runs of one signal, unless they are channels.
    groups: dict[str | int, list[_Variable]] = {}
    for at, variable in enumerate(found):
        is_run = variable.label is None and _INDEX.search(variable.path)
        groups.setdefault(_INDEX.sub("", variable.path) if is_run else at, []).append(variable)
    signals = [runs for runs in groups.values() if all(v.holds == NUMBERS for v in runs)]
    others = [runs for runs in groups.values() if any(v.holds != NUMBERS for v in runs)]
    parts = [[v] for runs in groups.values() if len(runs) > 1 for v in runs if v.holds == NUMBERS]
    members = [*signals, *parts, *others]
    columns = tuple(
        _column(runs, is_part=0 <= at - len(signals) < len(parts))
        for at, runs in enumerate(members)
    )
    unread = [f"{column.name} ({column.holds})" for column in columns if column.holds != NUMBERS]
    if unread and not (signals or parts):
        raise SymwienerError(
            f"{source} holds no vectors of real numbers, only the {listed('variable', unread)}. "
            "Save the signals as plain arrays."
        )

    def read(wanted: Sequence[int], clock: Sequence[int]) -> Reading:
        chosen = [columns[at] for at in (*wanted, *clock)]
        if len({column.lengths for column in chosen}) > 1:
            sizes = " and ".join(f"{c.name} has {' + '.join(map(str, c.lengths))}" for c in chosen)
            raise SymwienerError(f"{source}: {sizes} samples. Choose signals of the same length.")
        values = [
            np.concatenate([v.value for v in members[at]], dtype=float) for at in (*wanted, *clock)
        ]
        stamps = values.pop() if clock else None
        *run_starts, n = np.cumsum(chosen[0].lengths).tolist()
        notes = [f"Skipped {listed('variable', unread)}."] if unread else []
        return Reading(values, stamps, np.arange(1, n + 1), notes, run_starts=tuple(run_starts))

    settings = tuple(
        f"{v.path.rpartition('.')[2]} {np.ravel(v.value)[0]}"
        for v in found
        if v.holds == _ONE_NUMBER
    )
    return [DataSheet("", description, "sample", columns, settings, read)] if found else []


def _column(runs: list[_Variable], is_part: bool) -> Column:
    first = runs[0]
    path = _INDEX.sub("", first.path) if len(runs) > 1 else first.path
    holds = next((variable.holds for variable in runs if variable.holds != NUMBERS), NUMBERS)
    # A channel answers to its label, and a field to `log.u` and to `u`.
    name = path if first.label is None else first.label or path.rpartition(".")[0]
    could_be_meant = holds in (NUMBERS, COMPLEX, OBJECT) and not is_part
    field = path.rpartition(".")[2] if could_be_meant else ""
    labels = tuple(dict.fromkeys(filter(None, (name, field))))
    if holds != NUMBERS:
        return Column(labels, holds)
    lengths = tuple(len(variable.value) for variable in runs)
    head, structs = first.value[:HEAD_VALUES].astype(float), tuple(path.split(".")[:-1])
    return Column(labels, holds, head, (path,), lengths, structs, is_part)
