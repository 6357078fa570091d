"""What a fit keeps of its uncertainty, from which it gives an interval at any level."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import stretched, with_infinite

Z = NormalDist().inv_cdf(0.975)
EDGE = 40.0  # the deviate at an edge of the parameter's range, which no level reaches


class Profile(NamedTuple):
    """Values of one parameter, and the signed root of twice the rise in cost at each.

    Both ascend. An infinite value at an end says that the cost never rises further.
    """

    values: list[float]
    deviates: list[float]

    def at(self, deviate: float) -> float:
        """Along straight lines, which go on past the ends."""
        upper = int(np.clip(np.searchsorted(self.deviates, deviate), 1, len(self.deviates) - 1))
        (low, high), (below, above) = (part[upper - 1 : upper + 1] for part in self)
        if math.isinf(low) or math.isinf(high):
            return low if math.isinf(low) else high
        return low + (high - low) * (deviate - below) / (above - below or 1.0)


class Uncertainty(NamedTuple):
    cov: Array
    profiles: dict[int, Profile]  # by position, where the criterion is not quadratic

    @classmethod
    def of(cls, theta: Array, cov: Array, profiles: dict[int, Profile]) -> "Uncertainty":
        """A standard error is that which reaches the far end of the 95% interval."""
        if not profiles:
            return cls(cov, profiles)
        variances = cov.diagonal().copy()
        for index, profile in profiles.items():
            reach = max(abs(profile.at(side * Z) - theta[index]) for side in (-1, 1))
            variances[index] = (reach / Z) ** 2
        infinite = np.flatnonzero(np.isinf(variances)).tolist()
        variances[infinite] = 0
        cov = stretched(np.nan_to_num(cov, posinf=0), variances)
        return cls(with_infinite(cov, infinite), profiles)

    def interval(self, index: int, value: float, z: float) -> tuple[float, float]:
        if profile := self.profiles.get(index):
            return profile.at(-z), profile.at(z)
        reach = z * math.sqrt(self.cov[index, index])
        return value - reach, value + reach
