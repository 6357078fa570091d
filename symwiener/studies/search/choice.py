"""Which trial wins. Simulation comes first, and the linear model stands until it is beaten."""

from itertools import islice

import numpy as np

from symwiener.studies.search.climb import Search
from symwiener.studies.search.families import FLEXIBLE, Linear
from symwiener.studies.search.ranking import RESOLUTION
from symwiener.studies.search.trial import Trial
from symwiener.system.prediction import conditional_mean

_WORST_RMSE = 1.1  # of a candidate's simulation, relative to that of the best without v
_CONTENDERS = 8
UNSURE = 4.0  # in score: a gap that the data cannot be sure of goes to the model that reads best


def contenders(search: Search) -> list[tuple[Trial, float]]:
    """The trials that may win, with their scores, from best to worst."""
    judge = search.judge()
    wanted = [one for one in search.trials.values() if one.structure.family in search.families]
    scored = [
        (one, judge.score(one.merit) + UNSURE * isinstance(one.structure.family, FLEXIBLE))
        for one in wanted or search.trials.values()
    ]
    scored.sort(key=lambda pair: pair[1])
    # The likelihood rewards a sharp law, as of a logger's rounding, even if the mean is wrong.
    plain = next((one for one, _ in scored if not one.structure.has_v), None)
    limit = _WORST_RMSE * simulation_error(plain) if plain else np.inf
    limit += RESOLUTION * search.moves.record.output_scale
    linear = next((one for one, _ in scored if _is_plain(one)), None)
    must_hold = linear if Linear() in search.families else None

    stable = next((one for one, _ in scored if not (one.structure.has_v or one.may_drift)), None)
    spoilt = set()

    def may_win(one: Trial) -> bool:
        if one.structure.has_v and simulation_error(one) > limit:
            spoilt.add(one.structure.family)
        if one.structure.has_v and one.structure.family in spoilt:
            return False
        # What must hold is the simulation, which least squares measures best.
        twin = search.trials.get(one.structure._replace(has_v=False), one)
        rivals = (None if _is_plain(one) else must_hold, stable if one.may_drift else None)
        return all(judge.holds(twin.merit, rival.merit) for rival in rivals if rival)

    best = list(islice((pair for pair in scored if may_win(pair[0])), _CONTENDERS)) or scored[:1]
    return best + [pair for pair in scored if pair[0] is linear and pair[1] > best[-1][1]]


def _is_plain(trial: Trial) -> bool:
    return trial.structure.is_linear and not trial.may_drift


def simulation_error(trial: Trial) -> float:
    problem = trial.problem
    mean = conditional_mean(problem.system, trial.theta, trial.m[problem.times()])
    return float(np.sqrt(np.mean((problem.outputs() - mean) ** 2)))
