"""A model and its laws as equations, in any notation."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from sympy import Expr

from symwiener.model.notation import Notation
from symwiener.model.paths import U
from symwiener.model.symbols import f, x

if TYPE_CHECKING:
    from symwiener.model.laws import Law
    from symwiener.model.wiener import Wiener

Line = tuple[str, str]  # the left side, and the rest from its relation on


def model_lines(model: "Wiener", write: Notation) -> list[Line]:
    offset = "" if model.offset == 0 else f" + {write(model.offset)}"
    offset = offset.replace(f" + {write.glyphs['-']}", f" {write.glyphs['-']} ")
    terms, parts, variable = [], [], "s" if model.is_continuous else "q"
    for number, path in enumerate(model.paths, 1):
        index = str(number) if len(model.paths) > 1 else ""
        g, h, signal = (write.letter(letter, index) for letter in "Ghu")
        has_actuator = path.actuator != U
        terms.append(
            f"{g}({variable}) " + (f"{h}({signal}(t))" if has_actuator else f"{signal}(t)")
        )
        parts += [(f"{signal}(t)", f"= {write.quoted(path.name)}")] if path.name else []
        parts += [(f"{g}({variable})", f"= {write(path.dynamics)}")]
        parts += [(f"{h}(u)", f"= {write(path.actuator)}")] * has_actuator
    return [
        ("y(t)", "= f(m(t) + v(t)) + e(t)"),
        ("m(t)", f"= {' + '.join(terms)}{offset}"),
        *parts,
        *[("f(x)", f"= {write(model.sensor)}")] * (model.sensor != f(x)),
        law_line("v(t)", model.v, write),
        law_line("e(t)", model.e, write),
    ]


def input_lines(law: "Law | Mapping[str, Law] | None", write: Notation) -> list[Line]:
    if isinstance(law, Mapping):
        named = {write.letter("u", str(k)): one for k, one in enumerate(law.values(), 1)}
    else:
        named = {"u": law} if law else {}
    return [law_line(f"{signal}(t)", one, write) for signal, one in named.items()]


def sampling_lines(
    dt: float | None, spans: Iterable[tuple[Expr, ...]], write: Notation
) -> list[Line]:
    """Any step at which a model is sampled, and the range that this leaves to each dead time."""
    ranges = [(write(one), f"= {float(low):g} ... {float(high):g}") for one, low, high in spans]
    return [(write.word("dt"), f"= {dt:g}"), *ranges] if dt else []


def law_line(signal: str, law: "Law", write: Notation) -> Line:
    return signal, f"{write.glyphs['~']} {law_text(law, write)}"


def law_text(law: "Law", write: Notation) -> str:
    """As in 1 + (1 − q⁻¹) Uniform(var = σ²): the mean, the filter and the white noise."""
    variance = "" if law.var is None else f"({write.word('var')} = {write(law.var)})"
    mean = "" if law.mean == 0 else f"{write(law.mean)} + "
    filter = f"{write.bracketed(law.filter)} " if law.is_filtered else ""
    return mean + filter + write.word(type(law).__name__) + variance


def shown(lines: list[Line]) -> str:
    """Lines of LaTeX as one display for a notebook."""
    rows = r" \\ ".join(f"{left} &{rest}" for left, rest in lines)
    return rf"$$\begin{{aligned}}{rows}\end{{aligned}}$$"
