"""E[h(m) x₁ ⋯ xₙ] over the input, where each x is a gradient of m or a past input.

All are filtered from white noises, so their joint cumulants are sums over impulse responses, and

    E[x h(m)] = Σⱼ κ(x, m, …, m)/j! · E h⁽ʲ⁾(m),    with j copies of m.

Further factors either join the cumulant of x, or stay with h. Nothing is expanded in the taps.
"""

from collections.abc import Callable
from functools import cache, reduce
from itertools import combinations
from math import factorial, perm
from operator import mul
from typing import NamedTuple

from sympy import Add, Dummy, Expr, Mul, Rational, S, Symbol, oo, sqrt

from symwiener.model.input_laws import InputLaw
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.symbolic.calculus import convolve, derivative, dot, integral, taylor_coefficients
from symwiener.symbolic.normal import phi
from symwiener.symbolic.response import Response
from symwiener.symbolic.ring import Ring
from symwiener.symbolic.signals import combined, hermite, mean_of_m, sign_patterns
from symwiener.symbolic.sources import Source, sources
from symwiener.symbolic.sums import NoClosedForm

Z = Dummy("z", dummy_index=7)  # m less its mean, over its standard deviation
MAX_DEGREE = 40  # of h, whose moments have a term for each partition of that number
MAX_SKEWED_DEGREE = 24  # the same, where odd cumulants count too


class Factor(NamedTuple):
    """The derivative of m `by` these parameters, or else a centred `input` at this `lag`.

    An actuator's output stands for its input, as it does in the regression of `ii-conditional`.
    """

    by: tuple[Symbol, ...] = ()
    lag: int = 0
    input: int = 0


Factors = tuple[Factor, ...]


class InputMean:
    def __init__(self, model: Wiener, law: InputLaw) -> None:
        self.sources, self.centre = sources(model, law), mean_of_m(model, law)
        self.is_constant = all(source.law.var == 0 for source in self.sources)
        self._operator, self._moments = cache(self._operator_of), cache(self._moments_to)
        self._mean_derivatives, self._cluster = (
            cache(self._mean_derivatives_of),
            cache(self._cluster_of),
        )
        self._power = cache(self._power_of)

    def closed(self, h: Expr, factors: Factors) -> Expr:
        """For an h that is a polynomial in m."""
        if self.is_constant:  # as in the 2018 example
            return Mul(h.xreplace({m: self.centre}), *map(self._level, factors))
        means = self._mean_derivatives(h)
        return dot(self._operator(factors, len(means) - 1), means)

    def explicit(self, h: Expr, factors: Factors) -> Expr:
        """For any h: an integral under a Gaussian input, or a finite sum under a binary one."""
        if all(source.is_gaussian for source in self.sources):
            std = sqrt(self._cumulant(2))
            terms = enumerate(self._operator(factors, len(factors)))
            weight = Add(*(c * hermite(j, Z) / std**j for j, c in terms))
            return integral(h.xreplace({m: self.centre + std * Z}) * weight * phi(Z), (Z, -oo, oo))
        source, *more = self.sources
        if more or source.series or not source.law.is_two_point or self._power(source, 1).tail:
            raise NoClosedForm(
                "This average is an integral only under a Gaussian input, and a finite sum only "
                "under a binary one with no poles."
            )
        signals = [(self.centre, self._power(source, 1).head)]
        for one in factors:
            signals.append((self._level(one), self._response(source, one)[0].head))
        values = []
        for signs in sign_patterns(max(len(taps) for _, taps in signals)):
            at, *others = (
                level + source.law.std * combined(taps, signs) for level, taps in signals
            )
            values.append(Mul(h.xreplace({m: at}), *others))
        return Add(*values) / len(values)

    def _power_of(self, source: Source, j: int) -> Response:
        """That of the taps from its white noise to m."""
        if j == 1:
            return Response.of(source.response)
        return self._power(source, j - 1) * self._power(source, 1)

    def _mean_derivatives_of(self, h: Expr) -> list[Expr]:
        if (series := taylor_coefficients(h, self.centre, m)) is None:
            raise NoClosedForm("The weight is not a polynomial in m.")
        size = len(series)
        is_symmetric = all(source.is_symmetric for source in self.sources)
        if size > 1 + (MAX_DEGREE if is_symmetric else MAX_SKEWED_DEGREE):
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
        return Add(
            *(
                size * self._power(source, 1).steadied(self._power(source, r).transform())
                for source in self.sources
                if (size := source.cumulant(r)) != 0
            )
        )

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
        named = {one.input for one in factors if not one.by}
        shared = (source for number, source in enumerate(self.sources) if named <= {number})
        parts = [self._share(source, factors, highest) for source in shared]
        terms = [Add(*(part[j] for part in parts)) for j in range(highest + 1)]
        return [self._level(factors[0]), *terms[1:]] if len(factors) == 1 else terms

    def _share(self, source: Source, factors: Factors, highest: int) -> list[Expr]:
        """What one input adds to those."""
        responses, steps = zip(*(self._response(source, one) for one in factors), strict=True)
        joint, terms = reduce(mul, responses), []
        for j in range(highest + 1):
            if (size := source.cumulant(len(factors) + j)) == 0:
                terms.append(S.Zero)
            else:
                total = (joint * self._power(source, j) if j else joint).transform()
                total = self._power(source, 1).steadied(
                    reduce(lambda s, step: step(s), steps, total)
                )
                terms.append(total if total == 0 else Mul(Rational(1, factorial(j)), size, total))
        return terms

    def _response(self, source: Source, factor: Factor) -> tuple[Response, Callable[[Expr], Expr]]:
        """A response, and what is left to do to a sum over it.

        A derivative in a pole is not geometric. So the sum is taken first, over a copy of the taps
        with parameters of its own, and is then differentiated in those.
        """
        if not factor.by:
            colour = Response.of(source.law.transfer)
            return Response((S.Zero,) * factor.lag + colour.head, colour.tail), lambda total: total
        if not (taps := self._power(source, 1)).tail:
            head = tuple(reduce(derivative, factor.by, tap) for tap in taps.head)
            return Response(head), lambda total: total
        own = {parameter: Dummy() for parameter in factor.by}
        back = {dummy: parameter for parameter, dummy in own.items()}
        return (
            taps.map(lambda part: part.xreplace(own)),
            lambda total: reduce(derivative, map(own.get, factor.by), total).xreplace(back),
        )

    def _level(self, factor: Factor) -> Expr:
        return reduce(derivative, factor.by, self.centre) if factor.by else S.Zero
