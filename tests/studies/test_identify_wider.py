"""The search on records as engineers take them. Their outputs come from SciPy."""

import numpy as np
import pytest
from scipy.signal import lfilter, lsim

import symwiener as sw
from symwiener.studies.search.standings import Standings

N = 400


def steps(rng, hold=10):
    return rng.uniform(-1, 1, N // hold).repeat(hold)


def lag(u, pole=0.8):
    return lfilter([0, 1 - pole], [1, -pole], u)


def covers(fit, **truth):
    return all(abs(fit.params[k] - value) < 3.5 * fit.stderr[k] for k, value in truth.items())


def test_one_step_gives_its_gain_and_no_curve():
    u = 20 + 50.0 * (np.arange(N) >= 30)
    y = 21 + 0.7 * lfilter([0, 0, 0, 0.02], [1, -0.98], u - 20)
    fit = sw.identify(u, y + np.random.default_rng(0).normal(0, 0.1, N), workers=1)
    assert str(fit.model.sensor) == "x"
    assert fit.predict(np.full(2000, 20.0))[-1] == pytest.approx(21, abs=0.1)
    assert fit.predict(np.full(2000, 70.0))[-1] == pytest.approx(56, abs=0.2)
    assert "u from 20 to 70" in fit.summary() and "One step" in fit.summary()


def test_one_sine_is_said_to_show_one_frequency():
    u = np.sin(0.05 * np.arange(N))
    fit = sw.identify(u, lag(u) + np.random.default_rng(0).normal(0, 0.02, N), workers=1)
    assert any("only one frequency" in note for note in fit.notes)


def test_a_useless_input_is_dropped_and_an_actuator_is_found():
    rng = np.random.default_rng(1)
    u = {name: steps(rng) for name in ("valve", "fan", "spare")}
    y = lag(u["valve"].clip(-0.5, 0.6)) - 0.5 * lag(u["fan"], 0.5) + rng.normal(0, 0.01, N)
    fit = sw.identify(u, y, workers=1)
    assert fit.model.inputs == ("valve", "fan")
    assert covers(fit, u_lo_1=-0.5, u_hi_1=0.6, a1_1=-0.8, a1_2=-0.5)
    assert "as well without spare" in fit.summary()


def test_a_tank_is_an_integrator_in_seconds():
    rng, t = np.random.default_rng(2), 2.0 * np.arange(N)
    u = 10 * steps(rng)
    y = 1500 + lsim(([0.002], [8, 1, 0]), u, t, interp=False)[1] + rng.normal(0, 0.02, N)
    fit = sw.identify(50 + u, y, dt=2, workers=1)
    assert fit.model == sw.Wiener("b0/(s*(a1*s + 1))", "x", actuator="u - u0", var_v=0)
    assert covers(fit, b0=0.002, a1=8, u0=50)


@pytest.mark.parametrize("is_even", [True, False])
def test_a_dead_time_is_not_rounded_to_the_samples(is_even):
    rng = np.random.default_rng(3)
    t, u = np.cumsum(np.full(N, 0.5) if is_even else rng.uniform(0.2, 0.8, N)), steps(rng)
    responses = -2 * np.expm1(-np.maximum(t[:, None] - t - 1.7, 0) / 5)
    y = responses.dot(np.diff(u, prepend=u[0])) + 2 * u[0] + rng.normal(0, 0.02, N)
    fit = sw.identify(u, y, t=t, workers=1)
    assert fit.model == sw.Wiener("b0*exp(-L*s)/(a1*s + 1)", "x", var_v=0)
    assert covers(fit, b0=2, a1=5, L=1.7) and fit.stderr["L"] < 0.05


def test_coloured_errors_get_a_noise_model():
    rng = np.random.default_rng(4)
    u = rng.standard_normal(N)
    fit = sw.identify(u, lag(u) + lfilter([0.03], [1, -0.85], rng.standard_normal(N)), workers=1)
    assert set(fit.params) == {"a1", "b1", "sigma_e", "ar1"}
    assert covers(fit, a1=-0.8, b1=0.2, ar1=0.85, sigma_e=0.03)


@pytest.mark.filterwarnings("ignore:y moves in steps")
@pytest.mark.parametrize("seed", range(3))
def test_a_coarse_logger_is_a_quantiser_even_without_noise(seed):
    u = np.random.default_rng(seed).standard_normal(600)
    fit = sw.identify(u, np.round(2 * lfilter([0, 0.5], [1, -0.7], u)) / 2, workers=1)
    assert fit.model.sensor == sw.Wiener("1", "quantize(x, 0.5)").sensor
    assert (fit.params["a1"], fit.params["b1"]) == pytest.approx((-0.7, 0.5), abs=0.005)


@pytest.fixture(scope="module")
def clipped():
    rng = np.random.default_rng(5)
    u = rng.standard_normal(N)
    return u, lfilter([0, 0, 1], [1, -0.5], u).clip(-1, 1) + rng.normal(0, 0.05, N)


def test_a_given_sensor_leaves_the_dynamics_to_the_search(clipped):
    fit = sw.identify(*clipped, sensors=["sat(x, c)"], workers=1)
    assert fit.model.sensor == sw.Wiener("1", "sat(x, c)").sensor
    assert covers(fit, a1=-0.5, b2=1, c=1)


def test_given_dynamics_leave_the_sensor_to_the_search(clipped):
    fit = sw.identify(*clipped, dynamics="k/q/(q - p)", workers=1)
    assert covers(fit, k=1, p=0.5, lo=-1, hi=1)


def test_the_limits_on_order_and_delay_are_kept(clipped):
    fit = sw.identify(*clipped, sensors="linear", max_order=0, max_delay=2, workers=1)
    assert fit.model.dynamics == sw.Wiener("b2/q**2", "x").dynamics


def test_a_spent_budget_gives_the_best_model_so_far(clipped):
    assert "ran out of time" in sw.identify(*clipped, seconds=1e-6, workers=1).summary()


def test_ctrl_c_gives_the_best_model_so_far(clipped, monkeypatch):
    attempt = Standings._try

    def interrupted(search, descents):
        if len(search.trials) > 4:
            raise KeyboardInterrupt
        attempt(search, descents)

    monkeypatch.setattr(Standings, "_try", interrupted)
    fit = sw.identify(*clipped, workers=1)
    assert "was interrupted" in fit.summary() and fit.diagnosis.training.explained > 0.7


def test_inputs_that_move_together_are_named(clipped):
    u, y = clipped
    with pytest.warns(sw.FitWarning, match="a and b move together"):
        sw.identify({"a": u, "b": 2 * u}, y, sensors="sat", workers=1)


def test_an_input_that_only_rises_does_not_stand_in_for_a_drift():
    rng, t = np.random.default_rng(6), np.arange(N)
    u = {"heater": steps(rng), "fan": 1.0 * (t > 80) + (t > 250)}
    drift = 0.4 * (t / N) ** 2 + lfilter([0.01], [1, -0.8], rng.standard_normal(N))
    y = lag(u["heater"]) + drift
    fit = sw.identify(u, y, sensors="linear", workers=1)
    held = fit.predict({"heater": np.zeros(20 * N), "fan": np.full(20 * N, 2.0)})
    assert np.abs(held).max() < 2 * np.abs(y).max()
