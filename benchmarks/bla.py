"""Deriving the BLA of xᵈ with every cache cleared."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import stats

import symwiener as sw
from benchmarks.caches import clear_caches
from benchmarks.timing import Row, best_of, report

SIGMA_U, SIGMA_V = sp.symbols("sigma_u sigma_v", positive=True)


def from_text(degree: int, taps: int) -> sw.Wiener:
    return sw.Wiener(" + ".join(f"g{k}*q**-{k}" for k in range(taps)), f"x**{degree}")


def by_cumulants(model: sw.Wiener) -> list[sp.Expr]:
    return list(sw.derive(model, input=sw.Uniform()).bla)


def by_expansion(degree: int, taps: int) -> list[sp.Expr]:
    """Multiply out in the inputs and the noise once, then replace each power by its moment."""
    g, u, v = sp.symbols(f"g:{taps}"), sp.symbols(f"u:{taps}"), sp.Symbol("v")
    z = sp.Poly(sum(tap * one for tap, one in zip(g, u, strict=True)) + v, *u, v)
    uniform = [(n + 1) % 2 * (3 * SIGMA_U**2) ** (n // 2) / (n + 1) for n in range(degree + 2)]
    normal = [(n + 1) % 2 * sp.factorial2(n - 1) * SIGMA_V**n for n in range(degree + 1)]
    terms = (z**degree).terms()
    return [
        sp.Add(
            *(
                sp.Mul(c, normal[n], *(uniform[p + (j == k)] for j, p in enumerate(powers)))
                / SIGMA_U**2
                for (*powers, n), c in terms
            )
        )
        for k in range(taps)
    ]


def by_sympy_stats(degree: int, taps: int) -> list[sp.Expr]:
    edge = sp.sqrt(3) * SIGMA_U
    u = [stats.Uniform(f"u{k}", -edge, edge) for k in range(taps)]
    z = sum(sp.Symbol(f"g{k}") * u[k] for k in range(taps)) + stats.Normal("v", 0, SIGMA_V)
    return [stats.E(z**degree * one) / SIGMA_U**2 for one in u]


def rows() -> Iterator[Row]:
    symbols = {sp.Symbol(symbol.name): symbol for symbol in (SIGMA_U, SIGMA_V)}
    for mine, other in zip(by_cumulants(from_text(3, 2)), by_expansion(3, 2), strict=True):
        assert sp.expand(mine.xreplace(symbols) - other) == 0

    def timed(derive, *arguments):
        return best_of(partial(derive, *arguments), setup=clear_caches)

    def row(degree, taps, alternative, theirs, target):
        ours = timed(by_cumulants, from_text(degree, taps))
        return Row(f"BLA, degree {degree} with {taps} taps", ours, alternative, theirs, target)

    yield row(3, 2, "`sympy.stats`", timed(by_sympy_stats, 3, 2), 100)
    yield row(7, 6, "`Poly` expansion", timed(by_expansion, 7, 6), 100)


if __name__ == "__main__":
    report(rows())
