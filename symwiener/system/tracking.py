"""What measured outputs say of the outputs to come, and of the hidden signal z."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.batches import slices
from symwiener.numeric.predictor.arguments import Results
from symwiener.numeric.predictor.backward import Belief, smoothed
from symwiener.system.compiled import System
from symwiener.system.dynamics import BLOCK
from symwiener.system.predictor import UNDEFINED, Filter

_AGES = (0.0, *10.0 ** np.arange(1, 9))
_FIRST = 20  # outputs, which choose among those
_REMEMBERED = 512  # samples whose mixtures the kernel hands over at a time


class HiddenSignal(NamedTuple):
    """The mean and the standard deviation of z at each time: lists for several experiments."""

    mean: Any
    std: Any


def forecast(
    system: System,
    theta: Array,
    m: Array,
    y: Array,
    horizon: int,
    probabilities: Sequence[float] = (),
) -> Array:
    """The mean of y(t) given the outputs up to t − horizon, and below it these quantiles."""
    lead, parts, age = min(horizon - 1, len(m)), [], _age(system, theta, m, y)
    # The first times have no outputs behind them.
    for ahead, known, steps in (m[:lead], y[:lead] * np.nan, 1), (m[lead:], y, horizon):
        run = Filter(system, theta, age=age)
        for part in slices(len(ahead), BLOCK) if len(ahead) else ():
            times = np.arange(len(ahead))[part]
            settings = {
                "horizon": steps,
                "ahead": ahead[None, times],
                "probabilities": probabilities,
            }
            found = _checked(run, times, m, known, **settings)
            parts.append(np.vstack((found.mean, found.quantiles)))
    if not np.isfinite(rows := np.hstack(parts)).all():
        raise SymwienerError(UNDEFINED)
    return rows


def hidden_signal(system: System, theta: Array, m: Array, y: Array, *, smooth: bool) -> Array:
    """The mean and the deviation of z(t), given y up to t or, to `smooth`, all of it."""
    run = Filter(system, theta, age=_age(system, theta, m, y))
    beliefs: Any = _beliefs(run, m, y)
    beliefs = smoothed(list(beliefs), run.space) if smooth else beliefs
    mean, variance = np.transpose([(a[0], b[0, 0]) for a, b in map(Belief.moments, beliefs)])
    has_v = run.space.at_e > 0
    return np.array([m + run.level + mean * has_v, np.sqrt(np.maximum(variance, 0)) * has_v])


def _age(system: System, theta: Array, m: Array, y: Array) -> float:
    """How long a drift ran before these samples: the likeliest for the first outputs.

    That makes its start as diffuse as they need. A fixed and vast variance would send v far beyond
    where the sensor was ever seen.
    """
    if not system.drifts or not len(times := np.flatnonzero(~np.isnan(y))[:_FIRST]):
        return 0.0

    def log_likelihood(age: float) -> float:
        found = Filter(system, theta, age=age)(times, times == times[0], m[None, times], y[times])
        return float(np.fmax(found.log_density.sum(), -np.inf))

    return max(_AGES, key=log_likelihood)


def _beliefs(run: Filter, m: Array, y: Array) -> Iterator[Belief]:
    every = np.arange(len(m))
    for part in slices(len(m), _REMEMBERED):
        found = _checked(run, every[part], m, y, remember=True)
        for count, rows, cov in zip(found.counts, found.components, found.covariances, strict=True):
            own = rows[:, :count].copy()
            yield Belief(own[0] / own[0].sum(), own[1:], cov)


def _checked(run: Filter, times: Any, m: Array, y: Array, **settings: Any) -> Results:
    found = run(times, times == 0, m[None, times], y[times], **settings)
    if np.isnan(found.log_density).any():
        raise SymwienerError(UNDEFINED)
    if len(impossible := times[found.log_density[0] == -np.inf]):
        raise SymwienerError(
            f"y[{impossible[0]}] = {y[impossible[0]]:g} is beyond what the model's bounded noise "
            "can produce. If it is a glitch, set it to NaN."
        )
    return found
