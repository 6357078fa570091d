"""Whether a sensor is defined on the whole real line, all of which its noisy argument can reach.

This is a search for a point where a root, a logarithm or a division fails, and no proof that there
is none. A sensor with parameters passes if it is defined for one of several trial values.
"""

import math
import operator
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sympy import Basic, Expr, Piecewise, Rational, S, Symbol, cos, log, tan

from symwiener.errors import SymwienerError
from symwiener.model.grammar import substitute
from symwiener.model.sensors import Nonlinearity
from symwiener.model.symbols import x

_POSITIVE = [digit * 10.0**power for power in range(-6, 10) for digit in (1, 1.5, 2, 3, 5, 7)]
GRID = sorted([0.0, *_POSITIVE, *(-point for point in _POSITIVE)])
TRIALS = (1, -1, 10, 0.01, -10, 1, 1, 1)  # the scale of the parameters; the last have mixed signs
DIPS = 3  # of a divisor towards zero that are followed down
VANISHES = 1e-12  # relative to the neighbours on the grid

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow": math.pow,
    "Abs": abs,
    "Min": min,
    "Max": max,
    "sign": lambda z: (z > 0) - (z < 0),
    "And": lambda *parts: all(parts),
    "Or": lambda *parts: any(parts),
    "Not": operator.not_,
    "ITE": lambda condition, yes, no: yes if condition else no,
    "StrictLessThan": operator.lt,
    "LessThan": operator.le,
    "StrictGreaterThan": operator.gt,
    "GreaterThan": operator.ge,
    "Equality": operator.eq,
    "Unequality": operator.ne,
    "BooleanTrue": lambda: True,
    "BooleanFalse": lambda: False,
    "ExprCondPair": lambda value, condition: (value, condition),
    "Piecewise": lambda *cases: next((value for value, holds in cases if holds), math.nan),
}

Guards = tuple[tuple[Basic, bool], ...]  # conditions, each with the truth that it must have


class Risk(NamedTuple):
    """A quantity that must avoid some values, wherever the guards select it."""

    quantity: Expr
    guards: Guards
    may_be_negative: bool = False
    may_be_zero: bool = False


@lru_cache(maxsize=256)
def check_domain(sensor: Expr) -> None:
    if not (risks := list(dict.fromkeys(_risks(sensor, ())))):
        return
    symbols = sorted(sensor.free_symbols - {x}, key=str)
    failures = []
    for trial, scale in enumerate(TRIALS if symbols else TRIALS[:1]):
        draw = random.Random(trial)
        signs = (1, -1) if trial and scale == 1 else (1,)
        values = {s: scale * draw.choice(signs) * draw.randint(60, 140) / 100 for s in symbols}
        grid = _Table(GRID, values)
        found = (point for risk in risks if (point := _failure(risk, grid)) is not None)
        failures.append(next(found, None))
        if failures[-1] is None:
            return
    place = "for some x" if symbols else f"at x = {failures[0]:.4g}"
    raise SymwienerError(
        f"it is not defined {place}, but its argument can take any real value; keep roots, "
        "logarithms and divisors away from trouble, as in sqrt(relu(x)) or x/(1 + x**2), or "
        "use a Piecewise that ends with (value, True)"
    )


def _risks(expr: Basic, guards: Guards) -> Iterator[Risk]:
    if isinstance(expr, Piecewise):
        for value, condition in expr.args:
            yield from _risks(condition, guards)
            yield from _risks(value, (*guards, (condition, True)))
            guards += ((condition, False),)
        if condition is not S.true:
            yield Risk(S.NegativeOne, guards)  # fails wherever no case applies
        return
    for arg in expr.args:
        yield from _risks(arg, guards)
    if isinstance(expr, log) and expr.has(x):
        yield Risk(expr.args[0], guards)
    elif isinstance(expr, tan) and expr.has(x):
        yield Risk(cos(expr.args[0]), guards, may_be_negative=True)
    elif expr.is_Pow and expr.has(x):
        is_divisor = bool(expr.exp.is_number and expr.exp < 0)
        if is_divisor or not expr.exp.is_Integer:
            yield Risk(expr.base, guards, expr.exp.is_Integer, may_be_zero=not is_divisor)


class _Table:
    """Expressions at some values of x, in floats. What cannot be computed is NaN."""

    def __init__(self, points: Sequence[float], values: Mapping[Symbol, float]) -> None:
        self.points, self.values = points, values
        self._known: dict[Basic, Sequence[Any]] = {x: points}

    def __getitem__(self, expr: Basic) -> Sequence[Any]:
        if expr not in self._known:
            self._known[expr] = self._column(expr)
        return self._known[expr]

    def guarded(self, risk: Risk) -> list[float]:
        column = list(self[risk.quantity])
        for condition, wanted in risk.guards:
            holds = zip(column, self[condition], strict=True)
            column = [value if bool(truth) == wanted else math.nan for value, truth in holds]
        return column

    def _column(self, expr: Basic) -> Sequence[Any]:
        if isinstance(expr, Nonlinearity):
            return self[expr.definition()]
        if expr.is_Atom and isinstance(expr, Expr):
            return [float(self.values.get(expr, expr))] * len(self.points)
        name = type(expr).__name__
        operation = _OPERATIONS.get(name) or getattr(math, name)
        rows = zip(self.points, *(self[arg] for arg in expr.args), strict=True)
        return [_attempt(operation, row[1:]) for row in rows]


def _attempt(operation: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return operation(*arguments)
    except (ArithmeticError, ValueError):
        return math.nan


def _failure(risk: Risk, grid: _Table) -> float | None:
    """A value of x at which the quantity has a value that it must avoid."""
    column = grid.guarded(risk)
    outwards = sorted(zip(GRID, column, strict=True), key=lambda pair: abs(abs(pair[0]) - 1))
    if not risk.may_be_negative and (negative := [p for p, value in outwards if value < 0]):
        return negative[0]
    zeros = [point for point, value in outwards if value == 0 and not risk.may_be_zero]
    if zeros and _is_exact_zero(risk.quantity, {**grid.values, x: zeros[0]}):
        return zeros[0]
    sizes = [abs(value) for value in column]
    dips = [
        (low, high, min(before, after))
        for low, high, before, size, after in zip(
            GRID, GRID[2:], sizes, sizes[1:], sizes[2:], strict=False
        )
        if before >= size <= after and size < 0.99 * max(before, after) and min(before, after) > 0
    ]
    for low, high, rim in sorted(dips, key=lambda dip: abs(dip[0]))[:DIPS]:
        point, least = _lowest(risk, grid, low, high)
        if least < (-VANISHES if risk.may_be_zero else VANISHES) * rim:
            return point
    return None


def _is_exact_zero(quantity: Expr, point: Mapping[Symbol, float]) -> bool:
    """Floats also give zero by rounding, as they do for 1 - tanh(20)."""
    exact = {symbol.name: Rational(f"{value:.12g}") for symbol, value in point.items()}
    try:
        return substitute(quantity, exact, "sensor") in (0, 0.0)
    except SymwienerError:  # a number too small to write out
        return False


def _lowest(risk: Risk, grid: _Table, low: float, high: float) -> tuple[float, float]:
    """Where the quantity comes nearest to failing between two points, and its value there."""
    least, point = math.inf, low
    for _ in range(26):
        step = (high - low) / 8
        table = _Table([low + k * step for k in range(9)], grid.values)
        pairs = zip(table.guarded(risk), table.points, strict=True)
        found = [(abs(v) if risk.may_be_negative else v, p) for v, p in pairs if not math.isnan(v)]
        least, point = min([(least, point), *found])
        low, high = point - step, point + step
    return point, least
