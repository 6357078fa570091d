import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.signal import freqz

import symwiener as sw

MODEL = sw.Wiener("b/(q - a)", "x + x**3/10", var_v=0.01, var_e=0.01)
TRUTH = {"a": 0.8, "b": 0.5}


def record(n, rng=0):
    return sw.simulate(MODEL, TRUTH, input=sw.Gaussian(1), n=n, rng=rng)


def test_experiments_and_missing_samples_stay_aligned():
    (u1, y1), (u2, y2) = record(60, 1), record(80, 2)
    y1[10:20] = y2[:5] = np.nan
    fit = sw.fit(MODEL, [u1, u2], [y1, y2], method="pem")
    output, sensor, _, residuals = fit.plot()
    dots, line = (one for one in output.lines if not one.get_label().startswith("_"))
    predicted = line.get_ydata()
    assert np.flatnonzero(np.isnan(predicted)).tolist() == [60]  # no line joins the experiments
    expected = np.concatenate((fit.residuals[0], fit.residuals[1][5:]))
    assert dots.get_ydata() - np.delete(predicted, 60) == pytest.approx(expected, nan_ok=True)
    times, errors = residuals.lines[0].get_data()
    assert times.tolist() == [*range(10), *range(20, 60), *range(65, 140)]
    assert errors.std() == pytest.approx(1, abs=0.2)
    assert len(sensor.lines[0].get_xdata()) == 125


def test_the_frequency_response_and_its_band():
    fit = sw.fit(MODEL, *record(300), method="pem")
    given = plt.subplots(2, 2)[1]
    axes = fit.plot(given)
    assert list(axes) == list(given.flat)
    omega, decibels = axes[2].lines[0].get_data()
    u0 = fit.diagnosis.operating.input_means[0]

    def slope(a, b):
        return 1 + 0.3 * ((b * u0 / (1 - a)) ** 2 + 0.01)

    gain = slope(*fit.theta) * np.abs(freqz([0, fit.params["b"]], [1, -fit.params["a"]], omega)[1])
    assert decibels == pytest.approx(20 * np.log10(gain))
    a, b = np.random.default_rng(0).multivariate_normal(fit.theta, fit.cov, 100_000).T
    corners = axes[2].collections[0].get_paths()[0].vertices
    ends = 10 ** (np.unique(corners[corners[:, 0] == omega[-1], 1]) / 20)
    assert ends == pytest.approx(np.quantile(slope(a, b) * b / (1 + a), [0.025, 0.975]), 1e-3)


def test_a_long_record_is_thinned_but_keeps_its_outlier():
    u, y = record(100_000)
    y[77_777] += 3
    axes = sw.fit(MODEL, u, y, method="pem").plot()
    assert max(len(line.get_xdata()) for ax in axes for line in ax.lines) < 3100
    assert 77_777 in axes[3].lines[0].get_xdata()
    assert "of 100,000 samples" in axes[0].get_title("left")


@pytest.mark.filterwarnings("ignore::symwiener.errors.FitWarning")
@pytest.mark.parametrize(
    ("model", "u"),
    [
        (sw.Wiener("a", "x**3", var_v=0.1, var_e=0.1), np.ones(50)),
        (sw.Wiener("a + q**-1", "x", var_v=0, var_e=0), np.sin(np.arange(50))),
        (sw.Wiener("a*b + c*q**-1", "x", var_v=0.1, var_e=0.1), np.sin(np.arange(50))),
        (sw.Wiener("0", "x + c", var_v=0, var_e=0.1), np.zeros(50)),
        (
            sw.Wiener("a/q", "x**2", var_v=0, var_e=0.1, actuator="deadzone(u, 1)"),
            np.arange(50.0) % 5 - 2,
        ),
    ],
    ids=["constant input", "no noise", "unidentifiable", "no input", "no slope"],
)
def test_degenerate_fits_are_drawn_without_a_warning(model, u, recwarn):
    _, y = sw.simulate(model, dict.fromkeys(model.parameters, 1), input=u, rng=0)
    fit = sw.fit(model, u, y, method="pem")
    recwarn.clear()
    axes = fit.plot()
    axes[0].figure.canvas.draw()
    assert np.isfinite([ax.get_ylim() for ax in axes]).all()
    assert not recwarn.list


def test_the_phase_of_a_long_delay_falls_all_the_way():
    model = sw.Wiener("b*q**-89", "x", var_v=0, var_e=0.01)
    fit = sw.fit(model, *sw.simulate(model, {"b": 1}, input=sw.Gaussian(1), n=300, rng=0))
    omega, phase = fit.plot()[2].figure.axes[-1].lines[0].get_data()
    assert phase == pytest.approx(np.degrees(-89 * omega))


def named(fit):
    return {axes.get_label(): axes for axes in fit.plot()[0].figure.axes}


@pytest.mark.parametrize("dynamics", ["(1 + b/q)/q", "(1 + b/q)/(q - 1)"])
def test_the_bands_do_not_depend_on_which_tap_is_pinned(dynamics):
    first = sw.Wiener(dynamics, "c*x + d*x**2", var_v=0, var_e=0.01)
    second = first.replace(dynamics=dynamics.replace("1 + b/q", "b + 1/q"))
    truths = {"b": 0.25, "c": 2, "d": 0.02}, {"b": 4, "c": 0.5, "d": 0.02 / 16}
    u, y = sw.simulate(first, truths[0], input=0.2 + np.sin(np.arange(100.0) ** 2), rng=0)
    one, other = (
        named(sw.fit(model, u, y, start=truth, method="pem", initial="rest"))
        for model, truth in zip((first, second), truths, strict=True)
    )
    for name in ("response", "step"):
        assert one[name].lines[0].get_ydata() == pytest.approx(
            other[name].lines[0].get_ydata(), 1e-4
        )
        bands = [found[name].collections[0].get_paths()[0].vertices for found in (one, other)]
        assert bands[0] == pytest.approx(bands[1], 1e-4, abs=1e-4)


def test_inputs_held_out_data_and_steps_are_in_seconds():
    paths = {"$a^$": "K*exp(-0.3*s)/(2*s + 1)", "b": "-1/(s + 1)"}
    model, rng = sw.Wiener(paths, "3*x", var_v=0, var_e=0.01, offset="c"), np.random.default_rng(0)
    t, u = (
        rng.uniform(0.1, 0.5, 140).cumsum(),
        dict(zip(paths, rng.normal(9, 1, (2, 140)), strict=True)),
    )
    y = sw.simulate(model, {"K": 2, "c": 1}, input=u, t=t, rng=0)[1]
    fit = sw.fit(model, u, y, t=t, start={"K": 2, "c": 1}, validation=(u, y + 0.1, t))
    axes = named(fit)
    axes["step"].figure.canvas.draw()
    times, step = axes["step"].lines[0].get_data()
    assert step == pytest.approx(3 * fit.params["K"] * -np.expm1(-np.maximum(times - 0.3, 0) / 2))
    assert step[-1] > 0.99 * 3 * fit.params["K"]
    (times, measured), (_, predicted) = (one.get_data() for one in axes["held-out output"].lines)
    assert times == pytest.approx((t - t[0])[-len(times) :])
    assert np.sqrt(np.mean((measured - predicted) ** 2)) == pytest.approx(fit.held_out.rmse)
    assert f"to {u['b'].max():.3g}" in axes["input"].get_yticklabels()[1].get_text()
    omega, decibels = axes["response"].lines[1].get_data()
    assert decibels == pytest.approx(20 * np.log10(3 / np.hypot(1, omega)))


def test_the_correlations_show_a_missing_tap_on_axes_chosen_by_name():
    u, y = record(500)
    fit = sw.fit(MODEL, u, y + 0.2 * np.roll(u, 12) + 0.2 * np.roll(u, 15), method="pem")
    own = dict(zip(["cross-correlation", "autocorrelation"], plt.subplots(2)[1], strict=True))
    cross, auto = (np.array(axes.lines[0].get_data()) for axes in fit.plot(own))
    assert cross[0, cross[1] > 0.3].tolist() == [12, 15]
    assert auto[0, auto[1] > 0.2].tolist() == [3]
    for name, cause in (("bode", "no panel 'bode'"), ("held-out output", "validation=")):
        with pytest.raises(sw.SymwienerError, match=cause):
            fit.plot({name: own["autocorrelation"]})


def test_an_input_within_its_dead_zone_is_still_drawn():
    paths, actuator = {"a": "b/(q - 0.5)", "c": "1/q"}, {"a": "deadzone(u, 0.5)"}
    model = sw.Wiener(paths, "3*x", actuator=actuator, var_v=0, var_e=0.01)
    u = dict(zip("ac", np.random.default_rng(0).standard_normal((2, 200)), strict=True))
    fit = sw.fit(model, *sw.simulate(model, {"b": 1}, input=u, rng=0))
    (line,) = (one for one in fit.plot()[2].lines if one.get_label() == "h(a)")
    assert line.get_ydata()[0] == pytest.approx(20 * np.log10(6), abs=0.1)
