"""Linear steps on a mixture of Gaussians that share a covariance, with their derivatives."""

import math

from symwiener.numeric.arrays import Array
from symwiener.numeric.predictor.arguments import Mixture, StateSpace, Workspace
from symwiener.numeric.predictor.compiler import kernel

COUNT, STATES, TIME = range(3)
WIDEST = 8.0  # the deviation of a mixture, over that of a component


@kernel
def restart(belief: Mixture, space: StateSpace) -> None:
    duals, states, _ = space.initial.shape
    belief.sizes[COUNT], belief.sizes[STATES], belief.sizes[TIME] = 1, states, space.start
    for d in range(duals):
        belief.weights[d, 0] = d == 0
        for i in range(states):
            belief.means[d, i, 0] = 0
            for j in range(states):
                belief.cov[d, i, j] = space.initial[d, i, j]


@kernel
def copy(source: Mixture, target: Mixture) -> None:
    count, states = source.sizes[COUNT], source.sizes[STATES]
    target.sizes[COUNT], target.sizes[STATES] = count, states
    target.sizes[TIME] = source.sizes[TIME]
    target.coarseness[0], target.coarseness[1] = source.coarseness[0], source.coarseness[1]
    for d in range(len(source.cov)):
        for k in range(count):
            target.weights[d, k] = source.weights[d, k]
        for i in range(states):
            for k in range(count):
                target.means[d, i, k] = source.means[d, i, k]
            for j in range(states):
                target.cov[d, i, j] = source.cov[d, i, j]


@kernel
def advance(belief: Mixture, space: StateSpace, work: Workspace) -> None:
    """The time update: each mean becomes F·mean, and the covariance F P Fᵀ + Q."""
    belief.sizes[TIME] += 1
    if belief.sizes[TIME] >= space.faded:
        belief.sizes[STATES] = space.at_free
    count, states, cov = belief.sizes[COUNT], belief.sizes[STATES], belief.cov
    _multiply(space.transition, belief.means, work.means, states, count)
    _multiply(space.transition, cov, work.matrix, states, states)
    for d in range(len(cov)):
        for i in range(states):
            for k in range(count):
                belief.means[d, i, k] = work.means[d, i, k]
            for j in range(states):
                cov[d, i, j] = work.matrix[d, j, i]
    _multiply(space.transition, cov, work.matrix, states, states)
    for d in range(len(cov)):
        for i in range(states):
            for j in range(states):
                both = work.matrix[d, i, j] + work.matrix[d, j, i]
                cov[d, i, j] = both / 2 + space.disturbance[d, i, j]


@kernel
def _multiply(left: Array, right: Array, product: Array, rows: int, columns: int) -> None:
    for d in range(len(left)):
        for i in range(rows):
            for k in range(columns):
                product[d, i, k] = 0
            for j in range(rows):
                factor, slope = left[0, i, j], left[d, i, j] if d else 0.0
                if factor != 0 or slope != 0:
                    for k in range(columns):
                        product[d, i, k] += factor * right[d, j, k] + slope * right[0, j, k]


@kernel
def condition(belief: Mixture, row: Array, gain: Array, deviation: Array, centres: Array) -> None:
    """Condition on row·x = 0. For any other value, add the `gain` times that value to the means.

    In each component, row·x had the mean in `centres`, and this `deviation`.
    """
    count, states, cov, means = belief.sizes[COUNT], belief.sizes[STATES], belief.cov, belief.means
    duals = len(cov)
    for d in range(duals):
        deviation[d] = 0
        for k in range(count):
            centres[d, k] = 0
        for i in range(states):
            gain[d, i] = 0
            for j in range(states):
                gain[d, i] += cov[d, i, j] * row[0, j] + (cov[0, i, j] * row[d, j] if d else 0.0)
            factor, slope = row[0, i], row[d, i] if d else 0.0
            deviation[d] += factor * gain[d, i] + slope * gain[0, i]
            if factor != 0 or slope != 0:
                for k in range(count):
                    centres[d, k] += factor * means[d, i, k] + slope * means[0, i, k]
    variance = deviation[0]
    for d in range(duals):
        for i in range(states):
            gain[d, i] = (gain[d, i] - (gain[0, i] * deviation[d] if d else 0.0)) / variance
        for i in range(states):
            factor, slope = gain[0, i], gain[d, i] if d else 0.0
            for j in range(states):
                cov[d, i, j] -= factor * gain[0, j] * deviation[d]
                if d:
                    cov[d, i, j] -= (slope * gain[0, j] + factor * gain[d, j]) * variance
            for k in range(count):
                means[d, i, k] -= factor * centres[d, k] + slope * centres[0, k]
    deviation[0] = math.sqrt(variance)
    for d in range(1, duals):
        deviation[d] /= 2 * deviation[0]


@kernel
def add_products(
    cov: Array, i: int, j: int, share: float, weights: Array, means: Array, count: int
) -> None:
    """Add a share of Σ weight·meanᵢ·meanⱼ to one entry."""
    for d in range(len(cov)):
        total = 0.0
        for k in range(count):
            a, b = means[0, i, k], means[0, j, k]
            total += weights[d, k] * a * b
            if d:
                total += weights[0, k] * (means[d, i, k] * b + a * means[d, j, k])
        cov[d, i, j] += share * total


@kernel
def blur(belief: Mixture, share: float, centre: Array) -> None:
    """Move a share of the means' spread into the covariance, which keeps the first two moments."""
    count, states, weights = belief.sizes[COUNT], belief.sizes[STATES], belief.weights
    means, duals, kept = belief.means, len(weights), math.sqrt(1 - share)
    for i in range(states):
        for d in range(duals):
            centre[d, i] = 0
            for k in range(count):
                centre[d, i] += weights[0, k] * means[d, i, k]
                centre[d, i] += weights[d, k] * means[0, i, k] if d else 0.0
        for d in range(duals):
            for k in range(count):
                means[d, i, k] -= centre[d, i]
    for i in range(states):
        for j in range(states):
            add_products(belief.cov, i, j, share, weights, means, count)
    for d in range(duals):
        for i in range(states):
            for k in range(count):
                means[d, i, k] = centre[d, i] + kept * means[d, i, k]
        if share == 1:
            belief.sizes[COUNT], weights[d, 0] = 1, d == 0


@kernel
def variances(belief: Mixture, row: Array) -> tuple[float, float]:
    """Of row·x: within a component, and between them."""
    within = mean = square = first = 0.0
    for i in range(belief.sizes[STATES]):
        for j in range(belief.sizes[STATES]):
            within += row[0, i] * belief.cov[0, i, j] * row[0, j]
    for k in range(belief.sizes[COUNT]):
        value = 0.0
        for i in range(belief.sizes[STATES]):
            value += row[0, i] * belief.means[0, i, k]
        first = first if k else value
        mean += belief.weights[0, k] * (value - first)
        square += belief.weights[0, k] * (value - first) ** 2
    return within, max(square - mean * mean, 0.0)
