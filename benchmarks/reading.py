"""Reading two columns of a large file, against the usual reader of clean files of its kind."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.io import loadmat, savemat

from benchmarks.timing import Row, best_of, report
from symwiener.files.table import read_table

ROWS, WORKBOOK_ROWS, STAMPED_ROWS = 300_000, 20_000, 1_000_000
DATES = {"ISO dates": "%Y-%m-%d %H:%M:%S", "day-first dates": "%d.%m.%Y %H:%M:%S"}
TEXTS = {
    "3 columns, 6 decimals, commas": (3, "%.6f", ","),
    "3 columns, 19 digits, spaces": (3, "%.18e", " "),
    "10 columns, 6 decimals, tabs": (10, "%.6f", "\t"),
}


def measure(case: str, path: Path, alternative: str, read: Callable[[Path], np.ndarray]) -> Row:
    signals = read_table(path).signals(2, 3)
    assert np.array_equal([signals.u, signals.y], read(path).T[1:3])
    ours = best_of(lambda: read_table(path).signals(2, 3), seconds=1)
    theirs = best_of(lambda: read(path), seconds=1)
    return Row(f"Read {len(signals.u):,} rows: {case}", ours, alternative, theirs)


def measure_stamped(case: str, path: Path, date_format: str) -> Row:
    data = np.random.default_rng(0).normal(size=(STAMPED_ROWS, 2))
    stamps = pd.date_range("2025-04-01", periods=STAMPED_ROWS, freq="s", name="time")
    frame = pd.DataFrame(data, stamps, ["u", "y"])
    frame.to_csv(path, float_format="%.6f", date_format=date_format)
    read = partial(pd.read_csv, path, parse_dates=["time"], dayfirst=date_format.startswith("%d"))
    signals, frame = read_table(path).signals(), read()
    assert np.array_equal(signals.t, (frame.time - frame.time[0]).dt.total_seconds())
    assert np.allclose(signals.y, frame.y)
    ours, theirs = best_of(lambda: read_table(path).signals()), best_of(read)
    return Row(f"Read {STAMPED_ROWS:,} rows: {case}", ours, "`pandas.read_csv`", theirs, 0.67)


def rows() -> Iterator[Row]:
    data = np.random.default_rng(0).normal(size=(ROWS, 10))
    with TemporaryDirectory() as folder:
        text, xlsx, mat, npy = (Path(folder, f"log.{end}") for end in ("txt", "xlsx", "mat", "npy"))
        for case, (width, digits, delimiter) in TEXTS.items():
            np.savetxt(text, data[:, :width], digits, delimiter)
            yield measure(case, text, "`numpy.loadtxt`", partial(np.loadtxt, delimiter=delimiter))
        for case, date_format in DATES.items():
            yield measure_stamped(case, text, date_format)
        pd.DataFrame(data[:WORKBOOK_ROWS, :3], columns=list("abc")).to_excel(xlsx, index=False)
        yield measure("xlsx", xlsx, "`pandas.read_excel`", lambda path: pd.read_excel(path).values)
        savemat(mat, {"z": data[:, :3]}, do_compression=True)
        yield measure("MAT", mat, "`scipy.io.loadmat`", lambda path: loadmat(path)["z"])
        np.save(npy, data[:, :3])
        yield measure("npy", npy, "`numpy.load`", np.load)


if __name__ == "__main__":
    report(rows())
