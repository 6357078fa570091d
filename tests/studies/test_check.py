from functools import wraps

import numpy as np
import pytest

from symwiener.errors import SymwienerError
from symwiener.forms.derivation import AVERAGED, CONDITIONAL, Forms, derive
from symwiener.forms.names import FormName
from symwiener.model.laws import Binary, Gaussian, Laplace, Uniform
from symwiener.model.wiener import Wiener
from symwiener.studies.check import check
from symwiener.studies.check.agreement import _requested
from symwiener.symbolic.conditional import conditional_forms

TAPS = "theta + q**-1"


@pytest.mark.parametrize(
    ("model", "law", "at"),
    [
        (Wiener(TAPS, "x**3"), Uniform(), {"theta": 0.5}),
        (Wiener("1/(q - a)", "sat(x, lo, hi)"), Gaussian(filter="1 + q**-1/2"), {}),
        (Wiener(TAPS, "tanh(x)", v=Laplace(mean=0.1), e=Uniform(mean=1)), None, {}),
        (Wiener(TAPS, "x**9", v=Binary(filter="1/(1 - q**-1/2)")), None, {}),
        (Wiener(TAPS, "relu(x)"), None, {"m": 0}),
        (Wiener(TAPS, "abs(exp(k*x))"), None, {}),
        (Wiener(TAPS, "quantize(x, d)"), None, {}),
        (Wiener(TAPS, "abs(x)", v=Binary(), var_e=0), None, {}),
    ],
)
def test_right_forms_pass(model, law, at):
    forms = derive(model, law)
    result = check(forms, at)
    assert result.failures == ()
    assert {one.name.split("[")[0] for one in result.comparisons} == set(forms.names)
    assert result.at.items() >= at.items()
    assert "All agree." in result.summary()


@pytest.mark.parametrize("name", CONDITIONAL)
def test_a_corrupted_form_fails(name, monkeypatch):
    model = Wiener(TAPS, "x**3 + x", var_v=0.2, var_e=0.1)
    # Not from derive, whose cache would keep the corrupted functions.
    forms, source = Forms(model, None, None), conditional_forms(model)
    right = {key: getattr(forms, key) for key in CONDITIONAL}
    monkeypatch.setitem(vars(source), name, right[name] * 1.00001)
    result = check(forms)
    assert not result.passed
    assert result.failures == (name,)
    assert f"These disagree: {name}." in result.summary()


def test_gamma_is_left_out_where_there_is_no_information():
    result = check(derive(Wiener(TAPS, "sat(x, 1)", v=Uniform())), {"m": 5})
    assert result.passed
    assert "gamma" not in {one.name for one in result.comparisons}


def test_simulation_alone_catches_corrupted_averages(monkeypatch):
    forms = Forms(Wiener(TAPS, "x + x**3/10", var_v=0.2, var_e=0.1), Uniform(var=1), None)
    right = {name: getattr(forms, name) for name in AVERAGED}
    for name, form in right.items():
        monkeypatch.setitem(vars(forms.averaged), name, form * (2 if name == "bla_cov" else 1.05))
    monkeypatch.setattr(forms.averaged, "is_closed", lambda name: False)
    assert {name.split("[")[0] for name in check(forms).failures} == set(AVERAGED)


@pytest.mark.parametrize(("at", "message"), [({"a": 2}, "unstable"), ({"b": 1}, "no parameter")])
def test_a_bad_point_is_refused(at, message):
    with pytest.raises(SymwienerError, match=message):
        check(derive(Wiener("1/(q - a)", "x**3")), at)


@pytest.mark.parametrize(
    "name",
    [
        "fisher",
        "asymptotic_cov:pem",
        "asymptotic_bias",
        "autocovariance",
        "bla_response",
        "distortion",
        "series:variance:4",
    ],
)
def test_a_form_on_request_passes_unless_it_is_corrupted(name, monkeypatch):
    forms = Forms(Wiener(TAPS, "x + x**3", var_v=0.04, var_e=0.1), Uniform(var=0.5), None)
    point, key = {"theta": 0.5, "m": 0.7, "omega": 1.0}, FormName.of(name)
    assert all(one.passed for one in _requested(forms, key, point, np.random.default_rng(0)))
    right = forms.lambdify

    def corrupted(*name):
        function = right(*name)
        if FormName.of(*name).base != key.base:
            return function
        return wraps(function)(lambda **values: 1.4 * function(**values))

    monkeypatch.setattr(forms, "lambdify", corrupted)
    assert not all(one.passed for one in _requested(forms, key, point, np.random.default_rng(0)))


@pytest.mark.parametrize(
    ("sensor", "var_e", "name"),
    [
        ("sat(x, 0.3)", 0.1, "series:mean:2"),
        ("relu(x)", 0.1, "series:fim:4"),
        ("tanh(x)", 0.1, "series:variance:8"),
        ("x**3", 0, "series:fim:2"),
        ("x**3", 0.1, "series:predictor:2"),
        ("x**3", 0.1, "series:bla_jacobian:2"),
    ],
)
def test_a_series_is_checked_where_it_is_far_from_its_sum(sensor, var_e, name):
    forms = Forms(Wiener(TAPS, sensor, var_v=0.16, var_e=var_e), Uniform(var=0.5), None)
    point, key = {"theta": 0.5, "m": 0.7}, FormName.of(name)
    assert all(one.passed for one in _requested(forms, key, point, np.random.default_rng(0)))
    right = forms.lambdify(name)
    forms._functions[key] = wraps(right)(lambda **values: 1.01 * right(**values))
    assert not all(one.passed for one in _requested(forms, key, point, np.random.default_rng(0)))
