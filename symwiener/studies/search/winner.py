"""A trial as an identifiable model in the data's own units, fitted by likelihood."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import sympy as sp

from symwiener.criteria.criterion import Options
from symwiener.errors import FitError
from symwiener.fitting.fit import Fitter
from symwiener.fitting.intervals.profile import Profiler
from symwiener.fitting.result import Fit
from symwiener.model.wiener import Wiener
from symwiener.studies.search.families import OWN, STEPPED, Polynomial, Switch
from symwiener.studies.search.ranking import RESOLUTION
from symwiener.studies.search.structure import BALANCE, OFFSET, Scope, model_of
from symwiener.studies.search.trial import Trial
from symwiener.system.compiled import system_of
from symwiener.system.record import Record

NOTHING_FITS = "No structure could be fitted to these data. Give longer experiments, or a model."
_ATTEMPTS = 3
_NO_MISS = 1e-3  # of the spread of y: one miss in a million samples is as much
_PINS = 3  # gains and offsets that a sensor of the user's own may repeat


def written(scope: Scope, trial: Trial) -> tuple[Wiener, dict[str, float]]:
    """The model and its values, with the user's own names and with numbers for what was held."""
    guess, values, system = trial.guess, trial.values, trial.problem.system
    var_v, var_e = (guess.var_v, guess.var_e) if trial.structure.has_v else (0, None)
    model = model_of(scope, trial.structure.branches, guess.text, var_v, var_e)
    values |= {f"sigma_{k}": values[f"var_{k}"] ** 0.5 for k in "ve" if f"var_{k}" in values}
    if OFFSET.name in values:
        values[OFFSET.name] += system.dynamics.gains(trial.theta)[0].dot(trial.problem.record.rest)
    own = {name: name.removeprefix(OWN) for name in model.parameters if name.startswith(OWN)}
    names = own | {name: f"{name}_0" for name in model.parameters if name in own.values()}
    numbers = {name: sp.Rational(f"{values[name]:.12g}") for name in guess.held}
    if names or numbers:
        model = model.subs(names | numbers)
    return model, {names.get(name, name): value for name, value in values.items()}


def refit(model: Wiener, record: Record, values: Mapping[str, float], initial: str) -> Fit:
    start = {name: values[name] for name in model.parameters if name in values}
    return Fitter(model, record, start, initial=initial).fit("ml", Options())


def first_sound(
    scope: Scope, trials: Sequence[Trial], record: Record, price: float
) -> tuple[int, Fit]:
    """The place and the fit of the first that converges with every parameter identified."""
    fits: dict[int, Fit] = {}
    for place, trial in enumerate(trials):
        with suppress(FitError):
            fits[place] = fit = _fitted(scope, trial, record, price)
            if fit.converged and (np.isfinite(fit.spread.cov).all() or is_separated(trial, fit)):
                return place, fit
            if len(fits) == _ATTEMPTS:
                break
    if not fits:
        raise FitError(NOTHING_FITS)
    return min(fits.items(), key=lambda pair: len(pair[1].faults))


def _fitted(scope: Scope, trial: Trial, record: Record, price: float) -> Fit:
    """Without the terms that it can spare, and with a number for any that others can undo."""
    (model, values), inputs = written(scope, trial), scope.inputs_of(trial.structure)
    record = record.of_inputs(inputs)
    initial = trial.structure.initial if trial.problem.record.length == record.length else "auto"
    if trial.misses_none and trial.structure.has_v:
        fit = _without_v(trial, model, record, values, initial)
        if is_separated(trial, fit):
            return fit
    fit = refit(model, record, values, initial)
    if is_separated(trial, fit):
        return _without_v(trial, model, record, fit.params, initial)
    for _ in range(_PINS):
        if not (pinned := _pinned(fit)):
            break
        fit = refit(fit.model.subs(pinned), record, fit.params, initial)
    optional = [OFFSET.name, BALANCE.name] + ["c0"] * (OWN not in trial.guess.text)
    if isinstance(family := trial.structure.family, Polynomial):
        optional += [f"c{power}" for power in range(2, family.degree)]
    if spare := _spare_terms(fit, optional, price):
        lean = refit(fit.model.subs(spare), record, fit.params, initial)
        # Wald's statistic fails where the criterion is far from quadratic.
        is_exact = lean.training.training.rmse < RESOLUTION * record.output_scale
        if len(lean.faults) <= len(fit.faults) and (
            is_exact or lean.diagnosis.bic < fit.diagnosis.bic
        ):
            return lean
    return fit


def is_separated(trial: Trial, fit: Fit) -> bool:
    """Whether a stepped sensor puts every output on its own level."""
    scale = trial.problem.record.output_scale
    is_stepped = isinstance(trial.structure.family, STEPPED)
    return is_stepped and fit.training.training.rmse < _NO_MISS * scale


def _without_v(
    trial: Trial, model: Wiener, record: Record, values: Mapping[str, float], initial: str
) -> Fit:
    """The likelihood has no maximum in v then. Without it, a tap must set a switch's scale."""
    model, system = model.replace(var_v=0, var_e=None), system_of(model)
    if isinstance(trial.structure.family, Switch):
        taps = [system.names[index] for index in system.indices_in(system.dynamics.taps)]
        largest = max(taps, key=lambda name: abs(values[name]))
        scaled = {k: values[k] / abs(values[largest]) for k in (*taps, OFFSET.name) if k in values}
        model, values = model.subs({largest: round(scaled[largest])}), {**values, **scaled}
    return refit(model, record, {k: values[k] for k in values if k != "sigma_e"}, initial)


def _pinned(fit: Fit) -> dict[str, str]:
    """Of parameters that cannot be told apart, the offset or else the largest of the dynamics."""
    if not isinstance(fit.spread, Profiler):
        return {}
    system, values = fit.system, fit.theta
    for group in fit.spread.sandwich.confounded:
        if len(group) > 1 and set(group) & set(system.static) - set(system.noise):
            linear = set(system.indices_in([*system.dynamics.taps, fit.model.offset])) & set(group)
            if linear:
                index = max(linear, key=lambda index: abs(values[index]))
                return {system.names[index]: f"{values[index]:.3g}"}
    return {}


def _spare_terms(fit: Fit, optional: list[str], price: float) -> dict[str, int]:
    """Zeros by name: backward elimination by Wald's statistic, on the estimates' normal law."""
    names, theta, cov, spare = list(fit.params), fit.theta, fit.spread.cov, {}
    cov = cov + np.eye(len(cov)) * (RESOLUTION * fit.training.problem.record.output_scale) ** 2
    left = [index for index, name in enumerate(names) if name in optional]
    while left and np.isfinite(cov).all():
        index = min(left, key=lambda index: theta[index] ** 2 / cov[index, index])
        if not theta[index] ** 2 < price * cov[index, index]:
            break
        gain = cov[index] / cov[index, index]
        theta, cov = theta - gain * theta[index], cov - np.outer(gain, cov[index])
        left.remove(index)
        spare[names[index]] = 0
    return spare
