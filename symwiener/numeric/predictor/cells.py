"""Stretches of the sensor's curve in the plane of α = v/σ and ρ = (y − f(m + v) − tilt·v)/τ.

A cell holds ρ by its Bernstein control points. They bound it, and each split rounds them only in
proportion to the cell's own range, so a spike narrower than the rounding of z is still resolved.
A *cost* is minus the log of the integrand, from its greatest possible value.
"""

import math

from symwiener.numeric.compiler import inlined, kernel
from symwiener.numeric.laws import LAPLACE_SCALE, UNIFORM_EDGE
from symwiener.numeric.predictor.arguments import (
    GAUSSIAN,
    LAPLACE,
    PROBES,
    UNIFORM,
    WIDTH,
    Struct,
)
from symwiener.numeric.predictor.simd import (
    Lanes,
    lane,
    larger,
    least,
    load,
    magnitude,
    repeated,
    rough_log,
    shifted,
    sign,
    smaller,
    store,
    up_to,
)

NEVER = 1e290  # the cost of what cannot happen
# An end of a panel is a node of no weight, since the integral changes if the end moves.
INNER, ATOM, JUMP, END_OF_V, END_OF_E = range(5)
_ROUNDING = 1e-14  # of a cost


@inlined
def cost(a: Lanes, law: int) -> Lanes:
    """Of a law, within its support."""
    if law == GAUSSIAN:
        return a * a * 0.5
    return magnitude(a) * (1 / LAPLACE_SCALE) if law == LAPLACE else repeated(0.0)


@inlined
def pull(a: Lanes, law: int) -> Lanes:
    """The derivative of the cost."""
    if law == GAUSSIAN:
        return a
    return sign(a) * (1 / LAPLACE_SCALE) if law == LAPLACE else repeated(0.0)


@inlined
def grain(level: float) -> float:
    """The least change that counts in a cost of this size: one nat, unless that is rounded away."""
    return 1 + _ROUNDING * max(level, 0.0)


@inlined
def thinness(width: float, length: float) -> float:
    """What a narrow cell adds to a cost, since a spike holds little mass.

    That of a short cell is for a unit of length, since many like it may lie side by side.
    """
    share = width / min(length, 1.0)
    return -rough_log(share) if share < 1 else 0.0


@inlined
def least_cost(work: Struct, lo: float, width: float, low: float, high: float) -> float:
    """A bound over all the centres, for a curve within this range of α and of ρ."""
    if work.law_e == UNIFORM and (low >= UNIFORM_EDGE or high <= -UNIFORM_EDGE):
        return NEVER
    centres, found = work.centres, repeated(NEVER)
    for k in range(0, centres.count, WIDTH):
        alpha, rho = load(centres.alpha, k), load(centres.rho, k)
        a = larger(larger(lo - alpha, alpha - (lo + width)) - work.half_v, 0.0)
        r = larger(larger(low - rho, rho - high) - work.half_e, 0.0)
        found = smaller(load(centres.cost, k) + cost(a, work.law_v) + cost(r, work.law_e), found)
    return least(found)


@kernel
def tangent_cost(work: Struct, cell: Struct, rise: float) -> float:
    """A bound from the cost's tangent plane, which is far closer for an outlier."""
    centres, found = work.centres, repeated(NEVER)
    for k in range(0, centres.count, WIDTH):
        a = cell.lo + cell.width / 2 - load(centres.alpha, k)
        r = cell.rho[0] + rise / 2 - load(centres.rho, k)
        by_v, by_e = pull(a, work.law_v), pull(r, work.law_e)
        fall = magnitude(by_v * cell.width + by_e * rise) * 0.5
        fall += magnitude(by_v) * work.half_v + magnitude(by_e) * (cell.bulge + work.half_e)
        here = load(centres.cost, k) + cost(a, work.law_v) + cost(r, work.law_e)
        found = smaller(larger(here * (1 - _ROUNDING) - fall, 0.0), found)
    return least(found)


@inlined
def costs_at(work: Struct, alpha: Lanes, rho: Lanes, side: float) -> Lanes:
    """From the likeliest centre. A `side` of -1 or 1 takes the best or the worst of its box."""
    centres, found = work.centres, repeated(NEVER)
    for k in range(centres.count):
        a = larger(magnitude(alpha - centres.alpha[k]) + side * work.half_v, 0.0)
        r = larger(magnitude(rho - centres.rho[k]) + side * work.half_e, 0.0)
        found = smaller(centres.cost[k] + cost(a, work.law_v) + cost(r, work.law_e), found)
    return found


@inlined
def at_probes(rules: Struct, cell: Struct, first: int) -> Lanes:
    """ρ."""
    rho = repeated(0.0)
    for i in range(rules.degree + 1):
        rho += cell.rho[i] * load(rules.at_probes[i], first)
    return rho


@kernel
def probe(work: Struct, rules: Struct, cell: Struct) -> tuple[float, float]:
    """Fill in the cell's costs. Gives their range, and the least that every sample attains."""
    low, high, sure = repeated(NEVER), repeated(0.0), repeated(NEVER)
    for j in range(0, PROBES, WIDTH):
        alpha, rho = cell.lo + cell.width * load(rules.probes, j), at_probes(rules, cell, j)
        costs = costs_at(work, alpha, rho, -1.0)
        store(cell.costs, j, costs)
        low, high = smaller(costs, low), larger(costs, high)
        is_box = work.half_v + work.half_e > 0
        sure = smaller(costs_at(work, alpha, rho, 1.0) if is_box else costs, sure)
    return -least(0.0 - high) - least(low), least(sure)


@inlined
def split(cell: Struct, right: Struct, t: float, degree: int) -> None:
    """De Casteljau's algorithm, which leaves the part before `t` in the cell."""
    low, high = load(cell.rho, 0), load(cell.rho, WIDTH)
    for level in range(1, degree + 1):
        low += up_to(shifted(low, high) - low, degree - level) * t
        high += up_to(shifted(high, high) - high, degree - level - WIDTH) * t
        cell.rho[level] = lane(low, 0)
    store(right.rho, 0, low)
    store(right.rho, WIDTH, high)
    right.lo, right.width, right.row = cell.lo + t * cell.width, (1 - t) * cell.width, cell.row
    right.ends[0], right.ends[1] = INNER, cell.ends[1]
    cell.width, cell.ends[1] = t * cell.width, INNER


@kernel
def keep(cell: Struct, spare: Struct, start: float, share: float, degree: int) -> None:
    """Cut off what lies before `start`, and keep this share of the rest."""
    if start > 0:
        split(cell, spare, start, degree)
        cell.lo, cell.width = spare.lo, spare.width
        cell.ends[0], cell.ends[1] = INNER, spare.ends[1]
        for i in range(0, 2 * WIDTH, WIDTH):
            store(cell.rho, i, load(spare.rho, i))
    if share < 1:
        split(cell, spare, share, degree)


@kernel
def crossing(cell: Struct, spare: Struct, law: int, degree: int) -> tuple[float, float]:
    """Where ρ passes a cusp or an end of the law of e, and that level. Zero if it passes none.

    Unless ρ is monotone, the answer is the middle and NaN.
    """
    rho, low, high, rises, falls = cell.rho, cell.rho[0], cell.rho[0], False, False
    for i in range(1, degree + 1):
        low, high, step = min(low, rho[i]), max(high, rho[i]), rho[i] - rho[i - 1]
        rises, falls = rises or step > 0, falls or step < 0
    level = UNIFORM_EDGE if law == UNIFORM else 0.0
    level = level if low < level < high else -level
    if not low < level < high or high - low < 1e-12:
        return 0.0, 0.0
    if rises and falls:
        return 0.5, math.nan
    lo, hi, t = 0.0, 1.0, (level - rho[0]) / (rho[degree] - rho[0])
    for _ in range(60):  # Newton's method, within a bracket
        for i in range(degree + 1):
            spare.rho[i] = rho[i] - level
        for terms in range(degree, 1, -1):
            for i in range(terms):
                spare.rho[i] += t * (spare.rho[i + 1] - spare.rho[i])
        rise = spare.rho[1] - spare.rho[0]
        excess = spare.rho[0] + t * rise
        lo, hi = (lo, t) if (excess > 0) == rises else (t, hi)
        step = excess / (degree * rise)
        if abs(step) < 1e-9 * min(t, 1 - t):
            return t - step, level
        t = t - step if lo < t - step < hi else (lo + hi) / 2
    return t, level
