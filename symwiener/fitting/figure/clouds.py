"""The panels with a dot for each sample: y against m, and the residuals."""

from typing import TYPE_CHECKING, Any

import numpy as np

from symwiener.display.axes import BAND, DATA, MODEL, annotate, legend
from symwiener.errors import SymwienerError
from symwiener.fitting.checks.training import Training
from symwiener.fitting.figure.timeline import mark_experiments, positions, time_label
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of
from symwiener.system.prediction import conditional_mean, interval

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_DOTS = 3000  # in a cloud: more would only hide each other


def draw_sensor(axes: Any, system: System, theta: Array, m: Array) -> None:
    """f, and over it what the noises make of it."""
    axes.plot(m, system.sensor(m, *theta)[0] + 0 * m, "--", color="C1", zorder=3, label="f(m)")
    axes.plot(m, conditional_mean(system, theta, m), label="mean of y", **MODEL)
    axes.fill_between(m, *band(system, theta, m), label="95% of y", **BAND)


def band(system: System, theta: Array, m: Array) -> tuple[Array, Array]:
    """The quantiles of y, or the normal ones for a model that gives y no density."""
    try:
        return interval(system, theta, m, 0.95)
    except SymwienerError:
        mean, variance = moments_of(system).values(m, *theta)
        spread = 1.96 * np.sqrt(variance + 0 * m)
        return mean - spread, mean + spread


def draw_cloud(axes: Any, fit: "Fit") -> None:
    axes.locator_params(axis="x", nbins=4)  # the panel is narrow, and raw units make long labels
    training = fit.training
    m, y = training.m[training.problem.times()], training.problem.outputs()
    kept = _thinned(m, y)
    axes.plot(m[kept], y[kept], zorder=0.5, **_cloud(len(kept)))
    margin = 0.0 if np.ptp(m) else abs(m[0]) / 2 or 1.0
    grid = np.linspace(m.min() - margin, m.max() + margin, 300)
    draw_sensor(axes, training.problem.system, training.theta, grid)
    annotate(axes, "m", "y", "Sensor")
    legend(axes)


def draw_residuals(axes: Any, fit: "Fit") -> None:
    training, record = fit.training, fit.training.problem.record
    times = training.problem.times()
    times = times[_thinned(training.residuals[times])]
    errors, has_noise = standardised(training, times)
    axes.plot(positions(record, times), errors, **_cloud(len(times)))
    for level in (-2, 0, 2) if has_noise else (0,):
        axes.axhline(level, color="C0", linewidth=1, linestyle="--" if level else "-")
    if len(lengths := [len(u) for u, _ in record.experiments]) > 1:
        mark_experiments(axes, lengths, range(len(lengths)))
    else:
        axes.locator_params(axis="x", nbins=4)
    label = "standardised y − mean" if has_noise else "y − mean"
    annotate(axes, time_label(record), label, "Residuals")


def standardised(training: Training, times: np.ndarray) -> tuple[Array, bool]:
    """The residuals at these samples, and whether there is any noise to divide them by."""
    if training.is_filtered:
        errors, variance = training.innovations[:, times]
    else:
        moments = moments_of(training.problem.system)
        mean, variance = moments.values(training.m[times], *training.theta)
        errors = training.problem.record.joined.y[times] - mean
    has_noise = bool(np.all(variance > 0))
    return errors / np.sqrt(variance if has_noise else 1), has_noise


def _thinned(*signals: Array) -> np.ndarray:
    """A random share of the samples, and with it the extremes, which must never be hidden."""
    n = len(signals[0])
    if n <= _DOTS:
        return np.arange(n)
    extremes = [np.argpartition(sign * one, 5)[:5] for one in signals for sign in (-1, 1)]
    return np.union1d(np.random.default_rng(0).integers(n, size=_DOTS), extremes)


def _cloud(dots: int) -> dict[str, Any]:
    return DATA | {"alpha": float(np.clip(15 / np.sqrt(dots), 0.3, 1))}
