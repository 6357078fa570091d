"""What every verb shares."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import symwiener as sw
from symwiener.cli import VERBS

COMMAND = [sys.executable, "-m", "symwiener"]
SIMULATE = "simulate --sensor x --var-u 1 --var-v 1 --var-e 1"


@pytest.mark.parametrize("verb", ["", *VERBS])
def test_help_has_examples_and_fits_80_columns(cli, verb, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, out, _ = cli(f"{verb} --help")
    assert status == 0
    assert f"examples:\n  symwiener {verb}" in out
    assert out.isascii()
    assert max(map(len, out.splitlines())) <= 80


def test_help_names_every_form_and_method(cli):
    from symwiener.criteria.methods import METHODS
    from symwiener.forms.derivation import AVERAGED, CONDITIONAL

    for verb, names in (("derive", CONDITIONAL | AVERAGED), ("accuracy", METHODS)):
        assert set(names) <= set(cli(f"{verb} --help").out.replace(",", " ").split())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "give a verb"),
        ("derive", "--sensor"),
        ("derive --sensor x+", "incomplete"),
        ("derive --sensor x --var-v -1", "negative"),
        ("derive --sensor x --input cauchy", "no law 'cauchy'"),
        ("derive --sensor x --forms skew", "no form 'skew'"),
        ("derive --sensor x --lags 0", "positive"),
        ("derive --sensor x --at theta", "name=value"),
        ("derive --sensor x --at theta=1 theta=2", "two values"),
        ("derive --sensor x --at sigma_v=-1", "negative"),
        ("derive --sensor x --at m=1 --format c", "m stays a variable"),
        ("derive --sensor x --output nowhere/a.txt", "folder that exists"),
        (SIMULATE, "No value is given for theta"),
        (f"{SIMULATE} --at theta=0,5", "decimal comma"),
        (f"{SIMULATE} --at theta=a", "must be a number"),
        (f"{SIMULATE} --at theta=1 --n 2.5", "whole number"),
        (f"{SIMULATE} --at theta=1 --seed -1", "seed"),
        (f"{SIMULATE} --at theta=1 --input unifrom", "neither a file nor"),
        ("fit absent.csv", "Cannot read absent.csv"),
        ("predict absent.json absent.csv", "absent.json"),
    ],
)
def test_bad_input_exits_2_with_one_line(cli, line, cause):
    status, out, err = cli(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_an_interrupt_leaves_the_old_file(cli, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    Path("a.csv").write_text("old")
    monkeypatch.setattr(sw, "simulate", interrupted)
    assert cli(f"{SIMULATE} --at theta=1 --output a.csv") == (130, "", "interrupted\n")
    assert Path("a.csv").read_text() == "old"


def test_derive_in_an_ascii_locale_and_without_numpy():
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""}
    environment = os.environ | locale | {"PYTHONPROFILEIMPORTTIME": "1"}
    command = [*COMMAND, "derive", "--sensor", "x**3"]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert b"beta_2 = 3 sigma_u^2 theta^2 + 9/5 sigma_u^2 + 3 sigma_v^2" in done.stdout
    assert not set(done.stdout) & set(b"?\\")
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert not {b"numpy", b"scipy", b"rich"} & set(done.stderr.split())


def test_a_closed_pipe_is_quiet():
    command = [*COMMAND, *SIMULATE.split(), "--at", "theta=1", "--n", "1e5"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"u,y"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
