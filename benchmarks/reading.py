"""Reading two columns of a large file, against the usual reader of clean files of its kind."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import Row, best_of, report
from symwiener.files.table import read_table

ROWS, WORKBOOK_ROWS, STAMPED_ROWS = 300_000, 20_000, 1_000_000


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
    read = partial(pd.read_csv, path, parse_dates=["time"])
    signals, frame = read_table(path).signals(), read()
    assert np.array_equal(signals.t, (frame.time - frame.time[0]).dt.total_seconds())
    assert np.allclose(signals.y, frame.y)
    ours, theirs = best_of(lambda: read_table(path).signals()), best_of(read)
    return Row(f"Read {STAMPED_ROWS:,} rows: {case}", ours, "`pandas.read_csv`", theirs, 0.67)


def rows() -> Iterator[Row]:
    data = np.random.default_rng(0).normal(size=(ROWS, 3))
    with TemporaryDirectory() as folder:
        text, xlsx = Path(folder, "log.csv"), Path(folder, "log.xlsx")
        np.savetxt(text, data, "%.6f", ",")
        yield measure("3 columns", text, "`numpy.loadtxt`", partial(np.loadtxt, delimiter=","))
        yield measure_stamped("ISO dates", text, "%Y-%m-%d %H:%M:%S")
        pd.DataFrame(data[:WORKBOOK_ROWS], columns=list("abc")).to_excel(xlsx, index=False)
        yield measure("xlsx", xlsx, "`pandas.read_excel`", lambda path: pd.read_excel(path).values)


if __name__ == "__main__":
    report(rows())
