"""The criterion of indirect inference."""

from collections.abc import Sequence

import numpy as np

from symwiener.criteria.criterion import Test
from symwiener.criteria.indirect.auxiliary import Auxiliary
from symwiener.criteria.indirect.binding import Binding, Gap
from symwiener.criteria.indirect.covariance import Covariance
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import Inverse, Spread, invert
from symwiener.numeric.solver import Evaluation


class Matching:
    """Equation (7) of the 2015 paper: the least (β̂ − β(θ))ᵀ W (β̂ − β(θ))/2."""

    def __init__(
        self, binding: Binding, covariance: Covariance, *, weighted: bool, is_bounded: bool
    ) -> None:
        self._binding, self._covariance = binding, covariance
        first, system, auxiliary = binding.samples.theta, covariance.system, binding.auxiliary
        self.size, self._latest = len(first), (first.tobytes(), binding(first))
        count, self._optimal = len(self._latest[1].value), None
        if count <= self.size and binding.bla and not (system.noise or is_bounded):
            # Any W closes the gap, so it only has to tell the solver the size of the errors.
            sigma = auxiliary.unexplained / auxiliary.used * auxiliary.leverage
            self._weight = equal_weights(sigma, auxiliary)
            return
        if system.has_coloured_noise:
            sigma = covariance.serial(first, binding, np.eye(count))
        else:
            sigma = covariance.modelled(first)
        self._optimal = optimal_weights(sigma)
        self._weight = self._optimal.matrix if weighted else equal_weights(sigma, auxiliary)

    def __call__(self, point: Array) -> Evaluation | None:
        try:
            gap, jacobian = self._gap(point)
        except SymwienerError:  # a pole so slow that β(θ) is past its limits
            return None
        weighted = jacobian.T.dot(self._weight)
        # G is that of the exact mean, so it is not quite the gradient of a simulated one.
        cost = None if self._binding.simulated else gap.dot(self._weight).dot(gap) / 2
        return Evaluation(cost, weighted.dot(gap), weighted.dot(jacobian))

    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        sigma = self._covariance.modelled(point, self._binding.samples)
        return spread_of(self._gap(point).jacobian, self._weight, sigma)

    def visible(self, point: Array) -> None:
        return None

    def score(self, point: Array, unit: float) -> Array | None:
        return None if (here := self(point)) is None else here.score

    def measured_meat(self, point: Array, evaluation: Evaluation, *, is_wrong: bool) -> Array:
        """GᵀWΣWG for coloured noise, or for a model that `is_wrong` in more than that."""
        measure = self._covariance.empirical if is_wrong else self._covariance.serial
        return measure(point, self._binding, self._gap(point).jacobian.T.dot(self._weight))

    def tests(self, point: Array, evaluation: Evaluation) -> Sequence[Test]:
        """Hansen's statistic: the part of the gap that no change of θ would close."""
        gap, jacobian = self._gap(point)
        if not self._optimal or len(gap) <= self.size:
            return []
        weight, void = self._optimal
        weighted = jacobian.T.dot(weight)
        inverse, score = invert(weighted.dot(jacobian)), weighted.dot(gap)
        freedom = len(gap) - len(void) - self.size + len(inverse.unseen)
        statistic = float(gap.dot(weight).dot(gap) - score.dot(inverse.matrix).dot(score))
        return [Test("over-identification", max(statistic, 0.0), freedom)] if freedom > 0 else []

    def _gap(self, point: Array) -> Gap:
        if self._latest[0] != (key := point.tobytes()):
            self._latest = key, self._binding(point)
        return self._latest[1]


def optimal_weights(sigma: Array) -> Inverse:
    return invert(np.where(np.isfinite(sigma), sigma, 0))


def equal_weights(sigma: Array, auxiliary: Auxiliary) -> Array:
    """A multiple of I on the lags, in their own units."""
    variances = np.maximum(sigma.diagonal(), 1e-280)
    lags = variances[auxiliary.has_level :][: len(auxiliary.lags)]
    lags[:] = np.add.reduce(lags) / len(lags)
    return np.diag(1 / variances)


def spread_of(jacobian: Array, weight: Array, sigma: Array) -> Spread:
    """GᵀWG and GᵀWΣWG, whose sandwich is equation (12) when W = Σ⁻¹."""
    weighted = jacobian.T.dot(weight)
    return Spread(weighted.dot(jacobian), weighted.dot(sigma).dot(weighted.T))
