"""Which forms go into an export."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from symwiener.display.ascii import to_ascii
from symwiener.errors import SymwienerError
from symwiener.forms.derivation import AVERAGED, CONDITIONAL, Forms
from symwiener.symbolic.size import WRITTEN, entries, written_size

MEANINGS = CONDITIONAL | AVERAGED


@dataclass(frozen=True)
class Item:
    forms: Forms
    name: str
    suffix: str  # tells the inputs apart, where there are several

    @property
    def identifier(self) -> str:
        return self.name + self.suffix

    @property
    def value(self) -> Any:
        return getattr(self.forms, self.name)


@dataclass(frozen=True)
class Selection:
    inputs: tuple[Forms, ...]  # of one model
    items: tuple[Item, ...]
    omissions: tuple[str, ...]  # a sentence for each form that was left out


def select(
    forms: Forms | Sequence[Forms], names: str | Iterable[str] | None, *, is_document: bool = False
) -> Selection:
    inputs = tuple(forms) if isinstance(forms, list | tuple) else (forms,)
    if not inputs or not all(isinstance(each, Forms) for each in inputs):
        raise SymwienerError("forms must come from sw.derive(model), alone or in a list")
    if len({each.model for each in inputs}) > 1:
        raise SymwienerError("the forms belong to different models; export them one at a time")
    wanted = None if names is None else checked_names(names)
    if wanted == []:
        raise SymwienerError("names is empty; leave it out for every form")
    items, omissions = [], []
    for item in _candidates(inputs, wanted):
        try:
            _require_closed(item)
            if is_document:
                WRITTEN.check(written_size(entries(item.value)))
            items.append(item)
        except SymwienerError as error:
            if wanted:
                raise SymwienerError(f"{item.name} cannot be exported: {error}") from None
            omissions.append(to_ascii(f"{item.identifier} is left out: {str(error).rstrip('.')}."))
    return Selection(inputs, tuple(items), tuple(omissions))


def checked_names(names: str | Iterable[str]) -> list[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if unknown := [name for name in listed if not isinstance(name, str) or name not in MEANINGS]:
        raise SymwienerError(f"there is no form {unknown[0]!r}; choose from {', '.join(MEANINGS)}")
    return list(dict.fromkeys(listed))


def _candidates(inputs: tuple[Forms, ...], wanted: list[str] | None) -> list[Item]:
    """The forms of one sample once, and then the averaged ones for each input."""
    items = [Item(inputs[0], name, "") for name in wanted or inputs[0].names if name in CONDITIONAL]
    laws = [forms.input.name if forms.input else "" for forms in inputs]
    for at, (forms, law) in enumerate(zip(inputs, laws, strict=True)):
        number = str(laws[: at + 1].count(law)) if laws.count(law) > 1 else ""
        suffix = f"_{law}{number}" if len(inputs) > 1 else ""
        items += [Item(forms, name, suffix) for name in wanted or forms.names if name in AVERAGED]
    return items


def _require_closed(item: Item) -> None:
    if 0 in getattr(item.value, "shape", ()):
        raise SymwienerError("the model has no parameters")
    if item.name in AVERAGED and not item.forms.averaged.is_closed(item.name):
        raise SymwienerError("it has no closed form here, but lambdify gives its values")
