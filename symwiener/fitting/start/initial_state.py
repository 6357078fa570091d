"""`initial="auto"`: whether the data show that the plant started in steady state, or at rest."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from symwiener.criteria.states import StateVolume
from symwiener.fitting.start.descent import least_squares, squares
from symwiener.fitting.start.linearised import Linearisation
from symwiener.fitting.start.search import SEARCH_SAMPLES, Multistart, Start, search
from symwiener.numeric.arrays import Array, Indices
from symwiener.numeric.long_run import long_run_covariance
from symwiener.numeric.residual_tests import REJECTION, ChiSquare
from symwiener.numeric.solver import damped_solve
from symwiener.system.block import jet
from symwiener.system.inputs import Input
from symwiener.system.moments import moments_of
from symwiener.system.prediction import conditional_mean
from symwiener.system.problem import Initial, Problem
from symwiener.system.record import Record
from symwiener.system.residuals import Errors, error_tests, errors_by_block

_WORTH = 0.05  # the least share of a variance that an assumption must save, to be made at all
_DECISIVE = 100  # Jeffreys's Bayes factor
_STILL, _DEVIATE = 5, 4.0  # samples before the first step, and a slope in them that is no chance
_STEPS = 12  # in a step test. Among more, a free response cannot stand in for the dynamics
_SLIGHT = 0.05  # of a signal's range


class _Known(NamedTuple):
    problem: Problem
    cost: float
    point: Array


def known_states(problem: Problem) -> list[Initial]:
    """Under one constant input nothing can test "rest": an offset makes up for any other level.

    An integrator is taken to start from rest only where an unknown offset can be its level.
    """
    record, system = problem.record, problem.system
    if system.dynamics.integrators:
        return ["rest", "steady"] if system.model.offset.free_symbols else ["steady"]
    is_same = all((u.first == record.rest).all() for u, _ in record.experiments)
    return ["steady"] if is_same or not record.is_driven else ["steady", "rest"]


def starts_steady(record: Record) -> bool:
    """Whether it is a step test in which y is seen to stand still until an input first moves."""
    if not _is_held(record):
        return False
    for u, y in record.experiments:
        moves = _moves(record, u)
        times = np.flatnonzero(~np.isnan(y[: moves.min(initial=len(y)) + 1]))
        if len(times) < _STILL or len(moves) > _STEPS:
            return False
        (slope, _), cov = np.polyfit(times, y[times] - y[times[0]], 1, cov=True)
        is_slight = abs(slope) * len(y) < record.output_scale * _SLIGHT
        if not is_slight and slope**2 > _DEVIATE**2 * cov[0, 0]:
            return False
    return True


def is_misfit_step_test(start: Start) -> bool:
    """A model that is wrong from any state would only spend an unknown one on its misfit."""
    problem = start.problem
    if not (problem.system.dynamics.has_memory and starts_steady(problem.record)):
        return False
    return not error_tests(problem, start.first).are_white


def with_state(known: Problem, other: Problem, point: Array) -> Array:
    """A point of the other problem, as one from a known state."""
    theta = point[: known.system.size]
    return known.point(theta, other.signals(point)) if known.states else theta


def with_known_state(start: Start, given: Mapping[int, float]) -> Start:
    """The start from a known state, if that would help and the data accept one."""
    system, record = start.problem.system, start.problem.record
    if not system.dynamics.has_memory:
        return start
    states = [one for one in known_states(start.problem) if _is_plausible(start.problem, one)]
    known = [Problem(system, record, one) for one in states]
    if not (known and _is_worth_knowing(start, known[0])):
        return start
    tried = (_accepted(start, one) for one in known)
    accepted = filter(None, tried)
    # A step test is run from a steady state, which comes first. Elsewhere the likelier is taken.
    if _is_held(record):
        best = next(accepted, None)
    else:
        best = min(accepted, key=lambda one: one.cost, default=None)
    return search(best.problem, start.space, given, [best.point]) if best else start


def _is_held(record: Record) -> bool:
    return Input.of(record.joined.u).is_held


def _moves(record: Record, u: Input) -> Indices:
    """The samples after which an input steps by more than a little of its range."""
    reach = np.ptp(record.joined.u, 1)[:, None] * _SLIGHT
    return np.flatnonzero((np.abs(np.diff(u.values)) > reach).any(0))


def _is_plausible(problem: Problem, initial: Initial) -> bool:
    """An integrator is "steady" on a ramp, unless the first input happens to balance it.

    A test seldom starts so, and slow noise hides an error in that state from the data while it
    biases the ramp rate. Only a step test, which has little else to go by, may assume it.
    """
    record = problem.record
    if initial != "steady" or not problem.system.dynamics.integrators:
        return True
    return all(len(_moves(record, u)) <= _STEPS for u, _ in record.experiments)


def _is_worth_knowing(start: Start, known: Problem) -> bool:
    """Whether the unknown state costs some parameter a noticeable share of its information."""
    point = with_state(known, start.problem, start.first)
    without = start.squares or squares(start.problem, start.first)(start.first)
    if not (without and (given := squares(known, point)(point))):
        return False
    lost = damped_solve(without.information, given.information - without.information)
    return not abs(lost.trace()) < _WORTH


def _accepted(start: Start, known: Problem) -> _Known | None:
    """θ from the known state, if it passes a likelihood-ratio test against the unknown one.

    Both are fitted by least squares, under the same weights.
    """
    unknown, space, theta = (
        start.problem,
        start.space,
        with_state(known, start.problem, start.first),
    )
    weights = _weights(start, known.signals(theta))

    def fitted(problem: Problem, point: Array) -> tuple[float, Array]:
        own = [weights[problem.times_of(window.number)] for window in problem.windows]
        found = least_squares(problem, space, point, weights=own)
        return (found.cost, found.point) if found else (math.inf, point)

    least, free = fitted(unknown, start.first)
    # Coloured errors mimic a transient, so the ratio is scaled by their long-run variance.
    series = (errors.scaled[None] for errors in errors_by_block(unknown, free))
    inflation = max(long_run_covariance(series, unknown.n).item() / unknown.n, 1.0)
    freedom = unknown.states - known.states + known.n - unknown.n
    evidence = _evidence(start, known, weights)

    def passes(cost: float) -> bool:
        rise = max(cost - least, 0) / inflation
        return ChiSquare(2 * rise, freedom).p_value > REJECTION and rise < evidence

    cost, point = fitted(known, theta)
    if not passes(cost) and evidence == math.inf and known.record.length <= SEARCH_SAMPLES:
        # In a step test an unknown state may have left the gain anywhere.
        proposals = map(Multistart(known, space, {}).point, Linearisation(known, space).first())
        for other in proposals:
            other[list(known.system.noise)] = theta[list(known.system.noise)]
            cost, point = min((cost, point), fitted(known, other), key=lambda pair: pair[0])
    is_step_test = known.initial == "steady" and cost < evidence == math.inf
    if passes(cost) or (is_step_test and _stillness(unknown, free, weights) > 2 * inflation):
        return _Known(known, cost, point)
    return None


def _stillness(unknown: Problem, point: Array, weights: Array) -> float:
    """How much better a constant fits y than the fitted motion does, until u first moves.

    A wrong delay or a missing pole is also absorbed by a state, but y then shows no such motion.
    """
    system, gain, end = unknown.system, 0.0, 0
    mean = conditional_mean(system, point[: system.size], unknown.signals(point))
    delay = system.dynamics.reach(point[: system.size], unknown.step)[0]
    for u, y in unknown.record.experiments:
        moves = np.argmax((u.first != u.values.T).any(1))
        before = np.flatnonzero(~np.isnan(y[: moves + delay]))
        if len(before := before[before >= unknown.in_transit]):
            moving = y[before] - mean[end + before]
            gain += weights[end + before].sum() * (moving.var() - y[before].var()) / 2
        end += len(u)
    return gain


def _weights(start: Start, m: Array) -> Array:
    """1/C at every time. `m` serves where the unknown past is in transit."""
    problem, theta = start.problem, start.first[: start.problem.system.size]
    times = problem.times()
    m[times] = problem.signals(start.first)[times]
    variances = jet(moments_of(problem.system).variance(m, *theta), len(m))[0]
    return 1 / Errors(m, variances, next(errors_by_block(problem, start.first)).floor).tempered


def _evidence(start: Start, known: Problem, weights: Array) -> float:
    """The most that the cost may rise, if the odds on the known state are to be decisive.

    An input that is held between steps needs no such evidence: such a test is run from a steady
    state, and one step cannot always show that it was.
    """
    if _is_held(known.record):
        return math.inf
    unknown = start.problem
    odds = (known.n - unknown.n) * math.log1p(unknown.outputs().var() * weights.mean()) / 2
    if unknown.states:
        odds += StateVolume.of(
            unknown, start.first, unknown.state_deviation(start.first)
        ).log_volume
    return odds - math.log(_DECISIVE)
