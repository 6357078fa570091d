"""Fitting about the operating point, when an unknown offset can take up the mean of u.

In raw units the offset must cancel G(1)·mean(u) to many digits. That leaves the solver a narrow,
curved valley, which is not there once the mean has been taken out of u.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from symwiener.criteria.criterion import Options
from symwiener.fitting.space import Space
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import mapped
from symwiener.system.compiled import System
from symwiener.system.record import Experiment, Record
from symwiener.system.response import steady_gain


@dataclass(frozen=True)
class Centring:
    system: System
    index: int  # of the offset
    level: float  # taken out of u

    @classmethod
    def of(cls, space: Space, record: Record) -> "Centring | None":
        system = space.system
        if not system.has_offset or not system.model.offset.is_Symbol:
            return None
        index = system.symbols.index(system.model.offset)
        is_bounded = space.bounds and np.isfinite([side[index] for side in space.bounds]).any()
        if is_bounded or index in system.static + system.indices_in([system.model.dynamics]):
            return None
        u = record.joined().u
        # A round level is the same from one record to the next, and zero for a centred input.
        grain = 2.0 ** math.frexp(u.std())[1]
        level = round(u.mean() / grain) * grain
        return cls(system, index, level) if level else None

    def record(self, record: Record) -> Record:
        return Record(tuple(Experiment(u - self.level, y) for u, y in record.experiments))

    def options(self, options: Options) -> Options:
        if (law := options.input) is None:
            return options
        return replace(options, input=type(law)(law.var, law.mean - self.level, law.filter))

    def given(self, given: dict[int, float]) -> dict[int, float]:
        """A starting offset means nothing without the dynamics that go with it."""
        if not given.keys() >= set(self.system.dynamic):
            return {index: value for index, value in given.items() if index != self.index}
        theta = np.array([given.get(index, 1.0) for index in range(self.system.size)])
        shift = self.level * steady_gain(self.system, theta)[0]
        return given | {self.index: given[self.index] + shift}

    def undo(self, point: Array, cov: Array) -> tuple[Array, Array]:
        shift = self.level * steady_gain(self.system, point[: self.system.size])
        point, jacobian = point.copy(), np.eye(self.system.size)
        point[self.index] -= shift[0]
        jacobian[self.index] -= shift[1:]
        return point, mapped(jacobian, cov)
