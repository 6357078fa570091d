"""A form as a NumPy function for users: keywords, checks and broadcasting."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import Dummy, Expr, MatrixBase, Symbol

from symwiener.compile.emit import compile_function
from symwiener.errors import SymwienerError
from symwiener.model.symbols import t, u
from symwiener.numeric.arrays import Array
from symwiener.symbolic.pieces import conditions

if TYPE_CHECKING:
    from symwiener.forms import Forms


class FormFunction:
    """Call with one keyword for each symbol. Arguments broadcast, and the result is float64.

    A matrix adds its rows and columns as the last two axes. The predictor takes the input signal
    as `u`, with time along the last axis, and starts from rest.
    """

    def __init__(self, forms: "Forms", name: str, noise_free: "Forms | None") -> None:
        """`noise_free` stands in where the variance of v is zero."""
        self._forms, self.__name__, self._noise_free = forms, name, noise_free
        form = getattr(forms, name)
        self._shape = form.shape if isinstance(form, MatrixBase) else ()
        self._lags = {Dummy(): int(t - sample.args[0]) for sample in form.atoms(u)}
        if self._lags:
            form = form.xreplace({u(t - lag): sample for sample, lag in self._lags.items()})
        symbols = sorted(form.free_symbols - set(self._lags), key=str)
        self._symbols = [symbol.name for symbol in symbols]
        entries = tuple(form) if self._shape else (form,)
        self._compiled = compile_function((*self._lags, *symbols), entries)
        signal = "u" if name == "predictor" else "m"
        self.required = (*(["u"] if self._lags else []), *self._symbols)
        self._accepted = tuple(dict.fromkeys((signal, *forms.symbols)))

    def __call__(self, /, *positional: Any, **keywords: ArrayLike) -> Array:
        values = self._read(positional, keywords)
        try:
            shape = np.broadcast_shapes(*(value.shape for value in values.values()))
        except ValueError:
            shapes = ", ".join(f"{key} {value.shape}" for key, value in values.items())
            raise SymwienerError(f"the arguments do not broadcast together: {shapes}") from None
        with np.errstate(all="ignore"):
            for quantity, meaning in self._conditions:
                if np.any(_evaluate(quantity, values) < 0):
                    raise SymwienerError(f"{quantity} must not be negative: it is {meaning}")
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

    def _evaluate(self, values: dict[str, Array], shape: tuple[int, ...]) -> Array:
        samples = [_delayed(values["u"], lag) for lag in self._lags.values()]
        entries = self._compiled(*samples, *(values[key] for key in self._symbols))
        result = np.empty((*shape, len(entries)))
        for i, entry in enumerate(entries):
            result[..., i] = entry
        if self._noise_free:
            silent = _evaluate(self._forms.model.v.var, values) == 0
            if np.any(silent):
                exact = self._noise_free.lambdify(self.__name__)._evaluate(values, shape)
                result[..., 0] = np.where(silent, exact, result[..., 0])
        for value in (*samples, *values.values()):
            if np.any(missing := np.isnan(value)):
                result[np.broadcast_to(missing, shape)] = np.nan
        return result.reshape(shape + self._shape)

    @cached_property
    def _conditions(self) -> list[tuple[Expr, str]]:
        model = self._forms.model
        found = [
            (c, f"a width or step of the sensor {model.sensor}") for c in conditions(model.sensor)
        ]
        for name, law in (("v", model.v), ("e", model.e), ("u", self._forms.input)):
            if law is not None:
                found.append((law.var, f"the variance of {name}"))
                found.append((law.std, f"the standard deviation of {name}"))
        return [(quantity, meaning) for quantity, meaning in found if not quantity.is_number]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._forms).lambdify, (self._forms, self.__name__)

    def __repr__(self) -> str:
        return f"<function {self.__name__}(*, {', '.join(self.required)})>"


def _evaluate(expr: Expr, values: Mapping[str, Array]) -> Array:
    """The value of a small expression, or NaN if one of its symbols was not given."""
    symbols: tuple[Symbol, ...] = tuple(sorted(expr.free_symbols, key=str))
    return compile_function(symbols, (expr,))(*(values.get(s.name, np.nan) for s in symbols))[0]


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
