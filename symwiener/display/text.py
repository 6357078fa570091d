"""The papers' notation on one line of Unicode."""

from typing import ClassVar

from sympy import Expr

from symwiener.model.names import GREEK
from symwiener.model.notation import Label, Notation

_LETTERS = {name: letter for letter, name in GREEK.items()}
_SUBSCRIPTS = dict(zip("0123456789euv", "₀₁₂₃₄₅₆₇₈₉ₑᵤᵥ", strict=True))
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


class Text(Notation):
    glyphs: ClassVar[dict[str, str]] = {
        "-": "−",
        "*": " ",
        "~": "~",
        "×": "×",
        "'": "′",
        "/": "{}/{}",
        "()": "({})",
        "√": "√{}",
        "sqrt": "√({})",
        "name": "{}",
        "call": "{}({})",
        "<": "<",
        ">": ">",
        "<=": "≤",
        ">=": "≥",
        "==": "=",
        "!=": "≠",
        "And": " and ",
        "Or": " or ",
        "Not": "not ({})",
        "BooleanTrue": "true",
        "Piecewise": "{{{}}}",
        "if": "{} if {}",
        "else": "{} otherwise",
        ";": "; ",
        "Integral": "∫[{2}, {3}] {0} d{1}",
        "Sum": "∑[{1} = {2}, {3}] {0}",
        "Abs": "|{}|",
        "Exp1": "exp(1)",
        "Pi": "π",
        "Infinity": "∞",
        "NegativeInfinity": "−∞",
        "phi": "φ({})",
        "Phi": "Φ({})",
        "NormalMass": "[Φ({1}) − Φ({0})]",
    }

    def letter(self, letter: str, index: str) -> str:
        is_small = index.isdigit() or index in _SUBSCRIPTS or not index
        return _LETTERS.get(letter, letter) + (subscript(index) if is_small else f"_{index}")

    def label(self, label: Label) -> str:
        return label.name

    def word(self, name: str) -> str:
        return name

    def power(self, base: str, exponent: Expr) -> str:
        if exponent.is_Integer:
            return base + str(exponent).translate(_SUPERSCRIPTS)
        return f"{base}^{self(exponent) if exponent.is_Symbol else self.bracketed(exponent)}"

    def ratio(self, above: list[Expr], below: list[Expr]) -> str:
        top = self.bracketed(above[0]) if _is_loose(above) else self.product(above)
        bottom = self.product(below)
        return f"{top}/({bottom})" if len(below) > 1 or _is_loose(below) else f"{top}/{bottom}"


def subscript(index: object) -> str:
    return "".join(_SUBSCRIPTS.get(char, char) for char in str(index))


def _is_loose(factors: list[Expr]) -> bool:
    return len(factors) == 1 and not (
        factors[0].is_Atom or factors[0].is_Function or factors[0].is_Pow
    )
