"""Every family of sensors against mpmath: at m = 0, at a kink and in both tails."""

import mpmath as mp
import numpy as np
import pytest
import sympy
from moment_reference import moments

from symwiener.display.readable import to_readable
from symwiener.errors import SymwienerError
from symwiener.forms.compile import compile_function
from symwiener.forms.derivation import derive
from symwiener.model.laws import LAWS, Gaussian, Uniform
from symwiener.model.symbols import m
from symwiener.model.wiener import Wiener
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.normal import Phi, elementary, phi

sigma = sympy.Symbol("sigma_v")


def clip(z, a):
    return max(-a, min(z, a))


def steps(z):
    return mp.floor(z + 0.5)


HALVES = [k + 0.5 for k in range(-25, 25)]
PIECES, WAVES, CELLS, INTEGRAL = (
    "partial moments",
    "Gaussian identities",
    "lattice sum",
    "quadrature",
)
# The text: its route, its parameters, the same function by hand, and its kinks.
SENSORS = {
    "relu(x)": (PIECES, {}, lambda z: max(z, 0), [0]),
    "sign(x - a)": (PIECES, {"a": 1}, lambda z: mp.sign(z - 1), [1]),
    "sat(k*x, 1)": (PIECES, {"k": -2}, lambda z: clip(-2 * z, 1), [-0.5, 0.5]),
    "deadzone(x, a)": (PIECES, {"a": 1}, lambda z: z - clip(z, 1), [-1, 1]),
    "sat(x**3, 1)": (PIECES, {}, lambda z: clip(z**3, 1), [-1, 1]),
    "abs(x**2 - 1)": (PIECES, {}, lambda z: abs(z * z - 1), [-1, 1]),
    "quantize(sat(x, 2), 1)": (PIECES, {}, lambda z: steps(clip(z, 2)), HALVES),
    "quantize(x, d)": (CELLS, {"d": 1}, steps, HALVES),
    "sat(quantize(x, d), 2)": (CELLS, {"d": 1}, lambda z: clip(steps(z), 2), HALVES),
    "quantize(sat(x**3, 12), 1)": (
        PIECES,
        {},
        lambda z: steps(clip(z**3, 12)),
        [mp.sign(k) * mp.cbrt(abs(k)) for k in HALVES],
    ),
    "exp(a*x)": (WAVES, {"a": -0.5}, lambda z: mp.exp(-z / 2), []),
    "x + a*sin(w*x)": (WAVES, {"a": 0.5, "w": 2}, lambda z: z + mp.sin(2 * z) / 2, []),
    "exp(-x)*cos(2*x)": (WAVES, {}, lambda z: mp.exp(-z) * mp.cos(2 * z), []),
    "k*tanh(x)": (INTEGRAL, {"k": 2}, lambda z: 2 * mp.tanh(z), []),
    "erf(x)": (INTEGRAL, {}, mp.erf, []),
    "atan(x)": (INTEGRAL, {}, mp.atan, []),
    "sat(exp(x), 1)": (INTEGRAL, {}, lambda z: min(mp.exp(z), 1), [0]),
    "sat(x + c*x**3, 2)": (INTEGRAL, {"c": 1}, lambda z: clip(z + z**3, 2), [-1, 1]),
}


def assert_matches(text, points, std, law="gaussian"):
    _, at, f, kinks = SENSORS[text]
    forms = derive(Wiener("1", text, v=LAWS[law](), var_e=0))
    for point in points:
        expected = moments(f, point, std, kinks, law)
        for name, value in expected.items():
            # An odd moment crosses zero, so it is judged against the spread there.
            order = {"mean": 1, "third_moment": 3}.get(name)
            floor = 1e-14 * expected["variance"] ** (order / 2) if order else 0
            found = forms.lambdify(name)(m=point, sigma_v=std, **at)
            assert found == pytest.approx(value, rel=1e-10, abs=floor + 1e-100), (name, point)


@pytest.mark.parametrize("text", SENSORS)
def test_gaussian_noise(text):
    route, _, _, kinks = SENSORS[text]
    assert derive(Wiener("1", text)).route == route
    kink = min((k for k in kinks if k > 0), default=0.3)
    assert_matches(text, [0, kink, -5.2, 5.2], 0.5)


@pytest.mark.parametrize("law", ["uniform", "laplace", "binary"])
@pytest.mark.parametrize("text", ["deadzone(x, a)", "k*tanh(x)", "sat(quantize(x, d), 2)"])
def test_other_noises(text, law):
    assert_matches(text, [0.9], 0.5, law)


@pytest.mark.parametrize("text", ["exp(a*x)", "x + a*sin(w*x)", "deadzone(x, a)"])
def test_small_noise_does_not_cancel(text):
    assert_matches(text, [1.0], 1e-5)


def test_cancellation_is_seen_where_a_square_would_underflow():
    expected = moments(lambda z: max(z, 0), -3.4, 0.1, [0], reach=40)["fim"]
    fim = derive(Wiener("1", "relu(x)", var_v="1/100", var_e=0)).lambdify("fim")
    assert fim(m=-3.4) == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("point", ["-2.3", "-3.3"])
def test_gamma_neither_underflows_nor_overflows_in_a_tail(point):
    forms = derive(Wiener("1", "relu(x)", var_v="1/100", var_e=0))
    with mp.workdps(60):
        expected = float(sympy.lambdify(m, forms.gamma, "mpmath", cse=True)(mp.mpf(point)))
    assert forms.lambdify("gamma")(m=float(point)) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("text", ["abs(sat(x, 0.7))", "deadzone(x, 0.7)**2", "tanh(x)**2"])
def test_gamma_is_no_ratio_of_rounding_errors_at_the_centre_of_an_even_sensor(text):
    gamma = derive(Wiener("1", text, var_e="1/100")).lambdify("gamma")
    assert np.isnan(gamma(m=0, sigma_v=[0.3, 0.5, 0.77])).all()


def test_noise_much_wider_than_the_pieces():
    assert_matches("sat(x**3, 1)", [0.5], 30)


def test_a_fine_quantiser_adds_sheppards_correction():
    variance = derive(Wiener("1", "quantize(x, d)", var_e=0)).lambdify("variance")
    assert variance(m=[0, 7.3], d=1e-3, sigma_v=1) == pytest.approx(1 + 1e-6 / 12, abs=1e-12)


def test_sympy_evaluates_a_lattice_sum():
    form = derive(Wiener("1", "quantize(x, 1)", var_v="1/4", var_e=0)).variance
    expected = moments(steps, 0.3, 0.5, HALVES)["variance"]
    assert float(form.subs(m, 0.3)) == pytest.approx(expected, rel=1e-12)


def test_plain_sympy_evaluates_its_text():
    text = to_readable(derive(Wiener("1", "quantize(x, 1)", var_v="1/25")).mean)
    expected = moments(steps, 0.3, 0.2, HALVES)["mean"]
    assert float(sympy.sympify(text).subs("m", 0.3).evalf()) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "f", "kinks"),
    [
        ("sin(x)**3", lambda z: mp.sin(z) ** 3, []),
        ("relu(x)**9", lambda z: max(z, 0) ** 9, [0]),
        (
            "sat(2*deadzone(x, 1/2), 1)",
            lambda z: clip(2 * z - clip(2 * z, 1), 1),
            [-1, -0.5, 0.5, 1],
        ),
        (
            "+".join(f"abs(x - {k}/4)" for k in range(20)),
            lambda z: sum(abs(z - k / 4) for k in range(20)),
            [k / 4 for k in range(20)],
        ),
    ],
)
def test_long_and_nested_sensors(text, f, kinks):
    forms, expected = derive(Wiener("1", text, var_v="1/4", var_e=0)), moments(f, 0.7, 0.5, kinks)
    for name in ("mean", "variance", "fourth_moment"):
        assert forms.lambdify(name)(m=0.7) == pytest.approx(expected[name], rel=1e-10)


def test_the_rectifier_reads_like_the_textbook():
    assert derive(Wiener("1", "relu(x)")).mean == m * Phi(m / sigma) + sigma * phi(m / sigma)


@pytest.mark.parametrize("side", [-1, 1])
def test_sympy_keeps_both_tails_too(side):
    form = derive(Wiener("1", "sat(x, 1)", var_v="1/4", var_e=0)).variance
    expected = moments(lambda z: clip(z, 1), 6 * side, 0.5, [-1, 1], reach=18)["variance"]
    found = [
        form.subs(m, 6 * side).evalf(),
        elementary(form).subs(m, 6 * side).evalf(),
        sympy.sympify(str(elementary(form))).subs(m, 6 * side).evalf(),
        *(sympy.lambdify(m, form, module)(6.0 * side) for module in ("scipy", "mpmath", "math")),
    ]
    assert [float(value) for value in found] == pytest.approx([expected] * 6, rel=1e-9, abs=0)


@pytest.mark.parametrize("law", ["gaussian", "uniform", "laplace"])
@pytest.mark.parametrize(
    "text", ["sat(k*x, a)", "k*sign(x - a)", "quantize(k*x, a)", "relu(tanh(k*x) - a)"]
)
def test_derivatives_against_differences(text, law):
    forms = derive(Wiener("1", text, v=LAWS[law](), var_e=0))
    symbols, point = (m, sigma, *sympy.symbols("k a")), np.array([0.3, 0.45, 1.3, 0.6])
    value = compile_function(symbols, (forms.variance,))
    slopes = compile_function(symbols, tuple(derivative(forms.variance, s) for s in symbols))
    differences = [(value(*point + h)[0] - value(*point - h)[0]) / 2e-6 for h in 1e-6 * np.eye(4)]
    assert np.array(slopes(*point)) == pytest.approx(differences, rel=1e-6, abs=1e-8)
    for name in ("mean", "variance"):
        short = tuple(conditional_forms(forms.model).slope(name, s) for s in symbols)
        plain = tuple(derivative(getattr(forms, name), s) for s in symbols)
        found, expected = (compile_function(symbols, one)(*point) for one in (short, plain))
        assert found == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("sign(x)", [-1, 0, 1]), ("sat(x, 1)", [-1, 0, 0.5]), ("quantize(x, 2)", [-2, 0, 0])],
)
def test_zero_process_noise(text, expected):
    points = [-1.5, 0, 0.5]
    fixed, free = derive(Wiener("1", text, var_v=0)), derive(Wiener("1", text))
    assert fixed.lambdify("mean")(m=points).tolist() == expected
    assert free.lambdify("mean")(m=points, sigma_v=0).tolist() == expected
    both = free.lambdify("variance")(m=0, sigma_v=[0, 1], sigma_e=2)
    assert both[0] == 4 < both[1]


def test_zero_process_noise_at_many_points():
    points = np.linspace(-3, 3, 5000)
    mean = derive(Wiener("1", "sin(x)")).lambdify("mean")
    assert mean(m=points, sigma_v=0) == pytest.approx(np.sin(points))


def test_noise_means_and_a_gaussian_filter():
    v, e = Gaussian(var=0.16, mean=0.25, filter="1/(1 - 0.6*q**-1)"), Uniform(var=0, mean=3)
    mean = derive(Wiener("1", "relu(x)", v=v, e=e)).lambdify("mean")
    assert mean(m=0.1) == pytest.approx(3 + moments(lambda z: max(z, 0), 0.35, 0.5, [0])["mean"])


@pytest.mark.parametrize(
    ("model", "name", "message"),
    [
        (Wiener("1", "relu(x)", v=Uniform(filter="1 + q**-1")), "mean", "Gaussian or white"),
        (Wiener("1", "sign(sin(x))"), "mean", "no formula for where"),
        (Wiener("1", "x**3", var_v=0, var_e=0), "fim", "var_e"),
        (Wiener("1", "sign(x)", var_v=0), "gamma", "does not depend on m"),
    ],
)
def test_forms_that_do_not_exist(model, name, message):
    with pytest.raises(SymwienerError, match=message):
        getattr(derive(model), name)
