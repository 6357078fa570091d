"""From a transfer function and an offset back to the parameters, however the user wrote them."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from symwiener.fitting.coordinates.space import Space
from symwiener.numeric.arrays import Array
from symwiener.numeric.linear_fit import Shape, regress
from symwiener.numeric.solver import Evaluation, minimise
from symwiener.system.compiled import System, probe

_SEEDS = 300
_FREQUENCIES = np.geomspace(1e-3, np.pi, 12)


def realise(space: Space, shape: Shape, offset: float, *, any_gain: bool = False) -> Array:
    """The θ whose coefficients are nearest. With `any_gain` the model sets the size of the taps."""
    system, taps = space.system, len(shape.taps)
    target = np.concatenate((shape.taps, shape.denominator[1:], (offset,)))
    size = math.sqrt(shape.taps.dot(shape.taps)) or 1.0
    # The weights put the taps, the poles and the offset on one scale.
    weights = np.array(
        [1 / size] * taps + [1] * system.dynamics.order + [1e-3 / (abs(offset) or 1)]
    )
    target *= weights

    def mismatch(table: Array) -> tuple[Array, Array]:
        rows = table * weights
        rows[0] -= target
        if any_gain:
            rows[:, :taps] -= rows[:, :taps].dot(target[:taps, None]) * target[:taps]
        return rows[1:], -rows[0]

    if system.dynamics.expanded.is_affine:
        return regress(*mismatch(system.dynamics.expanded(np.zeros(system.size))))[0]
    metric = _relative_error(shape.denominator)

    def in_response(theta: Array) -> tuple[Array, Array]:
        jacobian, error = mismatch(system.dynamics.expanded(theta))
        jacobian[:, taps:-1], error[taps:-1] = (
            jacobian[:, taps:-1] @ metric,
            error[taps:-1] @ metric,
        )
        return jacobian, error

    def descend(seed: Array, logarithmic: bool) -> tuple[float, Array]:
        """On a logarithmic scale, a parameter can cross many decades but not zero."""

        def theta_at(point: Array) -> Array:
            return seed * np.exp(point) if logarithmic else seed + point

        def objective(point: Array) -> Evaluation:
            jacobian, error = in_response(theta := theta_at(point))
            jacobian = jacobian * theta[:, None] if logarithmic else jacobian
            return Evaluation(error.dot(error) / 2, jacobian @ error, jacobian @ jacobian.T, 1e-4)

        found = minimise(objective, np.zeros(system.size), max_evaluations=60)
        if found is None:
            return np.inf, seed
        theta = space.clip(theta_at(found.last_tried))
        return float(np.sum(in_response(theta)[1] ** 2)), theta

    best = np.inf, np.ones(system.size)
    for seed, logarithmic in _seeds(space, shape):
        best = min(best, descend(seed, logarithmic), key=lambda found: found[0])
        if best[0] < 2e-3:
            break
    return best[1]


@lru_cache(maxsize=256)
def has_free_gain(system: System) -> bool:
    """Whether some change of θ scales G and does nothing else."""
    table = system.dynamics.coefficients(probe(system.size))
    scaling, taps = np.zeros(table.shape[1]), len(system.dynamics.lags)
    scaling[:taps] = table[0, :taps]
    return regress(table[1:], scaling)[1] > 1 - 1e-7


def _relative_error(denominator: Array) -> Array:
    """From a change of the coefficients to the relative change of the response, over all decades.

    Slow poles move a long way for a change in the third digit.
    """
    delays = np.exp(-1j * _FREQUENCIES[:, None] * np.arange(len(denominator)))
    rows = delays[:, 1:] / (np.abs(delays @ denominator)[:, None] + 1e-8)
    return np.linalg.qr(np.vstack((rows.real, rows.imag))).R.T / math.sqrt(len(rows))


def _seeds(space: Space, shape: Shape) -> Iterator[tuple[Array, bool]]:
    """Values near one, and then those out of many sizes whose poles are nearest."""
    system, taps = space.system, len(shape.taps)
    yield space.clip(np.ones(system.size)), False
    rng = np.random.default_rng(0)
    signs = rng.choice([1, 1, -1], (_SEEDS, system.size))
    for sign in signs[:4]:
        yield space.clip(sign * 10 ** rng.uniform(-1, 1, system.size)), False
    seeds = space.clip(signs * 10 ** rng.triangular(-15, 0, 15, signs.shape))
    rows = np.array([system.dynamics.expanded(seed)[0] for seed in seeds])
    gaps = np.abs(rows[:, taps:-1] - shape.denominator[1:]).sum(1)
    gaps += rows[:, :taps] @ shape.taps <= 0
    for seed in seeds[gaps.argsort()[:4]]:
        yield seed, True
