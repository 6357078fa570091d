import math

import numpy as np
import pytest

import symwiener as sw
from symwiener.numeric.interpolation import interpolate


@pytest.mark.parametrize("size", [1, 2, 7, 40, 5000])
@pytest.mark.parametrize("rate", [1, 10])
def test_the_weighted_sum_is_right_from_few_values(size, rate):
    asked = []

    def information(m):
        asked.extend(m)
        scores = np.array([[np.sin(rate * m), 1 / (1 + m**2)], [np.cos(m), np.tanh(rate * m)]])
        return np.einsum("ikn,jkn->ijn", scores, scores).reshape(4, -1)

    m = np.sort(np.random.default_rng(size).standard_normal(size))
    found = interpolate(information, m, 0, tolerance=1e-4, floor=1, guide=np.ones_like).mean(1)
    assert len(asked) <= min(size, 600)
    assert found == pytest.approx(information(m).mean(1), abs=2e-5)


@pytest.mark.parametrize("input", [sw.Gaussian(1), np.random.default_rng(0).normal(size=3000)])
def test_a_gain_shared_with_the_sensor_stays_unidentifiable(input):
    model = sw.Wiener("b0 + b1*q**-1", "x + (a*x)**3/a", var_v="s**2", var_e=0.1)
    shared = sw.Wiener(model.dynamics, "a*x + (a*x)**3", var_v="s**2", var_e=0.1)
    at = {"b0": 1, "b1": 0.5, "a": 0.7, "s": 0.3}
    assert sw.accuracy(shared, at, input=input).stderr["a"] == math.inf
    assert sw.accuracy(model, at, input=input).stderr["a"] < 1


def test_no_step_of_a_sharp_quantiser_is_missed():
    model = sw.Wiener("theta", "quantize(x, 0.7)", var_v=1e-4, var_e=1e-3)
    u = np.linspace(-3, 4, 3000)
    bound, weighted = (
        sw.accuracy(model, {"theta": 1}, input=u, method=method).stderr["theta"]
        for method in ("ml", "pem")
    )
    # Each step is a relay that e cannot confuse, so the mean carries all the information.
    assert 0.85 * weighted < bound <= weighted
