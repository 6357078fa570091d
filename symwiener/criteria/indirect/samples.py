"""The samples that an auxiliary model is fitted to: measured, or standing in for a law."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from symwiener.criteria.indirect.passes import passes
from symwiener.errors import SymwienerError
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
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
    regressors: Array  # a one, then the centred input at each lag


class Measured:
    """A record. With the `mean` of a law, it leaves out the samples whose past is unknown."""

    def __init__(self, problem: Problem, point: Array, mean: float | None = None) -> None:
        self.problem, self.point, self.mean = problem, point, mean
        self.system, self.theta, self.n = problem.system, point[: problem.system.size], problem.n
        self._first = passes(lambda: problem.blocks(point), problem.n * (1 + len(self.theta)))
        self._centre = problem.record.joined.u.mean() if mean is None else mean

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
        products = np.zeros((len(lags) + 2,) * 2)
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
        inputs = [u.values[0] for u, _ in self.problem.record.experiments[window.experiments]]
        first = window.start - history
        padded = np.zeros((len(inputs), window.stop - first))
        for row, u in zip(padded, inputs, strict=True):
            known = u[max(first, 0) : window.stop]
            row[max(-first, 0) :][: len(known)] = known - self._centre
        regressors = np.ones((1 + len(lags), len(inputs), window.stop - window.start))
        regressors[1:] = delayed(padded, history)[:, lags.start : lags.stop].swapaxes(0, 1)
        if self.mean is not None:
            regressors[..., : max(-first, 0)] = 0
        return regressors.reshape(1 + len(lags), -1)[:, window.keep]


class Stationary:
    """Weighted points that stand for n samples of an input drawn from a law."""

    def __init__(self, system: System, theta: Array, law: Law, n: int) -> None:
        self.system, self.theta, self.law, self.n = system, theta, law, n
        self._responses = responses(system, theta, law)

    def __call__(self, lags: range, moved: Array | None = None) -> Iterator[Stretch]:
        system, rows = self.system, 1 + self.system.size
        others = [] if moved is None else [responses(system, moved, self.law)]
        impulses, means = zip(self._responses, *others, strict=True)
        if len(means) * rows + len(lags) > MAX_SIGNALS:
            raise SymwienerError(
                f"{system.size} parameters and {len(lags)} lags are past the limit of "
                f"{MAX_SIGNALS} signals to average over a law. Give the input as a sequence."
            )
        length = lags.stop + max(impulse.shape[1] for impulse in impulses)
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
        inputs = self._inputs(lags, lags.stop + self._responses.impulse.shape[1])
        products = np.zeros((len(lags) + 2,) * 2)
        products[0, 0], products[1:-1, 1:-1] = 1, inputs.dot(inputs.T)
        return self.n * products

    def scale(self) -> float:
        impulse, mean = self._responses
        return _typical_mean(self, mean[0] + np.linalg.norm(impulse[0]) * np.linspace(-3, 3, 24))

    def _inputs(self, lags: range, length: int) -> Array:
        """The impulse response of the input at each lag."""
        u = np.concatenate((np.zeros(lags.stop), Noise(self.law).impulse_response(length)))
        return delayed(u, lags.stop)[lags.start : lags.stop].copy()


Samples = Measured | Stationary


def _typical_mean(samples: Samples, m: Array) -> float:
    return float(np.median(np.abs(moments_of(samples.system).mean(m, *samples.theta)[0])))
