"""Which forms go into an export."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sympy import Derivative, Dummy, Expr, ImmutableMatrix, Integral, Sum, Symbol, oo
from sympy.core.function import AppliedUndef

from symwiener.display.ascii import to_ascii
from symwiener.errors import SymwienerError
from symwiener.forms.derivation import Forms
from symwiener.forms.names import FormName
from symwiener.forms.numerical import numerical_parts
from symwiener.forms.short import short_forms
from symwiener.model.dynamics import Transfer
from symwiener.model.grammar import parse
from symwiener.model.names import spell
from symwiener.model.symbols import f
from symwiener.symbolic.calculus import integral
from symwiener.symbolic.program import outermost
from symwiener.symbolic.size import WRITTEN, entries, written_size


@dataclass(frozen=True)
class Item:
    """One of a model's forms."""

    forms: Forms
    name: FormName
    suffix: str  # tells the inputs apart, where there are several

    @property
    def identifier(self) -> str:
        return str(self.name).replace(":", "_").replace("-", "_") + self.suffix

    @cached_property
    def value(self) -> Any:
        """As code holds it."""
        return self.forms.explicit(self.name)


@dataclass(frozen=True)
class Selection:
    inputs: tuple[Forms, ...]  # of one model, or none for the user's own expressions
    items: tuple[Item, ...]
    omissions: tuple[str, ...]  # a sentence for each form that was left out
    own: tuple[tuple[str, Any], ...] = ()  # the user's expressions, by name


def select(
    forms: Any, names: str | Iterable[str] | None, *, is_document: bool = False
) -> Selection:
    if isinstance(forms, Mapping | Expr) or getattr(forms, "is_Matrix", False):
        return Selection((), (), (), _own(forms, names, is_document))
    inputs = tuple(forms) if isinstance(forms, list | tuple) else (forms,)
    if not inputs or not all(isinstance(each, Forms) for each in inputs):
        raise SymwienerError(
            "forms must come from sw.derive(model), alone or in a list; give expressions of your "
            'own by name, as in {"gain": expression}'
        )
    if len({(each.model, each.dt, *each.spans) for each in inputs}) > 1:
        raise SymwienerError(
            "the forms belong to different models or steps; export them one at a time"
        )
    wanted = None if names is None else checked_names(names)
    if wanted == []:
        raise SymwienerError("names is empty; leave it out for every form")
    items, omissions = [], []
    for item in _candidates(inputs, wanted):
        try:
            _require_exportable(item, is_document)
            items.append(item)
        except SymwienerError as error:
            if wanted:
                raise SymwienerError(f"{item.name} cannot be exported: {error}") from None
            omissions.append(to_ascii(f"{item.identifier} is left out: {str(error).rstrip('.')}."))
    return Selection(inputs, tuple(items), tuple(omissions))


def checked_names(names: str | Iterable[str]) -> list[FormName]:
    return list(dict.fromkeys(map(FormName.of, _listed(names))))


def _listed(names: Any) -> list[Any]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _candidates(inputs: tuple[Forms, ...], wanted: Sequence[FormName] | None) -> list[Item]:
    """The forms of one sample once, and then the averaged ones for each input."""
    names = [wanted or checked_names(forms.names) for forms in inputs]
    items = [Item(inputs[0], name, "") for name in names[0] if name.is_conditional]
    laws = [forms.input.name if forms.input else "" for forms in inputs]
    for at, (forms, law) in enumerate(zip(inputs, laws, strict=True)):
        number = str(laws[: at + 1].count(law)) if laws.count(law) > 1 else ""
        suffix = f"_{law}{number}" if len(inputs) > 1 else ""
        items += [Item(forms, name, suffix) for name in names[at] if not name.is_conditional]
    return items


def _require_exportable(item: Item, is_document: bool) -> None:
    if is_document:
        short_forms(item.forms, item.name)
        return
    if not entries(form := item.value):
        raise SymwienerError("the model has no parameters")
    if item.forms.model.sensor.has(f):
        item.forms.model.require_specified()
    if numerical_parts(entries(form)):
        raise SymwienerError("it has no closed form here, but lambdify gives its values")
    if (
        item.name.inner.base == "predictor"
        and not Transfer.of(item.forms.predicted.dynamics).is_fir
    ):
        raise SymwienerError("with poles it needs every past input; filter u, and export `mean`")


def _own(given: Any, names: Any, is_document: bool) -> tuple[tuple[str, Any], ...]:
    """A dict, of which `names` may choose some, or one expression, which `names` may name."""
    if not isinstance(given, Mapping):
        given, names = dict.fromkeys(_listed(names or "expression")[:1], given), None
    chosen = list(given) if names is None else _listed(names)
    if not chosen or not all(isinstance(name, str) and name in given for name in chosen):
        raise SymwienerError(f"choose expressions by their names in the dict, not {chosen!r}")
    own = {spell(name): _plain(given[name]) for name in chosen}
    if len(own) < len(chosen):
        raise SymwienerError("two of the expressions have one name")
    for name, value in own.items():
        if is_document:
            WRITTEN.check(written_size(entries(value)))
        elif numerical_parts(entries(value)):
            raise SymwienerError(
                f"{name} holds a numerical mean; export the form by its name, as in "
                'sw.export(forms, "c", ["asymptotic_cov:pem"]), or use lambdify'
            )
        elif outermost(entries(value), lambda node: isinstance(node, AppliedUndef | Derivative)):
            raise SymwienerError(
                f"{name} holds a function that has no formula, so it cannot be code"
            )
        else:
            own[name] = (
                value.applyfunc(_on_unit_ranges) if value.is_Matrix else _on_unit_ranges(value)
            )
    return tuple(own.items())


def _plain(value: Any) -> Any:
    """With names that are safe in every format, and one symbol for each."""
    if getattr(value, "is_Matrix", False):
        if 0 in value.shape:
            raise SymwienerError("an empty matrix cannot be exported")
        return ImmutableMatrix(value).applyfunc(_plain)
    if not isinstance(value, Expr):
        return parse(value, "expression")
    plain, seen, stack = {}, set(), [value]
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            stack += node.args
            name = spell(node.name if node.is_Symbol else type(node).__name__.lstrip("_"))
            if node.is_Symbol and not node.is_Dummy and node != Symbol(name):
                plain[node] = Symbol(name)
    return value.xreplace(plain) if plain else value


def _on_unit_ranges(value: Expr) -> Expr:
    """Each integral that the user wrote, over [0, 1] in a variable that is no argument.

    The exported rule starts from zero, runs upwards and stops where its integrand has died away.
    That suits a density, but would lose the sign, a far peak or a slow tail of anything else.
    """
    rule = {}
    for node in outermost([value], lambda node: isinstance(node, Integral | Sum)):
        if all(variable.is_Dummy for variable in node.variables):
            continue
        if isinstance(node, Sum) or any(len(one) < 3 or one.has(oo, -oo) for one in node.limits):
            raise SymwienerError(
                "code takes your own integrals between finite limits only, and no sums; for a "
                "mean over a law use sw.expect, or else call .doit() first"
            )
        body = _on_unit_ranges(node.function)
        for variable, lower, upper in node.limits:
            own, width = Dummy(variable.name), upper - lower
            body = width * integral(body.xreplace({variable: lower + width * own}), (own, 0, 1))
        rule[node] = body
    return value.xreplace(rule) if rule else value
