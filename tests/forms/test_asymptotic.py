"""The accuracy of the estimators as formulas, against the papers, quadrature and Monte Carlo."""

import numpy as np
import pytest
import sympy as sp
from averages_reference import LAWS, input_grid, random_case, v_rule
from examples import SPREAD_2015
from scipy.optimize import brentq

import symwiener as sw

theta, su, sv, se = sp.symbols("theta sigma_u sigma_v sigma_e")
CUBE = sw.Wiener("theta + q**-1", "x**3")
EXAMPLE = {"theta": 0.5, "sigma_u": 3**-0.5, "sigma_v": 0.2**0.5, "sigma_e": 0.1**0.5}


@pytest.mark.parametrize("method", SPREAD_2015)
def test_the_2015_example_to_four_digits(method):
    for law, expected in zip((sw.Gaussian(), sw.Uniform()), SPREAD_2015[method], strict=True):
        form = sw.derive(CUBE, law).asymptotic_cov(method)[0]
        assert bool(form.atoms(sp.Function)) != method.startswith(("ii", "pem-"))
        assert round((float(form.subs(EXAMPLE).evalf()) / 1000) ** 0.5, 5) == expected


def test_unweighted_pem_is_the_ratio_of_two_means():
    laws = {"a": sw.Uniform(su**2), "b": sw.Uniform(su**2)}
    m = theta * sp.Symbol("a") + sp.Symbol("b")
    g = 3 * (m**2 + sv**2) * sp.Symbol("a")
    C = 9 * m**4 * sv**2 + 36 * m**2 * sv**4 + 15 * sv**6 + se**2

    def mean(expr):
        terms = sp.Poly(expr, *map(sp.Symbol, laws)).terms()
        even = ((i, j, c) for (i, j), c in terms if not (i % 2 or j % 2))
        return sum(c * (3 * su**2) ** ((i + j) // 2) / (i + 1) / (j + 1) for i, j, c in even)

    form = sw.derive(CUBE, sw.Uniform()).asymptotic_cov("pem-unweighted")[0]
    assert sp.cancel(form - mean(g**2 * C) / mean(g**2) ** 2) == 0
    assert any(f.is_Pow and f.exp == -2 and f.base.is_Add for f in form.args)  # it is factored


def test_equation_12():
    forms = sw.derive(CUBE, sw.Gaussian())
    G = forms.bla.jacobian([theta])
    (a, b), (_, d) = forms.bla_cov.tolist()
    information = (d * G[0] ** 2 - 2 * b * G[0] * G[1] + a * G[1] ** 2) / (a * d - b**2)
    assert sp.cancel(forms.asymptotic_cov("ii")[0] * information) == 1


@pytest.mark.parametrize("seed", range(8))
def test_random_models_against_quadrature(seed):
    model, law, at, taps, sensor = random_case(seed)
    forms, (u, weights) = sw.derive(model, law), input_grid(law, len(taps))
    v, v_weights = v_rule(model)
    z = (taps @ u)[:, None] + v
    errors, slopes = sensor(z) - (sensor(z) @ v_weights)[:, None], sensor.deriv()(z)
    slope, C = slopes @ v_weights, errors**2 @ v_weights + float(model.e.var)
    psi, phi = u[:2], u - float(law.mean)

    def mean(h, a=psi, b=psi):
        return (a * h * weights) @ b.T

    bread, G = np.linalg.inv(mean(slope**2)), mean(slope, phi)
    expected = {
        "pem-unweighted": (bread @ mean(slope**2 * C) @ bread, 1e-9),
        "ii-conditional": (np.linalg.inv(G.T @ np.linalg.solve(mean(C, phi, phi), G)), 1e-9),
        "pem": (
            np.linalg.inv(mean(slope**2 / C)),
            2e-3,
        ),  # the test's rule is not exact for this one
    }
    for method, (matrix, tolerance) in expected.items():
        found = forms.lambdify("asymptotic_cov", method)(**at)
        assert found == pytest.approx(matrix, abs=tolerance * np.abs(matrix).max())


@pytest.mark.parametrize("seed", range(3))
def test_random_models_against_monte_carlo(seed):
    model, law, at, _, _ = random_case(seed + 20)
    methods, n, runs = ["pem-unweighted", "ii", "qef"], 4000, 200
    study = sw.monte_carlo(
        model, at, input=law, n=n, runs=runs, methods=methods, rng=seed, workers=1
    )
    for method in methods:
        predicted = np.diag(sw.derive(model, law).lambdify("asymptotic_cov", method=method)(**at))
        measured = [study[method].std[name] for name in at]
        assert measured == pytest.approx(np.sqrt(predicted / n), rel=3.5 / (2 * runs) ** 0.5)


@pytest.mark.parametrize("law", [sw.Uniform(1, mean="1/2"), sw.Gaussian(1, filter="1/(1 - 0.5/q)")])
def test_a_pole_gives_what_its_long_response_gives(law):
    """The pole of the second law equals that of the dynamics, where partial fractions fail."""
    options = {"var_v": "0.1", "var_e": "0.1"}
    taps = " + ".join(f"b*a**{k}/q**{k}" for k in range(26))
    exact = sw.derive(sw.Wiener("b/(1 - a/q)", "x + x**3", **options), law)
    long = sw.Wiener(taps, "x + x**3", **options)
    expected = sw.accuracy(long, {"a": 0.5, "b": 0.7}, input=law, n=1000, method="pem-unweighted")
    form = exact.asymptotic_cov("pem-unweighted")
    assert form[0].is_rational_function()
    assert np.array(form.subs({"a": 0.5, "b": 0.7}), float) == pytest.approx(
        1000 * expected.cov, rel=2e-3
    )


def test_a_large_covariance_is_closed_and_takes_numbers():
    model = sw.Wiener("b0 + b1/q + b2/q^2 + b3/q^3", "x**5", var_v="0.1", var_e="0.1")
    at, law = {f"b{k}": 0.3 + 0.1 * k for k in range(4)}, sw.Uniform(1)
    forms = sw.derive(model, law)
    expected = 1000 * sw.accuracy(model, at, input=law, n=1000, method="ii").cov
    assert np.array(forms.asymptotic_cov("ii").subs(at), float) == pytest.approx(expected, rel=1e-5)
    assert repr(forms.show("asymptotic_cov", "ii")).startswith("N Cov = (G′ Σ⁻¹ G)⁻¹")


def test_the_bias_of_the_output_error():
    forms = sw.derive(CUBE, sw.Gaussian())
    assert (
        sp.cancel(forms.asymptotic_bias("oe")[0] - theta * sv**2 / (su**2 * (5 * theta**2 + 1)))
        == 0
    )
    assert forms.asymptotic_bias("pem") == sp.zeros(1, 1)
    errors = [abs(forms.asymptotic_bias("oe", k)[0].subs(EXAMPLE) - 0.125074) for k in (2, 4)]
    assert errors[1] < errors[0] / 3 < 0.003


@pytest.mark.parametrize(
    ("method", "text", "law"),
    [
        ("oe", "x + x**3", "uniform"),
        ("qml-taylor1", "x**3 + x", "binary"),
        ("qml-taylor2", "sin(x)", "gaussian"),
    ],
)
def test_the_bias_against_the_minimum_of_the_expected_cost(method, text, law):
    s, e, x = 0.02, 1.0, sp.Symbol("x")
    f, f1, f2 = (sp.lambdify(x, sp.sympify(text).diff(x, k)) for k in range(3))
    law = LAWS[law](var="1/4")
    (u, weights), model = input_grid(law, 2), sw.Wiener("theta + q**-1", text, var_v=s**2, var_e=e)
    v, v_weights = v_rule(model)
    y = f((0.5 * u[0] + u[1])[:, None] + v)

    def cost(guess):
        m, second = guess * u[0] + u[1], method == "qml-taylor2"
        mean = f(m) + second * f2(m) * s**2 / 2
        C = e + (method != "oe") * (f1(m) ** 2 * s**2 + second * f2(m) ** 2 * s**4 / 2)
        return weights @ (((y - mean[:, None]) ** 2 @ v_weights + e) / C + np.log(C))

    def slope(guess):
        return cost(guess + 1e-20j).imag * 1e20

    exact = brentq(slope, 0.4, 0.6, xtol=1e-16) - 0.5
    second, fourth = (
        sw.derive(model, law).lambdify("asymptotic_bias", method, k)(theta=0.5).item()
        for k in (2, 4)
    )
    assert abs(fourth - exact) < 0.03 * abs(second - exact)


def test_a_weighted_covariance_expands_in_the_noise():
    forms = sw.derive(CUBE, sw.Uniform())
    at = EXAMPLE | {"sigma_v": 0.01, "sigma_e": 1.0}
    for method in ("pem", "qml", "ii"):
        exact = forms.lambdify("asymptotic_cov", method)(**at).item()
        rough, fine = (forms.series("asymptotic_cov", k, method=method)[0] for k in (0, 2))
        assert fine.is_rational_function()
        assert abs(fine.subs(at) - exact) < 0.02 * abs(rough.subs(at) - exact)


@pytest.mark.parametrize(
    ("model", "name", "reason"),
    [
        (sw.Wiener("a + 1/q", "x**2"), "asymptotic_cov:ii", "not identifiable"),
        (sw.Wiener("1", "x"), "asymptotic_cov:pem", "no parameters"),
        (sw.Wiener("a + 1/q", "x + a*x**3"), "asymptotic_cov:pem", "a is in both"),
        (CUBE, "asymptotic_cov:oe", "biased limit"),
        (CUBE, "asymptotic_cov:best", "no method 'best'"),
        (CUBE, "asymptotic_bias:oe:99", "limit of 8"),
        (CUBE, "asymptotic_bias:oe:two", "order must be"),
        (sw.Wiener("a", "x", e=sw.Gaussian(filter="1 + 1/q")), "asymptotic_cov:pem", "white"),
        (sw.Wiener("a", "sat(x, 1)"), "asymptotic_bias", "kink"),
        (
            sw.Wiener(" + ".join(f"b{k}/q^{k}" for k in range(9)), "x"),
            "asymptotic_cov:pem",
            "limit",
        ),
    ],
)
def test_a_form_that_does_not_exist_says_why(model, name, reason):
    with pytest.raises(sw.SymwienerError, match=reason):
        sw.derive(model, sw.Gaussian()).form(name)


def test_the_2018_example_has_a_constant_input():
    forms = sw.derive(sw.Wiener("theta", "x**2/2", var_v=1, var_e=1), sw.Gaussian(0, mean=1))
    gamma, fim = sp.Rational(101, 45), sp.Rational(18, 25)
    assert forms.asymptotic_cov("qml")[0].subs(theta, 1) == gamma / fim


def test_a_bound_that_is_too_sharp_is_refused():
    forms = sw.derive(sw.Wiener("b + 1/q", "exp(x)", var_v=0.1, var_e=0.1), sw.Gaussian(1))
    with pytest.raises(sw.SymwienerError, match="too sharp"):
        forms.lambdify("asymptotic_cov", "ml")(b=60)


@pytest.mark.parametrize("name", ["asymptotic_cov:pem", "asymptotic_cov:qml", "asymptotic_bias"])
@pytest.mark.parametrize("dynamics", ["a*b/(q - c)", "a + b + c/q"])
def test_redundant_parameters_have_no_numerical_accuracy(dynamics, name):
    with pytest.raises(sw.SymwienerError, match="not identifiable"):
        sw.derive(sw.Wiener(dynamics, "tanh(x)"), sw.Uniform(1)).form(name)


def test_a_covariance_is_not_rounding_where_the_slope_loses_rank():
    """A relay with no v hides the gain, and a pole is hidden where its gain is zero."""
    relay = sw.derive(sw.Wiener("a + b/q", "sign(x)", var_v=0, var_e=0.1), sw.Gaussian(1))
    with pytest.raises(sw.SymwienerError, match="not identifiable"):
        relay.lambdify("asymptotic_cov", "ii")(a=0.5, b=1)
    pole = sw.derive(sw.Wiener("b/(q - a)", "tanh(x)", var_v=0.1, var_e=0.1), sw.Gaussian(1))
    hidden, found = pole.lambdify("asymptotic_cov", "pem")(a=0.5, b=[0, 1e-6])
    assert np.isnan(hidden).all() and (np.linalg.eigvalsh(found) > 0).all()
