"""Schwarz's criterion, for errors that may be serially correlated."""

import math
from typing import NamedTuple

import numpy as np

from symwiener.estimators.problem import Problem
from symwiener.numeric.arrays import Array

RESOLUTION = 1e-7  # errors this small, relative to the spread of y, count as none
_AKAIKE = 2.0
_MEMORY = 8  # of the autoregression that models the errors


class Merit(NamedTuple):
    deviance: float  # −2 log-likelihood per sample, for a longer delay leaves a few samples fewer
    parameters: int
    states: int

    @classmethod
    def of(cls, problem: Problem, deviance: float) -> "Merit":
        return cls(deviance, problem.system.size, problem.size - problem.system.size)

    @classmethod
    def of_squares(cls, problem: Problem, mean_square: float) -> "Merit":
        """For Gaussian errors that are all of one size."""
        variance = mean_square + (RESOLUTION * problem.output_scale) ** 2
        return cls.of(problem, math.log(2 * math.pi * math.e * variance))


class Judge(NamedTuple):
    """n correlated samples hold the evidence of n/inflation independent ones."""

    n: int
    inflation: float

    @property
    def price(self) -> float:
        """Of one parameter."""
        return max(math.log(self.n / self.inflation), _AKAIKE)

    @property
    def is_coloured(self) -> bool:
        """Whether a likelihood that takes the samples as independent has ceased to be a guide."""
        return self.inflation > 2

    def score(self, merit: Merit) -> float:
        """An initial state is seen by a few samples, so its price does not grow with n."""
        penalty = self.price * merit.parameters + _AKAIKE * merit.states
        return self.n / self.inflation * merit.deviance + penalty


def inflation(errors: Array, signal: Array) -> float:
    """How many times more a useless parameter gains from these errors than from white ones.

    That is their spectrum, relative to their variance, averaged over the spectrum of the signal.
    """
    power = np.abs(np.fft.rfft(signal - signal.mean())) ** 2 + 1e-300
    return max(float(np.average(_relative_spectrum(errors), weights=power)), 1.0)


def _relative_spectrum(errors: Array) -> Array:
    """By Levinson's recursion, with the order that Schwarz's criterion picks: flat if white."""
    n, errors = len(errors), errors - errors.mean()
    covariance = np.array([errors[k:] @ errors[: n - k] for k in range(_MEMORY + 1)])
    correlation = covariance / (covariance[0] or 1.0)
    fits = [(np.ones(1), 1.0)]
    for order in range(1, _MEMORY + 1):
        a, left = np.append(fits[-1][0], 0), fits[-1][1]
        reflection = -a @ correlation[order::-1] / left
        fits.append((a + reflection * a[::-1], left * (1 - reflection**2)))
    a, left = min(fits, key=lambda fit: n * np.log(fit[1]) + math.log(n) * len(fit[0]))
    return np.minimum(left / np.abs(np.fft.rfft(a, n)) ** 2, n / 10)
