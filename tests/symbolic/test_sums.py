import numpy as np
import pytest
import sympy as sp
from scipy.signal import lfilter

import symwiener as sw
from symwiener.symbolic.sums import NoClosedForm, power_sum

VALUES = {"a": 0.6, "a1": -0.9, "a2": 0.5, "a3": 0.1, "b": 1.3, "b1": -0.4}


def transfer(text):
    return sw.Wiener(text, "x").transfer


def test_one_pole_is_a_geometric_series():
    a, b = sp.symbols("a b")
    assert power_sum(transfer("b/(q - a)"), 4) == b**4 / (1 - a**4)


@pytest.mark.parametrize(
    ("text", "r"),
    [
        ("b + b1*q**-3", 6),
        ("(b + b1*q**-1 + q**-4)/(1 + a*q**-1)", 3),
        ("q**-2/(1 + a1*q**-1 + a2*q**-2)", 4),
        ("(b + b1*q**-1)/(1 - a*q**-1)**2", 2),
        ("b/(1 - a*q**-2)", 4),
        ("(b + b1*q**-1)/(1 + a1*q**-1 + a2*q**-2 + a3*q**-3)", 2),
        ("b/(1 - 0.9*q**-1 + 0.5*q**-2 + 0.1*q**-3)", 4),
        (1 / (1 - 0.7 / sp.Symbol("q") + 0.3 / sp.Symbol("q") ** 2), 6),
    ],
)
def test_closed_sum_is_that_of_the_filtered_impulse(text, r):
    g = transfer(text)
    b, a = ([float(c.subs(VALUES)) for c in part] for part in (g.numerator, g.denominator))
    exact = (lfilter(b, a, np.eye(1, 500)[0]) ** r).sum()
    assert float(power_sum(g, r).subs(VALUES)) == pytest.approx(exact, rel=1e-11)


def test_a_sum_too_large_to_solve_is_refused():
    with pytest.raises(NoClosedForm, match="3 poles"):
        power_sum(transfer("1/(1 + a1*q**-1 + a2*q**-2 + a3*q**-3)"), 8)
