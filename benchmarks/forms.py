"""Deriving, compiling and evaluating the forms of one sample, for each family of sensors."""

import math
import multiprocessing
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import sympy as sp
from scipy.special import erf, expit
from sympy import stats

import symwiener as sw
from benchmarks import forms_by_hand as hand
from benchmarks.caches import clear_caches
from benchmarks.timing import Row, best_of, report
from symwiener.forms.derivation import CONDITIONAL
from symwiener.model.symbols import m, x
from symwiener.symbolic.calculus import pointwise

PATIENCE = 3  # seconds that sympy.stats is given
BRIEFLY = 0.05  # seconds of repeats
NOISE = {"sigma_v": hand.SIGMA_V, "sigma_e": hand.SIGMA_E}
ACCURACY = 1e-10
NAMES = [name for name in CONDITIONAL if name != "predictor"]  # which is `mean`, after a filter


@dataclass(frozen=True)
class Family:
    sensor: str
    a: float
    variance: Callable | None = None  # by hand
    smooth: Callable | None = None  # the sensor, for Gauss-Hermite

    @property
    def forms(self):
        return sw.derive(sw.Wiener("1", self.sensor))


FAMILIES = [
    Family("x + a*x**5", 0.4, hand.polynomial),
    Family("deadzone(x, a)", 0.6, hand.dead_zone),
    Family("x + a*sin(3*x)", 0.3, hand.ripple),
    Family("quantize(x, a)", 0.4, hand.quantiser),
    Family("tanh(a*x)", 1.7, smooth=lambda z: np.tanh(1.7 * z)),
    Family("atan(a*x)", 1.2, smooth=lambda z: np.arctan(1.2 * z)),
]
# These are only evaluated. They are no held-out test: they prompted two changes to the package.
OTHERS = [
    Family("abs(x) + a*x**2", 0.3),
    Family("x*exp(a*x)", -0.5),
    Family("erf(a*x)", 0.8, smooth=lambda z: erf(0.8 * z)),
    Family("1/(1 + exp(-a*x))", 4.0, smooth=lambda z: expit(4 * z)),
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


def compiling(family: Family, names: list[str], label: str) -> Row:
    """From the expressions to their first values."""
    at, arguments = {"m": 0.3, "a": family.a} | NOISE, [m, *sp.symbols("a sigma_v sigma_e")]
    forms, expressions = None, []

    def derive():
        nonlocal forms, expressions
        clear_caches()
        forms = family.forms
        expressions = [getattr(forms, name) for name in names]

    @np.errstate(all="ignore")
    def by_sympy():
        for form in expressions:  # its CSE would lift parts out of an integral
            sp.lambdify(arguments, form, "scipy", cse=not form.has(sp.Integral))(*at.values())

    ours = best_of(lambda: [forms.lambdify(name)(**at) for name in names], derive, BRIEFLY)
    theirs = best_of(by_sympy, derive, BRIEFLY)
    return Row(f"First call of {label}, `{family.sensor}`", ours, "`sympy.lambdify`", theirs)


def in_horner_form(polynomial: sp.Expr) -> sp.Expr:
    return sp.horner(polynomial.expand(), wrt=m) if polynomial.has(m) else polynomial


def alternative(family: Family, name: str) -> tuple[str, Callable]:
    """The best that we could write for this one form. It need not be accurate in the tails."""
    points = np.random.default_rng(0).normal(0, 1.2, 1000)
    ours = family.forms.lambdify(name)(m=points, a=family.a, **NOISE)
    if name == "variance" and family.variance:
        offers = [("NumPy by hand", family.variance)]
    elif family.smooth and "taylor" not in name:
        rule = partial(hand.gauss_hermite, family.smooth, name=name)
        offers = ((f"Gauss-Hermite, {count} nodes", rule(count)) for count in range(4, 200, 4))
    elif "quantize" in family.sensor and "taylor" not in name:
        offers = [("NumPy by hand", hand.over_cells(name))]
    else:
        numbers = {sp.Symbol(key): value for key, value in ({"a": family.a} | NOISE).items()}
        form = getattr(family.forms, name).xreplace(numbers)
        form = form.replace(lambda part: part.is_Add and part.is_polynomial(m), in_horner_form)
        offers = [("our formula through `sympy.lambdify`", sp.lambdify(m, form, "scipy", cse=True))]
    tolerance = ACCURACY * (np.abs(ours) + np.abs(ours).mean() + hand.SIGMA_V**2)
    return next(offer for offer in offers if (np.abs(offer[1](points) - ours) <= tolerance).all())


def evaluating(family: Family, size: int, name: str = "variance") -> Row:
    points = np.random.default_rng(0).normal(0, 1.2, size) if size > 1 else 0.3
    method, other = alternative(family, name)
    function = family.forms.lambdify(name)
    calls = partial(function, m=points, a=family.a, **NOISE), partial(other, points)
    repeats = range(10 if size <= 1000 else 1)  # to outlast the clock's own cost
    ours, theirs = (
        best_of(lambda call=call: [call() for _ in repeats], seconds=BRIEFLY) / len(repeats)
        for call in calls
    )
    return Row(f"`{name}` at {size:,} m, `{family.sensor}`", ours, method, theirs)


def rows() -> Iterator[Row]:
    for family in FAMILIES:
        yield from deriving(family.sensor)
    for family in FAMILIES:
        if "quantize" not in family.sensor:  # SymPy cannot add up an endless sum
            yield compiling(family, ["fim"], "`fim`")
            yield compiling(family, NAMES, "every form")
    for size in (1, 1000, 10**6):
        yield from (evaluating(family, size) for family in FAMILIES + OTHERS)
    for name, family in product(NAMES, FAMILIES + OTHERS):
        if name != "variance" and getattr(family.forms, name) != 0:
            yield evaluating(family, 1000, name)


if __name__ == "__main__":
    report(rows())
