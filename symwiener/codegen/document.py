"""What a LaTeX and a Markdown document share: the model, and a section for each form."""

from collections.abc import Iterator
from dataclasses import dataclass

from symwiener.codegen.selection import Selection
from symwiener.display.equations import Sheet
from symwiener.forms.short import equations
from symwiener.model import input_laws
from symwiener.model.statement import Line, input_lines, model_lines, sampling_lines
from symwiener.symbolic.program import outermost
from symwiener.symbolic.size import entries

TITLE = "Closed forms of a Wiener system"
NORMAL = "φ and Φ are the standard normal density and distribution function."


@dataclass(frozen=True)
class Section:
    level: int
    title: str
    rows: list[str]  # of one aligned display, in LaTeX
    remark: str = ""


def sections(selection: Selection) -> Iterator[Section]:
    if selection.own:
        values = [entry for _, value in selection.own for entry in entries(value)]
        sheet = Sheet(
            (), (symbol.name for symbol in outermost(values, lambda node: node.is_Symbol))
        )
        rows = [
            row for one in selection.own for row in sheet.rows(sheet.equations(*one, is_own=True))
        ]
        yield Section(1, "Expressions", rows, _remark(rows))
        return
    model = selection.inputs[0].model
    sheet = Sheet(model.parameters, (name for forms in selection.inputs for name in forms.symbols))
    shown = {item: sheet.rows(equations(sheet, item.forms, item.name)) for item in selection.items}
    remark = _remark([row for rows in shown.values() for row in rows])
    step = sampling_lines(selection.inputs[0].dt, selection.inputs[0].spans, sheet.latex)
    yield Section(1, "Model", aligned(model_lines(model, sheet.latex) + step), remark)
    group = None
    for item, rows in shown.items():
        law = None if item.name.is_conditional else item.forms.input
        title = input_laws.title(law) if law else "One sample"
        if group != (title, law):
            group = title, law
            yield Section(1, title, aligned(input_lines(law, sheet.latex)))
        yield Section(2, item.name.meaning, rows)
    if selection.omissions:
        yield Section(1, "Left out", [], " ".join(selection.omissions))


def _remark(rows: list[str]) -> str:
    return NORMAL * any(r"\Phi" in row or r"\varphi" in row for row in rows)


def aligned(lines: list[Line]) -> list[str]:
    return [f"{left} &{right}" for left, right in lines]
