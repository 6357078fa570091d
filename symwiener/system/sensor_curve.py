"""A sensor expression as the numeric curve that the likelihood integrates along."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np
import sympy as sp

from symwiener.forms.compile import Compiled, compile_function
from symwiener.model.symbols import x
from symwiener.numeric.arrays import Array
from symwiener.numeric.predictor.curve import Curve
from symwiener.numeric.predictor.edges import Edges
from symwiener.symbolic.calculus import derivative, pointwise, taylor_coefficients
from symwiener.symbolic.pieces import CELL, split

_INSIDE = sp.Rational(1, 10**9)


class SensorCurve:
    """Compiles a sensor once. Calling it with values of `symbols` gives their curve."""

    def __init__(self, sensor: sp.Expr, symbols: tuple[sp.Symbol, ...]) -> None:
        self.symbols = symbols
        value = pointwise(sensor)
        slope = derivative(value, x)
        groups = (
            (value,),
            (slope,),
            tuple(derivative(value, symbol) for symbol in symbols),
            tuple(derivative(slope, symbol) for symbol in (x, *symbols)),
        )
        self._functions = [compile_function((x, *symbols), group) for group in groups]

        pieces = split(sensor)
        places = [place for edge in pieces.edges for place in (edge, sp.S.One, edge, edge)]
        for lower, upper, formula in pieces.intervals():
            if pieces.lattice and formula.has(CELL):  # without its ends, which are edges already
                origin, step = pieces.lattice.origin, pieces.lattice.step
                places += [origin, step, lower + step * _INSIDE, upper - step * _INSIDE]
        self._families = len(places) // 4
        places += [derivative(place, symbol) for symbol in symbols for place in places]
        self._places = compile_function(symbols, tuple(places))

        slopes = {derivative(formula, x) for formula in pieces.formulas}
        series = [None if s.has(CELL) else taylor_coefficients(s) for s in slopes if s.has(x)]
        self._slope_series = None
        if None not in series:
            self._slope_series = [compile_function((x, *symbols), tuple(s or ())) for s in series]

    def __call__(self, values: Sequence[float]) -> Curve:
        value, slope, gradient, slope_gradient = (
            partial(_evaluate, function, values) for function in self._functions
        )
        stationary = None
        if self._slope_series is not None:
            stationary = partial(_roots, self._slope_series, values)
        return Curve(
            lambda z: value(z)[0],
            lambda z: slope(z)[0],
            gradient,
            slope_gradient,
            len(values),
            self._edges(values) if self._families else None,
            stationary,
        )

    def _edges(self, values: Sequence[float]) -> Edges:
        table = np.array(self._places(*values), float).reshape(-1, self._families, 4)
        # Where the parameters decide how many edges there are, the last may be repeated.
        table = table[:, np.append(True, (table[:, 1:] != table[:, :-1]).any(axis=(0, 2)))]
        origin, step, lower, upper = table[0].T
        return Edges(origin, step, lower, upper, table[1:, :, 0], table[1:, :, 1])


@lru_cache(maxsize=256)
def sensor_curve(
    sensor: sp.Expr, symbols: tuple[sp.Symbol, ...]
) -> Callable[[tuple[float, ...]], Curve]:
    """Most steps of a fit leave the sensor as it was, and then its pieces can serve again."""
    return lru_cache(maxsize=4)(SensorCurve(sensor, symbols))


def _evaluate(function: Compiled, values: Sequence[float], z: Array) -> list[Array]:
    results = function(z, *values)
    return [r if getattr(r, "shape", None) == z.shape else np.full(z.shape, r) for r in results]


def _roots(series: list[Compiled], values: Sequence[float], centre: float) -> Array:
    """The real parts of the roots of polynomials, expanded about `centre` to keep them exact."""
    roots = [np.empty(0)]
    for function in series:
        coefficients = np.trim_zeros(np.array(function(centre, *values)[::-1], float), "f")
        if np.isfinite(coefficients / coefficients[:1]).all():
            roots.append(centre + np.roots(coefficients).real)
    return np.concatenate(roots)
