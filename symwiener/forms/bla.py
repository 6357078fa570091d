"""The forms that are averaged over the input: closed where they can be, and numerical otherwise."""

from functools import cached_property, lru_cache, partial
from itertools import product
from math import prod
from typing import Any

from sympy import Expr, ImmutableMatrix

from symwiener.errors import SymwienerError
from symwiener.forms.numerical import numerical_function, require_numbers, symbols_under
from symwiener.model.laws import Law
from symwiener.model.symbols import f
from symwiener.model.wiener import Wiener
from symwiener.symbolic.bla.closed import ClosedBla
from symwiener.symbolic.sums import NoClosedForm

GRID = 16384  # nodes in m
INVERSE_FILTER = 200  # lags that stand in for the endless inverse of the input's filter
MAX_LAGS = 1000
MAX_ARGUMENTS = 300_000  # in all the entries of a numerical form


class BlaForms:
    """A form with no closed expression has entries such as `bla(0, theta, sigma_v)`.

    Each takes its index and the symbols, and evaluates through `lambdify` or `subs` and `evalf`.
    """

    def __init__(self, model: Wiener, law: Law, lags: int | None = None) -> None:
        if law.var == 0 or law.filter == 0:
            raise SymwienerError("The input does not vary, so it has no BLA. Give it a variance.")
        numerator, denominator = model.transfer.numerator, model.transfer.denominator
        self.model, self.law = model, law
        self.lags = lags or len(numerator) + 2 * (len(denominator) - 1)
        if self.lags > MAX_LAGS:
            raise SymwienerError(
                f"lags={self.lags} is past the limit of {MAX_LAGS}. Ask for fewer."
            )
        if model.sensor.has(f):
            model.require_specified()
        self._closed = ClosedBla(model, law, self.lags)
        self._numerical: set[str] = set()

    @cached_property
    def bla(self) -> ImmutableMatrix:
        """β: the first `lags` terms of the impulse response of the best linear approximation."""
        return self._form("bla", self.lags)

    @cached_property
    def bla_gain(self) -> Expr:
        """Bussgang's b₀ = E f′(z)."""
        return self._form("bla_gain")

    @cached_property
    def bla_jacobian(self) -> ImmutableMatrix:
        """∂β/∂θ, with a column for each of the model's parameters in turn."""
        return self._form("bla_jacobian", self.lags, len(self.model.parameters))

    @cached_property
    def bla_cov(self) -> ImmutableMatrix:
        """The long-run covariance of √N β̂, for a regression on `lags` inputs and a constant."""
        return self._form("bla_cov", self.lags, self.lags)

    def is_closed(self, name: str) -> bool:
        getattr(self, name)
        return name not in self._numerical

    def _form(self, name: str, *shape: int) -> Any:
        try:
            return getattr(self._closed, name)
        except NoClosedForm as error:
            require_numbers(self.model, self.law, error)
            self._numerical.add(name)
        return numerical_form(self.model, self.law, name, shape)


def numerical_form(
    model: Wiener, law: Law, name: str, shape: tuple[int, ...], first: int | None = None
) -> Any:
    """The form as calls of one function, which works out all the entries at a point together.

    With a `first` lag, it belongs to the regression on just these lags.
    """
    model.require_specified(law)
    if name != "bla_cov":  # no other depends on e, whose parameters come last
        model = Wiener(model.dynamics, model.sensor, offset=model.offset, v=model.v, var_e=0)
    symbols = symbols_under(model, law)
    if prod(shape) * len(symbols) > MAX_ARGUMENTS:
        raise SymwienerError(
            f"{name} has no closed form here, and is too large to write out with {shape[0]} "
            f"lags and {len(symbols)} symbols. Ask for fewer lags, or fix some symbols."
        )
    lags, columns = (*shape, 1, 1)[:2]
    entry = numerical_function(name, partial(_numbers, model, law, name, lags, first), len(shape))
    if not shape:
        return entry(*symbols)
    width = len(model.parameters) if name == "bla_jacobian" else lags
    entries = [
        entry(*index, *symbols) if index[-1] < width else 0 for index in product(*map(range, shape))
    ]
    return ImmutableMatrix(lags, columns, entries)


def _numbers(
    model: Wiener, law: Law, name: str, lags: int, first: int | None, point: tuple[float, ...]
) -> Any:
    from symwiener.forms.bla_numbers import BlaPoint, bla_numbers

    # With a coloured input, a short regression would absorb the lags that it leaves out.
    reach = lags
    if name in ("bla", "bla_jacobian") and first is None and not law.is_white:
        reach += len(model.transfer.numerator) + INVERSE_FILTER
    at = BlaPoint(bla_numbers(model, law), point, range(first or 0, (first or 0) + reach), GRID)
    if name == "bla_gain":
        return at.gain
    if name == "bla_cov":
        return at.covariance[1:, 1:]
    return at.jet[1 : 1 + lags, 0 if name == "bla" else slice(1, None)].copy()


bla_forms = lru_cache(maxsize=256)(BlaForms)
