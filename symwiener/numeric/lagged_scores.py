"""The long-run covariance of scores φ(t) F(m(t)), by cumulants.

Here φ and m are filtered from one white noise. For x = Σ xᵢ wᵢ and any polynomial Q(m, m′),
E[x Q] = E[Dₓ Q] with Dₓ = Σᵢ xᵢ K′(aᵢ ∂ + a′ᵢ ∂′), where K generates the cumulants of w. A second
factor y gives Dₓ D_y + Σᵢ xᵢ yᵢ K″(aᵢ ∂ + a′ᵢ ∂′). For Gaussian w this is Stein's lemma.
"""

from math import factorial
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array

_CHUNK = 2**20  # array elements at a time


class Source(NamedTuple):
    """Filtered white noise. `cumulants[r]` is that of order r of the noise, at unit variance."""

    taps: Array
    cumulants: Array


class Series(NamedTuple):
    """F(m) for m = Σ aᵢ wᵢ of unit variance, in powers of m or in Hermite polynomials."""

    coefficients: Array
    taps: Array


def polynomial_pairs(left: Series, right: Series, cumulants: Array, shared: Source) -> Array:
    """Entry [τ, a, b] is E[F⁽ᵃ⁾(m(t)) F′⁽ᵇ⁾(m′(t − τ))], for τ from 1 − length to length.

    `shared` is a noise in both arguments that F and F′ are already averaged over, so that only
    what its two samples have in common is left to add.
    """
    shape = len(left.coefficients), len(right.coefficients)
    joint = _joint_cumulants(left.taps, right.taps, cumulants, shape)
    joint[:, 1:, 1:] += _joint_cumulants(shared.taps, shared.taps, shared.cumulants, shape)[
        :, 1:, 1:
    ]
    scale = _factorials(shape)
    moments = _series_exp(joint / scale) * scale
    return _derivatives(left.coefficients) @ moments @ _derivatives(right.coefficients).T


def gaussian_pairs(left: Series, right: Series, cumulants: Array, shared: Source) -> Array:
    """The same by Mehler's formula, for orthonormal Hermite series. Two derivatives suffice."""
    correlations = sum(
        _joint_cumulants(a.taps, b.taps, cumulants, (2, 2))[:, 1, 1]
        for a, b in ((left, right), (shared, shared))
    )
    size = max(len(left.coefficients), len(right.coefficients), 3)
    lowering = np.diag(np.sqrt(np.arange(1, size)), 1)
    padded = (
        np.pad(side.coefficients, (0, size - len(side.coefficients))) for side in (left, right)
    )
    f, g = (np.array([c, lowering @ c, lowering @ (lowering @ c)]) for c in padded)
    return (f * np.vander(np.asarray(correlations), size, increasing=True)[:, None]) @ g.T


def summed_over_lags(
    rows: Array, cumulants: Array, left: Array, right: Array, pairs: Array
) -> Array:
    """Σ_τ cov(φ(t) F(m(t)), φ(t − τ) F′(m′(t − τ))), where φ is a one and then rows·w.

    `left` and `right` are the taps of m and m′. All responses have one length.
    """
    length, shape = len(left), pairs.shape[1:]
    rows = np.pad(rows[:, : np.flatnonzero(rows.any(axis=0))[-1] + 1], [(1, 0), (0, 0)])
    support = np.arange(rows.shape[1])
    orders = np.indices(shape).sum(axis=0)
    first, second = (cumulants[orders + k] / _factorials(shape) for k in (1, 2))
    i, j = np.nonzero((first != 0) | (orders == 0))  # the terms of Dₓ, after one for the constant
    pairs = np.pad(pairs, [(0, 0), (0, shape[0]), (0, shape[1])])
    # At the last delay nothing is shared, which gives the product of the means to take from all.
    pairs[-1] *= 1 - 2 * length
    powers = [
        np.vander(np.pad(taps, length), size, increasing=True)
        for taps, size in zip((left, right), shape, strict=True)
    ]

    total, diagonal = np.zeros((len(rows),) * 2), np.zeros((len(support),) * 2)
    elements = 2 * length * len(i) * (len(i) + len(support) + len(rows))
    chunks = min(1 + elements // _CHUNK, 2 * length)
    for delays in np.array_split(np.arange(1 - length, length + 1), chunks):
        here, q = support + length, pairs[delays + length - 1]
        now = powers[0][here], powers[1][here - delays[:, None]]
        before = powers[0][here + delays[:, None]], powers[1][here]
        operators = [rows @ (x[..., i] * y[..., j]) * first[i, j] for x, y in (now, before)]
        for operator in operators:
            operator[:, 0, 0] = 1
        products = q[:, i[:, None] + i, j[:, None] + j]
        total += np.tensordot(operators[0] @ products, operators[1], ((0, 2), (0, 2)))
        # A sample of w that enters both φ(t) and φ(t − τ).
        terms = ((now[0] @ (second * q[:, : shape[0], : shape[1]])) * now[1]).sum(axis=2)
        partner = support - delays[:, None]
        delay, sample = np.nonzero((partner >= 0) & (partner < len(support)))
        diagonal[sample, partner[delay, sample]] = terms[delay, sample]
    return total + rows @ diagonal @ rows.T


def _factorials(shape: tuple[int, ...]) -> Array:
    a, b = (np.array([factorial(n) for n in range(size)], float) for size in shape)
    return np.outer(a, b)


def _joint_cumulants(left: Array, right: Array, cumulants: Array, shape: tuple[int, int]) -> Array:
    """Entry [τ, a, b] is the cumulant of a copies of m(t) and b of m′(t − τ)."""
    length, (a, b) = len(left), np.indices(shape)
    x, y = left[:, None] ** a[:, 0], right[:, None] ** b[0]
    spectra = [np.fft.rfft(powers, 2 * length, axis=0) for powers in (x, y[::-1])]
    sums = np.fft.irfft(spectra[0][:, :, None] * spectra[1][:, None, :], axis=0)
    sums[:, :, 0], sums[:, 0, :] = x.sum(axis=0), y.sum(axis=0)
    return sums * cumulants[a + b]


def _series_exp(series: Array) -> Array:
    """The exponential of power series in two variables (the last two axes) with no constant."""
    a, b = np.indices(series.shape[1:])
    slope, result = series * (a + b), np.zeros_like(series)
    result[:, 0, 0] = 1
    for i, j in zip(*np.nonzero((a + b > 0) & ((a + b) % 2 == 0)), strict=True):
        terms = slope[:, : i + 1, : j + 1], result[:, i::-1, j::-1]
        result[:, i, j] = np.einsum("tab,tab->t", *terms) / (i + j)
    return result


def _derivatives(coefficients: Array) -> Array:
    """Row k holds the coefficients of derivative k."""
    table = np.zeros((len(coefficients),) * 2)
    for row in table:
        row[: len(coefficients)] = coefficients
        coefficients = coefficients[1:] * np.arange(1, len(coefficients))
    return table
