"""Σ/N, the covariance of β̂ − β(θ), as the model has it."""

from dataclasses import dataclass

import numpy as np

from symwiener.criteria.indirect.auxiliary import Auxiliary
from symwiener.criteria.indirect.law_bla import LawBla
from symwiener.criteria.indirect.samples import Measured
from symwiener.numeric.arrays import Array
from symwiener.system.compiled import System
from symwiener.system.moments import ROUNDING, moments_of


@dataclass(frozen=True)
class Covariance:
    system: System
    auxiliary: Auxiliary
    bla: LawBla | None
    inflation: float  # by the noise of a simulated mean
    scale: float  # of y

    def modelled(self, theta: Array, samples: Measured | None = None) -> Array:
        """If θ is the truth. `samples` give m there, unless the instruments were made at θ.

        Only the average over a law allows for the noise's colour.
        """
        if self.bla:
            # A noise-free linear system has Σ = 0, which must still give weights.
            averaged = self.bla.covariance(theta) + 1e-12 * self.scale**2 * self.auxiliary.leverage
            if not self.system.noise:
                return averaged
        sigma = self._given_input(theta, samples)
        signal = slice(len(sigma) - len(self.system.noise))
        sigma[signal, signal] = averaged if self.bla else self.inflation * sigma[signal, signal]
        return sigma

    def _given_input(self, theta: Array, samples: Measured | None) -> Array:
        """Z diag(C) Zᵀ, with M₃ and D for the squares."""
        moments, floor, parts = moments_of(self.system), ROUNDING * self.scale**2, []
        others = iter(samples.blocks(theta)) if samples else None
        for stretch, signal, noise in self.auxiliary.instruments():
            block = next(others) if others else stretch.block
            variance = moments.variance(block.m, *theta.tolist())[0] + floor
            weighted = signal * np.sqrt(np.maximum(variance, 0) * block.weight)
            part = weighted.dot(weighted.T)
            if len(noise):
                third, fourth = moments.shape(block.m, *theta)
                counted = noise * block.weight
                crossed = (counted * third).dot(signal.T)
                squares = (counted * np.maximum(fourth - variance**2, floor**2)).dot(noise.T)
                part = np.block([[part, crossed.T], [crossed, squares]])
            parts.append(part)
        return np.sum(parts, 0)
