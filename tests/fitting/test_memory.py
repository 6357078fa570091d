"""Fits, bounds and forecasts under noise with memory."""

import json

import numpy as np
import pytest
from filter_reference import covariance, gaussian_log
from scipy import optimize, signal

import symwiener as sw

POLE = sw.Gaussian(filter="1/(1 - c/q)")
INPUT = sw.Gaussian(var=1 / 3)
AT = {"theta": 0.5, "c": 0.8, "sigma_v": 0.072**0.5, "sigma_e": 0.1}


def plant(sensor):
    return sw.Wiener("theta + q**-1", sensor, v=POLE)


def deviates(fit, at):
    return np.array([(fit.params[name] - at[name]) / fit.stderr[name] for name in fit.params])


@pytest.fixture(scope="module")
def saturated():
    u, y = sw.simulate(plant("sat(x, 0.7)"), AT, input=INPUT, n=2000, rng=0)
    return sw.fit(plant("sat(x, 0.7)"), u, y), u, y


@pytest.mark.parametrize("c", [-0.8, 0.8])
@pytest.mark.parametrize("sensor", ["x**3", "x**2", "sign(x)"])
def test_a_pole_is_estimated_with_its_sign_and_its_variance(sensor, c):
    model, at = plant(sensor), AT | {"c": c}
    fit = sw.fit(model, *sw.simulate(model, at, input=INPUT, rng=2))
    assert np.abs(deviates(fit, at)).max() < 3.5 and fit.stderr["c"] < 0.07
    assert not fit.faults and not any(check.rejects for check in fit.diagnosis.checks)


def test_a_linear_sensor_gives_the_maximum_of_the_gaussian_likelihood():
    model = sw.Wiener("b", "x", var_v=0, e=sw.Gaussian("s", filter="(1 + d/q)/(1 - c/q)"))
    u, y = sw.simulate(model, {"b": 1, "c": 0.6, "d": 0.3, "s": 0.1}, input=INPUT, n=120, rng=0)
    fit = sw.fit(model, u, y)

    def cost(p):
        return -gaussian_log(covariance([1, p[2]], [1, -p[1]], p[3], 120), y - p[0] * u).sum()

    limits = [(0, 2), (0, 0.9), (-0.9, 0.9), (0.01, 1)]
    best = optimize.minimize(cost, [1, 0.6, 0.3, 0.1], bounds=limits)
    assert np.abs(deviates(fit, dict(zip("bcds", best.x, strict=True)))).max() < 0.03
    assert fit.diagnosis.loglik == pytest.approx(-best.fun, abs=1e-3)


@pytest.mark.parametrize(
    ("sensor", "c", "var_e", "bound"),
    [("x**2", 0.95, 0.01, 0.0087), ("sign(x)", 0.8, 0.05, 0.0317)],
)
def test_accuracy_is_the_true_bound(sensor, c, var_e, bound):
    v = sw.Gaussian(0.2 * (1 - c * c), filter=f"1/(1 - {c}/q)")
    model = sw.Wiener("theta + q**-1", sensor, v=v, var_e=var_e)
    found = sw.accuracy(model, {"theta": 0.5}, input=INPUT, n=1000)
    assert found.stderr["theta"] == pytest.approx(bound, rel=0.03)


def test_the_bound_on_a_level_counts_the_first_sample():
    model = sw.Wiener("0", "x + d", var_v=0, e=sw.Gaussian(0.1, filter="1/(1 - 0.9/q)"))
    information = np.linalg.inv(covariance([1], [1, -0.9], 0.1, 20)).sum()
    found = sw.accuracy(model, {"d": 1}, input=INPUT, n=20)
    assert found.stderr["d"] == pytest.approx(information**-0.5, rel=0.03)


def test_a_design_uses_the_bound():
    """An input that alternates is far from a slow noise in frequency, and so says the most."""
    model = sw.Wiener("b", "x", var_v=0, e=sw.Gaussian(0.1, filter="1/(1 - 0.9/q)"))
    law = sw.Gaussian(var="1 - r**2", filter="1/(1 - r/q)")
    found = sw.design(model, {"b": 1}, input=law, over={"r": (-0.8, 0.8)}, n=1000)
    assert found.values["r"] == pytest.approx(-0.8, abs=0.02)
    bound = (0.1 / (1000 * (1.81 + 1.8 * 0.8))) ** 0.5
    assert found.accuracy.stderr["b"] == pytest.approx(bound, rel=0.03)


def test_standard_errors_match_the_spread():
    model = plant("sat(x, 0.7)")
    study = sw.monte_carlo(model, AT, input=INPUT, n=300, runs=50, rng=0, workers=1)["ml"]
    for name in ("theta", "c"):
        assert 0.75 < study.std[name] / study.predicted.stderr[name] < 1.3
        assert study.coverage[name] > 0.85


def test_many_short_experiments_in_motion_leave_no_bias():
    model = sw.Wiener("b/(q - a)", "x + x**3/4", v=POLE, var_e=0.01)
    at = {"a": 0.7, "b": 0.6, "c": 0.6, "sigma_v": 0.15}
    u, y = (
        one.reshape(100, -1)[:, :12] for one in sw.simulate(model, at, input=INPUT, n=4000, rng=0)
    )
    fit = sw.fit(model, list(u), list(y), initial="unknown")
    assert np.abs(deviates(fit, at)).max() < 3 and fit.stderr["c"] < 0.08
    assert not any(check.rejects for check in fit.diagnosis.checks)


def test_closed_loop_data_give_consistent_estimates():
    rng, n = np.random.default_rng(0), 3000
    v = signal.lfilter([1], [1, -0.8], rng.normal(0, 0.2, n))
    r, e, u, y, m = rng.normal(0, 0.3, n), rng.normal(0, 0.05, n), np.zeros(n), np.zeros(n), 0
    for t in range(n):
        y[t] = np.tanh(m + v[t]) + e[t]
        u[t] = r[t] - 0.8 * y[t]
        m = 0.6 * m + 0.5 * u[t]
    fit = sw.fit(sw.Wiener("b/(q - a)", "tanh(x)", v=POLE), u, y)
    at = {"a": 0.6, "b": 0.5, "c": 0.8, "sigma_v": 0.2, "sigma_e": 0.05}
    assert np.abs(deviates(fit, at)).max() < 3 and fit.stderr["b"] < 0.03 and not fit.faults


def test_a_model_with_no_input():
    model = sw.Wiener("0", "x + k*x^3", v=POLE)
    at = {"k": 0.5, "c": 0.9, "sigma_v": 0.3, "sigma_e": 0.1}
    _, y = sw.simulate(model, at, input=np.zeros(2000), rng=0)
    fit = sw.fit(model, None, y)
    assert np.abs(deviates(fit, at)).max() < 3 and fit.stderr["k"] < 0.2 and not fit.faults
    assert np.var(y - fit.predict(None, y=y)) < 0.5 * y.var()
    with pytest.raises(sw.SymwienerError, match="the model has an input"):
        sw.fit(plant("x"), None, y)


def test_a_drift():
    model = sw.Wiener("b/q", "x + x**3/10", v=sw.Gaussian(filter="1/(1 - 1/q)"))
    at = {"b": 1, "sigma_v": 0.05, "sigma_e": 0.1}
    u, y = sw.simulate(model, at, input=INPUT, rng=0)
    fit = sw.fit(model, u, y)
    assert np.abs(deviates(fit, at)).max() < 3 and fit.stderr["b"] < 0.01 and not fit.faults
    lower, upper = fit.predict_interval(np.zeros(100))
    assert (upper - lower)[-1] > 3 * (upper - lower)[0]
    linear, times = sw.Wiener("1", "x", v=model.v, var_e=0.01), np.arange(1, 31)
    cov = 0.05**2 * np.minimum.outer(times, times) + 0.01 * np.eye(30)
    found = sw.loglik(linear, {"sigma_v": 0.05}, u[:30], y[:30])
    np.testing.assert_allclose(found, gaussian_log(cov, (y - u)[:30]))
    with pytest.raises(sw.SymwienerError, match="drifts"):
        sw.fit(model, u, y, method="pem")


@pytest.mark.parametrize("sensor", ["x", "x + x**3/10"])
def test_a_forecast_from_the_tail_of_a_drifting_record_covers(sensor):
    model = sw.Wiener("b/q", sensor, v=sw.Gaussian(filter="1/(1 - 1/q)"))
    at, covered = {"b": 1, "sigma_v": 0.03, "sigma_e": 0.2}, []
    fit = sw.fit(model, *sw.simulate(model, at, input=INPUT, rng=0))
    for seed in range(1, 41):
        u, y = (one[-30:] for one in sw.simulate(model, at, input=INPUT, n=3000, rng=seed))
        lower, upper = fit.predict_interval(u, 0.9, y0=y[:10])
        covered.append(((lower < y) & (y < upper))[10:])
    assert np.mean(covered) == pytest.approx(0.9, abs=0.05)


def test_a_noise_pole_near_one_is_said_to_be_a_possible_drift():
    model = sw.Wiener("b/q", "x + d", var_v=0, e=POLE)
    for c, is_slow in (0.998, True), (0.9, False):
        at = {"b": 1, "c": c, "d": 0, "sigma_e": 0.1}
        fit = sw.fit(model, *sw.simulate(model, at, input=INPUT, n=500, rng=0))
        assert any("1/(1 - 1/q)" in note for note in fit.notes) == is_slow


def test_feedback_asks_for_what_the_fit_lacks():
    rng, (u, y), v = np.random.default_rng(0), np.zeros((2, 1000)), 0.0
    for t in range(1000):
        v = 0.9 * v + rng.normal(0, 0.3)
        y[t] = 0.5 * u[t - 1] + v
        u[t] = rng.normal(0, 0.3) - 0.8 * y[t]
    for noise, method, need in [
        (sw.Gaussian(), "ml", "a noise model"),
        (POLE, "pem", "method 'ml'"),
        (sw.Gaussian(filter="1 + 0.1/q"), "ml", "a noise filter that leaves them white"),
    ]:
        with pytest.warns(sw.FitWarning):
            fit = sw.fit(sw.Wiener("b/q", "x", var_v=0, e=noise), u, y, method=method)
        assert f"The fit needs {need}," in " ".join(fit.faults)


def test_the_residuals_are_the_errors_of_the_one_step_forecast(saturated):
    fit, u, y = saturated
    np.testing.assert_allclose(fit.residuals[30:], (y - fit.predict(u, y=y))[30:], atol=1e-4)
    assert abs(np.corrcoef(fit.residuals[1:], fit.residuals[:-1])[0, 1]) < 0.06


def test_forecasts_cover_and_fade_to_the_simulation(saturated):
    fit, u, y = saturated
    for horizon in (1, 3):
        lower, upper = fit.predict_interval(u, 0.9, y=y, horizon=horizon)
        assert np.mean((lower < y) & (y < upper)) == pytest.approx(0.9, abs=0.025)
    np.testing.assert_allclose(fit.predict(u, [], y=y, horizon=60), fit.predict(u), atol=1e-4)
    carried = fit.predict(u[:50], y0=y[:20])
    assert carried[20] == pytest.approx(fit.predict(u, y=y)[20], abs=1e-3)
    with pytest.raises(sw.SymwienerError, match="Give y="):
        fit.predict(u, horizon=2)


def test_the_smoother_recovers_z_from_behind_the_rails(saturated):
    fit, u, _ = saturated
    rng = np.random.default_rng(5)
    z = signal.lfilter([0.5, 1], 1, u) + signal.lfilter(
        [1], [1, -0.8], rng.normal(0, 0.268, len(u))
    )
    y = z.clip(-0.7, 0.7) + rng.normal(0, 0.1, len(u))
    found = fit.filter(u, y), fit.smooth(u, y)
    for one in found:
        assert np.std((z - one.mean) / one.std) == pytest.approx(1, abs=0.08)
    assert np.std(z - found[1].mean) < 0.95 * np.std(z - found[0].mean)


def test_a_white_model_is_told_what_to_type(saturated):
    _, u, y = saturated
    text = str(sw.fit(sw.Wiener("theta + q**-1", "sat(x, 0.7)"), u, y))
    assert eval(text[text.rindex("sw.Wiener") :]) == plant("sat(x, 0.7)")


def test_a_moment_method_says_that_it_cannot_see_a_sign(saturated):
    fit, u, y = saturated
    model = fit.model.subs(sigma_v=AT["sigma_v"])
    assert "sign of a pole" in " ".join(sw.fit(model, u, y, method="qml").notes)


def test_a_study_of_the_marginal_likelihood_is_not_continued(tmp_path):
    model = sw.Wiener("b", "x", var_v=0, e=sw.Gaussian(0.1, filter="1/(1 - 0.5/q)"))
    path = tmp_path / "study.json"
    settings = {"input": INPUT, "n": 50, "rng": 0, "workers": 1, "output": path}
    for runs in (2, 3):
        sw.monte_carlo(model, {"b": 1}, runs=runs, **settings)
    saved = json.loads(path.read_text())
    del saved["settings"]["likelihood"]
    path.write_text(json.dumps(saved))
    with pytest.raises(sw.SymwienerError, match="each sample alone"):
        sw.monte_carlo(model, {"b": 1}, runs=4, **settings)


def test_the_true_model_passes_its_checks_in_closed_loop():
    rng, (u, y), m, v = np.random.default_rng(0), np.zeros((2, 600)), 0.0, 0.0
    for t in range(600):
        v = 0.8 * v + rng.normal(0, 0.3)
        y[t] = m + v + rng.normal(0, 0.1)
        u[t] = rng.normal(0, 0.3) - 0.8 * y[t]
        m = 0.7 * m + 0.5 * u[t]
    fit = sw.fit(sw.Wiener("b/(q - a)", "x", v=sw.Gaussian(filter="1/(1 - c/q)")), u, y)
    assert not fit.faults and not any(check.rejects for check in fit.diagnosis.checks)


def test_a_uniform_e_that_ends_at_zero_keeps_its_likelihood():
    v = sw.Gaussian(filter="1/(1 - c/q)")
    model, normal = (sw.Wiener("b/(q - a)", "x + x**3/3", v=v, e=e) for e in (sw.Uniform(), None))
    at = {"a": 0.7, "b": 0.5, "c": 0.8, "sigma_v": 0.25, "sigma_e": 1e-4}
    data = sw.simulate(model, at, input=sw.Gaussian(var=0.5), n=100, rng=0)
    assert sw.loglik(model, at, *data) == pytest.approx(sw.loglik(normal, at, *data))


def test_the_smoother_starts_at_the_operating_point():
    model = sw.Wiener("0.2/(q - 0.9)", "x + d", v=sw.Gaussian(filter="1/(1 - c/q)"), var_e=0.01)
    u, at = np.repeat([40.0, 50], [330, 170]), {"d": 300, "c": 0.7, "sigma_v": 0.1}
    u, y = (one[300:] for one in sw.simulate(model, at, input=u, rng=0))
    fit = sw.fit(model, u, y)
    assert fit.smooth(u, y).mean[:5] == pytest.approx(y[:5] - 300, abs=0.5)
    assert fit.predict(u, y=y)[:5] == pytest.approx(y[:5], abs=1)


def test_a_delay_may_outlast_the_stretches_that_choose_the_noise_filter():
    model = sw.Wiener("b*q**-90/(1 - a/q)", "x", var_v=0, e=sw.Gaussian(filter="1/(1 - c/q)"))
    truth = {"a": 0.7, "b": 1, "c": 0.8, "sigma_e": 0.1}
    fit = sw.fit(model, *sw.simulate(model, truth, input=sw.Gaussian(var=1), n=600, rng=0))
    assert all(abs(fit.params[k] - truth[k]) < 3.5 * fit.stderr[k] for k in truth)
