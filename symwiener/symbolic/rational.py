"""Nested formulas as factored rational functions, where that takes little work."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, reduce
from typing import NamedTuple

from sympy import (
    QQ,
    Dummy,
    Expr,
    Float,
    Mul,
    Rational,
    S,
    default_sort_key,
    nfloat,
)
from sympy.polys.rings import PolyRing

from symwiener.errors import SymwienerError
from symwiener.symbolic.program import outermost
from symwiener.symbolic.ring import Element
from symwiener.symbolic.sums import NoClosedForm

MAX_PRODUCTS = 30_000  # of two terms, in all: a few hundredths of a second
MAX_TERMS = 400  # in the numerator. A longer one reads better nested
MAX_FACTORED_TERMS, MAX_FACTORED_DEGREE = (
    80,
    40,
)  # past these, factoring can take seconds


class _TooLong(Exception):
    pass


class _Ratio(NamedTuple):
    """The denominator stays a product, so that no step needs a greatest common divisor."""

    above: Element
    below: Counter[Element]


def factored(expressions: Sequence[Expr]) -> list[Expr]:
    """Each in lowest terms, with any function as one more symbol. Long ones stay as they are."""
    try:
        return _Field(expressions).factored()
    except _TooLong:
        return list(expressions)


def lowest_terms(expr: Expr) -> Expr:
    """For a sum over several poles, whose terms divide by their differences and so would cancel."""
    if not expr.has(Float):
        with suppress(_TooLong):
            return _Field([expr]).factored()[0]
    raise NoClosedForm("The sums over several poles cannot be brought to lowest terms here.")


def _is_arithmetic(node: Expr) -> bool:
    return bool(node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer))


class _Field:
    def __init__(self, expressions: Sequence[Expr]) -> None:
        self._expressions = expressions
        leaves = outermost(expressions, lambda node: not _is_arithmetic(node))
        self._has_floats = any(leaf.is_Float for leaf in leaves)
        atoms = (leaf for leaf in leaves if not (leaf.is_Rational or leaf.is_Float))
        self._atoms = sorted(atoms, key=default_sort_key) or [S.One]
        self._ring = PolyRing([Dummy() for _ in self._atoms], QQ)
        self._work, self.ratio, self._factors = 0, cache(self._ratio), cache(self._factorise)

    def factored(self) -> list[Expr]:
        ratios = [self.lowest(self.ratio(expr)) for expr in self._expressions]
        return [*map(self.written, ratios)]

    def lowest(self, ratio: _Ratio) -> _Ratio:
        above, below = ratio.above, ratio.below.copy()
        for factor in below:
            while below[factor] and above:
                self._spend(len(above) * len(factor))
                quotient, remainder = divmod(above, factor)
                if remainder:
                    break
                above, below[factor] = quotient, below[factor] - 1
        if len(above) > MAX_TERMS:
            raise _TooLong
        return _Ratio(above, +below)

    def written(self, ratio: _Ratio) -> Expr:
        if not ratio.above:
            return S.Zero
        content, powers = self._factors(ratio.above)
        powers = powers.copy()
        powers.subtract(ratio.below)
        number, factors = QQ.to_sympy(content), []
        for factor, power in powers.items():
            value = factor.as_expr(*self._atoms)
            if factor.coeff(1) < 0 and len(factor) == 2:  # 1 − a², as a stable pole makes positive
                value, number = -value, number * (-1) ** (power % 2)
            factors.append((nfloat(value) if self._has_floats else value) ** power)
        return Mul(number.evalf() if self._has_floats else number, *factors)

    def _ratio(self, expr: Expr) -> _Ratio:
        if expr.is_Rational or expr.is_Float:
            return _Ratio(self._ring(QQ.from_sympy(Rational(str(expr)))), Counter())
        if not _is_arithmetic(expr):
            return _Ratio(self._ring.gens[self._atoms.index(expr)], Counter())
        if expr.is_Pow:
            base = self.ratio(expr.base)
            parts = [base if expr.exp > 0 else self._inverse(base)] * abs(int(expr.exp))
        else:
            parts = [self.ratio(arg) for arg in expr.args]
        if not expr.is_Add:
            above = reduce(self._times, (part.above for part in parts))
            return _Ratio(above, sum((part.below for part in parts), Counter()))
        common = reduce(Counter.__or__, (part.below for part in parts))
        terms = (reduce(self._times, (common - p.below).elements(), p.above) for p in parts)
        return _Ratio(sum(terms, self._ring.zero), common)

    def _inverse(self, ratio: _Ratio) -> _Ratio:
        above, below = self.lowest(ratio)
        if not above:
            raise singular()
        content, factors = self._factors(above)
        return _Ratio(reduce(self._times, below.elements(), self._ring(1 / content)), factors)

    def _factorise(self, polynomial: Element) -> tuple[Rational, Counter[Element]]:
        """In σ² and not in σ, where only even powers occur: quicker, and as a person writes it."""
        shared = tuple(map(min, zip(*polynomial, strict=True)))
        found = Counter({g: n for g, n in zip(self._ring.gens, shared, strict=True) if n})
        rest = polynomial.quo_term((shared, QQ.one))
        steps, (short,) = rest.deflate()
        is_quick = len(short) <= MAX_FACTORED_TERMS and sum(short.degrees()) <= MAX_FACTORED_DEGREE
        if short.is_ground:
            return short.LC, found
        if self._has_floats:
            return rest.LC, found + Counter([rest.monic()])
        if not is_quick or _is_plainly_prime(short):
            content = rest.content() * (1 if rest.LC > 0 else -1)
            return content, found + Counter([rest.quo_ground(content)])
        content, factors = short.factor_list()
        return content, found + Counter({factor.inflate(steps): n for factor, n in factors})

    def _times(self, left: Element, right: Element) -> Element:
        self._spend(len(left) * len(right))
        return left * right

    def _spend(self, products: int) -> None:
        self._work += products
        if self._work > MAX_PRODUCTS:
            raise _TooLong


def _is_plainly_prime(polynomial: Element) -> bool:
    """Whether it is a s + b in some symbol s, with a and b coprime, so that no search is needed."""
    for symbol, degree in zip(polynomial.ring.gens, polynomial.degrees(), strict=True):
        if degree == 1:
            return bool(
                polynomial.coeff_wrt(symbol, 1).gcd(polynomial.coeff_wrt(symbol, 0)).is_ground
            )
    return False


def singular() -> SymwienerError:
    return SymwienerError(
        "this form does not exist, because it divides by zero: the parameters are not "
        "identifiable by this method under this input"
    )
