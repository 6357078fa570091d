"""Finding the table in the first lines of a text: its delimiter, its header and its first row."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from symwiener.errors import SymwienerError
from symwiener.files.cells import decimal_mark, is_missing, is_number, is_word
from symwiener.files.rows import COMMENT, SPACES, Row, blocks, split_cells, split_rows
from symwiener.files.sheet import Column

# In order of preference. Commas come late because they may be decimal marks.
DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
HEAD_LINES, HEAD_CHARACTERS = 1000, 1 << 18
SAMPLE_ROWS = 40
HEADER_ROWS = 3  # groups, names and units

_TWO_NUMBERS = re.compile(r"\s*\d+(?:e[-+]?\d+)?\s+[-+]?\d+\s*", re.I)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal_mark: str
    columns: tuple[Column, ...]
    header_line: int | None
    first_line: int
    stride: int  # the cells in a typical row, counting empty ones at its end


def find_layout(text: str, where: str, delimiters: Iterable[str]) -> Layout | None:
    """The layout of the table that starts in the first lines, or None if it holds no numbers."""
    size = len("\n".join(text[:HEAD_CHARACTERS].split("\n", HEAD_LINES)[:HEAD_LINES]))
    heads = {d: next(blocks(text, d, 0, len(text), size)) for d in delimiters}
    cuts = {d: list(split_rows(split_cells(head, d))) for d, head in heads.items()}
    delimiter = max(cuts, key=lambda d: _evidence(_sample(cuts[d]), d))
    rows = [row for row in cuts[delimiter] if not row.is_blank]
    sample = [row for row in _sample(rows) if any(map(is_number, row.cells))]
    if not sample:
        return None
    numeric = _numeric_columns(sample)
    header, first = _header_and_first_row([row for row in rows if not row.is_comment], numeric)
    width = Counter(row.width for row in reversed(sample)).most_common(1)[0][0]
    if not header:
        comments = [row for row in rows if row.is_comment and row.line < first.line]
        header = _commented_header(comments, delimiter, width)
    elif delimiter == SPACES:
        lines = heads[SPACES].split("\n")
        header = [_regrouped(row, lines[row.line - 1], width) for row in header]
        header = [row for row in header if row.width == width]
    names = max(header, key=_likeness_to_names, default=None)
    if names and names.width <= max(numeric):
        raise SymwienerError(
            f"{where} {names.line} names {names.width} columns, but the rows below have {width}. "
            "Name every column. If the commas are decimal marks, separate columns by semicolons."
        )
    width = names.width if names else max(row.width for row in sample)
    labels = [names, *header] if names else []
    columns = [_column(at, labels, at in numeric) for at in range(width)]
    stride = Counter(len(row.cells) for row in sample).most_common(1)[0][0]
    mark = decimal_mark([cell for row in sample for cell in row.cells if is_number(cell)])
    mark = mark or ("," if delimiter == ";" else ".")
    return Layout(
        delimiter,
        mark,
        tuple(columns),
        names.line if names else None,
        first.line,
        max(stride, width),
    )


def _sample(rows: list[Row]) -> list[Row]:
    """The last rows with digits, which lie below any title and export details."""
    sample: list[Row] = []
    for row in reversed(rows):
        if row.is_comment:
            continue
        if re.search(r"\d", "".join(row.cells)):
            sample.insert(0, row)
        elif len(sample) > 2 and sum(map(is_word, row.cells)) >= sample[-1].width:
            break  # the header of a short table
        if len(sample) == SAMPLE_ROWS:
            break
    return sample


def _evidence(rows: list[Row], delimiter: str) -> int:
    """How well a delimiter parts numbers. Two a row suffice: cutting dates apart earns no more."""
    if delimiter == ",":  # `0,5 1,25` has decimal commas
        rows = [row for row in rows if not any(map(_TWO_NUMBERS.fullmatch, row.cells))]
    return sum(min(2, sum(map(is_number, row.cells))) for row in rows if len(row.cells) > 1)


def _numeric_columns(sample: list[Row]) -> list[int]:
    """The columns in which numbers outnumber other text."""
    votes: Counter[int] = Counter()
    for row in sample:
        for at, cell in enumerate(row.cells):
            votes[at] += 0 if is_missing(cell) else 1 if is_number(cell) else -1
    lengths = sorted(len(row.cells) for row in sample)
    usual = {at: vote for at, vote in votes.items() if at < lengths[len(lengths) // 2]}
    return [at for at in usual if usual[at] > 0] or [max(usual, key=usual.__getitem__)]


def _header_and_first_row(rows: list[Row], numeric: list[int]) -> tuple[list[Row], Row]:
    """Everything below the last words that stand above the first complete row is data."""

    def cells(row: Row) -> list[str]:
        return [row.cells[at] for at in numeric if at < len(row.cells)]

    def numbers(row: Row) -> int:
        return sum(map(is_number, cells(row)))

    complete = next((at for at, row in enumerate(rows) if numbers(row) == len(numeric)), None)
    if complete is None:
        complete = max(range(len(rows)), key=lambda at: numbers(rows[at]))
    wordy = [at for at in range(complete) if any(map(is_word, cells(rows[at])))]
    if not wordy and _is_numbering(rows[0], rows[1:]):
        return [], rows[1]
    if not wordy:
        return [], next(row for row in rows if numbers(row) or any(map(is_missing, cells(row))))
    last = max(wordy, key=lambda at: (not numbers(rows[at]), at))
    header = [row for row in rows[: last + 1][-HEADER_ROWS:] if row.width > min(1, max(numeric))]
    adjoining = [row for row in header if _adjoins(row, rows[last], rows)]
    has_no_units = {cell.strip() for cell in rows[last + 1].cells} <= {"", "-", "[-]", "(-)"}
    return adjoining, rows[last + 1 + has_no_units]


def _is_numbering(first: Row, others: list[Row]) -> bool:
    """Whether a first row 0, 1, ... is what pandas writes for columns without names."""
    cells = first.cells if first.cells[0] else first.cells[1:]
    if len(cells) < 2 or cells != [str(at) for at in range(len(cells))] or not others:
        return False
    # pandas writes 1.0 for a float, so a whole number further down shows that these are samples.
    return not any(cell.isdigit() for row in others for cell in row.cells[-len(cells) :])


def _adjoins(upper: Row, lower: Row, rows: list[Row]) -> bool:
    """Whether no blank line comes between two rows."""
    between = (row for row in rows if upper.line <= row.line < lower.line)
    return sum(1 + row.extra_lines for row in between) == lower.line - upper.line


def _commented_header(comments: list[Row], delimiter: str, width: int) -> list[Row]:
    """Names in a comment, as `numpy.savetxt` writes them, with any delimiter."""
    header = []
    for row in comments[-HEADER_ROWS:]:
        text = COMMENT.sub("", delimiter.join(row.cells), count=1)
        cuts = [row._replace(cells=text.split(mark)) for mark in DELIMITERS if mark != SPACES]
        cuts.append(_regrouped(row._replace(cells=text.split()), text, width))
        header += [cut for cut in cuts if cut.width == width and any(map(is_word, cut.cells))][:1]
    return header


def _regrouped(row: Row, text: str, width: int) -> Row:
    """Keep `Time (s)` or `Motor speed` whole in a header that spaces separate."""
    cuts = (row.cells, re.split(r"\s+(?![\s(\[])", text.strip()), re.split(r"\s\s+", text.strip()))
    return row._replace(cells=next((cut for cut in cuts if len(cut) == width), row.cells))


def _likeness_to_names(row: Row) -> tuple[int, bool]:
    """Names differ from each other and fill their row, unlike groups, units and `Key:, value`."""
    distinct = {cell.strip() for cell in row.cells} - {""}
    return len(distinct), not any(cell.endswith(":") for cell in distinct)


def _column(at: int, header: list[Row], is_numeric: bool) -> Column:
    labels = (" ".join(row.cells[at].split()) for row in header if at < len(row.cells))
    return Column(tuple(dict.fromkeys(filter(None, labels))), is_numeric)
