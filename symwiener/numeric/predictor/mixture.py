"""Linear steps on a mixture of Gaussians that share a covariance."""

import math

from symwiener.numeric.arrays import Array
from symwiener.numeric.compiler import inlined, kernel
from symwiener.numeric.predictor.arguments import Mixture, StateSpace
from symwiener.numeric.predictor.integral import reciprocal
from symwiener.numeric.predictor.simd import Dual, constant, duals, is_zero

COUNT, STATES, TIME = range(3)
WIDEST = 8.0  # the deviation of a mixture, over that of a component


@kernel
def restart(belief: Mixture, space: StateSpace) -> None:
    states = len(space.initial)
    belief.sizes[COUNT], belief.sizes[STATES], belief.sizes[TIME] = 1, states, space.start
    belief.coarseness[0] = belief.coarseness[1] = 0.0
    duals(belief.weights)[0] = constant(1.0)
    for i in range(states):
        duals(belief.means)[i, 0] = constant(0.0)
        for j in range(states):
            duals(belief.cov)[i, j] = duals(space.initial)[i, j]


@kernel
def copy(source: Mixture, target: Mixture) -> None:
    count, states = source.sizes[COUNT], source.sizes[STATES]
    target.sizes[COUNT], target.sizes[STATES] = count, states
    target.sizes[TIME] = source.sizes[TIME]
    target.coarseness[0], target.coarseness[1] = source.coarseness[0], source.coarseness[1]
    for k in range(count):
        duals(target.weights)[k] = duals(source.weights)[k]
    for i in range(states):
        for k in range(count):
            duals(target.means)[i, k] = duals(source.means)[i, k]
        for j in range(states):
            duals(target.cov)[i, j] = duals(source.cov)[i, j]


@inlined
def _combine(row: Array, rows: Array, states: int, count: int, total: Array) -> None:
    """total = row·rows, where most of a row is zero."""
    factors, source, target = duals(row), duals(rows), duals(total)
    is_empty = True
    for j in range(states):
        factor = factors[j]
        if not is_zero(factor) or (is_empty and j == states - 1):
            for k in range(count):
                target[k] = factor * source[j, k] + (constant(0.0) if is_empty else target[k])
            is_empty = False


@inlined
def advance(belief: Mixture, space: StateSpace, spare: Array, product: Array) -> None:
    """The time update: each mean becomes F·mean, and the covariance F P Fᵀ + Q."""
    belief.sizes[TIME] += 1
    if belief.sizes[TIME] >= space.faded:
        belief.sizes[STATES] = space.at_free
    count, states, cov = belief.sizes[COUNT], belief.sizes[STATES], duals(belief.cov)
    for i in range(states):
        _combine(space.transition[i], belief.means, states, count, spare[i])
        _combine(space.transition[i], belief.cov, states, states, product[i])
    for i in range(states):
        for k in range(count):
            duals(belief.means)[i, k] = duals(spare)[i, k]
        for j in range(i + 1):
            total = duals(space.disturbance)[i, j]
            for k in range(states):
                total += duals(product)[i, k] * duals(space.transition)[j, k]
            cov[i, j] = cov[j, i] = total


@inlined
def condition(belief: Mixture, row: Array, gains: Array, centres: Array) -> Dual:
    """Condition on row·x = 0. For any other value, add the `gains` times that value to the means.

    In each component, row·x had the mean in `centres`, and the variance that is returned.
    """
    count, states = belief.sizes[COUNT], belief.sizes[STATES]
    cov, means, gain, variance = duals(belief.cov), duals(belief.means), duals(gains), constant(0.0)
    _combine(row, belief.cov, states, states, gains)
    _combine(row, belief.means, states, count, centres)
    for i in range(states):
        variance += duals(row)[i] * gain[i]
    precision = reciprocal(variance)
    for i in range(states):  # the gains from i on are still covariances
        factor = gain[i] * precision
        if is_zero(gain[i] - variance):  # row·x is this state, which must come to exactly zero
            factor = constant(1.0)
        if not is_zero(factor):
            for j in range(i, states):
                cov[i, j] = cov[j, i] = cov[i, j] - factor * gain[j]
            for k in range(count):
                means[i, k] -= factor * duals(centres)[k]
        gain[i] = factor
    return variance


@kernel
def product_sum(weights: Array, means: Array, i: int, j: int, count: int) -> Dual:
    """Σ weight·meanᵢ·meanⱼ."""
    total = constant(0.0)
    for k in range(count):
        total += duals(weights)[k] * duals(means)[i, k] * duals(means)[j, k]
    return total


@kernel
def blur(belief: Mixture, share: float, spare: Array) -> None:
    """Move a share of the means' spread into the covariance, which keeps the first two moments."""
    count, states, weights = belief.sizes[COUNT], belief.sizes[STATES], duals(belief.weights)
    means, centre, kept = duals(belief.means), duals(spare), math.sqrt(1 - share)
    for i in range(states):
        centre[i] = constant(0.0)
        for k in range(count):
            centre[i] += weights[k] * means[i, k]
        for k in range(count):
            means[i, k] -= centre[i]
    for i in range(states):
        for j in range(states):
            duals(belief.cov)[i, j] += share * product_sum(
                belief.weights, belief.means, i, j, count
            )
    for i in range(states):
        for k in range(count):
            means[i, k] = centre[i] + kept * means[i, k]
    if share == 1:
        belief.sizes[COUNT], weights[0] = 1, constant(1.0)


@kernel
def variances(belief: Mixture, at: int, free: int) -> tuple[float, float]:
    """Of a state, plus the state `free` if there is one: within a component, and between them."""
    cov, means, has_free = belief.cov, belief.means, free < belief.sizes[STATES]
    within = cov[at, at, 0] + (2 * cov[at, free, 0] + cov[free, free, 0] if has_free else 0.0)
    mean = square = first = 0.0
    for k in range(belief.sizes[COUNT]):
        own = means[at, k, 0] + (means[free, k, 0] if has_free else 0.0)
        first = first if k else own
        mean += belief.weights[k, 0] * (own - first)
        square += belief.weights[k, 0] * (own - first) ** 2
    return within, max(square - mean * mean, 0.0)
