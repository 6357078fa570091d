"""How far a form can be trusted in floats."""

import sys
from functools import cache, lru_cache

from sympy import Abs, Add, Basic, Expr, Function, Mul, Piecewise, Pow, exp

from symwiener.symbolic.normal import NormalMass, Phi, phi

MAX_CANCELLATION = 2e4  # times the machine precision leaves eleven digits
ROUNDING = 32 * sys.float_info.epsilon  # a generous bound on the error, relative to the terms


@lru_cache(maxsize=256)
def uncancelled(form: Expr) -> Expr:
    """The size that the form would have if none of its terms cancelled. Rounding scales with it."""

    @cache
    def is_rounded(node: Basic) -> bool:
        is_function = isinstance(node, Function) and not isinstance(node, Piecewise)
        return is_function or any(map(is_rounded, node.args))

    @cache
    def size(node: Expr) -> Expr:
        if node.is_Number:
            return abs(node)
        if isinstance(node, phi | Phi | NormalMass | exp):
            return node
        if is_rounded(node) and isinstance(node, Add | Mul):
            # One flat product, whose factors can be paired so that none underflows.
            parts = (part for arg in node.args for part in node.make_args(size(arg)))
            return node.func(*parts, evaluate=False)
        if is_rounded(node) and node.is_Pow and node.base.is_Add:
            if node.exp.is_positive:
                return Pow(size(node.base), node.exp, evaluate=False)
            slope = Pow(Abs(node.base, evaluate=False), node.exp - 1, evaluate=False)
            return Mul(size(node.base), slope, evaluate=False)
        return node if node.is_Pow and node.exp.is_even else Abs(node, evaluate=False)

    return size(form)
