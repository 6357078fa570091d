"""The state before a record."""

import numpy as np
import pytest
from examples import UNIT
from scipy.optimize import least_squares
from scipy.signal import lfilter

import symwiener as sw
from benchmarks.systems import random_system

LAG = sw.Wiener("b/(q - a)", "x", var_v=0, offset="d")


def step_test(before, state, seed=0):
    """From u = 2 to 3, with the plant `state` away from its steady value."""
    u, t = np.r_[np.full(before, 2.0), np.full(300, 3.0)], np.arange(before + 300)
    m = 1.4 + lfilter([0, 0.014], [1, -0.98], u - 2) + state * 0.98**t
    return u, 21 + m + np.random.default_rng(seed).normal(0, 0.01, len(u))


@pytest.mark.parametrize(
    ("before", "state", "initial"),
    [(1, 0, "steady"), (30, 0, "steady"), (30, -1.4, "rest"), (30, 0.3, "unknown")],
)
def test_the_data_decide_the_state(before, state, initial):
    fit = sw.fit(LAG, *step_test(before, state))
    assert fit.initial == initial and not fit.faults
    assert fit.params["b"] / (1 - fit.params["a"]) == pytest.approx(0.7, abs=0.02)
    assert fit.params == pytest.approx(
        sw.fit(LAG, *step_test(before, state), initial=initial).params, rel=1e-4
    )
    assert any(initial in note for note in fit.notes) == (initial != "unknown")


@pytest.mark.parametrize("initial", ["steady", "rest", "unknown"])
def test_each_state_gives_its_own_least_squares(initial):
    u, y = step_test(30, 0.05)

    def errors(p):
        level = u[0] * (initial == "steady")
        m = lfilter([0, p[1]], [1, -p[0]], u - level) + level * p[1] / (1 - p[0]) + p[2]
        return y - m - (p[3] * p[0] ** np.arange(len(u)) if initial == "unknown" else 0)

    fit = sw.fit(LAG, u, y, initial=initial, method="pem")
    exact = least_squares(errors, [*fit.theta[:3], 0], x_scale="jac", xtol=1e-14).x[:3]
    assert (np.abs(fit.theta[:3] - exact) < 0.05 * np.sqrt(fit.spread.cov.diagonal()[:3])).all()


def test_a_step_in_the_second_sample_counts_behind_a_delay():
    model = sw.Wiener("b*q**-15/(1 - a/q)", "x", var_v=0, offset="d")
    truth = {"a": 0.99, "b": 0.007, "d": 21, "sigma_e": 0.02}
    fit = sw.fit(model, *sw.simulate(model, truth, input=np.r_[0, np.ones(399)], rng=0))
    bound = sw.accuracy(model, truth, input=np.r_[0, np.ones(399)]).stderr
    assert fit.stderr == pytest.approx(bound, rel=0.15)
    assert all(abs(fit.params[k] - truth[k]) < 3 * bound[k] for k in truth)


@pytest.mark.parametrize("initial", ["auto", "unknown"])
def test_structures_are_compared_on_the_same_samples_in_any_units(initial):
    short, long = (sw.Wiener(g, "x", var_v=0) for g in ("b/q", "b/q + c/q**12"))
    u, y = sw.simulate(short, {"b": 1, "sigma_e": 0.3}, input=UNIT, n=300, rng=0)
    gaps = [
        np.subtract(
            *(sw.fit(model, u, unit * y, initial=initial).diagnosis.bic for model in (long, short))
        )
        for unit in (1e-6, 1, 1e6)
    ]
    assert gaps == pytest.approx([gaps[1]] * 3, abs=0.01) and 0 < gaps[1] < 10


def test_the_likelihood_integrates_an_unknown_state_out():
    """For a linear sensor the marginal law of y is normal, with the prior's covariance added."""
    model = sw.Wiener("b/(q - a)", "x", var_v=0, var_e=0.04)
    u, y = sw.simulate(model, {"a": 0.9, "b": 1}, input=UNIT, n=60, rng=0)
    fit = sw.fit(model, u, y, initial="unknown")
    training, mode = fit.training, fit.params["a"] ** np.arange(60)
    cov = 0.04 * np.eye(60) + training.problem.state_deviation(training.point) ** 2 * np.outer(
        mode, mode
    )
    errors = y - fit.predict(u)
    exact = -(errors @ np.linalg.solve(cov, errors) + np.linalg.slogdet(2 * np.pi * cov)[1]) / 2
    assert fit.diagnosis.loglik == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("method", ["ml", "qef", "pem"])
def test_thousands_of_short_experiments_leave_no_bias(method):
    model = sw.Wiener("b/(q - a)", "x + x**3/5", var_e=0.01)
    truth = {"a": 0.8, "b": 0.6, "sigma_v": 0.2}
    u, y = sw.simulate(model, truth, input=UNIT, n=20_000, rng=0)
    fit = sw.fit(model, np.split(u, 2500), np.split(y, 2500), method=method)
    assert all(abs(fit.params[k] - truth[k]) < 3 * fit.stderr[k] < 0.01 for k in truth)
    assert not fit.faults and not any(check.rejects for check in fit.diagnosis.checks)


def test_an_output_of_a_few_pulses_with_no_noise_is_exact():
    u = np.repeat([5.0, -5.0], [10, 30])
    y = lfilter([0.001, -0.001], [1, -0.006738], u)
    fit = sw.fit(sw.Wiener("(b0 + b1/q)/(1 - a/q)", "x", var_v=0), u, y)
    assert fit.theta == pytest.approx([0.006738, 0.001, -0.001, 0], abs=1e-12)
    assert fit.converged and not fit.faults and not fit.cov.any()


def test_a_log_that_begins_at_its_step_does_not_give_the_gain():
    u, y = step_test(30, 0)
    with pytest.warns(sw.FitWarning, match="b and d are not identifiable"):
        fit = sw.fit(LAG, u[30:], y[30:])
    assert fit.initial == "unknown" and any('initial="rest"' in note for note in fit.notes)


@pytest.mark.parametrize("delay", [3, 7])
def test_a_wrong_delay_is_not_taken_for_motion(delay):
    u, y = step_test(30, 0)
    fit = sw.fit(sw.Wiener(f"b/(q - a)/q**{delay}", "x", var_v=0, offset="d"), u[5:], y[:-5])
    assert fit.initial == "steady"
    assert fit.params["b"] / (1 - fit.params["a"]) == pytest.approx(0.7, rel=0.025)


@pytest.mark.parametrize("seed", [4, 15, 22])
def test_two_slow_lags_are_found_from_their_time_constants(seed):
    lags = "K*(1 - exp(-1/T1))*(1 - exp(-1/T2))/(q - exp(-1/T1))/(q - exp(-1/T2))"
    u, poles = np.r_[np.full(10, 40.0), np.full(390, 50)], np.exp([-1 / 50, -1 / 25])
    y = 380 + lfilter([0, 0, 2 * np.prod(1 - poles)], np.poly(poles), u - 40)
    y += np.random.default_rng(seed).normal(0, 0.2, 400)
    fit = sw.fit(sw.Wiener(lags, "x", offset="d", var_v=0), u, y)
    assert fit.params["K"] == pytest.approx(2, abs=0.02)
    assert sorted(fit.params[T] for T in ("T1", "T2")) == pytest.approx([25, 50], rel=0.15)


def test_of_two_states_that_both_pass_the_likelier_is_taken():
    system = random_system(8106)
    assert sw.fit(system.model, *system.simulate(1000, 8106)).initial == "rest"
