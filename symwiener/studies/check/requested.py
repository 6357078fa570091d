"""The forms that are given on request, found again from fits and simulated records."""

import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from symwiener.errors import FitWarning, SymwienerError
from symwiener.fitting.fit import fit
from symwiener.forms.derivation import Forms
from symwiener.forms.names import IN_FREQUENCY, ON_REQUEST, FormName
from symwiener.model.dynamics import Transfer
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.studies.accuracy import accuracy
from symwiener.studies.check.conditional import Reference, mean_of
from symwiener.symbolic.signals import dynamic_parameters
from symwiener.symbolic.small_noise import SmallNoise
from symwiener.system.density import density
from symwiener.system.simulation import input_at, simulate

RECORDS, LENGTH = 16, 2**15
SEGMENT = 256  # samples in one periodogram
LEAKAGE = 2e-3  # of a window of that length, relative to the spectrum
DRAWS = 40_000  # of a score
SPARE_TERMS, WINDOWS = 3, 12  # of an extrapolation: past the series, and places to try it

# Each entry with the error that the form itself allows, and what simulation finds for it.
Comparison = tuple[Reference, Reference]


def compared(
    forms: Forms, name: FormName, point: dict[str, float], rng: np.random.Generator
) -> Comparison:
    derived = _value(forms, name, point)
    found = _simulated(forms, name.inner, point, rng)
    if name.base not in ("series", "asymptotic_bias"):
        return Reference(derived, np.zeros(derived.shape)), found
    rest = _remainder(_in_size_of_v(forms, name.inner, point), name.arguments[1])
    return Reference(derived, rest.error), Reference(found.value - rest.value, found.error)


def _value(forms: Forms, name: FormName, point: dict[str, float]) -> Array:
    function = forms.lambdify(str(name))
    if name.inner.base == "predictor":  # at the end of a step
        given = point | {
            "u": np.full(len(Transfer.of(forms.predicted.dynamics).numerator) + 1, point["m"])
        }
        return np.asarray(function(**{key: given[key] for key in function.required})[-1])
    return _real(function(**{key: point[key] for key in function.required}))


def _in_size_of_v(
    forms: Forms, name: FormName, point: dict[str, float]
) -> Callable[[float], Array]:
    """The exact quantity with v multiplied by a number. No series goes into it."""
    noise = SmallNoise(forms.per_sample, 0, forms.symbols)
    small, scaled = noise.small.name, forms.of_model(noise.model)

    def value(size: float) -> Array:
        found = _value(scaled, name, point | {small: size})
        if name.base == "bla_jacobian":
            return np.delete(found, noise.model.parameters.index(small), axis=1)
        return found

    def bias(size: float) -> Array:
        assert forms.input is not None
        theta, given = dynamic_parameters(forms.model), point | {small: size}
        model = noise.model.subs({k: given[k] for k in noise.model.parameters if k not in theta})
        law = input_at(forms.input, point)
        found = accuracy(
            model, {k: point[k] for k in theta}, input=law, dt=forms.dt, method=name.arguments[0]
        )
        return np.array([[found.bias[key]] for key in theta])

    return bias if name.base == "asymptotic_bias" else value


def _remainder(exact: Callable[[float], Array], order: int) -> Reference:
    """What a series of this order leaves out, by Richardson's extrapolation to v = 0.

    Every law here is symmetric, so a form is a series in s², which with no e may start at 1/s².
    Large sizes feel a kink or the higher terms, and small ones rounding, so the steadiest counts.
    """
    kept = order // 2 + 2
    width, squares, values = kept + SPARE_TERMS, [], []
    for square in (2.0**-k for k in range(width + WINDOWS)):
        try:
            values.append(square * exact(math.sqrt(square)))
        except SymwienerError:  # as a mean may be, once v is faint
            if len(values) < width + 2:
                raise
            break
        squares.append(square)
    table, powers = np.reshape(values, (len(values), -1)), np.arange(kept)
    solver = np.linalg.inv(np.vander(squares[:width], increasing=True))[:kept]
    sums = np.array(
        [
            squares[k] ** -powers @ solver @ table[k : k + width]
            for k in range(len(table) - width + 1)
        ]
    )
    steps = np.nan_to_num(np.abs(np.diff(sums, axis=0)), nan=np.inf)
    errors = np.maximum(steps[:-1], steps[1:])
    best, columns = errors.argmin(axis=0), np.arange(table.shape[1])
    shape = np.shape(values[0])
    return Reference(
        (table[0] - sums[best + 1, columns]).reshape(shape), errors[best, columns].reshape(shape)
    )


def _simulated(
    forms: Forms, name: FormName, point: dict[str, float], rng: np.random.Generator
) -> Reference:
    values = {key: point[key] for key in forms.symbols}
    if name.base == "fisher":
        return _fisher(forms.per_sample, point, rng)
    if name.base not in ON_REQUEST:  # a series of one of the main forms, which have their own check
        exact = _value(forms, name, point)
        return Reference(exact, 1e-9 * np.abs(exact))
    records = (
        simulate(forms.model, values, input=forms.input, n=LENGTH, dt=forms.dt, rng=rng)
        for _ in range(RECORDS)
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
    theta, method = dynamic_parameters(forms.model), name.arguments[0]
    model = forms.model.subs(
        {key: values[key] for key in forms.model.parameters if key not in theta}
    )
    options: dict[str, Any] = {"method": method, "start": {key: values[key] for key in theta}}
    if method in ("ii", "ii-unweighted", "ii-zero"):
        options["input"] = input_at(forms.input, values)
    if method.startswith("ii"):
        options["lags"] = forms.asymptotics().regression(method).stop
    for u, y in records:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FitWarning)  # a biased method fails its own checks
            found = fit(model, u, y, dt=forms.dt, **options)
        if name.base == "asymptotic_cov":
            yield LENGTH * found.cov
        else:
            yield np.array([[found.params[key] - values[key]] for key in theta])


def _real(value: Any) -> Array:
    """A complex number as its two parts."""
    return np.array([value.real, value.imag]) if np.iscomplexobj(value) else np.asarray(value)
