"""The best linear approximation in closed form: equations (5), (16) and (17) of the 2015 paper.

With u = H(q) w and m = Σ aᵢ wᵢ for white w, cumulants add, so nothing is expanded in the taps:

    κᵣ(z) = κᵣ(w) Σ aᵢʳ + κᵣ(v)         H(q) β = Σⱼ κⱼ₊₁(w)/κ₂(w) · aʲ · E f⁽ʲ⁾(z)/j!
"""

from collections.abc import Sequence
from functools import cached_property
from math import comb

from sympy import Add, Expr, ImmutableMatrix, Mul, S, Symbol

from symwiener.errors import SymwienerError
from symwiener.model.dynamics import Transfer
from symwiener.model.laws import Law
from symwiener.model.symbols import m, q
from symwiener.model.wiener import Wiener
from symwiener.symbolic.bla.covariance import long_run_covariance
from symwiener.symbolic.calculus import derivative, taylor_coefficients
from symwiener.symbolic.expectation import expectation
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.ring import Element, Ring
from symwiener.symbolic.size import written_size
from symwiener.symbolic.sums import NoClosedForm, first_taps, power_sum, static_gain

# Past this degree the cumulants of a bounded law cancel beyond the precision of floats.
MAX_FACTORED_DEGREE = 19
MAX_NODES = 3_000_000  # of a form, written out
MAX_DIFFERENTIATED_NODES = 200_000


class ClosedBla:
    """The closed forms, built on first use. One that does not exist raises NoClosedForm."""

    def __init__(self, model: Wiener, law: Law, lags: int) -> None:
        self.model, self.law, self.lags = model, law, lags

    @cached_property
    def bla(self) -> ImmutableMatrix:
        if self.law.is_gaussian or self._degree < 3:  # Bussgang's theorem, equation (5)
            entries = [self.bla_gain * tap for tap in first_taps(self.model.transfer, self.lags)]
        elif self._is_short_when_expanded():
            entries = self._expanded()
        else:
            entries = self._factored()
        _check_size(entries, MAX_NODES)
        return ImmutableMatrix(entries)

    @cached_property
    def bla_gain(self) -> Expr:
        """Bussgang's b₀ = E f′(z)."""
        noisy = self.model.v.var != 0
        if self._taylor is not None or not self.law.is_gaussian:
            return self._gains[1] if self._degree else S.Zero
        if noisy and not self.model.v.is_gaussian:
            raise NoClosedForm("The sum of the input and the process noise is not Gaussian.")
        mean = expectation(self.model.sensor, Marginal.gaussian(self._cumulant(2)))
        return derivative(mean, m).xreplace({m: self._centre})

    @cached_property
    def bla_jacobian(self) -> ImmutableMatrix:
        """G = ∂β/∂θ, equation (10)."""
        symbols = [Symbol(name) for name in self.model.parameters]
        _check_size(self.bla.flat(), MAX_DIFFERENTIATED_NODES // max(len(symbols), 1))
        entries = [derivative(entry, symbol) for entry in self.bla for symbol in symbols]
        return ImmutableMatrix(self.lags, len(symbols), entries)

    @cached_property
    def bla_cov(self) -> ImmutableMatrix:
        return long_run_covariance(self.model, self.law, self._coefficients, self.lags)

    @cached_property
    def _centre(self) -> Expr:
        """E z."""
        model = self.model
        level = static_gain(model.transfer) * self.law.mean if self.law.mean != 0 else 0
        return level + model.offset + model.v.mean

    @cached_property
    def _taylor(self) -> list[Expr] | None:
        return taylor_coefficients(self.model.sensor, self._centre)

    @cached_property
    def _coefficients(self) -> list[Expr]:
        """Those of the sensor in powers of z − E z."""
        if self._taylor is None:
            raise NoClosedForm("The sensor is not a polynomial.")
        return self._taylor

    @property
    def _degree(self) -> int:
        return len(self._coefficients) - 1

    @cached_property
    def _response(self) -> Transfer:
        """From the input's white noise to m."""
        return Transfer.of(self.model.dynamics * self.law.filter)

    def _cumulant(self, r: int) -> Expr:
        """κᵣ(z), for an even r."""
        sources = ((self.law, self._response), (self.model.v, self.model.v.transfer))
        return Add(
            *(
                Mul(law.unit_cumulant(r), law.var ** (r // 2), power_sum(transfer, r))
                for law, transfer in sources
                if law.unit_cumulant(r) and law.var != 0
            )
        )

    @cached_property
    def _gains(self) -> dict[int, Expr]:
        """E f⁽ʲ⁾(z)/j! for odd j, in terms of the cumulants of z."""
        bounded = self.law.reach.is_finite or self.model.v.reach.is_finite
        if bounded and self._degree > MAX_FACTORED_DEGREE:
            raise NoClosedForm("The degree of the sensor is too high.")
        # The highest comes first, since it is the one that may be refused.
        cumulants = {r: self._cumulant(r) for r in reversed(range(2, self._degree, 2))}
        ring = Ring([*self._coefficients, *cumulants.values()])
        gains = _mean_derivatives(
            ring, self._coefficients, {r: ring(k) for r, k in cumulants.items()}
        )
        return {j: ring.factored(gain) for j, gain in gains.items()}

    def _factored(self) -> list[Expr]:
        law, gains = self.law, self._gains
        terms = [[gains[1] * tap for tap in first_taps(self.model.transfer, self.lags)]]
        delay = _delay(law.transfer)
        taps = first_taps(self._response, self.lags + delay)[delay:]
        for j in range(3, self._degree + 1, 2):
            weight = Mul(law.unit_cumulant(j + 1), law.var ** (j // 2), gains[j])
            terms.append([weight * tap for tap in _whitened(law, [a**j for a in taps])])
        return [Add(*column) for column in zip(*terms, strict=True)]

    def _is_short_when_expanded(self) -> bool:
        """A short form reads best multiplied out, as in equation (17). A long one would explode."""
        if self.law.is_filtered or self.model.v.is_filtered or not self.model.transfer.is_fir:
            return False
        unknown = {tap for tap in self.model.transfer.numerator if not tap.is_Rational}
        half = (self._degree - 1) // 2
        return len(unknown) * self.lags <= 4 or comb(len(unknown) + half, half) <= 10

    def _expanded(self) -> list[Expr]:
        law, v, numerator = self.law, self.model.v, self.model.transfer.numerator
        ring = Ring([*self._coefficients, *numerator, law.var, v.var])

        def cumulant(law: Law, r: int, power: int) -> Element:
            return ring(law.unit_cumulant(r)) * ring(law.var) ** power

        cumulants = {
            r: cumulant(law, r, r // 2) * sum(ring(tap) ** r for tap in numerator)
            + cumulant(v, r, r // 2)
            for r in range(2, self._degree, 2)
        }
        gains = _mean_derivatives(ring, self._coefficients, cumulants)
        weights = {j: gain * cumulant(law, j + 1, j // 2) for j, gain in gains.items()}
        return [
            ring.factored(sum(weight * ring(tap) ** j for j, weight in weights.items()))
            for tap in first_taps(self.model.transfer, self.lags)
        ]


def _mean_derivatives(
    ring: Ring, coefficients: Sequence[Expr], cumulants: dict[int, Element]
) -> dict[int, Element]:
    """E f⁽ʲ⁾(z)/j! for odd j, from the even cumulants of a symmetric z."""
    size = len(coefficients)
    moments = list(ring.moments(cumulants, size - 2))
    return {
        j: sum(ring(coefficients[n]) * moments[n - j] * comb(n, j) for n in range(j, size, 2))
        for j in range(1, size, 2)
    }


def _delay(transfer: Transfer) -> int:
    return next((lag for lag, tap in enumerate(transfer.numerator) if tap != 0), 0)


def _whitened(law: Law, taps: list[Expr]) -> Sequence[Expr]:
    """The response of 1/H to these taps."""
    if not law.is_filtered:
        return taps
    try:
        inverse = Transfer.of(q ** -_delay(law.transfer) / law.filter)
    except SymwienerError:
        raise NoClosedForm("The input's filter has no stable inverse.") from None
    response = first_taps(inverse, len(taps))
    return [Add(*(response[k - i] * taps[i] for i in range(k + 1))) for k in range(len(taps))]


def _check_size(entries: Sequence[Expr], limit: int) -> None:
    if written_size(entries) > limit:
        raise NoClosedForm("The form is too large to write out.")
