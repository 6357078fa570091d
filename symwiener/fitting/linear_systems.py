"""Fitted dynamics as the systems of `scipy.signal` and python-control."""

import math
from functools import reduce
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.extras import require
from symwiener.fitting.plant.local import LocalModel
from symwiener.fitting.plant.realisation import (
    DIFFERENCE,
    Realisation,
    balanced,
    pade_ratio,
    ratio_in_s,
    sampled,
    summed,
)
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.system.arguments import checked_step
from symwiener.system.dynamics.discrete import DiscretePath
from symwiener.system.inputs import Clock

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

PADE = 5  # whose phase is within 1.3° until the dead time has turned it by a whole cycle
_MAX_PADE = 20
_MAX_LAGS = 5000  # each is a state, and A is dense


class _Linear(NamedTuple):
    parts: tuple[Array, ...]  # a numerator and a denominator in falling powers, or A, B, C and D
    dt: float | bool  # 0 in s, and True for a step that is not known


def to_scipy(fit: "Fit", dt: Any, pade: int) -> Any:
    from scipy.signal import dlti, lti

    parts, dt = _linear(fit, np.ones(len(fit.model.paths)), dt, pade)
    given = ([1.0], parts[1]) if len(parts) == 2 else parts
    system = dlti(*given, dt=dt) if dt else lti(*given)
    if len(parts) == 2:
        system.num = parts[0]  # the constructor would drop leading taps under 1e-14
    return system


def to_control(fit: "Fit", dt: Any, pade: int) -> Any:
    labels = {"inputs": _labels(fit)} if fit.model.inputs else {}
    return _control(_linear(fit, np.ones(len(fit.model.paths)), dt, pade), labels)


@at_trial_points
def linearize(fit: "Fit", u0: Any, level: Any, dt: Any, pade: int) -> Any:
    local = LocalModel.of(fit, u0, level)
    if not np.isfinite(slopes := local.slopes(fit.theta)).all():
        fit.system.check_actuators(fit.theta, local.inputs[:, None])
        raise SymwienerError(
            "The actuator or the sensor has no finite slope there. Choose another u0."
        )
    if dt is not None and dt is not True:  # the slopes belong to the fit's own step
        fit.system_at(Clock(1, checked_step(dt)))
    return _control(_linear(fit, slopes, dt, pade), {"inputs": _labels(fit), "outputs": ["y"]})


def _control(linear: _Linear, labels: dict[str, list[str]]) -> Any:
    control = require("control", extra="control")
    return (control.tf if len(linear.parts) == 2 else control.ss)(
        *linear.parts, linear.dt, **labels
    )


def _labels(fit: "Fit") -> list[str]:
    """python-control keeps the dot for the signals of a subsystem."""
    labels: list[str] = []
    for name in fit.model.inputs or ("u",):
        label = name.replace(".", "_")
        while label in labels:
            label += "_"
        labels.append(label)
    return labels


def _linear(fit: "Fit", slopes: Array, dt: Any, pade: int) -> _Linear:
    """Each G times its slope."""
    if isinstance(pade, bool) or not isinstance(pade, Integral) or not 0 <= pade <= _MAX_PADE:
        raise SymwienerError(f"pade must be a whole number from 0 to {_MAX_PADE}, not {pade!r}.")
    if dt is not None and dt is not True:
        dt = checked_step(dt)
    if not fit.model.is_continuous:
        dt = dt or fit.dt or True
    elif dt is None:
        return _Linear(_in_s(fit, slopes, pade), 0)
    elif dt is True and not (dt := fit.dt):
        raise SymwienerError("The fit's steps were uneven, so give dt as a number of seconds.")
    path, *others = paths = fit.system.dynamics.paths
    if not others and isinstance(path, DiscretePath) and _expands(path, fit.theta):
        numerator, denominator = _polynomials(path, fit.theta)
        return _Linear((slopes[0] * numerator, denominator), dt)
    parts = [sampled(path, fit.theta, dt) for path in paths]
    if (lags := sum(part.lags[-1] for part in parts)) > _MAX_LAGS:
        raise SymwienerError(
            f"The delays come to {lags:,} samples, and a state space takes up to {_MAX_LAGS:,}. "
            "For a model in s, give a longer dt, or none."
        )
    fronts = [Realisation.of_gain(k).then(one.line) for k, one in zip(slopes, parts, strict=True)]
    if not others:
        return _Linear(fronts[0].then(parts[0].filter), dt)
    return _Linear(summed(fronts, [part.filter for part in parts]), dt)


def _in_s(fit: "Fit", slopes: Array, pade: int) -> tuple[Array, ...]:
    fronts, filters = [], []
    for path, slope in zip(fit.system.dynamics.paths, slopes, strict=True):
        b, a, delay = ratio_in_s(path, fit.theta)
        fronts.append(pade_ratio(delay, pade))
        filters.append((slope * b, a))
    if len(filters) == 1:
        return tuple(np.convolve(*pair)[::-1] for pair in zip(fronts[0], filters[0], strict=True))
    return balanced(summed(*([Realisation.of_ratio(*r) for r in one] for one in (fronts, filters))))


def _expands(path: DiscretePath, theta: Array) -> bool:
    """Whether the product of the sections keeps eight digits of their static gain."""
    sections = path.sections(theta)
    return len(sections) < 2 or math.prod(abs(a.sum()) / np.abs(a).sum() for a in sections) > 1e-8


def _polynomials(path: DiscretePath, theta: Array) -> tuple[Array, Array]:
    """In falling powers of q."""
    poles = reduce(np.convolve, [DIFFERENCE] * path.integrators, path.denominator(theta))
    parts = path.numerator(theta), poles
    numerator, denominator = (np.pad(p, (0, max(map(len, parts)) - len(p))) for p in parts)
    return np.trim_zeros(numerator, "f") if numerator.any() else np.zeros(1), denominator
