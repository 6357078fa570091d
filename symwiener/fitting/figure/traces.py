"""The output and the inputs against time, for the fitted and for the held-out record."""

from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from symwiener.display.axes import BAND, DATA, MODEL, annotate, legend
from symwiener.fitting.checks.held_out import setting_outputs
from symwiener.fitting.figure.clouds import band
from symwiener.fitting.figure.timeline import mark_experiments, positions, time_label
from symwiener.numeric.arrays import Array, at_trial_points
from symwiener.system.prediction import conditional_mean, signal_after
from symwiener.system.record import Record

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_WINDOW = (150, 1500)  # outputs that the eye can follow, for white and for slow signals
_EXPERIMENTS = 6  # side by side


@dataclass(frozen=True)
class _Window:
    """The start of each experiment, as far as single samples can be told apart."""

    record: Record
    spans: dict[int, slice]  # by experiment
    m: Array

    @classmethod
    def of(cls, record: Record, signals: list[Array], first: int) -> "_Window":
        gaps = [np.isnan(y[first:]) for _, y in record.experiments]
        shown = list(islice((k for k, gap in enumerate(gaps) if not gap.all()), _EXPERIMENTS))
        m = signals[shown[0]][: 100 * _WINDOW[1]]
        slowness = np.sqrt(2 * m.var() / (np.mean(np.diff(m, prepend=m[0]) ** 2) + 1e-300))
        length = 50 * round(np.clip(_WINDOW[0] * slowness, *_WINDOW) / 50) // len(shown)
        starts = {k: first + int(gaps[k].argmin()) for k in shown}
        spans = {k: slice(at, min(at + length, len(signals[k]))) for k, at in starts.items()}
        return cls(record, spans, np.concatenate([signals[k][span] for k, span in spans.items()]))

    @classmethod
    def fitted(cls, fit: "Fit") -> "_Window":
        problem = fit.training.problem
        return cls.of(problem.record, problem.record.split(fit.training.m), problem.in_transit)

    @classmethod
    @at_trial_points
    def held_out(cls, fit: "Fit") -> "_Window":
        """The samples that were scored, after those that set the state."""
        record, theta, operating = fit.held_out_record, fit.theta, fit.evidence.operating
        assert record is not None
        system = fit.system_at(record.clock)
        first = setting_outputs(system.dynamics, theta, record.clock.step)
        drives = (
            signal_after(system, theta, u, y[:first], operating) for u, y in record.experiments
        )
        return cls.of(record, [drive.m for drive in drives], first)

    @property
    def times(self) -> np.ndarray:
        first, *_ = self.spans.values()
        start = first.start if len(self.record.experiments) == 1 else 0
        return positions(self.record, start + np.arange(len(self.m)))

    def cut(self, signal: Array) -> Array:
        """The samples shown, of a signal along the whole record."""
        parts = self.record.split(signal)
        return np.concatenate([parts[k][..., span] for k, span in self.spans.items()], -1)

    def broken(self, values: np.ndarray) -> Array:
        """So that no line joins two experiments."""
        return np.insert(values.astype(float), np.cumsum(self._lengths)[:-1], np.nan)

    def annotate(self, axes: Any, quantity: str, title: str) -> None:
        if len(self.record.experiments) > 1:
            mark_experiments(axes, self._lengths, list(self.spans))
        annotate(axes, time_label(self.record), quantity, title)
        axes.margins(x=0.005)

    @property
    def _lengths(self) -> list[int]:
        return [span.stop - span.start for span in self.spans.values()]


def draw_output(axes: Any, fit: "Fit") -> None:
    _draw_output(axes, fit, _Window.fitted(fit), "Output")
    if fit.held_out_record:  # the panel may be half as wide, with no room beside its title
        legend(axes)
    else:
        legend(axes, ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)


def draw_held_out_output(axes: Any, fit: "Fit") -> None:
    _draw_output(axes, fit, _Window.held_out(fit), "Held out")


def draw_input(axes: Any, fit: "Fit") -> None:
    _draw_inputs(axes, _Window.fitted(fit), "Input")


def draw_held_out_input(axes: Any, fit: "Fit") -> None:
    _draw_inputs(axes, _Window.held_out(fit), "Held-out input")


def _draw_output(axes: Any, fit: "Fit", window: _Window, title: str) -> None:
    system, theta, times, broken = fit.system, fit.theta, window.times, window.broken
    y, total = window.cut(window.record.joined.y), window.record.length
    mean, edges = conditional_mean(system, theta, window.m), band(system, theta, window.m)
    size = 5.5 if len(y) < 3 * _WINDOW[0] else 3.0
    axes.plot(times, y, label="measured", zorder=3, **DATA | {"markersize": size})
    axes.plot(broken(times), broken(mean), label="predicted", **MODEL | {"linewidth": 1.1})
    axes.fill_between(broken(times), *map(broken, edges), label="95% band", **BAND)
    extent = f": {len(y):,} of {total:,} samples" if len(y) < total else ""
    window.annotate(axes, "y", title + extent)


def _draw_inputs(axes: Any, window: _Window, title: str) -> None:
    """Several have their own units, so each gets a lane, whose label gives its range."""
    record, times = window.record, window.broken(window.times)
    rows, labels = window.cut(record.joined.u) - record.rest[:, None], []
    for k, u in enumerate(rows):
        if len(rows) > 1:
            labels.append(f"{record.names[k]}\n{u.min():.3g} to {u.max():.3g}")
            u = 0.8 * (u - (u.min() + u.max()) / 2) / (np.ptp(u) or 1.0) - k
        axes.plot(times, window.broken(u), color=f"C{k}", linewidth=0.9, drawstyle="steps-post")
    if labels:
        axes.set_yticks(-np.arange(len(rows)), labels, fontsize="x-small", parse_math=False)
    window.annotate(axes, "" if labels else (*record.names, "u")[0], title + "s" * bool(labels))
