"""Below the limits on a model, a form comes back or is refused with advice, under a cap."""

import json
import subprocess
import sys

import pytest

import symwiener as sw

# The caps turn a hang or an explosion into a failure. They are no measure of speed.
PROGRAM = """
import json, os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
import numpy as np
import symwiener as sw
for dynamics, sensor, name in json.load(sys.stdin):
    forms = sw.derive(sw.Wiener(dynamics, sensor), sw.Uniform())
    at = {symbol: 0.01 * (k + 1) for k, symbol in enumerate(forms.symbols)}
    at |= {"u": [0.1, 0.2]} if name == "predictor" else {"m": 0.3}
    try:
        value = forms.lambdify(name)(**at)
        sw.export(forms, "c", name)
        print("exported" if np.isfinite(value).all() else value)
    except sw.SymwienerError as error:
        print(error)
"""


def chain(shape, count, sign="+"):
    return sign.join(shape.replace("#", str(k)) for k in range(1, count + 1))


CASES = [
    ("1", "poly(x, 7)*exp(x)", "gamma", "exported"),
    ("1", chain("sin(w#*x + p#)", 3, "*"), "gamma", "exported"),
    ("1", chain("sin(w#*x)", 12, "*"), "gamma", "exported"),
    ("1", "relu(x - a)**30", "gamma", "exported"),
    ("1", "deadzone(" * 5 + "x" + chain(", a#)", 5, ""), "variance", "exported"),
    ("1", chain("c#*relu(x - k#)", 5), "gamma", "exported"),
    ("1", chain("c#*relu(x - #)", 60), "mean", "exported"),
    ("1", chain("c#*relu(x - #)", 60), "gamma", "use fewer knots"),
    ("1", "poly(x, 30)", "gamma", "lower the degree"),
    (chain("b#*q^-#", 200), "poly(x, 15)", "predictor", "exported"),
    (chain("b#*q^-#", 200), "poly(x, 15)", "bla_jacobian", "fewer lags"),
    (chain("b#*q^-#", 200), "poly(x, 15)", "bla_cov", "fewer lags"),
    (f"({chain('b#*q^-#', 20)})/(1 + {chain('a#*q^-#/9', 20)})", "x**3", "bla", "lambdify gives"),
]


@pytest.mark.skipif(sys.platform != "linux", reason="needs limits on a process's resources")
def test_nothing_hangs():
    forms, command = json.dumps([case[:3] for case in CASES]), [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, input=forms, capture_output=True, text=True, check=True)
    for (*_, expected), answer in zip(CASES, done.stdout.splitlines(), strict=True):
        assert expected in answer, answer


def test_a_document_leaves_out_what_is_too_long_to_write():
    forms = sw.derive(sw.Wiener("1", chain("(x + a#)", 13, "*")))
    with pytest.raises(sw.SymwienerError, match="300,000 symbols"):
        sw.export(forms, "latex", "variance")
