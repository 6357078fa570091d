"""`derive --format text`: the model and its forms, for a terminal of 80 columns."""

import sys
from collections.abc import Iterator, Sequence

from sympy import Rational

from symwiener.cli.derivation import Derivation
from symwiener.cli.output import can_show, filled
from symwiener.display.ascii import to_ascii
from symwiener.display.equations import Equation, Sheet, packed
from symwiener.display.table import WIDTH
from symwiener.errors import SymwienerError
from symwiener.forms.names import AVERAGED, CONDITIONAL, FormName
from symwiener.model.input_laws import title
from symwiener.model.notation import DIGITS
from symwiener.model.statement import input_lines, model_lines, sampling_lines
from symwiener.model.symbols import f

LONGER = ("fim_taylor1", "fim_taylor2", "bla_jacobian", "bla_cov")
IN_DERIVATIVES = ("series:mean:4", "series:variance:4", "fim_taylor1", "fim_taylor2")  # of f(x)
_LEGEND = {
    "Φ(": "Φ is the standard normal distribution function.",
    "φ(": "φ is the standard normal density.",
    "expm1(": "expm1(z) is exp(z) − 1.",
    "clip(": "clip(z, a, b) is z held within [a, b].",
}


def as_text(
    derivations: Sequence[Derivation], names: Sequence[FormName] | None, *, to_file: bool
) -> Iterator[str]:
    """A paragraph at a time, so that a slow form does not hold back those before it."""
    is_unicode = to_file or can_show("σᵥ²", sys.stdout)
    for paragraph in _Page(derivations, names, is_unicode).paragraphs():
        lines = paragraph if is_unicode else map(to_ascii, paragraph)
        yield "".join(_wrapped(line) + "\n" for line in lines)


class _Page:
    def __init__(
        self, derivations: Sequence[Derivation], names: Sequence[FormName] | None, is_unicode: bool
    ) -> None:
        self.is_unicode = is_unicode
        self.derivations, self.first = derivations, derivations[0]
        self.names = names or [
            FormName(name) for name in CONDITIONAL | AVERAGED if name not in LONGER
        ]
        self.more = [] if names else [f"--forms all adds {', '.join(LONGER)}."]
        if not names and self.first.forms.model.sensor.has(f):
            self.names, self.more = [*map(FormName.of, IN_DERIVATIVES)], []
        self.sheet = Sheet(self.first.forms.model.parameters, self.first.forms.symbols)
        self.legend: dict[str, None] = {}

    def paragraphs(self) -> Iterator[list[str]]:
        first, write = self.first, self.sheet.text
        sampling = sampling_lines(first.forms.dt, (), write)
        statement = [" ".join(line) for line in model_lines(first.forms.model, write) + sampling]
        statement += [f"{write(symbol)} = {write(value)}" for symbol, value in first.values.items()]
        yield [*_heading("Model")[1:], *(f"  {line}" for line in statement)]
        if names := [name for name in self.names if name.is_conditional]:
            yield _heading("One sample")
            yield from self._forms(first, names)
        if names := [name for name in self.names if not name.is_conditional]:
            for derivation in self.derivations:
                law = derivation.forms.input
                assert law is not None
                laws = ", ".join(map(" ".join, input_lines(law, write)))
                yield _heading(f"{title(law)}, {laws}")
                yield from self._forms(derivation, names)
        if notes := [*self.legend, *self.more]:
            yield ["", *notes]

    def _forms(self, derivation: Derivation, names: Sequence[FormName]) -> Iterator[list[str]]:
        for index, name in enumerate(names):
            try:
                equations = derivation.equations(self.sheet, name)
                lines = [line for equation in equations for line in self._lines(equation)]
            except SymwienerError as error:
                lines = [f"  Not shown: {str(error).rstrip('.')}."]
            self.legend |= {note: None for key, note in _LEGEND.items() if key in "".join(lines)}
            yield [""] * bool(index) + [f"{name.meaning} ({name})", *lines]

    def _lines(self, equation: Equation) -> list[str]:
        value, left = equation.value, f"  {self.sheet.text(equation.label)} = "
        first, *rest = self.sheet.lines(equation, self.sheet.text)
        if not self.is_unicode:  # which is wider, so the lines are broken again
            left, terms = to_ascii(left), list(map(to_ascii, self.sheet.text.terms(value)))
            first, *rest = packed(terms, terms, WIDTH - len(left))
        if value.is_Rational and "/" in first:
            is_exact = Rational(str(value.evalf(DIGITS))) == value
            first += f" {'=' if is_exact else '≈'} {self.sheet.text(value.evalf())}"
        return [left + first, *(" " * len(left) + line for line in rest)]


def _heading(title: str) -> list[str]:
    return ["", title, "─" * min(len(title), WIDTH)]


def _wrapped(line: str) -> str:
    """For a term that is wider than the page. Lines are broken between terms before this."""
    indent = line[: len(line) - len(line.lstrip())]
    return filled(line.lstrip(), indent, indent + "    ")
