"""`derive --format json`: every form as a string that `sympify` reads."""

from collections.abc import Sequence
from typing import Any

from symwiener.cli.derivation import Derivation
from symwiener.display.readable import to_readable
from symwiener.errors import SymwienerError
from symwiener.forms.names import AVERAGED, CONDITIONAL, FormName


def as_dict(derivations: Sequence[Derivation], names: Sequence[FormName] | None) -> dict[str, Any]:
    """A form that does not exist is left out, and "omitted" says why."""
    omitted: dict[str, str] = {}
    chosen = names or [*map(FormName, CONDITIONAL | AVERAGED)]

    def section(derivation: Derivation, is_conditional: bool, prefix: str) -> dict[str, Any]:
        found = {}
        for name in (name for name in chosen if name.is_conditional == is_conditional):
            try:
                found[str(name)] = _strings(name.inner.base, derivation.form(name))
            except SymwienerError as error:
                omitted[prefix + str(name)] = str(error)
        return found

    first = derivations[0]
    return {
        "model": first.forms.model.to_dict(),
        "parameters": first.forms.model.parameters,
        "at": {name: to_readable(value) for name, value in first.at.items()},
        "conditional": section(first, True, ""),
        "inputs": {d.law.name: section(d, False, f"{d.law.name}.") for d in derivations},
        "omitted": omitted,
    }


def _strings(name: str, form: Any) -> Any:
    if not form.is_Matrix:
        return to_readable(form)
    rows = [[to_readable(entry) for entry in row] for row in form.tolist()]
    return [entry for (entry,) in rows] if name in ("bla", "asymptotic_bias") else rows
