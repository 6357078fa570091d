"""Gain, time constants, damping and dead time, with their intervals."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from symwiener.fitting.intervals.uncertainty import Z
from symwiener.fitting.plant.delta import jacobian, standard_errors
from symwiener.fitting.plant.local import LocalModel
from symwiener.fitting.plant.modes import Mode, PoleFactor
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.system.dynamics.continuous import ContinuousPath
from symwiener.system.dynamics.discrete import DiscretePath

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_ANY, _POSITIVE = (-math.inf, math.inf), (0.0, math.inf)


class Characteristic(NamedTuple):
    """One figure of the plant, with its 95% interval."""

    input: str
    name: str
    estimate: float
    low: float
    high: float
    unit: str
    repeats: int = 1  # for a factor of the denominator that is raised to a power
    is_fixed: bool = False  # by the model: no parameter moves it, and both ends are the estimate


class _Quantity(NamedTuple):
    name: str
    unit: str
    at: Callable[[Array], float]  # NaN where it does not exist
    limits: tuple[float, float]
    is_smooth: bool = True
    repeats: int = 1


@at_trial_points
def characteristics(fit: "Fit") -> tuple[Characteristic, ...]:
    """For each input the gain, the modes from the slowest, and the dead time."""
    local, own, found = LocalModel.of(fit), list(fit.conf_int().values()), []
    for index, path in enumerate(fit.model.paths):
        for one in _quantities(fit, local, index) if path.dynamics != 0 else ():
            value = float(one.at(fit.theta))
            ends = _interval(one, value, fit, own) if fit.converged else (math.nan, math.nan)
            row = (path.name or "u", one.name, value, *(ends or (value, value)), one.unit)
            found.append(Characteristic(*row, one.repeats, is_fixed=not ends))
    return tuple(found)


def _quantities(fit: "Fit", local: LocalModel, index: int) -> Iterator[_Quantity]:
    path = fit.system.dynamics.paths[index]
    assert isinstance(path, ContinuousPath | DiscretePath)
    in_s, k = isinstance(path, ContinuousPath), path.integrators
    step, time = 1.0 if in_s else fit.dt or 1.0, "s" if in_s or fit.dt else "sample"

    def gain(theta: Array) -> float:
        return local.shown_slopes(theta)[index] * path.gain(theta)[0] / step**k + 0.0  # never −0

    per_time = "" if not k else f" per {time}" + f"^{k}" * (k > 1)
    ratio = "y/h(u)" if local.is_flat[index] else "y/u"
    yield _Quantity("ramp rate" if k else "gain", ratio + per_time, gain, _ANY)

    modes = []
    for factor, repeats in Counter(path.transfer.sections).items():
        section = PoleFactor(path.symbols, factor, fit.theta, in_s=in_s)
        for mode in section.modes(fit.cov):
            roots = section.estimate[mode.members]
            slowness = roots.real.max() if in_s else np.abs(roots).max()
            quantities = _of_mode(section, mode, step, time)
            modes.append((slowness, [one._replace(repeats=repeats) for one in quantities]))
    for _, quantities in sorted(modes, key=lambda pair: -pair[0]):
        yield from quantities

    # Behind a pole, a held input takes one sample to show even with no dead time.
    whole = 0 if in_s else max(path.lags[0] - bool(path.order or k), 0) * step
    if whole or path.delay != 0:
        yield _Quantity(
            "dead time", time, lambda theta: whole + path.coefficients(theta)[0, -1], _POSITIVE
        )


def _of_mode(section: PoleFactor, mode: Mode, step: float, time: str) -> list[_Quantity]:
    def roots(theta: Array) -> np.ndarray:
        return section.roots(theta)[mode.members]

    def rates(theta: Array) -> np.ndarray:
        return roots(theta) if section.in_s else np.log(roots(theta)) / step

    def time_constant(theta: Array) -> float:
        (rate,) = rates(theta)
        return math.nan if rate.imag else -1 / rate.real

    def frequency(theta: Array) -> float:
        return np.sqrt(rates(theta).prod().real)

    def damping(theta: Array) -> float:
        return -rates(theta).mean().real / frequency(theta)

    if len(mode.members) == 2:
        return [
            _Quantity("natural frequency", f"rad/{time}", frequency, _POSITIVE, mode.is_apart),
            _Quantity("damping", "", damping, _POSITIVE, mode.is_apart),
        ]
    if section.in_s or roots(section.theta).real > 0:
        return [_Quantity("time constant", time, time_constant, _POSITIVE, mode.is_apart)]
    return [_Quantity("pole", "", lambda theta: roots(theta)[0].real, (-1.0, 1.0), mode.is_apart)]


def _interval(
    quantity: _Quantity, value: float, fit: "Fit", own: list[tuple[float, float]]
) -> tuple[float, float] | None:
    """None if no parameter moves it.

    A function of one parameter takes that parameter's `own` interval, which may be lopsided.
    """
    rows, (least, most) = jacobian(quantity.at, fit.theta, fit.cov), quantity.limits
    if not len(moving := np.flatnonzero(rows)):
        return None
    if not (quantity.is_smooth and np.isfinite(rows).all()):
        return least, most
    reach = Z * float(standard_errors(rows, fit.cov))
    if len(moving) == 1:
        index = int(moving[0])
        below, above = own[index] if rows[index] > 0 else own[index][::-1]
        low = _followed(quantity, fit.theta, index, below, -1)
        high = _followed(quantity, fit.theta, index, above, 1)
    elif least == 0 < value:  # on a logarithmic scale, which keeps it positive
        factor = np.exp(reach / value)
        low, high = value / factor, value * factor
    else:
        low, high = value - reach, value + reach
    return max(float(low), least), min(float(high), most)


def _followed(quantity: _Quantity, theta: Array, index: int, end: float, sign: int) -> float:
    """Its value where one parameter is at `end`. The side is open if it turns back on the way."""
    if not math.isfinite(end):
        return sign * math.inf
    points = np.tile(theta, (5, 1))
    points[:, index] = np.linspace(theta[index], end, len(points))
    values = [quantity.at(point) for point in points]
    return values[-1] if (sign * np.diff(values) >= 0).all() else sign * math.inf
