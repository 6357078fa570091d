"""A transfer function in the Laplace variable s, with a dead time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sympy import Add, Expr, Mul, S, exp, expand_mul, factor_terms

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.dynamics import DELAY, Expansion, Polynomial, degree
from symwiener.model.names import parameter_names
from symwiener.model.symbols import q, s


@dataclass(frozen=True)
class ContinuousTransfer:
    """G = exp(−delay·s) numerator/(s**integrators · denominator).

    The coefficients are those of s⁰, s¹, …, and the denominator's last is 1.
    """

    numerator: Polynomial
    denominator: Polynomial
    integrators: int
    delay: Expr
    sections: tuple[Polynomial, ...]  # the denominator's factors, as written

    @staticmethod
    @lru_cache(maxsize=256)
    def of(expr: Expr) -> "ContinuousTransfer":
        """From a proper expression in s, whose poles are stable or at zero."""
        delay, rational = _dead_time(expr)
        expansion = Expansion("s")  # whose polynomials are in 1/q, for which s stands here
        factors = expansion.factorise(rational.xreplace({s: 1 / q}))
        integrators = max(-factors[DELAY], 0)
        factors[DELAY] += integrators
        limits.CONTINUOUS_POLES.check(degree(poles := -factors) + integrators)
        numerator, denominator = map(expansion.multiply_out, (+factors, poles))
        if len(numerator) > len(denominator) + integrators:
            raise SymwienerError(
                "it has more zeros than poles, so it would differentiate the steps of a held "
                "input; add a fast pole"
            )
        sections = tuple(one for one in poles.elements() if len(one) > 1)
        if not all(map(_may_be_stable, sections)):
            raise SymwienerError(
                "it is unstable, with a pole on or to the right of the imaginary axis; every pole "
                "must lie to the left of it, or at s = 0"
            )
        above, below = (tuple(c / denominator[-1] for c in one) for one in (numerator, denominator))
        return ContinuousTransfer(above, below, integrators, delay, sections)


def is_in_s(expr: Expr) -> bool:
    """Beside q, s is a parameter like any other."""
    return bool(expr.has(s)) and not expr.has(q)


def filter_parameters(expr: Expr) -> tuple[str, ...]:
    return tuple(name for name in parameter_names([expr]) if name != "s" or not is_in_s(expr))


def check_one_variable(expr: Expr) -> None:
    """Refuse an s beside q that can only be meant for the Laplace variable.

    That is one which makes a lag or a dead time of its own, and is in no pole or zero in q.
    """
    if not (expr.has(q) and expr.has(s)):
        return
    gains, filters = zip(
        *(term.as_independent(q, as_Add=False) for term in Add.make_args(expr)), strict=True
    )
    factors = (factor for gain in gains for factor in Mul.make_args(gain) if factor.has(s))
    if not any(one.has(s) for one in filters) and any(map(_is_dynamic, factors)):
        raise SymwienerError(
            "it has both the Laplace variable s and the shift q; write it in one of them, with a "
            "dead time as exp(-L*s) or as q**-k, or call the parameter s something else"
        )


def is_hurwitz(coefficients: Sequence[Any]) -> bool:
    """Routh's test that every root of a monic polynomial, in rising powers, has Re < 0."""
    row = list(reversed(coefficients))
    while len(row) > 1:
        if not row[1] > 0:
            return False
        ratio, row = row[0] / row[1], row[1:]
        for k in range(1, len(row) - 1, 2):
            row[k] -= ratio * row[k + 1]
    return True


def _is_dynamic(factor: Expr) -> bool:
    if isinstance(factor, exp):
        return bool(factor.args[0].could_extract_minus_sign())
    return bool(factor.is_Pow and factor.base.is_Add and factor.exp.is_negative)


def _dead_time(expr: Expr) -> tuple[Expr, Expr]:
    """L and the rest, from exp(−L s) times a ratio of polynomials."""
    if not any(one.has(s) for one in expr.atoms(exp)):
        return S.Zero, expr
    factors = Mul.make_args(factor_terms(expr) if expr.is_Add else expr)
    exponents = [one.args[0] for one in factors if isinstance(one, exp) and one.has(s)]
    rest = Mul(*(one for one in factors if not (isinstance(one, exp) and one.has(s))))
    delay = expand_mul(-Add(*exponents) / s)
    if delay.has(s) or any(one.has(s) for one in rest.atoms(exp)):
        raise SymwienerError(
            "an input has one dead time, as a factor of the whole: K*exp(-L*s)/(tau*s + 1)"
        )
    if delay.could_extract_minus_sign() and not delay.is_Add:
        raise SymwienerError("it needs a future input; write a dead time as exp(-L*s)")
    return delay, rest


def _may_be_stable(section: Polynomial) -> bool:
    """Where poles depend on parameters, only a coefficient of zero or of the wrong sign tells."""
    monic = [c / section[-1] for c in section]
    if all(c.is_number for c in monic):
        return is_hurwitz(monic)
    return not any(c.is_number and c <= 0 for c in monic)
