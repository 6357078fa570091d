"""The actuators that a search tries. Each passes u with a slope of one, so G keeps its gain."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import sympy as sp

from symwiener.model.grammar import parse
from symwiener.numeric.arrays import Array
from symwiener.studies.search.excitation import Excitation, short


class Actuator(NamedTuple):
    text: str
    starts: tuple[tuple[str, float], ...]  # of its parameters

    def expression(self, suffix: str) -> sp.Expr:
        names = {sp.Symbol(name): sp.Symbol(name + suffix) for name, _ in self.starts}
        return parse(self.text, "actuator").xreplace(names)

    def values(self, suffix: str) -> dict[str, float]:
        return {name + suffix: value for name, value in self.starts}


def actuators_for(u: Array, excitation: Excitation) -> Iterator[Actuator]:
    """Two levels of u fix only a gain. Each parameter takes one more, and one checks them."""
    low, high = np.quantile(u, [0.15, 0.85]).tolist()
    margin = float(np.ptp(u)) / 10
    low, high = max(low, u.min() + margin), min(high, u.max() - margin)
    centre = short(u.mean(), u.std() * 4) if abs(u.mean()) > u.std() / 2 else 0
    swing = f"(u - {centre})" if centre else "u"
    found = [
        (f"u + h2*{swing}**2", {"h2": 0.0}),
        (f"u + h2*{swing}**2 + h3*{swing}**3", {"h2": 0.0, "h3": 0.0}),
        ("sat(u, u_lo, u_hi)", {"u_lo": low, "u_hi": high}),
        ("min(u, u_hi)", {"u_hi": high}),
        ("max(u, u_lo)", {"u_lo": low}),
    ]
    if u.min() < 0 < u.max():
        found.append(("deadzone(u, u_w)", {"u_w": float(np.abs(u).mean()) / 3}))
    for text, starts in found:
        if len(starts) <= excitation.levels - 3:
            yield Actuator(text, tuple(starts.items()))
