"""Expressions as a straight-line program, for NumPy and for export: each shared part once."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial, reduce
from typing import Any

from sympy import Basic, Expr, Integral, Mul, Piecewise, S, Sum, erf, oo, tanh
from sympy.core.function import AppliedUndef

from symwiener.errors import SymwienerError
from symwiener.model.sensors import Nonlinearity
from symwiener.model.symbols import m, x
from symwiener.symbolic.calculus import integral
from symwiener.symbolic.steps import Powers, Steps, negated, unsigned

DIFFERENCES = {tanh: "tanh_difference", erf: "erf_difference"}
EVEN = {"Abs", "cos", "cosh"}
ROOT_HALF = repr(math.sqrt(0.5))
MAX_MULTIPLIED_POWER = 1024


class Program(Steps, ABC):
    """The steps that lead from `inputs` to `results`.

    An operation is "+", "-", "*", "/", "sqrt", "pow", "where", "copysign", or the name of a SymPy
    class.
    """

    def __init__(self, arguments: Sequence[Expr], expressions: Sequence[Expr]) -> None:
        self.inputs = [f"a{i}" for i in range(len(arguments))]
        self.names: dict[Basic, str] = dict(zip(arguments, self.inputs, strict=True))
        super().__init__(name for a, name in self.names.items() if a in (m, x) or a.is_Dummy)
        self.results = [self.name(expr) for expr in expressions]

    @abstractmethod
    def loop(self, node: Integral | Sum) -> str:
        """Add the steps of an integral or a sum, and name the result."""

    @abstractmethod
    def numerical(self, node: AppliedUndef) -> str:
        """The same for an average that is known only numerically."""

    def function(self, kind: str, *signed: str) -> str:
        """The same for a function of names that may have a minus sign."""
        if kind == "phi":
            bell = self.bell(unsigned(self.times(ROOT_HALF, *signed)))
            return self.times(repr((2 * math.pi) ** -0.5), bell)
        if kind in ("Phi", "NormalMass"):
            return self._mass(*(self.times(ROOT_HALF, z) for z in signed))
        if kind == "tanh_difference":
            return self._tanh_difference(*signed)
        if kind == "erf_difference":
            return self.times("2.0", self._mass(*reversed(signed)))
        return self.step(kind, *map(unsigned if kind in EVEN else self.operand, signed))

    def bell(self, z: str) -> str:
        """exp(-z²)."""
        return self.step("exp", self.operand(self.times(z, negated(z))))

    def tail(self, z: str) -> str:
        """erfc(|z|), which must share the rounding of `bell`. SciPy's does."""
        return self.step("erfc", self.step("Abs", z))

    def _mass(self, *ends: str) -> str:
        """Φ(z) = 1/2 ± (1/2 - tail), so the halves cancel exactly, and neighbours share an edge.

        The ends are z/√2, and one alone is the upper. The density comes from the same number, so
        it shares the rounding of the tail from which forms subtract it.
        """
        (a, tail_a), (b, tail_b) = [("-0.5", "0.0"), *map(self._edge, ends)][-2:]
        return self.plus(self.plus(b, negated(a)), self.plus(tail_a, negated(tail_b)))

    def _edge(self, end: str) -> tuple[str, str]:
        size = unsigned(end)
        half = self.step("copysign", "0.5", size)
        half = half if size == end else negated(half)
        return half, self.times(half, self.tail(size))

    def _tanh_difference(self, a: str, b: str) -> str:
        """tanh(a) - tanh(b), mirrored so that b >= 0, where tanh(b) = (1 - e)/(1 + e)."""
        side = self.step("copysign", "2.0", self.operand(b))
        a = self.step("Max", self.operand(self.times(side, a)), "-40.0")  # so nothing overflows
        b = self.step("Min", self.operand(self.times(side, b)), "600.0")
        e = self.step("exp", self.operand(negated(b)))
        gap = self.times(e, self.step("expm1", self.operand(self.plus(b, negated(a)))))
        rim = self.plus("1.0", e)
        return negated(self.times(self.over(side, rim), self.over(gap, self.plus(rim, gap))))

    def name(self, node: Basic) -> str:
        return self.operand(self._signed(node))

    def _signed(self, node: Basic) -> str:
        if node not in self.names:
            self.names[node] = self._emit(node)
        return self.names[node]

    def _emit(self, node: Any) -> str:
        if node.is_Add:
            return self.polynomial(list(self._terms(node.args)))
        if node.is_Rational or node.is_Float:
            return repr(float(node))
        if node is S.true or node is S.false:
            return str(bool(node))
        if node is S.NaN:
            return "nan"
        if node.is_Symbol:
            raise SymwienerError(f"there is no value for {node}")
        if isinstance(node, Integral) and len(node.limits) > 1:  # as `subs` leaves nested ones
            return self._signed(reduce(integral, node.limits, node.function))
        if isinstance(node, Integral | Sum):
            limits = node.limits[0][1:]
            if (
                len(node.limits) > 1
                or not limits
                or (isinstance(node, Sum) and limits != (-oo, oo))
            ):
                raise SymwienerError("only the integrals and sums of forms and sw.expect have code")
            return self.loop(node)
        if isinstance(node, AppliedUndef):
            return self.numerical(node)
        if node.is_number and not node.has(Integral, Sum):
            value = complex(node.evalf(20))
            return repr(math.nan if value.imag else value.real)
        if node.is_Mul or node.is_Pow:
            return self.polynomial([self._powers(Mul.make_args(node))])
        if isinstance(node, Nonlinearity):
            return self._signed(node.definition())
        if isinstance(node, Piecewise):
            return self._choice(node)
        kind = type(node).__name__
        if kind in ("re", "im"):  # SymPy's, for it does not know that every symbol is real
            return self._signed(node.args[0]) if kind == "re" else "0.0"
        if kind == "Clip":
            z, lower, upper = map(self.name, node.args)
            z = z if lower == "-inf" else self.step("Max", z, lower)
            return z if upper == "inf" else self.step("Min", z, upper)
        if kind in ("Max", "Min", "And", "Or"):
            return reduce(partial(self.step, kind), self.ordered(map(self.name, node.args)))
        return self.function(kind, *map(self._signed, node.args))

    def _choice(self, node: Piecewise) -> str:
        result = "nan"
        for value, test in reversed(node.args):
            if test is S.true:
                result = self.name(value)
            else:
                result = self.step("where", self.name(test), self.name(value), result)
        return result

    def _powers(self, factors: Sequence[Expr]) -> Powers:
        above: Counter[str] = Counter()
        below: Counter[str] = Counter()
        for factor in factors:
            if not factor.is_Pow or factor in self.names or factor.is_number:
                above[self._signed(factor)] += 1
                continue
            base, exponent = factor.args
            side = below if exponent.is_Rational and exponent.p < 0 else above
            if exponent.is_Rational and exponent.q <= 2 and abs(exponent.p) <= MAX_MULTIPLIED_POWER:
                root = self._signed(base) if exponent.q == 1 else self.step("sqrt", self.name(base))
                side[root] += abs(exponent.p)
            else:
                power = self.name(-exponent if side is below else exponent)
                side[self.step("pow", self.name(base), power)] += 1
        return self._quotient(above, below) if below else above

    def _quotient(self, above: Powers, below: Powers) -> Powers:
        """As (a/b)(a/b): in a tail, a² and b² underflow long before their ratio does.

        The highest powers are paired first, as they are the likeliest to be of one size.
        """

        def parts(side: Powers) -> Iterator[str]:
            for name in sorted(side, key=lambda name: (unsigned(name) in self.varying, side[name])):
                n = side[name]
                is_short = n <= 4 and unsigned(name) in self.varying
                yield from [name] * n if is_short else [self.power(name, n)]

        tops, bottoms = [*parts(above)], [*parts(below)]
        if not self.varying.intersection(map(unsigned, bottoms)):
            bottoms = [self.times(*bottoms)]
        ratios = []
        while tops and bottoms:
            ratios.append(self.over(tops.pop(), bottoms.pop()))
        if bottoms:
            return {reduce(self.over, bottoms, self.times(*ratios)): 1}
        return Counter(tops + ratios)

    def _terms(self, terms: Sequence[Expr]) -> Iterator[Powers]:
        """c tanh(a) - c tanh(b) is one term, which survives in the tails."""
        waiting: dict[tuple[type, Expr], list[Expr]] = defaultdict(list)
        for term in terms:
            factors = (term,) if term in self.names else Mul.make_args(term)
            saturating = [f for f in factors if f.func in DIFFERENCES]
            if len(saturating) != 1:
                yield self._powers(factors)
                continue
            function = saturating[0]
            weight = Mul(*(f for f in factors if f is not function))
            if partners := waiting.get((function.func, -weight)):
                ends = self.name(function.args[0]), self.name(partners.pop().args[0])
                difference = self.function(DIFFERENCES[function.func], *ends)
                yield {self._signed(weight): 1, difference: 1}
            else:
                waiting[function.func, weight].append(function)
        for (_, weight), functions in waiting.items():
            yield from (self._powers([weight, function]) for function in functions)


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

    variables, inner = {variable}, bodies
    while groups := loops(inner):
        variables.update(limits[0][0] for _, limits in groups)
        inner = [node.function for group in groups.values() for node in group]

    @cache
    def is_bound(node: Basic) -> bool:
        return node in variables or any(map(is_bound, node.args))

    def is_free(node: Basic) -> bool:
        if not isinstance(node, Expr) or is_bound(node):
            return False
        return not any(f.func in DIFFERENCES for f in Mul.make_args(node))  # may be paired inside

    return tuple(node for node in outermost(bodies, is_free) if not node.is_number)
