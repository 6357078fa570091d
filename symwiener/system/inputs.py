"""The inputs of an experiment, and when they were sampled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array

_HELD = 0.02  # a typical move of a held input, beside its largest


@dataclass(frozen=True, eq=False)
class Clock:
    """`dt` is the step in seconds, if it is known and even but for jitter."""

    length: int
    dt: float | None = None
    stamps: Array | None = None  # in seconds from the first, for dynamics in s

    @cached_property
    def step(self) -> float:
        """A typical one, or 1 where time counts samples."""
        if self.dt or self.stamps is None or not (steps := np.diff(self.stamps)).any():
            return self.dt or 1.0
        return float(np.median(steps[steps > 0]))

    @cached_property
    def times(self) -> Array:
        return (
            np.arange(self.length, dtype=float) * self.step if self.stamps is None else self.stamps
        )

    def __getitem__(self, part: slice) -> "Clock":
        stamps = None if self.stamps is None else self.stamps[part] - self.stamps[part][:1]
        return Clock(len(range(self.length)[part]), self.dt, stamps)

    def after(self, samples: int) -> "Clock":
        """With this many typical steps before it."""
        if self.stamps is None:
            return Clock(samples + self.length, self.dt)
        stamps = np.r_[self.step * np.arange(samples), self.step * samples + self.stamps]
        return Clock(len(stamps), self.dt, stamps)


@dataclass(frozen=True, eq=False)
class Input:
    values: Array  # a row for each input
    clock: Clock

    @classmethod
    def of(cls, values: Array, dt: float | None = None) -> "Input":
        return cls(np.atleast_2d(values), Clock(values.shape[-1], dt))

    def __len__(self) -> int:
        return self.clock.length

    def __getitem__(self, part: slice) -> "Input":
        return Input(self.values[:, part], self.clock[part])

    @property
    def first(self) -> Array:
        return self.values[:, 0]

    @property
    def mean(self) -> Array:
        return self.values.mean(1)

    @property
    def is_held(self) -> bool:
        """Whether each input mostly stands still between steps."""
        moves = np.abs(np.diff(self.values, prepend=self.values[:, :1]))
        return bool((np.median(moves, 1) <= _HELD * moves.max(1)).all())


class Stack(NamedTuple):
    """Experiments that share a clock, padded to the longest."""

    values: Array  # (inputs, experiments, samples)
    levels: Array  # (inputs, experiments), before each experiment
    clock: Clock

    @classmethod
    def of(cls, inputs: Sequence[Input], levels: Sequence[Array]) -> "Stack":
        longest = max(inputs, key=len)
        values = longest.values[:, None]
        if len(inputs) > 1:
            values = np.empty((len(values), len(inputs), len(longest)))
            for number, u in enumerate(inputs):
                values[:, number], values[:, number, : len(u)] = u.values[:, -1:], u.values
        return cls(values, np.array(levels).T, longest.clock)
