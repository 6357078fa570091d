import math
import tracemalloc

import numpy as np
import pytest
from scipy.special import ndtr

from symwiener.numeric.quadrature.ladders import integrate, integrate_normal, sum_integers


def density(w):
    return np.exp(-w * w / 2) / math.sqrt(2 * math.pi)


def gaussian(f, *arguments, lower=-np.inf, upper=np.inf):
    return integrate(lambda w, *a: (f(w, *a) * density(w),), lower, upper, *arguments)[0]


def test_integrands_share_nodes_and_arguments_broadcast():
    rates, scales = np.array([[0.0], [3.0], [20.0]]), np.array([1.0, 2.0])

    def integrands(w, rate, scale):
        return scale * np.exp(rate * w - w * w / 2), np.cos(scale * w) * density(w)

    growth, wave = integrate(integrands, -np.inf, np.inf, rates, scales)
    assert growth == pytest.approx(
        scales * math.sqrt(2 * math.pi) * np.exp(rates**2 / 2), rel=1e-12
    )
    assert wave == pytest.approx(np.tile(np.exp(-(scales**2) / 2), (3, 1)), rel=1e-12)


def test_finds_a_hidden_step_anywhere():
    edges = np.array([-3, -1e-4, 1e-4, 0.77, 9.4999, 12])
    found = gaussian(lambda w, edge: 1.0 * (w > edge), edges)
    assert found == pytest.approx(ndtr(-edges), rel=1e-9, abs=0)


def test_shared_nodes_pass_over_no_kink():
    edges = 0.175 * np.array([-7, 0.5, 1, 2.3, 3, 30, 100])  # on nodes, midway, and past them all
    (found,) = integrate_normal(lambda w, edge: (np.maximum(w - edge, 0) * density(w),), edges)
    assert found == pytest.approx(density(edges) - edges * ndtr(-edges), rel=1e-9, abs=0)


def test_far_and_empty_intervals():
    lower, upper = np.array([30, -np.inf, -1e9, 2]), np.array([np.inf, -20, 1e9, 2])
    found = gaussian(np.ones_like, lower=lower, upper=upper)
    assert found == pytest.approx([ndtr(-30), ndtr(-20), 1, 0], rel=1e-12, abs=0)


def test_rounding_noise_is_not_chased():
    sizes = []

    def noisy(w):
        sizes.append(w.size)
        return ((1 + 1e-9 * w) - 1) ** 2

    assert gaussian(noisy) == pytest.approx(1e-18, rel=1e-6, abs=0)
    assert sum(sizes) < 5000


def test_memory_does_not_grow_with_the_nodes():
    shifts = np.linspace(0, 1, 20_000)
    tracemalloc.start()
    found = gaussian(lambda w, shift: (w + shift) ** 2, shifts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == pytest.approx(1 + shifts**2)
    assert peak < 4e6  # one array over all the nodes would take 16 MB


@pytest.mark.parametrize("width", [0.1, 3, 5000])
def test_sums_against_every_term(width):
    def terms(j, cut):
        return (np.exp(-((j / width) ** 2)) * np.minimum(j, cut) ** 2,)

    cuts = np.array([0.7, 1.3]) * width
    expected = terms(np.arange(-50_000.0, 50_000), cuts[:, None])[0].sum(axis=1)
    assert sum_integers(terms, cuts)[0] == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("zero", [3, 4, 11, 12])
def test_a_term_that_is_zero_does_not_end_a_sum(zero):
    def terms(j):
        return ((j >= 0) * (j - zero) * np.exp(-((j / 9) ** 2)),)

    assert sum_integers(terms)[0] == pytest.approx(terms(np.arange(100.0))[0].sum())
