import numpy as np
import pytest
from examples import SPREAD_2015
from scipy import optimize, signal

import symwiener as sw
from symwiener.criteria.indirect.input_law import stated_law
from symwiener.errors import FitError, FitWarning
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.system.noise import Noise

EXAMPLE = sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)
TRUTH = {"theta": 0.5}
GAUSSIAN, UNIFORM = sw.Gaussian(var=1 / 3), sw.Uniform(var=1 / 3)
METHODS = ["ii", "ii-unweighted", "ii-zero", "ii-conditional", "ii-simulated", "ii-oe"]
LAWS = [sw.Gaussian, sw.Uniform, sw.Binary, sw.Laplace]


def predicted(method, law=UNIFORM, model=EXAMPLE, **options):
    return sw.accuracy(model, TRUTH, input=law, method=method, **options).stderr["theta"]


def data(model=EXAMPLE, at=TRUTH, law=UNIFORM, n=1000, rng=0):
    return sw.simulate(model, at, input=law, n=n, rng=rng)


def over_identification(fit):
    ((_, test),) = fit.evidence.tests
    return test


@pytest.mark.parametrize("method", ["ii", "ii-unweighted", "ii-zero", "ii-conditional"])
def test_asymptotic_spread_in_the_2015_example(method):
    gaussian, uniform = SPREAD_2015[method]
    assert predicted(method, GAUSSIAN) == pytest.approx(gaussian, abs=1e-5)
    assert predicted(method, UNIFORM) == pytest.approx(uniform, abs=1e-5)


def test_simulation_inflates_the_variance_by_one_plus_one_over_s():
    ratio = predicted("ii-simulated", simulations=4) / predicted("ii-conditional")
    assert ratio**2 == pytest.approx(1.25)


@pytest.mark.parametrize("method", ["ii-conditional", "ii-oe"])
def test_a_long_sequence_has_the_accuracy_of_its_law(method):
    u, _ = data(n=400_000)
    assert predicted(method, u) == pytest.approx(predicted(method, n=len(u)), rel=0.01)


def test_unweighted_estimate_solves_equation_7_on_equation_17():
    u, y = data()
    beta = np.linalg.lstsq(np.c_[u[1:], u[:-1], np.ones(999)], y[1:])[0]
    exact = optimize.least_squares(lambda t: np.r_[0.6 * t**3 + 1.6 * t, t**2 + 1.2] - beta[:2], 1)
    fit = sw.fit(EXAMPLE, u, y, method="ii-unweighted", input=UNIFORM)
    assert fit.params["theta"] == pytest.approx(exact.x[0], abs=1e-4)


def test_output_error_fit_of_the_estimated_mean_is_that_of_the_data():
    u, y = data()

    def output_error(target):
        return optimize.least_squares(lambda b: (b * u[1:] + u[:-1]) ** 3 - target, 0.5).x[0]

    def binding(theta):
        m = theta * u[1:] + u[:-1]
        return output_error(m**3 + 0.6 * m)

    exact = optimize.brentq(lambda theta: binding(theta) - output_error(y[1:]), 0.2, 0.8)
    assert sw.fit(EXAMPLE, u, y, method="ii-oe").params["theta"] == pytest.approx(exact, abs=2e-3)


@pytest.mark.parametrize("method", METHODS)
def test_spread_and_coverage_over_many_records(method):
    options = {"method": method, "input": UNIFORM, "simulations": 2}
    fits = [sw.fit(EXAMPLE, *data(rng=run), rng=run, **options) for run in range(300)]
    errors, stderr = np.array([(f.params["theta"] - 0.5, f.stderr["theta"]) for f in fits]).T
    assert all(fit.converged for fit in fits)
    assert errors.std() == pytest.approx(predicted(method, simulations=2), rel=0.12)
    assert abs(errors.mean()) < 0.2 * errors.std()
    assert 0.91 < np.mean(abs(errors) < 1.96 * stderr) < 0.985


COLOURED_INPUT = sw.Gaussian(var=1 / 3, filter="0.6/(1 - 0.8/q)")
COLOURED = sw.Wiener(
    "theta + q**-1", "x**3", v=sw.Gaussian(var=0.2, filter=COLOURED_INPUT.filter), var_e=0.1
)


def coloured_fits(model, method, runs):
    records = (data(COLOURED, law=COLOURED_INPUT, n=2000, rng=run) for run in range(runs))
    fits = [sw.fit(model, u, y, method=method, input=COLOURED_INPUT) for u, y in records]
    return np.array([(f.params["theta"] - 0.5, f.stderr["theta"]) for f in fits]).T


@pytest.mark.parametrize("model", [EXAMPLE, COLOURED], ids=["undeclared", "declared"])
def test_a_typical_record_has_the_true_error_under_colour(model):
    exact = predicted("ii-unweighted", COLOURED_INPUT, COLOURED, n=2000)
    assert np.median(coloured_fits(model, "ii-unweighted", 30)[1]) == pytest.approx(exact, rel=0.1)


def test_colour_that_helps_narrows_the_intervals_below_those_of_white_noise():
    at, noise = {"a": 0.5, "b": -0.4, "c": 0.3}, sw.Gaussian(0.2, filter=COLOURED_INPUT.filter)
    white = sw.Wiener("a + b/q + c/q**2", "x + x**3/5", var_v=0.2, var_e=0.2)
    true = sw.Wiener(white.dynamics, white.sensor, v=noise, e=noise)
    options = {"method": "ii", "input": COLOURED_INPUT}
    u, y = data(true, at, COLOURED_INPUT, n=20_000)
    exact = sw.fit(true, u, y, **options).stderr["b"]
    assert sw.accuracy(white, at, n=len(u), **options).stderr["b"] > 1.6 * exact
    assert sw.fit(white, u, y, **options).stderr["b"] == pytest.approx(exact, rel=0.15)


def test_coverage_of_heavy_tailed_scores_under_undeclared_colour():
    errors, stderr = coloured_fits(EXAMPLE, "ii-oe", 400)
    assert 0.925 < np.mean(abs(errors) < 1.96 * stderr) < 0.975


def test_accuracy_under_a_law_follows_a_jump_that_little_noise_blurs():
    model = sw.Wiener("theta + q**-1", "sign(x)", var_v=1e-5, var_e=0.1)
    u, _ = data(law=GAUSSIAN, n=10**6)
    long = predicted("ii-conditional", u, model)
    assert predicted("ii-conditional", GAUSSIAN, model, n=len(u)) == pytest.approx(long, rel=0.1)


CASES = {
    "pole and saturation": (
        sw.Wiener("b/(q**2 - a*q)", "sat(x, 1)", var_v=0.1, var_e=0.05),
        {"a": 0.6, "b": 0.7},
        sw.Uniform(var=1),
    ),
    "relay with an offset": (
        sw.Wiener("theta + q**-1", "sign(x)", var_v=0.2, var_e=0.1, offset="c"),
        {"theta": 0.5, "c": 0.3},
        sw.Laplace(var=1),
    ),
    "constant term and a coloured input with a mean": (
        sw.Wiener("b0 + b1/q", "c + x + 0.3*x**3", v=sw.Uniform(var=0.1), var_e=0.1),
        {"b0": 0.4, "b1": 0.2, "c": 2.0},
        sw.Gaussian(var=0.5, mean=0.3, filter="q/(q - 0.6)"),
    ),
    "unknown variances": (
        sw.Wiener("theta + q**-1", "x**3"),
        {"theta": 0.5, "sigma_v": 0.3, "sigma_e": 0.6},
        sw.Binary(var=0.3),
    ),
    "coloured noise": (
        sw.Wiener("theta + q**-1", "x**3", v=sw.Gaussian(0.1, filter="q/(q - 0.7)"), var_e=0.1),
        TRUTH,
        sw.Uniform(var=0.2, filter="1 + 0.5/q"),
    ),
}


@pytest.mark.parametrize("method", ["ii", "ii-conditional", "ii-simulated", "ii-oe"])
@pytest.mark.parametrize("case", CASES)
def test_gappy_experiments_give_the_truth_with_the_predicted_error(case, method):
    model, at, law = CASES[case]
    u, y = data(model, at, law, n=12_000)
    y[np.random.default_rng(1).random(len(y)) < 0.2] = np.nan
    fit = sw.fit(model, np.split(u, 6)[::-1], np.split(y, 6)[::-1], method=method, input=law)
    assert fit.converged
    assert all(abs(fit.params[name] - at[name]) < 3.5 * fit.stderr[name] for name in at)
    if case != "coloured noise":
        expected = sw.accuracy(model, at, input=law, n=9600, method=method).stderr
        assert fit.stderr == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("method", ["ii", "ii-unweighted", "ii-conditional", "ii-oe"])
def test_over_identification_is_chi_square_and_finds_a_missing_tap(method):
    def test(model, run):
        fit = sw.fit(EXAMPLE, *data(model, rng=run), method=method, input=UNIFORM, lags=4)
        return over_identification(fit)

    tests = [test(EXAMPLE, run) for run in range(100)]
    freedom = 4 if method == "ii-oe" else 3  # its auxiliary model has an offset as well
    assert {one.freedom for one in tests} == {freedom}
    assert np.mean([one.statistic for one in tests]) == pytest.approx(freedom, abs=0.75)
    assert test(sw.Wiener("theta + 1/q + 0.4/q**3", "x**3", var_v=0.2, var_e=0.1), 0).statistic > 25


def test_simulations_follow_their_seed():
    one, again, other = (
        sw.fit(EXAMPLE, *data(), method="ii-simulated", rng=seed).params for seed in (1, 1, 2)
    )
    assert one == again != other


@pytest.mark.parametrize("method", METHODS)
def test_units_change_nothing(method):
    model = sw.Wiener("1e6*(theta + q**-1)", "1e6*x**3", var_v=0.2, var_e=1e11)
    u, y = data()
    scaled = sw.fit(model, 1e-6 * u, 1e6 * y, method=method, input=sw.Uniform(var=1e-12 / 3))
    plain = sw.fit(EXAMPLE, u, y, method=method, input=UNIFORM)
    assert scaled.params == pytest.approx(plain.params, rel=1e-4)
    assert scaled.stderr == pytest.approx(plain.stderr, rel=1e-4)


@pytest.mark.parametrize("method", ["ii", "ii-conditional"])
def test_noise_free_linear_data_are_fitted_exactly(method):
    model = sw.Wiener("theta + q**-1", "x", var_v=0, var_e=0)
    fit = sw.fit(model, *data(model), method=method, input=UNIFORM)
    assert fit.params == pytest.approx(TRUTH, abs=1e-8)


def test_a_constant_input_is_matched_by_the_level():
    model = sw.Wiener("theta", "x**2/2", var_v=0.1, var_e=0.1)
    u, y = sw.simulate(model, {"theta": 1}, input=np.ones(1000), rng=0)
    fit = sw.fit(model, u, y, method="ii-conditional")
    assert fit.params["theta"] == pytest.approx(np.sqrt(2 * y.mean() - 0.1), abs=1e-4)


@pytest.mark.parametrize("method", ["ii", "ii-conditional", "ii-simulated"])
@pytest.mark.parametrize("sensor", ["x**2", "abs(x)"])
def test_an_even_sensor_is_named_unless_the_input_has_a_mean(sensor, method):
    model, shifted = sw.Wiener("theta + q**-1", sensor, var_v=0.2, var_e=0.1), sw.Uniform(1, 0.5)
    assert predicted(method, model=model) == np.inf
    with pytest.raises(FitError, match=r"theta (is )?not identifiable"):
        sw.fit(model, *data(model), method=method, input=UNIFORM)
    fit = sw.fit(model, *data(model, law=shifted), method=method, input=shifted)
    assert abs(fit.params["theta"] - 0.5) < 3 * fit.stderr["theta"] < 0.3


def test_a_shared_gain_is_named():
    model = sw.Wiener("K*(theta + q**-1)", "c*x**3", var_v=0, var_e=0.1)
    with pytest.warns(FitWarning, match="K and c are not identifiable"):
        fit = sw.fit(model, *data(model, TRUTH | {"K": 1, "c": 1}), method="ii", input=UNIFORM)
    assert fit.stderr["theta"] < 0.05


def test_a_variance_left_out_is_taken_from_the_input():
    u, y = data()
    fits = (sw.fit(EXAMPLE, u, y, method="ii", input=sw.Uniform(v)) for v in (None, np.mean(u**2)))
    assert next(fits).params == pytest.approx(next(fits).params)


@pytest.mark.parametrize(
    ("actual", "stated", "fault"),
    [
        (sw.Uniform(1 / 3, mean=0.2), UNIFORM, "mean is about"),
        (sw.Gaussian(0.5), GAUSSIAN, "var is about"),
        (UNIFORM, GAUSSIAN, "more like a uniform"),
        (GAUSSIAN, UNIFORM, "more like a gaussian"),
        (GAUSSIAN, sw.Laplace(1 / 3), "more like a gaussian"),
        (sw.Binary(1 / 3), UNIFORM, "more like a binary"),
        (sw.Gaussian(0.3, filter="q/(q - 0.35)"), GAUSSIAN, "1 apart"),
        (GAUSSIAN, sw.Gaussian(0.25, filter="1 + 0.6/q"), "1 apart"),
    ],
)
def test_an_input_unlike_its_law_is_refused(actual, stated, fault):
    with pytest.raises(sw.SymwienerError, match=f"{fault}.*ii-conditional"):
        sw.fit(EXAMPLE, *data(law=actual), method="ii", input=stated)


@pytest.mark.parametrize("colour", ["1", "q/(q - 0.95)", "1 + 1/q", "(q + 2)/(q**2 - q + 0.8)"])
@pytest.mark.parametrize("kind", LAWS)
def test_an_input_that_follows_its_law_is_never_refused(kind, colour):
    law, rng = kind(0.7, 0.3, colour), np.random.default_rng(0)
    for n, runs in ((40, 300), (1000, 300), (50_000, 2)):
        white = UNIT_LAWS[law.name].draw(rng, (runs, n + 300))
        for u in signal.lfilter(Noise(law).numerator, Noise(law).denominator, white)[:, 300:] + 0.3:
            assert stated_law(law).checked_variance([u]) == 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs the law.*ii-conditional"),
        ({"input": sw.Uniform(1, mean="c")}, "Give numbers"),
        ({"input": UNIFORM, "lags": 600}, "Too few samples"),
        ({"input": UNIFORM, "lags": 2}, "before the system responds"),
    ],
)
def test_bad_options_say_what_to_change(options, message):
    model = sw.Wiener("(theta + q**-1)/q**2", "x**3", var_v=0.2, var_e=0.1)
    with pytest.raises(sw.SymwienerError, match=message):
        sw.fit(model, *data(model), method="ii", **options)


def test_on_a_bound_the_others_move_as_their_covariance_says():
    model = sw.Wiener("a + b/q", "x + x**3/5", var_v=0.05, var_e=0.05)
    law = sw.Gaussian(var=1, filter="0.6/(1 - 0.8/q)")
    u, y = data(model, {"a": 0.6, "b": 0.4}, law, n=4000)
    free = sw.fit(model, u, y, method="ii", input=law)
    shift = 3 * free.stderr["a"]
    held = sw.fit(
        model, u, y, method="ii", input=law, bounds={"a": (free.params["a"] + shift, None)}
    )
    expected = free.params["b"] + shift * free.cov[0, 1] / free.cov[0, 0]
    assert held.params["b"] == pytest.approx(expected, abs=0.2 * free.stderr["b"])


def uniform_bla(theta):
    """Equation (17)."""
    return np.array([0.6 * theta**3 + 1.6 * theta, theta**2 + 1.2])


@pytest.mark.parametrize("weight", ["empirical", [[1, 0.4], [0.4, 3]], 1e9 * np.diag([1, 0])])
def test_a_weight_gives_the_optimum_of_equation_7(weight):
    u, y = data()
    regressors = np.c_[u[1:], u[:-1], np.ones(999)]
    projector = np.linalg.pinv(regressors)
    beta, matrix = projector @ y[1:], weight
    if isinstance(weight, str):  # the paper's J⁻¹ I J⁻¹, from the regression's own residuals
        shares = projector[:2] * (y[1:] - regressors @ beta)
        matrix = np.linalg.inv(shares @ shares.T)
    exact = optimize.minimize_scalar(
        lambda t: (uniform_bla(t) - beta[:2]) @ matrix @ (uniform_bla(t) - beta[:2]), (0.3, 0.6)
    )
    fit = sw.fit(EXAMPLE, u, y, method="ii", input=UNIFORM, weight=weight)
    assert fit.params["theta"] == pytest.approx(exact.x, abs=1e-4)


def test_the_error_follows_the_weight():
    fit = sw.fit(EXAMPLE, *data(n=20_000), method="ii", input=UNIFORM, weight=np.eye(2))
    assert fit.stderr["theta"] == pytest.approx(predicted("ii-unweighted", n=20_000), rel=0.03)


POLE = sw.Wiener("g/(q - p)", "x**3", var_v=0.1, var_e=0.1), {"g": 0.7, "p": 0.6}


def test_a_rational_auxiliary_model_is_matched_by_bussgangs_gain():
    (model, at), law = POLE, sw.Gaussian(var=1)
    u, y = data(model, at, law, n=20_000)
    a, b, _ = optimize.least_squares(
        lambda p: signal.lfilter([0, p[1]], [1, -p[0]], u) + p[2] - y, [0.5, 1, 0]
    ).x
    g = optimize.brentq(lambda g: 3 * g * (g**2 / (1 - a**2) + 0.1) - b, 0.1, 2)
    fit = sw.fit(model, u, y, method="ii", input=law, auxiliary="b/(q - a)")
    assert (np.abs(fit.theta - [g, a]) < 0.2 * np.sqrt(fit.cov.diagonal())).all()
    assert not fit.evidence.tests  # two statistics for two parameters


@pytest.mark.parametrize("method", ["ii", "ii-conditional"])
def test_a_rational_auxiliary_model_has_the_errors_of_its_spread(method):
    (model, at), law = POLE, sw.Uniform(var=1)
    options = {"method": method, "input": law, "auxiliary": "b/(q - a)"}
    fits = [sw.fit(model, *data(model, at, law, rng=run), **options) for run in range(60)]
    errors = np.median([np.sqrt(fit.cov.diagonal()) for fit in fits], 0)
    assert errors == pytest.approx(np.std([fit.theta for fit in fits], 0), rel=0.25)


def test_an_auxiliary_model_that_is_too_small_says_so():
    (model, at), law = POLE, sw.Gaussian(var=1)
    with pytest.raises(sw.SymwienerError, match="too few to determine the 2"):
        sw.fit(model, *data(model, at, law), method="ii", input=law, auxiliary="b/q")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": "paper"}, "'model', 'empirical' or"),
        ({"weight": [[1, 2], [2, 1]]}, "positive semi-definite"),
        ({"weight": np.eye(3)}, "2 by 2"),
        ({"weight": "empirical", "method": "pem"}, "not for 'pem'"),
        ({"auxiliary": "1/q"}, "needs parameters"),
        ({"auxiliary": "b/q", "method": "ii-oe"}, "not for 'ii-oe'"),
    ],
)
def test_a_bad_weight_or_auxiliary_model_says_what_to_change(options, message):
    with pytest.raises(sw.SymwienerError, match=message):
        sw.fit(EXAMPLE, *data(), **{"method": "ii", "input": UNIFORM} | options)
