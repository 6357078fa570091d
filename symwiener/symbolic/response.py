"""Impulse responses and covariance sequences whose tails are geometric, in closed form."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count, product

from sympy import Add, Expr, Mul, S

from symwiener.model.dynamics import Transfer
from symwiener.symbolic.calculus import dot
from symwiener.symbolic.rational import lowest_terms
from symwiener.symbolic.sums import NoClosedForm

MAX_MODES = 200  # distinct products of poles


@dataclass(frozen=True)
class Response:
    """A sequence from lag 0 on: the `head`, and then Σ size × poleᵏ over the `tail` for k ≥ 0."""

    head: tuple[Expr, ...]
    tail: dict[Expr, Expr] = field(default_factory=dict)

    @staticmethod
    def of(transfer: Transfer) -> "Response":
        """By partial fractions, which need each pole to be written as a factor of its own."""
        if transfer.is_fir:
            return Response(transfer.numerator)
        poles = [-section[1] for section in transfer.sections if len(section) == 2]
        if len(set(poles)) < len(transfer.denominator) - 1:
            raise NoClosedForm(
                "This form is closed only for distinct real poles, each written as a factor such "
                "as (q - a)."
            )
        start, tail = len(transfer.numerator) - 1, {}
        for pole in poles:
            size = Add(*(b * pole ** (start - lag) for lag, b in enumerate(transfer.numerator)))
            tail[pole] = size * Mul(*(pole / (pole - other) for other in poles if other != pole))
        return Response(transfer.impulse_response(start), tail)

    def steadied(self, total: Expr) -> Expr:
        """A sum over this response, with no difference of its poles left to divide by."""
        is_exact = len(self.tail) < 2 or all(pole.is_Rational for pole in self.tail)
        return total if is_exact else lowest_terms(total)

    def __getitem__(self, lag: int) -> Expr:
        if lag < len(self.head):
            return self.head[lag]
        return Add(*(size * pole ** (lag - len(self.head)) for pole, size in self.tail.items()))

    def __add__(self, other: "Response") -> "Response":
        a, b = self._aligned(other)
        head = tuple(x + y for x, y in zip(a.head, b.head, strict=True))
        return Response(head, _gathered([*a.tail.items(), *b.tail.items()]))

    def __mul__(self, other: "Response | Expr") -> "Response":
        """Lag by lag, or by a constant."""
        if not isinstance(other, Response):
            tail = _gathered((pole, size * other) for pole, size in self.tail.items())
            return Response(tuple(x * other for x in self.head), tail)
        a, b = self._aligned(other)
        head = tuple(dot([x], [y]) for x, y in zip(a.head, b.head, strict=True))
        pairs = product(a.tail.items(), b.tail.items())
        return Response(head, _gathered((p * r, x * y) for (p, x), (r, y) in pairs))

    def __pow__(self, power: int) -> "Response":
        return self if power == 1 else self ** (power - 1) * self

    def map(self, change: Callable[[Expr], Expr]) -> "Response":
        """With every term, pole and size changed."""
        tail = _gathered((change(pole), change(size)) for pole, size in self.tail.items())
        return Response(tuple(map(change, self.head)), tail)

    def advanced(self, lags: int) -> "Response":
        """Without its first terms."""
        steps = max(lags - len(self.head), 0)
        return Response(self.head[lags:], {p: size * p**steps for p, size in self.tail.items()})

    def transform(self, delay: Expr = S.One) -> Expr:
        """Σ gₖ delayᵏ, which by default is the sum."""
        tail = Add(*(size / (1 - pole * delay) for pole, size in self.tail.items()))
        terms = (*self.head, tail)
        return Add(*terms) if delay == 1 else dot(terms, (delay**lag for lag in count()))

    def correlation(self, other: "Response") -> "Response":
        """Σₖ self(k + τ) other(k), for τ ≥ 0."""
        head = tuple((self.advanced(lag) * other).transform() for lag in range(len(self.head)))
        return Response(head, {p: size * other.transform(p) for p, size in self.tail.items()})

    def _aligned(self, other: "Response") -> tuple["Response", "Response"]:
        length = max(len(self.head), len(other.head))
        a, b = (
            Response(tuple(one[lag] for lag in range(length)), one.advanced(length).tail)
            for one in (self, other)
        )
        return a, b


def _gathered(modes: Iterable[tuple[Expr, Expr]]) -> dict[Expr, Expr]:
    groups = defaultdict(list)
    for pole, size in modes:
        groups[pole].append(size)
    if len(groups) > MAX_MODES:
        raise NoClosedForm(f"This form has more than {MAX_MODES} products of poles.")
    return {pole: total for pole, sizes in groups.items() if (total := Add(*sizes)) != 0}
