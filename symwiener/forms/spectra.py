"""The output in time and frequency: closed where it can be, and numerical otherwise."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from sympy import Expr, I

from symwiener.errors import SymwienerError
from symwiener.forms.bla import BlaForms
from symwiener.forms.numerical import Point, numerical_function, require_numbers, symbols_under
from symwiener.model.laws import Law
from symwiener.model.refusals import SEVERAL, refuse
from symwiener.model.symbols import omega
from symwiener.model.wiener import Wiener
from symwiener.symbolic.bla.closed import MAX_NODES
from symwiener.symbolic.serial import ClosedSerial, on_circle
from symwiener.symbolic.size import written_size
from symwiener.symbolic.sources import Source
from symwiener.symbolic.sums import NoClosedForm

MAX_LAG = 1000


class SerialForms:
    def __init__(self, bla: BlaForms) -> None:
        self._bla, self._closed = bla, ClosedSerial(bla.model, bla.law)
        self._symbols = symbols_under(bla.model, bla.law)

    def autocovariance(self, lag: int) -> Expr:
        if (lag := abs(lag)) > MAX_LAG:
            raise SymwienerError(f"lag is past the limit of {MAX_LAG}")
        if (form := self._attempt(partial(self._closed.autocovariance, lag))) is not None:
            return form
        return self._numerical("autocovariance", _autocovariance)(*self._symbols, lag)

    @cached_property
    def bla_response(self) -> Expr:
        source = self._only_input("bla_response")
        if self._closed.bla.obeys_bussgang(source):
            return self._bla.bla_gain * source.slope * on_circle(source.dynamics)
        if (form := self._attempt(self._closed.bla_response)) is not None:
            return form
        part = self._numerical("bla_response", _cross_spectrum, 1)
        real, imaginary = (part(index, *self._symbols, omega) for index in (0, 1))
        return (real + I * imaginary) / on_circle(source.law.filter)

    @cached_property
    def distortion(self) -> Expr:
        self._only_input("distortion")
        if (form := self._attempt(self._closed.distortion)) is not None:
            return form
        return self._numerical("distortion", _distortion)(*self._symbols, omega)

    def _attempt(self, closed: Callable[[], Expr]) -> Expr | None:
        try:
            if written_size([form := closed()]) > MAX_NODES:
                raise NoClosedForm("The form is too large to write out.")
        except NoClosedForm as error:
            require_numbers(self._bla.model, self._bla.law, error)
            return None
        return form

    def _numerical(self, name: str, table: Callable[..., Any], indices: int = 0) -> Any:
        refuse(
            self._bla.model,
            (SEVERAL,),
            f"{name} has no closed form here, and its numerical one",
            "use sw.simulate",
        )
        return numerical_function(name, partial(table, self._bla.model, self._bla.law), indices)

    def _only_input(self, name: str) -> Source:
        """For a form in omega."""
        refuse(self._bla.model, (SEVERAL,), name, "bla gives the impulse response from each")
        if omega in self._symbols:
            raise SymwienerError("omega is the frequency here; call the parameter something else")
        return self._closed.bla.inputs[0]


# Each point ends in the lag or the frequency. NumPy is loaded only when they are called.


def _autocovariance(model: Wiener, law: Law, point: Point) -> float:
    from symwiener.forms.input_numbers import covariances

    return covariances(model, law, point[:-1])[0][int(point[-1]) :][:1].sum()


def _distortion(model: Wiener, law: Law, point: Point) -> float:
    from symwiener.forms.input_numbers import covariances, transform

    sequence = covariances(model, law, point[:-1])[1]
    return 2 * transform(sequence, point[-1]).real - sequence[0]


def _cross_spectrum(model: Wiener, law: Law, point: Point) -> tuple[float, float]:
    from symwiener.forms.input_numbers import cross_covariance, transform

    value = transform(cross_covariance(model, law, point[:-1]), point[-1])
    return value.real, value.imag
