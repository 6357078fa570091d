"""Strings that plain `sympify` reads back as the same mathematics."""

import builtins
import keyword

import sympy
from sympy import Dummy, Expr, Float, S, Sum, Symbol
from sympy.printing.str import StrPrinter

from symwiener.symbolic.normal import elementary


def to_readable(expr: Expr) -> str:
    """In SymPy's own functions. A name that it reserves is written Symbol('beta')."""
    return _Printer().doprint(elementary(expr))


class _Printer(StrPrinter):
    def _print_Symbol(self, symbol: Symbol) -> str:
        name = symbol.name
        is_reserved = keyword.iskeyword(name) or hasattr(sympy, name) or hasattr(builtins, name)
        return f"Symbol('{name}')" if is_reserved else name

    def _print_Dummy(self, dummy: Dummy) -> str:
        return f"_{dummy.name}"  # no parameter begins with an underscore

    def _print_Sum(self, total: Sum) -> str:
        """Outwards from the centre, since SymPy's `evalf` cannot start at minus infinity."""
        if total.limits[0][1].is_finite:
            return super()._print_Sum(total)
        term, (j,) = total.function, total.variables
        centre, mirrored = (self._print(term.xreplace({j: at})) for at in (S.Zero, -j))
        return f"({centre} + Sum({self._print(term)} + {mirrored}, ({self._print(j)}, 1, oo)))"

    def _print_Float(self, number: Float) -> str:
        return repr(float(number))

    def _print_expm1(self, expr: Expr) -> str:
        return f"(exp({self._print(expr.args[0])}) - 1)"
