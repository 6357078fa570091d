"""A greedy search: the best linear model first, and then sensors, actuators and process noise."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.coordinates.variances import Variances
from symwiener.fitting.start.descent import with_levels
from symwiener.fitting.start.initial_state import starts_steady
from symwiener.fitting.start.search import search
from symwiener.numeric.arrays import Array
from symwiener.studies.search.actuators import actuators_for
from symwiener.studies.search.curvature import curved_signals
from symwiener.studies.search.excitation import Excitation, count_levels
from symwiener.studies.search.families import (
    FLEXIBLE,
    STEPPED,
    Family,
    Guess,
    Linear,
    Polynomial,
    Quantiser,
    Spline,
    Switch,
    misfit,
)
from symwiener.studies.search.moves import Moves
from symwiener.studies.search.standings import CLEAR, Standings
from symwiener.studies.search.structure import Branch, Structure
from symwiener.studies.search.trial import Descent, Trial
from symwiener.system.problem import Initial, Problem

# What an input sets out with, and two more for a plant with several resonances.
_SIZES = (Branch(0, 1, 0), Branch(0, 1, 1), Branch(0, 2, 2))
_INTEGRATING = (Branch(0, 1, 0, True), Branch(0, 1, 1, True))
_LARGE = (Branch(0, 5, 4), Branch(0, 7, 6))
_RIGID = 5  # sensors that a sweep follows, of those whose guesses are the closest
_NOISY = 4  # and those of them that are tried with process noise
_STRONG = 0.6  # share of y that a linear model explains, if its m is a safe guide to the sensor
_STALE = 0.04  # deviance per sample that each other input may gain before a move is tried again
_ROUNDS = 30


class Search(Standings):
    """The order in which moves are made."""

    def __init__(self, moves: Moves, families: Sequence[Family], deadline: float) -> None:
        record, self.moves, self.scope = moves.record, moves, moves.scope
        super().__init__(record, families, deadline)
        self.excitations = [Excitation.of(record, row) for row in range(len(record.rest))]
        self.initials: list[Initial] = (
            ["steady"] if starts_steady(record) else ["steady", "unknown"]
        )
        self._large = _LARGE * (len(record.rest) == 1 and not self.scope.is_continuous)
        self._sizes: tuple[Branch, ...] = (*_SIZES, *self._large[:1])
        self._may_integrate = False
        self._moving = [k for k, one in enumerate(self.excitations) if one.low < one.high]
        self.linear: Trial | None = None
        self._tried: dict[object, float] = {}  # the deviance of the trial that each set out from

    def run(self) -> None:
        self._seed()
        if not self.trials:
            return
        self.climb(has_v=False, bends=False)
        # Only now, so that an integrator has the best stable model to beat.
        self._sizes, self._may_integrate = _INTEGRATING, True
        for number in () if self.scope.given else self._moving:
            self._afresh(self.best(has_v=False), number)
        self._sizes = (*_INTEGRATING, *_SIZES, *self._large[:1])
        self.climb(has_v=False, bends=False)
        self.linear = linear = self.best(has_v=False)
        # A curve would only steepen towards these steps, at any cost in poles.
        if stepped := self._plain_steps(linear):
            self.families = [stepped]
        elif self.families != [Linear()] or self.scope.given is None:
            y = self.moves.record.joined.y
            if np.nanmean(linear.errors**2) > (1 - _STRONG) * np.nanvar(y):
                self._seed_by_curvature()
            self.climb(has_v=False, bends=True)
        self._add_process_noise()

    def resume(self, trials: Sequence[Trial], linear: Trial | None) -> None:
        """From the best on a shorter record, since more data can show more."""
        for one in filter(None, (linear, *trials)):
            record = self.moves.record_of(one.structure, system := one.problem.system)
            shift = system.dynamics.gains(one.theta)[0].dot(one.problem.record.rest - record.rest)
            problem = Problem(system, record)
            signal = problem.signals(with_levels(problem, problem.point(one.theta))) + shift
            structure = one.structure._replace(initial="unknown")
            self._try([self.moves.descent(structure, one.guess, one.values, signal)])
        if self.trials:
            self.climb(has_v=self.ranked()[0].structure.has_v, bends=False)

    def climb(self, *, has_v: bool, bends: bool) -> None:
        """Until no move from the leader does better. `bends` are sensors and actuators."""
        inputs = () if self.scope.given else self._moving
        for _ in range(_ROUNDS):
            before = self.best(has_v)
            if bends and self._is_new("sensors", before):
                self._sweep(before)
            for number in inputs:
                if not self.best(has_v).structure.branches[number]:
                    self._afresh(self.best(has_v), number)
            for moves in (self._orders, *[self._actuators] * (bends or has_v)):
                for number in inputs:
                    moves(self.best(has_v), number)
            self._other_start(self.best(has_v))
            for number in inputs if self.best(has_v) is before and not has_v else ():
                self._afresh(self.best(has_v), number)
            if bends and self.best(has_v) is before:
                self._sweep(before)
            if self.best(has_v) is before:
                return

    def _plain_steps(self, linear: Trial) -> Family | None:
        """The switch of an on/off output, or a quantiser whose rounding is most of the errors."""
        if isinstance(self.families[0], Switch):
            return self.families[0]
        for family, guess in self._guesses(linear, list({Quantiser()} & set(self.families))):
            if guess.var_e == 0 and guess.step**2 / 12 > np.nanmean(linear.errors**2) / 2:
                return family
        return None

    def _seed(self) -> None:
        """Each input alone from either start, or the dynamics that were given."""
        y, empty = self.moves.record.joined.y, (None,) * len(self.excitations)
        guess, signal = Linear().guess(y, y), np.where(self._measured, y, np.nanmean(y))
        for base in (Structure(empty, initial=one) for one in self.initials):
            if self.scope.given:
                self._from_fit(base, guess)
                continue
            for number in self._moving:
                for structure, found in self.moves.fresh_branches(
                    base, number, y, _SIZES + self._large
                ):
                    self._try([self.moves.with_shape(structure, guess, {}, number, found, signal)])

    def _from_fit(self, structure: Structure, guess: Guess) -> None:
        system = self.moves.system(structure, guess)
        problem = Problem(system, self.moves.record_of(structure, system), structure.initial)
        point = search(problem, Space.of(Variances(system, []), None), {}).first
        values = dict(zip(system.names, point.tolist(), strict=False))
        self._try([self.moves.descent(structure, guess, values, problem.signals(point))])

    def _seed_by_curvature(self) -> None:
        """An even sensor has no linear response, but y curves along its m."""
        moves, y = self.moves, self.moves.record.joined.y
        if self.scope.given or all(self.excitations[k].is_one_step for k in self._moving):
            return
        base = Structure((None,) * len(self.excitations), Spline(4))
        for number in self._moving:
            for target in curved_signals(moves.record, number, self.scope.max_delay):
                if guess := base.family.guess(_standard(target)[self._measured], y[self._measured]):
                    signal = guess.gain * _standard(target) + guess.offset
                    sizes = (*_SIZES[-2:], Branch(0, 4, 4))
                    for structure, found in moves.fresh_branches(base, number, signal, sizes):
                        shapes = moves.shapes(structure, guess, {}, number, signal, found.poles)
                        self._try(
                            [moves.with_shape(structure, guess, {}, number, shapes[0], signal)]
                        )

    def _orders(self, leader: Trial, number: int) -> None:
        """For as long as a neighbour is clearly better. An input may also be dropped."""
        if not (branch := leader.structure.branches[number]):
            return
        may_go = len(self.scope.inputs_of(leader.structure)) > 1
        for other in (*[None] * may_go, *self.scope.neighbours(branch)):
            if other and other.integrates and not self._may_integrate:
                continue
            start = partial(self.moves.with_branch, leader, number, other)
            has_gained = self._move(
                leader, leader.structure.with_branch(number, other), number, start
            )
            if has_gained and (best := self.best(leader.structure.has_v)) is not leader:
                self._orders(best, number)
                return

    def _other_start(self, leader: Trial) -> None:
        for initial in set(self.initials) - {leader.structure.initial}:
            structure = leader.structure._replace(initial=initial)
            if self._is_new(initial, leader):
                self._try(self.moves.as_it_is(leader, structure))

    def _afresh(self, leader: Trial, number: int) -> None:
        """One input at any delay, fitted to what the others leave."""
        if self._is_new((number, self._may_integrate), leader):
            target = self.moves.own_signal(leader, number) + leader.pull
            sizes = self._sizes
            for other, found in self.moves.fresh_branches(leader.structure, number, target, sizes):
                guess, values = leader.guess, leader.values
                self._try([self.moves.with_shape(other, guess, values, number, found, leader.m)])

    def _actuators(self, leader: Trial, number: int) -> None:
        u, branch = self.moves.record.joined.u[number], leader.structure.branches[number]
        # The likelihood is dear, so it only asks whether an actuator can go.
        others = () if leader.structure.has_v else actuators_for(u, self.excitations[number])
        for actuator in (None, *others):
            if branch and actuator != branch.actuator:
                other = branch._replace(actuator=actuator)
                start = partial(self.moves.with_branch, leader, number, other)
                self._move(leader, leader.structure.with_branch(number, other), number, start)

    def _sweep(self, leader: Trial) -> None:
        """The rigid sensors whose guesses are closest, and flexible ones while they gain."""
        if not self._is_new(leader.structure._replace(family=Linear()), leader):
            return
        smooth = [one for one in self.families if not isinstance(one, STEPPED)]
        wanted: list[Family] = (
            smooth if self._shows_sensor(leader) or Linear() not in smooth else [Linear()]
        )
        if not wanted:
            wanted = [Spline(4)]  # which only leads the way to a stepped one
        rigid = self._guesses(leader, [one for one in wanted if not isinstance(one, FLEXIBLE)])
        for family, guess in rigid[:_RIGID]:
            self._with_sensor(leader, family, guess, has_v=False)
        for kind in FLEXIBLE:
            scores = []
            for family in (one for one in wanted if isinstance(one, kind)):
                for _, guess in self._guesses(leader, [family]):
                    scores.append(self._with_sensor(leader, family, guess, has_v=False))
                if len(scores) > 2 and min(scores[-2:]) > min(scores[:-2]):
                    break

    def _add_process_noise(self) -> None:
        """It rounds a rigid sensor's corners, so one that trails may catch up.

        Behind a straight sensor it cannot be told from measurement noise.
        """
        leader, stepped = (
            self.best(False),
            [one for one in self.families if isinstance(one, STEPPED)],
        )
        if not self._shows_sensor(leader) and len(stepped) < len(self.families):
            return
        alike = [
            one
            for one in self.ranked(False)
            if one.structure._replace(family=leader.structure.family) == leader.structure
            and one.structure.family in self.families
        ]
        rigid = [one for one in alike if not isinstance(one.structure.family, (Linear, *FLEXIBLE))]
        flexible = [one for one in alike if isinstance(one.structure.family, FLEXIBLE)]
        cubic = [one for one in flexible[1:] if one.structure.family == Polynomial(3)]
        smooth = [*rigid[:_NOISY], *flexible[:1], *cubic]
        if not leader.shows_v and stepped != self.families:
            smooth = [one for one in smooth if one is leader]
            stepped = [one for one in stepped if isinstance(one, Quantiser)]
        for one in smooth:
            self._try(self.moves.as_it_is(one, one.structure._replace(has_v=True)))
        power = np.nanmean(leader.errors**2)
        for family, guess in self._guesses(leader, stepped):
            # Steps that are lost in the errors leave the mean as it is, and are dear to integrate.
            step = guess.values.get("step", guess.step) if family == Quantiser() else math.inf
            if step**2 > power or len(self.families) == 1:
                self._with_sensor(leader, family, guess, has_v=True)
        best = self.ranked(True if stepped == self.families else None)[:1]
        for one in (one for one in best if one.structure.has_v):
            # A spline is too dear to try behind other dynamics, and an exact fit cannot gain.
            if not isinstance(one.structure.family, Spline) and not one.misses_none:
                self.climb(has_v=True, bends=False)

    def _shows_sensor(self, trial: Trial) -> bool:
        """Any sensor is a straight line through two levels of m. And after one step, a curve in y
        could as well come from the dynamics.
        """
        moving = [self.excitations[k] for k in self._moving]
        return (len(moving) > 1 or not moving[0].is_one_step) and count_levels(trial.m) > 2

    def _guesses(self, origin: Trial, families: Sequence[Family]) -> list[tuple[Family, Guess]]:
        """The closest first."""
        times = origin.problem.times()
        signal, y = _standard(origin.m)[times], origin.problem.outputs()
        found = [(one, guess) for one in families if (guess := one.guess(signal, y))]
        return sorted(found, key=lambda pair: misfit(pair[1], signal, y))

    def _with_sensor(self, origin: Trial, family: Family, guess: Guess, *, has_v: bool) -> float:
        structure = origin.structure._replace(family=family, has_v=has_v)
        self._try([self.moves.with_sensor(origin, structure, guess)])
        trial = self.trials.get(structure)
        return self.judge(has_v).score(trial.merit) if trial else math.inf

    def _is_new(self, move: object, origin: Trial) -> bool:
        """A second try needs an origin that is clearly better than the first was."""
        deviance, key = origin.merit.deviance(), (move, origin.structure.has_v)
        margin = CLEAR / self.judge(origin.structure.has_v).n + _STALE * (len(self.excitations) - 1)
        if is_new := self._tried.get(key, math.inf) > deviance + margin:
            self._tried[key] = deviance
        return is_new

    def _move(
        self, origin: Trial, structure: Structure, number: int, starts: Callable[[], list[Descent]]
    ) -> bool:
        """Whether a change to this input has led to a trial that is clearly better."""
        if not self._is_new(move := (number, structure.branches[number]), origin):
            return False
        self._try(starts())
        judge, found = self.judge(structure.has_v), self.trials.get(structure)
        gain = judge.score(origin.merit) - judge.score(found.merit) if found else -math.inf
        if gain > 0 and self.best(structure.has_v) is not found:  # it may yet add to the leader
            del self._tried[move, structure.has_v]
        return gain > 2 * CLEAR


def _standard(signal: Array) -> Array:
    return (signal - signal.mean()) / signal.std()
