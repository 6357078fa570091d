"""The whole of step 2: the search, the initial state, and a basis for slow poles."""

from collections.abc import Mapping
from typing import NamedTuple, cast, get_args

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.fitting.coordinates.basis import Basis
from symwiener.fitting.coordinates.frame import Coordinates
from symwiener.fitting.coordinates.symmetry import preferred
from symwiener.fitting.start.initial_state import is_misfit_step_test, with_known_state
from symwiener.fitting.start.search import Start, search
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.numeric.solver import Solution
from symwiener.system.problem import Initial, Problem

INITIALS = ("auto", *get_args(Initial))


class FirstEstimate(NamedTuple):
    coordinates: Coordinates  # which may have gained a basis
    start: Start
    rivals: list[tuple[Array, Array]]  # the user's θ at other optima, with standard errors


@at_trial_points
def first_estimate(coordinates: Coordinates, initial: str = "auto") -> FirstEstimate:
    if not isinstance(initial, str) or initial not in INITIALS:
        raise SymwienerError(f"initial must be one of {', '.join(INITIALS)}, not {initial!r}.")
    space, record, given = coordinates.space, coordinates.record, coordinates.given
    problem = Problem(
        space.system, record, "unknown" if initial == "auto" else cast(Initial, initial)
    )
    _check_data(problem)
    start = search(problem, space, given)
    if initial == "auto" and is_misfit_step_test(start):
        start = search(Problem(space.system, record, "steady"), space, given)
    elif problem.initial == "unknown":
        start = _past_dead_time(start, given) if space.system.dynamics.has_dead_time else start
        start = with_known_state(start, given) if initial == "auto" else start
    rivals = [_in_users_terms(coordinates, start.excerpt, one) for one in start.rivals]
    # Only an estimate can show that slow poles need a basis of their own.
    if basis := Basis.of(start.problem, space, start.first):
        coordinates = coordinates.in_basis(basis)
        theta, states = np.split(start.first, [space.system.size])
        phi = basis.inverse(theta)
        problem = start.problem.like(system=basis.system)
        start = search(problem, coordinates.space, dict(enumerate(phi)), [np.append(phi, states)])
    return FirstEstimate(coordinates, start, rivals)


def _past_dead_time(start: Start, given: Mapping[int, float]) -> Start:
    """Only an estimate can say how many outputs answer to the inputs from before the record."""
    first, theta = start.problem, start.first[: start.problem.system.size]
    dead_time = first.system.dynamics.dead_time(theta) + first.step  # a step more, for its error
    _check_data(problem := Problem(first.system, first.record, "unknown", dead_time))
    return search(problem, start.space, given, [problem.point(theta, first.signals(start.first))])


def _in_users_terms(
    coordinates: Coordinates, problem: Problem, solution: Solution
) -> tuple[Array, Array]:
    """Least squares says nothing of the noise, which is NaN."""
    theta = coordinates.forward(preferred(coordinates, problem, solution.last_tried))
    theta[list(problem.system.noise)] = np.nan
    jacobian = coordinates.chain.jacobian(solution.last_tried[: len(theta)])
    return theta, np.sqrt(np.abs(np.vecdot(jacobian.dot(solution.cov), jacobian)))


def _check_data(problem: Problem) -> None:
    if not problem.system.size:
        raise SymwienerError(
            "The model has no parameter to estimate. Write the unknowns as symbols, as in "
            "'theta + q**-1'."
        )
    if problem.n < (needed := problem.size + problem.system.size + 3):
        raise SymwienerError(
            f"Too few samples: this model needs at least {needed} usable ones, and the data have "
            f"{problem.n}. Give a longer record, fix some parameters, or give the initial state."
        )
    if not problem.record.output_scale:
        raise SymwienerError(
            f"y is constant at {problem.outputs()[0]:g}, so it says nothing about the system. "
            "Check that this is the right column, and that the sensor is not stuck."
        )
