"""Writing C for a model's forms, and running exported Python, against SymPy's own tools."""

from collections.abc import Iterator

import numpy as np
import sympy
from sympy.core.cache import clear_cache

import symwiener as sw
from benchmarks.timing import Row, best_of, report
from symwiener.forms.derivation import Forms
from symwiener.symbolic.normal import elementary

SENSORS = ("x**3", "poly(x, 5)", "sat(x, a)", "x + a*sin(3*x)")
NAMES = ("mean", "variance", "third_moment", "fourth_moment", "fim", "kappa", "gamma")
POINTS = 10_000


def writing(sensor: str, forms: Forms) -> Row:
    """The forms are derived beforehand, so only the export is timed."""
    expressions = [elementary(getattr(forms, name)) for name in NAMES]

    def with_sympy() -> None:
        for parts, (result,) in map(sympy.cse, expressions):
            for expression in (*(value for _, value in parts), result):
                sympy.ccode(expression)

    ours = best_of(lambda: sw.export(forms, "c", NAMES), clear_cache)
    theirs = best_of(with_sympy, clear_cache)
    return Row(f"Write seven forms of {sensor} in C", ours, "cse and ccode", theirs)


def running(sensor: str, forms: Forms) -> Row:
    module: dict = {}
    exec(sw.export(forms, "python", "gamma"), module)
    symbols = sorted(forms.gamma.free_symbols, key=str)
    values = {symbol.name: 0.5 for symbol in symbols} | {"m": np.linspace(-1.5, 1.5, POINTS)}
    function = sympy.lambdify(symbols, elementary(forms.gamma), cse=True)
    assert np.allclose(module["gamma"](**values), function(**values), 1e-9, 0)
    ours = best_of(lambda: module["gamma"](**values))
    theirs = best_of(lambda: function(**values))
    case = f"Run exported gamma of {sensor} on {POINTS:,} points"
    return Row(case, ours, "sympy.lambdify with cse", theirs)


def rows() -> Iterator[Row]:
    for measure in (writing, running):
        for sensor in SENSORS:
            yield measure(sensor, sw.derive(sw.Wiener("1", sensor)))


if __name__ == "__main__":
    report(rows())
