"""`accuracy` of each method, beside simulated fits."""

from collections.abc import Iterator
from functools import partial

import symwiener as sw
from benchmarks import by_hand
from benchmarks.estimators import LAW, free_taps
from benchmarks.timing import Row, best_of, report


def rows() -> Iterator[Row]:
    """Beside the usual way to learn a method's spread to 7%: a hundred simulated fits."""
    for taps in (1, 5, 20):
        model, truth = free_taps(taps)
        u, y = sw.simulate(model, truth, input=LAW, n=1000, rng=0)
        for method in ("ml", "pem", "ii", "oe"):
            predict = partial(sw.accuracy, model, truth, input=LAW, method=method)
            predict()
            one = best_of(lambda: by_hand.Taps(u, y, taps).fit(method), seconds=0.1)  # noqa: B023
            case = f"`accuracy` of `{method}`, {taps} taps"
            yield Row(case, best_of(predict, seconds=0.1), "100 fits by hand", 100 * one)


if __name__ == "__main__":
    report(rows())
