import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest

import symwiener as sw

CUBIC = sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)
LAW = sw.Gaussian(var="1/3")


def curves(ax):
    return {line.get_label(): line.get_data() for line in ax.lines}


def test_the_sensor_with_its_mean_and_band():
    _, given = plt.subplots()
    assert sw.plots.sensor(CUBIC, {"theta": 0.5}, over={"m": (-1, 1)}, ax=given) is given
    m, mean = curves(given)["mean of y"]
    assert mean == pytest.approx(m**3 + 0.6 * m)
    assert curves(given)["f(m)"][1] == pytest.approx(m**3)
    corners = given.collections[0].get_paths()[0].vertices
    noise = np.random.default_rng(0).standard_normal((2, 400_000))
    y = (1 + 0.2**0.5 * noise[0]) ** 3 + 0.1**0.5 * noise[1]
    ends = np.unique(corners[corners[:, 0] == 1, 1])
    assert ends == pytest.approx(np.quantile(y, [0.025, 0.975]), abs=0.05)


def test_a_model_without_a_density_still_gets_a_band():
    ax = sw.plots.sensor(sw.Wiener("1", "x", var_v=3, e=sw.Binary(1)))
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx(2 + 1.96 * 2)


def test_forms_against_the_noise_level_reach_the_2018_values():
    model = sw.Wiener("1", "x**2/2", var_v="s", var_e="s")
    drawn = curves(sw.plots.forms(model, at={"m": 1}, over={"s": (0.1, 1)}))
    assert [drawn[name][1][-1] for name in ("FIM", "κ", "γ")] == pytest.approx(
        [18 / 25, 11 / 5, 101 / 45]
    )


def test_the_bla_under_two_laws_shares_one_picture():
    ax = None
    for law in (LAW, sw.Uniform(var="1/3")):
        ax = sw.plots.bla(CUBIC, input=law, over={"theta": (0, 0.5)}, label=law.name, ax=ax)
    assert {name: y[-1] for name, (_, y) in curves(ax).items()} == pytest.approx(
        {"β₁, gaussian": 0.925, "β₂, gaussian": 1.85, "β₁, uniform": 0.875, "β₂, uniform": 1.45}
    )
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("θ", "β(θ)")


@pytest.mark.parametrize("label", [r"$\nonsense{$", "_mine"])
def test_names_and_labels_stay_text(label):
    model = sw.Wiener("1", "my_own_gain*x**2", var_v=1, var_e=1)
    ax = sw.plots.forms(model, "fim", {"m": 1}, over={"my_own_gain": (1, 2)}, label=label)
    ax.figure.canvas.draw()
    assert ax.get_xlabel() == "my_own_gain"
    assert [text.get_text().strip() for text in ax.get_legend().get_texts()] == [label]


def test_histograms_lie_under_their_predicted_densities():
    model = sw.Wiener("a + b*q**-1", "x", var_v=0.2, var_e=0.1)
    study = sw.monte_carlo(
        model, {"a": 1, "b": 2}, input=LAW, runs=50, methods=["pem", "ii"], rng=0
    )
    axes = sw.plots.study(study)
    assert [ax.get_title("left") for ax in axes] == ["pem", "ii"] * 2
    assert axes[2].get_xlim() == axes[3].get_xlim() != axes[0].get_xlim()
    x, density = curves(axes[2])["predicted density"]
    assert (x[density.argmax()], density.max()) == pytest.approx((2, 0.39894 / 0.03), 1e-3)
    heights, edges, _ = axes[2].patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(1)
    assert len(sw.plots.study(study, "b", axes=plt.subplots(2)[1])) == 2


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: sw.plots.forms(CUBIC, "bla"), "Choose the forms"),
        (lambda: sw.plots.forms(CUBIC, over={"s": (0, 1)}), "one of m, theta"),
        (lambda: sw.plots.forms(CUBIC, over={"m": (1, 1)}), "low < high"),
        (lambda: sw.plots.sensor(sw.Wiener("1", "x")), "No value is given for sigma_v"),
        (lambda: sw.plots.sensor(CUBIC, ax="left"), "Matplotlib axes"),
        (lambda: sw.plots.study(CUBIC), "monte_carlo"),
    ],
)
def test_refusals_leave_no_empty_figure(draw, message):
    with pytest.raises(sw.SymwienerError, match=message):
        draw()
    assert not plt.get_fignums()


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(sw.SymwienerError, match=r"pip install .*\[plot\]"):
        sw.plots.sensor(CUBIC)


def test_the_bla_is_drawn_against_the_first_parameter_by_default():
    theta, second = curves(sw.plots.bla(CUBIC, {}, input=LAW))["β₂"]
    assert second == pytest.approx(theta**2 + 1.6)


def test_the_spectrum_and_its_two_parts():
    model = sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)
    whole, linear, distortion = sw.plots.spectrum(
        model, {"theta": 0.5}, input=sw.Gaussian(1 / 3)
    ).lines
    at_zero = [10 ** (line.get_ydata()[0] / 10) for line in (whole, linear, distortion)]
    assert at_zero == pytest.approx([3.617569 + 2 * 0.598194, 2.775**2 / 3, 2.247084], rel=1e-6)
