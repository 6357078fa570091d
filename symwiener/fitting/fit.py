"""`fit`: from data and a model to a Fit."""

import math
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from symwiener.criteria.criterion import Options
from symwiener.criteria.methods import method_named
from symwiener.errors import FitError, FitWarning
from symwiener.fitting import notes
from symwiener.fitting.checks.faults import faults_of
from symwiener.fitting.checks.training import Training
from symwiener.fitting.coordinates.frame import Coordinates
from symwiener.fitting.coordinates.space import checked_bounds
from symwiener.fitting.coordinates.symmetry import preferred, reflection
from symwiener.fitting.intervals.profile import Profiler
from symwiener.fitting.intervals.sandwich import Sandwich, covariance
from symwiener.fitting.intervals.uncertainty import Uncertainty
from symwiener.fitting.options import with_weighting
from symwiener.fitting.result import Fit
from symwiener.fitting.solve import solve
from symwiener.fitting.start.first import first_estimate
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.symbolic.sums import NoClosedForm, power_sum
from symwiener.system.compiled import checked_model, system_of
from symwiener.system.record import Record, held_out_record

MAX_NOISE_POLES = 4  # up to which `power_sum` writes out a variance with every coefficient unknown


def fit(
    model: Wiener,
    u: Any,
    y: Any,
    *,
    dt: Any = None,
    t: Any = None,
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
    validation: tuple[Any, ...] | None = None,
) -> Fit:
    """Estimate every parameter of `model` from the input `u` and the output `y`.

    `u` and `y` may be lists of experiments, and NaN in `y` is a missing sample. `initial` is the
    state before each: "steady" at the first input, "rest", "unknown", or "auto" for the data to
    decide. `start` and `bounds` are dicts by name, and may cover only some parameters.
    `u` is None for a model with no input, and a dict or a DataFrame for one with several. A model
    in s needs the step `dt` or the time stamps `t`. `validation` is a held-out `(u, y)` or
    `(u, y, t)` to score in the summary.

    The indirect methods take the law of the `input`, the `lags` of the auxiliary model or a
    rational `auxiliary` such as "b/(q - a)", and a `weight`: "model", "empirical" or a matrix.
    `ii-simulated` takes its `simulations` and their `rng`.
    """
    method_named(method)
    record = Record.of(u, y, checked_model(model), dt, t)
    held_out = held_out_record(validation, model, record)
    options = Options.of(input, lags, simulations, rng)
    options = with_weighting(options, method, weight, auxiliary, record)
    result = Fitter(model, record, start, bounds, initial).fit(method, options)
    return announced(result, held_out)


def announced(result: Fit, held_out: Record | None) -> Fit:
    """Scored on any held-out data, with a warning to the user's own code for each fault."""
    result = result if held_out is None else result.validated(held_out)
    for fault in result.faults:
        warnings.warn(fault, FitWarning, stacklevel=3)
    return result


def _check_noise_poles(model: Wiener) -> None:
    """More poles than the limit pass if so few coefficients are unknown that the sum is small."""
    for name, law in (("v", model.v), ("e", model.e)):
        transfer = law.settling().transfer
        _, *feedback = transfer.denominator
        if len(feedback) > MAX_NOISE_POLES and any(a.free_symbols for a in feedback):
            try:
                power_sum(transfer, 2)
            except NoClosedForm:
                raise NoClosedForm(
                    f"The filter of {name} has {len(feedback)} poles, and a fit allows at most "
                    f"{MAX_NOISE_POLES} unknown poles in a noise filter. Use a lower order."
                ) from None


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
        self.model, self.record, self.is_auto = model, record, initial == "auto"
        self.system = system_of(model, record.clock.dt)
        _check_noise_poles(self.system.model)
        self.bounds = checked_bounds(self.system, bounds)
        coordinates = Coordinates.of(self.system, record, self.bounds, start)
        self.coordinates, self.start, self.rivals = first_estimate(coordinates, initial)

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
    def _fit(self, name: str, options: Options) -> Fit:
        system, start, coordinates = self.system, self.start, self.coordinates
        method, ignored = method_named(name), notes.ignored(system, name)
        canonical = partial(preferred, coordinates)
        optimum = solve(start, method, coordinates.options(options), canonical, coordinates.given)
        theta, bounded = coordinates.reported(optimum.point, start.space, ignored)

        sandwich = covariance(start, optimum, coordinates.chain, method)
        converged = optimum.converged and not math.isnan(sandwich.cov.trace())
        spread = (
            Profiler(coordinates, optimum, sandwich, theta, ignored, self.rivals)
            if converged
            else Uncertainty(np.full_like(sandwich.cov, np.nan), {})
        )

        faults = faults_of(self.record, start, optimum, sandwich, name, converged=converged)
        tests = tuple(optimum.criterion.tests(optimum.solution.last_tried))
        is_filtered = method.filters(system) and not start.is_exact
        return Fit(
            model=self.model,
            method=name,
            params=dict(zip(system.names, theta.tolist(), strict=True)),
            spread=spread,
            converged=converged,
            n=self.record.length - self.record.missing,
            missing=self.record.missing,
            initial=start.problem.initial,
            dt=self.record.clock.dt,
            bounds=self.bounds,
            faults=tuple(faults),
            notes=(*self._notes(name, theta, sandwich), *map(notes.on_bound, bounded)),
            evidence=Training(start.problem, optimum.point, tests, self.is_auto, is_filtered),
        )

    def _notes(self, name: str, theta: Array, sandwich: Sandwich) -> list[str]:
        system, initial = self.system, self.start.problem.initial
        said = notes.on_method(system, name, sandwich.is_robust)
        said += notes.on_slow_noise(system, name, theta, self.start.problem.n)
        if (ignored := tuple(notes.ignored(system, name))) in sandwich.confounded:
            said.append(notes.unidentified(system, name, ignored))
        if found := reflection(self.coordinates.variances.system):
            said.append(notes.reflected(system, found, theta))
        if self.is_auto and initial in notes.ASSUMED:
            said.append(notes.ASSUMED[initial])
        elif initial == "unknown" and sandwich.confounded and not self.record.is_driven:
            said.append(notes.NO_STEP)
        return said
