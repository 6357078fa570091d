"""The forms that are averaged over the input: closed where they can be, and numerical otherwise."""

from functools import cached_property, lru_cache, partial
from itertools import product
from math import prod
from typing import Any

from sympy import Expr, ImmutableMatrix

from symwiener.errors import SymwienerError
from symwiener.forms.numerical import numerical_function, require_numbers, symbols_under
from symwiener.model.input_laws import InputLaw, each
from symwiener.model.symbols import f
from symwiener.model.wiener import Wiener
from symwiener.symbolic.bla.closed import ClosedBla
from symwiener.symbolic.sources import sources
from symwiener.symbolic.sums import NoClosedForm

GRID = 16384  # nodes in m
INVERSE_FILTER = 200  # lags that stand in for the endless inverse of the input's filter
MAX_LAGS = 1000
MAX_ARGUMENTS = 300_000  # in all the entries of a numerical form


class BlaForms:
    """A form with no closed expression has entries such as `bla(0, theta, sigma_v)`.

    Each takes its index and the symbols, and evaluates through `lambdify` or `subs` and `evalf`.
    With several inputs, β has the lags of the first, then those of the second, and so on.
    """

    def __init__(self, model: Wiener, law: InputLaw, lags: int | None = None) -> None:
        if any(one.var == 0 or one.filter == 0 for one in each(law)):
            raise SymwienerError("The input does not vary, so it has no BLA. Give it a variance.")
        transfers = [source.transfer for source in sources(model, law)]
        self.model, self.law = model, law
        self.lags = lags or max(len(g.numerator) + 2 * (len(g.denominator) - 1) for g in transfers)
        self.size = self.lags * len(transfers)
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
        return self._form("bla", self.size)

    @cached_property
    def bla_gain(self) -> Expr:
        """Bussgang's b₀ = E f′(z)."""
        return self._form("bla_gain")

    @cached_property
    def bla_jacobian(self) -> ImmutableMatrix:
        """∂β/∂θ, with a column for each of the model's parameters in turn."""
        return self._form("bla_jacobian", self.size, len(self.model.parameters))

    @cached_property
    def bla_cov(self) -> ImmutableMatrix:
        """The long-run covariance of √N β̂, for a regression on `lags` inputs and a constant."""
        return self._form("bla_cov", self.size, self.size)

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
    model: Wiener, law: InputLaw, name: str, shape: tuple[int, ...], first: int | None = None
) -> Any:
    """The form as calls of one function, which works out all the entries at a point together.

    With a `first` lag, it belongs to the regression on just these lags.
    """
    require_numbers(model, law)
    if name != "bla_cov":  # no other depends on e, whose parameters come last
        model = model.replace(var_e=0)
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
    model: Wiener, law: InputLaw, name: str, size: int, first: int | None, point: tuple[float, ...]
) -> Any:
    import numpy as np

    from symwiener.forms.bla_numbers import BlaPoint, bla_numbers

    # With a coloured input, a short regression would absorb the lags that it leaves out.
    reach = lags = -(-size // len(model.paths))
    if name in ("bla", "bla_jacobian") and first is None and not law.is_white:
        reach += max(len(one.transfer.numerator) for one in sources(model, law)) + INVERSE_FILTER
    at = BlaPoint(bla_numbers(model, law), point, range(first or 0, (first or 0) + reach), GRID)
    if name == "bla_gain":
        return at.gain
    if name == "bla_cov":
        return at.covariance[1:, 1:]
    jet = np.vstack([rows[:lags] for rows in np.split(at.jet[1:], len(model.paths))])
    return jet[:, 0 if name == "bla" else slice(1, None)]


bla_forms = lru_cache(maxsize=256)(BlaForms)
