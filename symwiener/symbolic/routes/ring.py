"""Exact sparse arithmetic on expressions whose sums and functions are left closed."""

from collections.abc import Sequence

from sympy import QQ, Add, Dummy, Expr, Mul, Pow, Rational, S
from sympy.polys.rings import PolyElement, PolyRing


class OpaqueRing:
    """A polynomial ring with one generator for each distinct factor of some expressions.

    7 (m - 100)**6 becomes 7 g**6, so like terms combine and m - 100 is never multiplied out.
    """

    def __init__(self, expressions: Sequence[Expr]) -> None:
        factored = {expr: _factors(expr) for expr in expressions}
        self.atoms = list({base: None for _, powers in factored.values() for base in powers})
        self.ring = PolyRing([Dummy() for _ in self.atoms], QQ)
        self._elements = {
            expr: self.ring.term_new(tuple(powers.get(a, 0) for a in self.atoms), QQ(c.p, c.q))
            for expr, (c, powers) in factored.items()
        }

    def __getitem__(self, expr: Expr) -> PolyElement:
        return self._elements[expr]

    def terms(self, element: PolyElement) -> list[Expr]:
        return [
            Mul(QQ.to_sympy(c), *(Pow(a, n) for a, n in zip(self.atoms, powers, strict=True) if n))
            for powers, c in element.items()
        ]

    def expr(self, element: PolyElement) -> Expr:
        return Add(*self.terms(element))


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
