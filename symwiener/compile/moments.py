"""Exact moments at many values of m, in which the noise makes them smooth."""

from collections.abc import Callable
from typing import Any

from sympy import Expr, exp

from symwiener.compile.emit import compile_function
from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import is_array
from symwiener.numeric.interpolation import interpolate
from symwiener.symbolic.conditional import ConditionalForms

# By route, the samples from which it pays to interpolate.
FEWEST = {
    "quadrature": 72,
    "lattice sum": 200,
    "partial moments": 3000,
    "Gaussian identities": 3000,
}
WIDEST = 40  # panel, in σᵥ: the noise still carries any feature of the sensor to some node
RESOLVED = 3  # on a panel of this many σᵥ, Gaussian noise resolves all but exponential growth
TINY = 1e-30


def compile_moments(
    forms: ConditionalForms, arguments: tuple[Expr, ...], expressions: tuple[Expr, ...]
) -> Callable[..., tuple[Any, ...]]:
    """`compile_function` for exact moments and their derivatives, in (m, *scalars).

    A result is accurate relative to its values nearby, and not where it crosses zero.
    """
    function = compile_function(arguments, expressions)
    if forms.route not in FEWEST:
        return function
    fewest, noise = FEWEST[forms.route], compile_function(arguments[1:], (forms.v.std,))
    resolved = RESOLVED * (forms.v.shape == "gaussian" and not forms.model.sensor.has(exp))

    def moments(m: Array, *scalars: float) -> tuple[Any, ...]:
        if not (std := abs(noise(*scalars)[0])):  # the forms divide by it
            return function(m, *(value or TINY for value in scalars))
        if not is_array(m) or m.size < fewest:
            return function(m, *scalars)
        widths = WIDEST * std, resolved * std
        rows = interpolate(lambda m: function(m, *scalars), m.ravel(), *widths, pointwise=False)
        return tuple(row.reshape(m.shape) if is_array(row) else row for row in rows)

    return moments
