"""The exact density of one output given m, as a function of the model's parameters."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import compress
from typing import NamedTuple

import numpy as np
from sympy import Expr, Symbol

from symwiener.errors import SymwienerError
from symwiener.forms.compile import compile_function
from symwiener.model.laws import Law
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.likelihood import quantiles
from symwiener.numeric.likelihood.channel import EXACT, Channel, M, ScaledLaw
from symwiener.numeric.likelihood.information import information
from symwiener.numeric.likelihood.marginal import evaluate
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.sums import power_sum
from symwiener.system.compiled import system_of
from symwiener.system.sensor_curve import sensor_curve

_PEAK = 8.0  # σv, over which v spreads a jump


class _Setting(NamedTuple):
    channel: Channel
    mean_v: float
    mean_e: float
    chain: Array  # (m and the static parameters, the channel's wanted coordinates)


class Density:
    """p(y | m) = ∫ p_e(y - f(z)) p_v(z - m) dz: Method 1 of the 2015 paper.

    `theta` holds all the model's parameters, of which those at the indices `static` matter here.
    A coloured noise enters by its marginal law, as for an output with no measured past.
    """

    def __init__(self, model: Wiener) -> None:
        require_density(model)
        system = system_of(model)
        self.static = system.static
        symbols = tuple(system.symbols[index] for index in self.static)
        self._setting_at = _compiled(model.sensor, model.v.settling(), model.e.settling(), symbols)

    @np.errstate(all="ignore")
    def log(self, theta: Array, m: Array, y: Array) -> Array:
        """log p(y | m) to 1e-8: -inf for an impossible sample, NaN where θ gives no density."""
        channel, mean_v, mean_e, _ = self._setting(theta)
        if not (channel.exists and m.size):
            return np.full(m.size, np.nan)
        return evaluate(channel.without_scores(), m + mean_v, y - mean_e, EXACT)[0]

    @np.errstate(all="ignore")
    def scores(self, theta: Array, m: Array, y: Array) -> tuple[Array, Array]:
        """log p to about 1e-6, and its derivatives in m and in each static parameter."""
        channel, mean_v, mean_e, chain = self._setting(theta)
        if not (channel.exists and m.size):
            return np.full(m.size, np.nan), np.full((len(chain), m.size), np.nan)
        m = m + mean_v
        log_p, scores = evaluate(channel, m, y - mean_e, channel.depth_for_scores(m))
        return log_p, chain.dot(scores) if self.static else scores

    @np.errstate(all="ignore")
    def information(self, theta: Array, m: Array, known: Collection[int] = ()) -> Array:
        """The Fisher information in m and the static parameters, as (size, size, len(m)).

        It is zero for the parameters at the indices `known`.
        """
        channel, mean_v, _, chain = self._setting(theta)
        if known:
            chain = chain * np.array([1.0, *(index not in known for index in self.static)])[:, None]
            is_used = chain.any(axis=0)
            channel = replace(channel, wanted=tuple(compress(channel.wanted, is_used)))
            chain = chain[:, is_used]
        return (chain @ information(channel, m + mean_v).T @ chain.T).T

    def outline(self, theta: Array) -> tuple[Callable[[Array], Array], float]:
        """A function of m that is rough where the information peaks, and the width of a peak."""
        channel, mean_v, _, _ = self._setting(theta)
        shifts = [mean_v + channel.v.std * atom for atom in channel.atoms or [0.0]]
        blur = 0.0 if channel.atoms else _PEAK * channel.v.std
        return lambda m: reduce(np.add, (channel.curve.value(m + one) for one in shifts)), blur

    @np.errstate(all="ignore")
    def quantile(self, theta: Array, m: Array, probability: float) -> Array:
        """The output below which y falls with this probability, for each m."""
        channel, mean_v, mean_e, _ = self._setting(theta)
        return quantiles.quantile(channel, m + mean_v, probability) + mean_e

    @np.errstate(all="ignore")
    def why_undefined(self, theta: Array) -> str:
        """The message for a θ at which `log` gives NaN."""
        channel = self._setting(theta).channel
        if channel.atoms and channel.e.std == 0:
            return (
                "The likelihood does not exist: with no e, and v absent or binary, y takes only "
                "isolated values. Give e a positive variance, or use method='pem'."
            )
        return (
            "The likelihood cannot be evaluated here: within the reach of v the sensor overflows, "
            "or turns more often than the limit of some thousands of times. Check the size of v, "
            "the stability of the noise filters and the sensor's parameters."
        )

    def _setting(self, theta: Array) -> _Setting:
        return self._setting_at(*(np.float64(theta[index]) for index in self.static))


density = lru_cache(maxsize=256)(Density)


@lru_cache(maxsize=256)
def _compiled(sensor: Expr, v: Law, e: Law, symbols: tuple[Symbol, ...]) -> Callable[..., _Setting]:
    """The setting at values of `symbols`, compiled once whatever the dynamics."""
    own = tuple(symbol for symbol in symbols if sensor.has(symbol))
    curve = sensor_curve(sensor, own)
    # One expression for each of the channel's coordinates, with variances for log σ.
    variances = [law.var * power_sum(law.transfer, 2) for law in (v, e)]
    coordinates = (v.mean, -e.mean, *variances, *own)
    wanted = tuple(k for k, c in enumerate(coordinates) if k == M or c.free_symbols)
    slopes = (derivative(c, symbol) for symbol in symbols for c in coordinates)
    table_at = compile_function(symbols, (*coordinates, *slopes))

    @lru_cache(maxsize=4)
    def setting(*values: float) -> _Setting:
        table = np.array(table_at(*values), float).reshape(1 + len(values), -1)
        mean_v, minus_mean_e, var_v, var_e, *own = table[0]
        table[0] = np.arange(table.shape[1]) == M
        table[1:, 2:4] *= [0.5 / var if var > 0 else 0 for var in (var_v, var_e)]  # d log σ / d var
        noises = ScaledLaw(v.name, np.sqrt(var_v)), ScaledLaw(e.name, np.sqrt(var_e))
        channel = Channel(curve(tuple(own)), *noises, wanted)
        return _Setting(channel, mean_v, -minus_mean_e, table[:, wanted])

    return setting


def has_density(model: Wiener) -> bool:
    try:
        require_density(model)
    except SymwienerError:
        return False
    return True


def require_density(model: Wiener) -> None:
    for name, law in (("v", model.v), ("e", model.e)):
        if law.name != "gaussian" and law.var != 0 and not law.is_white:
            raise SymwienerError(
                f"The likelihood is not available for {name}: filtered {law.name} noise is no "
                f"longer {law.name}. Use method='qef' or 'pem', or make {name} Gaussian or white."
            )
    if model.e.name == "binary" and model.e.var != 0:
        raise SymwienerError(
            "The likelihood is not available for a binary e. Use method='qef' or 'pem', or give "
            "e a Gaussian, uniform or Laplace law."
        )
