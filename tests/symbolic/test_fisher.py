"""The Fisher information of one sample, against dense grids and the 2018 example."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

import symwiener as sw
from symwiener.symbolic.normal import Phi, phi

m, sv = sp.symbols("m sigma_v")


def test_a_relay_with_no_e():
    forms = sw.derive(sw.Wiener("1", "sign(x)", var_e=0))
    assert forms.fisher == phi(m / sv) ** 2 / (sv**2 * Phi(m / sv) * Phi(-m / sv))
    assert round(forms.lambdify("fisher")(m=3, sigma_v=1), 5) == 0.01457
    assert round(forms.lambdify("fim")(m=3, sigma_v=1), 2) == 5.39


@pytest.mark.parametrize(("sensor", "s", "std"), [("x**2/2", 0.25, 0.0228), ("x**3/3", 1, 0.0411)])
def test_the_bounds_of_the_2018_example(sensor, s, std):
    information = sw.derive(sw.Wiener("1", sensor, var_v=s, var_e=s)).lambdify("fisher")(m=1)
    assert round((1000 * information) ** -0.5, 4) == std


@pytest.mark.parametrize(
    ("text", "f", "v", "e"),
    [
        ("sat(x, 1)", lambda z: z.clip(-1, 1), "norm", "norm"),
        ("quantize(x, 1)", np.round, "norm", "norm"),
        ("tanh(x)", np.tanh, "laplace", "norm"),
        ("sign(x)", np.sign, "norm", "laplace"),
    ],
)
def test_against_a_dense_grid(text, f, v, e):
    laws, scales = {"norm": sw.Gaussian, "laplace": sw.Laplace}, {"norm": 1, "laplace": 0.5**0.5}
    z, y = (np.arange(-1500, 1500) + 0.5) / 250, (np.arange(-800, 800) + 0.5) / 200
    kernel = getattr(stats, e).pdf(y[:, None] - f(z), scale=0.3 * scales[e])
    below, above = (
        kernel @ getattr(stats, v).pdf(z, at, 0.5 * scales[v]) / 250 for at in (0.596, 0.604)
    )
    expected = np.sum(((above - below) / 0.008) ** 2 / ((above + below) / 2)) / 200
    forms = sw.derive(sw.Wiener("1", text, v=laws[v](0.25), e=laws[e](0.09)))
    assert forms.lambdify("fisher")(m=0.6) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("sensor", ["x**3", "x**2", "sat(x, 1)", "quantize(x, 1)"])
def test_a_small_e_comes_near_to_none(sensor):
    small, none = (
        sw.derive(sw.Wiener("1", sensor, var_v=0.25, var_e=var_e)).lambdify("fisher")(m=1.0)
        for var_e in (1e-6, 0)
    )
    assert 0.997 * none < small < none * (1 + 1e-8)


def test_a_linear_sensor_and_a_flat_stretch():
    assert sw.derive(sw.Wiener("1", "2*x", var_v=1, var_e=3)).fisher == sp.Rational(4, 7)
    saturation = sw.derive(sw.Wiener("1", "sat(x, 1)", var_e=0)).lambdify("fisher")
    assert saturation(m=[0, 5], sigma_v=0.01) == pytest.approx([1e4, 0])


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"var_e": 0}, "monotonic or even"), ({"e": sw.Uniform()}, "continuous density")],
)
def test_it_says_why_there_is_none(options, reason):
    with pytest.raises(sw.SymwienerError, match=reason):
        sw.derive(sw.Wiener("1", "x**3 - x", **options)).form("fisher")
