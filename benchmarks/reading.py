"""Reading two columns of a large text file, against NumPy's reader of clean files."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import Row, best_of, report
from symwiener.files.table import read_table

ROWS = 300_000
CASES = {
    "3 columns, 6 decimals, commas": (3, "%.6f", ","),
    "3 columns, 19 digits, spaces": (3, "%.18e", " "),
    "10 columns, 6 decimals, tabs": (10, "%.6f", "\t"),
}


def measure(case: str, path: Path) -> Row:
    width, digits, delimiter = CASES[case]
    np.savetxt(path, np.random.default_rng(0).normal(size=(ROWS, width)), digits, delimiter)
    ours = best_of(lambda: read_table(path).signals(2, 3), seconds=2)
    theirs = best_of(lambda: np.loadtxt(path, delimiter=delimiter), seconds=2)
    return Row(f"Read {ROWS:,} rows: {case}", ours, "numpy.loadtxt", theirs)


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for case in CASES:
            yield measure(case, Path(folder) / "log.txt")


if __name__ == "__main__":
    report(rows())
