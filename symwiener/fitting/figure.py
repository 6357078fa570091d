"""The picture of a fit: the output, the sensor, the frequency response and the residuals."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from symwiener.display.axes import BAND, DATA, GUIDE, MODEL, annotate, legend, panels
from symwiener.errors import SymwienerError
from symwiener.fitting.checks.training import Training
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of
from symwiener.system.prediction import conditional_mean, interval

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_Z = 1.96  # of a 95% band
_DOTS = 3000  # in a cloud: more would only hide each other
_WINDOW = (150, 1500)  # outputs that the eye can follow, for white and for slow signals
_EXPERIMENTS = 6  # side by side
_DEPTH = 1e-5  # of the peak gain, where a zero on the unit circle is cut off


def draw_fit(fit: "Fit", axes: Any = None) -> Any:
    """Draw on four axes, by default new ones, and return them as an array."""
    training = fit.training
    axes = panels(axes, [[0, 0, 0], [1, 2, 3]], (10.5, 6.0))
    _draw_output(axes[0], training)
    _draw_cloud(axes[1], training)
    _draw_response(axes[2], fit.system, fit.theta, fit.spread.cov)
    _draw_residuals(axes[3], training)
    return np.array(axes)


def draw_sensor(axes: Any, system: System, theta: Array, m: Array) -> None:
    """f, and over it what the noises make of it."""
    axes.plot(m, system.sensor(m, *theta)[0] + 0 * m, "--", color="C1", zorder=3, label="f(m)")
    axes.plot(m, conditional_mean(system, theta, m), label="mean of y", **MODEL)
    axes.fill_between(m, *_band(system, theta, m), label="95% of y", **BAND)


def _band(system: System, theta: Array, m: Array) -> tuple[Array, Array]:
    """The quantiles of y, or the normal ones for a model that gives y no density."""
    try:
        return interval(system, theta, m, 0.95)
    except SymwienerError:
        mean, variance = moments_of(system).values(m, *theta)
        spread = _Z * np.sqrt(variance + 0 * m)
        return mean - spread, mean + spread


def _draw_output(axes: Any, training: Training) -> None:
    """The start of each experiment, as far as single samples can be told apart."""
    problem, theta = training.problem, training.theta
    outputs, signals = [y for _, y in problem.record.experiments], problem.record.split(training.m)
    used = (
        number for number, y in enumerate(outputs) if not np.isnan(y[problem.in_transit :]).all()
    )
    shown = list(islice(used, _EXPERIMENTS))
    m = signals[shown[0]][: 100 * _WINDOW[1]]
    slowness = np.sqrt(2 * m.var() / (np.mean(np.diff(m, prepend=m[0]) ** 2) + 1e-300))
    length = 50 * round(np.clip(_WINDOW[0] * slowness, *_WINDOW) / 50) // len(shown)
    parts = []
    for number in shown:
        y = outputs[number]
        start = problem.in_transit + int(np.isnan(y[problem.in_transit :]).argmin())
        times = np.arange(start, min(start + length, len(y)))
        parts.append((times, signals[number][times], y[times]))
    times, m, y = map(np.concatenate, zip(*parts, strict=True))
    lengths = [len(part[0]) for part in parts]
    if len(problem.record.experiments) > 1:
        times = np.arange(len(times))
        _mark_experiments(axes, lengths, shown)

    def broken(values: np.ndarray) -> Array:
        return np.insert(values.astype(float), np.cumsum(lengths)[:-1], np.nan)

    mean, band = conditional_mean(problem.system, theta, m), _band(problem.system, theta, m)
    axes.plot(times, y, label="measured", zorder=3, **DATA | {"markersize": 5.5})
    axes.plot(broken(times), broken(mean), label="predicted", **MODEL | {"linewidth": 1.1})
    axes.fill_between(broken(times), *map(broken, band), label="95% band", **BAND)
    total = sum(len(y) for _, y in problem.record.experiments)
    extent = f": {len(y):,} of {total:,} samples" if len(y) < total else ""
    annotate(axes, _time_label(training), "y", f"Output{extent}")
    axes.margins(x=0.005)
    legend(axes, ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)


def _draw_cloud(axes: Any, training: Training) -> None:
    axes.locator_params(axis="x", nbins=4)  # the panel is narrow, and raw units make long labels
    _, m, y = _fitted_samples(training)
    kept = _thinned(m, y)
    axes.plot(m[kept], y[kept], zorder=0.5, **_cloud(len(kept)))
    margin = 0.0 if np.ptp(m) else abs(m[0]) / 2 or 1.0
    grid = np.linspace(m.min() - margin, m.max() + margin, 300)
    draw_sensor(axes, training.problem.system, training.theta, grid)
    annotate(axes, "m", "y", "Sensor")
    legend(axes)


def _draw_response(axes: Any, system: System, theta: Array, cov: Array) -> None:
    """|G| with the delta method's band, where the dynamics' parameters have finite errors."""
    dynamics = system.dynamics.plain
    corner = min(1 - dynamics.pole_radius(theta), np.pi / (dynamics.memory + 1))
    omega = np.geomspace(max(corner / 20, 1e-7), np.pi, 500)
    response, rows = (
        dynamics.frequency_response(theta, omega),
        list(system.indices_in([system.model.dynamics])),
    )
    gain = response[0]
    slopes = (response[1:][rows] * np.exp(-1j * np.angle(gain))).real
    spread = _Z * np.sqrt(np.abs(np.einsum("in,ij,jn->n", slopes, cov[np.ix_(rows, rows)], slopes)))

    floor = max(np.abs(gain).min() / 3, np.abs(gain).max() * _DEPTH, 1e-300)

    def decibels(size: Array) -> Array:
        return 20 * np.log10(np.maximum(size, floor))

    axes.semilogx(omega, decibels(np.abs(gain)), label="gain", **MODEL)
    if rows and np.isfinite(spread).all():
        edges = (decibels(np.abs(gain) + side * spread) for side in (-1, 1))
        axes.fill_between(omega, *edges, label="95% band", **BAND)
    annotate(axes, "frequency (rad/sample)", "gain (dB)", "Frequency response")
    axes.margins(x=0)
    twin = axes.twinx()
    # The delay turns too fast to unwrap, and its phase is known.
    delay = dynamics.lags[0] * omega[:-1]
    phase = np.unwrap(np.angle(gain[:-1] * np.exp(1j * delay))) - delay
    twin.plot(omega[:-1], np.degrees(phase), "--", color="0.45", lw=1.1)
    twin.set_ylabel("phase (degrees, dashed)", color="0.35")
    twin.tick_params(axis="y", colors="0.35")
    twin.spines[["top", "left", "bottom"]].set_visible(False)


def _draw_residuals(axes: Any, training: Training) -> None:
    times, m, y = _fitted_samples(training)
    kept = _thinned(training.residuals[times])
    mean, variance = moments_of(training.problem.system).values(m[kept], *training.theta)
    errors = y[kept] - mean
    if training.is_filtered:
        errors, variance = training.innovations[:, times[kept]]
    has_noise = bool(np.all(variance > 0))
    axes.plot(times[kept], errors / np.sqrt(variance if has_noise else 1), **_cloud(len(kept)))
    for level in (-2, 0, 2) if has_noise else (0,):
        axes.axhline(level, color="C0", linewidth=1, linestyle="--" if level else "-")
    if len(lengths := [len(u) for u, _ in training.problem.record.experiments]) > 1:
        _mark_experiments(axes, lengths, range(len(lengths)))
    else:
        axes.locator_params(axis="x", nbins=4)
    label = "standardised y − mean" if has_noise else "y − mean"
    annotate(axes, _time_label(training), label, "Residuals")


def _fitted_samples(training: Training) -> tuple[np.ndarray, Array, Array]:
    """The position, m and y of each sample that the fit used, with the experiments end to end."""
    problem = training.problem
    times, y = problem.times(), problem.outputs()
    return times, training.m[times], y


def _thinned(*signals: Array) -> np.ndarray:
    """A random share of the samples, and with it the extremes, which must never be hidden."""
    n = len(signals[0])
    if n <= _DOTS:
        return np.arange(n)
    extremes = [np.argpartition(sign * one, 5)[:5] for one in signals for sign in (-1, 1)]
    return np.union1d(np.random.default_rng(0).integers(n, size=_DOTS), extremes)


def _cloud(dots: int) -> dict[str, Any]:
    return DATA | {"alpha": float(np.clip(15 / np.sqrt(dots), 0.3, 1))}


def _mark_experiments(axes: Any, lengths: Sequence[int], numbers: Sequence[int]) -> None:
    ends, step = np.cumsum(lengths) - 0.5, 1 + (len(lengths) - 1) // 10
    for end in ends[step - 1 : -1 : step]:
        axes.axvline(end, **GUIDE)
    axes.set_xticks((ends - np.divide(lengths, 2))[::step], [n + 1 for n in numbers[::step]])
    axes.tick_params(axis="x", length=0)


def _time_label(training: Training) -> str:
    return "experiment" if len(training.problem.record.experiments) > 1 else "sample"
