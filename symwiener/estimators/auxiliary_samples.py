"""The samples that an auxiliary model is fitted to: measured, or standing in for a law."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, reduce
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.estimators.problem import Block, Problem
from symwiener.estimators.response import law_filter, responses
from symwiener.estimators.system import System
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import delayed, impulse_response
from symwiener.numeric.input_average import input_points

MAX_KEPT = 2**23  # numbers; any more are computed again at every pass, and memory stays flat
MAX_SIGNALS = 160

Item = TypeVar("Item")
Passes = Callable[[], Iterable[Item]]


class Stretch(NamedTuple):
    block: Block  # at the first estimate, or the truth
    moved: Block  # at the auxiliary model's own parameters
    regressors: Array  # a one, then the centred input at each lag


class Samples(Protocol):
    system: System
    theta: Array
    n: int

    def __call__(self, lags: range, moved: Array | None = None) -> Iterator[Stretch]: ...


class Measured:
    """A record. With the `mean` of a law, it leaves out the samples whose past is unknown."""

    def __init__(self, problem: Problem, point: Array, mean: float | None = None) -> None:
        self.problem, self.point, self.mean = problem, point, mean
        self.system, self.theta, self.n = problem.system, point[: problem.system.size], problem.n

    def blocks(self, theta: Array) -> Iterator[Block]:
        """At θ, with the initial states held where they were first estimated."""
        return self.problem.blocks(np.concatenate((theta, self.point[len(theta) :])))

    def __call__(self, lags: range, moved: Array | None = None) -> Iterator[Stretch]:
        problem, history = self.problem, lags.stop - 1
        inputs = [u for u, _ in problem.record.experiments]
        centre = self.mean
        if centre is None:
            centre = sum(float(np.add.reduce(u)) for u in inputs) / problem.record.length
        others = None if moved is None else self.blocks(moved)
        for span, block in zip(problem.spans, self.blocks(self.theta), strict=True):
            unknown = max(history - span.start, 0)
            window = np.zeros(history + span.stop - span.start)
            window[unknown:] = inputs[span.experiment][span.start + unknown - history : span.stop]
            window[unknown:] -= centre
            regressors = np.ones((1 + len(lags), span.stop - span.start))
            regressors[1:] = delayed(window, history)[lags.start :]
            if self.mean is not None:
                regressors[:, :unknown] = 0
            yield Stretch(block, next(others) if others else block, regressors[:, span.keep])


class Stationary:
    """Weighted points that stand for n samples of an input drawn from a law."""

    def __init__(self, system: System, theta: Array, law: Law, n: int) -> None:
        self.system, self.theta, self.law, self.n = system, theta, law, n

    def __call__(self, lags: range, moved: Array | None = None) -> Iterator[Stretch]:
        points = [self.theta] if moved is None else [self.theta, moved]
        rows = 1 + self.system.size
        if len(points) * rows + len(lags) > MAX_SIGNALS:
            raise SymwienerError(
                f"{self.system.size} parameters and {len(lags)} lags are past the limit of "
                f"{MAX_SIGNALS} signals to average over a law. Give the input as a sequence."
            )
        impulses, means = zip(*(responses(self.system, p, self.law) for p in points), strict=True)
        length = lags.stop + max(impulse.shape[1] for impulse in impulses)
        u = np.pad(impulse_response(*law_filter(self.law), length), (lags.stop, 0))
        padded = [np.pad(one, [(0, 0), (0, length - one.shape[1])]) for one in impulses]
        signals = np.vstack((*padded, delayed(u, lags.stop)[lags.start : lags.stop]))
        values, weights = input_points(signals, self.law.name)
        parts = [values[k * rows : (k + 1) * rows] + mean[:, None] for k, mean in enumerate(means)]
        blocks = [Block(0, part[0], part[1:], 0 * weights, self.n * weights) for part in parts]
        regressors = np.vstack((np.ones_like(weights), values[len(points) * rows :]))
        yield Stretch(blocks[0], blocks[-1], regressors)


def total(parts: Iterable[Array]) -> Array:
    return reduce(np.add, parts)


def passes(make: Passes[Item], size: int) -> Passes[Item]:
    """`make`, or its items kept for the next pass if they hold only `size` numbers."""
    return make if size > MAX_KEPT else cache(lambda: list(make()))
