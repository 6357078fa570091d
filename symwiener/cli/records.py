"""From data files to the inputs, outputs and time that a model takes."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from symwiener.cli import options
from symwiener.cli.output import say
from symwiener.errors import SymwienerError

if TYPE_CHECKING:
    from symwiener.files.signals import Segment, Signals
    from symwiener.files.table import DataFile
    from symwiener.model.wiener import Wiener

Record = list["Segment"]  # the experiments in one pair of columns


def add_clock(parser: Any) -> None:
    options.add_time(parser.add_argument)
    options.add_step(parser, "the time step of a file that has no time")


def read_signals(
    table: "DataFile",
    args: Namespace,
    model: "Wiener | None",
    columns: tuple[str | None, str | None],
    y_file: str | None = None,
    *,
    need_u: bool = False,
    need_y: bool = True,
) -> "Signals":
    """With the inputs under the model's names. The model is None for a search."""
    (u, y), names = columns, model.inputs if model else ()
    need_u = need_u or not model or model.dynamics != 0
    chosen = names if u is None and need_u and names else u
    signals = table.signals(chosen, y, t=args.t, y_file=y_file, need_u=need_u, need_y=need_y)
    say(signals.report)
    first = signals.experiments[0].u
    found = list(first) if isinstance(first, dict) else [str(u)]
    if not model or len(found) == max(len(names), 1) == 1:
        return signals
    if len(found) != len(names):
        shown = ", ".join(map(repr, names)) or "one"
        raise SymwienerError(
            f"--u names {len(found)} input{'s' * (len(found) > 1)}, {', '.join(map(repr, found))}, "
            f"but the model has {shown}. Give a column for each input, and each its own dynamics, "
            "as in --dynamics 'NAME=b/(q - a)'."
        )
    keys = _paired(names, found)
    experiments = (
        one._replace(u={name: one.u[keys[name]] for name in names}) for one in signals.experiments
    )
    return replace(signals, experiments=tuple(experiments))


def step_for(
    files: Mapping[str, "Signals"],
    args: Namespace,
    model: "Wiener | None",
    usual: float | None = None,
) -> float | None:
    """The step that the files share, or else `--dt`, or else the `usual` one of a saved fit."""
    from symwiener.files.sampling import is_same_step

    given, in_q = options.step_of(args), bool(model and _is_in_q(model))
    for source, signals in files.items():
        if signals.unevenness and (in_q or signals.t is None):
            cause = "A model in q needs even steps" if in_q else "They are not in seconds"
            raise SymwienerError(
                f"{source}: {signals.unevenness} {cause}. "
                + "Write the dynamics in s, as in 'K/(tau*s + 1)', which takes stamps in seconds "
                "as they are; or resample the data; "
                * in_q
                + f"{'or give' if in_q else 'Give'} --t none to take the rows as evenly spaced."
            )
        if given and signals.t is not None and not is_same_step(given, signals.dt or 0):
            own = f"a step of {signals.dt:.4g} s" if signals.dt else "uneven steps"
            raise SymwienerError(
                f"--dt is {given:.4g} s, but {source} has its own time, with {own}. Leave out "
                "--dt, or give --t none to ignore that time."
            )
    steps = {signals.dt: source for source, signals in files.items() if signals.dt}
    if in_q and steps and not is_same_step(*steps):
        both = " and ".join(f"{dt:.4g} s in {steps[dt]}" for dt in (min(steps), max(steps)))
        raise SymwienerError(
            f"the time step is {both}, but a model in q has one. Fit them apart, resample one, or "
            "write the dynamics in s."
        )
    is_even = not any(signals.unevenness for signals in files.values())
    shared = next(iter(steps)) if steps and is_even and is_same_step(*steps) else None
    untimed = [source for source, signals in files.items() if signals.t is None]
    if given or not untimed:
        return given or shared
    if dt := shared or usual:
        origin = steps[dt] if shared else "the fit"
        say(f"{', '.join(untimed)}: no time, so the step is taken as {dt:.6g} s, as in {origin}.")
    elif len(untimed) < len(files) or (model and model.is_continuous):
        raise SymwienerError(
            f"{untimed[0]} has no time in seconds. Give its step as --dt, or its column as --t."
        )
    return dt


def fitted_and_held_out(args: Namespace, model: "Wiener | None") -> tuple[Any, Any, dict[str, Any]]:
    """u and y, and those of `dt`, `t` and `validation` that there are."""
    share = None if args.hold_out is None else options.number(args.hold_out, "--hold-out")
    if share is not None and args.validation:
        raise SymwienerError("give --validation or --hold-out, not both")
    if share is not None and not 0 < share < 1:
        raise SymwienerError("--hold-out must lie between 0 and 1, as 0.2 does")
    records, dt = _records(args, model)
    count = len(args.files) * max(len(args.u), len(args.y), 1)
    fitted, held_out = (records[:count], records[count:]) if not share else _cut(records, share)
    u, y, t = _lists(fitted)
    time = options.given(t=t) or options.given(dt=dt)
    validation = _lists(held_out)[: 3 if t else 2] if held_out else None
    return u, y, time | options.given(validation=validation)


def sample_count(experiment: "Segment") -> int:
    u, y, _ = experiment
    return len(y if u is None else next(iter(u.values())) if isinstance(u, dict) else u)


def _records(args: Namespace, model: "Wiener | None") -> tuple[list[Record], float | None]:
    """Those of the files and then of --validation. If any has stamps, all have."""
    import numpy as np

    from symwiener.files.table import read

    if args.u and len(args.u) != len(args.y) and max(len(args.u), len(args.y)) > 1:
        raise SymwienerError(
            "give one --u for each --y; each pair is an experiment. Several inputs go into one "
            "--u, with commas between them"
        )
    paths = [*args.files, *(args.validation or ())]
    if len(args.y_file) not in (0, len(paths)):
        raise SymwienerError("give one --y-file for each FILE, and then for each --validation")
    pairs = list(zip_longest(args.u, args.y)) or [(None, None)]
    found, files = [], {}
    for table, y_file in zip_longest(map(read, paths), args.y_file):
        for pair in pairs:
            found.append(signals := read_signals(table, args, model, pair, y_file))
            files[table.source + f" ({pair[1]})" * (len(pairs) > 1)] = signals
    dt = step_for(files, args, model)
    records = [list(signals.experiments) for signals in found]
    if dt and any(signals.t is not None for signals in found):
        records = [
            [
                one._replace(t=np.arange(len(one.y), dtype=float) * dt) if one.t is None else one
                for one in record
            ]
            for record in records
        ]
    return records, dt


def _cut(records: Sequence[Record], share: float) -> tuple[list[Record], list[Record]]:
    """Each record without its last share, and that share."""
    first, last = [], []
    for record in records:
        n = sum(len(one.y) for one in record)
        if (cut := round(n * (1 - share))) in (0, n):
            raise SymwienerError(f"--hold-out {share:g} leaves no samples on one side of the cut")
        for one in record:
            first.append(one.rows(slice(cut)))
            last.append(one.rows(slice(cut, None)))
            cut = max(cut - len(one.y), 0)
    return [first], [last]


def _lists(records: Sequence[Record]) -> tuple[Any, ...]:
    """u, y and t, each as a list by experiment, or None."""
    experiments = (one for record in records for one in record if len(one.y))
    return tuple(None if all_[0] is None else list(all_) for all_ in zip(*experiments, strict=True))


def _paired(names: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
    """Each input has the column of its own name. The others go in order."""
    from symwiener.files.choice import matching

    pairs, left = {}, list(columns)
    for name in sorted(names, key=lambda name: name not in columns):
        if len(found := matching([(column,) for column in left], name)) == 1:
            pairs[name] = left.pop(found[0])
    if others := dict(zip((name for name in names if name not in pairs), left, strict=True)):
        say(f"Took {', '.join(f'{column!r} as {name}' for name, column in others.items())}.")
    return pairs | others


def _is_in_q(model: "Wiener") -> bool:
    from symwiener.model.symbols import q

    filters = (*(path.dynamics for path in model.paths), model.v.filter, model.e.filter)
    return not model.is_continuous and any(one.has(q) for one in filters)
