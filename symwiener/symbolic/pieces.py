"""A sensor as smooth pieces between symbolic edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cmp_to_key, lru_cache
from itertools import count, pairwise

from sympy import (
    Abs,
    Dummy,
    Expr,
    Ge,
    Max,
    Min,
    Piecewise,
    S,
    ceiling,
    floor,
    oo,
    postorder_traversal,
    sign,
)
from sympy.core.relational import Relational

from symwiener.errors import SymwienerError
from symwiener.model.sensors import Block, deadzone, quantize, relu, sat
from symwiener.model.symbols import x
from symwiener.symbolic.crossings import INCREASING, Case, NoFormula, Region, Undecided, above

# A fixed index keeps the symbol equal to itself in another process.
CELL = Dummy("n", dummy_index=1)

MAX_CASES = 128
MAX_QUESTIONS = 12  # on the way to any one case
MAX_LISTED_LEVELS = 17  # a quantiser with more is cheaper as a lattice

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


@dataclass(frozen=True)
class _Switch:
    """The expression is `then` where test > 0 (or >= 0), and `otherwise` elsewhere."""

    test: Expr
    strict: bool | None  # None if the two agree where test = 0
    then: Expr
    otherwise: Expr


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
    """Settle one switch at a time, innermost first, on the parts where it does not flip."""
    for switch in _switches(expr, lower, upper):
        try:
            if switch.strict is None and not switch.test.has(x):
                region = Region((), not case.precedes(switch.test, S.Zero))
            else:
                region = above(switch.test, S.Zero, bool(switch.strict), case)
        except NoFormula:
            continue
        before = sum(not case.precedes(lower, root) for root in region.roots)
        roots = sorted(region.roots, key=cmp_to_key(lambda a, b: -case.precedes(a, b)))[before:]
        inside = [root for root in roots if case.precedes(root, upper)]
        holds = region.holds_far_right == (len(roots) % 2 == 0)
        for ends in pairwise((lower, *inside, upper)):
            if ends[0] != ends[1]:
                yield from _cut(switch.then if holds else switch.otherwise, *ends, case)
            holds = not holds
        return
    yield lower, upper, expr


def _switches(expr: Expr, lower: Expr, upper: Expr) -> Iterator[_Switch]:
    nodes = [node for node in postorder_traversal(expr) if node.args]
    for node in nodes:
        if branches := _branches(node):
            test, strict, *values = branches
            yield _Switch(test, strict, *(expr.xreplace({node: value}) for value in values))
    for node in nodes:
        if isinstance(node, floor) and (levels := _levels(node.args[0], lower, upper)):
            # The largest of the levels that the argument has reached.
            steps = Piecewise(*((n, node.args[0] >= n) for n in levels[:0:-1]), (levels[0], True))
            listed = expr.xreplace({node: steps})
            yield _Switch(S.One, False, listed, listed)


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
    """The few integers that floor(argument) can take between two edges."""
    ends = _range(argument, lower, upper)
    if ends is None or not all(end.is_number and end.is_finite for end in ends):
        return None
    first, last = int(floor(min(ends))), int(ceiling(max(ends)))
    return range(first, max(last, first + 1)) if last - first <= MAX_LISTED_LEVELS else None


def _range(expr: Expr, lower: Expr, upper: Expr) -> list[Expr] | None:
    """The values at both edges, if expr is plainly monotone."""
    if expr == x:
        return [lower, upper]
    varying = [arg for arg in expr.args if arg.has(x)]
    odd_power = expr.is_Pow and expr.exp.is_odd and expr.exp.is_positive
    monotone = expr.is_Add or expr.is_Mul or odd_power or expr.func in INCREASING
    if len(varying) != 1 or not monotone:
        return None
    ends = _range(varying[0], lower, upper)
    return ends and [expr.xreplace({varying[0]: end}).expand() for end in ends]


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
        "use one quantiser of a linear argument, or write the sensor as a Piecewise in x itself"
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
