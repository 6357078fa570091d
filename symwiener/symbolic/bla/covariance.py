"""The long-run covariance of the BLA estimate, exactly: equations (9) and (11) of the 2015 paper.

For a white input, Σ = Σ_τ E[φ(t) ε(t) ε(t − τ) φ(t − τ)ᵀ]/σu⁴, where ε is the residual of the
regression on φ. Every factor is a polynomial in sums of white noises, whose cumulants add.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, combinations_with_replacement, product
from math import comb, inf, prod

from sympy import Dummy, Expr, ImmutableMatrix, S

from symwiener.model.wiener import Wiener
from symwiener.symbolic.rational import factored
from symwiener.symbolic.ring import Element, Ring
from symwiener.symbolic.sources import Source
from symwiener.symbolic.sums import NoClosedForm

MAX_WORK = 400_000  # products of two terms: a fraction of a second
MAX_LAGS = 12

Signal = tuple[str, int]  # a name and a delay
Monomial = tuple[tuple[Signal, int], ...]
Sample = tuple[Source, str, int]  # of a white noise: its source, "u", "v" or "e", and a lag
Signals = dict[str, dict[Sample, Element]]

FADE = Dummy("fade")


class _Moments:
    """Joint moments of signals, each of which weighs delayed samples of independent noises.

    If z has a `pole`, its weights on the inputs fall by that factor after the last one listed.
    With a `horizon`, the signals at least that far back may be any n samples further back still,
    and the moments are polynomials in FADE = poleⁿ.
    """

    def __init__(self, ring: Ring, signals: Signals, pole: Expr, horizon: float = inf) -> None:
        self.ring, self.signals, self._pole, self._horizon = ring, signals, pole, horizon
        self._is_symmetric = all(
            sample[0].is_symmetric for one in signals.values() for sample in one
        )
        self._last = max((lag for _, noise, lag in signals["z"] if noise == "u"), default=0)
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
        if self._is_symmetric and sum(power for _, power in monomial) % 2:
            return self.ring.zero
        if monomial not in self._moments:
            signals, (lead, *powers) = zip(*monomial, strict=True)
            free, total = (lead - 1, *powers), self.ring.zero
            for taken in product(*(range(power + 1) for power in free)):
                if (sum(taken) % 2 if self._is_symmetric else any(taken)) and (
                    cumulant := self._cumulant(_monomial(signals, (taken[0] + 1, *taken[1:])))
                ):
                    rest = self._moment(_monomial(signals, map(int.__sub__, free, taken)))
                    total += self.times(cumulant * prod(map(comb, free, taken)), rest)
            self._moments[monomial] = total
        return self._moments[monomial]

    def _cumulant(self, monomial: Monomial) -> Element:
        if monomial not in self._cumulants:
            ring, order = self.ring, sum(power for _, power in monomial)
            # The signal that ends soonest names the samples that all may share.
            first, start = min(monomial, key=lambda item: (item[0][0] == "z", -item[0][1]))[0]
            total, in_z = ring.zero, sum(power for (name, _), power in monomial if name == "z")
            for source, noise, lag in self.signals[first]:
                term = ring(source.cumulant(in_z, order - in_z))
                for (name, delay), power in monomial if term else ():
                    weight = self.weight(name, (source, noise, lag + start - delay))
                    for _ in range(power if term else 0):
                        term = self.times(term, weight)
                if self._pole != 0 and (first, noise, lag) == ("z", "u", self._last):
                    term *= ring(_geometric(self._pole, order))
                total += term
            if (
                0
                < (near := sum(power for (_, delay), power in monomial if delay < self._horizon))
                < order
            ):
                total *= ring(FADE) ** near
            self._cumulants[monomial] = total
        return self._cumulants[monomial]

    def weight(self, name: str, sample: Sample) -> Element:
        (source, noise, lag), weights = sample, self.signals[name]
        if (name, noise) == ("z", "u") and lag > self._last:
            fall = self.ring(self._pole) ** (lag - self._last)
            return weights.get((source, noise, self._last), self.ring.zero) * fall
        return weights.get(sample, self.ring.zero)


def _geometric(pole: Expr, power: int) -> Expr:
    return 1 / (1 - pole**power)


def _monomial(signals: Sequence[Signal], powers: Iterable[int]) -> Monomial:
    return tuple(pair for pair in zip(signals, powers, strict=True) if pair[1])


def long_run_covariance(
    model: Wiener, inputs: Sequence[Source], coefficients: Sequence[Expr], lags: int
) -> ImmutableMatrix:
    """Σ for a sensor with these coefficients in powers of z − E z."""
    v, e = Source(model.v), Source(model.e)
    length = max(len(one.transfer.numerator) for one in inputs)
    memory = max(lags, length, len(v.response.numerator), len(e.response.numerator))
    is_short = memory <= MAX_LAGS and v.response.is_fir and e.response.is_fir
    denominator, *others = {one.transfer.denominator for one in inputs}
    if any(one.law.is_filtered for one in inputs) or denominator[2:] or others or not is_short:
        raise NoClosedForm("The covariance is closed only for a white input and at most one pole.")
    pole = -denominator[1] if denominator[1:] else S.Zero
    taps = {one: one.transfer.impulse_response(length) for one in inputs}
    orders = range(1, 2 * len(coefficients) + 3)
    atoms = [*coefficients, *chain(*taps.values()), *v.response.numerator, *e.response.numerator]
    copies = list(product(range(2 * len(coefficients) - 1), range(5)))  # of z, and of the others
    atoms += [one.cumulant(*counts) for one in (*inputs, v, e) for counts in copies]
    atoms += [one.cumulant(j, 1) / one.law.var for one in inputs for j in range(len(coefficients))]
    ring = Ring(
        [*atoms, *(() if pole == 0 else (pole, FADE, *(_geometric(pole, r) for r in orders)))]
    )

    def filtered(source: Source, noise: str, taps: Iterable[Expr]) -> dict[Sample, Element]:
        return {
            (source, noise, lag): ring(tap) for lag, tap in enumerate(taps) if tap != 0 or pole != 0
        }

    names = {one: f"u{number}" for number, one in enumerate(inputs)}
    signals = {name: filtered(one, "u", [S.One]) for one, name in names.items()}
    signals["e"], signals["z"] = filtered(e, "e", e.response.numerator), {}
    for one in inputs:
        signals["z"] |= filtered(one, "u", taps[one])
    signals["z"] |= filtered(v, "v", v.response.numerator)
    near = _Moments(ring, signals, pole)
    sensor = [(ring(c), ("z",) * n) for n, c in enumerate(coefficients) if n and c != 0]

    def beta(source: Source, lag: int) -> Element:
        """Σⱼ κⱼ₊₁/κ₂ · gʲ · E f⁽ʲ⁾/j!"""
        tap = near.weight("z", (source, "u", lag))
        terms = (
            c
            * comb(len(z), j)
            * near.mean(_at(z[j:], 0))
            * ring(source.cumulant(j, 1) / source.law.var)
            * tap**j
            for c, z in sensor
            for j in range(1, len(z) + 1)
        )
        return sum(terms, ring.zero)

    # ε = f(z) − E f(z) + (e − βᵀφ), and the bracket is one more linear signal.
    phi = list(product(inputs, range(lags)))
    signals["linear"] = {(one, "u", k): -beta(one, k) for one, k in phi} | signals["e"]
    level = sum((c * near.mean(_at(z, 0)) for c, z in sensor), ring.zero)
    residual = [*sensor, (-level, ()), (ring.one, ("linear",))]

    def products(moments: _Moments, k: int, j: int, delays: Sequence[int]) -> Element:
        total, (a, lag), (b, other) = ring.zero, phi[k], phi[j]
        for (c, now), (d, before) in product(residual, repeat=2):
            means = (
                moments.mean(
                    [(names[a], lag), (names[b], other + delay), *_at(now, 0), *_at(before, delay)]
                )
                for delay in delays
            )
            total += moments.times(c * d, sum(means))
        return total

    upper, far = {}, _Moments(ring, signals, pole, memory)
    for k, j in combinations_with_replacement(range(len(phi)), 2):
        total = products(near, k, j, range(1 - memory, memory))
        if pole != 0:
            fading = products(far, k, j, [memory]) + products(far, j, k, [memory])
            for n in range(1, len(coefficients)):
                total += fading.coeff_wrt(ring(FADE), n) * ring(_geometric(pole, n))
        upper[k, j] = ring.factored(total) / (phi[k][0].law.var * phi[j][0].law.var)
    if pole != 0:
        upper = dict(zip(upper, factored([*upper.values()]), strict=True))
    return ImmutableMatrix(len(phi), len(phi), lambda k, j: upper[min(k, j), max(k, j)])


def _at(names: Iterable[str], delay: int) -> list[Signal]:
    return [(name, delay) for name in names]
