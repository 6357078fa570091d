"""Auxiliary models. Each comes down to instruments Z, which make the statistics Σ Z y."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from symwiener.criteria.indirect.passes import Passes, passes
from symwiener.criteria.indirect.samples import SampleSource, Stretch
from symwiener.errors import FitError
from symwiener.model.symbols import x
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import invert
from symwiener.numeric.solver import Evaluation, damped_solve, minimise
from symwiener.system.compiled import System
from symwiener.system.moments import ROUNDING, moments_of

_CHANCE = 4.5  # standard errors


class Instruments(NamedTuple):
    """For one stretch. `noise` weighs the first estimate's squared errors, a row a variance."""

    stretch: Stretch
    signal: Array
    noise: Array


class Auxiliary(NamedTuple):
    instruments: Passes[Instruments]
    lags: range
    statistics: int  # the rows of `signal`
    has_level: bool = False  # whether the first statistic is the regression's constant
    leverage: Array = np.zeros(0)  # Z Zᵀ
    fitted: Array = np.zeros(0)  # the regression's constant, then β̂
    used: float = 0.0  # samples in the regression


def linear(samples: SampleSource, lags: range) -> Auxiliary:
    """The BLA, equation (6): Z = (ΦᵀΦ)⁻¹Φᵀ.

    The constant is always fitted. It is matched as well if it may be all that shows a parameter:
    one of the sensor, an actuator or the offset, or any under an input too poor for the regression.
    """
    system, size = samples.system, samples.n * (samples.channels * len(lags) + samples.system.size)
    products = samples.products(lags)
    gram = invert(products[:-1, :-1])
    has_level = system.size > len(system.noise) and (
        len(system.static) > len(system.noise)
        or not system.model.offset.is_number
        or any(path.settings for path in system.dynamics.paths)
        or len(gram.null_space) > 0
    )
    matched = slice(0 if has_level else 1, None)
    projector = gram.matrix[matched]

    def instruments() -> Iterator[Instruments]:
        return (_with_noise(samples, s, projector.dot(s.regressors)) for s in samples(lags))

    regression = projector[:, matched], gram.matrix.dot(products[-1, :-1]), products[0, 0]
    return Auxiliary(passes(instruments, size), lags, len(projector), has_level, *regression)


def output_error(samples: SampleSource, lags: range, *, measured: bool) -> Auxiliary:
    """The fit that ignores v, section 3.4 of the 2015 paper: Z is its gradient at its optimum.

    Solving Z(y − μ(θ)) = 0 is the same as matching its estimate, with no fit inside the fit.
    Any `lags` add the gradients for an offset and for a free tap at each.
    """
    system = samples.system
    moving = [index for index in range(system.size) if index not in system.noise]
    size, count = _size(samples, lags), samples.channels * len(lags) + bool(lags)

    mean_jet = moments_of(system, "noise-free").mean_jet
    opening = next(samples(lags))
    if not np.any(mean_jet(opening.block.m, *samples.theta)[1]):
        mean_jet = moments_of(system).mean_jet  # a staircase has a slope only once v smooths it

    def output(beta: Array, stretch: Stretch) -> tuple[Array, Array, Array]:
        block = stretch.moved
        value, slope, *direct = mean_jet(block.m, *beta)
        return value, slope, block.chain(system.static, slope, direct)

    def squares(beta: Array) -> Evaluation | None:
        if system.is_constrained and system.fault(beta):
            return None
        cost, score, information = 0.0, np.zeros(system.size), np.zeros((system.size,) * 2)
        for stretch in samples(lags, beta):
            block, (value, _, gradient) = stretch.block, output(beta, stretch)
            y = block.y if measured else moments_of(system).mean(block.m, *samples.theta)[0]
            error, counted = y - value, gradient * block.weight
            cost += float((error * block.weight).dot(error))
            score, information = score + counted.dot(error), information + counted.dot(gradient.T)
        return Evaluation(cost / 2, score, information, cost / samples.n + ROUNDING)

    # Any instruments give a consistent estimate, so a rough optimum, or none, will do.
    solution = minimise(squares, samples.theta, tolerance=0.3, max_evaluations=20)
    beta = solution.last_tried if solution else samples.theta

    def instruments() -> Iterator[Instruments]:
        for stretch in samples(lags, beta):
            _, slope, gradient = output(beta, stretch)
            taps = slope * stretch.regressors[:count]
            yield _with_noise(samples, stretch, np.vstack((gradient[moving], taps)))

    return Auxiliary(passes(instruments, size), lags, len(moving) + count)


def _with_noise(samples: SampleSource, stretch: Stretch, signal: Array) -> Instruments:
    """The mean says little about σᵥ and nothing about σₑ, so the errors' size is matched too."""
    system = samples.system
    if not system.noise:
        return Instruments(stretch, signal, signal[:0])
    _, variance, _, d_variance = moments_of(system).gradients(samples.theta, stretch.block)
    typical = np.average(variance, weights=stretch.block.weight + 0 * variance)
    noise = d_variance[list(system.noise)] / (variance + 0.01 * typical) ** 2
    return Instruments(stretch, signal, noise)


def refuse_even_sensor(samples: SampleSource, auxiliary: Auxiliary) -> None:
    """Behind an even sensor, the BLA sees the dynamics only through a record's chance asymmetry."""
    system, theta = samples.system, samples.theta
    if not _is_even(system):
        return
    rows, parts = system.indices_in(path.dynamics for path in system.model.paths), []
    for (block, _, _), signal, _ in auxiliary.instruments():
        gradient = block.dm[list(rows)] * moments_of(system).mean_jet(block.m, *theta)[1]
        lags = signal[auxiliary.has_level :]
        parts.append(np.array([gradient @ lags.T, gradient**2 @ lags.T**2]))
    jacobian, variance = np.sum(parts, 0)
    is_chance = np.all(jacobian**2 < _CHANCE**2 * variance, axis=1)
    if names := [system.names[row] for row, hidden in zip(rows, is_chance, strict=True) if hidden]:
        raise FitError(
            f"The BLA of an even sensor is zero under a symmetric input, so it leaves "
            f"{', '.join(names)} not identifiable. Give the input a mean, or use method='pem'."
        )


@lru_cache(maxsize=256)
def _is_even(system: System) -> bool:
    return bool(system.model.sensor.xreplace({x: -x}) == system.model.sensor)


def without_states(samples: SampleSource, auxiliary: Auxiliary) -> Auxiliary:
    """Make the statistics orthogonal to the initial states, which are then no longer unknowns."""
    system, theta = samples.system, samples.theta

    def instruments() -> Iterator[Instruments]:
        for one in auxiliary.instruments():
            if head := one.stretch.block.head:
                m, signal = one.stretch.block.m[head.samples], one.signal.copy()
                slope, order = moments_of(system).mean_jet(m, *theta)[1] + 0 * m, len(head.modes)
                sums = head.products(np.vstack((slope, signal[:, head.samples])) * slope)
                overlap = damped_solve(sums[..., :order], sums[..., order:])
                signal[:, head.samples] -= head.by_sample(overlap.mT @ head.modes) * slope
                one = one._replace(signal=signal)
            yield one

    return auxiliary._replace(instruments=passes(instruments, _size(samples, auxiliary.lags)))


def _size(samples: SampleSource, lags: range) -> int:
    """The numbers in instruments that hold gradients."""
    return samples.n * (samples.channels * len(lags) + 3 * samples.system.size)
