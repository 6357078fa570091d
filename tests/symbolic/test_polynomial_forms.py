"""The papers' formulas, proved symbolically, and random polynomials against quadrature."""

import random

import pytest
from moment_reference import moments
from sympy import Rational, Symbol, cancel, factorial2, symbols

from symwiener.errors import SymwienerError
from symwiener.forms.derivation import derive
from symwiener.model.laws import LAWS, Binary, Gaussian, Laplace, Uniform
from symwiener.model.symbols import m, t, u, x
from symwiener.model.wiener import Wiener

theta, sigma_v, sigma_e = symbols("theta sigma_v sigma_e")
s = sigma_v**2


def test_square():
    forms = derive(Wiener("1", "x**2/2"))
    assert forms.route == "moments"
    assert forms.mean == (m**2 + s) / 2
    assert forms.variance == m**2 * s + s**2 / 2 + sigma_e**2
    assert forms.third_moment == 3 * m**2 * s**2 + s**3


def test_cube():
    forms = derive(Wiener("1", "x**3/3"))
    assert forms.mean == m**3 / 3 + m * s
    assert forms.variance == m**4 * s + 4 * m**2 * s**2 + 5 * s**3 / 3 + sigma_e**2
    assert forms.third_moment == 6 * m**5 * s**2 + 32 * m**3 * s**3 + 30 * m * s**4


def test_predictor_is_equation_15_with_theta_squared():
    now, before = u(t), u(t - 1)
    cubes = theta**3 * now**3 + before**3
    mixed = 3 * theta**2 * now**2 * before + 3 * theta * now * before**2
    expected = cubes + mixed + 3 * theta * now * s + 3 * before * s
    assert derive(Wiener("theta + q**-1", "x**3")).predictor == expected


def test_many_taps_are_never_expanded():
    taps = " + ".join(f"b{k}*q**-{k}" for k in range(8))
    forms = derive(Wiener(taps, "x**5"))
    assert len((forms.variance - sigma_e**2).args) == 5
    assert len(forms.predictor.args) == 3


@pytest.mark.parametrize(
    ("sensor", "variance", "exact", "rounded"),
    [
        ("x**2/2", "1/10", {"fim": "9000/1681", "kappa": "47/41"}, (1.0130, 1.1474)),
        ("x**2/2", "1/4", {"fim": "672/289", "kappa": "23/17"}, (1.0672, 1.3585)),
        ("x**2/2", "1/2", {"fim": "104/81", "kappa": "5/3"}, (1.2051, 1.6838)),
        ("x**2/2", "1", {"fim": "18/25", "kappa": "11/5"}, (23 / 15, 101 / 45)),
        ("x**2/2", "1", {"gamma_no_skew": "23/15", "gamma": "101/45"}, (23 / 15, 101 / 45)),
        ("x**3/3", "1/10", {}, (1.2432, 1.7524)),
        ("x**3/3", "1/4", {}, (2.1948, 3.2203)),
        ("x**3/3", "1/2", {}, (4.2651, 5.8101)),
        ("x**3/3", "1", {"fim": "924/529", "kappa": "5749/529"}, (7.9202, 9.9936)),
    ],
)
def test_the_2018_example(sensor, variance, exact, rounded):
    forms = derive(Wiener("1", sensor, var_v=variance, var_e=variance))
    for name, value in exact.items():
        assert getattr(forms, name).subs(m, 1) == Rational(value)
    gammas = [float(form.subs(m, 1)) for form in (forms.gamma_no_skew, forms.gamma)]
    assert gammas == pytest.approx(rounded, abs=5e-5)


def test_taylor_approximations():
    f = x**3 + Symbol("a") * x**2
    forms = derive(Wiener("1", f))
    f0, f1, f2 = (f.diff(x, k).subs(x, m) for k in range(3))
    first = f0, sigma_e**2 + f1**2 * s
    second = f0 + f2 * s / 2, first[1] + f2**2 * s**2 / 2
    for form, (mean, C) in ((forms.fim_taylor1, first), (forms.fim_taylor2, second)):
        assert cancel(form - mean.diff(m) ** 2 / C - C.diff(m) ** 2 / (2 * C**2)) == 0


def test_a_linear_sensor_is_gaussian():
    forms = derive(Wiener("1", "k*x"))
    assert [cancel(form) for form in (forms.kappa, forms.gamma, forms.gamma_no_skew)] == [1, 1, 1]


def test_gamma_of_an_even_sensor_has_its_limit_at_zero():
    gamma = derive(Wiener("1", "x**2", var_v=0.5, var_e=0.1)).lambdify("gamma")
    assert gamma(m=0) == pytest.approx(gamma(m=1e-7))


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("powers", [(0, 2, 4), (1, 3, 5), (0, 1, 2, 3, 6)])
def test_random_polynomials_against_quadrature(law, powers):
    draw = random.Random(f"{law}{powers}").uniform
    terms = {k: round(draw(-1, 1), 2) for k in powers}
    at, std, mean = draw(-2, 2), draw(0.1, 1), draw(-1, 1)
    sensor = " + ".join(f"({c})*x**{k}" for k, c in terms.items())
    forms = derive(Wiener("1", sensor, v=LAWS[law](mean=mean), var_e=0))
    expected = moments(lambda z: sum(c * z**k for k, c in terms.items()), at + mean, std, law=law)
    for name, value in expected.items():
        assert forms.lambdify(name)(m=at, sigma_v=std) == pytest.approx(value, rel=1e-11, abs=1e-40)


def test_filtered_noises_against_enumeration():
    v, e = Binary(var=0.25, filter="1 + q**-1/2"), Binary(var=1, mean=2, filter="1 - 3*q**-2")
    forms = derive(Wiener("1", "x**3", v=v, e=e))
    outputs = [
        (1 + Rational(a, 2) + Rational(b, 4)) ** 3 + 2 + c - 3 * d
        for a in (-1, 1)
        for b in (-1, 1)
        for c in (-1, 1)
        for d in (-1, 1)
    ]
    mean = sum(outputs) / 16
    expected = [mean, *(sum((y - mean) ** r for y in outputs) / 16 for r in (2, 3, 4))]
    found = [forms.mean, forms.variance, forms.third_moment, forms.fourth_moment]
    assert [float(form.subs(m, 1)) for form in found] == pytest.approx(list(map(float, expected)))


@pytest.mark.parametrize(("law", "kurtosis"), [(Gaussian, 3), (Uniform, "9/5"), (Laplace, 6)])
def test_kappa_without_process_noise_is_that_of_e(law, kurtosis):
    forms = derive(Wiener("1", "x**3", var_v=0, e=law()))
    assert 2 * forms.kappa + 1 == Rational(kurtosis)


def test_a_shifted_power_does_not_cancel():
    variance = derive(Wiener("1", "(x - 100)**7", var_e=0)).lambdify("variance")
    expected = moments(lambda z: (z - 100) ** 7, 100.25, 0.5)["variance"]
    assert variance(m=100.25, sigma_v=0.5) == pytest.approx(expected, rel=1e-13)


def test_a_high_power_stays_short_and_right():
    forms = derive(Wiener("1", "x**15", var_v=1, var_e=0))
    assert len(forms.fourth_moment.args) == 29
    assert forms.fourth_moment.subs(m, 0) == factorial2(59)


def test_without_v_a_huge_polynomial_has_the_moments_of_e():
    forms = derive(Wiener("1", "poly(x, 30)", var_v=0, var_e=2))
    assert (forms.third_moment, forms.fourth_moment) == (0, 12)


def test_a_huge_moment_is_refused_with_advice():
    forms = derive(Wiener("1", "poly(x, 30)"))
    with pytest.raises(SymwienerError, match="lower the degree"):
        _ = forms.fourth_moment
