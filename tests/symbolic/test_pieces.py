"""Pieces against the sensor itself, for parameters of either sign."""

import itertools

import numpy as np
import pytest
from sympy import Symbol, symbols

from symwiener.errors import SymwienerError
from symwiener.forms.compile import compile_function
from symwiener.model.grammar import parse
from symwiener.model.symbols import x
from symwiener.symbolic.calculus import derivative, taylor_coefficients
from symwiener.symbolic.pieces import CELL, conditions, split

POINTS = np.random.default_rng(0).uniform(-4, 4, 400)
VALUES = (-1.5, -0.4, 0.0, 0.4, 1.0, 2.0)

SENSORS = """
sat(k*x, 1); k*sat(x - d, a); abs(x - a); Max(x, a*x); Min(x, a, k*x); sat(deadzone(x, a), b)
deadzone(k*x, a); Piecewise((0, x < a), (x - a, x < b), (b - a, True)); sat(x**3, a)
Piecewise((1, (x > a) & (x < b)), (x, True)); Piecewise((x, a > 0), (relu(x), True))
abs(x**2 - 1); sat(x**2, a); abs(x**2 - a); sign(a*x**2 + b*x + c); relu((x - a)*(x - b))
sign(x**3 - 3*x + 1); abs(a*x + b*x**3); sign(relu(x - a)); sign(deadzone(x, a)); abs(abs(x) - a)
relu(x - a) - 2*relu(x - b) + relu(x - c); sat(k*exp(x), a); sat(2*tanh(x), a); abs(x*atan(x - a))
sat(quantize(x, 0.5), 1); quantize(sat(x, 2), 1); quantize(k*x + b, 0.5); sat(quantize(x, d), a)
quantize(sat(x, a), d); sign(quantize(x, 1)); quantize(tanh(x), 0.5); sign(quantize(-x, 1)**2)
sat(quantize(x + x**3/10, 0.1), 2); quantize(sat(x**2 - x, 1), 0.25); quantize(atan(x), 1/16)
sat(x + c*x**3, 1); abs(sin(x)); x - quantize(x, 1); quantize(abs(x), 1); sat(x, -a, k)*sign(x)
"""


@pytest.mark.parametrize("text", SENSORS.strip().replace("\n", "; ").split("; "))
def test_pieces_equal_the_sensor(text):
    sensor = parse(text, "sensor")
    pieces, names = split(sensor), tuple(sorted(sensor.free_symbols - {x}, key=str))
    lattice = (pieces.lattice.origin, pieces.lattice.step) if pieces.lattice else ()
    for values in itertools.product(VALUES, repeat=len(names)):
        no_step = "quantize" in text and dict(zip(names, values, strict=True)).get(Symbol("d")) == 0
        if no_step or min(compile_function(names, conditions(sensor))(*values), default=0) < 0:
            continue
        edges = np.array(compile_function(names, pieces.edges)(*values))
        assert np.all(np.diff(edges) >= -1e-15), values
        origin, step = compile_function(names, lattice)(*values) or (0, 1)
        with np.errstate(all="ignore"):
            cells = np.floor((POINTS - origin) / step)
        formulas = compile_function((x, CELL, *names), pieces.formulas)(POINTS, cells, *values)
        found = np.select(
            [np.searchsorted(edges, POINTS) == i for i in range(len(formulas))], formulas
        )
        (expected,) = compile_function((x, *names), (sensor,))(POINTS, *values)
        np.testing.assert_allclose(found, expected, atol=1e-12, err_msg=str(values))


def test_known_orders_need_no_cases():
    a, b, d = symbols("a b d")
    assert split(parse("k*sat(x - d, a)", "sensor")).edges == (d - a, d + a)
    assert split(parse("sat(deadzone(x, a), b)", "sensor")).edges == (-a - b, -a, a, a + b)


def test_too_many_orders_are_refused():
    with pytest.raises(SymwienerError, match="give some of them numbers"):
        split(parse(" + ".join(f"relu(x - k{i})" for i in range(9)), "sensor"))


@pytest.mark.parametrize(
    ("text", "slopes"),
    [("sign(x)", [0, 0]), ("abs(x)", [-1, 1]), ("quantize(x, 1)", [0, 0]), ("sat(x, 1)", [0, 1])],
)
def test_derivatives_of_sensors_have_no_impulses(text, slopes):
    slope = compile_function((x,), (derivative(parse(text, "sensor"), x),))
    assert [slope(-2.0)[0], slope(0.25)[0]] == slopes


def test_taylor_coefficients():
    f = parse("(x - a)**3*(x**2 + b)**2 + x", "sensor")
    for k, coefficient in enumerate(taylor_coefficients(f)):
        assert (coefficient * np.prod(range(1, k + 1), dtype=int) - f.diff(x, k)).expand() == 0
    assert taylor_coefficients(parse("x*exp(x)", "sensor")) is None
