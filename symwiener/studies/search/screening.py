"""A quick fit of one structure: by least squares with no process noise, by likelihood with it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symwiener.criteria.criterion import Rule
from symwiener.criteria.likelihood import Likelihood
from symwiener.criteria.moment_matching import LeastSquares
from symwiener.criteria.states import following
from symwiener.criteria.summed import Summed
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.coordinates.variances import in_variances
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.numeric.solver import Evaluation, Solution, damped_solve
from symwiener.studies.search.families import FLEXIBLE, Guess, bare_system, has_many_pieces
from symwiener.studies.search.launch import Launch, Lead, launches, signal_at
from symwiener.studies.search.ranking import RESOLUTION, Inflation, Judge, Merit
from symwiener.studies.search.structure import Structure, working_system
from symwiener.symbolic.pieces import split
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem
from symwiener.system.record import Record

_TOLERANCE = 0.4  # standard errors
_STARTS = 3  # those that follow the lead best
_GLANCE = 4  # evaluations from every start, or half as many of the likelihood
_PATIENCE = (6, 10, 24)  # and then from the best, for as long as it could win
_OPTIMISM = 3  # times the fall in cost that the last step made, or the next promises
_HOPELESS = 0.95  # of the spread of the lead's m
_SUPPORT = 5  # samples that a corner needs on each side


class Trial(NamedTuple):
    structure: Structure
    sensor: Guess  # with the values that were found for it and for the noise
    values: dict[str, float]
    merit: Merit
    inflation: Inflation
    lead: Lead
    point: Array

    def lead_on(self, record: Record) -> Lead:
        """For another record of the same system."""
        orders, sensor = self.structure.orders, self.sensor
        problem = Problem(working_system(orders, sensor.text, sensor.var_v, sensor.var_e), record)
        return Lead.of(orders, problem, problem.point(self.point[: problem.system.size]), 0.0)

    def with_sensor(self, lead: Lead) -> Lead:
        """One of many pieces is guessed afresh, which keeps its knots among its data."""
        return lead if has_many_pieces(self.structure.family) else lead._replace(sensor=self.sensor)


@dataclass(frozen=True)
class Screen:
    record: Record
    is_noisy: bool
    judge: Judge | None = None  # with none, more starts are tried and every fit is finished
    to_beat: float = math.inf  # by its score. A trial that cannot is left unfinished.

    @at_trial_points
    def __call__(self, task: tuple[Structure, Lead]) -> Trial | None:
        structure, lead = task
        starts = sorted(launches(self.record, structure, lead), key=lambda one: -one.spread)
        starts = starts[: _STARTS if self.judge else 2 * _STARTS]
        if self.is_noisy:
            # The likelihood is too dear to follow from every start, or from a hopeless one.
            starts = [one for one in starts[:1] if one.spread > _HOPELESS * lead.spread]
        descents = [_Descent(self, structure, start) for start in starts]
        glance = _GLANCE // 2 if self.is_noisy else _GLANCE
        found = [(step, one) for one in descents if (step := one.run(one.start, glance))]
        if not found:
            return None
        solution, descent = min(found, key=lambda pair: pair[0].cost)
        for limit in _PATIENCE:
            if solution.converged or not self._could_win(descent.best_case(solution)):
                break
            solution = descent.run(solution.point, limit) or solution
        return descent.trial(solution)

    def _could_win(self, merit: Merit) -> bool:
        return not self.judge or self.judge.score(merit) < self.to_beat


class _Descent:
    """One structure's criterion, about one start."""

    def __init__(self, screen: Screen, structure: Structure, launch: Launch) -> None:
        self.structure, self.is_noisy = structure, screen.is_noisy
        self.guess = guess = launch.guess if self.is_noisy else launch.guess._replace(var_v=0)
        self.system = system = working_system(
            structure.orders, guess.text, guess.var_v, guess.var_e
        )
        self.problem = problem = Problem(system, screen.record)
        self.start = np.array([*(launch.values.get(n, 1.0) for n in system.names), *launch.states])
        m, y = signal_at(problem, self.start), problem.outputs()

        self.space = Space.of(in_variances(system), guess.bounds)
        if self.is_noisy:
            rule: Rule = Likelihood(system)
            squares = (y - self._sensed(m, launch.values)[0]) ** 2
            half = squares.mean() / 2 + (RESOLUTION * problem.record.output_scale) ** 2
            self.start[system.variances[:-1]] = half * m.var() / y.var()
            self.start[system.variances[-1:]] = max(np.median(squares), 1e-3 * half)
            self.space = self.space.above(self.start, 1e-4)
            for index in system.variances:  # a neighbour's are better, unless they are near zero
                if (kept := launch.values.get(system.names[index], 0)) > 0.01 * self.start[index]:
                    self.start[index] = kept
        else:
            rule = LeastSquares(moments_of(system), problem.record.output_scale)
        self.criterion = _Gauged(problem, rule, self.start, isinstance(structure.family, FLEXIBLE))

    def run(self, point: Array, limit: int) -> Solution | None:
        return self.space.solve(self.criterion, point, tolerance=_TOLERANCE, max_evaluations=limit)

    def trial(self, solution: Solution) -> Trial | None:
        problem, system, point = self.problem, self.system, solution.last_tried
        values = dict(zip(system.names, point.tolist(), strict=False))
        m, y = signal_at(problem, point), problem.outputs()
        # The score in m says where each sample would rather have it: a richer structure is set out
        # towards there.
        terms = [self.criterion.rule(point[: system.size], one) for one in problem.blocks(point)]
        pulls = np.concatenate([one.scores[0] for one in terms])
        curvature = sum(left[0].dot(right[0]) for one in terms for left, right in one.pairs)
        if not curvature > 0 or not self._are_corners_seen(m, values):
            return None
        merit = self._merit(solution.cost)
        lead = Lead.of(self.structure.orders, problem, point, pulls * len(m) / curvature)
        sensed, slope, *_ = self._sensed(m, values)
        inflation = Inflation.of(y - sensed, m, slope + np.zeros_like(m))
        own = {system.names[index]: point[index] for index in system.static}
        sensor = self.guess._replace(values=own)
        return Trial(self.structure, sensor, values, merit, inflation, lead, point)

    def best_case(self, solution: Solution) -> Merit:
        score = solution.evaluation.score
        promise = score.dot(damped_solve(solution.evaluation.information, score)) / 2
        falls = [cost - solution.cost for cost in self.criterion.costs if cost > solution.cost]
        pace = min(falls, default=0.0)
        return self._merit(solution.cost - _OPTIMISM * max(promise, pace))

    def _merit(self, cost: float) -> Merit:
        twice = 2 * cost / self.problem.n
        merit = (Merit.of if self.is_noisy else Merit.of_squares)(self.problem, twice)
        return merit._replace(parameters=merit.parameters - len(self.criterion.gauge))

    def _sensed(self, m: Array, values: dict[str, float]) -> tuple[Array, ...]:
        """The sensor's output, and its derivatives."""
        bare = bare_system(self.guess.text)
        return moments_of(bare).mean_jet(m, *(values[name] for name in bare.names))

    def _are_corners_seen(self, m: Array, values: dict[str, float]) -> bool:
        """A corner at the fringe of the data fits a few errors, and then misleads all beyond it."""
        edges = () if len(self.criterion.gauge) else split(self.system.model.sensor).edges
        numbers = dict(zip(self.system.symbols, values.values(), strict=True))
        below = [np.count_nonzero(m < float(edge.xreplace(numbers))) for edge in edges]
        return all(_SUPPORT <= count <= len(m) - _SUPPORT for count in below)


class _Gauged(Summed):
    """Stiff along `gauge`, the shift and scaling of m that a flexible sensor could undo."""

    def __init__(self, problem: Problem, rule: Rule, start: Array, is_flexible: bool) -> None:
        super().__init__(problem, rule, start)
        self.gauge, self.offset = (
            np.zeros((0, problem.system.size)),
            problem.system.names.index("d"),
        )
        self.costs: list[float] = []
        if is_flexible and (here := super().__call__(start)):
            blocks = [following(block, here) for block in problem.blocks(start)]
            m, gradient = (
                np.hstack([one.m for one in blocks]),
                np.hstack([one.dm for one in blocks]),
            )
            self.gauge = np.array([gradient.mean(1), gradient @ (m - m.mean()) / m.std() / len(m)])

    def __call__(self, point: Array) -> Evaluation | None:
        if (here := super().__call__(point)) is None:
            return None
        self.costs.append(here.cost or 0.0)
        added = here.information[self.offset, self.offset] * self.gauge.T.dot(self.gauge)
        return here._replace(information=here.information + added)
