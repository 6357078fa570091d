"""The value of a form, kept right where its formula divides by zero or cancels."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from sympy import Basic, Symbol

from symwiener.forms.compile.emit import Compiled, compile_function
from symwiener.forms.compile.moments import FEWEST, at_many
from symwiener.model.symbols import m
from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import BLOCK, common_shape, flattened, slices, take
from symwiener.symbolic.conditional import ConditionalForms
from symwiener.symbolic.program import outermost
from symwiener.symbolic.rounding import MAX_CANCELLATION, ROUNDING, uncancelled

Values = Sequence[Any]  # floats and float arrays
Shape = tuple[int, ...]


@lru_cache(maxsize=1024)
def symbols_of(*expressions: Basic) -> frozenset[Symbol]:
    """As `free_symbols`, which would walk a shared subexpression each time it occurs."""
    return frozenset(s for s in outermost(expressions, lambda n: n.is_Symbol) if not s.is_Dummy)


def anywhere(test: Any) -> bool:
    return bool(np.count_nonzero(test) if type(test) is np.ndarray else test)


class ConditionalValue:
    """A form of one sample at values for these symbols, as a new array of the given shape."""

    def __init__(self, forms: ConditionalForms, name: str, symbols: tuple[Symbol, ...]) -> None:
        self._forms, self._name, self._symbols = forms, name, symbols
        form, std = getattr(forms, name), forms.v.std
        sizes = [uncancelled(form)] if forms.may_cancel else []
        self._formula = compile_function(symbols, (form, *sizes))
        is_smoothed = forms.route in FEWEST and symbols_of(std) <= set(symbols)
        self._std = compile_function(symbols, (std,)) if is_smoothed else None
        self._is_smooth = is_smoothed and "taylor" not in name and m in symbols

    def __call__(self, values: Values, shape: Shape) -> Array:
        if self._std is None:
            return self._direct(values, shape)
        (std,) = self._std(*values)
        if anywhere(silent := std == 0) and self._forms.without_noise:
            result, silent = self._direct(values, shape), np.broadcast_to(silent, shape)
            result[silent] = self._at(self._without_noise, values, silent)
            return result
        if shape and self._is_smooth:
            at = self._symbols.index(m)
            return at_many(self._row, self._forms.route, values, at, std, pointwise=True)[0]
        return self._direct(values, shape)

    def _row(self, *values: Any) -> list[Array]:
        return [self._direct(values, common_shape(values))]

    def _direct(self, values: Values, shape: Shape) -> Array:
        result = np.empty(shape)
        if result.size <= BLOCK:
            self._fill(result, values)
            return result
        flat = flattened(values, shape)
        for block in slices(result.size):
            self._fill(result.ravel()[block], take(flat, block))
        return result

    def _fill(self, result: Array, values: Values) -> None:
        value, *sizes = self._formula(*values)
        result[...] = value
        if sizes and anywhere(lost := sizes[0] > MAX_CANCELLATION * abs(value)):
            lost, size = np.broadcast_arrays(lost, sizes[0], result)[:2]
            integral = self._at(self._as_integral, values, lost)
            # Quadrature has a rounding floor of its own, so it must lie within the formula's error.
            agrees = np.abs(integral - result[lost]) <= ROUNDING * size[lost]
            result[lost] = np.where(agrees, integral, result[lost])

    @staticmethod
    def _at(function: Compiled, values: Values, mask: Any) -> Any:
        return function(*take(flattened(values, mask.shape), mask.ravel()))[0]

    @cached_property
    def _as_integral(self) -> Compiled:
        return compile_function(self._symbols, (getattr(self._forms.as_integrals, self._name),))

    @cached_property
    def _without_noise(self) -> Compiled:
        return compile_function(self._symbols, (getattr(self._forms.without_noise, self._name),))
