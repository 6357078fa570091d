"""The law of one sample of a noise, after its filter."""

from dataclasses import dataclass

from sympy import Expr, S, sqrt

from symwiener.model.laws import Law
from symwiener.symbolic.sums import power_sum


@dataclass(frozen=True)
class Noise:
    """A symmetric law. `shape` is a law's name, or "filtered" where only cumulants are known."""

    shape: str
    variance: Expr
    std: Expr
    mean: Expr = S.Zero
    source: Law | None = None

    @classmethod
    def gaussian(cls, variance: Expr) -> "Noise":
        return cls("gaussian", variance, sqrt(variance))

    @classmethod
    def of(cls, law: Law) -> "Noise":
        gain = power_sum(law.transfer, 2)
        keeps_shape = law.is_white or law.name == "gaussian"
        shape = law.name if keeps_shape else "filtered"
        return cls(shape, law.var * gain, law.std * sqrt(gain), law.mean, law)

    @property
    def is_zero(self) -> bool:
        return bool(self.variance.is_Number and self.variance.is_zero)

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
