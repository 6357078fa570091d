"""From a transfer function and an offset back to the parameters, however the user wrote them."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from symwiener.estimators.space import Space
from symwiener.estimators.system import System
from symwiener.numeric.arrays import Array
from symwiener.numeric.linear_fit import Shape, regress
from symwiener.numeric.solver import Evaluation, minimise

_SEEDS = 12


def realise(space: Space, shape: Shape, offset: float, *, any_gain: bool = False) -> Array:
    """The θ whose coefficients are nearest. With `any_gain` the model sets the size of the taps."""
    system, taps = space.system, len(shape.taps)
    target = np.concatenate((shape.taps, shape.denominator[1:], (offset,)))
    size = math.sqrt(shape.taps.dot(shape.taps)) or 1.0
    # The metric puts the taps, the poles and the offset on one scale.
    metric = np.zeros((len(target), len(target)))
    metric.flat[:: len(target) + 1] = (
        [1 / size] * taps + [1] * system.order + [1e-3 / (abs(offset) or 1)]
    )
    if any_gain:
        metric[:taps, :taps] -= shape.taps[:, None] * (shape.taps / size**3)

    def mismatch(table: Array) -> tuple[Array, Array]:
        return table[1:].dot(metric), (target - table[0]).dot(metric)

    if system.is_affine:
        return regress(*mismatch(system.coefficients_at_zero))[0]

    def objective(theta: Array) -> Evaluation:
        jacobian, error = mismatch(system.coefficients(theta))
        return Evaluation(error.dot(error) / 2, jacobian * error, jacobian @ jacobian.T, 1e-4)

    best, lowest = np.ones(system.size), np.inf
    for seed in _seeds(system.size):
        found = minimise(objective, space.clip(seed), space.bounds, max_evaluations=40)
        if found and (cost := found.evaluation.cost or 0.0) < lowest:
            best, lowest = found.last_tried, cost
        if lowest < 1e-3:
            break
    return best


@lru_cache(maxsize=256)
def has_free_gain(system: System) -> bool:
    """Whether some change of θ scales G and does nothing else."""
    table = system.coefficients(probe(system.size))
    scaling = np.zeros(table.shape[1])
    scaling[: len(system.lags)] = table[0, : len(system.lags)]
    return regress(table[1:], scaling)[1] > 1 - 1e-7


def probe(size: int) -> Array:
    """Parameter values with no special relation between them."""
    return np.random.default_rng(0).uniform(0.3, 0.9, size)


def _seeds(size: int) -> Iterator[Array]:
    yield np.ones(size)
    rng = np.random.default_rng(0)
    for attempt in range(1, _SEEDS):
        signs = rng.choice([1, 1, -1], size) if attempt % 3 == 0 else 1
        yield signs * 10 ** (rng.uniform(-1, 1, size) * attempt / 3)
