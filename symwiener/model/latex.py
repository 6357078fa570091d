"""The papers' notation in LaTeX that pdflatex with amsmath, MathJax and GitHub all accept.

Markdown may eat a backslash before punctuation, so thin spaces such as \\, are avoided.
"""

from typing import ClassVar

from sympy import Basic, Expr

from symwiener.model.notation import Label, Notation


class Latex(Notation):
    glyphs: ClassVar[dict[str, str]] = {
        "-": "-",
        "*": " ",
        "~": r"\sim",
        "×": r" \times ",
        "'": "^{\\prime}{}",
        "/": r"\tfrac{{{}}}{{{}}}",
        "()": r"\left({}\right)",
        "√": r"\sqrt{{{}}}",
        "sqrt": r"\sqrt{{{}}}",
        "name": r"\mathop{{{}}}\nolimits",
        "call": r"{}\mathopen{{}}\left({}\right)",
        "<": "<",
        ">": ">",
        "<=": r"\le",
        ">=": r"\ge",
        "==": "=",
        "!=": r"\ne",
        "And": r" \text{ and } ",
        "Or": r" \text{ or } ",
        "Not": r"\lnot\left({}\right)",
        "BooleanTrue": r"\text{{true}}",
        "Piecewise": r"\begin{{cases}} {} \end{{cases}}",
        "if": r"{} & \text{{if }} {}",
        "else": r"{} & \text{{otherwise}}",
        ";": r" \cr ",
        "Integral": r"\int_{{{2}}}^{{{3}}} {0} ~d{1}",
        "Sum": r"\sum_{{{1} = {2}}}^{{{3}}} {0}",
        "Abs": r"\left\lvert {}\right\rvert",
        "floor": r"\left\lfloor {}\right\rfloor",
        "exp": r"\mathrm{{e}}^{{{}}}",
        "Exp1": r"\exp(1)",
        "E": r"\mathrm{{E}}\mathopen{{}}\left[{}\right]",
        "Pi": r"\pi",
        "Infinity": r"\infty",
        "NegativeInfinity": r"-\infty",
        "u": "u({})",
        "phi": r"\varphi\mathopen{{}}\left({}\right)",
        "Phi": r"\Phi\mathopen{{}}\left({}\right)",
        "NormalMass": r"\left[\Phi\left({1}\right) - \Phi\left({0}\right)\right]",
    }

    def primed(self, order: int) -> str:
        return "f" + "'" * order if order < 4 else f"f^{{({order})}}"

    def letter(self, letter: str, index: str) -> str:
        base = letter if len(letter) == 1 else f"\\{letter}"
        subscript = index if len(index) == 1 or index.isdigit() else self.word(index)
        return f"{base}_{{{subscript}}}" if index else base

    def label(self, label: Label) -> str:
        return label.latex

    def word(self, name: str) -> str:
        return r"\mathrm{" + name.replace("_", r"\_") + "}"

    def power(self, base: str, exponent: Expr) -> str:
        return f"{base}^{{{self(exponent)}}}"

    def ratio(self, above: list[Expr], below: list[Expr]) -> str:
        return rf"\frac{{{self.product(above)}}}{{{self.product(below)}}}"


def to_latex(expr: Basic) -> str:
    """One expression, without dollar signs."""
    return Latex(symbol.name for symbol in expr.free_symbols)(expr)
