"""A rational transfer function G(q) as two lists of coefficients."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Context, Decimal, localcontext
from functools import lru_cache, reduce
from itertools import accumulate

from sympy import Add, Expr, S, expand_mul

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.symbols import q

Polynomial = tuple[Expr, ...]  # the coefficients of q**0, q**-1, ...
Factors = Counter[Polynomial]  # polynomial -> its power, negative in the denominator

PRECISION = 400  # digits in the test of stability
DELAY = (S.Zero, S.One)


@dataclass(frozen=True)
class Transfer:
    """G = numerator/denominator in powers of q**-1, with denominator[0] == 1."""

    numerator: Polynomial
    denominator: Polynomial = (S.One,)
    sections: tuple[Polynomial, ...] = field(default=(), compare=False)  # its factors, as written

    @staticmethod
    def of(expr: Expr) -> "Transfer":
        """The coefficients of a causal, stable, rational expression in q."""
        transfer, integrators = split_integrators(expr)
        if integrators:
            raise SymwienerError("it is unstable, with a pole at one; every pole must lie inside")
        return transfer

    @property
    def is_fir(self) -> bool:
        return len(self.denominator) == 1

    def impulse_response(self, n: int) -> tuple[Expr, ...]:
        """The first n taps, by g_k = b_k - a_1 g_(k-1) - a_2 g_(k-2) - ..."""
        taps: list[Expr] = []
        for b in (*self.numerator, *[S.Zero] * n)[:n]:
            # Term by term, so that like terms merge and the taps do not nest ever deeper.
            past = zip(self.denominator[1:], reversed(taps), strict=False)
            taps.append(Add(b, *(-a * term for a, g in past for term in Add.make_args(g))))
        return tuple(taps)


@lru_cache(maxsize=256)
def split_integrators(expr: Expr) -> tuple[Transfer, int]:
    """A stable H and a number k, such that the expression is H/(1 − q⁻¹)ᵏ."""
    expansion = Expansion("q")
    factors = expansion.factorise(expr)
    if factors[DELAY] < 0:
        raise SymwienerError(
            f"it needs a future input, u(t + {-factors[DELAY]}); q is the forward shift, so "
            "write a delay as q**-1"
        )
    limits.POLES.check(degree(-factors))
    poles: Factors = Counter()
    for section in (-factors).elements():
        while len(section) > 1 and expand_mul(Add(*section)).is_zero:
            section = tuple(map(expand_mul, accumulate(section[:-1])))
        poles[section] += 1
    numerator, denominator = map(expansion.multiply_out, (+factors, poles))
    if not all(map(_may_be_stable, poles)):
        raise SymwienerError(
            "it is unstable, with a pole on or outside the unit circle; every pole must lie "
            "inside, or at exactly one for an integrator"
        )
    lead = denominator[0]
    transfer = Transfer(
        tuple(b / lead for b in numerator),
        (S.One, *(a / lead for a in denominator[1:])),
        tuple((S.One, *(a / p[0] for a in p[1:])) for p in poles.elements() if len(p) > 1),
    )
    return transfer, degree(-factors) - degree(poles)


class Expansion:
    """Brings one expression to a ratio of polynomials, and counts the work against its limit."""

    def __init__(self, variable: str) -> None:
        self._variable, self._steps = variable, 0

    def factorise(self, expr: Expr) -> Factors:
        """Keeping factors apart lets those that repeat cancel, as in the loop G/(1 + G)."""
        if not expr.has(q):
            return Counter({(expr,): 1})
        if expr == q:
            return Counter({DELAY: -1})
        if expr.is_Pow and expr.exp.is_Integer:
            return Counter({p: n * int(expr.exp) for p, n in self.factorise(expr.base).items()})
        if expr.is_Add:
            return self._add([self.factorise(term) for term in expr.args])
        if not expr.is_Mul:
            name = self._variable
            raise SymwienerError(
                f"it must be a ratio of polynomials in {name}, with whole powers of {name}"
            )
        factors: Factors = Counter()
        for factor in expr.args:
            factors.update(self.factorise(factor))
        return factors

    def _add(self, terms: list[Factors]) -> Factors:
        common: Factors = Counter()  # the least common denominator
        for term in terms:
            common |= Counter({p: -n for p, n in term.items() if len(p) > 1})
        for term in terms:
            term.update(common)
        total = _collect(pair for term in terms for pair in enumerate(self.multiply_out(term)))
        delay = next((k for k, c in enumerate(total) if c != 0), None)
        if delay is None:
            raise SymwienerError("part of it cancels to zero; remove that part")
        factors = Counter({DELAY: delay})
        factors[total[delay:]] += 1
        factors.subtract(common)
        return factors

    def multiply_out(self, factors: Factors) -> Polynomial:
        limits.TAPS.check(degree(factors) + 1)
        gains = [(p[0] ** n,) for p, n in factors.items() if len(p) == 1]
        rest = [p for p, n in factors.items() if len(p) > 1 and p != DELAY for _ in range(n)]
        return (S.Zero,) * factors[DELAY] + reduce(self._convolve, rest + gains, (S.One,))

    def _convolve(self, left: Polynomial, right: Polynomial) -> Polynomial:
        self._steps += sum(map(_weight, left)) * len(right) + sum(map(_weight, right)) * len(left)
        limits.EXPANSION.check(self._steps)
        return _collect((i + j, a * b) for i, a in enumerate(left) for j, b in enumerate(right))


def degree(factors: Factors) -> int:
    return sum((len(p) - 1) * n for p, n in factors.items())


def _weight(expr: Expr) -> int:
    """The length of a coefficient. A long number counts as several."""
    if expr.is_Rational:
        return 1 + (expr.p * expr.q).bit_length() // 256
    return sum(map(_weight, expr.args)) or 1


def _collect(terms: Iterable[tuple[int, Expr]]) -> Polynomial:
    """The polynomial with these (lag, coefficient) terms, without trailing zeros."""
    by_lag = defaultdict(list)
    for lag, term in terms:
        if term is not S.Zero:
            by_lag[lag].append(term)
    sums = {lag: total for lag, parts in by_lag.items() if not (total := Add(*parts)).is_zero}
    return tuple(sums.get(lag, S.Zero) for lag in range(max(sums, default=0) + 1))


def _may_be_stable(denominator: Polynomial) -> bool:
    """The Schur-Cohn test. Where poles depend on parameters, only their product is tested."""
    monic = [c / denominator[0] for c in denominator]
    if not all(c.is_number for c in monic):
        return not (monic[-1].is_number and abs(monic[-1]) >= 1)
    with localcontext(Context(prec=PRECISION)):  # exact fractions would grow at every step
        a = [Decimal(c.p) / c.q if c.is_Rational else Decimal(float(c)) for c in monic]
        while len(a) > 1:
            reflection = a[-1] / a[0]
            if 1 - abs(reflection) < Decimal(10) ** (-PRECISION // 2):
                return False
            a = [c - reflection * mirrored for c, mirrored in zip(a[:-1], a[:0:-1], strict=True)]
    return True
