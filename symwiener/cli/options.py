"""The options that several verbs share, and what they stand for in the API."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import symwiener as sw
from symwiener.cli.words import by_input
from symwiener.errors import SymwienerError

if TYPE_CHECKING:
    from symwiener.model.laws import Law
    from symwiener.model.wiener import Wiener

DYNAMICS = "theta + q**-1"
LAW_NAMES = "gaussian, uniform, binary or laplace"
_METHODS = """\
ml, qef, qml, qml-taylor1, qml-taylor2, pem, pem-unweighted, oe, ii,
ii-unweighted, ii-zero, ii-conditional, ii-simulated, ii-oe"""
_SETTINGS = {
    "var": "variance of {0}, before any filter (default: sigma_{0}**2)",
    "mean": "mean of {0}",
    "filter": "a filter in q that colours {0}",
}


def add_model(parser: ArgumentParser, *, required: bool = True) -> None:
    group = parser.add_argument_group("model (every symbol but x, u, q and s is a parameter)")
    add = group.add_argument
    add("--sensor", required=required, metavar="F", help="f in x, such as 'x**3' or 'sat(x, a)'")
    add(
        "--dynamics",
        action="append",
        metavar="G",
        help="G in the forward shift q or the Laplace variable s"
        + f" (default: '{DYNAMICS}')" * required
        + "; for several inputs, repeat it as NAME=G",
    )
    meaning = "h in u, before G, such as 'deadzone(u, w)'; for several inputs, NAME=H"
    add("--actuator", action="append", metavar="H", help=meaning)
    add("--offset", metavar="VALUE", help="added before the sensor")
    for noise, place in (("v", "before"), ("e", "after")):
        add(f"--{noise}", metavar="LAW", help=f"law of the noise {place} the sensor: {LAW_NAMES}")
        _add_settings(group, noise)


def add_input(parser: ArgumentParser, meaning: str) -> Any:
    group = parser.add_argument_group("input (a value serves every input, and NAME=VALUE one)")
    group.add_argument("--input", action="append", metavar="LAW", help=meaning)
    _add_settings(group, "u")
    return group


def add_step(parser: Any, meaning: str = "the time step, which dynamics in s need") -> None:
    parser.add_argument("--dt", metavar="SECONDS", help=meaning)


def add_experiment(parser: ArgumentParser) -> None:
    """The model, its true values, the input, and the length and the step of a record."""
    add_model(parser)
    group = add_input(parser, f"{LAW_NAMES} (default: gaussian), or a data file")
    meaning = "the column of that file, or several with commas between them"
    group.add_argument("--u", metavar="NAME", help=meaning)
    add_time(group.add_argument)
    add_step(group)
    group.add_argument("--n", type=whole, help="samples in a record (default: 1000)")
    add_values(parser, "--at", meaning="the true values, as in theta=0.5", nargs="+")


def add_time(add: Callable[..., object]) -> None:
    add("--t", metavar="NAME", help="the column of time, if it is not found; none ignores time")


def add_values(parser: Any, *names: str, meaning: str, nargs: int | str = 1) -> None:
    """An option that takes name=value pairs, repeated or separated by commas."""
    parser.add_argument(
        *names, action="extend", nargs=nargs, default=[], metavar="NAME=VALUE", help=meaning
    )


def add_method(parser: ArgumentParser, *, several: bool = False) -> None:
    group = parser.add_argument_group("method", _METHODS)
    group.add_argument(
        "--method",
        action="append" if several else "store",
        metavar="NAME",
        help="one of these (default: ml)" + "; repeat it, or use commas" * several,
    )
    group.add_argument("--lags", type=whole, metavar="N", help="of the auxiliary model in ii")
    group.add_argument("--simulations", type=whole, metavar="S", help="for ii-simulated")


def add_runs(parser: ArgumentParser) -> None:
    parser.add_argument("--runs", type=whole, default=1000, help="records (default: 1000)")


def add_seed(parser: ArgumentParser, default: int | None = None) -> None:
    parser.add_argument("--seed", type=whole, default=default, help="of the random numbers")


def _add_settings(group: Any, signal: str) -> None:
    for key, meaning in _SETTINGS.items():
        group.add_argument(
            f"--{key}-{signal}",
            action="append" if signal == "u" else "store",
            metavar="H" if key == "filter" else "VALUE",
            help=meaning.format(signal),
        )


def model_of(args: Namespace, laws: Mapping[str, Any] | None = None) -> "Wiener":
    """`laws` are any that this verb knows beside the usual ones."""
    v, e = (
        law_named(getattr(args, noise) or "gaussian", noise, settings_of(args, noise), laws)
        for noise in "ve"
    )
    dynamics = by_input(args.dynamics or [DYNAMICS], "--dynamics")
    actuator = by_input(args.actuator, "--actuator")
    if isinstance(actuator, dict) and not isinstance(dynamics, dict):
        name = next(iter(actuator))
        raise SymwienerError(f"--actuator names {name!r}, so write --dynamics '{name}=G' too")
    if isinstance(actuator, str) and isinstance(dynamics, dict) and len(dynamics) > 1:
        example = f"{next(iter(dynamics))}={actuator}"
        raise SymwienerError(f"say which input has the actuator, as in --actuator {example!r}")
    offset = 0 if args.offset is None else args.offset
    return sw.Wiener(dynamics, args.sensor, v=v, e=e, offset=offset, actuator=actuator)


def law_named(
    name: str, signal: str, settings: Mapping[str, str], more: Mapping[str, Any] | None = None
) -> "Law":
    from symwiener.model.laws import LAWS

    if (law := {**LAWS, **(more or {})}.get(name.lower())) is None:
        raise SymwienerError(f"there is no law {name!r}; choose {LAW_NAMES}")
    try:
        return law(**settings)
    except SymwienerError as error:
        raise SymwienerError(f"the law of {signal}: {error}") from None


def settings_of(args: Namespace, signal: str) -> dict[str, Any]:
    return given(**{key: getattr(args, f"{key}_{signal}") for key in _SETTINGS})


def step_of(args: Namespace) -> float | None:
    if args.dt is None:
        return None
    if not 0 < (dt := number(args.dt, "--dt")) < float("inf"):
        raise SymwienerError(f"--dt must be a positive number of seconds, not {args.dt}")
    return dt


def given(**keywords: Any) -> dict[str, Any]:
    return {key: value for key, value in keywords.items() if value is not None}


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """The right sides of name=value pairs, by name."""
    from symwiener.model.names import spell

    found: dict[str, str] = {}
    for text in texts:
        for pair in re.split(r"[,;\s]\s*(?=\w+\s*=)", text.strip()):
            name, equals, value = (part.strip() for part in pair.partition("="))
            if not (name and equals and value):
                raise SymwienerError(f"write {pair!r} as name=value, as in theta=0.5")
            if found.setdefault(spell(name), value) != value:
                raise SymwienerError(f"{name} is given two values; keep one")
    return found


def numbers(texts: Iterable[str]) -> dict[str, float]:
    return {name: number(text, name) for name, text in assignments(texts).items()}


def number(text: str, name: str) -> float:
    """Any constant of the grammar, such as 1/3 or sqrt(0.2)."""
    from symwiener.model.grammar import parse

    value = parse(text, f"value of {name}")
    if not value.is_number:
        raise SymwienerError(f"the value of {name} must be a number, not {text!r}")
    return float(value)


def interval(text: str, name: str) -> tuple[float | None, float | None]:
    """As in 0:1. An end that is left out is None."""
    ends = [end.strip() for end in re.split("[:,]", text)]
    if len(ends) != 2:
        raise SymwienerError(f"write the range of {name} as {name}=0:1")
    low, high = (None if end.lstrip("+-") in ("", "inf") else number(end, name) for end in ends)
    return low, high


def listed(texts: Iterable[str] | None) -> list[str]:
    """The items of an option that is repeated or separated by commas, each once."""
    items = (item for text in texts or () for item in re.split(r"[,\s]+", text) if item)
    return list(dict.fromkeys(items))


def whole(text: str) -> int:
    """Also as 1e6."""
    if not (match := re.fullmatch(r"(-?\d{1,40})(?:[eE](\d{1,2}))?", text)):
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(match[1]) * 10 ** int(match[2] or 0)
