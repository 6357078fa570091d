"""The mean of y by simulation, in which every θ sees the same draws: common random numbers."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from symwiener.criteria.indirect.passes import MAX_KEPT
from symwiener.criteria.indirect.samples import Measured
from symwiener.forms.compile import Compiled, compile_function
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import apply_filter, settling_time
from symwiener.numeric.laws import UNIT_LAWS
from symwiener.system.block import Block
from symwiener.system.compiled import System

_DRAWS = 2**17  # at a time


class SimulatedMean:
    """The average of S outputs. That of their e is drawn at once, with 1/S of its variance."""

    def __init__(self, samples: Measured, simulations: int, rng: Any) -> None:
        self._system, self._simulations = samples.system, simulations
        self._laws = samples.system.model.v, samples.system.model.e
        # A stream of its own, in case the data were simulated from the same seed.
        self._seed = int(np.random.default_rng(rng).integers(2**62))
        self._kept: dict[int, list[Array]] = {}
        self._keeps = (simulations + 1) * samples.n <= MAX_KEPT

    def __call__(self, theta: Array, block: Block) -> Array:
        count, point, draws = self._simulations, theta.tolist(), self._draws(block)
        v, e = ([part(*point) for part in law] for law in _settings(self._system))
        total = count**0.5 * _shaped(next(draws), *e[1:])[0] + count * e[0][0]
        centre = block.m + v[0][0]
        for white in draws:
            z = _shaped(white, *v[1:])
            z += centre
            total += np.add.reduce(self._system.sensor(z, *point)[0])
        return total / count

    def _draws(self, block: Block) -> Iterator[Array]:
        """A row of unit white noise for e, and then those for v, a batch at a time."""
        if block.number in self._kept:
            return iter(self._kept[block.number])
        rng, length = np.random.default_rng((self._seed, block.number)), len(block.m)
        (v, e), count, size = self._laws, self._simulations, _DRAWS // length
        batches = [(e, 1), *((v, min(size, count - done)) for done in range(0, count, size))]
        draws = (UNIT_LAWS[law.name].draw(rng, (rows, length)) for law, rows in batches)
        return iter(self._kept.setdefault(block.number, list(draws))) if self._keeps else draws


def _shaped(white: Array, numerator: Sequence[float], denominator: Sequence[float]) -> Array:
    if len(numerator) + len(denominator) == 2:
        return numerator[0] * white
    # One long record, whose own end is its past.
    b, a = np.array(numerator, float), np.array(denominator, float)
    past = len(b) + settling_time(a, 1e-4)
    return apply_filter(b, a, np.pad(white.ravel(), (past, 0), "wrap"))[past:].reshape(white.shape)


@lru_cache(maxsize=256)
def _settings(system: System) -> list[list[Compiled]]:
    """For v and for e: the mean, and the filter from unit white noise."""
    parts = [
        ((law.mean,), tuple(law.std * b for b in law.transfer.numerator), law.transfer.denominator)
        for law in (system.model.v, system.model.e)
    ]
    return [[compile_function(system.symbols, part) for part in law] for law in parts]
