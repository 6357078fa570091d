"""The exact density of one output given m, as a function of the model's parameters."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from symwiener.compile import compile_function
from symwiener.errors import SymwienerError
from symwiener.estimators.record import Record, is_experiment_list
from symwiener.estimators.response import response
from symwiener.estimators.sensor_curve import SensorCurve
from symwiener.estimators.system import system_of
from symwiener.model.laws import Law
from symwiener.model.wiener import Wiener
from symwiener.numeric import outputs
from symwiener.numeric.arrays import Array
from symwiener.numeric.channel import Channel, M
from symwiener.numeric.curve import MAX_BRANCHES
from symwiener.numeric.information import information
from symwiener.numeric.laws import GAUSSIAN, UNIT_LAWS
from symwiener.numeric.panels import EXACT
from symwiener.numeric.windows import Noise
from symwiener.symbolic.calculus import derivative
from symwiener.symbolic.sums import power_sum

_CHUNK = 256  # samples that `log` integrates together


class _Setting(NamedTuple):
    channel: Channel
    mean_v: float
    mean_e: float
    chain: Array  # (m and the static parameters, the channel's wanted coordinates)


class Density:
    """p(y | m) = ∫ p_e(y - f(z)) p_v(z - m) dz: Method 1 of the 2015 paper.

    `theta` holds all the model's parameters, of which those at the indices `static` matter here.
    A coloured noise enters by its marginal law.
    """

    def __init__(self, model: Wiener) -> None:
        _require_density(model)
        system = system_of(model)
        self.static = system.static
        self._laws = UNIT_LAWS[model.v.name], UNIT_LAWS[model.e.name]
        symbols = tuple(system.symbols[index] for index in self.static)
        own = tuple(symbol for symbol in symbols if model.sensor.has(symbol))
        self._curve = SensorCurve(model.sensor, own)

        # One expression for each of the channel's coordinates, with variances for log σ.
        variances = [law.var * power_sum(law.transfer, 2) for law in (model.v, model.e)]
        coordinates = (model.v.mean, -model.e.mean, *variances, *own)
        self._wanted = tuple(k for k, c in enumerate(coordinates) if k == M or c.free_symbols)
        slopes = (derivative(c, symbol) for symbol in symbols for c in coordinates)
        self._coordinates = compile_function(symbols, (*coordinates, *slopes))
        self._cached_setting = lru_cache(maxsize=4)(self._new_setting)

    def log(self, theta: Array, m: Array, y: Array) -> Array:
        """log p(y | m) to 1e-8: -inf for an impossible sample, NaN where θ gives no density."""
        result = np.full(m.size, np.nan)
        with np.errstate(all="ignore"):
            channel, mean_v, mean_e, _ = self._setting(theta)
            channel = channel.without_scores()
            for start in range(0, m.size if channel.exists else 0, _CHUNK):
                part = slice(start, start + _CHUNK)
                result[part] = channel.evaluate(m[part] + mean_v, y[part] - mean_e, EXACT)[0]
        return result

    def scores(self, theta: Array, m: Array, y: Array) -> tuple[Array, Array, Array]:
        """log p to about 1e-6, its derivative in m, and those in each static parameter."""
        with np.errstate(all="ignore"):
            channel, mean_v, mean_e, chain = self._setting(theta)
            if not (channel.exists and m.size):
                undefined = np.full((2 + len(self.static), m.size), np.nan)
                return undefined[0], undefined[1], undefined[2:]
            m = m + mean_v
            log_p, scores = channel.evaluate(m, y - mean_e, channel.rule_for_scores(m))
            return log_p, scores[0], chain[1:] @ scores

    def information(self, theta: Array, m: Array) -> Array:
        """The Fisher information in m and the static parameters, as (size, size, len(m))."""
        with np.errstate(all="ignore"):
            channel, mean_v, _, chain = self._setting(theta)
            return np.einsum("ik,kln,jl->ijn", chain, information(channel, m + mean_v), chain)

    def quantile(self, theta: Array, m: Array, probability: float) -> Array:
        """The output below which y falls with this probability, for each m."""
        with np.errstate(all="ignore"):
            channel, mean_v, mean_e, _ = self._setting(theta)
            return outputs.quantile(channel, m + mean_v, probability) + mean_e

    def why_undefined(self, theta: Array) -> str:
        """The message for a θ at which `log` gives NaN."""
        with np.errstate(all="ignore"):
            channel = self._setting(theta).channel
        if channel.atoms and channel.e.std == 0:
            return (
                "The likelihood does not exist: with no e, and v absent or binary, y takes only "
                "isolated values. Give e a positive variance, or use method='pem'."
            )
        return (
            "The likelihood cannot be evaluated here: within the reach of v the sensor overflows, "
            f"or turns more often than the limit of {MAX_BRANCHES} times. Check the size of v, "
            "the stability of the noise filters and the sensor's parameters."
        )

    def _setting(self, theta: Array) -> _Setting:
        return self._cached_setting(*(np.float64(theta[index]) for index in self.static))

    def _new_setting(self, *values: float) -> _Setting:
        table = np.array(self._coordinates(*values), float).reshape(1 + len(values), -1)
        mean_v, minus_mean_e, var_v, var_e, *own = table[0]
        chain = table.copy()
        chain[0] = np.arange(chain.shape[1]) == M
        variances = table[0, 2:4]
        chain[1:, 2:4] *= np.where(variances > 0, 0.5 / variances, 0)  # d log σ = d var / 2 var
        law_v, law_e = self._laws
        channel = Channel(
            self._curve(own),
            Noise(law_v.density or GAUSSIAN, np.sqrt(var_v)),
            Noise(law_e.density or GAUSSIAN, np.sqrt(var_e)),
            atoms=(0.0,) if var_v == 0 else law_v.atoms,
            wanted=self._wanted,
        )
        return _Setting(channel, mean_v, -minus_mean_e, chain[:, self._wanted])


@lru_cache(maxsize=256)
def density(model: Wiener) -> Density:
    return Density(model)


def _require_density(model: Wiener) -> None:
    for name, law in (("v", model.v), ("e", model.e)):
        if law.name != "gaussian" and law.var != 0 and _mixes_samples(law):
            raise SymwienerError(
                f"The likelihood is not available for {name}: filtered {law.name} noise is no "
                f"longer {law.name}. Use method='qef' or 'pem', or make {name} Gaussian or white."
            )
    if model.e.name == "binary" and model.e.var != 0:
        raise SymwienerError(
            "The likelihood is not available for a binary e. Use method='qef' or 'pem', or give "
            "e a Gaussian, uniform or Laplace law."
        )


def _mixes_samples(law: Law) -> bool:
    return not law.transfer.is_fir or sum(tap != 0 for tap in law.transfer.numerator) > 1


def loglik(model: Wiener, at: Mapping[str, Any] | None, u: Any, y: Any) -> Array | list[Array]:
    """The exact log-density of each output, with the system starting from rest.

    `at` gives every parameter by name. A missing output (NaN) gives NaN, and one that bounded
    noises cannot produce gives -inf. Lists of experiments give a list of arrays.
    """
    system = system_of(model)
    theta = system.theta(at)
    results = []
    for inputs, measured in Record.of(u, y).experiments:
        is_present = ~np.isnan(measured)
        m = response(system, theta, inputs)[is_present]
        log_p = density(model).log(theta, m, measured[is_present])
        if np.isnan(log_p).any():
            raise SymwienerError(density(model).why_undefined(theta))
        results.append(np.full(measured.size, np.nan))
        results[-1][is_present] = log_p
    return results if is_experiment_list(u) else results[0]
