"""`identify`: from data alone to the Fit of the best structure."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from symwiener.errors import FitError, SymwienerError
from symwiener.fitting.checks.faults import SUSPECT, wild_sample
from symwiener.fitting.fit import announced
from symwiener.fitting.result import Fit
from symwiener.fitting.start.realise import has_free_gain
from symwiener.model.wiener import Wiener
from symwiener.numeric.arrays import at_trial_points
from symwiener.studies.parallel import Workers
from symwiener.studies.search import report
from symwiener.studies.search.catalogue import FAMILIES, families_named, own_names
from symwiener.studies.search.choice import contenders
from symwiener.studies.search.climb import Search
from symwiener.studies.search.families import Linear, Switch
from symwiener.studies.search.moves import Moves
from symwiener.studies.search.noise import with_noise_model
from symwiener.studies.search.standings import OutOfTime
from symwiener.studies.search.structure import MAX_DELAY, MAX_POLES, OFFSET, Scope
from symwiener.studies.search.winner import NOTHING_FITS, first_sound, is_separated
from symwiener.system.compiled import system_of
from symwiener.system.record import Record, held_out_record
from symwiener.system.simulation import count

SEARCH_SAMPLES = 4000
MIN_SAMPLES = 30
_GROWTH = 8  # times as many samples settle the orders
_GLITCHES = 4
_INTERRUPTED = "was interrupted"
_PROCESS_ORDER = 3  # up to which a plant is read by its time constants
_LONGEST_DELAY = 480  # which leaves room for the taps within the limit of a model
_SHARE = 0.8  # of the budget, which leaves the rest for the winner's own fit


def identify(
    u: Any,
    y: Any,
    *,
    dt: Any = None,
    t: Any = None,
    sensors: Any = None,
    dynamics: Any = None,
    max_order: int | None = None,
    max_delay: int | None = None,
    seconds: float | None = None,
    validation: tuple[Any, ...] | None = None,
    workers: Any = None,
) -> Fit:
    """Search the dynamics, the actuators, the sensor and the noise, and return the fit of the best.

    `u`, `y`, `dt` and `t` are as for `fit`. Uneven stamps give a model in s, and so does any
    known time if a plant of low order is as good there. `sensors` lists the sensors or families
    to try, `dynamics` keeps those as given, and `max_delay` counts samples.
    After about `seconds`, or on Ctrl-C, the best model so far is returned. The fit's `candidates`
    rank the runners-up. `validation` is held out: it is scored, and has no say in the choice.
    `workers` is a count of processes or a Dask `Client`, for the fits of the noise.
    """
    began, workers = time.monotonic(), Workers.of(workers)
    if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
        raise SymwienerError(f"seconds must be a positive number, not {seconds!r}.")
    given = None if dynamics is None else _given(dynamics)
    record = Record.of(u, y, given, dt, t)
    held_out = held_out_record(validation, given, record)
    _check(record)
    record, glitches = _without_glitches(record)
    scope = Scope(
        record.names,
        given.is_continuous if given else record.clock.stamps is not None and not record.clock.dt,
        count(MAX_POLES if max_order is None else max_order, "max_order", 12, 0),
        count(MAX_DELAY if max_delay is None else max_delay, "max_delay", _LONGEST_DELAY, 0),
        given,
    )
    record = record if scope.is_continuous else record.without_stamps()
    if sensors is not None:
        families = families_named(sensors)
    elif switch := Switch.of(record.joined.y):  # any other sensor would only steepen towards it
        families = [switch]
    else:
        families = [family for group in FAMILIES.values() for family in group]
    deadline = began + _SHARE * (seconds or math.inf)
    search, stop = _searched(scope, record, families, deadline)
    if record.clock.dt and not (stop or given or scope.is_continuous):
        search, stop = _in_seconds(search, record)
    scope, ranked = search.scope, contenders(search)
    place, fit = first_sound(scope, [one for one, _ in ranked], record, search.judge().price)
    winner, ranked = ranked[place][0], ranked[place:]
    inputs = scope.inputs_of(winner.structure)
    if not stop and time.monotonic() < deadline and not is_separated(winner, fit):
        with suppress(KeyboardInterrupt):
            fit = with_noise_model(fit, record.of_inputs(inputs), workers)
    fit = replace(
        fit,
        faults=(*glitches, *report.faults(search, winner, fit)),
        notes=(*fit.notes, *report.notes(search, winner, fit, stop)),
        candidates=report.candidates(search, ranked, fit),
    )
    return announced(fit, held_out and held_out.of_inputs(inputs))


@at_trial_points
def _searched(scope: Scope, record: Record, families: Any, deadline: float) -> tuple[Search, str]:
    """The search, and why it stopped early if it did."""
    _check(excerpt := record.excerpt(SEARCH_SAMPLES))
    search, stop = Search(Moves(scope, excerpt), families, deadline), ""
    try:
        search.run()
        if excerpt is not record and search.trials:
            longer = Search(
                Moves(scope, record.excerpt(_GROWTH * SEARCH_SAMPLES)), families, deadline
            )
            longer.resume([contenders(search)[0][0]], search.linear)
            search = longer if longer.trials else search
    except OutOfTime:
        stop = "ran out of time"
    except KeyboardInterrupt:
        if not search.trials:
            raise
        stop = _INTERRUPTED
    if not search.trials:
        raise FitError(NOTHING_FITS)
    return search, stop


def _in_seconds(sampled: Search, record: Record) -> tuple[Search, str]:
    """The search in s, if a model of low order is as good there.

    In q its dead time is a whole number of samples, and its time constants take up the rest, so
    their intervals would be too narrow.
    """
    winner, *_ = trials = [one for one, _ in contenders(sampled)]
    orders = [one.structure.order for one in trials]
    if not (orders[0] and min(orders) <= _PROCESS_ORDER):
        return sampled, ""
    scope = replace(sampled.scope, is_continuous=True, max_order=min(orders[0], _PROCESS_ORDER))
    kinds = {Linear, type(winner.structure.family)}
    families = [one for one in sampled.families if type(one) in kinds]
    try:
        search, stop = _searched(scope, record, families, sampled.deadline)
    except (FitError, KeyboardInterrupt) as error:
        return sampled, _INTERRUPTED * isinstance(error, KeyboardInterrupt)
    # As the linear model does, it stands until it is beaten on blocks that were not fitted.
    merits = sampled.without_v(winner).merit, search.without_v(contenders(search)[0][0]).merit
    return sampled if sampled.judge(has_v=False).holds(*merits) else search, stop


def _given(dynamics: Any) -> Wiener:
    """With a free gain, since some sensors have none of their own."""
    model = own_names(Wiener(dynamics, "x", var_v=0, var_e=1))
    system = system_of(model)
    if not has_free_gain(system):
        scaled = {path.name: f"gain*({path.dynamics})" for path in model.paths}
        model = model.replace(dynamics=scaled if model.inputs else scaled[None])
    return model.replace(offset=0 if system.dynamics.integrators else OFFSET)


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


def _check(record: Record) -> None:
    u, y = record.joined
    if len(y := y[~np.isnan(y)]) < MIN_SAMPLES:
        raise SymwienerError(
            f"Too few samples: a search needs at least {MIN_SAMPLES} measured outputs, and the "
            f"data have {len(y)}. Give a longer record, or a model to `fit`."
        )
    for name, is_constant, value in (
        ("u", not record.is_driven, u.item(0)),
        ("y", not np.ptp(y), y[0]),
    ):
        if is_constant:
            raise SymwienerError(
                f"{name} is constant at {value:g}, so the data say nothing about the structure. "
                "Check that this is the right column."
            )
