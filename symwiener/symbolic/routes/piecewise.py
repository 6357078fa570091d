"""Piecewise polynomials under noise with a density: partial moments on each piece."""

from functools import cached_property, reduce
from itertools import pairwise
from math import perm

from sympy import Add, Expr, Mul, Piecewise, S, Symbol, exp, factorial2, oo

from symwiener.model.symbols import x
from symwiener.symbolic.calculus import convolve, derivative
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.normal import Clip, NormalMass, phi
from symwiener.symbolic.pieces import Pieces
from symwiener.symbolic.routes.base import Route

MAX_TERMS = 1000


def standardise(edge: Expr, centre: Expr, noise: Marginal) -> Expr:
    return edge if edge in (oo, -oo) else (edge - centre) / noise.std


def partial_average(series: list[Expr], a: Expr, b: Expr, noise: Marginal) -> Expr:
    """E[Σ cₙ vⁿ; a < v/σ < b]."""
    moment = _gaussian_moment if noise.is_gaussian else _exponential_moment
    return Add(*(c * moment(n, a, b, noise) for n, c in enumerate(series) if c is not S.Zero))


def _exponential_moment(n: int, a: Expr, b: Expr, noise: Marginal) -> Expr:
    """E[vⁿ; a < v/σ < b] under a density that is flat, or falls as exp(−λ|w|) on each side."""
    assert noise.family is not None and noise.family.decay is not None
    reach, decay, scale = noise.family.reach, noise.family.decay, noise.family.peak() * noise.std**n
    if decay == 0:
        a, b = (Clip(end, -reach, reach) for end in (a, b))
        return scale / (n + 1) * (b ** (n + 1) - a ** (n + 1))

    def beyond(end: Expr) -> Expr:
        """∫ wⁿ exp(−λw) over the positive w past the end."""
        if end == oo:
            return S.Zero
        z = Clip(end, 0, oo)
        terms = (perm(n, k) * z ** (n - k) / decay ** (k + 1) for k in range(n + 1))
        return Add(*terms) * exp(-z * decay)

    # Each side is a difference of its own, which is exactly zero if the interval misses it.
    sides = ((1, beyond(a) - beyond(b)), ((-1) ** n, beyond(-b) - beyond(-a)))
    return Add(*(Mul(sign, scale, side) for sign, side in sides))


def _gaussian_moment(n: int, a: Expr, b: Expr, noise: Marginal) -> Expr:
    """By parts, ∫ wⁿ φ = (n - 1) ∫ wⁿ⁻² φ - wⁿ⁻¹ φ, which ends in the mass if n is even."""
    std = noise.std

    def boundary(z: Expr) -> Expr:
        if z in (oo, -oo):
            return S.Zero
        ratios = ((factorial2(n - 1) / factorial2(k), k) for k in range(n - 1, -1, -2))
        return Add(*(Mul(ratio, std**n, z**k) for ratio, k in ratios)) * phi(z)

    whole = S.Zero if n % 2 else factorial2(n - 1) * std**n * NormalMass(a, b)
    return whole + boundary(a) - boundary(b)


def series_power(series: list[Expr], order: int) -> list[Expr]:
    return reduce(convolve, [series] * order)


def is_long(series: list[list[Expr]]) -> bool:
    """Whether the partial moments of the fourth power have too many terms."""
    return sum((4 * len(piece) - 3) ** 2 for piece in series) > MAX_TERMS


class GaussianPieces(Route):
    name = "partial moments"
    divides_by_noise = may_cancel = True

    def __init__(self, pieces: Pieces, series: list[list[Expr]], noise: Marginal) -> None:
        """`series` has the Taylor coefficients of each piece about the centre."""
        super().__init__(noise)
        self.pieces, self.series = pieces, series
        self.is_long = is_long(series)
        self.edges = [standardise(edge, self.centre, noise) for edge in (-oo, *pieces.edges, oo)]

    @cached_property
    def mean(self) -> Expr:
        return self._average(self.series)

    def central(self, order: int) -> Expr:
        return self._average([series_power(series, order) for series in self._deviations])

    def raw(self, order: int) -> Expr:
        return self._average([series_power(series, order) for series in self.series])

    def slope(self, name: str, variable: Symbol) -> Expr:
        """E g changes by E ġ - Σ (jump of g) φ(z) ż over the edges, for g = f or (f - E f)²."""
        stretch = derivative(self.noise.std, variable) / self.noise.std  # of v = σw
        rates = [
            [derivative(a, variable) + k * stretch * a for k, a in enumerate(series)]
            for series in self.series
        ]
        if name == "mean":
            terms = [self._average(rates)]
        else:
            terms = [2 * self._average(list(map(convolve, self._deviations, rates)))]
        for i, edge in enumerate(self.pieces.edges):
            left, right = (_at(formula, edge) for formula in self.pieces.formulas[i : i + 2])
            jump = right - left  # with cases, multiplying it out takes long and cancels nothing
            jump = jump if jump.has(Piecewise) else jump.expand()
            flux = -jump * phi(z := self.edges[i + 1]) * derivative(z, variable)
            if name != "mean" and flux is not S.Zero:
                flux *= self._less_mean(left) + self._less_mean(right)
            terms.append(flux)
        return Add(*terms)

    @cached_property
    def _deviations(self) -> list[list[Expr]]:
        """The series of f - E f on each piece."""
        return [[self._less_mean(value), *rest] for value, *rest in self.series]

    def _less_mean(self, value: Expr) -> Expr:
        """value - E f, subtracted piece by piece so that what is equal cancels exactly."""
        return -self._average([[first - value, *rest] for first, *rest in self.series])

    def _average(self, series: list[list[Expr]]) -> Expr:
        parts = zip(series, pairwise(self.edges), strict=True)
        return Add(*(partial_average(part, a, b, self.noise) for part, (a, b) in parts))


def _at(formula: Expr, point: Expr) -> Expr:
    return formula.xreplace({x: point})
