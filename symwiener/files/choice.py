"""Which columns the user means."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from symwiener.errors import SymwienerError
from symwiener.files.sheet import Column

Choice = str | int | None

USUAL_NAMES = {"u": ("u", "input"), "y": ("y", "output")}
CLOCKS = {"t", "time", "timestamp", "date", "seconds", "index", "sample", "k", "n"}


def choose(columns: Sequence[Column], u: Choice, y: Choice, need_y: bool) -> dict[str, int]:
    """The index of the column for "u" and, if there is one, for "y"."""
    chosen = {}
    for role, choice in (("u", u), ("y", y)):
        if choice is not None:
            chosen[role] = _find(columns, str(choice).strip())
        elif name := next((name for name in USUAL_NAMES[role] if _named(columns, name)), None):
            chosen[role] = _find(columns, name)
    if len(set(chosen.values())) < len(chosen):
        raise SymwienerError(f"u and y are both {label(columns, chosen['u'])}. Choose two columns.")
    open_roles = [role for role in ("uy" if need_y else "u") if role not in chosen]
    left = [at for at in _signals(columns) if at not in chosen.values()]
    if open_roles and len(left) != len(open_roles):
        options = " and ".join(f"--{role}" for role in open_roles)
        raise SymwienerError(f"choose with {options}, by name or position. {_listing(columns)}")
    return dict(sorted((chosen | dict(zip(open_roles, left, strict=False))).items()))


def label(columns: Sequence[Column], at: int) -> str:
    labels = columns[at].labels
    return f"column {at + 1} ({labels[0]!r})" if labels else f"column {at + 1}"


def _signals(columns: Sequence[Column]) -> list[int]:
    """The numeric columns, without clocks and without the unnamed index that pandas writes."""
    has_names = any(column.labels for column in columns)
    names = [_without_unit(column.labels[0]) if column.labels else "" for column in columns]
    unwanted = CLOCKS | {""} if has_names else CLOCKS
    return [at for at, name in enumerate(names) if columns[at].is_numeric and name not in unwanted]


def _find(columns: Sequence[Column], choice: str) -> int:
    matches = _named(columns, choice)
    if len(matches) > 1:
        both = " and ".join(label(columns, at) for at in matches)
        raise SymwienerError(f"{choice!r} could be {both}. Give its position.")
    if matches:
        return matches[0]
    if re.fullmatch(r"\d{1,9}", choice) and 1 <= int(choice) <= len(columns):
        return int(choice) - 1
    raise SymwienerError(f"there is no column {choice!r}. {_listing(columns)}")


def _named(columns: Sequence[Column], name: str) -> list[int]:
    """The closest matches: as written, in any case, without a unit, and then in the rows nearby."""
    spellings: tuple[Callable[[str], str], ...] = (str, _folded, _without_unit)
    for depth in (1, None) if not name.isdigit() else (1,):
        for spelling in spellings:
            wanted = name if spelling is str else _folded(name)
            labels = (map(spelling, column.labels[:depth]) for column in columns)
            if matches := [at for at, texts in enumerate(labels) if wanted in texts]:
                return matches
    return []


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _without_unit(name: str) -> str:
    return re.sub(r" ?[(\[].*[)\]]$", "", _folded(name))


def _listing(columns: Sequence[Column]) -> str:
    if not any(column.labels for column in columns):
        return f"The columns have no names, and their positions run from 1 to {len(columns)}."
    names = [f"{at} {c.labels[0]!r}" if c.labels else str(at) for at, c in enumerate(columns, 1)]
    more = f" and {len(names) - 30} more" if len(names) > 30 else ""
    return f"The columns are {', '.join(names[:30])}{more}."
