"""Derivatives and Taylor coefficients that visit each shared subexpression once."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache, reduce
from itertools import zip_longest
from math import comb, inf

from sympy import (
    Abs,
    Add,
    Derivative,
    Expr,
    Ge,
    I,
    Integral,
    Max,
    Min,
    Mul,
    Piecewise,
    S,
    Subs,
    Sum,
    Symbol,
    Tuple,
    ceiling,
    conjugate,
    cos,
    cosh,
    exp,
    floor,
    im,
    log,
    oo,
    re,
    sign,
    sin,
    sinh,
    sqrt,
    tanh,
)
from sympy.codegen.cfunctions import expm1

from symwiener.errors import SymwienerError
from symwiener.model.sensors import Bend, Nonlinearity, deadzone, quantize
from symwiener.model.symbols import f, x
from symwiener.symbolic.normal import Clip


@lru_cache(maxsize=256)
def pointwise(sensor: Expr) -> Expr:
    """The sensor in SymPy's own functions."""
    return sensor.replace(lambda node: isinstance(node, Nonlinearity), _spelled_out)


def _spelled_out(block: Nonlinearity) -> Expr:
    """SymPy multiplies out the cases of a Piecewise in another's test, so the outer one clips."""
    z, *settings = block.args
    if isinstance(block, Bend):
        return pointwise(block.definition())
    if isinstance(block, quantize) or not z.has(Piecewise):
        return block.definition()
    if isinstance(block, deadzone):
        return z - Clip(z, -settings[0], settings[0])
    return Clip(z, *settings or (0, oo))


def derivative(expr: Expr, symbol: Symbol) -> Expr:
    """The derivative of a form, or of a sensor between its jumps. Every symbol counts as real."""

    @cache
    def prime(node: Expr) -> Expr:
        if not node.args:
            return S.One if node == symbol else S.Zero
        if node.func == f or isinstance(node, Derivative | Subs):
            return node.diff(symbol)
        return _chain_rule(node, prime)

    return prime(expr)


def _chain_rule(node: Expr, prime: Callable[[Expr], Expr]) -> Expr:
    if isinstance(node, Nonlinearity):
        return prime(node.definition())
    if isinstance(node, Piecewise):
        return _choice(
            [
                (value if value is S.NaN else prime(value), condition)
                for value, condition in node.args
            ]
        )
    if isinstance(node, Integral):
        return _leibniz(node, prime)
    if isinstance(node, Sum):
        term = prime(node.function)
        return term if term is S.Zero else node.func(term, *node.limits)
    args = node.args
    rates = [(i, rate) for i, rate in enumerate(map(prime, args)) if rate is not S.Zero]
    if not rates or isinstance(node, sign | floor | ceiling | im):
        return S.Zero
    if node.is_Add or isinstance(node, re):  # SymPy brings in re and im for |exp(z)|
        return Add(*(rate for _, rate in rates))
    if node.is_Mul:
        return Add(*(Mul(*args[:i], rate, *args[i + 1 :]) for i, rate in rates))
    if isinstance(node, Max | Min):
        first, rest = args[0], node.func(*args[1:], evaluate=False)
        leads = Ge(*((first, rest) if isinstance(node, Max) else (rest, first)), evaluate=False)
        return _choice([(prime(first), leads), (prime(rest), S.true)])
    return Add(*(_partial(node, i) * rate for i, rate in rates))


def _partial(node: Expr, index: int) -> Expr:
    if node.is_Pow:
        return node * log(node.base) if index else node.exp * node.base ** (node.exp - 1)
    if isinstance(node, Abs):
        return sign(node.args[0])
    if isinstance(node, tanh):  # 1 - tanh² would cancel in the tails
        return cosh(node.args[0]) ** -2
    if isinstance(node, expm1):
        return exp(node.args[0])
    return node.fdiff(index + 1)


def provided(condition: Expr, value: Expr) -> Expr:
    """A formula that holds only under a condition. Elsewhere it is NaN, and `lambdify` says so."""
    return value if condition is S.true else _choice([(value, condition), (S.NaN, S.true)])


def is_proviso(node: Expr) -> bool:
    return isinstance(node, Piecewise) and node.args[-1][0] is S.NaN and len(node.args) == 2


def _choice(branches: list[tuple[Expr, Expr]]) -> Expr:
    values = {value for value, _ in branches}
    return values.pop() if len(values) == 1 else Piecewise(*branches, evaluate=False)


def integral(integrand: Expr, limits: Iterable[Expr], kind: type = Integral) -> Expr:
    """An Integral or a Sum as it is given. SymPy's constructor would move the cases inside it."""
    if integrand is S.Zero:
        return integrand
    node = Expr.__new__(kind, integrand, Tuple(*limits))
    node.is_commutative = True
    return node


def _leibniz(node: Integral, prime: Callable[[Expr], Expr]) -> Expr:
    variable, lower, upper = node.limits[0]
    terms = [integral(prime(node.function), node.limits[0])]
    for side, limit in ((-1, lower), (1, upper)):
        if limit not in (oo, -oo) and prime(limit) is not S.Zero:
            terms.append(side * node.function.xreplace({variable: limit}) * prime(limit))
    return Add(*terms)


def expansion(sensor: Expr, at: Expr, order: int) -> list[Expr]:
    """f⁽ᵏ⁾(at)/k! up to an order, for any sensor between its kinks."""
    terms = [pointwise(sensor)]
    for k in range(1, order + 1):
        terms.append(derivative(terms[-1], x) / k)
    return [term.subs(x, at) if term.has(f) else term.xreplace({x: at}) for term in terms]


def real_and_imaginary(expr: Expr) -> tuple[Expr, Expr]:
    """The two parts of a ratio of exponentials, or of its modulus, if every symbol is real."""
    if not expr.has(I):
        return expr, S.Zero
    if expr is I:
        return S.Zero, S.One
    parts = [real_and_imaginary(arg) for arg in expr.args]
    if expr.is_Add:
        return Add(*(a for a, _ in parts)), Add(*(b for _, b in parts))
    a, b = parts[0]
    if isinstance(expr, Abs | re | im | conjugate):
        known = {Abs: (sqrt(a**2 + b**2), S.Zero), re: (a, S.Zero), im: (b, S.Zero)}
        return known.get(expr.func, (a, -b))
    is_whole_power = expr.is_Pow and expr.exp.is_Integer
    if not (is_whole_power or expr.is_Mul or isinstance(expr, exp | sinh | cosh)):
        if isinstance(expr, Expr) and all(imaginary == 0 for _, imaginary in parts):
            return expr.func(*(real for real, _ in parts)), S.Zero
        kind = "a fractional power" if expr.is_Pow else type(expr).__name__
        raise SymwienerError(f"{kind} of a complex number has no code; use its two parts")
    if expr.is_Pow:
        inverse = a / (a**2 + b**2), -b / (a**2 + b**2)
        parts = [inverse if expr.exp < 0 else (a, b)] * abs(int(expr.exp))
    elif not expr.is_Mul:
        even, odd = {exp: (exp, exp), sinh: (sinh, cosh), cosh: (cosh, sinh)}[expr.func]
        return even(a) * cos(b), odd(a) * sin(b)
    return reduce(lambda z, w: (z[0] * w[0] - z[1] * w[1], z[0] * w[1] + z[1] * w[0]), parts)


def dot(left: Iterable[Expr], right: Iterable[Expr]) -> Expr:
    """Zeros are skipped, since SymPy would first ask whether what they multiply is finite."""
    pairs = zip(left, right, strict=False)
    return Add(*(a * b for a, b in pairs if a is not S.Zero and b is not S.Zero))


def convolve(left: list[Expr], right: list[Expr], most: float = inf) -> list[Expr]:
    """The coefficients of the product of two polynomials, or the first `most` of them."""
    size = int(min(len(left) + len(right) - 1, most))
    return [dot(left[max(n + 1 - len(right), 0) :], right[n::-1]) for n in range(size)]


@lru_cache(maxsize=2048)  # the pieces of a spline share their terms
def taylor_coefficients(expr: Expr, at: Expr = x, variable: Expr = x) -> list[Expr] | None:
    """f⁽ᵏ⁾(at)/k! for a polynomial f, with nothing expanded. None for any other f."""
    if expr == variable:
        return [at, S.One]
    if not expr.has(variable):
        return [expr]
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        base = taylor_coefficients(expr.base, at, variable)
        return base and _power(base, int(expr.exp))
    if isinstance(expr, Piecewise) and not any(test.has(variable) for _, test in expr.args):
        operands, tests = zip(*expr.args, strict=True)
    elif expr.is_Add or expr.is_Mul:
        operands = expr.args
    else:
        return None
    parts = [part for operand in operands if (part := taylor_coefficients(operand, at, variable))]
    if len(parts) < len(operands):
        return None
    if expr.is_Mul:
        return reduce(convolve, parts)
    columns = zip_longest(*parts, fillvalue=S.Zero)
    if expr.is_Add:
        return [Add(*column) for column in columns]
    return [_choice(list(zip(column, tests, strict=True))) for column in columns]


def _power(base: list[Expr], n: int) -> list[Expr]:
    """(a + d)ⁿ = Σ C(n, j) aⁿ⁻ʲ dʲ, where d is the base without its constant term a."""
    columns: list[list[Expr]] = [[] for _ in range((len(base) - 1) * n + 1)]
    rise = [S.One]
    for j in range(n + 1):
        for k, coefficient in enumerate(rise):
            columns[j + k].append(Mul(comb(n, j), base[0] ** (n - j), coefficient))
        rise = convolve(rise, base[1:])
    return [Add(*column) for column in columns]
