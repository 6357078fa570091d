import itertools
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, ndimage, signal, special

import symwiener as sw
from symwiener.forms.bla import bla_forms, numerical_form
from symwiener.forms.bla_numbers import BlaNumbers, BlaPoint

theta, sigma_u, sigma_v = sp.symbols("theta sigma_u sigma_v")
EXAMPLE = sw.Wiener("theta + q**-1", "x**3")
LAWS = [sw.Gaussian, sw.Uniform, sw.Binary, sw.Laplace]


def rule(law, order):
    """A Gauss rule for the law at unit variance."""
    if law is sw.Binary:
        return np.array([-1.0, 1.0]), np.array([0.5, 0.5])
    if law is sw.Laplace:
        nodes, weights = special.roots_laguerre(order)
        return np.r_[-nodes, nodes] / math.sqrt(2), np.r_[weights, weights] / 2
    roots = special.roots_legendre if law is sw.Uniform else special.roots_hermitenorm
    nodes, weights = roots(order)
    weights = weights / weights.sum()
    return nodes / math.sqrt(weights @ nodes**2), weights


def tensor(rules):
    nodes, weights = (np.meshgrid(*part, indexing="ij") for part in zip(*rules, strict=True))
    return np.reshape(nodes, (len(rules), -1)), np.prod(weights, axis=0).ravel()


def numbers(forms, name, **at):
    return forms.lambdify(name)(**at)


def by_numbers(forms, name, **at):
    shape = {"bla_gain": (), "bla": (forms.lags,)}.get(name)
    shape = getattr(forms, name).shape if shape is None else shape
    return np.array(numerical_form(forms.model, forms.law, name, shape).subs(at), float).squeeze()


def test_equations_16_and_17_and_no_longer_than_the_paper_has_them():
    u2, v2, fifth = sigma_u**2, sigma_v**2, sp.Rational(1, 5)
    gain = 3 * u2 * theta**2 + 3 * (u2 + v2)
    published = {
        sw.Gaussian(): [gain * theta, gain],
        sw.Uniform(): [
            9 * fifth * u2 * theta**3 + 3 * (u2 + v2) * theta,
            3 * u2 * theta**2 + 3 * (3 * fifth * u2 + v2),
        ],
    }
    for law, entries in published.items():
        forms = sw.derive(EXAMPLE, input=law)
        assert (forms.bla - sp.Matrix(entries)).expand().is_zero_matrix
        assert sp.count_ops(list(forms.bla)) <= sp.count_ops(entries)
        assert sp.expand(forms.bla_gain - gain) == 0


@pytest.mark.parametrize(
    ("law", "beta", "cov"),
    [
        (sw.Gaussian, ["0.925", "1.85"], [[11.357083, 9.898333], [9.898333, 25.704583]]),
        (sw.Uniform, ["0.875", "1.45"], [[6.127143, 4.631714], [4.631714, 8.227143]]),
    ],
)
def test_exact_values_of_the_2015_example(law, beta, cov):
    model = sw.Wiener("0.5 + q**-1", "x**3", var_v="0.2", var_e="0.1")
    forms = sw.derive(model, input=law(var="1/3"))
    assert list(forms.bla) == [sp.Rational(value) for value in beta]
    assert all(entry.is_Rational for entry in forms.bla_cov)
    assert np.array(forms.bla_cov, float) == pytest.approx(np.array(cov), abs=1e-6)


@pytest.mark.parametrize(("law", "noise"), list(itertools.product(LAWS, LAWS)))
def test_random_polynomials_match_gauss_quadrature(law, noise):
    rng = np.random.default_rng([LAWS.index(law), LAWS.index(noise)])
    degree, count = rng.integers(2, 8), rng.integers(1, 5)
    taps, c = rng.normal(size=count), rng.normal(size=degree + 1)
    model = sw.Wiener(
        " + ".join(f"g{k}*q**-{k}" for k in range(count)),
        f"poly(x, {degree})",
        v=noise(var=0.3, mean=0.1),
        offset=-0.2,
    )
    forms = sw.derive(model, input=law(var=0.7, mean=0.4), lags=count + 1)
    at = {f"g{k}": g for k, g in enumerate(taps)} | {f"c{k}": value for k, value in enumerate(c)}

    (*w, v), weights = tensor([rule(law, 5)] * count + [rule(noise, 5)])
    u = math.sqrt(0.7) * np.array(w)
    z, f = taps @ (u + 0.4) - 0.1 + math.sqrt(0.3) * v, np.polynomial.Polynomial(c)
    exact = np.r_[u @ (weights * f(z)) / 0.7, 0]
    assert forms.averaged.is_closed("bla")
    assert numbers(forms, "bla", **at).ravel() == pytest.approx(exact, rel=1e-9)
    assert numbers(forms, "bla_gain", **at) == pytest.approx(weights @ f.deriv()(z), rel=1e-9)


@pytest.mark.parametrize(("law", "noise"), list(zip(LAWS, LAWS[::-1], strict=True)))
def test_covariance_matches_quadrature_over_neighbouring_samples(law, noise):
    model = sw.Wiener(
        "theta + q**-1", "x**3 - x**2", v=noise(var=0.3), e=noise(var=0.2), offset=0.4
    )
    forms = bla_forms(model, law(var=1))
    (*u, v0, v1), weights = tensor([rule(law, 5)] * 3 + [rule(noise, 5)] * 2)
    regressors = np.array([u[:2], u[1:]])
    z = np.array([-0.7, 1]) @ regressors + 0.4 + math.sqrt(0.3) * np.array([v0, v1])
    y = z**3 - z**2
    beta = regressors[0] @ (weights * y[0])
    now, before = regressors * (y - weights @ y[0] - beta @ regressors)[:, None]
    lagged = (now * weights) @ before.T
    exact = (now * weights) @ now.T + 0.2 * np.eye(2) + lagged + lagged.T
    assert forms.is_closed("bla_cov")
    assert np.array(forms.bla_cov.subs(theta, -0.7), float) == pytest.approx(exact, rel=1e-10)
    assert by_numbers(forms, "bla_cov", theta=-0.7) == pytest.approx(exact, rel=1e-7)


@pytest.mark.parametrize(
    ("dynamics", "sensor", "law", "v"),
    [
        (
            "b/(q - a)",
            "x**5 + x**2",
            sw.Uniform(var=1, mean=0.3),
            sw.Laplace(0.1, filter="q/(q-0.5)"),
        ),
        ("b/(q**2 - a*q + 0.3)", "x**3", sw.Binary(var=0.5), sw.Gaussian(var=0.2)),
        ("b + a*q**-1", "x**3", sw.Laplace(var=1, filter="(q + 0.5)/(q**2 - 0.3*q)"), None),
        ("b/(q - a)", "sat(x, -0.5, 1)", sw.Gaussian(1, 0.2, "q/(q - 0.8)"), sw.Gaussian(var=0.2)),
        ("b + a*q**-1", "exp(x/2)", sw.Gaussian(var=1), sw.Gaussian(0.2, filter="1 + 0.5/q")),
    ],
)
def test_closed_and_numerical_routes_agree(dynamics, sensor, law, v):
    forms = bla_forms(sw.Wiener(dynamics, sensor, v=v or sw.Gaussian(0), var_e=1), law, 5)
    for name in ("bla", "bla_gain", "bla_jacobian"):
        assert forms.is_closed(name)
        closed = np.array(getattr(forms, name).subs({"a": 0.6, "b": 0.8}).evalf(), float).squeeze()
        assert by_numbers(forms, name, a=0.6, b=0.8) == pytest.approx(closed, rel=1e-6, abs=1e-9)


def test_the_two_covariances_agree_under_coloured_noises():
    v, e = sw.Uniform(0.4, filter="1 + 0.8/q"), sw.Laplace(0.5, filter="1 - 0.6/q**2")
    forms = bla_forms(sw.Wiener("theta/q + q**-2", "x**3 + x**2", v=v, e=e), sw.Laplace(0.3), 4)
    assert forms.is_closed("bla_cov")
    closed = np.array(forms.bla_cov.subs(theta, 0.5), float)
    assert by_numbers(forms, "bla_cov", theta=0.5) == pytest.approx(closed, rel=1e-7, abs=1e-9)


def test_relay_under_a_uniform_input_matches_adaptive_quadrature():
    model = sw.Wiener("theta + q**-1", "sign(x)", var_v=0.2, var_e=0.1, offset=0.3)
    forms, edge = sw.derive(model, input=sw.Uniform(var=1)), math.sqrt(3)

    def beta(k, tap):
        def term(*u):
            return u[k] * math.erf((tap * u[0] + u[1] + 0.3) / math.sqrt(0.4)) / 12

        return integrate.dblquad(term, -edge, edge, -edge, edge)[0]

    function = pickle.loads(pickle.dumps(forms.lambdify("bla")))
    exact = np.array([[beta(k, tap) for k in (0, 1)] for tap in (0.4999, 0.5001)])
    assert function(theta=[0.4999, 0.5001])[..., 0] == pytest.approx(exact, rel=1e-9)
    assert float(forms.bla[1].subs(theta, 0.4999)) == pytest.approx(exact[0, 1], rel=1e-9)
    slope = numbers(forms, "bla_jacobian", theta=0.5).ravel()
    assert slope == pytest.approx((exact[1] - exact[0]) / 2e-4, rel=1e-6)


@pytest.mark.parametrize("shift", [0, 0.5])
def test_a_jump_that_no_noise_smooths_still_has_its_jacobian(shift):
    model = sw.Wiener("1", "sign(x - c)", v=sw.Binary(var=shift**2))
    forms = sw.derive(model, input=sw.Uniform(var=1))
    exact = (3 - 0.4**2 - shift**2) / (2 * math.sqrt(3))
    assert numbers(forms, "bla", c=0.4).item() == pytest.approx(exact, rel=1e-6)
    assert numbers(forms, "bla_jacobian", c=0.4)[0, 0] == pytest.approx(-0.4 / math.sqrt(3))


def test_noise_free_relay_under_a_binary_input_is_a_majority_vote():
    model = sw.Wiener("1 + 0.9/q + 0.8/q**2", "sign(x)", var_v=0, var_e=0)
    assert numbers(sw.derive(model, input=sw.Binary(var=1)), "bla") == pytest.approx(0.5, abs=1e-8)


@pytest.mark.parametrize(
    ("sensor", "f", "law"),
    [
        ("sign(x)", np.sign, sw.Uniform(var=1)),
        ("sat(x, -0.5, 1)", lambda z: z.clip(-0.5, 1), sw.Gaussian(1, filter="q/(q - 0.7)")),
        ("abs(x - 1)", lambda z: abs(z - 1), sw.Laplace(1, filter="1 + 0.5/q")),
        ("sign(x - 0.5)", lambda z: np.sign(z - 0.5), sw.Uniform(1, filter="q/(q - 0.7)")),
        ("tanh(2*x)", lambda z: np.tanh(2 * z), sw.Binary(var=1)),
    ],
)
def test_numerical_covariance_matches_the_scores_of_a_long_simulation(sensor, f, law):
    v = sw.Gaussian(0.05, filter="q/(q - 0.6)")
    forms = sw.derive(sw.Wiener("q/(2*q - 1.2)", sensor, v=v, var_e=0.01), input=law, lags=3)
    rng, shape = np.random.default_rng(1), 1_000_000
    draw = {
        "gaussian": lambda: rng.normal(size=shape),
        "uniform": lambda: rng.uniform(-1, 1, shape) * 3**0.5,
        "binary": lambda: rng.choice([-1.0, 1.0], shape),
        "laplace": lambda: rng.laplace(size=shape) / 2**0.5,
    }[law.name]
    colour = (np.array(part, float) for part in (law.transfer.numerator, law.transfer.denominator))
    u = signal.lfilter(*colour, draw())
    z = signal.lfilter([1], [1, -0.6], u / 2 + rng.normal(0, 0.05**0.5, shape))
    y, phi = f(z) + rng.normal(0, 0.1, shape), np.array([np.roll(u, k) for k in range(3)])
    dual = np.linalg.inv(phi @ phi.T / shape) @ phi
    scores = dual * (y - y.mean() - (dual @ y / shape) @ phi)
    measured = scores @ ndimage.uniform_filter1d(scores, 41).T * 41 / shape
    scale = np.sqrt(np.outer(measured.diagonal(), measured.diagonal()))
    assert (np.abs(numbers(forms, "bla_cov") - measured) < 0.05 * scale).all()


def test_a_large_model_stays_factored_and_its_other_forms_give_numbers():
    taps = 0.8 ** np.arange(30)
    model = sw.Wiener(" + ".join(f"g{k}/q**{k}" for k in range(30)), "x**15", var_v=0.1, var_e=1)
    forms, at = sw.derive(model, input=sw.Uniform(var=0.2)), {f"g{k}": taps[k] for k in range(30)}
    assert forms.averaged.is_closed("bla") and not forms.averaged.is_closed("bla_jacobian")
    up, down = (numbers(forms, "bla", **at | {"g1": 0.8 + step}) for step in (1e-5, -1e-5))
    slope = numbers(forms, "bla_jacobian", **at)[:, 1]
    assert slope == pytest.approx((up - down).ravel() / 2e-5, rel=1e-6)


def test_a_shifted_power_keeps_its_digits():
    forms = sw.derive(sw.Wiener("1", "(x - 100)**7", var_v=0, offset="c"), input=sw.Binary(var=1))
    assert numbers(forms, "bla", c=100.5).item() == pytest.approx((1.5**7 + 0.5**7) / 2, rel=1e-12)


def test_the_bla_of_an_even_sensor_is_exactly_zero_on_both_routes():
    assert sw.derive(sw.Wiener("theta + q**-1", "x**4"), input=sw.Uniform()).bla.is_zero_matrix
    forms = sw.derive(sw.Wiener("theta + q**-1", "abs(x)", var_v=0.1), input=sw.Uniform(var=1))
    assert not any(numbers(forms, name, theta=0.5).any() for name in ("bla", "bla_jacobian"))


def test_what_has_no_bla_is_refused():
    with pytest.raises(sw.SymwienerError, match="does not vary"):
        sw.derive(EXAMPLE, input=sw.Uniform(var=0)).bla  # noqa: B018
    forms = sw.derive(sw.Wiener("1/(q - a)", "sign(x)", var_v=1, var_e=1), input=sw.Uniform(var=1))
    with pytest.raises(sw.SymwienerError, match="unit circle"):
        numbers(forms, "bla", a=1.2)


def test_deriving_loads_no_numpy():
    code = (
        "import sys, symwiener as sw\n"
        "for sensor in 'x**3', 'sign(x)':\n"
        "    forms = sw.derive(sw.Wiener('theta + q**-1', sensor), input=sw.Uniform())\n"
        "    forms.bla, forms.bla_jacobian, forms.bla_cov\n"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_expansion_in_the_taps_gives_the_same_polynomials():
    g, u, v = sp.symbols("g:5"), sp.symbols("u:5"), sp.Symbol("v")
    model = sw.Wiener(" + ".join(f"g{k}/q**{k}" for k in range(5)), "x**5")
    power = sp.Poly(sum(a * b for a, b in zip(g, u, strict=True)) + v, *u, v) ** 5 * u[2]
    exact = sum(
        c * sigma_v**n * sp.factorial2(n - 1) * math.prod(3 ** sp.S(p // 2) / (p + 1) for p in ps)
        for (*ps, n), c in power.terms()
        if not any(p % 2 for p in (*ps, n))
    )
    assert sp.expand(sw.derive(model, input=sw.Uniform(var=1)).bla[2] - exact) == 0


def test_a_pole_repeated_forty_times_is_followed_section_by_section():
    forms = sw.derive(sw.Wiener("b/(1 - 0.5/q)^40", "x**3", var_v=1), input=sw.Gaussian(var=1))
    taps = 1e-11 * special.comb(np.arange(400) + 39, 39) * 0.5 ** np.arange(400)
    exact = 3 * (taps @ taps + 1) * taps[: forms.lags]
    assert numbers(forms, "bla", b=1e-11).ravel() == pytest.approx(exact, rel=1e-8)


@pytest.mark.parametrize("gain", [0.1, 0.01])
def test_coloured_process_noise_far_above_the_signal_magnifies_no_round_off(gain):
    model = sw.Wiener("b", "x**4 + 1", v=sw.Gaussian(1, filter="1 + 0.9/q + 0.8/q**2"), var_e=1)
    forms = bla_forms(model, sw.Gaussian(var=1), 2)
    closed = np.array(forms.bla_cov.subs("b", gain), float)
    assert by_numbers(forms, "bla_cov", b=gain) == pytest.approx(closed, abs=1e-6 * closed[0, 0])


def test_with_no_gain_the_slope_is_that_of_the_mean():
    forms = bla_forms(sw.Wiener("b/(q - 0.5)", "sat(x, 1)", var_v=1, var_e=1), sw.Gaussian(var=1))
    slope = math.erf(0.5**0.5) * np.array([0, 1, 0.5, 0.25])
    assert by_numbers(forms, "bla_jacobian", b=0) == pytest.approx(slope)


def test_gaussian_covariance_with_a_level_and_too_few_lags_matches_the_cumulant_series():
    v, e = sw.Gaussian(0.2, filter="1 + 0.8/q"), sw.Uniform(0.5, filter="q/(q + 0.6)")
    model = sw.Wiener("b/(q - 0.6)", "x**4 - x**3", v=v, e=e, offset=0.3)
    compiled = BlaNumbers(model, sw.Gaussian(0.5, filter="1 - 0.4/q"))
    by_hermite = BlaPoint(compiled, [0.7], range(1, 3), 4096)
    compiled.is_gaussian = False
    by_cumulants = BlaPoint(compiled, [0.7], range(1, 3), 4096)
    assert by_hermite.jet == pytest.approx(by_cumulants.jet, rel=1e-7)
    assert by_hermite.covariance == pytest.approx(by_cumulants.covariance, rel=1e-4)
