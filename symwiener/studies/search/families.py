"""The sensors that a search tries, each with a rough fit of itself to a signal and an output.

A family is written so that nothing in it repeats the gain of G or the offset. A flexible one is a
level, plus x, plus a bend that is flat at x = 0, so G has the plant's own gain at that point.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from symwiener.fitting.coordinates.space import Space
from symwiener.fitting.coordinates.variances import Variances
from symwiener.fitting.start.scan import scan
from symwiener.forms.compile import Compiled, compile_function
from symwiener.model.symbols import x
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.levels import level_spacing
from symwiener.numeric.linear_fit import regress
from symwiener.studies.search.excitation import short
from symwiener.symbolic.calculus import pointwise
from symwiener.system.compiled import System, system_of
from symwiener.system.moments import moments_of
from symwiener.system.record import Record

_GROUPS = 100  # of samples with a like signal, whose means stand for them in a guess
_SIZES = np.geomspace(0.25, 8, 11)
_GAINS, _QUANTILES = map(np.ravel, np.meshgrid([*_SIZES, *-_SIZES], np.linspace(0.03, 0.97, 19)))
_HIGHEST_PLAIN_DEGREE = 3
OWN = "own_"


class Guess(NamedTuple):
    """y ≈ sensor(gain·signal + offset), for a signal with zero mean and unit variance."""

    text: str
    values: dict[str, float]
    gain: float
    offset: float
    var_v: float | None = None  # for a sensor that leaves only the noise to set the scale
    var_e: float | None = None
    bounds: dict[str, tuple[float, float]] | None = None
    held: tuple[str, ...] = ()  # values that become numbers, so that one model serves for all
    step: float = 1.0  # between the levels of y, if it has no others

    def sensed(self, z: Array) -> Array:
        system = bare_system(self.text)
        return system.sensor(z, *(self.values[name] for name in system.names))[0] + 0 * z


class Family(Protocol):
    def guess(self, signal: Array, y: Array) -> Guess | None: ...


@dataclass(frozen=True)
class Linear:
    def guess(self, signal: Array, y: Array) -> Guess:
        return Guess("x", {}, (signal * y).mean(), y.mean())


@dataclass(frozen=True)
class Smooth:
    """c0 + k·g(x), for an odd g with a scale of its own."""

    shape: str

    def guess(self, signal: Array, y: Array) -> Guess:
        c0, k, gain, offset = _place(self.shape, signal, y)
        sign = np.sign(k)
        return Guess(f"c0 + k*{self.shape}", {"c0": c0, "k": abs(k)}, sign * gain, sign * offset)


@dataclass(frozen=True)
class Homogeneous:
    """c0 ± g(x), where g(s·x) = s^degree·g(x) lets G carry the gain. A width w scales with x."""

    shape: str
    degree: int = 1
    is_odd: bool = False

    def guess(self, signal: Array, y: Array) -> Guess:
        c0, k, gain, offset = _place(self.shape, signal, y)
        width = abs(k) ** (1 / self.degree)
        scale = -width if self.is_odd and k < 0 else width
        sensor = f"c0 {'+' if self.is_odd or k > 0 else '-'} {self.shape}"
        return Guess(sensor, {"c0": c0, "w": width}, scale * gain, scale * offset)


@dataclass(frozen=True)
class Saturation:
    def guess(self, signal: Array, y: Array) -> Guess:
        even = Homogeneous("sat(x, w)", is_odd=True).guess(signal, y)
        c0, width = even.values["c0"], even.values["w"]
        limits = {"lo": c0 - width, "hi": c0 + width}
        return Guess("sat(x, lo, hi)", limits, even.gain, even.offset + c0)


@dataclass(frozen=True)
class Kink:
    """Two straight lines that meet."""

    def guess(self, signal: Array, y: Array) -> Guess:
        corners = np.quantile(signal, np.linspace(0.05, 0.95, 19))
        fits = [_regress([signal - at, np.abs(signal - at)], y) for at in corners]
        best = int(np.argmax([explained for _, explained in fits]))
        c0, slope, k = fits[best][0]
        sensor = f"c0 + c1*x {'+' if k > 0 else '-'} abs(x)"
        return Guess(sensor, {"c0": c0, "c1": slope / abs(k)}, abs(k), -abs(k) * corners[best])


@dataclass(frozen=True)
class Exponential:
    def guess(self, signal: Array, y: Array) -> Guess:
        c0, k, gain, offset = _place("exp(x)", signal, y)
        sensor = f"c0 {'+' if k > 0 else '-'} exp(x)"
        return Guess(sensor, {"c0": c0}, gain, offset + np.log(abs(k)))


@dataclass(frozen=True)
class Relay:
    def guess(self, signal: Array, y: Array) -> Guess:
        # With unit noise before it, the mean of a relay is this error function.
        smooth = Smooth("erf(x/sqrt(2))").guess(signal, y)
        return smooth._replace(text="c0 + k*sign(x)", var_v=1)


@dataclass(frozen=True)
class Switch:
    """A relay between the only two values of y. An unknown e would shrink without end."""

    low: float
    high: float

    @classmethod
    def of(cls, y: Array) -> "Switch | None":
        low, high = float(np.nanmin(y)), float(np.nanmax(y))
        return None if ((low < y) & (y < high)).any() else cls(low, high)

    def guess(self, signal: Array, y: Array) -> Guess:
        text, step = f"Piecewise(({self.low}, x < 0), ({self.high}, True))", self.high - self.low
        return Relay().guess(signal, y)._replace(text=text, values={}, var_e=0, step=step)


@dataclass(frozen=True)
class Quantiser:
    def guess(self, signal: Array, y: Array) -> Guess | None:
        if (step := level_spacing(y)) is None:
            return None
        levels = np.unique(y)
        cells = np.rint((levels - levels[0]) / np.diff(levels).min().clip(step / 2))
        exact = float(f"{np.ptp(levels) / cells[-1]:.10g}")
        is_exact = np.allclose(levels - levels[0], cells * exact, 0, 1e-9 * exact)
        step = exact if is_exact else step
        phase = np.angle(np.exp(2j * np.pi * (y - y.mean()) / step).sum())
        level = y.mean() + step * phase / (2 * np.pi)
        c0 = level - step * round(level / step) if abs(level) < 3 * y.std() else level
        gain, offset = (signal * y).mean(), y.mean() - c0
        if is_exact:
            text = f"{round(c0, 9 - math.floor(math.log10(step)))} + quantize(x, {step})"
            return Guess(text, {}, gain, offset, var_e=0, step=step)
        # From a poor start the step would shrink to nothing, where each integral takes seconds.
        values, bounds = {"c0": c0, "step": step}, {"step": (0.9 * step, 1.1 * step)}
        return Guess("c0 + quantize(x, step)", values, gain, offset, bounds=bounds)


@dataclass(frozen=True)
class Polynomial:
    """Past degree three, tangents take over beyond the data."""

    degree: int

    def guess(self, signal: Array, y: Array) -> Guess | None:
        curve = np.polynomial.Polynomial.fit(signal, y, self.degree)
        places = np.quantile(signal, np.linspace(0.1, 0.9, 5))
        anchor = places[_anchor(curve.deriv()(places))]
        names = [f"c{k}" for k in range(2, self.degree + 1)]
        if self.degree <= _HIGHEST_PLAIN_DEGREE:
            bend, ends = " + ".join(f"{c}*x**{c[1:]}" for c in names), {}
        else:
            bend = f"tangent_poly(x, lo, hi, {', '.join(names)})"
            z = curve.deriv()(anchor) * (signal - anchor)
            ends = {"lo": short(z.min(), np.ptp(z) or 1), "hi": short(z.max(), np.ptp(z) or 1)}
        return _bent(bend, ends, signal, y, anchor, curve(anchor), curve.deriv()(anchor))


@dataclass(frozen=True)
class Spline:
    """Parabolas between even knots, and straight lines for the outermost samples."""

    pieces: int

    def guess(self, signal: Array, y: Array) -> Guess | None:
        knots = np.linspace(np.quantile(signal, 0.03), np.quantile(signal, 0.97), self.pieces + 1)

        def rows(z: Array) -> Array:
            return np.vstack((z**0, z, np.diff(np.maximum(z - knots[:, None], 0) ** 2, axis=0)))

        weights = regress(rows(signal), y)[0]
        values, slopes = (
            weights.dot(rows(knots)),
            weights.dot(rows(knots + 1e-6) - rows(knots)) / 1e-6,
        )
        at = _anchor(slopes)
        left = at if slopes[at] > 0 else self.pieces - at
        if not (width := abs(slopes[at]) * (knots[1] - knots[0])) > 0:
            return None
        names = ", ".join(f"c{k + 1}" for k in range(self.pieces))
        bend = f"spline(x, -{left}*w, {self.pieces - left}*w, {names})"
        return _bent(bend, {"w": short(width, width)}, signal, y, knots[at], values[at], slopes[at])


@dataclass(frozen=True)
class Written:
    """The user's own, which is guessed as a fit would guess it."""

    text: str

    def guess(self, signal: Array, y: Array) -> Guess:
        system = bare_system(self.text)
        space, record = Space.of(Variances(system, []), None), Record.of(signal, y)

        def scanned(seed: int) -> Guess:
            theta = space.clip(np.full(system.size, 0.5))
            gain, offset, theta = scan(space, record, theta, signal, seed, True, True)
            return Guess(self.text, dict(zip(system.names, theta, strict=True)), gain, offset)

        return min(map(scanned, range(4)), key=lambda guess: misfit(guess, signal, y))


FLEXIBLE = (Polynomial, Spline)
STEPPED = (Relay, Switch, Quantiser)  # without process noise their mean has no slope to follow


def misfit(guess: Guess, signal: Array, y: Array) -> float:
    errors = y - guess.sensed(guess.gain * signal + guess.offset)
    return float(np.nan_to_num(errors.dot(errors), nan=np.inf))


@lru_cache(maxsize=64)
def bare_system(sensor: str) -> System:
    """With no dynamics and no process noise, so that its mean is the sensor itself."""
    return system_of(Wiener("1", sensor, var_v=0, var_e=1))


def _place(shape: str, signal: Array, y: Array) -> tuple[float, float, float, float]:
    """c0, k, gain and offset of the best c0 + k·shape(gain·signal + offset) on a grid."""
    order, count = signal.argsort(), min(len(y), _GROUPS)
    cuts = np.arange(count + 1) * len(y) // count
    signal, y = (np.add.reduceat(one[order], cuts[:-1]) / np.diff(cuts) for one in (signal, y))
    gains, centres = _GAINS, signal[(_QUANTILES * count).astype(int)]
    values = _shape(shape)(gains[:, None] * (signal - centres[:, None]))[0]
    means = values.mean(1)
    values = values - means[:, None]
    moments, powers = values @ (y - y.mean()), np.vecdot(values, values) + 1e-300
    # Where the sign of the gain makes no difference, the positive one wins.
    best = np.nan_to_num(moments**2 / powers * (1 + 1e-9 * (gains > 0))).argmax()
    k = moments[best] / powers[best]
    return y.mean() - k * means[best], k, gains[best], -gains[best] * centres[best]


def _anchor(slopes: Array) -> int:
    """The place nearest to the middle at which the slope is at least half the steepest."""
    steep = np.flatnonzero(np.abs(slopes) >= np.abs(slopes).max() / 2)
    return int(min(steep, key=lambda place: abs(place - len(slopes) // 2), default=0))


def _bent(
    bend: str,
    held: dict[str, float],
    signal: Array,
    y: Array,
    anchor: float,
    level: float,
    slope: float,
) -> Guess:
    """Least squares for the coefficients of a bend about the anchor."""
    held, z = held | {"level": short(level, y.std())}, slope * (signal - anchor)
    system = bare_system(text := f"level + x + {bend}")
    theta = [held.get(name, 0.0) for name in system.names]
    _, _, *slopes = moments_of(system).mean_jet(z, *theta)
    rows = {name: row for name, row in zip(system.names, slopes, strict=True) if name not in held}
    coefficients = regress(np.array(list(rows.values())), y - level - z)[0]
    values = held | dict(zip(rows, coefficients, strict=True))
    return Guess(text, values, slope, level - held["level"] - slope * anchor, held=tuple(held))


def _regress(rows: list[Array], y: Array) -> tuple[Array, float]:
    """With an intercept, which comes first."""
    coefficients, explained = regress(np.array([np.ones(len(y)), *rows]), y - y.mean())
    coefficients[0] += y.mean()
    return coefficients, explained


@lru_cache(maxsize=64)
def _shape(text: str) -> Compiled:
    return compile_function((x,), (pointwise(Wiener("1", text).sensor.subs("w", 1)),))
