"""The cells of the curve that hold one sample's integral, by branch and bound.

Each component of the prior is a centre in the plane. The likeliest cell is split first, until it is
short, smooth and tame, and any cell that provably holds under exp(-depth) of the best is dropped.
"""

import math

from symwiener.numeric.arrays import Array
from symwiener.numeric.compiler import inlined, kernel
from symwiener.numeric.laws import LAPLACE_SCALE, UNIFORM_EDGE
from symwiener.numeric.predictor.arguments import (
    GAUSSIAN,
    LAPLACE,
    MOST_NODES,
    PROBES,
    UNIFORM,
    WIDTH,
    Piecewise,
    Struct,
)
from symwiener.numeric.predictor.cells import (
    END_OF_E,
    END_OF_V,
    INNER,
    JUMP,
    NEVER,
    at_probes,
    crossing,
    grain,
    keep,
    least_cost,
    probe,
    split,
    tangent_cost,
    thinness,
)
from symwiener.numeric.predictor.simd import least, load, repeated, smaller, square_root, store

_LONGEST = 60.0  # deviations in a cell at its steepest, so that its probes are at most four apart
_STEEPEST = 512.0  # the range of the cost on a cell
_USUAL = 8.0  # the cost that the first sweep allows for
_SORTED = 16  # cells at the top of the stack


@kernel
def join_ranges(sensor: Piecewise) -> None:
    tree = sensor.tree
    for row in range(len(sensor.pieces) - 1, 0, -1):
        for low in range(0, 4, 2):
            tree[row, low] = min(tree[2 * row, low], tree[2 * row + 1, low])
            tree[row, low + 1] = max(tree[2 * row, low + 1], tree[2 * row + 1, low + 1])


@inlined
def ceiling(work: Struct, best: float) -> float:
    """The cost past which nothing matters."""
    return min(best + work.depth * grain(best), NEVER)


@inlined
def piece_at(work: Struct, sensor: Piecewise, alpha: float) -> int:
    lo, hi = 0, len(sensor.pieces)
    while hi - lo > 1:
        middle = (lo + hi) // 2
        is_before = sensor.pieces[middle].lo - work.m <= alpha * work.sigma
        lo, hi = (middle, hi) if is_before else (lo, middle)
    return lo


@kernel
def want(work: Struct, sensor: Piecewise, piece: int) -> None:
    sensor.is_wanted[piece] = work.is_unsure = True
    work.has_failed |= sensor.pieces[piece].is_core


@kernel
def search(work: Struct, sensor: Piecewise) -> None:
    """List the `leaves`. The range of v grows whenever what lies beyond it may be the likeliest."""
    centres = work.centres
    for k in range(centres.count, centres.count + WIDTH):
        centres.alpha[k], centres.rho[k], centres.cost[k] = 0.0, 0.0, NEVER
    work.best = work.hope = NEVER
    work.used, work.stacked, work.finished = 1, 0, 0  # the first cell is a spare
    budget, count = _USUAL + work.depth, len(sensor.pieces)
    law = work.law_e if work.law_e != UNIFORM else GAUSSIAN  # whose ends are then found exactly
    work.band[0], work.band[1] = _reach(work, centres.rho, work.half_e, law, budget)
    lo, hi = _reach(work, centres.alpha, work.half_v, work.law_v, budget)
    _open_between(work, sensor, lo, hi)
    while not work.has_failed:
        index = work.stack[work.stacked - 1] if work.stacked else 0
        cell, needed = work.cells[index], ceiling(work, min(work.best, work.hope))
        if budget < needed and (not index or cell.bound > 4 * budget):
            budget = min(budget * budget, needed)
            below, above = _reach(work, centres.alpha, work.half_v, work.law_v, budget)
            _open_between(work, sensor, below, lo)
            _open_between(work, sensor, hi, above)
            lo, hi = below, above
            continue
        if not index:
            break
        work.stacked -= 1
        if cell.bound >= ceiling(work, work.best):
            continue
        if cell.row < count:
            for row in range(2 * cell.row, 2 * cell.row + 2):
                _open(work, sensor, row, cell.limits[0], cell.limits[1])
        elif sensor.pieces[cell.row - count].is_coarse or not _divide(work, sensor.rules[0], index):
            work.leaves[work.finished] = index
            work.finished += 1
        work.has_failed |= work.used > MOST_NODES - 200


@inlined
def _reach(
    work: Struct, places: Array, half: float, law: int, budget: float
) -> tuple[float, float]:
    """The range of α, or of ρ, in which it alone costs less."""
    if law == UNIFORM:
        return -UNIFORM_EDGE, UNIFORM_EDGE
    lo, hi = repeated(math.inf), repeated(math.inf)
    for k in range(0, work.centres.count, WIDTH):
        left = budget - load(work.centres.cost, k)
        reach = square_root(left * 2.0) if law == GAUSSIAN else left * LAPLACE_SCALE
        lo, hi = smaller(load(places, k) - reach, lo), smaller(0.0 - load(places, k) - reach, hi)
    return least(lo) - half, half - least(hi)


@kernel
def _open_between(work: Struct, sensor: Piecewise, lo: float, hi: float) -> None:
    if not lo < hi:
        return
    count = len(sensor.pieces)
    first, last = count + piece_at(work, sensor, lo), count + piece_at(work, sensor, hi) + 1
    while first < last:  # the fewest rows of the tree that hold these pieces
        if first % 2:
            _open(work, sensor, first, lo, hi)
        if last % 2:
            _open(work, sensor, last - 1, lo, hi)
        first, last = (first + 1) // 2, last // 2


@kernel
def _open(work: Struct, sensor: Piecewise, row: int, lo: float, hi: float) -> None:
    """A cell for the part of this row of the tree that lies between `lo` and `hi`."""
    tree, rules, index, per_v = sensor.tree, sensor.rules[0], work.used, 1 / work.sigma
    start, stop = (tree[row, 0] - work.m) * per_v, (tree[row, 1] - work.m) * per_v
    if start >= hi or stop <= lo:
        return
    cell, at, tilt = work.cells[index], row - len(sensor.pieces), work.tilt * work.sigma
    work.used += 1
    cell.row, cell.lo, cell.width = row, start, (tree[row, 1] - tree[row, 0]) * per_v
    is_exact = at >= 0 and not sensor.pieces[at].is_coarse
    if at >= 0:
        piece = sensor.pieces[at]
        for i in range(rules.degree + 1):
            alpha = stop if i == rules.degree else start + cell.width * rules.fractions[i]
            cell.rho[i] = (work.y - piece.controls[i] - tilt * alpha) * work.per_e
        for side in range(2):
            cell.ends[side] = JUMP if piece.jumps[side] else INNER
            if not is_exact:  # its ends show how good its inside may be
                alpha, rho = stop if side else start, cell.rho[side * rules.degree]
                if work.law_v != UNIFORM:
                    work.hope = min(work.hope, least_cost(work, alpha, 0.0, rho, rho))
    if start < lo or stop > hi:
        inner = max(start, lo)
        if is_exact:
            share = (hi - inner) / (stop - inner)
            keep(cell, work.cells[0], (inner - start) / cell.width, share, rules.degree)
        cell.lo, cell.width = inner, min(stop, hi) - inner
    if work.law_v == UNIFORM:
        cell.ends[0] = END_OF_V if start <= lo else cell.ends[0]
        cell.ends[1] = END_OF_V if stop >= hi else cell.ends[1]
    if is_exact:
        _measure(work, rules, index)
        return
    cell.limits[0], cell.limits[1] = lo, hi
    near, far = tilt * cell.lo, tilt * (cell.lo + cell.width)
    low = (work.y - tree[row, 3] - max(near, far)) * work.per_e
    high = (work.y - tree[row, 2] - min(near, far)) * work.per_e
    cell.bound = least_cost(work, cell.lo, cell.width, low, high)
    _push(work, index)


@kernel
def _measure(work: Struct, rules: Struct, index: int) -> None:
    """Find the length of a cell and the bound on its cost, and stack it."""
    cell, degree = work.cells[index], rules.degree
    rho = cell.rho
    low, high, step, bulge, rise = rho[0], rho[0], 0.0, 0.0, rho[degree] - rho[0]
    for i in range(1, degree + 1):
        low, high, step = min(low, rho[i]), max(high, rho[i]), max(step, abs(rho[i] - rho[i - 1]))
        bulge = max(bulge, abs(rho[i] - rho[0] - rise * rules.fractions[i]))
    cell.length, cell.bulge = max(cell.width * work.fine_v, step * degree * work.fine_e), bulge
    cell.bound = least_cost(work, cell.lo, cell.width, low, high)
    if _STEEPEST < cell.bound < NEVER:
        cell.bound = max(cell.bound, tangent_cost(work, cell, rise))
    cell.bound += thinness(cell.width, cell.length)
    _push(work, index)


@inlined
def _push(work: Struct, index: int) -> None:
    bound, at = work.cells[index].bound, work.stacked
    if bound < ceiling(work, work.best):
        while at > max(work.stacked - _SORTED, 0) and work.cells[work.stack[at - 1]].bound < bound:
            work.stack[at] = work.stack[at - 1]
            at -= 1
        work.stack[at] = index
        work.stacked += 1


@kernel
def _cut(work: Struct, rules: Struct, cell: Struct) -> float:
    """Where to split a long cell: at the edge of the band if much lies outside it, or halfway.

    This closes in on a spike as fast as Newton's method, and seldom cuts one in two.
    """
    rho, last, margin = cell.costs, PROBES - 1, cell.bulge / 32  # for the curve between the probes
    for j in range(0, PROBES, WIDTH):
        store(rho, j, at_probes(rules, cell, j))
    before = after = 0.0
    for end in range(0, PROBES, last):
        side = 1.0 if rho[end] > work.band[1] else -1.0
        level, outside = work.band[int(side > 0)] + side * margin, 0.0
        excess = side * (rho[end] - level)
        for j in range(1, PROBES if excess > 0 else 0):
            previous, excess = excess, side * (rho[abs(end - j)] - level)
            if excess <= 0:
                outside = (j - excess / (excess - previous)) / last
                break
        before, after = after, outside
    if not 1 / PROBES < max(before, after) < 1:
        return 0.5
    # A sliver at the far end would inherit the rounding of the whole cell.
    return min(before, 1 - 1 / 256) if before > after else max(1 - after, 1e-6)


@kernel
def _divide(work: Struct, rules: Struct, index: int) -> bool:
    """Split a cell, unless one Gauss rule can serve it."""
    cell, right, degree = work.cells[index], work.cells[work.used], rules.degree
    t, level, lo, width = 0.0, math.nan, cell.lo, cell.width
    has_cusp = work.law_v == LAPLACE and lo < 0 < lo + width
    if has_cusp:
        t = -lo / width
    elif not cell.length <= _LONGEST * grain(cell.bound):
        t = _cut(work, rules, cell)
    elif work.law_e != GAUSSIAN:
        t, level = crossing(cell, right, work.law_e, degree)
    if t == 0:
        spread, sure = probe(work, rules, cell)
        if spread <= _STEEPEST * grain(sure):
            work.best = min(work.best, sure + thinness(width, 1.0))
            return False
        t, level = 0.5, math.nan
    split(cell, right, t, degree)
    if has_cusp:
        cell.width, right.lo, right.width = -lo, 0.0, lo + width
    if not math.isnan(level):
        cell.rho[degree] = right.rho[0] = level
        cell.ends[1] = right.ends[0] = END_OF_E if work.law_e == UNIFORM else INNER
    work.used += 1
    _measure(work, rules, index)
    _measure(work, rules, work.used - 1)
    return True
