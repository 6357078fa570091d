"""Predicted accuracy against independently computed figures, and against simulation."""

import numpy as np
import pytest
from examples import CUBIC, GAUSSIAN, ONE_POLE, ONE_POLE_TRUTH, SPREAD_2015, THETA, UNIFORM, UNIT

import symwiener as sw
from symwiener.studies.accuracy import long_record

EXAMPLE_2018 = [
    ("x**2/2", 0.1, 0.0146, 0.0143),
    ("x**2/2", 0.25, 0.0242, 0.0228),
    ("x**2/2", 0.5, 0.0362, 0.0330),
    ("x**2/2", 1, 0.0558, 0.0486),
    ("x**3/3", 0.1, 0.0158, 0.0140),
    ("x**3/3", 0.25, 0.0288, 0.0219),
    ("x**3/3", 0.5, 0.0467, 0.0304),
    ("x**3/3", 1, 0.0756, 0.0411),
]
COLOUR = "0.6/(1 - 0.8/q)"
COLOURED = sw.Wiener(CUBIC.dynamics, "x**3", v=sw.Gaussian(var=0.2, filter=COLOUR), var_e=0.1)


@pytest.mark.parametrize("method", SPREAD_2015)
def test_2015_example(method):
    for law, expected in zip((GAUSSIAN, UNIFORM), SPREAD_2015[method], strict=True):
        found = sw.accuracy(CUBIC, THETA, input=law, n=1000, method=method)
        assert found.stderr["theta"] == pytest.approx(expected, rel=1e-3)
        assert found.bias == {"theta": 0}


@pytest.mark.parametrize(("sensor", "variance", "qml", "bound"), EXAMPLE_2018)
def test_2018_example(sensor, variance, qml, bound):
    model = sw.Wiener("theta", sensor, var_v=variance, var_e=variance)
    for method, expected in (("qml", qml), ("ml", bound)):
        found = sw.accuracy(model, {"theta": 1}, input=np.ones(1000), method=method)
        assert found.stderr["theta"] == pytest.approx(expected, rel=5e-3)


def test_linear_sensor_has_the_textbook_bound():
    model = sw.Wiener("theta + q**-1", "x", var_v=0)
    found = sw.accuracy(model, THETA | {"sigma_e": 0.5, "sigma_u": 2}, input=sw.Laplace(), n=400)
    assert found.stderr == pytest.approx({"theta": 0.5 / 40, "sigma_e": 0.5 / 800**0.5}, rel=1e-3)


def test_bias_of_output_error():
    assert sw.accuracy(CUBIC, THETA, input=GAUSSIAN, method="oe").bias["theta"] == pytest.approx(
        0.12, abs=0.01
    )
    # With a constant input it solves θ³ = E (1 + v)³.
    static = sw.Wiener("theta", "x**3", var_v=0.2, var_e=0.1)
    found = sw.accuracy(static, {"theta": 1}, input=np.ones(100), method="oe")
    assert found.bias["theta"] == pytest.approx(1.6 ** (1 / 3) - 1, rel=1e-5)
    variance = 9 * 0.2 + 36 * 0.2**2 + 15 * 0.2**3 + 0.1
    spread = (variance / 100) ** 0.5 / (3 * 1.6 ** (2 / 3))
    assert found.stderr["theta"] == pytest.approx(spread, rel=0.03)


def test_an_approximation_that_is_exact_has_no_bias():
    model, u = sw.Wiener("theta", "x**2/2", var_v=0.5, var_e=0.5), np.ones(1000)
    second = sw.accuracy(model, {"theta": 1}, input=u, method="qml-taylor2")
    assert second.bias == {"theta": 0} and second.stderr["theta"] == pytest.approx(0.0362, rel=5e-3)


def test_a_long_given_input_approaches_its_law():
    law = sw.Uniform(var=0.5, mean=0.1, filter=COLOUR)
    u = sw.simulate(ONE_POLE, ONE_POLE_TRUTH, input=law, n=200_000, rng=0)[0]
    for method in ("ml", "pem"):
        given = sw.accuracy(ONE_POLE, ONE_POLE_TRUTH, input=u, method=method)
        drawn = sw.accuracy(ONE_POLE, ONE_POLE_TRUTH, input=law, n=len(u), method=method)
        assert given.cov == pytest.approx(drawn.cov, rel=0.04)


def test_the_simulated_noise_is_not_that_of_a_common_seed():
    model = sw.Wiener(CUBIC.dynamics, "x", v=sw.Gaussian(var=0.2, filter="1 + 0.5/q"), var_e=0.1)
    u = np.random.default_rng(0).standard_normal(20_000)
    found = sw.accuracy(model, THETA, input=u, method="pem")
    assert found.stderr["theta"] == pytest.approx((0.35 / len(u)) ** 0.5, rel=0.05)


@pytest.mark.parametrize(("pole", "gain", "seed"), [(0.8, 400, 1), (0.8, 0.4, 2), (0.95, 0.4, 3)])
def test_the_size_of_a_slow_noise(pole, gain, seed, monkeypatch):
    """Its estimate is a mean of squares, whose variance is 2/n times the sum of all r(k)²."""
    monkeypatch.setattr(long_record, "_SEED", seed)
    model = sw.Wiener("b/(q - a)", "x", v=sw.Gaussian(filter=f"1/(1 - {pole}/q)"), var_e=0.01)
    found = sw.accuracy(model, {"a": 0.5, "b": gain, "sigma_v": 0.1}, input=UNIT, method="pem")
    power, lags = 1 / (1 - pole**2), np.arange(-999, 1000)
    r = 0.01 * power * pole ** np.abs(lags) + 0.01 * (lags == 0)
    exact = (2 * r.dot(r) / 1000) ** 0.5 / (0.2 * power)
    assert found.stderr["sigma_v"] == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize(
    ("method", "u"),
    [
        ("pem", np.sin(0.6 * np.arange(1000))),
        ("oe", np.ones(1000)),
        ("ii-conditional", np.ones(400)),
    ],
)
def test_a_given_input_under_slow_noise_has_the_spread_of_least_squares(method, u):
    model = sw.Wiener("b", "x", v=sw.Gaussian(var=1, filter=COLOUR), var_e=0)
    times = np.arange(len(u))
    exact = (u @ 0.8 ** np.abs(times[:, None] - times) @ u) ** 0.5 / u.dot(u)
    found = sw.accuracy(model, {"b": 1}, input=u, method=method)
    assert found.stderr["b"] == pytest.approx(exact, rel=0.03)


def test_the_bound_where_v_dwarfs_e():
    """log y is then m + v, but for the lowest outputs."""
    model, at = sw.Wiener("b", "exp(x)"), {"b": 1, "sigma_v": 0.3, "sigma_e": 0.1}
    found = sw.accuracy(model, at, input=sw.Gaussian(var=4, mean=25), n=100).stderr
    exact = {"b": 0.03 / 629**0.5, "sigma_v": 0.3 / 200**0.5}
    assert {name: found[name] for name in exact} == pytest.approx(exact, rel=1e-3)
    assert found["sigma_e"] > 1e3


@pytest.mark.parametrize("method", ["ml", "pem"])
def test_a_huge_input_gives_no_false_accuracy(method):
    """The sensor is then c·x³, which fixes only σᵥ/b and c·b³."""
    model = sw.Wiener("b", "x + c*x**3", var_e=0.01)
    at = {"b": 1, "c": 0.2, "sigma_v": 0.3}
    found = sw.accuracy(model, at, input=sw.Gaussian(var=4e6), method=method)
    assert found.stderr["sigma_v"] >= 0.3 * found.stderr["b"] > 0.01
    for var in (1e12, 1e24):
        with pytest.raises(sw.SymwienerError, match="smaller input"):
            sw.accuracy(model, at, input=sw.Gaussian(var=var), method=method)


def test_a_bound_that_rounding_would_decide_is_refused():
    with pytest.raises(sw.SymwienerError, match="lost in rounding"):
        sw.accuracy(CUBIC, THETA, input=sw.Gaussian(var=1e24))


def test_a_biased_method_where_the_variance_of_y_vanishes():
    model = sw.Wiener(CUBIC.dynamics, "relu(x)", var_v=0.01, var_e=0)
    found = sw.accuracy(model, THETA, input=UNIT, method="oe")
    assert found.stderr["theta"] == pytest.approx(0.1 / 500**0.5, rel=0.05)  # half are seen


def assert_confirmed(outcome, runs):
    """Each figure within four of its Monte Carlo errors."""
    assert outcome.failures == 0
    for name, std in outcome.predicted_std.items():
        assert outcome.mean[name] == pytest.approx(
            outcome.predicted_mean[name], abs=4 * std / runs**0.5
        )
        assert outcome.std[name] == pytest.approx(std, rel=4 / (2 * runs) ** 0.5)


@pytest.mark.parametrize("law", [GAUSSIAN, UNIFORM], ids=repr)
def test_monte_carlo_confirms_the_2015_example(law):
    methods = [*SPREAD_2015, "ii-simulated", "ii-oe", "qml-taylor2", "oe"]
    study = sw.monte_carlo(CUBIC, THETA, input=law, runs=300, methods=methods, rng=0, workers=1)
    for method in methods:
        assert_confirmed(study[method], 300)
    for method in ("ml", "qef", "pem", "ii", "ii-conditional"):
        assert 0.91 <= study[method].coverage["theta"] <= 0.985


STEP_MODEL = sw.Wiener("b/(1 - a/q)", "x", v=sw.Gaussian(var=0.2, filter="1 + 0.3/q"), var_e=0.1)
UNKNOWN_E = sw.Wiener(CUBIC.dynamics, "x + x**3/5", var_v=0.2)
UNKNOWN_LIMIT = sw.Wiener("b", "sat(x, c)", var_v=0.09, var_e=0.01)


@pytest.mark.parametrize(
    ("model", "truth", "input", "method"),
    [
        (COLOURED, THETA, sw.Gaussian(var=1 / 3, filter=COLOUR), "pem"),
        (COLOURED, THETA, sw.Gaussian(var=1 / 3, filter=COLOUR), "ii"),
        (COLOURED, THETA, np.sin(np.arange(500) / 5), "ii-conditional"),
        (ONE_POLE, ONE_POLE_TRUTH, np.repeat([0.3, -0.2], 60), "pem"),
        (STEP_MODEL, {"a": 0.9, "b": 1}, np.r_[np.zeros(10), np.ones(90)], "pem"),
        (UNKNOWN_LIMIT, {"b": 1, "c": 0.8}, UNIT, "oe"),
        (UNKNOWN_E, THETA | {"sigma_e": 0.1}, UNIFORM, "oe"),
    ],
    ids=[
        "colour",
        "colour for ii",
        "colour for ii-conditional",
        "given input",
        "both",
        "biased, with a kink",
        "biased, with the noise unknown",
    ],
)
def test_monte_carlo_confirms_other_experiments(model, truth, input, method):
    study = sw.monte_carlo(model, truth, input=input, runs=100, methods=method, rng=0, workers=1)
    assert_confirmed(study[method], 100)


def coverage(model, truth, records, method):
    fits = [sw.fit(model, u, y, method=method) for u, y in records]
    deviates = [[(f.params[k] - v) / f.stderr[k] for k, v in truth.items()] for f in fits]
    assert np.abs(np.mean(deviates, 0)).max() < 4 / len(fits) ** 0.5
    return (np.abs(deviates) < 1.96).mean()


@pytest.mark.parametrize("method", ["ml", "pem"])
def test_intervals_allow_for_colour_that_was_not_declared(method):
    law = sw.Gaussian(var=1 / 3, filter=COLOUR)
    records = [sw.simulate(COLOURED, THETA, input=law, n=2000, rng=seed) for seed in range(150)]
    assert coverage(CUBIC, THETA, records, method) >= 0.9


@pytest.mark.parametrize("damage", ["gaps", "cuts"])
def test_intervals_survive_gaps_and_cuts(damage):
    def record(seed):
        u, y = sw.simulate(ONE_POLE, ONE_POLE_TRUTH, input=UNIT, n=500, rng=seed)
        if damage == "cuts":
            return np.split(u, 10), np.split(y, 10)
        return u, np.where(np.random.default_rng(seed + 1000).random(500) < 0.2, np.nan, y)

    assert coverage(ONE_POLE, ONE_POLE_TRUTH, map(record, range(50)), "pem") >= 0.88


def test_an_output_past_the_limit_is_refused():
    model = sw.Wiener("b + 1/q", "exp(x)", var_v=0.1, var_e=0.1)
    with pytest.raises(sw.SymwienerError, match="y passes the limit"):
        sw.accuracy(model, {"b": 60}, input=UNIT)


def test_a_rational_form_gives_its_figure_to_rounding():
    """E[g² C]/(E g²)² with g = μ′ u(t), by a Gauss rule that is exact at this degree."""
    nodes, weights = np.polynomial.legendre.leggauss(12)
    (now, before), weights = np.meshgrid(nodes, nodes), np.outer(weights, weights) / 4
    m = 0.5 * now + before
    g, variance = (3 * m**2 + 0.6) * now, 1.8 * m**4 + 1.44 * m**2 + 0.22
    exact = (weights * g**2 * variance).sum() / (weights * g**2).sum() ** 2 / 1000
    found = sw.accuracy(CUBIC, THETA, input=UNIFORM, method="pem-unweighted")
    assert found.cov.item() == pytest.approx(exact, rel=1e-12)


def test_a_diverging_bla_is_refused_and_leaves_a_study_its_other_methods():
    model = sw.Wiener("b + 1/q", "exp(x)", var_v=0.1, var_e=0.1)
    settings = {"at": {"b": 2}, "input": sw.Laplace(var=1)}
    with pytest.raises(sw.SymwienerError, match="diverges"):
        sw.accuracy(model, method="ii", **settings)
    study = sw.monte_carlo(model, runs=3, methods=["ml", "ii"], rng=0, n=300, **settings)
    assert (study["ml"].failures, study["ii"].failures) == (0, 3) and "diverges" in str(study)
