"""The long-run covariance of the BLA estimate, exactly: equations (9) and (11) of the 2015 paper.

For a white input, Σ = Σ_τ E[φ(t) ε(t) ε(t − τ) φ(t − τ)ᵀ]/σu⁴, where ε is the residual of the
regression on φ. Every factor is a polynomial in sums of white noises, whose cumulants add.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement, product
from math import comb, prod

from sympy import Expr, ImmutableMatrix

from symwiener.model.laws import Law
from symwiener.model.wiener import Wiener
from symwiener.symbolic.ring import Element, Ring
from symwiener.symbolic.sums import NoClosedForm

MAX_WORK = 150_000  # products of two terms: a fraction of a second
MAX_LAGS = 12

Signal = tuple[str, int]  # a name and a delay
Monomial = tuple[tuple[Signal, int], ...]


class _Moments:
    """Joint moments of signals, each of which weighs delayed samples of independent noises."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.signals: dict[str, dict[tuple[Law, str, int], Element]] = {}
        self._moments: dict[Monomial, Element] = {(): ring.one}
        self._cumulants: dict[Monomial, Element] = {}
        self._work = 0

    def mean(self, factors: Iterable[Signal]) -> Element:
        return self._moment(tuple(sorted(Counter(factors).items())))

    def times(self, left: Element, right: Element) -> Element:
        self._work += 4 + len(left) * len(right)
        if self._work > MAX_WORK:
            raise NoClosedForm("The covariance has too many terms.")
        return left * right

    def _moment(self, monomial: Monomial) -> Element:
        """Sum over the cluster that the first factor belongs to: its cumulant times the rest."""
        if sum(power for _, power in monomial) % 2:
            return self.ring.zero
        if monomial not in self._moments:
            signals, (lead, *powers) = zip(*monomial, strict=True)
            free, total = (lead - 1, *powers), self.ring.zero
            for taken in product(*(range(power + 1) for power in free)):
                if sum(taken) % 2 and (
                    cumulant := self._cumulant(_monomial(signals, (taken[0] + 1, *taken[1:])))
                ):
                    rest = self._moment(_monomial(signals, map(int.__sub__, free, taken)))
                    total += self.times(cumulant * prod(map(comb, free, taken)), rest)
            self._moments[monomial] = total
        return self._moments[monomial]

    def _cumulant(self, monomial: Monomial) -> Element:
        if monomial not in self._cumulants:
            ring, order = self.ring, sum(power for _, power in monomial)
            (first, start), total = monomial[0][0], ring.zero
            for law, noise, lag in self.signals[first]:
                term = ring(law.unit_cumulant(order)) * ring(law.var) ** (order // 2)
                for (name, delay), power in monomial:
                    weight = self.signals[name].get((law, noise, lag + start - delay), ring.zero)
                    for _ in range(power if term else 0):
                        term = self.times(term, weight)
                total += term
            self._cumulants[monomial] = total
        return self._cumulants[monomial]


def _monomial(signals: Sequence[Signal], powers: Iterable[int]) -> Monomial:
    return tuple(pair for pair in zip(signals, powers, strict=True) if pair[1])


def long_run_covariance(
    model: Wiener, law: Law, coefficients: Sequence[Expr], lags: int
) -> ImmutableMatrix:
    """Σ for a sensor with these coefficients in powers of z − E z."""
    v, e = model.v, model.e
    transfers = (model.transfer, v.transfer, e.transfer)
    memory = max(lags, *(len(transfer.numerator) for transfer in transfers))
    if law.is_filtered or not all(transfer.is_fir for transfer in transfers) or memory > MAX_LAGS:
        raise NoClosedForm("The covariance is closed only for a white input and short responses.")
    taps = [tap for transfer in transfers for tap in transfer.numerator]
    ring = Ring([*coefficients, *taps, law.var, v.var, e.var])
    moments = _Moments(ring)

    def filtered(law: Law, noise: str, taps: Iterable[Expr]) -> dict:
        return {(law, noise, lag): ring(tap) for lag, tap in enumerate(taps) if tap != 0}

    moments.signals["u"] = filtered(law, "u", law.transfer.numerator)
    moments.signals["z"] = filtered(law, "u", model.transfer.numerator)
    moments.signals["z"] |= filtered(v, "v", v.transfer.numerator)
    sensor = [(ring(c), ("z",) * n) for n, c in enumerate(coefficients) if n and c != 0]

    def with_sensor(*factors: Signal) -> Element:
        means = (c * moments.mean([*factors, *[("z", 0)] * len(z)]) for c, z in sensor)
        return sum(means, ring.zero)

    # ε = f(z) − E f(z) + (e − βᵀφ), and the bracket is one more linear signal.
    beta = {(law, "u", k): -with_sensor(("u", k)).exquo(ring(law.var)) for k in range(lags)}
    moments.signals["linear"] = beta | filtered(e, "e", e.transfer.numerator)
    residual = [*sensor, (-with_sensor(), ()), (ring.one, ("linear",))]

    upper = {}
    for k, j in combinations_with_replacement(range(lags), 2):
        total = ring.zero
        for (c, now), (d, before) in product(residual, repeat=2):
            means = (
                moments.mean([("u", k), ("u", j + delay), *_at(now, 0), *_at(before, delay)])
                for delay in range(1 - memory, memory)
            )
            total += moments.times(c * d, sum(means))
        upper[k, j] = ring.factored(total) / law.var**2
    return ImmutableMatrix(lags, lags, lambda k, j: upper[min(k, j), max(k, j)])


def _at(names: Iterable[str], delay: int) -> list[Signal]:
    return [(name, delay) for name in names]
