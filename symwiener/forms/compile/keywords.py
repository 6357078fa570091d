"""A form as a NumPy function for users: keywords, checks and broadcasting."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr, Integral, S, Symbol

from symwiener.errors import SymwienerError
from symwiener.forms.compile.emit import compile_function
from symwiener.forms.compile.evaluate import ConditionalValue, Shape, Values, anywhere, symbols_of
from symwiener.forms.names import IN_FREQUENCY, FormName
from symwiener.model.dynamics import Transfer
from symwiener.model.names import parameter_names
from symwiener.model.paths import U
from symwiener.model.symbols import f, m
from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import common_shape
from symwiener.numeric.filtering import apply_filter, is_stable
from symwiener.symbolic.calculus import is_proviso, pointwise, real_and_imaginary
from symwiener.symbolic.conditional import conditional_forms
from symwiener.symbolic.program import outermost
from symwiener.symbolic.rational import singular
from symwiener.symbolic.sandwich import SandwichForms
from symwiener.symbolic.size import entries
from symwiener.symbolic.sources import sources

if TYPE_CHECKING:
    from symwiener.forms.derivation import Forms

SINGULAR = 1e-11  # the least eigenvalue of a Gram matrix with a unit diagonal


class FormFunction:
    """Call with one keyword for each symbol. Arguments broadcast, and the result is float64, or
    complex128 for a frequency response.

    A matrix adds its rows and columns as the last two axes. The predictor takes the input signal
    as `u`, with time along the last axis, and starts from rest.
    """

    def __init__(self, forms: "Forms", name: str) -> None:
        self._forms, self.__name__ = forms, name
        self._is_predictor = FormName.of(name).inner.base == "predictor"
        needed = {symbol.name for symbol in symbols_of(forms.form(name))}
        if self._is_predictor:
            model = forms.predicted
            needed = {"u", *needed, *parameter_names([model.dynamics, model.actuator])} - {"t"}
        if forms.model.sensor.has(f):
            forms.model.require_specified()
        self.required = tuple(sorted(needed))
        self._bound = lru_cache(maxsize=32)(self._bind)

    # Where a form is undefined or out of range, NaN or infinity is its value.
    @np.errstate(divide="ignore", invalid="ignore", over="ignore")
    def __call__(self, /, *positional: Any, **keywords: ArrayLike) -> Array:
        if positional:
            raise SymwienerError(f"{self._usage}, not by position")
        function = self._bound(*keywords)
        values = [*keywords.values()]
        shape: Shape = ()
        if {*map(type, values)} != {float}:
            values = [v if type(v) is float else _real(k, v) for k, v in keywords.items()]
            try:
                shape = common_shape(values)
            except ValueError:
                listed = ", ".join(f"{key} {np.shape(value)}" for key, value in keywords.items())
                raise SymwienerError(f"the arguments do not broadcast together: {listed}") from None
        return function(values, shape)

    def _bind(self, *keywords: str) -> "_Bound":
        accepted = {"u" if self._is_predictor else "m", *self._forms.symbols, *self.required}
        accepted |= {"omega"} if FormName.of(self.__name__).inner.base in IN_FREQUENCY else set()
        if unknown := [key for key in keywords if key not in accepted]:
            raise SymwienerError(f"there is no symbol {', '.join(unknown)}; {self._usage}")
        if missing := [key for key in self.required if key not in keywords]:
            raise SymwienerError(f"there is no value for {', '.join(missing)}; {self._usage}")
        symbols = tuple(m if key == "u" else Symbol(key) for key in keywords)
        return _Bound(self._forms, self.__name__, symbols)

    @property
    def _usage(self) -> str:
        return f"{self.__name__} takes {', '.join(self.required) or 'its arguments'} by keyword"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self._forms).lambdify, (self._forms, self.__name__)

    def __repr__(self) -> str:
        return f"<function {self.__name__}(*, {', '.join(self.required)})>"


class _Bound:
    """A form for one list of symbols. It refuses values at which the model does not exist."""

    def __init__(self, forms: "Forms", name: str, symbols: tuple[Symbol, ...]) -> None:
        model, given = forms.per_sample, set(symbols)
        conditional = conditional_forms(model)
        filters = {"the filter of v": model.v.transfer, "the filter of e": model.e.transfer}
        self._value: Callable[[Values, Shape], Array]
        self._taps, key = None, FormName.of(name)
        if key.inner.base == "predictor":
            name = name.replace("predictor", "mean")
            self._signal, transfer = symbols.index(m), Transfer.of(forms.predicted.dynamics)
            drive = pointwise(model.actuator.xreplace({U: m}))
            parts = (drive,), (model.offset,), transfer.numerator, transfer.denominator
            self._taps = [compile_function(symbols, part) for part in parts]
            filters["G"] = transfer
        form = forms.form(name)
        if key.is_conditional and not key.arguments:
            self._value = ConditionalValue(conditional, name, symbols)
        else:
            is_complex = key.inner.base == "bla_response"
            function = compile_function(
                symbols, tuple(real_and_imaginary(form) if is_complex else entries(form))
            )
            shape = form.shape if form.is_Matrix else ()
            self._value = (
                partial(_complex, function) if is_complex else partial(_averaged, function, shape)
            )
        if key.base == "asymptotic_cov" and form.rows > 1:
            sandwich = forms.sandwich(*key.arguments)
            # A symbol that has cancelled from the covariance may have no value.
            slope = sandwich.slope.xreplace(
                dict.fromkeys(symbols_of(sandwich.slope) - given, S.Half)
            )
            self._value = partial(
                _if_identifiable, self._value, sandwich, compile_function(symbols, (*slope,))
            )
        if not key.is_conditional:
            for path, source in zip(model.paths, sources(forms.sampled, forms.law), strict=True):
                of = f" of {path.name}" if path.name else ""
                filters |= {
                    f"G{of}": source.transfer,
                    f"the input's filter{of}": source.law.transfer,
                }
        self._name, self._form, self._symbols = name, form, symbols
        self._conditions = [item for item in forms.conditions if symbols_of(item[0]) <= given]
        self._signs = compile_function(symbols, tuple(item[0] for item in self._conditions))
        self._poles = [
            (owner, compile_function(symbols, transfer.denominator))
            for owner, transfer in filters.items()
            if set() < symbols_of(*transfer.denominator) <= given
        ]

    def __call__(self, values: list[Any], shape: Shape) -> Array:
        for at, sign in enumerate(self._signs(*values)):
            if (negative := sign < 0) is not False and anywhere(negative):
                raise SymwienerError(
                    "{} must not be negative: it is {}".format(*self._conditions[at])
                )
        for owner, denominator in self._poles:
            if not _are_stable(denominator(*values)):
                raise SymwienerError(f"{owner} has a pole on or outside the unit circle")
        if self._taps:
            output = _filtered(values[self._signal], *(part(*values) for part in self._taps))
            values[self._signal] = np.broadcast_to(output, shape)
        result = self._value(values, shape)
        is_complete = True
        for value in values:
            if (missing := value != value) is not False and anywhere(missing):
                result[np.broadcast_to(missing, shape)], is_complete = np.nan, False
        if is_complete and self._provisos and np.isnan(result).any():
            self._refuse(values)
        return result[()]

    @cached_property
    def _provisos(self) -> list[Expr]:
        """The conditions under which alone the formula holds."""
        tests = {node.args[0][1] for node in outermost(entries(self._form), is_proviso)}
        return [test for test in tests if not any(s.is_Dummy for s in test.free_symbols)]

    def _refuse(self, values: list[Any]) -> None:
        for condition in self._provisos:
            if np.all(compile_function(self._symbols, (condition,))(*values)[0]):
                continue
            if condition.has(Integral):
                raise SymwienerError(
                    f"{self._name} cannot be integrated here, because e is too small beside the "
                    "output of v; take var_e=0 for the limit, or use sw.accuracy"
                )
            raise SymwienerError(
                f"{self._name} has a formula only where {condition}; put these values into the "
                "model and the law, to get its numbers or to learn that it diverges"
            )


def _averaged(function: Callable[..., Values], own: Shape, values: Values, shape: Shape) -> Array:
    found = function(*values)
    result = np.empty((*shape, len(found)))
    for at, entry in enumerate(found):
        result[..., at] = entry
    return result.reshape(shape + own)


def _if_identifiable(
    covariance: Callable[[Values, Shape], Array],
    sandwich: SandwichForms,
    slope: Callable[..., Values],
    values: Values,
    shape: Shape,
) -> Array:
    """NaN where the slope loses rank, since the inverse then holds nothing but rounding."""
    result, gram = covariance(values, shape), _averaged(slope, sandwich.slope.shape, values, shape)
    if sandwich.kind in ("weighted", "unweighted"):
        gram = gram.swapaxes(-1, -2) @ gram
    size = np.sqrt(np.abs(gram.diagonal(0, -2, -1)))
    unit = np.nan_to_num(gram / size[..., None] / size[..., None, :], posinf=0, neginf=0)
    is_lost = (np.linalg.eigvalsh(unit)[..., 0] < SINGULAR) & np.isfinite(gram).all((-2, -1))
    if is_lost.size and is_lost.all():
        raise singular()
    result[is_lost] = np.nan
    return result


def _complex(function: Callable[..., Values], values: Values, shape: Shape) -> Array:
    return _averaged(function, (2,), values, shape).view(complex)[..., 0]


def _real(name: str, value: Any) -> Any:
    """A float, on which Python's own arithmetic is the quickest, or an array of them."""
    try:
        if value is not None and (array := np.asarray(value)).dtype.kind != "c":
            return array.astype(float, copy=False) if array.ndim else float(array)
    except (TypeError, ValueError, OverflowError):
        pass
    raise SymwienerError(f"{name} must be a real number or an array of them")


def _are_stable(denominator: Values) -> bool:
    columns = np.broadcast_arrays(*denominator)
    rows = np.unique(np.reshape(columns, (len(columns), -1)).T, axis=0)
    return all(is_stable(row) or np.isnan(row).any() for row in rows)


def _filtered(u: Array, drive: Values, offset: Values, taps: Values, denominator: Values) -> Array:
    if np.ndim(u) == 0:
        raise SymwienerError("u must be the whole input signal, an array over time")
    (signal,) = drive
    padded = np.pad(signal, [(0, 0)] * (signal.ndim - 1) + [(len(taps), 0)])
    delayed = (padded[..., len(taps) - lag :][..., : signal.shape[-1]] for lag in range(len(taps)))
    output = sum((tap * u for tap, u in zip(taps, delayed, strict=True) if np.any(tap)), 0 * signal)
    if len(denominator) > 1:
        if any(np.shape(a)[-1:] not in ((), (1,)) for a in denominator):
            raise SymwienerError("a pole cannot vary along the last axis, which is time")
        output, *poles = (one.copy() for one in np.broadcast_arrays(output, *denominator))
        for row in np.ndindex(output.shape[:-1]):
            output[row] = apply_filter(
                np.ones(1), np.array([a[row][0] for a in poles]), output[row]
            )
    return output + offset[0]
