import json
import math

import numpy as np
import pytest

import symwiener as sw

TRUTH = {"theta": 0.5}
LAW = sw.Gaussian(var="1/3")


def two_taps(sensor, **settings):
    return sw.Wiener("theta + q**-1", sensor, **{"var_v": 0.2, "var_e": 0.1} | settings)


def said(design):
    return " ".join(design.notes)


def test_sine_gain_agrees_with_a_grid_on_a_formula_worked_by_hand():
    # For y = sin(a(θu + v)) + e, the weighted prediction errors have information E u² μ′²/C.
    model = sw.Wiener("theta", "sin(a*x)", var_v=0.01, var_e=0.1)
    found = sw.design(model, {"theta": 1}, input=sw.Binary(1), over={"a": (0.1, 30)}, method="pem")
    a = np.linspace(0.1, 30, 300_000)
    damping = np.exp(-0.01 * a**2 / 2)
    variance = (1 - damping**4 * np.cos(2 * a)) / 2 - (damping * np.sin(a)) ** 2 + 0.1
    information = (a * damping * np.cos(a)) ** 2 / variance
    assert (np.diff(np.sign(np.diff(information))) < 0).sum() >= 9
    assert found.values["a"] == pytest.approx(a[information.argmax()], abs=2e-3)
    assert found.accuracy.stderr["theta"] == pytest.approx((1000 * information.max()) ** -0.5, 1e-4)
    assert not found.notes


@pytest.mark.parametrize(("criterion", "merit"), [("A", np.trace), ("D", np.linalg.det)])
def test_level_and_power_beat_a_brute_force_grid(criterion, merit):
    model = sw.Wiener("b0 + b1*q**-1", "x - x**3/20", var_v=0.001, var_e=0.1)
    at, law = {"b0": 1.0, "b1": 0.5}, sw.Binary(mean="level")
    over = {"level": (-0.2, 0.5), "sigma_u": (0.1, 1.2)}
    found = sw.design(model, at, input=law, over=over, method="pem", criterion=criterion)
    grid = [
        sw.accuracy(model, at | {"level": level, "sigma_u": sigma}, input=law, method="pem").cov
        for level in np.linspace(*over["level"], 12)
        for sigma in np.linspace(*over["sigma_u"], 12)
    ]
    least = min(merit(cov) for cov in grid if np.isfinite(cov).all())
    assert 0.8 * least < merit(found.accuracy.cov) <= least * (1 + 1e-5)
    again = sw.accuracy(found.model, at, input=found.input, method="pem")
    assert again.cov == pytest.approx(found.accuracy.cov)


@pytest.mark.parametrize("method", ["ml", "qml", "pem-unweighted", "ii-zero", "oe"])
def test_the_chosen_symbol_counts_as_known(method):
    model = sw.Wiener("theta + q**-1", "x + a*x**3", var_v=0.05, var_e="s**2")
    at = TRUTH | {"s": 0.5}
    found = sw.design(model, at, input=LAW, over={"a": (0, 3)}, method=method)
    assert list(found.accuracy.stderr) == ["theta", "s"]

    def merit(a):
        one = sw.accuracy(model.subs(a=a), at, input=LAW, method=method)
        bias = list(one.bias.values())
        return np.linalg.det(one.cov + np.outer(bias, bias))

    a = found.values["a"]
    others = np.clip([0, 0.9 * a, 1.1 * a + 0.002, 1, 3], 0, 3)
    assert merit(a) <= min(map(merit, others)) * (1 + 1e-4)


def test_monte_carlo_confirms_the_predicted_gain():
    model = two_taps("x + a*x**3", var_v=0.01, var_e=0.5)
    found = sw.design(model, TRUTH, input=LAW, over={"a": (0, 2)}, method="pem")
    linear, chosen = (
        sw.monte_carlo(one, TRUTH, input=LAW, n=1000, runs=400, methods="pem", rng=0)["pem"]
        for one in (model.subs(a=0), found.model)
    )
    gain = linear.predicted_std["theta"] / found.accuracy.stderr["theta"]
    assert gain > 3
    assert linear.std["theta"] / chosen.std["theta"] == pytest.approx(gain, rel=0.12)


def test_a_given_sequence_and_a_pole():
    model = sw.Wiener("b/(q - p)", "sat(x, 1)", offset="c", var_v=0.05, var_e=0.01)
    u = 1 + 0.3 * np.random.default_rng(0).standard_normal(300)
    found = sw.design(model, {"b": 1, "p": 0.5}, input=u, over={"c": (-9, 9)}, method="qef")
    assert found.values["c"] == pytest.approx(-2, abs=0.1)  # it centres m = 2 in the linear range
    assert found.accuracy.n == 300


@pytest.mark.parametrize(
    ("sensor", "bounds", "side", "value"),
    [("sat(x, a)", (0.1, 50), "upper", 50), ("deadzone(x, a)", (0.3, 2), "lower", 0.3)],
)
def test_an_optimum_on_a_bound_says_so(sensor, bounds, side, value):
    found = sw.design(two_taps(sensor), TRUTH, input=LAW, over={"a": bounds}, method="pem")
    assert found.values == {"a": value}
    assert found.on_bound == {"a": side}
    assert f"on its {side} bound" in found.summary()
    assert json.loads(json.dumps(found.to_dict()))["on_bound"] == {"a": side}


def test_flat_and_mirrored_optima_say_so():
    settings = {"input": LAW, "over": {"c": (-1, 1)}, "method": "pem"}
    flat = sw.design(two_taps("x", offset="c"), TRUTH, **settings)
    assert "flat" in said(flat)
    assert not flat.on_bound
    mirrored = sw.design(two_taps("x**2", offset="c"), TRUTH, **settings)
    assert mirrored.values == {"c": 1}
    assert "As good: c = -1." in said(mirrored)


def test_an_optimum_where_the_model_ends_says_so():
    model = two_taps("deadzone(x, a)")
    found = sw.design(model, TRUTH, input=LAW, over={"a": (-1, 2)}, method="pem")
    assert 0 <= found.values["a"] < 3 / 1000  # a thousandth of the range
    assert "does not exist" in said(found)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"input": sw.Gaussian(0)}, "no optimum.*theta is not identifiable"),
        ({"over": {"a": (0, math.inf)}}, "unbounded"),
        ({"over": {"a": (2, 1)}}, "low < high"),
        ({"over": {"a": 1}}, "two finite numbers"),
        ({"over": {"b": (0, 1)}}, "over names 'b'.*theta, a"),
        ({"over": {}}, "must name"),
        ({"over": {"a": (0, 1), "theta": (0, 1)}}, "none to estimate"),
        ({"over": dict.fromkeys("abcde", (0, 1))}, "limit"),
        ({"criterion": "E"}, "no criterion"),
        ({"method": "best"}, "no method"),
        ({"at": {}}, "No value is given for theta"),
        ({"n": 0}, "^n must be"),
    ],
)
def test_refusals(change, message):
    settings = {"at": TRUTH, "input": LAW, "over": {"a": (0, 1)}, "method": "pem"} | change
    with pytest.raises(sw.SymwienerError, match=message):
        sw.design(two_taps("x + a*x**3"), **settings)


def test_compare_measures_sensors_against_the_linear_one():
    laws = [LAW, sw.Uniform(var="4/3")]
    table = sw.compare(two_taps("x"), TRUTH, input=laws, sensors=["2*x", "x**3"], method="pem")
    assert [entry.sensor for entry in table.entries] == ["x", "2*x", "x**3"] * 2
    errors = [entry.accuracy.stderr["theta"] for entry in table.entries]
    assert errors[::3] == pytest.approx([0.03, 0.015], 1e-4)
    assert table.entries[1].efficiency == pytest.approx(0.3 / (0.2 + 0.1 / 4))
    assert table.entries[4].efficiency == pytest.approx(0.3 / (0.2 + 0.1 / 4))
    assert table.entries[2].efficiency == pytest.approx((0.03 / 0.03267) ** 2, 1e-3)
    assert 'Uniform(var="4/3")' in table.summary()


def test_compare_judges_the_dynamics_alone_and_counts_bias():
    at = TRUTH | {"sigma_v": 0.2**0.5, "sigma_e": 0.1**0.5}
    model = sw.Wiener("theta + q**-1", "x**2")
    linear, even = sw.compare(model, at, input=LAW, method="ii").entries
    assert (linear.efficiency, even.efficiency) == (1, 0)
    table = sw.compare(two_taps("x**3"), TRUTH, input=LAW, method="oe")
    assert table.entries[1].efficiency < (0.03 / 0.12) ** 2
    assert "bias theta" in table.summary()


def test_an_input_far_wider_than_the_sensor_gives_no_false_optimum():
    # The share of samples in the linear range falls as 1/σ, but each one's information grows as σ².
    over = {"sigma_u": (0.1, 1000)}
    found = sw.design(two_taps("sat(x, 1)"), TRUTH, input=sw.Gaussian(), over=over, method="pem")
    assert found.on_bound == {"sigma_u": "upper"}
    narrower = sw.accuracy(found.model, TRUTH, input=sw.Gaussian(20**2), method="pem")
    assert narrower.cov / found.accuracy.cov == pytest.approx(50, rel=0.02)
