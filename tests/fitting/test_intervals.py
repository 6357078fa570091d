"""Intervals from both sides: they cover the truth, and are no wider than the spread calls for."""

import warnings

import numpy as np
import pytest
from examples import UNIT
from scipy.optimize import brentq
from scipy.signal import lfilter

import symwiener as sw
from benchmarks.calibration import Cell, calibrate

STEP = np.r_[np.zeros(100), np.ones(900)]


def study(model, truth, record, runs, **options):
    """The coverage of each parameter, and its median width over that of its measured spread."""
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        fits = [
            sw.fit(model, *record(np.random.default_rng(seed)), **options) for seed in range(runs)
        ]
    ends = np.array([[fit.conf_int()[name] for name in truth] for fit in fits])
    values, spread = (
        list(truth.values()),
        np.std([[fit.params[k] for k in truth] for fit in fits], 0),
    )
    covered = (ends[..., 0] <= values) & (values <= ends[..., 1])
    return covered.mean(0), np.median(np.ptp(ends, axis=2), 0) / (3.92 * spread)


def assert_calibrated(coverage, width):
    """Over 60 runs, a coverage is good to 0.03 and a spread to a tenth."""
    assert coverage.min() > 0.86 and (width > 0.75).all() and (width < 1.3).all()


@pytest.mark.parametrize(
    "cell",
    [
        Cell("white", "0.5τ", "kinked", 20, "motion"),
        Cell("binary", "10τ", "stepped", 1, "rest"),
        Cell("step", "0.5τ", "stepped", 1, "steady"),
        Cell("multisine", "10τ", "kinked", 1, "motion"),
    ],
    ids=str,
)
def test_a_few_cells_of_the_calibration_grid(cell):
    coverage, width = calibrate(cell, 60)
    assert np.isfinite(width).sum() >= 2
    assert_calibrated(coverage, width[np.isfinite(width)])


def test_a_step_test_of_one_time_constant():
    model = sw.Wiener("K*(1 - exp(-1/tau))/(q - exp(-1/tau))", "x", var_v=0)
    truth = {"K": 1, "tau": 1000, "sigma_e": 0.02}
    assert_calibrated(
        *study(model, truth, lambda rng: sw.simulate(model, truth, input=STEP, rng=rng), 60)
    )


@pytest.mark.parametrize(
    "sensor", ["sign(x)", "quantize(x, 1)", "Piecewise((x, x > 0), (0, True))"]
)
def test_a_jump_under_a_binary_input_has_the_error_of_the_bound(sensor):
    model, truth = sw.Wiener("b0 + b1/q", sensor, var_v=0.3, var_e=0.01), {"b0": 0.6, "b1": -0.3}
    u, y = sw.simulate(model, truth, input=sw.Binary(var=1), n=4000, rng=0)
    assert sw.fit(model, u, y).stderr == pytest.approx(
        sw.accuracy(model, truth, input=u).stderr, rel=0.1
    )


def test_a_lopsided_interval_is_where_the_likelihood_has_fallen():
    model = sw.Wiener("b", "x", var_v=0)
    u, y = sw.simulate(model, {"b": 1, "sigma_e": 1}, input=UNIT, n=12, rng=0)
    fit, squares = sw.fit(model, u, y), y @ y - (u @ y) ** 2 / (u @ u)

    def excess(sigma):
        ratio = squares / 12 / sigma**2
        return 12 * (ratio - 1 - np.log(ratio)) - 1.96**2

    best = fit.params["sigma_e"]
    exact = brentq(excess, best / 9, best), brentq(excess, best, 9 * best)
    assert fit.conf_int()["sigma_e"] == pytest.approx(exact, rel=0.02)
    assert fit.stderr["sigma_e"] == pytest.approx((exact[1] - best) / 1.96, rel=0.05)
    assert "not quadratic in sigma_e" in fit.summary()


@pytest.mark.parametrize("seed", range(6))
def test_a_limit_that_is_never_reached_has_only_a_lower_end(seed):
    model = sw.Wiener("b/(q - a)", "sat(x, c)", var_v=0.04, var_e=0.01)
    u, y = sw.simulate(model, {"a": 0.5, "b": 0.6, "c": 5}, input=UNIT, rng=seed)
    with warnings.catch_warnings(action="ignore", category=sw.FitWarning):
        low, high = sw.fit(model, u, y).conf_int()["c"]
    assert low == pytest.approx(np.abs(y).max(), abs=0.4) and high == np.inf


def test_the_pole_of_an_integrator_reaches_one():
    def record(rng):
        u = rng.normal(0.1, 1, 500)
        return u, lfilter([0, 0.1], [1, -1], u) + rng.normal(0, 0.05, 500)

    coverage, width = study(sw.Wiener("b/(q - a)", "x", var_v=0), {"a": 1, "b": 0.1}, record, 40)
    assert coverage.min() >= 0.875 and width.max() < 1.3


def test_a_level_under_slow_noise_that_was_not_declared():
    model, truth = sw.Wiener("b/q", "x", offset="d", var_v=0), {"b": 1, "d": 2}
    plant = sw.Wiener("b/q", "x", offset="d", var_v=0, e=sw.Gaussian(0.01, filter="1/(1 - 0.95/q)"))
    assert_calibrated(
        *study(model, truth, lambda rng: sw.simulate(plant, truth, input=UNIT, rng=rng), 60)
    )


@pytest.mark.parametrize("factor", [[1, -0.4], [1, 0.9], [1, -0.6, 0.5]])
def test_intervals_cover_wherever_a_pole_and_a_zero_cancel(factor):
    b, a = np.convolve([0.6], factor), np.convolve([1, -0.7], factor)
    truth = {f"b{k}": one for k, one in enumerate(b)} | {f"a{k}": a[k] for k in range(1, len(a))}
    top = " + ".join(f"b{k}/q**{k}" for k in range(len(b)))
    bottom = " + ".join(f"a{k}/q**{k}" for k in range(1, len(a)))
    model = sw.Wiener(f"({top})/(1 + {bottom})", "x + x**3/5", var_v=0.05, var_e=0.05)
    for seed in range(4):
        fit = sw.fit(model, *sw.simulate(model, truth, input=UNIT, n=600, rng=seed), method="pem")
        assert all(abs(fit.params[k] - truth[k]) < 3 * fit.stderr[k] for k in truth)
        assert fit.stderr["b0"] < 0.03  # which no common factor changes


def test_a_smooth_misfit_widens_the_likelihoods_interval_as_it_does_that_of_the_squares():
    u = np.r_[np.zeros(5), np.ones(445)]
    y = lfilter([0, 0, 2e-4], np.poly([0.993, 0.95]), u)
    y += np.random.default_rng(0).normal(0, 1e-3, 450)
    model = sw.Wiener("K*(1 - a)/(q - a)/q**12", "x", var_v=0, offset="d")
    ml, pem = (sw.fit(model, u, y, method=one, initial="steady") for one in ("ml", "pem"))
    assert 0.7 < ml.stderr["K"] / pem.stderr["K"] < 2
