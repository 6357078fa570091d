"""Rough values of θ for one input through a stable G(q): the BLA, then seeded alternatives."""

from collections.abc import Iterator

import numpy as np

from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.start.realise import has_free_gain, realise
from symwiener.fitting.start.scan import Proposal, scan
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import ONE, apply_filter
from symwiener.numeric.linear_fit import (
    Shape,
    curved_signal,
    linear_fit,
    random_denominator,
    real_factors,
)
from symwiener.system.problem import Problem

_ITERATIONS = 8
_ANGLES = 8
_RANDOM = 100


class Proposals:
    def __init__(self, problem: Problem, space: Space) -> None:
        self.problem, self.space, self.system = problem, space, problem.system
        self.dynamics = problem.system.dynamics.plain
        (u,), self.y = problem.record.joined
        self.level = mean = u.sum() / len(u)
        if problem.initial != "unknown":
            self.level = problem.level_before(problem.record.experiments[0].u).item()
        self.u, measured = u - mean, ~np.isnan(self.y) if problem.record.missing else slice(None)
        # Clipping y leaves the shape of its best linear approximation, and tames heavy tails.
        centre, scale = problem.record.output_range
        self.target = self.y.clip(centre - 2 * scale, centre + 2 * scale)
        self.target -= self.target[measured].mean()
        if problem.record.missing:
            self.target[np.isnan(self.y)] = 0
        self._no_poles = np.array([1.0] + [0.0] * self.dynamics.order)
        self.bla = self._fit(self.target, self._no_poles, _ITERATIONS)
        self.explained = self.bla.explained  # the largest share of y that a linear model has

    def first(self) -> Proposal:
        return self._complete(self.bla, has_free_gain(self.system), 0)

    def other_gains(self) -> Iterator[Proposal]:
        """Other readings of the BLA's shape, unless the first has tried every gain already."""
        system = self.system
        if len(system.static) > len(system.noise):
            return self._completed([self.bla] * 4)
        return self._completed([] if has_free_gain(system) else [self.bla])

    def other_poles(self) -> Iterator[Proposal]:
        rng, order = np.random.default_rng(0), self.dynamics.order
        return self._completed(
            [
                self._fit(self.target, random_denominator(rng, order), _ITERATIONS * (attempt % 2))
                for attempt in range(4 * (order - 1))
            ]
        )

    def by_curvature(self) -> Iterator[Proposal]:
        """Guesses that owe nothing to the BLA, which an even sensor does not have."""
        dynamics, rng, shapes = self.dynamics, np.random.default_rng(1), []
        reach = dynamics.memory + min(24, len(self.u) // 25 + dynamics.order)
        lags = np.arange(dynamics.lags[0], reach + 1) if dynamics.order else dynamics.lags
        for pole in (0.0, 0.8) if dynamics.order else (0.0,):
            curved = curved_signal(self.u, self.target, lags, pole)
            shapes += [self._fit(curved, self._no_poles, _ITERATIONS)] * 2
        for _ in range(4):
            taps = rng.standard_normal(len(dynamics.lags))
            shapes.append(Shape(taps, random_denominator(rng, dynamics.order), 0.0))
        for _ in range(3 * dynamics.order):
            poles = random_denominator(rng, dynamics.order)
            curved = curved_signal(self._over(poles), self.target, dynamics.lags)
            shapes.append(self._fit(curved, poles, 0))
        return self._completed(shapes)

    def at_random(self) -> Iterator[Proposal]:
        """Guesses at random, for a sensor that folds its input over too often for any other."""
        rng, dynamics = np.random.default_rng(3), self.dynamics
        return self._completed(
            [
                Shape(
                    rng.standard_normal(len(dynamics.lags)),
                    random_denominator(rng, dynamics.order),
                    0,
                )
                for _ in range(_RANDOM)
            ]
        )

    def weak_poles_moved(self, theta: Array) -> Iterator[Proposal]:
        """θ with its two weakest poles elsewhere, since a weak mode has many optima."""
        system, rng = self.system, np.random.default_rng(2)
        denominator, offset = self.dynamics.denominator(theta), system.dynamics.offset(theta)
        signal = apply_filter(self.dynamics.numerator(theta), denominator, self.u)
        kept = max(
            (
                self._fit(signal, factor, 0)
                for factor in real_factors(denominator, self.dynamics.order - 2)
            ),
            key=lambda shape: shape.explained,
        )
        for angle in (np.arange(_ANGLES) + rng.random(_ANGLES)) * np.pi / _ANGLES:
            poles = np.convolve(kept.denominator, [1, -1.8 * np.cos(angle), 0.81])
            moved = realise(self.space, [self._fit(signal, poles, 0)], offset)
            yield Proposal(np.where(np.isin(np.arange(system.size), system.dynamic), moved, theta))

    def _completed(self, shapes: list[Shape]) -> Iterator[Proposal]:
        """Where the model fixes the gain, every other guess frees it, in case that tap is weak."""
        free = has_free_gain(self.system)
        for seed, shape in enumerate(shapes, 1):
            yield self._complete(shape, free or seed % 2 == 1, seed)

    def _over(self, denominator: Array) -> Array:
        return apply_filter(ONE, denominator, self.u)

    def _fit(self, target: Array, denominator: Array, iterations: int) -> Shape:
        shape = linear_fit(self.u, target, self.dynamics.lags, denominator, iterations)
        if shape.explained > 1e-12:
            return shape
        return Shape(np.ones(len(shape.taps)), shape.denominator, 0.0)  # as for a constant input

    def _shape(self, theta: Array) -> Shape:
        taps = self.dynamics.numerator(theta)[self.dynamics.lags]
        return Shape(taps, self.dynamics.denominator(theta), 0.0)

    def _complete(self, shape: Shape, free_gain: bool, seed: int) -> Proposal:
        system, dynamics = self.system, self.dynamics
        known_offset = system.model.offset.is_number
        if free_gain and known_offset and dynamics.expanded.is_affine:
            theta = np.zeros(system.size)
        else:
            theta = realise(self.space, [shape], 0.0, any_gain=not free_gain)
            if known_offset and not free_gain and len(system.static) == len(system.noise):
                return Proposal(theta)
            shape = self._shape(theta)
        numerator = np.zeros(dynamics.memory + 1)
        numerator[dynamics.lags] = shape.taps
        signal = apply_filter(
            numerator, shape.denominator, self.problem.record.joined.u[0] - self.level
        )
        signal += self.level * shape.taps.sum() / shape.denominator.sum()
        gain, offset, theta = scan(self.space, self.problem.record, theta, signal, seed, free_gain)
        return Proposal(
            realise(self.space, [shape._replace(taps=gain * shape.taps)], offset, theta)
        )
