"""The model: z = G(q) u + offset + v, y = f(z) + e."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sympy import Expr, Symbol

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.domain import check_domain
from symwiener.model.dynamics import Transfer
from symwiener.model.grammar import Value, blame, parse, parse_values, substitute
from symwiener.model.latex import Latex
from symwiener.model.laws import Gaussian, Law, parse_variance
from symwiener.model.names import parameter_names
from symwiener.model.statement import model_lines, shown
from symwiener.model.symbols import f, x
from symwiener.model.systems import from_system
from symwiener.model.text import to_argument, to_text

_EXPRESSIONS = ("dynamics", "sensor", "offset")
_NOISES = ("v", "e")


@dataclass(frozen=True, init=False, repr=False)
class Wiener:
    """A stochastic Wiener system, z = G(q) u + offset + v and y = f(z) + e.

    `dynamics` is G, as text or SymPy in the forward shift q, or as a discrete python-control or
    scipy.signal system. `sensor` is f, in x. Every other symbol is a parameter.
    `v` and `e` are the laws of the noises, and `var_v=0.2` is short for `v=Gaussian(var=0.2)`.
    A variance that is left out is `sigma_v**2` or `sigma_e**2`.
    """

    dynamics: Expr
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
    ) -> None:
        vars(self).update(
            dynamics=_parse_dynamics(dynamics),
            sensor=_parse_sensor(sensor),
            offset=parse(offset, "offset"),
            v=_noise("v", v, var_v),
            e=_noise("e", e, var_e),
        )
        with blame("the model", None):
            limits.PARAMETERS.check(len(self.parameters))

    @cached_property
    def transfer(self) -> Transfer:
        return Transfer.of(self.dynamics)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The names of the unknowns: those of the dynamics, offset, sensor, v and e, in turn."""
        own = parameter_names((self.dynamics, self.offset, self.sensor))
        return tuple(dict.fromkeys(own + self.v.parameters + self.e.parameters))

    def require_specified(self, input: object = None) -> None:
        """Refuse a model, or an input's law, that has formulas but cannot meet data."""
        if self.sensor.has(f):
            raise SymwienerError(
                "the sensor f(x) is unspecified, so it has only forms in its derivatives: "
                "fim_taylor1, fim_taylor2 and series; for anything else give one, such as x**3"
            )
        for law in (self.v, self.e, input):
            if isinstance(law, Law):
                law.require_specified()

    def subs(self, given: Mapping[Any, Value] | None = None, /, **values: Value) -> "Wiener":
        """The model with some parameters fixed, or replaced by other expressions.

        Give them by keyword, or as a dict keyed by names or symbols.
        """
        values = {str(name): value for name, value in dict(given or {}).items()} | values
        parsed = parse_values(values, self.parameters)
        parts = {key: substitute(getattr(self, key), parsed, key) for key in _EXPRESSIONS}
        for key, law in zip(_NOISES, (self.v, self.e), strict=True):
            parts[key] = law.subs(**{k: parsed[k] for k in law.parameters if k in parsed})
        return Wiener(**parts)

    def to_dict(self) -> dict[str, Any]:
        """The model as JSON-ready text."""
        texts = {key: to_text(getattr(self, key)) for key in _EXPRESSIONS}
        return texts | {"v": self.v.to_dict(), "e": self.e.to_dict()}

    @staticmethod
    def from_dict(data: Any) -> "Wiener":
        """The inverse of `to_dict`. The text passes through the grammar, like any other."""
        match data:
            case {"dynamics": str(g), "sensor": str(f), "offset": str(offset), "v": v, "e": e}:
                return Wiener(g, f, offset=offset, v=Law.from_dict(v), e=Law.from_dict(e))
        raise SymwienerError("a saved model needs dynamics, sensor and offset as text, v and e")

    @cached_property
    def _hash(self) -> int:
        return hash((self.dynamics, self.sensor, self.offset, self.v, self.e))

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, Any]:
        """Leaves the cached hash behind, since it differs from one process to the next."""
        return {key: getattr(self, key) for key in _EXPRESSIONS + _NOISES}

    def __repr__(self) -> str:
        arguments = [f'"{to_text(self.dynamics)}"', f'"{to_text(self.sensor)}"']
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


def _parse_dynamics(value: Any) -> Expr:
    if hasattr(value, "dt"):  # a system of python-control or scipy.signal
        with blame("dynamics", value):
            value = from_system(value)
    dynamics = parse(value, "dynamics")
    with blame("dynamics", value):
        Transfer.of(dynamics)
    return dynamics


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
