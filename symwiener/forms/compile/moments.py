"""Exact moments at many values of m, in which the noise makes them smooth."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from sympy import Expr, Symbol, exp

from symwiener.forms.compile.emit import SHIFT, compile_function
from symwiener.model.symbols import m
from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import is_array
from symwiener.numeric.interpolation import Smooth, interpolate
from symwiener.numeric.quadrature.ladders import MAX_SHIFT
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.conditional import ConditionalForms

Compiled = Callable[..., Any]
Expressions = tuple[Expr, ...]

# By route, the samples from which it pays to interpolate.
FEWEST = {
    "quadrature": 0,
    "lattice sum": 0,
    "partial moments": 3000,
    "Gaussian identities": 3000,
}
CROWD, SHIFTED_CROWD = 36, 6  # the samples that cost as much as a panel
WIDEST = 40  # panel, in σᵥ: the noise still carries any feature of the sensor to some node
RESOLVED = 3  # on a panel of this many σᵥ, Gaussian noise resolves all but exponential growth
TINY = 1e-30


class Interpolated:
    """Expressions at an array of m and scalars for the other arguments.

    If the forms are one average over Gaussian v, a whole panel needs the sensor only about its
    middle: the other nodes move the density. `shifted` are the expressions that are right then.
    """

    def __init__(
        self,
        forms: ConditionalForms,
        arguments: Expressions,
        shifted: Expressions | None,
        *,
        pointwise: bool,
    ) -> None:
        self._arguments, self._signal, self._pointwise = arguments, arguments.index(m), pointwise
        self._shifted = shifted if forms.is_one_average else None
        self._fewest = FEWEST[forms.route]
        is_resolved = forms.v.is_gaussian and not forms.model.sensor.has(exp)
        self._resolved = RESOLVED if is_resolved and not pointwise else 0
        is_sharp = self._shifted or forms.route in ("partial moments", "lattice sum")
        self._widest = RESOLVED if is_sharp else WIDEST  # where shifts fail, the sensor is sharp

    def suits(self, values: Sequence[Any]) -> bool:
        points = values[self._signal]
        return is_array(points) and points.size >= self._fewest and sum(map(is_array, values)) == 1

    def __call__(self, direct: Compiled, values: Sequence[Any], std: float) -> list[Any]:
        before, (points, *after) = values[: self._signal], values[self._signal :]

        def at_points(points: Array) -> Sequence[Any]:
            return direct(*before, points, *after)

        def at_nodes(middles: Array, offsets: Array) -> Sequence[Any]:
            return at_points(middles + std * offsets)

        def by_shifts(middles: Array, offsets: Array) -> Sequence[Any]:
            return self._with_shifts(*before, middles, *after, offsets)

        known = std, self._resolved, self._pointwise
        find = partial(interpolate, Smooth(at_points, at_nodes, CROWD, *known), self._widest)
        if self._shifted:
            smooth = Smooth(find, by_shifts, SHIFTED_CROWD, *known)
            find = partial(interpolate, smooth, 2 * MAX_SHIFT)
        rows = find(points.ravel())
        return [row.reshape(points.shape) if is_array(row) else row for row in rows]

    @cached_property
    def _with_shifts(self) -> Compiled:
        return compile_function((*self._arguments, SHIFT), self._shifted)


def compile_moments(
    forms: ConditionalForms,
    arguments: Expressions,
    expressions: Expressions,
    shifted: Expressions | None = None,
) -> Compiled:
    """`compile_function` for exact moments and their derivatives, in (m, *scalars).

    A result is accurate relative to its values nearby, and not where it crosses zero.
    """
    function = compile_function(arguments, expressions)
    if forms.route not in FEWEST:
        return function
    noise = compile_function(arguments, (forms.v.std,))
    many = Interpolated(forms, arguments, shifted, pointwise=False)

    def moments(*values: Any) -> Sequence[Any]:
        if not (std := abs(noise(*values)[0])):  # the forms divide by it
            return function(values[0], *(value or TINY for value in values[1:]))
        return many(function, values, std) if many.suits(values) else function(*values)

    return moments


def compile_jets(
    forms: ConditionalForms,
    arguments: Expressions,
    names: Sequence[str],
    variables: Sequence[Symbol],
) -> Compiled:
    """Each of these moments, followed by its derivative in each variable: none, or m and more."""
    expressions, shifted = [], []
    for name in names:
        slopes = {variable: forms.slope(name, variable) for variable in variables}
        expressions += [getattr(forms, name), *slopes.values()]
        # A node at middle + σᵥ × shift moves with σᵥ, and the derivative must leave that out.
        drifts = (SHIFT * derivative(forms.v.std, one) * slopes[m] for one in variables)
        shifted += [getattr(forms, name), *map(Expr.__sub__, slopes.values(), drifts)]
    return compile_moments(forms, arguments, tuple(expressions), tuple(shifted))
