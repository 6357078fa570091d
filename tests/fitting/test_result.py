"""What a Fit offers: prediction, diagnosis, and saving."""

import json
import pickle
import warnings
from pathlib import Path

import control
import numpy as np
import pytest
from examples import CUBIC, GAUSSIAN, ONE_POLE, ONE_POLE_TRUTH, THETA, UNIT
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import dlsim, lfilter

import symwiener as sw

U, Y = sw.simulate(ONE_POLE, ONE_POLE_TRUTH, input=UNIT, n=1500, rng=0)
FIT = sw.fit(ONE_POLE, U[:1000], Y[:1000], validation=(U[1000:], Y[1000:]))
LOPSIDED = sw.fit(sw.Wiener(ONE_POLE.dynamics, ONE_POLE.sensor), U[:40], Y[:40])
SAVED = Path(__file__).parents[1] / "data" / "fit-version-1.json"


def linear_part(u):
    return lfilter([0, FIT.params["b"]], [1, -FIT.params["a"]], u)


def mean(m):
    return m + (m**3 + 3 * 0.05 * m) / 5


def test_prediction_is_the_conditional_mean_from_rest():
    assert FIT.predict(U) == pytest.approx(mean(linear_part(U)))
    first, second = FIT.predict([U[:50], U[50:70]])
    assert len(first) == 50 and second == pytest.approx(mean(linear_part(U[50:70])))


@pytest.mark.parametrize(
    ("dynamics", "sensor"),
    [("b/(q**2 - 1.7*q + 0.8)", "abs(x + 0.5)"), ("b + 1/q + 1/q**2 - 1/q**3", "x + x**3")],
)
def test_first_outputs_set_the_state(dynamics, sensor):
    model = sw.Wiener(dynamics, sensor, var_v=1e-5, var_e=1e-5)
    u, y = sw.simulate(model, {"b": 0.3}, input=sw.Gaussian(var=1, mean=0.2), n=600, rng=1)
    fit = sw.fit(model, u[:400], y[:400])
    for start in (400, 450, 500):
        tail, measured = u[start:], y[start:]
        assert np.abs(fit.predict(tail) - measured).max() > 0.3
        assert np.abs(fit.predict(tail, measured[:10]) / measured - 1)[measured > 0.5].max() < 0.05


def test_a_long_delay_outlasts_the_first_outputs():
    model = sw.Wiener("b*q**-35/(1 - 0.5/q)", "x + x**3/9", var_v=1e-3, var_e=1e-3)
    u, y = sw.simulate(model, {"b": 1}, input=UNIT, n=900, rng=0)
    fit = sw.fit(model, u[:600], y[:600], validation=(u[600:], y[600:]))
    assert fit.held_out.rmse < 1.3 * fit.diagnosis.training.rmse
    lower, upper = fit.predict_interval(u[600:], y0=y[600:610])
    assert ((lower < y[600:]) & (y[600:] < upper))[10:36].mean() > 0.9
    assert (upper - lower)[60:].mean() < 0.3


def test_a_long_model_can_be_pasted_from_the_summary():
    model = sw.Wiener(" + ".join(f"b{k}*q**-{k}" for k in range(9)), "x + x**3/5", var_v=0.05)
    summary = sw.fit(model, U, Y, method="pem").summary()
    source = summary[summary.index("sw.Wiener") : summary.index("var_v=0.05)") + 11]
    assert "\n" in source and eval(source) == model


def test_intervals_follow_the_skewed_law():
    fit = sw.fit(CUBIC, *sw.simulate(CUBIC, THETA, input=GAUSSIAN, rng=0))
    u = np.tile([1.0, 0.6], 20_000)
    y = sw.simulate(CUBIC, fit.params, input=u, rng=1)[1]
    lower, upper = fit.predict_interval(u, level=0.9)
    assert (y < lower).mean() == pytest.approx(0.05, abs=0.004)
    assert (y > upper).mean() == pytest.approx(0.05, abs=0.004)
    assert (upper - fit.predict(u) > 1.5 * (fit.predict(u) - lower))[1:].all()


def test_residuals_keep_time_across_gaps_and_experiments():
    y = np.where(np.arange(1500) % 5 == 2, np.nan, Y)
    fit = sw.fit(ONE_POLE, [U[:700], U[700:]], [y[:700], y[700:]])
    assert (fit.n, fit.missing) == (1200, 300) and "300 missing" in fit.summary()
    residuals = np.concatenate(fit.residuals)
    assert (np.isnan(residuals) == np.isnan(y)).all()
    assert np.nanmax(np.abs(residuals - (y - fit.predict(U)))[760:]) < 1e-4


def test_diagnosis_agrees_with_direct_sums():
    fit = sw.fit(CUBIC, *(data := sw.simulate(CUBIC, THETA, input=GAUSSIAN, rng=3)))
    rest = sw.fit(CUBIC, *data, initial="rest")
    loglik = sw.loglik(CUBIC, rest.params, *data).sum()
    assert rest.diagnosis.aic == pytest.approx(2 - 2 * loglik, abs=1e-2)
    assert rest.diagnosis.bic == pytest.approx(np.log(1000) - 2 * loglik, abs=1e-2)
    assert fit.diagnosis.training.n == 1000
    errors = Y[1010:] - FIT.predict(U)[1010:]
    assert FIT.held_out.rmse == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-3)
    assert "held out" in FIT.summary() and "No check rejects" in FIT.summary()


def test_missing_dynamics_are_rejected_in_words():
    fit = sw.fit(sw.Wiener("b/q + c/q**2", "x + x**3/5"), U, Y)
    failed = {check.name for check in fit.diagnosis.checks if check.rejects}
    assert failed >= {"whiteness", "input correlation"}
    assert "The data reject this model" in fit.summary()


def test_dynamics_go_back_to_scipy_and_control():
    assert dlsim(FIT.to_scipy(), U)[1].ravel() == pytest.approx(linear_part(U))
    system = FIT.to_control(dt=0.02)
    assert system.dt == 0.02
    assert control.forced_response(system, U=U).outputs == pytest.approx(linear_part(U))


def test_summary_fits_a_terminal():
    assert max(map(len, FIT.summary().splitlines())) <= 80


def test_saved_fit_predicts_identically(tmp_path):
    FIT.save(tmp_path / "fit.json")
    for copy in (sw.load(tmp_path / "fit.json"), pickle.loads(pickle.dumps(FIT))):
        assert copy.to_dict() == FIT.to_dict() and copy.summary() == FIT.summary()
        assert (copy.predict(U, Y[:5]) == FIT.predict(U, Y[:5])).all()
        assert np.array_equal(copy.predict_interval(U), FIT.predict_interval(U))
    with pytest.raises(sw.SymwienerError, match="holds no data"):
        _ = sw.load(tmp_path / "fit.json").residuals


def test_an_infinite_error_survives_saving(tmp_path):
    with pytest.warns(sw.FitWarning):
        fit = sw.fit(sw.Wiener("b/(q - a)", "x"), U, linear_part(U) + np.sin(np.arange(1500) ** 2))
    fit.save(tmp_path / "fit.json")
    json.loads((tmp_path / "fit.json").read_text(), parse_constant=pytest.fail)
    assert sw.load(tmp_path / "fit.json").stderr == fit.stderr


def test_format_version_1_opens_whole():
    """The file is never regenerated: it stands for what users have saved."""
    fit, stored = sw.load(SAVED), json.loads(SAVED.read_text())
    assert stored["version"] == 1 and fit.model == ONE_POLE
    assert fit.params == stored["params"] and fit.stderr == stored["stderr"]
    assert fit.bounds == {"a": (0, np.inf)}
    assert fit.held_out.n == 490 and len(fit.diagnosis.checks) == 3
    assert [candidate.score for candidate in fit.candidates] == [1.5]
    assert fit.predict([1, 0]) == pytest.approx([0, mean(stored["params"]["b"])])


def test_a_version_1_fit_keeps_its_intervals(tmp_path):
    """The ends are those that version 0.2.0 printed for this file."""
    fit = sw.load(SAVED.with_name("fit-version-1-faint-noise.json"))
    fit.save(tmp_path / "again.json")
    for one in (fit, sw.load(tmp_path / "again.json")):
        assert one.conf_int()["theta"] == pytest.approx((0.48678940599, 0.50992169553))
        assert one.conf_int()["sigma_v"] == pytest.approx((0.02160538298, 0.05446426644))
        assert one.conf_int(0.68)["sigma_v"] == pytest.approx((0.03293514720, 0.04742854273))
        assert one.conf_int(0.77)["sigma_v"] == pytest.approx((0.03143472957, 0.04892896035))


def test_an_open_interval_survives_saving(tmp_path):
    model = sw.Wiener("b/(q - a)", "sat(x, c)", var_v=0.04, var_e=0.01)
    u, y = sw.simulate(model, {"a": 0.5, "b": 0.6, "c": 5}, input=UNIT, n=300, rng=0)
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        fit = sw.fit(model, u, y)
    fit.save(tmp_path / "fit.json")
    again = sw.load(tmp_path / "fit.json")
    assert 1 < fit.conf_int()["c"][0] < fit.conf_int()["c"][1] == np.inf
    assert all(again.conf_int(level) == fit.conf_int(level) for level in (0.5, 0.95, 0.9999))


def test_a_fit_replaces_only_a_fit(tmp_path):
    (data := tmp_path / "run1.csv").write_text("u,y\n1,2\n")
    with pytest.raises(sw.SymwienerError, match="not a saved fit"):
        FIT.save(data)
    assert data.read_text() == "u,y\n1,2\n"
    for before in ("", SAVED.read_text()):
        data.write_text(before)
        FIT.save(data)
        assert sw.load(data).params == FIT.params


def test_tiny_taps_reach_scipy():
    model = sw.Wiener("(b1/q + b2/q**2)/(1 - a/q)", "x", var_v=0, var_e=0)
    truth = {"a": 0.6, "b1": 8e-16, "b2": 5e-16}
    fit = sw.fit(model, *sw.simulate(model, truth, input=sw.Gaussian(var=1e12), n=40, rng=0))
    assert fit.to_scipy().num == pytest.approx([8e-16, 5e-16], rel=1e-6, abs=0)


def test_poles_that_a_polynomial_cannot_hold_go_back_as_a_state_space():
    model = sw.Wiener("b*(1 + 1/q)/(1 - 0.5/q)^20/(q - 0.99)", "x", var_v=0, var_e=1)
    fit = sw.fit(model, *sw.simulate(model, {"b": 1e-7}, input=UNIT, rng=0), method="pem")
    assert dlsim(fit.to_scipy(), U)[1].ravel() == pytest.approx(fit.predict(U), abs=1e-8)
    assert fit.to_control().dcgain() == pytest.approx(fit.params["b"] * 2**21 * 100, rel=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "Upgrade"),
        ({"format": "other"}, "not written by"),
        ({"params": {"a": 2, "b": 1}}, "unstable"),
        ({"model": ONE_POLE.to_dict() | {"sensor": "__import__('os').getcwd()"}}, "sensor"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, change, cause):
    (tmp_path / "fit.json").write_text(json.dumps(FIT.to_dict() | change))
    with pytest.raises(sw.SymwienerError, match=cause):
        sw.load(tmp_path / "fit.json")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.data(), JSON)
def test_any_damage_gives_a_fit_or_our_error(tmp_path_factory, data, value):
    document = node = (
        json.loads(SAVED.read_text()) if data.draw(st.booleans()) else LOPSIDED.to_dict()
    )
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.booleans())):
            break
        node = node[key]
    node[key] = value
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(document))
    try:
        fit = sw.load(path)
        assert fit.summary() and fit.predict(U[:20], Y[:3]).shape == (20,)
    except sw.SymwienerError:
        pass
