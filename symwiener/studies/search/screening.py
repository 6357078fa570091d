"""A quick fit of one structure, set out from the signal m that another structure found."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symwiener.estimators.criterion import Rule, Summed
from symwiener.estimators.guesses import with_noise
from symwiener.estimators.matching import GaussianCost, LeastSquares
from symwiener.estimators.moments import moments_of
from symwiener.estimators.problem import Problem
from symwiener.estimators.record import Record
from symwiener.estimators.residuals import prediction_errors
from symwiener.estimators.space import Space, coordinates
from symwiener.estimators.system import system_of
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import stabilised
from symwiener.numeric.linear_fit import linear_fit, random_denominator, regress
from symwiener.numeric.solver import Evaluation, Solution
from symwiener.studies.search.families import FLEXIBLE, Guess
from symwiener.studies.search.ranking import Merit, inflation
from symwiener.studies.search.structure import Orders, Structure, model_of

_GLANCE, _PATIENCE = 8, 50  # evaluations from every start, and then from the best
_TOLERANCE = 0.3  # standard errors


class Lead(NamedTuple):
    """Where to set out from."""

    denominator: Array
    signal: Array  # what m should be at each sample of the record, or NaN


class Trial(NamedTuple):
    structure: Structure
    merit: Merit
    lead: Lead
    model: Wiener
    values: dict[str, float]


class Launch(NamedTuple):
    """Starting values of a structure's parameters."""

    guess: Guess
    values: dict[str, float]
    states: Array


@dataclass(frozen=True)
class Screen:
    """Least squares with no process noise or, given a `slack`, the Gaussian cost with it."""

    record: Record
    slack: float | None = None

    def __call__(self, task: tuple[Structure, Lead]) -> Trial | None:
        structure, lead = task
        with np.errstate(all="ignore"):
            poles = _denominators(self.record, structure.orders, lead)
            launches = (launch(self.record, structure, lead._replace(denominator=a)) for a in poles)
            descents = [_Descent(self, structure, one) for one in launches if one]
            found = [(step, one) for one in descents if (step := one.run(one.start, _GLANCE))]
            if not found:
                return None
            solution, descent = min(found, key=lambda pair: pair[0].evaluation.cost or 0.0)
            if not solution.converged:
                solution = descent.run(solution.point, _PATIENCE) or solution
            return descent.trial(solution)


def launch(record: Record, structure: Structure, lead: Lead) -> Launch | None:
    """Over the lead's poles, m is linear in the taps and the states: regress, then fit the sensor."""
    system = system_of(model_of(structure.orders, "x", 0))
    problem = Problem(system, record)
    if problem.n < 3 * problem.size:
        return None
    feedback = {f"a{k}": value for k, value in enumerate(lead.denominator[1:], 1)}
    point = problem.point(np.array([feedback.get(name, 0.0) for name in system.names]))
    _, gradient, y = _gathered(problem, point)
    target = lead.signal[sample_times(problem)]
    known = ~np.isnan(target)
    weights, _ = regress(gradient[:, known], target[known])
    weights[system.names.index("d")] = 0
    signal = weights @ gradient
    centre, spread = signal.mean(), signal.std()
    if not 0 < spread < math.inf:
        return None
    if (guess := structure.family.guess((signal - centre) / spread, y)) is None:
        return None
    point += weights * guess.gain / spread
    values = {system.names[index]: point[index] for index in system.dynamic} | guess.values
    values["d"] = guess.offset - centre * guess.gain / spread
    return Launch(guess, values, point[system.size :])


def sample_times(problem: Problem) -> np.ndarray:
    """Where the problem's samples lie in its experiments, laid end to end."""
    starts = np.cumsum([0, *(len(u) for u, _ in problem.record.experiments)])
    times = [starts[s.experiment] + np.arange(s.start, s.stop)[s.keep] for s in problem.spans]
    return np.concatenate(times)


def lead_of(problem: Problem, point: Array) -> Lead:
    """m plus its share of the errors, so that a richer structure sees what this one missed."""
    system, theta = problem.system, point[: problem.system.size]
    m, _, y = _gathered(problem, point)
    mean, slope, *_ = moments_of(system).mean_jet(m, *theta)
    variance = moments_of(system).values(m, *theta)[1]
    weighted = slope / (variance + 0.02 * np.mean(variance))
    signal = np.full(problem.record.length, np.nan)
    signal[sample_times(problem)] = m + weighted * (y - mean) / np.mean(weighted * slope)
    return Lead(system.transfer(theta)[1], signal)


class _Descent:
    """One structure's criterion, about one start."""

    def __init__(self, screen: Screen, structure: Structure, launch: Launch) -> None:
        self.screen, self.structure, guess = screen, structure, launch.guess
        var_v = 0 if screen.slack is None else guess.var_v
        self.model = model_of(structure.orders, guess.sensor, var_v)
        view = coordinates(system_of(self.model))
        system = view.working
        self.problem = problem = Problem(system, screen.record)
        self.space = Space.of(view, None)
        self.start = np.array([*(launch.values.get(n, 1.0) for n in system.names), *launch.states])
        rule: Rule = LeastSquares(moments_of(system), problem.output_scale)
        if screen.slack is not None:
            rule = GaussianCost(moments_of(system), screen.slack)
            self.start = with_noise(problem, self.start, fitted=True)
            self.space = self.space.above(1e-6 * self.start)
        self.summed, self.size = Summed(problem, rule, self.start), problem.size
        self.gauge = np.zeros((0, problem.size))
        if isinstance(structure.family, FLEXIBLE):
            m, gradient, _ = _gathered(problem, self.start)
            self.gauge = np.array([gradient.mean(1), gradient @ (m - m.mean()) / m.std() / len(m)])
            self.gauge *= math.sqrt(len(m)) / m.std()

    def __call__(self, point: Array) -> Evaluation | None:
        """The criterion, made stiff against a shift or a scaling of m that the sensor could undo."""
        if (here := self.summed(point)) is None:
            return None
        size = self.problem.output_scale**2 / (self.screen.slack or 1.0)
        return here._replace(information=here.information + size * self.gauge.T @ self.gauge)

    def run(self, point: Array, limit: int) -> Solution | None:
        return self.space.solve(self, point, tolerance=_TOLERANCE, max_evaluations=limit)  # type: ignore[arg-type]

    def trial(self, solution: Solution) -> Trial | None:
        problem, point = self.problem, solution.last_tried
        errors = prediction_errors(problem, point).values
        merit = Merit.of(problem, errors, inflation(errors, _gathered(problem, point)[0]))
        merit = merit._replace(parameters=merit.parameters - len(self.gauge))
        if self.screen.slack is not None:
            merit = merit._replace(deviance=2 * (solution.evaluation.cost or 0.0) / problem.n)
        lead = lead_of(problem, point)
        if not np.isfinite(lead.signal).any():
            return None
        system = problem.system
        values = {name: point[k] for k, name in enumerate(system.names) if k not in system.noise}
        return Trial(self.structure, merit, lead, self.model, values)


def _denominators(record: Record, orders: Orders, lead: Lead) -> Iterator[Array]:
    """The lead's poles, cut or padded to number, and others that might explain its signal."""
    added = orders.poles + 1 - len(lead.denominator)
    kept = stabilised(np.pad(lead.denominator, (0, max(added, 0)))[: orders.poles + 1])
    yield kept
    if not orders.poles:
        return
    u = np.concatenate([u for u, _ in record.experiments])
    target = np.nan_to_num(lead.signal - np.nanmean(lead.signal))
    yield linear_fit(u - u.mean(), target, np.array(orders.lags), kept, 6).denominator
    rng = np.random.default_rng(orders)
    for _ in range(2 * added):
        yield np.convolve(lead.denominator, random_denominator(rng, added))


def _gathered(problem: Problem, point: Array) -> tuple[Array, Array, Array]:
    """m, its gradient and y over the whole of a short record."""
    parts = [(block.m, block.dm, block.y) for block in problem.blocks(point)]
    m, gradient, y = map(np.hstack, zip(*parts, strict=True))
    return m, gradient, y
