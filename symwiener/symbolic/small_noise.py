"""The forms of one sample as series in the size of v, for any sensor that is smooth at m."""

from functools import cached_property

from sympy import Add, And, Expr, Piecewise, S, Symbol, factorial2, oo

from symwiener.errors import SymwienerError
from symwiener.model.symbols import f, m, x
from symwiener.model.wiener import Wiener
from symwiener.symbolic.calculus import expansion, taylor_coefficients
from symwiener.symbolic.conditional import ConditionalForms
from symwiener.symbolic.fisher import ERROR, fisher_in_small_noise
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.pieces import Pieces, split
from symwiener.symbolic.rational import factored
from symwiener.symbolic.routes.polynomial import PolynomialRoute
from symwiener.symbolic.series import power_series
from symwiener.symbolic.sums import NoClosedForm

MAX_ORDER = 8


class SmallNoise:
    """`model` has its v multiplied by the symbol `small`, whose powers count the order."""

    def __init__(self, model: Wiener, order: int, taken: tuple[str, ...] = ()) -> None:
        if not 0 <= order <= MAX_ORDER:
            raise SymwienerError(f"order must be from 0 to the limit of {MAX_ORDER}, not {order}")
        name = "small"
        while name in (*model.parameters, *taken):
            name += "r"
        self.order, self.small = int(order), Symbol(name)
        v = model.v.scaled(self.small)
        self.model = model.replace(v=v)
        self._v, self._e = Marginal.of(v), Marginal.of(model.e)

    def terms(self, form: Expr) -> dict[int, Expr]:
        return power_series(form, self.small, self.order)

    def summed(self, form: Expr) -> Expr:
        return Add(*self.terms(form).values())

    def conditional(self, name: str) -> Expr:
        """With kinks, one series for each side. Neither holds at the kink, where it is NaN."""
        cases = []
        for lower, upper, formula in self._pieces.intervals():
            if name == "fisher":
                series = Add(*self.fisher(formula).values())
            else:
                series = self.summed(self._on_piece(formula, name))
            centre = m + self._v.mean
            sides = [centre > lower] * (lower != -oo) + [centre < upper] * (upper != oo)
            cases.append((series, And(*sides)))
        return Piecewise(*cases)

    @cached_property
    def smooth(self) -> ConditionalForms:
        """Forms that are right to the order at every m, as an average over the input needs."""
        if self._pieces.edges:
            raise NoClosedForm(
                "The input carries m across a kink of the sensor, where a series in the size of v "
                "does not hold. sw.accuracy gives the numbers."
            )
        return self._truncated(self._pieces.formulas[0])

    def fisher(self, formula: Expr) -> dict[int, Expr]:
        series = expansion(formula, m + self._v.mean, self.order)
        p, slope = fisher_in_small_noise(series, self._v, self._e)
        terms = self.terms(slope**2 / p)
        return {k: _over_error(term) for k, term in terms.items()}

    @cached_property
    def _pieces(self) -> Pieces:
        sensor = self.model.sensor
        pieces = Pieces((), (sensor,)) if sensor.has(f) else split(sensor)
        if pieces.lattice or any(edge.has(Piecewise) for edge in pieces.edges):
            raise NoClosedForm(
                "A series holds between two kinks, so it needs a few of them in a known order."
            )
        return pieces

    def _on_piece(self, formula: Expr, name: str) -> Expr:
        try:
            return getattr(self._truncated(formula), name)
        except SymwienerError:
            if formula.has(x):
                raise
            return S.NaN  # such as γ, where y says nothing about m

    def _truncated(self, formula: Expr) -> ConditionalForms:
        """With no e the variance is small itself, so dividing by it needs more terms."""
        degree = max(self.order + 3 * self._e.is_zero, 2)
        route = PolynomialRoute(expansion(formula, m + self._v.mean, degree), self._v)
        return ConditionalForms(self.model, route, formula)


def _over_error(polynomial: Expr) -> Expr:
    """The mean over a standard normal ERROR, of a polynomial in it."""
    series = taylor_coefficients(polynomial, S.Zero, ERROR) or []
    mean = Add(*(c * factorial2(n - 1) for n, c in enumerate(series) if n % 2 == 0))
    return factored([mean])[0]
