"""Binding functions: what the model says the auxiliary statistics should be, β(θ)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from sympy import S, Symbol

from symwiener.bla_numbers import BlaPoint, bla_numbers
from symwiener.compile import compile_function
from symwiener.estimators.block import Block
from symwiener.estimators.indirect.auxiliary import Auxiliary
from symwiener.estimators.indirect.samples import MAX_KEPT, Measured, total
from symwiener.estimators.moments import moments_of
from symwiener.estimators.system import Compiled, System
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import apply_filter, settling_time
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.symbolic.bla import ClosedBla
from symwiener.symbolic.calculus import taylor_coefficients
from symwiener.symbolic.sums import NoClosedForm

_DRAWS = 2**19  # at a time
# Past these, deriving Σ takes a second or more, which is what hundreds of fits would save.
_MAX_CLOSED_LAGS = 5
_MAX_CLOSED_SIZE = 15  # the sensor's degree times the lags


class Gap(NamedTuple):
    value: Array  # β̂ − β(θ)
    jacobian: Array  # G = ∂β/∂θ


class _Terms(NamedTuple):
    """Statistics over a stretch: their instruments, what those weigh, and its model's gradient."""

    instruments: Array
    error: Array
    gradient: Array


Mean = Callable[[Array, Block], Array]


@dataclass(frozen=True)
class Binding:
    """β(θ) = Z μ(θ) on the measured input, which with a `simulated` μ is equation (8).

    With a `bla`, β(θ) is its average over the input's law, equation (7). If a noise has unknowns,
    the first estimate's squared errors are matched to C(θ) as well.
    """

    samples: Measured
    auxiliary: Auxiliary
    bla: "LawBla | None"
    simulated: Mean | None

    def __call__(self, theta: Array) -> Gap:
        if self.bla:
            beta, slope = self.bla.jet(theta)
            averaged = Gap(self.auxiliary.fitted[-len(beta) :] - beta, slope)
            if not self.samples.system.noise:
                return averaged
        table = total(
            np.vstack([np.column_stack((z.dot(error), z.dot(d.T))) for z, error, d in terms])
            for terms in self._terms(theta)
        )
        if self.bla:
            table[: len(beta)] = np.column_stack(averaged)
        return Gap(table[:, 0], table[:, 1:])

    def shares(self, theta: Array) -> Iterator[Array]:
        """Each sample's share of the gap, but for a constant."""
        for terms in self._terms(theta):
            yield np.vstack([z * error for z, error, _ in terms])

    def _terms(self, theta: Array) -> Iterator[list[_Terms]]:
        samples, system = self.samples, self.samples.system
        moments, instruments = moments_of(system), self.auxiliary.instruments()
        for block, (stretch, signal, noise) in zip(samples.blocks(theta), instruments, strict=True):
            mean, slope, *direct = moments.mean_jet(block.m, *theta)
            if self.bla:  # β̂ varies with the input too, so all that the BLA leaves is its error
                mean = self.auxiliary.fitted.dot(stretch.regressors)
            elif self.simulated:
                mean = self.simulated(theta, block)
            gradient = block.chain(system.static, slope, direct)[: system.size]
            terms = [_Terms(signal, block.y - mean, gradient)]
            if system.noise:
                error = block.y - moments.mean(stretch.block.m, *samples.theta)[0]
                _, variance, _, gradient = moments.gradients(theta, block)
                terms.append(_Terms(noise, error * error - variance, gradient[: system.size]))
            yield terms


class LawBla:
    """β, G and Σ/n under a law: from the closed forms if they are short, or from numbers."""

    def __init__(self, system: System, law: Law, variance: float, auxiliary: Auxiliary, n: float):
        self.n, self._system, self._lags = n, system, auxiliary.lags
        self._law = _template(system, law)
        self._values = np.array([variance] if law.mean == 0 else [variance, float(law.mean)])
        self._rows = slice(0 if auxiliary.has_level else 1, None)
        self._closed = None if auxiliary.has_level else _closed(system, self._law, self._lags)
        self._latest: tuple[bytes, BlaPoint] | None = None

    def jet(self, theta: Array) -> tuple[Array, Array]:
        if self._closed:
            table = np.array(self._closed[0](*theta, *self._values)).reshape(len(self._lags), -1)
            return table[:, 0], table[:, 1:]
        point = self._point(theta)
        return point.coefficients[self._rows], point.jacobian[self._rows]

    def covariance(self, theta: Array) -> Array:
        if self._closed:
            entries = np.array(self._closed[1](*theta, *self._values))
            return entries.reshape(len(self._lags), -1) / self.n
        return self._point(theta).covariance[self._rows, self._rows] / self.n

    def _point(self, theta: Array) -> BlaPoint:
        """Σ is asked for where β and G are, so the last point is kept."""
        if not self._latest or self._latest[0] != theta.tobytes():
            # The grid's error, which only a kink has, stays far below the statistical one.
            grid = 2 ** min(max(math.ceil(math.log2(32 * math.sqrt(self.n))), 10), 14)
            numbers, point = bla_numbers(self._system.model, self._law), (*theta, *self._values)
            self._latest = theta.tobytes(), BlaPoint(numbers, point, self._lags, grid)
        return self._latest[1]


@lru_cache(maxsize=256)
def _template(system: System, law: Law) -> Law:
    """The law with symbols for its variance and mean, so that one compilation serves them all."""
    stem = max(system.names, key=len) + "_input"
    mean = Symbol(f"{stem}2") if law.mean != 0 else 0
    return type(law)(Symbol(f"{stem}1"), mean, law.filter)


@lru_cache(maxsize=256)
def _closed(system: System, law: Law, lags: range) -> tuple[Compiled, Compiled] | None:
    coefficients = taylor_coefficients(system.model.sensor, S.Zero)
    size = (len(coefficients) - 1) * len(lags) if coefficients else math.inf
    if len(lags) > _MAX_CLOSED_LAGS or size > _MAX_CLOSED_SIZE:
        return None
    forms, rows = ClosedBla(system.model, law, lags.stop), slice(lags.start, None)
    try:
        tables = forms.bla_cov[rows, rows], forms.bla.row_join(forms.bla_jacobian)[rows, :]
    except NoClosedForm:
        return None
    symbols = (*system.symbols, *map(Symbol, law.parameters))
    covariance, jet = (compile_function(symbols, tuple(table.flat())) for table in tables)
    return jet, covariance


def simulated_mean(samples: Measured, simulations: int, rng: Any) -> Mean:
    """The average of S outputs. Every θ sees the same draws: common random numbers."""
    # A stream of its own, in case the data were simulated from the same seed.
    seed = int(np.random.default_rng(rng).integers(2**62))
    system = samples.system
    laws = system.model.v, system.model.e
    parts = [
        ((law.std, law.mean), law.transfer.numerator, law.transfer.denominator) for law in laws
    ]
    settings = [[compile_function(system.symbols, part) for part in one] for one in parts]

    @lru_cache(maxsize=None if 2 * simulations * samples.n <= MAX_KEPT else 0)
    def draws(which: int, number: int, batch: int, shape: tuple[int, int]) -> Array:
        generator = np.random.default_rng((seed, which, number, batch))
        return UNIT_LAWS[laws[which].name].draw(generator, shape)

    def noise(which: int, theta: Array, block: Block, batch: int, count: int) -> Array:
        (std, level), *colour = (np.array(part(*theta), float) for part in settings[which])
        white = draws(which, block.number, batch, (count, len(block.m)))
        if not laws[which].is_white:
            # One long record, whose own end is its past.
            past = len(colour[0]) + settling_time(colour[1], 1e-4)
            flat = np.pad(white.ravel(), (past, 0), "wrap")
            white = apply_filter(colour[0], colour[1], flat)[past:].reshape(white.shape)
        scaled = std * white
        scaled += level
        return scaled

    def mean(theta: Array, block: Block) -> Array:
        total, size = np.zeros(len(block.m)), _DRAWS // len(block.m)
        for batch in range(0, simulations, size):
            v, e = (
                noise(which, theta, block, batch, min(size, simulations - batch))
                for which in (0, 1)
            )
            v += block.m
            e += system.sensor(v, *theta)[0]
            total += np.add.reduce(e)
        return total / simulations

    return mean
