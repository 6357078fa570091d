"""How a record is cut up: long experiments into spans, and short ones gathered into batches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array, Indices
from symwiener.system.record import Record

BLOCK = 8192  # samples at a time, so that the work stays in cache and memory stays flat


class Span(NamedTuple):
    """The measured samples among `start:stop` of an experiment."""

    experiment: int
    start: int
    stop: int
    keep: slice | Indices
    y: Array


class Batch(NamedTuple):
    """Spans that are worked on together, as the rows of an array padded to the longest."""

    spans: list[Span]
    experiments: list[int]
    window: slice
    keep: slice | Indices  # from those rows, end to end
    y: Array

    @classmethod
    def of(cls, spans: list[Span]) -> "Batch":
        experiment, start, stop, keep, y = spans[0]
        if len(spans) == 1:
            return cls(spans, [experiment], slice(start, stop), keep, y)
        stop = max(span.stop for span in spans)
        places = np.arange(len(spans) * (stop - start)).reshape(len(spans), -1)
        kept = [row[: s.stop - start][s.keep] for row, s in zip(places, spans, strict=True)]
        y = np.concatenate([span.y for span in spans])
        return cls(spans, [s.experiment for s in spans], slice(start, stop), np.hstack(kept), y)


def spans_of(record: Record, skipped: int) -> Iterator[Span]:
    for experiment, (_, y) in enumerate(record.experiments):
        for start in range(skipped, len(y), BLOCK):
            part = y[start : start + BLOCK]
            keep = np.flatnonzero(~np.isnan(part)) if record.missing else slice(None)
            if len(kept := part[keep]):
                yield Span(experiment, start, start + len(part), keep, kept)


def batches_of(record: Record, spans: Sequence[Span], most: int) -> Iterator[Batch]:
    """Neighbours share a batch, up to `most` of them, while it stays within a block."""
    together: list[Span] = []
    longest = 0
    for span in spans:
        length = len(record.experiments[span.experiment].y)
        if together and (
            len(together) == most or max(longest, length) * (len(together) + 1) > BLOCK
        ):
            yield Batch.of(together)
            together, longest = [], 0
        together.append(span)
        longest = max(longest, length)
    if together:
        yield Batch.of(together)
