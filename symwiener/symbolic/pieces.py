"""A sensor as smooth pieces between symbolic edges."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cmp_to_key, lru_cache
from itertools import count, pairwise

from sympy import (
    Abs,
    Dummy,
    Expr,
    Ge,
    Integer,
    Max,
    Min,
    Piecewise,
    S,
    floor,
    oo,
    postorder_traversal,
    sign,
)
from sympy.core.function import Application
from sympy.core.relational import Relational

from symwiener.errors import SymwienerError
from symwiener.model.sensors import Block, deadzone, quantize, relu, sat
from symwiener.model.symbols import x
from symwiener.symbolic.crossings import Case, NoFormula, Region, Undecided, above, bounds

# A fixed index keeps the symbol equal to itself in another process.
CELL = Dummy("n", dummy_index=1)

MAX_CASES = 128
MAX_QUESTIONS = 12  # on the way to any one case
MAX_LINEAR_LEVELS = 18  # a quantiser with more is cheaper as a lattice
MAX_LEVELS = 300  # where a curved argument leaves no lattice

Interval = tuple[Expr, Expr, Expr]  # lower edge, upper edge, formula


@dataclass(frozen=True)
class Lattice:
    """The cells of a quantiser: cell n starts at origin + n step, and step is positive."""

    origin: Expr
    step: Expr


@dataclass(frozen=True)
class Pieces:
    """Ascending edges, and one more formula in x than there are edges.

    With a lattice, a formula may hold CELL, the number of the cell in which x lies.
    """

    edges: tuple[Expr, ...]
    formulas: tuple[Expr, ...]
    lattice: Lattice | None = None

    def intervals(self) -> list[Interval]:
        limits = pairwise((-oo, *self.edges, oo))
        return [(*ends, formula) for ends, formula in zip(limits, self.formulas, strict=True)]


@dataclass(frozen=True, eq=False)
class _Switch:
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


def conditions(sensor: Expr) -> tuple[Expr, ...]:
    """The expressions that must be non-negative for the sensor to make sense."""
    nodes = sorted(sensor.atoms(Block), key=Expr.sort_key)
    return tuple(c for node in nodes for c in node.conditions())


@lru_cache(maxsize=256)
def split(sensor: Expr) -> Pieces:
    """The sensor's pieces, right for every valid value of its parameters.

    Where the parameters decide the order of the edges, edges and formulas are Piecewise in them.
    """
    steps = tuple(node.args[1].expand() for node in sensor.atoms(quantize))
    case = Case(tuple(c.expand().primitive()[1] for c in conditions(sensor)), steps)
    return _split_cases(sensor.replace(quantize, quantize.formula), case, count())


def _split_cases(sensor: Expr, case: Case, tally: Iterator[int], depth: int = 0) -> Pieces:
    """Split, and start again with both answers to any question that the case leaves open."""
    if depth > MAX_QUESTIONS or next(tally) > 2 * MAX_CASES:
        raise SymwienerError(
            "the sensor's thresholds can lie in too many orders (the limit is five free ones); "
            "give some of them numbers"
        )
    try:
        return _join(list(_cut(sensor, -oo, oo, case)), case)
    except Undecided as question:
        value = question.args[0]
    first, second = (_split_cases(sensor, c, tally, depth + 1) for c in case.branches(value))
    return _either(Ge(value, 0), first, second)


def _cut(expr: Expr, lower: Expr, upper: Expr, case: Case) -> Iterator[Interval]:
    """Settle the innermost switches on each part where none of them flips, and go on outwards."""
    switches = _innermost(expr, lower, upper, case)
    if not switches:
        yield lower, upper, expr
        return
    holds: dict[_Switch, list[bool]] = {}
    flips: list[tuple[Expr, _Switch, int]] = []
    for switch, regions in switches.items():
        holds[switch] = []
        for i, region in enumerate(regions):
            ahead = [root for root in region.roots if case.precedes(lower, root)]
            holds[switch].append(region.holds_far_right ^ (len(ahead) % 2 == 1))
            flips += [(root, switch, i) for root in ahead if case.precedes(root, upper)]
    order = cmp_to_key(lambda a, b: -case.precedes(a, b))
    flips.sort(key=lambda flip: order(flip[0]))

    def settled() -> Expr:
        return expr.xreplace({s.node: s.values[sum(tests)] for s, tests in holds.items()})

    for root, switch, i in flips:
        if lower != root:
            yield from _cut(settled(), lower, root, case)
        lower, holds[switch][i] = root, not holds[switch][i]
    if lower != upper:
        yield from _cut(settled(), lower, upper, case)


def _innermost(expr: Expr, lower: Expr, upper: Expr, case: Case) -> dict[_Switch, list[Region]]:
    """The switches that can be located and hold no other such. A quantiser waits for the rest."""
    found: dict[_Switch, list[Region]] = {}
    for switch in _switches(expr, lower, upper):
        if found and isinstance(switch.node, floor):
            break
        if switch.node.atoms(Application).isdisjoint(other.node for other in found):
            with suppress(NoFormula):
                found[switch] = switch.regions(case)
    return found


def _switches(expr: Expr, lower: Expr, upper: Expr) -> Iterator[_Switch]:
    nodes = [node for node in postorder_traversal(expr) if node.args]
    for node in nodes:
        if branches := _branches(node):
            test, strict, then, otherwise = branches
            yield _Switch(node, (test,), strict, (otherwise, then))
    for node in nodes:
        if isinstance(node, floor) and (levels := _levels(node.args[0], lower, upper)):
            tests = tuple(node.args[0] - level for level in levels[1:])
            yield _Switch(node, tests, False, tuple(map(Integer, levels)))


def _branches(node: Expr) -> tuple[Expr, bool | None, Expr, Expr] | None:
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


def _join(intervals: list[Interval], case: Case) -> Pieces:
    """Merge equal neighbours, and name the lattice of what is still quantised."""
    edges = [a[1] for a, b in pairwise(intervals) if a[2] != b[2]]
    formulas = [intervals[0][2], *(b[2] for a, b in pairwise(intervals) if a[2] != b[2])]
    for formula in formulas:
        _refuse_hidden_jumps(formula)
    numbers, lattice = _cells(formulas, case)
    return Pieces(tuple(edges), tuple(f.xreplace(numbers) for f in formulas), lattice)


def _cells(formulas: list[Expr], case: Case) -> tuple[dict[Expr, Expr], Lattice | None]:
    """Each floor that is left in terms of CELL, and the one lattice on which they all jump."""
    floors = {node for f in formulas for node in f.atoms(floor) if node.has(x)}
    lattice, numbers = None, {}
    for node in sorted(floors, key=Expr.sort_key):
        line = node.args[0].as_poly(x)
        if line is None or line.degree() != 1:
            raise _unlocated(node)
        slope, start = line.all_coeffs()
        if (direction := case.sign(slope)) == 0:
            numbers[node] = floor(start)
            continue
        lattice = lattice or Lattice(-start / slope, direction / slope)
        at_origin = (start + slope * lattice.origin).expand()
        if not ((slope * lattice.step - direction).expand().is_zero and (at_origin % 1).is_zero):
            raise _unlocated(*floors)
        numbers[node] = at_origin + (CELL if direction > 0 else -CELL - 1)
    return numbers, lattice


def _refuse_hidden_jumps(formula: Expr) -> None:
    """Quadrature finds a kink by itself, but a derivative would miss a jump."""
    for node in formula.atoms(sign, Piecewise):
        if _branches(node):
            raise _unlocated(node)


def _unlocated(*nodes: Expr) -> SymwienerError:
    return SymwienerError(
        f"there is no formula for where {' and '.join(map(str, nodes))} jumps; "
        f"quantise a linear argument, or limit the quantiser to {MAX_LEVELS} numeric levels with "
        "sat, or write the sensor as a Piecewise in x itself"
    )


def _either(condition: Relational, first: Pieces, second: Pieces) -> Pieces:
    """One set of pieces for two cases. The shorter is padded with empty pieces."""

    def choose(a: Expr, b: Expr) -> Expr:
        return a if a == b else Piecewise((a, condition), (b, True), evaluate=False)

    def merge(a: tuple[Expr, ...], b: tuple[Expr, ...]) -> tuple[Expr, ...]:
        size = max(len(a), len(b))
        a, b = ((*v, *(v[-1:] or (S.Zero,)) * (size - len(v))) for v in (a, b))
        return tuple(map(choose, a, b))

    a, b = first.lattice, second.lattice
    lattice = Lattice(choose(a.origin, b.origin), choose(a.step, b.step)) if a and b else a or b
    return Pieces(merge(first.edges, second.edges), merge(first.formulas, second.formulas), lattice)
