"""The rows from a table's first sample to its footer, as numbers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from operator import itemgetter

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.cells import is_number, is_word, loose_number, to_numbers
from symwiener.files.dates import Stamps, looks_like_time
from symwiener.files.footer import FOOTER_ROWS, summary_rows
from symwiener.files.layout import Layout
from symwiener.files.rows import SPACES, Cells, RowBlock, is_blank, is_comment, width_of
from symwiener.files.sheet import NUMBERS, Lines, Reading, listed
from symwiener.numeric.arrays import Array

_ABOVE, _QUOTED, _BLANK, _COMMENTS, _NO_TIME, _BELOW = _REASONS = (
    "above the table",
    "inside quotes",
    "blank",
    "comments",
    "text in place of a time",
    "below the table",
)


class TableBody:
    """One pass over the rows, for some signals and a clock. `where` goes before a line number."""

    def __init__(
        self, layout: Layout, signals: Sequence[int], clock: Sequence[int], where: str
    ) -> None:
        self.layout, self.signals, self.clock, self.where = layout, signals, clock, where
        has_dates = any(layout.columns[at].holds != NUMBERS for at in clock)
        self.dates = Stamps() if has_dates else None
        self.numeric = [*signals] if has_dates else [*signals, *clock]
        self.skipped: dict[str, list[int]] = {reason: [] for reason in _REASONS}
        self.values: list[list[Array]] = [[np.empty(0) for _ in self.numeric]]
        self.lines: list[Lines] = [np.empty(0, np.int32)]

    def read(self, blocks: Iterable[RowBlock], source: str, unit: str) -> Reading:
        lines, rows = self.lines[0], list[Cells]()
        for block in blocks:
            kept = self._may_be_samples(block)
            lines = np.r_[lines, block.lines[:-1][kept]]
            rows += compress(block.rows, kept.tolist())
            # The last rows wait until it is known whether they are the footer.
            self._convert(rows[:-FOOTER_ROWS], lines[:-FOOTER_ROWS])
            lines, rows = lines[-FOOTER_ROWS:], rows[-FOOTER_ROWS:]
        end = self._footer_start(rows)
        self._convert(rows[:end], lines[:end])
        self.skipped[_BELOW] += lines[end:].tolist()
        values, lines = list(np.hstack(self.values)), np.concatenate(self.lines)
        stamps, origin = None, 0.0
        if self.clock and len(lines):
            stamps, origin = self.dates.seconds(source) if self.dates else (values.pop(), 0.0)
        notes = list(self._notes(unit, lines[-1] if len(lines) else 0))
        return Reading(values[: len(self.signals)], stamps, lines, notes, origin)

    def _may_be_samples(self, block: RowBlock) -> np.ndarray:
        lines, rows = block
        is_above = lines[:-1] < self.layout.first_line
        kept = ~is_above
        for at in range(is_above.sum()):
            if lines[at] != self.layout.header_line and not is_blank(rows[at]):
                self.skipped[_ABOVE].append(lines[at])
        for at in np.flatnonzero(kept & (np.diff(lines) > 1)).tolist():
            self.skipped[_QUOTED] += range(lines[at] + 1, lines[at + 1])
        # Most rows start with a digit or a minus sign, and need no closer look.
        for at, row in enumerate(rows):
            if row and ("0" <= row[0] < ":" or "-." <= row[0] < "-:"):
                continue
            if kept[at] and (reason := self._reason_to_skip(rows[at])):
                self.skipped[reason].append(lines[at])
                kept[at] = False
        return kept

    def _reason_to_skip(self, row: Cells) -> str | None:
        if is_blank(row):
            return _BLANK
        if is_comment(row):
            return _COMMENTS
        # Only a clock shows whether a line of text stands for a sample.
        if self.clock and (text := self._bare(row, self.clock[0]) or row[0])[:1].isalpha():
            is_time = self.dates and looks_like_time(text)
            if (
                is_word(text)
                and not is_time
                and (self._bare(row, self.clock[0]) or _is_remark(row))
            ):
                return _NO_TIME
        return None

    def _bare(self, row: Cells, at: int) -> str:
        cell, affix = row[at] if at < len(row) else "", self.layout.affixes.get(at)
        return ((affix and affix.inside(cell)) or cell).strip()

    def _footer_start(self, rows: list[Cells]) -> int:
        """Closing remarks have no numbers, and a summary has no time or sums up the rows above."""
        rows = [[self._bare(row, at) for at in range(len(row))] for row in rows]
        end = len(rows)
        while end and (_is_remark(rows[end - 1]) or self._lacks_time(rows[end - 1])):
            end -= 1
        if self.clock or not end:
            return end
        mark = self.layout.decimal_mark
        last = [[loose_number(self._bare(r, at), mark) for r in rows[:end]] for at in self.signals]
        is_numeric = self.layout.columns[0].holds == NUMBERS
        return end - summary_rows(rows[:end], np.hstack([*self.values, last]), is_numeric)

    def _lacks_time(self, row: Cells) -> bool:
        cells = (row[at] if at < len(row) else "" for at in self.clock[:1])
        return not all(map(looks_like_time if self.dates else is_number, cells))

    def _convert(self, rows: list[Cells], lines: Lines) -> None:
        if not rows:
            return
        if set(map(len, rows)) != {len(self.layout.columns)}:
            rows = list(map(self._padded, rows, lines))
        mark = self.layout.decimal_mark
        columns = (self._column(rows, at, lines) for at in self.numeric)
        self.values.append([to_numbers(cells, lines, mark, self.where) for cells in columns])
        self.lines.append(lines)
        if self.dates:
            cells = map(itemgetter(*self.clock), rows)
            self.dates.add(list(map(" ".join, cells) if len(self.clock) > 1 else cells))

    def _column(self, rows: list[Cells], at: int, lines: Lines) -> list[str]:
        cells = list(map(itemgetter(at), rows))
        if not (affix := self.layout.affixes.get(at)):
            return cells
        inside = [affix.inside(cell) if cell.strip() else "" for cell in cells]
        if None in inside:
            odd = inside.index(None)
            raise SymwienerError(
                f"{self.where} {lines[odd]}: {cells[odd][:40]!r} lacks the "
                f"{' or '.join(map(repr, filter(None, affix)))} of the rest of its column. "
                "Mend or remove it."
            )
        return [cell or "" for cell in inside]

    def _padded(self, row: Cells, line: int) -> Cells:
        """Short rows lack their last cells, unless spaces separate them and any could be absent."""
        width = len(self.layout.columns)
        surplus = "".join(row[width:]).strip()
        is_short = self.layout.delimiter == SPACES and len(row) < width
        if is_short or (surplus and not surplus.startswith("#")):
            advice = "Write NaN for a missing one" if is_short else "Remove or quote the extra ones"
            raise SymwienerError(
                f"{self.where} {line} has {width_of(row)} cells, but the table has {width} "
                f"columns. {advice}."
            )
        return (*row, *[""] * (width - len(row)))

    def _notes(self, unit: str, last_sample: int) -> Iterator[str]:
        skipped = self.skipped
        skipped[_BELOW] += [line for line in skipped[_NO_TIME] if line > last_sample]
        for reason in (_BLANK, _NO_TIME):
            skipped[reason] = [line for line in skipped[reason] if line < last_sample]
        for reason, lines in skipped.items():
            if lines:
                yield f"Skipped {listed(unit, sorted(lines))}: {reason}."
        if self.dates and self.dates.lacks_seconds():
            yield "Took the clock times as hours and minutes."


def _is_remark(row: Cells) -> bool:
    return any(map(is_word, row)) and not any(map(is_number, row))
