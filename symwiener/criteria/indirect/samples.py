"""The samples that an auxiliary model is fitted to: measured, or standing in for a law."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from symwiener.criteria.indirect.passes import passes
from symwiener.errors import SymwienerError
from symwiener.model.input_laws import InputLaw, each
from symwiener.numeric.arrays import Array
from symwiener.numeric.bla.signals import at_lags
from symwiener.numeric.filtering import delayed
from symwiener.numeric.input_average import InputAverage
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of
from symwiener.system.noise import Noise
from symwiener.system.problem import Problem
from symwiener.system.stationary import responses

MAX_SIGNALS = 160


class Stretch(NamedTuple):
    block: Block  # at the first estimate, or the truth
    moved: Block  # at the auxiliary model's own parameters
    regressors: Array  # a one, then each centred channel at each lag


class Measured:
    """A record. With the `mean` of each law, it leaves out the samples whose past is unknown.

    Its `channels` are the inputs. An actuator's output at the first estimate stands for its input,
    and the gradient of that output follows, since nothing else would show the actuator's shape.
    """

    def __init__(self, problem: Problem, point: Array, mean: Sequence[float] | None = None) -> None:
        self.problem, self.point, self.mean = problem, point, mean
        self.system, self.theta, self.n = problem.system, point[: problem.system.size], problem.n
        self._first = passes(lambda: problem.blocks(point), problem.n * (1 + len(self.theta)))
        signals, paths = problem.record.joined.u, self.system.dynamics.paths
        if any(path.has_actuator for path in paths):
            pairs = zip(paths, signals[:, None], strict=True)
            signals = np.vstack([path.actuated(self.theta, u, True)[0] for path, u in pairs])
        self.channels, self.dt = len(signals), problem.record.clock.dt
        self._signals = problem.record.split(signals)
        self._centre = np.c_[signals.mean(1) if mean is None else mean]

    def blocks(self, theta: Array) -> Iterable[Block]:
        """At θ, with the initial states held where they were first estimated."""
        if theta.tobytes() == self.theta.tobytes():
            return self._first()
        return self.problem.blocks(np.concatenate((theta, self.point[len(theta) :])))

    def __call__(self, lags: range, moved: Array | None = None) -> Iterator[Stretch]:
        others = None if moved is None else iter(self.blocks(moved))
        for block in self._first():
            yield Stretch(block, next(others) if others else block, self._regressors(block, lags))

    def products(self, lags: range) -> Array:
        """XᵀX for the regressors and then y."""
        products = np.zeros((self.channels * len(lags) + 2,) * 2)
        for block, _, regressors in self(lags):
            rows = np.vstack((regressors, block.y * regressors[0]))
            products += rows.dot(rows.T)
        return products

    def scale(self) -> float:
        """That of y."""
        return self.problem.record.output_scale or _typical_mean(self, next(iter(self._first())).m)

    def _regressors(self, block: Block, lags: range) -> Array:
        """An input before its experiment counts as zero."""
        window, history = self.problem.windows[block.number], max(lags.stop - 1, 0)
        inputs, first = self._signals[window.experiments], window.start - history
        padded = np.zeros((len(inputs), self.channels, window.stop - first))
        for rows, u in zip(padded, inputs, strict=True):
            known = u[:, max(first, 0) : window.stop]
            rows[:, max(-first, 0) :][:, : known.shape[1]] = known - self._centre
        past = delayed(padded, history)[:, :, lags.start : lags.stop]
        regressors = np.ones((1 + self.channels * len(lags), len(inputs), past.shape[-1]))
        regressors[1:].reshape(self.channels, len(lags), *regressors.shape[1:])[:] = np.moveaxis(
            past, 0, 2
        )
        if self.mean is not None:
            regressors[..., : max(-first, 0)] = 0
        return regressors.reshape(len(regressors), -1)[:, window.keep]


class Stationary:
    """Weighted points that stand for n samples of inputs that are drawn from their laws."""

    def __init__(
        self, system: System, theta: Array, law: InputLaw, n: int, dt: float | None
    ) -> None:
        self.system, self.theta, self.law, self.n, self.dt = system, theta, law, n, dt
        self.channels, self._responses = len(each(law)), responses(system, theta, law, dt)

    def __call__(self, lags: range, moved: Array | None = None) -> Iterator[Stretch]:
        system, rows, count = self.system, 1 + self.system.size, self.channels * len(lags)
        others = [] if moved is None else [responses(system, moved, self.law, self.dt)]
        impulses, means = zip(self._responses, *others, strict=True)
        if len(means) * rows + count > MAX_SIGNALS:
            raise SymwienerError(
                f"{system.size} parameters and {count} lags are past the limit of "
                f"{MAX_SIGNALS} signals to average over a law. Give the input as a sequence."
            )
        length = self.channels * lags.stop + max(impulse.shape[1] for impulse in impulses)
        padded = [np.pad(one, [(0, 0), (0, length - one.shape[1])]) for one in impulses]
        signals = np.vstack((*padded, np.zeros(length), self._inputs(lags, length)))
        mean_jet = moments_of(system).mean_jet
        values, weights = InputAverage(signals, self.law.name).points(
            lambda m: mean_jet(m + means[0][0], *self.theta)[:2]
        )
        centres = np.concatenate((*means, [1]))
        values[: len(centres)] += centres[:, None]
        *parts, regressors = np.split(values, [rows * (k + 1) for k in range(len(means))])
        blocks = [Block(0, part[0], part[1:], 0 * weights, self.n * weights) for part in parts]
        yield Stretch(blocks[0], blocks[-1], regressors)

    def products(self, lags: range) -> Array:
        inputs = self._inputs(lags, self.channels * lags.stop + self._responses.impulse.shape[1])
        products = np.zeros((len(inputs) + 2,) * 2)
        products[0, 0], products[1:-1, 1:-1] = 1, inputs.dot(inputs.T)
        return self.n * products

    def scale(self) -> float:
        impulse, mean = self._responses
        return _typical_mean(self, mean[0] + np.linalg.norm(impulse[0]) * np.linspace(-3, 3, 24))

    def _inputs(self, lags: range, length: int) -> Array:
        """The impulse response of each input at each lag."""
        inputs = [Noise(law).impulse_response(length // self.channels) for law in each(self.law)]
        return at_lags(inputs, lags)[:, :length]


SampleSource = Measured | Stationary


def _typical_mean(samples: SampleSource, m: Array) -> float:
    return float(np.median(np.abs(moments_of(samples.system).mean(m, *samples.theta)[0])))
