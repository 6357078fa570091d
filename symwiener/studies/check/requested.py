"""The forms that are given on request, found again from fits and simulated records."""

import math
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from symwiener.errors import FitWarning, SymwienerError
from symwiener.fitting.fit import fit
from symwiener.forms.derivation import Forms
from symwiener.forms.names import IN_FREQUENCY, ON_REQUEST, FormName
from symwiener.model.names import parameter_names
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.studies.check.conditional import Reference, mean_of
from symwiener.system.density import density
from symwiener.system.simulation import simulate

RECORDS, LENGTH = 16, 2**15
SEGMENT = 256  # samples in one periodogram
LEAKAGE = 2e-3  # of a window of that length, relative to the spectrum
DRAWS = 40_000  # of a score

# Each entry with the error that the form itself allows, and what simulation finds for it.
Comparison = tuple[Reference, Reference]


def compared(
    forms: Forms, name: FormName, point: dict[str, float], rng: np.random.Generator
) -> Comparison:
    function = forms.lambdify(str(name))
    derived = _real(function(**{key: point[key] for key in function.required}))
    error = np.zeros(derived.shape)
    if name.base in ("series", "asymptotic_bias"):
        # The next terms tell what a series leaves out.
        longer = forms.lambdify(
            str(name._replace(arguments=(name.arguments[0], name.arguments[1] + 2)))
        )
        error = np.abs(_real(longer(**{key: point[key] for key in longer.required})) - derived) / 2
    return Reference(derived, error), _simulated(forms, name.inner, point, rng)


def _simulated(
    forms: Forms, name: FormName, point: dict[str, float], rng: np.random.Generator
) -> Reference:
    values = {key: point[key] for key in forms.symbols}
    if name.base == "fisher":
        return _fisher(forms.model, point, rng)
    if name.base == "predictor":
        raise SymwienerError("the series of the predictor is that of the mean; check that one")
    if name.base not in ON_REQUEST:  # a series of one of the main forms, which have their own check
        exact = _real(forms.lambdify(name.base)(**values, m=point["m"]))
        return Reference(exact, 1e-9 * np.abs(exact))
    records = (
        simulate(forms.model, values, input=forms.input, n=LENGTH, rng=rng) for _ in range(RECORDS)
    )
    if name.base == "autocovariance":
        lag = abs(name.arguments[0])
        outputs = np.array([y for _, y in records])
        outputs -= outputs.mean()
        return mean_of((outputs[:, lag:] * outputs[:, : LENGTH - lag]).mean(axis=1))
    if name.base in IN_FREQUENCY:
        found = mean_of(np.array([_spectral(name.base, u, y, point["omega"]) for u, y in records]))
        return Reference(found.value, found.error + LEAKAGE * np.abs(found.value).max())
    return mean_of(np.array([*_estimates(forms, name, values, records)]))


def _fisher(model: Wiener, point: dict[str, float], rng: np.random.Generator) -> Reference:
    """The mean square of the slope of the log-likelihood."""
    static = Wiener("1", model.sensor, v=model.v, e=model.e)
    at, step = {key: point[key] for key in static.parameters}, 1e-4
    u, y = simulate(static, at, input=np.full(DRAWS, point["m"]), rng=rng)
    theta = np.array(list(at.values()))
    above, below = (density(static).log(theta, u + side * step, y) for side in (1, -1))
    return mean_of(((above - below) / (2 * step)) ** 2)


def _spectral(name: str, u: Array, y: Array, frequency: float) -> Array:
    """Welch's estimate of the BLA, or of the power that it leaves."""
    window = np.hanning(SEGMENT)
    wave = window * np.exp(-1j * frequency * np.arange(SEGMENT)) / math.sqrt(window @ window)
    U, Y = (sliding_window_view(s - s.mean(), SEGMENT)[:: SEGMENT // 2] @ wave for s in (u, y))
    response = np.vdot(U, Y) / np.vdot(U, U)
    if name == "bla_response":
        return _real(response)
    return np.sum(np.abs(Y - response * U) ** 2) / (len(Y) - 1)


def _estimates(
    forms: Forms, name: FormName, values: dict[str, float], records: Iterator[tuple[Array, Array]]
) -> Iterator[Array]:
    """From each record, the error of a fit or N times the covariance that the fit reports."""
    assert forms.input is not None
    theta, method = parameter_names([forms.model.dynamics]), name.arguments[0]
    model = forms.model.subs(
        {key: values[key] for key in forms.model.parameters if key not in theta}
    )
    options: dict[str, Any] = {"method": method, "start": {key: values[key] for key in theta}}
    if method in ("ii", "ii-unweighted", "ii-zero"):
        options["input"] = forms.input.subs(**{key: values[key] for key in forms.input.parameters})
    if method.startswith("ii"):
        options["lags"] = forms.asymptotics().regression(method).stop
    for u, y in records:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FitWarning)  # a biased method fails its own checks
            found = fit(model, u, y, **options)
        if name.base == "asymptotic_cov":
            yield LENGTH * found.cov
        else:
            yield np.array([[found.params[key] - values[key]] for key in theta])


def _real(value: Any) -> Array:
    """A complex number as its two parts."""
    return np.array([value.real, value.imag]) if np.iscomplexobj(value) else np.asarray(value)
