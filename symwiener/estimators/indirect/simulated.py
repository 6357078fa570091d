"""The mean of y by simulation, in which every θ sees the same draws: common random numbers."""

from functools import lru_cache
from typing import Any

import numpy as np

from symwiener.compile import compile_function
from symwiener.estimators.block import Block
from symwiener.estimators.indirect.samples import MAX_KEPT, Measured
from symwiener.estimators.system import Compiled, System
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import apply_filter, settling_time
from symwiener.numeric.laws import UNIT_LAWS

_DRAWS = 2**17  # at a time


class SimulatedMean:
    """The average of S outputs. That of their e is drawn at once, with 1/S of its variance."""

    def __init__(self, samples: Measured, simulations: int, rng: Any) -> None:
        self._system, self._simulations = samples.system, simulations
        self._laws = samples.system.model.v, samples.system.model.e
        # A stream of its own, in case the data were simulated from the same seed.
        self._seed = int(np.random.default_rng(rng).integers(2**62))
        self._kept: dict[tuple[int, ...], Array] = {}
        self._keeps = (simulations + 1) * samples.n <= MAX_KEPT

    def __call__(self, theta: Array, block: Block) -> Array:
        count, size = self._simulations, max(_DRAWS // len(block.m), 1)
        level, e = self._noise(1, theta, block, 0, 1)
        total = count * level + count**0.5 * e[0]
        for batch in range(0, count, size):
            level, z = self._noise(0, theta, block, batch, min(size, count - batch))
            z += block.m + level
            total += np.add.reduce(np.broadcast_to(self._system.sensor(z, *theta)[0], z.shape))
        return total / count

    def _noise(
        self, which: int, theta: Array, block: Block, batch: int, count: int
    ) -> tuple[float, Array]:
        """The mean of v or e, and `count` rows of the rest."""
        law, key = self._laws[which], (self._seed, which, block.number, batch)
        if (white := self._kept.get(key)) is None:
            white = UNIT_LAWS[law.name].draw(np.random.default_rng(key), (count, len(block.m)))
            if self._keeps:
                self._kept[key] = white
        (std, level), numerator, denominator = (
            part(*theta) for part in _settings(self._system, law)
        )
        if len(numerator) + len(denominator) == 2:
            return level, std * numerator[0] * white
        # One long record, whose own end is its past.
        b, a = np.array(numerator, float), np.array(denominator, float)
        past = len(b) + settling_time(a, 1e-4)
        coloured = apply_filter(std * b, a, np.pad(white.ravel(), (past, 0), "wrap"))
        return level, coloured[past:].reshape(white.shape)


@lru_cache(maxsize=256)
def _settings(system: System, law: Law) -> list[Compiled]:
    parts = (law.std, law.mean), law.transfer.numerator, law.transfer.denominator
    return [compile_function(system.symbols, part) for part in parts]
