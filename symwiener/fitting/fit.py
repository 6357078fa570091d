"""`fit`: from data and a model to a Fit."""

import math
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from symwiener.criteria.criterion import Options
from symwiener.criteria.methods import method_named
from symwiener.errors import FitError, FitWarning, SymwienerError
from symwiener.fitting import notes
from symwiener.fitting.basis import Basis
from symwiener.fitting.centring import Centring
from symwiener.fitting.diagnosis import Training
from symwiener.fitting.estimate import Estimate, estimate
from symwiener.fitting.misfit import gross_misfits
from symwiener.fitting.residuals import verdict_on
from symwiener.fitting.resolution import spread_between_crossings
from symwiener.fitting.result import Fit
from symwiener.fitting.space import Space, checked_bounds, coordinates
from symwiener.fitting.start import Start, find_start
from symwiener.fitting.symmetry import has_vertex, mirror, on_near_side
from symwiener.fitting.weak_modes import spread_over_weak_poles
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import parameter_values, system_of
from symwiener.system.problem import Problem
from symwiener.system.record import Record, check_validation


def fit(
    model: Wiener,
    u: Any,
    y: Any,
    *,
    method: str = "ml",
    input: Any = None,
    start: Mapping[str, float] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    lags: int | None = None,
    simulations: int | None = None,
    rng: Any = 0,
    validation: tuple[Any, Any] | None = None,
) -> Fit:
    """Estimate every parameter of `model` from the input `u` and the output `y`.

    `u` and `y` may be lists of experiments, and NaN in `y` is a missing sample. `start` and
    `bounds` are dicts by name, and may cover only some parameters. The indirect methods take the
    law of the `input` and the `lags` of the auxiliary model, and `ii-simulated` its `simulations`
    and their `rng`. `validation` is a held-out `(u, y)` to score in the summary.
    """
    method_named(method)
    check_validation(validation)
    options = Options.of(input, lags, simulations, rng)
    result = Fitter(model, Record.of(u, y), start, bounds).fit(method, options)
    for fault in result.faults:
        warnings.warn(fault, FitWarning, stacklevel=2)
    if validation is None:
        return result
    return replace(result, held_out=result.validate(*validation))


class Fitter:
    """One model on one record. Every method sets out from the same first estimate."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        model: Wiener,
        record: Record,
        start: Mapping[str, float] | None = None,
        bounds: Mapping[str, Any] | None = None,
        *,
        is_users_start: bool = True,
    ) -> None:
        self.system = system_of(model)
        self.view = coordinates(self.system)
        self.problem = self._centred = Problem(self.view.working, record)
        self.bounds = checked_bounds(self.system, bounds)
        self.space = Space.of(self.view, self.bounds)
        given = self._given(start) if start is not None else {}
        self._signed = list(given) if is_users_start else []
        self._check_data()
        self._centring = Centring.of(self.space, record)
        if self._centring:
            self._centred = Problem(self.view.working, self._centring.record(record))
            given = self._centring.given(given)
        self.start = find_start(self._centred, self.space, given)
        if self._signed and (better := self._better_start()):
            self.start, self._signed = better, []
        if has_vertex(self.view.working) and not (self._signed or self.bounds):
            self.start = self.start.moved(self._centred, on_near_side)
        self._basis = Basis.of(self._centred, self.space, self.start.first)
        if basis := self._basis:
            self._centred = Problem(basis.system, self._centred.record)
            given = basis.start(self.start.first)
            self.start = find_start(self._centred, basis.space(self.space), given)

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

    @np.errstate(all="ignore")
    def _fit(self, method: str, options: Options) -> Fit:
        options = self._centring.options(options) if self._centring else options
        found = estimate(self._centred, self.start, method_named(method), options)
        return self._result(method, found)

    def _result(self, method: str, found: Estimate) -> Fit:
        system, (cov, confounded) = self.system, found.uncertainty
        unseen = {group: notes.unidentified(system, method, group) for group in confounded}
        if sum(map(len, unseen)) == system.size:
            raise FitError(" ".join(unseen.values()))
        remarks = notes.on_method(system, method, found.is_robust)
        if (ignored := tuple(notes.ignored(system, method))) in unseen:
            remarks.append(unseen.pop(ignored))
        faults = [*unseen.values(), *[notes.strayed(method)] * found.has_strayed]
        point, converged = found.point.copy(), found.converged
        if self._basis:
            point, cov = self._basis.undo(point, cov)
        if self._centring:
            point, cov = self._centring.undo(point, cov)
        if self.start.verdict is None:  # otherwise the search has already found the errors in order
            in_doubt = found.has_strayed or not (converged and found.verdict.has_right_size)
            faults += gross_misfits(self.problem, point, found.verdict, in_doubt=in_doubt)
        if (signs := mirror(self.view.working)) is not None:
            remarks.append(notes.mirrored(system, signs, chosen=self._is_sign_open(point, signs)))
            if self._is_sign_open(point, signs) and point[signs.argmin()] < 0:
                point[: system.size] *= signs
                point[system.size :] *= -1
                cov = signs[:, None] * cov * signs
        elif has_vertex(self.view.working):
            remarks.append(notes.REFLECTED)
        theta = point[: system.size].copy()
        if system.noise and self.problem.size - system.size > self.problem.n / 30:
            remarks.append(notes.MANY_STATES)
        if system.may_jump:
            cov = cov + spread_between_crossings(self.problem, point)
        if (spread := spread_over_weak_poles(self.problem, theta, cov)) is not None:
            cov = cov + spread
            remarks.append(notes.WEAK_POLES)
        if self.space.bounds is not None:
            remarks += self._settle_bounds(theta, list(ignored))
        if not converged or math.isnan(sum(cov.diagonal().tolist())):
            faults.append(notes.UNCONVERGED)
            cov, converged = np.full_like(cov, np.nan), False
        theta, cov = self.view.from_working(theta, cov)
        record = self.problem.record
        return Fit(
            model=system.model,
            method=method,
            params=dict(zip(system.names, theta.tolist(), strict=True)),
            cov=cov,
            converged=converged,
            n=record.length - record.missing,
            missing=record.missing,
            bounds=self.bounds,
            faults=tuple(faults),
            notes=tuple(remarks),
            evidence=Training(self.problem, point, found.tests),
        )

    def _better_start(self) -> Start | None:
        """The search's own, if the user's start leads to errors that belie the model."""
        verdict = verdict_on(self._centred, self.start.first)
        if verdict.has_right_size:
            return None
        found = find_start(self._centred, self.space, {})
        other = verdict_on(self._centred, found.first)
        return found if other.beats(verdict) else None

    def _is_sign_open(self, point: Array, signs: Array) -> bool:
        """Whether the user's start and bounds leave the choice between m and −m to us."""
        if any(signs[index] < 0 for index in self._signed):
            return False
        mirrored = point[: len(signs)] * signs
        return bool((self.space.clip(mirrored) == mirrored).all())

    def _settle_bounds(self, theta: Array, ignored: list[int]) -> list[str]:
        """Put a variance that the solver kept just off zero at zero, and say what is on a bound."""
        assert self.space.bounds is not None and self.start.space.bounds is not None
        (lower, upper), floors = self.space.bounds, self.start.space.bounds[0]
        on_floor = theta <= floors
        zeroed = [index for index in self.view.working.variances if on_floor[index]]
        theta[zeroed + ignored] = lower[zeroed + ignored]
        bounded = np.flatnonzero(on_floor | (theta >= upper))
        return [notes.on_bound(self.system.names[i]) for i in bounded if i not in ignored]

    def _given(self, start: Mapping[str, float]) -> dict[int, float]:
        names = self.system.names
        values = parameter_values(names, start, complete=False)
        theta = np.array([values.get(name, 1.0) for name in names])
        if len(values) == len(names):
            self.system.theta(values)
        working = self.view.to_working(theta)
        is_outside = (self.space.clip(working) != working) | (np.sign(working) != np.sign(theta))
        for index in np.flatnonzero(is_outside):
            if names[index] in values:
                raise SymwienerError(
                    f"The start {names[index]}={theta[index]:g} is outside its bounds. Move it in."
                )
        return {index: working[index] for index, name in enumerate(names) if name in values}

    def _check_data(self) -> None:
        problem = self.problem
        if not self.system.size:
            raise SymwienerError(
                "The model has no parameter to estimate. Write the unknowns as symbols, as in "
                "'theta + q**-1'."
            )
        if problem.n < (needed := problem.size + self.system.size + 3):
            raise SymwienerError(
                f"Too few samples: this model needs at least {needed} usable ones, and the data "
                f"have {problem.n}. Give a longer record or fix some parameters."
            )
        if not problem.output_scale:
            raise SymwienerError(
                f"y is constant at {problem.output_centre:g}, so it says nothing about the system. "
                "Check that this is the right column, and that the sensor is not stuck."
            )
