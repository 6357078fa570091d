"""Proposals for any dynamics: a grid of linear responses, a descent with a straight sensor, a scan.

Unlike the BLA, these start as the record does, so they serve a step test too.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial

import numpy as np
import sympy as sp

from symwiener.criteria.moment_matching import LeastSquares
from symwiener.criteria.summed import Summed
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.coordinates.variances import Variances
from symwiener.fitting.start.grid import Grid, GridPoint
from symwiener.fitting.start.realise import has_free_gain, realise, rescaled
from symwiener.fitting.start.scan import Proposal, scan
from symwiener.model.symbols import x
from symwiener.numeric.arrays import Array
from symwiener.numeric.linear_fit import regress
from symwiener.numeric.solver import Solution, damped_solve, distinct
from symwiener.system.compiled import System, system_of
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem

_ROUNDS = 3  # of backfitting, between paths or between an actuator and its poles
_SETTINGS = 24  # draws for each parameter of an actuator
_RANDOM = 6  # sets of poles, of which an attempt takes the best
_GUESSES = 24


class Linearisation:
    """The model's dynamics behind a straight line, whose first parameters are the model's own."""

    def __init__(self, problem: Problem, space: Space) -> None:
        self.problem, self.space, self.system = problem, space, problem.system
        self.paths, self.explained = problem.system.dynamics.paths, 0.0
        self.size = len({index for path in self.paths for index in path.own})
        self._rng = np.random.default_rng(0)
        self._optima: list[Solution] = []

    def first(self) -> Iterator[Proposal]:
        yield from self._scanned(self._descend([self._from_grid(0)]), 0)

    def other_gains(self) -> Iterator[Proposal]:
        """For a sensor with unknowns, whose scan is random."""
        for seed in range(1, 5 if len(self.system.static) > len(self.system.noise) else 1):
            yield from self._scanned(self._optima[:1], seed)

    def other_poles(self) -> Iterator[Proposal]:
        count = 2 * self.system.dynamics.most_poles + any(path.settings for path in self.paths)
        yield from self._scanned(self._descend([self._from_grid(k + 1) for k in range(count)]), 5)

    def at_random(self) -> Iterator[Proposal]:
        """For an even sensor, behind which no linear response shows."""
        grid, y = self._grid, self.problem.record.joined.y
        for seed in range(_GUESSES):
            target = grid.even(self._rng.standard_normal(len(y)))
            theta = self._fitted_paths(self._neutral, target, 1 + seed, rounds=1)
            signal = self.problem.signals(self.problem.point(theta))
            yield self._completed(theta, signal, seed, free_offset=False)

    def about(self, point: Array) -> Iterator[Proposal]:
        """Each path afresh, towards the m that the outputs would rather have than this point's."""
        problem, theta = self.problem, point[: self.system.size]
        m = problem.signals(point)
        mean, slope, *_ = moments_of(self.system).mean_jet(m, *theta)
        target = m + (problem.record.joined.y - mean) * slope / (np.mean(slope**2) + 1e-300)
        linear = self._linear.like(record=problem.record.replaced(y=target))
        for attempt in range(1 + self.system.dynamics.most_poles):
            start = self._fitted_paths(theta, self._grid.even(target), attempt)
            if found := self._solve(linear, start, 15):
                signal = linear.signals(found.last_tried)
                moved = np.concatenate((found.last_tried[: self.size], theta[self.size :]))
                gain, level = _line(signal, m)
                moved = rescaled(self.space, moved, gain, level)
                yield Proposal(moved, gain * signal + level)

    def other_dead_times(self, point: Array) -> Iterator[Proposal]:
        """The criterion has a kink at each whole sample, and may have a minimum between any two."""
        theta, signal = point[: self.system.size], self.problem.signals(point)
        for path in (one for one in self.paths if one.delay.free_symbols):
            delay, *slopes = path.coefficients(theta)[:, -1]
            cell = math.floor(delay / self.problem.step)
            for other in (cell - 0.5, cell + 1.5)[cell < 1 :]:
                move = (other * self.problem.step - delay) / np.dot(slopes, slopes)
                yield Proposal(theta + move * np.array(slopes), signal)

    def rescanned(self, point: Array) -> Proposal:
        """The same m with its gain found afresh: behind a relay, least squares inflates it."""
        theta = point[: self.system.size].copy()
        signal = self.problem.signals(point) - self.system.dynamics.offset(theta)
        return self._completed(theta, signal, 0, free_offset=bool(self.system.dynamics.integrators))

    @cached_property
    def _grid(self) -> Grid:
        return Grid(self.problem)

    @cached_property
    def _linear(self) -> Problem:
        has_level = not (self.system.dynamics.integrators and self.problem.states)
        return self.problem.like(system=_straight(self.system, has_level))

    @cached_property
    def _linear_space(self) -> Space:
        names, limits = self.system.names[: self.size], self.space.limits
        bounds = limits and dict(zip(names, zip(*limits, strict=True), strict=False))
        return Space.of(Variances(self._linear.system, []), bounds)

    @cached_property
    def _neutral(self) -> Array:
        return self.space.clip(np.full(self.system.size, 0.5))

    def _from_grid(self, attempt: int) -> Array:
        target = self._grid.even(self.problem.record.joined.y)
        return self._fitted_paths(self._neutral, target, attempt)

    def _fitted_paths(
        self, theta: Array, target: Array, attempt: int, rounds: int = _ROUNDS
    ) -> Array:
        """θ with each path fitted in turn to what the others leave of the target.

        The first attempt takes the best of the grid, and a later one the best of a few at random.
        """
        grid, theta, inputs = self._grid, theta.copy(), self.problem.record.joined.u
        found: list[GridPoint | None] = [None] * len(self.paths)
        trials = [self._trial_poles(number, theta, attempt) for number in range(len(self.paths))]
        is_coupled = len(self.paths) > 1 or self.paths[0].settings
        for _ in range(rounds if is_coupled else 1):
            for number, (path, u) in enumerate(zip(self.paths, inputs, strict=True)):
                before = found[number]
                target = target + (before.response if before else 0)
                delay = None if path.delay.free_symbols else float(path.delay)
                signal = path.actuated(theta, u[None])[0, 0] if before or not path.settings else u
                best = grid.ranked(path, signal, target, trials[number], delay)[0]
                if path.settings:
                    best = self._with_settings(number, theta, target, best, keep=bool(before))
                found[number], target = best, target - best.response
        shapes = [one.shape for one in found if one]
        return realise(self.space, shapes, 0.0, theta, any_gain=not has_free_gain(self.system))

    def _trial_poles(self, number: int, theta: Array, attempt: int) -> list[np.ndarray]:
        path = self.paths[number]
        if not any(a.free_symbols for a in path.feedback):
            return [path.rates(theta, self.problem.step)]
        if not attempt:
            return self._grid.poles(path.order)
        return [self._grid.random_poles(self._rng, path.order) for _ in range(_RANDOM)]

    def _with_settings(
        self, number: int, theta: Array, target: Array, near: GridPoint, *, keep: bool
    ) -> GridPoint:
        """Set the actuator in θ to the best of some draws: levels of u, widths, or coefficients."""
        path, u, rng = self.paths[number], self.problem.record.joined.u[number], self._rng
        size, count = float(np.abs(u).max()) or 1.0, _SETTINGS * len(path.settings)
        shape = count, len(path.settings)
        levels, deviates = np.quantile(u, rng.uniform(0.05, 0.95, shape)), rng.normal(size=shape)
        widths = size * rng.random(shape)
        kinds = levels, np.abs(levels), widths, deviates, deviates / size, deviates / size**2
        draws = np.choose(rng.integers(len(kinds), size=shape), kinds)
        best, values = None, theta[path.settings]
        for draw in [values] * keep + list(draws):
            theta[path.settings] = draw
            theta[:] = self.space.clip(theta)
            signal, *slopes = path.actuated(theta, u[None], gradient=True)[0]
            # A limit that u never reaches would give the descent nothing to follow.
            if np.isfinite(signal).all() and np.ptp(signal) and np.any(slopes, 1).all():
                (one,) = self._grid.ranked(path, signal, target, [near.poles], near.shape.delay)
                if not best or one.shape.explained > best.shape.explained:
                    best, values = one, theta[path.settings]
        theta[path.settings] = values
        if not best:
            self.system.check_actuators(theta, self.problem.record.joined.u)
        return best or near

    def _descend(self, starts: Sequence[Array]) -> list[Solution]:
        """The optima that are new, if they are the best or the next best."""
        known, y = self._optima, self.problem.record.joined.y
        found = (self._solve(self._linear, theta, 25) for theta in starts)
        self._optima = distinct([*known, *filter(None, found)])
        for best in self._optima[:1]:
            self.explained = 1 - best.evaluation.unit / np.nanvar(y)
        return [one for one in self._optima[:3] if not any(one is other for other in known)]

    def _solve(self, linear: Problem, theta: Array, limit: int) -> Solution | None:
        system, space = linear.system, self._linear_space
        start = space.clip(np.concatenate((theta[: self.size], np.ones(system.size - self.size))))
        if not space.holds(start):
            return None
        point, y = linear.point(start), linear.record.joined.y
        gain, level = _line(signal := linear.signals(point), y)
        if has_free_gain(self.system):
            gain, level = 1.0, float(np.nanmean(y - signal))
        values = {"level": level, "gain": gain}
        for index in range(self.size, system.size):
            point[index] = values[system.names[index].rpartition("_")[2]]
        if system.dynamics.integrators and linear.states:
            point = linear.point(point[: system.size], np.nan_to_num(y / gain))
        rule = LeastSquares(moments_of(system), linear.record.output_scale)
        criterion = Summed(linear, rule, point)
        descend = partial(space.solve, criterion, tolerance=1.0, max_evaluations=limit)
        if (found := descend(point)) and (across := self._past_zero_gain(found)) is not None:
            return min(found, descend(across) or found, key=lambda one: one.cost)
        return found

    def _past_zero_gain(self, solution: Solution) -> Array | None:
        """In b(u + h u²), h runs off to infinity while b passes through zero, and no descent can.

        The products are linear in Newton's step, so that step can.
        """
        here, point = solution.evaluation, solution.last_tried
        move, has_crossed = here.move(damped_solve(here.information, here.score)), False
        for path in (one for one in self._linear.system.dynamics.paths if one.settings):
            taps = path.coefficients(point[: len(here.score)])[:, : len(path.taps)]
            gain = 1 + move[: len(here.score)].dot(taps[1:]).dot(taps[0]) / taps[0].dot(taps[0])
            move[path.settings] /= gain
            has_crossed |= gain < 0
        return point + move if has_crossed else None

    def _scanned(self, optima: Sequence[Solution], seed: int) -> Iterator[Proposal]:
        for solution in optima:
            theta = np.concatenate((solution.last_tried[: self.size], self._neutral[self.size :]))
            signal = self._linear.signals(solution.last_tried)
            # A slow state can stand in for an offset that the model does not have.
            may_stand_in = self.problem.states and not self.system.model.offset.free_symbols
            for free_offset in (False, True) if may_stand_in else (False,):
                yield self._completed(theta.copy(), signal, seed, free_offset=free_offset)

    def _completed(self, theta: Array, signal: Array, seed: int, *, free_offset: bool) -> Proposal:
        free_gain = has_free_gain(self.system)
        gain, offset, theta = scan(
            self.space, self.problem.record, theta, signal, seed, free_gain, free_offset
        )
        return Proposal(rescaled(self.space, theta, gain, offset), gain * signal + offset)


def _line(signal: Array, y: Array) -> tuple[float, float]:
    """The slope and the intercept from one to the other, where y is measured."""
    signal, y = signal[~np.isnan(y)], y[~np.isnan(y)]
    slope = regress(signal[None] - signal.mean(), y - y.mean())[0].item() or 1.0
    return slope, y.mean() - slope * signal.mean()


@lru_cache(maxsize=256)
def _straight(system: System, has_level: bool) -> System:
    stem = max(system.names, key=len)[:50]
    gain = 1 if has_free_gain(system) else sp.Symbol(f"{stem}_gain")
    sensor = gain * x + (sp.Symbol(f"{stem}_level") if has_level else 0)
    return system_of(system.model.replace(sensor=sensor, offset=0, var_v=0, var_e=1))
