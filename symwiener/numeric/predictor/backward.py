"""The smoother: from the filter's mixtures back through the record."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.predictor.arguments import LINEAR, StateSpace


class Belief(NamedTuple):
    weights: Array
    means: Array  # (states, components)
    cov: Array

    def moments(self) -> tuple[Array, Array]:
        mean = self.means.dot(self.weights)
        gaps = self.means - mean[:, None]
        return mean, self.cov + (gaps * self.weights).dot(gaps.T)


def smoothed(beliefs: Sequence[Belief], space: StateSpace) -> list[Belief]:
    """If the nodes hold the whole state, their weights are smoothed. Otherwise its moments are."""
    transition, disturbance = space.transition[..., 0], space.disturbance[..., 0]
    step = _reweighted if len(transition) == 2 and space.kind != LINEAR else _regressed
    found = [beliefs[-1]]
    for belief in reversed(beliefs[:-1]):
        found.append(step(belief, found[-1], transition, disturbance))
    return found[::-1]


def _reweighted(now: Belief, later: Belief, transition: Array, disturbance: Array) -> Belief:
    """p(k | all y) = Σⱼ p(k | node j follows, y so far) p(j | all y)."""
    variances = (transition.dot(now.cov).dot(transition.T) + disturbance + later.cov).diagonal()
    log = np.log(now.weights + 1e-300)[:, None] + np.zeros(len(later.weights))
    for state in np.flatnonzero(transition.diagonal()):
        gaps = later.means[state] - transition[state].dot(now.means)[:, None]
        log -= gaps * gaps / (2 * variances[state])
    odds = np.exp(log - log.max(0))
    return now._replace(weights=odds.dot(later.weights / odds.sum(0)))


def _regressed(now: Belief, later: Belief, transition: Array, disturbance: Array) -> Belief:
    """Rauch, Tung and Striebel's step."""
    (mean, cov), (later_mean, later_cov) = now.moments(), later.moments()
    prior = transition.dot(cov).dot(transition.T) + disturbance
    scale = np.sqrt(np.abs(prior.diagonal())) + 1e-150
    solved = np.linalg.lstsq(
        prior / scale / scale[:, None], transition.dot(cov) / scale[:, None], 1e-10
    )
    gain = solved[0].T / scale
    mean = mean + gain.dot(later_mean - transition.dot(mean))
    return Belief(np.ones(1), mean[:, None], cov + gain.dot(later_cov - prior).dot(gain.T))
