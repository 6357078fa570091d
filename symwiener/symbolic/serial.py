"""The output in time and frequency: its autocovariance, its BLA and the spectrum of the rest."""

from collections.abc import Callable
from functools import cache, cached_property, reduce
from math import comb
from operator import add
from typing import TypeVar

from sympy import Abs, Add, Expr, I, S, chebyshevt_poly, cos, exp, oo, sign, sqrt

from symwiener.model.dynamics import Transfer
from symwiener.model.input_laws import InputLaw
from symwiener.model.symbols import m, omega, q
from symwiener.model.wiener import Wiener
from symwiener.symbolic.bla.closed import ClosedBla
from symwiener.symbolic.calculus import integral
from symwiener.symbolic.expectation import expectation, route
from symwiener.symbolic.input_mean import Z
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.normal import phi
from symwiener.symbolic.rational import factored
from symwiener.symbolic.response import Response
from symwiener.symbolic.sums import NoClosedForm, power_sum

DELAY = exp(-I * omega)
MAX_DEGREE = 7  # of a sensor, unless z is Gaussian: the joint moments grow as its fourth power
MAX_LAGS = 40  # of a spectrum that is written out

Lagged = TypeVar("Lagged", Expr, Response)  # a quantity at one lag, or at all


class ClosedSerial:
    """One that has no closed form raises NoClosedForm."""

    def __init__(self, model: Wiener, law: InputLaw) -> None:
        self.model, self.law, self.bla = model, law, ClosedBla(model, law, 1)
        self.sources = [(one, one.filter) for one in self.bla.sources if one.law.var != 0]
        self.is_gaussian = all(one.is_gaussian for one, _ in self.sources)

    def autocovariance(self, lag: int) -> Expr:
        model, own = self.model, self.model.e.var * _correlation(self.model.e.filter, 1, 1, lag)

        def shared(i: int, j: int) -> Expr:
            orders = ((one.cumulant(i + j), response) for one, response in self.sources)
            return Add(*(size * _correlation(g, i, j, lag) for size, g in orders if size != 0))

        if self.bla.taylor is not None:
            return factored([self._of_polynomial(shared)])[0] + own
        if not self.is_gaussian:
            if not (model.v.is_white and model.e.is_white):
                raise NoClosedForm("The sensor is not a polynomial.")
            return self.bla.signs.autocovariance(lag)
        if lag:
            return self.of_gaussian(shared(1, 1)) + own
        variance = route(model.sensor, Marginal.gaussian(self.bla.cumulant(2))).variance
        return variance.xreplace({m: self.bla.centre}) + own

    def of_gaussian(self, covariance: Expr) -> Expr:
        """Cov(f(z), f(z′)). The two share a Gaussian part of that size, and nothing else."""
        if covariance == 0:
            return S.Zero
        sensor, centre, variance = self.model.sensor, self.bla.centre, self.bla.cumulant(2)
        size = Abs(covariance, evaluate=covariance.is_number)
        level = expectation(sensor, Marginal.gaussian(variance)).xreplace({m: centre})
        mean = expectation(sensor, Marginal.gaussian(variance - size))
        now, before = (
            mean.xreplace({m: centre + side * sqrt(size) * Z}) - level
            for side in (S.One, sign(covariance, evaluate=covariance.is_number))
        )
        return integral(now * before * phi(Z), (Z, -oo, oo))

    def bla_response(self) -> Expr:
        """The cross-spectrum of y and u over the spectrum of u."""
        cross = self._steadied(_tidy(self.bla.cross_covariance()).transform(1 / q))
        return on_circle(cross / self.bla.inputs[0].law.filter)

    def distortion(self) -> Expr:
        """The spectrum of y, less that of the output of the BLA."""
        cross = self.bla.cross_covariance()
        rest = _tidy(self._output + cross.correlation(cross) * -self.bla.inputs[0].law.var)
        head = [rest[lag] for lag in range(max(len(rest.head), 1))]
        terms = [head[0], *(2 * one * cos(lag * omega) for lag, one in enumerate(head) if lag)]
        for pole, size in rest.advanced(len(head)).tail.items():
            above = cos(len(head) * omega) - pole * cos((len(head) - 1) * omega)
            terms.append(2 * size * above / (1 - 2 * pole * cos(omega) + pole**2))
        spectrum = Add(*terms)
        powers = {
            cos(k * omega): chebyshevt_poly(k, polys=True).as_expr(cos(omega))
            for k in range(2, len(head) + 1)
        }
        steady = self._steadied(in_powers := spectrum.xreplace(powers))
        return spectrum if steady is in_powers else steady

    def _steadied(self, form: Expr) -> Expr:
        for transfer in (*(response for _, response in self.sources), self.model.e.filter):
            form = _response(transfer).steadied(form)
        return form

    @cached_property
    def _output(self) -> Response:
        """The autocovariance at every lag."""
        e, taps = self.model.e, [_response(response) for _, response in self.sources]
        own = _response(e.filter)
        memory = max(len(one.head) for one in (*taps, own))
        if memory > MAX_LAGS:
            raise NoClosedForm(f"The spectrum has more than {MAX_LAGS} terms.")
        if self.bla.taylor is None:
            if any(one.tail for one in (*taps, own)):
                raise NoClosedForm("The spectrum is an endless sum of integrals.")
            return Response(tuple(map(self.autocovariance, range(memory))))

        def shared(i: int, j: int) -> Response:
            sizes = (one.cumulant(i + j) for one, _ in self.sources)
            parts = zip(taps, sizes, strict=True)
            terms = ((g**i).correlation(g**j) * size for g, size in parts if size != 0)
            return reduce(add, terms, Response(()))

        return self._of_polynomial(shared) + own.correlation(own) * e.var

    def _of_polynomial(self, shared: Callable[[int, int], Lagged]) -> Lagged:
        """Σ E f⁽ᵃ⁾/a! · E f⁽ᵇ⁾/b! · M(a, b), which is Mehler's formula if z is Gaussian.

        `shared` gives the joint cumulants of i copies of z and j of z′. M(a, b) is their joint
        moment, less every term that holds a cumulant of z or of z′ alone.
        """
        gains, cumulant = self.bla.gains, cache(shared)
        if len(gains) > MAX_DEGREE and not self.is_gaussian:
            raise NoClosedForm("The degree of the sensor is too high.")

        def moment_of(a: int, b: int) -> Lagged:
            tops = (2, 2) if self.is_gaussian else (a, b)
            clusters = (
                (i, j) for i in range(1, min(a, tops[0])) for j in range(1, min(b, tops[1]))
            )
            terms = (
                cumulant(i, j) * moment(a - i, b - j) * S(comb(a - 1, i - 1) * comb(b, j))
                for i, j in clusters
            )
            return reduce(add, terms, cumulant(a, b))

        moment: Callable[[int, int], Lagged] = cache(moment_of)
        pairs = ((a, b) for a in gains for b in gains if a == b or not self.is_gaussian)
        terms = (
            moment(a, b) * (gains[a] * gains[b]) for a, b in pairs if 0 not in (gains[a], gains[b])
        )
        return reduce(add, terms, cumulant(1, 1) * S.Zero)


def on_circle(transfer: Expr) -> Expr:
    return transfer.xreplace({q: 1 / DELAY})


def _response(transfer: Expr) -> Response:
    return Response.of(Transfer.of(transfer))


def _correlation(transfer: Expr, i: int, j: int, lag: int) -> Expr:
    """Σₖ g(k + lag)ⁱ g(k)ʲ."""
    try:
        taps = _response(transfer)
        return taps.steadied((taps.advanced(lag) ** i * taps**j).transform())
    except NoClosedForm:
        if (i, j) != (1, 1) or lag > MAX_LAGS:
            raise
        # For any poles, from the energy of the response plus its own echo.
        alone, both = (power_sum(Transfer.of(transfer * echo), 2) for echo in (1, 1 + q**-lag))
        return both / 2 - alone


def _tidy(sequence: Response) -> Response:
    head = tuple(factored([term])[0] for term in sequence.head)
    return Response(head, {pole: factored([size])[0] for pole, size in sequence.tail.items()})
