"""The way from one input to m: an actuator, and then dynamics in q or in s."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sympy import Expr, Symbol

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.continuous import ContinuousTransfer, check_one_variable, is_in_s
from symwiener.model.dynamics import split_integrators
from symwiener.model.grammar import blame, parse
from symwiener.model.symbols import f, q
from symwiener.model.systems import from_system

U = Symbol("u")  # an actuator's argument


@dataclass(frozen=True)
class Path:
    """G h(u). The input of a model that has only one needs no name."""

    name: str | None
    dynamics: Expr
    actuator: Expr = U


def parse_paths(dynamics: Any, actuator: Any) -> tuple[Path, ...]:
    if not isinstance(dynamics, Mapping):
        if isinstance(actuator, Mapping):
            raise SymwienerError("actuator is a dict by name, but the dynamics name no inputs")
        return (Path(None, _dynamics(dynamics, "dynamics"), _actuator(actuator, "actuator")),)
    with blame("the model", None):
        limits.INPUTS.check(len(dynamics))
    if not dynamics or not all(isinstance(name, str) and name for name in dynamics):
        raise SymwienerError('dynamics needs a name for each input, as in {"heater": "K/(s + a)"}')
    if not isinstance(actuator, Mapping):
        if actuator is not None and len(dynamics) > 1:
            example = f'{{"{next(iter(dynamics))}": "sat(u, c)"}}'
            raise SymwienerError(f"with several inputs, give actuator by name, as in {example}")
        actuator = dict.fromkeys(dynamics, actuator)
    if unknown := [name for name in actuator if name not in dynamics]:
        raise SymwienerError(
            f"actuator names {unknown[0]!r}, but the inputs are {', '.join(map(repr, dynamics))}"
        )
    paths = tuple(
        Path(
            name,
            _dynamics(value, f"dynamics of {name}"),
            _actuator(actuator.get(name), f"actuator of {name}"),
        )
        for name, value in dynamics.items()
    )
    in_s = [path.name for path in paths if is_in_s(path.dynamics)]
    if in_s and (in_q := [path.name for path in paths if path.dynamics.has(q)]):
        raise SymwienerError(
            f"the dynamics of {in_s[0]} are in the Laplace variable s and those of {in_q[0]} in "
            "the shift q; write all in one of them"
        )
    return paths


def _dynamics(value: Any, role: str) -> Expr:
    if hasattr(value, "dt"):  # a system of python-control or scipy.signal
        with blame(role, value):
            value = from_system(value)
    dynamics = parse(value, role)
    with blame(role, value):
        check_one_variable(dynamics)
        (ContinuousTransfer.of if is_in_s(dynamics) else split_integrators)(dynamics)
    return dynamics


def _actuator(value: Any, role: str) -> Expr:
    """Unlike a sensor it meets no noise, so it need be defined only where the input goes."""
    if value is None:
        return U
    actuator = parse(value, role)
    with blame(role, value):
        if not actuator.has(U) or actuator.has(f):
            raise SymwienerError("it does not depend on u; write it in u, as in sat(u, c)")
    return actuator
