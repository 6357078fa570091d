"""Power series of a form in one small symbol, by arithmetic on truncated series."""

from functools import cache, reduce
from typing import NamedTuple

from sympy import Add, Expr, Integral, S, Symbol
from sympy.core.function import AppliedUndef

from symwiener.model.symbols import x
from symwiener.symbolic.calculus import convolve, derivative, integral, is_proviso, provided
from symwiener.symbolic.normal import NormalMass, Phi
from symwiener.symbolic.rational import factored
from symwiener.symbolic.sums import NoClosedForm

SPARE_TERMS = (0, 4, 12)  # beyond the order, for what a division by a small quantity uses up


class _Short(Exception):
    """Too few terms are left."""


class _Series(NamedTuple):
    """Σ terms[k] ε^(lowest + k). Nothing is known of the later terms."""

    lowest: int
    terms: list[Expr]


def power_series(expr: Expr, small: Symbol, order: int) -> dict[int, Expr]:
    """The coefficient of each power up to the order, for a positive `small`. Zeros are left out."""
    for spare in SPARE_TERMS:
        try:
            lowest, terms = _Expander(small, order + 1 + spare).of(expr)
        except _Short:
            continue
        if lowest + len(terms) > order:
            tidy = {k: factored([c])[0] for k, c in enumerate(terms, lowest) if k <= order}
            return {k: c for k, c in tidy.items() if c != 0}
    raise _no_series()


def _no_series() -> NoClosedForm:
    return NoClosedForm("This form has no power series in the size of v that can be written out.")


class _Expander:
    def __init__(self, small: Symbol, length: int) -> None:
        self._small, self._length = small, length
        self.of, self._varies = cache(self._of), cache(self._has_small)

    def _has_small(self, node: Expr) -> bool:
        return node == self._small or any(map(self._varies, node.args))

    def _monomial(self, coefficient: Expr, power: int = 0) -> _Series:
        return _Series(power, [coefficient, *[S.Zero] * (self._length - 1)])

    def _of(self, node: Expr) -> _Series:
        if not self._varies(node):
            return self._monomial(node)
        if node == self._small:
            return self._monomial(S.One, 1)
        if node.is_Add:
            return _sum([*map(self.of, node.args)])
        if node.is_Mul:
            return reduce(_product, map(self.of, node.args))
        if node.is_Pow and node.exp.is_Integer and node.exp > 0:
            return reduce(_product, [self.of(node.base)] * int(node.exp))
        if node.is_Pow and not self._varies(node.exp):
            return _power(self.of(node.base), node.exp)
        if isinstance(node, NormalMass):
            return self.of(Phi(node.args[1]) - Phi(node.args[0]))
        if isinstance(node, Integral) and not self._varies(node.limits[0]):
            lowest, terms = self.of(node.function)
            return _Series(lowest, [integral(term, node.limits[0]) for term in terms])
        if is_proviso(node):
            value, condition = node.args[0]
            lowest, terms = self.of(value)
            holds = condition.xreplace({self._small: S.Zero})
            return _Series(lowest, [provided(holds, term) for term in terms])
        if node.is_Function and len(node.args) == 1 and not isinstance(node, AppliedUndef):
            return self._composed(node)
        raise _no_series()

    def _composed(self, node: Expr) -> _Series:
        """g(a + δ) = Σ g⁽ᵏ⁾(a) δᵏ/k!"""
        inner = self.of(node.args[0])
        if inner.lowest < 0:
            raise _no_series()
        at, *rest = [*[S.Zero] * inner.lowest, *inner.terms][: self._length]
        rise, power = _Series(0, [S.Zero, *rest]), self._monomial(S.One)
        slope, parts = node.func(x), []
        for k in range(1, len(rise.terms) + 1):
            parts.append(_product(self._monomial(slope.xreplace({x: at})), power))
            slope, power = derivative(slope, x) / k, _product(power, rise)
        return _sum(parts)


def _sum(parts: list[_Series]) -> _Series:
    lowest = min(part.lowest for part in parts)
    known = min(part.lowest + len(part.terms) for part in parts)
    columns = (
        (terms[k - start] for start, terms in parts if k >= start) for k in range(lowest, known)
    )
    return _Series(lowest, [Add(*column) for column in columns])


def _product(a: _Series, b: _Series) -> _Series:
    size = min(len(a.terms), len(b.terms))
    return _Series(a.lowest + b.lowest, convolve(a.terms, b.terms, size))


def _power(base: _Series, exponent: Expr) -> _Series:
    """For b = aᵖ, the equation a b′ = p a′ b gives each term of b from the earlier ones."""
    lowest, a = base
    while a and factored([a[0]])[0] == 0:
        lowest, a = lowest + 1, a[1:]
    if not a:
        raise _Short
    if not (start := lowest * exponent).is_Integer:
        raise _no_series()
    b = [a[0] ** exponent]
    for n in range(1, len(a)):
        b.append(
            Add(*((exponent * k - n + k) * a[k] * b[n - k] for k in range(1, n + 1))) / (n * a[0])
        )
    return _Series(int(start), b)
