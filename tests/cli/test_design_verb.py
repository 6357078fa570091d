import json

import pytest

from symwiener.cli import main

COMMON = ["design", "--at", "theta=0.5", "--var-v", "0.2", "--var-e", "0.1", "--method", "pem"]


def test_the_largest_gain_and_power_are_best_for_a_linear_sensor(capsys):
    over = ["--over", "a=1/2:2", "sigma_u=0.1:1"]
    assert main([*COMMON, "--sensor", "a*x", *over, "--criterion", "a", "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["values"] == {"a": 2, "sigma_u": 1}
    assert found["on_bound"] == {"a": "upper", "sigma_u": "upper"}
    assert found["accuracy"]["stderr"] == {"theta": pytest.approx((0.225 / 1000) ** 0.5, 1e-4)}


def test_sensors_and_laws_are_compared(capsys):
    rivals = ["--sensor", "x**3", "--versus", "2*x", "--versus", "uniform", "--var-u", "1/3"]
    assert main([*COMMON, *rivals, "--format", "json"]) == 0
    entries = json.loads(capsys.readouterr().out)["entries"]
    assert [entry["sensor"] for entry in entries] == ["x", "x**3", "2*x"] * 2
    assert entries[4]["accuracy"]["stderr"]["theta"] == pytest.approx(0.03303, 1e-3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--over", "a=1:"], "unbounded"),
        (["--over", "a=1"], "a=0:1"),
        (["--over", "a=0:1", "--versus", "x"], "give one"),
    ],
)
def test_bad_input_exits_with_a_message(words, message, capsys):
    assert main([*COMMON, "--sensor", "a*x", "--var-u", "1", *words]) == 2
    assert message in capsys.readouterr().err
