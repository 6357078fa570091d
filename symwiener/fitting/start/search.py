"""The search for a consistent first estimate, from which every method sets out."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from symwiener.criteria.moment_matching import ROUNDING, GaussianCost, LeastSquares
from symwiener.criteria.summed import Summed
from symwiener.errors import FitError
from symwiener.fitting.residuals import (
    Verdict,
    explains_output,
    judge,
    prediction_errors,
    verdict_on,
)
from symwiener.fitting.space import Space
from symwiener.fitting.start.guesses import Guesses, with_likeliest_states, with_noise
from symwiener.fitting.start.lattice import visible_step
from symwiener.fitting.weak_modes import has_firm_poles
from symwiener.numeric.arrays import Array, median
from symwiener.numeric.solver import Solution, distinct
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem

SEARCH_SAMPLES = 16000
_ROUGH = 1.0  # standard errors
_RIVALS = 4
_STRONG = 0.25  # share of the output's power


@dataclass(frozen=True)
class Start:
    first: Array  # unweighted least squares, or the Gaussian cost if the noise is unknown
    space: Space
    excerpt: Problem  # the part of the record that was searched
    rivals: tuple[Array, ...] = ()  # optima on the excerpt that the likelihood may prefer
    spare: Callable[[], Array] | None = None  # one more, for when the variances are in doubt
    is_exact: bool = False  # the data have no noise, so every method ends here
    verdict: Verdict | None = None  # on the errors at `first`, if that has been needed

    def moved(self, problem: Problem, move: Callable[[Problem, Array], Array]) -> "Start":
        """With each point moved to one that fits alike."""
        searched, spare = partial(move, self.excerpt), self.spare
        return replace(
            self,
            first=move(problem, self.first),
            rivals=tuple(map(searched, self.rivals)),
            spare=spare and (lambda: searched(spare())),
        )


def find_start(problem: Problem, space: Space, given: Mapping[int, float]) -> Start:
    """`given` holds the user's starting values by position."""
    record = problem.record.excerpt(SEARCH_SAMPLES)
    excerpt = problem if record is problem.record else Problem(problem.system, record)
    if steps := visible_step(excerpt) if problem.system.static and not given else {}:
        start = _Search(excerpt, space.near(steps), steps).run()
        start = replace(start, space=start.space.released(space, steps))
    else:
        start = _Search(excerpt, space, given).run()
    if excerpt is problem:
        return start
    first = problem.point(start.first[: problem.system.size])
    if problem.system.order and (polished := least_squares(problem, start.space, first)):
        first = polished.point
    is_exact = start.is_exact and prediction_errors(problem, first).are_rounding
    return replace(start, first=first, is_exact=is_exact, verdict=None)


def least_squares(problem: Problem, space: Space, point: Array, limit: int = 60) -> Solution | None:
    rule = LeastSquares(moments_of(problem.system), problem.output_scale)
    return space.solve(Summed(problem, rule, point), point, tolerance=_ROUGH, max_evaluations=limit)


class _Search:
    def __init__(self, problem: Problem, space: Space, given: Mapping[int, float]) -> None:
        self.problem, self.space, self.given, self.system = problem, space, given, problem.system

    def run(self) -> Start:
        system = self.system
        if all(index in self.given or index in system.noise for index in range(system.size)):
            point = self._point(np.zeros(system.size))
            start = self._settle(self._descend([point], 60))
            return replace(start, rivals=(self._with_noise(point, fitted=True), *start.rivals))
        guesses = Guesses(self.problem, self.space)
        found = self._descend([self._point(guesses.first())], 60)
        # A strong BLA has the shape of G, so an optimum near it whose errors bear the model out
        # is the right one. Only unknowns in the sensor or a weak pole leave room for another.
        is_strong = guesses.bla.explained > _STRONG
        if is_strong and not system.static and (near := self._as_it_stands(found)):
            return near
        found = distinct(found + self._explore(guesses.other_gains()))
        if is_strong and self._has_firm_poles(found) and (near := self._borne_out(guesses, found)):
            return near
        found += self._explore(guesses.other_poles())
        if is_strong and found and system.order == 2 and (near := self._borne_out(guesses, found)):
            return near
        return self._search_widely(guesses, found)

    def _search_widely(self, guesses: Guesses, found: list[Solution]) -> Start:
        size = self.system.size
        found = distinct(found + self._explore(guesses.far()))
        if found and not explains_output(self.problem, found[0].point):
            found = distinct(found + self._explore(guesses.blind()))
        if found and self.system.order > 2:
            found = distinct(found + self._explore(guesses.respun(found[0].point[:size])))
        return self._settle(found, *self._rescanned(guesses, found))

    def _rescanned(self, guesses: Guesses, found: list[Solution]) -> list[Array]:
        return [self._point(guesses.rescanned(one.point[: self.system.size])) for one in found[:1]]

    def _as_it_stands(self, found: list[Solution]) -> Start | None:
        """With the noise known, errors of the right size vouch for least squares alone."""
        if not (self._has_firm_poles(found) and found[0].converged):
            return None
        verdict = judge(errors := prediction_errors(self.problem, found[0].point))
        is_borne_out = verdict.has_right_size and (self.system.order < 2 or verdict.is_white)
        if not is_borne_out or errors.are_rounding:
            return None
        return Start(found[0].point, self.space, self.problem, verdict=verdict)

    def _has_firm_poles(self, found: list[Solution]) -> bool:
        system = self.system
        if not found or system.order < 2:
            return bool(found)
        best, theta = found[0], slice(system.size)
        return best.converged and has_firm_poles(system, best.point[theta], best.cov[theta, theta])

    def _borne_out(self, guesses: Guesses, found: list[Solution]) -> Start | None:
        again = self._rescanned(guesses, distinct(found)) if self.system.may_jump else []
        start = self._settle(found, *again)
        verdict = verdict_on(self.problem, start.first)
        return start if verdict.has_right_size and verdict.is_white else None

    def _explore(self, guesses: Iterable[Array]) -> list[Solution]:
        """A few steps from every guess, and then the best to the end."""
        ranked = distinct(self._descend(map(self._point, guesses), 12))
        unfinished = (one.point for one in ranked[: 2 * _RIVALS] if not one.converged)
        return self._descend(unfinished, 60) + [one for one in ranked if one.converged]

    def _point(self, theta: Array) -> Array:
        for index, value in self.given.items():
            theta[index] = value
        point = self.problem.point(self.space.clip(theta))
        return self._with_noise(point, fitted=False)

    def _with_noise(self, point: Array, *, fitted: bool) -> Array:
        if self.system.noise:
            point = with_noise(self.problem, point, fitted=fitted)
            for index in self.system.noise:
                point[index] = self.given.get(index) or point[index]
        return point

    def _descend(self, points: Iterable[Array], limit: int) -> list[Solution]:
        return [s for p in points if (s := least_squares(self.problem, self.space, p, limit))]

    def _quietened(self, solution: Solution) -> Array:
        """On clean data, even a modest guess at σᵥ would cause most of the errors."""
        problem, point, before = self.problem, solution.point.copy(), solution.evaluation.unit
        if before < 1e-2 * problem.output_scale**2:
            point[self.system.variances] *= 1e-24
            quiet = least_squares(problem, self.space, point)
            if quiet and quiet.evaluation.unit < before / 2 + 1e-12 * problem.output_scale**2:
                return quiet.point
        return solution.point

    def _settle(self, found: list[Solution], *others: Array) -> Start:
        """Rank the optima by the Gaussian cost, which heavy tails mislead less than the squares."""
        if not found:
            raise FitError(
                "The model could not be evaluated at any starting point: it is unstable or "
                "overflows there. Give start= or bounds= nearer the truth."
            )
        problem, system, points = self.problem, self.system, self._contenders(distinct(found))
        points += [self._with_noise(point, fitted=True) for point in others]
        errors = prediction_errors(problem, points[0])
        if errors.are_rounding:
            return Start(points[0], self.space.above(points[0]), problem, is_exact=True)
        # The likelihood cannot leave a variance of zero quickly, so its starts stay clear of that.
        space, interior = self.space.above(1e-8 * points[0]), self.space.above(1e-2 * points[0])
        slack = 0.01 * median(errors.values**2) + ROUNDING * problem.output_scale**2
        solutions = (self._gaussian(interior, point, slack, 40) for point in points)
        ranked = distinct(filter(None, solutions))
        best = ranked[0].point if ranked else points[0]
        polished = None
        if not system.noise:
            polished = least_squares(problem, space, best)
            # The mean alone may lose a parameter that shows in the variance, as a fine step does.
            if polished and not self._has_right_size(polished.point) and self._has_right_size(best):
                polished = None
        elif not (ranked and ranked[0].converged and interior.is_inside(best)):
            polished = self._gaussian(space, best, slack, 300)
        # The two costs differ, but not by so much that the likelihood would prefer a poor fit.
        margin = 30 + 0.05 * problem.n
        rivals = [one.point for one in ranked if one.cost <= ranked[0].cost + margin]
        # Two moments say little about how the noise divides between v and e.
        spare = partial(self._with_noise, best, fitted=True) if system.noise or not rivals else None
        return Start(polished.point if polished else best, space, problem, tuple(rivals), spare)

    def _has_right_size(self, point: Array) -> bool:
        return verdict_on(self.problem, point).has_right_size

    def _contenders(self, found: list[Solution]) -> list[Array]:
        """The best few, with a guess at the noise. A held σᵥ can give several the same mean."""
        power = found[0].evaluation.unit

        def misfit(solution: Solution) -> float:
            point = self._with_noise(solution.point, fitted=True)
            judged = self._gaussian(self.space, point, 0.003 * power, 0)
            return judged.cost if judged else np.inf

        tied = [solution for solution in found if solution.evaluation.unit < 1.1 * power]
        if len(tied) > 1:
            found = sorted(tied, key=misfit) + found[len(tied) :]
        points = [self._quietened(found[0]), *(one.point for one in found[1:_RIVALS])]
        points = [self._with_noise(point, fitted=True) for point in points]
        return [with_likeliest_states(self.problem, points[0]), *points[1:]]

    def _gaussian(self, space: Space, point: Array, slack: float, limit: int) -> Solution | None:
        criterion = Summed(self.problem, GaussianCost(moments_of(self.system), slack), point)
        return space.solve(criterion, point, tolerance=_ROUGH, max_evaluations=limit)
