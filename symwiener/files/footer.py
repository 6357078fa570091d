"""Summary rows below a table that has no time, in whatever language they are labelled."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from symwiener.files.cells import is_word
from symwiener.files.rows import Cells
from symwiener.numeric.arrays import Array

FOOTER_ROWS = 50
LONGEST_SUMMARY = 12


def summary_rows(rows: Sequence[Cells], signals: Array, starts_with_numbers: bool) -> int:
    """How many of the last `rows` are a summary. `signals` are the columns down to those rows.

    Each has a label of its own. Several, where numbers belong, can be nothing else. But one may be
    an `OVER` for a sample, and a column of notes has labels anyway: there the values decide.
    """
    labels = [re.sub(r"\d+", "0", next(filter(str.strip, row), "")) for row in rows]
    counts, n = Counter(labels), 0
    while n < len(rows) - 1 and is_word(labels[-n - 1]) and counts[labels[-n - 1]] == 1:
        n += 1
    if n > 1 and starts_with_numbers:
        return n
    sizes = range(min(n, LONGEST_SUMMARY) + 1)
    return max(sizes, key=lambda size: _statistics_among(signals, size))


def _statistics_among(signals: Array, size: int) -> int:
    """How many of the last `size` rows give one statistic of each column above them."""
    if not size:
        return 0
    above = [_statistics(column[np.isfinite(column)]) for column in signals[:, :-size]]
    found = 0
    for row in signals[:, -size:].T.tolist():
        agree = [_rounds_to(s, x) for s, x in zip(above, row, strict=True) if np.isfinite(x)]
        found += bool(agree and np.all(agree, axis=0).any())
    return found


@np.errstate(all="ignore")
def _statistics(x: Array) -> Array:
    if len(x) < 2:
        return np.full(8, np.nan)
    return np.array(
        [len(x), x.sum(), x.mean(), np.median(x), x.std(), x.std(ddof=1), x.min(), x.max()]
    )


def _rounds_to(exact: Array, written: float) -> np.ndarray:
    last_digit = 10.0 ** int(Decimal(repr(written)).as_tuple().exponent)
    return np.isclose(exact, written, rtol=1e-9, atol=last_digit / 2)
