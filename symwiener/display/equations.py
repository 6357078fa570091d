"""Forms as short equations: one for each entry, with long and repeated parts given names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Integral, Sum, Symbol, preorder_traversal

from symwiener.display.text import Text, subscript
from symwiener.model.latex import Latex
from symwiener.model.notation import Label, Notation

LINE = 62  # characters of text for the terms on one line, in a terminal or on a page
SHORT = 2 * LINE  # a form up to this long is left as it is
WORTH_A_NAME = 10  # characters in a part that repeats

_LABELS = {
    "mean": ("μ(m)", r"\mu(m)"),
    "variance": ("C(m)", "C(m)"),
    "third_moment": ("M₃(m)", "M_{3}(m)"),
    "fourth_moment": ("M₄(m)", "M_{4}(m)"),
    "fim": ("FIM(m)", r"\mathrm{FIM}(m)"),
    "fim_taylor1": ("FIM₁(m)", r"\mathrm{FIM}_{1}(m)"),
    "fim_taylor2": ("FIM₂(m)", r"\mathrm{FIM}_{2}(m)"),
    "kappa": ("κ(m)", r"\kappa(m)"),
    "gamma": ("γ(m)", r"\gamma(m)"),
    "gamma_no_skew": ("γ₀(m)", r"\gamma_{0}(m)"),
    "predictor": ("ŷ(t)", r"\hat{y}(t)"),
    "bla_gain": ("E f′(z)", r"\mathrm{E} f^{\prime}(z)"),
}
_BUILDING_BLOCKS = ("variance", "third_moment", "fourth_moment", "kappa")


@dataclass(frozen=True)
class Equation:
    label: Label
    value: Expr


class Sheet:
    """The forms of one model, in the order in which they are shown.

    A later form uses the names of earlier forms and parts, so show every equation returned.
    """

    def __init__(self, parameters: Sequence[str], symbols: Iterable[str] = ()) -> None:
        names = {*parameters, *symbols}
        self.text, self.latex, self._parameters = Text(names), Latex(names), parameters
        self._named: dict[Basic, Label] = {}
        taken = {name[0] for name in names}
        letter = next((letter for letter in "ABDHKLPQRS" if letter not in taken), "ℵ")
        spelt = letter.replace("ℵ", r"\aleph")
        self._letter, self._count = (letter, spelt), count(1)
        self._arguments: dict[Label, set[Dummy]] = {}

    def equations(self, name: str, form: Any) -> list[Equation]:
        """Each entry of the form, and then the parts that were named for it."""
        entries = [Equation(label, value) for label, value in self._entries(name, form)]
        parts: list[Equation] = []
        shown = [Equation(e.label, self._shorten(e.value, parts)) for e in entries]
        if name in _BUILDING_BLOCKS and self._exceeds(shown[0].value, WORTH_A_NAME):
            self._named[form] = entries[0].label
        return shown + sorted(parts, key=lambda part: part.label.dummy_index)

    def lines(self, equation: Equation, write: Notation) -> list[str]:
        """The right side in `self.text` or `self.latex`, broken between its terms."""
        return packed(write.terms(equation.value), self.text.terms(equation.value), LINE)

    def _entries(self, name: str, form: Any) -> Iterator[tuple[Label, Expr]]:
        if name in _LABELS:
            yield Label.of(*_LABELS[name]), form
            return
        for row in range(form.rows):
            text, latex = f"β{subscript(row + 1)}", rf"\beta_{{{row + 1}}}"
            for column in range(row if name == "bla_cov" else 0, form.cols):
                if name == "bla":
                    label = Label.of(text, latex)
                elif name == "bla_cov":
                    index = f"{row + 1}{',' * (form.rows > 9)}{column + 1}"
                    label = Label.of(f"Σ{subscript(index)}", rf"\Sigma_{{{index}}}")
                else:
                    by = Symbol(self._parameters[column])
                    label = Label.of(
                        f"∂{text}/∂{self.text(by)}", rf"\partial {latex}/\partial {self.latex(by)}"
                    )
                yield label, form[row, column]

    def _shorten(self, expr: Expr, parts: list[Equation]) -> Expr:
        if not self._exceeds(expr, LINE):
            return expr
        short = self._rewritten(expr, Counter(), parts)
        if self._exceeds(short, SHORT):
            short = self._rewritten(expr, _uses(expr, self._named), parts)
        return self._fitted(short, parts)

    def _exceeds(self, expr: Basic, length: int) -> bool:
        """Whether the text is longer. Counting symbols and numbers saves writing out a long one."""
        atoms = (part for part in preorder_traversal(expr) if part.is_Atom)
        return any(True for _ in islice(atoms, length, None)) or len(self.text(expr)) > length

    def _rewritten(self, expr: Basic, uses: Counter[Basic], parts: list[Equation]) -> Basic:
        """With a name for each known part, and for each that is used more than once."""
        if expr in self._named or not expr.args:
            return self._named.get(expr, expr)
        args = tuple(self._rewritten(arg, uses, parts) for arg in expr.args)
        short = expr if args == expr.args else expr.func(*args)
        if short in self._named:
            return self._named[short]
        if uses[expr] > 1 and isinstance(short, Expr):
            length = len(self.text(short))
            if length > WORTH_A_NAME and (uses[expr] - 1) * length > 2 * WORTH_A_NAME:
                short = self._named[expr] = self._name(short, parts)
        return short

    def _fitted(self, expr: Expr, parts: list[Equation]) -> Expr:
        """With names for the largest parts of any term that is longer than a line."""
        terms = []
        for term in Add.make_args(expr):
            while self._exceeds(term, LINE):
                part = max(_inner_parts(term), key=lambda p: len(self.text(p)), default=None)
                if part is None or len(self.text(part)) <= WORTH_A_NAME:
                    break
                term = term.xreplace({part: self._name(part, parts)})
            terms.append(term)
        return Add(*terms)

    def _name(self, part: Expr, parts: list[Equation]) -> Label:
        if part not in self._named:
            (text, latex), k, variables = self._letter, next(self._count), self._variables(part)
            label = Label.of(
                text + subscript(k) + _listed(variables, self.text),
                f"{latex}_{{{k}}}" + _listed(variables, self.latex),
            )
            self._named[part], self._arguments[label] = label, variables
            value = self._fitted(part, parts)
            self._named[value] = label
            parts.append(Equation(label, value))
        return self._named[part]

    def _variables(self, expr: Basic) -> set[Dummy]:
        """Those of a sum or an integral around the part. Its name shows them, as A₁(j) does."""
        if expr.is_Dummy:
            return self._arguments.get(expr, set()) if isinstance(expr, Label) else {expr}
        inner = set().union(*map(self._variables, expr.args))
        return inner - set(expr.variables) if isinstance(expr, Sum | Integral) else inner


def packed(terms: Sequence[str], texts: Sequence[str], width: int) -> list[str]:
    """The terms on as few lines as they fit, if each is as wide as its text."""
    lines: list[str] = []
    room = 0
    for term, text in zip(terms, texts, strict=True):
        if len(text) < room:
            lines[-1] += f" {term}"
            room -= len(text) + 1
        else:
            lines.append(term)
            room = width - len(text)
    return lines


def _listed(variables: set[Dummy], write: Notation) -> str:
    return f"({', '.join(sorted(map(write, variables)))})" if variables else ""


def _inner_parts(expr: Basic) -> Iterator[Expr]:
    """The outermost parts that can be named. Of a power, that is its base."""
    for arg in expr.args:
        if isinstance(arg, Expr) and not arg.is_Pow:
            yield arg
        else:
            yield from _inner_parts(arg)


def _uses(expr: Basic, named: dict[Basic, Label]) -> Counter[Basic]:
    """In how many distinct places each part stands."""
    uses: Counter[Basic] = Counter()
    pending = [expr]
    while pending:
        part = pending.pop()
        uses[part] += 1
        if uses[part] == 1 and part not in named:
            pending.extend(part.args)
    return uses
