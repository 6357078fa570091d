"""Data so far from the model that no interval, however robust, can be trusted."""

import numpy as np

from symwiener.errors import FitError
from symwiener.fitting import notes
from symwiener.fitting.checks.inputs import input_checks
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.intervals.sandwich import Sandwich
from symwiener.fitting.solve import Optimum
from symwiener.fitting.start.descent import least_squares
from symwiener.fitting.start.search import Start
from symwiener.numeric.arrays import Array
from symwiener.system.problem import Problem
from symwiener.system.record import Record
from symwiener.system.residuals import ErrorTests, Linearised, errors_by_block, explains_output

_GROSS_RATIO = 10
_LONE_SHARE = 0.9
_GLITCH = 5.0  # standard deviations by which a fit must gain without the sample
# Distances beyond the bulk, in spans of all but the two most extreme samples on each side.
_WILD, SUSPECT, _UNUSUAL = 1e3, 5, 0.5


def faults_of(
    record: Record,
    start: Start,
    optimum: Optimum,
    sandwich: Sandwich,
    method: str,
    *,
    converged: bool,
) -> list[str]:
    """`record` is the user's own, whose samples the messages quote."""
    problem, system, tests = start.problem, start.problem.system, sandwich.tests
    together = record.together() if sandwich.confounded else []
    said = {one: notes.unidentified(system, method, one, together) for one in sandwich.confounded}
    if sum(map(len, said)) == system.size:
        raise FitError(" ".join(said.values()))
    said.pop(tuple(notes.ignored(system, method)), None)
    faults = [*said.values(), *[notes.strayed(method)] * sandwich.has_strayed]
    if not (start.tests or start.is_exact):  # or the errors are known to be in order
        in_doubt = sandwich.has_strayed or not (converged and tests.have_right_size)
        faults += _outliers(record, problem, optimum.point, start.space, tests, in_doubt)
    return (
        faults
        + _drifts(problem, optimum.point, tests, method)
        + [notes.UNCONVERGED] * (not converged)
    )


def _outliers(
    record: Record, problem: Problem, point: Array, space: Space, tests: ErrorTests, in_doubt: bool
) -> list[str]:
    """In a fit that is `in_doubt`, a milder outlier is worth naming."""
    said = []
    for row in range(len(record.rest)):
        if (index := _glitch(problem, row, point, space)) is not None:
            said.append(
                f"{record.sample_text(index, row)} is far outside the rest of the input, and y "
                "does not answer it. If it is a glitch, correct it."
            )
    index = wild_sample(record.joined.y, SUSPECT if in_doubt else _WILD)
    if (index := _lone_error(problem, point) if index is None else index) is not None:
        said.append(
            f"{record.sample_text(index)} outweighs all other samples together, and may have "
            "decided the fit. If it is a glitch, set it to NaN."
        )
    elif not tests.ratio < _GROSS_RATIO:
        said.append(
            f"The errors have {tests.ratio:.3g} times the variance that the model gives them. "
            "Leave the noise variances unknown, or check the model and the data."
        )
    # Slow noise can hide from a correlation what its innovations show clearly.
    is_whitened = problem.system.has_coloured_noise and tests.are_white
    if not said and not is_whitened and not explains_output(problem, point):
        said.append(
            "The model follows y no better than chance would. Either u has too little effect, or "
            "the search missed the optimum: check the columns, or give a start."
        )
    return said


def _drifts(problem: Problem, point: Array, tests: ErrorTests, method: str) -> list[str]:
    """What makes coloured errors worse than a wider interval."""
    if tests.are_white:
        return []
    theta = point[: problem.system.size]
    checks = input_checks(problem, theta, Linearised.of(problem, point), tests)
    said = [notes.feedback(problem.system, method)] if checks.feedback.rejects else []
    if problem.pole_radius(point) ** problem.record.longest > 0.99:
        said.append(
            "A pole is at the edge of stability, too slow to settle within the record, and the "
            "errors drift. If the plant integrates, write that pole as 1/(q - 1) or 1/s."
        )
    return said


def wild_sample(values: Array, spans: float) -> int | None:
    measured = values[~np.isnan(values)]
    if len(measured) < 5:
        return None
    low, high = np.partition(measured, (2, -3))[[2, -3]]
    is_wild = np.abs(values - (low + high) / 2) > (spans + 0.5) * (high - low)
    return int(is_wild.argmax()) if high > low and is_wild.any() else None  # an impulse has no span


def _glitch(problem: Problem, row: int, point: Array, space: Space) -> int | None:
    """An unusual input without which the fit is better. A pulse that really happened is not one."""
    u = problem.record.joined.u[row]
    if (index := wild_sample(u, _UNUSUAL)) is None or wild_sample(u, _WILD) == index:
        return index
    mended = problem.record.joined.u.copy()
    mended[row, index] = np.median(u[max(index - 2, 0) : index + 3])
    other = problem.like(record=problem.record.replaced(u=mended))
    before, after = (least_squares(one, space, point) for one in (problem, other))
    if before and after and 2 * (before.cost - after.cost) > _GLITCH**2 * after.evaluation.unit:
        return index
    return None


def _lone_error(problem: Problem, point: Array) -> int | None:
    """The time of a scaled error that outweighs all the others."""
    total, largest, place = 0.0, 0.0, (0, 0)
    for number, errors in enumerate(errors_by_block(problem, point)):
        squares = errors.scaled**2
        total += squares.sum()
        if squares.max() > largest:
            largest, place = squares.max(), (number, int(squares.argmax()))
    if problem.n > 50 and largest > max(_LONE_SHARE * total, 1):
        return int(problem.times_of(place[0])[place[1]])
    return None
