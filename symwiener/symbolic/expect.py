"""The expectation operator, for the user's own expressions."""

from sympy import Add, Dummy, Expr, S, Symbol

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


def expect(expression: Value, /, **laws: Law) -> Expr:
    """The mean of an expression over the named independent variables. Other names are constants.

    A variance that is left out is named after its variable, as `sigma_u**2` is for u.
    """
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
    while present := [variable for variable in noises if expr.has(variable)]:
        # A polynomial comes first, as its mean stays elementary in the other variables.
        series = {v: taylor_coefficients(expr, v, v) for v in present}
        variable = min(present, key=lambda v: series[v] is None)
        limits.DEGREE.check(len(series[variable] or ()) - 1)
        g, noise = _in_x(expr, variable, {v: noises[v] for v in present})
        # The next integral lies around this one, so each has a variable of its own.
        bound = {own: Dummy(f"{own.name}_{variable.name}") for own in (W, J)}
        expr = expectation(g, noise).xreplace({m: S.Zero, **bound})
        WRITTEN.check(written_size([expr]))
    return factored([expr.xreplace({dummy: own for own, dummy in hidden.items()})])[0]


def _in_x(expr: Expr, variable: Expr, noises: dict[Expr, Marginal]) -> tuple[Expr, Marginal]:
    """As a function of one variable. Gaussian ones that only occur in one sum count as one."""
    gaussian = [v for v, noise in noises.items() if noise.is_gaussian]
    for node in outermost([expr], lambda node: node.is_Add and _is_linear(node, gaussian)):
        slopes = {v: derivative(node, v) for v in gaussian if node.has(v)}
        merged = expr.xreplace({node: node.xreplace({v: noises[v].mean for v in slopes}) + x})
        if (
            variable in slopes
            and not merged.has(*slopes)
            and not Add(*slopes.values()).has(*noises)
        ):
            variance = Add(*(slope**2 * noises[v].variance for v, slope in slopes.items()))
            return merged, Marginal.gaussian(variance)
    return expr.xreplace({variable: x}), noises[variable]


def _is_linear(node: Expr, variables: list[Expr]) -> bool:
    lengths = [len(taylor_coefficients(node, v, v) or ()) for v in variables]
    return lengths.count(2) > 1 and set(lengths) <= {1, 2}
