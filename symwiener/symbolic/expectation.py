"""The expectation operator, E g(m + v), and the choice of its route."""

from functools import lru_cache

from sympy import Expr

from symwiener.errors import SymwienerError
from symwiener.model.symbols import f, m
from symwiener.symbolic.calculus import taylor_coefficients
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.pieces import split
from symwiener.symbolic.routes.base import Route
from symwiener.symbolic.routes.exponential import ExponentialRoute, separate
from symwiener.symbolic.routes.integral import Integrals
from symwiener.symbolic.routes.piecewise import GaussianPieces
from symwiener.symbolic.routes.polynomial import PolynomialRoute
from symwiener.symbolic.routes.raw_moments import RawMoments
from symwiener.symbolic.routes.two_point import TwoPoint

MAX_PAIRED_PIECES = 17  # GaussianPieces subtracts each piece from every other


def expectation(g: Expr, noise: Marginal) -> Expr:
    """E g(m + v) as an expression in m, for g in x."""
    return route(g, noise).mean


@lru_cache(maxsize=256)  # models that differ only in their dynamics, or in e, share it
def route(g: Expr, noise: Marginal) -> Route:
    """The most explicit way to take the moments of g(m + v)."""
    centre = m + noise.mean
    if coefficients := taylor_coefficients(g, centre):
        return PolynomialRoute(coefficients, noise)
    if noise.is_two_point:
        return TwoPoint(g, noise)
    if g.has(f):
        raise SymwienerError(
            "the exact moments need the sensor itself; for f(x) there are fim_taylor1, "
            'fim_taylor2 and series such as forms.series("variance", 4)'
        )
    if noise.source:
        noise.source.require_specified()
    if noise.family is None:
        raise SymwienerError(
            "filtered process noise has a known density only if it is Gaussian, and the sensor "
            f"{g} needs one; make v Gaussian or white, or use a polynomial sensor"
        )
    pieces = split(g)
    if noise.is_gaussian and not pieces.lattice:
        series = [s for formula in pieces.formulas if (s := taylor_coefficients(formula, centre))]
        if len(series) == len(pieces.formulas) <= MAX_PAIRED_PIECES:
            return GaussianPieces(pieces, series, noise)
        if waves := separate(g, centre):
            return ExponentialRoute(waves, noise)
    general = Integrals(g, pieces, noise)
    elementary = RawMoments(g, general)
    return general if pieces.edges or elementary.closed(1) is None else elementary
