"""The forms of one sample, as functions of m = G(q) u + offset."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from math import comb, inf

from sympy import (
    Add,
    Dummy,
    Expr,
    Function,
    Piecewise,
    S,
    Sum,
    Symbol,
    factor_terms,
    floor,
    fraction,
    oo,
    sign,
)

from symwiener.errors import SymwienerError
from symwiener.model.dynamics import Transfer
from symwiener.model.limits import Limit
from symwiener.model.paths import U
from symwiener.model.sensors import quantize
from symwiener.model.symbols import m, t, u, x
from symwiener.model.wiener import Wiener
from symwiener.symbolic.calculus import derivative, expansion
from symwiener.symbolic.expectation import MAX_PAIRED_PIECES, route
from symwiener.symbolic.fisher import fisher
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.pieces import Pieces, split
from symwiener.symbolic.response import Response
from symwiener.symbolic.routes.base import Route
from symwiener.symbolic.routes.integral import Integrals
from symwiener.symbolic.routes.polynomial import PolynomialRoute
from symwiener.symbolic.routes.two_point import TwoPoint
from symwiener.symbolic.sums import NoClosedForm

LAG = Dummy("k", dummy_index=4)
MAX_FACTORED_DEGREE = 8
MAX_FREE_EDGES = 3
SLOPES = Limit(40, "sloping pieces for fim, kappa and gamma", "use fewer knots")
MAX_EXPANDED_TERMS = 10  # a longer predictor reads better in powers of G(q) u


class ConditionalForms:
    """Moments of y = f(m + v) + e, and what the 2018 paper builds on them. All are lazy."""

    def __init__(
        self, model: Wiener, sensor: Route | None = None, piece: Expr | None = None
    ) -> None:
        """`sensor` replaces the usual route, and `piece` the formula that `taylor` expands."""
        self.model, self._given = model, sensor
        self._piece = model.sensor if piece is None else piece
        self.v, self.e = Marginal.of(model.v), Marginal.of(model.e)

    @cached_property
    def _sensor(self) -> Route:
        return self._given or route(self.model.sensor, self.v)

    @property
    def route(self) -> str:
        """How the expectations over v are taken."""
        return self._sensor.name

    @property
    def may_cancel(self) -> bool:
        return self._sensor.may_cancel

    @cached_property
    def without_noise(self) -> "ConditionalForms | None":
        """The forms at σᵥ = 0, if these divide by it."""
        if not self._sensor.divides_by_noise:
            return None
        silent = Marginal(None, S.Zero, S.Zero, self.v.mean)
        return ConditionalForms(self.model, TwoPoint(self.model.sensor, silent))

    @cached_property
    def as_integrals(self) -> "ConditionalForms | None":
        """The same forms by quadrature, if these can lose their digits in floats."""
        if not self.may_cancel:
            return None
        sensor = self.model.sensor
        pieces = split(sensor)
        has_cases = any(edge.has(Piecewise) for edge in pieces.edges)
        is_intricate = len(pieces.edges) > (MAX_FREE_EDGES if has_cases else MAX_PAIRED_PIECES)
        if is_intricate and not sensor.has(sign, Piecewise, quantize, floor):
            pieces = Pieces((), (sensor,))  # quadrature finds kinks by itself, though not jumps
        return ConditionalForms(self.model, Integrals(sensor, pieces, self.v, closed=False))

    @cached_property
    def _higher(self) -> Route:
        """The route of the third and fourth moments."""
        if not self._sensor.is_long:
            return self._sensor
        return Integrals(self.model.sensor, split(self.model.sensor), self.v, closed=False)

    @cached_property
    def mean(self) -> Expr:
        return self._sensor.mean + self.e.mean

    @cached_property
    def variance(self) -> Expr:
        return self._sensor.variance + self.e.variance

    @cached_property
    def third_moment(self) -> Expr:
        return self._higher.central(3) + self.e.cumulant(3)

    @cached_property
    def fourth_moment(self) -> Expr:
        variance = self._sensor.variance
        terms = Add.make_args(variance) if isinstance(self._sensor, PolynomialRoute) else [variance]
        cross = Add(*(6 * term * self.e.variance for term in terms))
        return self._higher.central(4) + cross + self.e.moment(4)

    @cached_property
    def _slopes(self) -> tuple[Expr, Expr]:
        self._check_pieces()
        return self.slope("mean", m), self.slope("variance", m)

    @cached_property
    def fim(self) -> Expr:
        return _information(*self._slopes, self.variance)

    @cached_property
    def fim_taylor1(self) -> Expr:
        return self._taylor_information(1)

    @cached_property
    def fim_taylor2(self) -> Expr:
        return self._taylor_information(2)

    @cached_property
    def kappa(self) -> Expr:
        """κ = D/(2C²), where D = M₄ - C² is the variance of the squared error."""
        self._check_pieces()
        return self.fourth_moment / (2 * _nonzero(self.variance) ** 2) - S.Half

    @cached_property
    def gamma(self) -> Expr:
        self._check_pieces()
        return self._gamma(self.third_moment)

    @cached_property
    def gamma_no_skew(self) -> Expr:
        """γ as the 2018 paper has it, which is right where the third moment vanishes."""
        return self._gamma(S.Zero)

    @cached_property
    def score_variance(self) -> Expr:
        """J, the variance of the score of the Gaussian cost."""
        return self._score_variance(*self._slopes, self.third_moment)

    @cached_property
    def pem_information(self) -> Expr:
        return self._slopes[0] ** 2 / _nonzero(self.variance)

    @cached_property
    def qef_information(self) -> Expr:
        """[μ′, C′] V⁻¹ [μ′, C′]ᵀ: that of ε, and that of what ε² adds to ε."""
        (mean_slope, variance_slope), C, skew = self._slopes, self.variance, self.third_moment
        if (gain := variance_slope - mean_slope * skew / _nonzero(C)) == 0:
            return self.pem_information
        return self.pem_information + gain**2 / (self.fourth_moment - C**2 - skew**2 / C)

    @cached_property
    def fisher(self) -> Expr:
        return fisher(self.model.sensor, self._sensor, self.e)

    @cached_property
    def linear_output(self) -> Expr:
        """m in u(t), u(t - 1), …"""
        transfer, actuator = Transfer.of(self.model.dynamics), self.model.actuator

        def drive(lag: Expr) -> Expr:
            return actuator.xreplace({U: u(t - lag)})

        if not transfer.is_fir:
            return _endless_sum(transfer, drive) + self.model.offset
        taps = (g * drive(lag) for lag, g in enumerate(transfer.numerator))
        return Add(*taps, self.model.offset)

    @cached_property
    def predictor(self) -> Expr:
        """The mean in u(t), u(t - 1), …, as in equation (15) of the 2015 paper."""
        linear = self.linear_output
        predictor = self.mean.xreplace({m: linear})
        if self.model.extensions or not self.model.transfer.is_fir:
            return predictor
        if self._degree < MAX_EXPANDED_TERMS and self.mean.atoms(Add) <= {self.mean}:
            taps = len(Add.make_args(linear))
            if comb(taps + int(self._degree), taps) <= MAX_EXPANDED_TERMS:
                return predictor.expand(power_exp=False, power_base=False)
        return predictor

    def slope(self, name: str, variable: Symbol) -> Expr:
        """The derivative of the "mean" or the "variance", in m or a parameter."""
        return self._sensor.slope(name, variable) + derivative(getattr(self.e, name), variable)

    def taylor(self, order: int) -> tuple[Expr, Expr]:
        """The mean and variance with the sensor replaced by its Taylor polynomial about m."""
        truncated = PolynomialRoute(expansion(self._piece, m + self.v.mean, order), self.v)
        return truncated.mean + self.e.mean, truncated.variance + self.e.variance

    @property
    def _degree(self) -> float:
        return (
            len(self._sensor.coefficients) - 1 if isinstance(self._sensor, PolynomialRoute) else inf
        )

    def _check_pieces(self) -> None:
        if isinstance(self._sensor, Integrals):
            SLOPES.check(sum(formula.has(x) for formula in self._sensor.pieces.formulas))

    def _taylor_information(self, order: int) -> Expr:
        mean, variance = self.taylor(order)
        return _information(derivative(mean, m), derivative(variance, m), variance)

    def raw_moment(self, order: int) -> Expr:
        """E f(m + v)ʳ. It is short, but a central moment that is made of such would cancel."""
        return self._sensor.raw(order)

    @cached_property
    def _slope_ratio(self) -> tuple[Expr, Expr]:
        """γ needs only μ′ : C′. Cancelling their common factor spares even sensors 0/0 at m = 0."""
        if self.fim == 0:
            raise SymwienerError("γ does not exist, because the output does not depend on m")
        mean_slope, variance_slope = self._slopes
        if variance_slope == 0 or self._degree > MAX_FACTORED_DEGREE:
            return mean_slope, variance_slope
        return fraction(factor_terms(mean_slope) / factor_terms(variance_slope))

    def _gamma(self, third_moment: Expr) -> Expr:
        """γ = J/FIM, where J = μ′²/C + κ C′²/(2C²) + μ′C′M₃/C³ is the variance of the score."""
        mean_slope, variance_slope = self._slope_ratio
        J = self._score_variance(mean_slope, variance_slope, third_moment)
        return J / _information(mean_slope, variance_slope, self.variance)

    def _score_variance(self, mean_slope: Expr, variance_slope: Expr, third_moment: Expr) -> Expr:
        C = self.variance
        return (
            mean_slope**2 / C
            + self.kappa * variance_slope**2 / (2 * C**2)
            + mean_slope * variance_slope * third_moment / C**3
        )


def _endless_sum(transfer: Transfer, drive: Callable[[Expr], Expr]) -> Expr:
    """Σ gₖ drive(k), where g(k) stands for an impulse response that has no real formula."""
    try:
        response = Response.of(transfer)
    except NoClosedForm:
        return Sum(Function("g")(LAG) * drive(LAG), (LAG, 0, oo))
    head = (g * drive(lag) for lag, g in enumerate(response.head))
    tail = Add(*(size * pole**LAG for pole, size in response.tail.items()))
    return Add(*head, Sum(tail * drive(LAG + len(response.head)), (LAG, 0, oo)))


def _information(mean_slope: Expr, variance_slope: Expr, variance: Expr) -> Expr:
    """FIM = μ′²/C + C′²/(2C²), the information about m in a Gaussian with these moments."""
    return mean_slope**2 / _nonzero(variance) + variance_slope**2 / (2 * variance**2)


def _nonzero(variance: Expr) -> Expr:
    if variance.is_Number and variance.is_zero:
        raise SymwienerError(
            "this form divides by the output's variance, which is zero; give var_e a positive value"
        )
    return variance


@lru_cache(maxsize=256)
def conditional_forms(model: Wiener) -> ConditionalForms:
    return ConditionalForms(model)
