"""What is shown means what was derived."""

import random
import shutil
import subprocess

import pytest
import sympy as sp

import symwiener as sw
from symwiener.display.ascii import to_ascii
from symwiener.display.equations import Sheet
from symwiener.display.readable import to_readable
from symwiener.display.text import Text
from symwiener.model.grammar import parse
from symwiener.model.latex import to_latex

a, b, x = sp.symbols("a b x")
NAMES = ["lambda", "Lambda", "omicron", "k_gain_2", "end", "b10", "b_10", "e", "w", "A1", "a__b"]


@pytest.mark.parametrize(
    ("typed", "text", "latex"),
    [
        ("9/5*sigma_u^2*x", "9/5 σᵤ² x", r"\tfrac{9}{5} \sigma_{u}^{2} x"),
        ("1 - x^2/2", "1 − x²/2", r"1 - \frac{x^{2}}{2}"),
        ("-(a + x)/(2*b1)", "−(x + a)/(2 b₁)", r"-\frac{x + a}{2 b_{1}}"),
        ("0.123456*x", "0.123456 x", "0.123456 x"),
        ("2.5e-9*x", "2.5×10⁻⁹ x", r"2.5 \times 10^{-9} x"),
        ("2e30*x + 12500000", "2×10³⁰ x + 12500000", r"2 \times 10^{30} x + 12500000"),
        ("(a*x)^b", "(a x)^b", r"\left(a x\right)^{b}"),
        ("b1*b_1", "b1 b_1", r"\mathop{\mathrm{b1}}\nolimits \mathop{\mathrm{b\_1}}\nolimits"),
    ],
)
def test_both_notations(typed, text, latex):
    expr = parse(typed, "sensor")
    assert Text(symbol.name for symbol in expr.free_symbols)(expr) == text
    assert to_latex(expr) == latex


def random_expression(draw, depth):
    if depth == 0:
        return draw.choice([a, b, x, x, sp.S(2), sp.S(-3), sp.Rational(-2, 7), sp.Rational(1, 2)])
    left, right = (random_expression(draw, draw.randrange(depth)) for _ in range(2))
    powers = [left ** draw.choice([2, -1, -2]), sp.sqrt(2 + left**2) ** draw.choice([1, -1, 3])]
    return draw.choice(
        [left + right, left - right, left * right, left / right, sp.sin(left), *powers]
    )


def test_signs_and_brackets_by_reading_the_text_back():
    draw, point = random.Random(0), {a: 0.37, b: -1.21, x: 0.83}
    for _ in range(150):
        expr = random_expression(draw, 4)
        if not expr.has(sp.zoo, sp.nan):
            typed = to_ascii(Text()(expr))
            for name in "abx":  # a space before a bracket is a product, and no call
                typed = typed.replace(f"{name} (", f"{name}*(")
            read = parse(typed, "sensor")
            assert float(read.subs(point)) == pytest.approx(float(expr.subs(point))), typed


def sheet_of(forms):
    sheet = Sheet(forms.model.parameters, forms.symbols)
    names = [name for name in forms.names if "bla" not in name or forms.averaged.is_closed(name)]
    return sheet, {name: sheet.equations(name, getattr(forms, name)) for name in names}


@pytest.mark.parametrize("sensor", ["x^3 + A*x^2", "sat(x, A)", "exp(A*x)"])
def test_named_parts_give_back_the_form(sensor):
    forms = sw.derive(sw.Wiener("theta + 1/q", sensor))
    point = dict(
        zip(sp.symbols("m A sigma_v sigma_e"), map(sp.Float, (0.3, 0.8, 0.5, 0.2)), strict=True)
    )
    _, shown = sheet_of(forms)
    del shown["predictor"]
    definitions = {eq.label: eq.value for equations in shown.values() for eq in equations}

    def value(expr):
        labels = expr.free_symbols & definitions.keys()
        return expr.xreplace(point | {label: value(definitions[label]) for label in labels}).evalf()

    assert len(definitions) > len(shown)
    for name, equations in shown.items():
        assert float(value(equations[0].value)) == pytest.approx(float(value(getattr(forms, name))))


@pytest.mark.parametrize("sensor", ["relu(x - beta)", "exp(E*x)", "lambda*sign(x) + N"])
def test_plain_sympy_reads_the_strings(sensor):
    forms = sw.derive(sw.Wiener("1", sensor))
    point = dict.fromkeys(("m", *forms.symbols), 0.6)
    read = sp.sympify(to_readable(forms.variance)).subs({sp.Symbol(k): v for k, v in point.items()})
    assert float(read.evalf(8)) == pytest.approx(forms.lambdify("variance")(**point), rel=1e-6)


def test_ascii():
    assert to_ascii("Cramér ŷ ≠ √2 σᵥ⁻² ± λ₁") == "Cramer yhat != sqrt(2) sigma_v^-2 +/- lambda_1"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_accepts_any_name_and_form(tmp_path):
    sensor = " + ".join(f"{name}^2*x^{k}" for k, name in enumerate(NAMES))
    law = sw.Uniform(mean=-1, filter="1 - 0.5/q")
    blocks = [
        sw.Wiener("1/(1 - a/q)", sensor, v=law, offset=-0.25)._repr_latex_(),
        law._repr_latex_(),
    ]
    for sensor in ("x^3", "sat(x, w)", "quantize(x, j)", "tanh(w*x)", "exp(x)^2 + abs(x)"):
        sheet, shown = sheet_of(sw.derive(sw.Wiener("theta + 1/q", sensor), sw.Gaussian()))
        for equation in (eq for equations in shown.values() for eq in equations):
            blocks.append(f"$${sheet.latex(equation.label)} = {sheet.latex(equation.value)}$$")
    preamble = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "a.tex").write_text("\n".join([preamble, *blocks, r"\end{document}"]), "ascii")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-600:]
