"""Text as people save it gives what the clean file gives, or a message with the line."""

import io
import random
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from symwiener import SymwienerError
from symwiener.files.table import read_table

U, Y = [0.5, -1.25, 2.0, 0.125, 3.5], [1.25, 1234.5, -0.75, 4.0, 6.5]
BODY = "".join(f"{u},{y}\n" for u, y in zip(U, Y, strict=True))
CLEAN = "u,y\n" + BODY
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(template, text=BODY):
    return "".join(template.format(line, n=n) + "\n" for n, line in enumerate(text.splitlines()))


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": each_line("  {} ", CLEAN).replace(",", "   "),
    "space after comma": CLEAN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas and spaces": EUROPEAN.replace(";", " "),
    "quoted decimal commas": each_line('"{}"', EUROPEAN).replace(";", '","'),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\xa0234"),
    "typeset minus": CLEAN.replace("-", "−"),
    "fortran exponent": CLEAN.replace("0.125", "1.25D-01"),
    "title": "Run 3, bench B\n\n" + CLEAN,
    "export details": "Rate,100\nOperator,Ann\nChannels,2\n" + CLEAN,
    "more details than data": each_line("Setting {n}:,{n}", BODY * 3) + "\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "units row": "u,y\nV,m/s2\n" + BODY,
    "dashes for units": "u,y\n-,-\n" + BODY,
    "groups row": "Signals,\n" + CLEAN,
    "units in names": "U (V),Y [rpm]\n" + BODY,
    "units in spaced names": "u (V) y (rpm)\n" + BODY.replace(",", " "),
    "line break in a name": 'u,"y\n(rpm)"\n' + BODY,
    "windows-1252": ("u,y (°C)\n" + BODY).encode("cp1252"),
    "savetxt header": "# made today\n# u y\n" + BODY.replace(",", " "),
    "savetxt header over commas": "# u y\n" + BODY,
    "timestamps": "time,u,y\n" + each_line("2024-01-31 12:00:0{n}.5,{}"),
    "spelled dates": "date\tu\ty\n" + each_line("{n} Jan 2024,{}").replace(",", "\t"),
    "dotted dates": "date;u;y\n" + each_line("31.01.2024;{}", EUROPEAN[4:]),
    "notes": "u,y,note\n" + each_line('{},"run {n}, of ""9""; ok"'),
    "a last note of three lines": "u,y,note\n" + BODY[:-1] + ',"gains\n3,4\nend"\n',
    "inch marks": "u,y,pipe\n" + each_line('{},{n}" wide'),
    "trailing commas": each_line("{},", CLEAN),
    "trailing commas below the header": "u,y\n" + each_line("{},"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n"),
    "bare separators": CLEAN.replace("\n2.0", "\n,\n2.0") + ",\n,\n",
    "comments": CLEAN.replace("\n2.0", "\n#9,9\n2.0"),
    "totals": "day,u,y\n" + each_line("Mon,{}") + "Total,4.875,1245.5\n",
    "a total in another language": CLEAN + "Summe,1245.5\n",
    "a rounded mean beside notes": "note,u,y\n" + each_line("ok,{}") + "Moyenne,0.98,249.1\n",
    "statistics of any kind": CLEAN + "\nRMS,552.1\nPico a pico,1235.25\n",
    "extremes above a mean": "id,u,y\n"
    + each_line("S{n},{}")
    + "Min,-1.25,-0.75\nMax,3.5,1234.5\nGem.,0.975,249.1\n",
    "a note on the last sample": "note,u,y\n" + each_line("run,{}").replace("run,3.5", "stop,3.5"),
    "a note on the first sample": "note,u,y\nstart" + each_line(",{}"),
    "summary below time": "t,u,y\n" + each_line("{n},{}") + "Mittel,1,2\n,3,4\n",
    "summary with names of its own": "t,u,y\n"
    + each_line("{n},{}")
    + "\nstatistic,u,y\n"
    + each_line("q{n},{}"),
    "labels in each line": each_line("u: {}").replace(",", ", y: "),
    "labels from mid-line": "x: 9, y: 7\n" + each_line("u: {}").replace(",", ", y: "),
    "labels and equals signs": each_line("u={}").replace(",", "\ty="),
    "labels between spaces": each_line("u: {}").replace(",", " y: "),
    "labels and units": "Booting\n" + each_line("u:{}°C").replace(",", "% y:"),
    "units on each number": "u;y\n" + each_line("{} m/s", EUROPEAN[4:]).replace(";", " V;"),
    "settings above an empty column": "Channels,2\nSamples,5,5\nX0,0,0\nEnd\nX,u,y,Comment\n"
    + each_line(",{}"),
    "empty channels": "Samples,9,9,9,9\nt,u,Spare 1,Spare 2,y,Comment\n"
    + each_line("{n},{}", BODY.replace(",", ",,,")),
    "events of another channel": "t,u,y,gate\n" + each_line("{n},{},\n{n}.3,,,1"),
    "events between semicolons": "gate;Time (s);u;y\n1;-0,5\n" + each_line(";{n};{}", EUROPEAN[4:]),
    "closing remark": CLEAN + "End of log\n",
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.strip(),
    "pandas": pd.DataFrame({"u": U, "y": Y}).to_csv(),
}


@pytest.mark.parametrize("name", SAME)
@pytest.mark.parametrize("columns", [("u", "Y"), ()])
def test_same_as_the_clean_file(read, name, columns):
    signals = read(SAME[name], *columns)
    assert (signals.u.tolist(), signals.y.tolist()) == (U, Y)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["T (°C)", "Größe µm", "débit", "€–‰"])
def test_accented_names_survive(read, encoding, name):
    assert read(f"u,{name}\n{BODY}".encode(encoding), "u", name).y.tolist() == Y


def test_one_typeset_minus_in_a_short_file(read):
    assert read("u,y\n1.5,2.5\n2.5,−1.5\n3.5,1.5\n").y.tolist() == [2.5, -1.5, 1.5]


@pytest.mark.parametrize("inches", [1, 2])
def test_inch_marks_do_not_part_a_note_between_blocks(read, inches):
    rows = ['1.5,2.5,3" pipe\n'] * inches + ['1.5,2.5,"' + "3,4\n" * 500 + '"\n'] * 80
    assert read("u,y,note\n" + "".join(rows)).y.tolist() == [2.5] * len(rows)


@pytest.mark.parametrize("text", [BODY, EUROPEAN[4:], "My rig\n" + BODY, "0,1\n" + BODY])
def test_without_names_every_sample_is_read(read, text):
    signals = read(text, 2, "1")
    assert (signals.u.tolist(), signals.y.tolist()) == (Y, U)


def test_a_first_sample_of_zero_and_one_is_no_header(read):
    assert read("0,1\n1,2\n0,0.5\n").y.tolist() == [1, 2, 0.5]


@pytest.mark.parametrize("cell", ["#DIV/0!", "#N/A", "NaN", "", "n/a", "inf", "OVER"])
@pytest.mark.parametrize("at", [0, 2, 4])
def test_a_missing_cell_is_counted_in_y_and_refused_in_u(read, cell, at):
    def table(template):
        rows = [template.format(u, cell if n == at else Y[n]) for n, u in enumerate(U)]
        return "\n".join([template.format("a", "b"), *rows])

    for template in ("{0},{1}", "{1},{0}"):
        signals = read(table(template), "a", "b")
        assert_array_equal(signals.y, [*Y[:at], np.nan, *Y[at + 1 :]])
        assert f"missing in 1 of 5 samples: line {at + 2}." in signals.report
        with pytest.raises(SymwienerError, match=f"line {at + 2}: the input"):
            read(table(template), "b", "a")


def test_the_report_accounts_for_every_line(read):
    text = 'Rig 4\nt,Volts,rpm,note\n0,1,2,"a\nb"\n\n# pause\n1,3,\n2,5,6\n3,,\nTotal,9,8\n'
    assert read(text, "volts", 3).report.partition("log.csv ")[2].splitlines() == [
        "(text separated by commas, names in line 2): read 3 samples, "
        "u from column 2 ('Volts') and y from column 3 ('rpm').",
        "Skipped line 1: above the table.",
        "Skipped line 4: inside quotes.",
        "Skipped line 5: blank.",
        "Skipped line 6: comments.",
        "Skipped line 10: below the table.",
        "Skipped line 9: empty, at the end.",
        "y is missing in 1 of 3 samples: line 7.",
    ]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (CLEAN.replace(".", ","), (), "line 1 names 2 columns.*decimal marks"),
        (CLEAN.replace("1234", "1,234"), (), "line 3 has 3 cells"),
        (CLEAN.replace("1234.5", '"1,234"'), (), "line 3: '1,234' could have a decimal mark"),
        (EUROPEAN.replace("1234,5", "1.234"), (), "line 3: '1.234' could have a decimal mark"),
        (EUROPEAN.replace("4,0", "4.0"), (), "line 5: '4.0' has another decimal mark"),
        (CLEAN.replace("4.0", "about 4"), (), "line 5: 'about 4' is not a number"),
        *((CLEAN.replace("4.0", c), (), f"line 5: '{c}' is not a number") for c in "²½①"),
        (CLEAN.replace(",4.0", "").replace(",", " "), (), "line 5 has 1 cell.*NaN"),
        (each_line("{}V").replace("4.0V", "4.0mV"), (), "line 4: '4.0m' is not a number"),
        (each_line("u: {}").replace("u: 2.0", ".0"), (), "line 3: '.0' lacks the 'u'"),
        ('u,y,note\n1,2,"open\n' + BODY, (), "line 2 opens a quote"),
        ('"Bench 2\n' + CLEAN, (), "line 1 opens a quote"),
        (CLEAN + '1,"2\n' + BODY * 4000, (), "quote above that is never closed"),
        ("Output,PV\n" + BODY, (), "y could be column 1.* or column 2"),
        ("CV,MV\n" + BODY, (), "u could be column 1.* or column 2"),
        ("V(out),V(in)\n" + BODY, (), "choose with --u and --y"),
        (CLEAN + CLEAN, (), "line 7: the input"),
        (CLEAN, ("u", "speed"), "no column 'speed'. The columns are 1 'u', 2 'y'"),
        (BODY, (0, 1), "run from 1 to 2"),
        (CLEAN, ("u", 1), "both column 1"),
        ("a,a\n" + BODY, ("a", 2), "could be column 1.*and column 2"),
        ("a,b,c\n" + each_line("{},{n}"), (), "choose with --u and --y"),
        ("time,speed\n" + BODY, (), "only one signal.*choose with --u and --y"),
        ("x-axis,1\nsecond,Volt\n" + each_line("{n}e-3,1{n}{n}"), (), "only one signal"),
        ("".join(f"0.{n},{y}\n" for n, y in enumerate(Y)), (), "column 1 looks like time"),
        ("time,a,b\n" + each_line("{n},{}"), (1, 2), r"column 1 \('time'\) is time"),
        ("u,y\n1,on\n2,off\n", (), r"column 2 \('y'\) holds no numbers"),
        ("u,y\n", (), "no table of numbers"),
        ("", (), "is empty"),
    ],
)
def test_what_is_ambiguous_is_named(read, text, columns, message):
    with pytest.raises(SymwienerError, match=message):
        read(text, *columns)


@pytest.mark.parametrize("names", ["PV,CV", "pv,op", "FIC101.PV,FIC101.MV", "TC_PV (°C),TC_OP (%)"])
def test_a_control_loop_s_names_decide_the_roles(read, names):
    assert read(f"{names}\n{BODY}").u.tolist() == Y


@pytest.mark.parametrize("names", ["heater,T", "a,Sensor mV", "valve,dead time (s)", "a,t (°C)"])
def test_two_plain_columns_keep_their_order(read, names):
    assert read(f"{names}\n{BODY}").u.tolist() == U


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_names_far_above_the_table(read, delimiter):
    settings = '"Trace","CH A","CH B"\n"Gain =",10,1\n"Top =",0.5,2.5\n"AC =","NO","NO"\n'
    text = settings + "Time (s),Volts,Volts\n" + each_line("{n},{}")
    assert read(text.replace(",", delimiter), "ch b", "CH A").u.tolist() == Y


@pytest.mark.parametrize(("inputs", "b"), [("b,a", "b"), (["B", 1], "B"), ("3, a", "b")])
def test_several_inputs_have_the_names_they_were_asked_by(read, inputs, b):
    signals = read("a,y,b\n" + each_line("{},{n}"), inputs)
    assert {name: u.tolist() for name, u in signals.u.items()} == {b: [0, 1, 2, 3, 4], "a": U}


def test_a_name_may_hold_a_comma(read):
    assert read('"Flow, in";y\n' + EUROPEAN[4:], "flow, in").u.tolist() == U


def test_exact_case_decides_between_two_names(read):
    assert read("V,v\n" + BODY, "v", "V").y.tolist() == U


def test_an_input_alone(read):
    signals = read("volts\n1.5\n2.5\n", need_y=False)
    assert (signals.u.tolist(), signals.y) == ([1.5, 2.5], None)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert read_table("-").signals().y.tolist() == Y


def test_a_long_file_is_exact_and_keeps_its_line_numbers(read):
    data = np.random.default_rng(0).normal(size=(20_000, 2))
    lines = [f'{u!r};{y!r};"a\nb"'.replace(".", ",") for u, y in data.tolist()]
    lines[:2000] = ['0;0;"a\nb"'] * 2000  # no decimal mark until far down
    data[:2000] = 0
    assert_array_equal(read("\n".join(lines), 1, 2).y, data[:, 1])
    lines[15_000] = ";1"
    with pytest.raises(SymwienerError, match="line 30001:"):
        read("\n".join(lines), 1, 2)


def test_a_missing_or_huge_file_is_refused_unread(tmp_path):
    path = tmp_path / "log.csv"
    with pytest.raises(SymwienerError, match=r"Cannot read .*log\.csv"):
        read_table(path)
    with path.open("wb") as sparse:
        sparse.truncate(2 * 10**9 + 1)
    with pytest.raises(SymwienerError, match="limit of 2 GB"):
        read_table(path)


def test_samples_along_one_long_line_are_refused(read):
    with pytest.raises(SymwienerError, match="line 1 is longer than the limit"):
        read("1.5," * 300_000)


def test_a_small_file_reserves_little_memory(read):
    read(CLEAN)
    tracemalloc.start()
    read(CLEAN)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1e7


def test_damaged_text_gives_a_result_or_our_own_error(read):
    rng = random.Random(0)
    samples = [text if isinstance(text, bytes) else text.encode() for text in SAME.values()]
    pieces = [bytes([byte]) for byte in b'\n\n\r,,;\t "".#-e05\0\x01\xb0\xff'] + [b"", b"NaN"]
    for _ in range(1000):
        data = rng.choice(samples)
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(data) + 1)
            data = data[:at] + rng.choice(pieces) + data[at + rng.choice([0, 0, 1, 3, 40]) :]
        try:
            signals = read(data, *rng.choice([(), (1, 2), ("u", "y")]))
        except SymwienerError as error:
            assert re.search(r"log\.csv", str(error))
        else:
            for u, y, _ in signals.experiments:
                assert np.isfinite(u).all() and len(u) == len(y) > 0
