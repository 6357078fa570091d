"""The value of a form, kept right where its formula divides by zero or cancels."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from sympy import Basic, Expr, Symbol, exp

from symwiener.compile.emit import compile_function
from symwiener.numeric.arrays import Array
from symwiener.numeric.interpolation import interpolate
from symwiener.numeric.quadrature import BLOCK, blocks
from symwiener.symbolic.conditional import ConditionalForms
from symwiener.symbolic.program import outermost
from symwiener.symbolic.rounding import MAX_CANCELLATION, ROUNDING, uncancelled

Values = Mapping[str, Any]  # floats and float arrays
Shape = tuple[int, ...]

# The noise smooths a moment in m. By route, the samples from which it pays to interpolate it.
FEWEST = {
    "quadrature": 72,
    "lattice sum": 72,
    "partial moments": 3000,
    "Gaussian identities": 10**4,
}
WIDEST = 40  # panel, in σᵥ: the noise still carries any feature of the sensor to some node
TINY = 1e-30
RESOLVED = 3  # on a panel of this many σᵥ, Gaussian noise resolves all but exponential growth


@lru_cache(maxsize=1024)
def symbol_names(*expressions: Basic) -> tuple[str, ...]:
    """As `free_symbols`, which would walk a shared subexpression each time it occurs."""
    symbols = outermost(expressions, lambda node: node.is_Symbol)
    return tuple(sorted(symbol.name for symbol in symbols if not symbol.is_Dummy))


class Formula:
    """Expressions as a function of values by name."""

    def __init__(self, *expressions: Expr) -> None:
        self._names = symbol_names(*expressions)
        self.needs = set(self._names)
        self._function = compile_function(tuple(map(Symbol, self._names)), expressions)

    def __call__(self, values: Values) -> tuple[Any, ...]:
        return self._function(*map(values.__getitem__, self._names))


formula = lru_cache(maxsize=1024)(Formula)


def evaluate_all(expressions: tuple[Expr, ...], values: Values) -> tuple[Array, ...]:
    return formula(*expressions)(values)


def anywhere(test: Any) -> bool:
    return test if type(test) is bool else bool(np.count_nonzero(test))


def compile_moments(
    forms: ConditionalForms, arguments: tuple[Expr, ...], expressions: tuple[Expr, ...]
) -> Callable[..., tuple[Any, ...]]:
    """`compile_function` for exact moments and their derivatives, in (m, *scalars)."""
    function = compile_function(arguments, expressions)
    if forms.route not in FEWEST:
        return function
    fewest, noise = FEWEST[forms.route], compile_function(arguments[1:], (forms.v.std,))
    resolved = RESOLVED * (forms.v.shape == "gaussian" and not forms.model.sensor.has(exp))

    def moments(m: Array, *scalars: float) -> tuple[Any, ...]:
        if not (std := abs(noise(*scalars)[0])):  # the forms divide by it
            return function(m, *(value or TINY for value in scalars))
        if np.size(m) < fewest:
            return function(m, *scalars)
        rows = interpolate(lambda m: function(m, *scalars), m.ravel(), WIDEST * std, resolved * std)
        return tuple(rows.reshape(-1, *m.shape))

    return moments


class ConditionalValue:
    """A form of one sample, as a new array of the given shape."""

    def __init__(self, forms: ConditionalForms, name: str) -> None:
        self._forms, self._name, form = forms, name, getattr(forms, name)
        is_exact = "taylor" not in name
        self._formula = formula(form, uncancelled(form)) if forms.may_cancel else formula(form)
        self._std = formula(forms.v.std)
        self._fewest = FEWEST.get(forms.route, math.inf) if is_exact else math.inf

    def __call__(self, values: Values, shape: Shape) -> Array:
        std = self._std(values)[0] if self._std.needs <= values.keys() else math.nan
        size = math.prod(shape)
        if size >= self._fewest and _is_only_in_m(values, shape):

            def exact(m: Array) -> list[Array]:
                return [self._in_blocks({**values, "m": m}, m.shape)]

            result = interpolate(exact, values["m"].ravel(), WIDEST * abs(std)).reshape(shape)
        else:
            result = self._in_blocks(values, shape)
        if anywhere(silent := std == 0) and self._forms.without_noise:
            silent = np.broadcast_to(silent, shape)
            limit = getattr(self._forms.without_noise, self._name)
            result[silent] = formula(limit)(_select(values, shape, silent))[0]
        return result

    def _in_blocks(self, values: Values, shape: Shape) -> Array:
        result = np.empty(shape)
        if result.size <= BLOCK:
            self._fill(result, values)
            return result
        flat = {k: np.broadcast_to(v, shape).ravel() for k, v in values.items() if np.ndim(v)}
        for block in blocks(result.size):
            self._fill(result.ravel()[block], {**values, **{k: v[block] for k, v in flat.items()}})
        return result

    def _fill(self, result: Array, values: Values) -> None:
        value, *sizes = self._formula(values)
        result[...] = value
        if sizes and anywhere(lost := sizes[0] > MAX_CANCELLATION * abs(value)):
            lost, size = np.broadcast_arrays(lost, sizes[0], result)[:2]
            (integral,) = self._by_quadrature(_select(values, result.shape, lost))
            # Quadrature has a rounding floor of its own, so it must lie within the formula's error.
            agrees = np.abs(integral - result[lost]) <= ROUNDING * size[lost]
            result[lost] = np.where(agrees, integral, result[lost])

    @cached_property
    def _by_quadrature(self) -> Formula:
        return formula(getattr(self._forms.as_integrals, self._name))


def _is_only_in_m(values: Values, shape: Shape) -> bool:
    return "m" in values and all(
        np.shape(value) == (shape if name == "m" else ()) for name, value in values.items()
    )


def _select(values: Values, shape: Shape, mask: Any) -> Values:
    return {k: np.broadcast_to(v, shape)[mask] if np.ndim(v) else v for k, v in values.items()}
