"""Series in the size of v, for a given sensor and for f(x)."""

import mpmath
import pytest
import sympy as sp

import symwiener as sw

m, a, sv, se = sp.symbols("m a sigma_v sigma_e")
f = sp.Function("f")(m)
f1, f2, f3 = (f.diff(m, k) for k in (1, 2, 3))
ANY = sw.derive(sw.Wiener("1", "f(x)"))


def information(mean, variance):
    return mean.diff(m) ** 2 / variance + variance.diff(m) ** 2 / (2 * variance**2)


def test_the_2018_approximations_for_any_sensor():
    first = se**2 + f1**2 * sv**2
    assert sp.cancel(ANY.fim_taylor1 - information(f, first)) == 0
    assert (
        sp.cancel(ANY.fim_taylor2 - information(f + f2 * sv**2 / 2, first + f2**2 * sv**4 / 2)) == 0
    )
    assert sp.expand(ANY.series("mean", 2) - f - f2 * sv**2 / 2) == 0
    assert sp.expand(ANY.series("variance", 4) - first - (f2**2 / 2 + f1 * f3) * sv**4) == 0
    assert "f″(m)" in repr(ANY.show("fim_taylor2"))


def test_an_unspecified_sensor_has_no_numbers():
    for call in (
        lambda: ANY.mean,
        lambda: ANY.lambdify("fim_taylor1"),
        ANY.model.require_specified,
    ):
        with pytest.raises(sw.SymwienerError, match=r"f\(x\)"):
            call()
    assert sw.Wiener.from_dict(ANY.model.to_dict()) == ANY.model


@pytest.mark.parametrize("var_e", [0, "sigma_e**2"])
@pytest.mark.parametrize("name", ["third_moment", "fim", "kappa", "gamma"])
def test_a_polynomial_against_sympy(name, var_e):
    forms = sw.derive(sw.Wiener("1", "x + x**3", var_e=var_e, v=sw.Laplace()))
    at = {m: sp.Rational(1, 2), se: 2}
    expected = sp.series(sp.cancel(getattr(forms, name).subs(at)), sv, 0, 5).removeO()
    assert sp.expand(forms.series(name, 4).subs(at) - expected) == 0


def test_a_smooth_sensor_against_quadrature():
    series = sw.derive(sw.Wiener("1", "tanh(x)", v=sw.Uniform())).series("mean", 4)
    edge = mpmath.sqrt(3) / 20
    exact = mpmath.quad(lambda v: mpmath.tanh(0.7 + v), [-edge, edge]) / (2 * edge)
    assert float(series.subs({m: 0.7, sv: 0.05})) == pytest.approx(float(exact), abs=5e-9)


def test_the_fisher_information_has_its_series():
    forms, at = sw.derive(sw.Wiener("1", "x + x**2")), {"m": 0.3, "sigma_v": 0.03, "sigma_e": 0.7}
    exact = forms.lambdify("fisher")(**at)
    errors = [abs(forms.series("fisher", order).subs(at) - exact) for order in (0, 2, 4)]
    assert errors[2] < errors[1] / 30 < errors[0] / 900


def test_each_side_of_a_kink_has_its_own():
    series = sw.derive(sw.Wiener("1", "relu(x)**2")).series("mean", 2)
    assert [series.subs(m, at) for at in (-1, 0, 1)] == [0, sp.nan, 1 + sv**2]


def test_an_averaged_form_expands_across_a_kink():
    forms = sw.derive(sw.Wiener("1", "sign(x)"), sw.Gaussian(1))
    assert sp.simplify(forms.series("bla_gain", 2) - sp.sqrt(2 / sp.pi) * (1 - sv**2 / 2)) == 0
