"""Each method against the criterion that defines it, and on models of every kind."""

import warnings

import numpy as np
import pytest
from examples import CUBIC, GAUSSIAN, HAGENBLAD, HAGENBLAD_TRUTH, THETA, UNIT, assert_recovers
from scipy.optimize import brentq, minimize_scalar
from scipy.signal import lfilter

import symwiener as sw
from symwiener.criteria.methods import METHODS

U, Y = sw.simulate(CUBIC, THETA, input=GAUSSIAN, n=1000, rng=0)
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(12)
CONSISTENT = [name for name, method in METHODS.items() if method.approximation == "exact"]


def signal(theta):
    return theta * U[1:] + U[:-1]


def moments(theta):
    """The mean and central moments 2 to 4 of y, by quadrature over both noises."""
    v, e = np.meshgrid(np.sqrt(0.2) * NODES, np.sqrt(0.1) * NODES)
    weights = np.outer(WEIGHTS, WEIGHTS).ravel() / WEIGHTS.sum() ** 2
    y = (signal(theta)[:, None] + v.ravel()) ** 3 + e.ravel()
    mean = y @ weights
    return np.array([mean, *((y - mean[:, None]) ** k @ weights for k in (2, 3, 4))])


def least(cost):
    return minimize_scalar(cost, bounds=(0.2, 1.2), options={"xatol": 1e-7}).x


def gaussian_cost(mean, variance):
    return ((Y[1:] - mean) ** 2 / variance + np.log(variance)).sum()


def unweighted():
    return least(lambda theta: ((Y[1:] - moments(theta)[0]) ** 2).sum())


def weighted():
    variance = moments(unweighted())[1]
    return least(lambda theta: ((Y[1:] - moments(theta)[0]) ** 2 / variance).sum())


def exact():
    z = np.linspace(-5, 5, 2001)
    seen = np.exp(-((Y[1:, None] - z**3) ** 2) / 0.2)

    def cost(theta):
        return -np.log((seen * np.exp(-((z - signal(theta)[:, None]) ** 2) / 0.4)).sum(1)).sum()

    return least(cost)


def quadratic():
    def score(theta):
        mean, c, third, fourth = moments(theta)
        slopes = (moments(theta + 1e-6) - moments(theta - 1e-6))[:2].T
        covariance = np.array([[c, third], [third, fourth - c**2]]).T
        errors = np.array([Y[1:] - mean, (Y[1:] - mean) ** 2 - c]).T
        return (slopes * np.linalg.solve(covariance, errors[..., None])[..., 0]).sum()

    return brentq(score, 0.3, 0.8)


def taylor(order):
    def cost(theta):
        m, second = signal(theta), order == 2
        return gaussian_cost(m**3 + second * 0.6 * m, 0.1 + 1.8 * m**4 + second * 0.72 * m**2)

    return least(cost)


REFERENCES = {
    "ml": exact,
    "qef": quadratic,
    "qml": lambda: least(lambda theta: gaussian_cost(*moments(theta)[:2])),
    "qml-taylor1": lambda: taylor(1),
    "qml-taylor2": lambda: taylor(2),
    "pem": weighted,
    "pem-unweighted": unweighted,
    "oe": lambda: least(lambda theta: ((Y[1:] - signal(theta) ** 3) ** 2).sum()),
}


@pytest.mark.parametrize("method", REFERENCES)
def test_estimate_is_the_optimum_of_its_definition(method):
    fit = sw.fit(CUBIC, U, Y, method=method)
    assert fit.params["theta"] == pytest.approx(REFERENCES[method](), abs=1e-4)
    assert ("biased" in fit.summary()) == (method not in CONSISTENT)


def test_default_is_maximum_likelihood():
    assert sw.fit(CUBIC, U, Y).params == sw.fit(CUBIC, U, Y, method="ml").params


PROBLEMS = {
    "four taps": (
        sw.Wiener("b0 + b1/q + b2/q**2 + b3/q**3", "x + x**5/10", var_v=0.1, var_e=0.1),
        {"b0": 0.6, "b1": 0.4, "b2": -0.3, "b3": 0.1},
    ),
    "physical": (
        sw.Wiener("K*(1 - exp(-0.1/tau))/(q - exp(-0.1/tau))", "sat(x, 1)", var_v=0.1, var_e=0.01),
        {"K": 3, "tau": 0.4},
    ),
    "delay and noise": (
        sw.Wiener("q**-5*(1 + b/q + c/q**2)", "x + x**3"),
        {"b": -0.5, "c": 0.3, "sigma_v": 0.3, "sigma_e": 0.5},
    ),
}


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("method", CONSISTENT)
def test_every_method_solves_every_problem(method, problem):
    model, truth = PROBLEMS[problem]
    u, y = sw.simulate(model, truth, input=UNIT, n=3000, rng=1)
    assert_recovers(sw.fit(model, u, y, method=method, input=UNIT), truth)


@pytest.mark.parametrize(
    ("model", "truth"),
    [
        (HAGENBLAD, HAGENBLAD_TRUTH),
        (sw.Wiener("1 + b/q", "k*deadzone(x, w)", var_v=0.1), {"b": 0.5, "k": 2, "w": 0.6}),
        (sw.Wiener("1/(1 - a/q)", "tanh(g*x)", var_v=0.1), {"a": 0.6, "g": 0.5}),
        (sw.Wiener("1/(1 - a/q)", "abs(x)", var_v=0.1, offset="d"), {"a": -0.6, "d": 0.7}),
        (sw.Wiener("b0 + b1/q", "sign(x)", var_v=0.3), {"b0": 1, "b1": -0.5}),
        (sw.Wiener("b0 + b1/q", "quantize(x, 1)", var_v=0.1), {"b0": 1, "b1": -0.5}),
        (sw.Wiener("b/(q - a)", "sin(x)", var_v=0.02), {"a": 0.7, "b": 3}),
        (
            sw.Wiener("b + 1/q", "quantize(x, d)", var_v=0.04),
            {"b": 0.5, "d": 0.37, "sigma_e": 0.05},
        ),
        (sw.Wiener("b/(q - a)", "abs(x - d)", var_v=0.04), {"a": 0.7, "b": 0.5, "d": -0.3}),
        (
            sw.Wiener("b/(q - a)", "sat(x, c)", var_v="s**2"),
            {"a": 0.7, "b": 5e-10, "c": 8e-10, "s": 3e-10, "sigma_e": 1e-10},
        ),
        (
            sw.Wiener("b/(q - a)", "sat(x, lo, hi)", offset="d", var_v=400),
            {"a": 0.9, "b": 60, "d": 101350, "lo": 101200, "hi": 101500, "sigma_e": 5},
        ),
        (
            sw.Wiener("R*(1 - exp(-1e-6/(R*C)))/(q - exp(-1e-6/(R*C)))", "x/1000", var_v=1e4),
            {"R": 4700, "C": 1e-9},
        ),
        (sw.Wiener("b + 1/q", "(x - 100)**3", var_v=0.1, offset="d"), {"b": 0.5, "d": 100.3}),
        (sw.Wiener("b + 1/q", "x**3", v=sw.Uniform(var=0.2)), {"b": 0.5}),
        (sw.Wiener("b + 1/q", "x**3", v=sw.Binary(var=0.2)), {"b": 0.5}),
        (sw.Wiener("b + 1/q", "x**3", v=sw.Laplace(var=0.2), e=sw.Laplace()), {"b": 0.5}),
        (sw.Wiener("b + 1/q", "x**3", var_v=0.2, e=sw.Uniform(var=0.1)), {"b": 0.5}),
        (sw.Wiener("b + 1/q", "x**3", var_v=0), {"b": 0.5}),
        (sw.Wiener("b + 1/q", "sat(x, 1)", var_v="s", var_e=0), {"b": 0.5, "s": 0.2}),
    ],
    ids=repr,
)
def test_default_fit_needs_no_start(model, truth):
    truth = {"sigma_e": 0.2} | truth if "sigma_e" in model.parameters else truth
    u, y = sw.simulate(model, truth, input=UNIT, n=1000, rng=2)
    fit = sw.fit(model, u, y)
    assert_recovers(fit, truth)
    assert fit.diagnosis.loglik > sw.fit(model, u, y, start=truth).diagnosis.loglik - 0.05


@pytest.mark.parametrize("method", ["ml", "qef", "pem", "ii-conditional"])
@pytest.mark.parametrize(("u_unit", "y_unit"), [(1, 1e6), (1e-6, 1), (1e5, 1e-6)])
def test_units_change_nothing_else(method, u_unit, y_unit):
    model = sw.Wiener("b/(q - a)", "c0 + k*(x + x**3/3)")
    truth = {"a": 0.6, "b": 0.8, "c0": 1, "k": 2, "sigma_v": 0.3, "sigma_e": 0.4}
    u, y = sw.simulate(model, truth, input=UNIT, n=1000, rng=3)
    if method == "ii-conditional":  # the BLA cannot tell the two gains apart
        model = model.subs(b=0.8 / u_unit)
    scaled = sw.fit(model, u * u_unit, y * y_unit, method=method)
    if method == "ii-conditional":
        model = sw.Wiener("0.8/(q - a)", model.sensor)
    plain = sw.fit(model, u, y, method=method)
    units = {"a": 1, "b": 1 / u_unit, "sigma_v": 1}
    for name, error in plain.stderr.items():
        unit = units.get(name, y_unit)
        assert scaled.params[name] / unit == pytest.approx(plain.params[name], abs=0.02 * error)
        assert scaled.stderr[name] / unit == pytest.approx(error, rel=0.01)


def test_raw_units_about_an_operating_point():
    model = sw.Wiener("b/(q - a)", "sat(x, 48, 53)", offset="d", var_v=0.04, var_e=0.01)
    truth = {"a": 0.9, "b": 0.05, "d": -450}
    u, y = sw.simulate(model, truth, input=sw.Gaussian(var=300, mean=1000), n=1000, rng=0)
    assert_recovers(sw.fit(model, u, y), truth)


def test_step_response_from_rest():
    model, truth = (
        sw.Wiener("b/(q - a)", "x + x**3", var_v=1e-3, var_e=0.01),
        {"a": 0.95, "b": 0.05},
    )
    assert_recovers(sw.fit(model, *sw.simulate(model, truth, input=np.ones(200), rng=0)), truth)


def test_unknown_initial_state_leaves_no_bias():
    model, truth = (
        sw.Wiener("b/(q - a)", "x + x**3/9", var_v=1e-4, var_e=1e-4),
        {"a": 0.97, "b": 0.3},
    )
    u, y = sw.simulate(model, truth, input=np.r_[np.full(100, 0.3), np.sin(np.arange(200))], rng=0)
    assert_recovers(sw.fit(model, u[100:], y[100:]), truth)


@pytest.mark.parametrize("method", ["ml", "oe"])
@pytest.mark.parametrize("noise", [{}, {"var_v": 0, "var_e": 0}])
@pytest.mark.parametrize("sensor", ["x + c*x**3", "sat(x, c)"])
def test_data_with_no_noise_give_the_exact_answer(method, noise, sensor):
    truth, clean = {"a": 0.5, "b": 1, "c": 0.8}, sw.Wiener("b/(q - a)", sensor, var_v=0, var_e=0)
    u, y = sw.simulate(clean, truth, input=UNIT, n=200, rng=0)
    fit = sw.fit(sw.Wiener(clean.dynamics, sensor, **noise), u, y, method=method)
    assert fit.converged and not fit.faults and "No check rejects" in fit.summary()
    assert fit.params == pytest.approx(dict.fromkeys(fit.params, 0) | truth, abs=1e-7)


def test_rounding_is_the_only_noise():
    truth, clean = {"a": 0.5, "b": 1}, sw.Wiener("b/(q - a)", "x + x**3", var_v=0, var_e=0)
    u, y = sw.simulate(clean, truth, input=UNIT, n=500, rng=0)
    fit = sw.fit(sw.Wiener(clean.dynamics, clean.sensor), u, y.round(5))
    assert_recovers(fit, truth | {"sigma_e": 1e-5 / 12**0.5})


@pytest.mark.parametrize("e", [sw.Gaussian(var=0), sw.Uniform(var=0.01)], ids=repr)
def test_an_unknown_edge_of_the_range_of_y(e):
    model, truth = sw.Wiener("b + 1/q", "sat(x, c)", var_v=0.1, e=e), {"b": 0.5, "c": 0.8}
    fit = sw.fit(model, *sw.simulate(model, truth, input=UNIT, rng=0))
    assert fit.method == "qef" and not fit.faults
    assert fit.params == pytest.approx(truth, rel=0.1)


def test_many_short_experiments_leave_the_noise_unbiased():
    model = sw.Wiener("b/(q - a)", "x", var_e=0)
    u, y = sw.simulate(model, {"a": 0.7, "b": 1, "sigma_v": 0.3}, input=UNIT, n=240, rng=0)
    whole, cut = sw.fit(model, u, y), sw.fit(model, np.split(u, 48), np.split(y, 48))
    # Left alone, 48 states would take a fifth of the variance.
    assert cut.params["sigma_v"] == pytest.approx(whole.params["sigma_v"], rel=0.05)


def _all_pole(poles):
    a = np.poly(poles)
    terms = " + ".join(f"a{k}/q**{k}" for k in range(1, len(a)))
    truth = {f"a{k}": a[k] for k in range(1, len(a))} | {"b": 7 * a.sum()}
    return sw.Wiener(f"b/(1 + {terms})", "x + x**3/5", var_v=0.09, var_e=0.01), truth


@pytest.mark.parametrize("seed", range(3))
def test_a_fast_pole_among_slow_ones_is_covered_wherever_it_is_put(seed):
    model, truth = _all_pole([0.98, 0.95, 0.9, 0.8])
    fit = sw.fit(model, *sw.simulate(model, truth, input=UNIT, n=3000, rng=seed), method="pem")
    assert not fit.faults
    assert all(abs(fit.params[k] - truth[k]) < 3 * fit.stderr[k] < np.inf for k in truth)


def test_slow_poles_are_told_apart_on_clean_data():
    model, truth = _all_pole([0.99, 0.98, 0.96, 0.93])
    model = sw.Wiener(model.dynamics, "x", var_v=0, var_e=1e-8)
    fit = sw.fit(model, *sw.simulate(model, truth, input=UNIT, n=3000, rng=0), method="pem")
    assert not fit.faults
    assert all(abs(fit.params[k] - truth[k]) < 4 * fit.stderr[k] < 1e-3 for k in truth)


@pytest.mark.parametrize(("method", "seed"), [("ii-conditional", 3), ("pem", 5), ("pem", 8)])
def test_a_step_that_the_mean_hardly_shows_is_not_reported_wrong(method, seed):
    model = sw.Wiener("theta + 1/q", "quantize(x, w)", var_v=0.1, var_e=0.04)
    u, y = sw.simulate(model, {"theta": 0.5, "w": 0.5}, input=UNIT, n=600, rng=seed)
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        low, high = sw.fit(model, u, y, method=method).conf_int(0.999)["w"]
    assert low < 0.5 < high


@pytest.mark.parametrize("seed", [1, 2])
def test_a_quantiser_with_no_noise_leaves_a_region_of_doubt(seed):
    u = np.random.default_rng(seed).normal(size=1500)
    y = np.round(4 * lfilter([0, 0.5], [1, -0.8], u)) / 4
    fit = sw.fit(sw.Wiener("b/(q - a)", "quantize(x, 0.25)", var_e=0), u, y)
    for name, truth in {"a": 0.8, "b": 0.5}.items():
        assert abs(fit.params[name] - truth) < 2 * fit.stderr[name] < 2e-3


@pytest.mark.parametrize(("method", "level"), [("ml", 0), ("pem", 0.5)])
def test_a_parabola_with_a_free_offset_keeps_to_the_side_of_zero(method, level):
    model = sw.Wiener("b/(q - a)", "x + c*x**2", offset="d")
    truth = {"b": 0.5, "a": 0.8, "c": 0.15, "d": 0.5, "sigma_v": 0.3, "sigma_e": 0.2}
    for seed in range(6):
        u, y = sw.simulate(model, truth, input=sw.Gaussian(var=1, mean=level), n=600, rng=seed)
        fit = sw.fit(model, u, y, method=method)
        assert all(abs(fit.params[k] - truth[k]) < 4 * fit.stderr[k] for k in "abcd")
    far = sw.fit(model, u, y, method=method, start={"a": 0.8, "b": -0.5, "c": 0.15, "d": -7})
    assert far.params["b"] == pytest.approx(-fit.params["b"], rel=0.01)
    assert any("vertex" in note for note in far.notes)


def test_a_start_that_leads_to_a_misfit_gives_way_to_the_search():
    model = sw.Wiener("b/(q - a)", "x + c*x**3")
    truth = {"a": 0.8, "b": 0.6, "c": 0.2, "sigma_v": 0.3, "sigma_e": 0.1}
    u, y = sw.simulate(model, truth, input=UNIT, n=1500, rng=4)
    fit = sw.fit(model, u, y, method="qef", start={"a": -0.9, "b": -5, "c": 3})
    assert all(abs(fit.params[k] - truth[k]) < 4 * fit.stderr[k] for k in "abc")


def test_a_weak_pole_that_the_data_show_keeps_its_narrow_interval():
    model = sw.Wiener("(b0 + b1/q)/(1 + a1/q + a2/q**2)", "x + x**3/5", var_v=0.05, var_e=0.05)
    truth = {"b0": 0.6, "b1": 0.24, "a1": -0.1, "a2": -0.42}  # a zero at −0.4, a pole at −0.6
    fit = sw.fit(model, *sw.simulate(model, truth, input=UNIT, n=2000, rng=0))
    bound = sw.accuracy(model, truth, input=UNIT, n=2000).stderr
    assert not fit.notes
    assert fit.stderr == pytest.approx(bound, rel=0.3)


def test_long_record_is_searched_in_part_and_fitted_whole():
    model, truth = sw.Wiener("b/(q - a)", "x**3", var_v=0.1), {"a": 0.7, "b": 1, "sigma_e": 0.3}
    u, y = sw.simulate(model, truth, input=GAUSSIAN, n=70_000, rng=0)
    fit = sw.fit(model, u, y)
    assert_recovers(fit, truth)
    bound = sw.accuracy(model, truth, input=GAUSSIAN, n=70_000).stderr
    assert fit.stderr == pytest.approx(bound, rel=0.05)


def test_bounds_are_respected():
    fit = sw.fit(CUBIC, U, Y, bounds={"theta": (None, 0.45)})
    assert fit.params["theta"] == 0.45 and "bound" in fit.summary()
    assert fit.conf_int()["theta"][1] == 0.45
    inside = sw.fit(CUBIC, U, Y, bounds={"theta": (0, 1)})
    assert inside.params == pytest.approx(sw.fit(CUBIC, U, Y).params, abs=1e-4)


def test_a_variance_may_end_at_zero():
    model = sw.Wiener("theta + q**-1", "x + x**3", var_e=0.1)
    fits = [
        sw.fit(model, *sw.simulate(model, THETA | {"sigma_v": 0}, input=UNIT, n=500, rng=seed))
        for seed in range(6)
    ]
    assert any(fit.params["sigma_v"] == 0 for fit in fits)
    for fit in fits:
        low, high = fit.conf_int(0.999)["sigma_v"]
        assert fit.converged and low == 0 < high < 0.1


def test_only_the_square_is_seen():
    model = sw.Wiener("theta", "x**2/2", var_v=0.1, var_e=0.1)
    u, y = sw.simulate(model, {"theta": -1}, input=np.ones(1000), rng=0)
    fit = sw.fit(model, u, y)
    assert_recovers(fit, {"theta": 1})
    assert "positive root" in fit.notes[0]
    assert_recovers(sw.fit(model, u, y, start={"theta": -2}), {"theta": -1})
    assert_recovers(sw.fit(model, u, y, bounds={"theta": (None, 0)}), {"theta": -1})


@pytest.mark.parametrize(
    ("model", "truth", "hidden"),
    [
        (sw.Wiener("b + 1/q", "x"), {"b": 0.5, "sigma_v": 0.3, "sigma_e": 0.2}, "sigma_v sigma_e"),
        (sw.Wiener("g*(b + 1/q)", "k*x**3", var_v=0, var_e=1), {"b": 0.5, "g": 1, "k": 1}, "g k"),
        (
            sw.Wiener("g/(q - b)", "k*x + c*x**3", var_v=0, var_e=1),
            {"b": 0.5, "g": 1, "c": 1, "k": 1},
            "g c k",
        ),
        (
            sw.Wiener("g/(q - b)", "sign(x)", var_e=0.01),
            {"b": 0.5, "g": 1, "sigma_v": 0.3},
            "g sigma_v",
        ),
        (sw.Wiener("b + c*d/q", "x**3", var_v=0.1, var_e=1), {"b": 0.5, "c": 1, "d": 1}, "c d"),
    ],
)
@pytest.mark.parametrize("method", ["ml", "qml", "pem"])
def test_what_cannot_be_separated_is_named(model, truth, hidden, method):
    u, y = sw.simulate(model, truth, input=UNIT, n=1000, rng=0)
    with pytest.warns(sw.FitWarning, match=f"and {hidden.split()[-1]} are not identifiable"):
        fit = sw.fit(model, u, y, method=method)
    assert [name for name, error in fit.stderr.items() if error == np.inf] == hidden.split()
    predicted = sw.accuracy(model, truth, input=UNIT, method=method).stderr
    assert abs(fit.params["b"] - 0.5) < 4 * fit.stderr["b"]
    assert 0.7 < fit.stderr["b"] / predicted["b"] < 1.4
    assert [name for name, error in predicted.items() if error == np.inf] == hidden.split()


@pytest.mark.parametrize(("method", "seed"), [("ii-simulated", 0), ("ii-conditional", 7)])
def test_a_method_that_sees_too_little_admits_it(method, seed):
    model = sw.Wiener("b0 + b1/q", "sat(x, -0.5, c)")
    truth = {"b0": 1, "b1": -0.5, "c": 0.8, "sigma_v": 0.3, "sigma_e": 0.1}
    fit = sw.fit(model, *sw.simulate(model, truth, input=UNIT, rng=seed), method=method)
    assert 0 < fit.conf_int()["b0"][0] < 1 and fit.conf_int()["b0"][1] == np.inf


def test_output_error_shows_its_bias():
    u, y = sw.simulate(HAGENBLAD, HAGENBLAD_TRUTH, input=UNIT, n=5000, rng=0)
    fit = sw.fit(HAGENBLAD, u, y, method="oe")
    assert "does not estimate sigma_v" in " ".join(fit.notes) and fit.stderr["sigma_v"] == np.inf
    assert fit.params["c0"] == pytest.approx(4, abs=0.5) and fit.params["sigma_v"] == 0


def test_an_estimating_function_converges_with_a_variance_on_its_bound():
    model = sw.Wiener("b/(q - a)", "x**3", var_v=0.139)
    truth = {"a": 0.7, "b": 0.5, "sigma_e": 0.1}
    u, y = sw.simulate(model, truth, input=sw.Gaussian(var=0.5), n=500, rng=14)
    fit = sw.fit(model, u, y, method="pem")
    assert fit.params["sigma_e"] == 0
    assert_recovers(fit, {"a": 0.7, "b": 0.5})
