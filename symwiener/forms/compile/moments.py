"""Exact moments at many values of m, in which the noise makes them smooth."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from sympy import Expr, Symbol

from symwiener.forms.compile.emit import compile_function
from symwiener.model.symbols import m
from symwiener.numeric.batches import is_array
from symwiener.numeric.interpolation import interpolate
from symwiener.symbolic.conditional import ConditionalForms

Compiled = Callable[..., Any]
Expressions = tuple[Expr, ...]

# By route, the samples from which it pays to interpolate.
FEWEST = {
    "quadrature": 100,
    "lattice sum": 100,
    "partial moments": 10_000,
    "elementary identities": inf,
}
WIDEST = 6  # panel, in σᵥ: its nodes are closer than any feature that the noise leaves
TINY = 1e-30


def at_many(
    function: Compiled, route: str, values: Sequence[Any], at: int, std: Any, *, pointwise: bool
) -> Sequence[Any]:
    """function(*values), interpolated in m = values[at] if that is the only array, and long."""
    points = values[at]
    if not (sum(map(is_array, values)) == is_array(points) == 1 and points.size >= FEWEST[route]):
        return function(*values)
    table = interpolate(
        lambda nodes: function(*values[:at], nodes, *values[at + 1 :]),
        points.ravel(),
        WIDEST * abs(std),
        pointwise=pointwise,
    )
    return list(table.reshape(-1, *points.shape))


def compile_moments(
    forms: ConditionalForms, arguments: Expressions, expressions: Expressions
) -> Compiled:
    """`compile_function` for exact moments and their derivatives, in (m, *scalars).

    A result is accurate relative to its values nearby, and not where it crosses zero.
    """
    function = compile_function(arguments, expressions)
    if forms.route not in FEWEST:
        return function
    noise = compile_function(arguments, (forms.v.std,))

    def moments(*values: Any) -> Sequence[Any]:
        if not (std := noise(*values)[0]):  # the forms divide by it
            return function(values[0], *(value or TINY for value in values[1:]))
        return at_many(function, forms.route, values, arguments.index(m), std, pointwise=False)

    return moments


def compile_jets(
    forms: ConditionalForms,
    arguments: Expressions,
    names: Sequence[str],
    variables: Sequence[Symbol],
) -> Compiled:
    """Each of these moments, followed by its derivative in each variable: none, or m and more."""
    expressions = []
    for name in names:
        expressions += [getattr(forms, name), *(forms.slope(name, one) for one in variables)]
    return compile_moments(forms, arguments, tuple(expressions))
