"""Models, their dynamics and their laws."""

import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import signal

import symwiener as sw
from symwiener import SymwienerError, Wiener

RICH = Wiener(
    "(b10*q^-1 + b2*q^-2)/(1 - a*q^-1)",
    "k*sat(x, c) + 0.1*x",
    offset="d",
    v=sw.Uniform(filter="1 + h*q^-1"),
    e=sw.Laplace(var=0.1, mean="1/3"),
)


def test_parameters_are_in_the_order_of_the_signal_path():
    assert RICH.parameters == ("a", "b2", "b10", "d", "c", "k", "sigma_v", "h")


def test_a_model_survives_repr_json_and_pickle():
    copies = [eval(repr(RICH)), Wiener.from_dict(RICH.to_dict()), pickle.loads(pickle.dumps(RICH))]
    assert all(copy == RICH and hash(copy) == hash(RICH) for copy in copies)


def test_subs_reaches_every_part():
    fixed = RICH.subs(a="1/2", c=1, h=0, sigma_v=2, d="k")
    assert fixed.parameters == ("b2", "b10", "k")
    assert fixed.v == sw.Uniform(var=4)
    assert fixed.transfer.denominator == (1, sp.Rational(-1, 2))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"a": 1.5}, "unstable"),
        ({"c": -1}, "lo <= hi"),
        ({"k": float("nan")}, "finite"),
        ({"sigma_v": -1}, "negative"),
        ({"zeta": 1}, "no parameter zeta"),
    ],
)
def test_subs_is_checked_like_text(values, cause):
    with pytest.raises(SymwienerError, match=cause):
        RICH.subs(**values)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"dynamics": "q + 1"}, r"future input, u\(t \+ 1\)"),
        ({"dynamics": "q^3/(q - 0.5)"}, r"future input, u\(t \+ 2\)"),
        ({"dynamics": "1/(1 + q^-1)"}, "unstable"),
        ({"dynamics": "b/(1 - 2.5*q^-1 + q^-2)"}, "unstable"),
        ({"dynamics": "1/(1 + q^-2)"}, "unstable"),
        ({"dynamics": "1/((1 - a*q^-1)*(1 - 2*q^-1))"}, "unstable"),
        ({"dynamics": "1/(a - 2*a*q^-1)"}, "unstable"),
        ({"dynamics": "q^-0.5"}, "whole powers"),
        ({"dynamics": "exp(q)"}, "ratio of polynomials"),
        ({"dynamics": "1/(1 + a*q^-1 + 2*q^-2)"}, "unstable"),
        ({"dynamics": "1/(1 + 4/3*q^-1 + 1/3*q^-2)"}, "unstable"),
        ({"sensor": "a"}, "does not depend on x"),
        ({"var_v": -0.1}, "var_v.*negative"),
        ({"var_e": "-s**2"}, "var_e.*negative"),
        ({"var_v": 1, "v": sw.Gaussian()}, "not both"),
        ({"e": "uniform"}, "must be a law"),
        ({"offset": "q"}, "name q is taken"),
    ],
)
def test_bad_models(arguments, cause):
    with pytest.raises(SymwienerError, match=cause):
        Wiener(**{"dynamics": "1", "sensor": "x"} | arguments)


@pytest.mark.parametrize(
    "sensor",
    [
        *("sqrt(x)", "log(x)", "1/x", "tan(x)", "x^1.5", "x^p", "(-2)^x", "log(abs(x))", "1/x^2"),
        *("1/(x - 0.123)", "1/(x - 40)", "1/(x^2 - 2)", "1/abs(x^2 - 2)", "1/(1 + cos(x))"),
        *("sqrt(1e5 + x)", "sqrt(1 - x^2)", "log(relu(x))", "1/sign(x)", "tan(x/1000)"),
        *("sqrt(x + a)", "1/(x - a)", "x/(1 + a*x)", "tan(a*x)", "sqrt((x - 4)^2 - 0.001)"),
        *("Piecewise((sqrt(x), x < 1), (1, True))", "Piecewise((x, x > 0))", "tan(x + pi/2)"),
        *("Piecewise((x, x < 0), (x, x > 0))", "1/relu(30 - x)", "1/(1 + cos(x - 0.1))"),
    ],
)
def test_a_sensor_must_be_defined_on_the_whole_line(sensor):
    with pytest.raises(SymwienerError, match="not defined"):
        Wiener("1", sensor)


@pytest.mark.parametrize(
    "sensor",
    [
        *("x/sqrt(1 + x^2)", "x/(1 + abs(x))", "1/(x^2 + x + 1)", "1/(2 + sin(x))", "2^x", "a^x"),
        *("log(1 + exp(x))", "1/(1 + exp(-50*x))", "log(cosh(x))", "log(1 - tanh(x))", "x/a"),
        *("log(x + sqrt(1 + x^2))", "sqrt(relu(x))", "sign(x)*abs(x)^p", "tan(tanh(x))"),
        *("sqrt(x^2 - 2*x + 1)", "x/sqrt(1e-20 + x^2)", "x/(1 + a*x + b*x^2)", "x/(1 - a*x^2)"),
        *("Piecewise((sqrt(x), x > 0), (0, True))", "Piecewise((x, x < 1), (1/x, True))"),
        *("Piecewise((0, x < a), (sqrt(x - a), True))", "Piecewise((x, x < a), (a, x >= a))"),
        *(
            "1/(a + sin(x))",
            "log(Max(x, 1e-3))",
            "1/(exp(x) + exp(-x))",
            "log(erfc(x))",
            "x/(1 + 2^x)",
            "x/2^x",
        ),
    ],
)
def test_roots_and_divisions_that_are_safe_pass(sensor):
    assert Wiener("1", sensor).sensor.has(sp.Symbol("x"))


def test_a_value_can_put_a_pole_on_the_line():
    with pytest.raises(SymwienerError, match=r"not defined at x = -?0\.5"):
        Wiener("1", "x/(1 + a*x^2)").subs(a=-4)


@pytest.mark.parametrize(
    "text",
    ["1 + 0.5*q^-3", "(q + 2)/(2*q^2 - q + 0.5)", "q^-1/(1 - 0.9*q^-1)^2", "1/(1 + 0.3/(q - 0.5))"],
)
def test_the_impulse_response_is_the_series_in_the_delay(text):
    model, d = Wiener(text, "x"), sp.Symbol("d")
    series = sp.series(sp.cancel(model.dynamics.subs("q", 1 / d)), d, 0, 6).removeO()
    assert model.transfer.impulse_response(6) == tuple(series.coeff(d, k) for k in range(6))


def test_stability_agrees_with_the_roots():
    verdicts = set()
    for a in np.random.default_rng(0).uniform(-0.8, 0.8, (40, 4)).round(3):
        try:
            Wiener("1/(1 + " + " + ".join(f"{c}*q^-{k}" for k, c in enumerate(a, 1)) + ")", "x")
            accepted = True
        except SymwienerError:
            accepted = False
        assert accepted == (np.abs(np.roots([1, *a])).max() < 1)
        verdicts.add(accepted)
    assert verdicts == {True, False}


def systems():
    import control

    b, a = [0.5, 0.2], [1, -0.6, 0.25]
    scipy_system, control_system = signal.dlti(b, a), control.tf(b, a, 0.1)
    return [
        scipy_system,
        scipy_system.to_zpk(),
        scipy_system.to_ss(),
        control_system,
        control.ss(control_system),
    ]


@pytest.mark.filterwarnings("ignore:Badly conditioned")
def test_discrete_systems_of_other_libraries():
    expected = signal.lfilter([0, 0.5, 0.2], [1, -0.6, 0.25], signal.unit_impulse(6))
    for system in systems():
        taps = Wiener(system, "x").transfer.impulse_response(6)
        assert np.array(taps, dtype=float) == pytest.approx(expected, abs=1e-14)


def test_other_systems_are_refused():
    import control

    two_inputs = control.ss([[0.5]], [[1, 1]], [[1]], [[0, 0]], True)
    for system, cause in (
        (signal.lti([1], [1, -1]), "unstable"),
        (control.tf([1, 0], [1]), "more zeros than poles"),
        (two_inputs, "one input"),
        (signal.dlti([1, 0, 0], [1, 0.5]), "future input"),
        (np.array([1, 0.5]), "not ndarray"),
    ):
        with pytest.raises(SymwienerError, match=cause):
            Wiener(system, "x")


@pytest.mark.parametrize(
    ("law", "generating"),
    [
        (sw.Gaussian, lambda s: sp.exp(s**2 / 2)),
        (sw.Uniform, lambda s: sp.sinh(sp.sqrt(3) * s) / (sp.sqrt(3) * s)),
        (sw.Binary, sp.cosh),
        (sw.Laplace, lambda s: 1 / (1 - s**2 / 2)),
    ],
)
def test_cumulants_come_from_the_moment_generating_function(law, generating):
    s = sp.Symbol("s")
    series = sp.series(sp.log(generating(s)), s, 0, 8).removeO()
    for r in range(1, 8):
        assert law().unit_cumulant(r) == series.coeff(s, r) * sp.factorial(r)


def test_a_law_leaves_its_variance_to_its_role():
    law = sw.Uniform(mean=1)
    assert law.as_input() == sw.Uniform("sigma_u**2", mean=1)
    assert Wiener("1", "x", v=law).v.std == sp.Symbol("sigma_v")
    assert law.var is None
    with pytest.raises(SymwienerError, match=r"filter.*unstable"):
        sw.Gaussian(filter="1/(1 - 2*q^-1)")


@pytest.mark.parametrize(
    ("filter", "is_white"), [(2, True), ("c/q", True), ("1 + c/q", False), ("1/(q - c)", False)]
)
def test_white_means_independent_samples(filter, is_white):
    assert sw.Laplace(filter=filter).is_white == is_white
