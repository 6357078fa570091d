"""Closed forms as curves."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from symwiener.display.axes import GUIDE, annotate, legend, notation, panels
from symwiener.display.text import subscript
from symwiener.errors import SymwienerError
from symwiener.fitting.figure.clouds import draw_sensor
from symwiener.forms.derivation import derive
from symwiener.forms.names import IN_FREQUENCY
from symwiener.model.laws import Law
from symwiener.model.sampling import checked_step
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.studies.design import checked_interval
from symwiener.system.compiled import checked_model, named, parameter_values, system_of
from symwiener.system.simulation import input_at

Values = Mapping[str, float] | None
Range = Mapping[str, tuple[float, float]] | None

_POINTS = 301
_SPAN = {"m": (-2.0, 2.0)}
_DASHES = ("-", "--", "-.", ":")
_LABELS = {
    "mean": "μ",
    "variance": "C",
    "third_moment": "M₃",
    "fourth_moment": "M₄",
    "fim": "FIM",
    "fim_taylor1": "FIM, first order",
    "fim_taylor2": "FIM, second order",
    "fisher": "Fisher information",
    "kappa": "κ",
    "gamma": "γ",
    "gamma_no_skew": "γ, without the skew term",
}


def sensor(
    model: Wiener, at: Values = None, *, over: Range = None, dt: Any = None, ax: Any = None
) -> Any:
    """The sensor f, with the mean of y and the band that holds 95% of y, against m.

    `at` gives the symbols of the sensor and the noises. `over` is {"m": (-2, 2)} by default.
    A noise filter in s needs the step `dt`.
    """
    given = named(checked_model(model).parameters, at)
    system = system_of(
        Wiener("1", model.sensor, v=model.v, e=model.e), None if dt is None else checked_step(dt)
    )
    theta = system.theta({name: given[name] for name in system.names if name in given})
    _, m = _abscissa(["m"], over or _SPAN, _POINTS)
    (ax,) = panels(ax)
    draw_sensor(ax, system, theta, m)
    return _finished(ax, "m", "y")


def forms(
    model: Wiener,
    names: str | Sequence[str] = ("fim", "kappa", "gamma"),
    at: Values = None,
    *,
    over: Range = None,
    dt: Any = None,
    label: str | None = None,
    ax: Any = None,
) -> Any:
    """One-sample forms against m, or against the symbol in `over`, such as a noise level.

    `at` gives the other symbols, and m too if it is not the one that varies. `label` tells the
    curves from those of another model on the same axes.
    """
    names, derived = [names] if isinstance(names, str) else list(names), derive(model, dt=dt)
    if not names or not all(isinstance(name, str) and name in _LABELS for name in names):
        raise SymwienerError(f"Choose the forms to draw from {', '.join(_LABELS)}, not {names!r}.")
    symbols = ["m", *derived.symbols]
    variable, x = _abscissa(symbols, over or _SPAN, _POINTS)
    values = parameter_values(symbols, at, complete=False) | {variable: x}
    curves = {_LABELS[name]: derived.lambdify(name)(**values) for name in names}
    (ax,) = panels(ax)
    _draw(ax, x, curves, label)
    if {"kappa", "gamma", "gamma_no_skew"} & set(names):
        ax.axhline(1, zorder=1, **GUIDE)  # their value for a Gaussian output
    return _finished(ax, variable, ", ".join(dict.fromkeys(c.split(",")[0] for c in curves)))


def bla(
    model: Wiener,
    at: Values = None,
    *,
    input: Law | Mapping[str, Law],
    over: Range = None,
    lags: int | None = None,
    dt: Any = None,
    label: str | None = None,
    ax: Any = None,
) -> Any:
    """Each entry of β(θ), the best linear approximation, against the symbol in `over`.

    By default the model's first parameter runs from -0.9 to 0.9, where a single pole is stable.
    """
    derived = derive(model, input, lags, dt=dt)
    over = over or dict.fromkeys(derived.symbols[:1], (-0.9, 0.9))
    # An entry with no closed form costs an integral at each point.
    points = _POINTS if derived.averaged.is_closed("bla") else _POINTS // 5
    variable, x = _abscissa(derived.symbols, over, points)
    values = parameter_values(derived.symbols, at, complete=False) | {variable: x}
    entries = derived.lambdify("bla")(**values)[..., 0].T
    (ax,) = panels(ax)
    owners = [f" of {name}" for name in model.inputs] if model.inputs[1:] else [""]
    lagged = range(1, 1 + len(entries) // len(owners))
    names = (f"β{subscript(k)}{owner}" for owner in owners for k in lagged)
    _draw(ax, x, dict(zip(names, entries, strict=True)), label)
    return _finished(ax, variable, f"β({notation(variable)})")


def spectrum(
    model: Wiener, at: Values = None, *, input: Law, dt: Any = None, ax: Any = None
) -> Any:
    """The spectrum of y, split into the output of the BLA and the distortion, in decibels."""
    derived = derive(model, input, dt=dt)
    values = parameter_values(derived.symbols, at, complete=True)
    omega = np.linspace(0, np.pi, _POINTS)
    response, distortion = (derived.lambdify(name)(omega=omega, **values) for name in IN_FREQUENCY)
    law = input_at(derived.law, values)
    above, below = (
        polyval(np.exp(-1j * omega), np.array(part, float))
        for part in (law.transfer.numerator, law.transfer.denominator)
    )
    linear = float(law.var) * np.abs(response * above / below) ** 2
    powers = {"y": linear + distortion, "through the BLA": linear, "distortion": distortion}
    (ax,) = panels(ax)
    # A power of zero, as in the BLA of an even sensor, is left undrawn.
    _draw(
        ax,
        omega,
        {name: 10 * np.log10(np.where(p > 0, p, np.nan)) for name, p in powers.items()},
        None,
    )
    return _finished(ax, "omega", "power (dB)")


def _abscissa(symbols: Sequence[str], over: Any, points: int) -> tuple[str, Array]:
    if not isinstance(over, Mapping) or len(over) != 1 or str(*over) not in symbols:
        raise SymwienerError(
            f"over must give the range of one of {', '.join(symbols) or 'no symbols'}, as in "
            f"{_SPAN}, not {over!r}."
        )
    ((name, pair),) = over.items()
    return str(name), np.linspace(*checked_interval(str(name), pair), points)


def _draw(ax: Any, x: Array, curves: Mapping[str, Array], label: str | None) -> None:
    """Dashes keep the curves apart in print. Those under one label share a colour."""
    colour = None
    for (name, y), dashes in zip(curves.items(), cycle(_DASHES), strict=False):
        text = name if label is None else label if len(curves) == 1 else f"{name}, {label}"
        text = f" {text}" if text.startswith("_") else text  # which a legend would leave out
        (line,) = ax.plot(x, y, linestyle=dashes, linewidth=1.6, color=colour, label=text)
        colour = None if label is None else line.get_color()


def _finished(ax: Any, variable: str, quantity: str) -> Any:
    annotate(ax, notation(variable), quantity)
    ax.margins(x=0)
    legend(ax, ncols=1 + len(ax.lines) // 9)
    return ax
