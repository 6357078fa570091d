"""Expressions as a straight-line program, for NumPy and for export: each shared part once."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from itertools import chain
from typing import Any

from sympy import Basic, Expr, Integral, Mul, Piecewise, S, Sum, erf, tanh
from sympy.core.function import AppliedUndef

from symwiener.errors import SymwienerError
from symwiener.model.sensors import Block
from symwiener.model.symbols import m, x

DIFFERENCES = {tanh: "tanh_difference", erf: "erf_difference"}
MAX_MULTIPLIED_POWER = 1024


class Program(ABC):
    """Steps in order, as {(operation, *operands): name}. No name in it comes from the user.

    An operation is "+", "*", "/", "sqrt", "pow", "where", one of DIFFERENCES, or the name of a
    SymPy class. An operand is an input (a0, …), a step (t0, …), or the `repr` of a float or a bool.
    """

    def __init__(self, arguments: Sequence[Expr], expressions: Sequence[Expr]) -> None:
        self.inputs = [f"a{i}" for i in range(len(arguments))]
        self.names: dict[Basic, str] = dict(zip(arguments, self.inputs, strict=True))
        self.steps: dict[tuple[str, ...], str] = {}
        # Steps on the signal, which is usually an array. Scalars are combined before they meet it.
        self.varying = {name for a, name in self.names.items() if a in (m, x) or a.is_Dummy}
        self.results = [self.name(expr) for expr in expressions]

    @abstractmethod
    def loop(self, node: Integral | Sum) -> str:
        """Add the steps of an integral or a sum, and name the result."""

    @abstractmethod
    def numerical(self, node: AppliedUndef) -> str:
        """The same for an average that is known only numerically."""

    def step(self, operation: str, *operands: str) -> str:
        name = self.steps.setdefault((operation, *operands), f"t{len(self.steps)}")
        if self.varying.intersection(operands):
            self.varying.add(name)
        return name

    def name(self, node: Basic) -> str:
        if node not in self.names:
            self.names[node] = self._emit(node)
        return self.names[node]

    def _emit(self, node: Any) -> str:
        if node is S.true or node is S.false:
            return str(bool(node))
        if node.is_Symbol:
            raise SymwienerError(f"there is no value for {node}")
        if isinstance(node, Integral | Sum):
            return self.loop(node)
        if isinstance(node, AppliedUndef):
            return self.numerical(node)
        if node.is_number and not node.has(Integral, Sum):
            value = complex(node.evalf(20))
            return repr(math.nan if value.imag else value.real)
        if node.is_Add:
            return self._sum(node.args)
        if node.is_Mul or node.is_Pow:
            return self._product(Mul.make_args(node))
        if isinstance(node, Block):
            return self.name(node.definition())
        if isinstance(node, Piecewise):
            return self._choice(node)
        kind, operands = type(node).__name__, [self.name(arg) for arg in node.args]
        if kind in ("re", "im"):  # SymPy's, for it does not know that every symbol is real
            return operands[0] if kind == "re" else "0.0"
        if kind == "Clip":
            return self.step("Min", self.step("Max", *operands[:2]), operands[2])
        if kind in ("Max", "Min", "And", "Or"):
            return self._fold(kind, operands)
        return self.step(kind, *operands)

    def _choice(self, node: Piecewise) -> str:
        result = "nan"
        for value, test in reversed(node.args):
            if test is S.true:
                result = self.name(value)
            else:
                result = self.step("where", self.name(test), self.name(value), result)
        return result

    def _fold(self, operation: str, operands: Iterable[str]) -> str:
        ordered = sorted(operands, key=self.varying.__contains__)
        return reduce(partial(self.step, operation), ordered)

    def _product(self, factors: Sequence[Expr]) -> str:
        above: list[list[str]] = []
        below: list[list[str]] = []
        for factor in factors:
            base, exponent = factor.args if factor.is_Pow else (factor, S.One)
            if factor.is_number or not factor.is_Pow or factor in self.names:
                above.append([self.name(factor)])
            else:
                side = below if exponent.is_Rational and exponent.is_negative else above
                power = -exponent if side is below else exponent
                is_short = power in (2, 3) and not base.is_Symbol
                side.append(
                    [self.name(base)] * int(power) if is_short else [self._power(base, power)]
                )
        if not below:
            return self._fold("*", [self._fold("*", group) for group in above] or ["1.0"])
        # As (a/b)(a/b): in a tail, a² and b² underflow long before their ratio does.
        tops, bottoms = (
            sorted(chain(*side), key=self.varying.__contains__) for side in (above, below)
        )
        ratios = []
        while tops and bottoms:
            ratios.append(self.step("/", tops.pop(), bottoms.pop()))
        return reduce(partial(self.step, "/"), bottoms, self._fold("*", tops + ratios or ["1.0"]))

    def _power(self, base: Expr, exponent: Expr) -> str:
        if exponent.is_Rational and exponent.q <= 2 and exponent.p <= MAX_MULTIPLIED_POWER:
            root = self.name(base) if exponent.q == 1 else self.step("sqrt", self.name(base))
            return self._multiplied(root, exponent.p)
        return self.step("pow", self.name(base), self.name(exponent))

    def _multiplied(self, base: str, power: int) -> str:
        if power == 1:
            return base
        half = self._multiplied(base, power // 2)
        square = self.step("*", half, half)
        return self.step("*", square, base) if power % 2 else square

    def _sum(self, terms: Sequence[Expr]) -> str:
        """Horner's rule in the signal."""
        signal = m if m in self.names else x
        by_power = defaultdict(list)
        for term in terms:
            factors = (term,) if term in self.names else Mul.make_args(term)
            powers = [f for f in factors if signal in self.names and _degree(f, signal)]
            rest = [f for f in factors if f not in powers]
            by_power[sum(_degree(f, signal) for f in powers)].append(rest)
        result, previous = "", 0
        for power in sorted({0, *by_power}, reverse=True):
            addends = self._addends(by_power[power])
            if result:
                factor = self._multiplied(self.name(signal), previous - power)
                addends.append(factor if result == "1.0" else self.step("*", result, factor))
            result, previous = self._fold("+", addends), power
        return result

    def _addends(self, products: list[list[Expr]]) -> list[str]:
        """The terms of a sum. c tanh(a) - c tanh(b) is one term, which survives in the tails."""
        addends = []
        waiting: dict[tuple[type, Expr], list[Expr]] = {}
        for factors in products:
            saturating = [f for f in factors if f.func in DIFFERENCES]
            if len(saturating) != 1:
                addends.append(self._product(factors))
                continue
            function = saturating[0]
            weight = Mul(*(f for f in factors if f is not function))
            if partners := waiting.get((function.func, -weight)):
                ends = self.name(function.args[0]), self.name(partners.pop().args[0])
                difference = self.step(DIFFERENCES[function.func], *ends)
                addends.append(self._fold("*", [self.name(weight), difference]))
            else:
                waiting.setdefault((function.func, weight), []).append(function)
        alone = ([weight, f] for (_, weight), functions in waiting.items() for f in functions)
        return addends + [self._product(factors) for factors in alone]


def _degree(factor: Expr, signal: Expr) -> int:
    if factor.is_Pow and factor.base == signal and factor.exp.is_Integer:
        return max(int(factor.exp), 0)
    return int(factor == signal)


def outermost(roots: Iterable[Basic], wanted: Callable[[Basic], bool]) -> list[Any]:
    """The wanted nodes that lie inside no other, each once."""
    found, seen, stack = [], set(), list(roots)
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            if wanted(node):
                found.append(node)
            else:
                stack.extend(node.args)
    return found


def loops(expressions: Sequence[Expr]) -> dict[tuple[type, Basic], list[Any]]:
    """The outermost integrals and sums, by kind and limits."""
    groups = defaultdict(list)
    for node in outermost(expressions, lambda node: isinstance(node, Integral | Sum)):
        groups[node.func, node.limits].append(node)
    return groups


def free_parts(bodies: Sequence[Expr], variable: Expr) -> tuple[Expr, ...]:
    """The largest parts that can be computed before the loop over the variable."""

    variables = {variable, *(limits[0][0] for _, limits in loops(bodies))}

    @cache
    def is_bound(node: Basic) -> bool:
        return node in variables or any(map(is_bound, node.args))

    def is_free(node: Basic) -> bool:
        if not isinstance(node, Expr) or is_bound(node):
            return False
        return not any(f.func in DIFFERENCES for f in Mul.make_args(node))  # may be paired inside

    return tuple(node for node in outermost(bodies, is_free) if not node.is_number)
