"""Show a data file's columns, time step, gaps and skipped lines.

examples:
  symwiener inspect log.csv
  symwiener inspect log.csv --u volts --y speed --t stamp
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, dataclass
from typing import Any

from symwiener.cli.options import add_time
from symwiener.cli.output import add_output, show_report
from symwiener.display import Table
from symwiener.errors import SymwienerError


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [options]"
    add = parser.add_argument
    add("file", metavar="FILE", help="text, xlsx, MAT, npy or npz; - is standard input")
    add("--u", metavar="NAME", help="the input's column, or several with commas between them")
    add("--y", metavar="NAME", help="the output's column, by name or by position from 1")
    add_time(add)
    add_output(parser)


def run(args: Namespace) -> int:
    from symwiener.files.table import read

    table = read(args.file)
    try:
        selection = table.select({"u": args.u, "y": args.y}, "uy", args.t)
    except SymwienerError as doubt:
        if args.u or args.y:
            raise
        sheets = [_without_roles(table.source, sheet, args.t) for sheet in table.sheets]
        show_report(Overview(sheets, str(doubt)), args)
        return 0
    signals = table.signals(args.u, args.y, t=args.t)
    n = sum(len(experiment.y) for experiment in signals.experiments)
    notes = [f"Samples: {n}.", *signals.report.splitlines()[1:]]
    show_report(Overview([_contents(selection, signals.dt, notes)], None), args)
    return 0


@dataclass(frozen=True)
class Contents:
    title: str
    columns: list[dict[str, Any]]
    dt: float | None
    notes: list[str]


@dataclass(frozen=True)
class Overview:
    sheets: list[Contents]
    doubt: str | None  # why u and y are not known

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def tables(self) -> list[Table]:
        tables = []
        for sheet in self.sheets:
            step = f"Time step: {sheet.dt:.6g} s." if sheet.dt else "No time step is known."
            doubt = [self.doubt] if self.doubt and sheet is self.sheets[-1] else []
            headings = [heading.capitalize() for heading in sheet.columns[0]]
            rows = [list(column.values()) for column in sheet.columns]
            tables.append(Table(sheet.title, headings, rows, [step, *sheet.notes, *doubt]))
        return tables


def _without_roles(source: str, sheet: Any, t: str | None) -> Contents:
    """Time and skipped lines, as they are for the first signal."""
    from symwiener.files.clocks import likenesses
    from symwiener.files.sheet import NUMBERS
    from symwiener.files.signals import timeline
    from symwiener.files.table import ColumnChoice

    ranks = likenesses(sheet.columns)
    first = min(range(len(ranks)), key=lambda at: (sheet.columns[at].holds != NUMBERS, ranks[at]))
    selection = ColumnChoice(source, sheet, {"": [first]}, t)
    try:
        line = timeline(selection.samples().without_empty_rows(has_y=True))
    except SymwienerError as error:
        return _contents(selection, None, [str(error)])
    return _contents(
        selection, line.dt, [f"Samples: {len(line.samples.lines)}.", *line.samples.notes]
    )


def _contents(selection: Any, dt: float | None, notes: list[str]) -> Contents:
    roles = {at: role for role, columns in selection.roles.items() for at in columns}
    roles |= {at: "time" for signal in roles for at in selection.clock(signal) or ()}
    columns = [
        {"position": at + 1, "name": column.name, "holds": column.holds, "role": roles.get(at, "")}
        for at, column in enumerate(selection.sheet.columns)
    ]
    return Contents(f"{selection.source} ({selection.sheet.description})", columns, dt, notes)
