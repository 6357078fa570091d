"""`accuracy` beside the usual way to learn a method's spread to 7%: a hundred simulated fits."""

from collections.abc import Iterator
from functools import partial

import symwiener as sw
from benchmarks import by_hand
from benchmarks.estimators import LAW, fit_taps, free_taps
from benchmarks.timing import Row, best_of, report

COLOURED = sw.Gaussian(var=by_hand.VAR_V, filter="0.6/(1 - 0.8/q)")


def row(case, model, truth, method, fit) -> Row:
    """The alternative is not charged for simulating its records."""
    u, y = sw.simulate(model, truth, input=LAW, n=1000, rng=0)
    predict = partial(sw.accuracy, model, truth, input=LAW, method=method)
    found = predict()
    for estimate, name in zip(fit(u, y), truth, strict=True):
        assert abs(estimate - truth[name] - found.bias[name]) < 4 * found.stderr[name], case
    ours, one = (best_of(call, seconds=0.1) for call in (predict, partial(fit, u, y)))
    return Row(f"`accuracy` of `{method}`, {case}", ours, "100 fits by hand", 100 * one)


def rows() -> Iterator[Row]:
    white, truth = free_taps(5)
    model = sw.Wiener(white.dynamics, white.sensor, v=COLOURED, e=white.e)
    for method in ("ml", "pem", "oe"):
        yield row("5 taps, coloured v", model, truth, method, partial(fit_taps, 5, method))


if __name__ == "__main__":
    report(rows())
