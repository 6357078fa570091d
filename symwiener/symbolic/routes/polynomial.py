"""Polynomials, under any law: moments of the Taylor expansion about m."""

from functools import cached_property
from math import comb

from sympy import Expr
from sympy.polys.rings import PolyElement

from symwiener.errors import SymwienerError
from symwiener.symbolic.noise import Noise
from symwiener.symbolic.routes.base import Route
from symwiener.symbolic.routes.ring import OpaqueRing

MAX_PRODUCTS = 50_000  # of terms, in one multiplication: about a second of work


class Polynomial(Route):
    """f(m + v) = Σ aₖ vᵏ with aₖ = f⁽ᵏ⁾(m)/k!, so each moment is a polynomial in the aₖ."""

    name = "moments"

    def __init__(self, coefficients: list[Expr], noise: Noise) -> None:
        super().__init__(noise)
        self.coefficients = coefficients

    @cached_property
    def mean(self) -> Expr:
        ring, moments = self._moments(1)
        return ring.expr(_average([ring[a] for a in self.coefficients], moments))

    def central(self, order: int) -> Expr:
        ring, moments = self._moments(order)
        rise = [ring.ring.zero, *(ring[a] for a in self.coefficients[1:])]  # f(m + v) - f(m)
        powers = [[ring.ring.one]]
        for _ in range(order):
            powers.append(_product(powers[-1], rise))
        raw = [_average(power, moments) for power in powers]
        shifted = (comb(order, j) * raw[j] * (-raw[1]) ** (order - j) for j in range(order))
        return ring.expr(sum(shifted, raw[order]))

    def _moments(self, order: int) -> tuple[OpaqueRing, list[PolyElement]]:
        """E vⁿ, as far as the given power of f needs, from the cumulants."""
        highest = order * (len(self.coefficients) - 1)
        cumulants = {k: self.noise.cumulant(k) for k in range(2, highest + 1, 2)}
        ring = OpaqueRing([*self.coefficients, *cumulants.values()])
        moments = [ring.ring.one]
        for n in range(1, highest + 1):
            even = range(2, n + 1, 2)
            terms = (comb(n - 1, k - 1) * ring[cumulants[k]] * moments[n - k] for k in even)
            moments.append(sum(terms, ring.ring.zero))
            _limit(n * len(moments[-1]))
        return ring, moments


def _product(left: list[PolyElement], right: list[PolyElement]) -> list[PolyElement]:
    _limit(sum(map(len, left)) * sum(map(len, right)))
    result = [left[0].ring.zero] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            result[i + j] = result[i + j] + a * b
    return result


def _average(series: list[PolyElement], moments: list[PolyElement]) -> PolyElement:
    pairs = list(zip(series, moments, strict=False))
    _limit(sum(len(a) * len(moment) for a, moment in pairs))
    return sum((a * moment for a, moment in pairs), moments[0].ring.zero)


def _limit(products: int) -> None:
    if products > MAX_PRODUCTS:
        raise SymwienerError(
            f"this moment of the sensor needs more than {MAX_PRODUCTS} terms; lower the degree, "
            "or use the mean and the variance alone"
        )
