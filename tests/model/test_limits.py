"""Large models are refused by name, and those below the limits are read, under a cap."""

import json
import subprocess
import sys

import pytest

import symwiener as sw

# The caps turn a hang or an explosion into a failure. They are no measure of speed.
PROGRAM = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
import symwiener as sw
for dynamics, sensor in json.load(sys.stdin):
    try:
        model = sw.Wiener(dynamics, sensor)
        print("read" if sw.Wiener.from_dict(model.to_dict()) == model else "changed")
    except sw.SymwienerError as error:
        print(error)
"""


def nested(shape, depth):
    text = "x"
    for _ in range(depth):
        text = shape.replace("#", text)
    return text


def chain(shape, count, sign="+"):
    return sign.join(shape.replace("#", str(k)) for k in range(1, count + 1))


CASES = [
    ("1", "9**9**9*x", "1,000 for an exponent"),
    ("1", "x**100000", "1,000 for an exponent"),
    ("1", "x**31", "30 for the degree"),
    ("1", "poly(x, 31)", "30 for the degree"),
    ("1", nested("(#)", 1000), "30 levels"),
    ("1", "x" + "^1" * 5000, "30 levels"),
    ("1", "x+" * 20_000 + "x", "30,000 characters"),
    ("1", "1e999999999*x", "300 digits"),
    ("1", "1e299^1000*x", "300 digits"),
    ("1", "exp(exp(exp(100)))*x", "300 digits"),
    ("1", "quantize(2, erfc(1e9))*x", "300 digits"),
    ("1", chain("x/123456#", 2200), "300 digits"),
    ("1", "erfc(1e299)*x", "cannot be evaluated"),
    ("1", nested("tanh(# + 1)", 14), "5 functions inside"),
    ("1", "tanh(tanh((x + a + b)^10))", "1,000 complex terms"),
    ("1", chain("relu(x - #)", 201), "200 calls"),
    ("1", chain("max(x, a#, b, c, d, f, g, h)", 150), "200 calls"),
    ("1", "(x + a + b + c + d)^30", "20,000 terms"),
    ("1", chain("a#*x", 257), "256 parameters"),
    ("q^-512", "x", "512 taps"),
    ("1/(1 - 0.5*q^-1)^41", "x", "40 poles"),
    ("(a + b*q^-1)^500", "x", "20,000 steps"),
    (chain("b#/(1 - a#*q^-1)", 30), "x", "20,000 steps"),
    ("1", "poly(x, 30)", "read"),
    ("1", "(x + a + b + c)^30", "read"),
    ("1", nested("(#)", 30), "read"),
    ("1", nested("tanh(a*# + b)", 5), "read"),
    ("1", chain("relu(x - #)", 200), "read"),
    (chain("0.#*q^-#", 511), "x", "read"),
    (chain("b#*q^-#", 254), "x", "read"),
    ("1/(1 - 0.5*q^-1)^40", "x", "read"),
    (f"1/(1 + {chain('0.00#' + '1234567' * 40 + '*q^-#', 40)})", "x", "read"),
]


@pytest.mark.skipif(sys.platform != "linux", reason="needs limits on a process's resources")
def test_each_limit_from_both_sides():
    models = json.dumps([case[:2] for case in CASES])
    command = [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, input=models, capture_output=True, text=True, check=True)
    for (*_, expected), answer in zip(CASES, done.stdout.splitlines(), strict=True):
        assert answer == "read" if expected == "read" else expected in answer, answer


def test_a_long_filter_of_floats_can_be_saved():
    from scipy.signal import dlti

    model = sw.Wiener(dlti([1 / k for k in range(3, 303)], [1] + [0] * 299), "x")
    assert sw.Wiener.from_dict(model.to_dict()) == model
