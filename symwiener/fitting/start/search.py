"""A multistart: proposals, a short descent from each, and a ranking, until the errors pass."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from symwiener.errors import FitError
from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.start.descent import (
    gaussian_cost,
    least_squares,
    with_levels,
    with_likeliest_states,
    with_noise,
)
from symwiener.fitting.start.lattice import visible_step
from symwiener.fitting.start.linearised import Linearisation
from symwiener.fitting.start.proposals import Proposals
from symwiener.fitting.start.scan import Proposal
from symwiener.numeric.arrays import Array
from symwiener.numeric.solver import Evaluation, Solution, distinct
from symwiener.system.moments import ROUNDING, moments_of
from symwiener.system.problem import Problem
from symwiener.system.residuals import ErrorTests, error_tests, explains_output, prediction_errors

SEARCH_SAMPLES = 16000
_KEPT = 4  # optima that the Gaussian cost ranks
_HOPELESS = 10  # times the least mean square, which is more than heavy tails can explain
_CHANCE = 5.0  # the deviate that two spare poles and their zeros can gain from the noise
_APART = 2.0  # standard errors, which two rough descents to one optimum do not exceed
_STRONG = 0.25  # share of the output's power, from which a linear model has the shape of G
_FIRM = 0.1  # error of a denominator, as a share of its poles' distance from the unit circle


@dataclass(frozen=True)
class Start:
    problem: Problem
    first: Array  # unweighted least squares, or the Gaussian cost if the noise is unknown
    space: Space
    excerpt: Problem  # the part of the record that was searched
    optima: tuple[Array, ...] = ()  # local ones on the excerpt, any of which may be the likeliest
    rivals: tuple[Solution, ...] = ()  # other dynamics that fit about as well as the best, and it
    is_exact: bool = False  # the data have no noise, so every method ends here
    tests: ErrorTests | None = None  # of the errors at `first`, if they are known to pass
    squares: Evaluation | None = None  # least squares near `first`, if that is at hand


def search(
    problem: Problem, space: Space, given: Mapping[int, float], seeds: Sequence[Array] = ()
) -> Start:
    """`given` holds the user's starting values by position. `seeds` are more points to try."""
    system, record = problem.system, problem.record.excerpt(SEARCH_SAMPLES)
    if record is problem.record:
        excerpt, local = problem, seeds
    else:
        excerpt = Problem(system, record, dead_time=problem.dead_time)
        local = [with_levels(excerpt, excerpt.point(seed[: system.size])) for seed in seeds]
    if steps := visible_step(excerpt) if system.static and not given else {}:
        start = Multistart(excerpt, space.near(steps), steps).run(local)
        start = replace(start, space=start.space.released(space, steps))
    else:
        start = Multistart(excerpt, space, given).run(local)
    if excerpt is problem:
        return start
    first = with_levels(problem, problem.point(start.first[: system.size]))
    if system.dynamics.order:
        found = distinct(
            filter(None, (least_squares(problem, start.space, one) for one in (first, *seeds)))
        )
        first = found[0].point if found else first
    is_exact = start.is_exact and error_tests(problem, first).are_rounding
    return replace(start, problem=problem, first=first, is_exact=is_exact, tests=None, squares=None)


class Multistart:
    def __init__(self, problem: Problem, space: Space, given: Mapping[int, float]) -> None:
        self.problem, self.space, self.given, self.system = problem, space, given, problem.system
        self.found: list[Solution] = []
        self.linearised = Linearisation(problem, space)

    def run(self, seeds: Sequence[Array]) -> Start:
        system = self.system
        self._descend(seeds)
        if all(index in self.given or index in system.noise for index in range(system.size)):
            self._descend([point := self.point(Proposal(np.zeros(system.size)))])
            start = self._ranked()
            if error_tests(self.problem, start.first).have_right_size:
                return replace(start, optima=(self._with_noise(point, fitted=True), *start.optima))
            self.given = {}
        for may_stop, explained in (
            self._any_stages if system.model.extensions else self._stages
        )():
            is_near = len(seeds) or max(explained, self.linearised.explained) > _STRONG
            if may_stop and is_near and (best := self._passing()):
                return best
        return self._ranked(*self._rescanned())

    def point(self, proposal: Proposal) -> Array:
        theta = proposal.theta
        for index, value in self.given.items():
            theta[index] = value
        point = self.problem.point(self.space.clip(theta), proposal.signal)
        if proposal.signal is None:
            point = with_levels(self.problem, point)
        return self._with_noise(point, fitted=False)

    def _stages(self) -> Iterator[tuple[bool, float]]:
        """Ever wider searches. After each, whether errors that pass would show the optimum found,
        and the share of y that the BLA explains.

        Only unknowns in the sensor or a weak pole leave room for another optimum near the BLA.
        """
        order = self.system.dynamics.order
        yield self._has_firm_poles(), 0.0  # from the seeds
        proposals = Proposals(self.problem, self.space)
        self._descend([self.point(proposals.first())])
        yield not self.system.static and self._has_firm_poles(), proposals.explained
        self._explore((*proposals.other_gains(), *(self.linearised.first() if order else ())))
        yield self._has_firm_poles(), proposals.explained
        self._explore(proposals.other_poles())
        yield order == 2, proposals.explained
        self._explore(proposals.by_curvature())
        if self.found and not explains_output(self.problem, self.found[0].point):
            self._explore(proposals.at_random())
        if self.found and order > 2:
            self._explore(proposals.weak_poles_moved(self.found[0].point[: self.system.size]))

    def _any_stages(self) -> Iterator[tuple[bool, float]]:
        """The same for a model whose BLA is no ratio of polynomials in q."""
        linearised, paths = self.linearised, self.system.dynamics.paths
        yield self._has_firm_poles(), 0.0
        self._explore((*linearised.first(), *linearised.other_gains()))
        self._about_the_best(linearised.other_dead_times)
        # A weak path or a wrong actuator can leave errors that look like noise.
        yield len(paths) == 1 and not paths[0].settings and self._has_firm_poles(), 0.0
        self._about_the_best(linearised.about, linearised.other_dead_times)
        yield self._has_firm_poles(), 0.0
        self._explore(linearised.other_poles())
        self._about_the_best(linearised.other_dead_times)
        yield True, 0.0
        if linearised.explained < _STRONG:
            self._explore(linearised.at_random())
            self._about_the_best(linearised.about, linearised.other_dead_times)

    def _about_the_best(self, *moves: Callable[[Array], Iterable[Proposal]]) -> None:
        for move in moves if self.found else ():
            self._explore(move(self.found[0].last_tried))

    def _descend(self, points: Iterable[Array]) -> None:
        self.found = distinct(self.found + self._descents(points, 60))

    def _descents(self, points: Iterable[Array], limit: int) -> list[Solution]:
        return [s for p in points if (s := least_squares(self.problem, self.space, p, limit))]

    def _explore(self, proposals: Iterable[Proposal]) -> None:
        """A few steps from every proposal, and then the best to the end."""
        ranked = distinct(self._descents(map(self.point, proposals), 12))
        self.found += [one for one in ranked if one.converged]
        self._descend(one.last_tried for one in ranked[: 2 * _KEPT] if not one.converged)

    def _has_firm_poles(self) -> bool:
        dynamics = self.system.dynamics
        if not self.found or dynamics.most_poles + dynamics.has_dead_time < 2:
            return bool(self.found)
        best, theta = self.found[0], self.found[0].point[: self.system.size]
        columns = slice(len(dynamics.taps), len(dynamics.taps) + len(dynamics.feedback))
        table = dynamics.coefficients(theta)[:, columns]
        if self.system.model.is_continuous:
            margin = _FIRM * table[0]
        else:
            margin = _FIRM * min(1 - dynamics.pole_radius(theta), 0.2)
        errors = (table[1:] * best.cov.dot(table[1:])).sum(0)
        return best.converged and bool((errors < margin**2).all())

    def _passing(self) -> Start | None:
        """The best so far, if its errors pass. With the noise known, least squares alone may do."""
        problem, system = self.problem, self.system
        if not self.found:
            return None
        if not system.static and (best := self.found[0]).converged:
            tests = error_tests(problem, best.point)
            is_alone = system.dynamics.order < 2 or tests.are_white
            if tests.have_right_size and is_alone and not tests.are_rounding:
                return Start(
                    problem, best.point, self.space, problem, tests=tests, squares=best.evaluation
                )
        start = self._ranked(*self._rescanned() if system.may_jump else ())
        tests = error_tests(problem, start.first)
        return start if tests.have_right_size and tests.are_white else None

    def _rescanned(self) -> list[Array]:
        return [self.point(self.linearised.rescanned(one.last_tried)) for one in self.found[:1]]

    def _ranked(self, *others: Array) -> Start:
        """By the Gaussian cost, which heavy tails mislead less than the squares."""
        if not self.found:
            raise FitError(
                "The model could not be evaluated at any starting point: it is unstable or "
                "overflows there. Give start= or bounds= nearer the truth."
            )
        problem, system, points = self.problem, self.system, self._best_few()
        points += [self._with_noise(point, fitted=True) for point in others]
        if self._is_exact(points[0]):
            return Start(problem, points[0], self.space.above(points[0], 1), problem, is_exact=True)
        # The likelihood cannot leave a variance of zero quickly, so its starts stay clear of that.
        space, interior = (self.space.above(points[0], share) for share in (1e-8, 1e-2))
        squares = prediction_errors(problem, points[0]).values ** 2
        slack = 0.01 * float(np.median(squares)) + ROUNDING * problem.record.output_scale**2
        solutions = (gaussian_cost(problem, interior, point, slack, 40) for point in points)
        ranked = distinct(filter(None, solutions))
        best, polished = ranked[0].point if ranked else points[0], None
        if not system.noise:
            polished = least_squares(problem, space, best)
            # The mean alone may lose a parameter that shows in the variance, as a fine step does.
            if polished and not self._has_right_size(polished.point) and self._has_right_size(best):
                polished = None
        elif not (ranked and ranked[0].converged and interior.is_inside(best)):
            polished = gaussian_cost(problem, space, best, slack, 300)
        optima = tuple(one.point for one in ranked) or (best,)
        first = polished.point if polished else best
        return Start(problem, first, space, problem, optima, self._rivals())

    def _rivals(self) -> tuple[Solution, ...]:
        """A spare pole is spent on some peak in the noise, and any other peak would do as well."""
        if self._has_firm_poles():
            return ()
        best, *others = self.found
        unit, errors = best.evaluation.unit, prediction_errors(self.problem, best.last_tried).values

        def is_another(solution: Solution) -> bool:
            gap = prediction_errors(self.problem, solution.last_tried).values - errors
            return bool(gap.dot(gap) > _APART**2 * unit)

        close = [one for one in others if 2 * (one.cost - best.cost) < _CHANCE**2 * unit]
        return (best, *rivals) if (rivals := list(filter(is_another, close))) else ()

    def _best_few(self) -> list[Array]:
        """With a guess at the noise. A held σᵥ can give several of them the same mean."""
        found, power = self.found, self.found[0].evaluation.unit

        def misfit(solution: Solution) -> float:
            point = self._with_noise(solution.last_tried, fitted=True)
            judged = gaussian_cost(self.problem, self.space, point, 0.003 * power, 0)
            return judged.cost if judged else np.inf

        tied = [solution for solution in found if solution.evaluation.unit < 1.1 * power]
        if len(tied) > 1:
            found = sorted(tied, key=misfit) + found[len(tied) :]
        others = (
            one.last_tried for one in found[1:_KEPT] if one.evaluation.unit < _HOPELESS * power
        )
        points = [self._without_noise(found[0]), *others]
        points = [self._with_noise(point, fitted=True) for point in points]
        return [with_likeliest_states(self.problem, points[0]), *points[1:]]

    def _without_noise(self, solution: Solution) -> Array:
        """On clean data, even a modest guess at σᵥ would cause most of the errors."""
        problem, point, before = self.problem, solution.last_tried.copy(), solution.evaluation.unit
        if before < 1e-2 * (power := problem.record.output_scale**2):
            point[self.system.variances] *= 1e-24
            clean = least_squares(problem, self.space, point)
            if clean and clean.evaluation.unit < before / 2 + 1e-12 * power:
                return clean.last_tried
        return solution.last_tried

    def _is_exact(self, point: Array) -> bool:
        """Behind a staircase, a whole region leaves no error, and the fit must find its size."""
        if not error_tests(self.problem, point).are_rounding:
            return False
        m, theta = next(self.problem.blocks(point)).m, point[: self.system.size]
        return bool(np.any(moments_of(self.system, "noise-free").mean_jet(m, *theta)[1]))

    def _has_right_size(self, point: Array) -> bool:
        return error_tests(self.problem, point).have_right_size

    def _with_noise(self, point: Array, *, fitted: bool) -> Array:
        if self.system.noise:
            point = with_noise(self.problem, point, fitted=fitted)
            for index in self.system.noise:
                point[index] = self.given.get(index) or point[index]
        return point
