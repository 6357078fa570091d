"""The model: z = Σ G h(u) + offset + v, y = f(z) + e."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from sympy import Expr, Symbol

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.continuous import filter_parameters, is_in_s
from symwiener.model.domain import check_domain
from symwiener.model.dynamics import Transfer, split_integrators
from symwiener.model.grammar import Value, blame, parse, parse_values, substitute
from symwiener.model.latex import Latex
from symwiener.model.laws import Gaussian, Law, parse_variance
from symwiener.model.names import parameter_names
from symwiener.model.paths import Path, U, parse_paths
from symwiener.model.statement import model_lines, shown
from symwiener.model.symbols import f, x
from symwiener.model.text import to_argument, to_text

_EXPRESSIONS = ("sensor", "offset")
_NOISES = ("v", "e")


@dataclass(frozen=True, init=False, repr=False)
class Wiener:
    """A stochastic Wiener system, z = G h(u) + offset + v and y = f(z) + e.

    `dynamics` is G, as text or SymPy in the forward shift q or the Laplace variable s, or as a
    python-control or scipy.signal system. `sensor` is f, in x, and `actuator` is h, in u. Every
    other symbol is a parameter. For several inputs, `dynamics` and `actuator` are dicts by name.
    `v` and `e` are the laws of the noises, and `var_v=0.2` is short for `v=Gaussian(var=0.2)`.
    A variance that is left out is `sigma_v**2` or `sigma_e**2`.
    """

    paths: tuple[Path, ...]
    sensor: Expr
    offset: Expr
    v: Law
    e: Law

    def __init__(
        self,
        dynamics: Any,
        sensor: Value,
        *,
        var_v: Value | None = None,
        var_e: Value | None = None,
        v: Law | None = None,
        e: Law | None = None,
        offset: Value = 0,
        actuator: Value | Mapping[str, Value] | None = None,
    ) -> None:
        vars(self).update(
            paths=parse_paths(dynamics, actuator),
            sensor=_parse_sensor(sensor),
            offset=parse(offset, "offset"),
            v=_noise("v", v, var_v),
            e=_noise("e", e, var_e),
        )
        with blame("the model", None):
            limits.PARAMETERS.check(len(self.parameters))
            if "s" in self.parameters and any(map(is_in_s, self._filters)):
                raise SymwienerError(
                    "the name s is taken by the Laplace variable; call a parameter something else"
                )

    @property
    def inputs(self) -> tuple[str, ...]:
        """Their names, if they have any."""
        return tuple(path.name for path in self.paths if path.name)

    @property
    def dynamics(self) -> Any:
        """G, or for several inputs a dict of them by name."""
        return self._by_input("dynamics") if len(self.paths) > 1 else self.paths[0].dynamics

    @property
    def actuator(self) -> Any:
        """h, which is u itself where there is none, or for several inputs a dict by name."""
        return self._by_input("actuator") if len(self.paths) > 1 else self.paths[0].actuator

    @cached_property
    def is_continuous(self) -> bool:
        return any(is_in_s(path.dynamics) for path in self.paths)

    @cached_property
    def extensions(self) -> tuple[str, ...]:
        """What it has beyond the papers' model, which is one input through a stable G(q)."""
        in_q = () if self.is_continuous else self.paths
        found = {
            "dynamics in s": self.is_continuous,
            "several inputs": len(self.paths) > 1,
            "an actuator": any(path.actuator != U for path in self.paths),
            "an integrator": any(split_integrators(path.dynamics)[1] for path in in_q),
        }
        return tuple(name for name, is_there in found.items() if is_there)

    @cached_property
    def transfer(self) -> Transfer:
        self.require_plain("a single transfer function")
        return Transfer.of(self.dynamics)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The unknowns: of each input's dynamics and actuator, the offset, the sensor, v and e."""
        names = [
            name
            for path in self.paths
            for name in filter_parameters(path.dynamics) + parameter_names([path.actuator])
        ]
        names += parameter_names((self.offset, self.sensor)) + self.v.parameters + self.e.parameters
        return tuple(dict.fromkeys(names))

    def require_plain(self, job: str) -> None:
        if self.extensions:
            raise SymwienerError(
                f"{job} needs one input through a stable G(q), but the model has "
                + " and ".join(self.extensions)
            )

    def replace(self, **changes: Any) -> "Wiener":
        """The model with other values for some arguments of `Wiener`."""
        parts = {key: self._by_input(key) for key in ("dynamics", "actuator")}
        parts |= {key: getattr(self, key) for key in _EXPRESSIONS}
        parts |= {key: getattr(self, key) for key in _NOISES if f"var_{key}" not in changes}
        return Wiener(**parts | changes)

    def require_specified(self, input: object = None) -> None:
        """Refuse a model, or an input's law, that has formulas but cannot meet data."""
        if self.sensor.has(f):
            raise SymwienerError(
                "the sensor f(x) is unspecified, so it has only forms in its derivatives: "
                "fim_taylor1, fim_taylor2 and series; for anything else give one, such as x**3"
            )
        for law in (self.v, self.e, *(input.values() if isinstance(input, Mapping) else [input])):
            if isinstance(law, Law):
                law.require_specified()

    def subs(self, given: Mapping[Any, Value] | None = None, /, **values: Value) -> "Wiener":
        """The model with some parameters fixed, or replaced by other expressions.

        Give them by keyword, or as a dict keyed by names or symbols.
        """
        values = {str(name): value for name, value in dict(given or {}).items()} | values
        parsed = parse_values(values, self.parameters)
        parts = {key: substitute(getattr(self, key), parsed, key) for key in _EXPRESSIONS}
        for key in ("dynamics", "actuator"):
            parts[key] = self._by_input(key, partial(substitute, values=parsed, role=key))
        for key, law in zip(_NOISES, (self.v, self.e), strict=True):
            parts[key] = law.subs(**{k: parsed[k] for k in law.parameters if k in parsed})
        return Wiener(**parts)

    def to_dict(self) -> dict[str, Any]:
        """The model as JSON-ready text."""
        texts = {"dynamics": self._by_input("dynamics", to_text)}
        texts |= {key: to_text(getattr(self, key)) for key in _EXPRESSIONS}
        if "an actuator" in self.extensions:
            texts["actuator"] = self._by_input("actuator", to_text)
        return texts | {"v": self.v.to_dict(), "e": self.e.to_dict()}

    @staticmethod
    def from_dict(data: Any) -> "Wiener":
        """The inverse of `to_dict`. The text passes through the grammar, like any other."""
        match data:
            case {
                "dynamics": str() | dict() as g,
                "sensor": str(f),
                "offset": str(offset),
                "v": v,
                "e": e,
            }:
                v, e = Law.from_dict(v), Law.from_dict(e)
                return Wiener(g, f, offset=offset, v=v, e=e, actuator=data.get("actuator"))
        raise SymwienerError("a saved model needs dynamics, sensor and offset as text, v and e")

    def _by_input(self, key: str, change: Callable[[Expr], Any] = lambda expr: expr) -> Any:
        """A part of each path, as the constructor takes it."""
        parts = {path.name: change(getattr(path, key)) for path in self.paths}
        return parts if self.inputs else parts[None]

    @property
    def _filters(self) -> list[Expr]:
        return [*(path.dynamics for path in self.paths), self.v.filter, self.e.filter]

    @cached_property
    def _hash(self) -> int:
        return hash((self.paths, self.sensor, self.offset, self.v, self.e))

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, Any]:
        """Leaves the cached hash behind, since it differs from one process to the next."""
        return {key: getattr(self, key) for key in ("paths", *_EXPRESSIONS, *_NOISES)}

    def __repr__(self) -> str:
        saved, source = self.to_dict(), partial(json.dumps, ensure_ascii=False)
        arguments = [source(saved["dynamics"]), source(saved["sensor"])]
        if isinstance(actuator := saved.get("actuator"), dict):
            actuator = {name: text for name, text in actuator.items() if text != "u"}
        arguments += [f"actuator={source(actuator)}"] if actuator else []
        for key, law in zip(_NOISES, (self.v, self.e), strict=True):
            if law != Gaussian(law.var):
                arguments.append(f"{key}={law!r}")
            elif law.var != Symbol(f"sigma_{key}") ** 2:
                arguments.append(f"var_{key}={to_argument(law.var)}")
        if self.offset != 0:
            arguments.append(f"offset={to_argument(self.offset)}")
        return f"sw.Wiener({', '.join(arguments)})"

    def _repr_latex_(self) -> str:
        return shown(model_lines(self, Latex(self.parameters)))


def _parse_sensor(value: Value) -> Expr:
    sensor = parse(value, "sensor")
    with blame("sensor", value):
        if not sensor.has(x):
            raise SymwienerError("it does not depend on x; write it in x, as in x + a*x**3")
        if not sensor.has(f):
            check_domain(sensor)
    return sensor


def _noise(name: str, law: Law | None, var: Value | None) -> Law:
    if law is None:
        law = Gaussian(None if var is None else parse_variance(var, f"var_{name}"))
    elif not isinstance(law, Law):
        raise SymwienerError(f"{name} must be a law, such as sw.Gaussian(var=0.2)")
    elif var is not None:
        raise SymwienerError(f"give var_{name} or {name}, not both; the law takes its own var=")
    return law.with_default_std(f"sigma_{name}")
