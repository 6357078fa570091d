"""The sign of m, which an even or a free sensor hides."""

from functools import lru_cache

import numpy as np
from sympy import S

from symwiener.fitting.start.realise import probe
from symwiener.forms.compile import Compiled
from symwiener.numeric.arrays import Array, average
from symwiener.symbolic.calculus import taylor_coefficients
from symwiener.system.compiled import System
from symwiener.system.problem import Problem

_POINTS = np.concatenate([side * np.geomspace(1e-6, 1e6, 97) for side in (1, -1)])


@lru_cache(maxsize=256)
def mirror(system: System) -> Array | None:
    """Signs for θ that turn m into −m and leave the law of y as it was, if there are any."""
    signs = _negating(system)
    return None if signs is None else _mirror_sensor(system, probe(system.size), signs)


def has_vertex(system: System) -> bool:
    """Whether f is a parabola off zero, about which a free offset can reflect m."""
    return _vertex(system) is not None


def on_near_side(problem: Problem, point: Array) -> Array:
    """The point, or its reflection, that has m on the same side of the vertex as zero."""
    system = problem.system
    vertex, signs = _vertex(system), _negating(system)
    assert vertex is not None and signs is not None
    (centre,) = vertex(0.0, *point[: system.size])
    if not (average(next(problem.blocks(point)).m) - centre) * centre > 0:
        return point
    reflected = -point
    reflected[: system.size] = point[: system.size] * signs
    reflected[system.symbols.index(system.model.offset)] += 2 * centre
    return reflected


@lru_cache(maxsize=256)
def _vertex(system: System) -> Compiled | None:
    offset, terms = system.model.offset, taylor_coefficients(system.model.sensor, S.Zero)
    if not offset.is_Symbol or not terms or len(terms) != 3 or mirror(system) is not None:
        return None
    signs = _negating(system)
    if signs is None or (signs[list(system.static)] < 0).any() or system.model.dynamics.has(offset):
        return None
    return system.compile(-terms[1] / (2 * terms[2]))


@lru_cache(maxsize=256)
def _negating(system: System) -> Array | None:
    """Signs for θ that turn m into −m."""
    if system.model.v.mean != 0:
        return None
    theta, taps = probe(system.size), len(system.lags)
    table = system.coefficients(theta)
    negated = -table[0]
    negated[taps:-1] *= -1
    gains = [
        i for i in range(system.size) if table[1 + i].any() and not table[1 + i, taps:-1].any()
    ]
    offsets = [index for index in gains if table[1 + index, -1]]
    for flipped in (gains, *([index, *offsets] for index in gains)):
        signs = np.ones(system.size)
        signs[flipped] = -1
        if flipped and np.allclose(system.coefficients(theta * signs)[0], negated, 1e-12, 0):
            return signs
    return None


def _mirror_sensor(system: System, theta: Array, signs: Array) -> Array | None:
    def sensed(z: Array, theta: Array) -> Array:
        return np.asarray(system.sensor(z, *theta)[0])

    signed = sorted(set(system.static) - set(system.noise) - set(system.nonnegative))
    odd = []
    for index in signed:
        moved = theta.copy()
        moved[index] *= 2
        near = _POINTS[(np.abs(_POINTS) > 0.1) & (np.abs(_POINTS) < 10)]
        right, left = (sensed(z, moved) - sensed(z, theta) for z in (near, -near))
        if right.any() and np.allclose(left, -right):
            odd.append(index)
    # Coefficients of odd terms change sign with m, and so may a shift or a threshold.
    for flipped in (odd, *([*odd, index] for index in signed), signed):
        trial = signs.copy()
        trial[flipped] = -1
        if np.allclose(sensed(-_POINTS, theta * trial), sensed(_POINTS, theta), 1e-9, 0, True):
            return trial
    return None
