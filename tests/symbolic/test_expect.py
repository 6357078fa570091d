"""`sw.expect`, and laws that are known by their cumulants."""

import pickle
from itertools import product

import mpmath
import numpy as np
import pytest
import sympy as sp

import symwiener as sw
from symwiener.symbolic.normal import Phi, phi

a, s, m, theta, su, sv, k4 = sp.symbols("a s m theta sigma_u sigma_v k4_u")
CUBE = sw.Wiener("theta + q**-1", "x**3")


@pytest.mark.parametrize(
    ("text", "laws", "expected"),
    [
        (
            "(a*u + v)**4",
            {"u": sw.Uniform(), "v": sw.Gaussian("s**2")},
            "9*a**4*sigma_u**4/5 + 6*a**2*s**2*sigma_u**2 + 3*s**4",
        ),
        ("abs(u + 2*v)", {"u": sw.Gaussian(5), "v": sw.Gaussian(1)}, "3*sqrt(2/pi)"),
        ("x*(m + x)**2", {"x": sw.Cumulants(var=1)}, "2*m + k3_x"),
        ("w**2*exp(u)", {"w": sw.Laplace(2, mean=1), "u": sw.Binary(1)}, "3*(E + 1/E)/2"),
        ("relu(u)", {"u": sw.Uniform("1/3")}, "1/4"),
        ("u**2", {"u": sw.Gaussian(1, filter="1/(1 - a/q)")}, "1/(1 - a**2)"),
        ("u*sign(u + v)", {"u": sw.Gaussian(1), "v": sw.Gaussian(3)}, "sqrt(2/pi)/2"),
        ("Max(u, v)", {"u": sw.Gaussian(1), "v": sw.Gaussian(1)}, "1/sqrt(pi)"),
        ("cos(m)", {"v": sw.Gaussian()}, "cos(m)"),
    ],
)
def test_closed_means(text, laws, expected):
    assert sp.simplify(sw.expect(text, **laws) - sp.sympify(expected)) == 0


def test_a_polynomial_times_a_function_of_a_gaussian_sum_is_closed():
    laws = {"u": sw.Gaussian(2, mean=1), "v": sw.Gaussian("1/4", mean=-1), "w": sw.Gaussian(1)}
    form = sw.expect("u**2*(v + w)*exp(-(a*u - v + w/2)**2/8)", **laws)
    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    u, v, w = np.meshgrid(1 + 2**0.5 * nodes, nodes / 2 - 1, nodes, indexing="ij")
    values = u**2 * (v + w) * np.exp(-((0.3 * u - v + w / 2) ** 2) / 8)
    exact = values @ weights @ weights @ weights / weights.sum() ** 3
    assert not form.has(sp.Integral) and float(form.subs(a, 0.3)) == pytest.approx(exact)


def test_the_larger_of_two_gaussians_is_clarks_formula():
    form, size = (
        sw.expect("Max(u, v)", u=sw.Gaussian(mean="a"), v=sw.Gaussian()),
        sp.sqrt(su**2 + sv**2),
    )
    assert form == a * Phi(a / size) + size * phi(a / size)


@pytest.mark.parametrize("slope", [-2, 0, 0.5])
def test_a_slope_of_either_sign_is_asked_about_once(slope):
    form = sw.expect("relu(a*u + s)", u=sw.Gaussian(1))
    exact = mpmath.quad(lambda u: max(slope * u + 1, 0) * mpmath.npdf(u), [-12, -2, 0.5, 12])
    assert float(form.subs({a: slope, s: 1})) == pytest.approx(float(exact))
    assert form.count(sp.Piecewise) <= 3


def test_the_mean_of_a_matrix():
    column = sp.Matrix([1, sp.Symbol("u")])
    assert sw.expect(column * column.T, u=sw.Uniform(2, mean=1)) == sp.Matrix([[1, 1], [1, 3]])


def test_a_mean_with_no_formula_is_an_integral():
    form = sw.expect("tanh(a + u*v)", u=sw.Binary(1), v=sw.Uniform("1/3"))
    exact = mpmath.quad(lambda v: mpmath.tanh(0.5 + v), [-1, 1]) / 2
    assert float(form.subs(a, 0.5).evalf()) == pytest.approx(float(exact))


@pytest.mark.parametrize(
    ("text", "laws", "reason"),
    [
        ("__import__('os')", {}, "expression"),
        ("u", {"u": 3}, "must be a law"),
        ("u*v", {"u": sw.Gaussian("v**2"), "v": sw.Gaussian()}, "independent"),
        ("exp(2*u)", {"u": sw.Laplace(1)}, "diverges"),
        ("exp(u**2)", {"u": sw.Gaussian(1)}, "diverges"),
        ("u**900", {"u": sw.Uniform()}, "limit"),
        ("tanh(u)", {"u": sw.Cumulants()}, "no distribution"),
        ("abs(u)", {"u": sw.Uniform(filter="1 + 1/q")}, "a filtered u"),
    ],
)
def test_refusals(text, laws, reason):
    with pytest.raises(sw.SymwienerError, match=reason):
        sw.expect(text, **laws)


def test_one_bla_holds_for_every_law():
    beta = sw.derive(CUBE, sw.Cumulants()).bla
    assert (
        sp.expand(beta[0] - 3 * theta * (su**2 * (theta**2 + 1) + sv**2) - k4 * theta**3 / su**2)
        == 0
    )
    equation_16 = (3 * su**2 * theta**2 + 3 * (su**2 + sv**2)) * sp.Matrix([theta, 1])
    equation_17 = sp.Matrix(
        [
            9 * su**2 * theta**3 / 5 + 3 * (su**2 + sv**2) * theta,
            3 * su**2 * theta**2 + 3 * (3 * su**2 / 5 + sv**2),
        ]
    )
    for cumulant, printed in ((0, equation_16), (-6 * su**4 / 5, equation_17)):
        assert (beta.subs(k4, cumulant) - printed).expand().is_zero_matrix


def test_a_skewed_law_against_its_outcomes():
    """Every signal is 2 with chance 1/3 and −1 otherwise, so all means are finite sums."""
    r = sp.Symbol("r")
    series = sp.series(sp.log((sp.exp(2 * r) + 2 * sp.exp(-r)) / 3), r, 0, 13)
    law = sw.Cumulants(2, **{f"k{n}": series.coeff(r, n) * sp.factorial(n) for n in range(3, 13)})
    forms = sw.derive(sw.Wiener("theta + q**-1", "x + x**2 + x**3/2", v=law, e=law), law)
    w = np.array(list(product((2.0, -1.0), repeat=7))).T
    p, (u0, u1, u2, v0, v1, e0, e1) = np.where(w > 0, 1 / 3, 2 / 3).prod(axis=0), w
    f = np.polynomial.Polynomial([0, 1, 1, 0.5])
    y0, y1 = f(0.4 * u0 + u1 + v0) + e0, f(0.4 * u1 + u2 + v1) + e1
    y0, y1, now, before = y0 - p @ y0, y1 - p @ y1, np.array([u0, u1]), np.array([u1, u2])
    beta = now @ (p * y0) / 2
    s0, s1 = now * (y0 - beta @ now) / 2, before * (y1 - beta @ before) / 2
    error = f(0.7 + v0) + e0 - p @ f(0.7 + v0)
    slope = np.array([p @ f.deriv()(at + v0) for at in 0.4 * u0 + u1]) * u0
    residual = y0 + p @ f(0.4 * u0 + u1 + v0) - np.array([p @ f(at + v0) for at in 0.4 * u0 + u1])
    expected = {
        "third_moment": p @ error**3,
        "fourth_moment": p @ error**4,
        "bla": beta,
        "bla_cov": (s0 * p) @ (s0 + s1).T + (s1 * p) @ s0.T,
        "autocovariance:1": p @ (y0 * y1),
        "asymptotic_cov:pem-unweighted": p @ (slope * residual) ** 2 / (p @ slope**2) ** 2,
    }
    for name, value in expected.items():
        assert forms.lambdify(name)(theta=0.4, m=0.7).squeeze() == pytest.approx(value), name


def test_cumulants_are_a_law_like_the_others():
    law = sw.Cumulants(var="s**2", k3="c", mean=1)
    model = sw.Wiener("1", "x**2", v=law)
    assert model.parameters == ("s", "c", "sigma_e")
    assert sw.Wiener.from_dict(model.to_dict()) == model == pickle.loads(pickle.dumps(model))
    assert sw.derive(model.subs(c=0)).variance.free_symbols == {m, s, *sp.symbols("k4_v sigma_e")}
    with pytest.raises(sw.SymwienerError, match="no distribution"):
        model.require_specified()
    with pytest.raises(sw.SymwienerError, match="not k2"):
        sw.Cumulants(k2=1)
