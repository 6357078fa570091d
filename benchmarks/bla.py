"""Deriving the BLA of xᵈ with every cache cleared, and evaluating one that has no closed form."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
import sympy as sp
from scipy import ndimage, signal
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


def by_simulation(sensor, draw, gain: float, lags: int, n: int = 10**6):
    """β and Σ to two or three digits, from a long record behind a pole at 0.6."""
    rng = np.random.default_rng(0)
    u = draw(rng, n)
    y = sensor(signal.lfilter([gain], [1, -0.6], u) + 0.3 * rng.standard_normal(n))
    y += 0.2 * rng.standard_normal(n)
    phi = np.array([np.roll(u, lag) for lag in range(lags)])
    beta = phi @ y / n
    scores = phi * (y - y.mean() - beta @ phi)
    return beta, scores @ ndimage.uniform_filter1d(scores, 21).T * (21 / n)


def numerical_rows(lags: int = 6) -> Iterator[Row]:
    draws = {
        sw.Gaussian: lambda rng, n: rng.standard_normal(n),
        sw.Uniform: lambda rng, n: rng.uniform(-(3**0.5), 3**0.5, n),
    }
    for text, sensor in ("sign(x)", np.sign), ("tanh(x)", np.tanh):
        model = sw.Wiener("b/(1 - 0.6/q)", text, var_v=0.09, var_e=0.04)
        for law, draw in draws.items():
            forms = sw.derive(model, input=law(var=1), lags=lags)
            compiled, steps = [forms.lambdify(name) for name in ("bla", "bla_cov")], count()

            def ours(compiled=compiled, steps=steps):
                b = 0.8 + 1e-9 * next(steps)  # a new point each time, since values are remembered
                return [form(b=b) for form in compiled]

            theirs = partial(by_simulation, sensor, draw, 0.8, lags)
            for mine, other in zip(ours(), theirs(), strict=True):
                assert np.abs(mine.squeeze() - other).max() < 0.04 * np.abs(other).max()
            case = f"β and Σ of `{text}` behind a pole, {law.__name__} input, {lags} lags"
            yield Row(case, best_of(ours), "regression on 10⁶ simulated samples", best_of(theirs))


def derivation_rows() -> Iterator[Row]:
    symbols = {sp.Symbol(symbol.name): symbol for symbol in (SIGMA_U, SIGMA_V)}
    for mine, other in zip(by_cumulants(from_text(3, 2)), by_expansion(3, 2), strict=True):
        assert sp.expand(mine.xreplace(symbols) - other) == 0

    def timed(derive, *arguments):
        return best_of(partial(derive, *arguments), setup=clear_caches)

    def row(degree, taps, alternative, theirs, target):
        ours = timed(by_cumulants, from_text(degree, taps))
        return Row(f"BLA, degree {degree} with {taps} taps", ours, alternative, theirs, target)

    yield row(3, 2, "`sympy.stats`", timed(by_sympy_stats, 3, 2), 100)
    yield row(3, 2, "`Poly` expansion", timed(by_expansion, 3, 2), 1)
    yield row(7, 6, "`Poly` expansion", expansion := timed(by_expansion, 7, 6), 100)
    parsed = timed(lambda: by_cumulants(from_text(7, 6)))
    yield Row("The same, and parsing the model", parsed, "`Poly` expansion", expansion, 100)
    yield row(15, 50, "a budget", 1.0, 1)


def rows() -> Iterator[Row]:
    yield from derivation_rows()
    yield from numerical_rows()


if __name__ == "__main__":
    report(rows())
