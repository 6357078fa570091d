"""What Jupyter shows: it asks each result for mathematics or HTML."""

from xml.etree import ElementTree

import pytest

import symwiener as sw

MODEL = sw.Wiener("theta + q**-1", "x**3", var_v=0.2, var_e=0.1)
SETTING = {"at": {"theta": 0.5}, "input": sw.Gaussian(var=1), "n": 200}


@pytest.mark.parametrize(
    ("shown", "formula"), [(MODEL, r"\theta + q^{-1}"), (sw.derive(MODEL), r"\mu(m) &= m^{3}")]
)
def test_a_model_and_its_forms_are_typeset(shown, formula):
    latex = shown._repr_latex_()
    assert latex.startswith("$$") and latex.endswith("$$")
    assert latex.count("{") == latex.count("}")
    assert formula in latex


@pytest.mark.parametrize(
    ("make", "cell"),
    [
        (lambda: sw.fit(MODEL, *sw.simulate(MODEL, **SETTING, rng=0)), "theta"),
        (lambda: sw.accuracy(MODEL, **SETTING), "theta"),
        (lambda: sw.monte_carlo(MODEL, **SETTING, runs=5, methods=["pem"], rng=0), "pem"),
        (lambda: sw.compare(MODEL, **SETTING, method="pem"), "x**3"),
        (
            lambda: sw.design(
                MODEL, **SETTING | {"input": sw.Gaussian()}, over={"sigma_u": (1, 2)}, method="pem"
            ),
            "sigma_u",
        ),
    ],
    ids=["fit", "accuracy", "study", "comparison", "design"],
)
def test_results_are_tables(make, cell):
    page = ElementTree.fromstring(f"<body>{make()._repr_html_()}</body>")
    assert cell in [one.text for one in page.iterfind(".//table/tbody/tr/td")]
