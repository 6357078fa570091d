"""The one door through which text, numbers and SymPy expressions enter a model."""

import numbers
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import lru_cache
from typing import TypeAlias

import sympy
from sympy import Add, And, Basic, Expr, Float, Mul, Or, Rational, Symbol
from sympy.core.relational import Relational

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.names import spell
from symwiener.model.operations import call, checked, function_name, piecewise, power
from symwiener.model.reader import read
from symwiener.model.size import check_size
from symwiener.model.symbols import f, x
from symwiener.model.text import to_text as to_text

Value: TypeAlias = str | float | Expr

_OWN_NAMES = {
    "x": "the sensor's argument",
    "q": "the shift in the dynamics",
    "m": "the noise-free input of the sensor",
    "u": "the input signal",
    "t": "time",
}
_TOO_EXTREME = "part of it cannot be evaluated; write its constants as plain numbers"
_ANY = "any"
_VARIABLES = {"sensor": "x", "dynamics": "q", "filter": "q", "actuator": "u", "expression": _ANY}


def parse(value: Value, role: str) -> Expr:
    """Text, a number or SymPy as an expression in plain symbols.

    The role names the value in messages. A "sensor" may use x, an "actuator" u, and "dynamics" or
    a "filter" q or s. An "expression" belongs to no model, so it may use any name.
    """
    with blame(role, value):
        variable = _VARIABLES.get(role.partition(" of ")[0])
        return _parsed(value if isinstance(value, str) else _as_sympy(value), variable)


@lru_cache(maxsize=1024, typed=True)
def _parsed(source: str | Basic, variable: str | None) -> Expr:
    """Remembered, because a search builds many models from the same few parts."""
    expr = read(source) if isinstance(source, str) else _rebuild(source, {}, 0)
    _check_names(expr, variable)
    check_size(expr.xreplace({Symbol("u"): x}) if variable == "u" else expr)
    powers = expr.atoms(sympy.Pow)
    if any(p.base in (Symbol("e"), Symbol("E")) and p.exp.free_symbols for p in powers):
        raise SymwienerError(
            "write exp(…) for a power of Euler's e, which is otherwise a parameter"
        )
    return expr


def parse_values(values: Mapping[str, Value], known: Sequence[str]) -> dict[str, Expr]:
    """Values by parameter name, for `substitute`. Each name must be a known one."""
    parsed = {spell(name): parse(value, f"value of {name}") for name, value in values.items()}
    if unknown := [name for name in parsed if name not in known]:
        raise SymwienerError(
            f"there is no parameter {unknown[0]}; the parameters are: {', '.join(known) or 'none'}"
        )
    return parsed


def substitute(expr: Expr, values: Mapping[str, Expr], role: str) -> Expr:
    """The expression with values for some names, under the same checks as typed text."""
    if not any(symbol.name in values for symbol in expr.free_symbols):
        return expr
    with blame(f"with these values, the {role}", expr):
        return _rebuild(expr, values, 0)


@contextmanager
def blame(role: str, value: object) -> Iterator[None]:
    """Start any refusal with the value that caused it."""
    try:
        yield
    except (ArithmeticError, ValueError) as error:
        # SymPy's own evaluation fails on some extreme constants, such as erfc(1e299).
        cause = error if isinstance(error, SymwienerError) else _TOO_EXTREME
        # Only text is quoted: printing a refused expression may cost what the refusal saved.
        text = value if isinstance(value, str) else ""
        quoted = f" {text if len(text) <= 60 else text[:57] + '...'!r}" if text else ""
        raise SymwienerError(f"{role}{quoted}: {cause}") from None


def _as_sympy(value: object) -> Basic:
    if isinstance(value, sympy.Poly):
        return value.as_expr()
    if isinstance(value, Expr):
        return value
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return Float(float(value))
    if isinstance(value, Decimal):
        return read(str(value))
    raise SymwienerError(f"give text, a number or a SymPy expression, not {type(value).__name__}")


def _rebuild(expr: Basic, values: Mapping[str, Expr], depth: int) -> Basic:
    """A copy made of allowed operations and plain symbols, with values for some names."""
    limits.NESTING.check(depth / 2)  # one pair of brackets holds both a sum and a product
    if expr.is_Symbol:
        name = spell(expr.name)
        return values.get(name, Symbol(name))
    if expr is sympy.true or expr is sympy.false:
        return expr
    if expr.is_Atom and expr.is_number:
        return checked(Float(float(expr)) if expr.is_Float else expr)
    if isinstance(expr, sympy.Piecewise):
        limits.CALLS.check(len(expr.args))
        cases = [[_rebuild(part, values, depth + 1) for part in case] for case in expr.args]
        return piecewise([(value, condition) for value, condition in cases])
    args = [_rebuild(arg, values, depth + 1) for arg in expr.args]
    if isinstance(expr, Add | Mul):
        return checked(expr.func(*args))
    if expr.is_Pow:
        return power(*args)
    if isinstance(expr, And | Or) or (isinstance(expr, Relational) and expr.rel_op[0] in "<>"):
        return expr.func(*args)
    name = type(expr).__name__
    if function_name(name) is None and name != f.name:
        raise SymwienerError(f"{name} is not allowed in a model")
    return call(name, args)


def _check_names(expr: Expr, variable: str | None) -> None:
    names = {symbol.name for symbol in expr.free_symbols}
    limits.PARAMETERS.check(len(names - {variable}))
    if variable == _ANY:
        return
    if variable == "q" and "z" in names:
        raise SymwienerError("write discrete-time dynamics in the shift q, as in 1 + 0.5*q**-1")
    for name in sorted(names & _OWN_NAMES.keys() - {variable}):
        advice = f"write it in {variable}, and " if variable and not names & {variable, "s"} else ""
        raise SymwienerError(
            f"the name {name} is taken by {_OWN_NAMES[name]}; {advice}call a parameter "
            "something else"
        )
