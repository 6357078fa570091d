import json
from pathlib import Path

import pytest
import sympy as sp

import symwiener as sw
from symwiener.symbolic.conditional import conditional_forms

theta, sigma_u, sigma_v = sp.symbols("theta sigma_u sigma_v")
EXAMPLE = "derive --sensor x**3 --var-u 1/3 --var-v 0.2 --var-e 0.1 --at theta=0.5"


def test_the_text_has_the_equations_of_the_2015_paper(cli):
    status, out, err = cli("derive --sensor x**3")
    assert (status, err) == (0, "")
    for equation in (
        "ŷ(t) = θ³ u(t)³ + 3 θ² u(t)² u(t − 1) + 3 θ u(t) u(t − 1)²",
        "β₂ = 3 σᵤ² (θ² + 1) + 3 σᵥ²",
        "β₂ = 3 σᵤ² θ² + 9/5 σᵤ² + 3 σᵥ²",
        "C(m) = 9 σᵥ² m⁴ + 36 σᵥ⁴ m² + σₑ² + 15 σᵥ⁶",
        "κ(m) = M₄(m)/(2 C(m)²) − 1/2",
        "FIM(m) = ",
        "γ(m) = ",
    ):
        assert equation in out


@pytest.mark.parametrize("sensor", ["x**3", "sat(x,a)", "quantize(x,d)", "tanh(long_name*x)"])
def test_the_text_fits_80_columns(cli, sensor):
    status, out, _ = cli(f"derive --sensor {sensor} --forms all --input gaussian")
    assert status == 0
    assert max(map(len, out.splitlines())) <= 80


def test_json_has_equation_17_and_reserved_names(cli):
    inputs = json.loads(cli("derive --sensor x**3 --format json").out)["inputs"]
    assert list(inputs) == ["gaussian", "uniform"]
    first = sp.Rational(9, 5) * sigma_u**2 * theta**3 + 3 * (sigma_u**2 + sigma_v**2) * theta
    assert sp.expand(sp.sympify(inputs["uniform"]["bla"][0]) - first) == 0
    found = json.loads(cli("derive --sensor -beta*x --forms mean --format json").out)
    assert found["conditional"] == {"mean": "-Symbol('beta')*m"}


def test_values_are_exact_and_follow_the_derivative(cli):
    forms = json.loads(cli(f"{EXAMPLE} m=1 --input uniform --format json").out)
    assert forms["conditional"]["mean"] == "8/5"
    assert forms["inputs"]["uniform"]["bla"] == ["7/8", "29/20"]
    assert forms["inputs"]["uniform"]["bla_jacobian"] == [["41/20"], ["1"]]
    assert "β₁ = 7/8 = 0.875" in cli(f"{EXAMPLE} --input uniform").out


def test_a_form_without_an_expression_gets_a_number_from_values(cli):
    line = "derive --sensor sign(x) --dynamics 1 --input binary --forms bla --var-v 1"
    assert "no closed form; give --at sigma_u=" in cli(line.replace("binary", "laplace")).out
    found = json.loads(cli(f"{line} --at sigma_u=1 --format json").out)
    assert float(sp.sympify(found["inputs"]["binary"]["bla"][0])) == pytest.approx(0.6826895)


def test_a_missing_form_leaves_the_others(cli):
    line = "derive --sensor x**2 --dynamics 1/(1-a*q**-1) --var-v 0 --var-e 0 --lags 2"
    status, out, _ = cli(line)
    assert (status, out.count("Not shown")) == (0, 4)
    assert "μ(m) = m²" in out
    found = json.loads(cli(f"{line} --format json").out)
    assert "fim" in found["omitted"]
    samples = sp.sympify(found["conditional"]["predictor"]).atoms(sp.Sum).pop()
    assert samples.limits[0][1:] == (0, sp.oo)
    assert len(found["inputs"]["uniform"]["bla"]) == 2


def test_every_option_reaches_the_model(cli):
    line = (
        "derive --sensor x --offset -1/2 --v uniform --var-v 2 --filter-v 1+q^-1 --e laplace "
        "--mean-e -3 --input binary --mean-u 1 --filter-u 1+h/q --forms mean --format json"
    )
    model = sw.Wiener.from_dict(json.loads(cli(line).out)["model"])
    v, e = sw.Uniform(2, filter="1 + 1/q"), sw.Laplace(mean=-3)
    assert model == sw.Wiener("theta + 1/q", "x", offset="-1/2", v=v, e=e)


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.tex", "latex"), ("a.md", "markdown"), ("a.py", "python"), ("a.c", "c"), ("a.m", "matlab")],
)
def test_exports_are_chosen_by_the_ending_of_the_file(cli, name, format):
    assert cli(f"derive --sensor x**3 --input uniform --forms mean bla --output {name}") == (
        0,
        "",
        "",
    )
    forms = sw.derive(sw.Wiener("theta + q**-1", "x**3"), sw.Uniform())
    assert Path(name).read_text("utf-8") == sw.export(forms, format, ["mean", "bla"])


def test_check_fails_on_a_wrong_form(cli, monkeypatch):
    line = "derive --sensor 2*x+x**2 --dynamics b --input gaussian --check"
    status, out, _ = cli(line)
    assert status == 0
    assert "All agree" in out
    forms = conditional_forms(sw.Wiener("b", "3*x + x**2"))
    monkeypatch.setattr(forms, "kappa", forms.kappa * 1.01)
    status, out, _ = cli(line.replace("2*x+", "3*x+") + " --format json")
    assert status == 1
    assert "kappa" in json.loads(out)["inputs"]["gaussian"]["failures"]


def test_the_forms_on_request(cli):
    line = (
        "derive --sensor x**3 --input gaussian --forms asymptotic_cov:ii,asymptotic_bias,distortion"
    )
    assert "bias(θ) = σᵥ² θ/(σᵤ² (5 θ² + 1))" in cli(line).out
    numbers = cli(f"{line} --var-u 1/3 --var-v 0.2 --var-e 0.1 --at theta=0.5 omega=0").out
    assert "1.81622" in numbers and "2.24708" in numbers
    assert "asymptotic_cov:ii[0, 0]" in cli(f"{line} --check").out


def test_a_number_with_thousands_of_digits(cli):
    line = "derive --sensor x**30 --at m=1e-40 sigma_v=1 sigma_e=1 --forms fourth_moment"
    assert "6.9729935×10⁹⁸" in cli(line).out


def test_an_unspecified_sensor_shows_the_forms_that_it_has(cli):
    status, out, _ = cli("derive --sensor f(x)")
    assert status == 0 and "Not shown" not in out and "f(x) = f(x)" not in out
    assert "μ(m) = f(m) + σᵥ² f″(m)/2 + " in out and "FIM₂(m) = " in out


def test_any_law_by_its_cumulants(cli):
    line = "derive --sensor x**3 --input cumulants --var-u 1 --var-v 0 --forms bla --format json"
    beta = json.loads(cli(line).out)["inputs"]["cumulants"]["bla"][0]
    assert sp.expand(sp.S(beta) - sp.S("3*theta*(theta**2 + 1) + k4_u*theta**3")) == 0
    assert "κ₃(v)" in cli("derive --sensor x**3 --v cumulants --forms mean").out
