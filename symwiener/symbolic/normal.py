"""The standard normal density and masses, as SymPy functions that stay accurate in both tails.

SymPy turns erfc(-a) into 2 - erfc(a), which rounds a lower tail to zero.
"""

from collections.abc import Callable
from typing import Any

import mpmath
from sympy import (
    Add,
    Expr,
    Function,
    Max,
    Min,
    Mul,
    Piecewise,
    S,
    erfc,
    exp,
    nan,
    oo,
    pi,
    sign,
    sqrt,
    zoo,
)
from sympy.printing.pretty.stringpict import prettyForm


class _Named(Function):
    """Printers of code, and `rewrite(erfc)`, see the function in elementary terms."""

    def elementary(self) -> Expr:
        return _DEFINITIONS[type(self)](*self.args)

    def _eval_rewrite(self, rule: type, args: tuple[Expr, ...], **hints: Any) -> Expr:
        return _DEFINITIONS[type(self)](*args)

    def _eval_subs(self, old: Expr, new: Expr) -> Expr | None:
        """At σ = 0 an edge (a − m)/σ goes to ±∞, where SymPy would give it no sign."""
        is_edge = [old.is_Symbol and 1 / old in Mul.make_args(arg) for arg in self.args]
        if not (new.is_zero and any(is_edge)):
            return None
        pairs = zip(self.args, is_edge, strict=True)
        return _LIMITS[type(self)](
            *(sign((z * old).subs(old, new)) if edge else z for z, edge in pairs)
        )

    def _code(self, printer: Any) -> str:
        return f"({printer._print(self.elementary())})"

    _lambdacode = _pythoncode = _numpycode = _mpmathcode = _ccode = _octave = _code


class phi(_Named):
    """The density φ(z)."""

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        if _is_undefined(z):
            return nan
        if z in (oo, -oo):
            return S.Zero
        if z == 0:
            return 1 / sqrt(2 * pi)
        return cls(negated(z)) if _minus_signs(negated(z)) < _minus_signs(z) else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return -self.args[0] * self

    def _eval_mpmath(self) -> tuple[Callable[..., Any], tuple[Expr, ...]]:
        return mpmath.npdf, self.args


class Phi(_Named):
    """The distribution function Φ(z)."""

    @classmethod
    def eval(cls, z: Expr) -> Expr | None:
        if _is_undefined(z):
            return nan
        return {-oo: S.Zero, S.Zero: S.Half, oo: S.One}.get(z)

    def fdiff(self, argindex: int = 1) -> Expr:
        return phi(self.args[0])

    def _eval_mpmath(self) -> tuple[Callable[..., Any], tuple[Expr, ...]]:
        return mpmath.ncdf, self.args


class NormalMass(_Named):
    """Φ(b) - Φ(a), taken in whichever tail keeps its digits."""

    @classmethod
    def eval(cls, a: Expr, b: Expr) -> Expr | None:
        if _is_undefined(a) or _is_undefined(b):
            return nan
        if a == b:
            return S.Zero
        if a == -oo:
            return Phi(b)
        return Phi(negated(a)) if b == oo else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return -phi(self.args[0]) if argindex == 1 else phi(self.args[1])

    def _eval_mpmath(self) -> tuple[Callable[..., Any], tuple[Expr, ...]]:
        return lambda a, b: mpmath.ncdf(min(b, -a)) - mpmath.ncdf(min(a, -b)), self.args

    def _difference(self) -> Expr:
        return Add(Phi(self.args[1]), -Phi(self.args[0]), evaluate=False)

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self._difference())})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\left[{printer._print(self._difference())}\right]{power}"

    def _pretty(self, printer: Any) -> prettyForm:
        return prettyForm(*printer._print(self._difference()).parens())


class Clip(_Named):
    """z held within [lower, upper]. SymPy's Min and Max spend seconds on long arguments."""

    @classmethod
    def eval(cls, z: Expr, lower: Expr, upper: Expr) -> Expr | None:
        if _is_undefined(z):
            return nan
        if z == -oo or z == oo:
            return lower if z == -oo else upper
        if (lower, upper) == (-oo, oo):
            return z
        numeric = all(arg.is_comparable for arg in (z, lower, upper))
        return min(max(z, lower), upper) if numeric else None

    def fdiff(self, argindex: int = 1) -> Expr:
        z, lower, upper = self.args
        above = S.One if lower == -oo else sign(z - lower, evaluate=False)
        below = S.One if upper == oo else sign(upper - z, evaluate=False)
        return (above + below, 1 - above, 1 - below)[argindex - 1] / 2


def _is_undefined(z: Expr) -> bool:
    return not {zoo, nan}.isdisjoint(Mul.make_args(z))


def _minus_signs(z: Expr) -> int:
    return sum(factor.could_extract_minus_sign() for factor in Mul.make_args(z))


def negated(z: Expr) -> Expr:
    """-z, as (m - a)/σ and not as -(a - m)/σ."""
    factors = Mul.make_args(z)
    sums = [f for f in factors if f.is_Add]
    if len(sums) != 1 or (factors[0].is_Number and factors[0].is_negative):
        return -z
    return Mul(*(-f if f.is_Add else f for f in factors))


def _clip(z: Expr, lower: Expr, upper: Expr) -> Expr:
    z = z if lower == -oo else Max(z, lower, evaluate=False)
    return z if upper == oo else Min(z, upper, evaluate=False)


def _upper_tail(z: Expr) -> Expr:
    return Mul(S.Half, erfc(z / sqrt(2), evaluate=False))


_DEFINITIONS: dict[type, Callable[..., Expr]] = {
    phi: lambda z: exp(-(z**2) / 2) / sqrt(2 * pi),
    Clip: _clip,
    Phi: lambda z: _upper_tail(-z),
    NormalMass: lambda a, b: (
        _upper_tail(Max(a, -b, evaluate=False)) - _upper_tail(Max(b, -a, evaluate=False))
    ),
}

_LIMITS: dict[type, Callable[..., Expr]] = {
    phi: lambda side: (1 - side**2) * phi(0),
    Phi: lambda side: (1 + side) / 2,
    NormalMass: lambda a, b: (b - a) / 2,
    Clip: lambda side, lower, upper: Clip(
        Piecewise((-oo, side < 0), (oo, side > 0), (0, True)), lower, upper
    ),
}


def elementary(expr: Expr) -> Expr:
    """The expression in erfc and exp, which every language and any SymPy can read."""
    return expr.replace(lambda node: isinstance(node, _Named), _Named.elementary)
