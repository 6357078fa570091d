"""Text as users type it."""

import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from scipy.interpolate import PPoly
from sympy import Float, Rational, Symbol

import symwiener as sw
from symwiener import SymwienerError, Wiener
from symwiener.model.grammar import parse, to_text
from symwiener.model.sensors import deadzone, quantize, relu, sat

x, q, a, b, theta = sp.symbols("x q a b theta")


def sensor(text):
    return parse(text, "sensor")


@pytest.mark.parametrize(
    ("texts", "meaning"),
    [
        (["x^3", "x.^3", "x³", "x ** 3", " x**3\n", "x*x*x", "x^{3}", "x**3.0", "x.*x.^2"], x**3),
        (["2x", "2 x", "2*x", "2·x", "2×x", "2(x)", "x/0.5", "2.x", "2\u00a0x"], 2 * x),
        (["−x", "–x", "-x", "+-x"], -x),
        (["-x^2", "−x²", "-(x)(x)"], -(x**2)),
        (["sgn(x)", "sign(x)", "Sign(x)"], sp.sign(x)),
        (["θ*x", "θx", "θ x", "theta x", "ϑ*x"], theta * x),
        (["a0 + a1*x", "a₀ + a₁ x"], Symbol("a0") + Symbol("a1") * x),
        (["0.2*x", ".2x", "2e-1*x", "2E-1x", "x/5"], x / 5),
        (["0.333333333333*x"], Rational(333333333333, 10**12) * x),
        (["1.4142135623731*x"], Rational(14142135623731, 10**13) * x),
        (["x^2^3"], x**8),
        (["x/a/b", "x/(a b)"], x / (a * b)),
        (["(x - 100)^7", "[x - 100]⁷"], (x - 100) ** 7),
        (["poly(x, 2)"], sum(Symbol(f"c{k}") * x**k for k in range(3))),
        (["abs(x)", "Abs(x)", "|x|"], sp.Abs(x)),
        (["relu(x)", "ReLU(x)"], relu(x)),
        (["sat(x, a)", "sat(x, -a, a)", "clip(x, -a, a)"], sat(x, -a, a)),
        (["deadzone(x, 0.5)"], deadzone(x, Rational(1, 2))),
        (["quantize(x, a)", "quantise(x, a)"], quantize(x, a)),
        (["exp(x) + sin(x) cos(x)"], sp.exp(x) + sp.sin(x) * sp.cos(x)),
        (["erf(x) + tanh(x) + arctan(x)"], sp.erf(x) + sp.tanh(x) + sp.atan(x)),
        (["Min(x, 1) + max(x, a)"], sp.Min(x, 1) + sp.Max(x, a)),
        (["sin(pi x)", "sin(π*x)", "sin(πx)"], sp.sin(sp.pi * x)),
        (
            ["Piecewise((x, -1 < x <= 1), (0, True))", "Piecewise((x, (-1<x) & (x≤1)), (0, True))"],
            sp.Piecewise((x, (x > -1) & (x <= 1)), (0, True)),
        ),
    ],
)
def test_spellings_and_their_round_trip(texts, meaning):
    for text in texts:
        assert sensor(text) == meaning, text
    assert sensor(to_text(meaning)) == meaning


@pytest.mark.parametrize("name", "E I N S O Q e beta gamma lambda zeta if None re Symbol".split())  # noqa: SIM905
def test_names_that_sympy_or_python_reserve_are_parameters(name):
    model = Wiener("1", f"{name}*x", var_v=1, var_e=1)
    assert model.sensor == Symbol(name) * x
    assert model.parameters == (name,)
    assert Wiener.from_dict(model.to_dict()) == model


@pytest.mark.parametrize("text", ["q^-1", "q**-1", "q⁻¹", "1/q", "q^(−1)", "q^{-1}"])
def test_a_delay(text):
    assert parse(text, "dynamics") == 1 / q


@pytest.mark.parametrize(
    ("text", "role", "cause"),
    [
        ("m*x", "sensor", "name m is taken"),
        ("u*x", "sensor", "name u is taken"),
        ("t*x", "sensor", "name t is taken"),
        ("q*x", "sensor", "name q is taken"),
        ("x + q**-1", "dynamics", "name x is taken"),
        ("x", "offset", "name x is taken"),
        ("0,5*x", "sensor", "decimal comma; write 0.5"),
        ("x + (1,25*x)^2", "sensor", "decimal comma; write 1.25"),
        ("tanh(0,5*x)", "sensor", "decimal comma"),
        ("1 + z**-1", "dynamics", "shift q"),
        ("1/(z - 0.5)", "dynamics", "shift q"),
        ("", "sensor", "empty"),
        ("x +", "sensor", "incomplete"),
        ("(x", "sensor", "brackets"),
        ("x 2", "sensor", "operator is missing"),
        ("foo(x)", "sensor", "not a known function"),
        ("sin x", "sensor", "is a function"),
        ("sin(x, 1)", "sensor", "takes 1"),
        ("x > 0", "sensor", "condition is not a number"),
        ("x/0", "sensor", "finite real"),
        ("sqrt(-1)*x", "sensor", "finite real"),
        ("nan*x", "sensor", "finite"),
        ("sat(x, 1, -1)", "sensor", "lo <= hi"),
        ("deadzone(x, -1)", "sensor", "not negative"),
        ("quantize(x, 0)", "sensor", "above zero"),
        ("sat(x, x)", "sensor", "first argument"),
        ("poly(x, 1.5)", "sensor", "whole number"),
        ("Piecewise(x, 1)", "sensor", "pairs"),
    ],
)
def test_refusals_name_their_cause(text, role, cause):
    with pytest.raises(SymwienerError, match=cause):
        parse(text, role)


def test_python_is_refused_and_never_run(tmp_path):
    mark = tmp_path / "mark"
    for text in (
        f"__import__('pathlib').Path({str(mark)!r}).touch()",
        f"open({str(mark)!r}, 'w')",
        "x.__class__",
        "x.real",
        "(lambda: x)()",
        "eval(x)",
        "x; x",
        "f'{x}'",
        "(a := x)",
    ):
        with pytest.raises(SymwienerError):
            sensor(text)
        with pytest.raises(SymwienerError):
            Wiener.from_dict(Wiener("1", "x").to_dict() | {"sensor": text})
    assert not mark.exists()


def test_one_symbol_for_each_name_whatever_its_assumptions():
    real, positive = Symbol("x", real=True), Symbol("a", positive=True)
    model = Wiener(positive + 1 / Symbol("q", nonzero=True), positive * real**2 + a * x)
    assert model == Wiener("a + q**-1", "a*x**2 + a*x")
    assert model.sensor.diff(x) == 2 * a * x + a


@pytest.mark.parametrize("expr", [sp.gamma(x), sp.Function("g")(x), sp.I * x, [x], None, True, 1j])
def test_other_objects_are_refused(expr):
    with pytest.raises(SymwienerError):
        sensor(expr)


@pytest.mark.parametrize("value", [0.2, 1 / 3, 2**0.5, -1e-300, 0.1 + 0.2, np.float32(0.1)])
def test_a_float_stays_that_float(value):
    parsed = parse(value, "offset")
    assert isinstance(parsed, Float)
    assert float(parsed) == float(value)
    assert sensor(to_text(parsed * x + parsed)) == parsed * x + parsed


def test_exact_numbers_stay_exact():
    values = [parse(value, "offset") for value in (Fraction(1, 3), Decimal("0.2"), np.int64(3))]
    assert values == [Rational(1, 3), Rational(1, 5), 3]


def test_blocks_on_numbers():
    points = [Rational(k, 4) for k in (-8, -1, 1, 3, 8)]
    values = {
        "sat(x, -1, 0.5)": [-1, -0.25, 0.25, 0.5, 0.5],
        "deadzone(x, 0.5)": [-1.5, 0, 0, 0.25, 1.5],
        "relu(x)": [0, 0, 0.25, 0.75, 2],
        "quantize(x, 0.75)": [-2.25, 0, 0, 0.75, 2.25],
    }
    for text, expected in values.items():
        assert [float(sensor(text).subs(x, point)) for point in points] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Piecewise((1, x < 0), (x + 2, True))^pi",
        "x*tan(1 + pi/2)",
        " + ".join(f"sat(x, {k})" for k in range(1, 102)),
    ],
    ids=lambda text: text[:20],
)
def test_what_sympy_rewrites_reads_back(text):
    assert sensor(to_text(sensor(text))) == sensor(text)


@pytest.mark.parametrize(
    "text",
    [
        "Piecewise((-1, x < 0), (x, True))^pi",
        "sqrt(Piecewise((-1, x < 0), (x, True)))",
        "1/Piecewise((0, x < 0), (1, True))",
        "x/0^a",
    ],
)
def test_a_power_cannot_hide_a_constant_that_is_not_real(text):
    with pytest.raises(SymwienerError, match="not a finite real"):
        sensor(text)


def random_text(draw, depth):
    if depth == 0:
        return draw.choice(["x", "x", "x", "a", "q", "0", "1", "2", "0.5", "pi", "1e9", "(-1)"])
    shapes = [
        *(f"({{}} {sign} {{}})" for sign in "++--**/^"),
        *(f"{name}({{}})" for name in UNARY),
        *(f"{name}({{}}, {{}})" for name in ("sat", "deadzone", "quantize", "min", "max", "poly")),
        "Piecewise(({}, {} < {}), ({}, True))",
    ]
    shape = draw.choice(shapes)
    return shape.format(*(random_text(draw, draw.randrange(depth)) for _ in range(4)))


UNARY = ("abs", "sign", "exp", "log", "sqrt", "sin", "tan", "atan", "tanh", "erf", "erfc", "relu")
NOISE = [*"()[],.^*/-+<>=&|'\"\\ _é²½٣\0\n", "True", "and", "or", "not", "Symbol('", "()", "**"]


def fuzz(seed, count):
    """Texts that are well formed, and others with a slip of the hand."""
    draw = random.Random(seed)
    for _ in range(count):
        text = random_text(draw, 4)
        if draw.random() < 0.4:
            at = draw.randrange(len(text))
            text = text[:at] + draw.choice(NOISE) + text[at + draw.randrange(3) :]
        yield text


def test_any_text_gives_a_model_that_can_be_saved_or_our_own_error():
    accepted = 0
    for text in fuzz(seed=0, count=700):
        try:
            model = Wiener("1", text)
        except SymwienerError:
            continue
        accepted += 1
        again = Wiener.from_dict(model.to_dict())
        assert again.parameters == model.parameters, text
        assert model._repr_latex_().isascii()
    assert accepted > 50


POINTS = np.linspace(-4, 5, 37)


def values(text):
    curve = sensor(text)
    return np.array([float(curve.subs(x, point)) for point in POINTS])


@pytest.mark.parametrize(("lo", "hi"), [(-1, 2), (-2, 0.5), (0.5, 2), (-3, -1)])
def test_a_spline_is_its_curvature_integrated_twice_from_zero(lo, hi):
    knots = np.r_[-9, np.linspace(lo, hi, 4), 9]
    curve = PPoly([2 * np.array([0, 0.5, -1, 2, 0])], knots).antiderivative(2)  # straight ends
    expected = curve(POINTS) - curve(0) - curve(0, 1) * POINTS
    assert values(f"spline(x, {lo}, {hi}, 0.5, -1, 2)") == pytest.approx(expected, abs=1e-12)


def test_a_tangent_poly_goes_on_along_its_tangents():
    curve, inside = np.polynomial.Polynomial([0, 0, 0.5, -1, 0.25]), POINTS.clip(-1, 2)
    expected = curve(inside) + curve.deriv()(inside) * (POINTS - inside)
    assert values("tangent_poly(x, -1, 2, 0.5, -1, 0.25)") == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", ["spline", "tangent_poly"])
def test_a_bend_pastes_back_and_needs_a_range(name):
    model = Wiener("1/q", f"x + {name}(x, -w, 2*w, a, b)")
    assert f"{name}(x, -w, 2*w, a, b)" in repr(model)
    assert eval(repr(model), {"sw": sw}) == model
    for ends in ("1, 1", "2, 1"):
        with pytest.raises(SymwienerError, match="needs lo <"):
            sensor(f"{name}(x, {ends}, a)")
