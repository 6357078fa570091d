"""Data so far from the model that no standard error, however robust, can be trusted."""

import numpy as np

from symwiener.fitting.residuals import Verdict, explains_output
from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import pole_radius
from symwiener.system.problem import Problem
from symwiener.system.record import Record

_GROSS_RATIO = 10
_LONE_SHARE = 0.9
# Distances beyond the bulk, in spans of all but the two most extreme samples on each side.
_WILD, SUSPECT = 1e3, 5


def gross_misfits(problem: Problem, point: Array, verdict: Verdict, *, in_doubt: bool) -> list[str]:
    """A fit that is already `in_doubt` makes a milder outlier worth naming."""
    record, theta, said = problem.record, point[: problem.system.size], []
    if (index := wild_sample(record, 0, _WILD)) is not None:
        said.append(
            f"{sample_text(record, 0, index)} is far outside the rest of the input. Correct it."
        )
    index = wild_sample(record, 1, SUSPECT if in_doubt else _WILD)
    if index is None and verdict.worst_share > _LONE_SHARE and problem.n > 50:
        index = int(problem.times()[verdict.worst])
    if index is not None:
        said.append(
            f"{sample_text(record, 1, index)} outweighs all other samples together, and may have "
            "decided the fit. If it is a glitch, set it to NaN."
        )
    elif not verdict.ratio < _GROSS_RATIO:
        said.append(
            f"The errors have {verdict.ratio:.3g} times the variance that the model gives them. "
            "Leave the noise variances unknown, or check the model and the data."
        )
    if not said and not explains_output(problem, point):
        said.append(
            "The model follows y no better than chance would. Either u has too little effect, or "
            "the search missed the optimum: check the columns, or give a start."
        )
    if problem.system.order and not verdict.is_white and _never_settles(problem, theta):
        said.append(
            "A pole is at the edge of stability, too slow to settle within the record, and the "
            "errors drift. The plant may integrate or be unstable, which the model cannot be."
        )
    return said


def _never_settles(problem: Problem, theta: Array) -> bool:
    radius = pole_radius(problem.system.transfer(theta)[1])
    return bool(radius ** max(len(u) for u, _ in problem.record.experiments) > 0.5)


def wild_sample(record: Record, signal: int, spans: float) -> int | None:
    values = record.joined()[signal]
    least, most = np.fmin.reduce(values), np.fmax.reduce(values)
    # The bulk of a few samples lies within that of all, and mostly shows that none is wild.
    for part in (values[:: 1 + len(values) // 256], values):
        measured = np.sort(part[~np.isnan(part)])
        if len(measured) < 5:
            continue
        reach = spans * (measured[-3] - measured[2])
        low, high = measured[2] - reach, measured[-3] + reach
        if low <= least and most <= high:
            return None
    if len(measured) < 5 or not reach:  # an impulse has no reach
        return None
    return int(((values < low) | (values > high)).argmax())


def sample_text(record: Record, signal: int, index: int) -> str:
    number = 0
    while index >= len(values := record.experiments[number][signal]):
        index, number = index - len(values), number + 1
    where = f"[{number}]" if len(record.experiments) > 1 else ""
    return f"{'uy'[signal]}{where}[{index}] = {values[index]:g}"
