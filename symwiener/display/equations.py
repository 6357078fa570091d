"""Forms as short equations: one for each entry, with long and repeated parts given names."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice, product
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Integral, Sum, Symbol, preorder_traversal

from symwiener.display.text import Text, subscript
from symwiener.model.latex import Latex
from symwiener.model.notation import Label, Notation
from symwiener.symbolic.textbook import LABELS

LINE = 62  # characters of text for the terms on one line, in a terminal or on a page
SHORT = 2 * LINE  # a form up to this long is left as it is
WORTH_A_NAME = 10  # characters in a part that repeats

_LABELS = LABELS | {
    "fim_taylor1": Label.of("FIM₁(m)", r"\mathrm{FIM}_{1}(m)"),
    "fim_taylor2": Label.of("FIM₂(m)", r"\mathrm{FIM}_{2}(m)"),
    "predictor": Label.of("ŷ(t)", r"\hat{y}(t)"),
    "bla_gain": Label.of("E f′(z)", r"\mathrm{E} f^{\prime}(z)"),
    "bla_response": Label.of("G_BLA(ω)", r"G_{\mathrm{BLA}}(\omega)"),
    "sandwich": Label.of("N Cov", r"N \mathrm{Cov}"),
    "distortion": Label.of("S(ω)", r"S(\omega)"),
}
_SYMMETRIC = ("bla_cov", "asymptotic_cov", "H", "J", "Sigma")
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
        self.defined: set[Label] = set()
        taken = {name[0] for name in names}
        letter = next((letter for letter in "ABDKLPQRTU" if letter not in taken), "ℵ")
        spelt = letter.replace("ℵ", r"\aleph")
        self._letter, self._count = (letter, spelt), count(1)
        self._arguments: dict[Label, set[Dummy]] = {}

    def equations(self, name: str, form: Any, *, is_own: bool = False) -> list[Equation]:
        """Each entry of the form, and then the parts that were named for it.

        The name is that of one of the package's forms, unless the form `is_own` to the user.
        """
        pairs = self._own_entries(name, form) if is_own else self._entries(name, form)
        entries = [Equation(label, value) for label, value in pairs]
        parts: list[Equation] = []
        shown = [Equation(e.label, self._shorten(e.value, parts)) for e in entries]
        if name in _BUILDING_BLOCKS and self._exceeds(shown[0].value, WORTH_A_NAME):
            self._named[form] = entries[0].label
        self.defined.update(entry.label for entry in entries)
        return shown + sorted(parts, key=lambda part: part.label.dummy_index)

    def lines(self, equation: Equation, write: Notation) -> list[str]:
        """The right side in `self.text` or `self.latex`, broken between its terms."""
        return packed(write.terms(equation.value), self.text.terms(equation.value), LINE)

    def rows(self, equations: Iterable[Equation]) -> list[str]:
        """Those of an aligned display in LaTeX."""
        rows = []
        for equation in equations:
            first, *others = self.lines(equation, self.latex)
            rows += [f"{self.latex(equation.label)} &= {first}", *(rf"&\quad {x}" for x in others)]
        return rows

    def _own_entries(self, name: str, form: Any) -> Iterator[tuple[Label, Expr]]:
        text, latex = self.text(Symbol(name)), self.latex(Symbol(name))
        if not form.is_Matrix:
            yield Label.of(text, latex), form
            return
        for row, column in product(range(form.rows), range(form.cols)):
            index = f"{row + 1},{column + 1}" if form.cols > 1 else f"{row + 1}"
            yield Label.of(f"{text}[{index}]", f"{{{latex}}}_{{{index}}}"), form[row, column]

    def _entries(self, name: str, form: Any) -> Iterator[tuple[Label, Expr]]:
        base, *arguments = name.removeprefix("series:").split(":")
        if base == "autocovariance":
            yield Label.of(f"r({arguments[0]})", f"r({arguments[0]})"), form
        elif not form.is_Matrix:
            label = _LABELS[base]  # a series does not define the form itself
            yield (label if base == name else Label.of(label.name, label.latex)), form
        else:
            for row, column in product(range(form.rows), range(form.cols)):
                if column >= row or base not in _SYMMETRIC:
                    yield self._label(base, row, column, form.rows), form[row, column]

    def _label(self, name: str, row: int, column: int, rows: int) -> Label:
        def spelt(template: Callable[..., str], *indices: int) -> Label:
            symbols = [Symbol(self._parameters[index]) for index in indices]
            return Label.of(*(template(w, *map(w, symbols)) for w in (self.text, self.latex)))

        if name == "asymptotic_bias":
            return spelt(lambda w, a: f"{w.word('bias')}({a})", row)
        if name == "asymptotic_cov":
            if row == column:
                return spelt(lambda w, a: f"N {w.word('Var')}({a})", row)
            return spelt(lambda w, a, b: f"N {w.word('Cov')}({a}, {b})", row, column)
        if name in ("bla_cov", "G", "H", "J", "Sigma"):
            index = f"{row + 1}{',' * (rows > 9)}{column + 1}"
            text, latex = (name, name) if len(name) == 1 else ("Σ", r"\Sigma")
            return Label.of(text + subscript(index), f"{latex}_{{{index}}}")
        text, latex = f"β{subscript(row + 1)}", rf"\beta_{{{row + 1}}}"
        if name == "bla":
            return Label.of(text, latex)
        by = Symbol(self._parameters[column])
        return Label.of(f"∂{text}/∂{self.text(by)}", rf"\partial {latex}/\partial {self.latex(by)}")

    def _shorten(self, expr: Expr, parts: list[Equation]) -> Expr:
        if not self._exceeds(expr, LINE):
            return expr
        number, rest = expr.as_coeff_Mul()
        expr = number * rest  # which takes a number into a sum, so that the sum needs no name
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


@dataclass(frozen=True, repr=False)
class Display:
    """Equations that print as text, and show as LaTeX in a notebook."""

    sheet: Sheet
    equations: list[Equation]

    def latex(self) -> str:
        rows = " \\\\\n".join(self.sheet.rows(self.equations))
        return f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"

    def __repr__(self) -> str:
        text = self.sheet.text
        starts = ((f"{text(one.label)} = ", self.sheet.lines(one, text)) for one in self.equations)
        return "\n".join(left + f"\n{' ' * len(left)}".join(lines) for left, lines in starts)


def packed(terms: Sequence[str], texts: Sequence[str], width: int) -> list[str]:
    """The terms on few lines, if each is as wide as its text. They move up only to save a line."""

    def filled(reach: int) -> list[str]:
        lines: list[str] = []
        rooms: list[int] = []
        for term, text in zip(terms, texts, strict=True):
            recent = range(max(len(lines) - reach, 0), len(lines))
            if (at := next((at for at in recent if len(text) < rooms[at]), None)) is None:
                lines.append(term)
                rooms.append(width - len(text))
            else:
                lines[at] += f" {term}"
                rooms[at] -= len(text) + 1
        return lines

    in_order = filled(1)
    return min(in_order, filled(2), key=len) if len(in_order) == 3 else in_order


def _listed(variables: set[Dummy], write: Notation) -> str:
    return f"({', '.join(sorted(map(write, variables)))})" if variables else ""


def _inner_parts(expr: Basic) -> Iterator[Expr]:
    """The outermost parts to name. Of a power, that is its base, and of a mean its factors."""
    for arg in expr.args:
        is_open = hasattr(arg, "averaged") or (hasattr(expr, "averaged") and arg.is_Mul)
        if isinstance(arg, Expr) and not (arg.is_Pow or is_open):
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
