import re

import pytest
from programs import run

import symwiener as sw

CUBIC = sw.Wiener("theta + q**-1", "x**3")
BOTH = [sw.derive(CUBIC, sw.Gaussian()), sw.derive(CUBIC, sw.Uniform())]


@pytest.mark.parametrize(
    "model",
    [
        sw.Wiener("theta + q**-1", "x**3"),
        sw.Wiener("K_p_1/(q - tau__2)", "end*sat(x, lambda) + a_", offset="Gamma_dot"),
        sw.Wiener("1", "quantize(x, step)"),
        sw.Wiener("1", "tanh(x)", v=sw.Laplace()),
        sw.Wiener("1", "Piecewise((0, x < 1), (1, True))"),
    ],
    ids=lambda model: str(model.sensor),
)
def test_latex_compiles_and_fits_the_page(tmp_path, model):
    text = sw.export([sw.derive(model, law) for law in (sw.Gaussian(), sw.Uniform())], "latex")
    (tmp_path / "forms.tex").write_text(text, "ascii")
    log = run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "forms.tex"], tmp_path)
    assert "Overfull" not in log or "\\sum" in text  # a series cannot be broken across lines


def test_markdown_has_one_sample_once_and_each_input_apart():
    text = sw.export(BOTH, "markdown", ["mean", "bla"])
    headings = ["Model", "One sample", "Gaussian input", "Uniform input"]
    assert re.findall(r"^## (.*)", text, re.M) == headings
    assert re.findall(r"\\mu\(m\) &= (.*)", text) == [r"m^{3} + 3 \sigma_{v}^{2} m"]
    assert text.count(r"\beta_{2} &=") == 2


def test_code_tells_inputs_apart():
    inputs = [*BOTH, sw.derive(CUBIC, sw.Uniform(var=1))]
    names = re.findall(r"^double sw_(\w+)", sw.export(inputs, "c", ["bla", "mean"]), re.M)
    assert names == ["mean", "bla_gaussian", "bla_uniform1", "bla_uniform2"]


def test_a_numerical_form_is_listed_by_default_and_refused_by_name():
    forms = sw.derive(sw.Wiener("theta + q**-1", "sign(x)"), sw.Uniform())
    assert "// bla is left out: it has no closed form" in sw.export(forms, "c")
    with pytest.raises(sw.SymwienerError, match=r"bla cannot be exported.*lambdify"):
        sw.export(forms, "c", ["bla"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((BOTH, "fortran"), "no format 'fortran'"),
        ((BOTH, "c", ["meen"]), "no form 'meen'"),
        ((BOTH, "c", []), "names is empty"),
        ((CUBIC, "c"), "sw.derive"),
        ((sw.derive(CUBIC), "c", "bla"), "input's law"),
        (([*BOTH, sw.derive(sw.Wiener("1", "x"))], "c"), "different models"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(sw.SymwienerError, match=message):
        sw.export(*arguments)
