"""A LaTeX document that needs only amsmath and geometry. Each display can be pasted on its own."""

from symwiener.codegen.document import TITLE, sections
from symwiener.codegen.selection import Selection
from symwiener.display.table import latex_text

PREAMBLE = r"""\documentclass[fleqn]{article}
\usepackage{amsmath}
\usepackage[margin=2cm]{geometry}
\allowdisplaybreaks
\begin{document}"""
GREEK = str.maketrans({"φ": r"$\varphi$", "Φ": r"$\Phi$"})
ROWS = 200  # in one display, all of which TeX holds in memory


def render(selection: Selection) -> str:
    parts = [PREAMBLE, rf"\begin{{center}}\LARGE {TITLE}\end{{center}}"]
    for section in sections(selection):
        command = "\\section*" if section.level == 1 else "\\subsection*"
        lines = [f"{command}{{{latex_text(section.title)}}}"]
        for first in range(0, len(section.rows), ROWS):
            rows = " \\\\\n".join(section.rows[first : first + ROWS])
            lines += [r"\begin{align*}", rows, r"\end{align*}"]
        parts.append("\n".join([*lines, latex_text(section.remark).translate(GREEK)]).rstrip())
    return "\n\n".join([*parts, r"\end{document}"]) + "\n"
