"""The allow-list: every operation that a model may use, with the checks that keep it cheap.

Text, SymPy input and substitution all build their expressions here, from the leaves up, so a
number such as 9**9**9 is refused before SymPy starts to compute it.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import sympy
from sympy import Add, Basic, Expr, Float, Integer, Mul, Pow, Rational, Symbol
from sympy.logic.boolalg import Boolean

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.sensors import (
    Bend,
    Nonlinearity,
    deadzone,
    quantize,
    relu,
    sat,
    spline,
    tangent_poly,
)
from symwiener.model.size import check_hyperbolic
from symwiener.model.symbols import f, x


class StrayComma(SymwienerError):
    """A comma where none belongs, which may be a decimal comma."""


def checked(expr: Expr) -> Expr:
    """The expression, once its constant parts are known to be real, finite and of modest size.

    SymPy makes new ones as it goes: it joins roots, and takes a power of a Piecewise case by case.
    """
    for term in Add.make_args(expr):
        for factor in Mul.make_args(term):
            if factor.is_Rational:
                limits.DIGITS.check(_digits(factor))
            elif factor.is_number:
                _check_constant(factor)
            if factor.is_Pow and factor.base.is_number:
                _check_power(checked(factor.base), factor.exp)
            elif factor.is_Piecewise:
                for value, _ in factor.args:
                    checked(value)
    return expr


def _digits(number: Rational) -> float:
    return math.log10(max(abs(number.p), number.q))


def _check_constant(constant: Expr) -> None:
    value = constant.evalf()
    if not (value.is_Number and value.is_finite):
        raise SymwienerError(
            "part of it is not a finite real number; look for a division by zero, or a root or "
            "logarithm of a negative number"
        )
    limits.DIGITS.check(math.log10(max(abs(float(value)), 1)))
    if not constant.is_Atom and value != 0:  # as small as exp(-1000) is as costly as a large one
        limits.DIGITS.check(-math.log10(abs(float(value)) or math.ulp(0)))


def power(base: Expr, exponent: Expr) -> Expr:
    if exponent.is_Float and float(exponent).is_integer():
        exponent = Integer(int(exponent))
    _check_power(base, exponent)
    return checked(Pow(base, exponent))


def _check_power(base: Expr, exponent: Expr) -> None:
    limits.EXPONENT.check(_largest_number(exponent))
    if exponent.is_Rational and (coefficient := base.as_coeff_Mul()[0]) != 1:
        # SymPy takes a root of a number through the number's power of the same order.
        limits.DIGITS.check(_digits(Rational(coefficient)) * min(exponent.q, 10**9) / 100)


def _largest_number(expr: Expr) -> float:
    return max((abs(float(number)) for number in expr.atoms(sympy.Number)), default=0)


def _exp(argument: Expr) -> Expr:
    if argument.has(sympy.log):  # SymPy turns exp(n*log(a)) into a**n
        limits.EXPONENT.check(_largest_number(argument))
    return sympy.exp(argument)


def _within_grammar(function: type[sympy.Function], argument: Expr) -> Expr:
    """SymPy's own rules may bring in cot, or re and im, since symbols carry no assumptions."""
    result = function(argument)
    is_foreign = result.has(sympy.re, sympy.im, sympy.cot)
    return function(argument, evaluate=False) if is_foreign else result


def _sat(z: Expr, *edges: Expr) -> Expr:
    return _block(sat, z, *(edges if len(edges) == 2 else (-edges[0], edges[0])))


def _block(kind: type[Nonlinearity], *args: Expr) -> Expr:
    block = kind(*args, evaluate=False)
    argument = _argument(args[0])
    if any(setting.has(argument) for setting in args[1:]):
        raise SymwienerError(f"only the first argument of {kind.__name__} may depend on {argument}")
    if isinstance(block, Bend) and args[1] == args[2]:
        raise SymwienerError(f"{block} needs lo < hi")
    if any(condition.is_negative for condition in block.conditions()):
        rule = "lo <= hi" if issubclass(kind, sat | Bend) else "a width that is not negative"
        raise SymwienerError(f"{block} needs {rule}")
    if kind is quantize and args[1].is_zero:
        raise SymwienerError(f"{block} needs a step above zero")
    return kind(*args)


def _argument(z: Expr) -> Symbol:
    """That of an actuator, or else of a sensor."""
    return Symbol("u") if z.has(Symbol("u")) and not z.has(x) else x


def _poly(z: Expr, degree: Expr) -> Expr:
    if not (degree.is_Integer and degree >= 0):
        raise SymwienerError("poly(x, d) needs a whole number for the degree d")
    limits.DEGREE.check(int(degree))
    letter = "c" if _argument(z) == x else "h"  # so that a sensor and an actuator share nothing
    return Add(*(Symbol(f"{letter}{k}") * power(z, Integer(k)) for k in range(degree + 1)))


def _float(number: Expr) -> Expr:
    if not number.is_Rational:
        raise SymwienerError("Float takes a plain number")
    return Float(number.p / number.q)


_UNARY = ("sign", "log", "sin", "cos", "atan", "sinh", "cosh", "tanh", "erf", "erfc")

# Name -> (constructor, the numbers of arguments that it takes).
FUNCTIONS: dict[str, tuple[Callable[..., Expr], range]] = {
    **{name: (getattr(sympy, name), range(1, 2)) for name in _UNARY},
    "abs": (partial(_within_grammar, sympy.Abs), range(1, 2)),
    "tan": (partial(_within_grammar, sympy.tan), range(1, 2)),
    "exp": (_exp, range(1, 2)),
    "sqrt": (lambda z: power(z, Rational(1, 2)), range(1, 2)),
    "relu": (relu, range(1, 2)),
    "sat": (_sat, range(2, 4)),
    "deadzone": (lambda z, a: _block(deadzone, z, a), range(2, 3)),
    "quantize": (lambda z, step: _block(quantize, z, step), range(2, 3)),
    "poly": (_poly, range(2, 3)),
    "spline": (partial(_block, spline), range(4, 34)),
    "tangent_poly": (partial(_block, tangent_poly), range(4, 14)),
    "min": (sympy.Min, range(2, 9)),
    "max": (sympy.Max, range(2, 9)),
    "float": (_float, range(1, 2)),
}
_ALIASES = {"sgn": "sign", "ln": "log", "arctan": "atan", "clip": "sat", "quantise": "quantize"}


def function_name(word: str) -> str | None:
    """The entry of FUNCTIONS that a word calls, in any letter case."""
    name = _ALIASES.get(word.lower(), word.lower())
    return name if name in FUNCTIONS else None


def call(word: str, args: list[Expr]) -> Expr:
    if word == f.name and args == [x]:
        return f(x)
    name = function_name(word)
    if name is None:
        known = ", ".join(sorted(FUNCTIONS.keys() - {"float"}))
        raise SymwienerError(
            f"{word} is not a known function; write {word}*(...) for a product, or use one of "
            f"{known}, Piecewise"
        )
    build, counts = FUNCTIONS[name]
    if len(args) not in counts:
        wanted = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        error = StrayComma if len(args) > counts[-1] else SymwienerError
        raise error(f"{word} takes {wanted} argument(s), not {len(args)}")
    _check_layers(args)
    if name in ("sinh", "cosh", "tanh"):
        check_hyperbolic(args[0])
    return checked(build(*args))


def piecewise(cases: list[tuple[Expr, Boolean]]) -> Expr:
    if all(condition is sympy.false for _, condition in cases):
        raise SymwienerError("no case of Piecewise applies; end it with (value, True)")
    if any(condition.has(sympy.Piecewise) for _, condition in cases):
        raise SymwienerError(
            "a condition cannot hold another Piecewise; join conditions with & or |"
        )
    _check_layers([part for case in cases for part in case])
    return checked(sympy.Piecewise(*cases))


def _check_layers(args: Sequence[Basic]) -> None:
    """The time that SymPy spends on a function grows exponentially with those inside it."""
    limits.LAYERS.check(1 + max(map(_layers, args)))


def _layers(expr: Basic) -> int:
    return isinstance(expr, sympy.Function) + max(map(_layers, expr.args), default=0)
