"""The sensors that a search tries, each with a rough fit of itself to a signal and an output.

A family is written so that nothing in it repeats the gain of G or the offset. The exceptions are
the flexible ones, which could absorb both and so keep the signal where their guess put it.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from symwiener.forms.compile import Compiled, compile_function
from symwiener.model.symbols import x
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.levels import level_spacing
from symwiener.numeric.linear_fit import regress
from symwiener.symbolic.calculus import pointwise
from symwiener.system.compiled import System, system_of
from symwiener.system.moments import moments_of

_GROUPS = 100  # of samples with a like signal, whose means stand for them in a guess
_SIZES = np.geomspace(0.25, 8, 11)
_GAINS, _QUANTILES = map(np.ravel, np.meshgrid([*_SIZES, *-_SIZES], np.linspace(0.03, 0.97, 19)))
_HIGHEST_PLAIN_DEGREE = 3


class Guess(NamedTuple):
    """y ≈ sensor(gain·signal + offset), for a signal with zero mean and unit variance."""

    text: str
    values: dict[str, float]
    gain: float
    offset: float
    var_v: float | None = None  # for a sensor that leaves only the noise to set the scale
    bounds: dict[str, tuple[float, float]] | None = None
    var_e: float | None = None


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

    sensor: str

    @classmethod
    def of(cls, y: Array) -> "Switch | None":
        low, high = float(np.nanmin(y)), float(np.nanmax(y))
        if ((low < y) & (y < high)).any():
            return None
        return cls(f"Piecewise(({low}, x < 0), ({high}, True))")

    def guess(self, signal: Array, y: Array) -> Guess:
        return Relay().guess(signal, y)._replace(text=self.sensor, values={}, var_e=0)


@dataclass(frozen=True)
class Quantiser:
    def guess(self, signal: Array, y: Array) -> Guess | None:
        if (step := level_spacing(y)) is None:
            return None
        phase = np.angle(np.exp(2j * np.pi * (y - y.mean()) / step).sum())
        level = y.mean() + step * phase / (2 * np.pi)
        c0 = level - step * round(level / step) if abs(level) < 3 * y.std() else level
        values = {"c0": c0, "step": step}
        guess = Guess("c0 + quantize(x, step)", values, (signal * y).mean(), y.mean() - c0)
        # From a poor start the step would shrink to nothing, where each integral takes seconds.
        return guess._replace(bounds={"step": (0.9 * step, 1.1 * step)})


@dataclass(frozen=True)
class Polynomial:
    """Past degree three, the data span [−1, 1] and tangents take over beyond them."""

    degree: int

    def guess(self, signal: Array, y: Array) -> Guess:
        if self.degree <= _HIGHEST_PLAIN_DEGREE:
            return _expand(f"poly(x, {self.degree})", signal, y, 1.0, 0.0)
        right, left = (
            " + ".join(f"{k * side ** (k - 1)}*c{k}" for k in range(1, self.degree + 1))
            for side in (1, -1)
        )
        sensor = f"poly(sat(x, 1), {self.degree}) + ({right})*relu(x - 1) - ({left})*relu(-1 - x)"
        return _expand(sensor, signal, y, *_onto(signal.min(), signal.max(), 1))


@dataclass(frozen=True)
class Spline:
    """Parabolas between knots one apart, and straight lines for the outermost samples."""

    pieces: int

    def guess(self, signal: Array, y: Array) -> Guess:
        reach, names = self.pieces / 2, [f"c{k + 2}" for k in range(self.pieces)]
        bends = " + ".join(f"{name}*relu(x + {reach - k})**2" for k, name in enumerate(names))
        sensor = f"c0 + c1*x + {bends} - ({' + '.join(names)})*relu(x - {reach})**2"
        low, high = np.quantile(signal, [0.03, 0.97])
        return _expand(sensor, signal, y, *_onto(low, high, reach))


FLEXIBLE = (Polynomial, Spline)
STEPPED = (Relay, Quantiser)  # without process noise their mean has no slope to follow
FAMILIES: tuple[Family, ...] = (
    Linear(),
    Saturation(),
    Homogeneous("deadzone(x, w)", is_odd=True),
    Homogeneous("relu(x)"),
    Homogeneous("abs(x)"),
    Homogeneous("x**2", 2),
    Homogeneous("x**3", 3, is_odd=True),
    Kink(),
    Exponential(),
    *map(Smooth, ("tanh(x)", "atan(x)", "erf(x)", "sin(x)")),
    Relay(),
    Quantiser(),
    *map(Polynomial, range(2, 8)),
    *map(Spline, (2, 3, 4, 5, 6, 8, 10, 13)),
)


def has_many_pieces(family: Family) -> bool:
    """Whether the likelihood is too dear to try this family behind one dynamics after another."""
    is_clipped = isinstance(family, Polynomial) and family.degree > _HIGHEST_PLAIN_DEGREE
    return is_clipped or isinstance(family, Spline)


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


def _onto(low: float, high: float, reach: float) -> tuple[float, float]:
    """The gain and offset that take [low, high] to [−reach, reach]."""
    gain = 2 * reach / (high - low)
    return gain, -gain * (low + high) / 2


def _expand(sensor: str, signal: Array, y: Array, gain: float, offset: float) -> Guess:
    """Least squares for a sensor that is linear in c0, c1, …"""
    system = bare_system(sensor)
    _, _, _, *basis = moments_of(system).mean_jet(gain * signal + offset, *np.zeros(system.size))
    coefficients, _ = _regress(basis, y)
    return Guess(sensor, dict(zip(system.names, coefficients, strict=True)), gain, offset)


def _regress(rows: list[Array], y: Array) -> tuple[Array, float]:
    """With an intercept, which comes first."""
    coefficients, explained = regress(np.array([np.ones(len(y)), *rows]), y - y.mean())
    coefficients[0] += y.mean()
    return coefficients, explained


@lru_cache(maxsize=64)
def _shape(text: str) -> Compiled:
    return compile_function((x,), (pointwise(Wiener("1", text).sensor.subs("w", 1)),))
