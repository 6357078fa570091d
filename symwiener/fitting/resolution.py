"""How finely a staircase sensor can show θ, however little noise there is.

Errors that come from the information vanish with the noise. But no output changes until some m
crosses an edge, so a whole region of θ fits alike, and its width falls only as 1/N.
"""

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import invert
from symwiener.system.problem import Problem

_NEIGHBOURS = 5  # on each side of an edge, which show how densely m falls there


def spread_between_crossings(problem: Problem, point: Array) -> Array | float:
    """The covariance of moves that take about one sample for each parameter across an edge."""
    system, block = problem.system, next(problem.blocks(point))
    m = np.sort(block.m)
    levels = system.sensor(m, *point[: system.size])[0] + np.zeros_like(m)
    edges = np.flatnonzero(np.diff(levels))
    if not 0 < len(edges) < len(m) / 2:
        return 0.0
    below, above = (np.clip(edges + side * _NEIGHBOURS, 0, len(m) - 1) for side in (-1, 1))
    # The samples that cross an edge for each unit that m moves.
    crossings = ((above - below) / (m[above] - m[below])).sum() * problem.n / len(m)
    gradient = block.dm[: system.size]
    return invert(gradient.dot(gradient.T) / len(m)).matrix * (len(system.dynamic) / crossings) ** 2
