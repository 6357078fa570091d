"""The horizontal axis of a record: seconds if they are known, samples, or experiments."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symwiener.display.axes import GUIDE
from symwiener.system.inputs import Clock
from symwiener.system.record import Record


def has_seconds(clock: Clock) -> bool:
    return clock.dt is not None or clock.stamps is not None


def time_label(record: Record) -> str:
    if len(record.experiments) > 1:
        return "experiment"
    return "time (s)" if has_seconds(record.clock) else "sample"


def positions(record: Record, samples: np.ndarray) -> np.ndarray:
    """On that axis, for samples that are counted with the experiments end to end."""
    is_timed = len(record.experiments) == 1 and has_seconds(record.clock)
    return record.clock.times[samples] if is_timed else samples


def mark_experiments(axes: Any, lengths: Sequence[int], numbers: Sequence[int]) -> None:
    ends, step = np.cumsum(lengths) - 0.5, 1 + (len(lengths) - 1) // 10
    for end in ends[step - 1 : -1 : step]:
        axes.axvline(end, **GUIDE)
    axes.set_xticks((ends - np.divide(lengths, 2))[::step], [n + 1 for n in numbers[::step]])
    axes.tick_params(axis="x", length=0)
