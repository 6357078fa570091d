import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter

from symwiener.numeric.long_run import long_run_covariance, with_colour


@pytest.mark.parametrize(("b", "a"), [([1], [1]), ([1], [1, -0.9]), ([1, 0.5], [1, 0.6])])
@pytest.mark.parametrize("n", [20_000, 200_000])
def test_long_run_covariance_is_the_spectrum_at_zero(b, a, n):
    scores = lfilter(b, a, np.random.default_rng(0).standard_normal((400_000 // n * 2, n)))
    variances = long_run_covariance(np.split(scores, 4, 1), n).diagonal() / n
    assert variances.mean() == pytest.approx((sum(b) / sum(a)) ** 2, rel=0.08)


@pytest.mark.parametrize(("pole", "most"), [(0, 0.97), (0.95, 0.975), (0.99, 0.975)])
def test_the_mean_of_a_slow_series_is_covered(pole, most):
    rows = lfilter([1], [1, -pole], np.random.default_rng(1).standard_normal((400, 2000)))[:, 1000:]
    variances = [long_run_covariance([row[None]], 1000).item() for row in rows]
    assert 0.9 < np.mean(rows.sum(1) ** 2 < 1.96**2 * np.array(variances)) < most


def test_loadings_that_are_not_stationary_meet_the_colour_of_the_series():
    t = np.arange(4000)
    loadings = np.array([0.97**t, np.cos(t), 0.97**t + np.cos(t)])
    series = lfilter([1], [1, -0.8], np.random.default_rng(0).standard_normal(len(t)))
    exact = loadings @ toeplitz(0.8**t) @ loadings.T
    found = with_colour(loadings @ loadings.T, [(loadings, series)])
    assert found.diagonal() == pytest.approx(exact.diagonal(), rel=0.12)
