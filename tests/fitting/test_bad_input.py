"""Bad and degenerate input gets our own error, or an answer that admits its doubt."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from examples import CUBIC, GAUSSIAN, ONE_POLE, ONE_POLE_TRUTH, THETA, UNIT
from scipy.signal import lfilter

import symwiener as sw
from symwiener.criteria.methods import METHODS
from symwiener.numeric.solver import minimise

U, Y = sw.simulate(CUBIC, THETA, input=GAUSSIAN, n=400, rng=0)


def spoiled(signal, value):
    return np.where(np.arange(len(signal)) == 7, value, signal)


@pytest.mark.parametrize(
    ("u", "y", "options", "cause"),
    [
        (U, Y[1:], {}, "400 samples and y has 399"),
        (U[:1], Y[:1], {}, "Too few samples"),
        (U, np.full(400, np.nan), {}, "Too few samples"),
        ([], [], {}, "no samples"),
        (U, None, {}, "no samples"),
        (spoiled(U, np.nan), Y, {}, r"u\[7\] is nan"),
        (U, spoiled(Y, np.inf), {}, r"y\[7\] is inf"),
        (U, spoiled(Y, 1e200), {}, "limit"),
        (U, Y + 1j, {}, "real numbers"),
        (U, ["a"] * 400, {}, "real numbers"),
        (np.c_[U, U], Y, {}, "one column"),
        ([U, U], Y, {}, "2 experiments and y holds 1"),
        (U, np.ones(400), {}, "y is constant"),
        (np.zeros(400), Y, {}, "theta is not identifiable"),
        (U, Y, {"method": "mle"}, "Choose from ml"),
        (U, Y, {"start": {"teta": 1}}, "no parameter 'teta'"),
        (U, Y, {"start": [1]}, "dict"),
        (U, Y, {"start": {"theta": np.nan}}, "finite"),
        (U, Y, {"start": {"theta": 2}, "bounds": {"theta": (0, 1)}}, "outside its bounds"),
        (U, Y, {"bounds": {"theta": (1, 0)}}, "low < high"),
        (U, Y, {"bounds": {"theta": 1}}, "pair"),
        (U, Y, {"method": "ii"}, "input"),
        (U, Y, {"validation": U}, "pair"),
        (U, Y, {"initial": "zero"}, "one of auto, steady, rest, unknown"),
        (U, Y, {"start": {"theta": 1, "θ": 2}}, "twice"),
        (pd.Series(U), pd.Series(Y)[::-1], {}, "different indexes"),
        ([pd.Series(U)], [pd.Series(Y, range(1, 401))], {}, "different indexes"),
    ],
)
def test_fit_names_the_cause(u, y, options, cause):
    with pytest.raises(sw.SymwienerError, match=cause):
        sw.fit(CUBIC, u, y, **options)


@pytest.mark.parametrize("name", ["v", "e"])
def test_too_many_unknown_noise_poles(name):
    law = sw.Gaussian(filter="1/(1 + c1/q + c2/q^2 + c3/q^3 + c4/q^4 + c5/q^5)")
    with pytest.raises(sw.SymwienerError, match=f"of {name} has 5 poles.*at most 4 unknown"):
        sw.fit(sw.Wiener("b", "x", **{name: law}), U, Y)


@pytest.mark.parametrize("call", [sw.simulate, sw.accuracy, sw.monte_carlo])
@pytest.mark.parametrize(
    ("model", "at", "options", "cause"),
    [
        (CUBIC, {}, {}, "No value is given for theta"),
        (CUBIC, THETA | {"sigma_v": 1}, {}, "no parameter 'sigma_v'"),
        (CUBIC, THETA, {"input": sw.Gaussian()}, "sigma_u"),
        (CUBIC, THETA, {"n": 0}, "n must be"),
        (CUBIC, THETA, {"n": 10**12}, "limit"),
        (CUBIC, THETA, {"input": U, "n": 5}, "Leave n out"),
        (CUBIC, THETA, {"input": "gaussian"}, "law"),
        (ONE_POLE, {"a": 1.01, "b": 1}, {}, "unstable"),
        (sw.Wiener("1", "x", var_v="s", var_e=1), {"s": -1}, {}, "negative"),
        (sw.Wiener("1", "sat(x, a, 1)", var_v=1, var_e=1), {"a": 2}, {}, "negative"),
        ("x**3", THETA, {}, "must be a Wiener"),
    ],
)
def test_settings_name_the_cause(call, model, at, options, cause):
    with pytest.raises(sw.SymwienerError, match=cause):
        call(model, at, **{"input": GAUSSIAN} | options)


@pytest.mark.parametrize(
    "convert",
    [
        list,
        pd.Series,
        pd.DataFrame,
        lambda a: a[:, None],
        lambda a: a[:, None].tolist(),
        lambda a: [a],
        lambda a: np.repeat(a, 2)[::2],
    ],
)
def test_any_container_gives_the_same_fit(convert):
    assert sw.fit(CUBIC, convert(U), convert(Y)).params == sw.fit(CUBIC, U, Y).params


def test_small_integers_do_not_overflow():
    model = sw.Wiener("theta + q**-1", "x**3/1e6", var_v=100, var_e=1)
    u = (300 * U).astype(np.int16)
    y = sw.simulate(model, THETA, input=u, rng=0)[1]
    assert sw.fit(model, u, y).params == sw.fit(model, u.astype(float), y).params


def test_a_greek_name_is_a_key_as_it_was_typed():
    model = sw.Wiener("θ + q**-1", "x**3", var_v=0.2, var_e=0.1)
    u, y = sw.simulate(model, {"θ": 0.5}, input=GAUSSIAN, n=400, rng=0)
    assert sw.fit(model, u, y, start={"θ": 0.3}, bounds={"θ": (0, 0.4)}).params == {"theta": 0.4}


def test_the_first_experiment_may_be_a_single_sample():
    assert sw.fit(CUBIC, [U[:1], U[1:]], [Y[:1], Y[1:]]).n == 400


WILD = {
    "huge outlier": (lambda u, y: (u, spoiled(y, 1e12)), "y[7]"),
    "outlier": (lambda u, y: (u, spoiled(y, -300)), "y[7]"),
    "outlier in u": (lambda u, y: (spoiled(u, 1e12), y), "u[7]"),
}
UNBIASED = [name for name, method in METHODS.items() if not method.is_biased]
NEED_A_LAW = ("ii", "ii-unweighted", "ii-zero")
PLANTS = [(CUBIC, THETA), (ONE_POLE, ONE_POLE_TRUTH)]


@pytest.mark.parametrize("case", WILD)
@pytest.mark.parametrize("method", UNBIASED)
@pytest.mark.parametrize(("model", "truth"), PLANTS)
def test_every_method_names_a_wild_sample(model, truth, method, case):
    spoil, sample = WILD[case]
    u, y = spoil(*sw.simulate(model, truth, input=GAUSSIAN, n=400, rng=0))
    if sample == "u[7]" and method in NEED_A_LAW:
        with pytest.raises(sw.SymwienerError, match="does not follow"):
            sw.fit(model, u, y, method=method, input=GAUSSIAN)
        return
    with pytest.warns(sw.FitWarning) as raised:
        sw.fit(model, u, y, method=method, input=GAUSSIAN)
    assert any(sample in str(warning.message) for warning in raised)


@pytest.mark.parametrize("method", [name for name in UNBIASED if name not in NEED_A_LAW])
def test_a_constant_input_shows_a_gain_and_from_rest_a_pole(method):
    for model, truth in PLANTS:
        u, y = sw.simulate(model, truth, input=np.full(400, 0.3), rng=0)
        intervals = sw.fit(model, u, y, method=method).conf_int(0.999)
        assert all(intervals[k][0] < value < intervals[k][1] for k, value in truth.items())


@pytest.mark.parametrize("model", [CUBIC, sw.Wiener("theta + q**-1", "x + x**3/9")])
def test_a_wild_sample_is_pointed_out(model):
    with pytest.warns(sw.FitWarning) as raised:
        sw.fit(model, spoiled(U, 1e12), Y)
    assert any("u[7]" in str(warning.message) for warning in raised)
    with pytest.warns(sw.FitWarning) as raised:
        sw.fit(model, U, spoiled(Y, 1e12))
    assert any("y[7]" in str(warning.message) for warning in raised)


def test_wrong_noise_levels_do_not_narrow_the_intervals():
    wrong = sw.Wiener("theta + q**-1", "x", var_v=0.01, var_e=0.01)
    u, y = sw.simulate(
        sw.Wiener(wrong.dynamics, "x", var_v=0.5, var_e=0.5), THETA, input=UNIT, rng=0
    )
    for method in ("ml", "qef", "qml", "pem", "ii", "ii-conditional"):
        with pytest.warns(sw.FitWarning, match="times the variance"):
            fit = sw.fit(wrong, u, y, method=method, input=UNIT)
        assert fit.stderr["theta"] == pytest.approx(np.sqrt(1 / 1000), rel=0.25), method
        assert "The data reject this model" in fit.summary()


def test_an_unstable_plant_is_pointed_out():
    u = np.random.default_rng(0).standard_normal(500) + 0.3
    with pytest.warns(sw.FitWarning, match="edge of stability"):
        fit = sw.fit(sw.Wiener("b/(q - a)", "x", var_v=0), u, lfilter([0, 1], [1, -1.01], u))
    assert abs(fit.params["a"]) < 1


def test_an_output_that_ignores_the_input_is_pointed_out():
    with pytest.warns(sw.FitWarning) as raised:
        sw.fit(sw.Wiener("b/(q - a)", "sin(x)", var_v=0), U, np.sin(np.arange(400) ** 2))
    assert any("no better than chance" in str(warning.message) for warning in raised)


def test_an_overload_code_in_a_new_input_keeps_its_place():
    lower, upper = sw.fit(CUBIC, U, Y).predict_interval([1, 1, 1e18])
    assert (lower <= upper).all() and upper[1] < 100 and lower[2] > 1e52


def test_a_fit_that_fails_says_so(monkeypatch):
    monkeypatch.setitem(minimise.__kwdefaults__, "max_evaluations", 1)
    with pytest.warns(sw.FitWarning, match="did not converge"):
        fit = sw.fit(CUBIC, U, Y, method="qml")
    assert not fit.converged and np.isnan(fit.stderr["theta"])
    assert "did not converge" in fit.summary()


def test_threads_agree_with_one_another():
    model = sw.Wiener("theta + q**-1", "x**3 + x/7", var_v=0.2)
    jobs = ["ml", "pem", "qef", "ii-conditional"] * 3
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda method: sw.fit(model, U, Y, method=method).params, jobs))
    assert together == [sw.fit(model, U, Y, method=method).params for method in jobs]
