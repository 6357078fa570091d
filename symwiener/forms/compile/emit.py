"""A program's steps as a Python function on NumPy arrays."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from importlib import import_module
from operator import itemgetter, or_
from typing import Any

import numpy as np
from sympy import Expr, Integral, Pow, Sum, oo
from sympy.core.function import AppliedUndef

from symwiener.errors import SymwienerError
from symwiener.numeric.quadrature import ladders
from symwiener.symbolic.normal import phi
from symwiener.symbolic.program import Program, free_parts, loops, outermost

Compiled = Callable[..., tuple[Any, ...]]

# Any other operation has its own name in NumPy or in scipy.special.
FUNCTIONS = {
    "Abs": abs,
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
# These overflow on their way to zero, or in a branch that is not taken, and it does no harm.
QUIET = {"where", "cosh", "erfc"}
OPERATORS = {"+", "-", "*", "/"}

# It holds only our own names, operators and floats. Python's floats are the quickest scalars, but
# they alone refuse to divide by zero.
SOURCE = """
def compiled({inputs}):
    try:
        {body}
    except ZeroDivisionError:
        return compiled(*map(float64, ({inputs})))
"""


@lru_cache(maxsize=512)
def compile_function(arguments: tuple[Expr, ...], expressions: tuple[Expr, ...]) -> Compiled:
    """A positional function of floats or float arrays, with one result for each expression.

    It checks and broadcasts nothing: a result has the shape of the arguments it depends on.
    """
    return _NumpyProgram(arguments, expressions).compiled()


class _NumpyProgram(Program):
    def __init__(self, arguments: Sequence[Expr], expressions: Sequence[Expr]) -> None:
        self._own: dict[str, Callable[..., Any]] = {}
        self._loops = loops(expressions)
        super().__init__(arguments, expressions)

    def loop(self, node: Integral | Sum) -> str:
        """All integrals, or sums, with the same limits are taken together on the same nodes."""
        variable, *limits = node.limits[0]
        group = self._loops[node.func, node.limits]
        bodies = tuple(member.function for member in group)
        bodies += _scouts(bodies, variable) if isinstance(node, Integral) else ()
        outside = free_parts(bodies, variable)
        body = compile_function((variable, *outside), bodies)
        rule: Callable[..., Any]
        if isinstance(node, Sum):
            rule, limits = ladders.sum_integers, []
        elif limits == [-oo, oo] and outermost(bodies, phi(variable).__eq__):
            rule, limits = ladders.integrate_normal, []
        else:
            rule = ladders.integrate
        results = self._call(partial(rule, body), *map(self.name, (*limits, *outside)))
        for i, member in enumerate(group):
            self.names[member] = self._call(itemgetter(i), results)
        return self.names[node]

    def numerical(self, node: AppliedUndef) -> str:
        return self._call(node.func._imp_, *map(self.name, node.args))

    def _call(self, function: Callable[..., Any], *operands: str) -> str:
        operation = f"own{len(self._own)}"
        self._own[operation] = function
        return self.step(operation, *operands)

    def compiled(self) -> Compiled:
        namespace: dict[str, Any] = {"nan": math.nan, "inf": math.inf, "float64": np.float64}
        for (operation, *_), name in self.steps.items():
            if operation not in OPERATORS:
                namespace[f"f{name}"] = self._own.get(operation) or _function(operation)
        inputs = "".join(f"{name}, " for name in self.inputs)
        exec(SOURCE.format(inputs=inputs, body="\n        ".join(self._lines())), namespace)
        quiet = self._loops or QUIET.intersection(step[0] for step in self.steps)
        silence = np.errstate(divide="ignore", invalid="ignore", over="ignore")
        return silence(namespace["compiled"]) if quiet else namespace["compiled"]

    def _lines(self) -> Iterator[str]:
        """A variable is reused after its last use, and so is its array if the shape fits."""
        last_use = {operand: step for step in self.steps for operand in step[1:]}
        last_use.update(dict.fromkeys(self.results, ()))
        sources = {name: 1 << i for i, name in enumerate(self.inputs)}  # the inputs behind it
        variables: dict[str, str] = {}
        fresh: set[str] = set()
        free: list[str] = []
        for step, name in self.steps.items():
            operation, *operands = step
            sources[name] = reduce(or_, [sources.get(operand, 0) for operand in operands], 0)
            values = [variables.get(operand, operand) for operand in operands]
            done = [o for o in dict.fromkeys(operands) if o in variables and last_use[o] is step]
            if operation not in OPERATORS:
                code, spare = f"= f{name}({', '.join(values)})", []
            else:
                fresh.add(name)
                code = f"= {values[0]} {operation} {values[1]}"
                either = operands if operation in "+*" else operands[:1]
                spare = [o for o in done if o in either and sources[o] == sources[name]]
            if target := next((operand for operand in spare if operand in fresh), None):
                done = [*(operand for operand in done if operand != target), target]
                code = f"{operation}= {values[target == operands[0]]}"
            free += map(variables.__getitem__, done)
            variables[name] = free.pop() if free else name
            yield f"{variables[name]} {code}"
        yield f"return ({''.join(variables.get(r, r) + ', ' for r in self.results)})"


def _scouts(bodies: Sequence[Expr], variable: Expr) -> tuple[Expr, ...]:
    """A bell φ(d) can be so narrow that it underflows at every node. 1/(25 + d²) leads to it."""
    bells = outermost(bodies, lambda node: isinstance(node, phi | Integral | Sum))
    spikes = (b.args[0] for b in bells if isinstance(b, phi) and b.args[0] != variable)
    return tuple(
        phi(variable) / (25 + Pow(d, 2, evaluate=False)) for d in spikes if d.has(variable)
    )


def _function(operation: str) -> Any:
    """SciPy is loaded on demand, because polynomial forms do without it."""
    function = FUNCTIONS.get(operation) or getattr(np, operation, None)
    function = function or getattr(import_module("scipy.special"), operation, None)
    if function is None:
        raise SymwienerError(f"the function {operation} cannot be evaluated with NumPy")
    return function
