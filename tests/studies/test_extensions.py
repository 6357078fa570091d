"""Every method, study and form on each extension of the model: a right result, or a refusal."""

import json
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pytest

import symwiener as sw
from symwiener.criteria.methods import METHODS
from symwiener.forms.names import AVERAGED, CONDITIONAL, ON_REQUEST
from symwiener.studies.check import check

N = 2000
NOISE = {"var_v": 0.05, "var_e": 0.05}
SENSOR, NORMAL, UNIFORM = "x + x**3/5", sw.Gaussian(1), sw.Uniform(1)
BY_LAW = ("ii", "ii-unweighted", "ii-zero")
BY_LAGS = (*BY_LAW, "ii-conditional", "ii-simulated")
IN_TIME = ("autocovariance", "bla_response", "distortion")
OVER_INPUT = (*AVERAGED, *IN_TIME, "asymptotic_cov", "asymptotic_bias")


class Case(NamedTuple):
    model: sw.Wiener
    at: dict[str, float]
    input: Any = NORMAL
    time: dict[str, Any] = {}  # noqa: RUF012
    cause: str = ""  # that a refusal names
    refused: tuple[str, ...] = ()

    def outcome(self, job):
        is_refused = job in self.refused
        return pytest.raises(sw.SymwienerError, match=self.cause) if is_refused else nullcontext()

    @property
    def settings(self):
        return {"input": self.input, "n": N, **self.time}


def wiener(dynamics, **changes):
    return sw.Wiener(dynamics, SENSOR, **NOISE | changes)


STEP, STAMPS = {"dt": 0.5}, {"t": np.random.default_rng(0).uniform(0.1, 1, N).cumsum()}
LAG, TWO = {"K": 1.5, "T": 1.2}, {"a": "b1 + 0.5/q", "b": "b2/q"}
CASES = {
    "s": Case(wiener("K*exp(-0.2*s)/(1.2*s + 1)"), {"K": 1.5}, time=STEP),
    "dead time": Case(
        wiener("K*exp(-L*s)/(T*s + 1)"),
        LAG | {"L": 0.75},
        time=STEP,
        cause="dead time L",
        refused=("predictor", *OVER_INPUT),
    ),
    "uneven": Case(
        wiener("K/(T*s + 1)"),
        LAG,
        time=STAMPS,
        cause="uneven time stamps|give dt=",
        refused=(*BY_LAGS, "predictor", *OVER_INPUT),
    ),
    "several": Case(
        wiener(TWO),
        {"b1": 0.7, "b2": -0.5},
        {"b": sw.Uniform(0.5), "a": sw.Uniform(1, 0.3)},
        cause="several inputs",
        refused=("predictor", "bla_response", "distortion"),
    ),
    "two families": Case(
        wiener(TWO),
        {"b1": 0.7, "b2": -0.5},
        {"a": UNIFORM, "b": NORMAL},
        cause="several inputs",
        refused=(*BY_LAW, "predictor", "bla_response", "distortion"),
    ),
    "polynomial actuator": Case(
        wiener("b + 0.5/q", actuator="u + k*u**2"),
        {"b": 0.7, "k": 0.3},
        sw.Uniform(1, 0.2),
        cause="an actuator",
        refused=BY_LAW,
    ),
    "actuator": Case(
        wiener("b/(q - a)", actuator="tanh(k*u)"),
        {"b": 0.7, "a": 0.5, "k": 1},
        cause="an actuator",
        refused=(*BY_LAW, *OVER_INPUT),
    ),
    "integrator": Case(
        wiener("K/(s*(s + 1))"),
        {"K": 0.05},
        time=STEP,
        cause="an integrator",
        refused=(*BY_LAGS, "predictor", *OVER_INPUT),
    ),
    "noise in s": Case(
        wiener("b/q", var_v=None, v=sw.Gaussian(0.1, filter="1/(s/2 + 1)")), {"b": 0.7}, time=STEP
    ),
}
each_case = pytest.mark.parametrize("name", CASES)


@cache
def record(name):
    return sw.simulate(*CASES[name][:2], **CASES[name].settings, rng=1)


def derived(case):
    return sw.derive(case.model, case.input, dt=case.time.get("dt"))


@each_case
@pytest.mark.filterwarnings("ignore::symwiener.errors.FitWarning")  # a biased method's own checks
def test_each_method_lands_where_its_accuracy_says(name):
    case, (u, y) = CASES[name], record(name)
    for method in METHODS:
        with case.outcome(method):
            fit = sw.fit(case.model, u, y, method=method, input=case.input, **case.time)
        with case.outcome(method):
            found = sw.accuracy(case.model, case.at, method=method, **case.settings)
        if method not in case.refused:
            assert found.model == fit.model == case.model
            for key, value in case.at.items():
                assert abs(fit.params[key] - value - found.bias[key]) < 4 * found.stderr[key]
                # One record says little of the spread of an integrator, or of a rough method.
                if name != "integrator" and method != "ii-zero" and not METHODS[method].is_biased:
                    assert 2 / 3 < fit.stderr[key] / found.stderr[key] < 3 / 2, method


@each_case
def test_each_form_is_derived_or_refused(name):
    case, forms = CASES[name], derived(CASES[name])
    point = case.at | {"m": 0.3, "omega": 1.0, "u": np.ones(3)}
    for form in (*CONDITIONAL, *AVERAGED, *ON_REQUEST):
        with case.outcome(form):
            function = forms.lambdify(form)
            assert np.isfinite(function(**{key: point[key] for key in function.required})).all()


@pytest.mark.parametrize("name", ["dead time", "several", "two families", "polynomial actuator"])
def test_the_forms_agree_with_a_simulation(name):
    more = [form for form in IN_TIME if form not in CASES[name].refused or name == "dead time"]
    report = check(derived(CASES[name]), CASES[name].at, more=more)
    assert report.passed
    assert {one.name.partition("[")[0] for one in report.comparisons} > set(AVERAGED)


@each_case
def test_the_other_studies_keep_the_whole_model(name):
    case = CASES[name]
    alone = sw.accuracy(case.model, case.at, method="pem", **case.settings)
    table = sw.compare(case.model, case.at, method="pem", **case.settings)
    assert table.entries[1].accuracy.stderr == alone.stderr
    study = sw.monte_carlo(case.model, case.at, methods="pem", runs=2, rng=0, **case.settings)
    assert study["pem"].predicted_std == pytest.approx(alone.stderr)
    assert not study["pem"].failures
    # This sensor grows steeper away from zero, which pays until v is all the noise.
    steep, over = case.model.replace(sensor=f"g*({SENSOR})"), {"g": (0.5, 1)}
    best = sw.design(steep, case.at, over=over, method="pem", **case.settings)
    assert best.values == {"g": 1}
    assert best.accuracy.stderr == pytest.approx(alone.stderr, rel=0.1)


def test_the_predicted_spread_of_several_inputs_is_the_measured_one():
    case, runs = CASES["several"], 100
    study = sw.monte_carlo(*case[:2], methods="ii", runs=runs, rng=0, workers=1, **case.settings)
    found = study["ii"]
    assert found.std == pytest.approx(found.predicted_std, rel=3 / np.sqrt(2 * runs))


def test_an_integrator_has_the_mean_variance_of_least_squares_over_its_paths():
    paths = 0.5 * np.random.default_rng(0).normal(size=(4000, 199)).cumsum(1)
    variances = 1 / np.square(paths).sum(1)
    model = sw.Wiener("K/s", "x", var_v=0, var_e=1)
    found = sw.accuracy(model, {"K": 1}, input=NORMAL, n=200, dt=0.5, method="pem")
    assert found.cov.item() == pytest.approx(variances.mean(), abs=3 * variances.std() / 64**0.5)


@pytest.mark.parametrize(
    ("name", "method"),
    [("dead time", "pem"), ("several", "pem"), ("several", "ii"), ("several", "ii-conditional")],
)
def test_the_accuracy_forms_are_the_numbers_of_accuracy(name, method):
    case = CASES[name]
    form = derived(case).near(**case.at).lambdify("asymptotic_cov", method)(**case.at)
    found = sw.accuracy(case.model, case.at, method=method, **case.settings)
    assert form / N == pytest.approx(found.cov, rel=2e-3)


def test_drawn_sequences_give_the_closed_form_of_an_actuator():
    model = wiener("b/(q - a)", actuator="u + u**2/2")
    at, method = {"b": 0.3, "a": 0.8}, "pem-unweighted"
    form = sw.derive(model, UNIFORM).lambdify("asymptotic_cov", method)(**at)
    found = sw.accuracy(model, at, input=UNIFORM, n=4000, method=method)
    assert np.diag(found.cov) == pytest.approx(np.diag(form) / 4000, rel=0.1)
    assert "simulation" in found.notes[0]


def test_a_dead_time_is_refused_outside_its_step():
    case = CASES["dead time"]
    bla = derived(case).near(L=0.6).lambdify("bla")
    fixed = sw.derive(case.model.subs(L=0.9), NORMAL, dt=0.5).lambdify("bla")
    assert bla(L=0.9, **LAG) == pytest.approx(fixed(**LAG))
    with pytest.raises(sw.SymwienerError, match=r"dead time within 0\.5 to 1"):
        bla(L=1.1, **LAG)


@pytest.mark.parametrize("law", [sw.Gaussian, sw.Uniform])
def test_the_numerical_bla_of_several_inputs_holds_at_a_kink_and_under_colour(law):
    v = sw.Gaussian(0.05, filter="1 + 0.8/q")
    model = sw.Wiener({"a": "b1/(q - 0.5)", "b": "b2/q"}, "sat(x, 0.7)", v=v, var_e=0.01)
    laws = {"a": law(1, 0.2), "b": law(0.5, filter="1 + 0.5/q")}
    assert check(sw.derive(model, laws, lags=3), {"b1": 0.7, "b2": 1}).passed


def test_a_given_sequence_may_stand_beside_a_law():
    model, at = sw.Wiener({"a": "b1", "b": "b2/q"}, "x", var_v=0, var_e=1), {"b1": 1, "b2": 1}
    found = sw.accuracy(model, at, input={"a": np.full(2000, 2.0), "b": NORMAL})
    assert found.stderr == pytest.approx({"b1": 8000**-0.5, "b2": 2000**-0.5}, rel=0.02)


def test_indirect_inference_measures_each_law_from_its_own_level():
    model, at = wiener(TWO, offset="d"), {"b1": 0.7, "b2": -0.5, "d": -17}
    laws = {"a": sw.Gaussian(1, 10), "b": sw.Gaussian(1, -10)}
    fit = sw.fit(model, *sw.simulate(model, at, input=laws, rng=0), method="ii", input=laws)
    assert all(abs(fit.params[key] - at[key]) < 3 * fit.stderr[key] for key in at)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"input": NORMAL}, "a and b move together"),
        ({"input": {"a": NORMAL}}, "no law for 'b'"),
        ({"input": NORMAL, "auxiliary": "b/(q - a)"}, "several inputs"),
    ],
)
def test_indirect_inference_refuses_inputs_unlike_their_laws(options, message):
    a, other = np.random.default_rng(0).normal(size=(2, N))
    u, model = {"a": a, "b": 0.6 * np.roll(a, 2) + 0.8 * other}, wiener(TWO)
    _, y = sw.simulate(model, {"b1": 1, "b2": 1}, input=u, rng=0)
    with pytest.raises(sw.SymwienerError, match=message):
        sw.fit(model, u, y, method="ii", **options)


def test_a_saved_study_holds_its_step_and_each_input(tmp_path):
    model, path = wiener({"a": "K/(s + 1)", "b": "1/(s + 2)"}), tmp_path / "study.json"
    settings = {"input": NORMAL, "n": 100, "runs": 1, "methods": "pem", "output": path}
    sw.monte_carlo(model, {"K": 1}, dt=0.5, **settings)
    assert list(json.loads(path.read_text())["settings"]["input"]) == ["a", "b"]
    for time, key in (({"dt": 0.25}, "dt"), ({"t": np.arange(100) / 2}, "t")):
        with pytest.raises(sw.SymwienerError, match=f"differs in {key}\\b"):
            sw.monte_carlo(model, {"K": 1}, **time, **settings)
