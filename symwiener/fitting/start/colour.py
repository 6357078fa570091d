"""A start for the noise filters, of which the moments of single samples say nothing."""

from collections.abc import Mapping

import numpy as np

from symwiener.criteria.filtered import FilteredLikelihood
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.start.time_scales import in_shift, likeliest_time_scales
from symwiener.numeric.arrays import Array
from symwiener.system.predictor import predictor_of
from symwiener.system.problem import Problem

_TRIALS = (-0.7, 0.2, 0.8)  # for a pole or a zero; a descent goes on from any of them
_SAMPLES = 250  # which are enough to choose between those


def with_colours(problem: Problem, space: Space, point: Array, given: Mapping[int, float]) -> Array:
    """The likeliest of a few values for each filter's parameters in turn, at the same variances."""
    system, size = problem.system, problem.system.size
    if not system.colours:
        return point
    excerpt = Problem(system, problem.record.excerpt(_SAMPLES), dead_time=problem.dead_time)
    # Behind a long delay, most outputs of an excerpt are in transit.
    if excerpt.record is problem.record or 2 * excerpt.n < _SAMPLES:
        criterion = FilteredLikelihood(problem, point)
    else:
        criterion = FilteredLikelihood(excerpt, excerpt.point(point[:size]))

    def powers(theta: Array) -> Array:
        return np.array([one(theta)[2, 0, 0, 0] for one in predictor_of(system).filters])

    def with_value(theta: Array, before: Array, index: int, value: float) -> Array | None:
        moved = theta.copy()
        moved[index] = value
        if not space.holds(moved := space.clip(moved)):
            return None
        for row, ratio in zip(system.variances, (before / powers(moved))[noises], strict=True):
            moved[row] *= 1.0 if np.isnan(ratio) else ratio
        return space.clip(moved)

    best = likeliest_time_scales(space, point[:size], given, criterion.cost)
    noises = [int(row not in system.in_v) for row in system.variances]
    for index in in_shift(system):
        # With its variance known, the moments have found the size of a pole, but not its sign.
        values = (*_TRIALS, best[index], -best[index]) if _is_seen(problem, index) else _TRIALS
        tried, before = [given[index]] if index in given else values, powers(best)
        trials = (with_value(best, before, index, value) for value in tried)
        allowed = (one for one in trials if one is not None and space.holds(one))
        best = min(allowed, key=criterion.cost, default=best)
    return np.concatenate((best, point[size:]))


def _is_seen(problem: Problem, index: int) -> bool:
    """Whether this parameter is in the filter of a noise whose variance is known."""
    system = problem.system
    laws = (system.model.v, system.model.e)
    return any(law.var.is_number and index in system.indices_in([law.filter]) for law in laws)
