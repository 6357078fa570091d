"""Information criteria, for errors that may be serially correlated or uneven in size."""

import math
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array
from symwiener.numeric.filtering import autocovariance
from symwiener.numeric.linear_fit import regress
from symwiener.system.problem import Problem

RESOLUTION = 1e-7  # errors this small, relative to the spread of y, count as none
_AKAIKE = 2.0
_MEMORY = 8  # of the autoregression that models the errors


class Merit(NamedTuple):
    deviance: float  # −2 log-likelihood per sample, for a longer delay leaves a few samples fewer
    parameters: int
    states: int
    absent_taps: int = 0  # short of one for each pole

    @classmethod
    def of(cls, problem: Problem, deviance: float) -> "Merit":
        system = problem.system
        if system.model.e.var == 0:  # a level's probability, spread to compare with densities
            deviance += 2 * math.log(RESOLUTION * problem.record.output_scale)
        absent = max(system.dynamics.order - len(system.dynamics.taps), 0)
        return cls(deviance, system.size, problem.states, absent)

    @classmethod
    def of_squares(cls, problem: Problem, mean_square: float) -> "Merit":
        """For Gaussian errors that are all of one size."""
        variance = max(mean_square, 0) + (RESOLUTION * problem.record.output_scale) ** 2
        return cls.of(problem, math.log(2 * math.pi * math.e * variance))


class Inflation(NamedTuple):
    """How many times more a useless parameter gains from some errors than from plain noise."""

    colour: float  # their spectrum over their variance, averaged where m has its power
    unevenness: float  # their variance where the sensor is steep, over their mean variance

    @classmethod
    def of(cls, errors: Array, m: Array, slope: Array) -> "Inflation":
        power = np.abs(np.fft.rfft(m - m.mean())) ** 2 + 1e-300
        colour = np.average(_relative_spectrum(errors), weights=power)
        # A straight line through |ε| is not fooled by the few errors that a fit has bent to meet.
        regressors = np.array([np.ones(len(m)), np.abs(slope)])
        variance = (regress(regressors, np.abs(errors))[0] @ regressors) ** 2 + 1e-300
        unevenness = np.average(variance, weights=slope**2 + 1e-300) / variance.mean()
        return cls(max(float(colour), 1.0), max(float(unevenness), 1.0))

    @property
    def is_coloured(self) -> bool:
        """Whether a likelihood that takes the samples as independent has ceased to be a guide."""
        return self.colour > 2


class Judge(NamedTuple):
    n: float  # independent samples that would hold as much evidence
    price: float  # of one parameter
    absent_tap_price: float = 0.0

    @classmethod
    def schwarz(cls, n: float) -> "Judge":
        """Finds the true structure, if it is among those tried."""
        return cls(n, max(math.log(n), _AKAIKE))

    @classmethod
    def akaike(cls, n: float) -> "Judge":
        """Predicts best when no structure is true.

        A sampled physical plant has a tap for each pole, so leaving one out saves nothing.
        """
        return cls(n, _AKAIKE, _AKAIKE)

    def score(self, merit: Merit) -> float:
        """An initial state is seen by a few samples, so its price does not grow with n."""
        penalty = self.price * merit.parameters + self.absent_tap_price * merit.absent_taps
        return self.n * merit.deviance + penalty + _AKAIKE * merit.states


def _relative_spectrum(errors: Array) -> Array:
    """By Levinson's recursion, with the order that Schwarz's criterion picks: flat if white."""
    n, covariance = len(errors), autocovariance(errors - errors.mean(), _MEMORY)
    correlation = covariance / (covariance[0] or 1.0)
    fits = [(np.ones(1), 1.0)]
    for order in range(1, _MEMORY + 1):
        a, left = np.append(fits[-1][0], 0), fits[-1][1]
        reflection = -a @ correlation[order::-1] / left
        fits.append((a + reflection * a[::-1], left * (1 - reflection**2)))
    a, left = min(fits, key=lambda fit: n * np.log(fit[1]) + math.log(n) * len(fit[0]))
    return np.minimum(left / np.abs(np.fft.rfft(a, n)) ** 2, n / 10)
