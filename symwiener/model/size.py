"""How large an expression would be if multiplied out, found without multiplying it out."""

import math
from collections import Counter

from sympy import Basic, Dummy, Expr, Function

from symwiener.model import limits
from symwiener.model.symbols import x


def check_size(expr: Expr) -> None:
    limits.CALLS.check(len(expr.atoms(Function)))
    _, degrees = _size(expr)
    limits.DEGREE.check(degrees[x])


def check_hyperbolic(argument: Expr) -> None:
    """To learn anything about tanh(z), SymPy multiplies z out in real and imaginary parts."""
    terms, _ = _size(argument.xreplace({s: s + Dummy() for s in argument.free_symbols}))
    limits.HYPERBOLIC.check(terms)


def _size(expr: Basic) -> tuple[int, Counter[Basic]]:
    """Upper bounds on the number of terms, and on the degree in each symbol or function."""
    if expr.is_Atom:
        return 1, Counter() if expr.is_Number else Counter({expr: 1})
    sizes = [_size(arg) for arg in expr.args]
    degrees: Counter[Basic] = Counter()
    for _, part in sizes:
        if expr.is_Mul:
            degrees.update(part)
        else:
            degrees.update({key: max(n - degrees[key], 0) for key, n in part.items()})
    if expr.is_Add:
        terms = sum(count for count, _ in sizes)
    elif expr.is_Mul:
        terms = math.prod(count for count, _ in sizes)
    elif expr.is_Pow and expr.exp.is_Number:
        n = math.ceil(abs(expr.exp))
        terms = math.comb(sizes[0][0] + n - 1, n)
        degrees = Counter({key: degree * n for key, degree in degrees.items()})
    else:
        terms, degrees = 1, Counter({expr: 1, x: degrees[x]})
    terms = min(terms, math.prod(degree + 1 for degree in degrees.values()))
    limits.TERMS.check(terms)
    return terms, degrees
