"""Averages that have no closed form, as SymPy functions of the symbols that evaluate to numbers."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import count
from math import isfinite
from typing import Any

from sympy import Basic, Expr, Function, Symbol
from sympy.core.function import AppliedUndef
from sympy.utilities.lambdify import implemented_function

from symwiener.errors import SymwienerError
from symwiener.model.input_laws import InputLaw, family
from symwiener.model.refusals import ACTUATOR, refuse
from symwiener.model.wiener import Wiener
from symwiener.symbolic.program import outermost
from symwiener.symbolic.sums import NoClosedForm

Point = tuple[float, ...]
Numbers = Callable[[Point], Any]

_SERIAL = count(1)


def symbols_under(model: Wiener, law: InputLaw) -> tuple[Symbol, ...]:
    """The model's parameters, then those of the input's law."""
    return tuple(map(Symbol, dict.fromkeys(model.parameters + law.parameters)))


def require_numbers(model: Wiener, law: InputLaw, error: NoClosedForm | None = None) -> None:
    """Where numbers cannot stand in for a closed form, say why there is neither."""
    try:
        model.require_specified(law)
        refuse(model, (ACTUATOR,), "a numerical average over the input", "use sw.accuracy")
        if not family(law):
            raise SymwienerError(
                "a numerical average does not take several inputs with laws of different "
                "families; use sw.accuracy"
            )
    except SymwienerError as refusal:
        raise SymwienerError(f"{error} And {refusal}" if error else str(refusal)) from None


def numerical_function(name: str, table: Numbers, indices: int = 0, **attributes: Any) -> Any:
    """A function of some indices into the table, and then of the point at which it is made."""
    evaluate = partial(_evaluate, lru_cache(maxsize=4096)(table), indices)
    return implemented_function(Function(name, **attributes), evaluate)


def expectation_of(body: Expr, symbols: Sequence[Symbol], table: Numbers) -> Expr:
    """A numerical mean over the input, which prints as E[body]."""

    def averaged(node: Expr) -> Expr:
        return body.xreplace(dict(zip(symbols, node.args, strict=True)))

    def text(node: Expr, printer: Any) -> str:
        return f"E[{printer._print(averaged(node))}]"

    def latex(node: Expr, printer: Any, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\mathrm{{E}}\left[{printer._print(averaged(node))}\right]{power}"

    # SymPy orders functions by name, so two means of one form must differ in theirs.
    name = f"E_{next(_SERIAL)}"
    return numerical_function(name, table, averaged=averaged, _sympystr=text, _latex=latex)(
        *symbols
    )


def numerical_parts(entries: Iterable[Basic]) -> list[Expr]:
    return outermost(
        entries, lambda node: isinstance(node, AppliedUndef) and hasattr(node, "_imp_")
    )


def _evaluate(table: Numbers, indices: int, *arguments: Any) -> Any:
    import numpy as np

    index, values = tuple(map(int, arguments[:indices])), arguments[indices:]

    def entry(point: Sequence[float]) -> float:
        return np.asarray(table(tuple(point)))[index] if all(map(isfinite, point)) else np.nan

    if not any(getattr(value, "ndim", 0) for value in values):
        return entry([*map(float, values)])
    points = np.stack(np.broadcast_arrays(*values), axis=-1).astype(float)
    return np.reshape([*map(entry, points.reshape(-1, len(values)).tolist())], points.shape[:-1])
