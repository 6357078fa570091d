"""The filter against a dense grid, a Gaussian solve, particles, and differences of itself."""

import numpy as np
import pytest
from filter_reference import Grid, covariance, extrapolated_log, gaussian_log, particle_log
from scipy import linalg, stats

import symwiener as sw
from symwiener.criteria.filtered import FilteredLikelihood
from symwiener.system.compiled import system_of
from symwiener.system.problem import Problem
from symwiener.system.record import Record
from symwiener.system.tracking import forecast, hidden_signal

POLE = "1/(1 - 0.8/q)"
V = sw.Gaussian(0.072, filter=POLE)
SENSORS = {
    "x**3": lambda z: z**3,
    "x**2": np.square,
    "sin(3*x)": lambda z: np.sin(3 * z),
    "sat(x, 0.7)": lambda z: z.clip(-0.7, 0.7),
    "sign(x)": np.sign,
    "quantize(x, 0.4)": lambda z: 0.4 * np.round(z / 0.4),
}
NONE = np.zeros(0)


def record(model, n, at=None, gaps=()):
    u, y = sw.simulate(model, at, input=np.random.default_rng(0).normal(0, 0.5, n), rng=1)
    y[list(gaps)] = np.nan
    return u, y


@pytest.mark.parametrize("sensor", SENSORS)
def test_one_pole_matches_a_grid(sensor):
    model = sw.Wiener("1", sensor, v=V, var_e=0.02)
    u, y = record(model, 16, gaps=(5, 6))
    grid = extrapolated_log(SENSORS[sensor], 0.8, 0.072, stats.norm(0, 0.02**0.5), u, y, reach=4)
    np.testing.assert_allclose(sw.loglik(model, {}, u, y), grid, atol=1e-5, rtol=0)


@pytest.mark.parametrize("sensor", ["x**3", "sat(x, 0.7)"])
def test_an_outlier_matches_a_grid(sensor):
    model = sw.Wiener("1", sensor, v=V, var_e=0.05)
    u, y = record(model, 10)
    y[4] = 6
    grid = extrapolated_log(SENSORS[sensor], 0.8, 0.072, stats.norm(0, 0.05**0.5), u, y, reach=4)
    np.testing.assert_allclose(sw.loglik(model, {}, u, y), grid, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("law", "e", "tolerance"),
    [
        (sw.Laplace(0.08), stats.laplace(0, 0.2), 1e-3),
        (sw.Uniform(0.12), stats.uniform(-0.6, 1.2), 1e-2),  # the grid misplaces its ends
    ],
)
def test_white_e_keeps_its_law(law, e, tolerance):
    model = sw.Wiener("1", "x + x**2", v=V, e=law)
    u, y = record(model, 8)
    grid = Grid(lambda z: z + z * z, 0.8, 0.072, e, u, y, step=0.004, reach=3.2)
    np.testing.assert_allclose(sw.loglik(model, {}, u, y), grid.log, atol=tolerance, rtol=0)


@pytest.mark.parametrize("law", [sw.Laplace, sw.Uniform, sw.Binary])
def test_white_v_keeps_its_law(law):
    """With the pole of e at zero, the filter must give the white likelihood."""
    white = sw.Wiener("1", "x**3", v=law(0.2), var_e=0.05)
    coloured = sw.Wiener("1", "x**3", v=law(0.2), e=sw.Gaussian(0.05, filter="1/(1 - c/q)"))
    u, y = record(white, 50)
    np.testing.assert_allclose(
        sw.loglik(coloured, {"c": 0}, u, y), sw.loglik(white, {}, u, y), 1e-7
    )


ARMA_V = sw.Gaussian(0.05, filter="(1 + 0.5/q)/(1 - 1.2/q + 0.5/q^2)"), [1, 0.5], [1, -1.2, 0.5]
ARMA_E = sw.Gaussian(0.04, filter="(1 - 0.3/q)/(1 - 0.6/q)"), [1, -0.3], [1, -0.6]


@pytest.mark.parametrize(("sensor", "tolerance"), [("2*x", 1e-10), ("sat(2*x, 99)", 1e-6)])
def test_a_linear_sensor_gives_kalmans_filter_and_smoother(sensor, tolerance):
    """The second is linear within reach, but takes the integral."""
    model = sw.Wiener("1", sensor, v=ARMA_V[0], e=ARMA_E[0])
    u, y = record(model, 40, gaps=(0, 9, 10))
    of_v, seen = covariance(*ARMA_V[1:], 0.05, 40), ~np.isnan(y)
    cov, errors = (4 * of_v + covariance(*ARMA_E[1:], 0.04, 40))[seen][:, seen], (y - 2 * u)[seen]
    found = sw.loglik(model, {}, u, y)[seen]
    np.testing.assert_allclose(found, gaussian_log(cov, errors), atol=tolerance, rtol=0)
    gain = linalg.solve(cov, 2 * of_v[seen]).T
    mean, std = hidden_signal(system_of(model), NONE, u, y, smooth=True)
    np.testing.assert_allclose(mean, u + gain @ errors, atol=1e-4)
    np.testing.assert_allclose(std**2, (of_v - gain @ (2 * of_v[seen])).diagonal(), atol=1e-4)


def test_with_no_v_the_hidden_signal_is_m():
    model = sw.Wiener("1", "x**3", var_v=0, e=ARMA_E[0])
    u, y = record(model, 10)
    found = hidden_signal(system_of(model), NONE, u, y, smooth=True)
    np.testing.assert_array_equal(found, [u, 0 * u])


def test_higher_orders_are_near_a_particle_filter():
    model = sw.Wiener("1", "x**2", v=ARMA_V[0], e=ARMA_E[0])
    u, y = record(model, 150)
    noises = (*ARMA_V[1:], 0.05), (*ARMA_E[1:], 0.04)
    particles = particle_log(np.square, *noises, u, y, 30_000, np.random.default_rng(0))
    assert abs(np.mean(sw.loglik(model, {}, u, y) - particles)) < 0.005


@pytest.mark.parametrize("sensor", ["x**2", "sat(x, 0.7)", "sign(x)"])
def test_forecasts_and_the_hidden_signal_match_a_grid(sensor):
    model, e = sw.Wiener("1", sensor, v=V, var_e=0.02), stats.norm(0, 0.02**0.5)
    (u, y), system = record(model, 12, gaps=(4,)), system_of(model)
    grid = Grid(SENSORS[sensor], 0.8, 0.072, e, u, y, step=0.01, reach=4)
    for smooth, laws in (False, grid.posteriors), (True, grid.smoothed()):
        found = hidden_signal(system, NONE, u, y, smooth=smooth)
        np.testing.assert_allclose(found, grid.moments(laws), atol=2e-4)
    two_ahead = [grid.priors[0], *(grid.transition(t) @ grid.priors[t - 1] for t in range(1, 12))]
    for horizon, laws in (1, grid.priors), (2, two_ahead):
        mean, upper = forecast(system, NONE, u, y, horizon, [0.95])
        np.testing.assert_allclose(mean, np.array(laws) @ grid.f, atol=2e-4)
        below = [law @ e.cdf(end - grid.f) for law, end in zip(laws, upper, strict=True)]
        np.testing.assert_allclose(below, 0.95, atol=1e-3)


COLOUR = sw.Gaussian("s", filter="1/(1 - c/q)")
ARMA = sw.Gaussian("s", "k", "(1 + d/q)/(1 - c/q + 0.2/q^2)")
AT = {"a": 0.6, "b": 0.7, "c": 0.7, "d": 0.4, "g": 0.2, "k": 0.5, "r": 0.03, "s": 0.06}


@pytest.mark.parametrize(
    ("sensor", "v", "e"),
    [
        ("x + k*x**3", COLOUR, sw.Gaussian("r", "d")),
        ("sign(x - k) + x/4", COLOUR, sw.Gaussian("r")),
        ("x**2", ARMA, sw.Gaussian("r", filter="1/(1 + d/q)")),
        ("k*x", ARMA, sw.Gaussian("r")),
        ("tanh(k*x)", sw.Gaussian(0), COLOUR),
        ("sat(x, k)", COLOUR, sw.Laplace("r")),
        ("x + x**3", COLOUR, sw.Uniform("r")),
        ("x**3", sw.Uniform("r"), COLOUR),
        ("x**3", sw.Binary("r"), COLOUR),
        ("x + k*x**3 + g*x**2", ARMA, sw.Gaussian("r")),  # more derivatives than one turn holds
        ("k*x + g", ARMA, sw.Gaussian("r")),
    ],
)
@pytest.mark.parametrize("initial", ["rest", "unknown"])
def test_the_scores_are_the_slopes_of_the_likelihood(sensor, v, e, initial):
    model = sw.Wiener("b/(1 - a/q)", sensor, v=v, e=e)
    system, at = system_of(model), {name: AT[name] for name in model.parameters}
    problem = Problem(system, Record.of(*record(model, 80, at, gaps=(7,))), initial)
    theta = system.theta(at)
    criterion = FilteredLikelihood(problem, problem.point(theta))
    here = criterion(theta)
    errors = here.information.diagonal() ** -0.5
    slopes = [criterion.cost(theta - h) - criterion.cost(theta + h) for h in np.diag(errors / 200)]
    np.testing.assert_allclose(here.score * errors, 100 * np.array(slopes), atol=0.02)


def test_a_vanishing_e_leaves_the_density_of_the_inverse():
    model = sw.Wiener("1", "x + x**3", v=V, var_e="r")
    u, z = record(sw.Wiener("1", "x", v=V, var_e=0), 30)
    exact = gaussian_log(covariance([1], [1, -0.8], 0.072, 30), z - u) - np.log(1 + 3 * z * z)
    for var_e in (1e-12, 0):
        np.testing.assert_allclose(sw.loglik(model, {"r": var_e}, u, z + z**3), exact, atol=1e-6)


@pytest.mark.parametrize("var_e", [1e-6, 1e-12])
def test_a_narrow_uniform_e_keeps_its_law(var_e):
    """Behind a quantiser it is seen whole, however narrow: its density is flat, and then zero."""
    model = sw.Wiener("1", "quantize(x, 0.4)", v=V, e=sw.Uniform(var_e))
    (u, y), width = record(model, 12), (12 * var_e) ** 0.5
    levels = 0.4 * np.round(y / 0.4)
    masses = sw.loglik(sw.Wiener("1", "quantize(x, 0.4)", v=V, var_e=0), {}, u, levels)
    np.testing.assert_allclose(sw.loglik(model, {}, u, y), masses - np.log(width), atol=1e-6)
    assert sw.loglik(model, {}, u, levels + 0.51 * width)[0] == -np.inf


def test_experiments_and_blocks_are_kept_apart_and_together():
    model = sw.Wiener("b", "x", var_v=0, e=V)
    u, y = record(model, 9000, {"b": 1})
    for parts in ([0, 9000], [0, 20, 50, 8900, 9000]):
        us, ys = (np.split(one, parts[1:-1]) for one in (u, y))
        exact = 0.0
        for errors in map(np.subtract, ys, us):
            exact += stats.norm.logpdf(errors[0], 0, 0.2**0.5)
            exact += stats.norm.logpdf(errors[1:] - 0.8 * errors[:-1], 0, 0.072**0.5).sum()
        criterion = FilteredLikelihood(Problem(system_of(model), Record.of(us, ys)), np.ones(1))
        assert -criterion.cost(np.ones(1)) == pytest.approx(exact, abs=1e-7)


def test_an_unstable_noise_filter_is_refused():
    model = sw.Wiener("1", "x", v=sw.Gaussian(1, filter="1/(1 + a/q + b/q^2)"), var_e=1)
    with pytest.raises(sw.SymwienerError, match="filter of v is unstable"):
        sw.loglik(model, {"a": 3, "b": 1.5}, np.ones(5), np.ones(5))
