"""Fits of models in seconds, with dead time, several inputs, an actuator or an integrator.

The data come from matrix exponentials, and no fit is given a start.
"""

from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, signal

import symwiener as sw
from symwiener.system.record import Record

N, DT = 300, 0.5
EVEN = np.arange(N) * DT
UNEVEN = np.cumsum(np.random.default_rng(0).choice([0, 0.2, 0.5, 1.1], N))
LAG = sw.Wiener("K/(tau*s + 1)", "x", var_v=0)
FOPDT = sw.Wiener("K*exp(-L*s)/(tau*s + 1)", "x + c", var_v=0)
ROOM = sw.Wiener({"a": "K1/(tau*s + 1)", "b": "K2/(tau*s + 1)"}, "x + c", var_v=0)
VALVE = sw.Wiener("K/(tau*s + 1)", "x", actuator="deadzone(u, w)", var_v=0)
TANK = sw.Wiener("K/(s*(tau*s + 1))", "x", actuator="u - u0", var_v=0)


def steps(seed, hold=15):
    """From zero, so that rest is also the steady state."""
    levels = np.random.default_rng(seed).uniform(-1, 1, N)
    return np.repeat(np.r_[0, levels], hold)[:N]


def noise(seed, size=0.02):
    return np.random.default_rng(seed).normal(0, size, N)


def response(gain, denominator, u, t=EVEN, delay=0.0):
    """From rest, stepping from each change of the held input or each sample to the next."""
    a, b, c, _ = signal.tf2ss([gain], denominator)
    held = np.block([[a, b], [np.zeros((1, len(a) + 1))]])
    events = sorted((at + delay * (1 - kind), kind, k) for k, at in enumerate(t) for kind in (0, 1))
    state, now, y = np.zeros(len(held)), t[0], np.zeros(len(t))
    for at, is_sample, k in events:
        state, now = linalg.expm(held * (at - now)) @ state, at
        if is_sample:
            y[k] = c[0] @ state[:-1]
        else:
            state[-1] = u[k]
    return y


A, B = steps(1), steps(2, 23)
Y = response(2, [5, 1], A) + noise(3)


@cache
def fitted(name):
    """The fit, the truth, the input, the time and the output without noise."""
    t = UNEVEN if name in ("uneven", "inputs") else EVEN
    if name == "inputs":
        model, u, truth = ROOM, {"a": A, "b": B}, {"K1": 2, "K2": -0.5, "tau": 5, "c": 20}
        clean = response(2, [5, 1], A, t) + response(-0.5, [5, 1], B, t) + 20
    elif name == "actuator":
        model, u, truth = VALVE, A, {"K": 2, "tau": 5, "w": 0.3}
        clean = response(2, [5, 1], A - A.clip(-0.3, 0.3))
    elif name == "integrator":
        model, u, truth = TANK, A + 50, {"K": 0.05, "tau": 5, "u0": 50}
        clean = response(0.05, [5, 1, 0], A) + 300
    else:
        model, u, truth = FOPDT, A, {"K": 2, "L": 1.7, "tau": 5, "c": 20}
        clean = response(2, [5, 1], A, t, 1.7) + 20
    time = {"dt": DT} if t is EVEN else {"t": t}
    return sw.fit(model, u, clean + noise(4), **time), truth, u, time, clean


CASES = ["even", "uneven", "inputs", "actuator", "integrator"]


@pytest.mark.parametrize("name", CASES)
def test_the_plant_is_recovered(name):
    fit, truth, u, time, clean = fitted(name)
    assert fit.converged and not fit.faults
    for key, value in truth.items():
        assert abs(fit.params[key] - value) < 3.5 * fit.stderr[key] < 0.15 * abs(value)
    assert_allclose(fit.predict(u, clean[:40], **time), clean, atol=0.04)


@pytest.mark.parametrize("name", CASES)
def test_a_saved_fit_is_the_same_fit(name, tmp_path):
    fit, _, u, time, clean = fitted(name)
    fit.save(tmp_path / "fit.json")
    loaded = sw.load(tmp_path / "fit.json")
    assert (loaded.model, loaded.params, loaded.dt) == (fit.model, fit.params, fit.dt)
    assert loaded.characteristics == fit.characteristics
    assert_array_equal(loaded.predict(u, clean[:9], **time), fit.predict(u, clean[:9], **time))


def test_a_data_frame_gives_the_inputs_by_name():
    fit, _, _, time, clean = fitted("inputs")
    frame = pd.DataFrame({"b": B, "remark": "ok", "a": A})
    assert sw.fit(ROOM, frame, pd.Series(clean + noise(4)), **time).params == fit.params


def test_an_integrator_is_not_assumed_to_start_on_a_ramp():
    """Slow noise would let that pass a test, and it would bias the ramp rate."""
    u = np.roll(A, -15)
    y = response(0.05, [5, 1, 0], u) + 300 + signal.lfilter([1], [1, -0.9], noise(5)) + noise(6)
    assert sw.fit(TANK, u + 50, y, dt=DT).initial == "unknown"


@pytest.mark.parametrize("b", [A, 2 * A, 1 - A], ids=["same", "twice", "opposite"])
def test_inputs_that_move_together_are_named(b):
    y = Y + 0.5 * (b[0] + response(1, [5, 1], b - b[0]))
    with pytest.warns(sw.FitWarning, match="K1.*K2.* the inputs 'a' and 'b' move together"):
        fit = sw.fit(ROOM, {"a": A, "b": b}, y, dt=DT)
    assert fit.stderr["K1"] == np.inf and fit.params["tau"] == pytest.approx(5, 0.02)


def test_inputs_that_move_together_are_not_blamed_for_the_noises():
    model = sw.Wiener({"a": "K1/(5*s + 1)", "b": "K2/(s + 1)"}, "x")
    with pytest.warns(sw.FitWarning, match="sigma_v and sigma_e") as caught:
        sw.fit(model, {"a": A, "b": A}, Y, dt=DT)
    assert not any("together" in str(one.message) for one in caught)


@pytest.mark.parametrize(
    ("inputs", "groups"),
    [
        ([A], []),
        ([A, B, A + noise(0, 1e-3)], []),
        ([A, B, 1e6 - 1e3 * A], [(0, 2)]),
        ([A, B, noise(0), A - 1e-3 * B], [(0, 1, 3)]),
        ([A, B, -A, 1e-9 * B], [(0, 2), (1, 3)]),
        ([A, 0.1 + 0 * A, 0.7 + 0 * A], []),
    ],
)
def test_which_inputs_move_together(inputs, groups):
    assert Record.of(dict(zip("abcd", inputs, strict=False)), Y).together() == groups


# Clocks in Berlin go forward a minute into these.
START = datetime(2024, 3, 31, 0, 59, tzinfo=UTC)
DATES = pd.date_range(START, periods=N, freq="500ms")
BERLIN = [(START + timedelta(seconds=at)).astimezone(ZoneInfo("Europe/Berlin")) for at in EVEN]
TIMES = {
    "UTC": {"t": DATES},
    "naive": {"t": DATES.tz_localize(None)},
    "series": {"t": pd.Series(DATES.tz_convert("Europe/Berlin"))},
    "stamps": {"t": list(DATES)},
    "datetimes": {"t": BERLIN},
    "durations": {"t": [timedelta(seconds=at) for at in EVEN]},
    "NumPy's step": {"dt": np.timedelta64(500, "ms")},
    "pandas's step": {"dt": pd.Timedelta(500, "ms")},
}


@pytest.mark.parametrize("time", TIMES.values(), ids=TIMES)
def test_dates_and_durations_are_taken_in_seconds(time):
    assert sw.fit(LAG, A, Y, **time).params == pytest.approx(sw.fit(LAG, A, Y, dt=DT).params)


@pytest.mark.parametrize(
    ("model", "u", "time", "cause"),
    [
        (LAG, A, {"t": np.r_[EVEN[:9], EVEN[: N - 9]]}, r"runs backwards at t\[9\]"),
        (LAG, A, {}, "in s, so they need the time"),
        (LAG, A, {"dt": DT, "t": EVEN}, "not both"),
        (LAG, A, {"dt": np.timedelta64(1, "M")}, "positive number of seconds"),
        (LAG, A, {"dt": np.timedelta64("NaT", "s")}, "positive number of seconds"),
        (LAG, A, {"t": DATES.where(EVEN != 2)}, r"t\[4\] is nan"),
        (LAG, A, {"t": [START.replace(tzinfo=None), *BERLIN[1:]]}, "stamps of one kind"),
        (ROOM, {"a": A, "c": B}, {"dt": DT}, "no input 'b'. It has: 'a', 'c'"),
        (ROOM, A, {"dt": DT}, "by name"),
        (sw.Wiener("b/(q - a)", "x"), A, {"t": UNEVEN}, "uneven"),
    ],
)
def test_refusals_name_the_cause(model, u, time, cause):
    with pytest.raises(sw.SymwienerError, match=cause):
        sw.fit(model, u, Y, **time)


@pytest.mark.parametrize(
    "dynamics", ["K*exp(-L*s)/(q - a)", {"a": "K/(tau*s + 1)", "b": "b/(q - p)"}]
)
def test_s_does_not_go_with_q(dynamics):
    with pytest.raises(sw.SymwienerError, match=r"\bs\b.*\bq\b|\bq\b.*\bs\b"):
        sw.Wiener(dynamics, "x")
