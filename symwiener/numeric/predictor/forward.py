"""The filter along a record: each sample's log-density and score, and forecasts of y."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from symwiener.numeric.compiler import entry_point, inlined, kernel, source_digest
from symwiener.numeric.laws import LAPLACE_SCALE, UNIFORM_EDGE
from symwiener.numeric.predictor.arguments import (
    GAUSSIAN,
    LAPLACE,
    LINEAR,
    MOST_COMPONENTS,
    WHITE,
    Beliefs,
    Mixture,
    Observations,
    Piecewise,
    Results,
    StateSpace,
    Struct,
)
from symwiener.numeric.predictor.integral import SIGMA, M, Y, column, log, reciprocal, set_column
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
from symwiener.numeric.predictor.search import join_ranges
from symwiener.numeric.predictor.simd import Dual, constant, duals, value
from symwiener.numeric.predictor.update import GAIN_V, ROW_E, ROW_V, SPARE, update
from symwiener.numeric.predictor.white import each_alone

_FOR_QUANTILES = 8.0  # times the usual nodes, since a narrow e leaves the distribution rough
_FOR_MOMENTS = 10.0  # more nats of depth, since the variance of a steep sensor comes from far out


@inlined
def _along(
    space: StateSpace,
    sensor: Piecewise,
    samples: Observations,
    results: Results,
    own: Beliefs,
    work: Struct,
) -> None:
    scalars, means, now = duals(work.scalars), duals(space.means), own.now
    for t in range(len(samples.times)):
        if samples.is_first[t]:
            restart(now, space)
        work.is_unsure, found = False, constant(0.0)
        # A forecast is the update of a copy with no output, so both take the same steps.
        for is_forecast in range(samples.horizon > 0, -1, -1):
            belief, time, finer = now, samples.times[t], 1.0
            scalars[M], scalars[Y] = column(samples.m, t), column(samples.y, t)
            work.depth = samples.depth
            if is_forecast:
                copy(now, own.ahead)
                belief, time, work.depth = (
                    own.ahead,
                    time + samples.horizon - 1,
                    work.depth + _FOR_MOMENTS,
                )
                scalars[M], scalars[Y] = column(samples.ahead, t), constant(math.nan)
                finer = _FOR_QUANTILES if len(samples.probabilities) else 1.0
            while belief.sizes[TIME] < time:
                advance(belief, space, own.means, own.matrix)
            is_measured, found = not math.isnan(value(scalars[Y])), constant(0.0)
            if space.kind == LINEAR:
                if is_measured or is_forecast:
                    found = _kalman(belief, space, own, work)
            elif is_measured or is_forecast or len(results.counts):  # the smoother needs nodes
                scalars[M], scalars[Y] = scalars[M] + means[0], scalars[Y] - means[1]
                _select(space, own, constant(1.0), ROW_E)
                found = update(belief, space, sensor, own, work, finer)
            if is_forecast and (space.kind == LINEAR or value(found) == 0):
                _forecast(belief, space, samples, results, work, t)
        set_column(results.log_density, t, found)
        results.is_unsure[t] = work.is_unsure
        if not math.isfinite(value(found)):
            restart(now, space)  # nothing can be inferred from an impossible sample
            now.sizes[TIME] = samples.times[t]
        if now.sizes[COUNT] > MOST_COMPONENTS:
            blur(now, 1.0, own.vectors[SPARE])
        if len(results.counts):
            _remember(now, results, t)


@inlined
def _select(space: StateSpace, own: Beliefs, slope: Dual, row_of_e: int) -> None:
    """The rows that pick v from the state, times a slope, and e."""
    rows = duals(own.vectors)
    for i in range(rows.shape[1]):
        rows[ROW_V, i] = slope if i in (0, space.at_free) else constant(0.0)
        rows[ROW_E, i] = constant(0.0)
    rows[row_of_e, space.at_e] = constant(1.0)


@inlined
def _kalman(belief: Mixture, space: StateSpace, own: Beliefs, work: Struct) -> Dual:
    """Where y is linear in a Gaussian state, the integral is closed."""
    scalars, vectors = duals(work.scalars), own.vectors
    _select(space, own, scalars[M], ROW_V)
    scalars[SIGMA] = variance = condition(belief, vectors[ROW_V], vectors[GAIN_V], work.sensed)
    for i in range(belief.sizes[STATES]):
        duals(belief.means)[i, 0] += duals(vectors)[GAIN_V, i] * scalars[Y]
    error = scalars[Y] - duals(work.sensed)[0]
    return (error * error * reciprocal(variance) + log(variance * (2 * math.pi))) * -0.5


@kernel
def _forecast(
    belief: Mixture,
    space: StateSpace,
    samples: Observations,
    results: Results,
    work: Struct,
    t: int,
) -> None:
    """The law of y less the mean of e, from a belief that has just been laid on nodes."""
    count, weights, outputs = belief.sizes[COUNT], duals(belief.weights), duals(work.sensed)
    mean, variance, e = outputs[0], duals(work.scalars)[SIGMA], space.at_e
    if space.kind != LINEAR:
        mean, variance = constant(0.0), duals(belief.cov)[e, e]
        for j in range(count):
            outputs[j] += duals(belief.means)[e, j]
            mean += weights[j] * outputs[j]
        for j in range(count):
            variance += weights[j] * (outputs[j] - mean) * (outputs[j] - mean)
    set_column(results.mean, t, mean)
    set_column(results.variance, t, variance)
    for row in range(0 if space.kind == LINEAR else len(samples.probabilities)):
        # By Cantelli's inequality the quantile is within this of the mean.
        wanted, middle = samples.probabilities[row], value(mean)
        step = math.sqrt(value(variance) / min(wanted, 1 - wanted))
        while step * step > 1e-9 * value(variance):
            below, step = 0.0, step / 2
            for j in range(count):
                width = math.sqrt(belief.cov[e, e, 0] + work.spacing[j] ** 2 / 4)
                below += value(weights[j]) * _cdf((middle - value(outputs[j])) / width, space.law_e)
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
        results.components[t, 0, k] = belief.weights[k, 0]
        for i in range(belief.sizes[STATES]):
            results.components[t, 1 + i, k] = belief.means[i, k, 0]
    for i in range(belief.sizes[STATES]):
        for j in range(belief.sizes[STATES]):
            results.covariances[t, i, j] = belief.cov[i, j, 0]


def _compiled(digest: str) -> Callable[..., None]:
    def run(
        space: StateSpace,
        sensor: Piecewise,
        samples: Observations,
        results: Results,
        before: Mixture,
        after: Mixture,
        own: Beliefs,
        work: Any,
    ) -> None:
        """From the belief `before` the samples, to that `after` them."""
        if digest:  # in the closure, it is part of the key to the cache
            join_ranges(sensor)
        if space.kind == WHITE:
            each_alone(space, sensor, samples, results, work[0])
        else:
            copy(before, own.now)
            _along(space, sensor, samples, results, own, work[0])
            copy(own.now, after)

    return entry_point(run)


run = _compiled(source_digest(Path(__file__).parent))
