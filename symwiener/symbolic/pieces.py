"""A sensor as smooth pieces between symbolic edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cmp_to_key, lru_cache
from itertools import count, pairwise

from sympy import (
    Dummy,
    Expr,
    Ge,
    Piecewise,
    S,
    floor,
    oo,
    sign,
)
from sympy.core.relational import Relational

from symwiener.errors import SymwienerError
from symwiener.model.sensors import Bend, Nonlinearity, quantize
from symwiener.model.symbols import x
from symwiener.symbolic.crossings import Case, Undecided
from symwiener.symbolic.switches import MAX_LEVELS, Branching, branches, innermost

# A fixed index keeps the symbol equal to itself in another process.
CELL = Dummy("n", dummy_index=1)

MAX_CASES = 128
MAX_QUESTIONS = 12  # on the way to any one case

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


def conditions(sensor: Expr) -> tuple[Expr, ...]:
    """The expressions that must be non-negative for the sensor to make sense."""
    nodes = sorted(sensor.atoms(Nonlinearity), key=Expr.sort_key)
    return tuple(c for node in nodes for c in node.conditions())


@lru_cache(maxsize=256)
def split(sensor: Expr) -> Pieces:
    """The sensor's pieces, right for every valid value of its parameters.

    Where the parameters decide the order of the edges, edges and formulas are Piecewise in them.
    """
    steps = tuple(node.args[1].expand() for node in sensor.atoms(quantize))
    case = Case(tuple(c.expand().primitive()[1] for c in conditions(sensor)), steps)
    written = sensor.replace(
        lambda node: isinstance(node, Bend | quantize), Nonlinearity.definition
    )
    return _split_cases(written, case, count())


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
    switches = innermost(expr, lower, upper, case)
    if not switches:
        yield lower, upper, expr
        return
    holds: dict[Branching, list[bool]] = {}
    flips: list[tuple[Expr, Branching, int]] = []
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
        if branches(node):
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
