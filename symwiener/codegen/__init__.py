"""Closed forms as LaTeX, Markdown, Python, C or MATLAB, and a fit as a simulator."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sympy import Expr

from symwiener.codegen.selection import select
from symwiener.errors import SymwienerError
from symwiener.forms.derivation import Forms

if TYPE_CHECKING:
    from symwiener.fitting.result import Fit

FORMATS = ("latex", "markdown", "python", "c", "matlab")


def export(
    forms: "Forms | Sequence[Forms] | Mapping[str, Any] | Expr | Fit",
    format: str,
    names: str | Iterable[str] | None = None,
    *,
    dt: Any = None,
) -> str:
    """The source text of a document or a module that holds the forms.

    `forms` may be a list, for one model under several inputs. `names` chooses among the forms.
    By default they are all there, except those without a closed expression, which the text lists.
    `forms` may also be an expression or a matrix of your own, or a dict of them by name.

    A `Fit` is written as a simulator with its state, in Python, C or MATLAB. A model in s is
    sampled at the step `dt`, by default that of the fit.
    """
    language = str(format).lower().replace("octave", "matlab")
    if language not in FORMATS:
        raise SymwienerError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    if hasattr(type(forms), "predict"):  # a Fit, whose import would load NumPy
        return import_module(f"{__name__}.simulator").render(forms, language, names, dt)
    if dt is not None:
        raise SymwienerError("dt is the step of a fit's simulator; forms have none")
    selection = select(forms, names, is_document=language in ("latex", "markdown"))
    return import_module(f"{__name__}.{language}").render(selection)
