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
    times, mean, slope, rows = fit.times, fit.mean, fit.slope, np.vstack((fit.scaled, fit.gradient))
    rows = rows if tests.are_white else whitened(rows)
    u, errors_at = problem.record.joined.u[: times[-1] + 1], np.zeros(times[-1] + 1)
    errors_at[times] = unexplained(rows[0], rows[1:])
    news, dynamics = whitened(u[None])[0], problem.system.dynamics
    before = lag_sums(errors_at, news, dynamics.memory + 2 * LAGS)
    # An error in step with its input comes from negative feedback, or from a missing direct term.
    together, response = (
        news[times].dot(fit.scaled),
        dynamics.numerator(theta)[dynamics.lags[0]] * slope.mean(),
    )
    may_be_feedback = bool(dynamics.lags[0]) and together * response < 0
    if may_be_feedback and _follows(u[times], mean, np.sign(together)):
        before = before[:, 1:]
    applied = bool(np.ptp(u)) and not tests.are_rounding
    # A controller answers the whole error, so here that is not whitened, and each lag stands alone.
    errors_at[times] = fit.scaled
    news[1:] *= u[1:] != u[:-1]  # an input that stands still answers nothing
    after = lag_sums(news, errors_at, _CONTROLLER_LAGS)[:, 0 if may_be_feedback else 1 :]
    if not tests.are_white:
        # What a periodic input leaves in the errors foretells that input at any lead.
        far = chi_square(lag_sums(news, errors_at, _FAR.stop)[:, _FAR])
        after[1] *= max(far.statistic / far.freedom, 1)
    strongest = max(chi_square(one[:, None]) for one in after.T)
    p_value = min(strongest.p_value * after.shape[1], 1.0)
    return InputChecks(
        Check.chi_square("input correlation", chi_square(before), applied=applied),
        Check.of("feedback", strongest.statistic, p_value, applied=applied and not tests.are_white),
    )


def _follows(u: Array, mean: Array, sign: float) -> bool:
    """Whether u answers the predicted part of y too, as a controller would."""
    products = (u - u.mean()) * (mean - mean.mean())
    return bool(sign * products.sum() > 3 * np.linalg.norm(products))
