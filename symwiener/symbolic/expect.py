"""The expectation operator, for the user's own expressions."""

from typing import Any

from sympy import (
    Add,
    Dummy,
    Expr,
    ImmutableMatrix,
    Integral,
    MatrixBase,
    Max,
    Min,
    Piecewise,
    Pow,
    S,
    Sum,
    Symbol,
    default_sort_key,
    sqrt,
)
from sympy.core.relational import Relational

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.grammar import Value, parse
from symwiener.model.laws import Law
from symwiener.model.names import spell
from symwiener.model.symbols import m, x
from symwiener.symbolic.calculus import derivative, taylor_coefficients
from symwiener.symbolic.expectation import expectation
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.program import outermost
from symwiener.symbolic.rational import factored
from symwiener.symbolic.routes.integral import J, W
from symwiener.symbolic.size import WRITTEN, written_size
from symwiener.symbolic.sums import Divergent

MAX_QUESTIONS = 5  # about the constants, in a result whose cases are brought together

Noises = dict[Expr, Marginal]


def expect(expression: Value | MatrixBase, /, **laws: Law) -> Any:
    """The mean of an expression or a matrix over the named independent variables.

    Other names are constants. A variance that is left out is named after its variable, as
    `sigma_u**2` is for u.
    """
    if isinstance(expression, MatrixBase):
        return ImmutableMatrix(expression).applyfunc(lambda entry: expect(entry, **laws))
    expr, noises = parse(expression, "expression"), {}
    for name, law in laws.items():
        if not isinstance(law, Law):
            raise SymwienerError(f"{name} must be a law, such as sw.Gaussian(var=1), not {law!r}")
        noises[Symbol(spell(name))] = Marginal.of(law.with_default_std(f"sigma_{spell(name)}"))
        if shared := set(law.parameters) & set(map(spell, laws)):
            raise SymwienerError(
                f"the variables are independent, but the law of {name} has {min(shared)}"
            )
    # The operator has its own use for x and m.
    hidden = {x: Dummy("x"), m: Dummy("m")}
    expr, noises = expr.xreplace(hidden), {hidden.get(v, v): noise for v, noise in noises.items()}
    expr = _as_differences(expr, [v for v, noise in noises.items() if noise.is_gaussian])
    while present := {v: noise for v, noise in noises.items() if expr.has(v)}:
        # A polynomial comes first, as its mean stays elementary in the other variables.
        series = {v: taylor_coefficients(expr, v, v) for v in present}
        variable = min(present, key=lambda v: series[v] is None)
        if series[variable] is None and (found := _given_a_sum(expr, present)):
            expr, total, noise = found
            noises[total] = noise
            continue
        if len(series[variable] or ()) - 1 > limits.DEGREE.most:
            raise SymwienerError(
                f"the degree in {variable.name} is past the limit of {limits.DEGREE.most}"
            )
        expr = _mean_over(expr, variable, noises[variable], series[variable] is not None)
        WRITTEN.check(written_size([expr]))
    return _tidy(expr.xreplace({dummy: own for own, dummy in hidden.items()}))


def _mean_over(expr: Expr, variable: Expr, noise: Marginal, is_polynomial: bool) -> Expr:
    if not (is_polynomial or noise.family or noise.is_zero) and noise.source:
        noise.source.require_specified()
        raise SymwienerError(
            f"a filtered {variable.name} has a known density only if it is Gaussian; make the "
            "expression a polynomial in it, or write the filter as a sum of white variables"
        )
    # The next integral lies around this one, so each has a variable of its own.
    bound = {own: Dummy(f"{own.name}_{variable.name}") for own in (W, J)}
    try:
        return expectation(expr.xreplace({variable: x}), noise).xreplace({m: S.Zero, **bound})
    except Divergent:
        raise Divergent(
            f"this mean diverges: the expression outgrows the tail of {variable.name}"
        ) from None


def _as_differences(expr: Expr, gaussian: list[Expr]) -> Expr:
    """A comparison of two Gaussian variables is one of their difference with zero."""

    def is_between_two(node: Expr) -> bool:
        is_pair = isinstance(node, Max | Min | Relational) and len(node.args) == 2
        return is_pair and all(arg.has(*gaussian) for arg in node.args)

    def rewritten(node: Expr) -> Expr:
        left, right = node.args
        if not _is_linear(left - right, gaussian):
            return node
        shifted = node.func(left - right, 0)
        return shifted if isinstance(node, Relational) else right + shifted

    return expr.replace(is_between_two, rewritten)


def _given_a_sum(expr: Expr, noises: Noises) -> tuple[Expr, Expr, Marginal] | None:
    """With a sum of Gaussian variables as one more variable, if they are then in a polynomial.

    Each is its regression on the sum plus a residual, which is independent of the sum. So the
    residual can be that of another draw, for which the variables themselves serve.
    """
    gaussian = [v for v, noise in noises.items() if noise.is_gaussian]
    for node in outermost([expr], lambda node: node.is_Add and _is_linear(node, gaussian)):
        slopes = {v: derivative(node, v) for v in gaussian if node.has(v)}
        constants = expr.free_symbols - noises.keys()
        if not all(slope.free_symbols <= constants for slope in slopes.values()):
            continue
        variance = Add(*(slope**2 * noises[v].variance for v, slope in slopes.items()))
        total = Dummy("".join(v.name for v in slopes))
        gap = total - Add(*(slope * (v - noises[v].mean) for v, slope in slopes.items()))
        rule = {v: v + slope * noises[v].variance / variance * gap for v, slope in slopes.items()}
        level = node.xreplace({v: noises[v].mean for v in slopes})
        given = expr.xreplace(rule | {node: level + total, -node: -level - total})
        if variance != 0 and all(taylor_coefficients(given, v, v) is not None for v in slopes):
            return given, total, Marginal.gaussian(variance)
    return None


def _tidy(mean: Expr) -> Expr:
    """Factored, and with each question about the constants asked once, where that is shorter."""
    tests = {test for node in mean.atoms(Piecewise) for _, test in node.args} - {S.true}
    if 0 < len(tests) <= MAX_QUESTIONS and not mean.has(Integral, Sum, S.NaN):
        same = {test: test.canonical for test in tests if isinstance(test, Relational)}
        mean = min(mean, _by_cases(mean.xreplace(same)), key=lambda form: written_size([form]))
    # Each power of a root is a rational function times the root itself, so that they can cancel.
    halves = [p for p in mean.atoms(Pow) if p.base.is_Add and p.exp.is_Rational and p.exp.q == 2]
    roots = {power.base: Dummy() for power in halves}
    plain = mean.xreplace({p: p.base ** (p.exp - S.Half) * roots[p.base] for p in halves})
    if not halves or mean.has(Integral, Sum, Piecewise) or any(b.has(*halves) for b in roots):
        return factored([mean])[0]
    return factored([plain])[0].xreplace({root: sqrt(base) for base, root in roots.items()})


def _by_cases(mean: Expr) -> Expr:
    if not (nodes := outermost([mean], lambda node: isinstance(node, Piecewise))):
        return factored([mean])[0]
    test = min((node.args[0][1] for node in nodes), key=default_sort_key)
    yes, no = (_by_cases(mean.xreplace({test: answer})) for answer in (S.true, S.false))
    return yes if yes == no else Piecewise((yes, test), (no, True), evaluate=False)


def _is_linear(node: Expr, variables: list[Expr]) -> bool:
    lengths = [len(taylor_coefficients(node, v, v) or ()) for v in variables]
    return lengths.count(2) > 1 and set(lengths) <= {1, 2}
