"""The measurement update of the 2018 paper, as a sum over the nodes of one integral.

Given v and y, e is known too, and the state of each component is Gaussian again. The components
that share a node are merged, so the nodes are the next mixture. That is exact if v and e are the
whole state. Otherwise it keeps the mean of the rest at each node, and its overall covariance.
"""

import math

from symwiener.numeric.compiler import inlined, kernel
from symwiener.numeric.predictor.arguments import (
    GAUSSIAN,
    Beliefs,
    Mixture,
    Piecewise,
    StateSpace,
    Struct,
)
from symwiener.numeric.predictor.cells import INNER, NEVER
from symwiener.numeric.predictor.integral import (
    SIGMA,
    TAU,
    TILT,
    Y,
    density_at,
    log_density,
    reciprocal,
    root,
    set_terms,
    summed,
)
from symwiener.numeric.predictor.mixture import (
    COUNT,
    STATES,
    WIDEST,
    blur,
    condition,
    product_sum,
    variances,
)
from symwiener.numeric.predictor.nodes import place_nodes
from symwiener.numeric.predictor.simd import Dual, constant, duals, is_zero, rough_log, value

ROW_V, ROW_E, GAIN_V, GAIN_E, SPARE = range(5)  # the `vectors` of the beliefs


@inlined
def update(
    belief: Mixture, space: StateSpace, sensor: Piecewise, own: Beliefs, work: Struct, finer: float
) -> Dual:
    """Take in the M and Y of the workspace's `scalars`, and give log p(y | past).

    With y missing, the belief is only laid on new nodes, `finer` times as dense as usual.
    """
    is_measured = not math.isnan(work.scalars[Y, 0])
    _overlap(belief, space, own, work)
    _to_plane(belief, space, own, work, is_measured)
    work.fine_v *= finer
    place_nodes(work, sensor)
    total = _weigh_nodes(belief, own, work)
    if work.has_failed or not value(total) > 0:
        return log_density(work, total)
    _merge(belief, own, work, reciprocal(total))
    _measure_spacing(belief, work)
    _to_components(belief, own, work, is_measured)
    if not is_measured:
        return constant(0.0)
    if space.has_faint_e and belief.coarseness[1] < 0:  # on a flat, y has a mass and no density
        total *= math.sqrt(2 * math.pi) / work.per_e
    return log_density(work, total)


@inlined
def _overlap(belief: Mixture, space: StateSpace, own: Beliefs, work: Struct) -> None:
    """Components must overlap, and so must those that the nodes of this sample will become."""
    share = 0.0
    for axis in range(2):
        at = space.at_e * axis
        within, between = variances(belief, at, len(belief.cov) if axis else space.at_free)
        needed = max(belief.coarseness[axis] * between, (within + between) / WIDEST**2)
        if needed > within:
            share, within = max(share, min((needed - within) / between, 1.0)), needed
        following = space.disturbance[at, at, 0] / max(space.transition[at, at, 0] ** 2, 1.0)
        fine = max(math.sqrt(within / max(following, (within + between) / WIDEST**2)), 1.0)
        work.fine_v, work.fine_e = (work.fine_v, fine) if axis else (fine, 1.0)
    if share:
        blur(belief, share, own.vectors[SPARE])


@inlined
def _to_plane(
    belief: Mixture, space: StateSpace, own: Beliefs, work: Struct, is_measured: bool
) -> None:
    """Condition each component on v and on e, and put its centre in the plane of α and ρ."""
    vectors, scalars, centres = own.vectors, duals(work.scalars), work.centres
    count, weights = belief.sizes[COUNT], duals(belief.weights)
    for axis in range(1 + is_measured):
        means = centres.dual_rho if axis else centres.dual_alpha
        variance = condition(belief, vectors[ROW_V + axis], vectors[GAIN_V + axis], means)
        scalars[SIGMA + axis] = root(variance)
    if not is_measured:
        scalars[Y], scalars[TAU] = constant(0.0), constant(math.inf)
    scalars[TILT], heaviest = duals(vectors)[GAIN_V, space.at_e], 0.0
    per_v, per_e = reciprocal(scalars[SIGMA]), reciprocal(scalars[TAU])
    for k in range(count):
        heaviest = max(heaviest, value(weights[k]))
    for k in range(count):
        alpha, weight = duals(centres.dual_alpha)[k] * per_v, value(weights[k])
        rho = duals(centres.dual_rho)[k] * per_e if is_measured else constant(0.0)
        duals(centres.dual_alpha)[k], duals(centres.dual_rho)[k] = alpha, rho
        centres.alpha[k], centres.rho[k] = value(alpha), value(rho)
        centres.cost[k] = rough_log(heaviest) - rough_log(weight) if weight > 0 else NEVER
        set_terms(centres.terms, k, weights[k], alpha, rho)
    centres.count, work.half_v, work.half_e = count, 0.0, 0.0
    # While a free response adds to v, their sum is taken for Gaussian.
    work.law_v = space.law_v if belief.sizes[STATES] == space.at_free else GAUSSIAN
    work.law_e = space.law_e if is_measured else GAUSSIAN


@inlined
def _weigh_nodes(belief: Mixture, own: Beliefs, work: Struct) -> Dual:
    """The integral. Each node gets the components' density, and any hidden part of their mean."""
    centres, nodes, means, total = work.centres, work.nodes, duals(belief.means), constant(0.0)
    states, count, any_hidden = belief.sizes[STATES], centres.count, False
    for i in range(states):
        is_hidden = False
        for k in range(count):
            is_hidden |= not is_zero(means[i, k])
        own.is_hidden[i], any_hidden = is_hidden, any_hidden or is_hidden
        for k in range(count if own.is_hidden[i] else 0):
            alpha, rho = duals(centres.dual_alpha)[k], duals(centres.dual_rho)[k]
            set_terms(own.terms[i], k, duals(belief.weights)[k] * means[i, k], alpha, rho)
    for j in range(nodes.count):
        alpha, rho = duals(nodes.dual_alpha)[j], duals(nodes.dual_rho)[j]
        duals(work.sums)[j] = density = density_at(work, centres, alpha, rho)
        total += density * duals(nodes.terms)[j, 0]
        for i in range(states if any_hidden else 0):
            if own.is_hidden[i]:
                mean = summed(work, own.terms[i], count, alpha, rho)
                duals(own.means)[i, j] = mean * reciprocal(density + 1e-300)
    return total


@inlined
def _merge(belief: Mixture, own: Beliefs, work: Struct, scale: Dual) -> None:
    """Give the nodes their weights. The covariance gains the spread of what meets at each."""
    centres, nodes, weights = work.centres, work.nodes, duals(belief.weights)
    states, any_hidden = belief.sizes[STATES], False
    for i in range(states):
        any_hidden |= own.is_hidden[i]
    for k in range(centres.count if any_hidden else 0):
        alpha, rho = duals(centres.dual_alpha)[k], duals(centres.dual_rho)[k]
        duals(work.shares)[k] = weights[k] * scale * density_at(work, nodes, alpha, rho)
    for j in range(nodes.count):
        weights[j] = duals(nodes.terms)[j, 0] * scale * duals(work.sums)[j]
    for i in range(states):
        for j in range(i + 1):
            if own.is_hidden[i] and own.is_hidden[j]:
                spread = product_sum(work.shares, belief.means, i, j, centres.count)
                spread -= product_sum(belief.weights, own.means, i, j, nodes.count)
                duals(belief.cov)[i, j] = duals(belief.cov)[j, i] = duals(belief.cov)[i, j] + spread


@kernel
def _measure_spacing(belief: Mixture, work: Struct) -> None:
    """The coarseness in v and in f. That in f is negative if the nodes lie on a flat."""
    nodes, middle = work.nodes, work.nodes.count // 2
    mean_v = square_v = gaps_v = mean_f = square_f = gaps_f = flat = 0.0
    for j in range(nodes.count):
        weight, gap_v, gap_f = belief.weights[j, 0], work.weight[j], work.spacing[j]
        v, f = nodes.alpha[j] - nodes.alpha[middle], work.sensed[j, 0] - work.sensed[middle, 0]
        mean_v, square_v = mean_v + weight * v, square_v + weight * v * v
        mean_f, square_f = mean_f + weight * f, square_f + weight * f * f
        gaps_v += weight * gap_v * gap_v * (work.kind[j] == INNER)
        gaps_f, flat = gaps_f + weight * gap_f * gap_f, flat + weight * (gap_f == 0)
    belief.coarseness[0] = gaps_v / (max(square_v - mean_v * mean_v, gaps_v) + 1e-300)
    belief.coarseness[1] = gaps_f / (max(square_f - mean_f * mean_f, gaps_f) + 1e-300)
    if flat > 0.5:
        belief.coarseness[1] = -1


@inlined
def _to_components(belief: Mixture, own: Beliefs, work: Struct, is_measured: bool) -> None:
    """Each node gets the mean of the state, given its v and e."""
    nodes, gains, scalars = work.nodes, duals(own.vectors), duals(work.scalars)
    for i in range(belief.sizes[STATES]):
        by_v = gains[GAIN_V, i] * scalars[SIGMA]
        by_e = gains[GAIN_E, i] * scalars[TAU] if is_measured else constant(0.0)
        is_hidden = own.is_hidden[i]
        for j in range(nodes.count):
            moved = by_v * duals(nodes.dual_alpha)[j] + by_e * duals(nodes.dual_rho)[j]
            duals(belief.means)[i, j] = moved + duals(own.means)[i, j] if is_hidden else moved
    belief.sizes[COUNT] = nodes.count
