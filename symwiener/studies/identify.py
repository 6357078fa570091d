"""`identify`: from data alone to the Fit of the best structure."""

from dataclasses import replace
from typing import Any

import numpy as np

from symwiener.errors import FitError, SymwienerError
from symwiener.fitting.checks.faults import SUSPECT, wild_sample
from symwiener.fitting.fit import announced
from symwiener.fitting.result import Fit
from symwiener.fitting.storage import Candidate
from symwiener.studies.parallel import Workers, parallel_map
from symwiener.studies.search.families import Switch
from symwiener.studies.search.finalists import Final, Finalist, operating_level, refit
from symwiener.studies.search.ranking import RESOLUTION
from symwiener.studies.search.stages import FINALISTS, NOTHING_FITS, grown, shortlist
from symwiener.system.record import Record, held_out_record

SEARCH_SAMPLES = 4000
MIN_SAMPLES = 30
_GROWTH = 8  # times as many samples settle the orders
_GLITCHES = 4
_WORST_RMSE = 1.2  # of a candidate, relative to the least
_NO_MISS = 1e-3  # of the spread of y
_SEPARATED = (
    "y takes two values and the model misses none of them, as a whole range of parameters would. "
    "The standard errors do not measure that range, and a longer record narrows it."
)


def identify(
    u: Any, y: Any, *, validation: tuple[Any, Any] | None = None, workers: Any = None
) -> Fit:
    """Search the order, the delay, the offset and the sensor, and return the fit of the best.

    `u` and `y` may be lists of experiments, and NaN in `y` is a missing sample. The fit's
    `candidates` rank the finalists. `validation` is a held-out `(u, y)` to score in the summary,
    and has no say in the choice. `workers` is a count of processes or a Dask `Client`.
    """
    record = Record.of(u, y)
    _check(record)
    record, glitches = _without_glitches(record)
    excerpt = record.excerpt(SEARCH_SAMPLES)
    _check(excerpt)
    held_out = held_out_record(validation, None, record)

    workers, level = Workers.of(workers), operating_level(excerpt)
    switch = Switch.of(record.joined.y)
    short = shortlist(excerpt.centred(np.array([level], float)), workers, switch)
    if excerpt is not record and not short.is_coloured:
        excerpt = record.excerpt(_GROWTH * SEARCH_SAMPLES)
        short = grown(short, excerpt.centred(np.array([level], float)), workers)
    final = Final(excerpt, level, short.judge, short.is_coloured)
    groups = parallel_map(final, short.trials, workers, "Fitting the finalists")
    ranked = _ranked([finalist for group in groups for finalist in group])
    if short.is_coloured:
        groups = parallel_map(final.with_process_noise, ranked[:FINALISTS], workers, "Adding v")
        ranked = _ranked(ranked + [finalist for group in groups for finalist in group])
    best = refit(ranked[0].fit.model, record, ranked[0].fit.params)
    best = replace(best, faults=(*glitches, *best.faults))
    if switch and best.evidence.training.rmse < _NO_MISS * record.output_scale:
        best = replace(best, faults=(*best.faults, _SEPARATED))
    candidates = tuple(Candidate(fit.model, score) for fit, score in ranked)
    return announced(replace(best, candidates=candidates), held_out)


def _without_glitches(record: Record) -> tuple[Record, list[str]]:
    """One wild output would decide a search by least squares, so it is left out, and named."""
    said: list[str] = []
    while len(said) < _GLITCHES and (index := wild_sample(record.joined.y, SUSPECT)) is not None:
        said.append(
            f"{record.sample_text(index)} is far outside the rest of the output, and was "
            "taken as missing. If it is real, paste the model into a fit of all the data."
        )
        record = record.replaced(
            y=np.where(np.arange(record.length) == index, np.nan, record.joined.y)
        )
    return record, said


def _ranked(finalists: list[Finalist]) -> list[Finalist]:
    """Best first. A fit with a fault is ranked only if every fit has one."""
    if not finalists:
        raise FitError(NOTHING_FITS)
    sound = [one for one in finalists if not one.fit.faults] or finalists
    # The likelihood rewards a sharp law, as of a logger's rounding, even if the mean is wrong.
    limit = _WORST_RMSE * min(fit.evidence.training.rmse for fit, _ in sound)
    limit += RESOLUTION * sound[0].fit.training.problem.record.output_scale
    close = {one.fit.model: one for one in sound if one.fit.evidence.training.rmse <= limit}
    return sorted(close.values(), key=lambda one: one.score)


def _check(record: Record) -> None:
    u, y = record.joined
    if len(y := y[~np.isnan(y)]) < MIN_SAMPLES:
        raise SymwienerError(
            f"Too few samples: a search needs at least {MIN_SAMPLES} measured outputs, and the "
            f"data have {len(y)}. Give a longer record, or a model to `fit`."
        )
    for name, values in {"u": u, "y": y}.items():
        if values.min() == values.max():
            raise SymwienerError(
                f"{name} is constant at {values[0]:g}, so the data say nothing about the "
                "structure. Check that this is the right column."
            )
