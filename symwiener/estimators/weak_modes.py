"""Poles and zeros that the data do not support.

If a model of lower order fits as well, so does that model times any common factor C/C. The fit
spends C on some peak in the noise, where the curvature makes it look certain.
"""

from math import comb, log

import numpy as np

from symwiener.estimators.problem import Problem
from symwiener.estimators.response import response_and_gradient
from symwiener.estimators.system import System
from symwiener.numeric.arrays import Array, average, median
from symwiener.numeric.filtering import ONE, apply_filter, impulse_response, pole_radius
from symwiener.numeric.linear_fit import Shape, lagged, linear_fit, regress

_FIRM = 0.1
_SAMPLES = 4000


def has_firm_poles(system: System, theta: Array, cov: Array) -> bool:
    """Whether A is known far better than its poles' distance from the unit circle."""
    table = system.coefficients(theta)
    slopes = table[1:, len(system.lags) : -1]
    margin = min(1 - pole_radius(system.polynomials(table)[1]), 0.2)
    return bool(((slopes * cov.dot(slopes)).sum(0) < (_FIRM * margin) ** 2).all())


def spread_over_spare_poles(problem: Problem, theta: Array, cov: Array) -> Array | None:
    """The mean square of θ's moves over every stable C, if the model has such a factor."""
    system = problem.system
    most = min(system.order, len(system.lags) - 1)
    if not most or system.memory - system.lags[0] >= len(system.lags):
        return None
    cov = np.where(np.isfinite(cov), cov, 0)
    if has_firm_poles(system, theta, cov) or not (lower := _lower_order(problem, theta, cov, most)):
        return None
    table, spare = system.coefficients(theta)[:, :-1], system.order + 1 - len(lower.denominator)
    moves = []
    for k, term in enumerate(np.eye(spare + 1)):
        change = np.append(np.convolve(lower.taps, term), np.convolve(lower.denominator, term)[1:])
        # The k-th coefficient of a stable C lies within ± comb(spare, k).
        change = change * comb(spare, k) / np.sqrt(3) if k else change - table[0]
        move, explained = regress(table[1:], change)
        if k and explained < 0.999:
            return None  # the model ties its zeros to its poles
        moves.append(move)
    return np.transpose(moves) @ moves


def _lower_order(problem: Problem, theta: Array, cov: Array, most: int) -> Shape | None:
    """The simplest dynamics that BIC would prefer, or nearly, judged by how far they move m."""
    system, u = problem.system, problem.record.excerpt(_SAMPLES).joined().u
    u = u - average(u) if np.ptp(u) else u
    numerator, denominator, _ = system.transfer(theta)
    signal = apply_filter(numerator, denominator, u)
    unit = _error_power(system, theta, cov, u)
    # The initial state is free, and takes up what it can of any difference.
    modes = lagged(impulse_response(ONE, denominator, len(u)), np.arange(system.order))
    penalty, found = 2 * log(problem.n), None  # BIC's, for a pole and a zero
    for spare in range(1, most + 1):
        lags, poles = system.lags[:-spare], np.roots(denominator)
        # Taking the real part leaves one real pole of a pair.
        rests = (np.atleast_1d(np.poly(np.delete(poles, k)).real) for k in range(len(poles)))
        shapes = [linear_fit(u, signal, lags, rest, steps) for rest in rests for steps in (0, 4)]
        best = max(shapes, key=lambda shape: shape.explained)
        denominator = best.denominator
        gap = signal - best.taps.dot(lagged(apply_filter(ONE, denominator, u), lags))
        loss = gap.dot(gap) * (1 - regress(modes, gap)[1])
        if loss < unit * penalty * (spare + 0.25):
            found = best
        elif loss > unit * penalty * (spare + 1.25):  # a pair may go where one of it cannot
            break
    return found


def _error_power(system: System, theta: Array, cov: Array, u: Array) -> float:
    """Σ δm² on this input for a typical move of one standard error."""
    gradient = response_and_gradient(system, theta, u)[1:]
    powers = np.linalg.eigvals(cov @ (gradient @ gradient.T)).real
    return median(np.sort(powers)[-len(system.dynamic) :])
