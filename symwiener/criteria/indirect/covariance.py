"""Σ/N, the covariance of β̂ − β(θ): as the model has it, and as the residuals correct it."""

from dataclasses import dataclass

import numpy as np

from symwiener.criteria.indirect.auxiliary import Auxiliary
from symwiener.criteria.indirect.binding import Binding
from symwiener.criteria.indirect.law_bla import LawBla
from symwiener.criteria.indirect.samples import Measured
from symwiener.criteria.moment_matching import ROUNDING
from symwiener.criteria.summed import MAX_SCORES
from symwiener.numeric.arrays import Array, total
from symwiener.numeric.lagged_products import autocovariance
from symwiener.numeric.sandwich import long_run_covariance
from symwiener.system.compiled import System
from symwiener.system.moments import moments_of

SERIAL_LAGS = 20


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

    def serial(self, theta: Array, binding: Binding, mixing: Array) -> Array:
        """That of `mixing` times the gap, for noise of the right size and any colour.

        The scores have heavy tails, so their own covariance falls short in most records. It is
        therefore raised to the model's Σ, with a serial part added if that has none.
        """
        sigma = mixing.dot(self.modelled(theta, binding.samples)).dot(mixing.T)
        if not (self.bla and self.system.has_coloured_noise):
            sigma += self._separable(theta, binding.samples, mixing)
        return _covering(self.empirical(theta, binding, mixing), sigma)

    def empirical(self, theta: Array, binding: Binding, mixing: Array) -> Array:
        """The same from the residuals alone, for a model that may be wrong altogether."""
        group = -(-binding.samples.n // MAX_SCORES)
        pooled = [
            np.add.reduceat(mixing.dot(part), np.arange(0, part.shape[1], group), 1)
            for part in binding.shares(theta)
        ]
        return long_run_covariance(np.hstack(pooled))

    def _separable(self, theta: Array, samples: Measured, mixing: Array) -> Array:
        """The serial part if ε/√C were stationary. It need not be, but it has light tails."""
        values, parts = moments_of(self.system).values, []
        for block, one in zip(samples.blocks(theta), self.auxiliary.instruments(), strict=True):
            mean, variance = values(block.m, *theta)
            std = np.sqrt(variance + 0.02 * np.mean(variance) + ROUNDING * self.scale**2)
            scaled = (block.y - mean) / std
            products = autocovariance(scaled, SERIAL_LAGS)
            correlations = np.concatenate(([0], products[1:] / (products[0] or 1)))
            rows = mixing[:, : len(one.signal)].dot(one.signal) * std
            past = np.array([np.convolve(row, correlations)[: len(row)] for row in rows])
            parts.append(rows.dot(past.T))
        return total(parts) + total(parts).T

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
        return total(parts)


def _covering(covariance: Array, other: Array) -> Array:
    """Raised to the other along each axis that the two share, which no choice of units changes."""
    scale = np.sqrt(covariance.diagonal() + np.abs(other.diagonal()) + 1e-280)[:, None]
    sizes, axes = np.linalg.eigh(np.nan_to_num(covariance / scale / scale.T))
    roots = np.sqrt(np.maximum(sizes, 1e-10))
    whiten = axes / roots / scale
    excess, turns = np.linalg.eigh(np.nan_to_num(whiten.T @ (other - covariance) @ whiten))
    colour = (axes * roots * scale) @ turns
    return covariance + (colour * np.maximum(excess, 0)) @ colour.T
