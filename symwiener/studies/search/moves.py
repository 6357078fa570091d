"""From one trial to the starts of another: new dynamics for an input, an actuator, or a sensor."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.start.grid import Grid, GridPoint
from symwiener.fitting.start.realise import realise, rescaled
from symwiener.numeric.arrays import Array
from symwiener.numeric.linear_fit import linear_fit
from symwiener.studies.search.families import Guess, Linear
from symwiener.studies.search.structure import Branch, Scope, Structure, working_model
from symwiener.studies.search.trial import Descent, Trial, theta_of
from symwiener.system.compiled import System, system_of
from symwiener.system.dynamics.path import CompiledPath
from symwiener.system.problem import Initial, Problem
from symwiener.system.record import Record

_REFINEMENTS = 4  # of Steiglitz and McBride
_SETTLES = 20  # time constants in the record
_SUBSETS = 6  # of the poles, when some are to go


class Moves:
    """On one record. An input that has no actuator or integrator is measured from its `level`."""

    def __init__(self, scope: Scope, record: Record) -> None:
        self.scope, self.record = scope, record
        self.levels = record.joined.u.mean(1)
        self._record_for = lru_cache(maxsize=8)(self._centred)
        self._grid_for = lru_cache(maxsize=2)(self._grid)

    def system(self, structure: Structure, guess: Guess) -> System:
        return system_of(working_model(self.scope, structure, guess))

    def descent(
        self, structure: Structure, guess: Guess, values: dict[str, float], signal: Array
    ) -> Descent:
        """From values by name, and the m that they should give."""
        system = self.system(structure, guess)
        theta = theta_of(system, values | guess.values)
        dead_time = system.dynamics.dead_time(theta) if system.dynamics.has_dead_time else 0.0
        problem = Problem(system, self.record_of(structure, system), structure.initial, dead_time)
        return Descent(structure, guess, problem, theta, signal)

    def record_of(self, structure: Structure, system: System) -> Record:
        is_centred = (not (one.has_actuator or one.integrators) for one in system.dynamics.paths)
        has_offset = system.model.offset != 0
        inputs = tuple(self.scope.inputs_of(structure))
        return self._record_for(inputs, tuple(has_offset and one for one in is_centred))

    def with_sensor(self, origin: Trial, structure: Structure, guess: Guess) -> Descent:
        """The guess is for the origin's m in its standard units."""
        system, m = origin.problem.system, origin.m
        gain = guess.gain / m.std()
        theta = rescaled(Space(system, None, None), origin.theta, gain, 0.0)
        values = {system.names[index]: theta[index] for index in system.dynamic}
        return self.descent(structure, guess, values, gain * (m - m.mean()) + guess.offset)

    def as_it_is(self, origin: Trial, structure: Structure) -> list[Descent]:
        """From the same values, for another start of the record or another noise."""
        return [self.descent(structure, origin.guess, origin.values, origin.m)]

    def with_branch(self, origin: Trial, number: int, branch: Branch | None) -> list[Descent]:
        """A start or two, whose poles are near those that the input had, if it had any."""
        structure = origin.structure.with_branch(number, branch)
        before = origin.structure.branches[number]
        if not branch or (before and before._replace(actuator=branch.actuator) == branch):
            suffix, values = self.scope.suffix(number), origin.values
            if branch and branch.actuator:
                values |= branch.actuator.values(suffix)
            return [self.descent(structure, origin.guess, values, origin.m)]
        target = self.own_signal(origin, number) + origin.pull
        rates = np.zeros(0, complex)
        if before:
            rates = self._path(origin, number).rates(origin.theta, origin.problem.step)
        shapes = self.shapes(structure, origin.guess, origin.values, number, target, rates)
        return [
            self.with_shape(structure, origin.guess, origin.values, number, one, origin.m)
            for one in shapes
        ]

    def fresh_branches(
        self, base: Structure, number: int, target: Array, sizes: Sequence[Branch]
    ) -> Iterator[tuple[Structure, GridPoint]]:
        """For each of some undelayed sizes, the best of the grid at any delay.

        A lag of high order looks like a delay, and no small step leads from one to the other. So
        those are tried with less delay than the last small size found, and with none.
        """
        scope, grid, lag = self.scope, self._grid_for(base.initial), 0
        u, even = self.record.joined.u[number], grid.even(target)
        actuator = (base.branches[number] or Branch(0, 0, 0)).actuator
        alone = Structure((None,) * len(base.branches))
        for plain in sizes:
            delays = {0, max(lag - (poles := plain.poles) + 1, 0)}
            if poles <= 2 and scope.allows(plain._replace(delay=1)):
                (path,) = self.system(alone.with_branch(number, plain), _STRAIGHT).dynamics.paths
                ranked = grid.ranked(path, u, even, grid.poles(poles), None)
                # A slow pole can follow any drift in the noise, and so hide one that settles.
                settling = [one for one in ranked if (one.poles.real * grid.span < -_SETTLES).all()]
                for best in ranked[:1] + [one for one in settling[:1] if one is not ranked[0]]:
                    lag = round(best.shape.delay / grid.step)
                    delay = min(lag, 1) if scope.is_continuous else lag
                    yield (
                        base.with_branch(number, plain._replace(delay=delay, actuator=actuator)),
                        best,
                    )
                delays = {0} if lag > 2 and (poles or plain.integrates) else set()
            for branch in filter(scope.allows, (plain._replace(delay=one) for one in delays)):
                structure = alone.with_branch(number, branch)
                found = self.shapes(structure, _STRAIGHT, {}, number, target, np.zeros(0))[0]
                yield base.with_branch(number, branch._replace(actuator=actuator)), found

    def shapes(
        self,
        structure: Structure,
        guess: Guess,
        values: dict[str, float],
        number: int,
        target: Array,
        rates: np.ndarray,
    ) -> list[GridPoint]:
        """The best that keeps these poles as far as it can, and in q a refinement of it."""
        system, grid = self.system(structure, guess), self._grid_for(structure.initial)
        path = system.dynamics.paths[self.scope.inputs_of(structure).index(number)]
        theta = theta_of(system, values)
        u = path.actuated(theta, self.record.joined.u[number][None])[0, 0]
        if (added := path.order - len(rates)) > 0:
            extra = grid.poles(added)[:: 1 if self.scope.is_continuous else 2]
            trials = [np.concatenate((rates, one)) for one in extra]
        else:
            subsets = map(np.array, combinations(rates[np.argsort(-rates.real)], path.order))
            trials = list(subsets)[:_SUBSETS]
        delay = values.get(str(path.delay), None if path.delay != 0 else 0.0)
        found = grid.ranked(path, u, even := grid.even(target), trials, delay)[:1]
        if path.order and not (self.scope.is_continuous or path.integrators):
            centred = np.nan_to_num(target - np.nanmean(target))
            moved = linear_fit(u - u.mean(), centred, path.lags, found[0].shape[1], _REFINEMENTS)
            rates = np.log(np.roots(moved.denominator) + 1e-300 + 0j) / grid.problem.step
            found += grid.ranked(path, u, even, [rates], delay)
        return sorted(found, key=lambda one: -one.shape.explained)

    def with_shape(
        self,
        structure: Structure,
        guess: Guess,
        values: dict[str, float],
        number: int,
        found: GridPoint,
        signal: Array,
    ) -> Descent:
        system = self.system(structure, guess)
        place = self.scope.inputs_of(structure).index(number)
        shapes = [found.shape if k == place else None for k in range(len(system.dynamics.paths))]
        theta = theta_of(system, values)
        theta = realise(Space(system, None, None), shapes, 0.0, theta)
        return self.descent(structure, guess, dict(zip(system.names, theta, strict=True)), signal)

    def own_signal(self, trial: Trial, number: int) -> Array:
        """What one input adds to m at every time, but for a trend and a free response."""
        if number not in (inputs := self.scope.inputs_of(trial.structure)):
            return np.zeros(self.record.length)
        path, parts = self._path(trial, number), []
        for u, _ in trial.problem.record.experiments:
            (signal,) = path.actuated(trial.theta, u.values[inputs.index(number)][None])[0]
            parts.append(path.jet(trial.theta, signal - signal[0], u.clock)[0])
        return np.concatenate(parts)

    def _path(self, trial: Trial, number: int) -> CompiledPath:
        place = self.scope.inputs_of(trial.structure).index(number)
        return trial.problem.system.dynamics.paths[place]

    def _centred(self, inputs: tuple[int, ...], is_centred: tuple[bool, ...]) -> Record:
        return self.record.of_inputs(inputs).centred(self.levels[list(inputs)] * is_centred)

    def _grid(self, initial: Initial) -> Grid:
        static = Structure((Branch(0, 1, 0), *[None] * (len(self.levels) - 1)))
        problem = Problem(self.system(static, _STRAIGHT), self.record.of_inputs([0]), initial)
        return Grid(problem, self.scope.max_delay + 1)


_STRAIGHT = Linear().guess(np.zeros(1), np.zeros(1))
