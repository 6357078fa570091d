"""Workbooks, MAT files and NumPy files."""

import contextlib
import random
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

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
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "-v7"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "Save it as xlsx"),
    ],
)
def test_formats_that_are_not_read_say_how_to_save(tmp_path, content, advice):
    (tmp_path / "log").write_bytes(content)
    with pytest.raises(SymwienerError, match=advice):
        read_table(tmp_path / "log")


def test_a_truncated_file_is_never_read_in_part(tmp_path):
    workbook(tmp_path / "a.xlsx", Data=ROWS)
    savemat(tmp_path / "a.mat", {"u": U, "y": Y})
    np.savez(tmp_path / "a.npz", u=U, y=Y)
    np.save(tmp_path / "a.npy", np.c_[U, Y])
    rng = random.Random(0)
    for path in sorted(tmp_path.iterdir()):
        data = path.read_bytes()
        for _ in range(30):
            path.write_bytes(data[: rng.randrange(len(data))])
            with contextlib.suppress(SymwienerError):
                assert_read(path)
