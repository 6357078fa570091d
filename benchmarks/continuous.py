"""Fits in s on uneven stamps, which find their own start. The loop by hand starts 20% off."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import symwiener as sw
from benchmarks import stepping
from benchmarks.timing import Row, best_of, report

SAMPLES, HOLD, OFF, NOISE = 10_000, 10, 0.8, {"sigma_e": 0.05}


def record(model: sw.Wiener, truth: dict[str, float], n: int):
    """Steps of 0.25 to 0.75 s, and inputs that each move every tenth sample."""
    rng = np.random.default_rng(3000)
    t = np.r_[0, rng.uniform(0.25, 0.75, n - 1).cumsum()]
    u = {name: rng.standard_normal(n // HOLD).repeat(HOLD) for name in model.inputs}
    return u, sw.simulate(model, truth | NOISE, input=u, t=t, rng=rng)[1], t


def lags_truth(count: int) -> dict[str, float]:
    pairs = enumerate(np.geomspace(2, 20, count))
    return {f"{c}{k}": x for k, tau in pairs for c, x in (("K", 1.2), ("T", tau))} | {"c": 0.5}


def lags(count: int, n: int):
    """A model with a lag for each input, and its record."""
    model = sw.Wiener({f"u{k}": f"K{k}/(T{k}*s + 1)" for k in range(count)}, "x + c", var_v=0)
    return model, *record(model, lags_truth(count), n)


def row(case: str, ours: Callable, by_hand: Callable, truth: dict[str, float]) -> Row:
    fits, estimates, start = [], [], OFF * np.array(list(truth.values()))
    mine = best_of(lambda: fits.append(ours()))
    theirs = best_of(lambda: estimates.append(by_hand(start)))
    for name, value in zip(truth, estimates[0], strict=True):
        assert abs(fits[0].params[name] - value) < fits[0].stderr[name], (case, name)
    return Row(case, mine, "a stepping loop on `least_squares`", theirs)


def rows() -> Iterator[Row]:
    model = sw.Wiener({"u": "K*exp(-L*s)/(T*s + 1)"}, "tanh(x)", var_v=0)
    u, y, t = record(model, truth := {"K": 1.2, "L": 1.7, "T": 4.0}, SAMPLES)
    calls = partial(sw.fit, model, u, y, t=t), partial(stepping.fit_dead_time, u["u"], y, t)
    yield row(f"A lag and a dead time behind `tanh`, N = {SAMPLES:,}", *calls, truth)

    model = sw.Wiener({"u": "K0/(T0*s + 1) + K1/(T1*s + 1)"}, "x + c", var_v=0)
    u, y, t = record(model, truth := lags_truth(2), SAMPLES)
    ours = partial(sw.fit, model, u, y, t=t, bounds={"T0": (None, 6), "T1": (6, None)})
    theirs = partial(stepping.fit_lags, [u["u"]] * 2, y, t)
    yield row(f"Two lags in parallel, N = {SAMPLES:,}", ours, theirs, truth)

    for count, n in (1, 1000), (1, SAMPLES), (1, 100_000), (5, SAMPLES), (20, SAMPLES):
        model, u, y, t = lags(count, n)
        calls = partial(sw.fit, model, u, y, t=t), partial(stepping.fit_lags, u.values(), y, t)
        case = "One lag" if count == 1 else f"{count} inputs with a lag each"
        yield row(f"{case}, N = {n:,}", *calls, lags_truth(count))


if __name__ == "__main__":
    report(rows())
