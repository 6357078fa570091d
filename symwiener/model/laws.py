"""The laws of the input and the noises: white noise, then a filter, then a mean."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from sympy import (
    Dummy,
    Expr,
    Integer,
    Mul,
    Rational,
    S,
    Symbol,
    bernoulli,
    factorial,
    oo,
    sqrt,
)

from symwiener.errors import SymwienerError
from symwiener.model.dynamics import Transfer
from symwiener.model.grammar import Value, blame, parse, parse_values, substitute
from symwiener.model.latex import Latex
from symwiener.model.names import parameter_names
from symwiener.model.statement import law_text
from symwiener.model.text import to_argument, to_text


@dataclass(frozen=True, init=False, repr=False)
class Law(ABC):
    """White noise of variance `var`, passed through `filter`, plus `mean`."""

    name: ClassVar[str]
    is_gaussian: ClassVar[bool] = False
    is_two_point: ClassVar[bool] = False
    reach: ClassVar[Expr] = oo  # of the white noise at unit variance
    decay: ClassVar[Expr | None] = None  # λ, if its density is a multiple of exp(−λ|w|) that far
    var: Expr
    mean: Expr
    filter: Expr

    def __init__(self, var: Value | None = None, mean: Value = 0, filter: Value = 1) -> None:
        object.__setattr__(self, "var", None if var is None else parse_variance(var, "variance"))
        object.__setattr__(self, "mean", parse(mean, "mean"))
        object.__setattr__(self, "filter", parse(filter, "filter"))
        with blame("filter", filter):
            Transfer.of(self.filter)

    @property
    def transfer(self) -> Transfer:
        return Transfer.of(self.filter)

    @property
    def is_white(self) -> bool:
        """Whether the samples are independent: the filter is at most a gain and a delay."""
        return self.transfer.is_fir and sum(tap != 0 for tap in self.transfer.numerator) <= 1

    @property
    def is_filtered(self) -> bool:
        return self.transfer != Transfer((S.One,))

    @property
    def parameters(self) -> tuple[str, ...]:
        return parameter_names(self._settings().values())

    @property
    def std(self) -> Expr:
        """The root of `var`. A symbol that is squared in it counts as non-negative."""
        powers = [factor.as_base_exp() for factor in Mul.make_args(self.var)]
        roots = [base ** (n / 2) for base, n in powers if base.is_Symbol and n.is_even]
        return Mul(*roots) * sqrt(self.var / Mul(*roots) ** 2)

    def unit_cumulant(self, r: int) -> Rational:
        """Cumulant r of the white noise, scaled to unit variance. Every law is symmetric."""
        return S.Zero if r % 2 or r == 0 else self._even_cumulant(int(r))

    @classmethod
    def peak(cls) -> Expr:
        """The density at zero and unit variance, of a law that has a `decay`."""
        return 1 / (2 * cls.reach) if cls.decay == 0 else cls.decay / S(2)

    @abstractmethod
    def _even_cumulant(self, r: int) -> Rational: ...

    def subs(self, /, **values: Value) -> Self:
        """The law with some parameters fixed."""
        parsed = parse_values(values, self.parameters)
        if not parsed:
            return self
        std = S.One if self.var is None else self.std
        if std.is_Symbol and parsed.get(std.name, S.One).is_negative:
            raise SymwienerError(f"{std} is a standard deviation, so it cannot be negative")
        return type(self)(**{k: substitute(e, parsed, k) for k, e in self._settings().items()})

    def with_default_std(self, name: str) -> Self:
        """The law, with variance name**2 if none was given."""
        if self.var is not None:
            return self
        law = copy(self)  # its other settings have been checked already
        vars(law).update(var=Symbol(name) ** 2)
        return law

    def as_input(self) -> Self:
        return self.with_default_std("sigma_u")

    def to_dict(self) -> dict[str, str]:
        return {"law": self.name} | {key: to_text(e) for key, e in self._settings().items()}

    @staticmethod
    def from_dict(data: Any) -> "Law":
        match data:
            case {"law": str(name), **rest} if name in LAWS and rest.keys() <= _SETTINGS.keys():
                return LAWS[name](*(rest.get(key, default) for key, default in _SETTINGS.items()))
        raise SymwienerError(f"a saved law needs 'law' ({', '.join(LAWS)}), var, mean and filter")

    def _settings(self) -> dict[str, Expr]:
        return {key: getattr(self, key) for key in _SETTINGS if getattr(self, key) is not None}

    def __repr__(self) -> str:
        given = {key: e for key, e in self._settings().items() if e != _SETTINGS[key]}
        arguments = ", ".join(f"{key}={to_argument(e)}" for key, e in given.items())
        return f"sw.{type(self).__name__}({arguments})"

    def _repr_latex_(self) -> str:
        return f"${law_text(self, Latex(self.parameters))}$"


class Gaussian(Law):
    """Normal white noise of variance `var`, passed through `filter`, plus `mean`."""

    name = "gaussian"
    is_gaussian = True

    def _even_cumulant(self, r: int) -> Rational:
        return Integer(int(r == 2))


class Uniform(Law):
    """White noise uniform on ±√(3 var), passed through `filter`, plus `mean`."""

    name = "uniform"
    reach, decay = sqrt(3), S.Zero

    def _even_cumulant(self, r: int) -> Rational:
        return 12 ** (r // 2) * bernoulli(r) / r


class Binary(Law):
    """White noise equal to ±√var with equal odds, passed through `filter`, plus `mean`."""

    name = "binary"
    is_two_point, reach = True, S.One

    def _even_cumulant(self, r: int) -> Rational:
        return 2**r * (2**r - 1) * bernoulli(r) / r


class Laplace(Law):
    """Two-sided exponential white noise of variance `var`, through `filter`, plus `mean`."""

    name = "laplace"
    decay = sqrt(2)

    def _even_cumulant(self, r: int) -> Rational:
        return 2 * factorial(r - 1) / 2 ** (r // 2)


LAWS: dict[str, type[Law]] = {law.name: law for law in (Gaussian, Uniform, Binary, Laplace)}
_SETTINGS = {"var": None, "mean": S.Zero, "filter": S.One}  # and their defaults


def parse_variance(value: Value, role: str) -> Expr:
    var = parse(value, role)
    if var.xreplace({s: Dummy(real=True, zero=False) for s in var.free_symbols}).is_negative:
        raise SymwienerError(f"{role} is {var}, but a variance cannot be negative")
    return S.Zero if var.is_zero else var
