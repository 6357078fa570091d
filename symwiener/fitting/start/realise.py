"""From transfer functions and an offset back to the parameters, however the user wrote them."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from symwiener.fitting.coordinates.space import Space
from symwiener.numeric.arrays import Array
from symwiener.numeric.linear_fit import Shape, regress
from symwiener.numeric.solver import Evaluation, minimise
from symwiener.system.compiled import System, probe
from symwiener.system.dynamics.continuous import ContinuousPath
from symwiener.system.dynamics.discrete import DiscretePath

_SEEDS = 300
_FREQUENCIES = np.geomspace(1e-3, np.pi, 12)
_NEAR = 2e-3  # a squared relative error, at which no other seed is tried

Mismatch = Callable[[Array], Array]  # of θ: errors, and below them their gradient


def realise(
    space: Space,
    shapes: Sequence[Shape | None],
    offset: float,
    theta: Array | None = None,
    *,
    any_gain: bool = False,
) -> Array:
    """θ with the dynamics that are nearest. With `any_gain` the model sets the size of the taps.

    A parameter that paths share is set by the one that explains the most. A path with no shape
    keeps its values.
    """
    system, paths = space.system, space.system.dynamics.paths
    theta = np.zeros(system.size) if theta is None else theta.copy()
    held = {index for path in paths for index in path.settings}
    pairs = [(path, shape) for path, shape in zip(paths, shapes, strict=True) if shape]
    for path, shape in sorted(pairs, key=lambda pair: -pair[1].explained):
        free = [index for index in path.own if index not in held]
        held.update(free)
        if free and isinstance(path, ContinuousPath):
            theta = _in_s(space, path, shape, theta, free, any_gain)
        elif free and isinstance(path, DiscretePath):
            theta = _in_q(space, path, shape, theta, free, any_gain)
    return _with_offset(space, theta, offset)


def rescaled(space: Space, theta: Array, gain: float, offset: float) -> Array:
    """θ with this offset, and with G h multiplied by a gain as nearly as the model allows."""
    system, dynamics = space.system, space.system.dynamics
    if (scaled := _scaled(system)) is not None and gain != 1:
        target = dynamics.coefficients(theta)[0, :-1] * np.where(scaled[:-1], gain, 1)
        size = np.abs(target) + 1e-30 * np.abs(target).max() + 1e-300

        def mismatch(theta: Array) -> Array:
            return _ratios(dynamics.coefficients(theta)[:, :-1], target, size)

        free = sorted({index for path in dynamics.paths for index in path.own})
        in_poles = system.indices_in(dynamics.feedback)
        theta = _descend(space, mismatch, theta, free, [k for k in in_poles if theta[k]])[1]
    return _with_offset(space, theta, offset)


def has_free_gain(system: System) -> bool:
    """Whether some change of θ scales G h and does nothing else."""
    return _scaled(system) is not None


@lru_cache(maxsize=256)
def _scaled(system: System) -> np.ndarray | None:
    """Which coefficients carry a free gain: each path's taps, or else its actuator's factors."""
    dynamics, theta = system.dynamics, probe(system.size)
    table, u = dynamics.coefficients(theta), np.linspace(0.1, 2, 9)[None]
    of_taps, of_settings = [], []
    for path in dynamics.paths:
        h, *slopes = np.nan_to_num(path.actuated(theta, u, gradient=True)[0])
        is_factor = bool(slopes) and np.allclose(theta[path.settings].dot(slopes), h)
        of_taps += [not is_factor] * len(path.taps)
        of_settings += [is_factor] * len(path.settings)
    others = [False] * (table.shape[1] - len(of_taps) - len(of_settings) - 1)
    scaled = np.array([*of_taps, *others, *of_settings, False])
    return scaled if regress(table[1:], table[0] * scaled)[1] > 1 - 1e-7 else None


def _with_offset(space: Space, theta: Array, offset: float) -> Array:
    """By the parameters that are in nothing else."""
    system, dynamics = space.system, space.system.dynamics
    if not (free := [k for k in system.dynamic if all(k not in p.own for p in dynamics.paths)]):
        return theta

    def mismatch(theta: Array) -> Array:
        rows = dynamics.offset_dual(theta)
        rows[0] -= offset
        return rows / (abs(offset) or 1.0)

    if dynamics.offset_dual.is_affine:
        return _regressed(mismatch, theta, free)
    return _descend(space, mismatch, _placed(theta, free, 1.0), free, [])[1]


def _in_q(
    space: Space, path: DiscretePath, shape: Shape, theta: Array, free: list[int], any_gain: bool
) -> Array:
    taps, size = len(shape.taps), math.sqrt(shape.taps.dot(shape.taps)) or 1.0
    target = np.concatenate((shape.taps / size, shape.denominator[1:]))

    def in_coefficients(theta: Array) -> Array:
        rows = path.expanded(theta)
        rows[:, :taps] /= size
        rows[0] -= target
        if any_gain:
            rows[:, :taps] -= rows[:, :taps].dot(target[:taps, None]) * target[:taps]
        return rows

    if path.expanded.is_affine:
        return _regressed(in_coefficients, _placed(theta, free, 0.0), free)
    metric = _relative_error(shape.denominator)

    def in_response(theta: Array) -> Array:
        rows = in_coefficients(theta)
        rows[:, taps:] = rows[:, taps:] @ metric
        return rows

    best = np.inf, _placed(theta, free, 1.0)
    for seed, logarithmic in _seeds(space, path, shape, theta, free):
        found = _descend(space, in_response, seed, free, free if logarithmic else [])
        if (best := min(best, found, key=lambda one: one[0]))[0] < _NEAR:
            break
    return best[1]


def _in_s(
    space: Space, path: ContinuousPath, shape: Shape, theta: Array, free: list[int], any_gain: bool
) -> Array:
    """The coefficients are mostly products of parameters, so their logarithms are nearly linear.

    The poles come first, from values that differ, since equal time constants would stay equal.
    """
    taps, system, rng = len(shape.taps), space.system, np.random.default_rng(0)
    target = np.concatenate((shape.taps, shape.denominator[:-1], [shape.delay]))
    size = np.abs(target) + 1e-300
    # A tap matters by its size beside the denominator's coefficient of the same power.
    beside = shape.denominator[path.lags.clip(max=path.order)]
    size[:taps] = beside * ((np.abs(shape.taps) / beside).max() or 1.0) * 10
    logarithmic = [k for k in system.indices_in(path.feedback) if k in free]

    def of_all(theta: Array) -> Array:
        return _ratios(path.coefficients(theta), target, size)

    def of_poles(theta: Array) -> Array:
        return of_all(theta)[:, taps:]

    best = np.inf, theta
    for attempt in range(6):
        signs = rng.choice([1, -1], len(free)) if attempt > 1 else (-1) ** attempt
        seed = space.clip(_placed(theta, free, signs * 3 ** rng.uniform(-1, 1, len(free))))
        if path.is_stable(seed):
            best = _descend(space, of_poles, seed, free, logarithmic)
            break
    theta = best[1]
    if any_gain:
        present = path.coefficients(theta)[0, :taps] / beside
        factor = np.abs(present).max() / (size[0] / beside[0] / 10)
        factor *= np.sign(present.dot(shape.taps / beside)) or 1.0
        target[:taps], size[:taps] = target[:taps] * factor, size[:taps] * abs(factor)
    return _descend(space, of_all, theta, free, logarithmic)[1]


def _ratios(table: Array, target: Array, size: Array) -> Array:
    """The error in asinh(value/size): linear near zero, and logarithmic far beyond the size."""
    size = size / 100
    rows = table / np.hypot(table[0], size)
    rows[0] = np.arcsinh(table[0] / size) - np.arcsinh(target / size)
    return rows


def _placed(theta: Array, free: list[int], values: Array | float) -> Array:
    theta = theta.copy()
    theta[free] = values
    return theta


def _regressed(mismatch: Mismatch, theta: Array, free: list[int]) -> Array:
    rows = mismatch(theta)
    return _placed(theta, free, theta[free] - regress(rows[1:][free], rows[0])[0])


def _descend(
    space: Space, mismatch: Mismatch, seed: Array, free: list[int], logarithmic: list[int]
) -> tuple[float, Array]:
    """On a logarithmic scale, a parameter can cross many decades but not zero."""
    is_log = np.array([index in logarithmic for index in free])

    def theta_at(point: Array) -> Array:
        return _placed(seed, free, np.where(is_log, seed[free] * np.exp(point), seed[free] + point))

    def objective(point: Array) -> Evaluation:
        rows = mismatch(theta := theta_at(point))
        jacobian, error = rows[1:][free] * np.where(is_log, theta[free], 1)[:, None], -rows[0]
        return Evaluation(error.dot(error) / 2, jacobian @ error, jacobian @ jacobian.T, 1e-4)

    if (found := minimise(objective, np.zeros(len(free)), max_evaluations=60)) is None:
        return np.inf, seed
    theta = space.clip(theta_at(found.last_tried))
    return float(np.sum(mismatch(theta)[0] ** 2)), theta


def _relative_error(denominator: Array) -> Array:
    """From a change of the coefficients to the relative change of the response, over all decades.

    Slow poles move a long way for a change in the third digit.
    """
    delays = np.exp(-1j * _FREQUENCIES[:, None] * np.arange(len(denominator)))
    rows = delays[:, 1:] / (np.abs(delays @ denominator)[:, None] + 1e-8)
    return np.linalg.qr(np.vstack((rows.real, rows.imag))).R.T / math.sqrt(len(rows))


def _seeds(
    space: Space, path: DiscretePath, shape: Shape, theta: Array, free: list[int]
) -> Iterator[tuple[Array, bool]]:
    """Values near one, and then those out of many sizes whose poles are nearest."""
    taps, rng = len(shape.taps), np.random.default_rng(0)
    yield space.clip(_placed(theta, free, 1.0)), False
    signs = rng.choice([1, 1, -1], (_SEEDS, len(free)))
    for sign in signs[:4]:
        yield space.clip(_placed(theta, free, sign * 10 ** rng.uniform(-1, 1, len(free)))), False
    seeds = np.tile(theta, (_SEEDS, 1))
    seeds[:, free] = signs * 10 ** rng.triangular(-15, 0, 15, signs.shape)
    rows = np.array([path.expanded(seed)[0] for seed in space.clip(seeds)])
    gaps = np.abs(rows[:, taps:] - shape.denominator[1:]).sum(1)
    gaps += rows[:, :taps] @ shape.taps <= 0
    for seed in space.clip(seeds)[gaps.argsort()[:4]]:
        yield seed, True
