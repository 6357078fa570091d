"""Forms as functions made of elementary steps, in no language yet.

The steps are those that `lambdify` takes, so exported code rounds as it does.
"""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

from sympy import Expr, I, Integral, Sum

from symwiener.codegen.selection import Item, Selection
from symwiener.errors import SymwienerError
from symwiener.forms.derivation import CONDITIONAL
from symwiener.model.symbols import t, u
from symwiener.symbolic.calculus import real_and_imaginary
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.program import Program, free_parts, outermost
from symwiener.symbolic.rounding import uncancelled
from symwiener.symbolic.size import entries

ARITHMETIC = {"+", "-", "*", "/", "sqrt", "exp", "expm1", "sin", "cos"}  # these pass a NaN on
# Operations that are handed a helper, by how many operands come before those of the helper.
CALLS = {"sum_integers": 1, "integrate": 3, "refine": 3}
# The names of the functions that exported code defines for its own use, and of what it imports.
OWN_NAMES = (
    r"(integrate|measure|refine|sum_integers|where|matrix|sign|erfcx)(_\w*)?"
    r"|(integrand|term|by_quadrature)\d+|np|special|math|inspect|functools|abs|len|map|range|float|list|isinstance"
)


@dataclass(frozen=True)
class Routine:
    name: str
    meaning: str
    arguments: tuple[str, ...]  # as the user spelled them
    program: Program
    shape: tuple[int, ...] = ()
    lags: dict[int, int] = field(default_factory=dict)  # the arguments that are u(t - lag)
    is_complex: bool = False  # so that its two results are the real and the imaginary part


@dataclass(frozen=True)
class Listing:
    header: tuple[str, ...]
    helpers: tuple[Routine, ...]  # in order of use; each takes its variable, if any, and p0, p1, …
    routines: tuple[Routine, ...]

    def uses(self, operation: str) -> bool:
        steps = (step for each in self.helpers + self.routines for step in each.program.steps)
        return any(step[0] == operation for step in steps)


def make_listing(selection: Selection) -> Listing:
    helpers: dict[object, Routine] = {}
    if selection.own:
        own = tuple(_own_routine(name, value, helpers) for name, value in selection.own)
        return Listing(("Expressions, written by symwiener.",), tuple(helpers.values()), own)
    routines = tuple(_routine(item, helpers) for item in selection.items)
    header = (
        "Closed forms of a Wiener system, written by symwiener.",
        "y(t) = f(m(t) + v(t)) + e(t), where m = G(q) u + offset.",
        "",
        f"Model: {selection.inputs[0].model!r}",
        *(f"Sampled at dt = {forms.dt:g}" for forms in selection.inputs[:1] if forms.dt),
        *(f"Valid for {low} <= {one} <= {high}" for one, low, high in selection.inputs[0].spans),
        *(f"Input: {forms.input!r}" for forms in selection.inputs if forms.input),
        *selection.omissions,
    )
    return Listing(header, tuple(helpers.values()), routines)


class _Exported(Program):
    """A program whose loop bodies and quadratures are routines in `helpers`."""

    def __init__(
        self, arguments: Sequence[Expr], values: Sequence[Expr], helpers: dict[object, Routine]
    ) -> None:
        self.helpers = helpers
        super().__init__(arguments, values)

    def step(self, operation: str, *operands: str) -> str:
        if operation == "*" and all(name.lstrip("-")[0].isdigit() for name in operands):
            return repr(float(operands[0]) * float(operands[1]))
        return super().step("where" if operation == "ITE" else operation, *operands)

    def tail(self, z: str) -> str:
        """Through erfcx, since the erfc of a C library does not round as its exp does."""
        return self.times(self.step("erfcx", self.step("Abs", z)), self.bell(z))

    def loop(self, node: Integral | Sum) -> str:
        variable, *limits = node.limits[0]
        outside = free_parts([node.function], variable)
        if isinstance(node, Sum):
            term = self._callback("term", node.function, [variable], outside)
            return self.step("sum_integers", term, *map(self.name, outside))
        integrand = self._callback("integrand", node.function, [variable], outside)
        return self.step("integrate", integrand, *map(self.name, [*limits, *outside]))

    def refine(self, form: Expr, as_integral: Expr, arguments: Sequence[Expr]) -> None:
        """Where the terms of the form cancel, and only there, take it by quadrature."""
        integral = self._callback("by_quadrature", as_integral, [], arguments)
        size = self.name(uncancelled(form))
        self.results = [self.step("refine", integral, *self.results, size, *self.inputs)]

    def _callback(self, kind: str, body: Expr, own: list[Expr], outside: Sequence[Expr]) -> str:
        key = (kind, body, *outside)
        if key not in self.helpers:
            program = _Exported([*own, *outside], [body], self.helpers)
            number = 1 + sum(helper.name.startswith(kind) for helper in self.helpers.values())
            names = (*(symbol.name for symbol in own), *(f"p{at}" for at in range(len(outside))))
            self.helpers[key] = Routine(f"{kind}{number}", "", names, program)
        return self.helpers[key].name

    def numerical(self, node: Expr) -> str:
        raise SymwienerError(f"{node.func} has no closed form here")

    def override(self, test: str, value: str) -> None:
        self.results = [self.step("where", test, value, result) for result in self.results]


def _routine(item: Item, helpers: dict[object, Routine]) -> Routine:
    form, is_complex = item.value, item.name.inner.base == "bla_response"
    results, shape = _results(form, is_complex)
    arguments = _arguments(results)
    program = _Exported(arguments, results, helpers)
    if item.name.base in CONDITIONAL and (
        integrals := conditional_forms(item.forms.per_sample).as_integrals
    ):
        as_integral = getattr(integrals, item.name.base)
        if as_integral != form and set(_arguments([as_integral])) <= set(arguments):
            program.refine(form, as_integral, arguments)
    if any(step[0] not in ARITHMETIC for step in program.steps):
        _guard(program, item, arguments)
    law = f", for a {item.forms.input.name} input" if item.suffix and item.forms.input else ""
    lags = {at: _lag(argument) for at, argument in enumerate(arguments) if not argument.is_Symbol}
    names = tuple(f"u_{lags[at]}" if at in lags else a.name for at, a in enumerate(arguments))
    return Routine(
        item.identifier, item.name.meaning + law, names, program, shape, lags, is_complex
    )


def _own_routine(name: str, value: Any, helpers: dict[object, Routine]) -> Routine:
    if re.fullmatch(OWN_NAMES, name):
        raise SymwienerError(f"the code needs the name {name} itself; call it something else")
    parts = [*map(real_and_imaginary, entries(value))] if value.has(I) else []
    is_complex = any(imaginary != 0 for _, imaginary in parts)
    if is_complex and value.is_Matrix:
        raise SymwienerError(f"{name} is a complex matrix; export its entries or its two parts")
    results, shape = _results(value, is_complex)
    if parts and not is_complex:
        results = [real for real, _ in parts]
    arguments = _arguments(results)
    names = tuple(symbol.name for symbol in arguments)
    return Routine(name, name, names, _Exported(arguments, results, helpers), shape, {}, is_complex)


def _results(form: Any, is_complex: bool) -> tuple[list[Expr], tuple[int, ...]]:
    if is_complex:
        return list(real_and_imaginary(form)), (2, 1)
    return entries(form), getattr(form, "shape", ())


def _arguments(entries: list[Expr]) -> list[Expr]:
    """The symbols in sorted order, with u(t), u(t - 1), … in the place of u."""
    found = outermost(entries, lambda node: node.is_Symbol or node.func == u)
    free = (node for node in found if not node.is_Dummy)
    return sorted(free, key=lambda node: (node.name, 0 if node.is_Symbol else _lag(node)))


def _lag(sample: Expr) -> int:
    return int(t - sample.args[0])


def _guard(program: _Exported, item: Item, arguments: list[Expr]) -> None:
    """Give the limit where the form divides by a zero σᵥ, and NaN for NaN or invalid arguments."""
    known, model = set(arguments), item.forms.per_sample
    silent = (
        conditional_forms(model).without_noise
        if item.name.base in (*CONDITIONAL, "fisher")
        else None
    )
    if silent and model.v.var.free_symbols and model.v.var.free_symbols <= known:
        with contextlib.suppress(SymwienerError):  # the form may have no such limit
            limit = program.name(getattr(silent, item.name.base))
            program.override(program.step("Equality", program.name(model.v.var), "0.0"), limit)
    if arguments:
        signs = [
            quantity for quantity, _ in item.forms.conditions if quantity.free_symbols <= known
        ]
        tests = [program.step("isnan", reduce(partial(program.step, "+"), program.inputs))]
        tests += [program.step("StrictLessThan", program.name(q), "0.0") for q in signs]
        program.override(reduce(partial(program.step, "Or"), dict.fromkeys(tests)), "nan")
