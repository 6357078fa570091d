"""Finding the table in the first rows of a file: its columns, its header and its first row.

One rule serves every instrument. The longest run of rows that start with a number shows what each
column holds. The data start below the last words that stand above the first row like those.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.cells import Affix, decimal_mark, is_missing, is_number, is_word, loose_number
from symwiener.files.dates import kind_of_time, looks_like_time
from symwiener.files.rows import COMMENT, SPACES, Cells, Row, is_blank, is_comment, width_of
from symwiener.files.sheet import HEAD_VALUES, NOTHING, NUMBERS, TEXT, Column

# In order of preference. Commas come late because they may be decimal marks.
DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
HEAD_ROWS = 1000
SAMPLE_ROWS = 40
SHORTEST_RUN = 3  # fewer rows of numbers may be an instrument's settings
LONGEST_NAME = 500  # characters
HEADER_ROWS = 3  # groups, names and units

_STARTS_WITH_NUMBER = re.compile(r"\s*[-+−]?[.,]?\d")
_TWO_NUMBERS = re.compile(r"\s*\d+(?:e[-+]?\d+)?\s+[-+]?\d+\s*", re.I)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    decimal_mark: str
    columns: tuple[Column, ...]
    affixes: dict[int, Affix]
    settings: tuple[str, ...]
    header_line: int | None
    first_line: int


def evidence(head: list[Row], delimiter: str) -> int:
    """How well a delimiter parts numbers. Two a row suffice: cutting dates apart earns no more."""
    sample = _sample(head)
    affixes = _affixes(sample)
    rows = [_bare(row, affixes).cells for row in sample if len(row.cells) > 1]
    if delimiter == ",":  # `0,5 1,25` has decimal commas
        rows = [cells for cells in rows if not any(map(_TWO_NUMBERS.fullmatch, cells))]
    return sum(min(2, sum(map(is_number, cells)) + any(map(_is_stamp, cells))) for cells in rows)


def find_layout(
    head: list[Row], delimiter: str, where: str, lines: Sequence[str] = ()
) -> Layout | None:
    """None if there are no numbers. `lines` are the rows as written, if spaces separate them."""
    sample = _sample(head)
    affixes = _affixes(sample)
    sample = [_bare(row, affixes) for row in sample]
    if not (sample := [row for row in sample if any(map(is_number, row.cells))]):
        return None
    holds = [_contents(cells) for cells in _transposed(sample)]
    numeric = _numeric_columns(sample, holds)
    rows = [_bare(r, affixes) for r in head if not (is_blank(r.cells) or is_comment(r.cells))]
    header, first = _header_and_first_row(rows, numeric, holds)
    above = [row for row in head if row.line < first.line]
    width = Counter(width_of(row.cells) for row in reversed(sample)).most_common(1)[0][0]
    if any(affix.name for affix in affixes.values()):  # a capture may begin in mid-line
        header = [row for row in header if not any(map(is_number, row.cells))]
    if not header:
        header = _commented_header([r for r in above if is_comment(r.cells)], delimiter, width)
    elif delimiter == SPACES:
        header = [_regrouped(row, lines[row.line - 1], width) for row in header]
        header = [row for row in header if width_of(row.cells) == width]
    names = max(header, key=_likeness_to_names, default=None)
    if names and width_of(names.cells) <= max(numeric):
        raise SymwienerError(
            f"{where} {names.line} names {width_of(names.cells)} columns, but the rows below have "
            f"{width}. Name every column. If the commas are decimal marks, separate columns by "
            "semicolons."
        )
    mark = decimal_mark([cell for row in sample for cell in row.cells if is_number(cell)])
    mark = mark or ("," if delimiter == ";" else ".")
    data = [row for row in rows if row.line >= first.line][:HEAD_VALUES]
    columns = []
    for at in range(max(width_of(row.cells) for row in ([names] if names else sample))):
        labels = _texts([names, *header] if names else [], at) or _inline_name(sample, at)
        labels += tuple(filter(None, affixes.get(at, ())))
        aliases = tuple(filter(is_word, _texts(above, at)))
        column = Column(labels, holds[at] if at < len(holds) else NOTHING, aliases=aliases)
        if column.holds == NUMBERS:
            values = np.array([loose_number(cell, mark) for cell in _cells(data, [at])])
            column = replace(column, head=values[np.isfinite(values)])
        columns.append(column)
    line = names.line if names else None
    return Layout(delimiter, mark, (*columns,), affixes, (*_settings(above),), line, first.line)


def _is_stamp(cell: str) -> bool:
    return looks_like_time(cell) and not set(cell) & set("\t;|")


def _sample(head: list[Row]) -> list[Row]:
    """Typical rows of the table. Lines of words part it from settings and from summaries."""
    runs: list[tuple[list[Row], list[Row]]] = [([], [])]  # the rows, and those with no label
    for row in head:
        if is_comment(row.cells) or is_blank(row.cells):
            continue
        if _STARTS_WITH_NUMBER.match(next(cell for cell in row.cells if cell.strip())):
            runs[-1][0].append(row)
            runs[-1][1].append(row)
        elif any(_STARTS_WITH_NUMBER.match(re.sub(".*[:=]", "", cell[:80])) for cell in row.cells):
            runs[-1][0].append(row)
        elif runs[-1][0] and any(map(is_word, row.cells)):
            runs.append(([], []))
    tables = [plain for _, plain in runs if len(plain) >= SHORTEST_RUN]
    last = next((rows for rows, _ in reversed(runs) if rows), [])
    return max(reversed(tables), key=len, default=last)[-SAMPLE_ROWS:]


def _transposed(rows: list[Row]) -> Iterator[tuple[str, ...]]:
    return zip_longest(*(row.cells for row in rows), fillvalue="")


def _cells(rows: list[Row], columns: list[int]) -> list[str]:
    return [row.cells[at] for row in rows for at in columns if at < len(row.cells)]


def _affixes(sample: list[Row]) -> dict[int, Affix]:
    return {at: a for at, cells in enumerate(_transposed(sample)) if (a := Affix.of(cells))}


def _bare(row: Row, affixes: dict[int, Affix]) -> Row:
    """The row with its numbers taken out of their affixes."""
    cells = list(row.cells)
    for at, affix in affixes.items():
        if at < len(cells) and is_number(inside := affix.inside(cells[at]) or ""):
            cells[at] = inside
    return Row(row.line, cells)


def _contents(cells: Sequence[str]) -> str:
    if not (filled := [cell for cell in cells if not is_missing(cell)]):
        return NOTHING
    has_numbers = 2 * sum(map(is_number, filled)) > len(filled)
    return kind_of_time(filled) or (NUMBERS if has_numbers else TEXT)


def _numeric_columns(sample: list[Row], holds: list[str]) -> list[int]:
    """Those of a typical row, or else the one with the most numbers."""
    usual = range(sorted(len(row.cells) for row in sample)[len(sample) // 2])
    return [at for at in usual if holds[at] == NUMBERS] or [
        max(usual, key=lambda at: sum(map(is_number, _cells(sample, [at]))))
    ]


def _header_and_first_row(
    rows: list[Row], numeric: list[int], holds: list[str]
) -> tuple[list[Row], Row]:
    wordless = [at for at, kind in enumerate(holds[: max(numeric)]) if kind != TEXT]

    def numbers(row: Row) -> int:
        return sum(map(is_number, _cells([row], numeric)))

    def is_typical(row: Row) -> bool:
        """Unlike `Samples, 40, 40` above a column of time."""
        words = (c for c in _cells([row], wordless) if is_word(c) and not looks_like_time(c))
        return numbers(row) == len(numeric) and not any(words)

    typical = next((at for at, row in enumerate(rows) if is_typical(row)), None)
    if typical is None:
        typical = max(range(len(rows)), key=lambda at: numbers(rows[at]))
    wordy = [at for at in range(typical) if any(map(is_word, _cells([rows[at]], numeric)))]
    if not wordy and _is_numbering(rows[0].cells, rows[1:]):
        return [], rows[1]
    if not wordy:
        return [], next(
            row for row in rows if numbers(row) or any(map(is_missing, _cells([row], numeric)))
        )
    last = max(wordy, key=lambda at: (not numbers(rows[at]), at))
    header = [r for r in rows[: last + 1][-HEADER_ROWS:] if width_of(r.cells) > min(1, numeric[-1])]
    adjoining = [row for row in header if _adjoins(row, rows[last], rows)]
    has_no_units = {cell.strip() for cell in rows[last + 1].cells} <= {"", "-", "[-]", "(-)"}
    return adjoining, rows[last + 1 + has_no_units]


def _is_numbering(first: Cells, others: list[Row]) -> bool:
    """Whether a first row 0, 1, ... is what pandas writes for columns without names."""
    cells = list(first if first[0] else first[1:])
    if len(cells) < 2 or cells != [str(at) for at in range(len(cells))] or not others:
        return False
    # pandas writes 1.0 for a float, so a whole number further down shows that these are samples.
    return not any(cell.isdigit() for row in others for cell in row.cells[-len(cells) :])


def _adjoins(upper: Row, lower: Row, rows: list[Row]) -> bool:
    """Whether no blank line comes between two rows."""
    between = (row for row in rows if upper.line <= row.line < lower.line)
    return sum(1 + "".join(row.cells).count("\n") for row in between) == lower.line - upper.line


def _commented_header(comments: list[Row], delimiter: str, width: int) -> list[Row]:
    """Names in a comment, as `numpy.savetxt` writes them, with any delimiter."""
    header = []
    for line, cells in comments[-HEADER_ROWS:]:
        text = COMMENT.sub("", delimiter.join(cells), count=1)
        cuts = [text.split(mark) for mark in DELIMITERS if mark != SPACES]
        cuts.append(list(_regrouped(Row(line, text.split()), text, width).cells))
        header += [Row(line, c) for c in cuts if width_of(c) == width and any(map(is_word, c))][:1]
    return header


def _regrouped(row: Row, text: str, width: int) -> Row:
    """Keep `Time (s)` or `Motor speed` whole in a header that spaces separate."""
    cuts = (row.cells, re.split(r"\s+(?![\s(\[])", text.strip()), re.split(r"\s\s+", text.strip()))
    return row._replace(cells=next((cut for cut in cuts if len(cut) == width), row.cells))


def _likeness_to_names(row: Row) -> tuple[bool, int]:
    """Names differ from each other and fill their row, unlike groups, units and `Key:, value`."""
    distinct = {cell.strip() for cell in row.cells if cell.strip().isdigit() or not is_number(cell)}
    is_key = [cell.strip().endswith((":", "=")) for cell in row.cells if cell.strip()]
    return all(is_key) or not is_key[0], len(distinct - {""})


def _texts(rows: list[Row], at: int) -> tuple[str, ...]:
    texts = (" ".join(cell.split())[:LONGEST_NAME] for cell in _cells(rows, [at]))
    return tuple(dict.fromkeys(filter(None, texts)))


def _inline_name(sample: list[Row], at: int) -> tuple[str, ...]:
    """From `level: 1.5`, where the delimiter has parted the name from its number."""
    before = _texts(sample, at - 1) if at else ()
    return (before[0][:-1],) if len(before) == 1 and before[0].endswith((":", "=")) else ()


def _settings(above: list[Row]) -> Iterator[str]:
    """Each word above the table, with what follows it and with what stands below it."""
    for row in above:
        yield from (
            " ".join(row.cells[at : at + 6]) for at, c in enumerate(row.cells) if is_word(c)
        )
    for upper, lower in pairwise(above):
        yield from map(" ".join, zip(upper.cells, lower.cells, strict=False))
