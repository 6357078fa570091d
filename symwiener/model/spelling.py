"""From mathematics as people type it to Python's syntax.

Every name and number is swapped for a placeholder, so Python's parser sees only brackets and
operators: `lambda` is not a keyword, and `0.2` never becomes a float.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from typing import TypeAlias

from sympy import Expr, Rational, Symbol

from symwiener.errors import SymwienerError
from symwiener.model import limits
from symwiener.model.names import spell

Atom: TypeAlias = Expr | str  # a number, a quoted Symbol('name'), or a bare word

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×·⋅∙∗", "*")
    | dict.fromkeys("÷∕⁄", "/")
    | {"≤": "<=", "≥": ">=", "[": "(", "]": ")", "{": "(", "}": ")"}
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_TOKEN = re.compile(
    r"""Symbol\(['"](?P<quoted>\w+)['"]\)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<keyword>(?:and|or|True)\b)
      | (?P<word>[α-ω][0-9₀-₉]*(?=[xq]\b) | [^\W\d]\w*)
      | (?P<operator>\.?(?:\*\*|[*/^]) | [<>]=? | [-+(),&|])
      | (?P<other>\S)""",
    re.VERBOSE,
)


def to_python(text: str) -> tuple[str, dict[str, Atom]]:
    """Python source for the text, and what each placeholder in it stands for."""
    limits.LENGTH.check(len(text))
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", lambda run: f"^({run[0].translate(_SUPERSCRIPTS)})", text)
    text = text.translate(_SIGNS)
    if not re.search("[<>]", text):  # between conditions, a bar means "or"
        text = re.sub(r"\|([^|]+)\|", r" abs(\1)", text)
    _check_brackets(text)
    atoms: dict[str, Atom] = {}
    return " ".join(_tokens(text, atoms)), atoms


def _check_brackets(text: str) -> None:
    depths = [0, *accumulate((letter == "(") - (letter == ")") for letter in text)]
    limits.NESTING.check(max(depths))
    if min(depths) < 0 or depths[-1]:
        raise SymwienerError("the brackets do not match")


def _tokens(text: str, atoms: dict[str, Atom]) -> Iterator[str]:
    last = ""  # the kind of the last operand, if the last token ended one
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        token = match[kind]
        if kind == "other":
            raise SymwienerError(f"{token!r} is not allowed; use numbers, names and + - * / ^ ( )")
        if kind in ("operator", "keyword"):
            if token == "(" and last not in ("", "word"):
                yield "*"
            yield token.lstrip(".").replace("^", "**")
            last = "bracket" if token == ")" else ""
            continue
        if last and kind == "number":
            raise SymwienerError(f"an operator is missing before {token}")
        if last:
            yield "*"
        placeholder = f"_{len(atoms)}"
        atoms[placeholder] = _atom(kind, token)
        yield placeholder
        last = kind


def _atom(kind: str, token: str) -> Atom:
    if kind == "number":
        mantissa, _, exponent = token.lower().partition("e")
        limits.DIGITS.check(max(len(mantissa) - 1, len(exponent), abs(float(exponent or 0))))
        return Rational(*Fraction(token).as_integer_ratio())
    return Symbol(spell(token)) if kind == "quoted" else spell(token)
