"""Binding functions: what the model says the auxiliary statistics should be, β(θ)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symwiener.criteria.indirect.auxiliary import Auxiliary
from symwiener.criteria.indirect.law_bla import LawBla
from symwiener.criteria.indirect.samples import Measured
from symwiener.criteria.indirect.simulated import SimulatedMean
from symwiener.numeric.arrays import Array
from symwiener.system.moments import moments_of
from symwiener.system.residuals import Errors


class Gap(NamedTuple):
    value: Array  # β̂ − β(θ)
    jacobian: Array  # G = ∂β/∂θ


@dataclass(frozen=True)
class Binding:
    """β(θ) = Z μ(θ) on the measured input, which with a `simulated` μ is equation (8).

    With a `bla`, β(θ) is its average over the input's law, equation (7). If a noise has unknowns,
    the first estimate's squared errors are matched to C(θ) as well.
    """

    samples: Measured
    auxiliary: Auxiliary
    bla: LawBla | None
    simulated: SimulatedMean | None

    def __call__(self, theta: Array) -> Gap:
        if self.bla:
            jet = self.bla.jet(theta)
            averaged = Gap(self.auxiliary.fitted[-len(jet) :] - jet[:, 0], jet[:, 1:])
            if not self.samples.system.noise:
                return averaged
        parts = [np.concatenate([z.dot(rows.T) for z, rows in one]) for one in self._terms(theta)]
        table = np.sum(parts, 0)
        if self.bla:
            table[: len(jet)] = np.column_stack(averaged)
        return Gap(table[:, 0], table[:, 1:])

    def shares(self, theta: Array) -> Iterator[Array]:
        """Each sample's share of the gap, but for a constant."""
        for terms in self._terms(theta):
            yield np.concatenate([z * rows[0] for z, rows in terms])

    def loadings(self, theta: Array) -> Iterator[tuple[Array, Array]]:
        """The part of those shares that is linear in ε/√C, as its factor and ε/√C."""
        samples = self.samples
        if self.bla and samples.system.has_coloured_noise:  # its Σ has the colour already
            return
        for block, one in zip(samples.blocks(theta), self.auxiliary.instruments(), strict=True):
            errors = Errors.of(samples.problem, theta, block)
            yield np.vstack((one.signal * np.sqrt(errors.variances), 0 * one.noise)), errors.scaled

    def _terms(self, theta: Array) -> Iterator[list[tuple[Array, Array]]]:
        """By stretch: instruments, and the errors that they weigh above the model's gradient."""
        samples, system = self.samples, self.samples.system
        moments, instruments = moments_of(system), self.auxiliary.instruments()
        for block, (stretch, signal, noise) in zip(samples.blocks(theta), instruments, strict=True):
            mean, slope, *direct = moments.mean_jet(block.m, *theta.tolist())
            if self.bla:  # β̂ varies with the input too, so all that the BLA leaves is its error
                mean = self.auxiliary.fitted.dot(stretch.regressors)
            elif self.simulated:
                mean = self.simulated(theta, block)
            gradient = block.chain(system.static, slope, direct)
            terms = [(signal, np.concatenate(((block.y - mean)[None], gradient)))]
            if system.noise:
                error = block.y - moments.mean(stretch.block.m, *samples.theta)[0]
                _, variance, _, gradient = moments.gradients(theta, block)
                squares = error * error / (1 - samples.problem.states / samples.n)
                terms.append((noise, np.vstack((squares - variance, gradient))))
            yield terms
