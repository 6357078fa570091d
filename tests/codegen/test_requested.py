"""Exporting the forms that are given on request, and the user's own expressions."""

import numpy as np
import pytest
import sympy as sp
from programs import run

import symwiener as sw

AT = {"theta": 0.5, "m": 0.6, "omega": 0.9, "sigma_u": 0.6, "sigma_v": 0.4, "sigma_e": 0.3}
FORMS = sw.derive(sw.Wiener("theta + q**-1", "x**3"), sw.Gaussian())
NAMES = {
    "asymptotic_cov:ii": "asymptotic_cov_ii",
    "asymptotic_cov:pem": "asymptotic_cov_pem",
    "asymptotic_bias:oe:4": "asymptotic_bias_oe_4",
    "series:fim:2": "series_fim_2",
    "autocovariance:1": "autocovariance_1",
    "bla_response": "bla_response",
    "distortion": "distortion",
    "fisher": "fisher",
}


def expected(name):
    function = FORMS.lambdify(name)
    at = {key: AT[key] for key in function.required}
    return at, function(**at)


def module(source):
    namespace = {}
    exec(source, namespace)
    return namespace


def test_python():
    functions = module(sw.export(FORMS, "python", NAMES))
    for name, identifier in NAMES.items():
        at, value = expected(name)
        assert functions[identifier](**at) == pytest.approx(value, rel=1e-6), name


def test_c(tmp_path):
    calls, values = [], []
    for name, identifier in NAMES.items():
        at, value = expected(name)
        arguments = [*map(repr, at.values()), *["out"] * bool(value.ndim or name == "bla_response")]
        calls.append(f'printf("%.17g\\n", sw_{identifier}({", ".join(arguments)}));')
        values.append(value.real.item())
    main = f"#include <stdio.h>\nint main(void) {{ double out[2]; {' '.join(calls)} return 0; }}\n"
    (tmp_path / "forms.c").write_text(sw.export(FORMS, "c", NAMES) + main)
    run(["gcc", "-std=c99", "-Wall", "-Werror", "forms.c", "-lm", "-o", "forms"], tmp_path)
    found = run([str(tmp_path / "forms")], tmp_path).split()
    assert [*map(float, found)] == pytest.approx(values, rel=1e-6)


def test_latex(tmp_path):
    poles = sw.derive(sw.Wiener("b/(q - a)", "x + x**3"), sw.Cumulants())
    documents = [
        sw.export(FORMS, "latex", NAMES),
        sw.export(poles, "latex", ["predictor", "asymptotic_cov:pem-unweighted", "bla_response"]),
        sw.export(sw.derive(sw.Wiener("1", "f(x)")), "latex", ["fim_taylor2", "series:mean:4"]),
        sw.export({"a_long_name": sp.Matrix([["x", 1]]), "θ": "abs(y_1)"}, "latex"),
    ]
    for document in documents:
        (tmp_path / "forms.tex").write_text(document, encoding="utf-8")
        run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "forms.tex"], tmp_path)


def test_the_users_own_expressions():
    mean = sw.expect("tanh(a + v)", v=sw.Gaussian(1))
    own = {"lambda": mean, "pair": sp.Matrix([sp.Symbol("a", positive=True), 2]), "text": "2 a^2"}
    functions = module(sw.export(own, "python"))
    assert functions["lambda_"](a=0.5) == pytest.approx(float(mean.subs("a", 0.5).evalf()))
    assert np.ravel(functions["pair"](a=3)).tolist() == [3, 2] and functions["text"](a=3) == 18
    assert "double sw_gain(double a)" in sw.export(mean, "c", "gain")


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"x(); import os": "1"}, "cannot be a name"),
        ({"a": sp.Symbol(r"\input{secret}")}, "cannot be a name"),
        ({"a": sp.Function("a}b")(1)}, "cannot be a name"),
        ({"a": "__import__('os')"}, "expression"),
        ({"a": sp.Function("g")(sp.Symbol("x"))}, "no formula"),
        ({"np": "1"}, "needs the name"),
        ({}, "choose expressions"),
    ],
)
def test_what_cannot_be_exported(given, reason):
    with pytest.raises(sw.SymwienerError, match=reason):
        sw.export(given, "python")


def test_a_double_integral():
    x, y, a = sp.symbols("x y a")
    own = {"area": sp.Integral(sp.exp(a * x) * y, (y, 0, x), (x, 0, 1))}
    assert module(sw.export(own, "python"))["area"](a=1) == pytest.approx((np.e - 2) / 2)
    assert "sw_area(double a)" in sw.export(own, "c")
    assert sw.export(own, "latex").count(r"\int") == 2


def test_the_bound_under_a_constant_input():
    forms = sw.derive(sw.Wiener("theta", "x**3/3", var_v=1, var_e=1), sw.Gaussian(0, mean=1))
    bound = module(sw.export(forms, "python", ["asymptotic_cov:ml"]))["asymptotic_cov_ml"]
    assert (bound(theta=1).item() / 1000) ** 0.5 == pytest.approx(0.0411, abs=5e-5)


@pytest.mark.parametrize("wrap", [abs, sp.re, sp.im, lambda z: 20 * sp.log(abs(z), 10)])
def test_a_real_function_of_the_frequency_response(wrap):
    at, response = expected("bla_response")
    found = module(sw.export({"part": wrap(FORMS.bla_response)}, "python"))["part"](**at)
    assert found == pytest.approx(float(wrap(sp.sympify(complex(response)))))


def test_an_integral_of_the_users_keeps_its_sign_and_its_far_part():
    x, a = sp.symbols("x a")
    bump = module(sw.export(sp.Integral(sp.exp(-((x - a) ** 2) / 9), (x, 0, 2 * a)), "python"))
    assert bump["expression"](a=[60, -60]) == pytest.approx([3 * np.pi**0.5, -3 * np.pi**0.5])


@pytest.mark.parametrize(
    ("text", "format", "reason"),
    [
        ("Integral(1/(1 + x**2), (x, -oo, oo))", "c", "finite limits"),
        ("(x + I)**(3/2)", "c", "complex number"),
        ("ImmutableMatrix([x, I*x])", "c", "complex matrix"),
        ("Integral(x, x)", "latex", "both limits"),
        ("Derivative(g(x), x)", "latex", "derivatives of f"),
    ],
)
def test_what_cannot_be_written_rightly_is_refused(text, format, reason):
    with pytest.raises(sw.SymwienerError, match=reason):
        sw.export(sp.S(text), format)
