"""The sum itself: the density at one point of the plane, of a cloud of weighted points.

With the nodes as the cloud, that is a sample's likelihood. With the components of the prior as the
cloud, it is the posterior at a node.
"""

import math

from symwiener.numeric.arrays import Array
from symwiener.numeric.compiler import inlined
from symwiener.numeric.laws import LAPLACE_SCALE, UNIFORM_EDGE
from symwiener.numeric.predictor.arguments import WIDTH, Struct
from symwiener.numeric.predictor.cells import cost, pull
from symwiener.numeric.predictor.simd import (
    Dual,
    Lanes,
    as_exponent,
    constant,
    duals,
    in_lane,
    lane,
    larger,
    load,
    repeated,
    slopes,
    smaller,
    store,
    value,
)

M, Y, SIGMA, TAU, TILT = range(5)  # the workspace's `scalars`

_PEAKS = (1 / math.sqrt(2 * math.pi), 0.5 / LAPLACE_SCALE, 0.5 / UNIFORM_EDGE, 0.5)
_EVEN, _ODD = (tuple(1 / math.factorial(k) for k in range(top, 0, -2)) for top in (12, 11))
_ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves the nearest integer, biased, in the last bits


@inlined
def reciprocal(x: Dual) -> Dual:
    inverse = 1 / value(x)
    return (1.0 - slopes(x) * inverse) * inverse


@inlined
def root(x: Dual) -> Dual:
    found = math.sqrt(value(x))
    return found + slopes(x) * (0.5 / found)


@inlined
def log(x: Dual) -> Dual:
    return math.log(value(x)) + slopes(x) * (1 / value(x))


@inlined
def column(rows: Array, t: int) -> Dual:
    found = constant(0.0)
    for row in range(len(rows)):
        found += in_lane(rows[row, t], row)
    return found


@inlined
def set_column(rows: Array, t: int, x: Dual) -> None:
    for row in range(len(rows)):
        rows[row, t] = lane(x, row)


@inlined
def _exp(x: Lanes) -> Lanes:
    """Kept within exp(±300), since rounding alone moves the cost of a far outlier by more."""
    x = smaller(larger(x, -300.0), 300.0)
    rounded = x * (1 / math.log(2)) + _ROUNDER
    rest = x - (rounded - _ROUNDER) * math.log(2)
    square, even, odd = rest * rest, repeated(_EVEN[0]), repeated(_ODD[0])
    for power in range(1, len(_EVEN)):  # two short chains, which run side by side
        even, odd = even * square + _EVEN[power], odd * square + _ODD[power]
    return (1.0 + (odd * rest + even * square)) * as_exponent(rounded)


@inlined
def set_terms(terms: Array, at: int, weight: Dual, alpha: Dual, rho: Dual) -> None:
    """A point's weight, and its value times 1 + ∂α and times 1 + ∂ρ."""
    own, size = duals(terms), value(weight)
    own[at, 0] = weight
    own[at, 1], own[at, 2] = (1.0 + slopes(alpha)) * size, (1.0 + slopes(rho)) * size


@inlined
def pair_with(work: Struct, cloud: Struct, alpha: Dual, rho: Dual) -> None:
    """exp(best − cost) between this point and each of the cloud, and that times each pull."""
    law_v, law_e, best = work.law_v, work.law_e, work.best
    for j in range(0, cloud.count, WIDTH):
        a, r = value(alpha) - load(cloud.alpha, j), value(rho) - load(cloud.rho, j)
        density = _exp(best - (cost(a, law_v) + cost(r, law_e)))
        store(work.pairs[0], j, density)
        store(work.pairs[1], j, density * pull(a, law_v))
        store(work.pairs[2], j, density * pull(r, law_e))


@inlined
def summed(work: Struct, terms: Array, count: int, alpha: Dual, rho: Dual) -> Dual:
    """Σ weight·exp(best − cost), over the pairs that were last made."""
    own, pairs = duals(terms), work.pairs
    total = by_v = by_e = other = other_v = other_e = constant(0.0)
    for j in range(1, count, 2):  # two at a time, so that no sum waits for the one before
        total, other = total + own[j, 0] * pairs[0, j], other + own[j - 1, 0] * pairs[0, j - 1]
        by_v, other_v = by_v + own[j, 1] * pairs[1, j], other_v + own[j - 1, 1] * pairs[1, j - 1]
        by_e, other_e = by_e + own[j, 2] * pairs[2, j], other_e + own[j - 1, 2] * pairs[2, j - 1]
    for j in range(count // 2 * 2, count):
        total, by_v = total + own[j, 0] * pairs[0, j], by_v + own[j, 1] * pairs[1, j]
        by_e += own[j, 2] * pairs[2, j]
    total, by_v, by_e = total + other, by_v + other_v, by_e + other_e
    return total + slopes(by_v + by_e) - slopes(alpha) * value(by_v) - slopes(rho) * value(by_e)


@inlined
def density_at(work: Struct, cloud: Struct, alpha: Dual, rho: Dual) -> Dual:
    pair_with(work, cloud, alpha, rho)
    return summed(work, cloud.terms, cloud.count, alpha, rho)


@inlined
def log_density(work: Struct, total: Dual) -> Dual:
    """Of y, from the sum over the nodes and the centres."""
    if work.has_failed or not value(total) > 0:
        return constant(1.0) * math.nan if work.has_failed else constant(-math.inf)
    peak = _PEAKS[work.law_v] * _PEAKS[work.law_e]
    return log(total * reciprocal(duals(work.scalars)[TAU]) * peak) - work.best
