"""The long-run covariance of scores φ(t) F(m(t)), by cumulants.

Here φ and m are filtered from one white noise. For x = Σ xᵢ wᵢ and any polynomial Q(m, m′),
E[x Q] = E[Dₓ Q] with Dₓ = Σᵢ xᵢ K′(aᵢ ∂ + a′ᵢ ∂′), where K generates the cumulants of w. A second
factor y gives Dₓ D_y + Σᵢ xᵢ yᵢ K″(aᵢ ∂ + a′ᵢ ∂′). For Gaussian w this is Stein's lemma.
"""

from functools import lru_cache
from math import factorial
from typing import NamedTuple

import numpy as np

from symwiener.numeric.arrays import Array

_CHUNK = 2**17  # array elements at a time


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
    correlations = np.zeros(2 * len(left.taps))
    correlations[:-1] = np.correlate(left.taps, right.taps, "full")
    correlations[:-1] += np.correlate(shared.taps, shared.taps, "full")
    size = max(len(left.coefficients), len(right.coefficients))
    table, roots = np.zeros((2, 3, size)), np.sqrt(np.arange(1, size))
    for derivatives, side in zip(table, (left, right), strict=True):
        derivatives[0, : len(side.coefficients)] = side.coefficients
    for order in (1, 2):
        table[:, order, :-1] = roots * table[:, order - 1, 1:]
    products = (table[0, :, None] * table[1]).reshape(9, size)
    return np.vander(correlations, size, increasing=True).dot(products.T).reshape(-1, 3, 3)


def summed_over_lags(
    rows: Array, cumulants: Array, left: Array, right: Array, pairs: Array
) -> Array:
    """Σ_τ cov(φ(t) F(m(t)), φ(t − τ) F′(m′(t − τ))), where φ is a one and then rows·w.

    `left` and `right` are the taps of m and m′. All responses have one length.
    """
    length, (height, width) = len(left), pairs.shape[1:]
    span = 1 + np.flatnonzero(rows.any(axis=0))[-1]  # the samples of w that enter φ
    phi = np.zeros((1 + len(rows), span))
    phi[1:] = rows[:, :span]
    i, j, first, second = _operators((height, width), tuple(cumulants[: height + width + 1]))
    moments = np.zeros((2 * length, 2 * height, 2 * width))
    moments[:, :height, :width] = pairs
    # At the last delay nothing is shared, which gives the product of the means to take from all.
    moments[-1] *= 1 - 2 * length
    a, b = np.zeros((2, 3 * length, max(height, width)))
    a[:, 0] = b[:, 0] = 1
    a[length : 2 * length, 1:], b[length : 2 * length, 1:] = left[:, None], right[:, None]
    a, b = a.cumprod(axis=1)[:, :height], b.cumprod(axis=1)[:, :width]

    total, shared = np.zeros((len(phi),) * 2), np.empty((span, 2 * length))
    here, a_terms, b_terms = np.arange(length, length + span)[:, None], a[:, i] * first, b[:, j]
    step = 1 + _CHUNK // (len(i) * (len(i) + span + len(phi)))
    for start in range(0, 2 * length, step):
        q = moments[start : start + step]
        delays = np.arange(len(q)) + (start + 1 - length)
        earlier, later = here - delays, here + delays
        # Dₓ for each regressor, delay and term, at t and at t − τ.
        now, before = (
            phi.dot(terms.reshape(span, -1)).reshape(len(phi), len(q), -1)
            for terms in (
                a_terms[here] * b_terms.take(earlier, 0),
                a_terms.take(later, 0) * b_terms[here],
            )
        )
        now[0, :, 0] = before[0, :, 0] = 1
        applied = (now.swapaxes(0, 1) @ q[:, i[:, None] + i, j[:, None] + j]).swapaxes(0, 1)
        total += applied.reshape(len(phi), -1).dot(before.reshape(len(phi), -1).T)
        curved = (second * q[:, :height, :width]).swapaxes(0, 1).reshape(height, -1)
        terms = a[length : length + span].dot(curved).reshape(span, -1, width) * b.take(earlier, 0)
        shared[:, start : start + step] = terms @ np.ones(width)
    # A sample of w that enters both φ(t) and φ(t − τ).
    sample = np.arange(span)[:, None]
    return total + phi.dot(shared[sample, sample - sample.T + length - 1]).dot(phi.T)


@lru_cache(maxsize=256)
def _operators(shape: tuple[int, int], cumulants: tuple[float, ...]) -> tuple[np.ndarray, ...]:
    """The orders and coefficients of the terms of K′, after one for the constant; and K″."""
    orders = np.indices(shape).sum(axis=0)
    first, second = (np.array(cumulants)[orders + k] / _factorials(shape) for k in (1, 2))
    i, j = np.nonzero((first != 0) | (orders == 0))
    return i, j, first[i, j], second


def _factorials(shape: tuple[int, ...]) -> Array:
    a, b = (np.array([factorial(n) for n in range(size)], float) for size in shape)
    return a[:, None] * b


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
