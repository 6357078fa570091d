"""E[h(m) x₁ ⋯ xₙ] over the input, where each x is a gradient of m or a past input.

All are filtered from one white noise, so their joint cumulants are sums over impulse responses, and

    E[x h(m)] = Σⱼ κ(x, m, …, m)/j! · E h⁽ʲ⁾(m),    with j copies of m.

Further factors either join the cumulant of x, or stay with h. Nothing is expanded in the taps.
"""

from collections.abc import Callable
from functools import cache, cached_property, reduce
from itertools import combinations
from math import factorial, perm
from operator import mul
from typing import NamedTuple

from sympy import Add, Dummy, Expr, Mul, Rational, S, Symbol, oo, sqrt

from symwiener.model.dynamics import Transfer
from symwiener.model.laws import Law
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.symbolic.calculus import convolve, derivative, dot, integral, taylor_coefficients
from symwiener.symbolic.normal import phi
from symwiener.symbolic.response import Response
from symwiener.symbolic.ring import Ring
from symwiener.symbolic.signals import combined, hermite, mean_of_m, sign_patterns
from symwiener.symbolic.sums import NoClosedForm

Z = Dummy("z", dummy_index=7)  # m less its mean, over its standard deviation
MAX_DEGREE = 40  # of h, whose moments have a term for each partition of that number
MAX_SKEWED_DEGREE = 24  # the same, where odd cumulants count too


class Factor(NamedTuple):
    """The derivative of m `by` these parameters, or else the centred input at this `lag`."""

    by: tuple[Symbol, ...] = ()
    lag: int = 0


Factors = tuple[Factor, ...]


class InputMean:
    def __init__(self, model: Wiener, law: Law) -> None:
        self.model, self.law, self.centre = model, law, mean_of_m(model, law)
        self._operator, self._moments = cache(self._operator_of), cache(self._moments_to)
        self._mean_derivatives, self._cluster = (
            cache(self._mean_derivatives_of),
            cache(self._cluster_of),
        )
        self._power = cache(lambda j: self._taps if j == 1 else self._power(j - 1) * self._taps)

    def closed(self, h: Expr, factors: Factors) -> Expr:
        """For an h that is a polynomial in m."""
        if self.law.var == 0:  # a constant input, as in the 2018 example
            return Mul(h.xreplace({m: self.centre}), *map(self._level, factors))
        means = self._mean_derivatives(h)
        return dot(self._operator(factors, len(means) - 1), means)

    def explicit(self, h: Expr, factors: Factors) -> Expr:
        """For any h: an integral under a Gaussian input, or a finite sum under a binary one."""
        if self.law.is_gaussian:
            std = sqrt(self._cumulant(2))
            terms = enumerate(self._operator(factors, len(factors)))
            weight = Add(*(c * hermite(j, Z) / std**j for j, c in terms))
            return integral(h.xreplace({m: self.centre + std * Z}) * weight * phi(Z), (Z, -oo, oo))
        if not self.law.is_two_point or self._taps.tail:
            raise NoClosedForm(
                "This average is an integral only under a Gaussian input, and a finite sum only "
                "under a binary one with no poles."
            )
        signals = [(self.centre, self._taps.head)]
        for one in factors:
            signals.append((self._level(one), self._response(one)[0].head))
        values = []
        for signs in sign_patterns(max(len(taps) for _, taps in signals)):
            at, *others = (level + self.law.std * combined(taps, signs) for level, taps in signals)
            values.append(Mul(h.xreplace({m: at}), *others))
        return Add(*values) / len(values)

    @cached_property
    def _taps(self) -> Response:
        """From the input's white noise to m."""
        return Response.of(Transfer.of(self.model.dynamics * self.law.filter))

    def _mean_derivatives_of(self, h: Expr) -> list[Expr]:
        if (series := taylor_coefficients(h, self.centre, m)) is None:
            raise NoClosedForm("The weight is not a polynomial in m.")
        size = len(series)
        if size > 1 + (MAX_DEGREE if self.law.is_symmetric else MAX_SKEWED_DEGREE):
            raise NoClosedForm(
                f"The weight is a polynomial of degree {size - 1}, which is too high."
            )
        moments = self._moments(size - 1)
        powers = [n for n in range(size) if series[n] != 0]
        return [
            Add(
                *(
                    Mul(perm(n, j), series[n], moments[n - j])
                    for n in powers
                    if n >= j and moments[n - j] != 0
                )
            )
            for j in range(size)
        ]

    def _moments_to(self, highest: int) -> list[Expr]:
        cumulants = {r: self._cumulant(r) for r in range(2, highest + 1)}
        ring = Ring(cumulants.values())
        moments = ring.moments({r: ring(k) for r, k in cumulants.items()}, highest)
        return [*map(ring.factored, moments)]

    def _cumulant(self, r: int) -> Expr:
        size = self.law.cumulant(r)
        return size if size == 0 else size * self._taps.steadied(self._power(r).transform())

    def _operator_of(self, factors: Factors, highest: int) -> list[Expr]:
        """The weight of each E h⁽ʲ⁾."""
        if not factors:
            return [S.One]
        first, *others = factors
        columns: list[list[Expr]] = [[] for _ in range(highest + 1)]
        for count in range(len(factors)):
            for joined in combinations(range(len(others)), count):
                cluster = (first, *(others[i] for i in joined))
                rest = tuple(one for i, one in enumerate(others) if i not in joined)
                terms = convolve(self._cluster(cluster, highest), self._operator(rest, highest))
                for column, term in zip(columns, terms, strict=False):
                    column.append(term)
        return [Add(*column) for column in columns]

    def _cluster_of(self, factors: Factors, highest: int) -> list[Expr]:
        """The joint cumulant of the factors and j copies of m, over j!."""
        responses, steps = zip(*map(self._response, factors), strict=True)
        joint, terms = reduce(mul, responses), []
        for j in range(highest + 1):
            if len(factors) + j == 1:
                terms.append(self._level(factors[0]))
            elif (size := self.law.cumulant(len(factors) + j)) == 0:
                terms.append(S.Zero)
            else:
                total = (joint * self._power(j) if j else joint).transform()
                total = self._taps.steadied(reduce(lambda s, step: step(s), steps, total))
                terms.append(total if total == 0 else Mul(Rational(1, factorial(j)), size, total))
        return terms

    def _response(self, factor: Factor) -> tuple[Response, Callable[[Expr], Expr]]:
        """A response, and what is left to do to a sum over it.

        A derivative in a pole is not geometric. So the sum is taken first, over a copy of the taps
        with parameters of its own, and is then differentiated in those.
        """
        if not factor.by:
            colour = Response.of(self.law.transfer)
            return Response((S.Zero,) * factor.lag + colour.head, colour.tail), lambda total: total
        if not self._taps.tail:
            head = tuple(reduce(derivative, factor.by, tap) for tap in self._taps.head)
            return Response(head), lambda total: total
        own = {parameter: Dummy() for parameter in factor.by}
        back = {dummy: parameter for parameter, dummy in own.items()}
        return (
            self._taps.map(lambda part: part.xreplace(own)),
            lambda total: reduce(derivative, map(own.get, factor.by), total).xreplace(back),
        )

    def _level(self, factor: Factor) -> Expr:
        return reduce(derivative, factor.by, self.centre) if factor.by else S.Zero
