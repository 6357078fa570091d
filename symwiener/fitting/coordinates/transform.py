"""Changes of coordinates. Each leaves every parameter in its place, under its name."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from symwiener.numeric.arrays import Array


class Transform(Protocol):
    def forward(self, phi: Array) -> Array:
        """θ, from the coordinates φ that are nearer to the solver."""

    def inverse(self, theta: Array) -> Array: ...

    def jacobian(self, phi: Array) -> Array:
        """∂θ/∂φ."""


@dataclass(frozen=True)
class Chain:
    """Transforms from the solver's end to the user's."""

    links: tuple[Transform, ...] = ()

    def forward(self, phi: Array) -> Array:
        for link in self.links:
            phi = link.forward(phi)
        return phi

    def inverse(self, theta: Array) -> Array:
        for link in reversed(self.links):
            theta = link.inverse(theta)
        return theta

    def jacobian(self, phi: Array) -> Array:
        jacobian = np.eye(len(phi))
        for link in self.links:
            jacobian, phi = link.jacobian(phi).dot(jacobian), link.forward(phi)
        return jacobian
