"""Closed forms as LaTeX, Markdown, Python, C or MATLAB."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

from sympy import Expr

from symwiener.codegen.selection import select
from symwiener.errors import SymwienerError
from symwiener.forms.derivation import Forms

FORMATS = ("latex", "markdown", "python", "c", "matlab")


def export(
    forms: Forms | Sequence[Forms] | Mapping[str, Any] | Expr,
    format: str,
    names: str | Iterable[str] | None = None,
) -> str:
    """The source text of a document or a module that holds the forms.

    `forms` may be a list, for one model under several inputs. `names` chooses among the forms.
    By default they are all there, except those without a closed expression, which the text lists.
    `forms` may also be an expression or a matrix of your own, or a dict of them by name.
    """
    language = str(format).lower().replace("octave", "matlab")
    if language not in FORMATS:
        raise SymwienerError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    selection = select(forms, names, is_document=language in ("latex", "markdown"))
    return import_module(f"{__name__}.{language}").render(selection)
