"""`derive --format json`: every form as a string that `sympify` reads."""

from collections.abc import Iterable, Sequence
from typing import Any

from symwiener.cli.derivation import Derivation
from symwiener.codegen.selection import MEANINGS
from symwiener.display.readable import to_readable
from symwiener.errors import SymwienerError
from symwiener.forms.derivation import AVERAGED, CONDITIONAL


def as_dict(derivations: Sequence[Derivation], names: Sequence[str] | None) -> dict[str, Any]:
    """A form that does not exist is left out, and "omitted" says why."""
    omitted: dict[str, str] = {}

    def section(derivation: Derivation, among: Iterable[str], prefix: str) -> dict[str, Any]:
        found = {}
        for name in (name for name in names or MEANINGS if name in among):
            try:
                found[name] = _strings(name, derivation.form(name))
            except SymwienerError as error:
                omitted[prefix + name] = str(error)
        return found

    first = derivations[0]
    return {
        "model": first.forms.model.to_dict(),
        "parameters": first.forms.model.parameters,
        "at": {name: to_readable(value) for name, value in first.at.items()},
        "conditional": section(first, CONDITIONAL, ""),
        "inputs": {d.law.name: section(d, AVERAGED, f"{d.law.name}.") for d in derivations},
        "omitted": omitted,
    }


def _strings(name: str, form: Any) -> Any:
    if not form.is_Matrix:
        return to_readable(form)
    rows = [[to_readable(entry) for entry in row] for row in form.tolist()]
    return [entry for (entry,) in rows] if name == "bla" else rows
