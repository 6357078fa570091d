"""Deriving the covariance of unweighted PEM for xᵈ with every cache cleared."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement

import sympy as sp

import symwiener as sw
from benchmarks.bla import from_text
from benchmarks.caches import clear_caches
from benchmarks.timing import Row, best_of, report

SIGMA_U, SIGMA_V, SIGMA_E = sp.symbols("sigma_u sigma_v sigma_e")


def by_cumulants(model: sw.Wiener) -> sp.Matrix:
    return sw.derive(model, input=sw.Uniform()).asymptotic_cov("pem-unweighted")


def by_expansion(degree: int, g: tuple[sp.Expr, ...]) -> tuple[sp.Matrix, sp.Matrix]:
    """E[μ′² u uᵀ] and E[μ′² C u uᵀ], multiplied out in the inputs, with moments for their powers."""
    u, (m, v) = sp.symbols(f"u:{len(g)}"), sp.symbols("m v")
    uniform = [(n + 1) % 2 * (3 * SIGMA_U**2) ** (n // 2) / (n + 1) for n in range(4 * degree)]

    def over_v(power: int) -> sp.Poly:
        terms = (sp.Poly(m + v, v) ** power).terms()
        even = (c * sp.factorial2(n - 1) * SIGMA_V**n for (n,), c in terms if n % 2 == 0)
        return sp.Poly(sp.Add(*even), m)

    mean = over_v(degree)
    slope, variance = mean.diff(m), over_v(2 * degree) - mean**2 + SIGMA_E**2
    line = sp.Poly(sum(tap * one for tap, one in zip(g, u, strict=True)), *u)
    free = [k for k, tap in enumerate(g) if tap.is_Symbol]

    def over_u(weight: sp.Poly) -> sp.Matrix:
        terms = sum((line**n * c for (n,), c in weight.terms()), sp.Poly(0, *u)).terms()
        matrix = sp.zeros(len(free))
        for i, j in combinations_with_replacement(free, 2):
            matrix[i, j] = matrix[j, i] = sp.Add(
                *(
                    sp.Mul(c, *(uniform[n + (k == i) + (k == j)] for k, n in enumerate(powers)))
                    for powers, c in terms
                )
            )
        return matrix

    return over_u(slope**2), over_u(slope**2 * variance)


def factored_by_expansion(degree: int, g: tuple[sp.Expr, ...]) -> sp.Expr:
    bread, meat = by_expansion(degree, g)
    return sp.factor(meat[0] / bread[0] ** 2)


def rows() -> Iterator[Row]:
    def timed(derive, *arguments):
        return best_of(partial(derive, *arguments), setup=clear_caches)

    one = (sp.Symbol("g0"), sp.S.One)
    for degree in (1, 3, 5):
        model = sw.Wiener("g0 + q**-1", f"x**{degree}")
        assert sp.cancel(by_cumulants(model)[0] - factored_by_expansion(degree, one)) == 0
        ours, theirs = timed(by_cumulants, model), timed(factored_by_expansion, degree, one)
        yield Row(
            f"`asymptotic_cov`, degree {degree}, one of 2 taps", ours, "`Poly` expansion", theirs, 1
        )
    # The expansion stops at its two matrices, since inverting them would take it far longer.
    for degree, taps, target in (3, 2, 1), (3, 4, 1), (5, 2, 1), (5, 4, 20):
        g, model = sp.symbols(f"g:{taps}"), from_text(degree, taps)
        if taps == 2:
            at = dict(
                zip((*g, SIGMA_U, SIGMA_V, SIGMA_E), map(sp.S, (2, 3, 5, 7, 11)), strict=True)
            )
            bread, meat = (matrix.xreplace(at) for matrix in by_expansion(degree, g))
            assert by_cumulants(model).xreplace(at) == bread.inv() * meat * bread.inv()
        ours, theirs = timed(by_cumulants, model), timed(by_expansion, degree, g)
        case = f"`asymptotic_cov`, degree {degree} with {taps} taps"
        yield Row(case, ours, "`Poly` expansion, not inverted", theirs, target)


if __name__ == "__main__":
    report(rows())
