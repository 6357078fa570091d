"""White noise: the filter with no state, whose samples can be taken in any order.

Under Gaussian noises the nodes do not depend on where a sample lies, only on what it is near. So
the samples in one box of the plane share them.
"""

import math

from symwiener.numeric.compiler import kernel
from symwiener.numeric.predictor.arguments import (
    GAUSSIAN,
    Observations,
    Piecewise,
    Results,
    StateSpace,
    Struct,
)
from symwiener.numeric.predictor.integral import (
    SIGMA,
    TAU,
    TILT,
    M,
    Y,
    density_at,
    log_density,
    reciprocal,
    root,
    set_column,
)
from symwiener.numeric.predictor.nodes import place_nodes
from symwiener.numeric.predictor.simd import constant, duals, value

_BOX = 3.0  # deviations in its side
_STRAY_COST = 72.0  # past which the samples of a box see too different an integrand


@kernel
def each_alone(
    space: StateSpace, sensor: Piecewise, samples: Observations, results: Results, work: Struct
) -> None:
    scalars, cov, centres = duals(work.scalars), duals(space.initial), work.centres
    scalars[SIGMA], scalars[TAU], scalars[TILT] = root(cov[0, 0]), root(cov[1, 1]), constant(0.0)
    work.law_v, work.law_e, work.depth = space.law_v, space.law_e, samples.depth
    work.fine_v = work.fine_e = 1.0
    centres.count, centres.alpha[0], centres.rho[0], centres.cost[0] = 1, 0.0, 0.0, 0.0
    _sort_into_boxes(samples, work)
    for t in range(samples.m.shape[1]):
        if work.is_leader[t] and not _take_box(space, sensor, samples, results, work, t):
            member = t
            while member >= 0:
                following, work.following[member] = work.following[member], -1
                _take_box(space, sensor, samples, results, work, member)
                member = following


@kernel
def _sort_into_boxes(samples: Observations, work: Struct) -> None:
    """Link the samples of each box, from its leader on."""
    count, size, boxes, scalars = samples.m.shape[1], 2, work.boxes, duals(work.scalars)
    per_v, per_e = 1 / (_BOX * value(scalars[SIGMA])), 1 / (_BOX * value(scalars[TAU]))
    while size < 2 * count:
        size *= 2
    for slot in range(size):
        work.slots[slot] = -1
    for t in range(count):
        work.following[t], work.is_leader[t] = -1, True
        a, r = samples.m[0, t] * per_v, samples.y[0, t] * per_e
        if work.law_v == work.law_e == GAUSSIAN and abs(a) + abs(r) < 1e12:
            column, row = math.floor(a + 0.5), math.floor(r + 0.5)
            boxes[t, 0], boxes[t, 1], slot = column, row, (column * 40_503 + row * 97) & (size - 1)
            leader = work.slots[slot]
            while leader >= 0 and (boxes[leader, 0] != column or boxes[leader, 1] != row):
                slot = (slot + 1) & (size - 1)
                leader = work.slots[slot]
            if leader < 0:
                work.slots[slot] = t
            else:
                work.following[t], work.following[leader] = work.following[leader], t
                work.is_leader[t] = False


@kernel
def _take_box(
    space: StateSpace,
    sensor: Piecewise,
    samples: Observations,
    results: Results,
    work: Struct,
    t: int,
) -> bool:
    """This sample and those that follow it. False if they cannot share their nodes."""
    m, y, scalars, means = samples.m[0], samples.y[0], duals(work.scalars), duals(space.means)
    left, right, low, high, member = m[t], m[t], y[t], y[t], work.following[t]
    while member >= 0:
        left, right = min(left, m[member]), max(right, m[member])
        low, high, member = min(low, y[member]), max(high, y[member]), work.following[member]
    per_v, per_e = reciprocal(scalars[SIGMA]), reciprocal(scalars[TAU])
    middle, level = (left + right) / 2, (low + high) / 2
    scalars[M], scalars[Y], work.is_unsure = middle + means[0], level - means[1], False
    work.half_v, work.half_e = (right - middle) * value(per_v), (high - level) * value(per_e)
    place_nodes(work, sensor)
    if work.following[t] >= 0 and work.best > _STRAY_COST and not work.has_failed:
        return False
    while t >= 0:
        total = density_at(work, work.nodes, (m[t] - middle) * per_v, (level - y[t]) * per_e)
        set_column(results.log_density, t, log_density(work, total))
        results.is_unsure[t], t = work.is_unsure, work.following[t]
    return True
