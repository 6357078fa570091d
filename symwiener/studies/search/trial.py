"""A short descent on one structure: by least squares without process noise, else by likelihood."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symwiener.criteria.criterion import Rule
from symwiener.criteria.likelihood import Likelihood
from symwiener.criteria.moment_matching import LeastSquares
from symwiener.criteria.states import following
from symwiener.criteria.summed import Summed
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.coordinates.variances import Variances
from symwiener.numeric.arrays import Array
from symwiener.numeric.linear_fit import regress
from symwiener.numeric.solver import Evaluation, Solution, damped_solve
from symwiener.studies.search.excitation import is_one_way
from symwiener.studies.search.families import Guess, bare_system
from symwiener.studies.search.ranking import BLOCKS, RESOLUTION, Merit, colour, deviance
from symwiener.studies.search.structure import BALANCE, Structure
from symwiener.symbolic.pieces import split
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem

_TOLERANCE = 0.4  # standard errors
_OPTIMISM = 3  # times the fall in cost that the last step made, or the next promises
_DEVIATE = 2.0
_COLOURED = 2.0  # times the power of white errors
_LASTING = 4  # parameters: two to follow a drift in the record, and as many for where it leads
_STATES = 16  # that least squares refits with the parameters; others only follow those
_SUPPORT = 5  # samples that a corner needs on each side


@dataclass(frozen=True)
class Trial:
    structure: Structure
    guess: Guess  # with the values that were found for the sensor
    problem: Problem
    point: Array
    rule: Rule
    evaluation: Evaluation

    @property
    def theta(self) -> Array:
        return self.point[: self.problem.system.size]

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(self.problem.system.names, self.theta.tolist(), strict=True))

    @cached_property
    def m(self) -> Array:
        """At every time."""
        return self.problem.signals(self.point)

    @cached_property
    def errors(self) -> Array:
        """Of the sensor alone, at every time."""
        return self.problem.record.joined.y - self.guess.sensed(self.m)

    @cached_property
    def slope(self) -> Array:
        bare = bare_system(self.guess.text)
        values = (self.guess.values[name] for name in bare.names)
        return moments_of(bare).mean_jet(self.m, *values)[1] + 0 * self.m

    @cached_property
    def colour(self) -> float:
        times = self.problem.times()
        return colour(self.errors[times], self.m[times])

    @property
    def may_drift(self) -> bool:
        """Whether it has an integrator that could as well be a drift of the errors."""
        return bool(self.problem.system.dynamics.integrators) and self.colour > _COLOURED

    @property
    def follows_a_trend(self) -> bool:
        """Whether one input of several never came back, and has a response that never fades.

        That is time itself by another name, and would take up any drift in the errors.
        """
        problem, paths = self.problem, self.problem.system.dynamics.paths
        span = problem.step * problem.record.longest
        for path, u in zip(paths, problem.record.joined.u, strict=True) if len(paths) > 1 else ():
            fades = (path.rates(self.theta, problem.step).real * span < -1).all()
            if (path.integrators or not fades) and is_one_way(u) and self.colour > _COLOURED:
                return True
        return False

    @property
    def misses_none(self) -> bool:
        """As a stepped sensor can, if there is no noise."""
        return not np.nanmax(np.abs(self.errors[self.problem.times()])) > 0

    @property
    def shows_v(self) -> bool:
        """Whether the errors are larger where the sensor is steeper."""
        times = self.problem.times()
        sizes, slopes = (
            np.abs(one[times]) - np.abs(one[times]).mean() for one in (self.errors, self.slope)
        )
        return bool(sizes.dot(slopes) > _DEVIATE * np.linalg.norm(sizes * slopes) + 1e-300)

    @cached_property
    def pull(self) -> Array:
        """The change of m that each output would rather have, by its score."""
        problem, pull, curvature = self.problem, np.full(len(self.m), np.nan), 1e-300
        for block in problem.blocks(self.point):
            terms = self.rule(self.theta, block)
            pull[problem.times_of(block.number)] = terms.scores[0]
            curvature += sum(left[0].dot(right[0]) for left, right in terms.pairs)
        return pull * problem.n / curvature

    @cached_property
    def merit(self) -> Merit:
        problem, system, record = self.problem, self.problem.system, self.problem.record
        free = [k for k, name in enumerate(system.names) if name not in self.guess.held]
        parts, are_few = [], problem.states <= _STATES and not self.structure.has_v
        count, free = len(free), free + list(range(system.size, problem.size)) * are_few
        for block in problem.blocks(self.point):
            block = _with_states(problem, block) if are_few else following(block, self.evaluation)
            _, scores, ((root, _),), _ = self.rule(self.theta, block)
            if isinstance(self.rule, Likelihood):
                costs = -self.rule.density.scores(self.theta, block.m, block.y)[0]
                costs += math.log(self.guess.step)  # a level's probability, as a density
            else:
                costs = self.errors[problem.times_of(block.number)] ** 2 / 2
            rows = (block.chain(system.static, one[0], one[1:])[free] for one in (scores, root))
            parts.append(np.vstack((costs, *rows)))
        # Every structure has the same blocks, whichever outputs its criterion leaves out.
        measured, times = np.flatnonzero(~np.isnan(record.joined.y)), problem.times()
        cuts = times.searchsorted(measured[np.arange(1, BLOCKS) * len(measured) // BLOCKS])
        blocks = np.split(np.hstack(parts), cuts, 1)
        sums, roots = (
            np.array([one.sum(1) for one in blocks]),
            [one[-len(free) :] for one in blocks],
        )
        floor = (RESOLUTION * record.output_scale) ** 2
        squares, power = self.errors**2, np.mean(self.errors[times] ** 2) + floor
        # An output in transit costs what it misses by, up to the price of a parameter for it.
        misses = np.log1p(squares[np.setdiff1d(measured, times, True)] / power)
        in_transit = misses.clip(max=math.log(len(measured))).sum()
        return Merit(
            np.array([one.shape[1] for one in blocks], float),
            sums[:, 0],
            sums[:, 1 : 1 + len(free)],
            np.array([one.dot(one.T) for one in roots]),
            None if self.structure.has_v else floor,
            count + (not self.structure.has_v) + problem.order + self._doubts,
            problem.states - problem.order,
            in_transit / len(measured),
        )

    @property
    def are_corners_seen(self) -> bool:
        """A corner at the fringe of the data fits a few errors, and then misleads all beyond it."""
        system, m = self.problem.system, self.m[self.problem.times()]
        edges = () if self.guess.held else split(system.model.sensor).edges
        corners = [(m, one) for one in system.compile(*edges)(0.0, *self.theta)]
        for path, u in zip(system.dynamics.paths, self.problem.record.joined.u, strict=True):
            limits = (k for k in path.settings if system.names[k].startswith(("u_lo", "u_hi")))
            corners += [(u, self.theta[k]) for k in limits]
        below = (np.count_nonzero(signal < corner) for signal, corner in corners)
        return all(_SUPPORT <= count <= len(m) - _SUPPORT for count in below)

    @property
    def _doubts(self) -> float:
        """Claims that the record cannot bear out, each counted as so many parameters.

        Taps may cancel at its frequencies, so that a white input would move m much further. And
        a response that outlasts the record can follow any errors that drift.
        """
        problem, power = self.problem, 0.0
        for path, u in zip(problem.system.dynamics.paths, problem.record.joined.u, strict=True):
            length = path.reach(self.theta, problem.step)[1] + 50
            taps = path.impulse_response(self.theta, length, problem.step)
            power += taps.dot(taps) * path.actuated(self.theta, u[None]).var()
        unseen = max(math.log((power + 1e-300) / (4 * self.m.var() + 1e-300)), 0.0) / 2
        radius = 1.0 if problem.system.dynamics.integrators else problem.pole_radius(self.point)
        lasting = radius**problem.record.longest
        return unseen + (_LASTING * lasting * (1 - 1 / self.colour) if lasting > 0.01 else 0)


class Descent:
    """One structure's criterion about one start, whose m is near the `signal` at every time."""

    def __init__(
        self,
        structure: Structure,
        guess: Guess,
        problem: Problem,
        theta: Array,
        signal: Array,
    ) -> None:
        self.structure, self.guess, self.problem, system = structure, guess, problem, problem.system
        self.space = Space.of(Variances(system, []), guess.bounds)
        self.start = start = self._levelled(self.space.clip(theta), signal)
        self.rule: Rule = LeastSquares(moments_of(system), problem.record.output_scale)
        if structure.has_v:
            self.rule = Likelihood(system)
            self._guess_noise(signal[problem.times()], problem.outputs())
        held = [system.names.index(name) for name in guess.held]
        self._criterion, self._costs = Summed(problem, self.rule, start, held=held), list[float]()

    def run(self, point: Array, limit: int) -> Solution | None:
        return self.space.solve(self._logged, point, tolerance=_TOLERANCE, max_evaluations=limit)

    def best_case(self, solution: Solution) -> float:
        """The deviance per sample that it might still reach."""
        score, problem = solution.evaluation.score, self.problem
        promise = score.dot(damped_solve(solution.evaluation.information, score)) / 2
        pace = min(
            (cost - solution.cost for cost in self._costs if cost > solution.cost), default=0
        )
        twice = 2 * (solution.cost - _OPTIMISM * max(promise, pace)) / problem.n
        if self.structure.has_v:
            return twice + 2 * math.log(self.guess.step)
        return deviance(twice, (RESOLUTION * problem.record.output_scale) ** 2)

    def trial(self, solution: Solution) -> Trial:
        system, point = self.problem.system, solution.last_tried
        guess = self.guess._replace(values={system.names[k]: point[k] for k in system.static})
        return Trial(self.structure, guess, self.problem, point, self.rule, solution.evaluation)

    def _logged(self, point: Array) -> Evaluation | None:
        if here := self._criterion(point):
            self._costs.append(here.cost or 0.0)
        return here

    def _levelled(self, theta: Array, signal: Array) -> Array:
        """With the offset, the balance and the states that bring m nearest to the signal."""
        problem, system = self.problem, self.problem.system
        if system.model.offset.is_Symbol:
            inputs, is_steady = [u for u, _ in problem.record.experiments], not problem.states
            parts = (
                system.dynamics.response(theta, u, u.first if is_steady else u.mean) for u in inputs
            )
            gap = signal - np.concatenate(list(parts))
            theta[system.symbols.index(system.model.offset)] += gap[len(gap) // 4 :].mean()
        if BALANCE in system.symbols:  # m is affine in it
            moved = theta + (np.array(system.names) == BALANCE.name)
            here, there = (problem.signals(problem.point(one, signal)) for one in (theta, moved))
            theta += (moved - theta) * regress((there - here)[None], signal - here)[0]
        return problem.point(theta, signal)

    def _guess_noise(self, m: Array, y: Array) -> None:
        """A neighbour's variances are better than these, unless they are near zero."""
        system, start = self.problem.system, self.start
        squares = (y - self.guess.sensed(m)) ** 2
        half = squares.mean() / 2 + (RESOLUTION * self.problem.record.output_scale) ** 2
        guesses = {"var_v": half * m.var() / y.var(), "var_e": max(np.median(squares), 1e-3 * half)}
        start[system.variances] = [guesses[system.names[index]] for index in system.variances]
        self.space = self.space.above(start, 1e-4)
        for index in system.variances:
            if (kept := self.guess.values.get(system.names[index], 0)) > 0.01 * start[index]:
                start[index] = kept


def _with_states(problem: Problem, block: Block) -> Block:
    """With ∂m/∂state below ∂m/∂θ."""
    rows = np.zeros((problem.states, len(block.m)))
    if head := block.head:
        first, count = head.experiments.start, head.experiments.stop - head.experiments.start
        modes = np.kron(np.eye(count)[:, :, None], head.modes).astype(float)
        rows[first * problem.order :][: count * problem.order, head.samples] = head.by_sample(modes)
    return block._replace(dm=np.vstack((block.dm, rows)))


def theta_of(system: System, values: Mapping[str, float]) -> Array:
    return np.array([values.get(name, 0.0) for name in system.names])
