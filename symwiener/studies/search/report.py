"""What a search says beside its winner: the linear model, the range that it holds for, the rest."""

import math
from collections.abc import Sequence

from symwiener.fitting import notes as fit_notes
from symwiener.fitting.result import Fit
from symwiener.fitting.storage import Candidate
from symwiener.fitting.wording import describe
from symwiener.studies.search.climb import Search
from symwiener.studies.search.trial import Trial
from symwiener.studies.search.winner import is_separated, written

_SEPARATED = (
    "y moves in steps and the model misses none of them, as a whole range of parameters would. "
    "The intervals show that range, and a longer record narrows it."
)


def candidates(
    search: Search, ranked: Sequence[tuple[Trial, float]], fit: Fit
) -> tuple[Candidate, ...]:
    """The fit's own model first."""
    scores = {fit.model: ranked[0][1]}
    for trial, score in ranked[1:]:
        scores.setdefault(written(search.scope, trial)[0], score)
    return tuple(map(Candidate._make, scores.items()))


def faults(winner: Trial, fit: Fit) -> tuple[str, ...]:
    """An error that no small change moves looks unidentifiable, but has its profile."""
    return (_SEPARATED,) if is_separated(winner, fit) else fit.faults


def notes(search: Search, winner: Trial, fit: Fit, stop: str) -> list[str]:
    said = [f"The search {stop}, so this is the best model so far."] * bool(stop)
    said += [fit_notes.ASSUMED["steady"]] * (winner.structure.initial == "steady" == fit.initial)
    linear = next((one for one in search.ranked(False) if one.structure.is_linear), None)
    if winner.structure.is_linear:
        said.append("No sensor or actuator does better than this linear model on unfitted blocks.")
    elif linear:
        best = search.best(has_v=False)
        said.append(
            f"On blocks of time that were not fitted, the RMSE is {_left_out(search, best):.3g}, "
            f"against {_left_out(search, linear):.3g} for the best linear model: "
            f"{describe(written(search.scope, linear)[0])}."
        )
    names, used = search.scope.names or ("u",), search.scope.inputs_of(winner.structure)
    inputs = [(names[k], search.excitations[k]) for k in used]
    ranges = [f"{name} from {one.low:.4g} to {one.high:.4g}" for name, one in inputs]
    said.append(f"The model holds for {fit_notes.listed(ranges)}, which the data cover.")
    if dropped := [name for k, name in enumerate(names) if k not in used]:
        said.append(f"The model does as well without {fit_notes.listed(dropped)}.")
    for name, one in inputs:
        if one.is_one_step and len(inputs) == 1:
            said.append("One step cannot show a sensor's curvature. Steps of several sizes would.")
        elif one.frequencies:
            count = "one frequency" if one.frequencies == 1 else f"{one.frequencies} frequencies"
            said.append(f"{name} has only {count}, and the response is not known at any other.")
    return said


def _left_out(search: Search, trial: Trial) -> float:
    merit = trial.merit
    return math.sqrt(2 * merit.left_out(search.judge(False).folds).sum() / merit.counts.sum())
