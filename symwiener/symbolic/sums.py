"""Sums over an impulse response, in closed form."""

from functools import lru_cache, reduce
from itertools import combinations_with_replacement
from math import comb, prod
from typing import Any

from sympy import QQ, Add, And, Dummy, Expr, Mul, Rational, ring
from sympy.polys.matrices import DomainMatrix

from symwiener.errors import SymwienerError
from symwiener.model.dynamics import Transfer

# The largest linear system that is solved, by the number of symbolic coefficients in it.
_MAX_EQUATIONS = (40, 15, 9, 6)
MAX_RESPONSE_TERMS = 1_000


class NoClosedForm(SymwienerError):
    """A form has no closed expression, or one too large to be of use."""


class Divergent(SymwienerError):
    """An expectation is infinite, because the sensor outgrows the tail of a law."""


def static_gain(transfer: Transfer) -> Expr:
    """G(1), the sum of the taps."""
    return Add(*transfer.numerator) / Add(*transfer.denominator)


def first_taps(transfer: Transfer, count: int) -> tuple[Expr, ...]:
    """The impulse response. With symbolic poles its terms multiply, so it is tried in stages."""
    stage = min(count, 6)
    while not transfer.is_fir and stage < count:
        terms = sum(len(Add.make_args(tap)) for tap in transfer.impulse_response(stage))
        if terms > MAX_RESPONSE_TERMS:
            raise NoClosedForm(
                f"The impulse response has more than {MAX_RESPONSE_TERMS:,} terms. "
                "Give some of the filter's coefficients numbers."
            )
        stage += stage // 3
    return transfer.impulse_response(count)


@lru_cache(maxsize=256)
def power_sum(transfer: Transfer, r: int) -> Expr:
    """S_r = Σ gₖʳ over the whole impulse response, such as bʳ/(1 − aʳ) for one pole."""
    if transfer.is_fir:
        return Add(*(tap**r for tap in transfer.numerator))
    *head, last = first_taps(transfer, len(transfer.numerator))
    order = len(transfer.denominator) - 1
    if order == 1:
        tail = last**r / (1 - (-transfer.denominator[1]) ** r)
    else:
        state = [last, *reversed(head), *[0] * order][:order]
        tail = _free_response_sum(transfer.denominator[1:], state, r)
    return Add(*(tap**r for tap in head), tail)


def _free_response_sum(feedback: tuple[Expr, ...], state: list[Expr], r: int) -> Expr:
    """Σ gₖʳ from a state (gₖ, gₖ₋₁, …) onwards, once only the poles act.

    One step maps the monomials of degree r in the state linearly onto themselves, by a matrix M.
    Their sums are therefore (I − M)⁻¹ times their first values: Lyapunov's equation when r = 2.
    """
    order, unknown = len(feedback), [a for a in dict.fromkeys(feedback) if not a.is_Number]
    size = comb(order + r - 1, r)
    most = _MAX_EQUATIONS[len(unknown)] if len(unknown) < 4 else 0
    if size > max(most, 10 * (r == 2)):  # which is a variance behind four poles
        raise NoClosedForm(f"The sum of the taps to the power {r} is too large for {order} poles.")
    domain = QQ[tuple(Dummy() for _ in range(len(unknown) or 1))]
    generators = dict(zip(unknown, domain.gens, strict=False))
    a = [generators.get(value) or domain.from_sympy(Rational(value)) for value in feedback]
    _, *now = ring([Dummy() for _ in feedback], domain)
    stepped = [-sum(g * a_k for g, a_k in zip(now, a, strict=True)), *now[:-1]]

    monomials = list(combinations_with_replacement(range(order), r))
    exponents = [tuple(map(monomial.count, range(order))) for monomial in monomials]
    images: list[Any] = [prod(stepped[i] for i in monomial) for monomial in monomials]
    step = [[image.get(exponent, domain.zero) for image in images] for exponent in exponents]
    identity = DomainMatrix.eye(size, domain).to_dense()
    system = identity - DomainMatrix(step, (size, size), domain)
    solution, denominator = system.solve_den(identity[:, :1])

    weights = {
        monomial: weight
        for monomial, weight in zip(monomials, solution.to_list_flat(), strict=True)
        if all(state[i] != 0 for i in monomial)
    }
    common = reduce(lambda left, right: left.gcd(right), weights.values(), denominator)
    values = unknown or [Rational(0)]
    total = Add(
        *(
            _factored(weight.exquo(common), values) * Mul(*(state[i] for i in monomial))
            for monomial, weight in weights.items()
        )
    )
    exact = total / _factored(denominator.exquo(common), values)
    return exact.evalf() if any(a.is_Float for a in feedback) else exact


def _factored(polynomial: Any, values: list[Expr]) -> Expr:
    content, factors = polynomial.factor_list()
    return Mul(QQ.to_sympy(content), *(factor.as_expr(*values) ** n for factor, n in factors))


def stability(denominator: tuple[Expr, ...]) -> Expr:
    """The condition that all poles lie inside the unit circle, by Schur and Cohn's recursion."""
    a, tests = list(denominator), []
    while len(a) > 1:
        reflection = a[-1] / a[0]
        tests.append(reflection**2 < 1)
        a = [c - reflection * mirrored for c, mirrored in zip(a[:-1], a[:0:-1], strict=True)]
    return And(*tests)
