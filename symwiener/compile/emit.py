"""A program's steps as a Python function on NumPy arrays."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from importlib import import_module
from operator import itemgetter
from typing import Any

import numpy as np
from sympy import Expr, Integral, Sum
from sympy.core.function import AppliedUndef

from symwiener.errors import SymwienerError
from symwiener.numeric.quadrature import integrate, sum_integers
from symwiener.symbolic.program import Program, free_parts, loops

# Any other operation has its own name in NumPy or in scipy.special.
UFUNCS = {
    "/": np.divide,  # the operator would raise on plain floats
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
SPECIAL = {"phi": "density", "mills": "mills", "tanh_difference": "tanh_difference"}
# These overflow on their way to zero, or in a branch that is not taken, and it does no harm.
QUIET = {"where", "cosh", *SPECIAL}


@lru_cache(maxsize=512)
def compile_function(
    arguments: tuple[Expr, ...], expressions: tuple[Expr, ...]
) -> Callable[..., tuple[Any, ...]]:
    """A positional function of floats or float arrays, with one result for each expression.

    It checks and broadcasts nothing: a result has the shape of the arguments it depends on.
    """
    return _NumpyProgram(arguments, expressions).function()


class _NumpyProgram(Program):
    def __init__(self, arguments: Sequence[Expr], expressions: Sequence[Expr]) -> None:
        self._own: dict[str, Callable[..., Any]] = {}
        self._loops = loops(expressions)
        super().__init__(arguments, expressions)

    def step(self, operation: str, *operands: str) -> str:
        if operation == "Phi":
            return self._mass("-inf", *operands)
        if operation == "NormalMass":
            return self._mass(*operands)
        if operation == "erf_difference":
            upper, lower = (self.step("*", repr(math.sqrt(2)), end) for end in operands)
            return self.step("*", "2.0", self._mass(lower, upper))
        return super().step(operation, *operands)

    def _mass(self, lower: str, upper: str) -> str:
        """Φ(z) = 1/2 ± (1/2 - tail), so the halves cancel exactly, and neighbours share an edge.

        A tail also shares the rounding of the density, which forms subtract from it.
        """
        step = self.step
        (a, tail_a), (b, tail_b) = (
            ("-0.5", "0.0")
            if z == "-inf"
            else (step("copysign", "0.5", z), step("*", step("mills", z), step("phi", z)))
            for z in (lower, upper)
        )
        return step("+", step("-", b, a), step("-", tail_a, tail_b))

    def loop(self, node: Integral | Sum) -> str:
        """All integrals, or sums, with the same limits are taken together on the same nodes."""
        variable, *limits = node.limits[0]
        group = self._loops[node.func, node.limits]
        bodies = tuple(member.function for member in group)
        outside = free_parts(bodies, variable)
        body = compile_function((variable, *outside), bodies)
        rule, limits = (integrate, limits) if isinstance(node, Integral) else (sum_integers, [])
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

    def function(self) -> Callable[..., tuple[Any, ...]]:
        """Assemble the steps. A variable is reused after its last use, which frees its array."""
        namespace: dict[str, Any] = {"nan": math.nan, "inf": math.inf}
        last_use = {operand: step for step in self.steps for operand in step[1:]}
        variables: dict[str, str] = {}
        free: list[str] = []
        lines = [f"def compiled({', '.join(self.inputs)}):"]
        for step, name in self.steps.items():
            operation, *operands = step
            values = [variables.get(operand, operand) for operand in operands]
            if operation in ("+", "-", "*"):
                code = f" {operation} ".join(values)
            else:
                namespace[f"f{name}"] = self._own.get(operation) or _function(operation)
                code = f"f{name}({', '.join(values)})"
            done = {o for o in operands if o in variables and last_use[o] is step}
            free += [variables[operand] for operand in sorted(done.difference(self.results))]
            variables[name] = free.pop() if free else name
            lines.append(f"    {variables[name]} = {code}")
        lines.append(f"    return ({''.join(variables.get(r, r) + ', ' for r in self.results)})")
        exec("\n".join(lines), namespace)  # holds only our own names, operators and floats
        quiet = self._loops or QUIET.intersection(step[0] for step in self.steps)
        return np.errstate(all="ignore")(namespace["compiled"]) if quiet else namespace["compiled"]


def _function(operation: str) -> Callable[..., Any]:
    """SciPy is loaded on demand, because polynomial forms do without it."""
    if operation in SPECIAL:
        return getattr(import_module("symwiener.numeric.special"), SPECIAL[operation])
    function: Any = UFUNCS.get(operation) or getattr(np, operation, None)
    function = function or getattr(import_module("scipy.special"), operation, None)
    if function is None:
        raise SymwienerError(f"the function {operation} cannot be evaluated with NumPy")
    return function
