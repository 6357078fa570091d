"""A method's bread and meat from the rational forms, which need no average over the input."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from sympy import S

from symwiener.criteria.criterion import Options, Plan
from symwiener.criteria.indirect.matching import spread_of
from symwiener.criteria.indirect.method import SIMULATIONS
from symwiener.forms.asymptotic import Asymptotics
from symwiener.forms.compile import compile_function
from symwiener.forms.numerical import numerical_parts
from symwiener.model.input_laws import InputLaw
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Spread, invert
from symwiener.symbolic.calculus import taylor_coefficients
from symwiener.system.compiled import System

_MAX_SIZE = 24  # the sensor's degree times the taps and poles, past which deriving takes seconds


def closed_spread(
    system: System, name: str, theta: Array, plan: Plan, options: Options
) -> Spread | None:
    """None where there is no such form. The methods on β(θ) take theirs from the BLA's forms."""
    if system.model.extensions:
        return None
    dynamics, terms = system.dynamics.plain, taylor_coefficients(system.model.sensor, S.Zero)
    is_plain = (
        name in ("ii-conditional", "ii-simulated") and not dynamics.order and options.lags is None
    )
    if not (plan.law and terms and (is_plain or name == "pem-unweighted")) or system.static:
        return None
    size = (len(terms) - 1) * (dynamics.memory + 1 + 2 * dynamics.order)
    if size > _MAX_SIZE or system.model.offset.free_symbols:
        return None
    if (matrices := _compiled(system, plan.law, "ii-conditional" if is_plain else name)) is None:
        return None
    slope, spread = (plan.n * one for one in matrices(theta))
    spread *= 1 + (name == "ii-simulated") / (options.simulations or SIMULATIONS)
    return spread_of(slope, invert(spread).matrix, spread) if is_plain else Spread(slope, spread)


@lru_cache(maxsize=64)
def _compiled(system: System, law: InputLaw, name: str) -> Callable[[Array], list[Array]] | None:
    forms = Asymptotics(system.model, law, None).sandwich(name)
    if numerical_parts([*forms.slope, *forms.spread]):
        return None
    parts = [
        (compile_function(system.symbols, tuple(one.flat())), one.shape)
        for one in (forms.slope, forms.spread)
    ]
    return lambda theta: [np.reshape(evaluate(*theta), shape) * 1.0 for evaluate, shape in parts]
