"""The picture of a fit, in panels that have names."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from symwiener.display.axes import panels
from symwiener.errors import SymwienerError
from symwiener.fitting.figure import clouds, correlations, responses, traces

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

_MAIN = ("output", "sensor", "response", "residuals")
_PANELS: dict[str, Callable[[Any, "Fit"], None]] = {
    "output": traces.draw_output,
    "input": traces.draw_input,
    "held-out output": traces.draw_held_out_output,
    "held-out input": traces.draw_held_out_input,
    "sensor": clouds.draw_cloud,
    "response": responses.draw_frequency_response,
    "step": responses.draw_step_response,
    "residuals": clouds.draw_residuals,
    "autocorrelation": correlations.draw_autocorrelation,
    "cross-correlation": correlations.draw_cross_correlation,
}
_WIDTH, _ROW = 10.5, 2.9  # inches


def draw_fit(fit: "Fit", axes: Any = None) -> Any:
    """The four main axes as an array, or else those of a dict, in its order."""
    _ = fit.training  # a saved fit is refused before there is a figure
    if axes is None:
        chosen = _new_panels(fit)
    elif isinstance(axes, Mapping):
        chosen = _checked(fit, axes)
    else:
        chosen = dict(zip(_MAIN, panels(axes, [[0, 1, 2, 3]]), strict=True))
    for name, one in chosen.items():
        _PANELS[name](one, fit)
    return np.array([chosen[name] for name in (axes if isinstance(axes, Mapping) else _MAIN)])


def _new_panels(fit: "Fit") -> dict[str, Any]:
    """Each is labelled with its name."""
    other = "held-out " if fit.held_out_record else ""
    output, inputs = ([name] * 3 + [other + name] * 3 for name in ("output", "input"))
    below = [["sensor", "response", "step"], ["residuals", "autocorrelation", "cross-correlation"]]
    layout = [output, inputs, *(np.repeat(row, 2).tolist() for row in below)]
    heights = [1.0, 0.3 + 0.15 * len(fit.model.paths), 1.0, 0.8]
    names = list(dict.fromkeys(name for row in layout for name in row))
    numbered = [list(map(names.index, row)) for row in layout]
    found = dict(zip(names, panels(None, numbered, (_WIDTH, _ROW * sum(heights))), strict=True))
    found["output"].get_gridspec().set_height_ratios(heights)
    for name, axes in found.items():
        axes.set_label(name)
        if name.endswith("input"):
            axes.sharex(found[name.replace("input", "output")])
    return found


def _checked(fit: "Fit", axes: Mapping[Any, Any]) -> dict[str, Any]:
    for name in axes:
        if name not in _PANELS:
            raise SymwienerError(f"There is no panel {name!r}. Choose from {', '.join(_PANELS)}.")
        if name.startswith("held-out") and not fit.held_out_record:
            raise SymwienerError(f"The panel {name!r} needs a fit that was given validation=.")
    return dict(zip(axes, panels(list(axes.values()), [list(range(len(axes)))]), strict=True))
