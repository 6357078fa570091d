"""How long a form is when every shared part is written out again."""

from collections.abc import Iterable

from sympy import Basic

from symwiener.model.limits import Limit

WRITTEN = Limit(
    300_000,
    "symbols and operations in a form that is written out",
    "give some parameters numbers, or take it as Python, C or MATLAB, which share its parts",
)


def written_size(expressions: Iterable[Basic]) -> int:
    sizes: dict[int, int] = {}

    def size(expr: Basic) -> int:
        if id(expr) not in sizes:
            sizes[id(expr)] = 1 + sum(map(size, expr.args))
        return sizes[id(expr)]

    return sum(map(size, expressions))


def entries(form: Basic) -> list[Basic]:
    return form.flat() if form.is_Matrix else [form]
