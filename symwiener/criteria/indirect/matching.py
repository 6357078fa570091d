"""The criterion of indirect inference."""

from collections.abc import Iterator, Sequence
from functools import partial

from symwiener.criteria.criterion import Test
from symwiener.criteria.indirect.binding import Binding
from symwiener.criteria.indirect.covariance import Covariance
from symwiener.criteria.indirect.weighting import Weighting
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.long_run import with_colour
from symwiener.numeric.residual_tests import ChiSquare
from symwiener.numeric.sandwich import Spread, invert, sandwich
from symwiener.numeric.solver import Evaluation


class Matching:
    """Equation (7) of the 2015 paper: the least (β̂ − β(θ))ᵀ W (β̂ − β(θ))/2."""

    def __init__(self, binding: Binding, covariance: Covariance, weighting: Weighting) -> None:
        self._binding, self._covariance, self._mixing = binding, covariance, weighting.mixing
        first = binding.samples.theta
        self.size, self._sigma = len(first), covariance.modelled(first)
        if covariance.system.has_coloured_noise:
            self._sigma = with_colour(self._sigma, binding.loadings(first))
        self._weight = weighting.matrix(self._sigma, partial(binding.shares, first))

    def __call__(self, point: Array) -> Evaluation | None:
        try:
            gap, jacobian = self._binding(point)
        except SymwienerError:  # a pole so slow that β(θ) is past its limits
            return None
        weighted = jacobian.T.dot(self._weight)
        # G is that of the exact mean, so it is not quite the gradient of a simulated one.
        cost = None if self._binding.simulated else gap.dot(self._weight).dot(gap) / 2
        return Evaluation(cost, weighted.dot(gap), weighted.dot(jacobian))

    def spread(self, point: Array, evaluation: Evaluation) -> Spread:
        sigma = self._covariance.modelled(point, self._binding.samples)
        return spread_of(self._binding(point).jacobian, self._weight, sigma)

    def visible(self, point: Array) -> None:
        return None

    def scores(self, point: Array, evaluation: Evaluation) -> Iterator[Array]:
        weighted = self._binding(point).jacobian.T.dot(self._weight)
        return map(weighted.dot, self._binding.shares(point))

    def loadings(self, point: Array, evaluation: Evaluation) -> Iterator[tuple[Array, Array]]:
        weighted = self._binding(point).jacobian.T.dot(self._weight)
        return ((weighted.dot(rows), errors) for rows, errors in self._binding.loadings(point))

    def tests(self, point: Array) -> Sequence[Test]:
        """Hansen's statistic: the part of the gap that no change of θ would close."""
        gap, jacobian = map(self._mixing.dot, self._binding(point))
        weight, void = invert(sandwich(self._mixing, self._sigma))
        weighted = jacobian.T.dot(weight)
        inverse, score = invert(weighted.dot(jacobian)), weighted.dot(gap)
        freedom = len(gap) - len(void) - self.size + len(inverse.null_space)
        statistic = float(gap.dot(weight).dot(gap) - score.dot(inverse.matrix).dot(score))
        test = ChiSquare(max(statistic, 0.0), freedom)
        return [("over-identification", test)] if freedom > 0 else []


def spread_of(jacobian: Array, weight: Array, sigma: Array) -> Spread:
    """GᵀWG and GᵀWΣWG, whose sandwich is equation (12) when W = Σ⁻¹."""
    weighted = jacobian.T.dot(weight)
    return Spread(weighted.dot(jacobian), weighted.dot(sigma).dot(weighted.T))
