"""What time stamps say about the sampling: the step, the dropped rows and the restarts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symwiener.numeric.arrays import Array, Mask

JITTER = 1 / 3  # of a step: any more, and one step could not be told from none or from two
STRAY_SHARE = 0.1  # of the steps may be off by more than that, as when a computer is busy
LONGEST_HOLD = 100  # samples, which keeps the memory in proportion to the file
HIDDEN_PULSE_RISK = 0.05
SAME_STEP = 0.05  # between experiments, whose mean steps differ a little by jitter
SHORTEST_RATE = 4  # equal long steps that follow another: dropped rows seldom give so many
PAUSE = 10  # times the longest step that an uneven log keeps up; random steps hardly ever reach it


class Sampling(NamedTuple):
    """Each array has an entry for every step from one row to the next."""

    dt: float | None  # None if the steps are uneven
    absent: NDArray[np.int64]  # the number of dropped rows
    is_stray: Mask  # no whole number of samples, or at another rate


def is_newest_first(t: Array) -> bool:
    steps = np.diff(t)
    return bool(np.sum(steps < 0) > np.sum(steps > 0))


def sampling_of(t: Array, restarts: Mask) -> Sampling:
    """Time must move on in some step that is no restart."""
    steps = np.diff(t)
    usual = np.quantile(steps[~restarts & (steps > 0)], 0.5, method="lower")
    ratios = np.where(restarts, 1, np.minimum(steps / usual, 1e15))
    # A stamp taken late makes one step long and the next as much too short.
    is_late = (ratios[1:] < 1 - JITTER) & (ratios[1:] > 0) & _is_near(ratios[:-1] + ratios[1:], 2)
    is_paired = np.r_[is_late, False] | np.r_[False, is_late]
    is_single = ~restarts & (_is_near(ratios, 1) | is_paired)
    dt = steps[is_single].mean()
    ratios = np.where(restarts, 1, ratios * (usual / dt))
    counts = np.where(is_paired, 1, np.rint(ratios)).astype(np.int64)
    is_stray = ~_is_near(ratios, np.maximum(counts, 1))
    # A long pause says nothing about the steps around it.
    if np.mean(is_stray & (counts <= 2)) > STRAY_SHARE:
        if rounded := _step_behind_rounding(t, restarts):
            return Sampling(rounded, np.zeros_like(counts), np.zeros_like(is_stray))
        return _uneven(steps, restarts, is_stray)
    if _has_slower_rate(ratios, counts > 1):
        return _uneven(steps, restarts, is_stray | (counts > 1))
    if not counts.all():
        return Sampling(None, np.maximum(counts - 1, 0), is_stray)
    return Sampling(_tidy(dt), counts - 1, is_stray & (counts > 1))


@np.errstate(all="ignore")  # stamps may be as far apart as floats go
def common_step(runs: Sequence[Array]) -> float | None:
    """The even step of all these stamps. They are judged together, as the rows of a file are."""
    if not (runs := [run for run in runs if len(run) > 1]):
        return None
    t, sizes = np.concatenate(runs), np.array([len(run) for run in runs])
    restarts = np.zeros(len(t) - 1, bool)
    restarts[np.cumsum(sizes)[:-1] - 1] = True
    if (found := sampling_of(t, restarts)).absent.any():
        return None
    # Jitter moves the ends of a run, and so the mean step of a short one.
    spans = np.array([run[-1] - run[0] for run in runs])
    slack = np.ptp(np.diff(t)[~restarts]) + JITTER * (found.dt or 0)
    lows, highs = (spans - slack) / (sizes - 1), (spans + slack) / (sizes - 1)
    return found.dt if lows.max() <= (1 + SAME_STEP) * highs.min() else None


def is_same_step(*steps: float) -> bool:
    return max(steps) <= (1 + SAME_STEP) * min(steps)


def can_hold(u: Array, sampling: Sampling) -> Mask:
    """The gaps across which the inputs, a row for each, can be taken as unchanged."""
    is_same = (u[:, 1:] == u[:, :-1]).all(axis=0)
    held = is_same & ~sampling.is_stray & (sampling.absent > 0) & (sampling.absent <= LONGEST_HOLD)
    changes = np.r_[0, np.cumsum(~is_same)]
    for absent in np.unique(sampling.absent[held]):
        # A fast binary input is the same on both sides of many a gap in which it has moved.
        span = absent + 1
        returns = (u[:, span:] == u[:, :-span]).all(axis=0)
        pulses = returns & (changes[span:] > changes[:-span])
        if pulses.sum() > HIDDEN_PULSE_RISK * returns.sum():
            held &= sampling.absent != absent
    return held


def _is_near(ratios: Array, counts: NDArray[np.int64] | int) -> Mask:
    return abs(ratios - counts) <= JITTER


def _has_slower_rate(ratios: Array, is_long: Mask) -> bool:
    """Whether most long steps repeat the one before. Of dropped rows, at most a quarter would."""
    at = np.flatnonzero(is_long[1:] & is_long[:-1])
    repeats = np.count_nonzero(_is_near(ratios[at + 1] / ratios[at], 1))
    return bool(repeats >= SHORTEST_RATE and 2 * repeats > np.count_nonzero(is_long))


def _uneven(steps: Array, restarts: Mask, is_stray: Mask) -> Sampling:
    """Such a log has no rows to drop, but it may have been paused."""
    moves = steps[~restarts & (steps > 0)]
    slowest = np.minimum(moves[1:], moves[:-1]).max(initial=moves.min())
    is_pause = ~restarts & (steps > PAUSE * slowest)
    absent = np.where(is_pause, np.fmin(steps / slowest, 1e15), 0).astype(np.int64)
    return Sampling(None, absent, is_stray & ~is_pause)


def _step_behind_rounding(t: Array, restarts: Mask) -> float | None:
    """The even step whose stamps, if written with too few digits, would be these."""
    steps = np.diff(t)[~restarts]
    tick = np.ptp(steps)
    ticks = steps / tick
    if abs(ticks - np.rint(ticks)).max() > 0.01:
        return None
    slopes = []
    for run in np.split(t, np.flatnonzero(restarts) + 1):
        if len(moved := np.flatnonzero(np.diff(run)) + 1) > 1:
            slopes.append(np.polyfit(moved, run[moved] - run[0], 1)[0])
            if np.ptp(run - slopes[-1] * np.arange(len(run))) > (1 + JITTER) * tick:
                return None
    return _tidy(np.mean(slopes)) if slopes else None


def _tidy(dt: float) -> float:
    """0.1, and not 0.09999999999999998."""
    return float(f"{dt:.9g}")
