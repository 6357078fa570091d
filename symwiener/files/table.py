"""From a measurement file to inputs, an output, their time and a report of what was read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.choice import Choice, Roles, choose, find, input_names
from symwiener.files.clocks import clock_of, with_date
from symwiener.files.formats import sheets_in
from symwiener.files.samples import Samples, joined, read_samples
from symwiener.files.sheet import CLOCK_TIMES, DATES, NUMBERS, STAMPS, DataSheet, label
from symwiener.files.signals import Signals, signals_of

NO_TIME = "none"

Path = str | os.PathLike[str]


class ColumnChoice(NamedTuple):
    source: str
    sheet: DataSheet
    roles: Roles
    t: str | None  # as the user gave it

    def clock(self, signal: int) -> tuple[int, ...] | None:
        """None if time is to be ignored."""
        if self.t is not None:
            return _given_clock(self.sheet, self.t) or None
        taken = [at for columns in self.roles.values() for at in columns]
        return clock_of(self.sheet.columns, signal, taken)

    def samples(self) -> Samples:
        signals = [at for columns in self.roles.values() for at in columns]
        clocks = [self.clock(at) for at in signals]
        if len(set(clocks)) == 1:
            return read_samples(self.sheet, signals, clocks[0], self.source)
        pairs = zip(signals, clocks, strict=True)
        return reduce(joined, (read_samples(self.sheet, [at], c, self.source) for at, c in pairs))

    def labels(self, role: str) -> list[str]:
        return [label(self.sheet.columns, at) for at in self.roles.get(role, ())]


@dataclass(frozen=True)
class DataFile:
    source: str
    sheets: tuple[DataSheet, ...]

    def signals(
        self,
        u: Choice | Sequence[Choice] = None,
        y: Choice = None,
        *,
        t: Choice = None,
        y_file: Path | None = None,
        need_u: bool = True,
        need_y: bool = True,
    ) -> Signals:
        """Read columns, each given by its name in any case or by its position from 1.

        One that is left out is the column with a usual name, or the only one left. `u` may list
        several inputs, `t="none"` ignores time, and `y_file` is another file that holds y.
        With `need_y=False`, `y` is None unless it is given, has a usual name, or is the second of
        two signals that are left. With `need_u=False`, `u` is None unless it is given.
        """
        has_u = need_u or u is not None
        if not has_u and y_file is not None:
            return read(y_file).signals(y=y, t=t, need_u=False)
        if y_file is None:
            choices = ({"u": u} if has_u else {}) | {"y": y}
            first = last = self.select(choices, "u" * has_u + "y" * (need_y or not has_u), t)
            samples, other = first.samples(), ""
        else:
            first, last = self.select({"u": u}, "u", t), read(y_file).select({"y": y}, "y", t)
            samples, other = joined(first.samples(), last.samples()), f" of {last.source}"
        inputs, output = first.labels("u"), [text + other for text in last.labels("y")]
        for text, values in zip(inputs + output * need_y, samples.values, strict=False):
            if np.isnan(values).all():
                raise SymwienerError(f"{self.source}: {text} holds no numbers.")
        sources = {"u": ", ".join(inputs), "y": "".join(output)}
        roles = " and ".join(f"{role} from {text}" for role, text in sources.items() if text)
        origin = f"{self.source} ({first.sheet.description})"
        asked = [_within(first.sheet, text) for text in _texts(u)]
        names = input_names(first.sheet.columns, asked, first.roles.get("u", []))
        return signals_of(samples, dict(zip(names, inputs, strict=True)), origin, roles)

    def select(
        self, choices: dict[str, Choice | Sequence[Choice]], needed: str, t: Choice
    ) -> ColumnChoice:
        """The one sheet that has the columns for these roles. `Run2!volts` names a sheet."""
        asked = {role: _texts(choice) for role, choice in choices.items()}
        given = [text for texts in (*asked.values(), _texts(t)) for text in texts]
        named = [s for s in self.sheets if any(_within(s, text) != text for text in given)]
        if len(named) > 1:
            raise SymwienerError(f"{self.source}: take u and y from the same sheet.")
        found, failures = [], []
        for sheet in named or self.sheets:
            try:
                own = {role: [_within(sheet, text) for text in asked[role]] for role in asked}
                time = None if t is None else _within(sheet, str(t).strip())
                clock = None if time is None else _given_clock(sheet, time)
                roles = choose(sheet.columns, own, needed, clock)
                found.append(ColumnChoice(self.source, sheet, roles, time))
            except SymwienerError as error:
                place = f"{self.source}, sheet {sheet.title!r}" if sheet.title else self.source
                failures.append(f"{place}: {error}")
        if not found:
            raise SymwienerError("\n".join(failures))
        if len(found) > 1:
            titles = [selection.sheet.title for selection in found]
            role, columns = next(iter(found[0].roles.items()))
            raise SymwienerError(
                f"{self.source}: the sheets {', '.join(map(repr, titles))} all have such columns. "
                f"Name one, as in --{role} '{titles[0]}!{next(iter(asked[role]), columns[0] + 1)}'."
            )
        return found[0]


def read(path: Path) -> DataFile:
    """Open a text, xlsx, MAT, npy or npz file, known by its content. "-" is standard input."""
    source = "standard input" if path == "-" else os.fspath(path)
    if not (sheets := sheets_in(path, source)):
        raise SymwienerError(
            f"{source} holds no table of numbers. Give CSV or other text with a sample on each "
            "line, or an xlsx, MAT, npy or npz file with vectors of real numbers."
        )
    return DataFile(source, tuple(sheets))


read_table = read


def _texts(choice: Choice | Sequence[Choice]) -> list[str]:
    several = choice if isinstance(choice, list | tuple) else [choice]
    return [str(one).strip() for one in several if one is not None]


def _within(sheet: DataSheet, choice: str) -> str:
    title, mark, column = choice.rpartition("!")
    return column if mark and sheet.title and title.casefold() == sheet.title.casefold() else choice


def _given_clock(sheet: DataSheet, t: str) -> tuple[int, ...]:
    if t.casefold() == NO_TIME:
        return ()
    at = find(sheet.columns, t)
    if (holds := sheet.columns[at].holds) not in (NUMBERS, DATES, CLOCK_TIMES, STAMPS):
        raise SymwienerError(
            f"{label(sheet.columns, at)} cannot be read as time: it holds {holds}. "
            "Save it as numbers, or as in 2025-01-31 12:00:00."
        )
    return with_date(sheet.columns, at)
