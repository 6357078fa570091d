"""The global minimum of a costly function of a few bounded variables.

Each variable runs from bound to bound as cos(π·angle). A bound is then an ordinary, smooth
extremum, and an even grid in the angles has no period to share with a periodic function.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from symwiener.display.progress import track
from symwiener.numeric.arrays import Array
from symwiener.studies.design.descent import descend

Point = tuple[float, ...]

TIE = 1e-5  # costs this close count as equal
GRIDS = {1: (33, 65, 129, 257, 513), 2: (9, 17, 33, 65), 3: (5, 9, 17), 4: (5, 9)}  # nested nodes
_NODES_PER_VALLEY = 8
_MOST_DESCENTS = 12
_WIDE = 20  # positive bounds in this ratio are searched on a logarithmic scale
_NEAR = 0.003


class Minimum(NamedTuple):
    point: Point
    cost: float  # infinite if it is so everywhere
    rivals: tuple[Point, ...] = ()  # other points that are as good
    flat: tuple[int, ...] = ()  # variables that make no difference there
    at_edge: tuple[int, ...] = ()  # variables in which a small step makes the cost infinite
    is_resolved: bool = True  # whether the finest grid followed every valley


def global_minimum(cost: Callable[[Point], float], bounds: Sequence[Point]) -> Minimum:
    """Scan a grid, finer until it resolves the valleys, then descend into each that could win."""
    landscape, axes = _Landscape(cost, bounds), range(len(bounds))
    valleys = 1
    for level, nodes in enumerate(GRIDS[len(bounds)]):
        costs = landscape.scan(nodes)
        before, valleys = valleys, _valleys(costs)
        is_resolved = valleys <= max(before, nodes // _NODES_PER_VALLEY)
        if is_resolved and (level or np.isfinite(costs).any()):
            break
    if not np.isfinite(costs).any():
        return Minimum(landscape.point(np.full(len(bounds), 0.5)), math.inf)

    spacing, least = 1 / (nodes - 1), math.inf
    found: list[Array] = []
    for node, hope in _hollows(costs):
        if len(found) < _MOST_DESCENTS and hope < least - TIE:
            found.append(landscape.settle(descend(landscape, node * spacing, spacing, TIE / 30)))
            least = min(least, landscape(found[-1]))
    # Of mirror images, the one with positive values comes first.
    best, *others = sorted(
        (angles for angles in found if landscape(angles) <= least + TIE), key=tuple, reverse=True
    )
    flat = [axis for axis in axes if landscape.is_flat(best, axis, nodes)]
    best[flat] = 0.5
    apart = [other for other in others if np.delete(abs(other - best), flat).sum() > spacing / 2]
    return Minimum(
        landscape.point(best),
        landscape(best),
        tuple(map(landscape.point, apart)),
        tuple(flat),
        tuple(axis for axis in axes if landscape.is_at_edge(best, axis)),
        is_resolved,
    )


class _Landscape:
    """The cost as a function of the angles, which remembers its values."""

    def __init__(self, cost: Callable[[Point], float], bounds: Sequence[Point]) -> None:
        self._cost, self._bounds = cost, bounds
        self._seen: dict[Point, float] = {}

    def __call__(self, angles: Iterable[float]) -> float:
        if (point := self.point(angles)) not in self._seen:
            self._seen[point] = self._cost(point)
        return self._seen[point]

    def point(self, angles: Iterable[float]) -> Point:
        shares = (round((1 - math.cos(math.pi * _folded(angle))) / 2, 15) for angle in angles)
        return tuple(
            low ** (1 - s) * high**s if 0 < _WIDE * low <= high else low * (1 - s) + high * s
            for s, (low, high) in zip(shares, self._bounds, strict=True)
        )

    def scan(self, nodes: int) -> Array:
        shape = (nodes,) * len(self._bounds)
        grid = product([k / (nodes - 1) for k in range(nodes)], repeat=len(shape))
        return np.reshape(list(map(self, track(grid, math.prod(shape), "Design"))), shape)

    def settle(self, end: Array) -> Array:
        """A cost that levels off towards a bound has no minimum short of it."""
        angles, least = _folded(end), self(end)
        for axis, angle in enumerate(angles.tolist()):
            path = (_moved(angles, axis, at) for at in (round(angle), (angle + round(angle)) / 2))
            if all(self(step) <= least + TIE / 10 for step in path):
                angles[axis] = round(angle)
        return angles

    def is_flat(self, angles: Array, axis: int, nodes: int) -> bool:
        line = (_moved(angles, axis, at) for at in np.linspace(0, 1, min(nodes, 9)))
        return all(abs(self(step) - self(angles)) <= TIE for step in line)

    def is_at_edge(self, angles: Array, axis: int) -> bool:
        steps = (_moved(angles, axis, angles[axis] + side * _NEAR) for side in (-1, 1))
        return math.inf in self._seen.values() and math.inf in map(self, steps)


def _folded(angle: Any) -> Any:
    return abs((angle + 1) % 2 - 1)


def _moved(angles: Array, axis: int, angle: float) -> Array:
    return np.where(np.arange(len(angles)) == axis, angle, angles)


def _rises(costs: Array) -> Array:
    """How much higher the two neighbours along each axis are, as (axes, 2, *grid)."""
    padded, inner = np.pad(costs, 1, "reflect"), (slice(1, -1),) * costs.ndim
    neighbours = [[np.roll(padded, s, axis)[inner] for s in (-1, 1)] for axis in range(costs.ndim)]
    with np.errstate(invalid="ignore"):
        return np.array(neighbours) - costs


def _valleys(costs: Array) -> int:
    """The most dips that any line of the grid crosses between its ends."""
    dips = _rises(costs).min(1) > TIE
    return max(int(np.delete(dip, [0, -1], axis).sum(axis).max()) for axis, dip in enumerate(dips))


def _hollows(costs: Array) -> Iterator[tuple[Array, float]]:
    """Each node with no lower neighbour, lowest first, and the least that a descent could reach."""
    rises = _rises(costs)
    for node in sorted(map(tuple, np.argwhere((rises >= 0).all((0, 1)))), key=costs.__getitem__):
        yield np.array(node), costs[node] - rises[(..., *node)].max(1).sum()
