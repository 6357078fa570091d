"""Steps as readable statements: safe names, few brackets, and a variable for what is used twice."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symwiener.codegen.plan import CALLS, Routine
from symwiener.errors import SymwienerError

LINE = 96
WIDTH = 72  # of one expression
TEST, SUM, PRODUCT, ATOM = range(4)  # how tightly an expression binds

FUNCTIONS = ["sqrt", "exp", "expm1", "log", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh"]
FUNCTIONS += ["erf", "erfc", "erfcx", "floor", "sign", "isnan"]
# Each language changes what it must.
USUAL = {
    **{name: f"{name}({{}})" for name in FUNCTIONS},
    "Equality": "{} == {}",
    "Unequality": "{} != {}",
    "LessThan": "{} <= {}",
    "StrictLessThan": "{} < {}",
    "GreaterThan": "{} >= {}",
    "StrictGreaterThan": "{} > {}",
    "And": "{} & {}",
    "Or": "{} | {}",
    "*": "*",
    "/": "/",
    "ceiling": "ceil({})",
    "nothing": "",
}


@dataclass(frozen=True)
class Language:
    """`spelling` maps each operation to a template, and each constant without digits to a name.

    Each of CALLS gets the helper's name, then any limits, and then its other arguments joined.
    """

    spelling: Mapping[str, str]
    reserved: str  # a pattern for the names that a user's symbol cannot have

    def names(self, wanted: Sequence[str], last: Iterable[int] = ()) -> list[str]:
        """Each name, with underscores added until it is free. Those at `last` give way."""
        chosen: dict[int, str] = {}
        yielding = set(last)
        for at in sorted(range(len(wanted)), key=lambda at: (at in yielding, at)):
            name = wanted[at]
            while self.is_reserved(name) or name in chosen.values():
                name += "_"
                while name in wanted:
                    name += "_"
            chosen[at] = name
        return [chosen[at] for at in range(len(wanted))]

    def is_reserved(self, name: str) -> bool:
        used = re.findall(r"(?<![\w.])[A-Za-z]\w*", " ".join(self.spelling.values()))
        return not name.endswith("_") and (name in used or bool(re.fullmatch(self.reserved, name)))


class Code(NamedTuple):
    text: str
    binding: int = ATOM
    negated: bool = False  # kept apart, so that a + (-2)*b can be written a - 2*b

    def within(self, binding: int) -> str:
        """The text without its sign, as an operand that must bind at least so tightly."""
        return self.text if self.binding >= binding else f"({self.text})"

    def signed(self) -> "Code":
        return Code("-" + self.within(PRODUCT), PRODUCT) if self.negated else self


class Body:
    """A routine in one language: its `assignments` in order, and then its `results`."""

    def __init__(self, routine: Routine, language: Language, arguments: Sequence[str]) -> None:
        self.assignments: list[tuple[str, str]] = []
        self._spelling, self._arguments = language.spelling, arguments
        program = routine.program
        self._codes = dict(zip(program.inputs, map(Code, arguments), strict=True))
        self._count = 0
        uses = Counter(program.results)
        for step, name in reversed(program.steps.items()):
            uses.update(step[1:] if uses[name] else ())
        for step, name in program.steps.items():
            if uses[name]:
                code = self._fitted(step[0], step[1:])
                self._codes[name] = self._stored(code) if uses[name] > 1 else code
        self.results = [self._code(name).signed().text for name in program.results]

    def _code(self, name: str) -> Code:
        if name in self._codes:
            return self._codes[name]
        size = name.removeprefix("-")
        return Code(self._spelling.get(size, size), negated=size != name)

    def _stored(self, code: Code) -> Code:
        if re.fullmatch(r"[\w.]+", code.text):
            return code
        self._count += 1
        while f"t{self._count}" in self._arguments:
            self._count += 1
        self.assignments.append((f"t{self._count}", code.text))
        return Code(f"t{self._count}", negated=code.negated)

    def _fitted(self, operation: str, names: Sequence[str]) -> Code:
        """The step, with its longest operands moved to variables until it fits on a line."""
        operands = [self._code(name) for name in names]
        for at in sorted(range(len(names)), key=lambda at: -len(operands[at].text)):
            if len(self._combined(operation, operands).text) > WIDTH:
                operands[at] = self._stored(operands[at])
        return self._combined(operation, operands)

    def _combined(self, operation: str, operands: list[Code]) -> Code:
        if operation == "+":
            return _sum(*operands)
        if operation == "-":
            left, right = operands[0], operands[1]._replace(negated=not operands[1].negated)
            return right if left.text == "0.0" else _sum(left, right)
        if operation in ("*", "/"):
            return _product(operands[0], operands[1], self._spelling[operation], operation == "*")
        if operation not in self._spelling:
            raise SymwienerError(f"the function {operation} cannot be exported")
        template, signed = self._spelling[operation], [code.signed() for code in operands]
        if not template.endswith(")"):
            return Code(template.format(*(code.within(SUM) for code in signed)), TEST)
        texts = [code.text for code in signed]
        if fixed := CALLS.get(operation):
            texts[fixed:] = [", ".join(texts[fixed:]) or self._spelling["nothing"]]
        return Code(template.format(*texts))


def _sum(left: Code, right: Code) -> Code:
    """Operands may swap, which never changes the rounding, but they are not regrouped."""
    if (left.negated, left.binding) > (right.negated, right.binding):
        left, right = right, left
    return Code(f"{left.signed().within(SUM)} {'+-'[right.negated]} {right.within(PRODUCT)}", SUM)


def _product(left: Code, right: Code, sign: str, commutes: bool) -> Code:
    negated = left.negated != right.negated
    if commutes and (left.text == "1.0" or right.binding == PRODUCT != left.binding):
        left, right = right, left
    if right.text == "1.0":
        return left._replace(negated=negated)
    return Code(f"{left.within(PRODUCT)} {sign} {right.within(ATOM)}", PRODUCT, negated)


def comment(mark: str, lines: Iterable[str]) -> str:
    wrapped = (textwrap.wrap(line, LINE - 3, subsequent_indent="    ") or [""] for line in lines)
    return "\n".join(f"{mark} {part}".rstrip() for parts in wrapped for part in parts)


def folded(line: str, continuation: str = "") -> str:
    """A line broken after commas, if it is too long."""
    indent = " " * (len(line) - len(line.lstrip()) + 8)
    glued = re.sub(r"(?<!,) ", "\0", line)
    parts = textwrap.wrap(
        glued, LINE - 4, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return f"{continuation}\n".join(parts).replace("\0", " ")


def notes(routine: Routine, arguments: Sequence[str]) -> list[str]:
    """The routine's meaning, and what its arguments stand for where that is not obvious."""
    meanings = list(routine.arguments)
    for at, lag in routine.lags.items():
        meanings[at] = f"u(t - {lag})" if lag else "u(t)"
    renamed = [
        f"{new} is {old}" for new, old in zip(arguments, meanings, strict=True) if new != old
    ]
    parts = ": its real part, then its imaginary part" * routine.is_complex
    return [f"{routine.meaning}{parts}.", *([", ".join(renamed) + "."] if renamed else [])]
