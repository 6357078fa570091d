"""The measurement update of the 2018 paper, as a sum over the nodes of one integral.

Given v and y, e is known too, and the state of each component is Gaussian again. The components
that share a node are merged, so the nodes are the next mixture. That is exact if v and e are the
whole state. Otherwise it keeps the mean of the rest at each node, and its overall covariance.
"""

import math

from symwiener.numeric.arrays import Array
from symwiener.numeric.laws import LAPLACE_SCALE, UNIFORM_EDGE
from symwiener.numeric.predictor.arguments import (
    BINARY,
    GAUSSIAN,
    LAPLACE,
    Mixture,
    Piecewise,
    Precision,
    StateSpace,
    Workspace,
)
from symwiener.numeric.predictor.compiler import finite_kernel, inlined, kernel
from symwiener.numeric.predictor.mixture import (
    COUNT,
    STATES,
    WIDEST,
    add_products,
    blur,
    condition,
    variances,
)
from symwiener.numeric.predictor.nodes import (
    ALPHA,
    ATOM,
    COST,
    END_OF_E,
    END_OF_V,
    INNER,
    JUMP,
    KIND,
    NEVER,
    PIECE,
    PLACE,
    RHO,
    SHARE,
    WEIGHT,
    Integrand,
    cost,
    least_cost,
    piece_at,
    place_nodes,
    polynomial,
    residual,
)

# Rows of the workspace's `points` after ALPHA and RHO, of its `vectors`, and of its `scalars`.
V, SENSED, MEASURE, SUM, SPACING = range(2, 7)
ROW_V, ROW_E, GAIN_V, GAIN_E, SPARE = range(5)
SIGMA, TAU, TOTAL, M, Y, LOG = range(6)

_PEAKS = (1 / math.sqrt(2 * math.pi), 0.5 / LAPLACE_SCALE, 0.5 / UNIFORM_EDGE, 0.5)


@kernel
def update(
    belief: Mixture,
    space: StateSpace,
    sensor: Piecewise,
    precision: Precision,
    work: Workspace,
    finer: float,
) -> None:
    """Take in the M and Y of `work.scalars`, and leave log p(y | past) in its LOG.

    With y missing, the belief is only laid on new nodes, `finer` times as dense as usual.
    """
    scalars, duals = work.scalars, len(belief.cov)
    g = _integrand(belief, space, work, finer)
    count, best = -1, 0.0
    if g.law_v == BINARY:
        count, best = _place_atoms(g, sensor, work)
    elif 0 < g.per_v < math.inf and g.per_e < math.inf:
        count, best = place_nodes(g, sensor, precision, work)
    if count > 0:
        _locate(g, space, sensor, work, count)
        _sum_pairs(g, belief, work, count, min(best, 1e15))
    if count <= 0 or not _merge(g, belief, work, count, precision.depth):
        for d in range(duals):
            scalars[LOG, d] = -math.inf if count >= 0 and d == 0 else math.nan
        return
    if not g.per_e:
        scalars[LOG, 0] = 0
        return
    log = math.log(scalars[TOTAL, 0] * _PEAKS[g.law_v] * _PEAKS[g.law_e] * g.per_e) - best
    scalars[LOG, 0] = log + (math.log(g.per_v) if g.law_v != BINARY else 0.0)
    if space.has_faint_e and belief.coarseness[1] < 0:  # on a flat, y has a mass and no density
        scalars[LOG, 0] -= math.log(_PEAKS[GAUSSIAN] * g.per_e)
    for d in range(1, duals):
        scalars[LOG, d] = scalars[TOTAL, d] / scalars[TOTAL, 0] - scalars[TAU, d] * g.per_e
        scalars[LOG, d] -= scalars[SIGMA, d] * g.per_v if g.law_v != BINARY else 0.0


@kernel
def _integrand(belief: Mixture, space: StateSpace, work: Workspace, finer: float) -> Integrand:
    """Condition each component on v and on e, and put its centre in the plane of α and ρ."""
    vectors, scalars, centres = work.vectors, work.scalars, work.centres
    share, fine_v, fine_e = 0.0, 1.0, 1.0
    for axis in range(2):
        # Components must overlap, and so must those that the nodes of this sample will become.
        at = space.at_e * axis
        within, between = variances(belief, vectors[axis])
        needed = max(belief.coarseness[axis] * between, (within + between) / WIDEST**2)
        if needed > within:
            share, within = max(share, min((needed - within) / between, 1.0)), needed
        following = space.disturbance[0, at, at] / max(space.transition[0, at, at] ** 2, 1.0)
        fine = math.sqrt(within / max(following, (within + between) / WIDEST**2))
        fine_v, fine_e = (fine_v, max(fine, 1.0)) if axis else (max(fine, 1.0), fine_e)
    if share:
        blur(belief, share, vectors[SPARE])
    count, is_measured = belief.sizes[COUNT], not math.isnan(scalars[Y, 0])
    condition(belief, vectors[ROW_V], vectors[GAIN_V], scalars[SIGMA], centres[ALPHA])
    per_v, per_e, heaviest = 1 / scalars[SIGMA, 0], 0.0, 0.0
    if is_measured:
        condition(belief, vectors[ROW_E], vectors[GAIN_E], scalars[TAU], centres[RHO])
        per_e = 1 / scalars[TAU, 0]
    for d in range(len(belief.cov)):
        sigma, tau = (scalars[SIGMA, d], scalars[TAU, d]) if d else (0.0, 0.0)
        for k in range(count):
            centres[ALPHA, d, k] = (centres[ALPHA, d, k] - sigma * centres[ALPHA, 0, k]) * per_v
            rho = (centres[RHO, d, k] - tau * centres[RHO, 0, k]) * per_e
            centres[RHO, d, k] = rho if is_measured else 0.0
    for k in range(count):
        heaviest = max(heaviest, belief.weights[0, k])
    for k in range(count):
        centres[COST, 0, k] = min(math.log(heaviest / belief.weights[0, k]), NEVER)
    # While a free response adds to v, their sum is taken for Gaussian.
    law_v = space.law_v if belief.sizes[STATES] == space.at_free else GAUSSIAN
    y, law_e = (scalars[Y, 0], space.law_e) if is_measured else (0.0, GAUSSIAN)
    tilt, fine_v = vectors[GAIN_V, 0, space.at_e], fine_v * finer
    return Integrand(scalars[M, 0], y, tilt, per_v, per_e, fine_v, fine_e, law_v, law_e, count)


@kernel
def _place_atoms(g: Integrand, sensor: Piecewise, work: Workspace) -> tuple[int, float]:
    count, best, nodes = 0, NEVER, work.nodes
    for side in range(2):
        v = (2 * side - 1) / g.per_v
        piece = piece_at(sensor, g.m + v)
        here = least_cost(g, work.centres, v, 0.0, residual(g, sensor, piece, v), 0.0)
        if here < NEVER:
            nodes[PLACE, count], nodes[WEIGHT, count] = v, 1.0
            nodes[PIECE, count], nodes[KIND, count] = piece, ATOM
            count, best = count + 1, min(best, here)
    return count, best


@kernel
def _locate(
    g: Integrand, space: StateSpace, sensor: Piecewise, work: Workspace, count: int
) -> None:
    """The dual α, ρ, v, f and weight of each node. As θ moves, all but an atom keep their z."""
    points, scalars, nodes = work.points, work.scalars, work.nodes
    for j in range(count):
        v, piece, kind = nodes[PLACE, j], int(nodes[PIECE, j]), nodes[KIND, j]
        f, slope = polynomial(sensor, piece, 0, g.m + v)
        alpha, rho, weight = v * g.per_v, (g.y - f - g.tilt * v) * g.per_e, nodes[WEIGHT, j]
        points[ALPHA, 0, j], points[RHO, 0, j], points[V, 0, j] = alpha, rho, v
        points[SENSED, 0, j], points[MEASURE, 0, j] = f, weight if kind <= ATOM else 0.0
        points[SPACING, 0, j] = weight * slope if kind == INNER else 0.0
        for d in range(1, len(work.means)):
            dv = alpha * scalars[SIGMA, d] if kind == ATOM else -scalars[M, d]
            df = slope * (dv + scalars[M, d])
            if sensor.coefficients.shape[1] > 1:
                df += polynomial(sensor, piece, d, g.m + v)[0]
            d_alpha = (dv - alpha * scalars[SIGMA, d]) * g.per_v
            tilted = work.vectors[GAIN_V, d, space.at_e] * v + g.tilt * dv
            d_rho = (scalars[Y, d] - df - tilted - rho * scalars[TAU, d]) * g.per_e
            velocity = 0.0
            if kind == JUMP:
                velocity = sensor.velocities[piece + (weight > 0), d]
            elif kind == END_OF_V:
                velocity = -d_alpha / g.per_v
            elif kind == END_OF_E:
                velocity = d_rho / (slope * g.per_e)
            points[ALPHA, d, j], points[RHO, d, j], points[V, d, j] = d_alpha, d_rho, dv
            points[SENSED, d, j], points[MEASURE, d, j] = df, weight * velocity


@inlined
def _exp(x: float) -> float:
    """To 1e-12 for |x| < 60, by arithmetic alone, which a processor does for several at once."""
    t = min(max(x, -200.0), 200.0) / 1024
    value = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * (1 / 720))))))
    for _ in range(10):
        value *= value
    return value


@inlined
def _pull(a: float, law: int) -> float:
    """The derivative of the cost."""
    if law == GAUSSIAN:
        return a
    return math.copysign(1 / LAPLACE_SCALE, a) if law == LAPLACE else 0.0


@finite_kernel
def _sum_pairs(g: Integrand, belief: Mixture, work: Workspace, count: int, best: float) -> None:
    """At each node, sum the components' densities, and those times any hidden part of the mean."""
    points, centres, means, hidden = work.points, work.centres, belief.means, work.flags[1:]
    duals, states, any_hidden = len(means), belief.sizes[STATES], False
    # Spare nodes of no weight fill the last vector of the processor, which saves a slower loop.
    for j in range(count, (count + 7) // 8 * 8):
        for d in range(duals):
            points[ALPHA, d, j] = points[RHO, d, j] = points[MEASURE, d, j] = 0
    count = (count + 7) // 8 * 8
    density, pull_v, pull_e = work.pairs[0], work.pairs[1], work.pairs[2]
    term, plain = work.pairs[3], work.pairs[4]
    for i in range(states):
        hidden[i] = 0
        for d in range(duals):
            for k in range(g.components):
                hidden[i] |= means[d, i, k] != 0
            for j in range(count):
                work.means[d, i, j] = points[SUM, d, j] = 0
        any_hidden |= hidden[i] != 0
    for k in range(g.components):
        weight, alpha, rho = belief.weights[0, k], centres[ALPHA, 0, k], centres[RHO, 0, k]
        for j in range(count):
            a, r = points[ALPHA, 0, j] - alpha, points[RHO, 0, j] - rho
            density[j] = best - cost(a, g.law_v) - cost(r, g.law_e)
            pull_v[j], pull_e[j] = _pull(a, g.law_v), _pull(r, g.law_e)
        for j in range(count):
            density[j] = _exp(density[j])
            plain[j] = weight * density[j]
        for d in range(duals):
            moved, own = weight if d else 0.0, belief.weights[d, k]
            alpha, rho, total = centres[ALPHA, d, k], centres[RHO, d, k], points[SUM, d]
            alphas, rhos = points[ALPHA, d], points[RHO, d]
            for j in range(count):
                rise = pull_v[j] * (alphas[j] - alpha) + pull_e[j] * (rhos[j] - rho)
                term[j] = density[j] * (own - moved * rise)
                total[j] += term[j]
            if any_hidden:
                share, is_slope = 0.0, 1.0 * (d > 0)
                for j in range(count):
                    share += term[j] * points[MEASURE, 0, j]
                    share += is_slope * plain[j] * points[MEASURE, d, j]
                centres[SHARE, d, k] = share
                for i in range(states):
                    mean, slope, total = means[0, i, k], is_slope * means[d, i, k], work.means[d, i]
                    for j in range(count if hidden[i] else 0):
                        total[j] += term[j] * mean + plain[j] * slope


@kernel
def _normalise(weights: Array, count: int, total: Array) -> None:
    for d in range(len(weights)):
        slope, scale = total[d] if d else 0.0, 1 / total[0]
        for k in range(count):
            weights[d, k] = (weights[d, k] - slope * weights[0, k]) * scale


@kernel
def _merge(g: Integrand, belief: Mixture, work: Workspace, count: int, depth: float) -> bool:
    """Make the nodes the new components. False if the sample is impossible."""
    points, total, hidden, sums = work.points, work.scalars[TOTAL], work.flags[1:], work.means
    weights, duals, states = belief.weights, len(belief.cov), belief.sizes[STATES]
    for d in range(duals):
        total[d] = 0
        for j in range(count):
            weights[d, j] = points[MEASURE, 0, j] * points[SUM, d, j]
            weights[d, j] += points[MEASURE, d, j] * points[SUM, 0, j] if d else 0.0
            total[d] += weights[d, j]
    if not total[0] > 0:
        return False
    _normalise(weights, count, total)
    _normalise(work.centres[SHARE], g.components, total)
    for i in range(states):
        for d in range(duals if hidden[i] else 0):
            for j in range(count):
                moved = sums[0, i, j] * points[SUM, d, j] if d else 0.0
                sums[d, i, j] = (sums[d, i, j] - moved) / (points[SUM, 0, j] + 1e-300)
    for i in range(states):
        for j in range(states):
            if hidden[i] and hidden[j]:  # the spread of the components that meet at a node
                add_products(belief.cov, i, j, 1.0, work.centres[SHARE], belief.means, g.components)
                add_products(belief.cov, i, j, -1.0, weights, sums, count)
    _measure_spacing(belief, work, count)
    _to_components(g, belief, work, count, depth)
    return True


@kernel
def _measure_spacing(belief: Mixture, work: Workspace, count: int) -> None:
    """The coarseness in v and in f. That in f is negative if the nodes lie on a flat."""
    points, weights, flat = work.points, belief.weights, 0.0
    for axis in range(2):
        mean = square = spacing = flat = 0.0
        for j in range(count):
            value = points[V + axis, 0, j] - points[V + axis, 0, count // 2]
            gap = points[SPACING if axis else MEASURE, 0, j]
            mean, square = mean + weights[0, j] * value, square + weights[0, j] * value * value
            spacing, flat = spacing + weights[0, j] * gap * gap, flat + weights[0, j] * (gap == 0)
        belief.coarseness[axis] = spacing / (max(square - mean * mean, spacing) + 1e-300)
    if flat > 0.5:
        belief.coarseness[1] = -1


@kernel
def _to_components(
    g: Integrand, belief: Mixture, work: Workspace, count: int, depth: float
) -> None:
    """Each node that is not negligible gets the mean of the state, given its v and e."""
    points, vectors, tau = work.points, work.vectors, work.scalars[TAU]
    densest, kept = 0.0, 0
    for j in range(count):
        densest = max(densest, points[SUM, 0, j])
    floor = densest * math.exp(-depth)
    for j in range(count):
        if points[SUM, 0, j] < floor:
            continue
        v, e = points[V, 0, j], points[RHO, 0, j] * tau[0]
        for d in range(len(belief.cov)):
            de = points[RHO, d, j] * tau[0] + (points[RHO, 0, j] * tau[d] if d else 0.0)
            for i in range(belief.sizes[STATES]):
                mean = work.means[d, i, j] + vectors[GAIN_V, 0, i] * points[V, d, j]
                mean += vectors[GAIN_V, d, i] * v if d else 0.0
                if g.per_e:
                    mean += vectors[GAIN_E, 0, i] * de + (vectors[GAIN_E, d, i] * e if d else 0.0)
                belief.means[d, i, kept] = mean
            belief.weights[d, kept] = belief.weights[d, j]
            points[SENSED, d, kept] = points[SENSED, d, j]
        points[SPACING, 0, kept] = points[SPACING, 0, j]
        kept += 1
    belief.sizes[COUNT] = kept
