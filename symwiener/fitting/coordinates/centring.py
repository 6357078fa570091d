"""Fitting about the operating point, when an unknown offset can take up the mean of u.

In raw units the offset must cancel G(1)·mean(u) to many digits. That leaves the solver a narrow,
curved valley, which is not there once the mean has been taken out of u.
"""

from dataclasses import dataclass

import numpy as np

from symwiener.fitting.coordinates.space import Space
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System
from symwiener.system.record import Record


@dataclass(frozen=True)
class Centring:
    """In φ, the offset is the value of m in the steady state at these `levels`."""

    system: System
    index: int  # of the offset
    levels: Array  # taken out of the inputs

    @classmethod
    def of(cls, space: Space, record: Record) -> "Centring | None":
        system = space.system
        if not system.model.offset.is_Symbol:
            return None
        index = system.symbols.index(system.model.offset)
        is_bounded = space.bounds and np.isfinite([side[index] for side in space.bounds]).any()
        paths = system.dynamics.paths
        if is_bounded or index in system.static or any(index in path.own for path in paths):
            return None
        u = record.joined.u
        # A round level is the same from one record to the next, and zero for a centred input.
        grains = 2.0 ** np.frexp(u.std(1))[1]
        levels = np.round(u.mean(1) / grains) * grains
        levels *= [not (path.has_actuator or path.integrators) for path in paths]
        return cls(system, index, levels) if levels.any() else None

    def forward(self, phi: Array) -> Array:
        return self._shifted(phi, -self.levels)

    def inverse(self, theta: Array) -> Array:
        return self._shifted(theta, self.levels)

    def jacobian(self, phi: Array) -> Array:
        jacobian = np.eye(len(phi))
        jacobian[self.index] -= self.system.dynamics.gains(phi)[1:].dot(self.levels)
        return jacobian

    def _shifted(self, theta: Array, levels: Array) -> Array:
        theta = theta.copy()
        theta[self.index] += self.system.dynamics.gains(theta)[0].dot(levels)
        return theta
