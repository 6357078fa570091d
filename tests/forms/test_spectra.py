"""The output in time and frequency, against exact sums and simulation."""

import numpy as np
import pytest
import sympy as sp
from averages_reference import input_grid, random_case, v_rule
from scipy.signal import lfilter

import symwiener as sw
from symwiener.forms.names import FormName
from symwiener.studies.check.requested import compared

omega = sp.Symbol("omega")


def test_the_2015_example():
    model = sw.Wiener("1/2 + q**-1", "x**3", var_v="0.2", var_e="0.1")
    forms = sw.derive(model, sw.Gaussian("1/3"))
    lags = [round(float(forms.autocovariance(lag)), 6) for lag in (0, 1, -1, 2)]
    assert lags == [3.617569, 0.598194, 0.598194, 0]
    level, swing = sp.Poly(forms.distortion, sp.cos(omega)).all_coeffs()[::-1]
    assert (round(float(level), 6), round(float(swing), 6)) == (2.191528, 0.055556)
    assert sp.expand(forms.bla_response - sp.S("37/40 + 37/20*exp(-I*omega)")) == 0


def test_mehlers_formula():
    theta, su, sv = sp.symbols("theta sigma_u sigma_v")
    r, variance = theta * su**2, su**2 * (theta**2 + 1) + sv**2
    form = sw.derive(sw.Wiener("theta + q**-1", "x**3"), sw.Gaussian()).autocovariance(1)
    assert sp.expand(form - (3 * variance) ** 2 * r - 6**2 * r**3 / 6) == 0


@pytest.mark.parametrize("a", [0.6, -0.9])
def test_a_relay_follows_the_arcsine_law(a):
    forms = sw.derive(sw.Wiener("1/(1 - a/q)", "sign(x)", var_v=0.3, var_e=0.1), sw.Gaussian(1))
    lags = np.arange(400)
    correlation = a**lags / (1 - a**2) / (1 / (1 - a**2) + 0.3)
    assert forms.lambdify("autocovariance", 1)(a=a) == pytest.approx(
        2 / np.pi * np.arcsin(correlation[1])
    )
    rest = 2 / np.pi * (np.arcsin(correlation) - correlation)
    expected = 1.1 - 2 / np.pi * correlation[0] + 2 * rest[1:] @ np.cos(0.8 * lags[1:])
    assert forms.lambdify("distortion")(a=a, omega=0.8) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_random_models_against_quadrature(seed):
    model, law, at, taps, sensor = random_case(seed)
    size, forms = len(taps), sw.derive(model, law)
    (u, weights), (v, v_weights) = input_grid(law, 2 * size - 1, 4), v_rule(model)
    outputs = [sensor((taps @ u[lag : lag + size])[:, None] + v) for lag in range(size)]
    level = weights @ outputs[0] @ v_weights
    means = np.array([y @ v_weights - level for y in outputs])
    covariances = means @ (weights * means[0])
    covariances[0] = weights @ (outputs[0] - level) ** 2 @ v_weights + 0.2
    beta = u[:size] @ (weights * means[0]) / 0.5
    response = beta @ np.exp(-0.9j * np.arange(size))
    spectrum = 2 * covariances @ np.cos(0.9 * np.arange(size)) - covariances[0]
    found = [forms.lambdify("autocovariance", lag)(**at) for lag in range(size)]
    assert found == pytest.approx(covariances)
    assert forms.lambdify("bla_response")(omega=0.9, **at) == pytest.approx(response)
    assert forms.lambdify("distortion")(omega=0.9, **at) == pytest.approx(
        spectrum - 0.5 * abs(response) ** 2
    )


@pytest.mark.parametrize(
    ("dynamics", "sensor", "v", "law"),
    [
        (
            "1/(q - a)",
            "x + x**2/4 + x**3/9",
            sw.Laplace(0.1, filter="1 + 1/q"),
            sw.Uniform(0.3, mean=0.2),
        ),
        ("1/(q^2 - q + a)", "x + x**3/9", sw.Gaussian(0.1), sw.Gaussian(0.2, filter="1 - 0.5/q")),
        ("1/(q - a)", "sat(x, 1)", sw.Gaussian(0.1), sw.Uniform(1, filter="1 + 0.5/q")),
        ("a + 1/q", "sign(x)", sw.Gaussian(0.3), sw.Binary(1)),
    ],
)
def test_poles_and_colour_against_simulation(dynamics, sensor, v, law):
    e = sw.Gaussian(0.05, filter="1" if law.is_two_point else "1/(1 - 0.3/q)")
    forms = sw.derive(sw.Wiener(dynamics, sensor, v=v, e=e), law)
    names = ["autocovariance:0", "autocovariance:1", "bla_response", "distortion"]
    point = {"a": 0.5, "omega": 1.0}
    for name in names:
        derived, simulated = compared(forms, FormName.of(name), point, np.random.default_rng(0))
        assert np.all(np.abs(derived.value - simulated.value) < 4 * simulated.error)
        assert np.all(simulated.error < 0.03 * np.abs(derived.value).max())


@pytest.mark.parametrize(
    ("dynamics", "b", "a"),
    [("b/(q - a)", [0, 2], [1, -0.5]), ("b*q/(q^2 - q + a)", [0, 2], [1, -1, 0.5])],
)
def test_the_predictor_with_poles(dynamics, b, a):
    forms = sw.derive(sw.Wiener(dynamics, "x**3", var_v="0.1", offset=1))
    u = np.random.default_rng(0).normal(size=20)
    m = lfilter(b, a, u) + 1
    assert forms.lambdify("predictor")(u=u, a=0.5, b=2) == pytest.approx(m**3 + 0.3 * m)
    assert forms.predictor.has(sp.Sum)
