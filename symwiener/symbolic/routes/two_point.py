"""Any sensor under binary noise, or under none."""

from functools import cached_property

from sympy import Expr, S

from symwiener.model.symbols import x
from symwiener.symbolic.calculus import pointwise
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.routes.base import Route


class TwoPoint(Route):
    """f(m + σ) and f(m - σ), each with probability 1/2."""

    name = "two points"

    def __init__(self, sensor: Expr, noise: Marginal) -> None:
        super().__init__(noise)
        spread = S.Zero if noise.is_zero else noise.std
        function = pointwise(sensor)
        self.low, self.high = (function.xreplace({x: self.centre + s}) for s in (-spread, spread))

    @cached_property
    def mean(self) -> Expr:
        return (self.high + self.low) / 2

    def central(self, order: int) -> Expr:
        return S.Zero if order % 2 else (self.high - self.low) ** order / 2**order
