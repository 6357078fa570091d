"""A law with numbers for all its settings, as a stationary signal."""

from functools import cached_property

import numpy as np

from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import apply_filter, impulse_response, settling_time
from symwiener.numeric.laws import UNIT_LAWS


class Noise:
    """Unit white noise through numerator/denominator, summed if it drifts, plus a mean."""

    def __init__(self, law: Law) -> None:
        self.law, self.mean, transfer = law, float(law.mean), law.increments().transfer
        self.numerator = np.array(transfer.numerator, dtype=float) * float(law.std)
        self.denominator = np.array(transfer.denominator, dtype=float)

    @cached_property
    def warm_up(self) -> int:
        return len(self.numerator) - 1 + settling_time(self.denominator)

    def impulse_response(self, length: int | None = None) -> Array:
        """By default, until it has settled."""
        return impulse_response(self.numerator, self.denominator, length or self.warm_up + 1)

    def draw(self, rng: np.random.Generator, n: int) -> Array:
        white = UNIT_LAWS[self.law.name].draw(rng, self.warm_up + n)
        noise = apply_filter(self.numerator, self.denominator, white)[self.warm_up :]
        return (noise.cumsum() if self.law.drifts else noise) + self.mean
