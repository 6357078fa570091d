"""The four laws at zero mean and unit variance, as numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from symwiener.numeric.arrays import Array

UNIFORM_EDGE = math.sqrt(3)
LAPLACE_SCALE = math.sqrt(0.5)


@dataclass(frozen=True)
class UnitLaw:
    draw: Callable[[np.random.Generator, int | tuple[int, ...]], Array]


UNIT_LAWS = {
    "gaussian": UnitLaw(lambda rng, size: rng.standard_normal(size)),
    "uniform": UnitLaw(lambda rng, size: rng.uniform(-UNIFORM_EDGE, UNIFORM_EDGE, size)),
    "binary": UnitLaw(lambda rng, size: 2.0 * rng.integers(2, size=size) - 1),
    "laplace": UnitLaw(lambda rng, size: rng.laplace(0, LAPLACE_SCALE, size)),
}
