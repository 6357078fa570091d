"""What a LaTeX and a Markdown document share: the model, and a section for each form."""

from collections.abc import Iterator
from dataclasses import dataclass

from symwiener.codegen.selection import MEANINGS, Selection
from symwiener.display.equations import Sheet
from symwiener.forms.derivation import AVERAGED
from symwiener.model.statement import Line, law_line, model_lines

TITLE = "Closed forms of a Wiener system"
NORMAL = "φ and Φ are the standard normal density and distribution function."


@dataclass(frozen=True)
class Section:
    level: int
    title: str
    rows: list[str]  # of one aligned display, in LaTeX
    remark: str = ""


def sections(selection: Selection) -> Iterator[Section]:
    model = selection.inputs[0].model
    sheet = Sheet(model.parameters, (name for forms in selection.inputs for name in forms.symbols))
    shown = {item: form_rows(sheet, item.name, item.value) for item in selection.items}
    has_normal = any(r"\Phi" in row or r"\varphi" in row for rows in shown.values() for row in rows)
    yield Section(1, "Model", aligned(model_lines(model, sheet.latex)), NORMAL * has_normal)
    group = None
    for item, rows in shown.items():
        law = item.forms.input if item.name in AVERAGED else None
        title = f"{type(law).__name__} input" if law else "One sample"
        if group != (title, law):
            group = title, law
            yield Section(1, title, aligned([law_line("u(t)", law, sheet.latex)] if law else []))
        yield Section(2, MEANINGS[item.name], rows)
    if selection.omissions:
        yield Section(1, "Left out", [], " ".join(selection.omissions))


def form_rows(sheet: Sheet, name: str, form: object) -> list[str]:
    """A form's entries and their named parts, broken into rows that fit a page."""
    rows = []
    for equation in sheet.equations(name, form):
        first, *others = sheet.lines(equation, sheet.latex)
        rows += [f"{sheet.latex(equation.label)} &= {first}", *(rf"&\quad {x}" for x in others)]
    return rows


def aligned(lines: list[Line]) -> list[str]:
    return [f"{left} &{right}" for left, right in lines]
