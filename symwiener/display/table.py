"""One table type that every result is shown through. Its cells are text in every format."""

import html
import io
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

WIDTH = 80
Cell = str | int | float

_LATEX = {char: rf"\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "²": "$^2$",
    "≥": r"$\ge$",
    "±": r"$\pm$",
    "−": "$-$",
    "×": r"$\times$",
}


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    def text(self, width: int = WIDTH) -> str:
        from rich import box, console, table

        grid = table.Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for heading, right in zip(self.headings, self._numeric, strict=True):
            grid.add_column(heading, justify="right" if right else "left", overflow="fold")
        for row in self._cells:
            grid.add_row(*row)
        page = io.StringIO()
        plain = {"color_system": None, "markup": False, "emoji": False, "highlight": False}
        console.Console(file=page, width=width, force_jupyter=False, **plain).print(grid)  # type: ignore[arg-type]
        lines = [line.rstrip() for line in page.getvalue().splitlines()]
        notes = [
            textwrap.fill(line, width, break_on_hyphens=False)
            for note in self.notes
            for line in note.splitlines()
        ]
        return "\n".join([textwrap.fill(self.title, width), *lines, *notes])

    def markdown(self) -> str:
        rule = "".join("---:|" if right else "---|" for right in self._numeric)
        head, *body = (
            f"| {' | '.join(map(markdown_text, row))} |" for row in (self.headings, *self._cells)
        )
        grid = "\n".join([head, f"|{rule}", *body])
        return "\n\n".join(
            [f"**{markdown_text(self.title)}**", grid, *map(markdown_text, self.notes)]
        )

    def latex(self) -> str:
        columns = "".join("r" if right else "l" for right in self._numeric)
        head, *body = (
            " & ".join(map(latex_text, row)) + r" \\" for row in (self.headings, *self._cells)
        )
        grid = [rf"\begin{{tabular}}{{{columns}}}", head, r"\hline", *body, r"\end{tabular}"]
        title = rf"\textbf{{{latex_text(self.title)}}}"
        return "\n\n".join([title, "\n".join(grid), *map(latex_text, self.notes)])

    def html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            sides = ("right" if right else "left" for right in self._numeric)
            parts = (
                f'<{tag} style="text-align: {side}">{html.escape(cell)}</{tag}>'
                for side, cell in zip(sides, cells, strict=True)
            )
            return f"<tr>{''.join(parts)}</tr>"

        body = "".join(row("td", cells) for cells in self._cells)
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html.escape(self.title)}</b></p>'
            f"<table><thead>{row('th', self.headings)}</thead><tbody>{body}</tbody></table>"
            f"{notes}</div>"
        )

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.html()

    @cached_property
    def _cells(self) -> list[list[str]]:
        return [[f"{c:.5g}" if isinstance(c, float) else str(c) for c in row] for row in self.rows]

    @cached_property
    def _numeric(self) -> list[bool]:
        return [
            all(re.match(r"[-+]?(\d|inf$|nan$|$)", row[column]) for row in self._cells)
            for column in range(len(self.headings))
        ]


class Report(ABC):
    """A result that reads well in a terminal and in a notebook, given only its tables."""

    @abstractmethod
    def tables(self) -> list[Table]: ...

    def summary(self) -> str:
        return "\n\n".join(table.text() for table in self.tables())

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return "\n".join(table.html() for table in self.tables())


def markdown_text(text: str) -> str:
    text = " ".join(text.split("\n"))  # a row of a table is one line
    return re.sub(r"[\\`*\[\]<>|$&~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", text)


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in text)
