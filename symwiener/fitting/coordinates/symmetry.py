"""Reflections of m that leave the law of y as it was: about zero, or a parabola's vertex."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from sympy import S

from symwiener.fitting.coordinates.frame import Coordinates
from symwiener.forms.compile import Compiled
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.numeric.linear_fit import regress
from symwiener.symbolic.calculus import taylor_coefficients
from symwiener.system.compiled import System, probe
from symwiener.system.problem import Problem

_POINTS = np.concatenate([side * np.geomspace(1e-6, 1e6, 97) for side in (1, -1)])


class Reflection(NamedTuple):
    """m → 2·vertex − m, by changing the signs of some parameters and moving the offset."""

    signs: Array
    vertex: Compiled | None  # of θ, unless it is zero


def preferred(coordinates: Coordinates, problem: Problem, point: Array) -> Array:
    """The point or its reflection: the one that the bounds allow, or else that of the start."""
    system, given = coordinates.variances.system, coordinates.given
    if not (found := reflection(system)):
        return point
    theta = coordinates.chain.forward(point[: system.size])
    image, flipped = theta * found.signs, np.flatnonzero(found.signs < 0).tolist()
    side = theta[flipped[0]]
    if found.vertex:
        (centre,) = found.vertex(0.0, *theta)
        image[system.symbols.index(system.model.offset)] += 2 * centre
        side = (centre - next(problem.blocks(point)).m.mean()) * centre
    side = next((theta[index] * given[index] for index in flipped if given.get(index)), side)
    if side >= 0 or (coordinates.space.clip(image) != image).any():
        return point
    return np.concatenate((coordinates.chain.inverse(image), -point[len(theta) :]))


@lru_cache(maxsize=256)
@at_trial_points
def reflection(system: System) -> Reflection | None:
    if (negating := _negating(system)) is None:
        return None
    if (signs := _mirror_sensor(system, probe(system.size), negating)) is not None:
        return Reflection(signs, None)
    vertex = _vertex(system, negating)
    return vertex and Reflection(negating, vertex)


def mirror(system: System) -> Array | None:
    """Signs for θ that turn m into −m and leave the law of y as it was, if there are any."""
    found = reflection(system)
    return found.signs if found and not found.vertex else None


def _vertex(system: System, signs: Array) -> Compiled | None:
    offset, terms = system.model.offset, taylor_coefficients(system.model.sensor, S.Zero)
    if not offset.is_Symbol or not terms or len(terms) != 3:
        return None
    in_paths = any(path.dynamics.has(offset) for path in system.model.paths)
    if (signs[list(system.static)] < 0).any() or in_paths:
        return None
    return system.compile(-terms[1] / (2 * terms[2]))


def _negating(system: System) -> Array | None:
    """Signs for θ that turn m into −m."""
    if system.model.v.mean != 0:
        return None
    theta, taps = probe(system.size), len(system.dynamics.taps)
    table = system.dynamics.coefficients(theta)
    negated = -table[0]
    negated[taps:-1] *= -1
    gains = [
        i for i in range(system.size) if table[1 + i].any() and not table[1 + i, taps:-1].any()
    ]
    offsets = [index for index in gains if table[1 + index, -1]]
    scaling = regress(table[1:], (table[0] - negated) / 2)[0]  # which leaves a zero's own alone
    factors = np.flatnonzero(np.isclose(scaling, theta, 1e-6, 0)).tolist()
    for flipped in (gains, factors, *([index, *offsets] for index in gains)):
        signs = np.ones(system.size)
        signs[flipped] = -1
        if flipped and np.allclose(
            system.dynamics.coefficients(theta * signs)[0], negated, 1e-12, 0
        ):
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
