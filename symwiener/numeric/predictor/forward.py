"""The filter along a record: each sample's log-density and score, and forecasts of y."""

import math
from collections.abc import Callable
from typing import Any

from symwiener.numeric.laws import LAPLACE_SCALE, UNIFORM_EDGE
from symwiener.numeric.predictor.arguments import (
    GAUSSIAN,
    LAPLACE,
    MOST_COMPONENTS,
    Mixture,
    Piecewise,
    Precision,
    Results,
    Samples,
    StateSpace,
    Workspace,
)
from symwiener.numeric.predictor.compiler import entry_point, kernel, source_digest
from symwiener.numeric.predictor.mixture import (
    COUNT,
    STATES,
    TIME,
    advance,
    blur,
    condition,
    copy,
    restart,
)
from symwiener.numeric.predictor.nodes import ALPHA, RHO
from symwiener.numeric.predictor.update import (
    GAIN_V,
    LOG,
    ROW_E,
    ROW_V,
    SENSED,
    SIGMA,
    SPACING,
    SPARE,
    M,
    Y,
    update,
)

_FOR_QUANTILES = 8.0  # times the usual nodes, since a narrow e leaves the distribution rough
_FORECAST_DEPTH = 30.0  # the variance of a steep sensor comes from far out


@kernel
def _along(
    belief: Mixture,
    spare: Mixture,
    space: StateSpace,
    sensor: Piecewise,
    precision: Precision,
    samples: Samples,
    results: Results,
    work: Workspace,
) -> None:
    scalars, duals = work.scalars, len(belief.cov)
    for t in range(len(samples.times)):
        if samples.is_first[t]:
            restart(belief, space)
        while belief.sizes[TIME] < samples.times[t]:
            advance(belief, space, work)
        if samples.horizon:
            copy(belief, spare)
            for _ in range(samples.horizon - 1):
                advance(spare, space, work)
            for d in range(duals):
                scalars[M, d], scalars[Y, d] = samples.ahead[d, t], 0.0 if d else math.nan
            finer = _FOR_QUANTILES if len(samples.probabilities) else 1.0
            _take(spare, space, sensor, Precision(_FORECAST_DEPTH, 1.2), work, finer)
            if space.is_linear or scalars[LOG, 0] == 0:
                _forecast(spare, space, samples, results, work, t)
        for d in range(duals):
            scalars[M, d], scalars[Y, d], scalars[LOG, d] = samples.m[d, t], samples.y[d, t], 0.0
        # The smoother needs nodes at a missing sample too.
        if not math.isnan(samples.y[0, t]) or (len(results.counts) and not space.is_linear):
            _take(belief, space, sensor, precision, work, 1.0)
        for d in range(duals):
            results.log_density[d, t] = scalars[LOG, d]
        if not math.isfinite(scalars[LOG, 0]):
            restart(belief, space)  # nothing can be inferred from an impossible sample
            belief.sizes[TIME] = samples.times[t]
        if belief.sizes[COUNT] > MOST_COMPONENTS:
            blur(belief, 1.0, work.vectors[SPARE])
        if len(results.counts):
            _remember(belief, results, t)


@kernel
def _take(
    belief: Mixture,
    space: StateSpace,
    sensor: Piecewise,
    precision: Precision,
    work: Workspace,
    finer: float,
) -> None:
    """The measurement update. Where y is linear in a Gaussian state, the integral is Kalman's."""
    vectors, scalars, duals = work.vectors, work.scalars, len(belief.cov)
    for d in range(duals):
        vectors[ROW_V, d, 0] = scalars[M, d] if space.is_linear else 1.0 * (d == 0)
        if space.at_free < vectors.shape[2]:
            vectors[ROW_V, d, space.at_free] = vectors[ROW_V, d, 0]
    vectors[ROW_E if not space.is_linear else ROW_V, 0, space.at_e] = 1.0
    if not space.is_linear:
        update(belief, space, sensor, precision, work, finer)
        return
    gain, sigma, mean = vectors[GAIN_V], scalars[SIGMA], work.centres[ALPHA]
    condition(belief, vectors[ROW_V], gain, sigma, mean)
    alpha = (scalars[Y, 0] - mean[0, 0]) / sigma[0]
    scalars[LOG, 0] = -alpha * alpha / 2 - math.log(sigma[0] * math.sqrt(2 * math.pi))
    for d in range(duals):
        for i in range(belief.sizes[STATES]):
            belief.means[d, i, 0] += gain[0, i] * scalars[Y, d]
            belief.means[d, i, 0] += gain[d, i] * scalars[Y, 0] if d else 0.0
        if d:
            moved = alpha * (mean[d, 0] - scalars[Y, d]) + (alpha * alpha - 1) * sigma[d]
            scalars[LOG, d] = moved / sigma[0]


@kernel
def _forecast(
    belief: Mixture, space: StateSpace, samples: Samples, results: Results, work: Workspace, t: int
) -> None:
    """The law of y, from a belief that has just been laid on nodes."""
    duals, count, weights, e = len(belief.cov), belief.sizes[COUNT], belief.weights, space.at_e
    outputs, sigma = work.points[RHO], work.scalars[SIGMA]
    for d in range(duals):
        mean = 0.0
        for j in range(count):
            outputs[d, j] = work.points[SENSED, d, j] + belief.means[d, e, j]
            if space.is_linear:
                outputs[d, j] = work.centres[ALPHA, d, 0]
            mean += weights[0, j] * outputs[d, j] + (weights[d, j] * outputs[0, j] if d else 0.0)
        results.mean[d, t] = mean
        variance = (2 if d else 1) * sigma[0] * sigma[d] if space.is_linear else belief.cov[d, e, e]
        for j in range(count):
            gap = outputs[0, j] - results.mean[0, t]
            variance += weights[d, j] * gap * gap
            variance += 2 * weights[0, j] * gap * outputs[d, j] if d else 0.0
        results.variance[d, t] = variance
    for row in range(0 if space.is_linear else len(samples.probabilities)):
        # By Cantelli's inequality the quantile is within this of the mean.
        wanted, middle = samples.probabilities[row], results.mean[0, t]
        step = math.sqrt(results.variance[0, t] / min(wanted, 1 - wanted))
        while step * step > 1e-9 * results.variance[0, t]:
            below, step = 0.0, step / 2
            for j in range(count):
                width = math.sqrt(belief.cov[0, e, e] + work.points[SPACING, 0, j] ** 2 / 4)
                below += weights[0, j] * _cdf((middle - outputs[0, j]) / width, space.law_e)
            middle += step if below < wanted else -step
        # An interval that ends on a point mass must hold all of it.
        results.quantiles[row, t] = middle + math.copysign(step, wanted - 0.5)


@kernel
def _cdf(a: float, law: int) -> float:
    if law == GAUSSIAN:
        return math.erfc(-a / math.sqrt(2)) / 2 if abs(a) < 8 else 1.0 * (a > 0)
    if law == LAPLACE:
        return 0.5 - math.copysign(math.expm1(-abs(a) / LAPLACE_SCALE) / 2, -a)
    return min(max(0.5 + a / UNIFORM_EDGE / 2, 0.0), 1.0)


@kernel
def _remember(belief: Mixture, results: Results, t: int) -> None:
    results.counts[t] = belief.sizes[COUNT]
    for k in range(belief.sizes[COUNT]):
        results.components[t, 0, k] = belief.weights[0, k]
        for i in range(belief.sizes[STATES]):
            results.components[t, 1 + i, k] = belief.means[0, i, k]
    for i in range(belief.sizes[STATES]):
        for j in range(belief.sizes[STATES]):
            results.covariances[t, i, j] = belief.cov[0, i, j]


def _compiled(digest: str) -> Callable[..., None]:
    def run(*arguments: Any) -> None:
        if digest:  # in the closure, it is part of the key to the cache
            _along(*arguments)

    return entry_point(run)


run = _compiled(source_digest())
