"""Expressions in the parameters as numbers, with their derivatives."""

from collections.abc import Sequence

import numpy as np
import sympy as sp

from symwiener.forms.compile import compile_function
from symwiener.numeric.arrays import Array
from symwiener.symbolic.calculus import derivative


class Coefficients:
    """Expressions as a function of θ: a row of their values, and below it ∂/∂θ."""

    def __init__(self, symbols: Sequence[sp.Symbol], expressions: Sequence[sp.Expr]) -> None:
        self.expressions, row = tuple(expressions), {s: k for k, s in enumerate(symbols, 1)}
        self._constants = np.zeros((1 + len(symbols), len(expressions)))
        varying = {}
        for column, value in enumerate(expressions):
            slopes = {row[symbol]: derivative(value, symbol) for symbol in value.free_symbols}
            for place, entry in {0: value, **slopes}.items():
                if entry.is_number:
                    self._constants[place, column] = entry
                else:
                    varying[place * len(expressions) + column] = entry
        self._places = np.array(sorted(varying), dtype=int)
        self._evaluate = compile_function(tuple(symbols), tuple(varying[k] for k in self._places))
        self.is_affine = bool((self._places < len(expressions)).all())

    def __call__(self, theta: Array) -> Array:
        table = self._constants.copy()
        table.put(self._places, self._evaluate(*theta))
        return table
