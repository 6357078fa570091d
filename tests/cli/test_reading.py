"""inspect, and how fit and predict take a file's time."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter

MODEL = "--dynamics b/(q-a) --sensor x --var-v 0 --format json"
RNG = np.random.default_rng(0)
T, U = np.arange(200) / 2, np.repeat(RNG.normal(size=20), 10)
Y = lfilter([0, 0.5], [1, -0.7], U) + 0.01 * RNG.normal(size=200)
KEPT = ~np.isin(np.arange(200), [14, 15, 60, 121])  # only row 60 hides a step of u


def save(name, rows=slice(None), **columns):
    table = np.column_stack(list(columns.values()))[rows]
    np.savetxt(name, table, delimiter=",", header=",".join(columns), comments="")


def test_inspect_shows_columns_step_gaps_and_skipped_lines(cli):
    save("log.csv", KEPT, time=T, PV=Y, OP=U)
    Path("log.csv").write_text("Rig 2\n" + Path("log.csv").read_text())
    status, out, _ = cli("inspect log.csv")
    text = " ".join(out.split())
    assert status == 0
    assert "1 time numbers time 2 PV numbers y 3 OP numbers u Time step: 0.5 s." in text
    assert "Skipped line 1: above the table. Gaps in time: 4 samples are absent" in text


def test_inspect_needs_no_roles(cli):
    save("log.csv", KEPT, time=T, a=U, b=U, c=Y)
    found = json.loads(cli("inspect log.csv --format json").out)
    (sheet,) = found["sheets"]
    assert (sheet["dt"], "choose with --u and --y" in found["doubt"]) == (0.5, True)
    assert any("4 samples are absent" in note for note in sheet["notes"])
    (sheet,) = json.loads(cli("inspect log.csv --u a,b --format json").out)["sheets"]
    assert [column["role"] for column in sheet["columns"]] == ["time", "u", "u", "y"]
    assert cli("inspect log.csv --t clock").status == 2


def test_dropped_rows_do_not_shift_a_fit_or_a_prediction(cli):
    save("log.csv", np.flatnonzero(KEPT)[::-1], time=T, u=U, y=Y)
    found = json.loads(cli(f"fit log.csv {MODEL} --output fit.json").out)
    assert found["n"] == 196
    assert found["params"] == pytest.approx({"a": 0.7, "b": 0.5, "sigma_e": 0.01}, abs=0.003)
    predicted = json.loads(cli("predict fit.json log.csv --y0 3 --format json").out)
    assert predicted["t"] == np.delete(T, 60).tolist()
    assert predicted["mean"] == pytest.approx(np.delete(Y, 60), abs=0.05)


def test_the_last_share_is_held_out_across_a_gap(cli):
    save("log.csv", KEPT, time=T, u=U, y=Y)
    found = json.loads(cli(f"fit log.csv {MODEL} --hold-out 0.25").out)
    assert found["n"] == 149 - 3  # of 199 samples, three of them held and without y


def test_u_and_y_from_two_files(cli):
    save("in.csv", time=T, volts=U)
    save("out.csv", time=T, volts=Y)
    assert "--y-file" in cli(f"fit in.csv out.csv {MODEL}").err
    found = json.loads(cli(f"fit in.csv --y-file out.csv {MODEL} --output fit.json").out)
    assert found["params"]["a"] == pytest.approx(0.7, abs=0.003)
    assert "over 200 outputs" in cli("predict fit.json in.csv --y-file out.csv").err
    assert "also an input" in cli(f"fit in.csv --y-file out.csv {MODEL} --output out.csv").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"fit uneven.csv {MODEL}", "A model in q needs even steps"),
        ("predict fit.json uneven.csv", "give --t none"),
        (f"fit log.csv --u u,w {MODEL}", "2 inputs, 'u', 'w'"),
        (f"fit log.csv slow.csv {MODEL}", "0.5 s in log.csv and 1 s in slow.csv"),
        (f"fit log.csv --validation slow.csv {MODEL}", "0.5 s in log.csv and 1 s in slow.csv"),
        ("fit log.csv slow.csv --y-file log.csv", "one --y-file for each"),
    ],
)
def test_what_a_model_in_q_cannot_take(cli, line, cause):
    save("log.csv", time=T, u=U, w=U, y=Y)
    save("slow.csv", time=2 * T, u=U, y=Y)
    save("uneven.csv", time=T**2, u=U, y=Y)
    assert cli(f"fit uneven.csv --t none {MODEL} --output fit.json").status == 0
    status, out, err = cli(line)
    assert (status, out) == (2, "")
    assert cause in err
