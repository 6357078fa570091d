"""A form as a NumPy function for users: keywords, checks and broadcasting."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from symwiener.compile.evaluate import (
    ConditionalValue,
    Shape,
    Values,
    anywhere,
    formula,
    symbol_names,
)
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import is_stable
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.size import entries

if TYPE_CHECKING:
    from symwiener.forms import Forms


class FormFunction:
    """Call with one keyword for each symbol. Arguments broadcast, and the result is float64.

    A matrix adds its rows and columns as the last two axes. The predictor takes the input signal
    as `u`, with time along the last axis, and starts from rest.
    """

    def __init__(self, forms: "Forms", name: str) -> None:
        self._forms, self.__name__ = forms, name
        self._conditional = conditional_forms(forms.model)
        if name == "predictor":
            needed = {"u", *symbol_names(self._conditional.linear_output, forms.mean)} - {"m", "t"}
        else:
            needed = set(symbol_names(getattr(forms, name)))
        self.required = tuple(sorted(needed))
        self._needed = needed
        self._accepted = {"u" if name == "predictor" else "m", *forms.symbols}
        self._signs = [(formula(quantity), quantity, why) for quantity, why in forms.conditions]
        is_averaged = not hasattr(type(self._conditional), name)
        filters = {
            "the filter of v": forms.model.v.transfer,
            "the filter of e": forms.model.e.transfer,
        }
        if forms.input and is_averaged:
            filters |= {"G": forms.model.transfer, "the input's filter": forms.input.transfer}
        self._poles = {k: formula(*f.denominator) for k, f in filters.items() if not f.is_fir}
        self._value: Callable[[Values, Shape], Array] = (
            partial(_averaged, getattr(forms, name))
            if is_averaged
            else ConditionalValue(self._conditional, name.replace("predictor", "mean"))
        )

    @np.errstate(all="ignore")
    def __call__(self, /, *positional: Any, **keywords: ArrayLike) -> Array:
        if positional or not self._needed <= keywords.keys() <= self._accepted:
            raise self._misuse(positional, keywords)
        values = {k: v if type(v) is float else _real(k, v) for k, v in keywords.items()}
        shape = _common_shape(values)
        self._validate(values)
        if self.__name__ == "predictor":
            values["m"] = np.broadcast_to(self._linear_output(values), shape)
            del values["u"]
        result = self._value(values, shape)
        for value in values.values():
            if anywhere(missing := value != value):
                result[np.broadcast_to(missing, shape)] = np.nan
        return result[()]

    def _misuse(self, positional: tuple[Any, ...], keywords: Mapping[str, Any]) -> SymwienerError:
        needs = f"{self.__name__} takes {', '.join(self.required) or 'its arguments'} by keyword"
        if positional:
            return SymwienerError(f"{needs}, not by position")
        if unknown := [key for key in keywords if key not in self._accepted]:
            return SymwienerError(f"there is no symbol {', '.join(unknown)}; {needs}")
        missing = [key for key in self.required if key not in keywords]
        return SymwienerError(f"there is no value for {', '.join(missing)}; {needs}")

    def _validate(self, values: Values) -> None:
        """Refuse values at which the model does not exist, as far as they are given."""
        for sign, quantity, meaning in self._signs:
            if sign.needs <= values.keys() and anywhere(sign(values)[0] < 0):
                raise SymwienerError(f"{quantity} must not be negative: it is {meaning}")
        for name, denominator in self._poles.items():
            if denominator.needs and denominator.needs <= values.keys():
                columns = np.broadcast_arrays(*denominator(values))
                rows = np.unique(np.reshape(columns, (len(columns), -1)).T, axis=0)
                if not all(is_stable(row) or np.isnan(row).any() for row in rows):
                    raise SymwienerError(f"{name} has a pole on or outside the unit circle")

    def _linear_output(self, values: Values) -> Array:
        model = self._forms.model
        offset, *taps = formula(model.offset, *model.transfer.numerator)(values)
        lags = [lag for lag, tap in enumerate(model.transfer.numerator) if tap != 0]
        return sum((taps[lag] * _delayed(values["u"], lag) for lag in lags), np.asarray(offset))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._forms).lambdify, (self._forms, self.__name__)

    def __repr__(self) -> str:
        return f"<function {self.__name__}(*, {', '.join(self.required)})>"


def _averaged(form: Any, values: Values, shape: Shape) -> Array:
    found = formula(*entries(form))(values)
    result = np.empty((*shape, len(found)))
    for at, entry in enumerate(found):
        result[..., at] = entry
    return result.reshape(shape + (form.shape if form.is_Matrix else ()))


def _real(name: str, value: Any) -> Any:
    """A float, on which Python's own arithmetic is the quickest, or an array of them."""
    try:
        if value is not None and (array := np.asarray(value)).dtype.kind != "c":
            return array.astype(float, copy=False) if array.ndim else float(array)
    except (TypeError, ValueError, OverflowError):
        pass
    raise SymwienerError(f"{name} must be a real number or an array of them")


def _common_shape(values: Values) -> Shape:
    shapes = {value.shape for value in values.values() if type(value) is not float} or {()}
    try:
        return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        listed = ", ".join(f"{key} {np.shape(value)}" for key, value in values.items())
        raise SymwienerError(f"the arguments do not broadcast together: {listed}") from None


def _delayed(signal: Array, lag: int) -> Array:
    if np.ndim(signal) == 0:
        raise SymwienerError("u must be the whole input signal, an array over time")
    padding = [(0, 0)] * (signal.ndim - 1) + [(lag, 0)]
    return np.pad(signal, padding)[..., : signal.shape[-1]]
