"""Time in its many spellings, and what it says about order, gaps and restarts."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import symwiener as sw
from symwiener import SymwienerError

N = 24
U, Y = np.random.default_rng(0).normal(size=(2, 2000)).round(3)
MIDNIGHT = datetime(2025, 3, 4)


def log(stamps, name="time", u=U, delimiter=";"):
    rows = [(name, "volts", "speed")] * bool(name) + list(zip(stamps, u, Y, strict=False))
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def dates(form, dt=1.0, first=-10):
    return [f"{MIDNIGHT + timedelta(seconds=dt * k):{form}}" for k in range(first, first + N)]


def numbers(start, step, form=""):
    return [f"{start + step * k:{form}}" for k in range(N)]


CLOCKS = {
    "seconds": (log(numbers(-1, 0.1, ".1f")), 0.1),
    "decimal commas": (log(numbers(0, 0.5)).replace(".", ","), 0.5),
    "unit in brackets": (log(numbers(0, 20), "Time [ms]"), 0.02),
    "unit in the name": (log(numbers(0, 20), "elapsed_us"), 2e-5),
    "unit after a stroke": (log(numbers(0, 2), "Zeit/min"), 120),
    "unit alone": (log(numbers(900, 50), "millis"), 0.05),
    "unit below": (log(numbers(0, 2), "x-axis").replace("speed\n", "speed\nµs;V;rpm\n"), 2e-6),
    "unit on each number": (log([f"{5 * k}ms" for k in range(N)], "t"), 0.005),
    "label on each number": (log([f"time: {5 * k}" for k in range(N)], ""), 5),
    "no names": (log(numbers(0, 0.25), ""), 0.25),
    "an unknown name": (log(numbers(0, 0.25), "czas"), 0.25),
    "ISO": (log(dates("%Y-%m-%dT%H:%M:%S.%fZ", 0.25)), 0.25),
    "ISO with no names": (log(dates("%Y-%m-%d %H:%M:%S"), "", delimiter=","), 1),
    "the end of summer time": (
        log([f"2025-10-26T02:{k % 12 * 5:02}:00+0{2 - k // 12}:00" for k in range(N)]),
        300,
    ),
    "day first": (log(dates("%d/%m/%Y %H:%M", 60, -1450)), 60),
    "month first": (log(dates("%m/%d/%y %I:%M:%S %p", 1, -86410)), 1),
    "one day in either order": (log(dates("%m/%d/%Y %H:%M:%S", 2, 0)), 2),
    "dots and a decimal comma": (log(dates("%d.%m.%Y %H:%M:%S,%f", 0.5)), 0.5),
    "a colon before the fraction": (log(dates("%Y/%m/%d %H:%M:%S:%f", 0.5)), 0.5),
    "days": (log(dates("%d/%m/%Y", 86400), "day"), 86400),
    "month names": (log(dates("%d-%b-%Y %H:%M:%S")), 1),
    "weekdays": (log(dates("%a %b %d %H:%M:%S %Y")), 1),
    "a log cut off in mid-line": (
        log(dates("%Y-%m-%d %H:%M:%S"), delimiter=",") + "2025-03-04 00:1",
        1,
    ),
    "no separators": (log(dates("%Y%m%d%H%M%S")), 1),
    "date and time apart": (log(dates("%d.%m.%Y;%H:%M:%S", 7200), "Date;Time"), 7200),
    "date and time between spaces": (log(dates("%Y-%m-%d %H:%M:%S"), "", delimiter=" "), 1),
    "a clock through midnight": (log(dates("%H:%M:%S")), 1),
    "a clock through noon": (log(dates("%I:%M:%S %p", 1, 43190)), 1),
    "minutes through the hour": (log([t[:7] for t in dates("%M:%S.%f", 0.5)]), 0.5),
    "hours past 24": (log([f"{20 + k // 2}:{k % 2 * 30:02}:00" for k in range(N)]), 1800),
    "spreadsheet days": (log(numbers(45720.5, 10 / 86400, ".10f")), 10),
    "MATLAB days": (log(numbers(739_680, 1 / 24, ".8f")), 3600),
    "seconds of the day": (log(numbers(45720.5, 0.01, ".2f")), 0.01),
    "Unix milliseconds": (log(numbers(1_741_000_000_000, 200), "timestamp"), 0.2),
    "a step in the header": ("X0;1.5\nDelta_X;0,002\n" + log([""] * N, "X_Value"), 0.002),
    "a rate in a comment": ("# Sample rate: 2.5 kHz\n" + log(range(N), "index"), 4e-4),
    "a unit before the step": ("Sample interval (ms);8\n" + log(range(1, N + 1), "n"), 0.008),
    "a step below its name": (
        log(range(N), "X").replace("speed\n", "speed;Start;Increment\nSequence;V;V;-1e-2;2e-5\n"),
        2e-5,
    ),
}


@pytest.mark.parametrize("name", CLOCKS)
def test_even_steps_give_dt(read, name):
    text, dt = CLOCKS[name]
    signals = read(text)
    assert_array_equal([signals.u, signals.y], [U[:N], Y[:N]])
    assert signals.dt == pytest.approx(dt, rel=1e-5)
    assert_allclose(signals.t - signals.t[0], dt * np.arange(N), rtol=1e-5)


@pytest.mark.parametrize("name", ["seconds", "ISO", "day first", "a clock through midnight"])
def test_newest_first_is_turned_round(read, name):
    header, *rows = CLOCKS[name][0].splitlines(keepends=True)
    signals = read(header + "".join(reversed(rows)))
    assert_array_equal([signals.u, signals.y], [U[:N], Y[:N]])
    assert signals.dt == CLOCKS[name][1] and "Turned round" in signals.report


def test_a_unit_that_could_be_another_is_reported(read):
    assert "as hours and minutes" in read(log(dates("%H:%M", 60))).report
    assert "as time, in seconds" in read(log(numbers(45720, 1))).report
    assert "as time, in days" in read(log(numbers(45720, 1), "Date")).report


def test_where_time_starts(read):
    starts = {"seconds": -1, "ISO": 0, "spreadsheet days": 0, "a step below its name": -0.01}
    assert {name: read(CLOCKS[name][0]).t[0] for name in starts} == starts


@pytest.mark.parametrize("name", ["index", "", "time (ticks)"])
def test_a_counter_shows_gaps_but_gives_no_seconds(read, name):
    signals = read(log([*range(9), *range(10, N)], name or " "))
    assert ([len(u) for u in signals.u], signals.t, signals.dt) == ([9, N - 10], None, None)


RNG = np.random.default_rng(1)
ROWS = np.arange(2000.0)
JITTERY = {
    "each stamp": ROWS + RNG.uniform(-0.2, 0.2, 2000),
    "each step": np.cumsum(RNG.normal(1, 0.05, 2000)),
    "a few late stamps": ROWS + 0.8 * (ROWS % 300 == 7),
    "five rows to a stamp": ROWS // 5 * 5,
    "too few digits": np.round(ROWS / 0.6) * 0.6,
}


@pytest.mark.parametrize("name", JITTERY)
def test_jitter_is_no_gap(read, name):
    signals = read(log(JITTERY[name]))
    assert_array_equal(signals.y, Y)
    assert signals.dt == pytest.approx(1, rel=5e-3)


@pytest.mark.parametrize("name", ["each stamp", "each step", "a few late stamps"])
def test_a_fit_takes_the_stamps_that_were_read_as_even(read, name):
    lines = log(JITTERY[name][:300]).splitlines(True)
    signals = read("".join(line for k, line in enumerate(lines) if k not in (20, 23, 25, 29)))
    assert [len(y) for y in signals.y] == [19, 2, 1, 3, 271]
    fit = sw.fit(sw.Wiener("1 + b/q", "x", var_v=0, var_e=1), signals.u, signals.u, t=signals.t)
    assert fit.dt == pytest.approx(signals.dt)


UNEVEN = {
    "a solver's first steps": np.r_[0, 0.001, 0.01, 0.1, ROWS[1:-3]],
    "random steps": np.cumsum(RNG.uniform(0.4, 1.6, 2000)),
    "one stamp twice": np.r_[ROWS[:50], ROWS[49:-1]],
    "two rates": np.r_[ROWS[:500] / 4, 125 + ROWS[:1500]],
    "a slower rate at rest": np.r_[ROWS[:1900], 1900 + 10 * ROWS[:100]],
    "random arrivals": np.cumsum(RNG.exponential(1, 2000)),
    "three rates and repeats": np.cumsum(np.repeat([0.1, 0, 5.7, 1, 10], [1900, 2, 1, 50, 47])),
}


@pytest.mark.parametrize("name", UNEVEN)
def test_uneven_stamps_are_kept(read, name):
    signals = read(log(UNEVEN[name]))
    assert_array_equal([signals.t, signals.y], [UNEVEN[name], Y])
    assert signals.dt is None and "uneven" in signals.unevenness
    assert read(log(UNEVEN[name]), t="none").unevenness is None


@pytest.mark.parametrize(("name", "gap"), [("one stamp twice", 2), ("random steps", 60)])
def test_a_gap_among_uneven_stamps_invents_no_input(read, name, gap):
    t = UNEVEN[name] + gap * (ROWS >= 700)
    assert [len(u) for u in read(log(t)).u] == [700, 1300]
    assert_array_equal(read(log(t, u=ROWS // 500)).t, t)


@pytest.mark.parametrize("name", ["seconds", "ISO", "spreadsheet days"])
def test_a_gap_is_held_only_where_the_input_is_the_same_on_both_sides(read, name):
    text, dt = CLOCKS[name]
    u = np.repeat([1.0, 2.0, 3.0], 8)
    lines = log([line.split(";")[0] for line in text.splitlines()[1:]], u=u).splitlines(True)
    signals = read("".join(line for k, line in enumerate(lines, -1) if k not in (3, 4, 16)))
    assert_array_equal(signals.u[0], u[:16])
    assert_array_equal(signals.y[0], [*Y[:3], np.nan, np.nan, *Y[5:16]])
    assert_array_equal([signals.u[1], signals.y[1]], [u[17:], Y[17:N]])
    t = np.concatenate(signals.t)
    assert_allclose(t - t[0], dt * np.delete(np.arange(N), 16), rtol=1e-5)
    assert "3 samples are absent" in signals.report and "before lines 5, 16." in signals.report


def test_the_pole_is_covered_with_a_tenth_of_the_rows_dropped(read):
    model, rng, hits = sw.Wiener("b/(q - a)", "x", var_v=0), np.random.default_rng(0), []
    for _ in range(150):
        u = np.repeat(rng.normal(size=30), 10)
        y = lfilter([0, 0.4], [1, -0.8], u) + 0.1 * rng.normal(size=300)
        kept = np.sort(rng.permutation(300)[:270])
        signals = read("time,u,y\n" + "".join(f"{k},{u[k]},{y[k]}\n" for k in kept))
        fit = sw.fit(model, signals.u, signals.y, t=signals.t)
        hits.append(abs(fit.params["a"] - 0.8) < 1.96 * fit.stderr["a"])
    assert np.mean(hits) >= 0.9


def test_an_input_that_is_not_held_is_not_invented(read):
    u = np.sign(U + 1e-9)
    lines = log(ROWS, u=u).splitlines(True)
    signals = read("".join(line for k, line in enumerate(lines, -1) if k % 50 != 25))
    assert_array_equal(np.concatenate(signals.u), u[ROWS % 50 != 25])


@pytest.mark.parametrize("pause", [7.5, 1e9])
def test_a_pause_that_is_long_or_off_the_grid_starts_an_experiment(read, pause):
    signals = read(log(np.r_[ROWS[:12], pause + ROWS[12:N]], u=np.ones(N)))
    assert ([len(u) for u in signals.u], signals.dt) == ([12, 12], 1)


@pytest.mark.parametrize("between", ["", "Step 2 of 2: R=2k\n", "\ntime;volts;speed\ns;V;rpm\n"])
@pytest.mark.parametrize("delimiter", [";", " "])
@pytest.mark.parametrize("stamps", [numbers(0, 0.5), dates("%H:%M:%S", first=0)])
def test_time_that_restarts_begins_an_experiment(read, between, delimiter, stamps):
    lines = log(stamps[:14] + stamps[:10]).splitlines(True)
    signals = read("".join([*lines[:15], between, *lines[15:]]).replace(";", delimiter))
    assert [y.tolist() for y in signals.y] == [Y[:14].tolist(), Y[14:N].tolist()]


def test_a_column_can_be_named_as_time(read):
    text = "a;b;c\n" + "".join(f"{U[k]};{Y[k]};{N - k}e-1\n" for k in range(N))
    assert_array_equal(read(text, t="c").u, U[:N][::-1])


def test_a_ramp_may_be_the_input(read):
    text = "".join(f"{k / 2},{Y[k]}\n" for k in range(N))
    for signals in (read(text, 1, 2), read(text, t="none"), read("u,y\n" + text)):
        assert (signals.u[-1], signals.t) == ((N - 1) / 2, None)


def test_each_run_beside_another_has_its_own_time(read):
    short = [f"{k / 2};{U[k]};{Y[k]}" if k < 9 else ";;" for k in range(N)]
    text = "t;a;b;t;c;d\n" + "".join(f"{run};{k};1;2\n" for k, run in enumerate(short))
    assert [(s.dt, len(s.u)) for s in (read(text, "a", "b"), read(text, "c", "d"))] == [
        (0.5, 9),
        (1, N),
    ]


@pytest.mark.parametrize(
    ("stamps", "note"),
    [(["4 Mär 2025"] * N, "cannot be read as time"), (["2025-03-04"] * N, "hardly changes")],
)
def test_time_that_cannot_be_used_is_reported(read, stamps, note):
    signals = read(log(stamps))
    assert signals.t is None and note in signals.report


@pytest.mark.parametrize(
    ("stamps", "message"),
    [
        ([f"0{k}/02/2025" for k in range(1, 9)], "day and month cannot be told apart.*01/02/2025"),
        ([f"3/{k // 4 * 2 + 1}/25 9:0{k}" for k in range(8)], "day and month cannot be told apart"),
        ([0, 1, 2, "", 4, 5], "line 5: column 1 .* has no time"),
        (["25:61 ?", *dates("%H:%M:%S") * 2], "line 2: column 1 .* has no time"),
    ],
)
def test_doubtful_time_is_named(read, stamps, message):
    with pytest.raises(SymwienerError, match=message):
        read(log(stamps))
    assert len(read(log(stamps), t="none").u) == len(stamps)


@pytest.mark.parametrize("stamps", [numbers(0, 0.01, ".2f"), dates("%Y-%m-%d %H:%M:%S")])
def test_u_and_y_from_two_files(read, tmp_path, stamps):
    def channel(stamps, values):
        return "".join(f"{t},{value}\n" for t, value in zip(stamps, values, strict=False))

    other = tmp_path / "y.csv"
    other.write_text(channel(stamps[:-1], Y))
    signals = read(channel(stamps[:-1], U), y_file=other)
    assert_array_equal([signals.u, signals.y], [U[: N - 1], Y[: N - 1]])
    with pytest.raises(SymwienerError, match=r"the time of u, .* is not that of y"):
        read(channel(stamps[1:], U), y_file=other)
    with pytest.raises(SymwienerError, match=r"has 24 samples of u, but .* has 23 of y"):
        read(channel(stamps, U), y_file=other)


def test_damaged_time_gives_a_result_or_our_own_error(read):
    rng = random.Random(0)
    pieces = [*'\n\n;;::--/.,T Z+"0199e', "", "1e308", "inf", "PM"]
    for _ in range(300):
        text = rng.choice(list(CLOCKS.values()))[0]
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 60]) :]
        try:
            signals = read(text)
        except SymwienerError as error:
            assert "log.csv" in str(error)
        else:
            for u, y, t in signals.experiments:
                assert np.isfinite(u).all() and len(u) == len(y) > 0
                assert t is None or (len(t) == len(u) and (t[1:] >= t[:-1]).all())
