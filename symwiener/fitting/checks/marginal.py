"""The log-likelihood of every measured output, with an unknown past integrated out.

It covers the same samples whatever the structure, so AIC and BIC compare in any units.
"""

import math
from collections.abc import Iterator

import numpy as np
from sympy import Symbol

from symwiener.criteria.states import StateVolume
from symwiener.errors import SymwienerError
from symwiener.model.laws import Gaussian
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array, Indices
from symwiener.symbolic.sums import power_sum
from symwiener.system.density import density
from symwiener.system.predictor import FreeResponse, along
from symwiener.system.problem import Problem


def log_likelihood(problem: Problem, point: Array, m: Array) -> float:
    """NaN where y has no density. `m` is the signal at every time."""
    theta, states = np.split(point, [problem.system.size])
    try:
        law, blocks = density(problem.system.model), problem.blocks(point)
    except SymwienerError:
        return math.nan
    if is_filtered := problem.system.has_coloured_noise:
        parts = along(problem, point, FreeResponse.of(problem, point), scores=False)
        total = sum(part.log_density.sum() for part in parts)
    else:
        total = sum(law.scores(theta, block.m, block.y)[0].sum() for block in blocks)
    if problem.states and not is_filtered:
        deviation = problem.state_deviation(point)
        total -= StateVolume.of(problem, point, deviation).log_volume
        total -= states.dot(states) / (2 * deviation**2)
    return float(total + (_in_transit(problem, theta, m) if problem.in_transit else 0))


def unknown_past(problem: Problem, theta: Array, m: Array) -> Iterator[tuple[Indices, float]]:
    """For each time in transit: its measured outputs, and the deviation of m that the past causes.

    That is the share of the impulse response that is still to come, of the spread of m.
    """
    if not problem.in_transit:
        return
    dynamics, record = problem.system.dynamics, problem.record
    length = problem.in_transit + dynamics.order + min(record.longest, 10**4)
    power = np.zeros(length)
    for path, u in zip(dynamics.paths, record.joined.u, strict=True):
        size = path.actuated(theta, u[None]).std() or 1.0
        power += (size * path.impulse_response(theta, length, problem.step)) ** 2
    to_come = np.cumsum(power[::-1])[::-1]
    lengths = np.array([len(u) for u, _ in record.experiments])
    for time, share in enumerate(to_come[1:][: problem.in_transit] / (to_come[0] or 1.0)):
        times = (lengths.cumsum() - lengths + time)[lengths > time]
        yield times[~np.isnan(record.joined.y[times])], float(np.sqrt(share) * m.std())


def _in_transit(problem: Problem, theta: Array, m: Array) -> float:
    """The unknown part of m adds to v."""
    system, model, y = problem.system, problem.system.model, problem.record.joined.y
    past = Symbol(max(system.names, key=len) + "_past")
    v = Gaussian(model.v.var * power_sum(model.v.settling().transfer, 2) + past, model.v.mean)
    blurred = Wiener("1", model.sensor, v=v, e=model.e)
    values, total = dict(zip(system.names, theta, strict=True)), 0.0
    for times, deviation in unknown_past(problem, theta, m):
        at = np.array([values.get(name, deviation**2) for name in blurred.parameters])
        total += density(blurred).log(at, m[times], y[times]).sum()
    return total
