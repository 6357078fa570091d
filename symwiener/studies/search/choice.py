"""Which trial wins. Simulation comes first, and the linear model stands until it is beaten."""

from itertools import islice

import numpy as np

from symwiener.studies.search.climb import Search
from symwiener.studies.search.families import FLEXIBLE, Linear
from symwiener.studies.search.ranking import RESOLUTION, SPOILT
from symwiener.studies.search.trial import Trial
from symwiener.system.prediction import conditional_mean

_CONTENDERS = 8
_DOUBT = 4.0  # in score: a gap that the data cannot be sure of goes to the plainer model


def contenders(search: Search) -> list[tuple[Trial, float]]:
    """The trials that may win, with their scores, from best to worst."""
    judge = search.judge()
    wanted = [one for one in search.trials.values() if one.structure.family in search.families]
    scored = [
        (one, judge.score(one.merit) + _DOUBT * _liberties(one))
        for one in wanted or search.trials.values()
    ]
    scored.sort(key=lambda pair: pair[1])
    # The likelihood rewards a sharp law, as of a logger's rounding, even if the mean is wrong.
    plain = next((one for one, _ in scored if not one.structure.has_v), None)
    limit = SPOILT * simulation_error(plain) if plain else np.inf
    limit += RESOLUTION * search.moves.record.output_scale
    linear = next((one for one, _ in scored if _is_plain(one)), None)
    must_hold = linear if Linear() in search.families else None

    spoilt = set()

    def may_win(one: Trial) -> bool:
        if one.structure.has_v and simulation_error(one) > limit:
            spoilt.add(one.structure.family)
        if one.structure.has_v and one.structure.family in spoilt:
            return False
        twin = search.without_v(one)
        return _is_plain(one) or not must_hold or judge.holds(twin.merit, must_hold.merit)

    best = list(islice((pair for pair in scored if may_win(pair[0])), _CONTENDERS)) or scored[:1]
    return best + [pair for pair in scored if pair[0] is linear and pair[1] > best[-1][1]]


def _liberties(trial: Trial) -> int:
    """A flexible sensor, and each actuator, is the best of several that were tried."""
    actuators = sum(bool(one and one.actuator) for one in trial.structure.branches)
    return actuators + isinstance(trial.structure.family, FLEXIBLE)


def _is_plain(trial: Trial) -> bool:
    return trial.structure.is_linear and not trial.may_drift


def simulation_error(trial: Trial) -> float:
    problem = trial.problem
    mean = conditional_mean(problem.system, trial.theta, trial.m[problem.times()])
    return float(np.sqrt(np.mean((problem.outputs() - mean) ** 2)))
