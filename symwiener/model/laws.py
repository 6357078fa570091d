"""The laws of the input and the noises: white noise, then a filter, then a mean."""

import re
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, NoReturn, Self

from sympy import (
    Dummy,
    Expr,
    Integer,
    Mul,
    Rational,
    S,
    Symbol,
    bernoulli,
    cancel,
    factorial,
    nsimplify,
    oo,
    sinh,
    sqrt,
)

from symwiener.errors import SymwienerError
from symwiener.model.continuous import (
    ContinuousTransfer,
    check_one_variable,
    filter_parameters,
    is_in_s,
)
from symwiener.model.dynamics import Transfer
from symwiener.model.grammar import Value, blame, parse, parse_values, substitute
from symwiener.model.latex import Latex
from symwiener.model.names import natural_key, parameter_names
from symwiener.model.statement import law_text
from symwiener.model.symbols import q
from symwiener.model.text import to_argument, to_text


@dataclass(frozen=True, init=False, repr=False)
class Law:
    """White noise of variance `var`, passed through `filter`, plus `mean`."""

    name: ClassVar[str]
    is_gaussian: ClassVar[bool] = False
    is_two_point: ClassVar[bool] = False
    is_symmetric: ClassVar[bool] = True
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
            check_one_variable(self.filter)
            (ContinuousTransfer if self.is_continuous else Transfer).of(self.settling().filter)

    @property
    def is_continuous(self) -> bool:
        return is_in_s(self.filter)

    @property
    def transfer(self) -> Transfer:
        if self.is_continuous:
            raise SymwienerError("a filter in s needs the sampling interval; give dt=")
        if self.drifts:
            raise SymwienerError(
                "a filter with a pole at one makes a drift, which is unstable and has no "
                "stationary law; only v and e may drift, in simulate, loglik and method 'ml'"
            )
        return Transfer.of(self.filter)

    @property
    def drifts(self) -> bool:
        """Whether the filter has a pole at one, so that it sums a stationary noise from zero."""
        return _differenced(self.filter) is not None

    def increments(self) -> Self:
        """The stationary noise that a drift sums. Any other law is returned as it is."""
        law = copy(self)
        vars(law).update(filter=_differenced(self.filter) if self.drifts else self.filter)
        return law

    def settling(self) -> Self:
        """With a slow pole in place of one at one: a stand-in wherever rough moments will do."""
        return self.increments().scaled(1 / (1 - _SLOW_POLE / q)) if self.drifts else self

    @property
    def is_white(self) -> bool:
        """Whether the samples are independent: the filter is at most a gain and a delay."""
        if self.is_continuous:
            return False
        transfer = self.settling().transfer
        return transfer.is_fir and sum(tap != 0 for tap in transfer.numerator) <= 1

    @property
    def is_filtered(self) -> bool:
        return self.is_continuous or self.drifts or self.transfer != Transfer((S.One,))

    @property
    def parameters(self) -> tuple[str, ...]:
        groups = (
            filter_parameters(one) if key == "filter" else parameter_names([one])
            for key, one in self._settings().items()
        )
        return tuple(dict.fromkeys(name for group in groups for name in group))

    @property
    def std(self) -> Expr:
        """The root of `var`. A symbol that is squared in it counts as non-negative."""
        powers = [factor.as_base_exp() for factor in Mul.make_args(self.var)]
        roots = [base ** (n / 2) for base, n in powers if base.is_Symbol and n.is_even]
        return Mul(*roots) * sqrt(self.var / Mul(*roots) ** 2)

    def unit_cumulant(self, r: int) -> Rational:
        """Cumulant r of the white noise, scaled to unit variance."""
        return S.Zero if r % 2 or r == 0 else self._even_cumulant(int(r))

    def cumulant(self, r: int) -> Expr:
        """Cumulant r of the white noise."""
        unit = self.unit_cumulant(r)
        return unit if unit == 0 else unit * self.var ** (r // 2)

    def require_specified(self) -> None:
        """Refuse a law that cannot be drawn from."""

    @classmethod
    def generating(cls, s: Expr) -> Expr:
        """E exp(s w) at unit variance, of a law that has a `decay`."""
        if cls.decay == 0:
            return sinh(cls.reach * s) / (cls.reach * s)
        return 1 / (1 - (s / cls.decay) ** 2)

    @classmethod
    def peak(cls) -> Expr:
        """The density at zero and unit variance, of a law that has a `decay`."""
        return 1 / (2 * cls.reach) if cls.decay == 0 else cls.decay / S(2)

    def _even_cumulant(self, r: int) -> Rational:
        raise NotImplementedError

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

    def scaled(self, gain: Expr) -> Self:
        """The law with its deviations from the mean multiplied by a gain."""
        law = copy(self)
        vars(law).update(filter=gain * self.filter)
        return law

    def held(self, filter: Expr, dt: Expr) -> Self:
        """With a `filter` in q, and `var` as the intensity of a noise held over steps of `dt`."""
        self.require_specified()
        return type(self)(self.var / dt, self.mean, filter)

    def as_input(self) -> Self:
        if self.drifts:
            raise SymwienerError(
                "the input's filter is unstable, with a pole at one; give a random walk as an array"
            )
        return self.with_default_std("sigma_u")

    def to_dict(self) -> dict[str, str]:
        return {"law": self.name} | {key: to_text(e) for key, e in self._settings().items()}

    @staticmethod
    def from_dict(data: Any) -> "Law":
        match data:
            case {"law": Cumulants.name, **rest}:
                return Cumulants(**{str(key): value for key, value in rest.items()})
            case {"law": str(name), **rest} if name in LAWS and rest.keys() <= _SETTINGS.keys():
                return LAWS[name](*(rest.get(key, default) for key, default in _SETTINGS.items()))
        raise SymwienerError(f"a saved law needs 'law' ({', '.join(LAWS)}), var, mean and filter")

    def _settings(self) -> dict[str, Expr]:
        return {key: getattr(self, key) for key in _SETTINGS if getattr(self, key) is not None}

    def __repr__(self) -> str:
        given = {key: e for key, e in self._settings().items() if e != _SETTINGS.get(key)}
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


@dataclass(frozen=True, init=False, repr=False)
class Cumulants(Law):
    """Any white noise, known by `var` and its cumulants `k3`, `k4`, …, then `filter` and `mean`.

    A cumulant that is left out is a symbol named after the signal, such as `k4_u`.
    """

    name = "cumulants"
    is_symmetric = False
    given: tuple[tuple[str, Expr], ...]
    signal: str

    def __init__(
        self, var: Value | None = None, mean: Value = 0, filter: Value = 1, **cumulants: Value
    ) -> None:
        super().__init__(var, mean, filter)
        if unknown := [key for key in cumulants if not re.fullmatch(r"k([3-9]|[1-9]\d\d?)", key)]:
            raise SymwienerError(f"Cumulants takes var, mean, filter, k3, k4, …, not {unknown[0]}")
        given = ((key, parse(cumulants[key], key)) for key in sorted(cumulants, key=natural_key))
        vars(self).update(given=tuple(given), signal="")

    def cumulant(self, r: int) -> Expr:
        if r < 3 or self.var == 0:
            return self.var if r == 2 else S.Zero
        return dict(self.given).get(f"k{r}", Symbol(f"k{r}_{self.signal}"))

    def unit_cumulant(self, r: int) -> NoReturn:
        self.require_specified()

    def require_specified(self) -> NoReturn:
        raise SymwienerError(
            "sw.Cumulants has formulas for polynomials, but no distribution to draw from or to "
            "integrate over; use sw.Gaussian, sw.Uniform, sw.Binary or sw.Laplace"
        )

    def with_default_std(self, name: str) -> Self:
        law = copy(super().with_default_std(name))
        vars(law).update(signal=name.removeprefix("sigma_"))
        return law

    def _settings(self) -> dict[str, Expr]:
        return super()._settings() | dict(self.given)


LAWS: dict[str, type[Law]] = {law.name: law for law in (Gaussian, Uniform, Binary, Laplace)}
_SETTINGS = {"var": None, "mean": S.Zero, "filter": S.One}  # and their defaults


_SLOW_POLE = Rational(99, 100)


@lru_cache(maxsize=256)
def _differenced(filter: Expr) -> Expr | None:
    """The filter times 1 − q⁻¹, if one of the factors of its denominator vanishes at q = 1."""
    for factor in Mul.make_args(filter):
        base = factor.base if factor.is_Pow and factor.exp == -1 else S.One
        if base.has(q) and base.xreplace({q: S.One}).is_zero:
            return filter / factor / cancel(nsimplify(base, rational=True) / (1 - 1 / q))
    return None


def parse_variance(value: Value, role: str) -> Expr:
    var = parse(value, role)
    if var.xreplace({s: Dummy(real=True, zero=False) for s in var.free_symbols}).is_negative:
        raise SymwienerError(f"{role} is {var}, but a variance cannot be negative")
    return S.Zero if var.is_zero else var
