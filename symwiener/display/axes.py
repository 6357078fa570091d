"""What every picture shares. It sets nothing globally, so the user's own Matplotlib style holds."""

from typing import Any

import numpy as np
from sympy import Symbol

from symwiener.display.text import Text
from symwiener.errors import SymwienerError
from symwiener.extras import require

PANEL = (5.2, 3.4)  # inches
MODEL = {"color": "C0", "linewidth": 1.6}
BAND = {"color": "C0", "alpha": 0.2, "linewidth": 0}
DATA = {"color": "0.2", "linestyle": "", "marker": ".", "markersize": 4, "markeredgewidth": 0}
GUIDE = {"color": "0.45", "linewidth": 0.8, "linestyle": ":"}


def panels(
    given: Any, layout: list[list[Any]] | None = None, size: tuple[float, float] = PANEL
) -> list[Any]:
    """The user's axes, or new ones. `layout` numbers them from 0, and has "." for a gap."""
    pyplot, layout = require("matplotlib.pyplot", extra="plot"), layout or [[0]]
    count = len({cell for row in layout for cell in row} - {"."})
    if given is None:
        mosaic = pyplot.figure(figsize=size, layout="constrained").subplot_mosaic(layout)
        for axes in mosaic.values():
            axes.spines[["top", "right"]].set_visible(False)
        return [mosaic[number] for number in range(count)]
    found = list(np.ravel(given))
    if len(found) != count or not all(isinstance(axes, pyplot.Axes) for axes in found):
        raise SymwienerError(f"This picture needs {count} Matplotlib axes, or None for new ones.")
    return found


def annotate(axes: Any, x: str, y: str, title: str | None = None) -> None:
    """Labels are plain text, whatever the user's names are."""
    axes.set_xlabel(x, parse_math=False)
    axes.set_ylabel(y, parse_math=False)
    if title:
        axes.set_title(title, loc="left", fontsize="medium", parse_math=False)


def legend(axes: Any, **placement: Any) -> None:
    style = {"frameon": False, "fontsize": "small", "handlelength": 1.8}
    for text in axes.legend(**style | placement).get_texts():
        text.set_parse_math(False)


def notation(name: str) -> str:
    """A name as the papers write it: θ for theta."""
    return Text()(Symbol(name))
