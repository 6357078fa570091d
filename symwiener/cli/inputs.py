"""What `--input` stands for: a law, a law for each input, or the signals in a file."""

import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from symwiener.cli import options
from symwiener.cli.records import read_signals, step_for
from symwiener.cli.words import by_input
from symwiener.errors import SymwienerError

if TYPE_CHECKING:
    from symwiener.model.wiener import Wiener


def laws_of(
    args: Namespace,
    model: "Wiener",
    texts: Sequence[str] | None,
    more: Mapping[str, Any] | None = None,
) -> Any:
    """One law for all the inputs, or a dict of them if any option names an input."""
    settings = options.settings_of(args, "u")
    values = {key: _for_inputs(given, f"--{key}-u", model) for key, given in settings.items()}
    values["law"] = _for_inputs(texts, "--input", model)

    def law_of(name: str) -> Any:
        own = {key: v.get(name) if isinstance(v, dict) else v for key, v in values.items()}
        return options.law_named(own.pop("law") or "gaussian", name, options.given(**own), more)

    if not any(isinstance(value, dict) for value in values.values()):
        return law_of("u")
    return {name: law_of(name) for name in model.inputs}


def file_of(args: Namespace, model: "Wiener") -> str | None:
    """The file that `--input` names, if it names no law."""
    from symwiener.model.laws import LAWS

    text, *others = args.input or ["gaussian"]
    if others or text.lower() in LAWS:
        return None
    if text == "-" or os.path.exists(text):
        return text
    if model.inputs and "=" in text:
        return None
    raise SymwienerError(f"--input {text!r} is neither a file nor one of {options.LAW_NAMES}")


def input_of(args: Namespace, model: "Wiener") -> tuple[Any, float | None, Any]:
    """The laws or the signals, their step if it is known and even, and any stamps."""
    if (path := file_of(args, model)) is None:
        if args.u is not None:
            raise SymwienerError(f"--u names a column of a file; for a law, write --input {args.u}")
        if args.t is not None:
            raise SymwienerError("--t names a column of a file; for a law, give the step as --dt")
        if model.is_continuous and args.dt is None:
            raise SymwienerError("the dynamics are in s, so give the time step as --dt")
        return laws_of(args, model, args.input), options.step_of(args), None
    if given := options.settings_of(args, "u"):
        raise SymwienerError(f"--{next(iter(given))}-u belongs to a law, but --input is a file")
    from symwiener.files.table import read

    signals = read_signals(read(path), args, model, (args.u, None), need_u=True, need_y=False)
    if len(signals.experiments) > 1:
        raise SymwienerError(f"{path} has gaps or restarts in time; --input takes one record")
    return signals.u, step_for({path: signals}, args, model), signals.t


def experiment_of(args: Namespace, model: "Wiener") -> dict[str, Any]:
    """A study's keywords. A file's own time is of use only to dynamics in s."""
    input, dt, t = input_of(args, model)
    time = options.given(dt=dt) or options.given(t=t)
    return {"input": input, "n": args.n} | (time if model.is_continuous or args.dt else {})


def _for_inputs(texts: Sequence[str] | None, option: str, model: "Wiener") -> Any:
    value = by_input(texts, option)
    if isinstance(value, dict) and (unknown := [key for key in value if key not in model.inputs]):
        known = ", ".join(map(repr, model.inputs)) or "none"
        raise SymwienerError(
            f"{option} names the input {unknown[0]!r}, but --dynamics names {known}"
        )
    return value
