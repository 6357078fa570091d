"""The estimates of a Monte Carlo study, under the densities that the forms predicted."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from symwiener.display.axes import MODEL, annotate, notation, panels
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.studies.study import Outcome, Study
from symwiener.system.compiled import named

_COLUMNS = 4
_PANEL = (2.6, 2.1)  # inches
_REACH = 4  # standard deviations


def study(
    study: Study, parameters: str | Sequence[str] | None = None, *, axes: Any = None
) -> np.ndarray:
    """One histogram for each parameter and, within it, each method. Returns the array of axes.

    The panels of one parameter share their scales, so that the methods can be compared by eye.
    """
    if not isinstance(study, Study):
        raise SymwienerError(f"This draws what monte_carlo returns, not a {type(study).__name__}.")
    names = list(next(iter(study.values())).truth)
    chosen = [parameters] if isinstance(parameters, str) else parameters or names
    chosen = list(named(names, dict.fromkeys(chosen)))
    count = len(chosen) * len(study)
    if len(chosen) > 1 and 1 < len(study) <= _COLUMNS + 1:
        columns = len(study)
    else:
        columns = math.ceil(count / math.ceil(count / _COLUMNS))
    cells = [*range(count), *"." * (-count % columns)]
    layout = [cells[start : start + columns] for start in range(0, count, columns)]
    size = (max(_PANEL[0] * columns, 4.5), _PANEL[1] * len(layout) + 0.4)
    drawn, is_new = panels(axes, layout, size), axes is None
    for name, row in zip(chosen, np.reshape(drawn, (len(chosen), -1)), strict=True):
        low, high = _limits(list(study.values()), name)
        for ax, outcome in zip(row, study.values(), strict=True):
            _draw(ax, outcome, name, low, high)
        top = max(ax.get_ylim()[1] for ax in row)
        for ax in row:
            ax.set(xlim=(low, high), ylim=(0, top))
    if is_new:
        drawn[0].figure.get_layout_engine().set(wspace=0.06, hspace=0.06)
        handles = {line.get_label(): line for ax in drawn for line in ax.lines}
        style = {"loc": "outside upper right", "ncols": 2, "frameon": False, "fontsize": "small"}
        drawn[0].figure.legend(handles.values(), handles.keys(), **style)
    return np.array(drawn)


def _estimates(outcome: Outcome, name: str) -> Array:
    column = outcome.estimates[:, list(outcome.truth).index(name)]
    return column[np.isfinite(column)]


def _limits(outcomes: Sequence[Outcome], name: str) -> tuple[float, float]:
    """Wide enough for the truth, every predicted density, and all but the wildest estimates."""
    ends = [outcomes[0].truth[name]]
    for outcome in outcomes:
        if math.isfinite(spread := _REACH * outcome.predicted_std[name]):
            ends += [outcome.predicted_mean[name] + side * spread for side in (-1, 1)]
        if len(values := _estimates(outcome, name)):
            lower, upper = np.quantile(values, [0.25, 0.75])
            fence = 3 * (upper - lower)
            ends += [max(values.min(), lower - fence), min(values.max(), upper + fence)]
    margin = 0.02 * (max(ends) - min(ends)) or abs(ends[0]) / 10 or 1.0
    return min(ends) - margin, max(ends) + margin


def _draw(ax: Any, outcome: Outcome, name: str, low: float, high: float) -> None:
    values, title = _estimates(outcome, name), outcome.predicted.method
    inside = values[(low <= values) & (values <= high)]
    if len(inside):
        span = (inside.min(), inside.max()) if np.ptp(inside) else (low, high)
        counts, edges = np.histogram(inside, min(round(2 * len(inside) ** (1 / 3)), 60), span)
        ax.stairs(counts / np.diff(edges) / len(values), edges, fill=True, color="0.78")
    mean, std = outcome.predicted_mean[name], outcome.predicted_std[name]
    if 0 < std < math.inf:
        z = np.linspace(-_REACH, _REACH, 161)
        density = np.exp(-z * z / 2) / (std * math.sqrt(2 * math.pi))
        ax.plot(mean + std * z, density, label="predicted density", **MODEL)
    ax.axvline(outcome.truth[name], color="C1", linestyle="--", linewidth=1.1, label="truth")
    absent = {"failed": outcome.failures, "off scale": len(values) - len(inside)}
    title += "".join(f", {count} {why}" for why, count in absent.items() if count)
    annotate(ax, f"estimate of {notation(name)}", "", title)
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    ax.locator_params(axis="x", nbins=4)
