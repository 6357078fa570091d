"""Short descents on the two costs that need no integral, and first guesses at the noise."""

from collections.abc import Sequence

import numpy as np

from symwiener.criteria.moment_matching import GaussianCost, LeastSquares
from symwiener.criteria.summed import Summed
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.start.time_scales import with_time_scales
from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import Solution
from symwiener.system.moments import moments_of
from symwiener.system.prediction import likeliest_state
from symwiener.system.problem import Problem

_ROUGH = 1.0  # standard errors
_EARLY = 200  # samples that decide an initial state
_SHIFTS = np.linspace(-4, 4, 17)


def least_squares(
    problem: Problem,
    space: Space,
    point: Array,
    limit: int = 60,
    weights: Sequence[Array] | None = None,
) -> Solution | None:
    criterion = squares(problem, point, weights)
    return space.solve(criterion, point, tolerance=_ROUGH, max_evaluations=limit)


def squares(problem: Problem, point: Array, weights: Sequence[Array] | None = None) -> Summed:
    rule = LeastSquares(moments_of(problem.system), problem.record.output_scale, weights)
    return Summed(problem, rule, point)


def gaussian_cost(
    problem: Problem, space: Space, point: Array, slack: float, limit: int
) -> Solution | None:
    rule = GaussianCost(moments_of(problem.system), slack)
    criterion = Summed(problem, rule, point, integrated=True)
    found = space.solve(criterion, point, tolerance=_ROUGH, max_evaluations=limit)
    return found and found._replace(point=found.last_tried)


def with_noise(problem: Problem, point: Array, *, fitted: bool) -> Array:
    """The point with a guess at each noise parameter.

    Once the signal has been `fitted`, v and e each take half of the errors.
    """
    system, point, scale = problem.system, point.copy(), problem.record.output_scale
    if not fitted:
        point[list(system.noise)] = 0.5
        point[system.colours] /= len(system.colours) or 1  # so that a denominator is stable
    theta, block = point[: system.size], next(problem.blocks(point))
    var_v, var_e = 0.04 * (block.m.var() or block.m[0] ** 2 or 1.0), 0.04 * scale**2
    if fitted:
        mean, slope, *_ = moments_of(system).mean_jet(block.m, *theta)
        errors = (block.y - mean) ** 2 + 1e-24 * scale**2
        var_e, steepness = np.median(errors), np.mean(np.abs(slope))
        var_v = min(np.sqrt(errors).mean() ** 2 / (steepness**2 + 1e-300), 100 * var_v)
    theta[system.variances] = [var_v if i in system.in_v else var_e for i in system.variances]
    theta[:] = with_time_scales(system, theta, (var_v, var_e), fitted=fitted)
    return point


def with_levels(problem: Problem, point: Array) -> Array:
    """The level of an integrator is anywhere, so m is tried about zero and about y."""
    if not (problem.system.dynamics.integrators and problem.states):
        return point
    system, point, record = problem.system, point.copy(), problem.record
    signals, theta = record.split(problem.signals(point)), point[: system.size]
    for number, (m, (_, y)) in enumerate(zip(signals, record.experiments, strict=True)):
        if len(times := np.flatnonzero(~np.isnan(y))):
            m, y = (one[times[:: 1 + len(times) // _EARLY]] for one in (m, y))
            shifts = (m.std() * _SHIFTS + np.array([[0], [y.mean()]]) - m.mean()).ravel()
            sensed = system.sensor(m + shifts[:, None], *theta)[0]
            costs = np.nan_to_num(((y - sensed) ** 2).sum(1), nan=np.inf)
            point[system.size + number * problem.order] += shifts[costs.argmin()]
    return point


def with_likeliest_states(problem: Problem, point: Array) -> Array:
    """Behind a sensor that turns, an initial state has optima of its own."""
    if not problem.states:
        return point
    system, point, size = problem.system, point.copy(), problem.state_deviation(point) / 2
    theta, states = point[: system.size], point[system.size :].reshape(-1, problem.order)
    for block in problem.blocks(point.copy()):
        slope = moments_of(system).mean_jet(block.m, *theta)[1]
        is_first = block.head and not problem.windows[block.number].start
        if block.head and is_first and np.min(slope) < 0 < np.max(slope):
            rows = np.array([block.m, block.y, np.ones(len(block.m))])[:, block.head.samples]
            experiments = block.head.by_experiment(rows)
            for state, (m, y, used) in zip(
                states[block.head.experiments], experiments, strict=True
            ):
                if len(times := np.flatnonzero(used)[:_EARLY]):
                    modes = block.head.modes[:, times]
                    free = m[times] - state @ modes
                    state[:] = size * likeliest_state(system, theta, free, size * modes, y[times])
    return point
