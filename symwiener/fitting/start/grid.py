"""The poles and the dead time of one path, from a grid: over each, its taps are a regression."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads `fft` on first use

from symwiener.numeric.arrays import Array
from symwiener.numeric.linear_fit import Shape
from symwiener.numeric.solver import damped_solve
from symwiener.system.dynamics.path import CompiledPath
from symwiener.system.problem import Problem

_EXPERIMENTS = 20  # which are enough for a start
_SPREAD = 4.0  # between the poles of one filter
_REAL, _RESONANT = 2.5, 1.6  # between the rates of two filters
_DAMPING = 0.3
_LATEST = 0.6  # dead time, as a share of the longest experiment


class GridPoint(NamedTuple):
    shape: Shape
    poles: np.ndarray  # as rates a second
    response: Array  # at the grid's own times


class Grid:
    """Some of a record's experiments at even times, where a dead time is a shift."""

    def __init__(self, problem: Problem, most_shifts: float = math.inf) -> None:
        self.problem, experiments = problem, problem.record.experiments
        measured = [np.count_nonzero(~np.isnan(y)) for _, y in experiments]
        longest = np.argsort(measured)[::-1][:_EXPERIMENTS]
        self._chosen = [number for number in longest if measured[number] > 1]
        self._clocks = [experiments[number].u.clock for number in self._chosen]
        self.span = max(clock.times[-1] for clock in self._clocks)
        self.step = sum(one.times[-1] for one in self._clocks) / sum(
            one.length - 1 for one in self._clocks
        )
        self._times = [
            np.arange(round(c.times[-1] / self.step) + 1) * self.step for c in self._clocks
        ]
        self._shifts = max(int(min(_LATEST * self.span / self.step, most_shifts)), 1)
        self._cuts = np.cumsum(list(map(len, self._times)))[:-1]

    def even(self, signal: Array) -> Array:
        """A signal of the record at the grid's times, with straight lines across its gaps."""
        parts, rows = self.problem.record.split(signal), []
        for number, clock, times in zip(self._chosen, self._clocks, self._times, strict=True):
            known = ~np.isnan(parts[number])
            rows.append(np.interp(times, clock.times[known], parts[number][known]))
        return np.concatenate(rows)

    def poles(self, order: int) -> list[np.ndarray]:
        """From slower than the record to faster than its samples: all real, or with a resonance."""
        slowest, fastest = 0.3 / self.span, math.pi / min(self.step, self.problem.step)

        def rates(ratio: float, least: float) -> Array:
            return np.geomspace(least, fastest, 2 + int(abs(math.log(fastest / least, ratio))))

        if not order:
            return [np.zeros(0)]
        spread = -(_SPREAD ** np.arange(order))
        found = [rate * spread for rate in rates(_REAL, slowest)]
        if order > 1:
            pair = -_DAMPING + np.array([1j, -1j]) * math.sqrt(1 - _DAMPING**2)
            resonant = np.concatenate((pair, spread[1:-1]))
            found += [rate * resonant for rate in rates(_RESONANT, 10 * slowest)]
        return found

    def random_poles(self, rng: np.random.Generator, order: int) -> np.ndarray:
        pairs, decades = rng.integers(order // 2 + 1), math.log10(self.span / self.step)
        rates = 3 / self.step / 10 ** (decades * rng.random(order - pairs) ** 1.5)
        upper = -rates[:pairs] * np.exp(1j * rng.uniform(0.8, 1.5, pairs))
        return np.concatenate((upper, upper.conj(), -rates[pairs:]))

    def ranked(
        self,
        path: CompiledPath,
        signal: Array,
        target: Array,
        trials: Iterable[np.ndarray],
        delay: float | None,
    ) -> list[GridPoint]:
        """For each set of poles, the best taps from `signal` to `target`, and delay if None."""
        signals, targets = self.problem.record.split(signal), np.split(target, self._cuts)
        signals = [signals[number] for number in self._chosen]
        found = [self._regress(path, signals, targets, poles, delay) for poles in trials]
        return sorted(found, key=lambda one: -np.nan_to_num(one.shape.explained, nan=-np.inf))

    def _regress(
        self,
        path: CompiledPath,
        signals: Sequence[Array],
        targets: Sequence[Array],
        poles: np.ndarray,
        delay: float | None,
    ) -> GridPoint:
        """A level and any free response are fitted too, in each experiment."""
        denominator, taps = path.with_poles(poles, self.problem.step), len(path.taps)
        shifts = self._shifts if delay is None else 1
        gram, moment = np.zeros((shifts, taps, taps)), np.zeros((shifts, taps))
        left, total, regressors = 0.0, 1e-300, []
        for signal, y, clock, times in zip(
            signals, targets, self._clocks, self._times, strict=True
        ):
            x = path.regressors(denominator, signal - signal[0], clock, delay or 0.0)
            if clock.stamps is not None:
                x = np.array([np.interp(times, clock.times, row) for row in x])
            free = self._free_responses(poles, times, path.integrators)
            rest = y - free.dot(y).dot(free)
            sums = _shifted_sums(x, np.vstack((rest, free)), shifts)
            power = (x[:, None] * x).cumsum(2)[..., ::-1][..., :shifts].T
            gram[: len(power)] += power - (sums[..., 1:] @ sums[..., 1:].mT)[: len(power)]
            gram[: len(power)] += 1e-9 * power[0] * np.eye(taps)  # what is left may be rounding
            moment += sums[..., 0]
            left, total = left + rest.dot(rest), total + y.var() * len(y)
            regressors.append(x)
        weights = damped_solve(gram, moment[..., None])[..., 0]
        gains = np.nan_to_num(np.vecdot(weights, moment))
        best = int(gains.argmax())
        responses = (np.pad(weights[best].dot(x), (best, 0))[: x.shape[1]] for x in regressors)
        # Between two samples, since the criterion has a kink at each.
        delay = max(best - 0.25, 0.25) * self.step if delay is None else delay
        shape = Shape(weights[best], denominator, 1 - (left - gains[best]) / total, delay)
        return GridPoint(shape, poles, np.concatenate(list(responses)))

    def _free_responses(self, poles: np.ndarray, times: Array, integrators: int) -> Array:
        """Orthonormal rows. Integrators add the trend that a constant input gives them."""
        trends = 1 + max(self.problem.system.dynamics.integrators, integrators)
        rows = (times / self.span) ** np.arange(trends)[:, None]
        if self.problem.initial == "unknown":
            modes = np.exp(poles[:, None] * times)
            rows = np.vstack((rows, np.where(poles.imag[:, None] < 0, modes.imag, modes.real)))
        return np.linalg.qr(np.nan_to_num(rows).T).Q.T


def _shifted_sums(x: Array, others: Array, shifts: int) -> Array:
    """Σ x(t − d)·other(t) for each d below `shifts`, as (shifts, rows of x, rows of others)."""
    if shifts == 1:
        return x.dot(others.T)[None]
    size = scipy.fft.next_fast_len(x.shape[1] + shifts, real=True)
    spectra = scipy.fft.rfft(x, size).conj()[:, None] * scipy.fft.rfft(others, size)
    return np.moveaxis(scipy.fft.irfft(spectra, size)[..., :shifts], 2, 0)
