"""The law of one sample of a noise, after its filter."""

from dataclasses import dataclass

from sympy import Abs, Expr, S, exp, sqrt

from symwiener.model.laws import Gaussian, Law
from symwiener.symbolic.normal import phi
from symwiener.symbolic.ring import Ring
from symwiener.symbolic.sums import power_sum


@dataclass(frozen=True)
class Marginal:
    """`family` is None where only its cumulants are known."""

    family: type[Law] | None
    variance: Expr
    std: Expr
    mean: Expr = S.Zero
    source: Law | None = None

    @classmethod
    def gaussian(cls, variance: Expr) -> "Marginal":
        return cls(Gaussian, variance, sqrt(variance))

    @classmethod
    def of(cls, law: Law) -> "Marginal":
        gain = power_sum(law.transfer, 2)
        family = type(law) if law.is_gaussian or (law.is_white and law.is_symmetric) else None
        return cls(family, law.var * gain, law.std * sqrt(gain), law.mean, law)

    @property
    def is_zero(self) -> bool:
        return bool(self.variance.is_Number and self.variance.is_zero)

    @property
    def is_gaussian(self) -> bool:
        return self.family is Gaussian

    @property
    def is_two_point(self) -> bool:
        """Whether it is its mean ± `std`, which may be zero."""
        return self.is_zero or bool(self.family and self.family.is_two_point)

    def density(self, w: Expr) -> Expr:
        """That of w = (noise − mean)/std, within the family's reach."""
        assert self.family is not None
        return phi(w) if self.is_gaussian else self.family.peak() * exp(-Abs(w) * self.family.decay)

    def cumulant(self, order: int) -> Expr:
        """The cumulants about the mean. A filter multiplies the r-th by Σ gₖʳ."""
        if order == 2:
            return self.variance
        law = self.source
        if law is None or law.cumulant(order) == 0:
            return S.Zero
        return law.cumulant(order) * power_sum(law.transfer, order)

    def moment(self, order: int) -> Expr:
        """The moments about the mean."""
        cumulants = {r: self.cumulant(r) for r in range(2, order + 1)}
        ring = Ring(cumulants.values())
        *_, last = ring.moments({r: ring(k) for r, k in cumulants.items()}, order)
        return ring.expanded(last)
