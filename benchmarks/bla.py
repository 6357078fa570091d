"""Deriving the BLA of xᵈ behind symbolic taps, under a uniform input, with every cache cleared."""

import sys
from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import stats
from sympy.core.cache import clear_cache

import symwiener as sw
from benchmarks.timing import Row, best_of, report

SIGMA_U, SIGMA_V = sp.symbols("sigma_u sigma_v", positive=True)


def clear_caches() -> None:
    clear_cache()
    for name, module in list(sys.modules.items()):
        if name.startswith("symwiener"):
            owners = [module, *(item for item in vars(module).values() if isinstance(item, type))]
            for item in (item for owner in owners for item in vars(owner).values()):
                if clear := getattr(getattr(item, "__func__", item), "cache_clear", None):
                    clear()


def by_cumulants(degree: int, taps: int) -> list[sp.Expr]:
    """From the text of the model, so parsing is timed too."""
    dynamics = " + ".join(f"g{k}*q**-{k}" for k in range(taps))
    return list(sw.derive(sw.Wiener(dynamics, f"x**{degree}"), input=sw.Uniform()).bla)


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
    def timed(derive, *case):
        return best_of(partial(derive, *case), setup=clear_caches)

    for case, name, rival, target in [
        ((3, 2), "`sympy.stats`", by_sympy_stats, 100),
        ((3, 2), "`Poly` expansion", by_expansion, 1),
        ((7, 6), "`Poly` expansion", by_expansion, 100),
    ]:
        label = "BLA, degree {} with {} taps".format(*case)
        yield Row(label, timed(by_cumulants, *case), name, timed(rival, *case), target)
    yield Row("BLA, degree 15 with 50 taps", timed(by_cumulants, 15, 50), "a budget", 1.0, 1)


if __name__ == "__main__":
    report(rows())
