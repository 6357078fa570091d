"""The places where a sensor changes formula: kinks, jumps and the levels of a quantiser."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from sympy import (
    Abs,
    Expr,
    Ge,
    Integer,
    Max,
    Min,
    Piecewise,
    S,
    floor,
    postorder_traversal,
    sign,
)
from sympy.core.function import Application
from sympy.core.relational import Relational

from symwiener.model.sensors import deadzone, relu, sat
from symwiener.model.symbols import x
from symwiener.symbolic.crossings import Case, NoFormula, Region, above, bounds

MAX_LINEAR_LEVELS = 18  # a quantiser with more is cheaper as a lattice
MAX_LEVELS = 300  # where a curved argument leaves no lattice


@dataclass(frozen=True, eq=False)
class Branching:
    """Where k of the tests are positive (or zero, unless strict), the node takes value k."""

    node: Expr
    tests: tuple[Expr, ...]
    strict: bool | None  # None if it makes no difference, as at a kink
    values: tuple[Expr, ...]

    def regions(self, case: Case) -> list[Region]:
        return [
            Region((), not case.precedes(test, S.Zero))
            if self.strict is None and not test.has(x)
            else above(test, S.Zero, bool(self.strict), case)
            for test in self.tests
        ]


def innermost(expr: Expr, lower: Expr, upper: Expr, case: Case) -> dict[Branching, list[Region]]:
    """The switches that can be located and hold no other such. A quantiser waits for the rest."""
    found: dict[Branching, list[Region]] = {}
    for switch in _switches(expr, lower, upper):
        if found and isinstance(switch.node, floor):
            break
        if switch.node.atoms(Application).isdisjoint(other.node for other in found):
            with suppress(NoFormula):
                found[switch] = switch.regions(case)
    return found


def _switches(expr: Expr, lower: Expr, upper: Expr) -> Iterator[Branching]:
    nodes = [node for node in postorder_traversal(expr) if node.args]
    for node in nodes:
        if found := branches(node):
            test, strict, then, otherwise = found
            yield Branching(node, (test,), strict, (otherwise, then))
    for node in nodes:
        if isinstance(node, floor) and (levels := _levels(node.args[0], lower, upper)):
            tests = tuple(node.args[0] - level for level in levels[1:])
            yield Branching(node, tests, False, tuple(map(Integer, levels)))


def branches(node: Expr) -> tuple[Expr, bool | None, Expr, Expr] | None:
    """The first test that a node makes, whether it is strict, and what the node then becomes."""
    z = node.args[0]
    if isinstance(node, Abs | relu):
        return z, None, z, -z if isinstance(node, Abs) else S.Zero
    if isinstance(node, sat):
        return z - node.args[1], None, Min(z, node.args[2], evaluate=False), node.args[1]
    if isinstance(node, deadzone):
        width = node.args[1]
        return z + width, None, Max(z - width, 0, evaluate=False), z + width
    if isinstance(node, sign) and z.has(x):
        return z, True, S.One, Piecewise((0, Ge(z, 0, evaluate=False)), (-1, True))
    if isinstance(node, Max | Min):
        other, *rest = node.args[1:]
        first, second = node.func(z, *rest), node.func(other, *rest)
        return (z - other if isinstance(node, Max) else other - z), None, first, second
    if isinstance(node, Piecewise):
        tests = (test for _, c in node.args for test in postorder_traversal(c))
        for test in tests:
            if isinstance(test, Relational) and test.has(x):
                return _comparison(node, test)
    return None


def _comparison(node: Piecewise, test: Relational) -> tuple[Expr, bool, Expr, Expr]:
    true, false = (node.xreplace({test: value}) for value in (S.true, S.false))
    if test.rel_op in ("==", "!="):
        equal, unequal = (true, false) if test.rel_op == "==" else (false, true)
        tie = Piecewise((equal, Ge(test.lhs, test.rhs, evaluate=False)), (unequal, True))
        return test.lhs - test.rhs, True, unequal, tie
    return test.gts - test.lts, test.rel_op in ("<", ">"), true, false


def _levels(argument: Expr, lower: Expr, upper: Expr) -> range | None:
    """The integers that floor(argument) can take between two edges, if they are few."""
    if not argument.has(x):
        return None
    is_linear = argument.is_polynomial(x) and argument.as_poly(x).degree() == 1
    ends = [argument.xreplace({x: end}).expand() for end in (lower, upper)] if is_linear else []
    ends = ends or bounds(argument, lower, upper)
    if not all(end.is_number and end.is_finite for end in ends):
        return None
    first, last = int(floor(min(ends))), int(floor(max(ends)))
    limit = MAX_LINEAR_LEVELS if is_linear else MAX_LEVELS
    return range(first, last + 1) if last - first < limit else None
