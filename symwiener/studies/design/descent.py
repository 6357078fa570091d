"""A local minimum of a costly function, which may have kinks, and walls of infinite cost."""

import math
from collections.abc import Callable

import numpy as np

from symwiener.numeric.arrays import Array

Cost = Callable[[Array], float]

_PRECISION = 1 / 100  # of the first step. Nearer to a wall, the cost may fall without end.


def descend(cost: Cost, start: Array, step: float, tolerance: float) -> Array:
    """From a point that is no higher than those a `step` away. The cost should be remembered.

    In one variable a parabola finds a smooth minimum in far fewer trials than a simplex does.
    """
    return (_by_parabolas if len(start) == 1 else _by_simplex)(cost, start, step, tolerance)


def _by_parabolas(cost: Cost, at: Array, first: float, tolerance: float) -> Array:
    """Take the best of two neighbours and the vertex between them, and then look closer."""
    step = first
    while step > first * _PRECISION**2:
        here, left, right = cost(at), cost(at - step), cost(at + step)
        if min(left, right) < here - tolerance:
            at = at + math.copysign(step, left - right)
        elif 0 < (bend := left + right - 2 * here) < math.inf and min(left, right) >= here:
            shift = (left - right) / (2 * bend)
            miss = cost(vertex := at + shift * step) - (here - bend * shift**2 / 2)
            at = min(at, vertex, key=cost)
            if step < first and abs(miss) < tolerance:
                break
            step /= 8
        elif bend == math.inf and step < 2 * first * _PRECISION:
            break
        else:
            step /= 4
    return at


def _by_simplex(cost: Cost, start: Array, step: float, tolerance: float) -> Array:
    from scipy.optimize import minimize

    precision, walls = step * _PRECISION, []

    def watched(at: Array) -> float:
        if cost(at) == math.inf:
            walls.append(at.copy())
        return cost(at)

    def stop_at_wall(best: Array) -> None:
        if any(np.abs(best - wall).max() < precision for wall in walls):
            raise StopIteration

    simplex = start + np.vstack((np.zeros_like(start), np.eye(len(start)) * step / 3))
    options = {"initial_simplex": simplex, "xatol": precision, "fatol": tolerance}
    with np.errstate(invalid="ignore"):
        return minimize(
            watched, start, method="Nelder-Mead", options=options, callback=stop_at_wall
        ).x
