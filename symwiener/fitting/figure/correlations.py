"""The standardised residuals against their own past, and against each input's innovations."""

from typing import TYPE_CHECKING, Any

import numpy as np

from symwiener.display.axes import BAND, annotate
from symwiener.fitting.figure.clouds import standardised
from symwiener.fitting.intervals.uncertainty import Z
from symwiener.numeric.arrays import Array
from symwiener.numeric.residual_tests import LAGS, whitened

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_SAMPLES = 130_000  # as many as the checks read


def draw_autocorrelation(axes: Any, fit: "Fit") -> None:
    errors, count = _errors(fit)
    lags = np.arange(1, min(3 * LAGS + 1, len(errors)))
    _draw(axes, fit, lags, [_correlation(errors, errors, lags)], count, "Residual autocorrelation")


def draw_cross_correlation(axes: Any, fit: "Fit") -> None:
    """At a positive lag the input came first, so it shows missing dynamics, and else feedback."""
    (errors, count), problem = _errors(fit), fit.training.problem
    last = 2 * LAGS + problem.system.dynamics.reach(fit.training.theta, problem.step)[1]
    lags = np.arange(-min(LAGS, len(errors) - 1), min(last + 1, len(errors)))
    inputs = problem.record.joined.u[:, : len(errors)]
    rows = [_correlation(errors, whitened(u[None])[0], lags) for u in inputs]
    _draw(axes, fit, lags, rows, count, "Residuals against the input")


def _errors(fit: "Fit") -> tuple[Array, int]:
    """At every time, with zero where no output was used, and how many were."""
    times = fit.training.problem.times()[:_SAMPLES]
    errors = np.zeros(times[-1] + 1)
    errors[times] = standardised(fit.training, times)[0]
    errors[times] -= errors[times].mean()
    return errors, len(times)


def _correlation(errors: Array, other: Array, lags: np.ndarray) -> Array:
    """Of errors(t) and other(t − lag)."""
    n = len(errors)
    sums = [errors[max(k, 0) : n + min(k, 0)] @ other[max(-k, 0) : n - max(k, 0)] for k in lags]
    return np.array(sums) / (np.linalg.norm(errors) * np.linalg.norm(other) or 1.0)


def _draw(
    axes: Any, fit: "Fit", lags: np.ndarray, rows: list[Array], count: int, title: str
) -> None:
    """The band holds 95% of the values for white errors."""
    for k, row in enumerate(rows):
        axes.plot(lags * (fit.dt or 1), row, ".", color=f"C{k}" if len(rows) > 1 else "0.2")
    if len(rows) == 1:
        axes.vlines(lags * (fit.dt or 1), 0, rows[0], color="0.2", linewidth=0.6)
    axes.axhspan(-Z / np.sqrt(count), Z / np.sqrt(count), **BAND)
    annotate(axes, "lag (s)" if fit.dt else "lag (samples)", "correlation", title)
