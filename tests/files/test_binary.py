"""Workbooks, MAT files and NumPy files."""

import contextlib
import random
import re
import struct
import zipfile
import zlib
from datetime import datetime, time, timedelta

import h5py
import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat
from scipy.sparse import eye

from symwiener import SymwienerError
from symwiener.files.table import read_table

U, Y = np.array([300.0, -200.0, 1.0, 7.0]), np.array([0.125, 1.234, -2.5, 1e-9])
ROWS = [["u", "y"], *np.c_[U, Y].tolist()]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(path)
    return path


def assert_read(path, *columns):
    signals = read_table(path).signals(*columns)
    assert_array_equal(signals.u, U, strict=True)
    assert_array_equal(signals.y, Y, strict=True)


def test_a_table_is_found_in_an_untidy_workbook(tmp_path):
    data = [[None, datetime(2024, 1, 31), str(u), y] for u, y in ROWS[1:]]
    rows = [["Bench 2"], [], [None, "when", "Volts", "Speed"], [None, None, "V", "°/s"], *data]
    path = workbook(tmp_path / "log.XLSX", Notes=[["Rate", 100]], Data=rows)
    assert_read(path, "volts", "speed")
    assert_read(path)


def test_an_error_cell_names_its_row(tmp_path):
    path = workbook(tmp_path / "log.xlsx", Data=[*ROWS[:2], [], [5, "#DIV/0!"], *ROWS[2:]])
    assert "missing in 1 of 5 samples: row 4." in read_table(path).signals().report
    with pytest.raises(SymwienerError, match="row 4: the input"):
        read_table(path).signals("y", "u")


def test_like_sheets_must_be_told_apart(tmp_path):
    path = workbook(tmp_path / "log.xlsx", One=ROWS[:3], Two=ROWS)
    with pytest.raises(SymwienerError, match=r"'One', 'Two'.*One!u"):
        read_table(path).signals("u", "y")
    assert_read(path, "two!u", "y")


@pytest.mark.parametrize(
    "stamp",
    [
        lambda s: datetime(2025, 3, 31, 23, 59, 59) + timedelta(seconds=s),
        lambda s: time(9, 0, int(s), int(s % 1 * 1e6)),
        lambda s: timedelta(hours=47, minutes=59, seconds=59 + s),
        lambda s: 45747.5 + s / 86400,
    ],
)
def test_time_in_a_workbook(tmp_path, stamp):
    rows = [[stamp(k / 2), *row] for k, row in enumerate(ROWS[1:])]
    path = workbook(tmp_path / "log.xlsx", Data=[["Time", "a", "b"], *rows, ["Sum", "=B2", "=C2"]])
    assert_read(path)
    assert read_table(path).signals().t == pytest.approx([0, 0.5, 1, 1.5], abs=1e-5)


def with_stored_results(path, value, asks_to_recalculate):
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile(path, "w") as book:
        for name, part in parts.items():
            part = re.sub(rb"<v ?/>|<v></v>", b"<v>%s</v>" % value, part)
            book.writestr(
                name, part if asks_to_recalculate else part.replace(b'fullCalcOnLoad="1"', b"")
            )
    return path


@pytest.mark.parametrize(("value", "asks"), [(b"", False), (b"", True), (b"0", True)])
def test_formulas_with_no_stored_value_are_named(tmp_path, value, asks):
    rows = [["u", "y", "gain"], *([*row, "=1+1"] for row in ROWS[1:]), [1, "=B5"], ["=A6", 2]]
    path = with_stored_results(workbook(tmp_path / "log.xlsx", Data=rows), value, asks)
    with pytest.raises(SymwienerError, match="cells B6, A7: the formulas have no stored value"):
        read_table(path).signals()
    assert_read(with_stored_results(workbook(path, Data=rows[:-2]), value, asks))


@pytest.mark.parametrize(("value", "asks"), [(b"0", False), (b"2.5", True)])
def test_stored_results_are_read(tmp_path, value, asks):
    path = workbook(tmp_path / "log.xlsx", Data=[*ROWS, [1, "=B5"]])
    assert read_table(with_stored_results(path, value, asks)).signals().y[-1] == float(value)


def struct_array(**fields):
    elements = list(zip(*fields.values(), strict=True))
    array = np.empty(len(elements), [(name, object) for name in fields])
    array[:] = elements
    return array


def save_hdf5(path, variables):
    """As MATLAB's -v7.3 does: matrices transposed, and a struct array's fields as references."""

    def put(group, name, value):
        if isinstance(value, dict) or getattr(value, "dtype", np.dtype(int)).names:
            item, kind = group.create_group(name), "struct"
            for field in value if isinstance(value, dict) else value.dtype.names:
                put(item, field, value[field])
        elif isinstance(value, str):
            codes = np.array([[ord(letter)] for letter in value], "u2")
            item, kind = group.create_dataset(name, data=codes), "char"
        elif np.asarray(value).dtype == object:
            store = group.file.require_group("#refs#")
            refs = [[put(store, str(len(store)), member).ref] for member in value]
            return group.create_dataset(name, data=refs, dtype=h5py.ref_dtype)
        else:
            item, kind = group.create_dataset(name, data=np.atleast_2d(value).T), "double"
        item.attrs["MATLAB_class"] = np.bytes_(kind)
        return item

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            put(file, name, value)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.fixture(params=[savemat, save_hdf5])
def mat(request, tmp_path):
    def save(**variables):
        request.param(tmp_path / "log.mat", variables)
        return tmp_path / "log.mat"

    return save


def test_plain_variables_in_every_version(mat):
    path = mat(a=U, b=Y, Ts=0.25, title="rig")
    assert_read(path)
    assert read_table(path).signals().t.tolist() == [0, 0.25, 0.5, 0.75]


def test_signals_by_their_labels(mat):
    t = np.arange(4) / 8
    scope = {"time": t, "signals": struct_array(values=[Y, U], label=["level", "drive"])}
    recorder = {
        "X": {"Unit": "s", "Data": t},
        "Y": struct_array(Name=["drive", "level"], Data=[U, Y]),
    }
    assert_read(mat(rec=recorder), "drive", "level")
    assert_read(path := mat(log=scope), "drive", "level")
    assert_read(path, "log.signals(2).values", "log.signals(1).values")
    assert read_table(path).signals("drive", "level").dt == 0.125


def test_each_struct_has_its_own_time(mat):
    path = mat(a={"u": U, "y": Y, "t": np.arange(4)}, b={"u": U, "y": Y, "t": 2 * np.arange(4)})
    assert [read_table(path).signals(f"{s}.u", f"{s}.y").dt for s in "ab"] == [1, 2]
    with pytest.raises(SymwienerError, match=r"the time of u, in .*a\.t.* is not that of y"):
        read_table(path).signals("a.u", "b.y")


def test_runs_are_experiments(mat):
    runs = struct_array(u=[U, U[:3]], y=[Y, Y[:3]], name=["long", "short"])
    for variables in ({"u": runs["u"], "y": runs["y"]}, {"run": runs}):
        signals = read_table(path := mat(**variables)).signals()
        assert [y.tolist() for y in signals.y] == [Y.tolist(), Y[:3].tolist()]
    assert_read(path, "run(1).u", "run(1).y")


def append_object(path, name):
    """As MATLAB saves a `tf`: the class is opaque, and the data refer to a table elsewhere."""

    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    def flags(matlab_class):
        return element(6, struct.pack("<II", matlab_class, 0))

    reference = flags(13) + element(5, struct.pack("<ii", 6, 1)) + element(1, b"")
    reference += element(6, struct.pack("<6I", 0xDD000000, 2, 1, 1, 1, 1))
    names = b"".join(element(1, text) for text in (name.encode(), b"MCOS", b"tf"))
    with open(path, "ab") as file:
        file.write(element(14, flags(17) + names + element(14, reference)))


@pytest.mark.parametrize("compressed", [False, True])
def test_vectors_beside_an_object_and_a_sparse_matrix(tmp_path, compressed):
    path = tmp_path / "log.mat"
    savemat(path, {"A": eye(30_000), "u": U, "y": Y}, do_compression=compressed)
    append_object(path, "plant")
    assert_read(path)
    assert "A (a sparse matrix), plant (a MATLAB object)" in read_table(path).signals().report


@pytest.mark.parametrize(
    ("y", "holds"), [(1j * Y, "complex"), (np.ones((4, 2, 2)), "an array"), (None, "a MATLAB")]
)
def test_what_cannot_be_read_is_never_replaced(tmp_path, y, holds):
    path = tmp_path / "log.mat"
    savemat(path, {"u": U, "ref": Y} | ({} if y is None else {"y": y}))
    if y is None:
        append_object(path, "y")
    with pytest.raises(SymwienerError, match=f"'y' of real numbers: that variable holds {holds}"):
        read_table(path).signals()
    savemat(path, {"drive": U, "level": 1j * Y, "ref": Y})
    with pytest.raises(SymwienerError, match="'level' holds complex numbers"):
        read_table(path).signals()


def test_a_mat_file_that_unpacks_past_the_limit_is_refused_unread(tmp_path):
    packed = zlib.compress(struct.pack("<II", 14, 2 * 10**9 + 8))
    header = b"MATLAB 5.0".ljust(124) + b"\0\1IM"
    (tmp_path / "5.mat").write_bytes(header + struct.pack("<II", 15, len(packed)) + packed)
    save_hdf5(tmp_path / "7.mat", {"u": U})
    with h5py.File(tmp_path / "7.mat", "r+") as file:
        file.create_dataset("y", (3 * 10**8, 1), float, chunks=True)
    for path in tmp_path.iterdir():
        with pytest.raises(SymwienerError, match="limit of 2 GB"):
            read_table(path)


@pytest.mark.parametrize("version", ["4", "5"])
def test_int16_in_a_mat_file_becomes_float64(tmp_path, version):
    variables = {"Ts": 0.1, "u": U.astype(np.int16)[:, None], "y": Y}
    savemat(tmp_path / "log.MAT", variables, format=version, appendmat=False)
    assert_read(tmp_path / "log.MAT")


def test_structs_and_matrices(tmp_path):
    savemat(tmp_path / "log.mat", {"log": {"volts": U, "name": "rig"}, "z": np.c_[U, Y]})
    assert_read(tmp_path / "log.mat", "log.volts", "z:2")
    assert_read(tmp_path / "log.mat", "volts", 3)


@pytest.mark.parametrize(
    "array", [np.c_[U, Y], np.array([U, Y]), np.rec.array([Y, U], names="y,u")]
)
def test_npy(tmp_path, array):
    np.save(tmp_path / "log.npy", array)
    assert_read(tmp_path / "log.npy")


def test_npz(tmp_path):
    np.savez_compressed(tmp_path / "log.npz", y=Y, u=U, short=U[:3], spectrum=1j * U)
    assert_read(tmp_path / "log.npz")
    with pytest.raises(SymwienerError, match="u has 4 and short has 3"):
        read_table(tmp_path / "log.npz").signals("u", "short")
    with pytest.raises(SymwienerError, match="no column 'spectrum'"):
        read_table(tmp_path / "log.npz").signals("u", "spectrum")


def test_pickles_are_refused(tmp_path):
    np.save(tmp_path / "log.npy", np.array([U, None], dtype=object))
    with pytest.raises(SymwienerError, match="Object arrays cannot be loaded"):
        read_table(tmp_path / "log.npy")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "Save it again"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "Save it as xlsx"),
    ],
)
def test_formats_that_are_not_read_say_how_to_save(tmp_path, content, advice):
    (tmp_path / "log").write_bytes(content)
    with pytest.raises(SymwienerError, match=advice):
        read_table(tmp_path / "log")


def test_a_mat_file_that_has_gained_a_byte_is_refused(tmp_path):
    savemat(path := tmp_path / "log.mat", {"u": U, "y": Y})
    data = path.read_bytes()
    for at in range(140, len(data) - 100, 5):
        path.write_bytes(data[:at] + b"\r" + data[at:])
        with pytest.raises(SymwienerError):
            read_table(path)


def test_a_truncated_file_is_never_read_in_part(tmp_path):
    workbook(tmp_path / "a.xlsx", Data=ROWS)
    savemat(tmp_path / "a.mat", {"u": U, "y": Y})
    save_hdf5(tmp_path / "b.mat", {"u": U, "y": Y})
    np.savez(tmp_path / "a.npz", u=U, y=Y)
    np.save(tmp_path / "a.npy", np.c_[U, Y])
    rng = random.Random(0)
    for path in sorted(tmp_path.iterdir()):
        data = path.read_bytes()
        for _ in range(30):
            path.write_bytes(data[: rng.randrange(len(data))])
            with contextlib.suppress(SymwienerError):
                assert_read(path)
