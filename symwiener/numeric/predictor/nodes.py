"""The nodes of one sample's integral over v: a Gauss rule on what matters of each cell."""

import math

from symwiener.numeric.arrays import Array
from symwiener.numeric.compiler import inlined, kernel
from symwiener.numeric.laws import UNIFORM_EDGE
from symwiener.numeric.predictor.arguments import (
    BINARY,
    GAUSSIAN,
    MOST_NODES,
    MOST_ORDER,
    PROBES,
    UNIFORM,
    WIDTH,
    Piecewise,
    Struct,
)
from symwiener.numeric.predictor.cells import (
    ATOM,
    END_OF_E,
    END_OF_V,
    INNER,
    JUMP,
    NEVER,
    costs_at,
    grain,
    keep,
    thinness,
)
from symwiener.numeric.predictor.integral import SIGMA, TAU, TILT, M, Y, reciprocal, set_terms
from symwiener.numeric.predictor.search import ceiling, piece_at, search, want
from symwiener.numeric.predictor.simd import (
    Dual,
    constant,
    duals,
    least,
    load,
    repeated,
    slopes,
    store,
    value,
)

_STRAY = 2.0  # a usual distance from a sample to the curve


@kernel
def place_nodes(work: Struct, sensor: Piecewise) -> None:
    """For the `scalars` and the `centres` of the workspace. An impossible sample gets none."""
    scalars, count = duals(work.scalars), len(sensor.pieces)
    work.m, work.y, work.sigma = value(scalars[M]), value(scalars[Y]), value(scalars[SIGMA])
    work.tilt, work.per_e, work.nodes.count = value(scalars[TILT]), 1 / value(scalars[TAU]), 0
    work.has_failed = not (work.sigma > 0 and math.isfinite(work.m + work.y + work.per_e))
    if work.has_failed:
        return
    if work.law_v == BINARY:
        _place_atoms(work, sensor)
    else:
        search(work, sensor)
        for leaf in range(0 if work.has_failed else work.finished):
            cell = work.cells[work.leaves[leaf]]
            piece = sensor.pieces[cell.row - count]
            if not piece.is_coarse:
                _fill(work, sensor.rules[0], cell, cell.row - count, piece.copies)
            elif cell.bound < ceiling(work, min(work.best, work.hope)):
                want(work, sensor, cell.row - count)
    _locate(work, sensor)


@kernel
def _place_atoms(work: Struct, sensor: Piecewise) -> None:
    work.best = NEVER
    for side in range(2):
        alpha = 2.0 * side - 1
        piece, v = piece_at(work, sensor, alpha), alpha * work.sigma
        if sensor.pieces[piece].is_coarse:
            want(work, sensor, piece)
        f = value(_sensed(sensor.pieces[piece], sensor.powers, piece, work.m + v)[0])
        rho = (work.y - f - work.tilt * v) * work.per_e
        if work.law_e != UNIFORM or abs(rho) <= UNIFORM_EDGE:
            _append(work, alpha, rho, 1.0, piece, ATOM)
            work.best = min(work.best, least(costs_at(work, repeated(alpha), repeated(rho), 0.0)))


@kernel
def _append(work: Struct, alpha: float, rho: float, weight: float, piece: int, kind: int) -> None:
    at = work.nodes.count
    work.nodes.alpha[at], work.nodes.rho[at] = alpha, rho
    work.weight[at], work.piece[at], work.kind[at] = weight, piece, kind
    work.nodes.count += 1


@kernel
def _fill(work: Struct, rules: Struct, cell: Struct, piece: int, copies: float) -> None:
    costs, most = cell.costs, ceiling(work, work.best) - thinness(cell.width, cell.length)
    first, last, lowest = PROBES, -1, NEVER
    for j in range(PROBES):
        if costs[j] < most:
            first, last, lowest = min(first, j), j, min(lowest, costs[j])
    if work.nodes.count > MOST_NODES - 2 * MOST_ORDER:
        work.has_failed = True
    if last < 0 or work.has_failed:
        return
    start, stop, degree = 1.0 * first, 1.0 * last, rules.degree
    if first > 0:
        start -= (most - costs[first]) / (costs[first - 1] - costs[first])
    if last < PROBES - 1:
        stop += (most - costs[last]) / (costs[last + 1] - costs[last])
    keep(cell, work.cells[0], start / (PROBES - 1), (stop - start) / (PROBES - 1 - start), degree)
    slant = abs(min(costs[0], most) - min(costs[PROBES - 1], most))
    depth = min((most - lowest) / grain(lowest), work.depth)
    rule = rules.rule_of[_order(work, rules, cell, lowest, slant, depth)]
    nodes, at, order = work.nodes, work.nodes.count, rules.orders[rule]
    for j in range(0, order, WIDTH):
        rho = repeated(cell.rho[0])
        for i in range(1, degree + 1):
            rho += (cell.rho[i] - cell.rho[0]) * load(rules.at_places[rule, i], j)
        store(nodes.rho, at + j, rho)
        store(nodes.alpha, at + j, cell.lo + cell.width * load(rules.places[rule], j))
        store(work.weight, at + j, cell.width * copies * load(rules.weights[rule], j))
    for j in range(at, at + order):
        work.piece[j], work.kind[j] = piece, INNER
    nodes.count += order
    for side in range(2):
        if cell.ends[side] != INNER:
            # The weight of an end is the integral's gain for each unit by which the end moves.
            end, gain = side * degree, (2 * side - 1) * copies
            if cell.ends[side] == END_OF_E:
                rise = cell.rho[end - side + 1] - cell.rho[end - side]
                gain *= -cell.width / (degree * rise) if rise else 0.0
            _append(work, cell.lo + side * cell.width, cell.rho[end], gain, piece, cell.ends[side])


@kernel
def _order(
    work: Struct, rules: Struct, cell: Struct, lowest: float, slant: float, depth: float
) -> int:
    """A Gauss rule's error is ρ⁻²ⁿ times the integrand's growth on Bernstein's ellipse ρ."""
    rise, bend = repeated(0.0), repeated(0.0)
    for k in range(1, rules.degree + 1):
        size = 0.0
        for i in range(1, rules.degree + 1):
            size += rules.to_series[k, i] * (cell.rho[i] - cell.rho[0])
        rise += abs(size) * load(rules.sinh[k], 0)
        bend += abs(size) * (k > 1) * load(rules.cosh[k], 0)
    run, rise = cell.width / 2 * work.fine_v * load(rules.sinh[1], 0), rise * work.fine_e
    stray = max(math.sqrt(2 * lowest) if work.law_e == GAUSSIAN else 0.0, _STRAY)
    growth = (run * run + rise * rise) * 0.5 + stray * bend
    growth += slant / 2 * (load(rules.cosh[1], 0) - 1.0)
    order = least((growth * (1 / grain(lowest)) + depth) * load(rules.per_nat, 0))
    return int(max(order, 0.0)) + 1 if order < MOST_ORDER else MOST_ORDER


@inlined
def _sensed(piece: Struct, powers: Array, at: int, z: float) -> tuple[Dual, float]:
    """f and f′."""
    scale, terms = 2 / (piece.hi - piece.lo), duals(powers)
    t, f, slope = (z - piece.lo) * scale - 1, constant(0.0), 0.0
    for power in range(terms.shape[1] - 1, -1, -1):
        f, slope = f * t + terms[at, power], slope * t + value(f)
    return f, slope * scale


@kernel
def _locate(work: Struct, sensor: Piecewise) -> None:
    """The dual α, ρ, f and weight in α of each node. As θ moves, all but an atom keep their z."""
    scalars, nodes, velocities = duals(work.scalars), work.nodes, duals(sensor.velocities)
    sigma, tilt, per_v = scalars[SIGMA], scalars[TILT], reciprocal(scalars[SIGMA])
    d_m, d_y, d_tau = slopes(scalars[M]), slopes(scalars[Y]), slopes(scalars[TAU])
    for j in range(nodes.count):
        piece, kind, weight = work.piece[j], work.kind[j], work.weight[j]
        v = nodes.alpha[j] * work.sigma - d_m
        f, slope = _sensed(sensor.pieces[piece], sensor.powers, piece, work.m + value(v))
        d_alpha, measure = slopes(v * per_v), per_v * (weight * work.sigma)
        if kind == ATOM:
            v, d_alpha, measure = nodes.alpha[j] * sigma, constant(0.0), constant(weight)
            f += (slopes(v) + d_m) * slope
        d_rho = (d_y - slopes(f + tilt * v) - d_tau * nodes.rho[j]) * work.per_e
        if kind == JUMP:
            measure = velocities[piece, int(weight > 0)] * (weight * value(per_v))
        elif kind >= END_OF_V:
            measure = d_alpha * -weight if kind == END_OF_V else d_rho * weight
        alpha, rho = nodes.alpha[j] + d_alpha, nodes.rho[j] + d_rho
        duals(nodes.dual_alpha)[j], duals(nodes.dual_rho)[j], duals(work.sensed)[j] = alpha, rho, f
        work.spacing[j] = weight * work.sigma * slope if kind == INNER else 0.0
        set_terms(nodes.terms, j, measure, alpha, rho)
