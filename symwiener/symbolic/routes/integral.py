"""Everything else: forms that hold an integral over the noise, or a sum over quantiser cells."""

from collections.abc import Callable
from functools import cache, cached_property
from itertools import count
from math import comb

import sympy
from sympy import (
    Add,
    Dummy,
    Expr,
    Mul,
    Pow,
    S,
    expand_mul,
    floor,
    oo,
)

from symwiener.model.symbols import x
from symwiener.symbolic.calculus import integral, pointwise, taylor_coefficients
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.normal import Clip
from symwiener.symbolic.pieces import CELL, Lattice, Pieces
from symwiener.symbolic.routes.base import Route
from symwiener.symbolic.routes.piecewise import is_long, partial_average, series_power, standardise

# Fixed indices keep these symbols equal to themselves in another process.
W = Dummy("w", dummy_index=2)  # the noise over its standard deviation
J = Dummy("j", dummy_index=3)  # a cell, counted from the one nearest to m

MAX_REPEATED_TERMS = 8

Moment = Callable[[int], Expr]  # of one piece, by its order


class Sum(sympy.Sum):
    """A sum over all integers whose terms die away from zero. It adds `evalf` to SymPy's."""

    def _eval_evalf(self, prec: int) -> Expr | None:
        if self.free_symbols:
            return None
        total = size = S.Zero
        for j in count():
            terms = [
                self.function.xreplace({self.variables[0]: S(k)}).evalf(prec // 3) for k in {j, -j}
            ]
            latest = Add(*map(abs, terms))
            total, size = total + Add(*terms), size + latest
            if j > 1 and latest <= size / 2**prec:
                break
        return total


class Integrals(Route):
    """Moments are taken about f(m). That is close to the mean, so little cancels afterwards."""

    divides_by_noise = True

    def __init__(
        self, sensor: Expr, pieces: Pieces, noise: Marginal, *, closed: bool = True
    ) -> None:
        """With `closed`, a polynomial piece goes by its partial moments."""
        super().__init__(noise)
        self.pieces, self.closed = pieces, closed
        # A root has no slope at its kink, and m = 0 is too common a place to leave it there.
        has_root = any(p.base.has(x) and not p.exp.is_Integer for p in sensor.atoms(Pow))
        near = self.centre + (noise.std / 3 if has_root and pieces.edges else 0)
        self.at_centre = pointwise(sensor).xreplace({x: near})
        self._about, self._parts = cache(self._moment_about), cache(self._parts_about)
        self.name = "quadrature"
        if closed:
            series = [s for formula in pieces.formulas if (s := taylor_coefficients(formula))]
            # Clipped edges make each partial moment of another law several times as long.
            self.is_long = is_long(series) or (bool(series) and not noise.is_gaussian)
            if len(series) == len(pieces.formulas):
                self.name = "lattice sum" if pieces.lattice else "partial moments"
                self.may_cancel = not pieces.lattice

    @cached_property
    def mean(self) -> Expr:
        return self._about(S.Zero, 1)

    def central(self, order: int) -> Expr:
        shift = self._about(self.at_centre, 1)
        raw = {j: self._about(self.at_centre, j) for j in range(2, order + 1)}
        terms = (comb(order, j) * moment * (-shift) ** (order - j) for j, moment in raw.items())
        return Add(*terms, (1 - order) * (-shift) ** order)

    def raw(self, order: int) -> Expr:
        return self._about(S.Zero, order)

    def _moment_about(self, level: Expr, order: int) -> Expr:
        """E (f - level)ʳ."""
        return Add(*(moment(order) for moment in self._parts(level)))

    def _parts_about(self, level: Expr) -> list[Moment]:
        lattice, parts = self.pieces.lattice, []
        # A long sum stays in its bracket, or every piece would repeat its terms.
        less = Mul(-1, level, evaluate=len(Add.make_args(level)) <= MAX_REPEATED_TERMS)
        for lower, upper, formula in self.pieces.intervals():
            if lattice and formula.has(CELL):
                cell, start, end = self.cell(lattice, lower, upper)
                terms = Add.make_args(formula.xreplace({CELL: cell}) + less)
                deviation = Add(*(expand_mul(term, deep=False) for term in terms))
                parts.append(_over_cells(self._partial(deviation, S.Zero, start, end)))
            else:
                parts.append(self._partial(formula, less, lower, upper))
        return parts

    def cell(self, lattice: Lattice, lower: Expr, upper: Expr) -> tuple[Expr, Expr, Expr]:
        """The number and the two edges of cell J, within one piece."""
        nearest = Clip(self.centre, lower, upper)
        cell = floor(expand_mul((nearest - lattice.origin) / lattice.step, deep=False)) + J
        start, end = (lattice.origin + lattice.step * n for n in (cell, cell + 1))
        return cell, Clip(start, lower, upper), Clip(end, lower, upper)

    def _partial(self, g: Expr, less: Expr, lower: Expr, upper: Expr) -> Moment:
        """E[(g(m + v) + less)ʳ; lower < m + v < upper]."""
        std = self.noise.std
        a, b = (standardise(edge, self.centre, self.noise) for edge in (lower, upper))
        if (self.closed or not g.has(x)) and (series := taylor_coefficients(g, self.centre)):
            deviation = [series[0] + less, *series[1:]]
            return lambda order: partial_average(series_power(deviation, order), a, b, self.noise)
        assert self.noise.family is not None
        density, reach = self.noise.density(W), self.noise.family.reach
        rise = pointwise(g).xreplace({x: self.centre + std * W}) + less
        limits = (W, Clip(a, -reach, reach), Clip(b, -reach, reach))
        return lambda order: integral(_weighted(rise, order, density), limits)


def _over_cells(moment: Moment) -> Moment:
    return lambda order: Sum(moment(order), (J, -oo, oo))


def _weighted(rise: Expr, order: int, density: Expr) -> Expr:
    """SymPy would first ask whether the terms of a sum are finite, which for tanh takes long."""
    if order == 1 or not rise.is_Add:
        return rise**order * density
    return Mul(*Mul.make_args(density), Pow(rise, order, evaluate=False), evaluate=False)
