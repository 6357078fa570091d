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
    gain = np.abs(freqz([0, fit.params["b"]], [1, -fit.params["a"]], omega)[1])
    assert decibels == pytest.approx(20 * np.log10(gain))
    a, b = np.random.default_rng(0).multivariate_normal(fit.theta, fit.cov, 100_000).T
    corners = axes[2].collections[0].get_paths()[0].vertices
    ends = 10 ** (np.unique(corners[corners[:, 0] == omega[-1], 1]) / 20)
    assert ends == pytest.approx(np.quantile(b / (1 + a), [0.025, 0.975]), 1e-3)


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
    ],
    ids=["constant input", "no noise", "unidentifiable"],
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
