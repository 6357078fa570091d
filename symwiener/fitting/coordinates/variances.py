"""Fitting each unknown σ as σ².

The information about σ vanishes at zero, where that about σ² does not, so only a variance can
reach zero and leave it again. The root has no Jacobian there, so it stands outside the `Chain`.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import sympy as sp

from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System


@dataclass(frozen=True)
class Variances:
    system: System  # in which the name of each σ stands for its square
    squared: list[int]

    def forward(self, phi: Array) -> Array:
        theta = phi.copy()
        theta[self.squared] = np.sqrt(np.maximum(phi[self.squared], 0))
        return theta

    def inverse(self, theta: Array) -> Array:
        phi = theta.copy()
        phi[self.squared] = np.maximum(theta[self.squared], 0) ** 2
        return phi

    def covariance(self, phi: Array, cov: Array) -> Array:
        """The delta method, except that near zero the error of σ is the root of that of σ²."""
        if not self.squared:
            return cov
        errors = np.nan_to_num(np.abs(cov.diagonal()[self.squared]), nan=1.0, posinf=1.0) ** 0.25
        slope = np.ones(len(phi))
        slope[self.squared] /= np.maximum(2 * self.forward(phi)[self.squared], errors + 1e-150)
        return slope[:, None] * cov * slope


@lru_cache(maxsize=256)
def in_variances(system: System) -> Variances:
    roots = {system.names[index]: sp.sqrt(system.symbols[index]) for index in system.deviations}
    return Variances(system.subs(roots) if roots else system, system.deviations)
