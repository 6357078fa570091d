"""What is shown, and the elementary cases that need no quadrature."""

from itertools import product

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy.special import erf

import symwiener as sw
from symwiener.forms.bla import numerical_form
from symwiener.symbolic.sums import Divergent

m, sv, se = sp.symbols("m sigma_v sigma_e")
AT = {"m": 0.6, "sigma_v": 0.3, "sigma_e": 0.2, "a": 0.8}
DENSITIES = {
    sw.Gaussian: (mpmath.npdf, 12),
    sw.Uniform: (lambda w: 1 / mpmath.sqrt(12), mpmath.sqrt(3)),
    sw.Laplace: (lambda w: mpmath.exp(-mpmath.sqrt(2) * abs(w)) / mpmath.sqrt(2), 60),
}


def written_out(display):
    """The first equation, with every later one put into it."""
    form, definitions = (
        display.equations[0].value,
        {e.label: e.value for e in display.equations[1:]},
    )
    while form.has(*definitions):
        form = form.xreplace(definitions)
    return form


@pytest.mark.parametrize("sensor", ["abs(x)", "sign(x)", "relu(x)", "sat(x, a)"])
def test_a_variance_takes_two_lines_at_most(sensor):
    forms = sw.derive(sw.Wiener("1", sensor))
    text = repr(forms.show("variance"))
    assert len(text.split("\nμ(m) =")[0].splitlines()) <= 2 and "A₁" not in text
    page = sw.export(forms, "markdown", ["mean", "variance"])
    assert page[page.index("C(m) &=") :].count(r"\cr") <= 1


def test_the_textbook_variances():
    for sensor, square in (("abs(x)", m**2 + sv**2), ("sign(x)", 1)):
        variance, mean = sw.derive(sw.Wiener("1", sensor)).show("variance").equations
        assert variance.value == square - mean.label**2 + se**2


@pytest.mark.parametrize(
    ("sensor", "v"),
    [
        ("deadzone(x, a)", sw.Gaussian(mean=0.1)),
        ("abs(x)", sw.Uniform()),
        ("exp(x)", sw.Gaussian()),
    ],
)
def test_what_is_shown_is_what_is_evaluated(sensor, v):
    forms = sw.derive(sw.Wiener("1", sensor, v=v, e=sw.Laplace(mean=1)))
    at = {key: value for key, value in AT.items() if key in ("m", *forms.symbols)} | {"m": 0.2}
    for name in ("mean", "variance", "fourth_moment", "gamma"):
        shown = written_out(forms.show(name)).xreplace(
            {sp.Symbol(k): sp.Float(x) for k, x in at.items()}
        )
        assert float(shown.evalf()) == pytest.approx(forms.lambdify(name)(**at), rel=1e-8)


@pytest.mark.parametrize(
    ("text", "law"),
    [
        ("exp(-x^2)", sw.Gaussian),
        ("x*exp(x - x^2/2) + x", sw.Gaussian),
        *product(
            ["sat(x, 0.8)", "relu(x)^2", "x*exp(x)", "exp(x/2)*sin(x)"],
            [sw.Uniform, sw.Laplace],
        ),
    ],
)
def test_elementary_cases_are_closed(text, law):
    forms, (density, reach) = sw.derive(sw.Wiener("1", text, v=law(), var_e=0)), DENSITIES[law]
    plain = text.replace("sat(x, 0.8)", "Max(-0.8, Min(x, 0.8))").replace("relu(x)", "Max(x, 0)")
    f = sp.lambdify("x", sp.sympify(plain), "mpmath")
    cuts = sorted({-reach, reach, *(w for w in (-14 / 3, -2, 0, 2 / 3, 10) if abs(w) < reach)})
    mean = mpmath.quad(lambda w: f(0.6 + 0.3 * w) * density(w), cuts)
    variance = mpmath.quad(lambda w: (f(0.6 + 0.3 * w) - mean) ** 2 * density(w), cuts)
    for name, value in (("mean", mean), ("variance", variance)):
        assert not getattr(forms, name).has(sp.Integral)
        assert forms.lambdify(name)(m=0.6, sigma_v=0.3) == pytest.approx(float(value), rel=1e-10)


def test_a_small_noise_keeps_the_digits_of_an_elementary_variance():
    forms = sw.derive(sw.Wiener("1", "exp(x)", v=sw.Uniform(), var_e=0))
    assert forms.lambdify("variance")(m=0, sigma_v=[1e-6, 0]) == pytest.approx(
        [1e-12, 0], rel=1e-8, abs=0
    )


def test_the_mean_of_erf():
    assert sw.derive(sw.Wiener("1", "erf(x)")).mean == sp.erf(m / sp.sqrt(1 + 2 * sv**2))


@pytest.mark.parametrize(("sensor", "limit"), [("abs(x)", 2), ("sign(x)", -1), ("sat(x, 1)", -1)])
@pytest.mark.parametrize("law", [sw.Gaussian, sw.Uniform])
def test_zero_noise_by_substitution_gives_the_limit(sensor, limit, law):
    forms = sw.derive(sw.Wiener("1", sensor, v=law(), var_e=0))
    for values in ([("m", -2), ("sigma_v", 0)], [("sigma_v", 0), ("m", -2)]):
        assert (forms.mean.subs(values), sp.simplify(forms.variance.subs(values))) == (limit, 0)
    assert forms.mean.xreplace({m: -2, sv: 0}) in (limit, sp.nan)


def scores_of_a_relay(taps, lags, sigma):
    """β and Σ under a binary input, from every pattern of signs that two scores can share."""
    size = len(taps)
    w = np.array(list(product((1, -1), repeat=3 * size - 2))).T
    means = [erf(taps @ w[k : k + size] / sigma / 2**0.5) for k in range(2 * size - 1)]
    phi = [w[k : k + lags] for k in range(2 * size - 1)]
    beta = phi[0] @ means[0] / w.shape[1]
    scores = [p * (mean - beta @ p) for p, mean in zip(phi, means, strict=True)]
    total = scores[size - 1] @ sum(scores).T + (phi[0] * (1.01 - means[0] ** 2)) @ phi[0].T
    return beta, total / w.shape[1]


def test_a_binary_input_gives_finite_sums():
    forms = sw.derive(sw.Wiener("a + 1/q", "sign(x)", var_v=0.09, var_e=0.01), sw.Binary(1))
    for name, value in zip(
        ("bla", "bla_cov"), scores_of_a_relay(np.array([0.6, 1]), 2, 0.3), strict=True
    ):
        assert forms.averaged.is_closed(name)
        assert forms.lambdify(name)(a=0.6).squeeze() == pytest.approx(value)


def test_the_numerical_covariance_of_a_relay_is_within_a_percent():
    model = sw.Wiener("1 + 0.5/q + 0.3/q^2 + 0.4/q^3", "sign(x)", var_v=0.0025, var_e=0.01)
    found = sw.derive(model, sw.Binary(1), 3).lambdify("bla_cov")()
    exact = scores_of_a_relay(np.array([1, 0.5, 0.3, 0.4]), 3, 0.05)[1]
    assert np.abs(found - exact).max() < 0.01 * exact.diagonal().min()


@pytest.mark.parametrize(
    ("dynamics", "law"),
    [("b/(q - a)", sw.Uniform(1)), ("(b + 1/q)/(1 - a/q)", sw.Laplace(1, mean=1))],
)
def test_the_covariance_with_one_pole_is_closed(dynamics, law):
    model = sw.Wiener(
        dynamics, "x + x**2 + x**3", var_v="0.1", e=sw.Gaussian("0.1", filter="1 + 1/q")
    )
    forms, at = sw.derive(model, law, 2), {"a": -0.6, "b": 0.5}
    assert forms.averaged.is_closed("bla_cov")
    numerical = np.array(numerical_form(model, law, "bla_cov", (2, 2)).subs(at).evalf(), float)
    assert forms.lambdify("bla_cov")(**at) == pytest.approx(numerical, rel=1e-5)


def test_a_filter_with_no_stable_inverse():
    model = sw.Wiener("1", "x**3", var_v=0)
    forms = sw.derive(model, sw.Uniform(1, filter="1 + r/q"), 3)
    assert forms.bla.subs("r", 2).has(sp.nan) and not forms.bla.subs("r", 0.5).has(sp.nan)
    with pytest.raises(sw.SymwienerError, match=r"only where r\*\*2 < 1"):
        forms.lambdify("bla")(r=2)
    # E y u(t − k) = 3 Var u · R(k) + κ₄ Σ hᵢ₊ₖ³ hᵢ, regressed on many lags.
    R = 5 * np.eye(60) + 2 * np.eye(60, k=1) + 2 * np.eye(60, k=-1)
    expected = np.linalg.solve(R, 15 * R[0] - 1.2 * np.r_[17, 8, np.zeros(58)])[:3]
    fixed = sw.derive(model, sw.Uniform(1, filter="1 + 2/q"), 3)
    assert fixed.lambdify("bla")().ravel() == pytest.approx(expected)


def test_a_bla_that_diverges_says_so():
    forms = sw.derive(sw.Wiener("b + 1/q", "exp(x)", var_v=0, var_e=1), sw.Laplace(1))
    for name, b in (("bla", 2), ("bla_jacobian", 2), ("bla_cov", 0.5)):
        with pytest.raises(Divergent, match="diverges"):
            forms.lambdify(name)(b=b)
    assert forms.lambdify("bla")(b=0.5)[0, 0] == pytest.approx(2 * 0.5 / (1 - 0.125) ** 2, rel=1e-4)


@pytest.mark.parametrize("law", [sw.Uniform(), sw.Laplace(mean=0.1), sw.Uniform("1/3")])
@pytest.mark.parametrize("sensor", ["abs(x)", "sign(x - a)", "sat(x, 1/2)"])
def test_cases_in_m_are_what_is_evaluated(sensor, law):
    forms = sw.derive(sw.Wiener("1", sensor, v=law))
    shown = written_out(forms.show("variance"))
    for level in (-2.5, -0.6, 0.05, 0.7, 1.2, 2.5):
        at = {key: AT[key] for key in forms.symbols} | {"m": level}
        assert float(shown.subs(at)) == pytest.approx(forms.lambdify("variance")(**at), rel=1e-8)


def test_the_mean_of_abs_under_uniform_noise_reads_as_in_a_table():
    (mean,) = sw.derive(sw.Wiener("1", "abs(x)", v=sw.Uniform("1/3"))).show("mean").equations
    assert [value.expand() for value, _ in mean.value.args] == [-m, m**2 / 2 + sp.S.Half, m]


def test_a_covariance_under_a_constant_input_is_written_in_the_moments():
    forms = sw.derive(sw.Wiener("theta", "sat(x, 1)"), sw.Gaussian(0, mean=2))
    lines = repr(forms.show("asymptotic_cov", "pem")).splitlines()
    assert lines[:2] == ["N Var(θ) = C(m)/(4 μ′(m)²)", "m = 2 θ"]
