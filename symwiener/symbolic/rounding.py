"""How far a form can be trusted in floats."""

import sys
from functools import cache, lru_cache

from sympy import Abs, Add, Basic, Expr, Function, Mul, Piecewise, Pow, S, exp

from symwiener.symbolic.normal import NormalMass, Phi, phi

MAX_CANCELLATION = 2e4  # times the machine precision leaves eleven digits
ROUNDING = 32 * sys.float_info.epsilon  # a generous bound on the error, relative to the terms
RATIO_MARGIN = 4  # for a ratio of moments, so that every language agrees on it to twelve digits


@lru_cache(maxsize=256)
def uncancelled(form: Expr) -> Expr:
    """The size with which the form's rounding error scales, to first order.

    It is the sum of the sizes for a sum, and follows the product rule for a product.
    """

    @cache
    def is_rounded(node: Basic) -> bool:
        is_function = isinstance(node, Function) and not isinstance(node, Piecewise)
        return is_function or any(map(is_rounded, node.args))

    def can_cancel(node: Expr) -> bool:
        return is_rounded(node) and (node.base if node.is_Pow else node).is_Add

    @cache
    def size(node: Expr) -> Expr:
        if node.is_Add and can_cancel(node):
            return Add(*map(size, node.args), evaluate=False)
        factors, terms = Mul.make_args(node), []
        for factor in filter(can_cancel, factors):
            base, power = factor.args if factor.is_Pow else (factor, S.One)
            rest = [f for f in factors if f is not factor]
            if power != 1:
                rest += [power, Pow(base, power - 1, evaluate=False)]
            terms.append(Mul(size(base), *map(_magnitude, rest), evaluate=False))
        return Add(*terms or [Mul(*map(_magnitude, factors), evaluate=False)], evaluate=False)

    is_ratio = any(
        can_cancel(factor) and factor.is_Pow and factor.exp.is_negative
        for term in Add.make_args(form)
        for factor in Mul.make_args(term)
    )
    return Mul(RATIO_MARGIN, size(form), evaluate=False) if is_ratio else size(form)


def _magnitude(factor: Expr) -> Expr:
    """A power stays one, so that it can be paired with others and does not underflow."""
    if factor.is_Number:
        return abs(factor)
    if isinstance(factor, phi | Phi | NormalMass | exp) or (factor.is_Pow and factor.exp.is_even):
        return factor
    if factor.is_Pow and factor.exp.is_Integer:
        return Pow(_magnitude(factor.base), factor.exp, evaluate=False)
    return Abs(factor, evaluate=False)
