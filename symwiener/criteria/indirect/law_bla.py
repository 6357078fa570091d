"""β(θ), G and Σ/n under the input's law: from closed forms if they are short, or from numbers.

Numbers serve every model. A closed form, once derived, makes a short fit much quicker.
"""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import count

import numpy as np
from sympy import S, Symbol

from symwiener.criteria.indirect.auxiliary import Auxiliary
from symwiener.criteria.indirect.input_law import StatedLaw
from symwiener.criteria.indirect.samples import SampleSource
from symwiener.forms.bla_numbers import BlaPoint, bla_numbers
from symwiener.forms.compile import Compiled, compile_function
from symwiener.model.input_laws import InputLaw, together
from symwiener.numeric.arrays import Array
from symwiener.symbolic.bla.closed import ClosedBla
from symwiener.symbolic.calculus import taylor_coefficients
from symwiener.symbolic.sums import NoClosedForm
from symwiener.system.compiled import System
from symwiener.system.stationary import responses

# Past these, deriving Σ takes longer than a hundred fits would save.
_MAX_CLOSED_LAGS = 3
_MAX_CLOSED_SIZE = 10  # the sensor's degree times the lags


class LawBla:
    def __init__(
        self,
        samples: SampleSource,
        stated: tuple[StatedLaw, ...],
        variances: Sequence[float],
        auxiliary: Auxiliary,
        n: float,
    ) -> None:
        self._system = system = samples.system
        self._dt = samples.dt
        self._n, self._lags, self._law = n, auxiliary.lags, _template(system, stated)
        pairs = zip(variances, stated, strict=True)
        self._values = [x for var, law in pairs for x in (var, law.mean)[: 1 + bool(law.mean)]]
        self._rows = slice(0 if auxiliary.has_level else 1, None)
        self._closed = None if auxiliary.has_level else _closed(system, self._law, self._lags)
        self._numbers = lru_cache(maxsize=1)(self._numbers_at)  # Σ is asked for where β and G are

    def jet(self, theta: Array) -> Array:
        """β, and then the columns of G."""
        if self._closed:
            return self._table(self._closed[0], theta)
        return self._numbers(*theta.tolist()).jet[self._rows]

    def covariance(self, theta: Array) -> Array:
        if self._closed:
            return self._table(self._closed[1], theta) / self._n
        return self._numbers(*theta.tolist()).covariance[self._rows, self._rows] / self._n

    def _table(self, form: Compiled, theta: Array) -> Array:
        return np.array(form(*theta.tolist(), *self._values)).reshape(len(self._lags), -1)

    def _numbers_at(self, *theta: float) -> BlaPoint:
        # The grid's error, which only a kink has, stays far below the statistical one.
        grid = 2 ** min(max(math.ceil(math.log2(32 * math.sqrt(self._n))), 10), 14)
        numbers, given = bla_numbers(self._system.model, self._law), None
        if self._system.model.is_continuous:  # whose dead time may be unknown
            given = responses(self._system, np.array(theta), self._measured_law, self._dt)
        return BlaPoint(numbers, [*theta, *self._values], self._lags, grid, given)

    @cached_property
    def _measured_law(self) -> InputLaw:
        return self._law.subs(**dict(zip(self._law.parameters, self._values, strict=True)))


@lru_cache(maxsize=256)
def _template(system: System, stated: tuple[StatedLaw, ...]) -> InputLaw:
    """The laws with symbols for each variance and mean, so that one compilation serves them all."""
    symbols = (Symbol(f"{max(system.names, key=len)}_input{number}") for number in count(1))
    laws = [
        type(one.law)(next(symbols), next(symbols) if one.mean else 0, one.law.filter)
        for one in stated
    ]
    return together(system.model, laws)


@lru_cache(maxsize=256)
def _closed(system: System, law: InputLaw, lags: range) -> tuple[Compiled, Compiled] | None:
    coefficients = taylor_coefficients(system.model.sensor, S.Zero)
    size = (len(coefficients) - 1) * len(lags) if coefficients else math.inf
    if len(lags) > _MAX_CLOSED_LAGS or size > _MAX_CLOSED_SIZE or system.model.extensions:
        return None
    forms, rows = ClosedBla(system.model, law, lags.stop), slice(lags.start, None)
    try:
        tables = forms.bla_cov[rows, rows], forms.bla.row_join(forms.bla_jacobian)[rows, :]
    except NoClosedForm:
        return None
    symbols = (*system.symbols, *map(Symbol, law.parameters))
    covariance, jet = (compile_function(symbols, tuple(table.flat())) for table in tables)
    return jet, covariance
