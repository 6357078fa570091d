"""The value of a form, kept right where its formula divides by zero or cancels."""

from collections.abc import Mapping
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from sympy import Abs, Add, Basic, Expr, Function, Mul, Piecewise, Symbol

from symwiener.compile.emit import compile_function
from symwiener.numeric.arrays import Array
from symwiener.symbolic.conditional import ConditionalForms
from symwiener.symbolic.program import outermost

Values = Mapping[str, Array]

MAX_CANCELLATION = 2e4  # times the machine precision leaves eleven digits
ROUNDING = 32 * np.finfo(float).eps  # a generous bound on the error, relative to the terms


@lru_cache(maxsize=1024)
def symbol_names(*expressions: Basic) -> tuple[str, ...]:
    """As `free_symbols`, which would walk a shared subexpression each time it occurs."""
    symbols = outermost(expressions, lambda node: node.is_Symbol)
    return tuple(sorted(symbol.name for symbol in symbols if not symbol.is_Dummy))


def evaluate_all(expressions: tuple[Expr, ...], values: Values) -> tuple[Array, ...]:
    names = symbol_names(*expressions)
    return compile_function(tuple(map(Symbol, names)), expressions)(*(values[n] for n in names))


def evaluate(expr: Expr, values: Values) -> Array:
    return evaluate_all((expr,), values)[0]


def evaluate_conditional(
    forms: ConditionalForms, name: str, values: Values, shape: tuple[int, ...]
) -> Array:
    """A form of one sample, as a new array of the given shape."""
    form = getattr(forms, name)
    if forms.as_integrals is None:
        result = np.full(shape, evaluate(form, values), dtype=float)
    else:
        value, size = evaluate_all((form, _uncancelled(form)), values)
        result, size = np.full(shape, value, dtype=float), np.broadcast_to(size, shape)
        if np.count_nonzero(lost := size > MAX_CANCELLATION * np.abs(result)):
            integral = evaluate(getattr(forms.as_integrals, name), _select(values, lost))
            # Quadrature has a rounding floor of its own, so it must lie within the formula's error.
            agrees = np.abs(integral - result[lost]) <= ROUNDING * size[lost]
            result[lost] = np.where(agrees, integral, result[lost])
    variance = forms.model.v.var
    if forms.without_noise and values.keys() >= set(symbol_names(variance)):
        silent = np.broadcast_to(evaluate(variance, values) == 0, shape)
        if np.count_nonzero(silent):
            result[silent] = evaluate(getattr(forms.without_noise, name), _select(values, silent))
    return result


def _select(values: Values, mask: NDArray[np.bool_]) -> Values:
    return {k: np.broadcast_to(v, mask.shape)[mask] if v.ndim else v for k, v in values.items()}


@lru_cache(maxsize=256)
def _uncancelled(form: Expr) -> Expr:
    """The size that the form would have if none of its terms cancelled. Rounding scales with it."""

    @cache
    def is_rounded(node: Basic) -> bool:
        is_function = isinstance(node, Function) and not isinstance(node, Piecewise)
        return is_function or any(map(is_rounded, node.args))

    @cache
    def size(node: Expr) -> Expr:
        if node.is_Number:
            return abs(node)
        if is_rounded(node) and isinstance(node, Add | Mul):
            return node.func(*map(size, node.args), evaluate=False)
        plain = Abs(node, evaluate=False)
        if is_rounded(node) and node.is_Pow and node.base.is_Add:
            if node.exp.is_positive:
                return size(node.base) ** node.exp
            return Mul(plain, size(node.base), 1 / Abs(node.base, evaluate=False), evaluate=False)
        return plain

    return size(form)
