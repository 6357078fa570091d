"""The plant's own figures and its local linear model, against formulas, draws and simulation."""

import math

import control
import numpy as np
import pytest
from fitted import fit_at
from numpy.testing import assert_allclose
from scipy import signal

import symwiener as sw

QUIET = {"var_v": 0, "var_e": 1}
Z = 1.959964


def figures(fit):
    return {one.name: one for one in reversed(fit.characteristics)}  # the slowest of each


def ends(one):
    return [one.low, one.high]


def test_a_first_order_plant_in_the_units_of_the_data(tmp_path):
    model = sw.Wiener("K*exp(-L*s)/(tau*s + 1)", "x + x**3", actuator="u**2", var_e=0.01)
    truth = {"K": 0.5, "L": 0.7, "tau": 3, "sigma_v": 0.2}
    u = np.repeat(np.random.default_rng(0).uniform(0.5, 1.5, 40), 10)
    y = sw.simulate(model, truth, input=u, dt=0.5, rng=0)[1]
    fit = sw.fit(model, u, y, dt=0.5, start=truth, method="qml")
    found, own, u0 = figures(fit), fit.conf_int(), u.mean()
    assert ends(found["time constant"]) == pytest.approx(own["tau"])
    assert ends(found["dead time"]) == pytest.approx(own["L"])
    draws = np.random.default_rng(0).multivariate_normal(fit.theta, fit.cov, 100_000)
    k, sigma = (draws[:, model.parameters.index(name)] for name in ("K", "sigma_v"))
    gains = 2 * u0 * k * (1 + 3 * (k * u0**2) ** 2 + 3 * sigma**2)
    assert found["gain"].estimate == pytest.approx(np.median(gains), 1e-3)
    assert found["gain"].high - found["gain"].low == pytest.approx(2 * Z * gains.std(), 0.02)
    assert fit.linearize().dcgain() == pytest.approx(found["gain"].estimate)
    assert "sensor and the actuator at u" in " ".join(fit.summary().split())
    fit.save(tmp_path / "fit.json")
    assert sw.load(tmp_path / "fit.json").characteristics == fit.characteristics


@pytest.mark.parametrize("dt", [None, 0.2])
def test_a_resonance_in_q(dt):
    model = sw.Wiener("b*q**-3/(q**2 + a1*q + a2)", "x", **QUIET)
    cov = 1e-6 * np.array([[1, -0.8, 0], [-0.8, 1, 0], [0, 0, 1]])
    fit, step = fit_at(model, {"a1": -1.6, "a2": 0.8, "b": 1}, dt, cov), dt or 1
    found = figures(fit)
    draws = np.random.default_rng(0).multivariate_normal(fit.theta, cov, 100_000)
    a1, a2 = (draws[:, model.parameters.index(name)] for name in ("a1", "a2"))
    rates = np.log(-a1 / 2 + np.sqrt(a1**2 / 4 - a2 + 0j)) / step
    for name, values in {
        "natural frequency": abs(rates),
        "damping": -rates.real / abs(rates),
    }.items():
        expected = np.quantile(values, [0.025, 0.975])
        assert ends(found[name]) == pytest.approx(expected, abs=0.02 * np.ptp(expected))
    assert found["dead time"][2:6] == (4 * step, 4 * step, 4 * step, "s" if dt else "sample")


def test_poles_that_may_be_equal_are_one_mode_whose_interval_covers():
    model, error = sw.Wiener("1/(a*s**2 + b*s + 1)", "x", **QUIET), 0.1
    hits = []
    for a, b in np.random.default_rng(0).normal([4, 4], error, (150, 2)):
        found = figures(fit_at(model, {"a": a, "b": b}, cov=error**2 * np.eye(2)))
        hits.append("damping" in found and found["damping"].low < 1 < found["damping"].high)
    assert 0.9 < np.mean(hits) < 0.99
    apart = fit_at(model, {"a": 4, "b": 5}, cov=1e-4 * np.eye(2)).characteristics
    assert [one.estimate for one in apart] == pytest.approx([1, 4, 1])


def test_three_close_poles_have_no_interval_and_a_power_is_listed_once():
    model = sw.Wiener("1/(s**3 + a*s**2 + b*s + c)/(tau*s + 1)**2", "x", **QUIET)
    fit = fit_at(model, {"a": 3, "b": 3, "c": 1.0001, "tau": 9})
    _, double, *others = fit.characteristics
    assert double.repeats == 2 and ends(double) == pytest.approx(fit.conf_int()["tau"])
    assert [ends(one) for one in others] == [[0, math.inf]] * 3
    assert "time constant (×2)" in fit.summary()


def test_only_what_moves_with_an_unidentified_parameter_is_open():
    model = sw.Wiener("b/(q - a)", "x")
    at = {"a": -0.5, "b": 3, "sigma_v": 1, "sigma_e": 1}
    variances = {"a": 1e-4, "b": 1e-4, "sigma_v": np.inf, "sigma_e": np.inf}
    found = figures(fit_at(model, at, cov=np.diag([variances[k] for k in model.parameters])))
    assert found["gain"].high - 2 == pytest.approx(Z * 0.01 * np.hypot(1 / 1.5, 3 / 1.5**2), 1e-4)
    variances["b"] = np.inf
    found = figures(fit_at(model, at, cov=np.diag([variances[k] for k in model.parameters])))
    assert ends(found["gain"]) == [-math.inf, math.inf]
    assert ends(found["pole"]) == pytest.approx([-0.5 - Z / 100, -0.5 + Z / 100])


def test_a_pole_that_may_be_one_has_no_longest_time_constant():
    fit = fit_at(sw.Wiener("1/(q - a)", "x", **QUIET), {"a": 0.99}, cov=[[0.01**2]])
    assert ends(figures(fit)["time constant"]) == pytest.approx(
        [-1 / np.log(0.99 - Z / 100), np.inf]
    )


ROOM = sw.Wiener(
    {"heater": "K*exp(-L*s)/(3*s + 1)", "out.side": "(s + 2)/(3*s + 1)", "bypass": "0.3"},
    "tanh(x)",
    actuator={"heater": "u + u**3"},
    offset=-0.2,
)
IN_Q = sw.Wiener(
    {"a": "K/q**3/(q - L)", "b": "(1 + q)/(q - L)"}, "sat(x, 1)", actuator={"b": "u**2"}
)
AT = {"K": 0.5, "L": 0.7, "sigma_v": 0.4, "sigma_e": 0.1}


@pytest.mark.parametrize(("model", "states"), [(ROOM, 3), (IN_Q, 6)], ids=["s", "q"])
def test_the_local_model_predicts_small_moves(model, states):
    fit, names = fit_at(model, AT, 0.5), model.inputs
    u0 = dict(zip(names, [0.4, 0.2, -0.1], strict=False))
    moves = np.pad(np.random.default_rng(0).standard_normal((len(names), 30)), ((0, 0), (200, 0)))
    up, down = (
        fit.predict({name: u0[name] + size * row for name, row in zip(names, moves, strict=True)})
        for size in (1e-5, -1e-5)
    )
    system = fit.linearize(u0, dt=0.5)
    assert system.dt == 0.5 and system.nstates == states  # a shared pole is there once
    assert system.input_labels == [name.replace(".", "_") for name in names]
    found = control.forced_response(system, U=moves).outputs[0]
    assert_allclose(found[200:], (up - down)[200:] / 2e-5, atol=1e-7)


def test_dead_time_in_s_is_pades_approximation():
    fit = fit_at(sw.Wiener("K*exp(-L*s)/(3*s + 1)", "5*x"), AT)
    s = 1j * np.linspace(0.1, 2 * np.pi / 0.7, 9)
    lag = 0.5 / (3 * s + 1)
    assert fit.linearize().dt == 0
    assert_allclose(fit.linearize()(s), 5 * lag * np.exp(-0.7 * s), np.radians(1.3))
    assert_allclose(fit.to_control(pade=2)(s), lag * control.tf(*control.pade(0.7, 2))(s))
    assert_allclose(signal.freqresp(fit.to_scipy(pade=0), s.imag)[1], lag)
    several = fit_at(ROOM, AT).to_control(pade=12)
    assert_allclose(several(s)[0], [lag * np.exp(-0.7 * s), (s + 2) / (3 * s + 1), 0.3 + 0 * s])
    assert fit_at(ROOM, AT).to_scipy().B.shape == (6, 3)


def test_an_integrator_is_linearised_at_its_mean_level(tmp_path):
    model = sw.Wiener("b/(q - 1)", "x**2", **QUIET)
    fit_at(model, {"b": 0.2}, 0.5, level=3.0).save(tmp_path / "fit.json")
    fit = sw.load(tmp_path / "fit.json")
    ramp = figures(fit)["ramp rate"]
    assert ramp.estimate == pytest.approx(2 * 3 * 0.2 / 0.5) and ramp.unit == "y/u per s"
    assert fit.linearize(level=1)(2.0) == pytest.approx(2 * 0.2)
    assert fit.to_control().dt == fit.to_scipy().dt == 0.5
    assert signal.dlsim(fit.to_scipy(), np.ones(4))[1].ravel() == pytest.approx([0, 0.2, 0.4, 0.6])


@pytest.mark.parametrize(
    ("model", "arguments", "cause"),
    [
        (ROOM, {"u0": 1}, "by name"),
        (ROOM, {"u0": {"hater": 1}}, "names 'hater'"),
        (ROOM, {"u0": {"heater": np.nan}}, "finite"),
        (ROOM, {"level": 1}, "integrator"),
        (ROOM, {"pade": 1.5}, "whole number"),
        (ROOM, {"dt": True}, "uneven"),
        (ROOM, {"dt": 1e-6}, "delays come to"),
        (sw.Wiener("1/q", "x", actuator="sqrt(u)"), {"u0": -1}, "not defined at u = -1"),
        (sw.Wiener("1/q", "x", actuator="sqrt(u)"), {"u0": 0}, "no finite slope"),
    ],
)
def test_refusals(model, arguments, cause):
    with pytest.raises(sw.SymwienerError, match=cause):
        fit_at(model, AT).linearize(**arguments)


def test_what_no_parameter_moves_is_shown_as_fixed():
    fit = fit_at(sw.Wiener("b*q**-3/(q - 0.5)", "x", **QUIET), {"b": 1}, 0.5)
    assert [one.is_fixed for one in fit.characteristics] == [False, True, True]
    text = " ".join(fit.summary().split())
    assert "dead time (fixed) 1.5 s" in text and "whole number of samples" in text


def test_within_a_dead_zone_the_gain_is_that_from_the_actuator():
    paths = {"a": "K/(3*s + 1)", "b": "1/(s + 1)"}
    model = sw.Wiener(paths, "5*x", actuator={"a": "deadzone(u, w)"}, **QUIET)
    fit = fit_at(model, {"K": 2, "w": 0.3}, 0.5)
    gain = figures(fit)["gain"]
    assert gain.unit == "y/h(u)" and ends(gain) == pytest.approx([10 - Z / 100, 10 + Z / 100])
    assert fit.linearize().dcgain()[0, 0] == 0
