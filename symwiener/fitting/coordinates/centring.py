"""Fitting about the operating point, when an unknown offset can take up the mean of u.

In raw units the offset must cancel G(1)·mean(u) to many digits. That leaves the solver a narrow,
curved valley, which is not there once the mean has been taken out of u.
"""

import math
from dataclasses import dataclass

import numpy as np

from symwiener.fitting.coordinates.space import Space
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System
from symwiener.system.record import Record


@dataclass(frozen=True)
class Centring:
    """In φ, the offset is the value of m in the steady state at `level`."""

    system: System
    index: int  # of the offset
    level: float  # taken out of u

    @classmethod
    def of(cls, space: Space, record: Record) -> "Centring | None":
        system = space.system
        if not system.model.offset.is_Symbol:
            return None
        index = system.symbols.index(system.model.offset)
        is_bounded = space.bounds and np.isfinite([side[index] for side in space.bounds]).any()
        if is_bounded or index in system.static + system.indices_in([system.model.dynamics]):
            return None
        u = record.joined.u
        # A round level is the same from one record to the next, and zero for a centred input.
        grain = 2.0 ** math.frexp(u.std())[1]
        level = round(u.mean() / grain) * grain
        return cls(system, index, level) if level else None

    def forward(self, phi: Array) -> Array:
        return self._shifted(phi, -self.level)

    def inverse(self, theta: Array) -> Array:
        return self._shifted(theta, self.level)

    def jacobian(self, phi: Array) -> Array:
        jacobian = np.eye(len(phi))
        jacobian[self.index] -= self.level * self.system.dynamics.gain(phi)[1:]
        return jacobian

    def _shifted(self, theta: Array, level: float) -> Array:
        theta = theta.copy()
        theta[self.index] += level * self.system.dynamics.gain(theta)[0]
        return theta
