"""The filters of v and e as one linear state, with its derivatives in θ."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import sympy as sp

from symwiener.errors import SymwienerError
from symwiener.model.laws import Law
from symwiener.numeric.arrays import Array
from symwiener.system.dynamics import Coefficients


class NoiseFilter:
    """A noise less its mean as x[0], where x(t + 1) = F x(t) + b w(t + 1) and Var w = var."""

    def __init__(self, law: Law, symbols: Sequence[sp.Symbol]) -> None:
        transfer, self._drifts = law.increments().transfer, law.drifts
        taps, feedback = list(transfer.numerator), list(transfer.denominator[1:])
        if law.var == 0:
            taps, feedback = [], []
        while taps and taps[0] == 0:  # a delay does not change a stationary noise
            del taps[0]
        self._is_white = law.increments().is_white
        self.size = max(len(taps), len(feedback), 1)
        taps, feedback = (one + [sp.S.Zero] * (self.size - len(one)) for one in (taps, feedback))
        self._table = Coefficients(symbols, (law.var, *taps, *feedback))
        self._own = [
            k for k, s in enumerate(symbols) if any(e.has(s) for e in self._table.expressions)
        ]
        self._count, self._at = len(symbols), lru_cache(maxsize=4)(self._matrices)

    def __call__(self, theta: Array) -> Array:
        """F, Q = var·bbᵀ and the covariance at the start, each with a row for ∂/∂θ below it."""
        return self._at(*theta[self._own].tolist())

    def aged(self, theta: Array, age: float) -> Array:
        """The same, where a drift has already run for so many samples."""
        matrices = self(theta)
        if self._drifts and age:
            matrices = matrices.copy()
            matrices[2, :, 0, 0] *= 1 + age
        return matrices

    def poles(self, theta: Array) -> np.ndarray:
        return np.linalg.eigvals(self(theta)[0, 0])

    def _matrices(self, *values: float) -> Array:
        theta = np.zeros(self._count)
        theta[self._own] = values
        table, size = self._table(theta), self.size
        var, b = table[:, 0], table[:, 1 : 1 + size]
        transition = companion(table[:, 1 + size :])
        disturbance = var[:, None, None] * np.outer(b[0], b[0])
        disturbance[1:] += var[0] * _with_transpose(b[1:, :, None] * b[0])
        initial = _stationary(transition, disturbance) if transition.any() else disturbance
        matrices = np.array([transition, disturbance, initial])
        if not self._drifts:
            return matrices
        # The sum is a new first state, and white increments need no state of their own.
        states = [0] if self._is_white else [0, *range(size)]
        matrices = matrices[..., states, :][..., states]
        matrices[0, :, :, 0] = 0
        matrices[0, 0, 0, 0] = 1
        return matrices


noise_filter = lru_cache(maxsize=256)(NoiseFilter)


def companion(feedback: Array) -> Array:
    """The dual F of a denominator, from its dual coefficients after the leading 1."""
    duals, size = feedback.shape
    transition = np.zeros((duals, size, size))
    transition[0], transition[:, :, 0] = np.eye(size, k=1), -feedback
    return transition


def side_by_side(blocks: Sequence[Array]) -> Array:
    """Block-diagonal in the last two axes."""
    size, at = sum(block.shape[-1] for block in blocks), 0
    whole = np.zeros((*blocks[0].shape[:-2], size, size))
    for block in blocks:
        own = slice(at, at := at + block.shape[-1])
        whole[..., own, own] = block
    return whole


def _stationary(transition: Array, disturbance: Array) -> Array:
    """P = F P Fᵀ + Q, and its derivatives, which solve the same equation."""
    f, size = transition[0], transition.shape[-1]
    pairs = (f[:, None, :, None] * f[:, None]).reshape(size * size, -1)  # Kronecker's product
    try:
        inverse = np.linalg.inv(np.eye(size * size) - pairs)
    except np.linalg.LinAlgError:
        raise SymwienerError(
            "A noise filter is unstable: a pole lies on the unit circle."
        ) from None
    cov = inverse.dot(disturbance[0].ravel()).reshape(size, size)
    sources = disturbance[1:] + _with_transpose(transition[1:] @ cov.dot(f.T))
    slopes = sources.reshape(-1, size * size).dot(inverse.T).reshape(-1, size, size)
    return np.concatenate((cov[None], slopes))


def _with_transpose(matrices: Array) -> Array:
    return matrices + matrices.mT
