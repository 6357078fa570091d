"""Where to put the nodes of one sample's integral over v.

Each component of the prior is a point in the plane of α = v/σ and ρ = (y − f(m + v) − tilt·v)/τ,
and the sensor is a curve in it. Cells of that curve are halved until they are short or provably
negligible, and runs of those that remain get one Gauss rule each.
"""

import math
from typing import NamedTuple

from symwiener.numeric.arrays import Array
from symwiener.numeric.laws import LAPLACE_SCALE, UNIFORM_EDGE
from symwiener.numeric.predictor.arguments import (
    GAUSSIAN,
    LAPLACE,
    MOST_NODES,
    MOST_ORDER,
    UNIFORM,
    Piecewise,
    Precision,
    Workspace,
)
from symwiener.numeric.predictor.compiler import inlined, kernel

NEVER = 1e290  # the cost of what cannot happen
# The rows of `nodes`, and of `centres`.
PLACE, WEIGHT, PIECE, KIND = range(4)
ALPHA, RHO, COST, SHARE = range(4)
# An end of a panel is a node of no weight, since the integral changes if the end moves.
INNER, ATOM, JUMP, END_OF_V, END_OF_E = range(5)
_LO, _HI, _RHO_LO, _RHO_HI, _COST_LO, _COST_HI, _PIECE, _DENSITY = range(8)

_CELL, _PANEL = 3.0, 24.0  # the most deviations in each
_STEEP = 7.0  # a change of cost that takes as many nodes as one deviation
_USUAL = 12.0  # the cost that the first search allows for


class Integrand(NamedTuple):
    m: float
    y: float
    tilt: float
    per_v: float  # 1/σ
    per_e: float  # 1/τ, or zero if y is not measured
    fine_v: float  # how much finer than σ the next sample needs the nodes
    fine_e: float
    law_v: int
    law_e: int
    components: int


@inlined
def cost(a: float, law: int) -> float:
    """Minus the log-density, from its peak and within its support."""
    if law == GAUSSIAN:
        return a * a / 2
    return abs(a) / LAPLACE_SCALE if law == LAPLACE else 0.0


@inlined
def polynomial(sensor: Piecewise, piece: int, row: int, z: float) -> tuple[float, float]:
    """The value and the slope."""
    lo, hi = sensor.ends[piece], sensor.ends[piece + 1]
    scale = 2 / (hi - lo)
    t, value, slope = (z - (lo + hi) / 2) * scale, 0.0, 0.0
    for power in range(sensor.coefficients.shape[2] - 1, -1, -1):
        value, slope = value * t + sensor.coefficients[piece, row, power], slope * t + value
    return value, slope * scale


@kernel
def piece_at(sensor: Piecewise, z: float) -> int:
    lo, hi = 0, len(sensor.bends)
    while hi - lo > 1:
        middle = (lo + hi) // 2
        lo, hi = (middle, hi) if sensor.ends[middle] <= z else (lo, middle)
    return lo


@inlined
def residual(g: Integrand, sensor: Piecewise, piece: int, v: float) -> float:
    """ρ."""
    return (g.y - polynomial(sensor, piece, 0, g.m + v)[0] - g.tilt * v) * g.per_e


@inlined
def least_cost(g: Integrand, centres: Array, v: float, dv: float, rho: float, dr: float) -> float:
    """Over the components, and over a box with this middle and these half sides."""
    if g.law_e == UNIFORM and abs(rho) - dr > UNIFORM_EDGE:
        return NEVER
    least, alpha, da = NEVER, v * g.per_v, dv * g.per_v
    for k in range(g.components):
        a = max(abs(alpha - centres[ALPHA, 0, k]) - da, 0.0)
        r = max(abs(rho - centres[RHO, 0, k]) - dr, 0.0)
        total = centres[COST, 0, k] + cost(a, g.law_v) + cost(r, g.law_e)
        least = total if total < least else least
    return least


@kernel
def place_nodes(
    g: Integrand, sensor: Piecewise, precision: Precision, work: Workspace
) -> tuple[int, float]:
    """The number of nodes, which is -1 if they do not fit, and the least cost."""
    budget, count, best = _USUAL, 0, NEVER
    for _ in range(2):
        count, best = _search(g, sensor, budget + precision.depth, precision.depth, work)
        if count < 0 or best <= budget:
            break
        budget = best if best < NEVER else 700.0
    cells, nodes, first = work.cells[1], 0, 0
    while first < count and nodes >= 0:
        last, density = first, cells[first, _DENSITY]
        if _matters(g, cells, first, best + precision.depth):
            while last + 1 < count and _matters(g, cells, last + 1, best + precision.depth):
                wider = max(density, cells[last + 1, _DENSITY])
                if (
                    cells[last + 1, _PIECE] != cells[last, _PIECE]
                    or cells[last + 1, _LO] != cells[last, _HI]
                    or wider * (cells[last + 1, _HI] - cells[first, _LO]) > _PANEL
                    or g.law_e != GAUSSIAN
                    or (g.law_v == LAPLACE and cells[last, _HI] == 0)
                ):
                    break
                last, density = last + 1, wider
            lo, hi, piece = cells[first, _LO], cells[last, _HI], int(cells[first, _PIECE])
            nodes = _fill(g, sensor, piece, lo, hi, density, precision.fineness, work, nodes)
        first = last + 1
    return (nodes if count >= 0 else -1), best


@inlined
def _matters(g: Integrand, cells: Array, cell: int, most: float) -> bool:
    return g.law_e != GAUSSIAN or min(cells[cell, _COST_LO], cells[cell, _COST_HI]) < most


@kernel
def _search(
    g: Integrand, sensor: Piecewise, budget: float, depth: float, work: Workspace
) -> tuple[int, float]:
    """List in order the cells that may matter, of those where the prior costs under `budget`."""
    centres, lo, hi = work.centres, math.inf, -math.inf
    for k in range(g.components):
        left = budget - centres[COST, 0, k]
        if left > 0:
            reach = math.sqrt(2 * left) if g.law_v == GAUSSIAN else left * LAPLACE_SCALE
            reach = UNIFORM_EDGE if g.law_v == UNIFORM else reach
            lo, hi = min(lo, centres[ALPHA, 0, k] - reach), max(hi, centres[ALPHA, 0, k] + reach)
    lo, hi = lo / g.per_v, hi / g.per_v
    if g.m + lo < sensor.ends[0] or g.m + hi > sensor.ends[-1]:
        work.flags[0] = 1
    cells, count, best = work.cells[1], 0, NEVER
    for piece in range(piece_at(sensor, g.m + lo), piece_at(sensor, g.m + hi) + 1):
        start, stop = max(lo, sensor.ends[piece] - g.m), min(hi, sensor.ends[piece + 1] - g.m)
        while start < stop:
            end = 0.0 if g.law_v == LAPLACE and start < 0 < stop else stop
            for side in range(2):
                v = end if side else start
                rho = residual(g, sensor, piece, v)
                cells[count, _LO + side], cells[count, _RHO_LO + side] = v, rho
                cells[count, _COST_LO + side] = least_cost(g, centres, v, 0.0, rho, 0.0)
                best = min(best, cells[count, _COST_LO + side])
            cells[count, _PIECE], cells[count, _DENSITY] = piece, 0
            count, start = count + 1, end
            if count == MOST_NODES:
                return -1, best
    is_open = True
    while is_open and count > 0:
        count, best, is_open = _halve(g, sensor, depth, work, count, best)
    return count, best


@kernel
def _halve(
    g: Integrand, sensor: Piecewise, depth: float, work: Workspace, count: int, best: float
) -> tuple[int, float, bool]:
    """Drop, keep or halve each cell. One that is short enough gets its density of nodes."""
    old, new, kept, is_open = work.cells[1], work.cells[0], 0, False
    for cell in range(count):
        lo, hi, piece = old[cell, _LO], old[cell, _HI], int(old[cell, _PIECE])
        middle, is_split = (lo + hi) / 2, False
        if not old[cell, _DENSITY]:
            rise = abs(old[cell, _RHO_HI] - old[cell, _RHO_LO])
            bulge = sensor.bends[piece] * (hi - lo) ** 2 / 8 * g.per_e
            if min(old[cell, _COST_LO], old[cell, _COST_HI]) > best + depth:
                rho = (old[cell, _RHO_LO] + old[cell, _RHO_HI]) / 2
                least = least_cost(g, work.centres, middle, (hi - lo) / 2, rho, rise / 2 + bulge)
                if least > best + depth:
                    continue
            across, along = (hi - lo) * g.per_v * g.fine_v, rise * g.fine_e
            length = math.sqrt(across * across + along * along + 24 * bulge)
            if g.law_e != UNIFORM:
                length = max(length, abs(old[cell, _COST_HI] - old[cell, _COST_LO]) / _STEEP)
            is_split = length > _CELL and hi - lo > 1e-14 * (abs(g.m) + abs(middle))
            old[cell, _DENSITY] = 0 if is_split else min(length, _CELL) / (hi - lo)
        if kept + 2 > MOST_NODES:
            return -1, best, False
        for column in range(8):
            new[kept, column] = new[kept + 1, column] = old[cell, column]
        if is_split:
            rho = residual(g, sensor, piece, middle)
            here = least_cost(g, work.centres, middle, 0.0, rho, 0.0)
            new[kept, _HI], new[kept, _RHO_HI], new[kept, _COST_HI] = middle, rho, here
            kept, best, is_open = kept + 1, min(best, here), True
            new[kept, _LO], new[kept, _RHO_LO], new[kept, _COST_LO] = middle, rho, here
        kept += 1
    for cell in range(kept):
        for column in range(8):
            old[cell, column] = new[cell, column]
    return kept, best, is_open


@kernel
def _fill(
    g: Integrand,
    sensor: Piecewise,
    piece: int,
    lo: float,
    hi: float,
    density: float,
    fineness: float,
    work: Workspace,
    count: int,
) -> int:
    """Append a panel's nodes, with a cut wherever the law of e has a cusp or an end."""
    start = lo
    while start < hi:
        stop = hi if g.law_e == GAUSSIAN else _next_cut(g, sensor, piece, start, hi)
        length = density * (stop - start)
        order = min(int(fineness * (2.5 + 1.2 * math.sqrt(length) + 1.1 * length)), MOST_ORDER)
        if count + order + 2 > MOST_NODES:
            return -1
        rho = residual(g, sensor, piece, (start + stop) / 2)
        if g.law_e != UNIFORM or abs(rho) <= UNIFORM_EDGE:
            for node in range(order + 2):
                if node < order:
                    v = start + (stop - start) * work.rules[order, 0, node]
                    kind, weight = INNER, (stop - start) * work.rules[order, 1, node]
                else:  # for an end, the weight says on which side the panel lies
                    side = node - order
                    v, kind, weight = stop if side else start, INNER, 2.0 * side - 1
                    if lo < v < hi:
                        kind = END_OF_E if g.law_e == UNIFORM else INNER
                    elif v == sensor.ends[piece + side] - g.m:
                        kind = JUMP if sensor.velocities[piece + side, 0] else INNER
                    elif g.law_v == UNIFORM and abs(v) == UNIFORM_EDGE / g.per_v:
                        kind = END_OF_V
                    if kind == INNER:
                        continue
                work.nodes[PLACE, count], work.nodes[WEIGHT, count] = v, weight
                work.nodes[PIECE, count], work.nodes[KIND, count] = piece, kind
                count += 1
        start = stop
    return count


@kernel
def _next_cut(g: Integrand, sensor: Piecewise, piece: int, lo: float, hi: float) -> float:
    """The first place past `lo` where ρ has crossed such a level, or `hi`."""
    lo += 1e-12 * (abs(g.m) + abs(lo) + hi - lo)  # clear of the last cut, and of rounding there
    if lo >= hi:
        return hi
    first, edge, start = residual(g, sensor, piece, lo), UNIFORM_EDGE * (g.law_e == UNIFORM), lo
    for probe in range(1, 9):  # ρ may turn within the cell
        above = hi if probe == 8 else start + (hi - start) * probe / 8
        rho = residual(g, sensor, piece, above)
        if (rho > edge) != (first > edge) or (rho > -edge) != (first > -edge):
            for _ in range(50):
                middle = (lo + above) / 2
                rho = residual(g, sensor, piece, middle)
                if (rho > edge) != (first > edge) or (rho > -edge) != (first > -edge):
                    above = middle
                else:
                    lo = middle
            return above
        lo = above
    return hi
