"""A path in the Laplace variable s, for an input that is held between its time stamps.

With G = B/A, the gradient is (∂B A − B ∂A)/A². So m and all its derivatives are sums of the
signals sʲu/A², and one pass gives those however many parameters there are.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import sympy as sp

from symwiener.model.continuous import ContinuousTransfer, is_hurwitz
from symwiener.model.paths import Path
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import ONE, polynomial_product
from symwiener.numeric.held_input import HeldResponse
from symwiener.system.dynamics.path import BLOCK, FADED, CompiledPath
from symwiener.system.inputs import Clock

_NUDGE = 1e-5  # of a coefficient, for a central difference good to 1e-10


class ContinuousPath(CompiledPath):
    """Polynomials are in rising powers of s. Its modes are the impulse responses of aₖ₊₁sᵏ/A,
    which are of size one however far apart the poles lie.
    """

    def __init__(self, path: Path, symbols: Sequence[sp.Symbol]) -> None:
        self.transfer = transfer = ContinuousTransfer.of(path.dynamics)
        self.integrators, self.delay = transfer.integrators, transfer.delay
        self.lags = np.array([k for k, tap in enumerate(transfer.numerator) if tap != 0])
        self.taps = tuple(transfer.numerator[power] for power in self.lags)
        self.feedback = transfer.denominator[:-1]
        # The coefficients of a stable polynomial have one sign, which a number among them gives.
        signed = (one for one in transfer.sections if any(c.is_positive for c in one))
        self.conditions = (self.delay, *(c for section in signed for c in section))
        super().__init__(path, symbols)

    def polynomials(self, theta: Array) -> tuple[Array, Array, Array]:
        """The dual B, A and dead time."""
        return self._split(self.coefficients(theta))

    def rates(self, theta: Array, step: float = 1.0) -> np.ndarray:
        return _roots(self.polynomials(theta)[1][0])

    def with_poles(self, rates: np.ndarray, step: float) -> Array:
        return np.atleast_1d(np.poly(rates).real)[::-1]

    def regressors(self, denominator: Array, u: Array, clock: Clock, delay: float) -> Array:
        denominator = np.concatenate((np.zeros(self.integrators), denominator))
        rows = HeldResponse(denominator, u[None], clock.times, delay).advance(len(u))[0]
        rows[-1] -= denominator[:-1].dot(rows[:-1])
        return rows[self.lags]

    def gain(self, theta: Array) -> Array:
        return self._at(theta, np.zeros(1))[:, 0]

    def is_stable(self, theta: Array) -> bool:
        return is_hurwitz(self.polynomials(theta)[1][0].tolist())

    def pole_radius(self, theta: Array, step: float = 1.0) -> float:
        return float(np.exp(step * self.rates(theta).real.max(initial=-np.inf)))

    def reach(self, theta: Array, step: float = 1.0) -> tuple[int, int]:
        samples, poles = self.coefficients(theta).item(0, -1) / step, self.order + self.integrators
        first = math.ceil(samples) if self.lags[-1] == poles else math.floor(samples) + 1
        return first, math.ceil(samples) + poles

    def sampled_poles(self, theta: Array, step: float) -> Array:
        def sampled(a: Array) -> Array:
            return np.atleast_1d(np.poly(np.exp(step * _roots(a))).real)

        a = self.polynomials(theta)[1]
        slopes = [
            (sampled(a[0] + move) - sampled(a[0] - move)) / (2 * move.sum())
            for move in np.diag(_NUDGE * a[0])
        ]
        return np.vstack((sampled(a[0]), a[1:].dot(slopes)))

    def frequency_response(self, theta: Array, omega: Array) -> np.ndarray:
        return self._at(theta, 1j * omega) / (1j * omega) ** self.integrators

    def modes(self, theta: Array, clock: Clock, start: int) -> Array:
        a = self.polynomials(theta)[1][0]
        return np.pad(a[1:, None] * _impulse_responses(a, a, clock, start), ((0, 0), (start, 0)))

    def elapsed(self, clock: Clock, block: int) -> Array:
        return clock.times[block * BLOCK : (block + 1) * BLOCK]

    def _filtered(
        self, table: Array, signals: Array, clock: Clock, states: Array | None, start: int
    ) -> Iterator[Array]:
        b, a, delay = self._split(table)
        extra = a[0] if a[1:].any() else ONE  # the second factor A, if the gradient needs it
        stable = np.convolve(a[0], extra)
        denominator = np.concatenate((np.zeros(self.integrators), stable))
        weights = _over_square(b, a, extra, len(denominator))
        weights[:, :-1] -= weights[:, -1:] * denominator[:-1]  # the last signal is u, not sⁿu/A
        if delay[1:].any():  # ∂m/∂L = −s m, less the steps of a direct term
            rate = np.concatenate(([0], weights[0, :-1]))
            rate[:-1] -= rate[-1] * denominator[:-1]
            weights[1:] -= delay[1:, None] * rate
        free = np.zeros((len(signals), len(table), 0))
        if states is not None:
            unit = a[:, None, 1:] * np.eye(self.order)
            of_modes = [_over_square(one, a, extra, len(stable) - 1) for one in unit.swapaxes(0, 1)]
            free = np.tensordot(states, of_modes, 1) @ _impulse_responses(
                stable, a[0], clock, start
            )
        flat = signals.reshape(-1, signals.shape[-1])
        response = HeldResponse(denominator, flat, clock.times, delay.item(0))
        for first in range(0, clock.length, BLOCK):
            basis = response.advance(BLOCK).reshape(*signals.shape[:2], len(denominator), -1)
            block = weights @ basis[:, 0]
            if signals.shape[1] > 1:
                block[:, self._through_actuator] += weights[0] @ basis[:, 1:]
            part = free[..., max(first - start, 0) : max(first + BLOCK - start, 0)]
            block[..., max(start - first, 0) :][..., : part.shape[-1]] += part
            yield block

    def _split(self, table: Array) -> tuple[Array, Array, Array]:
        b, taps = np.zeros((len(table), self.lags[-1] + 1)), len(self.lags)
        b[:, self.lags] = table[:, :taps]
        return b, np.hstack((table[:, taps:-1], np.eye(len(table), 1))), table[:, -1]

    def _at(self, theta: Array, s: np.ndarray) -> np.ndarray:
        """The dual stable filter, with the dead time."""
        *parts, delay = self.polynomials(theta)
        b, a = (one.dot(s ** np.arange(one.shape[1])[:, None]) for one in parts)
        rows = b / a[0]
        rows[1:] -= rows[0] * (a[1:] / a[0] + delay[1:, None] * s)
        return rows * np.exp(-delay[0] * s)


def _over_square(b: Array, a: Array, extra: Array, size: int) -> Array:
    """The dual B/A as numerators over A·extra, with `size` coefficients."""
    rows, product = np.zeros((len(b), size)), polynomial_product(b, extra)
    rows[:, : product.shape[1]] = product
    if len(extra) > 1:
        rows[1:, : product.shape[1]] -= polynomial_product(a[1:], b[0])
    return rows


def _impulse_responses(denominator: Array, poles: Array, clock: Clock, start: int) -> Array:
    """sʲ/denominator from the sample `start`, until the roots of `poles` have faded."""
    times, order = clock.times[start:], len(denominator) - 1
    decay = -_roots(poles).real.max()
    if len(times) and decay > 0:
        times = times[
            : times.searchsorted(times[0] - math.log(FADED) * (1 + order / 8) / decay) + 1
        ]
    response = HeldResponse(denominator, np.zeros((1, len(times))), times, 0.0)
    response.state[0, order - 1] = 1
    return response.advance(len(times))[0, :order]


def _roots(rising: Array) -> np.ndarray:
    if not np.isfinite(rising).all():
        return np.full(len(rising) - 1, np.nan)
    return -rising[:-1] if len(rising) <= 2 else np.roots(rising[::-1])
