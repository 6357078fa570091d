"""The frequency and step responses of the local linear model, in the data's units.

G alone has the scale of whichever tap was pinned. Its product with the slopes has no such freedom.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from symwiener.display.axes import BAND, GUIDE, MODEL, annotate, legend
from symwiener.fitting.figure.timeline import has_seconds
from symwiener.fitting.intervals.uncertainty import Z
from symwiener.fitting.plant.delta import jacobian, standard_errors
from symwiener.fitting.plant.local import LocalModel
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import decay_time
from symwiener.system.dynamics.continuous import ContinuousPath
from symwiener.system.dynamics.path import CompiledPath
from symwiener.system.inputs import Clock

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_POINTS = 500
_SETTLED = 0.005  # of a step
_RECORDS = 3  # lengths of the record, past which the data say nothing of a step
_LONGEST = 10**5  # samples of a step response in q
_KEYS = 6  # inputs that a legend has room for


class _Line(NamedTuple):
    """One input's response."""

    path: CompiledPath
    slope: Array  # a dual
    cov: Array
    label: str
    color: str

    def scaled(self, dual: np.ndarray) -> np.ndarray:
        product = self.slope[0] * dual
        product[1:] += self.slope[1:, None] * dual[0]
        return product

    def edges(self, value: Array, rows: Array) -> list[Array]:
        """Of the delta method's band, or none if it has no end."""
        spread = Z * standard_errors(rows, self.cov)
        return [value - spread, value + spread] if rows.any() and np.isfinite(spread).all() else []

    def draw(self, axes: Any, x: Array, y: Array, edges: list[Array], step: str | None) -> None:
        style = MODEL | {"color": self.color, "drawstyle": f"steps-{step}" if step else "default"}
        axes.plot(x, y, label=self.label, **style)
        if edges:
            axes.fill_between(x, *edges, step=step, **BAND | {"color": self.color})


def draw_frequency_response(axes: Any, fit: "Fit") -> None:
    clock, theta, dynamics = fit.training.problem.record.clock, fit.theta, fit.system.dynamics
    radius, memory = dynamics.pole_radius(theta, clock.step), dynamics.reach(theta, clock.step)[1]
    corner = min(1 - radius, np.pi / (memory + 1))
    turns = np.geomspace(max(corner / 20, 1e-7), np.pi, _POINTS)  # in a sample
    omega, (lines, remark), twin = turns / clock.step, _lines(fit), axes.twinx()
    for line in lines:
        path = line.path
        in_s = isinstance(path, ContinuousPath)
        dual = line.scaled(path.frequency_response(theta, omega if in_s else turns))
        gain, angle = np.abs(dual[0]), np.angle(dual[0])
        floor = max(gain[:-1].min() / 3, 1e-300)  # a zero at the Nyquist frequency is cut off
        edges = line.edges(gain, (dual[1:] * np.exp(-1j * angle)).real)
        decibels = [20 * np.log10(np.maximum(one, floor)) for one in (gain, *edges)]
        line.draw(axes, omega, decibels[0], decibels[1:], None)
        # A delay turns too fast to unwrap, and its phase is known, as is that of an integrator.
        delay = path.coefficients(theta)[0, -1] * omega if in_s else path.lags[0] * turns
        known = delay + path.integrators * np.pi / 2
        phase = np.unwrap(np.angle(dual[0] * np.exp(1j * known))) - known
        color = line.color if len(lines) > 1 else "0.45"
        twin.plot(omega[:-1], np.degrees(phase[:-1]), "--", color=color, linewidth=1.0)
    unit = "s" if has_seconds(clock) else "sample"
    axes.set_xscale("log")
    axes.set_xlim(omega[0], omega[-1])
    annotate(axes, f"frequency (rad/{unit})", "gain (dB)", f"Frequency response{remark}")
    twin.set_ylabel("phase (degrees, dashed)", color="0.35")
    twin.tick_params(axis="y", colors="0.35")
    twin.spines[["top", "left", "bottom"]].set_visible(False)


def draw_step_response(axes: Any, fit: "Fit") -> None:
    clock, theta, dynamics = fit.training.problem.record.clock, fit.theta, fit.system.dynamics
    settling = decay_time(dynamics.pole_radius(theta, clock.step), dynamics.most_poles, _SETTLED)
    settling = min(settling, _RECORDS * clock.times[-1] / clock.step)
    samples = max(1.2 * dynamics.reach(theta, clock.step)[1] + settling, 10)
    if in_s := fit.model.is_continuous:
        own = Clock(_POINTS, samples * clock.step / _POINTS)
    else:
        own = Clock(int(min(samples, _LONGEST)), clock.dt)
    kept, (lines, remark) = slice(None, None, 1 + own.length // (4 * _POINTS)), _lines(fit)
    for line in lines:
        dual = line.scaled(line.path.jet(theta, np.ones(own.length), own)[:, kept])
        edges = line.edges(dual[0], dual[1:])
        line.draw(axes, own.times[kept], dual[0], edges, None if in_s else "post")
    axes.axhline(0, **GUIDE)
    axes.locator_params(axis="x", nbins=4)
    label = "time (s)" if has_seconds(clock) else "sample"
    annotate(
        axes, label, "m per unit of u" if remark else "y per unit of u", f"Step response{remark}"
    )
    if len(dynamics.paths) > 1 and 0 < len(lines) <= _KEYS:
        legend(axes, handles=axes.lines[-1 - len(lines) : -1])


def _lines(fit: "Fit") -> tuple[list[_Line], str]:
    """And a remark for the title. Behind a flat actuator, the response is to its output."""
    local, cov, remark = LocalModel.of(fit), fit.spread.cov, ""
    slope = local.shown_slopes
    slopes = np.vstack((slope(fit.theta), jacobian(slope, fit.theta, cov)))
    is_drawn = np.isfinite(slopes[0]) & (slopes[0] != 0)
    labels = [path.name or "gain" for path in fit.model.paths]
    if local.is_flat.all() or not is_drawn.any():
        slopes, remark = np.eye(len(slopes), 1) + np.zeros(slopes.shape), " of G alone"
    else:
        labels = [f"h({one})" if local.is_flat[k] else one for k, one in enumerate(labels)]
    paths = zip(fit.system.dynamics.paths, fit.model.paths, strict=True)
    return [
        _Line(path, slopes[:, k], cov, labels[k], f"C{k}")
        for k, (path, written) in enumerate(paths)
        if (remark or is_drawn[k]) and written.dynamics != 0
    ], remark
