"""Exact sparse arithmetic on expressions whose sums and functions are left closed."""

from collections.abc import Iterable, Iterator, Mapping
from math import comb
from typing import Any

from sympy import QQ, Add, Dummy, Expr, Mul, Pow, Rational, S
from sympy.polys.rings import PolyRing

Element = Any  # of a ring: a polynomial in its generators


class Ring:
    """A polynomial ring with one generator for each distinct factor of some expressions.

    7 (m - 100)**6 becomes 7 g**6, so like terms combine and m - 100 is never multiplied out.
    """

    def __init__(self, expressions: Iterable[Expr]) -> None:
        factored = {expr: _factors(expr) for expr in expressions}
        self._atoms = list({base: None for _, powers in factored.values() for base in powers})
        self._ring = PolyRing([Dummy() for _ in self._atoms], QQ)
        self.zero, self.one = self._ring.zero, self._ring.one
        self._elements = {
            expr: self._ring.term_new(tuple(powers.get(a, 0) for a in self._atoms), QQ(c.p, c.q))
            for expr, (c, powers) in factored.items()
        }

    def __call__(self, expr: Expr) -> Element:
        """One of the ring's expressions, or a rational number."""
        return self._ring(QQ(expr.p, expr.q)) if expr.is_Rational else self._elements[expr]

    def moments(self, cumulants: Mapping[int, Element], highest: int) -> Iterator[Element]:
        """E z⁰, E z¹, … for a z of zero mean with these cumulants."""
        moments = [self.one]
        yield self.one
        for n in range(1, highest + 1):
            orders = (r for r, cumulant in cumulants.items() if r <= n and cumulant)
            terms = (cumulants[r] * moments[n - r] * comb(n - 1, r - 1) for r in orders)
            moments.append(sum(terms, self.zero))
            yield moments[n]

    def terms(self, element: Element) -> list[Expr]:
        return [
            Mul(QQ.to_sympy(c), *(Pow(a, n) for a, n in zip(self._atoms, powers, strict=True) if n))
            for powers, c in element.items()
        ]

    def expanded(self, element: Element) -> Expr:
        return Add(*self.terms(element))

    def factored(self, element: Element) -> Expr:
        """With the factor that all terms share in front."""
        if len(element) < 2 or not any(powers := tuple(map(min, *element))):
            return self.expanded(element)
        shared = self._ring({powers: 1})
        if (content := element.content()).denominator == 1:  # a fraction reads better inside
            shared *= content
        return self.expanded(shared) * self.expanded(element.quo_term(shared.LT))


def _factors(expr: Expr) -> tuple[Rational, dict[Expr, int]]:
    coefficient, powers = S.One, dict[Expr, int]()
    for factor in Mul.make_args(expr):
        whole = factor.is_Pow and factor.exp.is_Integer and factor.exp > 0
        base, power = (factor.base, int(factor.exp)) if whole else (factor, 1)
        content, base = (base, S.One) if base.is_Rational else base.primitive()
        coefficient *= content**power
        if base is not S.One:
            powers[base] = powers.get(base, 0) + power
    return coefficient, powers
