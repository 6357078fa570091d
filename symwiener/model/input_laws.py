"""The law of a model's input, or the laws of several independent ones."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from symwiener.errors import SymwienerError
from symwiener.model.grammar import Value, parse_values
from symwiener.model.laws import Law
from symwiener.model.sampling import sampled_law
from symwiener.model.wiener import Wiener


@dataclass(frozen=True, repr=False)
class Independent(Mapping[str, Law]):
    """A law for each input, by name."""

    names: tuple[str, ...]
    laws: tuple[Law, ...]

    @property
    def name(self) -> str:
        return "_".join(dict.fromkeys(law.name for law in self.laws))

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for law in self.laws for name in law.parameters))

    @property
    def is_white(self) -> bool:
        return all(law.is_white for law in self.laws)

    def subs(self, /, **values: Value) -> "InputLaw":
        given = parse_values(values, self.parameters)
        return changed(
            self, lambda law: law.subs(**{k: given[k] for k in law.parameters if k in given})
        )

    def __getitem__(self, name: str) -> Law:
        return dict(zip(self.names, self.laws, strict=True))[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return repr(dict(self))


InputLaw: TypeAlias = Law | Independent


def as_law(given: Any) -> InputLaw | None:
    """A law or a dict of laws, each with a variance. Anything else is None."""
    if isinstance(given, Mapping) and given and all(isinstance(x, Law) for x in given.values()):
        given = Independent(tuple(map(str, given)), tuple(given.values()))
    return changed(given, Law.as_input) if isinstance(given, Law | Independent) else None


def for_model(law: InputLaw, model: Wiener) -> InputLaw:
    """A law for one input, and for several one each in the model's order. One serves them all."""
    names = model.inputs
    if isinstance(law, Law):
        return Independent(names, (law,) * len(names)) if len(names) > 1 else law
    if absent := [name for name in names if name not in law]:
        raise SymwienerError(
            f"input has no law for {absent[0]!r}; it has {', '.join(map(repr, law))}"
        )
    if not names and len(law) > 1:
        raise SymwienerError(f"input has {len(law)} laws, but the model has one input; give one")
    return together(model, [law[name] for name in names or law])


def together(model: Wiener, laws: list[Law]) -> InputLaw:
    return Independent(model.inputs, tuple(laws)) if len(laws) > 1 else laws[0]


def each(law: InputLaw) -> tuple[Law, ...]:
    return (law,) if isinstance(law, Law) else law.laws


def changed(law: InputLaw, change: Callable[[Law], Law]) -> InputLaw:
    if isinstance(law, Law):
        return change(law)
    return Independent(law.names, tuple(map(change, law.laws)))


def sampled_input(law: Law, dt: float | None) -> Law:
    return sampled_law(law, dt, "the input").as_input()


def title(law: InputLaw) -> str:
    """As in Gaussian input."""
    names = dict.fromkeys(type(one).__name__ for one in each(law))
    return " and ".join(names) + (" input" if isinstance(law, Law) else " inputs")


def family(law: InputLaw) -> str | None:
    """The name of the laws, if they share one. Their white noises can then be seen as one."""
    first, *others = each(law)
    return first.name if all(one.name == first.name for one in others) else None
