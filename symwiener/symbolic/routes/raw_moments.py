"""Sensors whose powers have elementary means, though their deviations from the mean do not.

These are exponentials under uniform and Laplace noise, and bells and `erf` under Gaussian noise.
"""

from collections.abc import Callable
from functools import cache, cached_property

from sympy import Add, And, Dummy, Expr, I, Mul, S, erf, erfc, exp, sqrt

from symwiener.model.symbols import x
from symwiener.symbolic.calculus import (
    derivative,
    provided,
    real_and_imaginary,
    taylor_coefficients,
)
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.rational import factored
from symwiener.symbolic.routes.base import Route
from symwiener.symbolic.routes.exponential import separate, spectrum
from symwiener.symbolic.routes.polynomial import PolynomialRoute
from symwiener.symbolic.sums import Divergent

RATE = Dummy("s")
MAX_TERMS = 40  # of a power of the sensor, multiplied out


class RawMoments(Route):
    """The mean and, where it is closed too, the variance. `general` takes the rest."""

    name = "elementary identities"
    may_cancel = is_long = divides_by_noise = True

    def __init__(self, sensor: Expr, general: Route) -> None:
        super().__init__(general.noise)
        self._general = general
        average = _gaussian_mean if self.noise.is_gaussian else _generated_mean
        self.closed: Callable[[int], Expr | None] = cache(
            lambda order: average(sensor**order, self.centre, self.noise)
        )
        if self.noise.is_gaussian and sensor.has(erf, erfc):  # E erf² is Owen's T
            self.name = general.name

    @cached_property
    def mean(self) -> Expr:
        return self.raw(1)

    def raw(self, order: int) -> Expr:
        return self._general.raw(order) if (found := self.closed(order)) is None else found

    def central(self, order: int) -> Expr:
        if order > 2 or self.closed(2) is None:
            return self._general.central(order)
        return self.raw(2) - self.mean**2


def _generated_mean(g: Expr, centre: Expr, noise: Marginal) -> Expr | None:
    """E vᵏ e^(λv) is derivative k of the generating function at λ."""
    if not (waves := separate(g, centre)):
        return None
    assert noise.family is not None
    terms, growths = [], []
    for wave, coefficient in waves.items():
        degree, growth, frequencies = spectrum(wave)
        growths.append(growth)
        generating = noise.family.generating(RATE * noise.std)
        for _ in range(degree):
            generating = derivative(generating, RATE)
        for frequency, weight in frequencies.items():
            if (rate := growth + I * frequency) == 0:
                mean = noise.moment(degree)
            else:
                mean = generating.xreplace({RATE: rate})
            terms.append(coefficient * real_and_imaginary(weight * mean)[0])
    return provided(_converges(growths, noise), Add(*terms))


def _converges(growths: list[Expr], noise: Marginal) -> Expr:
    """The condition that the tail of the noise falls faster than each exp(growth × v) rises."""
    decay = noise.family.decay if noise.family else None
    return _required(And(*(g**2 * noise.variance < decay**2 for g in growths if decay and g != 0)))


def _required(condition: Expr) -> Expr:
    if condition is S.false:
        raise Divergent("this moment diverges: the sensor grows faster than the noise's tail falls")
    return condition


def _gaussian_mean(g: Expr, centre: Expr, noise: Marginal) -> Expr | None:
    if not g.has(erf, erfc) and not any(_curvature(node) for node in g.atoms(exp)):
        return None
    keep = {
        n: Dummy() for n in g.atoms(exp, erf, erfc) if n.has(x)
    }  # so that only the sums between them open
    terms = Add.make_args(g.xreplace(keep).expand().xreplace({d: n for n, d in keep.items()}))
    if len(terms) > MAX_TERMS:
        return None
    means = [_gaussian_term(term, centre, noise) for term in terms]
    return None if any(mean is None for mean in means) else Add(*means)


def _curvature(node: Expr) -> bool:
    return len(taylor_coefficients(node.args[0]) or ()) == 3


def _gaussian_term(term: Expr, centre: Expr, noise: Marginal) -> Expr | None:
    constant, rest = term.as_independent(x, as_Add=False)
    s = noise.variance
    if isinstance(rest, erf | erfc):
        line = taylor_coefficients(rest.args[0], centre) or []
        if len(line) != 2:
            return None
        return constant * rest.func(line[0] / sqrt(1 + 2 * line[1] ** 2 * s))
    factors = Mul.make_args(rest)
    exponent = taylor_coefficients(Add(*(f.args[0] for f in factors if isinstance(f, exp))), centre)
    if not exponent or len(exponent) > 3:
        return None
    # exp(a + b v + c v²) times the density is another Gaussian density, moved and rescaled.
    a, b, c = (*exponent, S.Zero, S.Zero)[:3]
    squeeze = 1 - 2 * c * s
    polynomial = Mul(*(f for f in factors if not isinstance(f, exp)))
    if not (series := taylor_coefficients(polynomial, centre + b * s / squeeze)):
        return None
    size = exp(factored([a + b**2 * s / (2 * squeeze)])[0]) / sqrt(squeeze)
    mean = constant * size * PolynomialRoute(series, Marginal.gaussian(s / squeeze)).mean
    return mean if c.is_nonpositive else provided(_required(squeeze > 0), mean)
