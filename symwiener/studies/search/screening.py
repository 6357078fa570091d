"""A quick fit of one structure: by least squares with no process noise, by likelihood with it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symwiener.estimators.criterion import Rule, Summed
from symwiener.estimators.likelihood import Likelihood
from symwiener.estimators.matching import LeastSquares
from symwiener.estimators.moments import moments_of
from symwiener.estimators.problem import Problem
from symwiener.estimators.record import Record
from symwiener.estimators.space import Space, coordinates
from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import Evaluation, Solution
from symwiener.studies.search.families import FLEXIBLE
from symwiener.studies.search.launch import Launch, Lead, gathered, launches
from symwiener.studies.search.ranking import RESOLUTION, Inflation, Merit
from symwiener.studies.search.structure import Structure, working_system
from symwiener.symbolic.pieces import split

_TOLERANCE = 0.4  # standard errors
_GLANCE = 6  # evaluations by least squares from every start
_PATIENCE = 40  # and then from the best
_HOPELESS = 0.95  # of the spread of the lead's m
_SUPPORT = 5  # samples that a corner needs on each side


class Trial(NamedTuple):
    structure: Structure
    sensor: str
    var_v: float | None
    values: dict[str, float]
    merit: Merit
    inflation: Inflation
    lead: Lead
    point: Array


@dataclass(frozen=True)
class Screen:
    record: Record
    is_noisy: bool

    def __call__(self, task: tuple[Structure, Lead]) -> Trial | None:
        structure, lead = task
        with np.errstate(all="ignore"):
            starts = list(launches(self.record, structure, lead))
            if self.is_noisy:
                # The likelihood is too dear to follow from every start, or from a hopeless one.
                starts = [one for one in starts if one.spread > _HOPELESS * lead.spread]
            descents = [_Descent(self, structure, start) for start in starts]
            glance = 0 if self.is_noisy else _GLANCE
            found = [(step, one) for one in descents if (step := one.run(one.start, glance))]
            if not found:
                return None
            solution, descent = min(found, key=lambda pair: pair[0].evaluation.cost or 0.0)
            if not solution.converged:
                solution = descent.run(solution.point, _PATIENCE) or solution
            return descent.trial(solution)


class _Descent:
    """One structure's criterion, about one start."""

    def __init__(self, screen: Screen, structure: Structure, launch: Launch) -> None:
        self.structure, self.is_noisy, guess = structure, screen.is_noisy, launch.guess
        self.sensor, self.var_v = guess.sensor, guess.var_v if self.is_noisy else 0
        self.system = system = working_system(structure.orders, self.sensor, self.var_v)
        self.problem = problem = Problem(system, screen.record)
        self.start = np.array([*(launch.values.get(n, 1.0) for n in system.names), *launch.states])
        m, gradient, y = gathered(problem, self.start)

        self.bare = working_system(None, self.sensor, self.var_v)
        self.space = Space.of(coordinates(system), guess.bounds)
        if self.is_noisy:
            rule: Rule = Likelihood(system)
            squares = (y - self._sensed(m, self.start)) ** 2
            half = squares.mean() / 2 + (RESOLUTION * problem.output_scale) ** 2
            *process, measurement = system.variances
            self.start[process] = half * m.var() / y.var()
            self.start[measurement] = max(np.median(squares), 1e-3 * half)
            self.space = self.space.above(1e-4 * self.start)
        else:
            rule = LeastSquares(moments_of(system), problem.output_scale)
        self.gauge = np.zeros((0, problem.size))
        if isinstance(structure.family, FLEXIBLE):
            self.gauge = np.array([gradient.mean(1), gradient @ (m - m.mean()) / m.std() / len(m)])
        self.criterion = _Gauged(problem, rule, self.start, self.gauge)

    def run(self, point: Array, limit: int) -> Solution | None:
        return self.space.solve(self.criterion, point, tolerance=_TOLERANCE, max_evaluations=limit)

    def trial(self, solution: Solution) -> Trial | None:
        problem, system, point = self.problem, self.system, solution.last_tried
        values = dict(zip(system.names, point.tolist(), strict=False))
        (m, _, y), here = gathered(problem, point), solution.evaluation
        # The offset's score says where each sample would rather have m: a richer structure is
        # set out towards there.
        offset = system.names.index("d")
        pulls, curvature = self.criterion.scores(point)[offset], here.information[offset, offset]
        curvature /= 1 + (self.gauge[:, offset] ** 2).sum()
        if not curvature > 0 or not self._are_corners_seen(m, values):
            return None
        twice = 2 * (here.cost or 0.0) / problem.n
        merit = Merit.of(problem, twice) if self.is_noisy else Merit.of_squares(problem, twice)
        merit = merit._replace(parameters=merit.parameters - len(self.gauge))
        lead = Lead.of(self.structure.orders, problem, point, pulls * len(m) / curvature)
        step = 1e-3 * m.std()
        slope = (self._sensed(m + step, point) - self._sensed(m - step, point)) / (2 * step)
        inflation = Inflation.of(y - self._sensed(m, point), m, slope)
        return Trial(self.structure, self.sensor, self.var_v, values, merit, inflation, lead, point)

    def _sensed(self, m: Array, point: Array) -> Array:
        return self.bare.sensor(m, *point[len(self.system.dynamic) : self.system.size])[0]

    def _are_corners_seen(self, m: Array, values: dict[str, float]) -> bool:
        """A corner at the fringe of the data fits a few errors, and then misleads all beyond it."""
        edges = () if len(self.gauge) else split(self.system.model.sensor).edges
        below = [np.count_nonzero(m < float(edge.subs(values))) for edge in edges]
        return all(_SUPPORT <= count <= len(m) - _SUPPORT for count in below)


class _Gauged(Summed):
    """Stiff along `gauge`, the shift and scaling of m that a flexible sensor could undo."""

    def __init__(self, problem: Problem, rule: Rule, start: Array, gauge: Array) -> None:
        super().__init__(problem, rule, start)
        self.stiffness, self.offset = gauge.T @ gauge, problem.system.names.index("d")

    def __call__(self, point: Array) -> Evaluation | None:
        if (here := super().__call__(point)) is None:
            return None
        added = here.information[self.offset, self.offset] * self.stiffness
        return here._replace(information=here.information + added)
