"""`identify`: from data alone to the Fit of the best structure."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from symwiener.display.progress import track
from symwiener.errors import FitError, FitWarning, SymwienerError
from symwiener.estimators.record import Record
from symwiener.estimators.result import Fit
from symwiener.estimators.storage import Candidate
from symwiener.studies.search.climb import Mapper, Search
from symwiener.studies.search.families import FAMILIES, STEPPED, Linear
from symwiener.studies.search.finalists import Final, Finalist, centred, refit
from symwiener.studies.search.ranking import Judge
from symwiener.studies.search.screening import Screen, Trial

SEARCH_SAMPLES = 4000
MIN_SAMPLES = 30
_FINALISTS = 4  # with process noise, and as many without
_COLOURED = 2.0  # the inflation past which the likelihood of independent samples is no guide
_SLACK = 0.02  # of the mean squared error


def identify(
    u: Any, y: Any, *, validation: tuple[Any, Any] | None = None, workers: Any = None
) -> Fit:
    """Search the order, the delay, the offset and the sensor, and return the fit of the best.

    `u` and `y` may be lists of experiments, and NaN in `y` is a missing sample. The fit's
    `candidates` rank the finalists. `validation` is a held-out `(u, y)` to score in the summary,
    and has no say in the choice. `workers` is a count of processes or a Dask `Client`.
    """
    record = Record.of(u, y)
    excerpt = record.excerpt(SEARCH_SAMPLES)
    _check(excerpt)
    if validation is not None:
        if not isinstance(validation, tuple | list) or len(validation) != 2:
            raise SymwienerError("validation must be a pair (u, y) of held-out signals.")
        Record.of(*validation)

    def mapper(function: Callable[[Any], Any], items: Sequence[Any], description: str) -> list[Any]:
        return [function(item) for item in track(items, len(items), description)]

    tasks, judge = _shortlist(centred(excerpt), mapper)
    groups = mapper(Final(excerpt, judge), tasks, "Fitting the finalists")
    ranked = _ranked([finalist for group in groups for finalist in group], judge)
    best = ranked[0][0]
    if excerpt is not record:
        best = refit(best.model, record, best.params)
    for fault in best.faults:
        warnings.warn(fault, FitWarning, stacklevel=2)
    return replace(
        best,
        candidates=tuple(Candidate(fit.model, score) for fit, score in ranked),
        held_out=None if validation is None else best.validate(*validation),
    )


def _shortlist(record: Record, mapper: Mapper) -> tuple[list[Trial], Judge]:
    """The best trials without process noise and with it."""
    plain = Search(Screen(record), [f for f in FAMILIES if not isinstance(f, STEPPED)], mapper)
    plain.seed()
    plain.climb()
    if not (leaders := plain.ranked()[:_FINALISTS]):
        raise FitError(_NOTHING_FITS)
    power = math.exp(leaders[0].merit.squares) / (2 * math.pi * math.e)
    # Behind a linear sensor, v cannot be told from e.
    families = [family for family in FAMILIES if family != Linear()]
    noisy = Search(Screen(record, _SLACK * power), families, mapper)
    noisy.sweep(leaders[0])
    noisy.climb()
    return leaders + noisy.ranked()[:_FINALISTS], plain.judge


def _ranked(finalists: list[Finalist], judge: Judge) -> list[tuple[Fit, float]]:
    """Best first. A fit with a fault is ranked only if every fit has one."""
    if not finalists:
        raise FitError(_NOTHING_FITS)
    scores = {}
    for fit, merit in [one for one in finalists if not one.fit.faults] or finalists:
        if judge.inflation > _COLOURED:
            merit = merit._replace(deviance=merit.squares)
        scores[fit.model] = fit, judge.score(merit)
    return sorted(scores.values(), key=lambda pair: pair[1])


def _check(record: Record) -> None:
    u, y = map(np.concatenate, zip(*record.experiments, strict=True))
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


_NOTHING_FITS = "No structure could be fitted to these data. Give longer experiments, or a model."
