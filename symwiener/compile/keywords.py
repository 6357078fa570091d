"""A form as a NumPy function for users: keywords, checks and broadcasting."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr, MatrixBase

from symwiener.compile.evaluate import evaluate, evaluate_all, evaluate_conditional, symbol_names
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import is_stable
from symwiener.symbolic.conditional import conditional_forms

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
        self._accepted = {"u" if name == "predictor" else "m", *forms.symbols}
        filters = {
            "the filter of v": forms.model.v.transfer,
            "the filter of e": forms.model.e.transfer,
        }
        if forms.input and not hasattr(type(self._conditional), name):
            filters |= {"G": forms.model.transfer, "the input's filter": forms.input.transfer}
        self._denominators = {k: f.denominator for k, f in filters.items() if not f.is_fir}

    def __call__(self, /, *positional: Any, **keywords: ArrayLike) -> Array:
        values = self._read(positional, keywords)
        try:
            shape = np.broadcast_shapes(*(value.shape for value in values.values()))
        except ValueError:
            shapes = ", ".join(f"{key} {value.shape}" for key, value in values.items())
            raise SymwienerError(f"the arguments do not broadcast together: {shapes}") from None
        with np.errstate(all="ignore"):
            self._validate(values)
            return self._evaluate(values, shape)[()]

    def _read(self, positional: tuple[Any, ...], keywords: Mapping[str, Any]) -> dict[str, Array]:
        needs = f"{self.__name__} takes {', '.join(self.required) or 'its arguments'} by keyword"
        if positional:
            raise SymwienerError(f"{needs}, not by position")
        if unknown := [key for key in keywords if key not in self._accepted]:
            raise SymwienerError(f"there is no symbol {', '.join(unknown)}; {needs}")
        if missing := [key for key in self.required if key not in keywords]:
            raise SymwienerError(f"there is no value for {', '.join(missing)}; {needs}")
        return {key: _real_array(key, value) for key, value in keywords.items()}

    def _validate(self, values: dict[str, Array]) -> None:
        """Refuse values at which the model does not exist, as far as they are given."""

        def are_given(*expressions: Expr) -> bool:
            return values.keys() >= set(symbol_names(*expressions))

        for quantity, meaning in self._forms.conditions:
            if are_given(quantity) and np.count_nonzero(evaluate(quantity, values) < 0):
                raise SymwienerError(f"{quantity} must not be negative: it is {meaning}")
        for name, denominator in self._denominators.items():
            if are_given(*denominator):
                columns = np.broadcast_arrays(*evaluate_all(denominator, values))
                rows = np.unique(np.reshape(columns, (len(denominator), -1)).T, axis=0)
                if not all(is_stable(row) or np.isnan(row).any() for row in rows):
                    raise SymwienerError(f"{name} has a pole on or outside the unit circle")

    def _evaluate(self, values: dict[str, Array], shape: tuple[int, ...]) -> Array:
        name = self.__name__
        if name == "predictor":
            name, values = "mean", values | {"m": self._linear_output(values)}
        form = getattr(self._forms, name)
        if isinstance(form, MatrixBase):
            entries = [np.broadcast_to(entry, shape) for entry in evaluate_all(tuple(form), values)]
            result = np.stack(entries, axis=-1, dtype=float).reshape(shape + form.shape)
        elif hasattr(type(self._conditional), name):
            result = evaluate_conditional(self._conditional, name, values, shape)
        else:
            result = np.full(shape, evaluate(form, values), dtype=float)
        for value in values.values():
            if np.count_nonzero(missing := np.isnan(value)):
                result[np.broadcast_to(missing, shape)] = np.nan
        return result

    def _linear_output(self, values: dict[str, Array]) -> Array:
        model = self._forms.model
        offset, *taps = evaluate_all((model.offset, *model.transfer.numerator), values)
        lags = [lag for lag, tap in enumerate(model.transfer.numerator) if tap != 0]
        return sum((taps[lag] * _delayed(values["u"], lag) for lag in lags), np.asarray(offset))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._forms).lambdify, (self._forms, self.__name__)

    def __repr__(self) -> str:
        return f"<function {self.__name__}(*, {', '.join(self.required)})>"


def _real_array(name: str, value: Any) -> Array:
    try:
        if value is not None and not np.iscomplexobj(value):
            return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        pass
    raise SymwienerError(f"{name} must be a real number or an array of them")


def _delayed(signal: Array, lag: int) -> Array:
    if signal.ndim == 0:
        raise SymwienerError("u must be the whole input signal, an array over time")
    padding = [(0, 0)] * (signal.ndim - 1) + [(lag, 0)]
    return np.pad(signal, padding)[..., : signal.shape[-1]]
