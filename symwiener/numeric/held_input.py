"""The exact response of 1/A(s) to an input that is held between even or uneven time stamps."""

import math

import numpy as np

from symwiener.numeric.arrays import Array

_BASE = 1 / 8  # the shortest step of the ladder, times a bound on the poles
_LEVELS = 62  # bits in the count of those steps


class HeldResponse:
    """sʲu/A for j below the order of A, and then u itself, all `delay` seconds ago.

    A is monic, in rising powers. Each row of `inputs` is a signal that was zero before `times[0]`.
    A step is a sum of powers of two, whose matrix exponentials are a ladder, and a rest that is
    short enough for Taylor's series. So stiff, repeated and zero poles are all alike.
    """

    def __init__(self, denominator: Array, inputs: Array, times: Array, delay: float) -> None:
        self._a, self._delay = np.ascontiguousarray(denominator[:-1]), float(delay)
        self._inputs, self._times = np.ascontiguousarray(inputs), np.ascontiguousarray(times)
        size, span = len(denominator), float(times[-1] - times[0]) if len(times) else 0.0
        # Fujiwara's bound on the size of a root.
        roots = (abs(c) ** (1 / (size - 1 - k)) for k, c in enumerate(self._a.tolist()))
        self._radius = 2 * max(roots, default=0.0)
        longest = 2 * span or 1.0
        self._base = 2.0 ** (math.frexp(_BASE / max(self._radius, _BASE / longest))[1] - 1)
        levels = min(max(math.frexp(span / self._base)[1], 1), _LEVELS)
        self._ladder, self._work = np.empty((levels, size, size)), np.empty((2, size))
        self.state = np.zeros((len(inputs), size))
        self._places = np.zeros(2, np.intp)  # the next sample to give, and the stamp of the state

    def advance(self, count: int) -> Array:
        """The next samples, as (signals, order + 1, samples)."""
        from symwiener.numeric.held_kernel import respond

        result = np.empty((*self.state.shape, min(count, len(self._times) - self._places[0])))
        if not math.isfinite(self._a.sum() + self._delay):
            self._places[0] += result.shape[-1]
            return np.full_like(result, np.nan)
        settings = self._a, self._radius, self._base, self._ladder, self._work
        respond(*settings, self._inputs, self._times, self._delay, self.state, self._places, result)
        return result
