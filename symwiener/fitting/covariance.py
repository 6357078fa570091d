"""From a criterion at its optimum to the covariance of the estimates."""

import math
from typing import NamedTuple

import numpy as np

from symwiener.criteria.criterion import Criterion
from symwiener.fitting.space import Space
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import (
    Spread,
    invert,
    measured_bread,
    sandwich,
    with_unseen,
)
from symwiener.numeric.solver import Solution


class Uncertainty(NamedTuple):
    cov: Array  # infinite on the diagonal for what cannot be identified
    confounded: tuple[tuple[int, ...], ...]  # the groups that cannot be told apart


def uncertainty(spread: Spread, size: int, visible: Array | None = None) -> Uncertainty:
    """The covariance of the first `size` parameters.

    If the bread holds a prior, `visible` is the information in the data alone.
    """
    if not math.isfinite(np.add.reduce(spread.bread + spread.meat, None)):
        return Uncertainty(np.full((size, size), np.nan), ())
    inverse = invert(spread.bread)
    cov = sandwich(inverse.matrix[:size], spread.meat)
    blind = inverse.unseen
    if visible is not None and np.isfinite(visible).all():
        blind = max(blind, invert(visible).unseen, key=len)
    if not len(blind):
        return Uncertainty(cov, ())
    # A move of the states alone hides nothing. Any other hides all that it touches.
    blind = blind[np.vecdot(blind[:, :size], blind[:, :size]) > 1e-7, :size]
    linked = np.abs(blind.T @ blind) > 1e-11
    unseen = np.flatnonzero(linked.diagonal())
    groups: list[set[int]] = []
    for index in unseen:
        members = {int(other) for other in unseen if linked[index, other]}
        touching = [group for group in groups if group & members]
        groups = [group for group in groups if not group & members] + [members.union(*touching)]
    return Uncertainty(with_unseen(cov, unseen), tuple(tuple(sorted(group)) for group in groups))


def measured_spread(criterion: Criterion, at: Solution, space: Space, *, is_wrong: bool) -> Spread:
    """The sandwich under coloured noise, or of a model that `is_wrong` in more than that."""
    bread = measured_curvature(criterion, at, space) if is_wrong else at.evaluation.information
    return Spread(bread, criterion.measured_meat(at.last_tried, at.evaluation, is_wrong=is_wrong))


def measured_curvature(criterion: Criterion, at: Solution, space: Space) -> Array:
    _, centre, expected, unit = at.evaluation

    def score(point: Array) -> Array | None:
        there = criterion.score(point, unit) if space.holds(point) else None
        return None if there is None else there / unit

    return unit * measured_bread(
        score, at.last_tried, centre / unit, expected / unit, space.system.size
    )


def no_narrower(robust: Uncertainty, modelled: Uncertainty) -> Uncertainty:
    """Heavy tails and short records make a measured variance too small more often than not."""
    if robust.confounded or modelled.confounded:
        return robust if robust.confounded else modelled
    stretch = np.sqrt(np.fmax(modelled.cov.diagonal() / (robust.cov.diagonal() + 1e-300), 1))
    return Uncertainty(stretch[:, None] * robust.cov * stretch, ())
