"""m: the sum of the paths, an offset, and what is left of the time before the record."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce

import numpy as np
import sympy as sp

from symwiener.model.continuous import is_in_s
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import checked_decay_time, dual_product
from symwiener.system.dynamics.coefficients import Coefficients
from symwiener.system.dynamics.continuous import ContinuousPath
from symwiener.system.dynamics.discrete import DiscretePath
from symwiener.system.dynamics.path import BLOCK, CompiledPath
from symwiener.system.inputs import Clock, Input, Stack


class Dynamics:
    """m = Σ G h(u) + offset.

    Each input is constant at some level before its experiment. If it was not, m is arbitrary while
    that past is in transit through the numerators, and then differs by a free response. The *state*
    sets that response: first the level of each of the `integrators`, and then the modes of each
    path whose poles no earlier path has.
    """

    def __init__(self, model: Wiener, symbols: Sequence[sp.Symbol]) -> None:
        self._model, self._symbols = model, symbols
        self.paths: list[CompiledPath] = [
            (ContinuousPath if is_in_s(path.dynamics) else DiscretePath)(path, symbols)
            for path in model.paths
        ]
        self.integrators = self.order = max(path.integrators for path in self.paths)
        self._states: dict[CompiledPath, slice] = {}
        for path in self.paths:
            if path.order and all(path.feedback != other.feedback for other in self._states):
                self._states[path] = slice(self.order, self.order + path.order)
                self.order += path.order
        self.in_transit = max(path.in_transit for path in self.paths)  # besides any dead time
        self.has_dead_time = any(path.delay != 0 for path in self.paths)
        self.has_memory = bool(self.order or self.in_transit or self.has_dead_time)
        self.most_poles = max(path.order for path in self.paths)
        self.taps = tuple(tap for path in self.paths for tap in path.taps)
        self.feedback = tuple(a for path in self.paths for a in path.feedback)
        self.offset_dual = Coefficients(symbols, (model.offset,))

    @property
    def plain(self) -> DiscretePath:
        """The one path of a model that has no extensions."""
        self._model.require_plain("this")
        assert isinstance(self.paths[0], DiscretePath)
        return self.paths[0]

    @cached_property
    def coefficients(self) -> Coefficients:
        """All that m depends on: the taps, the feedback, any delays and settings, the offset."""
        delays = [path.delay for path in self.paths if path.delay != 0]
        settings = [self._symbols[k] for path in self.paths for k in path.settings]
        parts = (*self.taps, *self.feedback, *delays, *settings, self._model.offset)
        return Coefficients(self._symbols, parts)

    def offset(self, theta: Array) -> float:
        return self.offset_dual(theta).item(0)

    def gains(self, theta: Array) -> Array:
        """The dual static gain of each path's stable filter, a column for each."""
        return np.transpose([path.gain(theta) for path in self.paths])

    def is_stable(self, theta: Array) -> bool:
        return all(path.is_stable(theta) for path in self._states)

    def pole_radius(self, theta: Array, step: float = 1.0) -> float:
        """That of the slowest pole that is no integrator."""
        return max((path.pole_radius(theta, step) for path in self._states), default=0.0)

    def dead_time(self, theta: Array) -> float:
        """The longest, in seconds."""
        return max(path.coefficients(theta).item(0, -1) for path in self.paths)

    def reach(self, theta: Array, step: float = 1.0) -> tuple[int, int]:
        """The first and the last lag of any numerator, in samples."""
        firsts, lasts = zip(*(path.reach(theta, step) for path in self.paths), strict=True)
        return min(firsts), max(lasts)

    def settling_time(self, theta: Array, step: float = 1.0, level: float = 1e-9) -> int:
        radius = self.pole_radius(theta, step)
        return self.reach(theta, step)[1] + checked_decay_time(radius, self.most_poles, level)

    def free_poles(self, theta: Array, step: float, order: int) -> Array:
        """The dual denominator in q⁻¹ of the free response of the first `order` states."""
        one = np.eye(1 + len(theta), 1)
        factors = [np.hstack((one, -one))] * self.integrators
        if order > self.integrators:
            factors += [path.sampled_poles(theta, step) for path in self._states]
        return reduce(dual_product, factors, one)

    def response(self, theta: Array, u: Input, level: Array | float = 0.0) -> Array:
        """m, from the steady state at inputs of this `level`."""
        stack = Stack.of([u], [level + np.zeros(len(self.paths))])
        return np.concatenate([block[0, 0] for block in self.blocks(theta, stack, gradient=False)])

    def blocks(
        self,
        theta: Array,
        stack: Stack,
        states: Array | None = None,
        start: int = 0,
        *,
        gradient: bool = True,
    ) -> Iterator[Array]:
        """m and its gradient as (experiments, rows, samples), BLOCK samples at a time.

        The `states`, a row for each experiment, are those at the sample `start`. They may be only
        the levels of the integrators.
        """
        (values, levels, clock), offset = stack, self.offset_dual(theta)[: None if gradient else 1]
        own = {} if states is None else self._slices(states.shape[1])
        parts = [
            path.blocks(
                theta,
                u,
                level,
                clock,
                states[:, own[path]] if states is not None and path in own else None,
                start,
                gradient,
            )
            for path, u, level in zip(self.paths, values, levels, strict=True)
        ]
        for number, first in enumerate(range(0, clock.length, BLOCK)):
            total = np.empty((values.shape[1], len(offset), min(BLOCK, clock.length - first)))
            total[:] = offset
            for path, part in zip(self.paths, parts, strict=True):
                total[:, path.rows if gradient else slice(1)] += next(part)
            if states is not None and self.integrators:
                total[:, 0] += states[:, : self.integrators] @ self._trends(clock, number)
            yield total

    def modes(self, theta: Array, clock: Clock, start: int, order: int) -> Array:
        """∂m/∂state for the first `order` states, until they have faded."""
        parts = [path.modes(theta, clock, start) for path in self._slices(order)]
        if self.integrators:
            blocks = range(-(-clock.length // BLOCK))
            parts.insert(0, np.hstack([self._trends(clock, number) for number in blocks]))
        if len(parts) == 1:
            return parts[0]
        length = max(part.shape[1] for part in parts)
        return np.vstack([np.pad(part, ((0, 0), (0, length - part.shape[1]))) for part in parts])

    def _slices(self, order: int) -> dict[CompiledPath, slice]:
        return self._states if order > self.integrators else {}

    def _trends(self, clock: Clock, block: int) -> Array:
        """Powers of the time over one block, as a share of the whole."""
        path = max(self.paths, key=lambda path: path.integrators)
        whole = path.elapsed(clock, (clock.length - 1) // BLOCK)[-1] or 1.0
        return (path.elapsed(clock, block) / whole) ** np.arange(self.integrators)[:, None]
