"""The point at which the forms are checked, and whether each agrees there."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from symwiener.display import Report, Table
from symwiener.errors import SymwienerError
from symwiener.forms.bla import numerical_form
from symwiener.forms.compile import compile_function
from symwiener.forms.derivation import AVERAGED, Forms
from symwiener.forms.names import ON_REQUEST, FormName
from symwiener.model.input_laws import family
from symwiener.model.laws import Gaussian
from symwiener.model.refusals import ACTUATOR
from symwiener.model.symbols import t, u
from symwiener.numeric.arrays import Array
from symwiener.studies.check.averaged import simulated_bla
from symwiener.studies.check.conditional import Reference, sample_estimates
from symwiener.studies.check.requested import compared
from symwiener.system.compiled import parameter_values
from symwiener.system.simulation import Simulator, generator

ERRORS = 6  # a form disagrees when it lies this many errors away
PRECISION = 1e-8  # granted to the quadrature of one sample, relative to the value
BLA_PRECISION = 1e-5  # likewise for the averaged forms, relative to the largest entry
DEFAULTS = {"m": 0.7, "sigma_v": 0.4, "sigma_e": 0.3, "sigma_u": 0.6, "omega": 1.0}
KINDS = [name for name in ON_REQUEST if name != "series"]
ATTEMPTS = 200


@dataclass(frozen=True)
class CheckedForm:
    """One form, or one entry of a matrix. A form that is itself numerical has no `numerical`."""

    name: str
    form: float
    numerical: Reference | None
    simulated: Reference

    @property
    def passed(self) -> bool:
        references = (found for found in (self.numerical, self.simulated) if found)
        return all(abs(self.form - one.value) <= ERRORS * one.error for one in references)


@dataclass(frozen=True, repr=False)
class FormReport(Report):
    """The point, and how each form compared there."""

    at: dict[str, float]
    comparisons: tuple[CheckedForm, ...]
    omissions: tuple[str, ...] = ()  # a sentence for each form that this model does not have

    @property
    def failures(self) -> tuple[str, ...]:
        return tuple(one.name for one in self.comparisons if not one.passed)

    @property
    def passed(self) -> bool:
        return not self.failures

    def tables(self) -> list[Table]:
        point = ", ".join(f"{name} = {value:g}" for name, value in self.at.items())
        rows: list[list[str | float]] = [
            [
                one.name,
                f"{one.form:.8g}",
                f"{one.numerical.value:.8g}" if one.numerical else "",
                float(one.simulated.value),
                f"{one.simulated.error:.1g}",
                "yes" if one.passed else "NO",
            ]
            for one in self.comparisons
        ]
        verdict = f"These disagree: {', '.join(self.failures)}." if self.failures else "All agree."
        headings = ["form", "derived", "numerical", "simulated", "error", "agrees"]
        return [Table(f"Check at {point}", headings, rows, [*self.omissions, verdict])]


def check(
    forms: Forms,
    at: Mapping[str, float] | None = None,
    rng: Any = 0,
    more: Sequence[str] | None = (),
) -> FormReport:
    """Test each form at a point, by an independent quadrature and by simulation.

    `at` may give `m` and any symbol. The others get values at which the model is valid.
    `more` names forms beyond the main ones, and None stands for each kind that this model has.
    """
    random = generator(rng)
    forms.model.require_specified(forms.input)
    point = _point(forms, at)
    frequency = {} if "omega" in forms.symbols else {"omega": point.pop("omega")}
    values = {name: point[name] for name in forms.symbols}
    forms = forms.near(**values) if forms.model.is_continuous else forms
    simulator_at = partial(_simulator, forms)
    estimates = sample_estimates(simulator_at(values), point["m"], random)
    # A form with no finite definition here, such as γ at zero information, is left out.
    defined = {name for name, (_, found) in estimates.items() if np.isfinite(found.error)}
    if "fim" not in defined or forms.lambdify("fim")(**point) == 0:
        defined -= {"gamma", "gamma_no_skew"}
    comparisons = []
    for name in forms.names:
        if name in defined:
            value = _conditional_value(forms, name, point)
            numerical, simulated = (
                Reference(one.value, one.error + PRECISION / ERRORS * abs(one.value))
                for one in estimates[name]
            )
            comparisons.append(CheckedForm(name, value, numerical, simulated))
    omissions: list[str] = []
    averaged = {}
    for name in AVERAGED if forms.input else ():
        with _omitted(name, omissions if forms.model.extensions else None):
            averaged[name] = forms.lambdify(name)(**values)
    if averaged:
        lags, covariance = forms.averaged.lags, averaged.get("bla_cov", np.zeros((1, 1)))
        simulated_forms = simulated_bla(simulator_at, values, lags, covariance, random)
        for name, derived in averaged.items():
            comparisons += _averaged(forms, name, values, derived, simulated_forms[name])
    for name in KINDS if more is None else more:
        with _omitted(name, omissions if more is None else None):
            comparisons += _requested(forms, FormName.of(name), point | frequency, random)
    return FormReport(point, tuple(comparisons), tuple(omissions))


@contextmanager
def _omitted(name: str, omissions: list[str] | None) -> Iterator[None]:
    """Say why the model lacks this form, or with no list let the refusal pass."""
    try:
        yield
    except SymwienerError as error:
        if omissions is None:
            raise
        omissions.append(f"{name} is not checked: {str(error).rstrip('.')}.")


def _simulator(forms: Forms, values: dict[str, float]) -> Simulator:
    """With no step there are only the forms of one sample, for which any will do."""
    return Simulator(forms.per_sample, values, forms.input or Gaussian(var=1), 1, forms.dt or 1)


def _point(forms: Forms, at: Mapping[str, float] | None) -> dict[str, float]:
    """The given values, completed by the first of some fixed guesses that makes a valid model."""
    names = tuple(dict.fromkeys(("m", *forms.symbols, "omega")))
    given = DEFAULTS | forms.anchors | parameter_values(names, at, complete=False)
    guesses = np.random.default_rng(0).uniform(0.2, 0.8, (ATTEMPTS, len(names))).round(2)
    guesses[ATTEMPTS // 2 :] /= len(names)  # small coefficients make any denominator stable
    for guess in guesses.tolist():
        point = {name: given.get(name, value) for name, value in zip(names, guess, strict=True)}
        try:
            values = {name: point[name] for name in forms.symbols}
            _simulator(forms, values)
        except SymwienerError as error:
            fault = error
        else:
            return point
    raise fault


def _conditional_value(forms: Forms, name: str, point: dict[str, float]) -> float:
    if name != "predictor":
        return float(forms.lambdify(name)(**point))
    # Any past inputs will do, if they give the point's m.
    offset, *taps = _evaluated((forms.model.offset, *forms.model.transfer.numerator), point)
    if not any(taps):
        return _conditional_value(forms, "mean", point)
    inputs = np.sign(taps) * np.linspace(1, 2, len(taps))
    inputs *= (point["m"] - offset) / (inputs @ taps)
    samples: list[Expr] = [u(t - lag) for lag in range(len(taps))]
    predictor = compile_function((*samples, *map(Symbol, point)), (forms.predictor,))
    return float(predictor(*inputs, *point.values())[0])


def _averaged(
    forms: Forms, name: str, values: dict[str, float], derived: Array, simulated: Reference
) -> list[CheckedForm]:
    shape = np.shape(simulated.value)
    if 0 in shape:
        return []
    derived = derived.reshape(shape)
    numerical: Array | None = None
    has_numbers = ACTUATOR not in forms.model.extensions and family(forms.law)
    if has_numbers and forms.averaged.is_closed(name):
        form = numerical_form(forms.sampled, forms.law, name, shape)
        entries = _evaluated(tuple(form) if shape else (form,), values)
        numerical = np.reshape(entries, shape)
    floor = BLA_PRECISION / ERRORS * (np.abs(derived).max() + np.max(simulated.error))
    return [
        CheckedForm(
            name + (str(list(index)) if index else ""),
            float(derived[index]),
            None if numerical is None else Reference(numerical[index], floor),
            Reference(simulated.value[index], simulated.error[index] + floor),
        )
        for index in np.ndindex(shape)
    ]


def _requested(
    forms: Forms, name: FormName, point: dict[str, float], rng: np.random.Generator
) -> list[CheckedForm]:
    derived, simulated = compared(forms, name, point, rng)
    error = np.asarray(derived.error + simulated.error + PRECISION * np.abs(derived.value).max())
    return [
        CheckedForm(
            f"{name}{list(index) if index else ''}",
            float(derived.value[index]),
            None,
            Reference(np.asarray(simulated.value)[index], error[index]),
        )
        for index in np.ndindex(derived.value.shape)
    ]


def _evaluated(expressions: tuple[Expr, ...], at: dict[str, float]) -> tuple[Array, ...]:
    return compile_function(tuple(map(Symbol, at)), expressions)(*map(np.asarray, at.values()))
