"""Time, several inputs and actuators, from files and options to the API."""

import csv
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import symwiener as sw

DYNAMICS = {"heater": "K1/(tau*s + 1)", "outside": "K2/(tau*s + 1)"}
MODEL, AT = sw.Wiener(DYNAMICS, "x", var_v=0), {"K1": 2, "tau": 3, "K2": -1, "sigma_e": 0.01}
NAMED = "--dynamics heater=K1/(tau*s+1) --dynamics outside=K2/(tau*s+1)"
ROOM = f"{NAMED} --sensor x --var-v 0"
TRUE = "--at K1=2 tau=3 K2=-1 sigma_e=0.01 --var-u 1"
IN_Q = "--dynamics b/(q-a) --sensor x --var-v 0 --u heater"
RNG = np.random.default_rng(0)
EVEN, UNEVEN = np.arange(200) / 2, np.cumsum(RNG.exponential(0.5, 200))
U = dict(zip(DYNAMICS, np.repeat(RNG.normal(size=(2, 20)), 10, axis=1), strict=True))


def save(name, t, rows=slice(None), header="time,Heater (W),outside,y"):
    y = sw.simulate(MODEL, AT, input=U, t=t, rng=0)[1]
    table = np.c_[t, *U.values(), y][rows, -len(header.split(",")) :]
    np.savetxt(name, table, delimiter=",", header=header, comments="")
    return y


def result(cli, line):
    status, out, err = cli(f"{line} --format json")
    assert status == 0, err
    return json.loads(out)


class Called(Exception):
    pass


@pytest.fixture
def call(cli, monkeypatch):
    """The arguments with which a command calls a function of the API."""

    def stand_in(*arguments, **keywords):
        raise Called(arguments, keywords)

    def call(name, line):
        monkeypatch.setitem(vars(sw), name, stand_in)
        with pytest.raises(Called) as caught:
            pytest.fail(cli(line).err)
        return caught.value.args

    return call


@pytest.mark.parametrize(
    ("t", "rows", "dt"), [(UNEVEN, slice(None), None), (EVEN, np.r_[:14, 16:60, 61:200], 0.5)]
)
def test_a_model_in_s_finds_its_columns_and_their_time(cli, t, rows, dt):
    save("log.csv", t, rows)
    found = result(cli, f"fit log.csv {ROOM} --output fit.json")
    assert (found["params"], found["dt"]) == (pytest.approx(AT, abs=0.02), dt)
    s = sw.read("log.csv").signals("heater,outside")
    assert len(s.experiments) == (2 if dt else 1)
    assert sw.fit(MODEL, s.u, s.y, t=s.t).params == pytest.approx(found["params"], rel=1e-9)
    predicted = result(cli, "predict fit.json log.csv --y0 5")
    assert list(predicted) == ["heater", "outside", "y", "mean", "lower", "upper", "t"]
    assert_array_equal(predicted["t"], np.hstack(s.t))
    assert np.nanmax(abs(np.array(predicted["y"], float) - predicted["mean"])) < 0.06


@pytest.mark.parametrize(
    ("header", "columns"),
    [("time,Heater (W),outside,y", "3,2"), ("time,P,outside,y", "outside,P"), ("t,a,b,y", "a,b")],
)
def test_columns_go_to_inputs_by_name_and_then_in_order(call, header, columns):
    save("log.csv", EVEN, header=header)
    (_, (u,), _), _ = call("fit", f"fit log.csv {ROOM} --u {columns}")
    assert_array_equal([u["heater"], u["outside"]], [*U.values()])


def test_a_model_in_q_learns_its_step(cli):
    save("log.csv", EVEN)
    save("bare.csv", EVEN, header="heater,outside,y")
    for source in ("log.csv", "log.csv --dt 1/2", "bare.csv --dt 0.5", "bare.csv log.csv"):
        assert result(cli, f"fit {source} {IN_Q}")["dt"] == 0.5
    assert result(cli, f"fit log.csv --t none --dt 2 {IN_Q}")["dt"] == 2


def test_held_out_data_carry_their_stamps(call):
    y = save("log.csv", UNEVEN)
    save("even.csv", EVEN)
    _, keywords = call("fit", f"fit log.csv {ROOM} --hold-out 0.25")
    (u,), (rest,), (t,) = keywords["validation"]
    assert_array_equal([u["outside"], rest, t], np.array([U["outside"], y, UNEVEN])[:, 150:])
    assert_array_equal(keywords["t"], [UNEVEN[:150]])
    _, keywords = call("fit", f"fit log.csv {ROOM} --validation even.csv")
    assert_array_equal(keywords["validation"][2], [EVEN])


def test_a_model_with_no_input_needs_no_column_for_one(cli):
    y = save("log.csv", EVEN, header="y")
    line = "fit log.csv --dynamics 0 --offset c --sensor x --var-v 0 --output fit.json"
    fit = sw.fit(sw.Wiener("0", "x", offset="c", var_v=0), None, y)
    assert result(cli, line)["params"] == pytest.approx(fit.params)
    assert list(result(cli, "predict fit.json log.csv")) == ["y", "mean", "lower", "upper"]


def test_simulate_takes_time_laws_by_name_and_an_actuator(cli):
    line = f"simulate {ROOM} --actuator heater=sat(u,1) --at K1=2 tau=3 K2=-1 sigma_e=0.01 --seed 0"
    found = result(cli, f"{line} --input heater=binary --var-u heater=4,outside=1 --dt 0.1 --n 9")
    model = MODEL.replace(actuator={"heater": "sat(u, 1)"})
    laws = {"heater": sw.Binary(4), "outside": sw.Gaussian(1)}
    u, y = sw.simulate(model, AT, input=laws, n=9, dt=0.1, rng=0)
    assert_array_equal([*found.values()], [*u.values(), y, np.arange(9) / 10])
    save("log.csv", UNEVEN)
    found = result(cli, f"{line} --input log.csv")
    assert_array_equal(found["y"], sw.simulate(model, AT, input=U, t=UNEVEN, rng=0)[1])
    assert_array_equal(found["t"], UNEVEN)


def test_names_stay_text(cli):
    names = ["=1+1", 'a "b", c', "t", "50%|x_"]
    named = " ".join(f"--dynamics {shlex.quote(f'{name}=b/q')}" for name in names)
    model = f"{named} --sensor x --var-v 0 --var-e 0.01"
    line = f"simulate {model} --at b=1 --var-u 1 --n 50 --dt 1 --seed 0"
    header = next(csv.reader(io.StringIO(cli(line).out)))
    assert header == ["'=1+1", 'a "b", c', "u_t", "50%|x_", "y", "t"]
    assert list(result(cli, line))[:2] == names[:2]
    assert r"50\%$|$x\_" in cli(f"{line} --format latex").out
    assert r"50%\|x\_" in cli(f"{line} --format markdown").out
    Path("log.csv").write_text(cli(line).out)
    found = result(cli, f"fit log.csv {model} --u =1+1,2,3,4")
    assert found["params"]["b"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("name", "verb"),
    [
        ("accuracy", "accuracy"),
        ("monte_carlo", "montecarlo"),
        ("design", "design --over K1=1:2"),
        ("compare", "design"),
        ("derive", "derive"),
    ],
)
def test_studies_get_the_step_and_the_laws(call, name, verb):
    def seen(options):
        (model, *others), keywords = call(name, f"{verb} {options}")
        return model, keywords.get("input", others[0]), keywords.get("dt", "absent")

    assert seen(f"{ROOM} {TRUE} --input binary --dt 0.5") == (MODEL, sw.Binary(1), 0.5)
    laws = {"heater": sw.Gaussian(1), "outside": sw.Uniform(1)}
    assert seen(f"{ROOM} {TRUE} --input outside=uniform --dt 0.5")[1] == laws
    model, _, dt = seen("--sensor x --actuator u^3")
    assert (model, dt) == (sw.Wiener("theta + 1/q", "x", actuator="u^3"), "absent")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", {}),
        ("--sensors 'x, sat(x, c)' --sensors poly", {"sensors": ["x", "sat(x, c)", "poly"]}),
        ("--sensor sat(x,c) --workers 1", {"sensors": ["sat(x,c)"], "workers": 1}),
        (
            "--max-order 2 --max-delay 0 --seconds 1/2",
            {"max_order": 2, "max_delay": 0, "seconds": 0.5},
        ),
        (NAMED, {"dynamics": {name: text.replace(" ", "") for name, text in DYNAMICS.items()}}),
    ],
)
def test_the_search_gets_only_what_is_given(call, options, expected):
    save("log.csv", UNEVEN)
    ((u,), _), keywords = call("identify", f"fit log.csv --u heater,outside {options}")
    assert_array_equal(keywords.pop("t"), [UNEVEN])
    assert (list(u), keywords) == (["heater", "outside"], expected)


def test_the_search_takes_one_input_s_dynamics_and_a_step(call):
    save("log.csv", EVEN, header="u,y")
    _, keywords = call("identify", "fit log.csv --dynamics b/(q-a) --dt 2")
    assert keywords == {"dynamics": "b/(q-a)", "dt": 2}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"fit bare.csv {ROOM}", "bare.csv has no time in seconds. Give its step as --dt"),
        (f"fit uneven.csv bare.csv {ROOM}", "bare.csv has no time in seconds"),
        (f"fit log.csv {ROOM} --dt 1", "has its own time, with a step of 0.5 s"),
        (f"fit uneven.csv {ROOM} --dt 1", "has its own time, with uneven steps"),
        (f"fit bare.csv {ROOM} --dt 0", "--dt must be a positive"),
        (f"fit uneven.csv {IN_Q}", "Write the dynamics in s"),
        (f"fit log.csv {ROOM} --u heater", "the model has 'heater', 'outside'"),
        (f"fit log.csv {ROOM} --dynamics fan=1", "no column 'fan'"),
        (f"fit log.csv {ROOM} --dynamics 1/q", "each must name its input"),
        (f"fit log.csv {ROOM} --dynamics heater=1", "gives heater two values"),
        (f"fit log.csv {ROOM} --actuator u^2", "--actuator 'heater=u^2'"),
        (f"fit log.csv {ROOM} --max-delay 0", "--max-delay belongs to the search"),
        ("fit log.csv --actuator u^2", "--actuator needs a whole model"),
        ("fit log.csv --sensor x --sensors x", "not both"),
        (f"simulate {ROOM} {TRUE}", "give the time step as --dt"),
        (f"simulate {ROOM} {TRUE} --dt 1 --input fan=binary", "names the input 'fan'"),
    ],
)
def test_what_does_not_go_together(cli, line, cause):
    save("log.csv", EVEN)
    save("uneven.csv", UNEVEN)
    save("bare.csv", EVEN, header="heater,outside,y")
    status, out, err = cli(line)
    assert (status, out) == (2, "")
    assert cause in err


def test_predict_picks_the_columns_that_fit_picked(cli):
    u = np.random.default_rng(0).standard_normal(60)
    y = 2 * u + np.random.default_rng(1).normal(0, 0.1, 60)
    rows = np.c_[np.arange(60), u, y]
    np.savetxt("cell.csv", rows, delimiter=",", header="time,current,voltage", comments="")
    assert cli("fit cell.csv --dynamics b --sensor x --var-v 0 --output fit.json").status == 0
    predicted = result(cli, "predict fit.json cell.csv")
    assert_array_equal([predicted["u"], predicted["y"]], [u, y])
    assert "y" not in result(cli, "predict fit.json cell.csv --u current")
