"""The bias of an estimator that uses approximate moments, as a series in the size of v.

The estimate tends to the θ + δ at which E[∂m̂/∂θ · s(m̂, m)] = 0, where s is the slope in m̂ of the
expected cost. With m̂ = m + Δ, each order of that equation is linear in the next term of δ.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations_with_replacement
from math import factorial, prod

from sympy import Add, Dummy, Expr, ImmutableMatrix, Poly, S, Symbol, log

from symwiener.model.symbols import m
from symwiener.symbolic.calculus import convolve, derivative
from symwiener.symbolic.input_mean import Factor, Factors
from symwiener.symbolic.rational import factored
from symwiener.symbolic.sandwich import inverse, matrix_product
from symwiener.symbolic.small_noise import SmallNoise
from symwiener.symbolic.sums import NoClosedForm

DEGREES = {"oe": 0, "qml-taylor1": 1, "qml-taylor2": 2}  # of the polynomial that stands for f
MAX_UNKNOWNS = 9  # the parameters times the terms of each

Mean = Callable[[Expr, Factors], Expr]  # E[h(m) x₁ ⋯ xₙ]
Series = list[Expr]


def bias_terms(noise: SmallNoise, method: str, theta: Sequence[Symbol], mean: Mean) -> list[Series]:
    """For each parameter, the term of each order from the second on."""
    order, size = noise.order, noise.order + 1
    if order > 3 and len(theta) * (order - 1) > MAX_UNKNOWNS:
        raise NoClosedForm(f"The bias of {len(theta)} parameters is too large at order {order}.")
    # The equation is multiplied out in placeholders, so that each product is averaged once.
    weights: dict[Expr, Expr] = {}
    signals: dict[Expr, Factor] = {}

    def held(table: dict, value: object) -> Expr:
        if (dummy := next((key for key in table if table[key] == value), None)) is None:
            table[dummy := Dummy()] = value
        return dummy

    def shifted(by: tuple[Symbol, ...]) -> Series:
        """The derivative of m̂ by these parameters, less its value at θ."""
        total = [S.Zero] * size
        for count in range(1, order // 2 + 1):
            for chosen in combinations_with_replacement(theta, count):
                wrt = tuple(sorted((*by, *chosen), key=str))
                if any(reduce(derivative, wrt, path.dynamics) != 0 for path in noise.model.paths):
                    ways = prod(factorial(chosen.count(one)) for one in set(chosen))
                    term = _product(
                        [[held(signals, Factor(wrt)) / ways], *map(delta.__getitem__, chosen)], size
                    )
                    total = [a + b for a, b in zip(total, term, strict=True)]
        return total

    delta = {one: [S.Zero, S.Zero, *(Dummy() for _ in range(2, size))] for one in theta}
    slopes = _score_slopes(noise, method)
    score, rise = [S.Zero] * size, shifted(())
    for n, terms in enumerate(slopes):
        own = [held(weights, terms[k]) if k in terms else S.Zero for k in range(size)]
        score = [a + b for a, b in zip(score, _product([own, *[rise] * n], size), strict=True)]
    gradients = [[held(signals, Factor((one,))), *shifted((one,))[1:]] for one in theta]
    equations = [convolve(gradient, score, size) for gradient in gradients]

    def averaged(polynomial: Expr) -> Expr:
        terms = []
        for powers, coefficient in Poly(polynomial, *weights, *signals).terms():
            chosen = [
                d for d, n in zip((*weights, *signals), powers, strict=True) for _ in range(n)
            ]
            if chosen:
                terms.append(
                    coefficient
                    * mean(weights[chosen[0]], tuple(map(signals.__getitem__, chosen[1:])))
                )
        return Add(*terms)

    if 0 not in slopes[1]:
        raise NoClosedForm("The sensor is flat, so this estimator has no limit.")
    pairs = [mean(slopes[1][0], (Factor((a,)), Factor((b,)))) for a in theta for b in theta]
    solver, found = inverse(ImmutableMatrix(len(theta), len(theta), pairs)), dict[Expr, Expr]()
    for k in range(2, size):
        unknown = {delta[one][k]: S.Zero for one in theta}
        zeros = unknown | {dummy: value for dummy, value in found.items() if value == 0}
        rest = [-averaged(one[k].xreplace(zeros)).xreplace(found) for one in equations]
        terms = matrix_product(solver, ImmutableMatrix(rest)).flat()
        found |= zip(unknown, factored(terms), strict=True)
    return [[found[dummy] for dummy in delta[one][2:]] for one in theta]


def _score_slopes(noise: SmallNoise, method: str) -> list[dict[int, Expr]]:
    """∂ⁿs/∂m̂ⁿ/n! at m̂ = m, each by its powers of the size of v."""
    forms, true_mean, true_variance = noise.smooth, Dummy(), Dummy()
    mean, variance = forms.taylor(DEGREES[method])
    if method == "oe":
        variance = S.One
    elif forms.e.is_zero:
        raise NoClosedForm("With no e this method divides by the size of v, so it has no series.")
    cost = ((true_mean - mean) ** 2 + true_variance) / variance + log(variance)
    slopes = [derivative(cost, m)]
    for n in range(1, max(noise.order // 2, 1) + 1):
        slopes.append(derivative(slopes[-1], m) / n)
    truth = {true_mean: forms.mean, true_variance: forms.variance}
    return [noise.terms(slope.xreplace(truth)) for slope in slopes]


def _product(factors: list[Series], size: int) -> Series:
    terms = reduce(lambda a, b: convolve(a, b, size), factors)
    return [*terms, *[S.Zero] * size][:size]
