import math

import numpy as np
import pytest

from symwiener.studies.design.box_search import global_minimum


@pytest.mark.parametrize("seed", range(20))
def test_a_random_wavy_function_against_a_fine_grid(seed):
    rng = np.random.default_rng(seed)
    rates, phases = rng.uniform(0.2, 1 + seed, 4), rng.uniform(0, 7, 4)

    def wavy(x):
        return np.sin(np.multiply.outer(x, rates) + phases).sum(-1)

    found = global_minimum(lambda point: wavy(point[0]), [(-3, 7)])
    assert found.cost <= wavy(np.linspace(-3, 7, 20001)).min() + 1e-5


def test_rastrigin_in_two_variables():
    def rastrigin(point):
        return sum((x - 0.7) ** 2 - 10 * math.cos(2 * math.pi * (x - 0.7)) for x in point)

    found = global_minimum(rastrigin, [(-2, 3), (-1, 4)])
    assert found.point == pytest.approx((0.7, 0.7), abs=1e-3)
    assert not found.rivals


def test_wide_bounds_a_bound_and_a_flat_variable():
    found = global_minimum(
        lambda p: math.log(p[0] / 0.003) ** 2 - p[1], [(1e-6, 1e6), (0.1, 0.3), (0, 1)]
    )
    assert found.point[0] == pytest.approx(0.003, 2e-3)
    assert found.point[1] == 0.3
    assert found.flat == (2,)


def test_too_many_valleys_are_owned_up_to():
    assert not global_minimum(lambda p: math.sin(1e4 * p[0]) + p[0], [(0, 1)]).is_resolved


def test_a_cost_that_falls_without_end_is_not_chased():
    found = global_minimum(lambda p: math.log(1 - p[0]) if p[0] < 1 else math.inf, [(0, 1.7)])
    assert 0.998 < found.point[0] < 1 - 1e-6
    assert found.at_edge == (0,)
