"""What every route provides."""

from abc import ABC, abstractmethod
from functools import cached_property
from math import comb

from sympy import Add, Expr, Symbol

from symwiener.model.symbols import m
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.marginal import Marginal


class Route(ABC):
    """The moments of f(m + v), as expressions in m."""

    name: str
    divides_by_noise = False  # so its forms say nothing at σᵥ = 0
    may_cancel = False  # far in a tail, say, where floats then need the integral instead
    is_long = False  # so the third and fourth moments are better left as integrals

    def __init__(self, noise: Marginal) -> None:
        self.noise = noise
        self.centre = m + noise.mean

    @property
    @abstractmethod
    def mean(self) -> Expr:
        """E f."""

    @abstractmethod
    def central(self, order: int) -> Expr:
        """E (f - E f)ʳ, written so that it does not cancel when the noise is small."""

    def raw(self, order: int) -> Expr:
        """E fʳ."""
        terms = (
            comb(order, r) * self.central(r) * self.mean ** (order - r) for r in range(2, order + 1)
        )
        return Add(self.mean**order, *terms)

    @cached_property
    def variance(self) -> Expr:
        return self.central(2)

    def slope(self, name: str, variable: Symbol) -> Expr:
        """The derivative of the "mean" or the "variance", in m or a parameter."""
        return derivative(getattr(self, name), variable)
