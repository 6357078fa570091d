"""Expressions back to the text of the grammar."""

from decimal import Decimal

from sympy import Expr, Float, Rational, Symbol
from sympy.printing.str import StrPrinter

from symwiener.model.reader import is_plain_word
from symwiener.model.symbols import q


def to_text(expr: Expr) -> str:
    """Text that `parse` turns back into the same expression."""
    return _TextPrinter().doprint(expr)


def to_argument(expr: Expr) -> str:
    """Python source for the expression as an argument of `Wiener` or a law."""
    if expr.is_Float:
        return repr(float(expr))
    return str(expr) if expr.is_Integer else f'"{to_text(expr)}"'


class _TextPrinter(StrPrinter):
    def _print_Symbol(self, symbol: Symbol) -> str:
        return symbol.name if is_plain_word(symbol.name) else f"Symbol('{symbol.name}')"

    def _print_Float(self, number: Float) -> str:
        return f"{'-' if number < 0 else ''}Float({abs(float(number))!r})"

    def _print_Rational(self, number: Rational) -> str:
        """0.016 in place of 2/125, since a typed decimal is exact."""
        if number.q < 5 or 10**12 % number.q or abs(number.p) > 10**15:
            return super()._print_Rational(number)
        return f"{Decimal(int(number.p)) / int(number.q):f}"

    def _print_sat(self, block: Expr) -> str:
        z, lo, hi = block.args
        return f"sat({self.stringify((z, hi) if lo == -hi else block.args, ', ')})"

    def _print_Exp1(self, _: Expr) -> str:
        return "exp(1)"

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        if expr.base == q and expr.exp.is_Integer:
            return f"q**{expr.exp}"
        return super()._print_Pow(expr, rational)

    def _print_Mul(self, expr: Expr) -> str:
        gain, delay = expr.as_independent(q, as_Add=False)
        if not _is_delay(delay):
            return super()._print_Mul(expr)
        if gain == -1:
            return f"-{self._print(delay)}"
        return f"{f'({self._print(gain)})' if gain.is_Add else self._print(gain)}*q**{delay.exp}"

    def _as_ordered_terms(self, expr: Expr, order: str | None = None) -> list[Expr]:
        """Dynamics read from the present into the past."""
        terms = super()._as_ordered_terms(expr, order)
        return sorted(terms, key=lambda term: -term.as_powers_dict().get(q, 0))


def _is_delay(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.base == q and expr.exp.is_Integer)
