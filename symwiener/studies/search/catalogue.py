"""The families of sensors by name, and the user's own sensors as families."""

from typing import Any

from sympy import Expr

from symwiener.errors import SymwienerError
from symwiener.model.symbols import x
from symwiener.model.text import to_text
from symwiener.model.wiener import Wiener
from symwiener.studies.search.families import (
    OWN,
    Exponential,
    Family,
    Homogeneous,
    Kink,
    Linear,
    Polynomial,
    Quantiser,
    Relay,
    Saturation,
    Smooth,
    Spline,
    Written,
)

FAMILIES: dict[str, tuple[Family, ...]] = {
    "linear": (Linear(),),
    "saturation": (Saturation(),),
    "deadzone": (Homogeneous("deadzone(x, w)", is_odd=True),),
    "relu": (Homogeneous("relu(x)"),),
    "abs": (Homogeneous("abs(x)"),),
    "square": (Homogeneous("x**2", 2),),
    "cube": (Homogeneous("x**3", 3, is_odd=True),),
    "kink": (Kink(),),
    "exp": (Exponential(),),
    **{name: (Smooth(f"{name}(x)"),) for name in ("tanh", "atan", "erf", "sin")},
    "relay": (Relay(),),
    "quantizer": (Quantiser(),),
    "polynomial": tuple(map(Polynomial, (2, 3, 4, 5, 7))),
    "spline": tuple(map(Spline, (2, 4, 6, 9, 13))),
}
_ALIASES = {
    "sat": "saturation",
    "sign": "relay",
    "poly": "polynomial",
    "cubic": "cube",
} | dict.fromkeys(("quantize", "quantise", "quantiser"), "quantizer")


def families_named(sensors: Any) -> list[Family]:
    """From the names of families, and the texts of sensors."""
    sensors = [sensors] if isinstance(sensors, str | Expr) else sensors
    if not isinstance(sensors, list | tuple) or not sensors:
        raise SymwienerError("sensors must be a list of sensors or families, as in ['x', 'tanh'].")
    found: list[Family] = []
    for one in sensors:
        name = one.lower().replace(" ", "") if isinstance(one, str) else ""
        if name := name if name in FAMILIES else _ALIASES.get(name, ""):
            found += FAMILIES[name]
        elif isinstance(one, str) and one.isidentifier() and one != "x":
            raise SymwienerError(
                f"There is no family of sensors {one!r}. Write the sensor in x, or choose from "
                f"{', '.join(FAMILIES)}."
            )
        elif (sensor := Wiener("1", one).sensor) == x:
            found.append(Linear())
        else:
            found.append(Written(to_text(own_names(Wiener("1", sensor, var_v=0, var_e=1)).sensor)))
    return found


def own_names(model: Wiener) -> Wiener:
    """With the user's parameters marked, so that none is taken for one of the search's."""
    return model.subs({name: OWN + name for name in model.parameters})
