"""Step 3: from the first estimate to a method's own."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from symwiener.criteria.criterion import Criterion, Options
from symwiener.criteria.methods import METHODS, Method
from symwiener.errors import FitError
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.start.colour import with_colours
from symwiener.fitting.start.descent import squares, with_noise
from symwiener.fitting.start.search import Start
from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import Solution, damped_solve, distinct
from symwiener.system.problem import Problem

_NEAR = 5.0  # standard errors, which the profile then makes good

Canonical = Callable[[Problem, Array], Array]  # the point to report, of those that fit alike


class Optimum(NamedTuple):
    criterion: Criterion
    solution: Solution
    point: Array  # with the initial states, which the criterion may have held
    space: Space
    converged: bool


def solve(
    start: Start, method: Method, options: Options, canonical: Canonical, given: Mapping[int, float]
) -> Optimum:
    """`given` holds the user's starting values by position."""
    problem, space, point = start.problem, start.space, start.first
    method.require_stationary(problem.system)
    if start.is_exact:
        criterion = squares(problem, point := canonical(problem, point))
        here = criterion(point)
        assert here is not None
        return Optimum(criterion, Solution(point, point, here, True), point, space, True)
    if method.via and start.optima:
        point = _likeliest(start, method, options, given)
    elif method.via:
        nearer = METHODS[method.via].criterion(problem, point, options)
        point = found.point if (found := space.solve(nearer, point, tolerance=1)) else point
    optimum = _descend(problem, space, method, options, canonical(problem, point))
    if (image := canonical(problem, optimum.point)) is optimum.point:
        return optimum
    return _descend(problem, space, method, options, image)


def has_settled(solution: Solution) -> bool:
    """A cost may be least at a jump or at the edge of stability, where no step lowers it."""
    here = solution.evaluation
    if solution.converged or not solution.is_stuck:
        return solution.converged
    return bool(here.score @ damped_solve(here.information, here.score) < _NEAR**2 * here.unit)


def _descend(
    problem: Problem, space: Space, method: Method, options: Options, point: Array
) -> Optimum:
    criterion = method.criterion(problem, point, options)
    if (solution := space.solve(criterion, point[: criterion.size])) is None:
        raise FitError(
            f"The criterion of {method.title} is not finite at the first estimate: the model makes "
            "some sample impossible, or overflows. Leave the noise variances unknown"
            + (", or use method 'pem'." if method.via else ".")
        )
    point = np.concatenate((solution.point, point[criterion.size :]))
    return Optimum(criterion, solution, point, space, has_settled(solution))


def _likeliest(start: Start, method: Method, options: Options, given: Mapping[int, float]) -> Array:
    """Follow each local optimum for as long as its pace could take it past the best so far."""
    excerpt, size = start.excerpt, start.problem.system.size
    found: list[Solution] = []

    def follow(point: Array) -> list[Solution]:
        point = with_colours(excerpt, start.space, point, given)
        criterion = method.criterion(excerpt, point, options)
        own, held = np.split(point, [criterion.size])
        solution = start.space.solve(criterion, own, beat=found[0] if found else None)
        if solution and len(held):
            solution = solution._replace(last_tried=np.append(solution.last_tried, held))
        return distinct([*found, solution] if solution else found)

    for point in start.optima:
        found = follow(point)
    if excerpt.system.noise and not (found and _has_firm_noise(start, found[0])):
        # Two moments say little about how the noise divides between v and e.
        found = follow(with_noise(excerpt, start.optima[0], fitted=True))
    if not found:
        return start.first
    best = found[0].last_tried
    return best if excerpt is start.problem else np.concatenate((best[:size], start.first[size:]))


def _has_firm_noise(start: Start, solution: Solution) -> bool:
    """Whether each variance is clear of zero. Behind a stepped sensor they have local optima."""
    system = start.space.system
    if not solution.converged or system.may_jump:
        return False
    errors = solution.cov.diagonal()[system.variances]
    return bool((errors < 0.5 * solution.point[system.variances] ** 2).all())
