"""Markdown whose displays render on GitHub and in Jupyter."""

from symwiener.codegen.document import TITLE, sections
from symwiener.codegen.selection import Selection
from symwiener.display.table import markdown_text


def render(selection: Selection) -> str:
    parts = [f"# {TITLE}"]
    for section in sections(selection):
        heading = f"#{'#' * section.level} {markdown_text(section.title)}"
        parts += [heading, display(section.rows), markdown_text(section.remark)]
    return "\n\n".join(filter(None, parts)) + "\n"


def display(rows: list[str]) -> str:
    r"""Rows end in \cr, because Markdown may turn a double backslash into a single one."""
    body = " \\cr\n".join(rows)
    return f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$" if rows else ""
