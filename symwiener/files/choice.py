"""Which columns the user means."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from symwiener.errors import SymwienerError
from symwiener.files.clocks import Likeness, likenesses, words
from symwiener.files.sheet import COMPLEX, NUMBERS, OBJECT, Column, label

Choice = str | int | None
Roles = dict[str, list[int]]  # the columns of "u" and "y"; only "u" may have several

USUAL_NAMES = {"u": ("u", "input"), "y": ("y", "output")}
# A control loop's signals, alone or at the end of a tag such as FIC101.PV. mV is a unit.
LOOP_TAGS = {"u": "CV|OP|MV|CO|cv|op|mv", "y": "PV|pv"}


def choose(
    columns: Sequence[Column], asked: dict[str, list[str]], needed: str, clock: Sequence[int] | None
) -> Roles:
    """The columns for each role in `asked`.

    One that is not `needed` is taken only by its name, or as the second of two that are left.
    `clock` holds the columns that the user gave as time, or is None if time is to be found.
    """
    roles = {role: found for role in asked if (found := _asked(columns, role, asked[role]))}
    taken = [at for found in roles.values() for at in found]
    if twice := [at for at in taken if taken.count(at) > 1]:
        raise SymwienerError(f"u and y are both {label(columns, twice[0])}. Choose two columns.")
    ranks = likenesses(columns)
    times = clock if clock is not None else [at for at in taken if ranks[at] >= Likeness.STAMP]
    for at in taken:
        if at in times:
            raise SymwienerError(
                f"{label(columns, at)} is time, which is no signal. Choose another column, or "
                f"give --t none. {listing(columns)}"
            )
        if columns[at].holds != NUMBERS and not _is_table(columns):
            raise SymwienerError(
                f"there is no column {columns[at].name!r} of real numbers: that variable holds "
                f"{columns[at].holds}. Save it as a plain vector, or choose another."
            )
    if open_roles := [role for role in needed if role not in roles]:
        left = [at for at in _signals(columns, ranks, clock) if at not in taken]
        if len(left) == 2:
            open_roles = [role for role in asked if role not in roles]
        _check_no_doubt(columns, open_roles, left, ranks)
        roles |= {role: [at] for role, at in zip(open_roles, left, strict=True)}
    return dict(sorted(roles.items()))


def find(columns: Sequence[Column], choice: str) -> int:
    """By name, or by position from 1."""
    matches = _named(columns, choice) or matching([c.aliases for c in columns], choice)
    if len(matches) > 1:
        both = " and ".join(label(columns, at) for at in matches[:5])
        raise SymwienerError(f"{choice!r} could be {both}. Give its position.")
    if matches:
        return matches[0]
    if re.fullmatch(r"\d{1,9}", choice) and 1 <= int(choice) <= len(columns):
        return int(choice) - 1
    raise SymwienerError(f"there is no column {choice!r}. {listing(columns)}")


def input_names(columns: Sequence[Column], choices: list[str], chosen: list[int]) -> list[str]:
    """As they were asked for, or else the columns' own, or u1, u2, … where those are not unique."""
    texts = _inputs(columns, choices) or [""] * len(chosen)
    names = [
        columns[at].name if not text or (text.isdigit() and not _named(columns, text)) else text
        for text, at in zip(texts, chosen, strict=True)
    ]
    is_distinct = all(names) and len(set(names)) == len(names)
    return names if is_distinct else [f"u{number}" for number in range(1, len(names) + 1)]


def listing(columns: Sequence[Column]) -> str:
    if not any(column.labels for column in columns):
        return f"The columns have no names, and their positions run from 1 to {len(columns)}."
    names = [f"{at} {c.name!r}" if c.name else str(at) for at, c in enumerate(columns, 1)]
    more = f" and {len(names) - 30} more" if len(names) > 30 else ""
    return f"The columns are {', '.join(names[:30])}{more}."


def _inputs(columns: Sequence[Column], choices: list[str]) -> list[str]:
    """Commas part several, unless they belong to a name."""
    if len(choices) == 1 and not _named(columns, choices[0]):
        return [choice.strip() for choice in choices[0].split(",")]
    return choices


def _asked(columns: Sequence[Column], role: str, choices: list[str]) -> list[int]:
    if choices := _inputs(columns, choices) if role == "u" else choices:
        return [find(columns, choice) for choice in choices]
    letter, word = USUAL_NAMES[role]
    tag = re.compile(rf"(?:.*[\W_])?(?:{LOOP_TAGS[role]})(?: ?[(\[].*)?")
    tagged = [at for at, column in enumerate(columns) if tag.fullmatch(column.name)]
    # A controller's "output" is the plant's input, so beside a PV it is a doubt.
    matches = _named(columns, letter) or sorted({*_named(columns, word), *tagged})
    if len(matches) > 1:
        both = " or ".join(label(columns, at) for at in matches[:5])
        raise SymwienerError(f"{role} could be {both}. Choose with --{role}. {listing(columns)}")
    return matches


def _signals(
    columns: Sequence[Column], ranks: list[Likeness], clock: Sequence[int] | None
) -> list[int]:
    """The numeric columns, without clocks and without the unnamed index that pandas writes."""
    has_names = any(column.labels for column in columns)
    return [
        at
        for at, column in enumerate(columns)
        if column.holds == NUMBERS and not column.is_part and at not in (clock or ())
        if column.labels or not has_names or (column.head != column.head.round()).any()
        if not ranks[at] or (ranks[at] == Likeness.SHAPE and clock is not None)
    ]


def _check_no_doubt(
    columns: Sequence[Column], roles: list[str], left: list[int], ranks: list[Likeness]
) -> None:
    """The columns that are left take the open roles in order, unless there is a doubt."""
    advice = f"choose with {' and '.join(f'--{role}' for role in roles)}, by name or position"
    if len(left) == 1 < len(roles) and any(ranks):
        time = label(columns, ranks.index(max(ranks)))
        raise SymwienerError(
            f"there is only one signal, {label(columns, left[0])}, because {time} looks like time. "
            f"If y is in another file, give that with --y-file. Otherwise {advice}. "
            f"{listing(columns)}"
        )
    unread = [column for column in columns if column.holds in (COMPLEX, OBJECT)]
    if unread:
        advice += f", since {unread[0].name!r} holds {unread[0].holds} and cannot be read"
    named = [set(words(columns[at].name)) for at in left]
    is_swapped = len(left) == 2 and named[0] & {"out", "vout", "output"}
    if len(left) != len(roles) or unread or (is_swapped and named[1] & {"in", "vin", "input"}):
        raise SymwienerError(f"{advice}. {listing(columns)}")


def _is_table(columns: Sequence[Column]) -> bool:
    """Only the first rows of a table have been seen, and numbers may follow."""
    return not any(column.lengths for column in columns)


def _named(columns: Sequence[Column], name: str) -> list[int]:
    """The columns of that name, or else with that text in a row nearby."""
    own = matching([column.labels[:1] for column in columns], name)
    return own if own or name.isdigit() else matching([c.labels for c in columns], name)


def matching(labels: list[tuple[str, ...]], name: str) -> list[int]:
    """The closest matches: as written, in any case, and without a unit."""
    spellings: tuple[Callable[[str], str], ...] = (str, _folded, _without_unit)
    for spelling in spellings:
        wanted = name if spelling is str else _folded(name)
        if matches := [at for at, texts in enumerate(labels) if wanted in map(spelling, texts)]:
            return matches
    return []


def _folded(name: str) -> str:
    """A leading apostrophe is what keeps a name from being a formula in a spreadsheet."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().removeprefix("'").split())


def _without_unit(name: str) -> str:
    """`run(2).u` has none."""
    return re.sub(r" ?[(\[](?!\d+\)).*[)\]]$", "", _folded(name))
