"""The Fisher information and the quantiles of y given m."""

import numpy as np
import pytest
from scipy import stats

from symwiener.errors import SymwienerError
from symwiener.model.laws import Binary, Gaussian, Laplace, Uniform
from symwiener.model.wiener import Wiener
from symwiener.system.density import density

NO_PARAMETERS = np.empty(0)


@pytest.mark.parametrize(
    ("sensor", "bounds"),
    [("x**2/2", [0.0143, 0.0228, 0.0330, 0.0486]), ("x**3/3", [0.0140, 0.0219, 0.0304, 0.0411])],
)
def test_the_bounds_of_the_2018_example(sensor, bounds):
    p = density(Wiener("1", sensor, var_v="s", var_e="s"))
    found = [p.information(np.array([s]), np.ones(1))[0, 0, 0] for s in (0.1, 0.25, 0.5, 1)]
    assert (1000 * np.array(found)) ** -0.5 == pytest.approx(bounds, abs=5e-5)


def test_the_bound_of_the_2015_example():
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    m = nodes * np.sqrt(1.25 / 3)
    local = density(Wiener("1", "x**3", var_v=0.2, var_e=0.1)).information(NO_PARAMETERS, m)[0, 0]
    input_square = (0.4 * m) ** 2 + 0.8 / 3  # E[u(t)² | m]
    information = np.average(local * input_square, weights=weights)
    assert (1000 * information) ** -0.5 == pytest.approx(0.03081, abs=1e-5)


def test_a_linear_sensor_has_the_gaussian_information():
    a, std_v, std_e, m = 2.0, 0.5, 0.3, 1.5
    variance = (a * std_v) ** 2 + std_e**2
    d_mean, d_var = [a, m, 0, 0], [0, 2 * a * std_v**2, 2 * a * a * std_v, 2 * std_e]
    expected = np.outer(d_mean, d_mean) / variance + np.outer(d_var, d_var) / (2 * variance**2)
    found = density(Wiener("1", "a*x")).information(np.array([a, std_v, std_e]), np.array([m]))
    assert found[..., 0] == pytest.approx(expected, abs=1e-4)


def test_with_no_e_an_invertible_sensor_loses_nothing():
    found = density(Wiener("1", "x**3", var_e=0)).information(np.array([0.5]), np.array([0.2]))
    assert found[..., 0] == pytest.approx(np.diag([4, 8]), abs=1e-3)


@pytest.mark.parametrize(
    ("sensor", "v", "e"),
    [
        ("sat(x, a)", Gaussian(), Gaussian()),
        ("quantize(x, a)", Laplace(), Gaussian()),
        ("a*x**2", Uniform(), Laplace()),
        ("a*x + x**3/9", Gaussian(), Uniform()),
        ("tanh(a*x)", Binary(), Gaussian()),
    ],
)
def test_information_against_a_dense_grid_in_y(sensor, v, e):
    p, theta = density(Wiener("1", sensor, v=v, e=e)), np.array([0.8, 0.4, 0.1])
    y, step = np.linspace(-5, 5, 8001, retstep=True)
    log_p, scores = p.scores(theta, np.full(y.size, 0.5), y)
    expected = (scores * np.exp(log_p) * step) @ scores.T
    found = p.information(theta, np.array([0.5]))[..., 0]
    scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    assert found / scale == pytest.approx(expected / scale, abs=1e-4)


@pytest.mark.parametrize(
    ("sensor", "v", "e"),
    [
        ("x", Uniform(1), Uniform(1)),
        ("x", Gaussian(0), Uniform(1)),
        ("x**2 + a", Gaussian(1), Gaussian(0)),
        ("x**3 + a", Gaussian(1), Uniform(1)),
        ("sat(x, a)", Gaussian(1), Uniform(1)),
    ],
)
def test_infinite_information_is_refused(sensor, v, e):
    with pytest.raises(SymwienerError, match="infinite"):
        density(Wiener("1", sensor, v=v, e=e)).information(np.ones(1), np.zeros(1))


@pytest.mark.parametrize("probability", [0.025, 0.5, 0.975])
def test_quantiles_of_a_squared_gaussian(probability):
    m = np.random.default_rng(0).uniform(-4, 4, 5000)
    p = density(Wiener("1", "x**2", var_v=1, e=Gaussian(0, mean=3)))
    expected = 3 + stats.ncx2(1, m[:200] ** 2).ppf(probability)
    assert p.quantile(NO_PARAMETERS, m, probability)[:200] == pytest.approx(expected, abs=5e-3)


def test_quantiles_under_a_skewed_law_cover():
    rng = np.random.default_rng(0)
    m = rng.normal(size=200_000)
    y = (m + rng.laplace(0, 0.3, m.size)) ** 3 + rng.uniform(-0.3, 0.3, m.size)
    p = density(Wiener("1", "x**3", v=Laplace(0.18), e=Uniform(0.03)))
    is_below = y < p.quantile(NO_PARAMETERS, m, 0.1)
    for half in (m < 0, m > 0):
        assert is_below[half].mean() == pytest.approx(0.1, abs=0.003)


def test_an_interval_holds_the_point_mass_at_its_end():
    p, m = density(Wiener("1", "sat(x, 1)", var_v=0.1, var_e=0)), np.array([3.0])
    lower, upper = (p.quantile(NO_PARAMETERS, m, probability) for probability in (0.025, 0.975))
    assert 1 - 1e-6 < lower <= 1 <= upper < 1 + 1e-6


@pytest.mark.parametrize(("std_v", "std_e"), [(0.02, 0.5), (0.4, 0.004)])
def test_many_values_of_m_and_a_faint_noise(std_v, std_e):
    """Brute force in z and y, for a sensor with a turn, a kink and a flat stretch."""
    p, m = density(Wiener("1", "Min(x**2, 1)")), np.linspace(-2, 2, 41)
    found = p.information(np.array([std_v, std_e]), m)
    v, y = np.linspace(-7, 7, 2801), np.arange(-7 * std_e, 1 + 7 * std_e, std_e / 3)[:, None]
    for row in (12, 21, 29):
        e = (y - np.minimum((m[row] + std_v * v) ** 2, 1)) / std_e
        joint = np.exp(-(v * v + e * e) / 2) + 1e-200
        scores = [(joint * one).sum(1) for one in (v / std_v, (e * e - 1) / std_e)]
        expected = (np.square(scores) / joint.sum(1)).sum(1) / joint.sum()
        assert found[[0, 2], [0, 2], row] == pytest.approx(expected, rel=2e-4)


def test_known_parameters_have_no_information():
    p, theta, m = density(Wiener("1", "sat(x, a)")), np.array([0.8, 0.4, 0.1]), np.ones(1)
    expected = p.information(theta, m)
    expected[[1, 2]] = expected[:, [1, 2]] = 0
    assert p.information(theta, m, known=[0, 1]) == pytest.approx(expected, rel=1e-5)
