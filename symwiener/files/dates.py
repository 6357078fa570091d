"""Dates and clock times as seconds.

dateutil reads a stamp in 20 µs, which is too slow for a million. So it is given each hour once,
and the minutes and seconds are added from their digits.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from math import nan

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.sheet import CLOCK_TIMES, DATES, STAMPS
from symwiener.numeric.arrays import Array

HOUR, DAY = 3600, 86400
LONGEST_STAMP = 64  # characters

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_COMPACT = r"(?:19|20)\d\d[01]\d[0-3]\d[T_ ]?[0-2]\d[0-5]\d[0-5]\d(?!\d)"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}(?![\d,])|\d\d?\W*(?:{_MONTH})|{_COMPACT}"
    rf"|(?:{_MONTH}|mon|tue|wed|thu|fri|sat|sun)[a-z]*\W.*\d\d\d\d",
    re.I,
)
_CLOCK = re.compile(r"(?<!\d)(\d{1,3}):(\d\d)(?::(\d\d)(?:[.,:](\d+))?)?")
_MINUTES = re.compile(r"\s*(\d+):(\d\d)[.,](\d+)\s*")  # as a spreadsheet shows fractions
_ELAPSED = re.compile(r"(?:(\d+) days?,? )?(\d{1,3}):\d\d[\d:.,]*")
_LOCAL_DATE = re.compile(r"(?<![\d:/.-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")


def looks_like_time(cell: str) -> bool:
    text = cell.strip()
    return any(pattern.match(text) for pattern in (_DATE, _ELAPSED))


def kind_of_time(cells: Sequence[str]) -> str | None:
    """DATES, CLOCK_TIMES or STAMPS, if every cell that starts like one can be read."""
    times = [cell.strip() for cell in cells if looks_like_time(cell)]
    if 2 * len(times) <= len(cells):
        return None
    stamps = Stamps()
    stamps.add(times)
    if all(np.isnan(hours).any() for hours in stamps.readings()):
        return None
    if not any(map(_DATE.match, times)):
        return CLOCK_TIMES
    return STAMPS if any(re.search(f":|{_COMPACT}", text) for text in times) else DATES


class Stamps:
    """A column of them, gathered a block at a time: only the whole tells day from month."""

    def __init__(self) -> None:
        self._hours: list[str] = []  # the stamps with zeros for their minutes and seconds
        self._repeats: list[int] = []
        self._seconds: list[Array] = []

    def add(self, cells: Sequence[str]) -> None:
        texts = np.array(cells, f"U{min(max(map(len, cells)), LONGEST_STAMP) or 1}")
        codes = texts.view(np.uint32).reshape(len(cells), -1)
        digits = codes - np.uint32(ord("0"))
        digits *= digits < 10
        shapes = (codes - digits).view(texts.dtype).ravel()  # such as 0000-00-00 00:00:00
        seconds = np.zeros(len(cells))
        for shape in set(shapes[_changes(shapes)].tolist()):
            rows = shapes == shape
            for at, worth in _place_values(shape).items():
                seconds += worth * (digits[:, at] * rows)
                codes[rows, at] = ord("0")
        starts = _changes(texts)
        self._hours += texts[starts].tolist()
        self._repeats += np.diff(starts, append=len(cells)).tolist()
        self._seconds.append(seconds)

    def lacks_seconds(self) -> bool:
        """Whether they are like 12:30, which could be minutes and seconds too."""
        return bool(self._hours and re.fullmatch(r"\s*\d+:00\s*", self._hours[0]))

    def readings(self) -> list[Array]:
        """The hours in seconds, in each order of day, month and year that the dates could have."""
        distinct = dict.fromkeys(self._hours)
        local = next(filter(None, map(_LOCAL_DATE.search, distinct)), None)
        orders = ["dmy"]  # dots are not used with the month first
        if local and local[2] != ".":
            orders += ["mdy", "ymd"] if local[2] == "-" and len(local[4]) == 2 else ["mdy"]
        parsed = ({text: _parsed(text.strip(), order) for text in distinct} for order in orders)
        return [np.array([hours[text] for text in self._hours]) for hours in parsed]

    def seconds(self, source: str) -> tuple[Array, float]:
        """The seconds since an origin, NaN where there is no time, and that origin."""
        readings = self.readings()
        fewest = min(np.isnan(hours).sum() for hours in readings)
        readings = [hours for hours in readings if np.isnan(hours).sum() == fewest]
        origin = float(np.fmin.reduce(readings[0]))
        within = np.concatenate(self._seconds)
        times = [np.repeat(h - np.fmin.reduce(h), self._repeats) + within for h in readings]
        if not all(np.array_equal(t, times[0], equal_nan=True) for t in times):
            # A log that runs through midnight leaps by a month there if it is read the wrong way.
            unbroken = [at for at, t in enumerate(times) if not (abs(np.diff(t)) >= DAY).any()]
            if len(unbroken) != 1:
                example = next(filter(None, map(_LOCAL_DATE.search, self._hours)))[0]
                raise SymwienerError(
                    f"{source}: day and month cannot be told apart in dates such as {example}, and "
                    "the time steps depend on it. Save the dates as in 2025-01-31, or give "
                    "--t none to take the rows as evenly spaced."
                )
            times, origin = [times[unbroken[0]]], float(np.fmin.reduce(readings[unbroken[0]]))
        t, known = times[0], ~np.isnan(times[0])
        turn = HOUR if _MINUTES.fullmatch(self._hours[0]) else DAY
        if not any(map(_DATE.match, self._hours)) and origin + np.fmax.reduce(t) < turn:
            t[known] = np.unwrap(t[known], period=turn)  # a clock with no date passes midnight
        earliest = float(np.fmin.reduce(t))
        return np.round(t - earliest, 9), origin + earliest


def _changes(texts: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.r_[True, texts[1:] != texts[:-1]])


def _place_values(shape: str) -> dict[int, float]:
    """The seconds that a digit is worth at each place after the hour."""
    if found := _MINUTES.fullmatch(shape):
        minutes, seconds, fraction = map(found.span, (1, 2, 3))
    elif found := _CLOCK.search(shape):
        minutes, seconds, fraction = map(found.span, (2, 3, 4))
    else:
        return {}
    # Each field, the place of its units digit, and what that digit is worth.
    fields = (minutes, minutes[1], 60), (seconds, seconds[1], 1), (fraction, fraction[0], 1)
    return {
        at: worth * 10.0 ** (end - 1 - at) for span, end, worth in fields for at in range(*span)
    }


def _parsed(text: str, order: str) -> float:
    from dateutil.parser import parse

    def year_first(date: re.Match[str]) -> str:
        field = dict(zip(order, map(int, date.group(1, 3, 4)), strict=True))
        year = field["y"] + 2000 * (field["y"] < 100)
        return datetime(year, field["m"], field["d"]).date().isoformat()

    if (elapsed := _ELAPSED.fullmatch(text)) and not text[elapsed.end(2) :].strip("0:.,"):
        return int(elapsed[1] or 0) * DAY + int(elapsed[2]) * HOUR
    if not looks_like_time(text):
        return nan
    try:
        # Told the order, dateutil would still swap day and month where they do not fit it.
        text = _LOCAL_DATE.sub(year_first, text.replace("_", " "), count=1)
        text = re.sub(r"(:00:00)[.,:]0+", r"\1", text)
        # A zone's name counts for nothing, or the result would depend on this computer's zone.
        stamp = parse(text, default=datetime(1970, 1, 1), tzinfos=lambda _, offset: offset or 0)
        return stamp.replace(tzinfo=stamp.tzinfo or UTC).timestamp()
    except (ValueError, ArithmeticError):
        return nan
