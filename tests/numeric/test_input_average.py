import itertools
import math

import numpy as np
import pytest
from scipy import integrate, special

from symwiener.numeric.filtered_noise import FilteredNoise
from symwiener.numeric.input_average import InputAverage


def gauss_rule(law, order=10):
    if law == "binary":
        return np.array([-1.0, 1.0]), np.array([0.5, 0.5])
    if law == "laplace":
        nodes, weights = special.roots_laguerre(order)
        return np.r_[-nodes, nodes] / math.sqrt(2), np.r_[weights, weights] / 2
    if law == "uniform":
        nodes, weights = special.roots_legendre(order)
        return math.sqrt(3) * nodes, weights / 2
    nodes, weights = special.roots_hermitenorm(order)
    return nodes, weights / weights.sum()


def tensor_points(responses, law):
    nodes, weights = gauss_rule(law)
    index = np.array(list(itertools.product(range(len(nodes)), repeat=responses.shape[1]))).T
    return responses @ nodes[index], weights[index].prod(axis=0)


def moments(h, values, weights):
    signals = np.vstack([np.ones_like(weights), values])
    return (signals * weights * h(values[0])) @ signals.T


def assert_close(found, exact, tolerance):
    scale = np.sqrt(np.outer(np.diag(exact), np.diag(exact)))
    assert np.abs((found - exact) / scale).max() < tolerance


LAWS = ["gaussian", "uniform", "binary", "laplace"]


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("taps", [1, 2, 3])
def test_heavy_tailed_polynomial_matches_a_tensor_gauss_rule(law, taps):
    responses = np.random.default_rng(taps).normal(size=(3, taps)) * [[1], [1e-6], [1e6]]

    def h(m):
        return (m + 0.3) ** 14 + 1

    values, weights = InputAverage(responses, law).points()
    assert weights.min() > 0
    assert len(np.unique(values[0])) < 1200  # each one costs a Fisher information
    assert_close(moments(h, values, weights), moments(h, *tensor_points(responses, law)), 1e-3)


@pytest.mark.parametrize(
    ("law", "density", "edge"),
    [
        ("gaussian", lambda w: math.exp(-w * w / 2) / math.sqrt(2 * math.pi), 9),
        ("uniform", lambda w: 0.5 / math.sqrt(3), math.sqrt(3)),
        ("laplace", lambda w: math.exp(-math.sqrt(2) * abs(w)) / math.sqrt(2), 25),
    ],
)
def test_kinked_function_matches_adaptive_quadrature(law, density, edge):
    def inner(w0):
        kink = np.clip(0.4 - 0.5 * w0, -edge, edge)
        return integrate.quad(lambda w1: (0.5 * w0 + w1 - 0.4) * density(w1), kink, edge)[0]

    exact = integrate.quad(lambda w: w * w * inner(w) * density(w), -edge, edge, epsabs=1e-6)[0]
    values, weights = InputAverage(np.array([[0.5, 1.0], [1.0, 0.0]]), law).points()
    found = weights @ (np.maximum(values[0] - 0.4, 0) * values[1] ** 2)
    assert found == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize("law", LAWS)
def test_long_memory_matches_the_product_of_generating_functions(law):
    taps = 0.3 * (-0.95) ** np.arange(400)
    nodes, weights = gauss_rule(law, 30)
    tilted = weights * np.exp(np.outer(taps, nodes))
    exact = tilted.sum(axis=1).prod() * (tilted[3] @ nodes**2) / tilted[3].sum()
    values, weights = InputAverage(np.array([taps, np.arange(400) == 3]), law).points()
    assert weights @ (np.exp(values[0]) * values[1] ** 2) == pytest.approx(exact, rel=1e-4)


@pytest.mark.parametrize("law", LAWS)
def test_constant_m_and_a_zero_signal(law):
    values, weights = InputAverage(np.array([[0.0, 0.0], [3.0, 4.0], [0.0, 0.0]]), law).points()
    assert not values[[0, 2]].any()
    assert weights @ values[1] ** 2 == pytest.approx(25)


@pytest.mark.parametrize("law", LAWS)
def test_signed_rule_is_exact_for_a_smooth_function_and_its_derivative(law):
    responses = np.array([[0.5, 1.0, 1e-3], [1.0, -2.0, 0.7]])
    (m, s), weights = tensor_points(responses, law)
    noise = FilteredNoise(responses[0], law, 512)
    h, rows = (noise.nodes + 0.5) ** 7, responses[1:]
    for order, exact in enumerate([(m + 0.5) ** 7, 7 * (m + 0.5) ** 6]):
        of_h = noise.averages(h)
        means = of_h.mean(order), of_h.first(rows, order), of_h.second(rows, rows, order)
        for power, found in enumerate(means):
            assert found.item() == pytest.approx(weights @ (exact * s**power), rel=1e-9)


@pytest.mark.parametrize("blur", [1e-2, 1e-4])
def test_a_step_narrower_than_a_bin_is_followed(blur):
    def step(m):
        value = np.tanh((m - 0.3) / blur)
        return value, (1 - value**2) / blur

    values, weights = InputAverage(np.array([[0.6, 0.8], [1.0, 0.0]]), "gaussian").points(step)
    density, square = np.exp(-(0.3**2) / 2) / np.sqrt(2 * np.pi), 0.64 + (0.6 * 0.3) ** 2
    found = weights @ (step(values[0])[1] * values[1]) ** 2
    assert found == pytest.approx(4 / (3 * blur) * density * square, rel=0.01)


@pytest.mark.parametrize(("pole", "taps"), [(0.3, 18), (0.8, 9), (0.7, 18), (0.95, 18)])
def test_a_narrow_step_under_a_binary_law_matches_every_pattern_of_signs(pole, taps):
    responses = np.array([pole ** np.arange(taps), np.arange(taps) == 1])
    signs = 1 - 2 * (np.arange(2**taps) >> np.arange(taps)[:, None] & 1)
    m, s = responses @ signs
    edge = np.quantile(m, 0.6, method="nearest")

    def step(m):
        value = np.tanh((m - edge) / 2e-3)
        return value, (1 - value**2) / 2e-3

    values, weights = InputAverage(responses, "binary").points(step)
    found = weights @ (step(values[0])[1] * values[1]) ** 2
    assert found == pytest.approx(np.mean((step(m)[1] * s) ** 2), rel=0.1)
