"""Polynomials times exp, sin and cos under Gaussian noise, from E e^(λv) = e^(λ²σ²/2)."""

from collections import Counter, defaultdict
from functools import cached_property, reduce
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

from sympy import Add, Dummy, Expr, I, Mul, Poly, S, cos, exp, factorial2, gcd, sin
from sympy.codegen.cfunctions import expm1

from symwiener.symbolic.calculus import taylor_coefficients
from symwiener.symbolic.marginal import Marginal
from symwiener.symbolic.ring import Ring
from symwiener.symbolic.routes.base import Route

V = Dummy("v")
VARIANCE = Dummy("s")
RHO = Dummy("rho")

MAX_WAVES = 8  # past this, quadrature is the shorter form
SHORT_WAVES, SHORT_TERMS = 3, 8  # the same for the fourth moment, with its C(n + 3, 4) products
MAX_FACTORED_DEGREE = 32

# f(m + v) as Σ coefficient(m) × wave(v). A wave is a product of vᵏ, e^(av), sin(bv) and cos(bv).
Waves = dict[Expr, Expr]


def separate(expr: Expr, centre: Expr) -> Waves | None:
    """Part m from v by the addition theorems, or return None where that cannot be done."""
    if series := taylor_coefficients(expr, centre):
        return {V**k: coefficient for k, coefficient in enumerate(series)}
    if isinstance(expr, exp | sin | cos):
        line = taylor_coefficients(expr.args[0], centre)
        if not line or len(line) != 2:
            return None
        at, step = line[0], line[1] * V
        if isinstance(expr, exp):
            return {exp(step): exp(at)}
        even, odd = (sin(at), cos(at)) if isinstance(expr, sin) else (cos(at), -sin(at))
        sign, wave = sin(step).as_coeff_Mul()
        return {cos(step): even, wave: sign * odd}
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        operands = [expr.base] * int(expr.exp)
    elif expr.is_Add or expr.is_Mul:
        operands = list(expr.args)
    else:
        return None
    total: Waves = {} if expr.is_Add else {S.One: S.One}
    for operand in operands:
        if (part := separate(operand, centre)) is None:
            return None
        if expr.is_Add:
            total = _gather([*total.items(), *part.items()])
        else:
            pairs = product(total.items(), part.items())
            total = _gather([(u * w, a * b) for (u, a), (w, b) in pairs])
        if len(total.keys() - {S.One}) > MAX_WAVES:
            return None
    return total


def _gather(terms: list[tuple[Expr, Expr]]) -> dict[Expr, Expr]:
    groups = defaultdict(list)
    for key, value in terms:
        groups[key].append(value)
    return {key: total for key, values in groups.items() if (total := Add(*values)) != 0}


class ExponentialRoute(Route):
    name = "Gaussian identities"
    may_cancel = True

    def __init__(self, waves: Waves, noise: Marginal) -> None:
        super().__init__(noise)
        self.waves = waves
        varying = [wave for wave in waves if wave != 1]
        self.is_long = len(varying) > SHORT_WAVES or sum(map(_terms, varying)) > SHORT_TERMS

    @cached_property
    def mean(self) -> Expr:
        terms = (c * Add(*_average(wave)) for wave, c in self.waves.items())
        return Add(*terms).xreplace({VARIANCE: self.noise.variance})

    def central(self, order: int) -> Expr:
        """The multinomial expansion of E (Σ cᵢ (wᵢ - E wᵢ))ʳ."""
        waves = [wave for wave in self.waves if wave != 1]
        sizes = range(order + 1)
        products = {c: Mul(*c) for n in sizes for c in combinations_with_replacement(waves, n)}
        averages = {wave: _average(wave) for wave in dict.fromkeys(products.values())}
        ring = Ring([term for terms in averages.values() for term in terms])
        raw = {c: sum((ring(t) for t in averages[w]), ring.zero) for c, w in products.items()}
        terms = []
        for chosen in combinations_with_replacement(waves, order):
            joint = ring.zero
            for kept in product((True, False), repeat=order):
                inside = tuple(w for w, keep in zip(chosen, kept, strict=True) if keep)
                means = (-raw[w,] for w, keep in zip(chosen, kept, strict=True) if not keep)
                joint += prod(means, start=raw[inside])
            if joint:
                ways = factorial(order) // prod(map(factorial, Counter(chosen).values()))
                steady = _without_cancellation(ring.terms(joint))
                factor = steady.xreplace({VARIANCE: self.noise.variance})
                terms.append(Mul(ways, factor, *(self.waves[wave] for wave in chosen)))
        return Add(*terms)


def _terms(wave: Expr) -> int:
    """How many terms the average has at most."""
    powers = (f.exp if f.is_Pow else 1 for f in Mul.make_args(wave) if not isinstance(f, exp))
    return prod(int(power) + 1 for power in powers)


def spectrum(wave: Expr) -> tuple[int, Expr, dict[Expr, Expr]]:
    """k, α and the weight of each β, where the wave is vᵏ Σ weight × e^((α + iβ)v)."""
    degree, growth, frequencies = 0, S.Zero, {S.Zero: S.One}
    for factor in Mul.make_args(wave):
        base, power = factor.args if factor.is_Pow else (factor, 1)
        if base == V:
            degree = int(power)
        elif isinstance(base, exp):
            growth += base.args[0] / V
        elif base != 1:
            rate = base.args[0] / V
            sides = ((rate, 1 / (2 * I)), (-rate, I / 2))
            sides = sides if isinstance(base, sin) else ((rate, S.Half), (-rate, S.Half))
            for _ in range(power):
                pairs = product(frequencies.items(), sides)
                frequencies = _gather([(f + g, a * b) for (f, a), (g, b) in pairs])
    return degree, growth, frequencies


def _average(wave: Expr) -> list[Expr]:
    """The terms of E wave(v), from E vᵏ e^(λv) = e^(λ²s/2) E (v + λs)ᵏ with λ = α + iβ."""
    degree, growth, frequencies = spectrum(wave)
    terms = []
    for frequency, weight in frequencies.items():
        shift, turn = (growth + I * frequency) * VARIANCE, (growth * frequency * VARIANCE).expand()
        even = range(0, degree + 1, 2)
        moments = (comb(degree, k) * factorial2(k - 1) * VARIANCE ** (k // 2) for k in even)
        shifted = Add(*(c * shift ** (degree - k) for c, k in zip(moments, even, strict=True)))
        complex_terms = Add.make_args((weight * shifted * (cos(turn) + I * sin(turn))).expand())
        size = exp(((growth**2 - frequency**2) * VARIANCE / 2).expand())
        terms += [size * term for term in complex_terms if not term.has(I)]
    return list(Add.make_args(Add(*terms)))


def _without_cancellation(terms: list[Expr]) -> Expr:
    """Add up terms, with each difference of exponentials written through expm1."""
    groups = defaultdict(list)
    for term in terms:
        number, factors = term.as_coeff_mul()
        exponents = (f.args[0] for f in factors if isinstance(f, exp) and f.has(VARIANCE))
        others = (f for f in factors if not (isinstance(f, exp) and f.has(VARIANCE)))
        groups[Mul(*others)].append((Add(*exponents).expand(), number))
    return Add(*(rest * _exponential_sum(_gather(group)) for rest, group in groups.items()))


def _exponential_sum(weights: dict[Expr, Expr]) -> Expr:
    """Σ weight × exp(exponent), relative to its largest term so that nothing overflows."""
    if not weights or Add(*weights.values()) != 0:
        return Add(*(weight * exp(exponent) for exponent, weight in weights.items()))
    top = max(weights, key=lambda exponent: sum(exponent.as_coefficients_dict().values()))
    gaps = {top - exponent: weight for exponent, weight in weights.items()}
    first = next(gap for gap in gaps if gap != 0)
    ratios = {_ratio(gap, first): weight for gap, weight in gaps.items()}
    if all(ratio.is_Rational and ratio >= 0 for ratio in ratios):
        unit = reduce(gcd, ratios)
        if max(ratios) <= MAX_FACTORED_DEGREE * unit:
            # A polynomial in ρ = exp(-gap), which vanishes at ρ = 1 to some order.
            polynomial = Poly({(int(r / unit),): w for r, w in ratios.items()}, RHO)
            (order,), rest = polynomial.shift(1).terms_gcd()
            cofactor = rest.shift(-1).as_expr().xreplace({RHO: exp(-unit * first)})
            return exp(top) * expm1(-unit * first) ** order * cofactor
    return exp(top) * Add(*(weight * expm1(-gap) for gap, weight in gaps.items()))


def _ratio(value: Expr, unit: Expr) -> Expr:
    (a, left), (b, right) = value.primitive(), unit.primitive()
    return a / b * left / right
