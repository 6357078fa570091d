"""The way from m to y = f(m + v) + e at fixed parameters, and the coordinates of its scores."""

from dataclasses import dataclass, replace

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.laws import GAUSSIAN
from symwiener.numeric.likelihood.curve import Curve
from symwiener.numeric.likelihood.panels import EXACT, QUICK, PanelRule
from symwiener.numeric.likelihood.windows import ScaledDensity

# The coordinates of a score. The sensor's parameters follow, from SENSOR on.
M, Y, LOG_STD_V, LOG_STD_E, SENSOR = range(5)

_MAX_AMPLIFICATION = 100  # of the quick rule's error by a score


@dataclass(frozen=True)
class Channel:
    """Both noises are at zero mean."""

    curve: Curve
    v: ScaledDensity
    e: ScaledDensity
    atoms: tuple[float, ...]  # the values of v / σv, where v is discrete or absent
    wanted: tuple[int, ...]  # the coordinates in which to differentiate, in rising order

    @property
    def exists(self) -> bool:
        """Whether y has a density: some noise must be continuous, and each of a finite size."""
        return self.v.std + self.e.std < np.inf and (self.e.std > 0 or not self.atoms)

    @property
    def is_gaussian(self) -> bool:
        return self.v.unit is self.e.unit is GAUSSIAN and not self.atoms and self.e.std > 0

    @property
    def wants_sensor(self) -> bool:
        return bool(self.wanted) and self.wanted[-1] >= SENSOR

    def without_scores(self) -> "Channel":
        return replace(self, wanted=())

    def amplification(self, m: Array) -> float:
        """How far the scores magnify an error: they cancel where one noise dwarfs the other."""
        m, wanted = m[:: max(m.size // 32, 1)], self.wanted
        above, below = self.curve.value(np.array([m + self.v.std, m - self.v.std]))
        ratio = 0.5 * np.abs(above - below).sum() / (m.size * self.e.std)
        v_power = 1 + (LOG_STD_V in wanted)
        e_power = 2 if LOG_STD_E in wanted else int(Y in wanted or self.wants_sensor)
        return max(ratio**e_power, ratio**-v_power)

    def rule_for_scores(self, m: Array) -> PanelRule:
        return QUICK if self.amplification(m) < _MAX_AMPLIFICATION else EXACT
