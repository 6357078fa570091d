"""The samples that an auxiliary model is fitted to: measured, or standing in for a law."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from symwiener.criteria.indirect.passes import passes
from symwiener.errors import SymwienerError
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array, total
from symwiener.numeric.filtering import delayed, impulse_response
from symwiener.numeric.input_average import InputAverage
from symwiener.numeric.lagged_products import STRETCH, regression_products
from symwiener.system.block import Block
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of
from symwiener.system.problem import Problem
from symwiener.system.response import law_filter, responses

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
        self._first = passes(
            lambda: problem.pieces(point), problem.n * (len(self.theta) + problem.system.order)
        )
        sums = (float(np.add.reduce(u)) for u, _ in problem.record.experiments)
        self._centre = sum(sums) / problem.record.length if mean is None else mean

    def blocks(self, theta: Array) -> Iterable[Block]:
        """At θ, with the initial states held where they were first estimated."""
        if theta.tobytes() == self.theta.tobytes():
            return self._first()
        return self.problem.pieces(np.concatenate((theta, self.point[len(theta) :])))

    def __call__(self, lags: range, moved: Array | None = None) -> Iterator[Stretch]:
        others = None if moved is None else iter(self.blocks(moved))
        for block, regressors in zip(self._first(), self._regressors(lags), strict=True):
            yield Stretch(block, next(others) if others else block, regressors)

    def products(self, lags: range) -> Array:
        """XᵀX for the regressors and then y."""
        problem, parts = self.problem, []
        first = problem.skipped if self.mean is None else max(problem.skipped, lags.stop - 1)
        for u, outputs in problem.record.experiments:
            for start in range(first, len(u), STRETCH):
                y = outputs[start : start + STRETCH]
                gaps = np.isnan(y if problem.record.missing else y[:0]).nonzero()[0]
                parts.append(regression_products(self._window(u, start, len(y), lags), y, gaps))
        return total(parts) if parts else np.zeros((len(lags) + 2,) * 2)

    def scale(self) -> float:
        """That of y."""
        return self.problem.output_scale or _typical_mean(self, next(iter(self._first())).m)

    def _regressors(self, lags: range) -> Iterator[Array]:
        for span in self.problem.spans:
            u, count = self.problem.record.experiments[span.experiment].u, span.stop - span.start
            regressors = np.empty((1 + len(lags), count))
            regressors[0] = 1
            if lags:
                regressors[1:] = delayed(self._window(u, span.start, count, lags), len(lags) - 1)
            if self.mean is not None:
                regressors[:, : max(lags.stop - 1 - span.start, 0)] = 0
            yield regressors[:, span.keep]

    def _window(self, u: Array, start: int, count: int, lags: range) -> Array:
        """The centred input that `count` samples from `start` see at these lags, or else zero."""
        first, stop = start - (lags.stop - 1), max(start + count - lags.start, 0)
        known = u[max(first, 0) : stop]
        known = known - self._centre if self._centre else known
        if first >= 0:
            return known
        return np.concatenate((np.zeros(count + len(lags) - 1 - len(known)), known))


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
        u = np.concatenate((np.zeros(lags.stop), impulse_response(*law_filter(self.law), length)))
        return delayed(u, lags.stop)[lags.start : lags.stop].copy()


Samples = Measured | Stationary


def _typical_mean(samples: Samples, m: Array) -> float:
    return float(np.median(np.abs(moments_of(samples.system).mean(m, *samples.theta)[0])))
