"""A sparse polynomial ring whose generators stand for a model's expressions."""

from collections.abc import Iterable
from typing import Any

from sympy import QQ, Dummy, Expr, S, ring

Polynomial = Any  # an element of the ring


class Ring:
    """Each value is a rational multiple of one generator, so none is ever multiplied out."""

    def __init__(self, values: Iterable[Expr]) -> None:
        atoms = (value.as_coeff_Mul(rational=True)[1] for value in values)
        self.atoms = [atom for atom in dict.fromkeys(atoms) if atom != 1]
        self._ring, *generators = ring([Dummy() for _ in self.atoms], QQ)
        self.zero, self.one = self._ring.zero, self._ring.one
        self._generators = dict(zip([S.One, *self.atoms], [self.one, *generators], strict=True))

    def __call__(self, value: Expr) -> Polynomial:
        number, atom = value.as_coeff_Mul(rational=True)
        return self._generators[atom].mul_ground(QQ(number.p, number.q))

    def expression(self, polynomial: Polynomial) -> Expr:
        """Back to SymPy, with the factor that all terms share in front."""
        if len(polynomial) < 2 or not any(powers := tuple(map(min, *polynomial))):
            return polynomial.as_expr(*self.atoms)
        shared = self._ring({powers: 1})
        if (content := polynomial.content()).denominator == 1:  # a fraction reads better inside
            shared *= content
        return shared.as_expr(*self.atoms) * polynomial.quo_term(shared.LT).as_expr(*self.atoms)
