"""From a record to the few trials that deserve a full fit."""

from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from symwiener.errors import FitError
from symwiener.studies.parallel import Workers, parallel_map
from symwiener.studies.search.climb import Search, within_reach
from symwiener.studies.search.families import (
    FAMILIES,
    FLEXIBLE,
    STEPPED,
    Family,
    Linear,
    Polynomial,
    Switch,
)
from symwiener.studies.search.ranking import RESOLUTION, Judge
from symwiener.studies.search.screening import Screen, Trial
from symwiener.studies.search.seeds import SIZES, Hints, cold_lead
from symwiener.studies.search.structure import Orders
from symwiener.system.record import Record

FINALISTS = 3  # with process noise, and as many without
NOTHING_FITS = "No structure could be fitted to these data. Give longer experiments, or a model."
_RIGID = 6  # sensors that are tried with process noise
_EXACT = 100 * RESOLUTION  # errors this small leave no noise to model
_CLOSE = 20  # in score, to a trial that more samples may put first


class Shortlist(NamedTuple):
    trials: list[Trial]
    judge: Judge
    is_coloured: bool = False


def shortlist(record: Record, workers: Workers, switch: Switch | None) -> Shortlist:
    """The best trials without process noise and, if the errors are white enough, with it."""
    families = [family for family in FAMILIES if not isinstance(family, STEPPED)]
    plain = Search(Screen(record, is_noisy=False), families, workers)
    hints = Hints(record)
    seeds = [Orders(delay, *sizes) for delay in hints.delays() for sizes in SIZES]
    plain.seed(zip(seeds, map(hints.lead, seeds), strict=True))
    if not plain.trials or plain.inflation.is_coloured:  # perhaps all were in the wrong valley
        leads = parallel_map(partial(cold_lead, record), seeds, workers, "Finding starts")
        plain.seed(zip(seeds, leads, strict=True))
    if not (ranked := plain.ranked()):
        raise FitError(NOTHING_FITS)
    spread = np.nanstd(record.joined.y)
    if ranked[0].merit.deviance < 2 * np.log(_EXACT * spread):
        return Shortlist(ranked[:FINALISTS], plain.judge)
    if plain.inflation.is_coloured and not switch:
        plain.allow_for_colour()
        plain.climb()
        return Shortlist(plain.ranked()[: 3 * FINALISTS], plain.judge, is_coloured=True)
    # Behind v, any other sensor would only steepen towards the switch.
    noisy = Search(
        Screen(record, is_noisy=True), [switch] if switch else _worth_noise(ranked), workers
    )
    noisy.sweep(ranked[0])
    noisy.climb()
    judge = (noisy if noisy.trials else plain).judge
    return Shortlist(ranked[:FINALISTS] + noisy.ranked()[:FINALISTS], judge)


def grown(short: Shortlist, record: Record, workers: Workers) -> Shortlist:
    """A longer record shows terms that were lost in the noise of an excerpt."""
    judge = short.judge
    trials: list[Trial] = []
    limit = min(judge.score(one.merit) for one in short.trials) + _CLOSE
    close = [one for one in short.trials if judge.score(one.merit) < limit]
    for is_noisy, group in groupby(close, lambda one: one.sensor.var_v != 0):
        search = Search(Screen(record, is_noisy), [], workers)
        search.grow(group)
        if ranked := search.ranked():
            trials, judge = trials + ranked[:FINALISTS], search.judge
    return Shortlist(trials, judge)


def _worth_noise(ranked: list[Trial]) -> list[Family]:
    """The families to try with process noise, whose moments are dearer to derive.

    It rounds the corners of a rigid sensor, so one that trails may catch up. Behind a linear
    sensor it cannot be told from measurement noise.
    """
    families = within_reach(ranked)
    flexible = [one for one in families if isinstance(one, FLEXIBLE)]
    rigid = [one for one in families if not isinstance(one, (Linear, *FLEXIBLE))]
    cubic = [one for one in flexible[2:] if one == Polynomial(3)]
    return [*rigid[:_RIGID], *flexible[:2], *cubic, *(kind() for kind in STEPPED)]
