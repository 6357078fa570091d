"""Each independent white noise on its way to z: through a filter, an actuator and dynamics.

A polynomial of a white input is white too, with cumulants that follow from those of the input.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from math import comb

from sympy import Expr, S

from symwiener.errors import SymwienerError
from symwiener.model.dynamics import Transfer
from symwiener.model.input_laws import InputLaw, each
from symwiener.model.laws import Law
from symwiener.model.paths import U
from symwiener.model.refusals import INTEGRATOR, refuse
from symwiener.model.wiener import Wiener
from symwiener.symbolic.calculus import taylor_coefficients
from symwiener.symbolic.ring import Element, Ring
from symwiener.symbolic.sums import NoClosedForm

MAX_ORDER = 100  # of a moment of the input
MAX_SKEWED_ORDER = 24  # the same, where every partition of it has a term


@dataclass(frozen=True, eq=False)
class Source:
    """`series` is the actuator in powers of the input less its mean, if there is one."""

    law: Law
    dynamics: Expr = S.One
    series: tuple[Expr, ...] = ()

    @cached_property
    def transfer(self) -> Transfer:
        return Transfer.of(self.dynamics)

    @cached_property
    def filter(self) -> Expr:
        """From the white noise to z."""
        return self.dynamics * self.law.filter

    @cached_property
    def response(self) -> Transfer:
        return self.law.transfer if self.dynamics == 1 else Transfer.of(self.filter)

    @property
    def is_gaussian(self) -> bool:
        return self.law.is_gaussian and len(self.series) < 3

    @property
    def is_symmetric(self) -> bool:
        return self.law.is_symmetric and all(c == 0 for c in self.series[2::2])

    @property
    def level(self) -> Expr:
        """The mean of what drives the dynamics."""
        return _actuated(self.law, self.series, 1, 0) if self.series else self.law.mean

    @property
    def slope(self) -> Expr:
        """The regression of the actuator's output on the input."""
        return self.cumulant(1, 1) / self.law.var if self.series else S.One

    def cumulant(self, r: int, plain: int = 0) -> Expr:
        """That of r copies of the white noise after the actuator, and `plain` copies before it."""
        if not (self.series and r) or r + plain < 2:
            return self.law.cumulant(r + plain)
        return _actuated(self.law, (S.Zero, *self.series[1:]), r, plain)


@lru_cache(maxsize=256)
def sources(model: Wiener, law: InputLaw) -> tuple[Source, ...]:
    """Those of the inputs, for a model in q."""
    refuse(
        model,
        (INTEGRATOR,),
        "an average over the input",
        "m has no stationary law, so use the forms of one sample, or sw.accuracy",
    )
    found = []
    for path, one in zip(model.paths, each(law), strict=True):
        series = [] if path.actuator == U else taylor_coefficients(path.actuator, one.mean, U)
        if series is None or (series and one.is_filtered):
            raise SymwienerError(
                "an average over the input takes an actuator only if that is a polynomial and its "
                "input has no filter; use the forms of one sample, or sw.accuracy"
            )
        found.append(Source(one, path.dynamics, tuple(series)))
    return tuple(found)


@lru_cache(maxsize=4096)
def _actuated(law: Law, series: tuple[Expr, ...], r: int, plain: int) -> Expr:
    """The joint cumulant of r copies of h = Σ cₙwⁿ and `plain` copies of w, from their moments."""
    highest = (len(series) - 1) * r + plain
    if highest > (MAX_ORDER if law.is_symmetric else MAX_SKEWED_ORDER):
        raise NoClosedForm("The degrees of the actuator and the sensor are too high.")
    of_w = {order: law.cumulant(order) for order in range(2, highest + 1)}
    ring = Ring([*series, *of_w.values()])
    moments = list(ring.moments({order: ring(k) for order, k in of_w.items()}, highest))

    @cache
    def moment(a: int, b: int) -> Element:
        """E hᵃwᵇ"""
        if not a:
            return moments[b]
        terms = (ring(c) * moment(a - 1, b + n) for n, c in enumerate(series) if c != 0)
        return sum(terms, ring.zero)

    @cache
    def cumulant(a: int, b: int) -> Element:
        clusters = ((i, j) for i in range(1, a + 1) for j in range(b + 1) if (i, j) != (a, b))
        return moment(a, b) - sum(
            cumulant(i, j) * moment(a - i, b - j) * (comb(a - 1, i - 1) * comb(b, j))
            for i, j in clusters
        )

    return ring.factored(cumulant(r, plain))
