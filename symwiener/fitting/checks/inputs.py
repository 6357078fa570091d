"""Checks of the errors against the input: before them for missing dynamics, after for feedback."""

from typing import NamedTuple

import numpy as np

from symwiener.fitting.checks.diagnosis import Check
from symwiener.numeric.arrays import Array
from symwiener.numeric.residual_tests import LAGS, chi_square, lag_sums, whitened
from symwiener.system.problem import Problem
from symwiener.system.residuals import ErrorTests, Linearised, unexplained

_CONTROLLER_LAGS = 3
_FAR = slice(2 * LAGS, 5 * LAGS)  # leads, past which no controller answers an error


class InputChecks(NamedTuple):
    correlation: Check
    feedback: Check


def input_checks(problem: Problem, theta: Array, fit: Linearised, tests: ErrorTests) -> InputChecks:
    """On the innovations of u, whose lags are uncorrelated with each other.

    Feedback biases a fit only through coloured errors, so under white ones it is no misfit.
    """
    rows = np.vstack((fit.scaled, fit.gradient))
    rows = rows if tests.are_white else whitened(rows)
    errors = unexplained(rows[0], rows[1:])
    before, after = [], []
    for path, u in zip(problem.system.dynamics.paths, problem.record.joined.u, strict=True):
        first, last = path.reach(theta, problem.step)
        pulse = path.impulse_response(theta, first + 1, problem.step)[-1] if first else 0.0
        sums = _lag_sums(u[: fit.times[-1] + 1], fit, errors, tests, last, pulse)
        before.append(sums[0])
        after += [chi_square(one[:, None]) for one in sums[1].T]
    applied = problem.record.is_driven and not tests.are_rounding
    p_value = min((strongest := max(after)).p_value * len(after), 1.0)
    return InputChecks(
        Check.chi_square("input correlation", chi_square(np.hstack(before)), applied=applied),
        Check.of("feedback", strongest.statistic, p_value, applied=applied and not tests.are_white),
    )


def _lag_sums(
    u: Array, fit: Linearised, errors: Array, tests: ErrorTests, memory: int, pulse: float
) -> tuple[Array, Array]:
    """Of the errors against one input's past, and its future. `pulse` is its first delayed tap."""
    times, errors_at, news = fit.times, np.zeros(len(u)), whitened(u[None])[0]
    errors_at[times] = errors
    before = lag_sums(errors_at, news, memory + 2 * LAGS)
    # An error in step with its input comes from negative feedback, or from a missing direct term.
    together = news[times].dot(fit.scaled)
    may_be_feedback = together * pulse * fit.slope.mean() < 0
    if may_be_feedback and _follows(u[times], fit.mean, np.sign(together)):
        before = before[:, 1:]
    # A controller answers the whole error, so here that is not whitened, and each lag stands alone.
    errors_at[times] = fit.scaled
    news[1:] *= u[1:] != u[:-1]  # an input that stands still answers nothing
    after = lag_sums(news, errors_at, _CONTROLLER_LAGS)[:, 0 if may_be_feedback else 1 :]
    if not tests.are_white:
        # What a periodic input leaves in the errors foretells that input at any lead.
        far = chi_square(lag_sums(news, errors_at, _FAR.stop)[:, _FAR])
        after[1] *= max(far.statistic / far.freedom, 1)
    return before, after


def _follows(u: Array, mean: Array, sign: float) -> bool:
    """Whether u answers the predicted part of y too, as a controller would."""
    products = (u - u.mean()) * (mean - mean.mean())
    return bool(sign * products.sum() > 3 * np.linalg.norm(products))
