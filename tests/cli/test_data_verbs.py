"""simulate, accuracy, montecarlo, fit and predict."""

import io
import json
import os
import subprocess
import sys
import warnings
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import symwiener as sw
from symwiener.cli.columns import show_columns
from symwiener.errors import FitWarning

MODEL = sw.Wiener("theta + q**-1", "x**3", var_v="0.2", var_e="0.1")
KNOWN = "--dynamics theta+q^-1 --sensor x^3 --var-v 0.2 --var-e 0.1"
EXAMPLE = f"{KNOWN} --at theta=1/2 --var-u 1/3"


def columns(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True)


@pytest.fixture
def data(cli):
    assert cli(f"simulate {EXAMPLE} --n 400 --seed 1 --output data.csv") == (0, "", "")
    table = columns(Path("data.csv").read_text())
    return table["u"], table["y"]


def test_a_result_is_never_written_over_its_data(cli, data):
    before = Path("data.csv").read_bytes()
    outcome = cli(f"fit data.csv {KNOWN} --output ./data.csv")
    assert outcome.status == 2 and "also an input" in outcome.err
    assert Path("data.csv").read_bytes() == before


def test_simulate_keeps_every_digit(cli, data):
    expected = sw.simulate(MODEL, {"theta": 0.5}, input=sw.Gaussian("1/3"), n=400, rng=1)
    assert np.array_equal(data, expected)
    again = json.loads(cli(f"simulate {KNOWN} --at theta=0 --input data.csv --format json").out)
    assert again["u"] == data[0].tolist()


def test_columns_keep_what_is_not_finite(capsys):
    signals = {"a": np.array([1e-7, np.nan, 3.0]), "b": np.array([-np.inf, 1e300, np.inf])}
    show_columns("", signals, Namespace(output=None, format="csv"))
    assert_array_equal(columns(capsys.readouterr().out).tolist(), np.c_[*signals.values()])


def test_accuracy_of_the_2015_example(cli):
    found = json.loads(cli(f"accuracy {EXAMPLE} --input uniform --method ii --format json").out)
    assert found["stderr"]["theta"] == pytest.approx(0.03652, rel=1e-3)
    assert r"\begin{tabular}" in cli(f"accuracy {EXAMPLE} --method pem --format latex").out


def test_montecarlo_takes_methods_in_both_ways(cli):
    line = f"montecarlo {EXAMPLE} --runs 3 --n 2e2 --seed 0 --method pem,qef --method ii"
    found = json.loads(cli(f"{line} --format json").out)
    assert (list(found["methods"]), found["runs"], found["n"]) == (["pem", "qef", "ii"], 3, 200)


def test_fit_save_and_predict(cli, data):
    status, out, err = cli(f"fit data.csv {KNOWN} --format json --output fit.json")
    fit = sw.fit(MODEL, *data)
    assert (status, json.loads(out)["params"]) == (0, pytest.approx(fit.params))
    assert "read 400 samples" in err
    status, out, err = cli("predict fit.json data.csv --level 0.8 --y0 5")
    assert columns(out)["mean"] == pytest.approx(fit.predict(data[0], data[1][:5]))
    assert columns(out)["upper"] == pytest.approx(
        fit.predict_interval(data[0], 0.8, data[1][:5])[1]
    )
    assert "over 395 outputs" in err
    Path("new.txt").write_text("1\n0\n0\n")
    assert columns(cli("predict fit.json new.txt").out).dtype.names == (
        "u",
        "mean",
        "lower",
        "upper",
    )


def test_forecasts_and_the_hidden_signal(cli, data):
    u, y = data
    fit = sw.fit(sw.Wiener(MODEL.dynamics, "x**3", v=sw.Gaussian(0.2, filter="1 + 0.3/q")), u, y)
    fit.save("fit.json")
    found = columns(cli("predict fit.json data.csv --horizon 1 --smooth").out)
    assert found["mean"] == pytest.approx(fit.predict(u, y=y))
    assert found["mean"] != pytest.approx(fit.predict(u), abs=0.01)
    assert found["z_std"] == pytest.approx(fit.smooth(u, y).std)


def test_experiments_from_files_and_from_columns(cli, data):
    u, y = (signal.reshape(2, -1) for signal in data)
    np.savez("wide.npz", a=u[0], b=y[0], c=u[1], d=y[1])
    for k in (0, 1):
        np.savez(f"{k}.npz", u=u[k], y=y[k])
    expected = sw.fit(MODEL, list(u), list(y), method="pem").params
    for source in ("0.npz 1.npz", "wide.npz --u a --y b --u c --y d"):
        found = json.loads(cli(f"fit {source} {KNOWN} --method pem --format json").out)
        assert found["params"] == pytest.approx(expected)


def test_fixed_values_bounds_and_held_out_data(cli, data):
    line = "fit data.csv --dynamics theta+b/q --sensor x^3 --method pem --format json"
    limits = "--fix b=1,sigma_e=0.3 --bounds theta=-1:0.2 --start theta=0 --hold-out 1/4"
    found = json.loads(cli(f"{line} {limits}").out)
    assert list(found["params"]) == ["theta", "sigma_v"]
    assert found["params"]["theta"] == pytest.approx(0.2)
    assert found["n"] == 300
    assert found["held_out"] is not None


def test_the_plot_is_saved(cli, data):
    assert cli(f"fit data.csv {KNOWN} --method pem --plot fit.svg").status == 0
    assert "<svg" in Path("fit.svg").read_text("utf-8")


def test_fit_with_no_model_searches(cli, data, monkeypatch):
    def identify(u, y, validation):
        return sw.fit(MODEL, u, y, method="pem", validation=validation)

    monkeypatch.setitem(vars(sw), "identify", identify)
    status, out, _ = cli("fit data.csv --validation data.csv")
    assert status == 0
    assert "held out" in out


def test_a_fit_that_fails_warns_in_one_line_and_exits_1(cli, data, monkeypatch):
    stuck = replace(sw.fit(MODEL, *data, method="pem"), converged=False)

    def fit(*_, **__):
        warnings.warn("It did not converge.", FitWarning, stacklevel=1)
        return stuck

    monkeypatch.setattr(sw, "fit", fit)
    status, _, err = cli(f"fit data.csv {KNOWN}")
    assert (status, err.splitlines()[1:]) == (1, ["warning: It did not converge."])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--sensor x^3 --offset c", "both --dynamics and --sensor"),
        ("--var-v 1", "--var-v needs a whole model"),
        (f"{KNOWN} --u speed", "no column 'speed'"),
        (f"{KNOWN} --u u --u y --y y", "one --u for each --y"),
        (f"{KNOWN} --bounds theta=1", "theta=0:1"),
        (f"{KNOWN} --hold-out 20", "between 0 and 1"),
        (f"{KNOWN} --hold-out 0.001", "leaves no samples"),
        (f"{KNOWN} --plot fit.png --output fit.png", "the same file"),
        (f"{KNOWN} --plot fit.txt", ".png"),
    ],
)
def test_bad_fits(cli, data, options, cause):
    status, out, err = cli(f"fit data.csv {options}")
    assert (status, out) == (2, "")
    assert cause in err


def test_a_fit_never_replaces_a_data_file(cli, data):
    before = Path("data.csv").read_bytes()
    Path("run2.csv").write_bytes(before)
    status, _, err = cli(f"fit {KNOWN} --output data.csv run2.csv")  # as from --output *.csv
    assert status == 2 and "not a saved fit" in err
    assert cli(f"fit data.csv {KNOWN} --output fit.json").status == 0
    for verb in (f"fit - {KNOWN}", "predict fit.json -"):
        with Path("data.csv").open() as stdin:
            command = [sys.executable, "-m", "symwiener", *verb.split(), "--output", "data.csv"]
            assert subprocess.run(command, stdin=stdin, capture_output=True).returncode == 2
    assert Path("data.csv").read_bytes() == before


def test_fit_takes_the_initial_state(cli, data):
    assert (
        json.loads(cli(f"fit data.csv {KNOWN} --initial rest --format json").out)["initial"]
        == "rest"
    )
    assert "needs a whole model" in cli("fit data.csv --initial rest").err


def test_latex_on_a_pipe_is_utf8_whatever_the_code_page():
    command = [sys.executable, "-m", "symwiener", "accuracy", *EXAMPLE.split(), "--format", "latex"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert "Cramér-Rao" in done.stdout.decode()
