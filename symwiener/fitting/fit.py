"""`fit`: from data and a model to a Fit."""

import math
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from symwiener.criteria.criterion import Options
from symwiener.criteria.indirect.weighting import checked_weight
from symwiener.criteria.methods import Method, method_named
from symwiener.errors import FitError, FitWarning, SymwienerError
from symwiener.fitting import notes
from symwiener.fitting.checks.faults import drifts, outliers
from symwiener.fitting.checks.training import Training
from symwiener.fitting.coordinates.basis import Basis
from symwiener.fitting.coordinates.frame import Coordinates
from symwiener.fitting.coordinates.space import checked_bounds
from symwiener.fitting.coordinates.symmetry import reflection
from symwiener.fitting.intervals.profile import Profiler
from symwiener.fitting.intervals.sandwich import Sandwich, covariance
from symwiener.fitting.intervals.uncertainty import Uncertainty
from symwiener.fitting.result import Fit
from symwiener.fitting.solve import Optimum, solve
from symwiener.fitting.start.initial import with_known_state
from symwiener.fitting.start.search import Start, search
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.numeric.solver import Solution
from symwiener.system.compiled import parameter_values, system_of
from symwiener.system.dynamics import Dynamics
from symwiener.system.problem import Initial, Problem
from symwiener.system.record import Record, check_validation
from symwiener.system.residuals import ErrorTests, error_tests

INITIALS = ("auto", *get_args(Initial))
_STRAYED = 5.0  # standard errors from the first estimate


def fit(
    model: Wiener,
    u: Any,
    y: Any,
    *,
    method: str = "ml",
    initial: str = "auto",
    input: Any = None,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    lags: int | None = None,
    simulations: int | None = None,
    rng: Any = 0,
    weight: Any = None,
    auxiliary: Any = None,
    validation: tuple[Any, Any] | None = None,
) -> Fit:
    """Estimate every parameter of `model` from the input `u` and the output `y`.

    `u` and `y` may be lists of experiments, and NaN in `y` is a missing sample. `initial` is the
    state before each: "steady" at the first input, "rest", "unknown", or "auto" for the data to
    decide. `start` and `bounds` are dicts by name, and may cover only some parameters.
    `validation` is a held-out `(u, y)` to score in the summary.

    The indirect methods take the law of the `input`, the `lags` of the auxiliary model or a
    rational `auxiliary` such as "b/(q - a)", and a `weight`: "model", "empirical" or a matrix.
    `ii-simulated` takes its `simulations` and their `rng`.
    """
    method_named(method)
    check_validation(validation)
    record = Record.of(u, y)
    options = Options.of(input, lags, simulations, rng)
    if weight is not None:
        _require(method, "weight", ("ii", "ii-conditional", "ii-simulated", "ii-oe"))
        options = replace(options, weight=checked_weight(weight))
    if auxiliary is not None:
        _require(method, "auxiliary", ("ii", "ii-unweighted", "ii-conditional", "ii-simulated"))
        options = replace(options, auxiliary=_linear_model(auxiliary, record))
    result = Fitter(model, record, start, bounds, initial).fit(method, options)
    return announced(result, validation)


def _require(method: str, option: str, methods: tuple[str, ...]) -> None:
    if method not in methods:
        raise SymwienerError(f"{option}= is for {notes.listed(methods)}, and not for {method!r}.")


def _linear_model(dynamics: Any, record: Record) -> tuple[Dynamics, Array]:
    """Step 1 of the 2015 paper, equation (6), for a rational G_lin."""
    names = Wiener(dynamics, "x", var_v=0, var_e=1).parameters
    if not names:
        raise SymwienerError("auxiliary needs parameters to fit, as in 'b/(q - a)'.")
    linear = Wiener(dynamics, "x", var_v=0, var_e=1, offset=max(names, key=len) + "_level")
    fitter = Fitter(linear, record)
    return fitter.system.dynamics, fitter.coordinates.forward(fitter.start.first)


def announced(result: Fit, validation: tuple[Any, Any] | None) -> Fit:
    """Scored on any held-out data, with a warning to the user's own code for each fault."""
    result = result if validation is None else result.validated(*validation)
    for fault in result.faults:
        warnings.warn(fault, FitWarning, stacklevel=3)
    return result


class Fitter:
    """One model on one record. Every method sets out from the same first estimate."""

    def __init__(
        self,
        model: Wiener,
        record: Record,
        start: Mapping[str, float] | None = None,
        bounds: Mapping[str, Any] | None = None,
        initial: str = "auto",
    ) -> None:
        if not isinstance(initial, str) or initial not in INITIALS:
            raise SymwienerError(f"initial must be one of {', '.join(INITIALS)}, not {initial!r}.")
        self.system, self.record, self.is_auto = system_of(model), record, initial == "auto"
        self.bounds = checked_bounds(self.system, bounds)
        self.coordinates = Coordinates.of(self.system, record, self.bounds)
        self.given = self._given(start) if start else {}
        self.start = self._find_start("unknown" if self.is_auto else initial)  # type: ignore[arg-type]

    def fit(self, method: str, options: Options) -> Fit:
        if method != "ml" or not self.system.has_sharp_noise:
            return self._fit(method, options)
        # The likelihood has a jump in any parameter that moves an edge of the range of y.
        exact = None
        with suppress(FitError):
            if not (exact := self._fit("ml", options)).faults:
                return exact
        smooth = self._fit("qef", options)
        if exact and len(exact.faults) <= len(smooth.faults):
            return exact
        return replace(smooth, notes=(notes.IRREGULAR, *smooth.notes))

    @at_trial_points
    def _find_start(self, initial: Initial) -> Start:
        space, record = self.coordinates.space, self.coordinates.record
        self._check_data(problem := Problem(space.system, record, initial))
        start = search(problem, space, self.given)
        start = with_known_state(start, self.given) if self.is_auto else start
        self.rivals = [self._in_users_terms(start.excerpt, one) for one in start.rivals]
        # Only a first estimate can show that slow poles need a basis of their own.
        if basis := Basis.of(start.problem, space, start.first):
            self.coordinates = self.coordinates.in_basis(basis)
            theta, states = np.split(start.first, [self.system.size])
            phi, problem = (
                basis.inverse(theta),
                Problem(basis.system, record, start.problem.initial),
            )
            given = dict(enumerate(phi.tolist()))
            start = search(problem, self.coordinates.space, given, [np.append(phi, states)])
        return start

    @at_trial_points
    def _fit(self, name: str, options: Options) -> Fit:
        method, problem, coordinates = method_named(name), self.start.problem, self.coordinates
        optimum = solve(self.start, method, coordinates.options(options), self._canonical)
        tests, fits_worse = self._error_tests(optimum.point, method)
        jacobian = coordinates.chain.jacobian(optimum.point[: self.system.size])
        sandwich = covariance(problem, optimum, jacobian, tests, is_biased=method.is_biased)
        ignored = notes.ignored(self.system, name)
        theta, on_bounds = self._reported(optimum, ignored)
        converged = optimum.converged and not math.isnan(sandwich.cov.trace())
        faults = self._faults(name, optimum, sandwich, tests, fits_worse, converged)
        unknown = Uncertainty(np.full_like(sandwich.cov, np.nan), {})
        return Fit(
            model=self.system.model,
            method=name,
            params=dict(zip(self.system.names, theta.tolist(), strict=True)),
            spread=Profiler(coordinates, optimum, sandwich, theta, ignored, self.rivals)
            if converged
            else unknown,
            converged=converged,
            n=self.record.length - self.record.missing,
            missing=self.record.missing,
            initial=problem.initial,
            bounds=self.bounds,
            faults=tuple(faults),
            notes=(*self._notes(name, theta, sandwich), *map(notes.on_bound, on_bounds)),
            evidence=Training(
                problem,
                optimum.point,
                tuple(optimum.criterion.tests(optimum.solution.last_tried)),
                self.is_auto,
            ),
        )

    def _in_users_terms(self, problem: Problem, solution: Solution) -> tuple[Array, Array]:
        """θ and its standard errors. Least squares says nothing of the noise, which is NaN."""
        size, point = self.system.size, self._canonical(problem, solution.last_tried)
        theta, jacobian = (
            self.coordinates.forward(point),
            self.coordinates.chain.jacobian(solution.last_tried[:size]),
        )
        theta[list(self.system.noise)] = np.nan
        return theta, np.sqrt(np.abs(np.vecdot(jacobian.dot(solution.cov), jacobian)))

    def _canonical(self, problem: Problem, point: Array) -> Array:
        if found := reflection(self.coordinates.variances.system):
            return found.preferred(self.coordinates, problem, point, self.given)
        return point

    def _error_tests(self, point: Array, method: Method) -> tuple[ErrorTests, bool]:
        """Of the model, and whether a consistent estimate fits worse than the first one.

        The model is not to blame if it is only this method's estimate that fits badly.
        """
        start = self.start
        if start.tests:
            return start.tests, False
        likelier, other = (start.first, point) if method.is_biased else (point, start.first)
        if (tests := error_tests(start.problem, likelier)).have_right_size:
            return tests, False
        if (second := error_tests(start.problem, other)).have_right_size:
            return second, not method.is_biased
        # A first estimate from an excerpt may itself be too rough for a long record.
        return tests, not (method.is_biased or method.via) and second.beat(tests)

    def _reported(self, optimum: Optimum, ignored: list[int]) -> tuple[Array, list[str]]:
        """The user's θ, with zero for a variance on its floor, and the names of all on a bound."""
        space, phi = optimum.space, optimum.point[: self.system.size].copy()
        if space.bounds is None or space.limits is None:
            return self.coordinates.forward(phi), []
        on_floor = phi <= space.bounds[0]
        bounded = np.flatnonzero(on_floor | (phi >= space.bounds[1]))
        zeroed = [index for index in space.system.variances if on_floor[index]] + ignored
        phi[zeroed] = space.limits[0][zeroed]
        names = [self.system.names[index] for index in bounded if index not in ignored]
        return self.coordinates.forward(phi), names

    def _faults(
        self,
        name: str,
        optimum: Optimum,
        sandwich: Sandwich,
        tests: ErrorTests,
        fits_worse: bool,
        converged: bool,
    ) -> list[str]:
        system, start, point = self.system, self.start, optimum.point
        groups = [one for one in sandwich.confounded if list(one) != notes.ignored(system, name)]
        faults = [notes.unidentified(system, name, group) for group in groups]
        if sum(map(len, sandwich.confounded)) == system.size:
            raise FitError(
                " ".join(notes.unidentified(system, name, g) for g in sandwich.confounded)
            )
        if fits_worse:
            first, last = (
                self.coordinates.chain.forward(p[: system.size]) for p in (start.first, point)
            )
            gaps = (first - last) ** 2 > _STRAYED**2 * sandwich.cov.diagonal()
            faults += [notes.strayed(name)] * (fits_worse := bool(gaps.any()))
        if not (start.tests or start.is_exact):  # or the errors are known to be in order
            in_doubt = fits_worse or not (converged and tests.have_right_size)
            faults += outliers(self.record, start.problem, point, start.space, tests, in_doubt)
        return faults + drifts(start.problem, point, tests) + [notes.UNCONVERGED] * (not converged)

    def _notes(self, name: str, theta: Array, sandwich: Sandwich) -> list[str]:
        system, initial = self.system, self.start.problem.initial
        said = notes.on_method(system, name, sandwich.is_robust)
        if (ignored := tuple(notes.ignored(system, name))) in sandwich.confounded:
            said.append(notes.unidentified(system, name, ignored))
        if found := reflection(self.coordinates.variances.system):
            said.append(notes.reflected(system, found, theta))
        return (
            [*said, notes.ASSUMED[initial]] if self.is_auto and initial in notes.ASSUMED else said
        )

    def _given(self, start: Mapping[str, float]) -> dict[int, float]:
        """The user's starting values by position, in the solver's coordinates."""
        system, coordinates = self.system, self.coordinates
        values = parameter_values(system.names, start, complete=False)
        theta = np.array([values.get(name, 0.5) for name in system.names])
        if len(values) == system.size:
            system.theta(values)
        given = [index for index, name in enumerate(system.names) if name in values]
        phi = coordinates.variances.inverse(theta)
        is_outside = (coordinates.space.clip(phi) != phi) | (np.sign(phi) != np.sign(theta))
        for index in filter(is_outside.item, given):
            raise SymwienerError(
                f"The start {system.names[index]}={theta[index]:g} is outside its bounds. "
                "Move it in."
            )
        moved = at_trial_points(coordinates.chain.inverse)(phi)
        # A starting offset means nothing without the dynamics that go with it.
        is_whole = set(given) >= set(system.dynamic)
        return {index: moved[index] for index in given if is_whole or moved[index] == phi[index]}

    def _check_data(self, problem: Problem) -> None:
        if not self.system.size:
            raise SymwienerError(
                "The model has no parameter to estimate. Write the unknowns as symbols, as in "
                "'theta + q**-1'."
            )
        if problem.n < (needed := problem.size + self.system.size + 3):
            raise SymwienerError(
                f"Too few samples: this model needs at least {needed} usable ones, and the data "
                f"have {problem.n}. Give a longer record, fix some parameters, or give the "
                "initial state."
            )
        centre, scale = self.record.output_range
        if not scale:
            raise SymwienerError(
                f"y is constant at {centre:g}, so it says nothing about the system. "
                "Check that this is the right column, and that the sensor is not stuck."
            )
