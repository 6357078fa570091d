"""Expressions as the papers write them. A subclass supplies the glyphs, of LaTeX or of text."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from decimal import Context, Decimal
from functools import lru_cache
from typing import Any, ClassVar

from sympy import Add, Basic, Derivative, Dummy, Expr, Mul, Pow, Rational, S, Subs, Symbol, exp
from sympy.core.relational import Relational

from symwiener.errors import SymwienerError
from symwiener.model.names import GREEK, natural_key
from symwiener.model.symbols import f, m, q, u, x

DIGITS = 8  # of a float
LONG_FRACTION = 7  # characters, past which an exact decimal reads better
_LETTER = re.compile(rf"({'|'.join(GREEK.values())}|[A-Za-z])(?:_?(\d+)|_([A-Za-z][A-Za-z\d]*))?")
_CUMULANT = re.compile(r"k(\d+)_([uve])")


class Label(Dummy):
    """A name for a form or for a part of one. It carries both its spellings."""

    __slots__ = ("latex",)

    @classmethod
    def of(cls, text: str, latex: str) -> "Label":
        label = cls(text)
        label.latex = latex
        return label


class Notation(ABC):
    """Call it on an expression. Among `names`, those that would look alike are spelt out."""

    glyphs: ClassVar[dict[str, str]]  # templates, by operator or by the name of a SymPy class

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names = set(names)
        self._looks = Counter(map(_letter_and_index, self._names))
        self._known: dict[Basic, str] = {}

    @abstractmethod
    def letter(self, letter: str, index: str) -> str: ...

    @abstractmethod
    def label(self, label: Label) -> str: ...

    @abstractmethod
    def word(self, name: str) -> str: ...

    @abstractmethod
    def power(self, base: str, exponent: Expr) -> str: ...

    @abstractmethod
    def ratio(self, above: list[Expr], below: list[Expr]) -> str: ...

    def quoted(self, name: str) -> str:
        """A name that the user chose, which may hold any characters, as a word."""
        return self.word(re.sub(r"[^A-Za-z0-9]+", "_", name))

    def primed(self, order: int) -> str:
        """That derivative of the sensor f."""
        return "f" + (("", "′", "″", "‴")[order] if order < 4 else f"^({order})")

    def __call__(self, expr: Basic) -> str:
        if expr not in self._known:
            self._known[expr] = self._write(expr)
        return self._known[expr]

    def terms(self, expr: Expr) -> list[str]:
        """The terms of a sum in reading order, each with its sign."""
        signed = [
            (term.as_coeff_Mul()[0].is_extended_negative, term) for term in Add.make_args(expr)
        ]
        signed.sort(key=lambda pair: _term_order(pair[1]))
        if signed[0][0] and not expr.has(q):
            signed.insert(0, signed.pop(next((k for k, s in enumerate(signed) if not s[0]), 0)))
        signs = [self.glyphs["-"] + " " if negative else "+ " for negative, _ in signed]
        signs[0] = signs[0].strip("+ ")
        return [sign + self._magnitude(term) for sign, (_, term) in zip(signs, signed, strict=True)]

    def product(self, factors: list[Expr]) -> str:
        if len(factors) < 2:
            return self(factors[0]) if factors else "1"
        return self.glyphs["*"].join(
            self.bracketed(one) if _is_sum(one) else self(one) for one in factors
        )

    def bracketed(self, expr: Basic) -> str:
        return self.glyphs["()"].format(self(expr))

    def _write(self, expr: Basic) -> str:
        if isinstance(expr, Label):
            return self.label(expr)
        if expr.is_Symbol:
            return self._symbol(expr)
        if expr is S.ImaginaryUnit or expr is S.NaN:
            return self.word("undefined" if expr is S.NaN else "i")
        if expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Rational or expr.is_Float:
            return " ".join(self.terms(expr))
        if isinstance(expr, Relational):
            return f"{self(expr.lhs)} {self.glyphs[expr.rel_op]} {self(expr.rhs)}"
        if isinstance(expr, Derivative) and (expr.expr.func, len(expr.expr.args)) != (f, 1):
            raise SymwienerError(f"only derivatives of f(x) can be written, not {expr}")
        if isinstance(expr, Subs) and isinstance(expr.expr, Derivative):
            self(expr.expr)  # which refuses any function but f
            return self._primed(expr.expr.derivative_count, expr.point[0])
        if isinstance(expr, Derivative) or expr.func == f:
            return self._primed(getattr(expr, "derivative_count", 0), expr.atoms(f).pop().args[0])
        if hasattr(expr, "averaged"):
            return self.glyphs.get("E", "E[{}]").format(self(expr.averaged()))
        return self._call(type(expr).__name__, expr.args)

    def _primed(self, order: int, at: Expr) -> str:
        return self.glyphs["call"].format(self.primed(order), self(at))

    def _call(self, kind: str, args: tuple[Basic, ...]) -> str:
        if kind in ("And", "Or"):
            parts = (self(a) if isinstance(a, Relational) else self.bracketed(a) for a in args)
            return self.glyphs[kind].join(parts)
        if kind == "Piecewise":
            cases = (
                self.glyphs["else" if c is S.true else "if"].format(self(v), self(c))
                for v, c in args
            )
            return self.glyphs[kind].format(self.glyphs[";"].join(cases))
        if kind in ("Integral", "Sum"):
            body = self.bracketed(args[0]) if args[0].is_Add else self(args[0])
            for limits in args[1:]:  # from the inside out
                if len(limits) != 3:
                    raise SymwienerError(f"the {kind.lower()} over {limits[0]} needs both limits")
                body = self.glyphs[kind].format(body, *map(self, limits))
            return body
        if kind in self.glyphs:
            return self.glyphs[kind].format(*map(self, args))
        name = kind.lower() if kind in ("Min", "Max", "Clip") else kind
        is_letter = _letter_and_index(name) and name != u.name
        return self.glyphs["call"].format(
            self._symbol(Symbol(name)) if is_letter else self.word(name), ", ".join(map(self, args))
        )

    def _symbol(self, symbol: Symbol) -> str:
        if cumulant := _CUMULANT.fullmatch(symbol.name):
            return f"{self.letter('kappa', cumulant[1])}({cumulant[2]})"
        look = _letter_and_index(symbol.name)
        if look is None or self._looks[look] > 1:
            return self.glyphs["name"].format(self.word(symbol.name))
        is_taken = symbol.is_Dummy and symbol.name in self._names
        return self.letter(*look) + self.glyphs["'"] * is_taken

    def _magnitude(self, term: Expr) -> str:
        """A term without its sign."""
        coefficient, rest = term.as_coeff_Mul(rational=False)
        if not coefficient.is_finite:
            return self(abs(coefficient))
        above: list[Expr] = []
        below: list[Expr] = []
        for factor in sorted(Mul.make_args(rest), key=_factor_order):
            if factor.is_Pow and factor.base != q and factor.exp.is_Number and factor.exp < 0:
                below.append(factor.base if factor.exp == -1 else _unevaluated(factor))
            elif factor is not S.One:
                above.append(factor)
        size = abs(coefficient)
        if size is not S.One:
            if rest is S.One:
                return self._number(size)
            if (
                size.is_Rational
                and not _decimal(size)
                and (below or (size.p == 1 and not rest.has(q)))
            ):
                above[:0] = [S(size.p)] * (size.p != 1)
                below[:0] = [S(size.q)] * (size.q != 1)
            else:
                above.insert(0, size)
        if below:
            return self.ratio(above, below)
        return self._raised(rest) if rest.is_Pow and len(above) == 1 else self.product(above)

    def _raised(self, power: Pow) -> str:
        base, exponent = power.args
        if exponent is S.Half:
            return self.glyphs["√" if base.is_Integer else "sqrt"].format(self(base))
        is_tight = base.is_Symbol or base is S.Pi or (base.is_Integer and base > 0)
        is_call = (
            (base.is_Function or isinstance(base, Derivative | Subs))
            and not isinstance(base, exp)
            and not _is_sum(base)
        )
        return self.power(self(base) if is_tight or is_call else self.bracketed(base), exponent)

    def _number(self, number: Expr) -> str:
        digits = f"{float(number):.{DIGITS}g}" if number.is_Float else _decimal(number)
        if not digits:
            return str(number.p) if number.q == 1 else self.glyphs["/"].format(number.p, number.q)
        mantissa, _, exponent = digits.partition("e")
        return mantissa + (
            self.glyphs["×"] + self.power("10", S(int(exponent))) if exponent else ""
        )


def _unevaluated(power: Pow) -> Pow:
    """The reciprocal, as it stands: SymPy would move a root of a number back up."""
    return Pow(power.base, -power.exp, evaluate=False)


def _is_sum(expr: Expr) -> bool:
    """Whether it needs brackets in a product. The reach of a sum or an integral is open."""
    return bool(expr.is_Add) or type(expr).__name__ in ("Sum", "Integral")


def _decimal(number: Rational) -> str:
    """The exact decimal of a long number, if it has a shorter one."""
    length = len(f"{number.p}/{number.q}".removesuffix("/1"))
    if length <= LONG_FRACTION or pow(10, 4 * length, number.q):
        return ""
    context = Context(prec=4 * length)
    exact = f"{context.divide(Decimal(number.p), Decimal(number.q)).normalize(context):g}"
    return exact if len(exact) < length - 4 * ("e+" in exact) else ""


def _letter_and_index(name: str) -> tuple[str, str] | None:
    match = _LETTER.fullmatch(name)
    return (match[1], match[2] or match[3] or "") if match and name != "pi" else None


@lru_cache(maxsize=4096)
def _factor_order(factor: Expr) -> tuple[object, ...]:
    """Numbers, parameters, labels, variables, the input from now into the past, and the rest."""
    base = factor.base if factor.is_Pow else factor
    if base.is_Symbol:
        return 1 + isinstance(base, Label) + 2 * (base in (x, m, q)), natural_key(base.name)
    if base.func == u:
        return 4, -base.args[0].as_coeff_Add()[0]
    if type(base).__name__ in ("Phi", "phi", "NormalMass") and factor.has(m):
        return 7, _structure(base)
    return (0 if base.is_Atom else 5 + base.is_Add), _structure(base)


@lru_cache(maxsize=4096)
def _structure(expr: Basic) -> tuple[Any, ...]:
    """An order by kind and size. SymPy's own sorts every sum inside, which is slow."""
    parts = tuple(map(_structure, expr.args))
    size = 1 + sum(part[1] for part in parts)
    return expr.class_key(), size, parts or expr.sort_key()


@lru_cache(maxsize=4096)
def _highest_derivative(expr: Basic) -> int:
    if isinstance(expr, Derivative):
        return expr.derivative_count
    return max(map(_highest_derivative, expr.args), default=0)


@lru_cache(maxsize=4096)
def _term_order(term: Expr) -> tuple[object, ...]:
    """Rising derivatives of f. Then falling powers of the variable and of the parameters."""
    factors = Mul.make_args(term.as_coeff_Mul(rational=False)[1])
    powers = [(p.base, p.exp) if p.is_Pow and p.exp.is_Number else (p, S.One) for p in factors]
    variable = [(_factor_order(b), -n) for b, n in powers if b in (x, m, q) or b.func == u]
    noise = sum(n for b, n in powers if b.is_Symbol and b.name in ("sigma_v", "sigma_e"))
    others = [(_factor_order(b), -n) for b, n in powers if b is not S.One]
    degree = sum(n for _, n in variable)
    return (
        _highest_derivative(term),
        degree,
        sorted(variable),
        not others,
        noise,
        -len(others),
        sorted(others),
    )
