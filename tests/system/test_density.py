"""The exact likelihood against mpmath, closed forms and its own finite differences."""

import mpmath as mp
import numpy as np
import pytest
from likelihood_reference import reference
from scipy import stats

from symwiener.errors import SymwienerError
from symwiener.model.laws import LAWS, Binary, Gaussian, Laplace, Uniform
from symwiener.model.wiener import Wiener
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.system.density import density
from symwiener.system.loglik import loglik

NO_PARAMETERS = np.empty(0)
A = 0.7

# text: (on arrays, on mpmath numbers where that differs, kinks), all at a = A
SENSORS = {
    "x**3 - a*x": (lambda z: z**3 - A * z, None, []),
    "sat(x, -a, 2*a)": (
        lambda z: np.clip(z, -A, 2 * A),
        lambda z: min(max(z, -A), 2 * A),
        [-A, 2 * A],
    ),
    "deadzone(x, a)": (lambda z: z - np.clip(z, -A, A), lambda z: z - min(max(z, -A), A), [-A, A]),
    "sign(x - a)": (lambda z: np.sign(z - A), lambda z: mp.sign(z - A), [A]),
    "abs(x - a)": (lambda z: abs(z - A), None, [A]),
    "quantize(x, a)": (
        lambda z: A * np.floor(z / A + 0.5),
        lambda z: A * mp.floor(z / A + 0.5),
        A * (np.arange(-99, 99, dtype=np.longdouble) + 0.5),
    ),
    "Piecewise((x**2, x < a), (x - 2, True))": (
        lambda z: np.where(z < A, z * z, z - 2),
        lambda z: z * z if z < A else z - 2,
        [A],
    ),
    "tanh(x/a)": (lambda z: np.tanh(z / A), lambda z: mp.tanh(z / A), []),
    "sin(x/a)": (lambda z: np.sin(z / A), lambda z: mp.sin(z / A), []),
    "x*exp(a*x)": (lambda z: z * np.exp(A * z), lambda z: z * mp.exp(A * z), []),
}
OTHER_LAWS = [
    ("uniform", "gaussian"),
    ("laplace", "gaussian"),
    ("gaussian", "uniform"),
    ("gaussian", "laplace"),
    ("uniform", "uniform"),
    ("laplace", "laplace"),
]
CASES = [(sensor, "gaussian", "gaussian") for sensor in SENSORS] + [
    (sensor, *laws) for sensor in ("x**3 - a*x", "quantize(x, a)") for laws in OTHER_LAWS
]


def log_density(sensor, m, y, **noises):
    m, y = np.broadcast_arrays(np.atleast_1d(m).astype(float), np.atleast_1d(y).astype(float))
    return density(Wiener("1", sensor, **noises)).log(NO_PARAMETERS, m, y)


def close(expected, tolerance=1e-9):
    return pytest.approx(expected, rel=tolerance, abs=tolerance)


def sample(f, m, std_v, std_e, v="gaussian", e="gaussian"):
    rng = np.random.default_rng(0)
    z = m + std_v * UNIT_LAWS[v].draw(rng, m.size)
    return f(z) + std_e * UNIT_LAWS[e].draw(rng, m.size)


def assert_scores_are_derivatives(model, at, m, y):
    p, theta = density(model), np.array([at[name] for name in model.parameters], float)
    log_p, scores = p.scores(theta, m, y)
    assert log_p == close(p.log(theta, m, y), 3e-5)
    for score, step in zip(scores, 1e-7 * np.eye(1 + theta.size), strict=True):
        ahead, behind = (p.log(theta + s * step[1:], m + s * step[0], y) for s in (1, -1))
        assert score == close((ahead - behind) / 2e-7, 1e-3)


@pytest.mark.parametrize(
    ("sensor", "y", "m", "var_v", "var_e", "expected"),
    [
        ("x**3", 0.3, 0.1, 0.2, 0.1, -0.244040011674),
        ("x**3", 40, 3, 0.2, 0.1, -4.1128236173),
        ("x**3", 0.02, 0.5, 1, 1e-4, 0.900632832999),
        ("x**3", -8, 2, 0.2, 0.1, -42.4382211943),
        ("x**2", 4, 0.1, 1, 0.01, -3.59513780646),
        ("x**2", -0.5, 1, 0.2, 0.01, -15.0381949061),
        ("x**3 - 3*x", 1.99, 0, 1, 0.001, -0.26395913585),
    ],
)
def test_tabulated_values(sensor, y, m, var_v, var_e, expected):
    model = Wiener("theta", sensor, var_v=var_v, var_e=var_e)
    assert loglik(model, {"theta": m}, [1], [y]) == close([expected], 1e-10)


@pytest.mark.parametrize("degree", range(2, 8))
def test_random_polynomials_against_mpmath(degree):
    rng = np.random.default_rng(degree)
    p = density(Wiener("1", f"poly(x, {degree})"))
    for var_v, var_e in [(10, 1e-6), (1e-4, 10), 10 ** rng.uniform([-4, -6], 1)]:
        c = rng.normal(size=degree + 1).tolist()

        def f(z, c=c):
            return sum(value * z**power for power, value in enumerate(c))

        m = rng.normal(size=1, scale=2)
        y = f(m + 2 * var_v**0.5 * rng.normal()) + 2 * var_e**0.5 * rng.normal()
        theta = np.array([*c, var_v**0.5, var_e**0.5])
        assert p.log(theta, m, y) == close([reference(f, m[0], y[0], var_v, var_e)])


@pytest.mark.parametrize(("sensor", "v", "e"), CASES)
def test_sensors_and_laws_against_mpmath(sensor, v, e):
    f, exact_f, kinks = SENSORS[sensor]
    model = Wiener("1", sensor, v=LAWS[v](0.36, mean=1), e=LAWS[e](0.0025, mean=2))
    m = np.array([A, -1.5])
    y = sample(f, m, 0.6, 0.05, v, e)
    expected = [
        reference(f, *point, 0.36, 0.0025, kinks=kinks, v=v, e=e, exact_f=exact_f)
        for point in zip(m, y, strict=True)
    ]
    assert loglik(model, {"a": A}, m - 1, y + 2) == close(expected)


@pytest.mark.parametrize(("sensor", "v", "e"), [*CASES, ("abs(x - a)", "binary", "laplace")])
def test_scores_are_derivatives(sensor, v, e):
    model = Wiener("1", sensor, v=LAWS[v](mean="b"), e=LAWS[e](mean="c"))
    m = np.linspace(-2, 2, 15)
    y = sample(SENSORS[sensor][0], m, 0.6, 0.2, v, e)
    at = {"a": A, "b": 1, "c": 2, "sigma_v": 0.6, "sigma_e": 0.2}
    assert_scores_are_derivatives(model, at, m - 1, y + 2)


def test_a_step_between_two_nodes_is_not_missed():
    expected = reference(np.tanh, 7.0, 0.0, 1e6, 0.25, exact_f=mp.tanh, kinks=np.arange(-20, 20))
    assert log_density("tanh(x)", 7, 0, var_v=1e6, var_e=0.25) == close([expected])


@pytest.mark.parametrize(
    ("sensor", "top"), [("quantize(a*x, 0.001)", 9), ("sat(quantize(a*x, 0.001), 1)", 1)]
)
def test_a_fine_quantiser_is_a_sum_over_its_levels(sensor, top):
    model, m = Wiener("1", sensor, var_v=0.16, var_e=0.09), np.linspace(-1, 1, 200)
    y, levels = np.cos(40 * m), 0.001 * np.arange(-6000, 6000)[:, None]

    def summed(a, rows=slice(None, None, 50)):
        below, above = (stats.norm(m[rows], 0.4).cdf((levels + s) / a) for s in (-5e-4, 5e-4))
        return np.log(
            ((above - below) * stats.norm(levels.clip(-top, top), 0.3).pdf(y[rows])).sum(axis=0)
        )

    assert loglik(model, {"a": 1}, m[::50], y[::50]) == close(summed(1))
    log_p, (_, d_a) = density(model).scores(np.ones(1), m, y)
    assert log_p[::50] == close(summed(1), 1e-5)
    assert d_a[::50] == close((summed(1 + 1e-4) - summed(1 - 1e-4)) / 2e-4, 1e-3)


def test_a_cusp_of_infinite_slope():
    def root(z):
        return abs(z) ** 0.5

    cuts = np.r_[0, 0.5 ** np.arange(40), -(0.5 ** np.arange(40))]
    expected = reference(root, 0.0, 0.02, 0.5, 0.004, kinks=cuts)
    assert log_density("abs(x)**(1/2)", 0, 0.02, var_v=0.5, var_e=0.004) == close([expected])


def test_a_shifted_power_keeps_its_digits():
    m, y, noises = np.array([0.25, -1, 2]), [1e-4, 0.5, 90], {"var_v": 0.5, "var_e": 1e-6}
    shifted = log_density("(x - 100)**6", m + 100, y, **noises)
    assert shifted == close(log_density("x**6", m, y, **noises))


@pytest.mark.parametrize(("var_v", "var_e"), [(1, 1), (1e-20, 1), (1, 1e-20), (0, 2), (2, 0)])
def test_a_linear_sensor_is_gaussian_out_to_any_distance(var_v, var_e):
    y = np.array([0, 3, -40, 1e4, -1e12, 1e40])
    expected = stats.norm(1.5, np.sqrt(9 * var_v + var_e)).logpdf(y)
    assert log_density("3*x", 0.5, y, var_v=var_v, var_e=var_e) == close(expected)


@pytest.mark.parametrize("e", [Gaussian(0), Gaussian(1e-24), Uniform(1e-24), Laplace(1e-24)])
def test_a_vanishing_e_gives_the_law_of_the_transformed_v(e):
    y = np.array([0.01, 2, 900, 1e12])
    assert log_density("x**2", 0, y, var_v=1, e=e) == close(stats.chi2(1).logpdf(y))
    assert log_density("exp(x)", 0, y, var_v=1, e=e) == close(stats.lognorm(1).logpdf(y))


def test_with_no_e_a_flat_stretch_is_a_point_mass():
    normal = stats.norm(0.2, 0.1)
    expected = [normal.logsf(1), normal.logcdf(-1), normal.logpdf(0.3), -np.inf]
    assert log_density("sat(x, 1)", 0.2, [1, -1, 0.3, 1.5], var_v=0.01, var_e=0) == close(expected)
    levels = np.array([0.2, 0.3, 3])
    expected = np.log(normal.sf(levels - 0.05) - normal.sf(levels + 0.05))
    assert log_density("quantize(x, 0.1)", 0.2, levels, var_v=0.01, var_e=0) == close(expected)


@pytest.mark.parametrize("sensor", ["x**3 - a*x", "deadzone(x, a)"])
@pytest.mark.parametrize("absent", ["v", "e"])
def test_scores_with_one_noise_absent(sensor, absent):
    m = np.linspace(-2, 2, 15)
    y = sample(SENSORS[sensor][0], m, 0.5 * (absent == "e"), 0.5 * (absent == "v"))
    model = Wiener("1", sensor, **{f"var_{absent}": 0})
    assert_scores_are_derivatives(model, {"a": A, "sigma_v": 0.5, "sigma_e": 0.5}, m, y)


@pytest.mark.parametrize("law", [Gaussian, Uniform, Laplace])
@pytest.mark.parametrize("faint", ["v", "e"])
@pytest.mark.parametrize("swing", [0, 1])
def test_the_score_of_a_faint_variance_does_not_cancel(law, faint, swing):
    model = Wiener("1", "a*x", **{"v": Gaussian(1), "e": Gaussian(1), faint: law("s")})
    m, y = swing * np.array([0.1, -0.5, 2.0]), np.array([0.3, -2.7, 0.2])
    _, (d_m, d_a, d_s) = density(model).scores(np.array([1, 1e-10]), m, y)
    r = y - m
    assert d_m == close(r, 1e-5)
    assert d_a == close(m * r + (faint == "e") * (r * r - 1), 1e-5)
    assert d_s == close((r * r - 1) / 2, 1e-3)


def test_binary_v_is_a_mixture():
    y = np.array([0.0, 3.0, 50.0])
    expected = np.logaddexp(*(stats.norm(z**3, 0.3).logpdf(y) for z in (0.5, 1.5))) - np.log(2)
    assert log_density("x**3", 1, y, v=Binary(0.25), var_e=0.09) == close(expected)


def test_impossible_samples_have_zero_density():
    found = log_density("x**2", 1, [-0.5, 1, 9], v=Uniform(0.1), e=Uniform(0.01))
    assert np.isneginf(found).tolist() == [True, False, True]


def test_a_lone_sample_of_coloured_noise_has_its_marginal_variance():
    coloured = Gaussian("s", filter="1/(1 - p*q**-1)")
    model, m, y = Wiener("1", "x**3", v=coloured, var_e=0.1), np.array([0, 1.0]), np.array([1, 2.0])
    at = {"s": 0.072, "p": 0.8}
    alone = [loglik(model, at, m[[k]], y[[k]])[0] for k in range(2)]
    assert alone == close(log_density("x**3", m, y, var_v=0.2, var_e=0.1))
    assert_scores_are_derivatives(model, at, m, y)


def test_a_periodic_sensor_over_many_periods():
    m, noises = np.array([0.3, 0.3 + 2000 * np.pi]), {"var_v": 0.2, "var_e": 0.01}
    near, far = log_density("sin(x)", m, 0.9, **noises)
    assert far == close(near)


def test_loglik_filters_from_rest_and_skips_missing_outputs():
    model = Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)
    u, y = [1, 2, -1], [0.5, np.nan, 3]
    first, second = loglik(model, {"theta": 0.5}, [u, u[:2]], [y, [np.nan, np.nan]])
    assert first[[0, 2]] == close(log_density("x**3", [0.5, 1.5], [0.5, 3], var_v=0.2, var_e=0.1))
    assert np.isnan([first[1], *second]).all()


@pytest.mark.parametrize(
    ("sensor", "noises", "message"),
    [
        ("x", {"var_v": 0, "var_e": 0}, "isolated values"),
        ("x", {"v": Binary(1), "var_e": 0}, "isolated values"),
        ("x", {"var_v": 1, "e": Binary(1)}, "binary e"),
        ("x", {"v": Uniform(1, filter="1 + q**-1"), "var_e": 1}, "no longer uniform"),
        ("sin(1000000*x)", {"var_v": 1, "var_e": 1}, "turns more often"),
    ],
)
def test_models_without_a_likelihood_are_refused(sensor, noises, message):
    with pytest.raises(SymwienerError, match=message):
        loglik(Wiener("1", sensor, **noises), {}, [0, 1], [0, 1])


@pytest.mark.parametrize("sensor", ["a*x**3", "sin(a*x)", "quantize(x, a)", "exp(a*x)"])
def test_wild_parameters_return(sensor):
    p, rng = density(Wiener("1", sensor)), np.random.default_rng(0)
    m, y = rng.normal(size=(2, 3))
    for theta in 10 ** rng.choice([-200, -9, 0, 9, 200, np.nan], (10, 3)):
        assert p.scores(theta, m, y)[1].shape == (4, 3)


@pytest.mark.parametrize("sensor", SENSORS)
def test_a_sample_scores_the_same_in_a_crowd(sensor):
    """Alone it has a few nodes around it; in a crowd it lies in a tile, or outside them all."""
    p, theta = density(Wiener("1", sensor)), np.array([A, 0.3, 0.1])
    m = np.random.default_rng(1).normal(size=3000)
    y = sample(SENSORS[sensor][0], m, 0.3, 0.1)
    y[:3], m[3] = y[:3] + np.array([0.9, -4, 1e4]), 9
    rows = [*range(6), m.argmin(), y.argmin()]
    alone = [p.scores(theta, m[[row]], y[[row]]) for row in rows]
    (log_p, scores), exact = p.scores(theta, m, y), p.log(theta, m, y)
    assert exact[rows] == close([p.log(theta, m[[row]], y[[row]])[0] for row in rows])
    assert log_p == close(exact, 3e-5)
    assert scores[:, rows] == close(np.hstack([one[1] for one in alone]), 1e-3)


@pytest.mark.parametrize(
    "sensor",
    [
        "sat(quantize(x, a), 1)",
        "abs(quantize(a*x, 0.3))",
        "Piecewise((0, x < a), (0.5, x < 0), (1, True))",
    ],
)
def test_an_edge_that_is_found_twice_counts_once(sensor):
    m, at = np.linspace(-1.2, 1.2, 7), {"a": 0.45, "sigma_v": 0.3, "sigma_e": 0.2}
    assert_scores_are_derivatives(Wiener("1", sensor), at, m, np.abs(m) / 2)


@pytest.mark.parametrize("y", [1e4, 1e7])
def test_an_outlier_of_a_quantiser(y):
    levels = 0.5 * (np.round(1.6 * y) + np.arange(-20, 20))  # the best z is 4/5 of the way to y
    log_terms = stats.norm(0, 0.5).logsf(levels - 0.25) + stats.norm(levels, 0.25).logpdf(y)
    found = log_density("quantize(x, 0.5)", 0, y, var_v=0.25, var_e=0.0625)
    assert found == close([np.logaddexp.reduce(log_terms)], 1e-12)


def test_a_fine_quantiser_under_noises_with_cusps():
    model = Wiener("1", "sat(quantize(a*x, 0.001), 1)", v=Laplace(0.09), e=Laplace(0.04))
    assert_scores_are_derivatives(model, {"a": 1.01}, np.array([0.1, 0.9]), np.array([0.3, 1.1]))


def test_a_step_beyond_the_last_node_is_not_missed():
    noises, kinks = {"v": Laplace(9), "var_e": 0.0016}, np.arange(-30, 30) / 400
    expected = reference(
        lambda z: np.tanh(400 * z),
        0.3,
        -1.2,
        9,
        0.0016,
        kinks=kinks,
        v="laplace",
        exact_f=lambda z: mp.tanh(400 * z),
    )
    assert log_density("tanh(400*x)", 0.3, -1.2, **noises) == close([expected])


def test_a_narrow_bump_is_not_missed():
    def bump(z, exp=np.exp):
        return exp(-50 * (z - 0.7) ** 2)

    expected = reference(bump, 0.0, 0.9, 1, 0.04, exact_f=lambda z: bump(z, mp.exp))
    found = log_density("exp(-50*(x - 0.7)**2)", [0, -40, 50], [0.9, 0, 0], var_v=1, var_e=0.04)
    assert found[0] == close(expected)


def test_rounding_on_a_flat_end_of_the_sensor_is_not_zoomed_into():
    """There 1 + tanh cancels. The mass of v beyond ±15, where f is flat, bounds the density."""
    m = np.linspace(-200, 200, 50)
    found = log_density("(1 + tanh(x))/2", m, 1.0 * (m > 0), var_v=4900, var_e=1e-20)
    masses = np.exp(found) / stats.norm(0, 1e-10).pdf(0)
    assert (stats.norm(abs(m), 70).sf(15) < masses).all()
    assert (masses < stats.norm(abs(m), 70).sf(8)).all()


def test_a_sensor_that_turns_thousands_of_times():
    """Its phase is then uniform."""
    phases = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    expected = np.log(stats.norm(np.sin(phases), 1).pdf(0.4).mean())
    assert log_density("sin(1000*x)", 0, 0.4, var_v=1, var_e=1) == close([expected])


@pytest.mark.parametrize("var_e", [0, 1e-10, 0.01])
def test_a_quantiser_of_millions_of_steps(var_e):
    m, step = np.linspace(-1, 1, 5), 2.0**-20
    y = np.round((m + 0.3) / step) * step
    if var_e:
        levels = y + step * np.arange(-(2**20), 2**20)[:, None]
        mass = step * stats.norm(m, 0.5).pdf(levels)
        expected = (mass * stats.norm(levels, var_e**0.5).pdf(y)).sum(0)
    else:
        expected = step * stats.norm(m, 0.5).pdf(y)
    found = log_density("quantize(x, 2**-20)", m, y, var_v=0.25, var_e=var_e)
    assert found == close(np.log(expected))
