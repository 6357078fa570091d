"""Schwarz's criterion, for errors that may be serially correlated."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symwiener.estimators.problem import Problem
from symwiener.numeric.arrays import Array

_RESOLUTION = 1e-7  # errors this small, relative to the spread of y, count as none
_STATE_PRICE = 2.0  # Akaike's: an initial state is seen by a few samples, however many there are


class Merit(NamedTuple):
    """Deviances are per sample, because a longer delay leaves a few samples fewer."""

    deviance: float  # −2 log-likelihood, under the criterion of the fit
    squares: float  # the same if the errors were Gaussian and all of one size
    parameters: int
    states: int
    inflation: float

    @classmethod
    def of(cls, problem: Problem, errors: Array, inflation: float) -> "Merit":
        power = np.mean(errors**2) + (_RESOLUTION * problem.output_scale) ** 2
        squares, size = math.log(2 * math.pi * math.e * power), problem.system.size
        return cls(squares, squares, size, problem.size - size, inflation)


class Judge(NamedTuple):
    """n correlated samples hold the evidence of n/inflation independent ones."""

    n: int
    inflation: float

    @classmethod
    def of(cls, n: int, merits: Sequence[Merit]) -> "Judge":
        """The closest fit leaves the errors that are nearest to the noise."""
        return cls(n, min(merits, key=lambda merit: merit.squares).inflation)

    @property
    def price(self) -> float:
        """Of one parameter."""
        return max(math.log(self.n / self.inflation), _STATE_PRICE)

    def score(self, merit: Merit) -> float:
        penalty = self.price * merit.parameters + _STATE_PRICE * merit.states
        return self.n / self.inflation * merit.deviance + penalty


def inflation(errors: Array, signal: Array) -> float:
    """Bartlett's Σ ρ_errors(k)·ρ_signal(k): how far colour inflates the gain of a useless term."""
    lags = min(round(2 * math.sqrt(len(errors))), len(errors) - 1)
    product = _autocorrelation(errors, lags) * _autocorrelation(signal, lags)
    return max(1.0, 1 + 2 * float(product @ np.linspace(1, 0, lags)))


def _autocorrelation(signal: Array, lags: int) -> Array:
    power = np.abs(np.fft.rfft(signal - signal.mean(), len(signal) + lags)) ** 2
    covariance = np.fft.irfft(power, len(signal) + lags)
    return covariance[1 : lags + 1] / (covariance[0] + 1e-300)
