"""The way from m to y = f(m + v) + e at fixed parameters, and the coordinates of its scores."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.laws import GAUSSIAN, UNIT_LAWS, UnitDensity
from symwiener.numeric.predictor.curve import Curve

# The coordinates of a score. The sensor's parameters follow, from SENSOR on.
M, Y, LOG_STD_V, LOG_STD_E, SENSOR = range(5)

# Depths: the nats below an integral at which its tails, and the error of its rule, are neglected.
QUICK, EXACT, DEEPEST = 12.5, 26.0, 38.0


def depth_for(amplification: float, least: float = QUICK) -> float:
    """For scores that magnify the integral's error so much. In steps, so that a cost is smooth."""
    lost = math.log(max(amplification, 1.0)) if amplification < math.inf else DEEPEST
    return min(least + 3 * (lost // 3), DEEPEST)


class ScaledLaw(NamedTuple):
    """A law at zero mean."""

    law: str
    std: float

    @property
    def unit(self) -> UnitDensity:
        return UNIT_LAWS[self.law].density or GAUSSIAN


@dataclass(frozen=True)
class Channel:
    curve: Curve
    v: ScaledLaw
    e: ScaledLaw
    wanted: tuple[int, ...]  # the coordinates in which to differentiate, in rising order

    @property
    def atoms(self) -> tuple[float, ...]:
        """The values of v / σv, where v is discrete or absent."""
        return (0.0,) if self.v.std == 0 else UNIT_LAWS[self.v.law].atoms

    @property
    def exists(self) -> bool:
        """Whether y has a density: some noise must be continuous, and each of a finite size."""
        return self.v.std + self.e.std < np.inf and (self.e.std > 0 or not self.atoms)

    def without_scores(self) -> "Channel":
        return replace(self, wanted=())

    def around(self, m: Array) -> Array:
        """f at one σv above, and below, a few values of m."""
        return self.curve.value(m[:: m.size // 32 + 1] + np.array([[self.v.std], [-self.v.std]]))

    def depth_for_scores(self, m: Array) -> float:
        """They cancel where one noise dwarfs the other, which magnifies any error."""
        if self.atoms or not self.wanted:
            return QUICK
        (above, below), wanted = self.around(m), self.wanted
        ratio = 0.5 * np.abs(above - below).sum() / (above.size * self.e.std)
        v_power = 1 + (LOG_STD_V in wanted)
        e_power = 2 if LOG_STD_E in wanted else int(Y in wanted or wanted[-1] >= SENSOR)
        return depth_for(max(ratio**e_power, ratio**-v_power))
