"""`identify`: from data alone to the Fit of the best structure."""

import warnings
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from symwiener.errors import FitError, FitWarning, SymwienerError
from symwiener.estimators.misfit import SUSPECT, sample_text, wild_sample
from symwiener.estimators.record import Experiment, Record, check_validation
from symwiener.estimators.result import Fit
from symwiener.estimators.storage import Candidate
from symwiener.studies.parallel import Workers, parallel_map
from symwiener.studies.search.climb import REACH, Search
from symwiener.studies.search.families import (
    FAMILIES,
    FLEXIBLE,
    STEPPED,
    Family,
    Linear,
    Polynomial,
)
from symwiener.studies.search.finalists import Final, Finalist, centred, operating_level, refit
from symwiener.studies.search.ranking import RESOLUTION, Judge
from symwiener.studies.search.screening import Screen, Trial
from symwiener.studies.search.seeds import SIZES, Hints, cold_lead
from symwiener.studies.search.structure import Orders

SEARCH_SAMPLES = 4000
MIN_SAMPLES = 30
_GROWTH = 8  # times as many samples settle the orders
_CLOSE = 20  # in score, to a trial that more samples may put first
_FINALISTS = 3  # with process noise, and as many without
_GLITCHES = 4
_RIGID = 6  # sensors that are tried with process noise
_EXACT = 100 * RESOLUTION  # errors this small leave no noise to model
_WORST_RMSE = 1.2  # of a candidate, relative to the least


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
    check_validation(validation)

    workers, level = Workers.of(workers), operating_level(excerpt)
    trials, judge, is_coloured = _shortlist(centred(excerpt, level), workers)
    if excerpt is not record and not is_coloured:
        excerpt = record.excerpt(_GROWTH * SEARCH_SAMPLES)
        trials, judge = _grown(trials, judge, centred(excerpt, level), workers)
    final = Final(excerpt, level, judge, is_coloured)
    groups = parallel_map(final, trials, workers, "Fitting the finalists")
    ranked = _ranked([finalist for group in groups for finalist in group])
    if is_coloured:
        groups = parallel_map(final.with_process_noise, ranked[:_FINALISTS], workers, "Adding v")
        ranked = _ranked(ranked + [finalist for group in groups for finalist in group])
    best = ranked[0].fit
    if excerpt is not record:
        best = refit(best.model, record, best.params)
    best = replace(best, faults=(*glitches, *best.faults))
    for fault in best.faults:
        warnings.warn(fault, FitWarning, stacklevel=2)
    return replace(
        best,
        candidates=tuple(Candidate(fit.model, score) for fit, score in ranked),
        held_out=None if validation is None else best.validate(*validation),
    )


def _without_glitches(record: Record) -> tuple[Record, list[str]]:
    """One wild output would decide a search by least squares, so it is left out, and named."""
    said: list[str] = []
    while len(said) < _GLITCHES and (index := wild_sample(record, 1, SUSPECT)) is not None:
        said.append(
            f"{sample_text(record, 1, index)} is far outside the rest of the output, and was taken "
            "as missing. If it is real, paste the model into a fit of all the data."
        )
        u, y = record.joined()
        y = np.where(np.arange(len(y)) == index, np.nan, y)
        cuts = np.cumsum([len(one.u) for one in record.experiments])[:-1]
        record = Record(tuple(map(Experiment, np.split(u, cuts), np.split(y, cuts))))
    return record, said


def _shortlist(record: Record, workers: Workers) -> tuple[list[Trial], Judge, bool]:
    """The best trials without process noise and, if the errors are white enough, with it."""
    families = [family for family in FAMILIES if not isinstance(family, STEPPED)]
    plain = Search(Screen(record, is_noisy=False), families, workers)
    hints = Hints(record)
    seeds = [Orders(delay, *sizes) for delay in hints.delays() for sizes in SIZES]
    plain.seed(zip(seeds, map(hints.lead, seeds), strict=True))
    if not plain.trials or plain.inflation.is_coloured:
        leads = parallel_map(partial(cold_lead, record), seeds, workers, "Finding starts")
        plain.seed(zip(seeds, leads, strict=True))
    if not (ranked := plain.ranked()):
        raise FitError(_NOTHING_FITS)
    spread = np.nanstd(record.joined().y)
    if ranked[0].merit.deviance < 2 * np.log(_EXACT * spread):
        return ranked[:_FINALISTS], plain.judge, False
    if plain.inflation.is_coloured:
        plain.allow_for_colour()
        plain.climb()
        return plain.ranked()[: 3 * _FINALISTS], plain.judge, True
    noisy = Search(Screen(record, is_noisy=True), _worth_noise(ranked), workers)
    noisy.sweep(ranked[0])
    noisy.climb()
    judge = (noisy if noisy.trials else plain).judge
    return ranked[:_FINALISTS] + noisy.ranked()[:_FINALISTS], judge, False


def _grown(
    trials: list[Trial], judge: Judge, record: Record, workers: Workers
) -> tuple[list[Trial], Judge]:
    """A longer record shows terms that were lost in the noise of an excerpt."""
    limit = min(judge.score(one.merit) for one in trials) + _CLOSE
    close, grown = [one for one in trials if judge.score(one.merit) < limit], []
    for is_noisy, group in groupby(close, lambda one: one.sensor.var_v != 0):
        search = Search(Screen(record, is_noisy), [], workers)
        search.grow(group)
        if ranked := search.ranked():
            grown, judge = grown + ranked[:_FINALISTS], search.judge
    if not grown:
        raise FitError(_NOTHING_FITS)
    return grown, judge


def _worth_noise(ranked: list[Trial]) -> list[Family]:
    """The families to try with process noise, whose moments are dearer to derive.

    It rounds the corners of a rigid sensor, so one that trails may catch up. Behind a linear
    sensor it cannot be told from measurement noise.
    """
    limit = ranked[0].merit.deviance + REACH
    families = dict.fromkeys(one.structure.family for one in ranked if one.merit.deviance < limit)
    flexible = [one for one in families if isinstance(one, FLEXIBLE)]
    rigid = [one for one in families if not isinstance(one, (Linear, *FLEXIBLE))]
    cubic = [one for one in flexible[2:] if one == Polynomial(3)]
    return [*rigid[:_RIGID], *flexible[:2], *cubic, *(kind() for kind in STEPPED)]


def _ranked(finalists: list[Finalist]) -> list[Finalist]:
    """Best first. A fit with a fault is ranked only if every fit has one."""
    if not finalists:
        raise FitError(_NOTHING_FITS)
    sound = [one for one in finalists if not one.fit.faults] or finalists
    # The likelihood rewards a sharp law, as of a logger's rounding, even if the mean is wrong.
    limit = _WORST_RMSE * min(fit.diagnosis.training.rmse for fit, _ in sound)
    limit += RESOLUTION * sound[0].fit.training.problem.output_scale
    close = {one.fit.model: one for one in sound if one.fit.diagnosis.training.rmse <= limit}
    return sorted(close.values(), key=lambda one: one.score)


def _check(record: Record) -> None:
    u, y = record.joined()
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
