import numpy as np
import pytest
from scipy.optimize import lsq_linear

from symwiener.numeric.filtering import is_stable
from symwiener.numeric.sandwich import measured_bread
from symwiener.numeric.solver import Evaluation, minimise


def squares(errors, jacobian):
    def objective(point):
        e, j = errors(point), jacobian(point)
        return Evaluation(e @ e / 2, -j.T @ e, j.T @ j, 1e-8)

    return objective


def test_a_curved_valley():
    objective = squares(
        lambda p: np.array([10 * (p[1] - p[0] ** 2), 1 - p[0]]),
        lambda p: np.array([[-20 * p[0], 10], [-1, 0]]),
    )
    found = minimise(objective, np.array([-1.2, 1]))
    assert found.converged and found.point == pytest.approx([1, 1], abs=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_bounds_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    design, target = rng.standard_normal((12, 5)) + 1, 3 * rng.standard_normal(12)
    bounds = np.full(5, -0.3), np.full(5, 0.5)
    found = minimise(squares(lambda p: design @ p - target, lambda p: design), np.zeros(5), bounds)
    assert found.point == pytest.approx(lsq_linear(design, target, bounds, "bvls").x, abs=1e-5)


def test_an_optimum_outside_the_domain_is_a_failure():
    objective = squares(lambda p: p - 2, lambda p: np.eye(1))
    found = minimise(lambda p: objective(p) if p[0] < 1 else None, np.zeros(1))
    assert not found.converged and found.point[0] < 1
    assert minimise(lambda p: None, np.zeros(1)) is None


def test_stability_agrees_with_the_roots():
    for tail in np.random.default_rng(0).uniform(-1, 1, (300, 4)):
        denominator = np.r_[1, tail]
        assert is_stable(denominator) == (np.abs(np.roots(denominator)).max() < 1)


def test_measured_bread_replaces_a_wrong_one():
    true = np.array([[4e8, 1e4], [3e4, 2.0]])
    found = measured_bread(lambda p: -true @ p, np.zeros(2), np.diag([1e8, 1.0]))
    assert found == pytest.approx(true)


def test_a_rival_on_a_plateau_is_not_tried_far_away():
    tried = []

    def errors(point):
        tried.append(abs(point[0]))
        return np.tanh(point) - 0.5

    objective = squares(errors, lambda point: np.diag(1 / np.cosh(point.clip(-99, 99)) ** 2))
    best = minimise(objective, np.zeros(1))
    minimise(objective, np.array([8.0]), beat=best)
    assert max(tried) < 1e3
