"""Deriving, compiling and evaluating the forms of one sample, for each family of sensors."""

import math
import multiprocessing
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import sympy as sp
from scipy.special import ndtr, roots_hermitenorm
from sympy import stats

import symwiener as sw
from benchmarks.bla import clear_caches
from benchmarks.timing import Row, best_of, report
from symwiener.forms import CONDITIONAL
from symwiener.model.symbols import m, x
from symwiener.symbolic.calculus import pointwise

PATIENCE = 3  # seconds that sympy.stats is given
BRIEFLY = 0.1  # seconds of repeats
SIGMA_V, SIGMA_E = 0.35, 0.2
NOISE = {"sigma_v": SIGMA_V, "sigma_e": SIGMA_E}
ACCURACY = 1e-10


def polynomial(m, a=0.4):
    s = SIGMA_V**2
    p = m * m
    return (
        s * (1 + 30 * a * s**2 + 945 * a * a * s**4) + SIGMA_E**2
        + p * (60 * a * s**2 + 4500 * a * a * s**4
        + p * (10 * a * s + 2850 * a * a * s**3 + p * a * a * (500 * s**2 + 25 * s * p)))
    )  # fmt: skip


def dead_zone(m, a=0.6):
    first = second = 0
    for z in ((m - a) / SIGMA_V, (-m - a) / SIGMA_V):
        mass, density = ndtr(z), np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)
        ramp = z * mass + density
        first, second = ramp - first, second + z * ramp + mass
    return SIGMA_V**2 * (second - first * first) + SIGMA_E**2


def ripple(m, a=0.3):
    s, cosine = SIGMA_V**2, np.cos(3 * m)
    damping = math.exp(-9 * s)
    own = a * a * (1 - damping) / 2 * (1 + damping * (2 * cosine * cosine - 1))
    return s + SIGMA_E**2 + 6 * a * s * math.sqrt(damping) * cosine + own


def quantiser(m, a=0.4):
    """By parts, over the edges within seven standard deviations."""
    reach = math.ceil(7 * SIGMA_V / a)
    k = np.arange(1 - reach, reach + 1)
    offset = np.asarray(m - a * np.round(m / a))[..., None]
    above = ndtr((offset - a * (k - 0.5)) / SIGMA_V) - (k <= 0)
    return a * a * (above @ (2.0 * k - 1) - above.sum(axis=-1) ** 2) + SIGMA_E**2


def gauss_hermite(sensor: Callable, count: int) -> Callable:
    nodes, weights = roots_hermitenorm(count)
    nodes, weights = SIGMA_V * nodes, weights / weights.sum()

    def variance(m):
        values = sensor(np.add.outer(m, nodes))
        return (values * values) @ weights - (values @ weights) ** 2 + SIGMA_E**2

    return variance


@dataclass(frozen=True)
class Family:
    sensor: str
    a: float
    by_hand: Callable  # the variance, with its parameters built in
    method: str


# Each rule has the fewest nodes, in steps of four, that reach ACCURACY.
FAMILIES = [
    Family("x + a*x**5", 0.4, polynomial, "Horner's rule"),
    Family("deadzone(x, a)", 0.6, dead_zone, "`ndtr`"),
    Family("x + a*sin(3*x)", 0.3, ripple, "its formula"),
    Family("quantize(x, a)", 0.4, quantiser, "`ndtr`"),
    Family("tanh(a*x)", 1.7, gauss_hermite(lambda z: np.tanh(1.7 * z), 40), "Gauss-Hermite"),
    Family("atan(a*x)", 1.2, gauss_hermite(lambda z: np.arctan(1.2 * z), 36), "Gauss-Hermite"),
]


def derived(sensor: str, *names: str) -> list[sp.Expr]:
    forms = sw.derive(sw.Wiener("theta + q**-1", sensor))
    return [getattr(forms, name) for name in names]


def by_sympy_stats(sensor: str) -> float:
    """The time for the mean and the variance, or infinity where an integral is left over."""
    real, positive = sp.Symbol("m", real=True), partial(sp.Symbol, positive=True)
    z = real + stats.Normal("v", 0, positive("sigma_v"))
    y = pointwise(sw.Wiener("1", sensor).sensor).subs({sp.Symbol("a"): positive("a"), x: z})
    clear_caches()
    start = time.process_time()
    moments = sp.Tuple(stats.E(y), stats.E(y**2))
    return math.inf if moments.has(sp.Integral) else time.process_time() - start


def deriving(sensor: str) -> Iterator[Row]:
    theirs, alternative = PATIENCE, "`sympy.stats`, mean and variance: no closed form in this time"
    with multiprocessing.Pool(1) as pool, suppress(multiprocessing.TimeoutError):
        pool.apply(clear_caches)  # so that starting the process is not counted
        if (seconds := pool.apply_async(by_sympy_stats, (sensor,)).get(PATIENCE)) < math.inf:
            theirs, alternative = seconds, "`sympy.stats`, mean and variance"
    for case, names in (("mean and variance", ("mean", "variance")), ("all forms", CONDITIONAL)):
        ours = best_of(partial(derived, sensor, *names), clear_caches, BRIEFLY)
        yield Row(f"Derive {case}, `{sensor}`", ours, alternative, theirs)


def compiling(family: Family) -> Row:
    """From the expression to its first value."""
    model, at = sw.Wiener("1", family.sensor), {"m": 0.3, "a": family.a} | NOISE
    form = sw.derive(model).fim

    def fresh():
        clear_caches()
        return sw.derive(model).fim

    @np.errstate(all="ignore")
    def by_sympy():
        # Its CSE would lift parts out of an integral, and it cannot add up an endless sum.
        arguments = [m, *sp.symbols("a sigma_v sigma_e")]
        return sp.lambdify(arguments, form, "scipy", cse=not form.has(sp.Integral))(*at.values())

    ours = best_of(lambda: sw.derive(model).lambdify("fim")(**at), fresh, BRIEFLY)
    theirs = best_of(by_sympy, fresh, BRIEFLY)
    return Row(f"First call of `fim`, `{family.sensor}`", ours, "`sympy.lambdify`", theirs)


def evaluating(family: Family, size: int) -> Row:
    points = np.random.default_rng(0).normal(0, 1.2, size) if size > 1 else 0.3
    variance = sw.derive(sw.Wiener("1", family.sensor)).lambdify("variance")
    calls = partial(variance, m=points, a=family.a, **NOISE), partial(family.by_hand, points)
    np.testing.assert_allclose(*(call() for call in calls), rtol=ACCURACY)
    repeats = range(20 if size <= 1000 else 1)  # to outlast the clock's own cost
    ours, theirs = (
        best_of(lambda call=call: [call() for _ in repeats], seconds=BRIEFLY) / len(repeats)
        for call in calls
    )
    case = f"`variance` at {size:,} m, `{family.sensor}`"
    return Row(case, ours, f"NumPy by hand, {family.method}", theirs)


def rows() -> Iterator[Row]:
    for family in FAMILIES:
        yield from deriving(family.sensor)
    yield from (compiling(family) for family in FAMILIES if "quantize" not in family.sensor)
    for size in (1, 1000, 10**6):
        yield from (evaluating(family, size) for family in FAMILIES)


if __name__ == "__main__":
    report(rows())
