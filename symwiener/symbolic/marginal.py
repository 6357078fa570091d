"""The law of one sample of a noise, after its filter."""

from dataclasses import dataclass

from sympy import Abs, Expr, S, exp, sqrt

from symwiener.model.laws import Gaussian, Law
from symwiener.symbolic.normal import phi
from symwiener.symbolic.sums import power_sum


@dataclass(frozen=True)
class Marginal:
    """A symmetric law. `family` is None where only its cumulants are known."""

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
        family = type(law) if law.is_white or law.is_gaussian else None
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
        if law is None or order % 2 or law.unit_cumulant(order) == 0:
            return S.Zero
        return law.unit_cumulant(order) * law.var ** (order // 2) * power_sum(law.transfer, order)

    def fourth_moment(self) -> Expr:
        return 3 * self.variance**2 + self.cumulant(4)
