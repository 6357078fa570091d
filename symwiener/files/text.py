"""Delimited text: decoding it, and reading the rows between its header and its footer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from charset_normalizer import from_bytes

from symwiener.errors import SymwienerError
from symwiener.files.cells import is_number, is_word, to_numbers
from symwiener.files.layout import DELIMITERS, Layout, find_layout
from symwiener.files.rows import END, QUOTED, SPACES, Row, blocks, split_cells, split_rows
from symwiener.files.sheet import Lines, Reading, Sheet, listed

# A table has too few words to tell code pages apart: given them all, "°C" is taken for Chinese.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
FOOTER_LINES = 50

_REPLACED = {"\r\r\n": "\n", "\r\n": "\n", "\r": "\n", QUOTED: "", END: ""}
_SUMMARY = re.compile(r"\s*(?:(?:grand )?totals?|sum|summe|mean|average|std|stdev)\s*:?\s*", re.I)
_MAYBE_NOT_DATA = re.compile(r'\n[ \t"]*+[#%/`,;|\n]')

Skipped = defaultdict[str, list[int]]


def decode(data: bytes) -> str:
    """By the first encoding that fits. With no sample to judge, `−1` cannot look like a mess."""
    return str(from_bytes(data, cp_isolation=ENCODINGS, steps=1, chunk_size=0).best() or "")


def text_sheet(text: str, source: str, title: str = "") -> Sheet | None:
    """The table in a text, if any. A worksheet, which has a title, comes separated by tabs."""
    for old, new in _REPLACED.items():
        if old[0] in text:  # far quicker than a replacement that finds nothing
            text = text.replace(old, new)
    text += "" if text.endswith("\n") else "\n"
    unit = "row" if title else "line"
    where = f"{source}, sheet {title!r}, {unit}" if title else f"{source}, {unit}"
    layout = find_layout(text, where, "\t" if title else DELIMITERS)
    if layout is None:
        return None
    form = f"sheet {title!r}" if title else f"text separated by {DELIMITERS[layout.delimiter]}"
    names = f"names in {unit} {layout.header_line}" if layout.header_line else "no names"
    body = _Body(text, layout, unit, where)
    return Sheet(title, f"{form}, {names}", unit, layout.columns, body.read)


@dataclass(frozen=True)
class _Body:
    text: str
    layout: Layout
    unit: str
    where: str

    def read(self, wanted: Sequence[int]) -> Reading:
        layout, skipped = self.layout, Skipped(list)
        start, stop = self._extent(skipped)
        line, values, lines = layout.first_line, [], []
        for block in blocks(self.text, layout.delimiter, start, stop):
            start += len(block)
            span = range(line, line := line + block.count("\n"))
            cells, kept = self._rectangle(block, span, skipped)
            columns = (cells[at :: layout.stride + 1] for at in wanted)
            values.append([to_numbers(c, kept, layout.decimal_mark, self.where) for c in columns])
            lines.append(kept)
        footer = (row.strip(f' \t"{layout.delimiter}') for row in self.text[start:].split("\n"))
        skipped["below the table"] = [at for at, row in enumerate(footer, line) if row]
        notes = [f"Skipped {listed(self.unit, at)}: {why}." for why, at in skipped.items() if at]
        return Reading(list(np.hstack(values)), np.concatenate(lines), notes)

    def _extent(self, skipped: Skipped) -> tuple[int, int]:
        """Where the data start, and where the lines that look like a footer do."""
        text, start, stop = self.text, 0, len(self.text)
        for line in range(1, self.layout.first_line):
            end = text.index("\n", start) + 1
            if line != self.layout.header_line and text[start:end].strip():
                skipped["above the table"].append(line)
            start = end
        for _ in range(FOOTER_LINES):
            begin = text.rfind("\n", 0, stop - 1) + 1
            row = next(split_rows(split_cells(text[begin:stop], self.layout.delimiter)))
            if begin <= start or not _is_footer(row):
                break
            stop = begin
        return start, stop

    def _rectangle(self, block: str, span: range, skipped: Skipped) -> tuple[list[str], Lines]:
        """The block's cells, `stride` to a row, and the line of each row."""
        stride = self.layout.stride
        cells = split_cells(block, self.layout.delimiter)
        ends = cells[stride :: stride + 1]
        spare = (cells[at :: stride + 1] for at in range(len(self.layout.columns), stride))
        is_even = len(cells) == len(span) * (stride + 1) and ends.count(END) == len(span)
        if is_even and not any(map(any, spare)) and not _MAYBE_NOT_DATA.search("\n" + block):
            return cells, np.arange(span.start, span.stop, dtype=np.int32)
        mended, kept = [], []
        for row in split_rows(cells, span.start):
            if row.is_blank or row.is_comment:
                skipped["blank" if row.is_blank else "comments"].append(row.line)
                continue
            skipped["inside quotes"] += range(row.line + 1, row.line + 1 + row.extra_lines)
            mended += self._padded(row)
            kept.append(row.line)
        return mended, np.array(kept, np.int32)

    def _padded(self, row: Row) -> list[str]:
        """Short rows lack their last cells, unless spaces separate them and any could be absent."""
        width, stride = len(self.layout.columns), self.layout.stride
        surplus = "".join(row.cells[width:]).strip()
        is_short = self.layout.delimiter == SPACES and len(row.cells) < width
        if is_short or (surplus and not surplus.startswith("#")):
            advice = "Write NaN for a missing one" if is_short else "Remove or quote the extra ones"
            raise SymwienerError(
                f"{self.where} {row.line} has {row.width} cells, but the table has {width} "
                f"columns. {advice}."
            )
        return [*row.cells[:stride], *[""] * (stride - len(row.cells)), END]


def _is_footer(row: Row) -> bool:
    """Totals, closing remarks and empty lines."""
    is_remark = any(map(is_word, row.cells)) and not any(map(is_number, row.cells))
    return row.is_blank or is_remark or any(map(_SUMMARY.fullmatch, row.cells[:2]))
