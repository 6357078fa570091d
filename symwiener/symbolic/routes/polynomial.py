"""Polynomials, under any law: moments of the Taylor expansion about m."""

from functools import cached_property
from math import comb

from sympy import Expr, S

from symwiener.errors import SymwienerError
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.ring import Element, Ring
from symwiener.symbolic.routes.base import Route

MAX_PRODUCTS = 50_000  # of terms, in one multiplication: about a second of work


class PolynomialRoute(Route):
    """f(m + v) = Σ aₖ vᵏ with aₖ = f⁽ᵏ⁾(m)/k!, so each moment is a polynomial in the aₖ."""

    name = "moments"

    def __init__(self, coefficients: list[Expr], noise: Marginal) -> None:
        super().__init__(noise)
        self.coefficients = coefficients

    @cached_property
    def mean(self) -> Expr:
        ring, moments = self._moments(1)
        return ring.expanded(_average([ring(a) for a in self.coefficients], moments))

    def central(self, order: int) -> Expr:
        ring, moments = self._moments(order)
        if not any(moments[1:]):  # v is absent
            return S.Zero
        rise = [ring.zero, *(ring(a) for a in self.coefficients[1:])]  # f(m + v) - f(m)
        powers = [[ring.one]]
        for _ in range(order):
            powers.append(_product(powers[-1], rise))
        raw = [_average(power, moments) for power in powers]
        shifted = (comb(order, j) * raw[j] * (-raw[1]) ** (order - j) for j in range(order))
        return ring.expanded(sum(shifted, raw[order]))

    def _moments(self, order: int) -> tuple[Ring, list[Element]]:
        """E vⁿ, as far as the given power of f needs, from the cumulants."""
        highest = order * (len(self.coefficients) - 1)
        cumulants = {r: self.noise.cumulant(r) for r in range(2, highest + 1)}
        ring = Ring([*self.coefficients, *cumulants.values()])
        moments = []
        for n, moment in enumerate(
            ring.moments({r: ring(k) for r, k in cumulants.items()}, highest)
        ):
            _limit(n * len(moment))
            moments.append(moment)
        return ring, moments


def _product(left: list[Element], right: list[Element]) -> list[Element]:
    _limit(sum(map(len, left)) * sum(map(len, right)))
    result = [left[0].ring.zero] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            result[i + j] = result[i + j] + a * b
    return result


def _average(series: list[Element], moments: list[Element]) -> Element:
    pairs = list(zip(series, moments, strict=False))
    _limit(sum(len(a) * len(moment) for a, moment in pairs))
    return sum((a * moment for a, moment in pairs), moments[0].ring.zero)


def _limit(products: int) -> None:
    if products > MAX_PRODUCTS:
        raise SymwienerError(
            f"a moment of the sensor under v needs more than {MAX_PRODUCTS} products of terms; "
            "lower the degree, or give numbers for some coefficients"
        )
