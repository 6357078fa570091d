"""The best linear approximation in closed form: equations (5), (16) and (17) of the 2015 paper.

With u = H(q) w and m = Σ aᵢ wᵢ for white w, cumulants add, so nothing is expanded in the taps:

    κᵣ(z) = κᵣ(w) Σ aᵢʳ + κᵣ(v)         H(q) β = Σⱼ κⱼ₊₁(w)/κ₂(w) · aʲ · E f⁽ʲ⁾(z)/j!

Each further input adds to κᵣ(z). Behind an actuator h, κⱼ₊₁(w) is that of w and j copies of h(w).
"""

from collections.abc import Sequence
from functools import cached_property
from math import comb

from sympy import Add, And, Expr, ImmutableMatrix, Mul, S, Symbol, Tuple

from symwiener.errors import SymwienerError
from symwiener.model.dynamics import Transfer
from symwiener.model.input_laws import InputLaw
from symwiener.model.laws import Law
from symwiener.model.symbols import m, q
from symwiener.model.wiener import Wiener
from symwiener.symbolic.bla.binary import SignPatterns
from symwiener.symbolic.bla.covariance import long_run_covariance
from symwiener.symbolic.calculus import convolve, derivative, provided, taylor_coefficients
from symwiener.symbolic.expectation import expectation
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.response import Response
from symwiener.symbolic.ring import Element, Ring
from symwiener.symbolic.signals import mean_of_m
from symwiener.symbolic.size import written_size
from symwiener.symbolic.sources import Source, sources
from symwiener.symbolic.sums import NoClosedForm, first_taps, power_sum, stability

# Past this degree the cumulants of a bounded law cancel beyond the precision of floats.
MAX_FACTORED_DEGREE = 19
MAX_NODES = 3_000_000  # of a form, written out
MAX_DIFFERENTIATED_NODES = 200_000


class ClosedBla:
    """The closed forms, built on first use. One that does not exist raises NoClosedForm."""

    def __init__(self, model: Wiener, law: InputLaw, lags: int) -> None:
        self.model, self.law, self.lags = model, law, lags
        self.inputs = sources(model, law)
        self.sources = (*self.inputs, Source(model.v))

    @cached_property
    def bla(self) -> ImmutableMatrix:
        entries = [entry for source in self.inputs for entry in self._entries(source)]
        _check_size(entries, MAX_NODES)
        return ImmutableMatrix(entries)

    def _entries(self, source: Source) -> list[Expr]:
        if self.obeys_bussgang(source):  # equation (5)
            return self._linear(source)
        if self.taylor is None:
            return self.signs.bla()
        if self._is_short_when_expanded(source):
            return self._expanded(source.law)
        return self._factored(source)

    def _linear(self, source: Source) -> list[Expr]:
        gain = self.bla_gain * source.slope
        return [gain * tap for tap in first_taps(source.transfer, self.lags)]

    @cached_property
    def bla_gain(self) -> Expr:
        """Bussgang's b₀ = E f′(z)."""
        noisy = self.model.v.var != 0
        if self.taylor is not None:
            return self.gains[1] if self._degree else S.Zero
        if not all(source.is_gaussian for source in self.inputs):
            return self.signs.gain()
        if noisy and not self.model.v.is_gaussian:
            raise NoClosedForm("The sum of the input and the process noise is not Gaussian.")
        mean = expectation(self.model.sensor, Marginal.gaussian(self.cumulant(2)))
        return derivative(mean, m).xreplace({m: self.centre})

    @cached_property
    def bla_jacobian(self) -> ImmutableMatrix:
        """G = ∂β/∂θ, equation (10)."""
        symbols = [Symbol(name) for name in self.model.parameters]
        _check_size(self.bla.flat(), MAX_DIFFERENTIATED_NODES // max(len(symbols), 1))
        entries = [derivative(entry, symbol) for entry in self.bla for symbol in symbols]
        return ImmutableMatrix(self.bla.rows, len(symbols), entries)

    @cached_property
    def bla_cov(self) -> ImmutableMatrix:
        if self.taylor is None:
            return self.signs.covariance()
        return long_run_covariance(self.model, self.inputs, self._coefficients, self.lags)

    def obeys_bussgang(self, source: Source) -> bool:
        """Whether the BLA from this input is a gain times G."""
        if source.is_gaussian:
            return True
        return self.taylor is not None and self._degree < 2 + source.is_symmetric

    def cross_covariance(self) -> Response:
        """Cov(y(t), w(t − k))/Var w, for the white noise w behind the only input."""
        (source,) = self.inputs
        if self.taylor is None and not source.is_gaussian:
            return Response(tuple(self.signs.bla(len(source.transfer.numerator))))
        taps = Response.of(source.response)
        total = taps * (self.bla_gain * source.slope)
        for j in () if self.obeys_bussgang(source) else range(2, self._degree + 1):
            total += taps**j * self._weight(source, j)
        return total

    def _weight(self, source: Source, j: int) -> Expr:
        """That of the taps to the power j."""
        return Mul(source.cumulant(j, 1), 1 / source.law.var, self.gains[j])

    @cached_property
    def signs(self) -> SignPatterns:
        return SignPatterns(self.model, self.law, self.lags)

    @cached_property
    def centre(self) -> Expr:
        """E z."""
        return mean_of_m(self.model, self.law) + self.model.v.mean

    @cached_property
    def taylor(self) -> list[Expr] | None:
        return taylor_coefficients(self.model.sensor, self.centre)

    @cached_property
    def _coefficients(self) -> list[Expr]:
        """Those of the sensor in powers of z − E z."""
        if self.taylor is None:
            raise NoClosedForm("The sensor is not a polynomial.")
        return self.taylor

    @property
    def _degree(self) -> int:
        return len(self._coefficients) - 1

    def cumulant(self, r: int) -> Expr:
        """κᵣ(z)."""
        sizes = ((source.cumulant(r), source) for source in self.sources)
        return Add(*(Mul(size, power_sum(one.response, r)) for size, one in sizes if size != 0))

    @cached_property
    def gains(self) -> dict[int, Expr]:
        """E f⁽ʲ⁾(z)/j!, in terms of the cumulants of z."""
        bounded = any(source.law.reach.is_finite for source in self.sources)
        if bounded and self._degree > MAX_FACTORED_DEGREE:
            raise NoClosedForm("The degree of the sensor is too high.")
        # The highest comes first, since it is the one that may be refused.
        cumulants = {r: k for r in reversed(range(2, self._degree)) if (k := self.cumulant(r)) != 0}
        ring = Ring([*self._coefficients, *cumulants.values()])
        gains = _mean_derivatives(
            ring, self._coefficients, {r: ring(k) for r, k in cumulants.items()}
        )
        return {j: ring.factored(gain) if gain else S.Zero for j, gain in gains.items()}

    def _factored(self, source: Source) -> list[Expr]:
        law, terms = source.law, [self._linear(source)]
        delay = _delay(law.transfer)
        taps = first_taps(source.response, self.lags + delay)[delay:]
        inverse = _inverse(law) if law.is_filtered else law.transfer
        response = first_taps(inverse, len(taps) if law.is_filtered else 1)
        for j in range(2, self._degree + 1):
            if source.cumulant(j, 1) != 0:
                weight = self._weight(source, j)
                whitened = convolve(list(response), [a**j for a in taps], len(taps))
                terms.append([weight * tap for tap in whitened])
        symbolic = [section for section in inverse.sections if Tuple(*section).free_symbols]
        is_invertible = And(*map(stability, symbolic))
        return [provided(is_invertible, Add(*column)) for column in zip(*terms, strict=True)]

    def _is_short_when_expanded(self, source: Source) -> bool:
        """A short form reads best multiplied out, as in equation (17). A long one would explode."""
        is_filtered = source.law.is_filtered or self.model.v.is_filtered
        if self.model.extensions or is_filtered or not source.transfer.is_fir:
            return False
        unknown = {tap for tap in self.model.transfer.numerator if not tap.is_Rational}
        half = (self._degree - 1) // 2
        return len(unknown) * self.lags <= 4 or comb(len(unknown) + half, half) <= 10

    def _expanded(self, law: Law) -> list[Expr]:
        v, numerator = self.model.v, self.model.transfer.numerator
        orders = range(2, self._degree + 2)
        of_u, of_v = ({r: one.cumulant(r) for r in orders} for one in (law, v))
        ratios = {r - 1: cumulant / law.var for r, cumulant in of_u.items()}
        ring = Ring(
            [*self._coefficients, *numerator, *of_u.values(), *of_v.values(), *ratios.values()]
        )
        cumulants = {
            r: ring(of_u[r]) * sum(ring(tap) ** r for tap in numerator) + ring(of_v[r])
            for r in range(2, self._degree)
        }
        gains = _mean_derivatives(ring, self._coefficients, cumulants)
        weights = {j: gain * ring(ratios[j]) for j, gain in gains.items()}
        return [
            ring.factored(sum(weight * ring(tap) ** j for j, weight in weights.items()))
            for tap in first_taps(self.model.transfer, self.lags)
        ]


def _mean_derivatives(
    ring: Ring, coefficients: Sequence[Expr], cumulants: dict[int, Element]
) -> dict[int, Element]:
    """E f⁽ʲ⁾(z)/j! from the cumulants of z, for j ≥ 1."""
    size = len(coefficients)
    moments = list(ring.moments(cumulants, size - 2))
    return {
        j: sum(
            ring(coefficients[n]) * moments[n - j] * comb(n, j)
            for n in range(j, size)
            if coefficients[n] != 0
        )
        for j in range(1, size)
    }


def _delay(transfer: Transfer) -> int:
    return next((lag for lag, tap in enumerate(transfer.numerator) if tap != 0), 0)


def _inverse(law: Law) -> Transfer:
    """1/H, less the delay of H."""
    try:
        return Transfer.of(q ** -_delay(law.transfer) / law.filter)
    except SymwienerError:
        raise NoClosedForm("The input's filter has no stable inverse.") from None


def _check_size(entries: Sequence[Expr], limit: int) -> None:
    if written_size(entries) > limit:
        raise NoClosedForm("The form is too large to write out.")
