import numpy as np
import pytest
from examples import CUBIC, GAUSSIAN, THETA
from scipy import stats

import symwiener as sw


def test_an_array_starts_from_rest():
    model = sw.Wiener("1/(q - a)", "x**2", offset=1, var_v=0, var_e=0)
    u, y = sw.simulate(model, {"a": 0.5}, input=[1, 0, 0, 0])
    assert u.tolist() == [1, 0, 0, 0] and y.tolist() == [1, 4, 2.25, 1.5625]


def test_a_law_is_stationary_from_the_first_sample():
    model = sw.Wiener("1/(1 - 0.9/q)", "x", var_v=0, var_e=0)
    law, rng = sw.Gaussian(var=0.19, mean=1), np.random.default_rng(0)
    firsts = np.array([sw.simulate(model, input=law, n=1, rng=rng)[1][0] for _ in range(1000)])
    assert stats.kstest(firsts, stats.norm(10, 1).cdf).pvalue > 0.01


@pytest.mark.parametrize(
    ("law", "kurtosis"), [(sw.Gaussian, 0), (sw.Uniform, -1.2), (sw.Binary, -2), (sw.Laplace, 3)]
)
def test_each_law_has_its_moments(law, kurtosis):
    model = sw.Wiener("1", "x", v=law(var=0.5, mean=1), var_e=0)
    u, y = sw.simulate(model, {"sigma_u": 2}, input=law(mean=-3), n=400_000, rng=0)
    assert (u.mean(), u.var(), (y - u).mean(), (y - u).var()) == pytest.approx(
        (-3, 4, 1, 0.5), 0.02
    )
    assert stats.kurtosis(u) == pytest.approx(kurtosis, abs=0.15)


def test_a_seed_fixes_the_draw():
    draws = [sw.simulate(CUBIC, THETA, input=GAUSSIAN, rng=seed)[1] for seed in (0, 0, 1)]
    assert (draws[0] == draws[1]).all() and (draws[0] != draws[2]).all()
