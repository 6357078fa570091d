"""The weight W of equation (7) in the 2015 paper, and the statistics that it weighs."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from symwiener.criteria.indirect.auxiliary import Auxiliary
from symwiener.errors import SymwienerError
from symwiener.numeric.arrays import Array
from symwiener.numeric.sandwich import invert, sandwich
from symwiener.system.dynamics.discrete import DiscretePath


class Weighting(NamedTuple):
    weight: str | Array  # "model", "empirical", "identity", or a matrix
    mixing: Array  # from the auxiliary statistics to those that are matched
    beta: slice  # the linear model's among those, between any constant and the noise's
    meaning: str  # of those, for a message

    @classmethod
    def of(
        cls,
        auxiliary: Auxiliary,
        noises: int,
        weight: str | Array,
        rational: tuple[DiscretePath, Array] | None,
    ) -> "Weighting":
        """The parameters of a `rational` model are a linear map of the taps, to first order.

        That map is their regression on its gradient, as in the normal equations of its own fit.
        """
        mixing, first = np.eye(auxiliary.statistics + noises), int(auxiliary.has_level)
        taps = slice(first, auxiliary.statistics)
        if rational:
            impulse = np.eye(1, auxiliary.lags.stop)[0]
            gradient = rational[0].jet(rational[1], impulse)[1:, auxiliary.lags.start :]
            gradient = gradient[gradient.any(1)]
            moment = gradient.dot(invert(auxiliary.leverage[taps, taps]).matrix)
            projection = invert(moment.dot(gradient.T)).matrix.dot(moment)
            mixing = np.vstack((mixing[:first], projection.dot(mixing[taps]), mixing[taps.stop :]))
        lags = auxiliary.lags
        meaning = "its parameters" if rational else f"lags {lags.start} to {lags.stop - 1}"
        return cls(weight, mixing, slice(first, len(mixing) - noises), meaning)

    def matrix(self, sigma: Array, shares: Callable[[], Iterable[Array]]) -> Array:
        """W for the auxiliary statistics, from their covariance and each sample's share of them."""
        weight = self.weight
        if isinstance(weight, str) and weight == "empirical":  # Î₀ has lag 0 alone
            sigma = np.sum([one.dot(one.T) for one in shares()], 0)
        sigma = sandwich(self.mixing, np.where(np.isfinite(sigma), sigma, 0))
        if isinstance(weight, str) and weight != "identity":
            return sandwich(self.mixing.T, invert(sigma).matrix)
        count = self.beta.stop - self.beta.start
        own = np.eye(count) if isinstance(weight, str) else weight
        if len(own) != count:
            raise SymwienerError(
                f"The auxiliary model has {count} coefficients ({self.meaning}), so weight must be "
                f"{count} by {count}, and not {len(own)} by {len(own)}. Change it, or give lags=."
            )
        # Scaled to the size of the errors, which tells the solver when to stop.
        whole = np.diag(1 / np.maximum(sigma.diagonal(), 1e-280))
        whole[self.beta, self.beta] = (
            own * count / max(np.vdot(own, sigma[self.beta, self.beta]), 1e-280)
        )
        return sandwich(self.mixing.T, whole)


def checked_weight(weight: Any) -> str | Array:
    if isinstance(weight, str) and weight in ("model", "empirical"):
        return weight
    try:
        matrix = np.atleast_2d(np.array(weight, float))
        size = np.abs(matrix).max()
        is_square = matrix.shape == (len(matrix),) * 2 and 0 < size < np.inf
        is_symmetric = is_square and np.allclose(matrix / size, matrix.T / size)
        if is_symmetric and np.linalg.eigvalsh(matrix)[0] >= -1e-12 * size:
            return matrix
    except (TypeError, ValueError):
        pass
    raise SymwienerError(
        "weight must be 'model', 'empirical' or a symmetric, positive semi-definite matrix."
    )
