"""Which column is time, in which unit, and what a header says about the time step."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import takewhile
from operator import eq

import numpy as np

from symwiener.files.cells import decimal_mark, loose_number
from symwiener.files.dates import DAY, HOUR
from symwiener.files.sheet import CLOCK_TIMES, DATES, NUMBERS, STAMPS, Column
from symwiener.numeric.arrays import Array

_UNITS = {
    "ps": 1e-12,
    "ns nsec nanos nanosecond nanoseconds": 1e-9,
    "us μs usec μsec micros microsecond microseconds": 1e-6,
    "ms msec millis millisecond milliseconds": 1e-3,
    "s sec secs second seconds sek": 1.0,
    "min mins minute minutes": 60.0,
    "h hr hrs hour hours": float(HOUR),
    "d day days": float(DAY),
}
SECONDS_IN = {word: seconds for words, seconds in _UNITS.items() for word in words.split()}
_DATE_WORDS = {"date", "datetime", "datum", "fecha"}
_TIME_WORDS = _DATE_WORDS | {"t", "time", "timestamp", "stamp", "elapsed", "tout", "seconds"}
_TIME_WORDS |= {"zeit", "temps", "tiempo", "tempo", "tid", "tijd"}
_COUNTERS = {"index", "sample", "k", "n"}

FEWEST_VALUES = 5  # noise runs one way through so many once in 60 times, and then not evenly
# Dates from 1990 to 2100 as a spreadsheet's and MATLAB's days, and as Unix time in three units.
_DAY_NUMBERS = ((32_874, 73_051), (726_834, 767_011))
_UNIX_TIMES = (6.3e8, 4.1e9)
_USUAL_STEPS = np.array(
    [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1800, HOUR]
)

_VALUE = r"[\s_(\[]*(?P<before>[^\W\d][\w/]*)?[\s)\]:=]*(?P<number>[-+]?\d[\d.,]*(?:e[-+]?\d+)?)"
_VALUE += r"(?![\d.,:/-])\s*(?P<after>[^\W\d][\w/]*)?"
_STEP = r"delta[ _]?[xt]|dt|ts|[xt]?[ _]?increment|t?interval"
_STEP += r"|(?:sampl(?:e|ing)|time)[ _]?(?:interval|period|time|step)"
_RATE = r"fs|sampl(?:e|ing)[ _]?(?:rate|frequency)|rate(?=.*hz)"
_START = r"[xt]0|t?start(?:[ _]?time)?"
_HERTZ = re.compile(r"([kKMG]?)(?i:hz|sa?/s|sps)")


class Likeness(IntEnum):
    """What marks a column as the clock. The highest is used, and none of them is a signal."""

    NONE = 0
    SHAPE = 1  # it comes first and runs one way
    COUNTER = 2
    DATE = 3
    HINT = 4  # it runs one way, and has a unit of time or a word for time in its name
    STAMP = 5
    NAME = 6


def words(text: str) -> list[str]:
    """Those of `Time_ms`, `timeMs` or `time [ms]`, in lower case."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).casefold())


def likenesses(columns: Sequence[Column]) -> list[Likeness]:
    found = [_likeness(column) for column in columns]
    numeric = [at for at, column in enumerate(columns) if column.holds == NUMBERS]
    if len(numeric) > 1 and max(found) <= Likeness.COUNTER and not found[numeric[0]]:
        first = columns[numeric[0]]
        if _rises_evenly(first.head) or (not first.name and _runs_one_way(first.head)):
            found[numeric[0]] = Likeness.SHAPE
    return found


def is_named_as_time(column: Column) -> bool:
    """As `Time (s)` or `log.t`, but not `dead time`, `T` or `t (°C)`."""
    name = _short_name(column)
    own = set(words(name))
    if own == {"t"} and (name == "T" or (_has_brackets(column) and unit_of(column) is None)):
        return False
    return bool(own & _TIME_WORDS) and own <= _TIME_WORDS | set(SECONDS_IN)


def clock_of(columns: Sequence[Column], signal: int, taken: Sequence[int]) -> tuple[int, ...]:
    """The columns that give a signal's time. Of several, the nearest that comes before it."""
    own = columns[signal]
    ranks = {
        at: rank
        for at, rank in enumerate(likenesses(columns))
        if rank and at not in taken and columns[at].lengths == own.lengths
        if _can_tell_time(columns[at], rank)
    }

    def nearness(at: int) -> tuple[int, int, bool, int]:
        # The fields of one struct belong together, in whatever order.
        shared = sum(1 for _ in takewhile(bool, map(eq, own.structs, columns[at].structs)))
        return shared, ranks[at], at < signal, -abs(signal - at)

    return with_date(columns, max(ranks, key=nearness)) if ranks else ()


def with_date(columns: Sequence[Column], at: int) -> tuple[int, ...]:
    """A clock time and the date beside it are one stamp."""
    for date, clock in ((at - 1, at), (at + 1, at), (at, at + 1)):
        pair = [columns[one].holds for one in (date, clock) if 0 <= one < len(columns)]
        if pair == [DATES, CLOCK_TIMES]:
            return date, clock
    return (at,)


def unit_of(column: Column) -> float | None:
    """In seconds, if its name or the row below states one. `h`, `u_d` and `m/s` state none."""
    name, *others = column.labels or ("",)
    bracketed = re.findall(r"[(\[]([^)\]]*)", name)
    named = words(_short_name(column))
    endings = [w for w in named[-1:] if _TIME_WORDS & {*named} or (len(w) > 1 and "/" not in name)]
    texts = [*bracketed, *endings, *others]
    units = (text.strip("()[] .").casefold() for text in texts)
    return next((SECONDS_IN[unit] for unit in units if unit in SECONDS_IN), None)


def implied_unit(column: Column, stamps: Array) -> float | None:
    """In seconds, for a clock that states none. None if it only counts samples."""
    steps = abs(np.diff(stamps))
    step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0
    named = set(words(_short_name(column)))
    is_date = bool(named & _DATE_WORDS) or np.isclose(step * DAY, _USUAL_STEPS, rtol=0.02).any()
    if is_date and could_be_days(stamps[0]):
        return DAY
    for unit in (1e-3, 1e-6, 1e-9):
        if _UNIX_TIMES[0] <= stamps[0] * unit <= _UNIX_TIMES[1]:
            return unit
    counts = _likeness(column) == Likeness.COUNTER or (step == 1 and not named & _TIME_WORDS)
    has_other_unit = _has_brackets(column)
    return None if counts or has_other_unit else 1.0


def could_be_days(stamp: float) -> bool:
    return any(low <= stamp <= high for low, high in _DAY_NUMBERS)


def stated_step(settings: Sequence[str]) -> tuple[float, float] | None:
    """The start and the time step in seconds, from such as `Delta_X 0.01` or `fs = 1 kHz`."""
    rate = _stated(settings, _RATE)
    step = _stated(settings, _STEP) or (1 / rate if rate else 0)
    return (_stated(settings, _START) or 0.0, step) if 0 < step < np.inf else None


def _stated(settings: Sequence[str], key: str) -> float | None:
    pattern = re.compile(rf"\W*(?:{key})(?![^\W_]){_VALUE}", re.I)
    for found in filter(None, (pattern.match(text[:200]) for text in settings)):
        before, after = (_scale(found[side] or "") for side in ("before", "after"))
        number = found["number"].rstrip(".,")
        mark = decimal_mark([number]) or ("," if number.startswith("0,") else ".")
        value = loose_number(number, mark) * (before or after or 1)
        if np.isfinite(value) and (before or not found["before"]):
            return value
    return None


def _scale(unit: str) -> float | None:
    if hertz := _HERTZ.fullmatch(unit):
        return {"": 1, "K": 1e3, "M": 1e6, "G": 1e9}[hertz[1].upper()]
    return SECONDS_IN.get(unit.casefold())


def _likeness(column: Column) -> Likeness:
    if column.holds != NUMBERS:
        ranks = {DATES: Likeness.DATE, CLOCK_TIMES: Likeness.STAMP, STAMPS: Likeness.STAMP}
        return ranks.get(column.holds, Likeness.NONE)
    named = set(words(_short_name(column)))
    if is_named_as_time(column):
        return Likeness.NAME
    if column.name.casefold() in _COUNTERS:
        return Likeness.COUNTER
    is_hinted = named & (_TIME_WORDS - {"t"}) or unit_of(column) or named in ({"x"}, {"x", "value"})
    return Likeness.HINT if is_hinted and _runs_one_way(column.head) else Likeness.NONE


def _can_tell_time(column: Column, rank: Likeness) -> bool:
    """A column called n may be a speed as well."""
    return rank != Likeness.COUNTER or _rises_evenly(column.head)


def _short_name(column: Column) -> str:
    """Without a struct before it, or a unit and whatever follows that."""
    name = re.sub(r"\(\d+\)\.", ".", column.name)
    return re.split(r"[(\[]", name)[0].strip(" .").rpartition(".")[2]


def _has_brackets(column: Column) -> bool:
    return re.search(r"[(\[][^\d]", column.name) is not None


def _runs_one_way(values: Array) -> bool:
    """In nine steps of ten, which leaves room for restarts."""
    steps = np.diff(values)
    most = max(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0))
    return len(values) >= FEWEST_VALUES and int(most) >= 0.9 * len(steps)


def _rises_evenly(values: Array) -> bool:
    """Or falls. Three steps in four lie near the usual one, which leaves room for gaps."""
    steps = np.diff(values)
    return (
        _runs_one_way(values) and float(np.isclose(steps, np.median(steps), 0.1, 0).mean()) >= 0.75
    )
