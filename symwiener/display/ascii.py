"""Readable ASCII for a stream that cannot take Greek letters and mathematical signs."""

import re
import unicodedata

_SIGNS = {
    "−": "-",
    "–": "-",
    "─": "-",
    "━": "=",
    "×": "*",
    "·": "*",
    "±": "+/-",
    "≤": "<=",
    "≥": ">=",
    "≈": "~",
    "→": "->",
    "′": "'",
    "…": "...",
    "√": "sqrt",
    "∫": "integral",
    "∑": "sum",
    "∂": "d",
    "∞": "inf",
    "°": "deg",
    "λ": "lambda",
    "Λ": "Lambda",
}


def to_ascii(text: str) -> str:
    """σᵥ² becomes sigma_v^2, and Cramér becomes Cramer."""
    text = text.replace("≠", "!=").replace("ŷ", "yhat")  # these would lose their marks
    text = re.sub(r"√(\d+)", r"sqrt(\1)", text)
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", r"^\g<0>", text)
    text = re.sub("[₀-₉ₑᵤᵥ]+", r"_\g<0>", text)
    return "".join(map(_spelt, unicodedata.normalize("NFKD", text)))


def _spelt(char: str) -> str:
    if char.isascii() or char in _SIGNS:
        return _SIGNS.get(char, char)
    if unicodedata.combining(char):
        return ""
    if greek := re.fullmatch(r"GREEK (\w+) LETTER (\w+)", unicodedata.name(char, "")):
        return greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    return char.encode("ascii", "backslashreplace").decode()
