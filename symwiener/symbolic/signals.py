"""The signals that a random input makes of the dynamics."""

from itertools import product

from sympy import Add, Expr, hermite_prob_poly

from symwiener.model.continuous import filter_parameters
from symwiener.model.input_laws import InputLaw
from symwiener.model.wiener import Wiener
from symwiener.symbolic.sources import sources
from symwiener.symbolic.sums import NoClosedForm, static_gain

MAX_SIGNS = 6  # samples of a binary input that one sum runs over


def mean_of_m(model: Wiener, law: InputLaw) -> Expr:
    levels = ((source.transfer, source.level) for source in sources(model, law))
    return Add(*(static_gain(g) * level for g, level in levels if level != 0), model.offset)


def dynamic_parameters(model: Wiener) -> tuple[str, ...]:
    """θ of the accuracy forms: the parameters of every G."""
    names = (name for path in model.paths for name in filter_parameters(path.dynamics))
    return tuple(dict.fromkeys(names))


def sign_patterns(count: int) -> list[tuple[int, ...]]:
    """The equally likely signs of that many samples of a binary noise."""
    if count > MAX_SIGNS:
        raise NoClosedForm(
            f"The sum over a binary input would have more than {2**MAX_SIGNS} terms."
        )
    return list(product((1, -1), repeat=count))


def combined(taps: tuple[Expr, ...], signs: tuple[int, ...]) -> Expr:
    return Add(*(tap * sign for tap, sign in zip(taps, signs, strict=False)))


def hermite(n: int, w: Expr) -> Expr:
    """Heₙ(w), for which E h⁽ⁿ⁾(w) = E h(w) Heₙ(w) under the standard normal law."""
    return hermite_prob_poly(n, polys=True).as_expr(w)
