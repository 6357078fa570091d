"""The estimators at N = 1000, compiled, with their start, sandwich and faults included.

Asking for `stderr` adds the test of the sandwich against the criterion's profile.
"""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

import symwiener as sw
from benchmarks.baselines import ByHand, bla_2015
from benchmarks.timing import Row, best_of, report

CUBIC = sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)
LAWS = sw.Gaussian(var=1 / 3), sw.Uniform(var=1 / 3)
METHODS_2015 = "ml", "pem", "ii-zero", "ii-unweighted", "ii"
RECORDS = 10


def fit_rows(name, model, truth, baseline, method, alternative, target) -> Iterator[Row]:
    """The mean over several records, since the number of iterations depends on the data."""
    ours = checked = theirs = 0.0
    for seed in range(RECORDS):
        u, y = sw.simulate(model, truth, input=LAWS[0], n=1000, rng=seed)

        def our_fit(u=u, y=y):
            fit = sw.fit(model, u, y, method=method)
            return fit.theta, np.array(list(fit.stderr.values()))

        def their_fit(u=u, y=y):
            return getattr(baseline(u, y), method)()

        (estimate, error), (reference, _) = our_fit(), their_fit()
        if method == "ml":
            # Gauss-Hermite misses the spikes of the integrand, so its optimum differs a little.
            at = [dict(zip(model.parameters, one, strict=True)) for one in (estimate, reference)]
            mine, other = (
                sw.loglik(model, one, u, y)[baseline(u, y).taps - 1 :].sum() for one in at
            )
            assert mine > other - 1e-3
        else:
            assert (np.abs(estimate - reference) < 0.05 * error).all()
        ours += best_of(partial(sw.fit, model, u, y, method=method), seconds=0.1) / RECORDS
        checked += best_of(our_fit, seconds=0.1) / RECORDS
        theirs += best_of(their_fit, seconds=0.1) / RECORDS
    yield Row(f"`{method}`, {name}", ours, alternative, theirs, target)
    yield Row("The same, and its `stderr`", checked, "The same", theirs, target)


def study_row(runs=1000) -> Row:
    ours = theirs = 0.0
    for law in LAWS:
        settings = {"input": law, "n": 1000, "methods": METHODS_2015, "rng": 0, "workers": 1}
        sw.monte_carlo(CUBIC, {"theta": 0.5}, runs=2, **settings)
        start = time.process_time()
        sw.monte_carlo(CUBIC, {"theta": 0.5}, runs=runs, **settings)
        ours += time.process_time() - start
        binding, start = bla_2015(law.name), time.process_time()
        for seed in range(RECORDS):
            hand = ByHand(*sw.simulate(CUBIC, {"theta": 0.5}, input=law, n=1000, rng=seed))
            hand.ml(), hand.pem(), hand.ii(binding, lags=1)
            hand.ii(binding, weighted=False), hand.ii(binding)
        theirs += (time.process_time() - start) * runs / RECORDS
    alternative = f"the same by hand, scaled up from {RECORDS} runs"
    return Row(f"The 2015 study, 2 × {runs} runs", ours, alternative, theirs, 30)


def rows() -> Iterator[Row]:
    case = "the 2015 example", CUBIC, {"theta": 0.5}, ByHand
    yield from fit_rows(*case, "ml", "Gauss-Hermite of order 1000 on `minimize`", 50)
    yield from fit_rows(*case, "pem", "hand-derived PEM on `least_squares`", 2)
    yield study_row()


if __name__ == "__main__":
    report(rows())
