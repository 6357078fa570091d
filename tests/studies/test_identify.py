import numpy as np
import pytest
from scipy.signal import lfilter

import symwiener as sw
from symwiener.system.compiled import system_of


def pasted(model):
    return eval(repr(model), {"sw": sw})


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


@pytest.fixture(scope="module")
def oven():
    """Two experiments with gaps, in raw units, behind a delay and a saturation."""
    rng = np.random.default_rng(0)

    def experiment(n):
        u = 230 + 5 * rng.standard_normal(n + 100)
        z = 80 + lfilter([0, 0, 0, 0, 0.4], [1, -0.7], u - 230) + rng.normal(0, 0.6, n + 100)
        y = z.clip(78, 83) + rng.normal(0, 0.1, n + 100)
        return u[100:], np.where(rng.random(n) < 0.2, np.nan, y[100:])

    u, y = map(list, zip(experiment(250), experiment(200), strict=True))
    return sw.identify(u, y, validation=experiment(200), workers=1), u, y


def test_the_true_structure_is_found_in_raw_units(oven):
    fit, *_ = oven
    assert fit.model == sw.Wiener("b4*q**-4/(1 + a1*q**-1)", "sat(x, lo, hi)", offset="d")
    truth = {"b4": 0.4, "a1": -0.7, "lo": 78, "hi": 83, "sigma_v": 0.6, "sigma_e": 0.1}
    for name, value in truth.items():
        assert abs(fit.params[name] - value) < 3.5 * fit.stderr[name] < 0.5 * abs(value)
    assert fit.method == "ml"
    assert fit.held_out.explained > 0.85


def test_the_candidates_are_ranked_and_saved(oven, tmp_path):
    fit, *_ = oven
    models, scores = zip(*fit.candidates, strict=True)
    assert models[0] == fit.model
    assert len(set(models)) == len(models) > 3
    assert list(scores) == sorted(scores)
    fit.save(tmp_path / "fit.json")
    assert sw.load(tmp_path / "fit.json").candidates == fit.candidates


def test_the_winner_can_be_pasted_and_fitted_again(oven):
    fit, u, y = oven
    again = sw.fit(pasted(fit.model), u, y)
    for name, value in fit.params.items():
        assert abs(again.params[name] - value) < 0.2 * fit.stderr[name]


def test_a_glitch_is_named_and_left_out():
    plant = sw.Wiener("1 + 0.5/q", "x", var_v=0, var_e=0.01)
    u, y = sw.simulate(plant, input=sw.Gaussian(var=1), n=100, rng=0)
    y[40] = 999.9
    with pytest.warns(sw.FitWarning, match=r"y\[40\] = 999.9"):
        fit = sw.identify(u, y, workers=1)
    assert fit.missing == 1 and fit.diagnosis.training.rmse < 0.12


def test_coloured_process_noise_is_modelled_as_process_noise():
    plant = sw.Wiener(
        "0.6/(q - 0.8)", "x + x**3/3", v=sw.Gaussian(var=0.02, filter="1/(1 - 0.8/q)"), var_e=1e-3
    )
    fit = sw.identify(*sw.simulate(plant, input=sw.Gaussian(var=1), n=600, rng=0), workers=1)
    u, y = sw.simulate(plant, input=sw.Gaussian(var=1), n=4000, rng=1)
    lower, upper = fit.predict_interval(u)
    is_steep = np.abs(fit.predict(u)) > 2
    assert ((lower < y) & (y < upper))[is_steep].mean() > 0.85


def test_a_rectifier_with_coloured_errors_gets_a_tame_sensor_and_no_spare_poles():
    rng = np.random.default_rng(1)

    def experiment(n, amplitude):
        u = 1 + np.repeat(rng.uniform(-amplitude, amplitude, n // 6), 6)
        z = lfilter([0, 0.1, 0.1], [1, -1.5, 0.7], u) - 1
        return u, np.hypot(z, 0.3) + 0.15 * z

    u, mean = experiment(600, 1.5)
    y = mean + lfilter([1], [1, -0.85], rng.normal(0, 0.02, len(u)))
    fit = sw.identify(u, y, workers=1)
    assert system_of(fit.model).dynamics.order == 2
    assert np.isfinite(list(fit.stderr.values())).all()
    for amplitude, tolerance in (1.5, 0.04), (2.5, 0.1):
        fresh, mean = experiment(3000, amplitude)
        assert rms(fit.predict(fresh) - mean) < tolerance
    assert "paste the model without its e" in fit.summary()
    again = sw.fit(pasted(fit.model.replace(e=sw.Gaussian())), u, y)
    assert rms((again.predict(u) - fit.predict(u))[50:]) < 0.002


def test_a_linear_plant_gets_one_noise_and_is_fitted_on_all_of_a_long_record(monkeypatch):
    monkeypatch.setattr("symwiener.studies.identify.SEARCH_SAMPLES", 400)
    model = sw.Wiener("b0 + b1*q**-1", "x", var_v=0)
    truth = {"b0": 1, "b1": -0.8, "sigma_e": 0.1}
    u, y = sw.simulate(model, truth, input=sw.Gaussian(var=1), n=20_000, rng=0)
    fit = sw.identify(u, y, workers=1)
    assert (fit.model, fit.n) == (model, 20_000)
    assert fit.params == pytest.approx(truth, abs=0.003)


def test_a_tap_that_an_excerpt_hides_is_found_on_a_longer_record(monkeypatch):
    monkeypatch.setattr("symwiener.studies.identify.SEARCH_SAMPLES", 400)
    model = sw.Wiener("b0 + b1*q**-1", "x", var_v=0)
    truth = {"b0": 1, "b1": 0.008, "sigma_e": 0.1}  # 1.6 standard errors, and then 4.5
    u, y = sw.simulate(model, truth, input=sw.Gaussian(var=1), n=3200, rng=1)
    assert len(sw.identify(u, y, workers=1).params) == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"u": np.ones(100)}, "u is constant at 1"),
        ({"y": np.zeros(100)}, "y is constant at 0"),
        ({"y": np.r_[np.arange(10.0), np.full(90, np.nan)]}, "at least 30 measured outputs"),
        ({"validation": np.ones(100)}, "validation must be a pair"),
        ({"validation": (np.ones(50), np.ones(40))}, "same length"),
    ],
)
def test_hopeless_data_are_refused_before_the_search(change, message):
    u, y = np.random.default_rng(0).standard_normal((2, 100))
    with pytest.raises(sw.SymwienerError, match=message):
        sw.identify(**{"u": u, "y": y} | change)


def test_an_on_off_output_gives_a_relay_with_no_measurement_noise():
    u, v = np.random.default_rng(2).standard_normal((2, 300))
    y = np.where(lfilter([0, 1], [1, -0.5], u) + 0.4 * v > 0.4, 5.0, 0.0)
    fit = sw.identify(u, y, workers=1)
    relay = "Piecewise((0, x < 0), (5, True))"
    assert fit.model == sw.Wiener("b1/q/(1 + a1/q)", relay, var_v=1, var_e=0, offset="d")
    for name, value in {"a1": -0.5, "b1": 2.5, "d": -1}.items():
        assert abs(fit.params[name] - value) < 3 * fit.stderr[name] < abs(value)


def test_an_on_off_output_that_is_never_missed_does_not_pass_for_exact():
    u = np.random.default_rng(3).standard_normal(400)
    with pytest.warns(sw.FitWarning) as said:
        sw.identify(u, 1.0 * (lfilter([0, 1], [1, -0.5], u) > 0.4), workers=1)
    assert "range of parameters" in str(said[-1].message)
