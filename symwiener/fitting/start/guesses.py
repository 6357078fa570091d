"""Rough values of θ from the data alone: the BLA first, then seeded alternatives."""

from collections.abc import Iterator

import numpy as np

from symwiener.criteria.summed import state_prior
from symwiener.fitting.space import Space
from symwiener.fitting.start.realise import has_free_gain, realise
from symwiener.fitting.start.scan import scan
from symwiener.numeric.arrays import Array, average, median, variance
from symwiener.numeric.filtering import ONE, apply_filter
from symwiener.numeric.linear_fit import (
    Shape,
    curved_signal,
    linear_fit,
    random_denominator,
    real_factors,
)
from symwiener.system.moments import moments_of
from symwiener.system.prediction import likeliest_state
from symwiener.system.problem import Problem

_ITERATIONS = 8
_RESPINS = 8
_BLIND = 100
_EARLY = 200  # samples that decide an initial state


class Guesses:
    def __init__(self, problem: Problem, space: Space) -> None:
        self.problem, self.space, self.system = problem, space, problem.system
        u, self.y = problem.record.joined()
        self.level = average(u)
        self.u = u - self.level
        self.measured = ~np.isnan(self.y) if problem.record.missing else slice(None)
        # Clipping y leaves the shape of its best linear approximation, and tames heavy tails.
        centre, reach = problem.output_centre, 2 * problem.output_scale
        self.target = np.minimum(np.maximum(self.y, centre - reach), centre + reach)
        self.target -= average(self.target[self.measured])
        if problem.record.missing:
            self.target[np.isnan(self.y)] = 0
        self._no_poles = np.array([1.0] + [0.0] * self.system.order)
        self.bla = self._fit(self.target, self._no_poles, _ITERATIONS)

    def first(self) -> Array:
        return self._complete(self.bla, has_free_gain(self.system), 0)

    def other_gains(self) -> Iterator[Array]:
        """Other readings of the BLA's shape, unless the first has tried every gain already."""
        system = self.system
        if len(system.static) > len(system.noise):
            return self._completed([self.bla] * 4)
        return self._completed([] if has_free_gain(system) else [self.bla])

    def other_poles(self) -> Iterator[Array]:
        rng, order = np.random.default_rng(0), self.system.order
        return self._completed(
            [
                self._fit(self.target, random_denominator(rng, order), _ITERATIONS * (attempt % 2))
                for attempt in range(4 * (order - 1))
            ]
        )

    def far(self) -> Iterator[Array]:
        """Guesses that owe nothing to the BLA, which an even sensor does not have."""
        system, rng, shapes = self.system, np.random.default_rng(1), []
        reach = system.memory + min(24, len(self.u) // 25 + system.order)
        lags = np.arange(system.lags[0], reach + 1) if system.order else system.lags
        for pole in (0.0, 0.8) if system.order else (0.0,):
            curved = curved_signal(self.u, self.target, lags, pole)
            shapes += [self._fit(curved, self._no_poles, _ITERATIONS)] * 2
        for _ in range(4):
            taps = rng.standard_normal(len(system.lags))
            shapes.append(Shape(taps, random_denominator(rng, system.order), 0.0))
        for _ in range(3 * system.order):
            poles = random_denominator(rng, system.order)
            curved = curved_signal(self._over(poles), self.target, system.lags)
            shapes.append(self._fit(curved, poles, 0))
        return self._completed(shapes)

    def blind(self) -> Iterator[Array]:
        """Guesses at random, for a sensor that folds its input over too often for any other."""
        rng, system = np.random.default_rng(3), self.system
        return self._completed(
            [
                Shape(
                    rng.standard_normal(len(system.lags)), random_denominator(rng, system.order), 0
                )
                for _ in range(_BLIND)
            ]
        )

    def rescanned(self, theta: Array) -> Array:
        """The shape of θ with its gain found afresh: behind a relay, least squares inflates it."""
        numerator, denominator, _ = self.system.transfer(theta)
        shape = Shape(numerator[self.system.lags], denominator, 0.0)
        return self._complete(shape, has_free_gain(self.system), 0)

    def respun(self, theta: Array) -> Iterator[Array]:
        """θ with its two weakest poles elsewhere, since a weak mode has many optima."""
        system, rng = self.system, np.random.default_rng(2)
        numerator, denominator, offset = system.transfer(theta)
        signal = apply_filter(numerator, denominator, self.u)
        kept = max(
            (
                self._fit(signal, factor, 0)
                for factor in real_factors(denominator, system.order - 2)
            ),
            key=lambda shape: shape.explained,
        )
        for angle in (np.arange(_RESPINS) + rng.random(_RESPINS)) * np.pi / _RESPINS:
            poles = np.convolve(kept.denominator, [1, -1.8 * np.cos(angle), 0.81])
            moved = realise(self.space, self._fit(signal, poles, 0), offset)
            yield np.where(np.isin(np.arange(system.size), system.dynamic), moved, theta)

    def _completed(self, shapes: list[Shape]) -> Iterator[Array]:
        """Where the model fixes the gain, every other guess frees it, in case that tap is weak."""
        free = has_free_gain(self.system)
        for seed, shape in enumerate(shapes, 1):
            yield self._complete(shape, free or seed % 2 == 1, seed)

    def _over(self, denominator: Array) -> Array:
        return apply_filter(ONE, denominator, self.u)

    def _fit(self, target: Array, denominator: Array, iterations: int) -> Shape:
        shape = linear_fit(self.u, target, self.system.lags, denominator, iterations)
        if shape.explained > 1e-12:
            return shape
        return Shape(np.ones(len(shape.taps)), shape.denominator, 0.0)  # as for a constant input

    def _complete(self, shape: Shape, free_gain: bool, seed: int) -> Array:
        system, space = self.system, self.space
        known_offset = system.model.offset.is_number
        if free_gain and known_offset and system.is_affine:
            theta, offset = np.zeros(system.size), float(system.has_offset and system.model.offset)
        else:
            theta = realise(space, shape, 0.0, any_gain=not free_gain)
            if known_offset and not free_gain and len(system.static) == len(system.noise):
                return theta
            numerator, denominator, offset = system.transfer(theta)
            shape = Shape(numerator[system.lags], denominator, 0.0)
        numerator = np.zeros(system.memory + 1)
        numerator[system.lags] = shape.taps
        signal = apply_filter(numerator, shape.denominator, self.u)
        signal += self.level * sum(shape.taps.tolist()) / sum(shape.denominator.tolist())
        output = self.problem.output_centre, self.problem.output_scale
        measured = signal[self.measured], self.y[self.measured], output
        gain, offset, theta = scan(
            space, theta, *measured, offset if known_offset else None, free_gain, seed
        )
        scaled = realise(space, shape._replace(taps=gain * shape.taps), offset)
        theta[system.dynamic] = scaled[system.dynamic]
        return theta


def with_likeliest_states(problem: Problem, point: Array) -> Array:
    """Behind a sensor that turns, an initial state has optima of its own."""
    system, point = problem.system, point.copy()
    if not system.order:
        return point
    theta, size = point[: system.size], state_prior(problem, point)[-1] ** -0.5
    for span, block in zip(problem.spans, problem.pieces(point), strict=True):
        slope = moments_of(system).mean_jet(block.m, *theta)[1]
        if span.start == problem.skipped and np.min(slope) < 0 < np.max(slope):
            states = problem.states(span.experiment)
            modes = block.dm[system.size :, :_EARLY]
            m = block.m[:_EARLY] - point[states] @ modes
            point[states] = size * likeliest_state(system, theta, m, size * modes, block.y[:_EARLY])
    return point


def with_noise(problem: Problem, point: Array, *, fitted: bool) -> Array:
    """The point with a guess at each noise parameter.

    Once the signal has been `fitted`, v and e each take half of the errors.
    """
    system, point = problem.system, point.copy()
    if not fitted:
        point[list(system.noise)] = 0.5
    theta, block = point[: system.size], next(problem.blocks(point))
    var_v = 0.04 * (variance(block.m) or block.m[0] ** 2 or 1.0)
    var_e = 0.04 * problem.output_scale**2
    if fitted:
        mean, slope, *_ = moments_of(system).mean_jet(block.m, *theta)
        squares = (block.y - mean) ** 2 + 1e-24 * problem.output_scale**2
        var_e, steepness = median(squares), np.mean(np.abs(slope))
        var_v = min(average(np.sqrt(squares)) ** 2 / (steepness**2 + 1e-300), 100 * var_v)
    theta[system.variances] = [var_v if i in system.in_v else var_e for i in system.variances]
    return point
