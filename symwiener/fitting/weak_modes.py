"""Poles that the data do not pin down, though the curvature at the optimum says that they do.

If a model of lower order fits as well, so does that model times any common factor C/C, and the fit
spends C on some peak in the noise. A fast pole among slow ones is a mere delay, which the others
can make up for along a curved valley.
"""

from collections.abc import Iterator
from math import comb, log

import numpy as np

from symwiener.numeric.arrays import Array, average, median
from symwiener.numeric.filtering import ONE, apply_filter, impulse_response, pole_radius
from symwiener.numeric.linear_fit import Shape, lagged, linear_fit, regress
from symwiener.system.compiled import System
from symwiener.system.problem import Problem
from symwiener.system.response import response_and_gradient

_FIRM = 0.1
_SAMPLES = 4000
_PLACES = (-0.9, -0.5, 0.0, 0.5, 0.75, 0.87, 0.93)  # tried for the fastest pole
_PLAUSIBLE = 12  # χ²


def has_firm_poles(system: System, theta: Array, cov: Array) -> bool:
    """Whether A is known far better than its poles' distance from the unit circle."""
    table = system.coefficients(theta)
    slopes = table[1:, len(system.lags) : -1]
    margin = min(1 - pole_radius(system.polynomials(table)[1]), 0.2)
    return bool(((slopes * cov.dot(slopes)).sum(0) < (_FIRM * margin) ** 2).all())


def spread_over_weak_poles(problem: Problem, theta: Array, cov: Array) -> Array | None:
    """What to add to the covariance, so that it reaches the other dynamics that fit as well."""
    system = problem.system
    if not system.order or system.order + len(system.lags) < 3:
        return None
    cov = np.where(np.isfinite(cov), cov, 0)
    if has_firm_poles(system, theta, cov):
        return None
    others = _Others(problem, theta, cov)
    moves = others.common_factors() or others.fast_pole_elsewhere()
    return np.transpose(moves) @ moves if moves else None


class _Others:
    """Other dynamics, judged by how far they move the fitted m."""

    def __init__(self, problem: Problem, theta: Array, cov: Array) -> None:
        self.system, self.n, self.cov = (system := problem.system), problem.n, cov
        self.table = system.coefficients(theta)[:, :-1]
        u = problem.record.excerpt(_SAMPLES).joined().u
        self.u = u - average(u) if np.ptp(u) else u
        numerator, self.denominator, _ = system.transfer(theta)
        self.signal = apply_filter(numerator, self.denominator, self.u)
        impulse = impulse_response(ONE, self.denominator, len(u))
        self.modes = np.linalg.qr(lagged(impulse, np.arange(system.order)).T)[0]
        gradient = response_and_gradient(system, theta, self.u)[1:]
        powers = np.linalg.eigvals(cov @ (gradient @ gradient.T)).real
        # Σ δm² for a typical move of one standard error.
        self.unit = median(np.sort(powers)[-len(system.dynamic) :])

    def common_factors(self) -> list[Array]:
        """Moves whose squares add up to the mean square over every stable C."""
        if (lower := self._lower_order()) is None:
            return []
        spare, moves = self.system.order + 1 - len(lower.denominator), []
        for k, term in enumerate(np.eye(spare + 1)):
            change = _coefficients(
                np.convolve(lower.taps, term), np.convolve(lower.denominator, term)
            )
            # The k-th coefficient of a stable C lies within ± comb(spare, k).
            change = change * comb(spare, k) / np.sqrt(3) if k else change - self.table[0]
            move, explained = regress(self.table[1:], change)
            if k and explained < 0.999:
                return []  # the model ties its zeros to its poles
            moves.append(move)
        return moves

    def fast_pole_elsewhere(self) -> list[Array]:
        """Half of the move to the plausible dynamics that the covariance misses by most."""
        variances, worst, found = self.cov.diagonal(), 2.0 * _PLAUSIBLE, []
        for shape in self._with_fast_pole_moved():
            change = _coefficients(shape.taps, shape.denominator) - self.table[0]
            move, explained = regress(self.table[1:], change)
            distance = (move * move / variances)[variances > 0].max(initial=0)
            if distance > worst and explained > 0.999 and self._loss(shape) < _PLAUSIBLE:
                worst, found = distance, [move / 2]
        return found

    def _with_fast_pole_moved(self) -> Iterator[Shape]:
        poles = np.roots(self.denominator)
        rest = _without(poles, np.abs(1 - poles).argmax())
        for place in _PLACES:
            factor = np.array([1, -place])
            u = apply_filter(ONE, factor, self.u)
            shape = linear_fit(u, self.signal, self.system.lags, rest, 6)
            yield shape._replace(denominator=np.convolve(shape.denominator, factor))

    def _lower_order(self) -> Shape | None:
        """The simplest dynamics that BIC would prefer, or nearly."""
        lags, denominator, found = self.system.lags, self.denominator, None
        if lags[-1] - lags[0] >= len(lags):
            return None
        penalty = 2 * log(self.n)  # for a pole and a zero
        for spare in range(1, min(self.system.order + 1, len(lags))):
            poles = np.roots(denominator)
            shapes = (
                linear_fit(self.u, self.signal, lags[:-spare], _without(poles, index), steps)
                for index in range(len(poles))
                for steps in (0, 4)
            )
            best = max(shapes, key=lambda shape: shape.explained)
            loss, denominator = self._loss(best), best.denominator
            if loss < penalty * (spare + 0.25):
                found = best
            elif loss > penalty * (spare + 1.25):  # a pair may go where one of it cannot
                break
        return found

    def _loss(self, shape: Shape) -> float:
        """As a χ². The initial state is free, and takes up what it can of any difference."""
        filtered = apply_filter(ONE, shape.denominator, self.u)
        gap = self.signal - shape.taps.dot(lagged(filtered, self.system.lags[: len(shape.taps)]))
        gap -= self.modes.dot(gap.dot(self.modes))
        return float(gap.dot(gap) / np.float64(self.unit))


def _without(poles: np.ndarray, index: int | np.intp) -> Array:
    """Taking the real part leaves one real pole of a pair."""
    return np.atleast_1d(np.poly(np.delete(poles, index)).real)


def _coefficients(taps: Array, denominator: Array) -> Array:
    return np.append(taps, denominator[1:])
