"""`Forms.lambdify`, on everything that goes wrong with plain `sympy.lambdify`."""

import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
import sympy

from symwiener.errors import SymwienerError
from symwiener.forms.compile import compile_function, compile_jets, compile_moments
from symwiener.forms.derivation import derive
from symwiener.model.laws import Gaussian, Uniform
from symwiener.model.symbols import m, x
from symwiener.model.wiener import Wiener
from symwiener.numeric.interpolation import interpolate
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.conditional import conditional_forms

CUBE = derive(Wiener("theta + q**-1", "x**3"), Uniform())
POLE = derive(Wiener("1/(q - a)", "x**3", var_v=1), Uniform(var=1))


def test_arguments_broadcast():
    found = CUBE.lambdify("mean")(m=[0, 1, 2], sigma_v=[[0], [1]])
    assert found.tolist() == [[0, 1, 8], [0, 4, 14]]
    assert isinstance(CUBE.lambdify("mean")(m=1, sigma_v=1), float)


def test_symbols_that_the_form_lacks_are_accepted_and_broadcast():
    found = CUBE.lambdify("mean")(m=1, sigma_v=1, theta=[1, 2], sigma_u=1, sigma_e=1)
    assert found.tolist() == [4, 4]


def test_constants_broadcast():
    forms = derive(Wiener("theta + q**-1", "2*x", var_v=1, var_e=1), Gaussian())
    assert forms.lambdify("variance")(m=np.zeros((2, 1))).tolist() == [[5], [5]]
    assert forms.lambdify("bla")(theta=[1, 2, 3])[..., 0].tolist() == [[2, 2], [4, 2], [6, 2]]


@pytest.mark.parametrize("sensor", ["x", "sign(x)", "sat(x, 1)", "tanh(x)", "quantize(x, 1)"])
@pytest.mark.parametrize("var_v", [0, 1])
def test_nan_stays_nan_and_empty_stays_empty(sensor, var_v):
    variance = derive(Wiener("1", sensor, var_v=var_v, var_e=1)).lambdify("variance")
    assert np.isnan(variance(m=[np.nan, 1])).tolist() == [True, False]
    assert variance(m=[]).shape == (0,)


def test_a_branch_that_is_not_taken_is_silent():
    model = Wiener("1", "Piecewise((exp(x), x < 0), (sqrt(x + 1), True))", var_v=0)
    assert derive(model).lambdify("mean")(m=[-1e4, 9999]).tolist() == [0, 100]


def test_integers_do_not_overflow():
    found = CUBE.lambdify("mean")(m=np.array([30_000], np.int16), sigma_v=0)
    assert found.tolist() == [2.7e13]
    huge = derive(Wiener("1", "x**15", var_v=1, var_e=0)).lambdify("fourth_moment")(m=[0])
    assert huge.dtype == np.float64
    assert huge[0] == pytest.approx(math.prod(range(1, 60, 2)))


@pytest.mark.parametrize(
    "name", ["e", "pi", "double", "lambda", "self", "np", "a0", "t0", "exp_", "E", "w"]
)
def test_awkward_names(name):
    forms = derive(Wiener("1", sympy.Symbol(name) * sympy.exp(x) + sympy.pi, var_v=1))
    found = forms.lambdify("mean")(m=0, **{name: 2})
    assert found == pytest.approx(2 * math.exp(0.5) + math.pi)


def test_thousands_of_terms():
    a, b = sympy.symbols("a b")
    terms = [a**i * b**j * m**k for i in range(16) for j in range(16) for k in range(16)]
    (found,) = compile_function((m, a, b), (sympy.Add(*terms),))(0.5, 0.5, 0.5)
    assert found == pytest.approx((2 - 2**-15) ** 3)


@pytest.mark.parametrize("sensor", ["x**3", "tanh(x)"])
def test_pickles_into_a_new_process(sensor):
    function = derive(Wiener("1", sensor, var_v=1, var_e=1)).lambdify("fim")
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(m=0.5))"
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, input=pickle.dumps(function), capture_output=True, check=True)
    assert float(done.stdout) == pytest.approx(function(m=0.5), rel=1e-14)


def test_a_numerical_bla_pickles_once_lambdified():
    function = derive(Wiener("g + q**-1", "tanh(x)", var_v=1), Uniform(var=1)).lambdify("bla")
    assert pickle.loads(pickle.dumps(function))(g=2).tolist() == function(g=2).tolist()


@pytest.mark.parametrize(
    ("sensor", "law", "std"),
    [
        ("tanh(3*x)", Gaussian, 0.3),
        ("deadzone(x, 2)", Gaussian, 0.1),  # the variance falls by ninety orders of magnitude
        ("sign(x - 0.123)", Gaussian, 0.002),  # and here it is one narrow peak
        ("sign(x - 0.123)", Uniform, 0.02),
        ("quantize(x, 1)", Gaussian, 0.2),
        ("x + exp(-400*(x - 1)**2)", Gaussian, 0.3),  # too narrow for the shared nodes
    ],
)
def test_many_points_give_what_each_gives_alone(sensor, law, std):
    forms, points = derive(Wiener("1", sensor, v=law(), var_e=0)), np.linspace(-3, 3, 20_001)
    chosen = np.r_[0:20_001:97, 10_300:10_500]
    for function in map(forms.lambdify, ("mean", "variance")):
        alone = function(m=points[chosen], sigma_v=np.full(len(chosen), std))
        assert function(m=points, sigma_v=std)[chosen] == pytest.approx(alone, rel=1e-10, abs=0)


@pytest.mark.parametrize(
    "points",
    [
        np.append(np.linspace(-1, 1, 5000), [1e2, -3e2]),
        np.append(np.linspace(-1, 1, 5000), [np.inf, np.nan]),
        1e9 + np.linspace(0, 1, 5002),
        1e-310 * np.arange(5002),
    ],
)
@pytest.mark.parametrize("sensor", ["x + atan(x)", "relu(x)"])
def test_awkward_spreads_of_many_points(sensor, points):
    mean, chosen = derive(Wiener("1", sensor, var_v="1/100")).lambdify("mean"), np.r_[:5002:500, -1]
    alone = [mean(m=point) for point in points[chosen]]
    assert mean(m=points)[chosen] == pytest.approx(alone, rel=1e-10, abs=1e-15, nan_ok=True)


def test_a_grid_larger_than_a_block():
    points, stds = np.arange(300.0), np.arange(200.0)[:, None]
    found = CUBE.lambdify("mean")(m=points, sigma_v=stds)
    np.testing.assert_array_equal(found, points**3 + 3 * points * stds**2)


@pytest.mark.parametrize("sensor", ["tanh(a*x)", "sat(x, a)", "quantize(x, a)"])
def test_moments_for_the_estimators(sensor):
    forms, symbols = conditional_forms(Wiener("1", sensor)), (m, *sympy.symbols("a sigma_v"))
    jet = (forms.mean, *(derivative(forms.mean, symbol) for symbol in symbols))
    moments, points = compile_moments(forms, symbols, jet), np.linspace(-4, 4, 4001)
    direct = compile_function(symbols, jet)(points[::40], 1.0, 0.3)
    assert np.array(moments(points, 1.0, 0.3))[:, ::40] == pytest.approx(np.array(direct), abs=1e-9)
    assert np.isfinite(moments(np.array([0.3, 1.0, 2.0]), 1.0, 0.0)).all()


@pytest.mark.parametrize("sensor", ["x + atan(a*x)", "sat(tanh(x) + x/5, a)"])
def test_jets_from_a_moved_density_are_those_of_each_point(sensor):
    model = Wiener("1", sensor, v=Gaussian("s", mean="b"))
    forms, symbols = conditional_forms(model), (m, *map(sympy.Symbol, model.parameters))
    at = [{"a": 1.2, "s": 0.04, "b": 0.1, "sigma_e": 0.1}[name] for name in model.parameters]
    moments, points = (forms.mean, forms.variance), np.linspace(-1, 5, 301)
    jets = [part for one in moments for part in (one, *(derivative(one, s) for s in symbols))]
    expected = compile_function(symbols, tuple(jets))(points[::20], *at)
    found = compile_jets(forms, symbols, ("mean", "variance"), symbols)(points, *at)
    for row, right in zip(found, expected, strict=True):
        assert np.broadcast_to(row, 301)[::20] == pytest.approx(right, abs=1e-10)


def test_a_zero_divisor_gives_infinity():
    mean = derive(Wiener("1", "x/a")).lambdify("mean")
    assert mean(m=1.0, a=0.0) == math.inf


def test_arguments_are_left_as_they_were():
    points, gains = np.array([1.0, 2.0]), np.array([[1.0], [3.0]])
    found = derive(Wiener("1", "(x + 1)**2*a + a", var_v=0)).lambdify("mean")(m=points, a=gains)
    assert found.tolist() == [[5, 10], [15, 30]]
    assert (points.tolist(), gains.tolist()) == ([1, 2], [[1], [3]])


def test_is_cached():
    again = derive(Wiener("theta + q**-1", "x**3"), Uniform())
    assert again.lambdify("fim") is CUBE.lambdify("fim")


def test_the_predictor_filters_the_input_from_rest():
    forms = derive(Wiener("theta + q**-2", "x**3", offset=1))
    found = forms.lambdify("predictor")(u=[1, 2, np.nan, 0, 0, 0], theta=2, sigma_v=0)
    np.testing.assert_array_equal(found, [27, 125, np.nan, 27, np.nan, 1])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"m": 0, "a": 1}, "no value for sigma_v"),
        ({"m": 0, "a": 1, "sigma": 1}, "no symbol sigma;"),
        ({"m": 0, "a": -1, "sigma_v": 1}, "a must not be negative"),
        ({"m": 0, "a": 1, "sigma_v": [1, -1]}, "sigma_v must not be negative"),
        ({"m": [0, 1], "a": [1, 2, 3], "sigma_v": 1}, r"m \(2,\), a \(3,\)"),
        ({"m": "one", "a": 1, "sigma_v": 1}, "m must be a real number"),
        ({"m": 1j, "a": 1, "sigma_v": 1}, "m must be a real number"),
    ],
)
def test_bad_arguments_are_named(keywords, message):
    with pytest.raises(SymwienerError, match=message):
        derive(Wiener("1", "sat(x, a)")).lambdify("mean")(**keywords)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CUBE.lambdify("mean")(1.0), "by keyword"),
        (lambda: CUBE.lambdify("median"), "choose from mean"),
        (lambda: derive(CUBE.model).bla, "input's law"),
        (lambda: POLE.lambdify("bla")(a=[0.5, 1.5]), "G has a pole on or outside"),
        (lambda: derive("x**3"), "must be a model"),
        (lambda: derive(CUBE.model, "uniform"), "must be a law"),
        (lambda: derive(CUBE.model, Uniform(), lags=0), "lags must be"),
    ],
)
def test_misuse(call, message):
    with pytest.raises(SymwienerError, match=message):
        call()


def test_deriving_loads_no_numpy():
    script = (
        "import sys, symwiener as sw\n"
        "forms = sw.derive(sw.Wiener('theta + q**-1', 'sat(x, a)'), sw.Gaussian())\n"
        "forms.gamma, forms.bla, repr(forms), forms._repr_latex_()\n"
        "sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_display_derives_only_what_is_quick():
    assert r"\mu(m) &= m^{3}" in CUBE._repr_latex_()
    large = derive(Wiener("1", "poly(x, 29)"), Uniform())
    assert r"bla\_cov" in large._repr_latex_()
    assert "mean" not in vars(conditional_forms(large.model))


def test_tanh_difference():
    a, b = np.array([21, -21, 1e4, -0.3]), np.array([20, -20, -1e4, 0.2])
    tail = math.sinh(1) / (math.cosh(21) * math.cosh(20))
    expected = [tail, -tail, 2, math.tanh(-0.3) - math.tanh(0.2)]
    ends = sympy.symbols("a b")
    difference = compile_function(ends, (sympy.tanh(ends[0]) - sympy.tanh(ends[1]),))
    assert difference(a, b)[0] == pytest.approx(expected, rel=1e-14, abs=0)


def test_a_missing_point_does_not_stop_the_others_being_interpolated():
    points, asked = np.r_[np.nan, np.linspace(-3, 3, 20_000), np.inf], []

    def at_points(points):
        asked.append(points.size)
        return [np.arctan(points), 2.0]

    curve, constant = interpolate(at_points, points, 1)
    np.testing.assert_allclose(curve, np.arctan(points), atol=1e-11)
    assert np.all(constant == 2) and sum(asked) < 1000
