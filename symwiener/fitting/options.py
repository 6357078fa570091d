"""The options of a fit that only some indirect methods take."""

from dataclasses import replace
from typing import Any

from symwiener.criteria.criterion import Options
from symwiener.criteria.indirect.weighting import checked_weight
from symwiener.errors import SymwienerError
from symwiener.fitting.coordinates.frame import Coordinates
from symwiener.fitting.notes import listed
from symwiener.fitting.start.first import first_estimate
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import system_of
from symwiener.system.dynamics.discrete import DiscretePath
from symwiener.system.record import Record


def with_weighting(
    options: Options, method: str, weight: Any, auxiliary: Any, record: Record
) -> Options:
    if weight is not None:
        _require(method, "weight", ("ii", "ii-conditional", "ii-simulated", "ii-oe"))
        options = replace(options, weight=checked_weight(weight))
    if auxiliary is not None:
        _require(method, "auxiliary", ("ii", "ii-unweighted", "ii-conditional", "ii-simulated"))
        options = replace(options, auxiliary=_linear_model(auxiliary, record))
    return options


def _require(method: str, option: str, methods: tuple[str, ...]) -> None:
    if method not in methods:
        raise SymwienerError(f"{option}= is for {listed(methods)}, and not for {method!r}.")


def _linear_model(dynamics: Any, record: Record) -> tuple[DiscretePath, Array]:
    """Step 1 of the 2015 paper, equation (6), for a rational G_lin."""
    if len(record.rest) > 1:
        raise SymwienerError("auxiliary= does not take a model with several inputs; give lags=.")
    linear = Wiener(dynamics, "x", var_v=0, var_e=1)
    linear.require_plain("auxiliary=")
    if not (names := linear.parameters):
        raise SymwienerError("auxiliary needs parameters to fit, as in 'b/(q - a)'.")
    level = max(names, key=len) + "_level"
    system = system_of(linear.replace(offset=level))
    coordinates, start, _ = first_estimate(Coordinates.of(system, record))
    return system.dynamics.plain, coordinates.forward(start.first)
