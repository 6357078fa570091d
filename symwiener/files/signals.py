"""Samples as experiments that can be fitted: in time order, and with no time shifted by a gap."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from symwiener.errors import SymwienerError
from symwiener.files.samples import Samples
from symwiener.files.sampling import Sampling, can_hold, is_newest_first, sampling_of
from symwiener.numeric.arrays import Array, Mask


class Segment(NamedTuple):
    u: Any  # an array, for several inputs a dict of them by name, or None
    y: Any  # an array in which NaN is a missing sample, or None
    t: Array | None  # in seconds

    def rows(self, kept: slice) -> "Segment":
        u, y, t = (
            {name: values[kept] for name, values in signal.items()}
            if isinstance(signal, dict)
            else (None if signal is None else signal[kept])
            for signal in self
        )
        return Segment(u, y, t)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Signals:
    """`u`, `y` and `t` are those of the one experiment, or lists if there are several."""

    experiments: tuple[Segment, ...]
    dt: float | None  # in seconds; None if there is no time or its steps are uneven
    report: str
    unevenness: str | None = None  # why the rows are not evenly spaced, if they are not

    @property
    def u(self) -> Any:
        return _one_or_all([experiment.u for experiment in self.experiments])

    @property
    def y(self) -> Any:
        return _one_or_all([experiment.y for experiment in self.experiments])

    @property
    def t(self) -> Any:
        return _one_or_all([experiment.t for experiment in self.experiments])


class Timeline(NamedTuple):
    samples: Samples  # in time order
    restarts: Mask  # for each step from one row to the next
    sampling: Sampling | None
    unevenness: str | None

    @property
    def dt(self) -> float | None:
        return self.sampling.dt if self.sampling and self.samples.is_in_seconds else None


@np.errstate(all="ignore")  # stamps may be as large as floats go
def timeline(samples: Samples) -> Timeline:
    """The order, the restarts and the gaps, each with a note."""
    if samples.t is not None and is_newest_first(samples.t):
        samples = samples.rows(slice(None, None, -1)).noted(
            "Turned round: the newest row is first."
        )
    restarts = np.diff(samples.runs) != 0
    if samples.t is not None:
        restarts |= np.diff(samples.t) < 0
    if restarts.any():
        samples = samples.noted(f"Time starts again at {_after(samples, restarts)}.")
    if samples.t is None or not (steps := np.diff(samples.t)[~restarts]).any():
        return Timeline(samples, restarts, None, None)
    sampling = sampling_of(samples.t, restarts)
    if sampling.dt is None:
        unit = " s" * samples.is_in_seconds
        unevenness = (
            f"The steps of {samples.clock} are uneven, from {steps.min():.3g} to "
            f"{steps.max():.3g}{unit}: see {_after(samples, sampling.is_stray)}."
        )
        return Timeline(samples.noted(unevenness), restarts, sampling, unevenness)
    if absent := sampling.absent.sum():
        step = f"{sampling.dt:.6g}" + " s" * samples.is_in_seconds
        samples = samples.noted(
            f"Gaps in time: {absent} {'samples are' if absent > 1 else 'sample is'} absent from "
            f"{samples.clock}, in steps of {step}, before {_after(samples, sampling.absent > 0)}."
        )
    return Timeline(samples, restarts, sampling, None)


def signals_of(samples: Samples, inputs: dict[str, str], origin: str, roles: str) -> Signals:
    """`inputs` has each input's name and column. A row of `samples.values` after theirs is y."""
    has_y = len(samples.values) > len(inputs)
    samples = samples.without_empty_rows(has_y)
    _check_inputs(samples, inputs.values())
    line = timeline(samples)
    samples, n = line.samples, len(samples.lines)
    notes = [f"{origin}: read {n} samples, {roles}.", *samples.notes]
    values, t, cuts = samples.values, samples.t, np.flatnonzero(line.restarts) + 1
    if line.sampling and line.sampling.absent.any():
        assert t is not None
        held = can_hold(values[: len(inputs)], line.sampling)
        broken = (line.sampling.absent > 0) & ~held
        repeats = np.r_[1 + line.sampling.absent * (held & (not line.unevenness)), 1]
        places = np.cumsum(repeats) - repeats
        values, t = (
            np.repeat(values, repeats, axis=1),
            np.interp(np.arange(repeats.sum()), places, t),
        )
        values[len(inputs) :, np.setdiff1d(np.arange(len(t)), places)] = np.nan
        cuts = places[1:][line.restarts | broken]
        if held.any() and inputs:
            notes.append(
                f"Held u, the same on both sides, in the gap before {_after(samples, held)}."
            )
        if broken.any():
            notes.append(
                f"{'u' if inputs else 'The state'} is unknown in the gap, so an experiment "
                f"starts at {_after(samples, broken)}."
            )
    if len(cuts):
        notes.append(f"That makes {len(cuts) + 1} experiments.")
    if has_y and (missing := np.isnan(samples.values[-1])).any():
        notes.append(f"y is missing in {missing.sum()} of {n} samples: {samples.at(missing)}.")
    experiments = []
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        u = dict(zip(inputs, values[:, start:end], strict=False))
        experiments.append(
            Segment(
                u if len(u) > 1 else next(iter(u.values()), None),
                values[-1, start:end] if has_y else None,
                t[start:end] if t is not None and samples.is_in_seconds else None,
            )
        )
    return Signals(tuple(experiments), line.dt, "\n".join(notes), line.unevenness)


def _check_inputs(samples: Samples, columns: Iterable[str]) -> None:
    for column, is_missing in zip(columns, np.isnan(samples.values), strict=False):
        if is_missing.any():
            raise SymwienerError(
                f"{samples.source}, {samples.at(is_missing)}: the input, {column}, has no number. "
                "Only the output may have missing samples: fill in the input, or cut the record "
                "into two experiments there."
            )


def _after(samples: Samples, steps: Mask) -> str:
    """The rows that these steps lead to."""
    return samples.at(np.r_[False, steps])


def _one_or_all(signals: list[Any]) -> Any:
    return signals[0] if len(signals) == 1 or signals[0] is None else signals
