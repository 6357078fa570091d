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
    """E[μ′² u uᵀ] and E[μ′² C u uᵀ], multiplied out, with moments for the inputs' powers."""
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


def factored_by_expansion(degree: int, g: tuple[sp.Expr, ...]) -> sp.Matrix:
    bread, meat = by_expansion(degree, g)
    cofactors = bread.adjugate(method="laplace") if bread.rows > 1 else sp.eye(1)
    return (cofactors * meat * cofactors / bread.det(method="laplace") ** 2).applyfunc(sp.factor)


def rows() -> Iterator[Row]:
    def timed(derive, *arguments):
        return best_of(partial(derive, *arguments), setup=clear_caches)

    at = dict(zip(sp.symbols("g0 g1 sigma_u sigma_v sigma_e"), sp.S((2, 3, 5, 7, 11)), strict=True))
    for degree, free in (3, 1), (3, 2):
        g = (*sp.symbols(f"g:{free}"), sp.S.One)[:2]
        model = sw.Wiener(f"{g[0]} + {g[1]}/q", f"x**{degree}")
        assert by_cumulants(model).xreplace(at) == factored_by_expansion(degree, g).xreplace(at)
        ours, theirs = timed(by_cumulants, model), timed(factored_by_expansion, degree, g)
        case = f"`asymptotic_cov`, degree {degree}, {free} of 2 taps symbolic"
        yield Row(case, ours, "`Poly` expansion, then `factor`", theirs, 1)
    # Ours stay nested here. The expansion stops at its two matrices, and is spared their inverse.
    for degree, taps, target in (5, 2, 1), (5, 4, 20):
        ours = timed(by_cumulants, from_text(degree, taps))
        theirs = timed(by_expansion, degree, sp.symbols(f"g:{taps}"))
        case = f"`asymptotic_cov`, degree {degree}, {taps} symbolic taps"
        yield Row(case, ours, "`Poly` expansion alone", theirs, target)


if __name__ == "__main__":
    report(rows())
