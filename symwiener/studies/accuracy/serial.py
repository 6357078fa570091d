"""The covariance of a sum of scores whose mean is zero, under noise of a known colour."""

from collections.abc import Iterable

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import impulse_response
from symwiener.numeric.sandwich import bartlett, invert
from symwiener.system.simulation import Source

_TAIL = 0.03  # of an impulse response, which lies beyond its reach
_GROUPS = 8  # of samples in one reach: finer sums would add only work


def reach_of(noise: Source) -> int:
    """The lag within which the noise has most of its correlation."""
    response = impulse_response(noise.numerator, noise.denominator, noise.warm_up + 1)
    total = np.abs(response).cumsum()
    return int(total.searchsorted((1 - _TAIL) * total[-1]))


def serial_meat(runs: Iterable[Iterable[Array]], reach: int) -> tuple[Array, Array]:
    """The covariance for one run, and the part of it from each sample alone.

    A run gives its scores a block at a time. The window is flat up to the reach and falls to zero
    at twice that, which is Bartlett's window with its bias extrapolated away.
    """
    group = reach // _GROUPS or 1
    width, totals, count = reach // group + 1, np.zeros(()), 0
    for run in runs:
        sums, squares = [], np.zeros(())
        for scores in run:
            sums.append(np.add.reduceat(scores, np.arange(0, scores.shape[1], group), 1))
            squares = squares + scores.dot(scores.T)
        running = np.pad(np.hstack(sums), ((0, 0), (2 * width, 2 * width))).cumsum(1)
        totals = np.add(totals, [bartlett(running, width), bartlett(running, 2 * width), squares])
        count += 1
    narrow, wide, squares = totals / count
    rise = wide - narrow
    # The last term is of second order, and keeps every variance positive.
    return wide + rise + rise @ invert(narrow).matrix @ rise, squares
