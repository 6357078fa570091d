"""The statements of a simulator. They are the same in every language, but for their spelling."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from symwiener.codegen.plan import Routine
from symwiener.codegen.simulator.plan import SimulatorPlan
from symwiener.codegen.syntax import WIDTH, Body, Language, comment


class Writer(ABC):
    """For input k, the state holds `past<k>`, a ring of h(u) whose newest is at `now<k>`, and
    `x<k>`, that of its filter. Either is left out if it would be empty.
    """

    language: ClassVar[Language]
    spelling: ClassVar[dict[str, str]]  # templates, with places counted from zero
    origin: ClassVar[int] = 0  # of an index

    def __init__(self, simulator: SimulatorPlan) -> None:
        self.simulator = simulator

    @abstractmethod
    def source(self) -> str: ...

    def header(self, *usage: str) -> str:
        """Users' text stays a comment: it can neither break a line nor, in C, join two."""
        lines = (
            "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
            for line in (*self.simulator.listing.header, "", *usage)
        )
        return re.sub(r"(?m)(\\|\?\?/)$", r"\1 .", comment(self.spelling["comment"], lines))

    def arrays(self) -> Iterator[tuple[str, int]]:
        """The name and the length of each array in the state."""
        for k, path in enumerate(self.simulator.paths):
            yield from [(f"past{k}", path.lags[-1] + 1)] if path.lags[-1] else []
            yield from [(f"x{k}", len(path.steady))] if len(path.steady) else []

    def curves(self) -> list[str]:
        return [self._curve(routine) for routine in self.simulator.listing.routines]

    def init(self) -> Iterator[str]:
        for k, path in enumerate(self.simulator.paths):
            if path.lags[-1] or len(path.steady):
                yield self._spell("let", f"h{k}", self._input(k))
            if path.lags[-1]:
                yield self._spell(
                    "fill", self._spell("field", f"past{k}"), path.lags[-1] + 1, f"h{k}"
                )
                yield self._spell("set", self._spell("field", f"now{k}"), 0)
            for j, share in enumerate(path.steady * sum(path.taps)):
                yield self._spell("set", self._cell(f"x{k}", j), self._sum([share], [f"h{k}"]))

    def step(self) -> Iterator[str]:
        """They leave m in a variable of that name."""
        for k, path in enumerate(self.simulator.paths):
            delayed = [self._input(k)]
            if size := path.lags[-1] and path.lags[-1] + 1:
                now = self._spell("field", f"now{k}")
                yield self._spell("set", now, self._spell("modulo", f"{now} + {size - 1}", size))
                yield self._spell("set", self._cell(f"past{k}", now), self._input(k))
                places = (self._spell("modulo", f"{now} + {lag}", size) for lag in path.lags)
                delayed = [self._cell(f"past{k}", place) for place in places]
            yield self._spell("let", f"w{k}", self._sum(path.taps, delayed))
            a, b, c, d = path.filter
            old = [f"x{k}_{j}" for j in range(len(a))]
            for j, name in enumerate(old):
                yield self._spell("let", name, self._cell(f"x{k}", j))
            yield self._spell(
                "let", f"m{k}", self._sum([*c[0], *d[0]], [*old, f"w{k}"], every=True)
            )
            for j in range(len(a)):
                total = self._sum([*a[j], *b[j]], [*old, f"w{k}"])
                yield self._spell("set", self._cell(f"x{k}", j), total)
        parts = [repr(self.simulator.offset), *(f"m{k}" for k in range(len(self.simulator.paths)))]
        yield self._spell("let", "m", self._sum([1] * len(parts), parts))

    def _curve(self, routine: Routine) -> str:
        """A function of one variable, with the fitted parameters as its constants."""
        values, names = self.simulator.values, self.language.names(routine.arguments)
        body, variable = Body(routine, self.language, names), "m" if routine.name == "mean" else "x"
        constants = [
            (name, self._spell("number", repr(values[own])))
            for name, own in zip(names, routine.arguments, strict=True)
            if own != variable
        ]
        statements = [self._spell("let", *pair) for pair in (*constants, *body.assignments)]
        return self._spell("curve", routine.name, variable, block(statements), body.results[0])

    def _input(self, k: int) -> str:
        """h(u)."""
        value = self._spell("cell", "u", k + self.origin)
        has_actuator = self.simulator.has_actuator(k)
        return self._spell("call", f"actuator{k}", value) if has_actuator else value

    def _cell(self, array: str, place: int | str) -> str:
        if self.origin:
            place = place + self.origin if isinstance(place, int) else f"{place} + {self.origin}"
        return self._spell("cell", self._spell("field", array), place)

    def _sum(self, weights: Sequence[float], names: Sequence[str], *, every: bool = False) -> str:
        """With `every`, or if all are zero, zeros stay: C objects to a variable that is unused."""
        pairs = zip(map(float, weights), names, strict=True)
        terms = [
            f"{'-' if weight < 0 else '+'} {f'{abs(weight)!r} * ' * (abs(weight) != 1)}{name}"
            for weight, name in pairs
            if weight or every or not any(weights)
        ]
        count = max(WIDTH // max(map(len, terms)), 1)
        lines = [" ".join(terms[at : at + count]) for at in range(0, len(terms), count)]
        text = self.spelling["break"].join(lines).removeprefix("+ ")
        text = "-" + text[2:] if text.startswith("- ") else text
        return f"({text})" if len(lines) > 1 else text

    def _spell(self, what: str, *parts: object) -> str:
        return self.spelling[what].format(*parts)


def block(statements: Iterable[str]) -> str:
    """Indented, with a line break after each."""
    return "".join(f"    {statement}\n" for statement in statements)
