"""`accuracy` beside the usual way to learn a method's spread to 7%: a hundred simulated fits."""

from collections.abc import Iterator
from functools import partial

from scipy.optimize import least_squares
from scipy.signal import lfilter

import symwiener as sw
from benchmarks import by_hand
from benchmarks.estimators import LAW, free_taps
from benchmarks.timing import Row, best_of, report
from symwiener.criteria.methods import METHODS

COLOURED = sw.Gaussian(var=by_hand.VAR_V, filter="0.6/(1 - 0.8/q)")
POLES = {"a1": -1.2, "a2": 0.6, "b1": 0.3, "b2": 0.15}


def row(case, model, truth, method, fit) -> Row:
    """The alternative is not charged for simulating its records."""
    u, y = sw.simulate(model, truth, input=LAW, n=1000, rng=0)
    predict = partial(sw.accuracy, model, truth, input=LAW, method=method)
    found = predict()
    for estimate, name in zip(fit(u, y), truth, strict=True):
        assert abs(estimate - truth[name] - found.bias[name]) < 4 * found.stderr[name], case
    ours, one = (best_of(call, seconds=0.1) for call in (predict, partial(fit, u, y)))
    return Row(f"`accuracy` of `{method}`, {case}", ours, "100 fits by hand", 100 * one)


def fit_taps(taps, method, u, y):
    return by_hand.Taps(u, y, taps).fit(method)[0]


def fit_poles(curve, u, y):
    """From the truth, with an analytic gradient."""

    def errors(p):
        return curve[0](lfilter([0, *p[2:]], [1, *p[:2]], u))[20:] - y[20:]

    def gradient(p):
        m = lfilter([0, *p[2:]], [1, *p[:2]], u)
        signals = lfilter([1], [1, *p[:2]], [-m, u])
        return (curve[1](m)[20:] * [one[20 - k : -k] for one in signals for k in (1, 2)]).T

    return least_squares(errors, list(POLES.values()), gradient, method="lm", ftol=1e-6).x


def rows() -> Iterator[Row]:
    for taps in (1, 5, 20):
        model, truth = free_taps(taps)
        case = f"{taps} tap{'s' * (taps > 1)}"
        for method in METHODS:
            yield row(case, model, truth, method, partial(fit_taps, taps, method))
    white, truth = free_taps(5)
    model = sw.Wiener(white.dynamics, white.sensor, v=COLOURED, e=white.e)
    for method in ("ml", "pem", "qml", "ii", "oe"):
        yield row("5 taps, coloured v", model, truth, method, partial(fit_taps, 5, method))
    model = sw.Wiener("(b1*q + b2)/(q**2 + a1*q + a2)", white.sensor, var_v=COLOURED.var, e=white.e)
    for method, curve in ("pem-unweighted", by_hand.EXPECTED), ("oe", by_hand.SENSED):
        yield row("two poles", model, POLES, method, partial(fit_poles, curve))


if __name__ == "__main__":
    report(rows())
