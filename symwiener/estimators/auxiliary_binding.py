"""Binding functions: what the model says the auxiliary statistics should be, β(θ)."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from sympy import Symbol

from symwiener.bla_numbers import BlaPoint, bla_numbers
from symwiener.compile import compile_function
from symwiener.estimators.auxiliary_model import Auxiliary
from symwiener.estimators.auxiliary_samples import Measured, total
from symwiener.estimators.criterion import MAX_SCORES
from symwiener.estimators.moments import moments_of
from symwiener.estimators.problem import Block
from symwiener.estimators.system import Compiled, System
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import apply_filter, settling_time
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.symbolic.bla import ClosedBla
from symwiener.symbolic.sums import NoClosedForm

_DRAWS = 2**19  # at a time


class Gap(NamedTuple):
    shares: Array  # (statistics, samples): they add up to β̂ − β(θ)
    jacobian: Array  # G = ∂β/∂θ


Binding = Callable[[Array], Gap]
Mean = Callable[[Array, Block], Array]


def conditional(samples: Measured, auxiliary: Auxiliary, simulated: Mean | None = None) -> Binding:
    """β(θ) = Z μ(θ) on the measured input. With a `simulated` μ, this is equation (8)."""
    system = samples.system
    mean_jet = moments_of(system).mean_jet

    def parts(theta: Array) -> Iterator[Gap]:
        for block, one in zip(samples.blocks(theta), auxiliary.instruments(), strict=True):
            mean, slope, *direct = mean_jet(block.m, *theta)
            error = block.y - (simulated(theta, block) if simulated else mean)
            gradient = block.chain(system.static, slope, direct)[: system.size]
            yield Gap(_pooled(one.signal * error, samples.n), one.signal.dot(gradient.T))

    return lambda theta: _joined(list(parts(theta)))


def with_noise(samples: Measured, auxiliary: Auxiliary, binding: Binding) -> Binding:
    """Also match the first estimate's squared errors to C(θ), if a noise has unknowns."""
    system, moments = samples.system, moments_of(samples.system)
    if not system.noise:
        return binding

    def parts(theta: Array) -> Iterator[Gap]:
        for block, one in zip(samples.blocks(theta), auxiliary.instruments(), strict=True):
            error = block.y - moments.mean(one.stretch.block.m, *samples.theta)[0]
            _, variance, _, gradient = moments.gradients(theta, block)
            shares = _pooled(one.noise * (error * error - variance), samples.n)
            yield Gap(shares, one.noise.dot(gradient[: system.size].T))

    def stacked(theta: Array) -> Gap:
        return Gap(*map(np.vstack, zip(binding(theta), _joined(list(parts(theta))), strict=True)))

    return stacked


def averaged(samples: Measured, auxiliary: Auxiliary, bla: "LawBla") -> Binding:
    """β(θ) averaged over the input's law, equation (7). The data enter through β̂ alone."""
    instruments = auxiliary.instruments
    estimate = total(one.signal.dot(one.stretch.block.y) for one in instruments())
    slopes = estimate[auxiliary.has_level :]
    level = sum(
        s.regressors[0].dot(s.block.y - slopes.dot(s.regressors[1:])) for s, *_ in instruments()
    )
    fitted = np.concatenate(([level / bla.n], slopes))
    residuals = (z * (s.block.y - fitted.dot(s.regressors)) for s, z, _ in instruments())
    shares = np.hstack([_pooled(part, samples.n) for part in residuals])

    def gap(theta: Array) -> Gap:
        value, jacobian = bla.jet(theta)
        return Gap(shares + ((estimate - value) / shares.shape[1])[:, None], jacobian)

    return gap


class LawBla:
    """β, G and Σ/n under a law: from the closed forms if it has them all, or from numbers."""

    def __init__(self, system: System, law: Law, variance: float, auxiliary: Auxiliary, n: float):
        self.n, self._system, self._lags = n, system, auxiliary.lags
        self._law = _template(system, law)
        self._values = np.array([variance] if law.mean == 0 else [variance, float(law.mean)])
        self._rows = slice(0 if auxiliary.has_level else 1, None)
        self._closed = None if auxiliary.has_level else _closed(system, self._law, self._lags)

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
        # The grid's error, which only a kink has, stays far below the statistical one.
        grid = 2 ** min(max(math.ceil(math.log2(32 * math.sqrt(self.n))), 10), 14)
        numbers = bla_numbers(self._system.model, self._law)
        return BlaPoint(numbers, (*theta, *self._values), self._lags, grid)


@lru_cache(maxsize=256)
def _template(system: System, law: Law) -> Law:
    """The law with symbols for its variance and mean, so that one compilation serves them all."""
    stem = max(system.names, key=len) + "_input"
    mean = Symbol(f"{stem}2") if law.mean != 0 else 0
    return type(law)(Symbol(f"{stem}1"), mean, law.filter)


@lru_cache(maxsize=256)
def _closed(system: System, law: Law, lags: range) -> tuple[Compiled, Compiled] | None:
    forms, rows = ClosedBla(system.model, law, lags.stop), slice(lags.start, None)
    try:
        tables = forms.bla_cov[rows, rows], forms.bla.row_join(forms.bla_jacobian)[rows, :]
    except NoClosedForm:
        return None
    symbols = (*system.symbols, *map(Symbol, law.parameters))
    covariance, jet = (compile_function(symbols, tuple(table.flat())) for table in tables)
    return jet, covariance


def simulated_mean(system: System, simulations: int, rng: Any) -> Mean:
    """The average of S outputs. Every θ sees the same draws: common random numbers."""
    # A stream of its own, in case the data were simulated from the same seed.
    seed = int(np.random.default_rng(rng).integers(2**62))
    laws = system.model.v, system.model.e
    parts = [
        ((law.std, law.mean), law.transfer.numerator, law.transfer.denominator) for law in laws
    ]
    settings = [[compile_function(system.symbols, part) for part in one] for one in parts]

    @lru_cache(maxsize=4)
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
        return std * white + level

    def mean(theta: Array, block: Block) -> Array:
        total, size = np.zeros(len(block.m)), _DRAWS // len(block.m)
        for batch in range(0, simulations, size):
            v, e = (
                noise(which, theta, block, batch, min(size, simulations - batch))
                for which in (0, 1)
            )
            total += np.add.reduce(system.sensor(block.m + v, *theta)[0] + e)
        return total / simulations

    return mean


def _pooled(shares: Array, n: int) -> Array:
    group = -(-n // MAX_SCORES)
    if group == 1:
        return shares
    return np.add.reduceat(shares, np.arange(0, shares.shape[1], group), 1)


def _joined(parts: list[Gap]) -> Gap:
    if len(parts) == 1:
        return parts[0]
    shares, jacobians = zip(*parts, strict=True)
    return Gap(np.hstack(shares), total(jacobians))
