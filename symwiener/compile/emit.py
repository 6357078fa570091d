"""Expressions as straight-line NumPy code: each shared part once, and no user's name in it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial, reduce
from importlib import import_module
from typing import Any

import numpy as np
from sympy import Basic, Expr, Integral, Mul, Piecewise, S, Sum, erf, tanh
from sympy.core.function import AppliedUndef

from symwiener.errors import SymwienerError
from symwiener.model.sensors import Block
from symwiener.model.symbols import m, x
from symwiener.numeric.quadrature import integrate, sum_integers

# By the name of the SymPy class. Those with more than two arguments are folded.
UFUNCS = {
    "Abs": np.abs,
    "Max": np.maximum,
    "Min": np.minimum,
    "ceiling": np.ceil,
    "And": np.logical_and,
    "Or": np.logical_or,
    "Not": np.logical_not,
    "ITE": np.where,
    "Equality": np.equal,
    "Unequality": np.not_equal,
    "LessThan": np.less_equal,
    "StrictLessThan": np.less,
    "GreaterThan": np.greater_equal,
    "StrictGreaterThan": np.greater,
}
SPECIAL = {"phi": "density", "Phi": "cdf", "NormalMass": "mass"}
DIFFERENCES = {tanh: "tanh_difference", erf: "erf_difference"}
MAX_MULTIPLIED_POWER = 1024


@lru_cache(maxsize=512)
def compile_function(
    arguments: tuple[Expr, ...], expressions: tuple[Expr, ...]
) -> Callable[..., tuple[Any, ...]]:
    """A positional function of floats or float arrays, with one result for each expression.

    It checks and broadcasts nothing: a result has the shape of the arguments it depends on.
    """
    return _Program(arguments, expressions).function()


class _Program:
    """Operations in order, each named by its index. Equal operations are made once."""

    def __init__(self, arguments: Sequence[Expr], expressions: Sequence[Expr]) -> None:
        self.inputs = [f"a{i}" for i in range(len(arguments))]
        self.names: dict[Basic, str] = dict(zip(arguments, self.inputs, strict=True))
        self.steps: dict[tuple[str, ...], str] = {}
        self.namespace: dict[str, Any] = {}
        # Steps on the signal, which is usually an array. Scalars are combined before they meet it.
        self.varying = {name for a, name in self.names.items() if a in (m, x) or a.is_Dummy}
        self.quiet = False
        self.bound = _bound_nodes(expressions)
        self.results = [self.name(expr) for expr in expressions]

    def function(self) -> Callable[..., tuple[Any, ...]]:
        """Assemble the steps. A variable is reused after its last use, which frees its array."""
        last_use = {operand: step for step in self.steps for operand in step[1:]}
        variables: dict[str, str] = {}
        free: list[str] = []
        lines = [f"def compiled({', '.join(self.inputs)}):"]
        for step, name in self.steps.items():
            template, *operands = step
            code = template.format(*(variables.get(operand, operand) for operand in operands))
            done = {o for o in operands if o in variables and last_use[o] is step}
            free += [variables[operand] for operand in sorted(done - set(self.results))]
            variables[name] = free.pop() if free else name
            lines.append(f"    {variables[name]} = {code}")
        lines.append(f"    return ({''.join(variables.get(r, r) + ', ' for r in self.results)})")
        exec("\n".join(lines), self.namespace)  # holds only our own names, operators and floats
        compiled = self.namespace["compiled"]
        # A branch that is not taken may overflow or divide by zero without harm.
        return np.errstate(all="ignore")(compiled) if self.quiet else compiled

    def step(self, template: str, *operands: str) -> str:
        name = self.steps.setdefault((template, *operands), f"t{len(self.steps)}")
        if self.varying.intersection(operands):
            self.varying.add(name)
        return name

    def call(self, function: Callable[..., Any], *operands: str) -> str:
        name = f"f{id(function)}"
        self.namespace[name] = function
        return self.step(f"{name}({', '.join('{}' for _ in operands)})", *operands)

    def constant(self, value: float) -> str:
        return f"({value!r})" if math.isfinite(value) else f"float('{value}')"

    def name(self, node: Basic) -> str:
        if node not in self.names:
            self.names[node] = self._emit(node)
        return self.names[node]

    def _emit(self, node: Any) -> str:
        if node in (S.true, S.false):
            return str(bool(node))
        if node.is_Symbol:
            raise SymwienerError(f"there is no value for {node}")
        if isinstance(node, Integral | Sum):
            return self._bound(node)
        if isinstance(node, Expr) and node.is_number and not node.has(Integral, Sum):
            value = complex(node.evalf(20))
            return self.constant(math.nan if value.imag else value.real)
        if node.is_Add:
            return self._sum(node.args)
        if node.is_Mul or node.is_Pow:
            return self._product(Mul.make_args(node))
        if isinstance(node, Block):
            return self.name(node.definition())
        if isinstance(node, Piecewise):
            return self._choice(node)
        operands = [self.name(arg) for arg in node.args]
        if isinstance(node, AppliedUndef):  # an average that is known only numerically
            return self.call(node.func._imp_, *operands)
        return self._function(type(node).__name__, operands)

    def _function(self, kind: str, operands: list[str]) -> str:
        self.quiet |= kind == "cosh" or kind in SPECIAL  # overflow on the way to zero
        if kind in SPECIAL:
            return self.call(_special(SPECIAL[kind]), *operands)
        if kind in ("Max", "Min", "And", "Or"):
            return reduce(partial(self.call, UFUNCS[kind]), operands)
        function = UFUNCS.get(kind) or getattr(np, kind, None)
        function = function or getattr(import_module("scipy.special"), kind, None)
        if function is None:
            raise SymwienerError(f"the function {kind} cannot be evaluated with NumPy")
        return self.call(function, *operands)

    def _choice(self, node: Piecewise) -> str:
        self.quiet = True
        result = self.constant(math.nan)
        for value, test in reversed(node.args):
            if test == S.true:
                result = self.name(value)
            else:
                result = self.call(np.where, self.name(test), self.name(value), result)
        return result

    def _fold(self, symbol: str, operands: Iterable[str]) -> str:
        ordered = sorted(operands, key=self.varying.__contains__)
        return reduce(partial(self.step, f"{{}} {symbol} {{}}"), ordered)

    def _product(self, factors: Sequence[Expr]) -> str:
        above, below = [], []
        for factor in factors:
            base, exponent = factor.args if factor.is_Pow else (factor, S.One)
            if factor.is_number or not factor.is_Pow or factor in self.names:
                above.append(self.name(factor))
            elif exponent.is_Rational and exponent.is_negative:
                below.append(self._power(base, -exponent))
            else:
                above.append(self._power(base, exponent))
        result = self._fold("*", above or ["1.0"])
        # One by one, because the product of small divisors may underflow.
        return reduce(partial(self.call, np.divide), below, result)

    def _power(self, base: Expr, exponent: Expr) -> str:
        if exponent.is_Rational and exponent.q <= 2 and exponent.p <= MAX_MULTIPLIED_POWER:
            root = self.name(base) if exponent.q == 1 else self.call(np.sqrt, self.name(base))
            return self._multiplied(root, exponent.p)
        return self.call(np.power, self.name(base), self.name(exponent))

    def _multiplied(self, base: str, power: int) -> str:
        if power == 1:
            return base
        half = self._multiplied(base, power // 2)
        square = self.step("{} * {}", half, half)
        return self.step("{} * {}", square, base) if power % 2 else square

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
                addends.append(factor if result == "1.0" else self.step("{} * {}", result, factor))
            result, previous = self._fold("+", addends), power
        return result

    def _addends(self, products: list[list[Expr]]) -> list[str]:
        """The terms of a sum. c tanh(a) - c tanh(b) is one term, which survives in the tails."""
        addends, waiting = [], {}
        for factors in products:
            saturating = [f for f in factors if f.func in DIFFERENCES]
            if len(saturating) != 1:
                addends.append(self._product(factors))
                continue
            function = saturating[0]
            weight = Mul(*(f for f in factors if f is not function))
            if partners := waiting.get((function.func, -weight)):
                ends = self.name(function.args[0]), self.name(partners.pop().args[0])
                difference = self.call(_special(DIFFERENCES[function.func]), *ends)
                addends.append(self._fold("*", [self.name(weight), difference]))
            else:
                waiting.setdefault((function.func, weight), []).append(function)
        alone = ([weight, f] for (_, weight), functions in waiting.items() for f in functions)
        return addends + [self._product(factors) for factors in alone]

    def _bound(self, node: Integral | Sum) -> str:
        """All integrals, or sums, with the same limits are taken together on the same nodes."""
        self.quiet = True
        variable, *limits = node.limits[0]
        group = self.bound[node.func, node.limits]
        bodies = tuple(member.function for member in group)
        outside = _free_parts(bodies, variable)
        body = compile_function((variable, *outside), bodies)
        rule, limits = (integrate, limits) if isinstance(node, Integral) else (sum_integers, [])
        results = self.call(partial(rule, body), *map(self.name, (*limits, *outside)))
        for i, member in enumerate(group):
            self.names[member] = self.step(f"{{}}[{i}]", results)
        return self.names[node]


def _special(name: str) -> Callable[..., Any]:
    """Loaded on demand, because polynomial forms need no SciPy."""
    return getattr(import_module("symwiener.numeric.special"), name)


def _degree(factor: Expr, signal: Expr) -> int:
    if factor.is_Pow and factor.base == signal and factor.exp.is_Integer:
        return max(int(factor.exp), 0)
    return int(factor == signal)


def _outermost(roots: Iterable[Basic], wanted: Callable[[Basic], bool]) -> list[Any]:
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


def _bound_nodes(expressions: Sequence[Expr]) -> dict[tuple[type, Basic], list[Any]]:
    groups = defaultdict(list)
    for node in _outermost(expressions, lambda node: isinstance(node, Integral | Sum)):
        groups[node.func, node.limits].append(node)
    return groups


def _free_parts(bodies: Sequence[Expr], variable: Expr) -> tuple[Expr, ...]:
    """The largest parts that can be computed before the loop over the variable."""

    variables = {variable, *(limits[0][0] for _, limits in _bound_nodes(bodies))}

    @cache
    def is_bound(node: Basic) -> bool:
        return node in variables or any(map(is_bound, node.args))

    def is_free(node: Basic) -> bool:
        if not isinstance(node, Expr) or is_bound(node):
            return False
        return not any(f.func in DIFFERENCES for f in Mul.make_args(node))  # may be paired inside

    return tuple(node for node in _outermost(bodies, is_free) if not node.is_number)
