"""Each misfit is named, and a true model is left alone."""

import warnings

import numpy as np
import pytest
from examples import UNIT
from scipy.signal import lfilter

import symwiener as sw
from benchmarks.misfits import MISFITS, TRUE, alarms

PLANT = sw.Wiener("b/(q - a)", "x + x**3/5", var_v=1e-4, var_e=1e-4)
TRUTH = {"a": 0.7, "b": 0.7}


@pytest.mark.parametrize("name", MISFITS)
def test_a_misfit_is_named(name):
    case, cause = MISFITS[name]
    assert all(cause in alarms(case, seed) for seed in range(4))


@pytest.mark.parametrize("name", TRUE)
def test_a_true_model_raises_no_alarm(name):
    assert not any(alarms(TRUE[name], seed) for seed in range(4))


def test_the_verdict_says_how_much_a_misfit_matters():
    u, y = sw.simulate(PLANT, TRUTH, input=UNIT, rng=0)
    for sensor, words in [
        ("x + x**3/4", "is slight"),
        ("x", "matters"),
        ("abs(x - 0.3)", "is gross"),
    ]:
        with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
            fit = sw.fit(
                sw.Wiener("0.65/(q - a)" if "abs" in sensor else PLANT.dynamics, sensor, var_v=0),
                u,
                y,
            )
        assert f"The data reject this model. The misfit {words}" in " ".join(fit.summary().split())


def test_a_check_that_is_waived_does_not_pass():
    model = sw.Wiener("b/q", "x", var_v=0, e=sw.Gaussian(0.01, filter="1/(1 - 0.9/q)"))
    summary = sw.fit(
        model, *sw.simulate(model, {"b": 1}, input=UNIT, rng=0), method="pem"
    ).summary()
    assert next(line for line in summary.splitlines() if "whiteness" in line).endswith(
        "not applied"
    )


def test_a_fault_is_never_followed_by_an_all_clear():
    u, y = sw.simulate(PLANT, TRUTH, input=UNIT, rng=0)
    with pytest.warns(sw.FitWarning, match="fails on the held-out data"):
        fit = sw.fit(PLANT, u, y, validation=(u, np.flip(y)))
    assert "No check rejects" not in fit.summary() and "do not use" in fit.summary()


def test_a_settled_tail_is_no_measure_of_the_misfit():
    u = np.r_[np.zeros(20), np.ones(580)]
    y = lfilter([0] * 6 + [0.5], [1, -0.975], u) + np.random.default_rng(0).normal(0, 0.2, 600)
    late = sw.Wiener("b/(q - a)/q**7", "x", var_v=0, offset="d")
    fit = sw.fit(late, u[:450], y[:450], validation=(u[450:], y[450:]))
    assert fit.held_out.explained < 0.1
    assert "The misfit is slight" in " ".join(fit.summary().split())


def test_missing_dynamics_under_a_multisine_are_not_called_feedback():
    t = np.arange(1000) / 1000
    for rng in map(np.random.default_rng, range(6)):
        u = sum(np.cos(2 * np.pi * (line * t + rng.random())) for line in range(1, 100, 3)) / 4
        y = lfilter([0, 0.05, 0.04], [1, -1.6, 0.7], u) + rng.normal(0, 0.01, 1000)
        checks = sw.fit(sw.Wiener("b/(q - a)", "x", var_v=0), u, y).diagnosis.checks
        assert {one.name for one in checks if one.rejects} == {"whiteness", "input correlation"}
