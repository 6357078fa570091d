"""What a parameter may be called, and the order in which parameters are listed."""

import re
import unicodedata
from collections.abc import Iterable

from sympy import Basic

from symwiener.errors import SymwienerError

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
            "tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega",
        ),
        strict=True,
    )
)
_VARIABLES = {"x", "q", "u"}


def spell(name: str) -> str:
    """The one ASCII spelling of a name: θ₁ is theta1, and σv is sigma_v."""
    plain = unicodedata.normalize("NFKC", name)
    plain = re.sub(r"(?<=[α-ωΑ-Ω])(?=[^\W\d_])", "_", plain)
    plain = "".join(GREEK.get(letter, letter) for letter in plain)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", plain):
        raise SymwienerError(
            f"{name[:70]!r} cannot be a name; use up to 64 Latin or Greek letters, digits and "
            "underscores, with a letter first"
        )
    return plain


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts b2 before b10."""
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name


def parameter_names(expressions: Iterable[Basic]) -> tuple[str, ...]:
    """Each name once: in the order of the expressions, and naturally sorted within each."""
    groups = ({symbol.name for symbol in expr.free_symbols} - _VARIABLES for expr in expressions)
    return tuple(dict.fromkeys(name for group in groups for name in sorted(group, key=natural_key)))
